//! Enemy gates, and the solver and the learner as players of a real-time game.

use eframe::egui::{Key, Modifiers};
use rand::SeedableRng;
use tinker_engine::game::{Random, Route};
use tinker_engine::playtest::Control;
use tinker_engine::playtest::gate::{Side, Trialist};
use tinker_engine::project::{Project, Task};
use tinker_engine::propose::Method;
use tinker_engine::record::{Candidate, Content, Enemy, Report, Settings};
use tinker_engine::store::Store;
use tinker_tests::*;

const GATES: [&str; 4] = ["gate-double-jump", "gate-speed", "gate-teleport-up", "gate-teleport-across"];

fn run(project: &Project, experiment: &str, method: Method) -> Report {
    let settings = Settings { method: Some(method), seed: 7, ..Settings::default() };
    search(project, project.experiment(experiment).unwrap(), &settings, &Store::in_memory().unwrap())
}

fn enemy(candidate: &Candidate) -> &Enemy {
    let Some(Content::Enemy(enemy)) = candidate.content.as_deref() else { panic!("{candidate:?}") };
    enemy
}

/// In a plain playout from the start, with no snapshot.
fn wins(project: &Project, experiment: &str, level: &str, side: Side, route: &Route) -> bool {
    let experiment = project.experiment(experiment).unwrap();
    let Task::Enemies(task) = &experiment.task else { panic!() };
    let request = &experiment.protocol.requests_of(&task.rivals.take(side, &level.into(), Some(route)), 0)[0];
    project.game().open().unwrap().play(request).metrics.get("won") == Some(1.0)
}

#[test]
fn every_ability_gets_ten_varied_gates_whose_routes_win_only_with_it() {
    let project = bundled("platformer");
    let measures = GATES.map(|name| {
        let report = run(&project, name, Method::Reach);
        assert_eq!(report.confirmed(), 10, "{name}");
        for candidate in &report.candidates {
            let route = enemy(candidate).route.as_ref().unwrap();
            let results = [Side::Able, Side::Lesser].map(|side| wins(&project, name, &candidate.code, side, route));
            assert_eq!(results, [true, false], "{}", candidate.code);
        }
        assert!(report.candidates.is_sorted_by_key(|candidate| std::cmp::Reverse(enemy(candidate).slack)));
        assert!(report.playouts > 10 * u64::from(tinker_engine::playtest::gate::AUDIT_ATTEMPTS));
        report.measures.unwrap()
    });
    // The audit owes nothing to the solver, and counts the gates that were discarded too.
    let audits = measures.each_ref().map(|measures| measures.audit.unwrap());
    assert!(audits.iter().all(|audit| audit.checked >= 10 + audit.beaten && audit.beaten <= 3), "{audits:?}");
    assert!(measures.iter().map(|measures| measures.win_rate_with).sum::<f64>() / 4.0 >= 0.95);
    assert!(measures.iter().map(|measures| measures.touchable_diversity).sum::<f64>() / 4.0 >= 0.45);
}

#[test]
fn the_other_methods_make_gates_and_the_baseline_shows_its_exploits() {
    let (project, name) = (bundled("platformer"), GATES[0]);
    for method in [Method::Learned, Method::Neural, Method::GeneticGap] {
        assert!(run(&project, name, method).confirmed() > 0, "{method:?}");
    }
    let baseline = run(&project, name, Method::Genetic);
    let open = Vec::from_iter(baseline.candidates.iter().filter(|candidate| !enemy(candidate).is_gate));
    assert!(open.len() > 2);
    for candidate in open {
        assert!(wins(&project, name, &candidate.code, Side::Lesser, enemy(candidate).exploit.as_ref().unwrap()));
    }
}

#[test]
fn a_route_goes_the_same_way_from_a_snapshot_as_in_a_fresh_playout() {
    let (project, control, random) = (bundled("platformer"), &Control::default(), &mut Random::seed_from_u64(3));
    for name in GATES {
        let experiment = project.experiment(name).unwrap();
        let Task::Enemies(task) = &experiment.task else { panic!() };
        let level = task.level.text.as_str().into();
        let trialist = Trialist { protocol: &experiment.protocol, rivals: &task.rivals, level, control };
        let [mut rewound, mut fresh] = [(); 2].map(|()| project.game().open().unwrap());
        let best = trialist.glance(&mut *rewound).unwrap().able.solution().cloned().unwrap();
        let mut pilot = trialist.pilot(&mut *rewound, Side::Able).unwrap();
        for attempt in 0..60 {
            let route = if attempt % 2 == 0 { pilot.wander(random) } else { best.jittered(2, random) };
            let flight = pilot.fly(&route, u32::MAX).unwrap();
            let take = task.rivals.take(Side::Able, &trialist.level, Some(&route));
            let outcome = fresh.play(&experiment.protocol.requests_of(&take, 0)[0]);
            assert_eq!((flight.won, flight.ticks), (outcome.metrics.get("won") == Some(1.0), outcome.ticks));
        }
    }
}

#[test]
fn a_gate_can_shut_out_another_ability() {
    let both = "ability = \"teleport-across\"\nbut_not = \"double-jump\"";
    let project = altered("platformer", "tinker.toml", "ability = \"teleport-across\"", both).unwrap();
    let report = run(&project, GATES[3], Method::Reach);
    assert!(report.confirmed() >= 5);
    assert!(report.candidates.iter().all(|candidate| enemy(candidate).lesser.contains("velocity.y")));
}

#[test]
fn an_experiment_that_could_only_mislead_is_refused() {
    for (old, new, word) in [
        ("button = \"special\"", "button = \"jump\"", "does something without a mechanic"),
        ("at = [7, 4]", "at = [1, 6]", "would cover the player"),
        ("at = [7, 4]", "at = [7, 4]\nweak = \"Ground\"", "neither may be solid"),
        ("at = [11, 4]", "at = [11, 4]\nbut_not = \"speed\"", "the same mechanic"),
    ] {
        assert_says(altered("platformer", "tinker.toml", old, new).err().unwrap(), &[word, "tinker.toml:"]);
    }
}

#[test]
fn a_run_says_why_no_gate_can_exist() {
    let reason = |file, old, new| {
        let report = run(&altered("platformer", file, old, new).unwrap(), GATES[0], Method::Reach);
        assert!(report.candidates.is_empty());
        report.reason.unwrap()
    };
    assert_says(reason("mechanics/double-jump.rhai", "15", "0"), &["the basic player gets to every cell"]);
    assert_says(reason("levels/hall.txt", "#..............#\n#.P", "################\n#.P"), &["cannot get to any"]);
}

#[test]
fn a_whole_level_is_checked_for_an_early_exit_however_it_was_saved() {
    let home = Home::with("platformer");
    let check = |level| home.json(&["gate", "game", GATES[0], "--level", level]);
    let (vault, ledge) = (check("vault"), check("ledge"));
    assert_eq!((&vault["is_gate"], &ledge["is_gate"]), (&false.into(), &true.into()));
    let exploit = serde_json::from_value(vault["exploit"].clone()).unwrap();
    assert!(wins(&home.project(), GATES[0], &home.text("game/levels/vault.txt"), Side::Lesser, &exploit));
    home.write("saved.txt", &format!("\u{feff}\r\n{}\r\n", home.text("game/levels/ledge.txt").replace('\n', " \r\n")));
    assert_eq!(check("saved.txt"), ledge);
    home.write("odd.txt", &home.text("game/levels/ledge.txt").replace('E', "Q"));
    assert_says(home.complaint(1, &["gate", "game", GATES[0], "--level", "odd.txt"]), &["odd.txt:4:14", "`Q`"]);
}

/// A gap that takes a jump from the last moment on the ledge, which ten decisions a second pass over.
#[test]
fn the_finer_search_finds_a_way_that_the_coarse_one_misses() {
    let home = Home::with("platformer");
    let (project, mut missed) = (home.project(), 0);
    let experiment = project.experiment(GATES[1]).unwrap();
    let Task::Enemies(task) = &experiment.task else { panic!() };
    for (ledge, gap) in (3..9).flat_map(|ledge| (5..9).map(move |gap| (ledge, gap))) {
        let (air, width) = (".".repeat(ledge + gap + 2) + "\n", ledge + gap);
        let level = format!("{}P{}E\n{}{}##\n", air.repeat(5), ".".repeat(width), "#".repeat(ledge), ".".repeat(gap));
        let (control, game) = (&Control::default(), &mut *project.game().open().unwrap());
        let trialist =
            Trialist { protocol: &experiment.protocol, rivals: &task.rivals, level: level.as_str().into(), control };
        let mut finding = trialist.glance(game).unwrap();
        let mut audited = finding.clone();
        trialist.search_finely(game, &mut finding).unwrap();
        if let (None, Some(exploit)) = (audited.route(Side::Lesser), finding.route(Side::Lesser)) {
            assert!(wins(&project, GATES[1], &level, Side::Lesser, exploit));
            trialist.audit(game, &mut audited).unwrap();
            assert!(audited.route(Side::Lesser).is_some(), "the audit finds it on its own:\n{level}");
            missed += 1;
        }
    }
    assert!(missed > 0);
}

#[test]
fn an_enemy_is_exported_as_json_a_picture_and_a_map_that_tiled_reads() {
    let home = Home::with("platformer");
    let best = &home.json(&["run", "game", GATES[0]])["candidates"][0];
    for (format, file) in [("json", "e.json"), ("png", "e.png"), ("tiled", "e.tmx")] {
        home.json(&["export", "game", best["id"].as_str().unwrap(), "--as", format, "--out", file]);
    }
    assert_eq!(serde_json::from_str::<serde_json::Value>(&home.text("e.json")).unwrap()["cells"], best["cells"]);
    assert!(std::fs::read(home.path("e.png")).unwrap().starts_with(b"\x89PNG"));
    let map = tiled::Loader::new().load_tmx_map(home.path("e.tmx")).unwrap();
    let tiles = map.get_layer(0).unwrap().as_tile_layer().unwrap();
    let class = |x, y| tiles.get_tile(x, y).and_then(|tile| Some(tile.get_tile()?.user_type.clone()));
    let rows =
        (4..8).map(|y| String::from_iter((7..11).map(|x| class(x, y).map_or('.', |name| name.as_bytes()[0].into()))));
    assert_eq!(serde_json::json!(Vec::from_iter(rows)), best["cells"]);
    assert_eq!(class(0, 0).as_deref(), Some("Ground"));
}

#[test]
fn the_learner_plays_any_experiment() {
    let home = Home::with("platformer");
    home.change(
        "game/tinker.toml",
        "solve = true\ntoward = \"Exit\"\njitter = 2\nstates = 6000",
        "learn = 3000\ntoward = \"Exit\"",
    );
    let project = home.project();
    let protocol = &project.experiment("new-move").unwrap().protocol;
    let won = |code| {
        let request = protocol.requests(&read(&project, code).into(), 0).next().unwrap();
        project.game().open().unwrap().play(&request).metrics.get("won")
    };
    assert_eq!([won(""), won("fn special_pressed(player) { player.y += 4; }")], [Some(0.0), Some(1.0)]);
}

#[test]
fn the_editor_gives_a_verdict_as_an_enemy_is_drawn_and_each_arena_keeps_its_draft() {
    let home = Home::with("platformer");
    let mut window = Window::on(&home, "game");
    window.see("A gate");
    window.stroke(16, &[(7, 7)]);
    window.see("Not a gate");
    window.click("Watch both players");
    window.see("The exploit");
    window.choose("Choose an experiment", GATES[2]);
    window.see("A gate");
    window.choose("Choose an experiment", GATES[0]);
    window.see("Not a gate");
    window.click("Play it");
    window.see("With the mechanic");
    window.press(Modifiers::NONE, Key::Escape);
    window.click("Run");
    window.see("Audited gate");
}

#[test]
fn a_new_move_opens_a_level_and_one_click_builds_enemies_on_it() {
    let home = Home::with("platformer");
    let report = home.json(&["run", "game", "new-move", "--budget", "600"]);
    assert!(report["candidates"][0]["gain"].as_f64() > Some(9.0), "{}", report["candidates"][0]);
    let mut window = Window::on(&home, "game");
    window.see_part("Idea: ");
    window.click("Build enemies");
    window.see("Audited gate");
    assert_says(home.text("game/tinker.toml"), &["[experiments.gate-move-"]);
}
