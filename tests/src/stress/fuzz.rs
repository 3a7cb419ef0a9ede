//! Mangles good input for every reader. A refusal is fine; a panic is a finding.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tinker_engine::files::Files;
use tinker_engine::game::Random;
use tinker_engine::game::track::Track;
use tinker_engine::mechanic::{Language, Mechanic};
use tinker_engine::playtest::Control;
use tinker_engine::project::Project;
use tinker_engine::propose::prompts::{Dialogue, Prompt, Scene, Wish};
use tinker_engine::record::sheet;

use crate::{Canned, Home, Mock, bundled, first, root};

const PROJECTS: [&str; 11] = [
    "breakout",
    "dodgeball",
    "gravity-golf",
    "arkanoid",
    "survivors",
    "snakebird",
    "sokoban",
    "platformer",
    "runner",
    "sandbox",
    "spells",
];
const NUMBERS: [&str; 14] = [
    "0",
    "-1",
    "1",
    "2",
    "0.5",
    "1e308",
    "-1e308",
    "1e-320",
    "65535",
    "65536",
    "4294967296",
    "9223372036854775807",
    "nan",
    "inf",
];
const PIECES: [&str; 22] = [
    "\"", "'", "{", "}", "[", "]", "(", ")", "\n", "\n\n", ",", ";", "=", "#", "é", "☃", "\u{0}", "\t", "\"\"", "[]",
    "true", "```",
];
const CSV: &str = "experiment,id,rater,surprising,successful,clear,usable,improvable,decision,note,changed,code\n\
    more-score,m0123456ab,Ada,1,2,3,4,5,accept,\"two\nrows\",1700000000,fn a() {}\nmore-score,m0123456ac,Bo,,2,,4,,,'=1,,\n";
const TMX: &str = r#"<?xml version="1.0"?><map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">
<properties><property name="cost" type="int" value="1"/></properties>
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="1" columns="0"><tile id="0" type="Ground"/></tileset>
<layer id="1" name="l" width="3" height="2"><data encoding="csv">0,0,0,
1,1,1</data></layer></map>"#;

fn mangle(text: &str, random: &mut Random) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.random_range(1..=3) {
        let mut place = || text.floor_char_boundary(random.random_range(0..=text.len()));
        let (at, other) = (place(), place());
        let span = |start: usize, test: fn(char) -> bool| {
            let start = text[start..].find(test).map_or(text.len(), |offset| start + offset);
            start..text[start..].find(|c| !test(c)).map_or(text.len(), |offset| start + offset)
        };
        let (word, row) = (|c: char| c.is_alphanumeric() || c == '_', |c: char| c != '\n');
        let letter = text[other..].chars().next().unwrap_or(' ').to_string();
        let (range, new) = match random.random_range(0..10) {
            0..3 => (span(at, |c| c.is_ascii_digit()), (*NUMBERS.choose(random).unwrap()).to_owned()),
            3 | 4 => (span(at, word), text[span(other, word)].to_owned()),
            5 => (span(at, row), text[span(other, row)].to_owned()),
            6 => (at..at, (*PIECES.choose(random).unwrap()).to_owned()),
            7 | 8 => (at..text.ceil_char_boundary((at + 1).min(text.len())), letter),
            _ if random.random_bool(0.2) => (at..text.len(), String::new()),
            _ => (span(at, row), String::new()),
        };
        text.replace_range(range, &new);
    }
    text
}

/// Uses what loaded, since a reader's mistake often shows only later.
fn use_file(project: &Project, file: &str, text: &str) {
    let loaded = match Project::from_files(&project.folder, Files::clone(&project.files).with(file, text)) {
        Ok(loaded) => loaded,
        Err(problem) => return drop(problem.render(false)),
    };
    let level = loaded.level(file).ok().map(|file| Arc::from(file.text));
    let (Some(experiment), Ok(mut game)) = (loaded.experiments.values().next(), loaded.game().open()) else { return };
    if let Some(mut request) = experiment.protocol.requests(&Arc::default(), 0).next() {
        (request.scenario.seconds, request.level) = (0.5, level.or(request.level));
        request.player = match loaded.puzzle() {
            Some(_) => tinker_engine::game::Player::Moves(vec![]).into(),
            None if loaded.level_format().is_ok() => tinker_engine::game::Player::Person.into(),
            None => request.player,
        };
        game.replay(&request, 15).frames.iter().for_each(|frame| frame.outlines(10.0, |_, _| {}));
    }
}

fn use_mechanic(project: &Project, text: &str) {
    let scope = &project.scope;
    drop(scope.completions(text));
    if let Ok(mechanic) = Mechanic::read("fuzz", text, scope) {
        let simple = mechanic.simplified(scope);
        drop((
            simple.describe(scope),
            [Language::Lua, Language::GdScript, Language::CSharp].map(|to| simple.translate(scope, to)),
        ));
    }
}

/// Returns each input that made a reader panic.
pub fn fuzz_readers(rounds: usize, seed: u64) -> Vec<String> {
    type Read<'a> = Box<dyn Fn(&str) + 'a>;
    type Reader<'a> = (String, String, Read<'a>);
    let (projects, mock) = (PROJECTS.map(bundled), Mock::new([Canned::says("")]));
    let (runner, spells, model) = (&projects[8], &projects[10], mock.model());
    let (wish, experiment) = (Wish::Words("anything".into()), first(spells));
    let (scope, scene) = (&*spells.scope, Scene::new(&spells.scope, &[], &[], &wish));
    let dialogue = Dialogue {
        scope,
        hooks: &experiment.hooks,
        prompting: &experiment.prompting,
        wish: &wish,
        scene,
        refusals: vec![],
        shrunk: 0,
    };
    let mut kinds: [Vec<Reader>; 6] = <_>::default();
    for project in &projects {
        for (file, text) in project.files.iter() {
            let (kind, read): (_, Read) = match file {
                "tinker.toml" => (0, Box::new(move |text| use_file(project, file, text))),
                _ if file.starts_with("mechanics/") => (1, Box::new(move |text| use_mechanic(project, text))),
                _ => (
                    if file.ends_with(".rhai") { 2 } else { 3 + usize::from(file.starts_with("chunks/")) },
                    Box::new(move |text| use_file(project, file, text)),
                ),
            };
            kinds[kind].push((format!("{} {file}", project.name), text.to_string(), read));
        }
    }
    let reply = format!("Here:\n```rhai\n{}\n```", experiment.prompting.examples[3].text);
    let track = first(runner).protocol.level.as_deref().unwrap().to_owned();
    let play_track = |text: &str| {
        let mut request =
            first(runner).protocol.request(&Arc::default(), &tinker_engine::game::Player::Person.into(), 0);
        (request.level, request.scenario.seconds) = (Some(text.into()), 0.5);
        drop((Track::read(text), runner.game().open().unwrap().play(&request)));
    };
    let respond = |body: &str| {
        mock.will_say([Canned::raw(200, body)]);
        drop(model.complete(&Prompt::default(), &Control::default()));
    };
    kinds[5] = vec![
        ("ratings".into(), CSV.into(), Box::new(|text| drop(sheet::parse("fuzz.csv", text)))),
        ("a Tiled chunk".into(), TMX.into(), Box::new(|text| use_file(runner, "chunks/flat/fuzz.tmx", text))),
        ("a track".into(), track, Box::new(play_track)),
        ("a reply".into(), reply.replace(";\n", "\n"), Box::new(|text| drop(dialogue.read(text)))),
        ("a server's response".into(), Canned::says(&reply).body, Box::new(respond)),
    ];
    let random = &mut Random::seed_from_u64(seed);
    let attempt = |round: usize| {
        let (name, good, read) = kinds[round % kinds.len()].choose(random).unwrap();
        let text = mangle(good, random);
        catch_unwind(AssertUnwindSafe(|| read(&text))).err()?;
        let changed = text.lines().filter(|row| !good.lines().any(|old| old == *row));
        Some(format!("{name}, in round {round}: {:?}", Vec::from_iter(changed)))
    };
    (0..rounds).filter_map(attempt).collect()
}

/// Plays against an adapter that spoils its messages. It panics if Tinker does.
pub fn fuzz_protocol(rounds: u64) {
    let home = Home::with_fixture("adapter");
    let spoiler = std::fs::read_to_string(root().join("tests/fixtures/spoiler.py")).unwrap();
    home.change("game/adapter.py", "installed: list[str] = []", &format!("{spoiler}\ninstalled: list[str] = []"));
    let project = home.project();
    let mut game = project.game().open().unwrap();
    let faults = (1..=rounds).filter(|seed| {
        let mut request = first(&project).protocol.requests(&Arc::default(), *seed).next().unwrap();
        // The adapter takes the length for its seed, and leaves the usual ones alone.
        request.scenario.seconds = 30.0 + *seed as f64 / 60.0;
        let replay = game.replay(&request, 30);
        replay.frames.iter().for_each(|frame| drop(frame.picture.as_ref().map(|picture| picture.rgba())));
        replay.outcome.fault.is_some()
    });
    assert!((1..rounds).contains(&(faults.count() as u64)), "some spoiled messages are harmless, and some are not");
}
