//! Ratings and other decisions outlive the cache, a clone, a merge and a rename.

use std::process::Command;

use tinker_tests::*;

const DATABASE: &str = "game/.tinker/tinker.db";

/// A project with one run and one accepted idea, and that idea's id.
fn create_rated_project() -> (Home, String) {
    let home = Home::with("breakout");
    let report = home.json(&["run", "game", "more-score", "--budget", "600"]);
    let id = report["candidates"][0]["id"].as_str().unwrap().to_owned();
    home.json(&["rate", "game", &id, "--clear", "5", "--accept", "--note", "keep"]);
    (home, id)
}

fn run_git(home: &Home, directory: &str, args: &[&str]) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
    let output = Command::new("git").args(identity).args(args).current_dir(home.path(directory)).output().unwrap();
    assert!(output.status.success(), "{args:?}: {output:?}");
}

fn count_exported_ratings(home: &Home, project: &str) -> u64 {
    home.json(&["ratings", project, "--export", "-"])["ratings"].as_u64().unwrap()
}

#[test]
fn two_designers_ratings_survive_a_clone_a_merge_and_a_clean() {
    let (home, id) = create_rated_project();
    let commit =
        |directory| [&["add", "-A"][..], &["commit", "-qm", "Rate"]].map(|args| run_git(&home, directory, args));
    run_git(&home, "game", &["init", "-q"]);
    commit("game");
    run_git(&home, "", &["clone", "-q", "game", "clone"]);
    for (directory, rater) in [("game", "rater 1"), ("clone", "rater 2")] {
        home.json(&["rate", directory, &id, "--rater", rater, "--usable", "3"]);
        commit(directory);
    }
    run_git(&home, "game", &["pull", "-q", "--no-rebase", "--no-edit", "../clone"]);
    run_git(&home, "game", &["clean", "-qfdx"]);
    assert!(!home.path(DATABASE).exists());
    assert_eq!(count_exported_ratings(&home, "game"), 3);
    assert_says(&home.json(&["export", "game", &id, "--out", "-"])["code"], &["fn "]);
}

#[test]
fn a_damaged_cache_is_set_aside_and_costs_no_rating() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() - 4096), |bytes| bytes[..4096].fill(7), |bytes| bytes[4096..].fill(7)];
    for damage in damages {
        let (home, id) = create_rated_project();
        let mut bytes = std::fs::read(home.path(DATABASE)).unwrap();
        damage(&mut bytes);
        std::fs::write(home.path(DATABASE), bytes).unwrap();
        assert_eq!(count_exported_ratings(&home, "game"), 1);
        assert_eq!(home.json(&["run", "game", "more-score", "--budget", "300"])["advice"], 1);
        home.json(&["rate", "game", &id, "--clear", "4"]);
        let mut files = home.path("game/.tinker").read_dir().unwrap().flatten();
        assert!(files.any(|file| file.file_name().to_string_lossy().contains("damaged")));
    }
}

#[test]
fn ratings_follow_a_renamed_experiment_and_outlive_a_deleted_one() {
    let (home, id) = create_rated_project();
    home.change("game/tinker.toml", "experiments.more-score", "experiments.high-score");
    assert_eq!(home.json(&["ratings", "game"])["experiments"]["high-score"]["rows"].as_array().unwrap().len(), 1);
    assert_eq!(home.json(&["history", "game"])["runs"][0]["experiment"], "high-score");

    home.change("game/tinker.toml", "experiments.high-score", "experiments.other");
    home.change("game/tinker.toml", "maximise = \"score\"", "maximise = \"score * 2\"");
    assert_eq!(count_exported_ratings(&home, "game"), 1);
    home.json(&["export", "game", &id, "--out", "-"]);
}

#[test]
fn a_backup_is_not_replaced_by_an_export_that_lacks_its_ratings() {
    let (home, _) = create_rated_project();
    home.json(&["ratings", "game", "--export", "backup.csv"]);
    let backup = home.text("backup.csv");
    home.json(&["new", "empty", "--from", "breakout"]);
    assert_says(home.complaint(1, &["ratings", "empty", "--export", "backup.csv", "--force"]), &["--import"]);
    assert_eq!(home.text("backup.csv"), backup);
}

#[test]
fn an_imported_idea_can_be_played_rated_and_exported() {
    let (home, id) = create_rated_project();
    home.json(&["ratings", "game", "--export", "shared.csv"]);
    home.json(&["new", "theirs", "--from", "breakout"]);
    home.json(&["ratings", "theirs", "--import", "shared.csv"]);
    let play = |project| home.json(&["play", project, "more-score", "--mechanic", &id])["score"].clone();
    assert_eq!(play("theirs"), play("game"));
    assert_eq!(home.json(&["rate", "theirs", &id, "--clear", "4"])["note"], "keep");
    assert!(home.json(&["export", "theirs", &id, "--out", "-"])["score"].is_number());
}

#[test]
fn a_spreadsheet_in_any_encoding_imports_or_names_the_fix() {
    let home = Home::with("breakout");
    let get_path = |name| root().join("tests/fixtures/results/excel-encodings").join(name).display().to_string();
    assert_says(home.complaint(1, &["ratings", "game", "--import", &get_path("windows-1252.csv")]), &["CSV UTF-8"]);
    assert_says(home.complaint(1, &["ratings", "game", "--import", &get_path("duplicate.csv")]), &["Zoë", "line 2"]);
    assert_eq!(home.json(&["ratings", "game", "--import", &get_path("utf16.txt")])["saved"], 1);
    assert_eq!(home.json(&["ratings", "game", "--import", &get_path("utf8.csv")])["unchanged"], 1);
}

#[test]
fn deleting_runs_frees_their_space_and_keeps_what_was_rated() {
    let (home, id) = create_rated_project();
    home.json(&["run", "game", "more-score", "--budget", "3000", "--seed", "1"]);
    let get_size = || home.path(DATABASE).metadata().unwrap().len();
    let size_before = get_size();
    assert_says(home.complaint(1, &["history", "game", "--delete", "1", "9"]), &["no run 9"]);
    home.json(&["history", "game", "--delete", "1", "2"]);
    assert!(home.json(&["history", "game"])["runs"] == serde_json::json!([]) && get_size() < size_before / 2);
    assert!(home.store().find(&id).unwrap()[0].1.confirmed);
}

#[test]
fn a_run_is_stale_once_its_rules_change_and_not_before() {
    let (home, id) = create_rated_project();
    let is_stale = || home.json(&["history", "game"])["runs"][0]["stale"].as_bool().unwrap();
    home.write("game/notes.txt", "Try a wider paddle.");
    home.json(&["export", "game", &id, "--as", "lua", "--out", "game/idea.lua"]);
    assert!(!is_stale());
    home.change("game/game.rhai", "score += 3", "score += 30");
    assert!(is_stale() && home.json(&["history", "game", "1"])["stale"] == true);
    assert_eq!(home.json(&["history", "game"])["runs"][0]["kind"], "mechanics");
}

#[test]
fn a_refused_run_leaves_no_history() {
    let home = Home::with("breakout");
    home.complaint(1, &["run", "game", "more-score", "--budget", "1"]);
    assert_eq!(home.json(&["history", "game"])["runs"], serde_json::json!([]));
}

#[test]
fn a_run_whose_cache_is_deleted_under_it_does_not_report_success() {
    let home = Home::with("breakout");
    let (project, store) = (home.project(), home.store());
    let publish = &mut |_: tinker_engine::run::Update| _ = std::fs::remove_dir_all(home.path("game/.tinker"));
    let (experiment, pool, control) = (first(&project), pool(&project, 2), <_>::default());
    let run =
        tinker_engine::run::Run { project: &project, experiment, pool, store: &store, control, actions: None, publish };
    assert_says(run.start(&budget(2_000, 0)).unwrap_err(), &["could not be saved", "deleted"]);
}
