//! Reading, printing, rewriting, refining and running mechanics.

use tinker_engine::mechanic::{Draft, Mechanic, Tweak};
use tinker_engine::record::{Flag, Verdict};
use tinker_tests::*;

const GROW: &str = "fn ball_hit_brick(ball, brick) {\n    ball.radius *= 1.1;\n}\n";

fn on_brick(body: &str) -> String {
    format!("fn ball_hit_brick(ball, brick) {{\n{body}\n}}\n")
}

#[test]
fn printed_code_reads_back_as_the_same_code() {
    for project in BUNDLED.map(bundled) {
        for mechanic in random_mechanics(&project, 1, 1_500) {
            for form in [mechanic.simplified(&project.scope), mechanic] {
                let code = form.to_string();
                let again = Mechanic::read("again", &code, &project.scope)
                    .unwrap_or_else(|problem| panic!("{problem}\n{code}"));
                assert_eq!(again.to_string(), code);
            }
        }
    }
}

#[test]
fn literal_fields_of_a_spawn_are_kept() {
    let project = bundled("breakout");
    let mechanic =
        read(&project, &on_brick("game.spawn(\"Ball\", #{ radius: 2, position: ball.position, max_speed: -3.5 });"));
    assert_says(mechanic, &["#{ position: ball.position, max_speed: -3.5, radius: 2.0 }"]);
}

#[test]
fn exact_rewrites_leave_playouts_identical() {
    for (name, count) in
        [("breakout", 600), ("dodgeball", 300), ("gravity-golf", 300), ("arkanoid", 100), ("survivors", 40)]
    {
        let (project, mut compared) = (bundled(name), 0);
        let mut game = project.game().open().unwrap();
        let mut play = |mechanic: &Mechanic| {
            game.play(&first(&project).protocol.requests(&mechanic.clone().into(), 3).next().unwrap())
        };
        for mechanic in random_mechanics(&project, 2, count) {
            let (simple, before) = (mechanic.simplified(&project.scope), play(&mechanic));
            // Dropping dead code may drop a fault with it.
            if before.fault.is_none() && simple != mechanic {
                let after = play(&simple);
                assert_eq!(
                    (after.trace, &after.metrics),
                    (before.trace, &before.metrics),
                    "{mechanic}\nbecame\n{simple}"
                );
                compared += 1;
            }
        }
        assert!(compared > count / 10, "{name}: only {compared} were compared");
    }
}

#[test]
fn rewrites_fold_constants_and_drop_dead_code() {
    let project = bundled("breakout");
    let messy = read(
        &project,
        &on_brick("let unused = ball.radius; ball.radius = ball.radius * (0.6 + 0.5); ball.max_speed += 0;"),
    );
    assert_says(messy.simplified(&project.scope), &["ball.radius *= 1.1;"]);
    assert!(!messy.simplified(&project.scope).to_string().contains("unused"));
}

#[test]
fn a_sentence_says_what_the_code_does() {
    let project = bundled("breakout");
    assert_eq!(
        read(&project, GROW).describe(&project.scope),
        "When the ball hits a brick, the ball grows by 10%, up to 3."
    );
    for (body, clause) in [
        (
            "if chance(0.25) { ball.max_speed /= 0.8; }",
            "there is a 25% chance that the ball's top speed rises by 25%, up to 40",
        ),
        ("ball.position *= 0.5;", "the ball jumps halfway to the centre"),
        ("ball.velocity.y *= -1;", "the ball drills on instead of bouncing up or down"),
        ("if chance(0.25) { game.spawn(\"Ball\"); }", "there is a 25% chance that a new ball appears"),
        ("ball.radius = min(ball.radius + 0.1, 1);", "the ball grows by 0.1, up to 1"),
    ] {
        assert_eq!(
            read(&project, &on_brick(body)).describe(&project.scope),
            format!("When the ball hits a brick, {clause}.")
        );
    }
}

#[test]
fn code_that_leaves_the_language_or_the_scope_is_refused_with_its_line() {
    let project = bundled("breakout");
    for (body, words) in [
        ("loop {}", "forever"),
        ("while true {}", "forever"),
        ("import \"/etc/passwd\" as secrets;", "import"),
        ("sleep(100);", "sleep"),
        ("ball_hit_brick(ball, brick);", "ball_hit_brick"),
        ("eval(\"1\");", "eval"),
        ("game.score += 100;", "outside the scope"),
        ("if false { ball.drag = 1; }", "outside the scope"),
        ("ball.raduis = 1;", "did you mean `radius`"),
        ("ball.radius = ball.velocity;", "a number is needed"),
        ("for i in 0..1000000 { ball.radius = 1; }", "at most 1000"),
    ] {
        let problem = Mechanic::read("mine.rhai", &on_brick(body), &project.scope).unwrap_err();
        assert_says(problem, &["mine.rhai:2", words]);
    }
}

#[test]
fn runaway_code_is_a_fault_by_count() {
    let project = bundled("breakout");
    for (body, words) in [
        ("ball.radius = 0.0 / 0.0;", "NaN"),
        ("for a in 0..1000 { for b in 0..1000 { for c in 0..1000 { ball.radius = 1; } } }", "ball_hit_brick"),
        ("for a in 0..1000 { game.spawn(\"Ball\"); }", "floods"),
    ] {
        let mechanic = read(&project, &on_brick(body));
        let played = outcome(&project, &mechanic, 0);
        assert_says(played.fault.as_ref().unwrap(), &[words]);
        assert_eq!(played, outcome(&project, &mechanic, 0));
    }
}

/// Calls `tick` ten times a second for three seconds, and reports the dot's size and the number of dots.
fn dot_after(body: &str) -> [f64; 2] {
    let script = r#"
        fn setup(game) { game.kind("Dot", #{ size: 1 }); game.dot = game.spawn("Dot"); game.every(0.1, "tick"); }
        fn tick(game) { game.hook("tick", [game.dot]); game.hook("undeclared"); }
        fn measure(game) { game.record("size", game.dot.size); }"#;
    let manifest = r#"
        scope.Dot = { prefab = true, each = true, size = { clamp = [0, 100] } }
        hooks.tick.args = ["dot: Dot"]
        players.idle = {}
        experiments.try = { players = ["idle"], seconds = 3.05, after = "measure", maximise = "size" }"#;
    let project = inline(script, manifest).unwrap();
    let played = outcome(&project, &read(&project, &format!("fn tick(dot) {{ {body} }}")), 0);
    assert_eq!(played.fault, None);
    ["size", "entities"].map(|metric| played.metrics.get(metric).unwrap())
}

#[test]
fn each_part_of_the_language_does_what_it_says() {
    assert_eq!(dot_after("dot.size += 1;"), [31.0, 1.0]);
    assert_eq!(dot_after("dot.size *= 2;"), [100.0, 1.0], "the clamp holds");
    assert_eq!(dot_after("if cooldown(1) { dot.size += 1; }"), [4.0, 1.0]);
    assert_eq!(dot_after("if every(7) { dot.size += 1; }"), [5.0, 1.0]);
    assert_eq!(dot_after("state.calls += 2; dot.size = state.calls;"), [60.0, 1.0]);
    assert_eq!(dot_after("if cooldown(9) { for_seconds(1) { dot.size = 50; game.spawn(\"Dot\"); } }"), [1.0, 1.0]);
    assert_eq!(dot_after("for_seconds(1) { dot.size *= 2; }"), [2.0, 1.0], "a timed effect does not stack");
    assert_eq!(
        dot_after(
            "if cooldown(9) { game.spawn(\"Dot\", #{ size: 500 }); for d in game.all(\"Dot\") { dot.size = d.size / 2; } }"
        ),
        [50.0, 2.0]
    );
}

#[test]
fn a_no_op_gains_exactly_nothing() {
    let candidate = confirm(&bundled("breakout"), &on_brick("if chance(0.5) { ball.radius *= 1.0; }"));
    assert_eq!((candidate.gain, candidate.verdict), (Some(0.0), Verdict::NoClearEffect));
}

#[test]
fn degenerate_mechanics_are_flagged() {
    let project =
        altered("breakout", "tinker.toml", "[scope.game]", "[scope.game]\nscore = true\nlose = true").unwrap();
    for (body, flag) in [
        ("game.score += 10;", Flag::WritesObjective),
        ("ball.radius *= 1.1;", Flag::RunawayGrowth),
        ("ball.position = vec(0, 50);", Flag::LeavesArena),
        ("game.lose();", Flag::EndsAtOnce),
        ("game.spawn(\"Ball\");", Flag::FloodsSpawns),
        ("ball.velocity *= 0;", Flag::StallsPlay),
    ] {
        assert!(confirm(&project, &on_brick(body)).flags.contains(&flag), "{body} is not flagged {flag:?}");
    }
    assert_eq!(confirm(&project, &on_brick("ball.velocity.y *= -1;")).flags, []);
}

#[test]
fn a_line_that_does_nothing_contributes_nothing() {
    let candidate = confirm(&bundled("breakout"), &on_brick("ball.radius *= 1.1;\nball.max_speed *= 1;"));
    assert!(candidate.contributions[0].gain > 20.0);
    assert_eq!(candidate.contributions[1].gain, 0.0);
}

#[test]
fn tweaks_rein_in_a_line_and_keep_others_switched_off() {
    let project = bundled("breakout");
    let scope = &*project.scope;
    let draft = Draft::from(read(&project, &on_brick("ball.radius *= 1.1;\ngame.spawn(\"Ball\");")));
    let without_spawn = draft.switched(1, scope).unwrap();
    for (tweak, code) in
        Tweak::ALL.into_iter().zip(["min(ball.radius * 1.1, 0.5)", "cooldown(2.0)", "chance(0.5)", "for_seconds(5.0)"])
    {
        let played = without_spawn.list_tweaked(0, tweak, scope)[2].playable().to_string();
        assert_says(&played, &[code]);
        assert!(!played.contains("spawn"), "{played}");
    }
    assert_says(draft.list_tweaked(1, Tweak::Cap, scope)[2].playable(), &["if state.uses < 5.0"]);
    let needed = Draft::from(read(&project, &on_brick("let size = 2;\nball.radius = size;")));
    assert_eq!(needed.switched(0, scope), None);
}

#[test]
fn arguments_in_the_wrong_order_are_refused() {
    let read = Mechanic::read("test.rhai", "fn ball_hit_paddle(paddle, ball) { }", &bundled("breakout").scope);
    assert_says(read.unwrap_err(), &["another order", "fn ball_hit_paddle(ball, paddle)"]);
}
