//! No result depends on what a worker played before, or on a worker that dies.

use serde_json::json;
use tinker_tests::*;

/// The Python adapter, with `old` in its code replaced by `new`.
fn create_altered_adapter(replacements: &[(&str, &str)]) -> Home {
    let home = Home::with_fixture("adapter");
    for (old, new) in replacements {
        home.change("game/adapter.py", old, new);
    }
    home.write("double.rhai", "fn second_passed() { game.size *= 1.1; }");
    home
}

fn play_with_mechanic(home: &Home) -> serde_json::Value {
    home.json(&["play", "game", "more", "--mechanic", "double.rhai", "--seeds", "0..12", "--trust"])
}

#[test]
fn a_leak_that_no_reset_knows_of_is_caught_and_gives_the_clean_result() {
    let expected = play_with_mechanic(&create_altered_adapter(&[]));
    assert_eq!(expected["warnings"], json!([]));
    let leaky = create_altered_adapter(&[
        ("def play(", "kept = SimpleNamespace(size=1.0, score=0.0)\n\n\ndef play("),
        ("SimpleNamespace(size=1.0, score=0.0), ticks // 60", "kept, ticks // 60\n    game.score = 0.0"),
    ]);
    let result = play_with_mechanic(&leaky);
    assert_eq!(result["metrics"], expected["metrics"]);
    assert_says(&result["warnings"], &["keeps state between playouts"]);
}

#[test]
fn a_leak_in_a_love_game_is_caught_and_a_search_is_not_misled() {
    // C memory is out of any reset's reach.
    let leak = "local ffi = require('ffi')
        if not pcall(function() return ffi.C.setenv end) then ffi.cdef('int setenv(const char*, const char*, int);') end
        settings = { speed = tonumber(os.getenv('LEAKED_SPEED')) or 100 }
        function love.draw() ffi.C.setenv('LEAKED_SPEED', tostring(settings.speed), 1) end";
    let [clean, leaky] = [None, Some(leak)].map(|leak| {
        let home = Home::with_fixture("engines/love-conf-leak");
        if let Some(leak) = leak {
            home.change("game/main.lua", "settings = require(\"settings\")", leak);
        }
        home.json(&["run", "game", "e", "--budget", "60", "--trust"])
    });
    assert_says(&leaky["warnings"], &["keeps state between playouts"]);
    assert_eq!(
        (&leaky["baseline"], &leaky["candidates"][0]["gain"]),
        (&clean["baseline"], &clean["candidates"][0]["gain"])
    );
}

#[cfg(unix)]
#[test]
fn a_killed_worker_changes_no_result_and_is_reported() {
    let search = |home: Home| home.json(&["run", "game", "more", "--budget", "200", "--trust"]);
    let expected = search(create_altered_adapter(&[]));
    // Each process is killed during its 25th playout.
    let kill = "        played = globals().get(\"played\", 0) + 1\n        if played == 25:\n            os.kill(os.getpid(), 9)\n        try:";
    let result = search(create_altered_adapter(&[("        try:", kill)]));
    assert_says(&result["warnings"], &["crashed or was killed"]);
    for key in ["baseline", "faults", "tried"] {
        assert_eq!(result[key], expected[key], "{key}");
    }
    let list_gains = |report: &serde_json::Value| {
        report["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| (found["id"].clone(), found["gain"].clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(list_gains(&result), list_gains(&expected));
}

#[cfg(unix)]
#[test]
fn a_game_whose_every_process_is_killed_stops_the_work_and_blames_no_mechanic() {
    let home = create_altered_adapter(&[(
        "        misbehave(game.size)",
        "        game.size == 1 or os.kill(os.getpid(), 9)",
    )]);
    assert_says(
        home.complaint(1, &["play", "game", "more", "--mechanic", "double.rhai", "--trust"]),
        &["killing the game's processes"],
    );
}

#[cfg(unix)]
#[test]
fn a_command_finds_what_is_installed_in_the_users_home_and_saves_elsewhere() {
    let home = create_altered_adapter(&[(
        "import json",
        "import os\nassert open(os.path.expanduser('~/.local/lib/installed')).read() == 'yes'\n\
         open(os.path.expanduser('~/.save'), 'w')\nimport json",
    )]);
    home.write(".local/lib/installed", "yes");
    assert_eq!(home.json(&["check", "game", "--trust"])["ok"], true);
    assert!(!home.path(".save").exists() && home.path(".local/lib/installed").exists());
}
