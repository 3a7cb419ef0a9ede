//! Runner levels: grammars, budgets, proofs and endless play.

use eframe::egui::{Key, Modifiers};
use rand::SeedableRng;
use tinker_engine::game::track::Sprint;
use tinker_engine::game::{Input, Player, Random};
use tinker_engine::playtest::{Control, stats};
use tinker_engine::project::{LevelTask, Project, Task};
use tinker_engine::propose::levels::{Character, Circuit, Generator};
use tinker_engine::record::{Content, RunnerLevel, Settings};
use tinker_engine::run::Endless;
use tinker_engine::store::Store;
use tinker_tests::*;

const PACES: [&str; 3] = ["stroll", "jog", "sprint"];
const CHASM: &str = "; cost 0\n.................\n####.........####\n####~~~~~~~~~####\n";

fn task<'a>(project: &'a Project, name: &str) -> &'a LevelTask {
    let Task::Levels(task) = &project.experiment(name).unwrap().task else { panic!() };
    task
}

fn levels(project: &Project, name: &str) -> Vec<RunnerLevel> {
    let report = search(project, project.experiment(name).unwrap(), &Settings::default(), &Store::in_memory().unwrap());
    let level =
        |content: Option<Box<Content>>| if let Content::Runner(level) = *content.unwrap() { level } else { panic!() };
    assert_eq!(report.reason, None);
    report.candidates.into_iter().map(|candidate| level(candidate.content)).collect()
}

fn with_circuit<T>(project: &Project, name: &str, work: impl FnOnce(Circuit) -> T) -> T {
    let (LevelTask { course, mix, .. }, protocol) = (task(project, name), &project.experiment(name).unwrap().protocol);
    work(Circuit { course, mix, protocol, mechanic: &<_>::default(), control: &Control::default() })
}

#[test]
fn no_sprint_breaks_a_rule_a_lock_or_a_budget() {
    let project = bundled("runner");
    for name in PACES {
        let LevelTask { course, mix, .. } = task(&project, name);
        let (generator, rules) = (Generator::new(course, mix, &[]).unwrap(), &course.paces[name].generation);
        for sprint in (0..200).flat_map(|seed| generator.sketch(seed, 20).unwrap()) {
            let actions =
                Vec::from_iter(sprint.actions.iter().map(|action| course.actions.get_index_of(action).unwrap()));
            let (mood, chunks) =
                (&course.moods[&sprint.mood], || sprint.chunks.iter().map(|file| &course.chunks.0[file]));
            let cost: u32 =
                actions.iter().map(|action| mood.costs.iter().find(|(known, _)| known == action).unwrap().1).sum();
            assert!(cost == sprint.cost && (sprint.budget - 1..=sprint.budget).contains(&cost), "{sprint:?}");
            assert!(actions.windows(2).all(|pair| !mood.never.contains(&[pair[1], pair[0]])), "{sprint:?}");
            assert!(rules.locked.iter().all(|(action, until)| sprint.number > *until || !actions.contains(action)));
            assert!(chunks().map(|chunk| chunk.cost).sum::<u32>() <= sprint.geometry_budget);
            assert!(chunks().map(|chunk| &chunk.action).eq(&sprint.actions));
            assert!(chunks().all(|chunk| course.geometries[&sprint.geometry].costs.contains(&chunk.cost)));
            assert_eq!(sprint.tunnel, rules.tunnels && sprint.number % rules.sector_every == 0);
        }
    }
}

#[test]
fn a_proven_route_wins_with_every_press_out_by_the_slack_and_paces_get_harder() {
    let (project, random) = (bundled("runner"), &mut Random::seed_from_u64(1));
    let deaths = PACES.map(|name| {
        let (levels, slack) = (levels(&project, name), task(&project, name).course.paces[name].slack);
        with_circuit(&project, name, |circuit| {
            let mut game = project.game().open().unwrap();
            for level in &levels {
                assert!(level.completable && level.sprints.iter().all(|proven| proven.slack >= slack));
                let extremes = [0, 1]
                    .map(|odd| level.route.shifted(|at| if at % 2 == odd { slack as i32 } else { -(slack as i32) }));
                for route in extremes.into_iter().chain((0..4).map(|_| level.route.jittered(slack, random))) {
                    let request = circuit.request(&circuit.track(level.plain_sprints()), Player::Route(route));
                    assert_eq!(game.play(&request).metrics.get("won"), Some(1.0));
                }
            }
        });
        let at = |place: usize| stats::mean(&Vec::from_iter(levels.iter().map(|level| level.sprints[place].deaths)));
        assert!(at(0) < at(3) && at(3) < at(7), "{name}");
        at(7)
    });
    assert!(deaths.is_sorted());
}

#[test]
fn an_impossible_chunk_is_named_until_a_mechanic_makes_it_possible() {
    let home = Home::with("runner");
    home.write("game/chunks/gap/chasm.txt", CHASM);
    let (plain, able) =
        (home.json(&["run", "game", "jog"]), home.json(&["run", "game", "jog", "--ability", "double-jump"]));
    assert_says(&plain["reason"], &["chunks/gap/chasm.txt"]);
    assert!(!plain["candidates"].to_string().contains("chasm"));
    assert!(able["reason"].is_null() && able["candidates"].to_string().contains("chasm"));
    assert!(able["candidates"].as_array().unwrap().iter().all(|level| level["completable"] == true));
    assert_says(&home.json(&["check", "game"])["warnings"], &["chunks/gap/chasm.txt"]);
}

#[test]
fn falling_out_of_the_track_is_no_way_through() {
    let home = Home::with("runner");
    for width in [9, 22, 60] {
        let air = ".".repeat(width + 8);
        home.write(
            &format!("game/chunks/gap/pit-{width}.txt"),
            &format!("; cost 0\n{air}\n{air}\n####{}####\n", &air[8..]),
        );
    }
    assert_says(&home.json(&["check", "game"])["warnings"], &["pit-9.txt", "pit-22.txt", "pit-60.txt"]);
}

#[test]
fn a_chunk_that_would_be_ignored_or_misread_is_refused() {
    for (file, text, words) in [
        ("gapp/a.txt", CHASM, &["chunks/gapp/a.txt", "`gap`"][..]),
        ("gap/a.txt", &CHASM.replace("cost", "cots"), &["chunks/gap/a.txt", "no cost"]),
        ("rest/a.txt", "...\n...\n###\n", &["chunks/rest/a.txt", "12 cells"]),
    ] {
        let home = Home::with("runner");
        home.write(&format!("game/chunks/{file}"), text);
        assert_says(home.complaint(1, &["run", "game", "jog"]), words);
    }
}

#[test]
fn a_course_that_cannot_work_says_why() {
    for (old, new, words) in [
        ("actions = { start = 4,", "actions = { start = 0,", &["too small for any action", "tinker.toml:"][..]),
        (
            "costs = { gap = 1, hopscotch = 2, flat = 1 }",
            "costs = { flat = 1 }",
            &["gauntlet", "`never` rules leave no way"],
        ),
        ("hopscotch = 0", "hopscotch = 0\nslide = 1", &["`slide` has no chunk"]),
        ("costs = [0, 2]", "costs = [4, 4]", &["easy"]),
        ("\"down after up\"", "\"down after upp\"", &["upp"]),
    ] {
        assert_says(altered("runner", "tinker.toml", old, new).err().unwrap(), words);
    }
    let floating =
        altered("runner", "chunks/flat/open.txt", "########\n########\n########\n########", "#######.\n#######.");
    assert_says(floating.err().unwrap(), &["chunks/flat/open.txt", "last column"]);
}

#[test]
fn a_chunk_is_the_same_as_text_however_saved_and_as_a_tiled_map() {
    let home = Home::with("runner");
    home.write("game/chunks/gap/a.txt", "; cost 2\n.....\n##.##\n##~##\n");
    home.write("game/chunks/gap/b.TXT", "\u{feff};Cost: 2.0\r\n\r\n..... \r\n##.##\r\n##~##\r\n\r\n");
    home.write(
        "game/chunks/kinds.tsx",
        r#"<tileset name="k" tilewidth="8" tileheight="8" tilecount="2" columns="0"><tile id="0" type="Ground"/><tile id="1" type="lava"/></tileset>"#,
    );
    home.write(
        "game/chunks/gap/c.tmx",
        r#"<map version="1.10" orientation="orthogonal" width="5" height="3" tilewidth="8" tileheight="8">
        <properties><property name="cost" type="int" value="2"/></properties><tileset firstgid="1" source="../kinds.tsx"/>
        <layer id="1" name="l" width="5" height="3"><data encoding="csv">0,0,0,0,0,1,1,0,1,1,1,1,2,1,1</data></layer></map>"#,
    );
    let course = home.project().course.unwrap();
    let [a, b, c] = ["a.txt", "b.TXT", "c.tmx"]
        .map(|file| &course.chunks.0[&*format!("chunks/gap/{file}")])
        .map(|chunk| (chunk.cost, &chunk.level.tiles));
    assert_eq!([b, c], [a, a]);
}

#[test]
fn linearity_and_leniency_are_as_defined() {
    let course = bundled("runner").course.unwrap();
    let of = |chunks: &[&str]| {
        let chunks = chunks.iter().map(|name| format!("chunks/{name}.txt").into()).collect();
        Character::of(&[Sprint { rest: "chunks/rest/street.txt".into(), chunks, ..Sprint::default() }], &course)
            .unwrap()
    };
    assert_eq!(of(&["flat/open", "gap/wide"]), Character { linearity: 1.0, leniency: 8.0 / 20.0 });
    assert!(of(&["up/ledge"; 12]).linearity > 0.98);
    assert!(of(&[["up/ledge"; 6], ["down/steps"; 6]].concat()).linearity < 0.05);
}

#[test]
fn the_adaptive_pace_settles_higher_for_a_stronger_bot() {
    let speed = |bot: &str| {
        let project = altered("runner", "tinker.toml", "sprints = 24", &format!("sprints = 50\nbot = {bot}")).unwrap();
        let levels = levels(&project, "adaptive");
        assert!(levels.iter().all(|level| level.completable));
        let late = levels.iter().flat_map(|level| &level.sprints[35..]);
        stats::mean(&Vec::from_iter(
            late.map(|proven| PACES.iter().position(|pace| **pace == *proven.sprint.pace).unwrap() as f64),
        ))
    };
    let [weak, middling, strong] = ["14", "5", "1.5"].map(speed);
    assert!(weak < 0.2 && weak < middling && middling < strong && strong > 1.8, "{weak} {middling} {strong}");
}

#[test]
fn endless_play_is_laid_ahead_and_taken_up_behind() {
    let project = bundled("runner");
    let (experiment, mut game) = (project.experiment("jog").unwrap(), project.game().open().unwrap());
    let LevelTask { course, mix, .. } = task(&project, "jog");
    let sprints = Generator::new(course, mix, &[]).unwrap().sketch(1, 40).unwrap();
    let route = with_circuit(&project, "jog", |circuit| circuit.route(&mut *game, &sprints, 3).unwrap().unwrap());
    let (game, mut endless) =
        (game.steppable().unwrap(), Endless::new(&project, experiment, mix, &<_>::default()).unwrap());
    endless.start(game).unwrap();
    let mut crowds = vec![];
    for (tick, input) in (0..route.last_tick()).zip(route.inputs()) {
        assert!(game.step(input), "tick {tick}");
        endless.keep_up(game, true).unwrap();
        crowds.extend((tick % 600 == 0).then(|| game.outcome().metrics.get("entities").unwrap()));
    }
    assert!(crowds.len() > 60 && crowds.iter().all(|crowd| *crowd < 700.0), "{crowds:?}");
    while game.step(Input::default()) {}
    assert_eq!(game.outcome().metrics.get("lost"), Some(1.0));
}

#[test]
fn the_chaser_catches_a_runner_who_is_held_up_unless_it_is_off() {
    let lost = |setting: &str| {
        let project =
            altered("runner", "tinker.toml", "pace = \"jog\"", &format!("pace = \"jog\"\n{setting}")).unwrap();
        with_circuit(&project, "jog", |circuit| {
            let mut sprints = Generator::new(circuit.course, circuit.mix, &[]).unwrap().sketch(0, 1).unwrap();
            sprints[0].chunks = vec!["chunks/up/step.txt".into()];
            let mut request = circuit.request(&circuit.track(sprints), Player::Person);
            request.scenario.seconds = 10.0;
            project.game().open().unwrap().play(&request).metrics.get("lost")
        })
    };
    assert_eq!([lost(""), lost("chaser = \"off\"")], [Some(1.0), Some(0.0)]);
}

#[test]
fn the_boss_burns_the_bridges_of_its_own_sprint() {
    let project = bundled("runner");
    with_circuit(&project, "sprint", |circuit| {
        let sprints = Generator::new(circuit.course, circuit.mix, &[]).unwrap().sketch(0, 3).unwrap();
        let jumps = sprints[1..].iter().map(|sprint| {
            let bridged = Sprint { chunks: vec!["chunks/flat/bridge.txt".into(); 2], ..sprint.clone() };
            (sprint.boss, circuit.route(&mut *project.game().open().unwrap(), &[bridged], 2).unwrap().unwrap().0.len())
        });
        assert_eq!(Vec::from_iter(jumps), [(false, 0), (true, 2)]);
    });
}

#[test]
fn a_level_is_exported_as_json_and_as_a_map_that_tiled_reads() {
    let home = Home::with("runner");
    let best = &home.json(&["run", "game", "stroll"])["candidates"][0];
    for (format, file) in [("json", "l.json"), ("tiled", "l.tmx"), ("html", "l.html")] {
        home.json(&["export", "game", best["id"].as_str().unwrap(), "--as", format, "--out", file]);
    }
    let saved: serde_json::Value = serde_json::from_str(&home.text("l.json")).unwrap();
    assert_eq!(saved["sprints"], best["sprints"]);
    let sprints: Vec<Sprint> = serde_json::from_value(saved["sprints"].clone()).unwrap();
    let (grid, _) = home.project().course.unwrap().chunks.grid(&sprints).unwrap();
    let map = tiled::Loader::new().load_tmx_map(home.path("l.tmx")).unwrap();
    let tiles = map.get_layer(0).unwrap().as_tile_layer().unwrap();
    let read =
        grid.cells().map(|cell| tiles.get_tile(cell.x.into(), cell.y.into()).map_or(0, |tile| tile.id() as u8 + 1));
    assert!(grid.width > 300 && read.eq(grid.tiles.iter().copied()));
}

#[test]
fn the_heat_map_follows_the_sliders_and_a_cell_gives_its_levels() {
    let home = Home::with("runner");
    let mut window = Window::on(&home, "game");
    window.see("A sample level");
    let before = window.names("Cell: ");
    window.find("Actions: start").unwrap().set_value_accesskit(12.0);
    window.until("the map changes", |window| window.names("Cell: ") != before);
    let cell = window.names("Cell: ").into_iter().find(|name| name.starts_with("Cell: 1 of")).unwrap();
    window.click(&cell);
    window.see("This run: 1 proven level. 1 tried.");
    window.see("The level and its route");
    let level = &home.json(&["history", "game", "1"])["candidates"][0];
    let middle: f64 = cell.rsplit(' ').next().unwrap().parse().unwrap();
    assert!(level["sprints"][0]["budget"] == 12 && (level["leniency"].as_f64().unwrap() - middle).abs() <= 0.021);
    window.click("Watch");
    window.see("The proven route");
    window.click("Run endlessly");
    window.see("Stop playing");
    window.press(Modifiers::NONE, Key::Escape);
    window.see("Explore");
}

#[test]
fn a_misspelled_setting_of_a_pace_is_pointed_at_in_the_manifest() {
    let project = altered("runner", "tinker.toml", "{ speed = 9 }", "{ speed = 9, zooom = 2 }").unwrap();
    assert_says(project.check().unwrap().warnings.last().unwrap(), &["tinker.toml:89", "`zooom`", "`zoom`"]);
}
