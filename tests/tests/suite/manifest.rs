//! Reading `tinker.toml` as people write it, editing it, and noticing when it is saved.

use std::time::Duration;

use tinker_engine::game::{Cue, Flashtest};
use tinker_engine::playtest::{Goal, Objective};
use tinker_engine::project::edit::Edit;
use tinker_engine::project::{Project, Watcher};
use tinker_tests::*;

fn line_of(file: &str, piece: &str) -> usize {
    bundled("breakout").files.get(file).unwrap().lines().position(|line| line.contains(piece)).unwrap() + 1
}

#[test]
fn a_slip_is_reported_with_file_line_and_likely_fix() {
    for (file, right, wrong, fix) in [
        ("tinker.toml", "[scope.Ball]", "[scope.Bal]", "did you mean `Ball`?"),
        ("tinker.toml", "radius =", "raduis =", "did you mean `radius`?"),
        ("tinker.toml", "clamp = [0.02, 3.0]", "clmap = [0.02, 3.0]", "did you mean `clamp`?"),
        ("tinker.toml", "\"rotate\"]", "\"rotat\"]", "did you mean `rotate`?"),
        ("tinker.toml", "brick: Brick", "brick: Brik", "did you mean `Brick`?"),
        ("tinker.toml", "brick: Brick", "brick", "write it like"),
        ("tinker.toml", "players = [\"tracker\"]", "players = [\"traker\"]", "did you mean `tracker`?"),
        ("tinker.toml", "maximise = \"score\"", "maximise = \"scor\"", "did you mean `score`?"),
        ("tinker.toml", "\"game.rhai\"", "\"gam.rhai\"", "did you mean `game.rhai`?"),
        ("tinker.toml", "format = 1", "format = 2", "newer Tinker"),
        ("tinker.toml", "budget = 14000", "require = \"mean(scor) > 2\"", "did you mean `score`?"),
        ("tinker.toml", "budget = 14000", "require = \"score = 2\"", "`==`"),
        ("tinker.toml", "budget = 14000", "budget = 10", "from 20"),
        ("game.rhai", "\"Ball\", \"Brick\", \"hit_brick\"", "\"Brick\", \"Ball\", \"hit_brick\"", "the other order"),
        ("game.rhai", "\"Wall\", #{ shape", "\"Wall\", { shape", "`#{`"),
        ("game.rhai", "paddle: \"#e9ecf8\"", "paddle: \"tomatoe\"", "did you mean `tomato`?"),
        ("game.rhai", "game.score = 0;", "game.score = 0", "';'"),
        ("game.rhai", "game.spawn(\"Paddle\"", "game.spawn(\"Padle\"", "did you mean `Paddle`?"),
        ("game.rhai", "\"hit_wall\")", "\"hit_wal\")", "did you mean `hit_wall`?"),
        ("game.rhai", "game.hud(", "game.hudd(", "did you mean `hud`?"),
        ("game.rhai", "Score {score}", "Score {scor}", "did you mean `score`?"),
    ] {
        let problem = altered("breakout", file, right, wrong).err().expect(wrong);
        assert_says(problem, &[&format!("{file}:{}", line_of(file, right)), fix]);
    }
}

#[test]
fn a_slip_that_only_play_reaches_is_found_by_check() {
    let project = altered("breakout", "game.rhai", "game.score += 3", "game.scor += 3").unwrap();
    let place = format!("game.rhai:{}", line_of("game.rhai", "game.score += 3"));
    assert_says(&project.check().unwrap().problems[0], &[&place, "did you mean `score`?"]);
}

#[test]
fn files_as_people_save_them_give_the_clean_files_result() {
    let home = Home::with("arkanoid");
    let result = || {
        let project = home.project();
        let mechanic = project.mechanics[0].mechanic.clone().unwrap();
        (outcome(&project, &mechanic, 3), project.scope.clone(), first(&project).objective.describe())
    };
    let clean = result();
    for file in ["tinker.toml", "game.rhai", "levels/1.txt", "mechanics/fireball.rhai"] {
        let file = format!("game/{file}");
        home.write(&file, &format!("\u{feff}\n\n{}\n\n", home.text(&file)).replace('\n', "\r\n"));
        assert_eq!(result(), clean, "{file}");
    }
    for (usual, typed) in [
        ("format = 1", "format = 1.0"),
        ("3.0]", "3]"),
        ("budget = 8000", "Budget = 8000.0"),
        ("[scope.Ball]", "[scope.ball]"),
        ("maximise", "maximize"),
        ("axis = \"x\"", "axis = \"X\""),
        ("players = [\"tracker\"]", "players = \"Tracker\""),
    ] {
        assert_says(home.text("game/tinker.toml"), &[usual]);
        home.write("game/tinker.toml", &home.text("game/tinker.toml").replace(usual, typed));
        assert_eq!(result(), clean, "{typed}");
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let home = Home::with("breakout");
    home.write("game/game.rhai", &"// padding\n".repeat(100_000));
    assert_says(home.complaint(1, &["check", "game"]), &["game.rhai", "larger than 1 MiB"]);
}

fn minimise(subject: &str) -> Edit {
    Edit::SetObjective { experiment: "more-score".into(), objective: Objective::of(Goal::Minimise(subject.into())) }
}

#[test]
fn an_edit_changes_one_entry_and_can_be_taken_back() {
    let home = Home::with("breakout");
    let commented = "# Why.\nmaximise = \"score\" # Because.";
    let before = home.text("game/tinker.toml").replace("maximise = \"score\"", commented).replace('\n', "\r\n");
    home.write("game/tinker.toml", &before);
    let grant = |on| Edit::Grant { owner: "Ball".into(), member: "radius".into(), on };
    let withdrawn = home.project().edit(&grant(false)).unwrap();
    assert!(!withdrawn.scope.owners["Ball"].fields.contains_key("radius"));
    assert_eq!(first(&withdrawn).fingerprint, first(&bundled("breakout")).fingerprint, "nothing goes stale");
    withdrawn.edit(&grant(true)).unwrap();
    assert_eq!(home.text("game/tinker.toml"), before);

    assert_eq!(first(&home.project().edit(&minimise("contacts")).unwrap()).objective.describe(), "minimise contacts");
    let after = home.text("game/tinker.toml");
    assert_says(&after, &["# Why.\r\nminimise = \"contacts\" # Because.\r\n"]);
    assert_eq!(after.lines().count(), before.lines().count());
}

#[test]
fn an_edit_never_overwrites_a_newer_one_from_outside() {
    let home = Home::with("breakout");
    let seen = home.project();
    home.write("game/tinker.toml", &format!("# Added meanwhile.\n{}", home.text("game/tinker.toml")));
    let seen = seen.edit(&minimise("contacts")).unwrap();
    assert_says(home.text("game/tinker.toml"), &["# Added meanwhile."]);

    let outside = home.text("game/tinker.toml").replace("\"contacts\"", "\"distance\"");
    home.write("game/tinker.toml", &outside);
    assert_says(seen.edit(&minimise("seconds")).err().unwrap(), &["was changed in tinker.toml meanwhile"]);
    assert_says(home.project().edit(&minimise("nonsense")).err().unwrap(), &["nonsense"]);
    assert_eq!(home.text("game/tinker.toml"), outside);
}

#[test]
fn a_saved_flashtest_reads_back_the_same() {
    let home = Home::with("gravity-golf");
    let cues = vec![
        Cue { at_secs: 0.5, x: Some(-1.0), ..Cue::default() },
        Cue { at_secs: 1.0, press: Some("flip".into()), hold_secs: 0.06, ..Cue::default() },
    ];
    let test = Flashtest { cues, jitter_secs: Flashtest::DEFAULT_JITTER_SECS, game_seed: Some(7) };
    let experiment = Some("second-button".into());
    home.project().edit(&Edit::AddFlashtest { name: "mine".into(), test: test.clone(), experiment }).unwrap();
    let project = home.project();
    assert_eq!(
        first(&project).protocol.players,
        [("mine".into(), tinker_engine::game::Player::Flashtest(test).into())]
    );
}

#[test]
fn a_save_is_noticed_whether_it_writes_in_place_or_renames() {
    let home = Home::with("breakout");
    let (sender, saves) = std::sync::mpsc::channel();
    let _watcher = Watcher::new(&home.project(), move |files| _ = sender.send(files)).unwrap();
    let reloaded = || Project::from_files(&home.path("game"), saves.recv_timeout(Duration::from_secs(60)).unwrap()?);
    home.write("game/.swap", &home.text("game/tinker.toml").replace("\"Breakout\"", "\"Renamed\""));
    std::fs::rename(home.path("game/.swap"), home.path("game/tinker.toml")).unwrap();
    assert_eq!(reloaded().unwrap().name, "Renamed");
    home.write("game/game.rhai", "fn setup(game) {\n    oops(\n}");
    assert_says(reloaded().err().unwrap(), &["game.rhai:"]);
}
