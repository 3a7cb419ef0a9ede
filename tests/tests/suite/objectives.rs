//! What an objective means over many seeds, and how sure a result may claim to be.

use tinker_tests::*;

const PLAY: [&str; 5] = ["play", "game", "balance", "--seeds", "0..200"];
const GOALS: &str =
    r#"goals = [{ aim = "novice.won", range = [0.27, 0.33] }, { aim = "expert.won", range = [0.77, 0.83] }]"#;

fn play_with_objective(objective: &str) -> serde_json::Value {
    let home = Home::with_fixture("results/aim-on-rate");
    home.change("game/tinker.toml", GOALS, objective);
    home.json(&PLAY)
}

#[test]
fn an_aim_is_about_the_rate_over_all_seeds() {
    let played = play_with_objective(GOALS);
    let get_rate = |player: &str| played["metrics"][player]["won"].as_f64().unwrap();
    let get_distance = |rate: f64, low: f64, high: f64| (low - rate).max(rate - high).max(0.0);
    let expected = get_distance(get_rate("novice"), 0.27, 0.33) + get_distance(get_rate("expert"), 0.77, 0.83);
    assert!((played["score"].as_f64().unwrap() - expected).abs() < 1e-9 && expected < 0.1, "{played}");
    assert!((played["targets"][0]["value"].as_f64().unwrap() - get_rate("novice")).abs() < 1e-9);

    let text = String::from_utf8_lossy_owned(Home::with_fixture("results/aim-on-rate").run(&PLAY).stdout);
    assert_says(&text, &["novice.won is 0.", "0.27 to 0.33", "Distance "]);
    assert!(!text.contains("Score"), "{text}");
}

#[test]
fn aggregates_span_seeds_and_comparisons_can_be_counted() {
    let get_score = |expression: &str| {
        let played = play_with_objective(&format!("maximise = \"{expression}\""));
        (played["score"].as_f64().unwrap(), played["metrics"]["novice"]["won"].as_f64().unwrap())
    };
    let (share, rate) = get_score("mean(novice.won > 0.5)");
    assert!((share - rate).abs() < 1e-9 && rate > 0.0);
    assert!((get_score("sd(novice.won)").0 - (rate * (1.0 - rate)).sqrt()).abs() < 0.01);
    assert!((get_score("sum(novice.won)").0 - 200.0 * rate).abs() < 1e-9);
}

#[test]
fn a_bet_with_a_rare_ruinous_loss_is_never_confirmed() {
    let home = Home::with_fixture("results/rare-loss-confirmed");
    for seed in 0..10 {
        let report = home.json(&["run", "game", "rich", "--no-store", "--seed", &seed.to_string()]);
        let candidates = report["candidates"].as_array().unwrap();
        assert!(candidates.iter().all(|candidate| candidate["confirmed"] == false), "seed {seed}: {candidates:?}");
    }
}

#[test]
fn identical_trials_do_confirm_in_a_game_without_chance() {
    let home = Home::with_fixture("results/rare-loss-confirmed");
    home.change("game/game.rhai", "game.chance(0.01)", "false");
    let best = &home.json(&["run", "game", "rich", "--no-store"])["candidates"][0];
    assert!(best["confirmed"] == true && best["gain"].as_f64() > Some(0.0), "{best}");
}

#[test]
fn a_bet_whose_ordinary_payout_varies_is_not_confirmed_either() {
    let home = Home::with_fixture("results/rare-loss-confirmed");
    home.change("game/game.rhai", "else { game.stake }", "else { game.stake * game.random(0.9, 1.1) }");
    for seed in 0..10 {
        let report = home.json(&["run", "game", "rich", "--no-store", "--seed", &seed.to_string()]);
        assert!(
            report["candidates"].as_array().unwrap().iter().all(|found| found["confirmed"] == false),
            "seed {seed}"
        );
    }
}

#[test]
fn play_says_whether_a_requirement_is_broken() {
    let breaks = |rate| {
        play_with_objective(&format!("maximise = \"won\"\nrequire = \"mean(won) > {rate}\""))["breaks_requirement"]
            .clone()
    };
    assert_eq!([0.1, 0.9].map(breaks), [false, true]);
}
