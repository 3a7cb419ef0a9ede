//! The real program, from an empty home folder.

use serde_json::Value;
use tinker_tests::*;

fn run(home: &Home) -> Value {
    home.json(&["run", "game", "more-score", "--budget", "1500"])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn a_bundled_game_runs_by_name_and_reports_as_promised() {
    let report = Home::default().json(&["run", "breakout", "more-score", "--budget", "1500", "--threads", "2"]);
    let best = &report["candidates"][0];
    assert!((1_000..=1_500).contains(&report["playouts"].as_u64().unwrap()));
    assert_eq!(best["confirmed"], true);
    let gain = best["score"].as_f64().unwrap() - report["baseline"].as_f64().unwrap();
    assert!(gain > 0.0 && (best["gain"].as_f64().unwrap() - gain).abs() < 1e-9);
    assert!(best["id"].is_string() && best["flags"].is_array() && best["statements"].as_u64() > Some(0));
    assert_says(text(&best["summary"]), &["When the ball hits"]);
    assert_says(text(&best["code"]), &[text(&best["touches"][0]).split(':').next().unwrap()]);
}

#[test]
fn every_bundled_game_and_the_starter_pass_their_check() {
    let home = Home::default();
    home.json(&["new", "my game"]);
    for name in BUNDLED.into_iter().chain(["my game"]) {
        let checked = home.json(&["check", name]);
        assert!(checked["ok"] == true && checked["warnings"] == serde_json::json!([]), "{checked}");
    }
    assert_eq!(home.json(&["run", "my game", "more-score", "--budget", "800"])["candidates"][0]["confirmed"], true);
    assert!(BUNDLED.iter().all(|name| bundled(name).mechanics.len() == 2));
}

#[test]
fn exit_status_tells_done_from_failed_from_wrong_usage() {
    let home = Home::with("breakout");
    home.write("cheat.rhai", "fn ball_hit_wall(ball) {\n    game.score += 100;\n}");
    let played = home.json(&["play", "game", "more-score", "--mechanic", "cheat.rhai"]);
    assert_says(text(&played["fault"]), &["cheat.rhai:2", "score"]);
    assert!(played["score"].is_null());
    let plain = home.json(&["play", "game", "more-score", "--seeds", "3..5"]);
    assert!(plain["fault"].is_null() && plain["ticks"] == 3_600);

    assert_says(home.complaint(1, &["run", "game", "more-scor"]), &["did you mean `more-score`?"]);
    assert_says(home.complaint(1, &["check", "brekout"]), &["did you mean `breakout`?"]);
    assert_says(home.complaint(1, &["new", "game"]), &["not an empty folder"]);
    assert_says(home.complaint(2, &["play", "game", "more-score", "--seeds", "5..5"]), &["5..6"]);
    assert_says(home.complaint(2, &["run", "game", "more-score", "--method", "best"]), &["archive"]);
    let failed: Value = serde_json::from_slice(&home.run(&["check", "nowhere", "--json"]).stdout).unwrap();
    assert_eq!(failed["ok"], false);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_message_points_to_the_command_line() {
    assert_says(Home::default().complaint(1, &[]), &["could not open a window", "tinker run"]);
}

#[test]
fn an_exported_mechanic_reloads_to_the_same_score_and_replaces_nothing() {
    let home = Home::with("breakout");
    let best = &run(&home)["candidates"][0];
    let exported = home.json(&["export", "game", text(&best["id"])]);
    let (path, seeds) = (text(&exported["path"]), best["seeds"].as_array().unwrap());
    assert!(std::path::Path::new(path).parent().unwrap().ends_with("game/mechanics"));
    let seeds = format!("{}..={}", seeds[0], seeds[seeds.len() - 1]);
    let played = home.json(&["play", "game", "more-score", "--mechanic", path, "--seeds", &seeds]);
    assert!((played["score"].as_f64().unwrap() - best["score"].as_f64().unwrap()).abs() < 1e-9);

    home.write(path, "// Mine.");
    assert_says(home.complaint(1, &["export", "game", text(&best["id"])]), &["already exists", "--force"]);
    assert_eq!(home.text(path), "// Mine.");
    home.json(&["export", "game", text(&best["id"]), "--force"]);
    assert_says(home.text(path), &[text(&best["code"])]);
}

#[test]
fn a_report_holds_its_picture_and_keeps_peoples_words_as_text() {
    let home = Home::with("breakout");
    let wording = home.text("game/tinker.toml").replace("when = \"", "when = \"<b>\\nos.exit() ");
    home.write("game/tinker.toml", &wording);
    let report = run(&home);
    let id = text(&report["candidates"][0]["id"]);
    home.json(&["rate", "game", id, "--clear", "4", "--note", "<script>alert(1)</script>"]);
    home.json(&["export", "game", id, "--out", "idea.html"]);
    let page = home.text("idea.html");
    assert_says(&page, &["data:image/gif;base64,R0lGODlh", "&lt;script&gt;alert(1)", "&lt;b&gt;"]);
    assert!(!page.contains("<script") && !page.contains("http"));
    let lua = home.json(&["export", "game", id, "--as", "lua", "--out", "-"]);
    let mentions: Vec<&str> = text(&lua["code"]).lines().filter(|line| line.contains("os.exit")).collect();
    assert!(!mentions.is_empty() && mentions.iter().all(|line| line.starts_with("--")));
}

#[test]
fn history_lists_runs_and_shows_one_again() {
    let home = Home::with("breakout");
    let report = run(&home);
    home.json(&["run", "game", "less-score", "--method", "random"]);
    let runs = home.json(&["history", "game"])["runs"].clone();
    assert_eq!([&runs[0]["experiment"], &runs[1]["experiment"]], ["less-score", "more-score"]);
    assert_eq!(home.json(&["history", "game", "1"]), report);
}

#[cfg(target_os = "linux")]
#[test]
fn a_standard_error_that_cannot_be_written_is_no_panic() {
    let home = Home::with("breakout");
    for (experiment, expected_status) in [("more-score", 0), ("missing", 1)] {
        let mut command = home.command(&["run", "game", experiment, "--budget", "300"]);
        let output = command.stderr(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(expected_status));
    }
}

#[test]
fn a_dash_prints_ratings_and_a_mechanic_file_exports_by_name() {
    let home = Home::with("breakout");
    assert_says(String::from_utf8_lossy(&home.run(&["ratings", "game", "--export", "-"]).stdout), &["experiment,id"]);
    assert!(!home.path("-").exists());
    assert_says(&home.json(&["export", "game", "multiball", "--as", "lua", "--out", "-"])["code"], &["spawn"]);
    let listing = home.run(&["run", "game", "more-score", "--budget", "300"]).stdout;
    assert_says(String::from_utf8_lossy(&listing), &["comparison", "multiball"]);
}

#[test]
fn an_enabled_mechanic_may_be_named_like_its_directory() {
    let home = Home::with("breakout");
    let get_score = || home.json(&["play", "game", "more-score"])["score"].clone();
    let plain = get_score();
    std::fs::rename(home.path("game/mechanics/multiball.rhai"), home.path("game/mechanics/mechanics-v2.rhai")).unwrap();
    home.change("game/tinker.toml", "[mechanics]", "[mechanics]\nenabled = [\"mechanics-v2\"]");
    assert_ne!(get_score(), plain);
}
