//! The real window, driven by the names that a screen reader would say.

use eframe::egui::{Key, Modifiers};
use tinker::window::Command;
use tinker_engine::record::{Decision, Stage};
use tinker_tests::*;

/// Breakout with a small budget.
fn breakout() -> Home {
    let home = Home::with("breakout");
    home.write("game/tinker.toml", &home.text("game/tinker.toml").replace("budget = 14000", "budget = 2500"));
    home
}

fn searched(home: &Home) -> Window {
    let mut window = Window::on(home, "game");
    window.click("Run");
    window
        .until("the run ends", |_| home.store().runs(None).unwrap().iter().any(|run| run.report.stage == Stage::Done));
    window.see("Run");
    window
}

#[test]
fn no_two_commands_share_a_name_or_a_shortcut() {
    for (at, one) in Command::ALL.iter().enumerate() {
        for other in &Command::ALL[..at] {
            assert!(one.label() != other.label() && (one.shortcut().is_none() || one.shortcut() != other.shortcut()));
        }
    }
}

#[test]
fn two_clicks_from_the_gallery_ideas_arrive_and_the_run_can_be_held_and_stopped() {
    let home = Home::default();
    let mut window = Window::open(&home.path("data"), None);
    window.click("Breakout");
    window.click("Run");
    window.see_part("Confirmed, +");
    window.click("Pause");
    window.click("Stop");
    window.see("Run");
    window.click("Resume this run");
    window.click("Stop");
    window.click("History");
    window.see("Resume run 1");
}

#[test]
fn a_runaway_ball_is_capped_played_rated_and_exported_and_all_of_it_survives_a_restart() {
    let home = breakout();
    let mut window = Window::on(&home, "game");
    window.see_part("The plain game scores");
    window.click("Write my own");
    window.replace_text("Mechanic code", "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }");
    window.see_part("Runaway growth");
    window.click("Edit code");

    window.click("Cap");
    window.see("Number 2");
    window.find("Number 2").unwrap().set_value_accesskit(0.75);
    window.see_part("up to 0.75.");
    window.see_part("on 64 seeds · edited");
    assert!(!window.has_part("Runaway growth"));

    window.click("Play it");
    window.see("With the mechanic");
    window.press(Modifiers::NONE, Key::ArrowLeft);
    window.click("Stop playing");

    window.click("Surprising: 4");
    window.click("Accept");
    window.replace_text("Note", "Better with a cap");
    window.see_part("Saved");
    let rating = home.store().opinions("more-score").ratings[0][0].clone();
    assert_eq!(
        (rating.answers[0], rating.decision, &*rating.note),
        (Some(4), Some(Decision::Accept), "Better with a cap")
    );
    assert_says(&rating.code, &["radius = min("]);

    window.replace_text("Metric or expression", "score - seconds");
    window.click("Find");
    window.until("the objective is saved", |_| home.text("game/tinker.toml").contains("\"score - seconds\""));
    assert_says(home.text("game/tinker.toml"), &["# What generated code may touch."]);

    window.click("Export");
    window.replace_text("File to write", "mechanics/capped.rhai");
    window.click("Save");
    window.see_part("Wrote ");
    assert_says(home.text("game/mechanics/capped.rhai"), &[&rating.code]);

    drop(window);
    let mut window = Window::on(&home, "game");
    window.choose("Filter", "Accepted");
    window.click(&format!("Idea: {}", rating.summary));
    window.see_part("Saved");
    assert_eq!([window.value("Note"), window.value("Metric or expression")], ["Better with a cap", "score - seconds"]);
}

#[test]
fn a_flood_is_tamed_renamed_and_made_gentler_at_a_chosen_strength() {
    let home = breakout();
    let mut window = Window::on(&home, "game");
    window.see_part("The plain game scores");
    window.choose("Choose a strength", "Strong");
    window.until("the strength is saved", |_| home.text("game/tinker.toml").contains("strength = \"strong\""));
    window.click("Write my own");
    window.replace_text("Mechanic code", "fn ball_hit_brick(ball, brick) { game.spawn(\"Ball\"); }");
    window.see_part("Floods spawns");
    window.see_part("on 64 seeds · edited");
    let is_done =
        |count| home.store().runs(None).unwrap().iter().filter(|run| run.report.stage == Stage::Done).count() == count;
    window.click("Tame");
    window.until("taming ends", |window| {
        is_done(1) && window.has_part("Confirmed, +") && !window.has_part("Floods spawns")
    });
    window.see("Run");

    window.replace_text("Name", "Split shot");
    window.click("Find");
    window.until("the name is saved", |_| {
        home.store().opinions("more-score").marks.values().any(|mark| mark.name.as_deref() == Some("Split shot"))
    });
    window.click("Too strong");
    window.see_part("Search now aims lower");
    window.until("the gentler forms arrive", |_| is_done(2));
    let get_first_gain = |run| home.store().run(run).unwrap().report.candidates[0].gain.unwrap();
    assert!(get_first_gain(2) < get_first_gain(1));
    window.click("History");
    window.see("Open run 1");
}

#[test]
fn a_broken_save_keeps_the_last_good_game_and_a_changed_game_can_be_re_scored() {
    let home = breakout();
    let (mut window, script) = (searched(&home), home.text("game/game.rhai"));
    home.write("game/game.rhai", &script.replace("game.score = 0;", "game.score = 0"));
    window.see_part("Showing the last version that worked");
    assert!(window.has_part("game.rhai, line 39") && window.has_part("Idea: "));
    home.write("game/game.rhai", &script.replace("score += 3", "score += 30"));
    window.see_part("Stale.");
    assert!(!window.has_part("Showing the last version"));
    window.click("Re-score");
    window.until("the shown idea is current", |window| !window.has_part("Stale."));
}

#[test]
fn typed_code_is_checked_as_it_is_typed_and_edits_can_be_undone() {
    let home = breakout();
    let mut window = Window::on(&home, "game");
    window.see_part("The plain game scores");
    window.click("Write my own");
    assert!(window.find("Mechanic code").unwrap().is_focused());
    window.replace_text("Mechanic code", "fn ball_hit_brick(ball, brick) { ball.raduis *= 1.1; }");
    window.see_part("Did you mean radius?");
    window.replace_text("Mechanic code", "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }");
    window.see("When the ball hits a brick, the ball grows by 10%, up to 3.");
    window.click("Edit code");
    window.click("Chance");
    window.see("Number 2");
    window.click("Undo");
    window.until("the chance is gone", |window| !window.has_part("Number 2"));
    window.click("Redo");
    window.see("Number 2");

    window.click("Ball.radius");
    window.until("the tick is saved", |_| home.text("game/tinker.toml").contains("[0.02, 3.0], off = true"));
}

#[test]
fn an_edit_is_kept_though_another_idea_is_picked_at_once() {
    let home = breakout();
    let mut window = Window::on(&home, "game");
    window.see_part("Idea: ");
    window.see_part("The plain game scores");
    window.click("Write my own");
    window.replace_text("Mechanic code", "fn ball_hit_wall(ball) { ball.radius *= 1.23; }");
    window.click(&window.names("Idea: ")[0]);
    window.see_part("Idea: When the ball hits a wall, the ball grows by 23%");
}

#[test]
fn an_objective_that_could_not_be_saved_leaves_the_form() {
    let home = breakout();
    let mut window = Window::on(&home, "game");
    window.see("Run");
    home.change("game/game.rhai", "game.score = 0;", "game.score = 0");
    window.see_part("Showing the last version that worked");
    window.replace_text("Metric or expression", "score - seconds");
    window.click("Find");
    window.until("the form is as the manifest is", |window| window.value("Metric or expression") == "score");
}

#[test]
fn a_model_can_be_connected_during_play() {
    let home = breakout();
    let mut window = Window::on(&home, "game");
    window.click("Play it");
    window.press(Modifiers::COMMAND, Key::L);
    window.see("Language model");
    window.press(Modifiers::NONE, Key::Escape);
    assert!(window.find("Stop playing").is_some() && window.find("Language model").is_none());
}

#[test]
fn a_flashtest_is_recorded_by_playing() {
    let home = Home::with("gravity-golf");
    let mut window = Window::on(&home, "game");
    // The gallery moves the buttons when it appears.
    window.see_part("Idea: ");
    window.click("Record a flashtest");
    window.see_part("Recording.");
    window.press(Modifiers::NONE, Key::Space);
    window.press(Modifiers::NONE, Key::Escape);
    window.replace_text("Name of the flashtest", &home.project().players.keys()[0].clone());
    window.click("Save flashtest");
    window.see_part("there is already a player");
    window.replace_text("Name of the flashtest", "recorded_1");
    window.click("Save flashtest");
    window.until("it is saved", |_| home.text("game/tinker.toml").contains("players = [\"recorded_1\"]"));
    assert_says(format!("{:?}", home.project().players["recorded_1"]), &["Flashtest", "flip"]);
}

#[test]
fn a_blind_survey_hides_scores_and_saves_each_raters_answers() {
    let home = breakout();
    let mut window = searched(&home);
    window.click("Survey");
    window.replace_text("Rater's name", "rater 1");
    window.click("Start the survey");
    for at in 1..=5 {
        window.see(&format!("rater 1, mechanic {at} of 5"));
        window.see("With this mechanic");
        assert!(!window.has_part("Confirmed") && !window.has_part(".rhai") && !window.has_part("on this seed"));
        window.click("Clear: 5");
        window.see_part("Saved");
        window.click(if at == 5 { "Finish" } else { "Next" });
    }
    window.click("Results");
    // The two authored mechanics are numbered in the shuffled order in which they were rated.
    window.see_part("A2  ");
    let count_labels =
        |start: &str| ["A1", "A2"].iter().filter(|label| window.has_part(&format!("{label}  {start}"))).count();
    assert_eq!(["Every 3rd time", "When the ball hits a brick"].map(count_labels), [1, 1]);
    assert_eq!(window.names("5.00").len(), 5);
}

#[test]
fn a_love_game_is_trusted_attached_searched_and_shown_in_lua() {
    let home = Home::with("love-arcade");
    home.detach();
    let mut window = Window::on(&home, "game");
    window.see("Run this game in LÖVE?");
    assert!(!home.path("game/.tinker").exists(), "nothing has run yet");
    window.click("Trust and run");
    window.see("Progress");
    window.wait_until_within(std::time::Duration::from_secs(300), "discovery ends", |window| {
        window.has_part("What may a mechanic change?")
    });
    assert!(window.has_part("Press return") && window.has_part("When a rock appears"));
    window.click("Rock radius");
    window.choose("Direction", "harder");
    window.click("Attach");
    window.see("Run");
    assert_says(home.text("game/tinker.toml"), &["lost = 'state == \"over\"'", "# radius = "]);
    assert_eq!(first(&home.project()).name, "harder");
    window.see_part("on this seed");
    window.click("Run");
    window.see_part("Confirmed, +");
    window.see_part("function ");
    window.click("Stop");
    window.click("Tune");
    window.see("Cooldown");
}

#[test]
fn every_kind_of_experiment_goes_from_run_to_export_by_keyboard_with_every_control_named() {
    for (project, setting, small) in [
        ("breakout", "budget = 14000", "budget = 1000"),
        ("sokoban", "[experiments.longer]", "[experiments.longer]"),
        ("platformer", "[experiments.gate-double-jump]", "[experiments.gate-double-jump]\ncount = 1"),
        ("runner", "[experiments.jog]", "[experiments.jog]\ncount = 1"),
    ] {
        let home = Home::with(project);
        home.change("game/tinker.toml", setting, small);
        let mut window = Window::on(&home, "game");
        window.see("Run");
        assert_eq!(window.out_of_reach(), [""; 0], "{project}");
        window.press(Modifiers::COMMAND, Key::R);
        window.until("the run is over", |window| window.has_part("This run: ") && window.find("Export").is_some());
        window.press(Modifiers::NONE, Key::ArrowRight);
        assert_eq!(window.out_of_reach(), [""; 0], "{project}");
        window.press(Modifiers::COMMAND, Key::E);
        window.see("Save");
        for _ in 0..40 {
            if window.find("Save").is_some_and(|save| !save.is_focused()) {
                window.press(Modifiers::NONE, Key::Tab);
            }
        }
        window.press(Modifiers::NONE, Key::Enter);
        window.see_part("Wrote ");
    }
}

#[test]
fn a_panel_scrolls_to_the_control_that_tab_reaches() {
    let home = breakout();
    let mut window = Window::on(&home, "game");
    window.see_part("Idea: ");
    assert!(window.find("Search settings").unwrap().rect().top() > 720.0);
    for (modifiers, last) in [(Modifiers::NONE, "Search settings"), (Modifiers::SHIFT, "Run")] {
        let is_reached = (0..200).any(|_| {
            window.press(modifiers, Key::Tab);
            window.0.run_steps(2);
            window.focused().is_some_and(|(name, rect)| {
                assert!((0.0..720.0).contains(&rect.center().y), "{name} is at {rect}");
                name == last
            })
        });
        assert!(is_reached, "{last}");
    }
}

#[test]
fn a_refused_undo_leaves_the_earlier_changes_to_undo() {
    let home = breakout();
    let (mut window, script) = (Window::on(&home, "game"), home.text("game/game.rhai"));
    let wait_for_objective = |window: &mut Window, expression: &str| {
        let line = format!("maximise = \"{expression}\"");
        window.until(&line, |window| {
            home.text("game/tinker.toml").contains(&line) && window.value("Metric or expression") == expression
        });
    };
    for expression in ["score - seconds", "score * 2"] {
        window.replace_text("Metric or expression", expression);
        window.click("Find");
        wait_for_objective(&mut window, expression);
        window.wait(std::time::Duration::from_millis(500));
    }
    home.change("game/game.rhai", "game.score = 0;", "game.score = 0");
    window.see_part("Showing the last version that worked");
    window.click("Undo");
    window.wait(std::time::Duration::from_millis(500));
    home.write("game/game.rhai", &script);
    window.until("the game loads again", |window| !window.has_part("Showing the last version"));
    window.click("Undo");
    wait_for_objective(&mut window, "score");
}

#[test]
fn history_marks_a_stale_run_and_deletes_it() {
    let home = breakout();
    home.json(&["run", "game", "more-score", "--budget", "300"]);
    home.change("game/game.rhai", "score += 3", "score += 30");
    let mut window = Window::on(&home, "game");
    window.click("History");
    window.see("stale");
    window.click("Delete run 1");
    window.click("Delete run 1. Ratings, pins and edits stay");
    window.see_part("No runs yet");
    assert!(home.store().runs(None).unwrap().is_empty());
}

#[test]
fn typing_another_address_clears_the_key() {
    let (home, mock) = (Home::with("sandbox"), Mock::new([Canned::says("tinkering")]));
    let mut window = Window::on(&home, "game");
    window.click("Connect a model");
    window.replace_text("Address", "https://models.example/v1");
    window.replace_text("Key", "key-of-the-first-server");
    window.replace_text("Address", &mock.url());
    window.click("Test the connection");
    window.see_part("honours grammars");
    assert!(mock.heard().iter().all(|heard| heard.authorization.is_none()));
}
