//! A little of each kind of rough use, and all that a lot of it has found.

use tinker_engine::record::{Content, Stage};
use tinker_tests::stress::*;
use tinker_tests::*;

#[test]
fn no_reader_panics_on_mangled_input() {
    assert_eq!(fuzz_readers(900, 1), [""; 0]);
}

#[test]
fn spoiled_protocol_messages_fault_a_playout_at_worst() {
    fuzz_protocol(40);
}

#[test]
fn a_kill_loses_nothing_that_was_called_saved() {
    kill_at_random(9, 1);
}

#[test]
fn generated_mechanics_crash_no_game() {
    // A fault is a mechanic that divides by zero or spawns without end, which about one in twenty does.
    let fault_count = try_mechanics(1_000, 1);
    assert!(fault_count < 80, "{fault_count}");
}

#[cfg(target_os = "linux")]
#[test]
fn each_limit_is_a_refusal_under_a_memory_cap() {
    assert!(pass_every_limit().len() > 30);
}

/// The fixture must never be made again: it stands for what users have stored.
#[test]
fn a_project_of_format_1_opens_whole() {
    let home = Home::with_fixture("format-1");
    std::fs::create_dir(home.path("game/.tinker")).unwrap();
    std::fs::rename(home.path("game/tinker.db"), home.path("game/.tinker/tinker.db")).unwrap();
    let (project, store) = (home.project(), home.store());
    let catalogue = store.catalogue(&project, first(&project)).unwrap();
    assert!(catalogue.entries().len() > 5 && catalogue.entries().all(|entry| entry.standing.stale));
    let rating = catalogue.opinions.ratings.values().flatten().next().unwrap();
    assert_eq!((rating.answers[2], &*rating.note), (Some(4), "A test's note, with an é"));
    assert_eq!(store.behaviours(&project, first(&project)).unwrap()[0].note.request, "bookshelf + torch");
    assert_eq!(
        home.json(&["export", "game", &rating.id, "--out", "-"])["code"]
            .as_str()
            .map(|code| code.contains(&rating.code)),
        Some(true)
    );

    // Its other runs came from a puzzle, a platformer and a runner.
    let runs = store.runs(None).unwrap();
    let nouns = runs.iter().map(|run| store.find(&run.report.candidates[0].id).unwrap().remove(0).1.content);
    assert!(runs.iter().all(|run| run.report.stage == Stage::Done));
    let nouns = Vec::from_iter(nouns.map(|content| content.map(|content| *content)));
    std::assert_matches!(nouns[..], [Some(Content::Runner(_)), Some(Content::Enemy(_)), Some(Content::Edit(_)), None]);
}
