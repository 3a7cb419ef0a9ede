//! The native world, script games and their players.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use tinker_engine::game::{Cue, Flashtest, Game, Input, Player, Random, Request, Scenario, Steppable};
use tinker_engine::mechanic::Mechanic;
use tinker_engine::playtest::Take;
use tinker_engine::project::Project;
use tinker_engine::record::Origin;
use tinker_engine::run::Bench;
use tinker_tests::*;

fn game(script: &str, player: &str, seconds: f64) -> Project {
    let experiment =
        format!("experiments.try = {{ players = [\"bot\"], seconds = {seconds}, maximise = \"survival\" }}");
    inline(script, &format!("players.bot = {{ {player} }}\n{experiment}")).unwrap()
}

fn metric(project: &Project, name: &str) -> f64 {
    let played = outcome(project, &Mechanic::default(), 1);
    assert_eq!(played.fault, None);
    played.metrics.get(name).unwrap()
}

#[test]
fn snapshot_restore_and_continue_equals_playing_straight_through() {
    for project in BUNDLED.map(bundled) {
        let mechanics = project.mechanics.iter().map(|file| file.mechanic.clone().unwrap());
        for (mechanic, pause) in mechanics.zip([120, 170]) {
            let request = first(&project).protocol.requests(&mechanic, 5).next().unwrap();
            let mut game = script(&project).open_script().unwrap();
            let straight = game.play(&request);
            game.start(&request);
            (0..pause).for_each(|_| _ = game.step(Input::default()));
            let (snapshot, script) = (game.snapshot(), script(&project));
            let elsewhere = std::thread::spawn(move || {
                let mut other = script.open_script().unwrap();
                other.restore(&snapshot);
                while other.step(Input::default()) {}
                other.outcome()
            });
            assert_eq!(elsewhere.join().unwrap(), straight, "{}", project.name);
        }
    }
}

#[test]
fn a_replay_has_the_score_that_was_measured() {
    // Dodgeball's objective is a gap between means, which no one seed has.
    for project in BUNDLED.into_iter().filter(|name| *name != "dodgeball").map(bundled) {
        let (experiment, mechanic) = (first(&project), project.mechanics[0].mechanic.clone().unwrap());
        let mut bench = Bench::new(&project, experiment, pool(&project, 2), <_>::default()).unwrap();
        let candidate = bench.preview(&mechanic, Origin::Edited).unwrap();
        let shown = candidate.seeds.iter().map(|seed| {
            bench
                .show(&Take { mechanic: mechanic.clone(), ..Take::default() }, *seed, *seed as usize % 6, 30)
                .unwrap()
                .score
                .unwrap()
        });
        assert_eq!(Some(shown.sum::<f64>() / candidate.seeds.len() as f64), candidate.score, "{}", project.name);
    }
}

#[test]
fn replays_diverge_when_the_mechanic_first_acts() {
    let project = bundled("breakout");
    let bench = Bench::new(&project, first(&project), pool(&project, 1), <_>::default()).unwrap();
    let grow = Arc::new(read(&project, "fn ball_hit_wall(ball) { ball.radius *= 2; }"));
    let [plain, changed] = [Arc::default(), grow]
        .map(|mechanic| bench.show(&Take { mechanic, ..Take::default() }, 0, 0, 1).unwrap().replay);
    let fired = changed.firings.iter().find(|(_, hook)| &**hook == "ball_hit_wall").unwrap().0;
    assert_eq!((plain.divergence(&changed), plain.divergence(&plain)), (Some(fired), None));
}

#[test]
fn nothing_tunnels_through_a_thin_wall() {
    for shape in ["circle(0.02)", "rect(0.04, 0.04)", "polygon([[0, 0], [0.05, 0], [0, 0.05]])"] {
        for speed in [10, 300, 2_000] {
            let script = format!(
                r#"fn setup(game) {{
                    game.view(12, 12);
                    game.kind("Wall", #{{ shape: rect(0.01, 10), solid: true }});
                    game.kind("Shot", #{{ shape: {shape}, bounce: true }});
                    game.on_contact("Shot", "Wall", "hit");
                    game.on_leave("Shot", "escape");
                    for side in [-5, 5] {{ game.spawn("Wall", side, 0); game.spawn("Wall", #{{ y: side, width: 10, height: 0.01 }}); }}
                    for turn in 0..20 {{ game.spawn("Shot", #{{ velocity: rotate(vec({speed}, 0), turn * 17 + 3) }}); }}
                    game.escapes = 0;
                }}
                fn hit(game, shot, wall) {{}}
                fn escape(game, shot) {{ game.escapes += 1; }}"#
            );
            let project = game(&script, "", 5.0);
            assert_eq!(metric(&project, "escapes"), 0.0, "{shape} at {speed}");
            assert!(metric(&project, "contacts") > 50.0);
        }
    }
}

#[test]
fn a_rigid_ball_rolls_down_a_slope() {
    let script = r#"fn setup(game) {
            game.physics("rigid");
            game.view(60, 60);
            game.gravity = vec(0, -10);
            game.kind("Slope", #{ shape: polygon([[-20, -5], [20, -5], [-20, 5]]), solid: true, friction: 1 });
            game.kind("Ball", #{ shape: circle(0.5), bounce: true, bounciness: 0, friction: 1 });
            game.spawn("Slope");
            game.ball = game.spawn("Ball", -10, 3.2);
        }
        fn update(game) { game.record("moved", game.ball.x + 10); game.record("slip", game.ball.speed + game.ball.spin.to_radians() * 0.5); }"#;
    let project = game(script, "", 2.0);
    assert!(metric(&project, "moved") > 2.0);
    assert!(metric(&project, "slip").abs() < 0.1);
}

#[test]
fn too_many_entities_is_a_clear_fault() {
    let script =
        r#"fn setup(game) { game.kind("Dot", #{}); } fn update(game) { for n in 0..1000 { game.spawn("Dot"); } }"#;
    assert_says(outcome(&game(script, "", 5.0), &Mechanic::default(), 0).fault.unwrap(), &["game.rhai:1", "entities"]);
}

#[test]
fn a_game_script_cannot_leave_its_project_or_wait() {
    for (line, words) in [
        ("import \"../breakout/game\" as other;", "outside the project"),
        ("import \"/etc/hostname\" as other;", "outside the project"),
        ("game.read(\"../../Cargo.toml\");", "outside the project"),
        ("sleep(1000);", "sleep"),
        ("timestamp();", "timestamp"),
        ("loop {}", "loop"),
        ("setup(game);", "deep"),
    ] {
        assert_says(inline(&format!("fn setup(game) {{\n{line}\n}}"), "").err().unwrap(), &["game.rhai:", words]);
    }
}

const YARD: &str = r#"fn setup(game) {
        game.view(20, 20);
        game.kind("Me", #{ shape: circle(0.2), steer: #{ speed: 4 } });
        game.kind("Thing", #{ shape: circle(0.2) });
        game.button("zap", "Z");
        game.on_press("zap", "zap");
        game.me = game.spawn("Me", 2, 0);
        game.spawn("Thing", 5, 3);
        game.zaps = 0;
    }
    fn zap(game) { game.zaps += 1; }
    fn update(game) { game.record("x", game.me.x); game.record("y", game.me.y); }"#;

fn ends_at(player: &str, seconds: f64) -> [f64; 2] {
    ["x", "y"].map(|axis| metric(&game(YARD, player, seconds), axis).round() + 0.0)
}

#[test]
fn steering_players_do_what_their_names_say() {
    assert_eq!(ends_at("follow = { kind = \"Thing\", axis = \"x\" }", 3.0), [5.0, 0.0]);
    assert_eq!(ends_at("seek = \"Thing\"", 3.0), [5.0, 3.0]);
    assert_eq!(ends_at("centre = 5", 5.0), [0.0, 0.0]);
    assert!(ends_at("avoid = { kind = \"Thing\", within = 9, weight = 20 }", 3.0)[1] < 0.0);
    assert_eq!(ends_at("seek = \"Thing\", delay = 2", 1.9), [2.0, 0.0]);
    let zapper = "press = { button = \"zap\", near = \"Thing\", within = 1 }";
    assert_eq!(metric(&game(YARD, zapper, 3.0), "zaps"), 0.0);
    assert!(metric(&game(YARD, &format!("{zapper}, seek = \"Thing\""), 3.0), "zaps") > 0.0);
}

#[test]
fn a_script_player_steers_but_cannot_cheat() {
    let with = |bot: &str| {
        let files = tinker_engine::files::Files::clone(&game(YARD, "", 1.0).files).with("bot.rhai", bot);
        let manifest = files.get("tinker.toml").unwrap().replace("{  }", "{ script = \"bot.rhai\" }");
        outcome(&Project::from_files(&root(), files.with("tinker.toml", &manifest)).unwrap(), &Mechanic::default(), 0)
    };
    let honest = with("fn play(game) { steer(-1, 0); press(\"zap\"); }");
    assert_eq!(["x", "zaps"].map(|name| honest.metrics.get(name).unwrap().round()), [-2.0, 1.0]);
    assert_says(with("fn play(game) { game.zaps = 99; }").fault.unwrap(), &["bot.rhai:1"]);
}

#[test]
fn a_recorded_flashtest_repeats_the_play_and_jitters_on_other_seeds() {
    let project = bundled("gravity-golf");
    let inputs: Vec<Input> =
        (0..300).map(|tick| Input { buttons: u32::from(tick % 70 > 60), ..Input::default() }).collect();
    let request = |player, seed| Request::new(&Arc::default(), Arc::new(player), seed, Scenario::lasting(6.0));
    let mut game = script(&project).open_script().unwrap();
    game.start(&request(Player::Person, 9));
    inputs.iter().for_each(|input| _ = game.step(*input));
    let (played, test) =
        (game.outcome(), Flashtest::recorded(&inputs, &project.reflection.buttons, project.reflection.step_secs, 9));
    assert_eq!(game.play(&request(Player::Flashtest(test.clone()), 0)).trace, played.trace);
    assert_ne!(game.play(&request(Player::Flashtest(test), 1)).trace, played.trace);
}

#[test]
fn breakout_ends_when_the_wall_is_clear() {
    let project = bundled("breakout");
    let played = outcome(&project, &read(&project, "fn ball_hit_brick(ball, brick) { game.spawn(\"Ball\"); }"), 1);
    assert_eq!(["won", "score"].map(|name| played.metrics.get(name).unwrap()), [1.0, 88.0 * 3.0]);
    assert!(played.metrics.get("seconds") < Some(30.0));
}

#[test]
fn every_golf_hole_can_be_sunk_with_flips_alone() {
    for hole in 1..=3 {
        let (from, to) =
            ("game.hole = 1;\n    game.last_hole = HOLES;", format!("game.hole = {hole}; game.last_hole = {hole};"));
        let mut game = altered("gravity-golf", "game.rhai", from, &to).unwrap().game().open().unwrap();
        let mut random = Random::seed_from_u64(0);
        let sunk = (0..1_000).any(|_| {
            let times = (0..random.random_range(2..14)).map(|_| random.random_range(0.0..12.0));
            let cues = times.map(|at_secs| Cue { at_secs, press: Some("flip".into()), ..Cue::default() }).collect();
            let player = Player::Flashtest(Flashtest { cues, jitter_secs: 0.0, game_seed: None });
            let request = Request::new(&Arc::default(), player.into(), 0, Scenario::lasting(15.0));
            game.play(&request).metrics.get("won") == Some(1.0)
        });
        assert!(sunk, "hole {hole}");
    }
}

#[test]
fn a_second_function_for_spawning_or_leaving_is_refused() {
    for event in ["on_spawn", "on_leave"] {
        let setup =
            format!("game.kind(\"Dot\", #{{}}); game.{event}(\"Dot\", \"one\");\ngame.{event}(\"Dot\", \"two\");");
        let script = format!("fn setup(game) {{ {setup} }} fn one(game, dot) {{}} fn two(game, dot) {{}}");
        assert_says(inline(&script, "").err().unwrap(), &["game.rhai:2", "Dot already calls `one`"]);
    }
}

#[test]
fn a_closed_game_frees_all_that_it_compiled() {
    let project = bundled("breakout");
    let mechanic = Arc::new(read(&project, "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }"));
    let mut game = project.game().open().unwrap();
    assert!(game.play(&first(&project).protocol.requests(&mechanic, 0).next().unwrap()).fault.is_none());
    assert!(Arc::strong_count(&mechanic) > 1);
    drop(game);
    assert_eq!(Arc::strong_count(&mechanic), 1);
}
