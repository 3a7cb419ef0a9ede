//! What ratings do to the next run.

use serde_json::Value;
use tinker_tests::*;

fn list_first_ten(home: &Home, seed: &str, more_args: &[&str]) -> Vec<Value> {
    let args = [&["run", "game", "more-score", "--seed", seed, "--budget", "7000"], more_args].concat();
    home.json(&args)["candidates"].as_array().unwrap().iter().take(10).cloned().collect()
}

fn get_text<'a>(candidate: &'a Value, key: &str) -> &'a str {
    candidate[key].as_str().unwrap()
}

#[test]
fn ten_ratings_double_the_share_of_liked_ideas_and_no_rejected_idea_returns() {
    let home = Home::with("breakout");
    let is_liked =
        |idea: &&Value| get_text(idea, "code").contains("every(") && !get_text(idea, "code").contains("state.");
    let before = list_first_ten(&home, "1", &[]);
    for idea in &before {
        let decision = if is_liked(&idea) { "--accept" } else { "--reject" };
        let change = home.json(&["rate", "game", get_text(idea, "id"), decision])["change"].clone();
        assert_says(change, &[if is_liked(&idea) { "leans toward" } else { "will not return" }]);
    }
    let after = list_first_ten(&home, "2", &[]);
    let [before_count, after_count] = [&before, &after].map(|ideas| ideas.iter().filter(is_liked).count());
    assert!(before_count > 0 && after_count >= 2 * before_count, "{before_count} became {after_count}");

    let rejected = Vec::from_iter(before.iter().filter(|idea| !is_liked(idea)));
    let similar = list_first_ten(&home, "1", &["--start", get_text(before.iter().find(is_liked).unwrap(), "id")]);
    for idea in after.iter().chain(&similar) {
        assert!(rejected.iter().all(|old| old["name"] != idea["name"] && old["code"] != idea["code"]), "{idea}");
    }
}

#[test]
fn too_weak_raises_the_next_gains_and_a_chosen_name_is_kept() {
    let home = Home::with("breakout");
    let before = list_first_ten(&home, "1", &[]);
    for idea in &before[..3] {
        assert_says(&home.json(&["rate", "game", get_text(idea, "id"), "--too-weak"])["change"], &["aims higher"]);
    }
    home.json(&["rate", "game", get_text(&before[4], "id"), "--name", " Big \n bang "]);
    assert_eq!(home.json(&["history", "game", "1"])["candidates"][4]["name"], "Big bang");
    let sum_gains = |ideas: &[Value]| ideas.iter().map(|idea| idea["relative_gain"].as_f64().unwrap()).sum::<f64>();
    assert!(sum_gains(&list_first_ten(&home, "2", &[])) > 1.3 * sum_gains(&before));
}
