//! Projects that the released program stored. The fixtures must never be made again.

use serde_json::Value;
use tinker_tests::*;

const PROJECTS: [&str; 10] = [
    "breakout",
    "gravity-golf",
    "sokoban",
    "snakebird",
    "platformer",
    "runner",
    "command",
    "love-arcade",
    "godot-arcade",
    "pinball",
];

fn open_released(name: &str) -> Home {
    let (home, fixture) =
        (Home::with_fixture(&format!("released/{name}/game")), root().join("tests/fixtures/released").join(name));
    std::fs::create_dir(home.path("game/.tinker")).unwrap();
    std::fs::copy(fixture.join("tinker.db"), home.path("game/.tinker/tinker.db")).unwrap();
    let history: Value = serde_json::from_slice(&std::fs::read(fixture.join("history.json")).unwrap()).unwrap();
    let mut listed = home.json(&["history", "game", "--trust"]);
    let run = listed["runs"][0].as_object_mut().unwrap();
    assert!(run.remove("kind").unwrap().is_string() && run.remove("stale").unwrap().is_boolean());
    assert_eq!(listed, history, "{name}");
    home
}

#[test]
fn each_kind_of_project_opens_with_its_run_and_its_rating() {
    for name in PROJECTS {
        let home = open_released(name);
        let project = home.project();
        let catalogue = home.store().catalogue(&project, first(&project)).unwrap();
        // Another version of the engine measured them.
        assert!(catalogue.entries().len() > 0 && catalogue.entries().all(|entry| entry.standing.stale), "{name}");
        // The migration has put the rating where it needs no cache.
        std::fs::remove_dir_all(home.path("game/.tinker")).unwrap();
        let opinions = home.store().opinions(&first(&project).name);
        assert_eq!(opinions.ratings, catalogue.opinions.ratings);
        assert_eq!(opinions.ratings.values().flatten().next().unwrap().note, "A test's note", "{name}");
        let (id, candidate) = (opinions.ratings.keys().next().unwrap(), &catalogue.entries().next().unwrap().candidate);
        let format = if candidate.content.is_some() { "tiled" } else { "rhai" };
        assert!(home.json(&["export", "game", id, "--as", format, "--out", "-"])["code"].is_string(), "{name}");
    }
}

#[test]
fn stored_scores_of_steering_players_and_flashtests_are_reproduced() {
    // Rigid bodies are now swept against moving ones differently, which moves a resting place slightly.
    for (name, tolerance) in [("breakout", 1e-9), ("gravity-golf", 1e-4), ("command", 1e-9)] {
        let home = open_released(name);
        let report = home.store().runs(None).unwrap().remove(0).report;
        let best = &report.candidates[0];
        let seeds = format!("{}..={}", best.seeds[0], best.seeds[best.seeds.len() - 1]);
        let played =
            home.json(&["play", "game", &report.experiment, "--mechanic", &best.id, "--seeds", &seeds, "--trust"]);
        assert!((played["score"].as_f64().unwrap() - best.score.unwrap()).abs() < tolerance, "{name}: {played}");
    }
}
