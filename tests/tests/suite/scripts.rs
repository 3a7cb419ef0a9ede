//! What a script game can rely on: its modules, and bodies that never pass through one another.

use tinker_tests::*;

#[test]
fn a_module_reads_its_own_constants() {
    let home = Home::with_fixture("results/module-constant-shadowed");
    let scores = home.json(&["check", "game"])["scores"].clone();
    assert_eq!(scores.as_object().unwrap().values().next().unwrap(), 100.0);
}

#[test]
fn a_module_names_its_own_function_in_a_timer() {
    let home = Home::with_fixture("results/module-callback");
    let experiment = "[players.idle]\n[experiments.e]\nplayers = [\"idle\"]\nseconds = 3.5\nmaximise = \"score\"\n";
    home.write("game/tinker.toml", &(home.text("game/tinker.toml") + experiment));
    // The main file's function of the same name must not take its place.
    home.write("game/game.rhai", &(home.text("game/game.rhai") + "fn tick(game) { game.score += 100; }"));
    assert_eq!(home.json(&["play", "game", "e"])["score"], 3.0);
}

#[test]
fn two_moving_bodies_always_meet() {
    for physics in ["arcade", "rigid"] {
        for speed in ["15", "40", "300"] {
            let home = Home::with_fixture("results/arcade-tunnelling");
            let script = home.text("game/game.rhai").replace("40", speed);
            home.write(
                "game/game.rhai",
                &script.replace("game.endless();", &format!("game.physics({physics:?}); game.endless();")),
            );
            let metrics = &home.json(&["play", "game", "collide", "--seeds", "0..100"])["metrics"]["idle"];
            assert!(metrics["passed_through"] == 0.0 && metrics["hits"] == 1.0, "{physics} at {speed}: {metrics}");
        }
    }
}

#[test]
fn a_moving_wall_pushes_a_ball_that_rests_in_its_way() {
    for (physics, response) in [("arcade", "bounce"), ("rigid", "bounce"), ("rigid", "slide")] {
        let home = Home::with_fixture("results/arcade-tunnelling");
        home.change("game/game.rhai", "game.endless();", &format!("game.physics({physics:?}); game.endless();"));
        home.change("game/game.rhai", "circle(0.1), solid: true, bounce: true", "rect(0.1, 1), solid: true");
        home.change("game/game.rhai", "bounce: true", &format!("{response}: true"));
        home.change("game/game.rhai", "vec(40, 0)", "vec(0, 0)");
        let played = home.json(&["play", "game", "collide", "--seeds", "0..60"]);
        assert_eq!(played["score"], 0.0, "{physics}, {response}");
    }
}

#[test]
fn a_fast_rigid_body_keeps_its_speed_and_stays_in_its_box() {
    let home = Home::with_fixture("results/rigid-speed-cap");
    let metrics = &home.json(&["play", "game", "box", "--seeds", "0..5"])["metrics"]["idle"];
    assert!((metrics["final_speed"].as_f64().unwrap() - 1000.0).abs() < 10.0 && metrics["escaped"] == 0.0, "{metrics}");
}

#[test]
fn a_setting_that_kinds_do_not_have_is_refused() {
    let script = r#"fn setup(game) { game.kind("Hero", #{ sprite: "hero.png" }); }"#;
    assert_says(inline(script, "").err().unwrap(), &["game.rhai:1", "sprite"]);
}

#[test]
fn a_scope_of_thousands_of_targets_still_finds_the_one_that_matters() {
    const KIND_COUNT: usize = 30;
    let (mut setup, mut beat, mut manifest) = (String::new(), String::new(), String::new());
    for index in 0..KIND_COUNT {
        setup += &format!(
            "game.kind(\"Kind{index}\", #{{ a: 1, b: 1, c: 1, d: 1 }}); game.thing{index} = game.spawn(\"Kind{index}\");\n"
        );
        beat += &format!("game.hook(\"event{index}\", [game.thing{index}]);\n");
        manifest += &format!("[scope.Kind{index}]\neach = true\n");
        manifest.extend(["a", "b", "c", "d"].map(|field| format!("{field} = {{ clamp = [0, 10] }}\n")));
        manifest += &format!("[hooks.event{index}]\nargs = [\"thing: Kind{index}\"]\n");
    }
    let script = format!(
        "fn setup(game) {{ game.score = 0; {setup} game.every(0.5, \"beat\"); }}
         fn beat(game) {{ {beat} game.score += game.thing29.d + game.random(0, 1); }}"
    );
    manifest += "[players.idle]\n[experiments.e]\nplayers = [\"idle\"]\nseconds = 2\nmaximise = \"score\"";
    let project = inline(&script, &manifest).unwrap();
    let report =
        search(&project, first(&project), &budget(4_000, 0), &tinker_engine::store::Store::in_memory().unwrap());
    assert!(report.confirmed() > 0 && report.candidates[0].code.contains(".d "), "{:?}", report.candidates.first());
}
