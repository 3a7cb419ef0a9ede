//! A game behaves under Tinker as it does in its engine, in the oldest and the newest version that Tinker supports.

use serde_json::Value;
use tinker_tests::*;

/// The result of `tinker play` on the experiment `e`, in each version of the engine.
fn play_in_each_version(home: impl Fn() -> Home, more_args: &[&str]) -> [Value; 2] {
    EngineVersion::ALL.map(|version| {
        home()
            .with_engines(version)
            .json(&[&["play", "game", "e", "--seeds", "0..6", "--threads", "1", "--trust"], more_args].concat())
    })
}

#[track_caller]
fn assert_score(results: [Value; 2], expected: f64, case: &str) {
    for result in results {
        assert_eq!(result["score"].as_f64().map(f64::round), Some(expected), "{case}: {result}");
    }
}

/// A LÖVE game of `files`, whose `score` is measured after 2 s of `inputs`.
fn create_love_game(files: &[(&str, &str)], inputs: &str) -> Home {
    let home = Home::with_fixture("engines/love-ffi");
    home.change("game/tinker.toml", "[{ at = 0.1, x = 1 }]", &format!("[{inputs}]\njitter = 0"));
    home.change("game/tinker.toml", "[sim.fields]", "keys = { type = \"a\", click = \"mouse1\" }\n[sim.fields]");
    for (name, text) in files {
        home.write(&format!("game/{name}"), text);
    }
    home
}

#[test]
fn each_case_scores_as_it_does_in_its_engine() {
    for (case, expected) in [
        ("love-ffi", 2.0),
        ("love-no-window", 320.0),
        ("love-push-quit", 1030.0),
        ("love-exports", 3.0),
        ("love-latin1", 1.0),
        ("godot-autoload", 307.0),
        ("godot-fps", 241.0),
        ("godot-input", 114.0),
        ("godot-rawkey", 114.0),
        ("godot-quit", 60.0),
        ("godot-ignored", 300.0),
    ] {
        let home = || {
            let home = Home::with_fixture(&format!("engines/{case}"));
            home.change("game/tinker.toml", "inputs =", "jitter = 0\ninputs =");
            home
        };
        assert_score(play_in_each_version(home, &[]), expected, case);
    }
}

#[test]
fn a_mechanics_writes_do_not_reach_the_next_playout_and_need_no_new_process() {
    for (case, expected) in [("love-conf-leak", 210.0), ("godot-resource", 212.0)] {
        let results = play_in_each_version(
            || Home::with_fixture(&format!("engines/{case}")),
            &["--mechanic", "game/faster.rhai"],
        );
        assert!(results.iter().all(|result| result["warnings"] == serde_json::json!([])), "{case}: {results:?}");
        assert_score(results, expected, case);
    }
}

#[test]
fn a_godot_error_has_its_file_and_line() {
    for version in EngineVersion::ALL {
        let home = Home::with_fixture("engines/godot-error").with_engines(version);
        assert_says(home.complaint(1, &["check", "game", "--trust"]), &["Main.gd:5", "Invalid get index 'x'"]);
    }
}

#[test]
fn a_known_error_is_no_fault_and_any_other_still_is() {
    let home = Home::with_fixture("engines/godot-error");
    home.change(
        "game/tinker.toml",
        "[sim.fields]",
        "known_errors = [\"Main.gd: Invalid get index 'x' (on base: 'Nil').\"]\n[sim.fields]",
    );
    assert_eq!(home.json(&["play", "game", "e", "--seeds", "0..2", "--trust"])["ticks"], 240);
    home.change("game/Main.gd", "nobody.x", "nobody.y");
    assert_says(home.complaint(1, &["play", "game", "e"]), &["Main.gd:5", "'y'"]);

    let home = create_love_game(
        &[("main.lua", "score = 0\nfunction love.update() score = score + 1; assert(score < 50, 'bug') end")],
        "",
    );
    home.change("game/tinker.toml", "[sim.fields]", "known_errors = [\"main.lua: bug\"]\n[sim.fields]");
    let metrics = &home.json(&["play", "game", "e", "--seeds", "0..2", "--trust"])["metrics"]["idle"];
    assert!(metrics["score"] == 50.0 && metrics["lost"] == 1.0, "{metrics}");
}

#[test]
fn a_game_that_seeds_from_a_clock_differs_by_seed_and_repeats() {
    for clock in ["love.timer.getTime() * 1000", "os.clock() * 1000", "os.time()", "require('socket').gettime()"] {
        let home =
            create_love_game(&[("main.lua", &format!("math.randomseed({clock}); score = math.random(1e6)"))], "");
        let get_score = |seed| home.json(&["play", "game", "e", "--seeds", seed, "--trust"])["score"].clone();
        assert!(get_score("1") != get_score("2") && get_score("1") == get_score("1"), "{clock}");
    }
}

#[test]
fn love_games_get_the_engines_callbacks_loop_and_files() {
    let presses = "{ at = 0.5, press = \"type\", hold = 0.1 }, { at = 1, pointer = [30, 40], press = \"click\" }";
    let callbacks = "score = 0
        function love.keypressed(key, scancode) score = score + (key == 'a' and scancode == 'a' and 1 or 0) end
        function love.textinput(text) score = score + (text == 'a' and 10 or 0) end
        function love.keyreleased() score = score + 100 end
        function love.mousemoved(x, y, dx) score = score + 1000 * dx end
        function love.mousepressed(x, y, button) score = score + 100000 * (y + button) end
        function love.mousereleased() score = -score end";
    let own_loop = "score = 0
        function love.run() return function() love.event.pump(); score = score + love.timer.step() * 120 end end";
    let endless_loop = "score = 0
        function love.run() while true do for _ in love.event.poll() do end score = score + 1; love.graphics.present() end end";
    let refused_quit = "score = 0
        function love.quit() return score < 20 end
        function love.update() score = score + 1; love.event.quit() end";
    let saves = "local file = io.open('best.txt'); score = file and 2 or 1; io.open('best.txt', 'w'):close()
        score = score + (love.filesystem.getInfo('slot') and 10 or 0); love.filesystem.createDirectory('slot')
        score = score + (io.open('best.txt') and 100 or 0)";
    let sound = "score = 0; local beep = love.audio.newSource(love.sound.newSoundData(22270, 44100)); beep:play()
        function love.update() score = score + (beep:isPlaying() and 1 or 0) end";
    let object_keys = "score = 0; local set = {}; for digit = 1, 5 do set[{ digit = digit }] = true end
        for object in pairs(set) do score = score * 10 + object.digit end";
    let read_back = "local canvas = love.graphics.newCanvas(4, 4)
        canvas:renderTo(function() love.graphics.rectangle('fill', 0, 0, 4, 4) end)
        score = canvas:newImageData():getPixel(1, 1) * 7";
    for (case, code, expected) in [
        ("callbacks", callbacks, -4_130_111.0),
        ("own loop", own_loop, 240.0),
        ("endless loop", endless_loop, 121.0),
        ("refused quit", refused_quit, 20.0),
        ("saves", saves, 101.0),
        ("sound", sound, 30.0),
        ("object keys", object_keys, 12_345.0),
        ("read back", read_back, 7.0),
    ] {
        let results = play_in_each_version(|| create_love_game(&[("main.lua", code)], presses), &[]);
        assert!(results.iter().all(|result| result["warnings"] == serde_json::json!([])), "{case}: {results:?}");
        assert_score(results, expected, case);
    }
}

#[test]
fn a_wrapped_function_returns_exactly_what_it_did() {
    let code =
        "function find() return nil, 2, nil end\nfunction love.update() score = select('#', find()) end\nscore = 0";
    let home = create_love_game(&[("main.lua", code)], "");
    home.change("game/tinker.toml", "[players", "[hooks.found]\nafter = \"find\"\n[players");
    assert_eq!(home.json(&["play", "game", "e", "--trust"])["score"], 3.0);
}

#[test]
fn check_proves_that_input_arrives_or_says_that_it_does_not() {
    for version in EngineVersion::ALL {
        let home = Home::with_fixture("engines/godot-input").with_engines(version);
        assert_eq!(home.json(&["check", "game", "--trust"])["input_arrives"], true);
        home.change("game/Main.gd", "ui_right", "ui_home");
        let checked = home.json(&["check", "game"]);
        assert_eq!(checked["input_arrives"], false);
        assert_says(&checked["warnings"], &["no key changes"]);
    }
}

#[test]
fn hooks_fire_on_changes_new_entities_and_a_timer_in_both_engines() {
    for (name, score, kind) in [("love-arcade", "score", "Rock"), ("godot-arcade", "game.score", "Bat")] {
        let home = Home::with(name);
        let hooks = format!(
            "[hooks.scored]\nrises = \"{score}\"\n[hooks.dropped]\nfalls = \"{score}\"\n[hooks.tocked]\nevery = 1\n\
             [hooks.came]\nappears = \"{kind}\"\nargs = [\"entity: {kind}\"]\n[players."
        );
        home.change("game/tinker.toml", "[players.", &hooks);
        let result = home.json(&["play", "game", "harder", "--seeds", "0..1", "--trust"]);
        let metrics = result["metrics"].as_object().unwrap().values().next().unwrap();
        let get = |name: &str| metrics[name].as_f64().unwrap();
        assert!(
            get("fired_scored") > 0.0 && get("fired_scored") <= get("score") && get("fired_dropped") == 0.0,
            "{metrics}"
        );
        assert!((get("fired_tocked") - get("seconds").floor()).abs() <= 1.0, "{metrics}");
        // An entity that is destroyed on the tick on which it is made is never seen.
        let made_count = get(&format!("fired_{}_appeared", kind.to_lowercase()));
        assert!((0.95 * made_count - 1.0..=made_count).contains(&get("fired_came")), "{metrics}");
    }
}

#[test]
fn a_score_that_is_reset_keeps_its_last_value() {
    let home = create_love_game(&[("main.lua", "score = 0\nfunction love.update() score = (score + 1) % 50 end")], "");
    home.change("game/tinker.toml", "[sim.fields]", "lost_on_reset = \"score\"\n[sim.fields]");
    let metrics = &home.json(&["play", "game", "e", "--trust"])["metrics"]["idle"];
    assert!(metrics["score"] == 49.0 && metrics["lost"] == 1.0, "{metrics}");
}

#[test]
fn a_result_is_stale_under_another_version_of_its_engine() {
    let home = Home::with("love-arcade");
    home.json(&["run", "game", "harder", "--budget", "40", "--trust"]);
    let is_stale = |home: &Home| home.json(&["history", "game"])["runs"][0]["stale"] == true;
    assert!(!is_stale(&home));
    let get_version = |home: &Home| {
        let program = home
            .command(&[])
            .get_envs()
            .find(|(name, _)| *name == "TINKER_LOVE")
            .and_then(|(_, path)| path.map(ToOwned::to_owned));
        std::process::Command::new(program.unwrap_or("love".into())).arg("--version").output().unwrap().stdout
    };
    let (system_version, home) = (get_version(&home), home.with_engines(EngineVersion::Newest));
    assert_eq!(is_stale(&home), get_version(&home) != system_version);
}
