//! Composed ideas: their strength, their shape, their words, and their health.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use tinker_engine::mechanic::{Draft, Recipe, Trigger, TriggerKind, Tweak};
use tinker_engine::playtest::{Control, Strength, stats};
use tinker_engine::project::Project;
use tinker_engine::record::{Candidate, Flag, Group, Origin, Report, Settings, Verdict};
use tinker_engine::run::Bench;
use tinker_engine::store::Store;
use tinker_tests::*;

static BREAKOUT_REPORT: LazyLock<Report> = LazyLock::new(|| run_unstored(&bundled("breakout"), &budget(10_000, 3)));

fn run_unstored(project: &Project, settings: &Settings) -> Report {
    search(project, first(project), settings, &Store::in_memory().unwrap())
}

fn get_relative_gain(candidate: &Candidate) -> f64 {
    candidate.assessment.as_ref().unwrap().relative_gain.unwrap()
}

fn list_healthy(report: &Report) -> Vec<&Candidate> {
    report.candidates.iter().filter(|found| found.confirmed && found.get_group() == Group::Mechanic).collect()
}

fn create_less_score() -> Project {
    altered("breakout", "tinker.toml", "maximise = \"score\"", "minimise = \"score\"").unwrap()
}

#[test]
fn the_first_ten_ideas_are_healthy_moderate_triggered_and_different() {
    let (project, report) = (bundled("breakout"), &*BREAKOUT_REPORT);
    assert!(report.candidates.is_sorted_by_key(Candidate::get_group));
    let first_ten = &report.candidates[..10];
    let traits =
        Vec::from_iter(first_ten.iter().map(|found| read(&project, &found.code).read_traits(&project.scope).unwrap()));
    for (found, traits) in first_ten.iter().zip(&traits) {
        assert!(found.confirmed && found.get_group() == Group::Mechanic, "{found:?}");
        assert!((0.1..0.5).contains(&get_relative_gain(found)), "{found:?}");
        assert!(traits.trigger != TriggerKind::Always || traits.has_duration || traits.is_stacked, "{}", found.code);
    }
    assert_eq!(HashSet::<_>::from_iter(first_ten.iter().map(Candidate::get_name)).len(), 10);
    assert!(HashSet::<_>::from_iter(traits.iter().map(|traits| &traits.effect_key)).len() >= 4);
    assert!(HashSet::<_>::from_iter(traits.iter().map(|traits| traits.trigger)).len() >= 5);
}

#[test]
fn multiball_the_drill_a_big_ball_and_a_pickup_are_found() {
    let healthy = list_healthy(&BREAKOUT_REPORT);
    for code in ["spawn(\"Ball\"", "velocity.y *= -1", "radius *= ", "fn pickup_caught"] {
        assert!(healthy.iter().any(|found| found.code.contains(code)), "no idea has {code}");
    }
}

#[test]
fn composed_code_reads_back_into_its_parts() {
    let project = bundled("breakout");
    for found in &BREAKOUT_REPORT.candidates {
        let mechanic = read(&project, &found.code);
        assert_eq!(mechanic.to_string(), found.code);
        assert_eq!(Recipe::parse(&mechanic, &project.scope).unwrap().build_mechanic(&project.scope), mechanic);
        assert!(!found.summary.contains("remembered") && !found.summary.contains(" it "), "{}", found.summary);
        assert!(!mechanic.mixes_dimensions(&project.scope), "{}", found.code);
    }
}

#[test]
fn gains_follow_the_strength_that_was_asked_for() {
    let compute_median = |setting: &str| {
        let project = altered("breakout", "tinker.toml", "budget = 14000", &format!("strength = {setting}")).unwrap();
        let report = run_unstored(&project, &budget(2_500, 1));
        let gains = Vec::from_iter(report.candidates.iter().take(3).map(get_relative_gain));
        stats::median(&gains)
    };
    assert!((0.4..1.0).contains(&compute_median("\"Strong\"")));
    assert!((0.13..0.38).contains(&compute_median("[0.2, 0.3]")));
    assert!(compute_median("\"unlimited\"") > 1.5);
    for (setting, words) in [("[15, 40]", "0.1 and 0.3"), ("\"sutble\"", "subtle"), ("0.2", "two numbers")] {
        let refusal = altered("breakout", "tinker.toml", "budget = 14000", &format!("strength = {setting}"));
        assert_says(refusal.err().unwrap(), &["tinker.toml:", words]);
    }
}

#[test]
fn a_soft_lock_stalls_play_although_contacts_go_on() {
    let candidate = confirm(&create_less_score(), "fn ball_hit_paddle(ball, paddle) { ball.velocity.y = 0.0; }");
    assert!(candidate.flags.contains(&Flag::StallsPlay) && candidate.get_group() == Group::Broken, "{candidate:?}");
}

#[test]
fn a_gap_that_closes_because_everyone_loses_is_hopeless() {
    let project = bundled("dodgeball");
    let mut bench =
        Bench::new(&project, &project.experiments["narrow-skill-gap"], pool(&project, 2), Control::default()).unwrap();
    let crush = "fn level_started() { for i in 0..20 { game.spawn(\"TennisBall\", #{ pace: 8.0, radius: 0.6 }); } }";
    let candidate = bench.confirm(&read(&project, crush), Origin::Edited, 1).unwrap();
    assert!(candidate.confirmed && candidate.flags.contains(&Flag::Hopeless), "{candidate:?}");
}

#[test]
fn a_change_that_plays_the_game_for_anyone_is_broken() {
    let project = bundled("breakout");
    let rain = "fn ball_hit_wall(ball) { for brick in game.all(\"Brick\") { if chance(0.4) { brick.shatter(); } } }";
    assert!(confirm(&project, rain).flags.contains(&Flag::Saturates));
    let blast = "fn ball_hit_brick(ball, brick) { if cooldown(99) { for other in game.all(\"Brick\") { if chance(0.8) { other.shatter(); } } } }";
    assert_eq!(confirm(&project, blast).flags, [Flag::Trivial]);
}

#[test]
fn a_faster_ship_only_defeats_the_delay_of_one_bot() {
    let project = Home::with("love-arcade");
    let candidate = confirm(&project.project(), "fn rock_appeared(rock) { game.ship.speed *= 2.0; }");
    assert!(candidate.confirmed && candidate.flags.contains(&Flag::OneBotOnly), "{candidate:?}");
}

#[test]
fn a_value_that_is_set_for_good_is_a_tweak_unless_it_is_out_of_scale() {
    let project = bundled("breakout");
    for (body, expected) in [
        ("game.paddle.width = 3;", Group::Tweak),
        ("game.paddle.width *= 10;", Group::Tweak),
        ("for_seconds(20) { game.paddle.width *= 1.5; }", Group::Tweak),
        ("game.paddle.width = min(game.paddle.width * 1.05, 4);", Group::Mechanic),
        ("if every(5) { for_seconds(3) { game.paddle.width *= 1.5; } }", Group::Mechanic),
        ("ball.radius = 3;", Group::Broken),
    ] {
        let mut bench = Bench::new(&project, first(&project), pool(&project, 2), Control::default()).unwrap();
        let mechanic = read(&project, &format!("fn ball_hit_brick(ball, brick) {{ {body} }}"));
        let candidate = bench.preview(&mechanic, Origin::Edited).unwrap();
        assert_eq!(candidate.get_group(), expected, "{body}: {:?}", candidate.flags);
    }
}

#[test]
fn taming_keeps_the_effect_and_gives_it_limits() {
    let project = bundled("breakout");
    for (body, kept) in [("ball.radius = 3;", "radius"), ("game.spawn(\"Ball\");", "spawn(\"Ball\"")] {
        let start = Arc::new(read(&project, &format!("fn ball_hit_brick(ball, brick) {{ {body} }}")));
        let report = run_unstored(&project, &Settings { start: Some(start), is_taming: true, ..Settings::default() });
        assert_eq!(report.comparisons[0].get_group(), Group::Broken);
        let healthy = list_healthy(&report);
        assert!(!healthy.is_empty() && healthy.iter().all(|found| found.code.contains(kept)), "{report:?}");
        assert!((0.1..0.5).contains(&get_relative_gain(healthy[0])));
    }
}

#[test]
fn more_like_this_keeps_the_strength_and_the_shape() {
    let project = bundled("breakout");
    let parent = "fn ball_hit_brick(ball, brick) { if chance(0.06) { game.spawn(\"Ball\"); } }";
    // A run's own estimates have standard errors of about a quarter of the gain, which is too much for a ratio.
    let measure_score = |code: &str| {
        let mechanic = read(&project, code);
        let play_seed = |seed| outcome(&project, &mechanic, seed).metrics.get("score").unwrap();
        stats::mean(&Vec::from_iter((50_000..50_600).map(play_seed)))
    };
    let plain_score = measure_score("");
    let measure_gain = |code: &str| measure_score(code) / plain_score - 1.0;
    let parent_gain = measure_gain(parent);
    assert!(parent_gain > Strength::Noticeable.get_band().unwrap()[1]);
    let report = run_unstored(&project, &Settings { start: Some(read(&project, parent).into()), ..budget(4_000, 0) });
    let first_five = &list_healthy(&report)[..5];
    let gains = Vec::from_iter(first_five.iter().map(|found| measure_gain(&found.code) / parent_gain));
    assert!((0.7..1.35).contains(&stats::median(&gains)), "{gains:?}");
    for found in first_five {
        let traits = read(&project, &found.code).read_traits(&project.scope).unwrap();
        assert!(traits.trigger == TriggerKind::Chance || found.code.contains("spawn(\"Ball\""), "{}", found.code);
        assert_ne!(traits.trigger, TriggerKind::Always);
    }
}

#[test]
fn a_cap_a_chance_and_a_duration_start_from_values_that_keep_the_gain() {
    let project = bundled("breakout");
    let mut bench = Bench::new(&project, first(&project), pool(&project, 2), Control::default()).unwrap();
    for (body, tweak) in [
        ("ball.radius *= 1.2;", Tweak::Cap),
        ("ball.velocity.y *= -1;", Tweak::Chance),
        ("ball.radius = 1.5;", Tweak::Duration),
    ] {
        let original = read(&project, &format!("fn ball_hit_brick(ball, brick) {{ {body} }}"));
        let forms = Draft::from(original.clone()).list_tweaked(0, tweak, &project.scope);
        let chosen = bench.choose_form(&original, forms).unwrap().unwrap().playable();
        let [before, after] = [original, chosen].map(|mechanic| confirm(&project, &mechanic.to_string()).gain.unwrap());
        assert!(after > 0.3 * before, "{tweak:?}: {before} became {after}");
    }
}

#[test]
fn sentences_say_what_is_left_after_clamps_and_physics() {
    for (name, code, expected) in [
        (
            "dodgeball",
            "fn football_hit_wall(football) { game.player.move_speed *= 10; }",
            "the player's speed rises to its limit of 8",
        ),
        (
            "dodgeball",
            "fn football_hit_wall(football) { game.player.move_speed *= 1.8; }",
            "the player's speed rises to its limit of 8",
        ),
        (
            "arkanoid",
            "fn ball_hit_brick(ball, brick) { ball.velocity *= -10; }",
            "brick, the ball's velocity is reversed.",
        ),
        ("arkanoid", "fn ball_hit_wall(ball) { ball.velocity *= 10; }", "the ball keeps its fixed speed"),
        ("breakout", "fn ball_hit_wall(ball) { ball.velocity.x -= 5; }", "the ball is pushed left with speed 5."),
        (
            "breakout",
            "fn ball_hit_wall(ball) { ball.velocity = rotate(ball.velocity, -30); }",
            "the ball swerves 30° clockwise",
        ),
        (
            "breakout",
            "fn ball_hit_wall(ball) { for_seconds(3) { game.spawn(\"Ball\"); } }",
            "appears, and vanishes after 3 seconds",
        ),
        (
            "breakout",
            "fn ball_hit_wall(ball) { ball.radius = 1; if every(3) { game.spawn(\"Ball\"); } }",
            "becomes 1, and once in every 3 times, a new ball appears.",
        ),
        ("breakout", "fn ball_hit_wall(ball) { ball.radius = 50; }", "the ball's radius becomes 3."),
        (
            "gravity-golf",
            "fn second_button_pressed(ball) { for_seconds(2) { ball.velocity.y = 10; } }",
            "becomes 10 once, and the old value is put back after 2 seconds",
        ),
    ] {
        let project = bundled(name);
        assert_says(read(&project, code).describe(&project.scope), &[expected]);
    }
}

#[test]
fn search_does_not_mix_dimensions() {
    let project = bundled("breakout");
    let is_mixed =
        |body: &str| read(&project, &format!("fn ball_hit_wall(ball) {{ {body} }}")).mixes_dimensions(&project.scope);
    assert!(
        is_mixed("ball.velocity -= ball.position;") && is_mixed("if ball.radius > ball.max_speed { ball.radius = 1; }")
    );
    assert!(is_mixed("ball.radius *= ball.max_speed;"));
    assert!(!is_mixed("ball.radius = game.paddle.width / 2;") && !is_mixed("ball.velocity *= ball.acceleration;"));
}

#[test]
fn a_timed_effect_is_marked_in_a_replay_until_it_ends() {
    let project = bundled("breakout");
    let mechanic = read(
        &project,
        "fn ball_hit_paddle(ball, paddle) { if cooldown(99) { for_seconds(2) { paddle.width *= 2; } } }",
    );
    let request = first(&project).protocol.requests(&mechanic.into(), 1).next().unwrap();
    let replay = project.game().open().unwrap().replay(&request, 1);
    let dot_counts = Vec::from_iter(replay.frames.iter().map(|frame| frame.layers.last().unwrap().sprites.len()));
    let marked = Vec::from_iter(dot_counts.into_iter().filter(|count| *count > 0));
    assert_eq!((marked.len(), marked[0], marked[marked.len() - 1]), (120, 20, 1));
}

#[test]
fn check_says_when_a_player_does_no_better_than_an_idle_one() {
    let has_warning = |project: &Project| {
        project.check().unwrap().warnings.iter().any(|warning| warning.message.contains("idle player"))
    };
    assert!(has_warning(&altered("breakout", "game.rhai", "shape: rect(2, 0.5)", "shape: rect(40, 0.5)").unwrap()));
    let rules = "follow = { kind = [\"Ball\", \"Pickup\"], axis = \"x\" }\ndelay = 0.15\nnoise = 0.5";
    assert!(has_warning(&altered("breakout", "tinker.toml", rules, "").unwrap()));
    for name in BUNDLED {
        assert!(!has_warning(&bundled(name)), "{name}");
    }
}

#[test]
fn growth_in_an_enabled_mechanic_does_not_flag_every_candidate() {
    let home = Home::with("breakout");
    home.write("game/mechanics/swell.rhai", "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }");
    home.change("game/tinker.toml", "[mechanics]", "[mechanics]\nenabled = [\"swell\"]");
    let project = home.project();
    assert!((0..4).any(|seed| outcome(&project, &read(&project, ""), seed).signs.has_runaway_growth()));
    let report = run_unstored(&project, &budget(400, 0));
    assert!(report.candidates.iter().any(|found| found.flags.is_empty()), "{:?}", report.reason);
}

#[test]
fn a_recoil_from_rest_is_not_runaway_growth() {
    let project = bundled("survivors");
    let recoil = read(&project, "fn weapon_fired(weapon, player) { player.recoil(4.0); }");
    assert!((0..8).all(|seed| !outcome(&project, &recoil, seed).signs.has_runaway_growth()));
}

const CATCHER_SCRIPT: &str = r#"
fn setup(game) {
    game.view(12, 8);
    game.kind("Basket", #{ shape: rect(0.8, 0.3), steer: #{ speed: 3 }, limit: [-5, -3, 5, -3] });
    game.kind("Floor", #{ shape: rect(14, 0.3) });
    game.kind("Fruit", #{ shape: circle(0.15) });
    game.on_contact("Basket", "Fruit", "catch_fruit");
    game.on_contact("Floor", "Fruit", "drop_fruit");
    game.spawn("Floor", 0, -3.6);
    game.basket = game.spawn("Basket", 0, -3);
    game.score = 0;
    game.every(0.8, "add_fruit");
}
fn add_fruit(game) {
    game.hook("first_event", [game.spawn("Fruit", #{ x: game.random(-5, 5), y: 1, velocity: vec(0, -5) })]);
}
fn catch_fruit(game, basket, fruit) { game.score += 1; game.hook("second_event", [basket]); fruit.destroy(); }
fn drop_fruit(game, floor, fruit) { game.hook("third_event"); fruit.destroy(); }
"#;

const CATCHER_MANIFEST: &str = r#"
format = 1
name = "Catcher"
scope.game = { basket = true }
scope.Basket = { width = { clamp = [0.4, 5] }, move_speed = { clamp = [1, 12] } }
scope.Fruit = { radius = { clamp = [0.1, 1.5] } }
hooks.first_event = { args = ["fruit: Fruit"], when = "a fruit appears" }
hooks.second_event = { args = ["basket: Basket"], when = "a fruit is caught" }
hooks.third_event = { when = "a fruit lands" }
players.catcher = { follow = { kind = "Fruit", axis = "x" }, delay = 0.1 }
experiments.more = { players = ["catcher"], seconds = 30, maximise = "score" }
"#;

#[test]
fn rewards_follow_what_the_player_does_whatever_the_hooks_are_called() {
    let project = inline(CATCHER_SCRIPT, CATCHER_MANIFEST).unwrap();
    let report = run_unstored(&project, &budget(4_000, 0));
    for found in &list_healthy(&report)[..8] {
        let recipe = Recipe::parse(&read(&project, &found.code), &project.scope).unwrap();
        // A fruit that appears may change itself, and nothing else.
        assert!(&*recipe.hook != "first_event" || !found.code.contains("basket"), "{}", found.summary);
        if let Trigger::Streak { reset_hook, .. } = recipe.trigger {
            assert_eq!([&*recipe.hook, &*reset_hook], ["second_event", "third_event"]);
        }
    }
    assert!(list_healthy(&report).iter().any(|found| found.summary.contains("in a row")), "{report:?}");
}

#[test]
fn ideas_that_the_budget_cannot_confirm_are_listed_as_unconfirmed() {
    let report = run_unstored(&bundled("breakout"), &budget(2_000, 0));
    let unconfirmed = Vec::from_iter(report.candidates.iter().filter(|found| found.verdict == Verdict::Unconfirmed));
    assert!(report.candidates[0].confirmed && report.playouts <= 2_000);
    assert!(!unconfirmed.is_empty() && unconfirmed.iter().all(|found| found.interval.is_none()), "{report:?}");
}

#[test]
fn a_countdown_is_given_time_and_is_never_put_back() {
    let script = CATCHER_SCRIPT
        .replace("game.score = 0;", "game.score = 0; game.boost_time = 1;")
        .replace("game.score += 1;", "game.score += if game.boost_time > 0 { 2 } else { 1 };")
        + "fn update(game) { game.boost_time = max(game.boost_time - game.dt, 0.0); }";
    let grant = "boost_time = { clamp = [0, 8], up = \"glows longer\" }";
    let project = inline(&script, &CATCHER_MANIFEST.replace("basket = true", grant)).unwrap();
    let report = run_unstored(&project, &budget(2_000, 0));
    let boosts = Vec::from_iter(report.candidates.iter().filter(|found| found.code.contains("boost_time +=")));
    assert!(!boosts.is_empty(), "{report:?}");
    for found in boosts.into_iter().filter(|found| !found.get_name().unwrap().contains(',')) {
        assert!(!found.code.contains("for_seconds"), "{}", found.code);
        assert_says(&found.summary, &["the boost time rises by"]);
    }
}

#[test]
fn a_trigger_that_a_slower_player_never_reaches_is_not_for_one_bot_only() {
    // A player that has not moved after 0.08 seconds loses, as one with any more delay does.
    let start =
        r#"game.score = 5; game.spawn("Fruit", #{ x: 4, velocity: vec(0, -5) }); game.after(0.08, "check_start");"#;
    let script = CATCHER_SCRIPT.replace("game.score = 0;", start)
        + "fn check_start(game) { if game.basket.x == 0.0 { game.lose(); } }";
    let project = inline(&script, &CATCHER_MANIFEST.replace("delay = 0.1", "delay = 0")).unwrap();
    let candidate =
        confirm(&project, "fn second_event(basket) { if every(2) { for_seconds(3) { basket.width *= 4; } } }");
    assert!(candidate.confirmed && candidate.flags.is_empty(), "{candidate:?}");
}
