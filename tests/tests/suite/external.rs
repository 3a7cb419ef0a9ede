//! Games in the real LÖVE and Godot.

use std::sync::Arc;

use serde_json::Value;
use tinker_engine::files::Files;
use tinker_engine::game::Outcome;
use tinker_tests::*;

const GAMES: [&str; 2] = ["love-arcade", "godot-arcade"];

fn pinball(code: &str) -> Outcome {
    let home = Home::with_fixture("pinball");
    let project = home.project();
    outcome(&project, &read(&project, code), 0)
}

#[test]
fn both_bundled_games_yield_confirmed_mechanics_and_are_left_untouched() {
    for name in GAMES {
        let home = Home::with(name);
        let before = Files::read(&home.path("game")).unwrap();
        assert_says(home.complaint(1, &["run", "game", "harder"]), &["--trust"]);
        let report = home.json(&["run", "game", "harder", "--budget", "400", "--trust"]);
        assert!(report["candidates"][0]["confirmed"] == true, "{report}");
        assert_eq!(Files::read(&home.path("game")).unwrap(), before);
        assert_eq!(home.json(&["check", "game"])["ok"], true);
    }
}

#[test]
fn generated_mechanics_load_in_the_engine_and_repeat_in_any_worker() {
    for name in GAMES {
        let home = Home::with(name);
        home.change("game/tinker.toml", "each = true", "each = true\ndestroy = true");
        let project = home.project();
        let mut workers = [(); 2].map(|()| project.game().open().unwrap());
        let request = |(mechanic, seed)| {
            let mut request = first(&project).protocol.requests(&Arc::new(mechanic), seed).next().unwrap();
            request.scenario.seconds = 4.0;
            request
        };
        let requests = Vec::from_iter(random_mechanics(&project, 2, 90).into_iter().zip(0..).map(request));
        let forward = Vec::from_iter(requests.iter().map(|request| workers[0].play(request)));
        for (request, played) in requests.iter().zip(forward).rev() {
            let is_fair =
                |fault: &tinker_engine::Problem| ["NaN", "floods"].iter().any(|word| fault.message.contains(word));
            assert!(played.fault.as_ref().is_none_or(is_fair), "{name}: {played:?} {request:?}");
            assert_eq!(workers[1].play(request), played, "{name}: {request:?}");
        }
    }
}

/// Pastes a mechanic's export into the game with `paste`, and expects the plain game to score as the mechanic did.
fn paste_test(name: &str, code: &str, paste: impl Fn(&Home, &str)) {
    let home = Home::with(name);
    home.write("idea.rhai", code);
    let score = |more: &[&str]| {
        home.json(&[&["play", "game", "harder", "--trust", "--seeds", "0..8"], more].concat())["score"].clone()
    };
    let (plain, changed, project) = (score(&[]), score(&["--mechanic", "idea.rhai"]), home.project());
    paste(&home, &read(&project, code).translate(&project.scope, project.reflection.language.unwrap()));
    assert!(changed.as_f64().unwrap() < plain.as_f64().unwrap());
    assert_eq!(score(&[]), changed);
}

#[test]
fn lua_that_is_pasted_into_the_game_has_the_measured_effect() {
    paste_test("love-arcade", "fn rock_appeared(rock) { rock.speed *= 2; game.ship.speed *= 0.9; }", |home, lua| {
        let table_name = lua.lines().find_map(|line| line.strip_suffix(" = {}")).unwrap();
        // A second idea that is pasted below the first must leave it working.
        let project = home.project();
        let other = read(&project, "fn rock_appeared(rock) { rock.speed *= 1; }")
            .translate(&project.scope, tinker_engine::mechanic::Language::Lua);
        home.write("game/main.lua", &format!("{}{lua}{other}", home.text("game/main.lua")));
        home.change(
            "game/main.lua",
            "  return rocks[#rocks]",
            &format!("  {table_name}.rock_appeared(rocks[#rocks])\n  return rocks[#rocks]"),
        );
    });
}

#[test]
fn gdscript_that_is_pasted_into_the_game_has_the_measured_effect() {
    paste_test(
        "godot-arcade",
        "fn bat_appeared(bat) { bat.radius *= 2; game.bat_interval *= 0.9; }",
        |home, gdscript| {
            home.write("game/Idea.gd", gdscript);
            home.change("game/Main.gd", "var playing", "var idea = preload(\"res://Idea.gd\").new()\nvar playing");
            home.change(
                "game/Bat.gd",
                "func _ready() -> void:",
                "func _ready() -> void:\n\tmain.idea.call_deferred(\"bat_appeared\", main, self)",
            );
        },
    );
}

#[test]
fn a_replay_is_the_real_games_picture_and_agrees_with_the_score() {
    let home = Home::with("love-arcade");
    let project = home.project();
    let mut request =
        first(&project).protocol.requests(&project.mechanics[0].mechanic.clone().unwrap(), 1).next().unwrap();
    request.scenario.seconds = 5.0;
    let mut game = project.game().open().unwrap();
    let replay = game.replay(&request, 30);
    assert_eq!((replay.frames.len(), &replay.outcome), (10, &game.play(&request)));
    let pixels = replay.frames[9].picture.as_ref().unwrap().rgba().unwrap();
    let has = |wanted: [u8; 3]| {
        pixels.chunks(4).any(|pixel| pixel.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) < 3))
    };
    assert!(has([15, 18, 36]) && has([199, 128, 107]), "the sky and a rock");
    assert!(replay.firings.iter().any(|(_, hook)| &**hook == "rock_appeared"));
}

#[cfg(target_os = "linux")]
#[test]
fn godot_draws_replays_where_there_is_a_display() {
    let home = Home::with("godot-arcade");
    let warning = &home.json(&["check", "game", "--trust"])["warnings"][0]["message"];
    assert_says(warning, &["replays do not work here", "display"]);
    let mut command = std::process::Command::new("xvfb-run");
    command.arg("-a").arg(home.command(&[]).get_program()).args(["check", "game", "--json", "--trust"]);
    let output =
        command.current_dir(home.path("")).env("HOME", home.path("")).env_remove("XDG_DATA_HOME").output().unwrap();
    let checked: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(checked["ok"] == true && checked["warnings"] == serde_json::json!([]), "{checked}");
}

#[test]
fn a_games_saves_printing_and_table_order_do_not_leak_between_playouts() {
    let home = Home::with_fixture("pinball");
    assert_eq!(home.json(&["check", "game", "--trust"])["printed"], serde_json::json!(["loaded"]));
    let metrics = &home.json(&["play", "game", "bouncy"])["metrics"];
    assert!(metrics["tilter"]["visits"] == 1.0 && metrics["tilter"]["order"] == 12_345.0, "{metrics}");
    assert!(
        metrics["tapper"]["fired_tilted"] == 3.0 && metrics["tilter"]["fired_tilted"].as_f64() > Some(100.0),
        "{metrics}"
    );
    assert!(!home.path(".local/share/love").exists());
}

#[test]
fn mechanics_reach_locals_keep_vectors_whole_and_can_spawn_from_a_box2d_callback() {
    let metric =
        |code, name| Some(pinball(code)).map(|played| played.metrics.get(name).ok_or(played.fault)).unwrap().unwrap();
    assert!(metric("fn bounced() { if every(2) { game.spawn(\"Ball\"); } }", "entities") > 1.0);
    assert!(metric("fn bounced() { game.wind = vec(30, 40); }", "gusts") > 100.0);
    let timed = "fn tilted(ball) { if state.done < 1 { state.done = 1; for_seconds(1.5) { game.kick = 10; } } }";
    assert_eq!((metric(timed, "kick"), metric(timed, "bounces")), (1.0, metric("", "bounces") + 9.0));
}

#[test]
fn an_error_in_the_game_faults_the_candidate_and_names_the_games_line() {
    assert_says(pinball("fn bounced() { game.kick = 13; }").fault.unwrap(), &["main.lua:34", "unlucky kick"]);
    assert_says(pinball("fn bounced() { game.kick /= 0; }").fault.unwrap(), &["in the mechanic", "infinite"]);
    let home = Home::with("godot-arcade");
    home.change("game/Bat.gd", "\tscale =", "\tif radius > 30: prey.missing()\n\tscale =");
    let project = home.project();
    let played = outcome(&project, &read(&project, "fn bat_appeared(bat) { bat.radius = 40; }"), 0);
    assert_says(played.fault.unwrap(), &["Bat.gd:18", "missing"]);
}

#[test]
fn a_game_that_does_not_repeat_is_said_to_be_noisy() {
    let home = Home::with_fixture("pinball");
    home.change("game/main.lua", "print(\"loaded\")", "gusts = tonumber(os.getenv(\"TINKER_PORT\"))");
    assert_says(&home.json(&["check", "game", "--trust"])["warnings"], &["does not play the same way twice"]);
}

#[test]
fn a_missing_engine_or_a_wrong_path_says_what_to_do() {
    let home = Home::with("love-arcade");
    let output = home.command(&["check", "game", "--trust"]).env("TINKER_LOVE", "nowhere").output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stderr), &["needs LÖVE 11", "apt install love", "TINKER_LOVE"]);
    let manifest = home.text("game/tinker.toml");
    for (right, wrong, words) in [
        ("score = \"score\"", "score = \"scor\"", ["tinker.toml:19", "`scor` held no number"]),
        ("all = \"shots\"", "all = \"shot\"", ["tinker.toml:16", "no Shot appeared"]),
        ("after = \"fire\"", "after = \"fir\"", ["`fir` is not a function", "tinker.toml:"]),
        ("new_game()", "new_gam()", ["`start`", "new_gam"]),
        ("drift = {", "drif = {", ["did you mean `drift`?", "tinker.toml:"]),
    ] {
        home.write("game/tinker.toml", &manifest.replace(right, wrong));
        assert_says(home.complaint(1, &["check", "game"]), &words);
    }
}

#[test]
fn a_file_that_an_external_game_names_counts_by_its_contents() {
    let home = Home::with("love-arcade");
    home.write("game/main.lua", &(home.text("game/main.lua") + "balance = love.filesystem.read('balance.json')"));
    let with_speed = |speed| {
        home.write("game/balance.json", &format!("{{\"speed\": {speed}}}"));
        home.project()
    };
    let [five, six, five_again] = [5, 6, 5].map(with_speed);
    assert!(first(&five).fingerprint != first(&six).fingerprint);
    assert!(first(&five).fingerprint == first(&five_again).fingerprint);
    assert!(five_again.is_current(&five_again.files) && !six.is_current(&five_again.files));
    home.write("game/todo.txt", "Add music.");
    assert_eq!(first(&home.project()).fingerprint, first(&five).fingerprint);
}
