//! Levels as other programs save them, and verdicts that do not depend on a time limit.

use serde_json::Value;
use tinker_tests::*;

fn get_fixture_path(name: &str) -> String {
    root().join("tests/fixtures/levels").join(name).to_string_lossy().into_owned()
}

fn solve(project: &str, level: &str) -> Value {
    Home::default().json(&["solve", project, "--level", &get_fixture_path(level)])
}

fn get_refusal(project: &str, level: &str) -> String {
    Home::default().complaint(1, &["solve", project, "--level", &get_fixture_path(level)])
}

#[test]
fn sokoban_files_are_read_as_collections_are_published() {
    for (level, length) in [
        ("latin1.sok", 2),
        ("rle.sok", 2),
        ("set.slc", 2),
        ("rle-rows.sok", 2),
        ("hash-title.sok#2", 2),
        ("header.sok", 1),
        ("underline.sok", 1),
        ("one-bad.sok#1", 1),
    ] {
        assert_eq!(solve("sokoban", level)["length"], length, "{level}");
    }
    assert_says(get_refusal("sokoban", "one-bad.sok#2"), &["one-bad.sok:5"]);
}

#[test]
fn an_edited_sokoban_level_keeps_its_own_title_and_author() {
    let home = Home::with("sokoban");
    let (experiment, level) = (first(&home.project()).name.clone(), get_fixture_path("titles-after.sok#2"));
    let code = home.json(&["run", "game", &experiment, "--level", &level])["candidates"][0]["code"].to_string();
    assert!(code.contains("Second") && code.contains("Zed") && !code.contains("Ann"), "{code}");
}

#[test]
fn a_crate_against_a_wall_with_no_goal_ends_that_line_of_search() {
    let solution = solve("sokoban", "room.xsb");
    assert!(solution["length"] == 25 && solution["states"].as_u64() < Some(100_000), "{solution}");
}

#[test]
fn a_crate_outside_the_wall_is_named() {
    let output = Home::default().run(&["solve", "sokoban", "--level", &get_fixture_path("outside-box.xsb")]);
    assert_says(String::from_utf8_lossy(&output.stdout), &["Unsolvable", "crate", "outside"]);
}

#[test]
fn snakebird_maps_are_read_as_hog2_reads_them() {
    for level in ["five.map", "short.map"] {
        assert!(solve("snakebird", level)["states"].as_u64() > Some(0), "{level}");
    }
    let refusal = get_refusal("snakebird", "two.map");
    assert!(refusal.contains("help") && !refusal.contains("two.map:1:"), "{refusal}");
}

/// The presses of the route through a runner's level that is made of just the map `name`.
fn count_presses(name: &str) -> usize {
    let home = Home::with("runner");
    std::fs::remove_dir_all(home.path("game/chunks/flat")).unwrap();
    std::fs::create_dir(home.path("game/chunks/flat")).unwrap();
    for file in [name, "tiles.png"] {
        std::fs::copy(get_fixture_path(file), home.path("game/chunks/flat").join(file)).unwrap();
    }
    let course = r#"
        [course.moods.only]
        costs = { flat = 1 }
        [course.paces.only]
        movement = { speed = 8 }
        actions = { start = 1, growth = 0 }
        chunks = { start = 0, growth = 0 }
        geometry = "normal"
        moods = ["only"]
        [experiments.only]
        pace = "only"
        sprints = 1
        count = 1
        maximise = "presses""#;
    home.write("game/tinker.toml", &(home.text("game/tinker.toml") + course));
    let level = home.json(&["run", "game", "only", "--no-store"])["candidates"][0].clone();
    assert_eq!(level["confirmed"], true, "{name}");
    level.to_string().matches("\"tap\"").count()
}

#[test]
fn a_proof_faces_the_hazards_that_tiled_shows() {
    for name in ["plain.tmx", "group.tmx", "decor.tmx", "json.tmj", "offset.tmx"] {
        assert_eq!(count_presses(name), 1, "{name}");
    }
    // The compressed map has only ground, without which no route would be proven.
    assert_eq!(["hidden.tmx", "zstd.tmx"].map(count_presses), [0, 0]);
}

#[test]
fn a_tiled_map_is_a_level_and_so_is_tinkers_own_export() {
    let home = Home::with("platformer");
    let gate = |level: &str| home.json(&["gate", "game", "gate-double-jump", "--level", level]);
    assert!(gate(&get_fixture_path("room.tmx"))["is_gate"].is_boolean());

    home.change("game/tinker.toml", "[experiments.gate-double-jump]", "[experiments.gate-double-jump]\ncount = 1");
    let id = home.json(&["run", "game", "gate-double-jump"])["candidates"][0]["id"].as_str().unwrap().to_owned();
    for file in ["enemy.tmx", "enemy.txt", "enemy.html"] {
        home.json(&["export", "game", &id, "--out", file]);
    }
    assert_eq!(gate("enemy.tmx")["reach"], gate("enemy.txt")["reach"]);
    assert_says(home.text("enemy.tmx"), &["nextlayerid", "nextobjectid", "<image"]);
    assert_says(home.text("enemy.html"), &["<th>Measure</th><th>Value</th>", "audited gate"]);
}

#[test]
fn a_detour_that_takes_longer_than_the_experiment_is_no_gate() {
    let verdict =
        Home::default().json(&["gate", "platformer", "gate-double-jump", "--level", &get_fixture_path("detour.txt")]);
    assert_eq!(verdict["is_gate"], false);
    assert_says(&verdict["summary"], &["Not a gate", "wins"]);
}

#[test]
fn a_game_that_reads_the_clock_gets_no_gate_and_is_told_why() {
    let home = Home::with("platformer");
    let get_verdict = || home.json(&["gate", "game", "gate-double-jump"]);
    let rule = "\nfn grow_stronger(game) { if game.time > 20 { game.player.jump_speed = 18; } }";
    home.change("game/game.rhai", "game.tick_rate(50);", "game.tick_rate(50); game.every(0.5, \"grow_stronger\");");
    home.write("game/game.rhai", &(home.text("game/game.rhai") + rule));
    assert_eq!(get_verdict()["is_gate"], false);
    assert_says(&get_verdict()["summary"], &["Undecided", "basic player", "states", "clock"]);
}

#[test]
fn a_layers_class_and_a_tiles_size_count() {
    let (project, plain) = (bundled("runner"), std::fs::read_to_string(get_fixture_path("plain.tmx")).unwrap());
    let count_spikes = |map: String| {
        let home = Home::default();
        home.write("map.tmx", &map);
        project.level_at(home.path("map.tmx").to_str().unwrap()).unwrap().text.matches('^').count()
    };
    let unclassed = plain.replace("<tile id=\"1\" type=\"Spike\"/>", "<tile id=\"1\"/>");
    assert_eq!(count_spikes(unclassed.clone()), 0);
    assert_eq!(count_spikes(unclassed.replace("name=\"l2\"", "name=\"l2\" class=\"Spike\"")), 1);
    let tall = "type=\"Spike\"><image source=\"tall.png\" width=\"8\" height=\"16\"/></tile>";
    assert_eq!(count_spikes(plain.replace("type=\"Spike\"/>", tall)), 2);
}
