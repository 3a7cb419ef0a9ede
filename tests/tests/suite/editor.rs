//! The level editor, in the real window.

use eframe::egui::{Key, Modifiers};
use tinker_engine::record::pairs::PairQuestion;
use tinker_tests::*;

#[test]
fn a_level_is_drawn_solved_as_it_grows_played_and_saved() {
    let home = Home::with("snakebird");
    let mut window = Window::on(&home, "game");
    window.see("21 moves");
    window.click("New level");
    window.see_part("has no exit");
    for (tool, cells) in [("Ground", &[(1, 6), (9, 6)][..]), ("Exit", &[(8, 5)]), ("Snake", &[(1, 5), (3, 5)])] {
        window.click(&format!("Tool: {tool}"));
        window.stroke(12, cells);
    }
    window.see("5 moves");
    window.click("Tool: Spikes");
    window.stroke(12, &[(6, 0), (6, 5)]);
    window.see("Unsolvable");
    window.click("Undo");
    window.see("5 moves");

    window.click("Play it");
    window.see("0 moves");
    window.click("Hint");
    window.see("Go right. From here it takes 5 moves.");
    for key in [Key::ArrowUp, Key::ArrowLeft, Key::ArrowLeft, Key::ArrowLeft, Key::ArrowDown, Key::ArrowDown] {
        window.press(Modifiers::NONE, key);
    }
    window.see_part("taken back");
    window.click("Start over");
    (0..5).for_each(|_| window.press(Modifiers::NONE, Key::ArrowRight));
    window.see("Solved in 5 moves.");
    window.click("Stop playing");

    window.click("Resize");
    window.click("Grow: Left");
    window.press(Modifiers::NONE, Key::Escape);
    drop(window);
    let mut window = Window::on(&home, "game");
    window.see("5 moves");
    window.click("Save level");
    window.click("Save");
    window.see_part("Wrote ");
    assert_says(home.text("game/levels/new-1.map"), &["snake13x9", "\n..ba>....E...\n"]);
    window.click("Best edit");
    window.click("Save level");
    window.until("the file has the edit", |_| {
        home.json(&["solve", "game", "--level", "new-1"])["length"].as_u64() > Some(5)
    });
}

#[test]
fn the_heat_map_makes_the_edit_that_a_run_lists_first_unless_its_cell_is_locked() {
    let home = Home::with("sokoban");
    let best = &home.json(&["run", "game", "longer", "--no-store"])["candidates"][0];
    let (cell, longer) =
        ((best["x"].as_u64().unwrap() as u16, best["y"].as_u64().unwrap() as u16), format!("{} moves", best["length"]));
    let mut window = Window::on(&home, "game");
    window.see("Best edit");
    window.stroke(10, &[cell]);
    window.see(&longer);
    window.click("Undo");
    window.click("Tool: Lock cells");
    window.stroke(10, &[cell]);
    window.click("Run");
    window.see_part("Idea: ");
    assert!(!window.has_part(&format!("Idea: {}", best["summary"].as_str().unwrap())));
    window.click(&window.names("Idea: ")[0]);
    window.see("Before");
    window.click("Open in the editor");
    window.see("Save level");
}

#[test]
fn a_blind_pair_survey_hides_which_level_was_edited() {
    let home = Home::with("snakebird");
    home.json(&["run", "game", "longer"]);
    let mut window = Window::on(&home, "game");
    window.see_part("Idea: ");
    window.click("Survey");
    window.replace_text("Rater's name", "rater 1");
    window.click("Start the survey");
    for at in 1..=3 {
        window.see(&format!("rater 1, level {at} of 3"));
        window.see("Level B");
        assert!(!window.has_part("After") && !window.has_part(" moves"));
        for question in PairQuestion::ALL {
            window.click(&format!("{}: Level A", question.label()));
        }
        window.see_part("Saved");
        window.click(if at == 3 { "Finish" } else { "Next" });
    }
    window.click("Results");
    window.see("Picked the edited level");
    assert_eq!(
        (window.names("3").iter().filter(|name| *name == "3").count(), window.has_part("Best overall")),
        (6, true)
    );
}
