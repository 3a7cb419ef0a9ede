//! Nothing that was saved is lost, whatever happens to the program or the disk.

use std::process::Stdio;

use tinker_engine::playtest::{Control, Goal, Objective};
use tinker_engine::project::edit::Edit;
use tinker_engine::record::{Filter, Group, Query, Shelf, Stage};
use tinker_engine::run::{Run, Update};
use tinker_engine::store::{Store, StoredRun};
use tinker_tests::*;

const RUN: [&str; 5] = ["run", "game", "more-score", "--budget", "5000"];
const DATABASE: &str = "game/.tinker/tinker.db";

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_if_it_never_was() {
    let (straight, home) = (Home::with("breakout").json(&RUN), Home::with("breakout"));
    let (store, resume) = (home.store(), [&RUN[..], &["--resume", "--threads", "1"]].concat());
    let mut stages = vec![];
    // The first kill comes at once, and the others when the run has saved this many playouts.
    for playouts in [0, 1, 1_000, 2_200, 3_400] {
        let mut child = home.command(&resume).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let saved = || store.runs(None).unwrap().first().map_or(0, |run| run.report.playouts);
        while saved() < playouts && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(3));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        stages.extend(store.runs(None).unwrap().first().map(|run| run.report.stage));
    }
    assert!(stages.iter().filter(|stage| **stage != Stage::Done).count() >= 2, "{stages:?}");
    assert_eq!(home.json(&resume), straight);
    assert_eq!(store.runs(None).unwrap().len(), 1);
}

#[test]
fn a_resumed_run_that_is_stopped_at_once_keeps_its_record() {
    let (project, store) = (bundled("breakout"), Store::in_memory().unwrap());
    let go = |earlier: Option<StoredRun>| {
        let (control, pool) = (Control::default(), pool(&project, 2));
        let publish = &mut |update: Update| _ = (update.report.playouts > 300).then(|| control.stop());
        let (project, experiment, control) = (&project, first(&project), control.clone());
        earlier.is_some().then(|| control.stop());
        let run = Run { project, experiment, pool, store: &store, control, actions: None, publish };
        match earlier {
            Some(earlier) => run.resume(&earlier).unwrap(),
            None => run.start(&budget(50_000, 0)).unwrap(),
        };
        store.run(1).unwrap()
    };
    let stopped = go(None);
    assert!(stopped.report.playouts > 300 && stopped.report.stage != Stage::Done);
    assert_eq!(go(Some(stopped.clone())).report, stopped.report);
}

#[test]
fn whatever_changes_the_rules_changes_the_fingerprint() {
    let changed = |old, new| first(&altered("sandbox", "tinker.toml", old, new).unwrap()).fingerprint;
    let plain = first(&bundled("sandbox")).fingerprint;
    assert_ne!(changed("Ball = { like = \"Block\"", "Ball = { like = \"Block\", opacity = { clamp = [0, 2] }"), plain);
    assert_ne!(changed("Apple = { like = \"Block\"", "Apple = { like = \"Ball\""), plain);
    assert_ne!(changed("Bus = 6", "Bus = 7"), plain);
    assert_eq!(changed("a pine", "a fir"), plain);
}

#[test]
fn two_programs_can_run_in_one_project_at_once() {
    let home = Home::with("breakout");
    let run = |seed| home.json(&["run", "game", "more-score", "--budget", "1200", "--seed", seed]);
    let reports = std::thread::scope(|threads| {
        ["1", "2"].map(|seed| threads.spawn(move || run(seed))).map(|thread| thread.join().unwrap())
    });
    let stored = ["1", "2"].map(|number| home.json(&["history", "game", number]));
    assert!(reports[0] != reports[1] && reports.iter().all(|report| stored.contains(report)));
}

#[test]
fn a_store_of_a_newer_format_is_refused_and_left_alone() {
    let home = Home::with("breakout");
    drop(home.store());
    let mut bytes = std::fs::read(home.path(DATABASE)).unwrap();
    // SQLite keeps `user_version` in bytes 60 to 63.
    bytes[63] += 1;
    std::fs::write(home.path(DATABASE), &bytes).unwrap();
    assert_says(home.complaint(1, &RUN), &["format 3", "newer Tinker"]);
    assert_eq!(std::fs::read(home.path(DATABASE)).unwrap(), bytes);
}

/// What the program says when a shell starts it after `preamble`.
#[cfg(target_os = "linux")]
fn complaint_under(home: &Home, preamble: &str, args: &[&str]) -> String {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("{preamble} \"$@\""), "sh"]).arg(home.command(&[]).get_program()).args(args);
    let output = shell.current_dir(home.path("")).env("HOME", home.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8_lossy_owned(output.stderr)
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_a_clear_message_and_the_run_resumes_once_there_is_room() {
    let home = Home::with("breakout");
    let earlier = home.json(&["run", "game", "less-score", "--budget", "300"]);
    // No file may grow past 600 blocks of 512 bytes.
    assert_says(complaint_under(&home, "trap '' XFSZ; ulimit -f 600; exec", &RUN), &["free space", "intact"]);
    assert_eq!(home.json(&["history", "game", "1"]), earlier);
    assert_eq!(home.json(&[&RUN[..], &["--resume"]].concat()), Home::with("breakout").json(&RUN));
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_gives_a_clear_message() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let home = Home::with("breakout");
    let set_mode = |mode| std::fs::set_permissions(home.path("game"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o555);
    // Root ignores permissions until it gives up that power.
    let is_root = home.path("game").metadata().unwrap().uid() == 0;
    let preamble = if is_root { "exec setpriv --inh-caps=-dac_override --bounding-set=-dac_override" } else { "exec" };
    assert_says(complaint_under(&home, preamble, &RUN), &["writable", "--no-store"]);
    set_mode(0o755);
    assert!(!home.path("game/.tinker").exists());
}

#[test]
fn a_new_objective_re_ranks_without_playing_and_a_new_game_makes_results_stale() {
    let home = Home::with("breakout");
    let (project, store) = (home.project(), home.store());
    search(&project, first(&project), &budget(1_500, 0), &store);
    let mut catalogue = store.catalogue(&project, first(&project)).unwrap();
    let everything = Query { shelf: Shelf::Everything, ..Query::default() };
    let healthy = catalogue.entries().filter(|entry| entry.candidate.get_group() == Group::Mechanic);
    let lowest = healthy.filter_map(|entry| entry.standing.gain).fold(0.0, f64::min);

    let objective = Objective::of(Goal::Minimise("score".into()));
    let edited = project.edit(&Edit::SetObjective { experiment: "more-score".into(), objective }).unwrap();
    catalogue.rerank(&edited, first(&edited));
    let best = catalogue.select(&everything)[0].standing;
    assert!(lowest < -20.0 && (best.gain.unwrap() + lowest).abs() < 1e-9 && best.estimated && !best.stale);

    home.write("game/game.rhai", &home.text("game/game.rhai").replace("score += 3", "score += 4"));
    let changed = home.project();
    catalogue.rerank(&changed, first(&changed));
    assert_eq!(catalogue.select(&Query { filter: Filter::Stale, ..everything }).len(), catalogue.entries().len());
}

#[cfg(target_os = "linux")]
#[test]
fn a_disk_that_takes_no_more_bytes_can_still_be_read() {
    let home = Home::with("breakout");
    let report = home.json(&["run", "game", "more-score", "--budget", "300"]);
    home.json(&["rate", "game", report["candidates"][0]["id"].as_str().unwrap(), "--clear", "5"]);
    for (args, expected) in [(&["history", "game"][..], "more-score"), (&["ratings", "game", "--export", "-"], ",5,")] {
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh"])
            .arg(home.command(&[]).get_program())
            .args(args);
        let output = shell.current_dir(home.path("")).env("HOME", home.path("")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_says(String::from_utf8_lossy(&output.stdout), &[expected]);
    }
}
