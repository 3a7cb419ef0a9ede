//! The solver, the sweeps and level files, against the reference's answers and against brute force.

use rand::{RngExt, SeedableRng};
use tinker_engine::game::Random;
use tinker_engine::game::grid::{Brush, Cell, Level, Move, Turn, Way};
use tinker_engine::playtest::{Answer, Control, PuzzleSource, Sweep, Wanted};
use tinker_engine::project::Project;
use tinker_engine::propose::Edits;
use tinker_engine::record::{Content, Report, Settings};
use tinker_engine::store::Store;
use tinker_tests::*;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/fixtures/snakebird").join(name)).unwrap()
}

fn level(project: &Project, text: &str) -> Level {
    project.level_format().unwrap().read("test", text).unwrap().remove(0)
}

fn length(project: &Project, level: &Level) -> Option<usize> {
    project.puzzle().unwrap().solve(level, &Control::default()).unwrap().length()
}

fn sweep(project: &Project, experiment: &str, text: &str, complete: bool) -> Report {
    let settings = Settings { level: Some(text.into()), complete, ..Settings::default() };
    search(project, project.experiment(experiment).unwrap(), &settings, &Store::in_memory().unwrap())
}

fn scores(report: &Report) -> Vec<f64> {
    report.candidates.iter().map(|candidate| candidate.score.unwrap()).collect()
}

fn wins(source: &PuzzleSource, level: &Level, moves: &[Move]) -> bool {
    let mut board = source.puzzle.open().unwrap();
    board.load(level).unwrap();
    let turns = Vec::from_iter(moves.iter().map(|step| board.play(*step, None).unwrap()));
    turns.split_last().is_none_or(|(last, rest)| *last == Turn::Won && rest.iter().all(|turn| *turn == Turn::Made))
}

#[test]
fn every_length_and_every_best_edit_is_the_references() {
    let (project, answers) = (bundled("snakebird"), fixture("answers.tsv"));
    for row in answers.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))) {
        let (text, number) = (fixture(&format!("levels/{}", row[0])), |at: usize| row[at].parse::<f64>().ok());
        let solved = project.puzzle().unwrap().solve(&level(&project, &text), &Control::default()).unwrap();
        assert_eq!(solved.length(), row[1].parse().ok(), "{}", row[0]);
        assert!(!row[0].starts_with("heavy") || solved.bytes <= 32 * solved.states, "{}", row[0]);
        if number(4).is_some() {
            let report = sweep(&project, "longer", &text, true);
            let found = [scores(&report).first().copied(), scores(&report).last().copied(), Some(report.tried as f64)];
            assert_eq!(found, [number(4), number(5), number(7)], "{}", row[0]);
        }
    }
}

/// Drawn with the editor's own brushes.
fn random_level(project: &Project, random: &mut Random) -> Level {
    let format = project.level_format().unwrap();
    let legend = format.legend();
    let solid = (0..).zip(&legend.tiles).find(|(_, kind)| kind.solid).unwrap().0;
    let draw = || {
        let mut level = legend.blank(random.random_range(5..8), 6);
        let tiles = Vec::from_iter(legend.paintable().map(|(tile, _)| Brush::Tile(tile)));
        let pieces = [0, 0, 1, 2].map(|kind| Brush::Piece(kind.min(legend.pieces.len() as u8 - 1)));
        let brushes =
            Vec::from_iter([Brush::Tile(solid); 7].into_iter().chain(tiles.clone()).chain(tiles).chain(pieces));
        for brush in brushes {
            let mut last = None;
            let mut cell = Cell::new(random.random_range(0..level.width), random.random_range(0..level.height));
            for _ in 0..if brush == Brush::Piece(0) {
                3
            } else {
                random.random_range(0..3) / 2 + usize::from(random.random_bool(0.7))
            } {
                legend.paint(&mut level, brush, cell, last.replace(cell));
                cell = level.beside(cell, Way::ALL[random.random_range(0..4)]).unwrap_or(cell);
            }
        }
        legend.tidy(&mut level);
        level
    };
    std::iter::repeat_with(draw).find(|level| format.check(level).is_ok()).unwrap()
}

/// Breadth first over whole positions, with none of the solver's packing, symmetry or estimates.
fn plain_length(source: &PuzzleSource, level: &Level) -> Option<usize> {
    let (mut board, mut seen) = (source.puzzle.open().unwrap(), std::collections::HashSet::new());
    let mut pending = std::collections::VecDeque::from([vec![]]);
    while let Some(route) = pending.pop_front() {
        for step in (0..8).map(Move::from) {
            board.load(level).unwrap();
            let moves: Vec<Move> = [&route[..], &[step]].concat();
            match moves.iter().map(|step| board.play(*step, None).unwrap()).fold(Turn::Refused, |_, turn| turn) {
                Turn::Won => return Some(moves.len()),
                Turn::Made if seen.insert(format!("{:?}", board.position())) => pending.push_back(moves),
                _ => {}
            }
        }
    }
    None
}

#[test]
fn the_fast_sweeps_agree_with_solving_each_edit_from_scratch() {
    let commercial =
        altered("snakebird", "tinker.toml", "false\npush_into_tail = false", "true\npush_into_tail = true");
    for (project, levels) in [(bundled("snakebird"), 120), (commercial.unwrap(), 40), (bundled("sokoban"), 120)] {
        let (source, pool, control) = (project.puzzle().unwrap(), pool(&project, 2), Control::default());
        let (format, mut random, mut changed) = (&source.puzzle, Random::seed_from_u64(5), 0);
        for round in 0..levels {
            let level = random_level(&project, &mut random);
            assert_eq!(format.read("test", &format.write(&level)).unwrap(), std::slice::from_ref(&level));
            let moved =
                Vec::from_iter(format.legend().paintable().map(|(tile, _)| tile).skip(2).filter(|_| round % 4 == 0));
            let edits = Edits { tiles: vec![0, 1, 2], moved, locked: vec![] }.of(&level, format.legend());
            let (own, truth) = (
                length(&project, &level),
                Vec::from_iter(edits.iter().map(|edit| length(&project, &level.with(*edit)))),
            );
            changed += truth.iter().filter(|length| **length != own).count();
            if source.solve(&level, &control).unwrap().states < 300 && own != Some(0) {
                assert_eq!(own, plain_length(source, &level), "{}", format.write(&level));
            }
            for wanted in [Wanted::Longer, Wanted::Shorter, Wanted::Lengths] {
                let check = |at: usize, found: Option<tinker_engine::playtest::Solution>| {
                    let is_wanted = match (wanted, own.zip(truth[at])) {
                        (Wanted::Longer, Some((own, edited))) => edited > own,
                        (Wanted::Shorter, Some((own, edited))) => edited < own,
                        _ => wanted == Wanted::Lengths || truth[at].is_some(),
                    };
                    let context = || format!("{wanted:?}, {:?} in\n{}", edits[at], format.write(&level));
                    let Some(found) = found else { return !is_wanted || panic!("left out: {}", context()) };
                    assert_eq!(found.length(), truth[at], "{}", context());
                    assert!(
                        found.answer.steps().is_none_or(|moves| wins(source, &level.with(edits[at]), moves)),
                        "{}",
                        context()
                    );
                    true
                };
                Sweep::new(source, &pool, &level, wanted, &control).unwrap().run(&edits, wanted, &check).unwrap();
            }
        }
        assert!(changed > levels, "the random levels of {} are too dull: {changed}", project.name);
    }
}

#[test]
fn runs_list_every_gain_best_first_and_every_way_out_of_an_unsolvable_level() {
    let project = bundled("snakebird");
    for name in ["levels/one_05.map", "levels/unsolvable_05.map"] {
        let (all, own) = (
            scores(&sweep(&project, "longer", &fixture(name), true)),
            length(&project, &level(&project, &fixture(name))),
        );
        let beyond = |sign: f64| {
            Vec::from_iter(all.iter().copied().filter(|score| own.is_none_or(|own| (score - own as f64) * sign > 0.0)))
        };
        assert_eq!(scores(&sweep(&project, "longer", &fixture(name), false)), beyond(1.0));
        assert_eq!(
            scores(&sweep(&project, "shorter", &fixture(name), false)),
            Vec::from_iter(beyond(-1.0).into_iter().rev())
        );
        assert!(all.is_sorted_by(|a, b| a >= b) && !beyond(1.0).is_empty());
    }
}

#[test]
fn an_objective_can_count_what_happens_along_the_solution() {
    let project =
        altered("sokoban", "tinker.toml", "maximise = \"length\"", "maximise = \"pushes * 100 - length\"").unwrap();
    let report = search(&project, first(&project), &Settings::default(), &Store::in_memory().unwrap());
    let best = &report.candidates[0];
    let Some(Content::Edit(edited)) = best.content.as_deref() else { panic!() };
    assert_eq!(best.score, Some(best.means[1] * 100.0 - edited.length as f64));
    assert!(best.means[1] > best.plain_means[1]);
}

#[test]
fn the_commercial_games_two_differences_are_settings() {
    let lengths = |setting: &str, text: &str| {
        let on =
            altered("snakebird", "tinker.toml", &format!("{setting} = false"), &format!("{setting} = true")).unwrap();
        [bundled("snakebird"), on].map(|project| length(&project, &level(&project, text)))
    };
    assert_eq!(lengths("lose_blocks", "snake8x5\nGGGGGGGG\ncba>1..E\nGGGGG.GG\nGGGGG.GG\n"), [None, Some(4)]);
    let [reference, commercial] = lengths("push_into_tail", &fixture("levels/rule_push_into_tail.map"));
    assert!(commercial.unwrap() < reference.unwrap());
}

#[test]
fn a_level_loads_however_it_was_saved() {
    let (home, clean) = (Home::default(), fixture("levels/portal_06.map"));
    let rows_only = clean.trim_end().rsplit_once('\n').unwrap().0.to_owned();
    for text in [
        format!("\u{feff}{}", clean.replace('\n', " \t\r\n\r\n")),
        format!("\n{}", clean.replace("snake", "Snake ")),
        rows_only,
    ] {
        home.write("level.map", &text);
        assert_eq!(home.json(&["solve", "snakebird", "--level", "level.map"])["length"], 27);
    }
    let project = bundled("snakebird");
    assert_eq!(level(&project, "6b5EbbGadaianKFSahL"), level(&project, "snake6x5\n......\n......\na>...E\nGGG...\n"));
    let on_fruit = "6b5EbbGadaianKFacSahL\n";
    assert_eq!(project.level_format().unwrap().write(&level(&project, on_fruit)), on_fruit);

    let (one, two) = ("#####\n#@$.#\n#####\n", "######\n#-p$.#\n######\n");
    home.write("set.xsb", &format!("; A set\n\nLevel 1\n{one}\n{two}Title: Second\n"));
    assert_says(home.complaint(1, &["solve", "sokoban", "--level", "set.xsb"]), &["holds 2 levels", "set.xsb#1"]);
    assert_eq!(home.json(&["solve", "sokoban", "--level", "set.xsb#2"])["moves"], serde_json::json!(["right"]));
    home.write("one.xsb", &format!("\u{feff}{}", one.replace('\n', "  \r\n\r\n")));
    assert_eq!(home.json(&["solve", "sokoban", "--level", "one.xsb"])["length"], 1);
}

#[test]
fn a_broken_level_is_refused_with_its_line_and_column() {
    let fruit = format!("snake60x3\na>{}..E\n{}\n", "F".repeat(55), "G".repeat(60));
    for (game, text, line, column, words) in [
        ("snakebird", "snake5x4\n.....\n\na>...E\nGGGGG\n", 4, 6, "this row has 6 cells"),
        ("snakebird", "snake5x4\n.....\na>...\nGGGGG\n", 1, 1, "no exit"),
        ("snakebird", "snake5x4\n..X..\na>..E\nGGGGG\n", 2, 3, "`X` is not part"),
        ("snakebird", "snake5x4\n.....\na>..E\nGGgGG\n", 4, 3, "belongs to no snake"),
        ("snakebird", "snake5x4\n.....\n>...E\nGGGGG\n", 3, 1, "no body"),
        ("snakebird", "snake9000x9000\n", 1, 6, "too large"),
        ("snakebird", "6b5EbbGadzzSahL", 1, 10, "outside the level"),
        ("snakebird", "", 1, 1, "starts with its size"),
        ("snakebird", &fruit, 1, 1, "55 of `fruit`"),
        ("snakebird", &fruit.replace("a>FF", "cba>"), 1, 1, "could grow to 57"),
        ("sokoban", "#####\n#@$x#\n#####\n", 2, 4, "`x` is not part"),
        ("sokoban", "#####\n# $.#\n#####\n", 1, 1, "no keeper"),
    ] {
        let problem = bundled(game).level_format().unwrap().read("test", text).unwrap_err();
        assert_says(&problem, &[words]);
        assert_eq!(problem.location.map(|at| (at.line, at.column)), Some((line, column)), "{words}");
    }
}

#[test]
fn the_longest_snake_keeps_its_shape() {
    let (project, sky) = (bundled("snakebird"), ".".repeat(58));
    let text = format!("snake58x4\n{sky}\na>{}.E\n{}\n", "F".repeat(54), "G".repeat(58));
    assert_eq!(length(&project, &level(&project, &text.replacen(&sky, &"G".repeat(58), 1))), Some(56));
}

#[test]
fn giving_up_is_never_taken_for_unsolvable() {
    let home = Home::with("snakebird");
    home.write("unsolvable.map", &fixture("levels/unsolvable_05.map"));
    let unsolvable = home.json(&["solve", "game", "--level", "unsolvable.map"]);
    assert!(unsolvable["length"].is_null() && unsolvable["answer"] == "unsolvable");
    home.change("game/tinker.toml", "[sim]", "[sim]\nmemory = 1");
    home.write("heavy.map", &fixture("levels/heavy_01.map"));
    for verb in [&["solve", "game"][..], &["run", "game", "longer"]] {
        assert_says(home.complaint(1, &[verb, &["--level", "heavy.map"]].concat()), &["gave up", "1 MB"]);
    }
    let project = home.project();
    assert_eq!(
        project.puzzle().unwrap().solve(&level(&project, &home.text("heavy.map")), &Control::default()).unwrap().answer,
        Answer::GaveUp
    );
    let report = sweep(&project, "longer", &fixture("levels/heavy_03.map"), true);
    assert!(!report.undecided.is_empty() && report.undecided.iter().all(|edit| !report.unsolvable.contains(edit)));
}

#[test]
fn edits_can_be_moves_be_locked_out_and_be_repeated() {
    let home = Home::with("snakebird");
    let run = |more: &[&str]| home.json(&[&["run", "game", "longer"], more].concat());
    let best = run(&[])["candidates"][0].clone();
    let lock = format!("{},{}", best["x"], best["y"]);
    assert!(
        run(&["--lock", &lock])["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .all(|edit| format!("{},{}", edit["x"], edit["y"]) != lock)
    );
    assert_says(&run(&["--move", "Exit"])["candidates"][0]["summary"], &["Move the exit from (12, 2)"]);
    let third = run(&["--steps", "3"])["candidates"][0].clone();
    assert!(third["length"].as_u64() > best["length"].as_u64() && third["edits"].as_array().unwrap().len() == 3);
    let id = third["id"].as_str().unwrap();
    let written = home.json(&["export", "game", id]);
    assert_eq!(home.json(&["solve", "game", "--level", written["path"].as_str().unwrap()])["length"], third["length"]);
    for (format, start) in [("png", &b"\x89PNG"[..]), ("gif", b"GIF8"), ("html", b"<!DOCTYPE"), ("json", b"{")] {
        let path = home.json(&["export", "game", id, "--as", format])["path"].clone();
        assert!(std::fs::read(path.as_str().unwrap()).unwrap().starts_with(start));
    }
    assert_says(home.complaint(1, &["export", "game", id, "--as", "lua"]), &["no Lua form", "`level`"]);
}

#[test]
fn pair_answers_go_through_a_csv_and_a_rater_has_one_best_level() {
    let (home, other) = (Home::with("sokoban"), Home::with("sokoban"));
    let found = home.json(&["run", "game", "longer"])["candidates"].clone();
    for edit in &found.as_array().unwrap()[..2] {
        home.json(&[
            "rate",
            "game",
            edit["id"].as_str().unwrap(),
            "--pick",
            "most_fun=after",
            "--pick",
            "best-overall=before",
        ]);
    }
    home.json(&["ratings", "game", "--export", other.path("all.csv").to_str().unwrap()]);
    other.json(&["ratings", "game", "--import", "all.csv"]);
    let results = &other.json(&["ratings", "game"])["experiments"]["longer"]["preferences"];
    assert_eq!([&results[0]["after"], &results[1]["answers"], &results[1]["after"]], [2, 1, 0]);
}

#[test]
fn every_bundled_level_is_solvable_and_a_scripts_slips_are_placed() {
    for (name, count) in [("snakebird", 12), ("sokoban", 4)] {
        let checkup = bundled(name).check().unwrap();
        assert!(checkup.levels.iter().filter(|(_, answer)| answer.ends_with(" moves")).count() == count, "{checkup:?}");
    }
    for (old, new, words) in [
        ("board.find(\"keeper\")", "board.find(\"keepr\")", "did you mean `keeper`"),
        ("board.shift(keeper, way)", "board.shfit(keeper, way)", "did you mean `shift`"),
        ("board.shift(keeper, way);", "loop {}", "too much work"),
        ("solid: true", "soild: true", "did you mean `solid`"),
    ] {
        let problem = altered("sokoban", "game.rhai", old, new)
            .and_then(|project| project.check())
            .map_or_else(|problem| problem, |mut checkup| checkup.problems.remove(0));
        assert_says(problem, &["game.rhai:", words]);
    }
}

#[test]
fn a_puzzle_in_rust_is_edited_as_one_that_is_built_in_is() {
    let built_in = bundled("snakebird");
    let (source, level) = (built_in.puzzle().unwrap(), &first(&built_in).task.level().unwrap().text);
    let manifest = "[experiments.longer]\nlevel = \"a.map\"\nmaximise = \"length\"\ntiles = [\"sky\", \"ground\"]";
    let files = tinker_engine::files::Files::default().with("tinker.toml", manifest).with("a.map", level);
    let source = tinker_engine::playtest::PuzzleSource { puzzle: source.puzzle.clone(), max_bytes: source.max_bytes };
    let own = tinker_engine::project::Project::of_rust_puzzle(files, source).unwrap();
    let [ours, theirs] = [&own, &built_in].map(|project| {
        let store = tinker_engine::store::Store::in_memory().unwrap();
        search(project, project.experiment("longer").unwrap(), &<_>::default(), &store).candidates[0].gain
    });
    assert!(ours > Some(0.0) && ours <= theirs);
}
