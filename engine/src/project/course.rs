//! The manifest's `[course]`, and its `levels` experiments.

use std::sync::Arc;

use indexmap::IndexMap;

use super::table::Node;
use super::{Project, chunks};
use crate::Result;
use crate::files::Files;
use crate::game::grid::LevelFormat;
use crate::game::track::{Dial, Dials};
use crate::mechanic::Name;
use crate::propose::levels::{Course, Generation, Generator, Geometry, Mix, Mood, Order, Pace, REST, Ramp, Tunnel};

pub(super) const TASK_KEYS: [&str; 10] =
    ["pace", "movement", "generation", "chaser", "boss", "adaptive", "sprints", "count", "bot", "start"];
pub(super) const METRICS: [&str; 7] = ["linearity", "leniency", "variety", "slack", "deaths", "presses", "seconds"];
/// This many of each pace's sprints are made on loading, for each mood, to find its faults early.
const TRIED_SPRINTS: u32 = 24;

/// The settings of an experiment on runner levels.
#[derive(Clone, Debug)]
pub struct LevelTask {
    pub course: Arc<Course>,
    pub mix: Mix,
    /// In each level.
    pub sprints: u32,
    /// How many levels a run makes.
    pub count: usize,
    /// The standard deviation of the timing of the bot that measures difficulty, in ticks.
    pub bot: f64,
}

impl LevelTask {
    /// A warning about impossible chunks, if there are any.
    pub fn left_out(barred: &[Name]) -> Option<String> {
        (!barred.is_empty()).then(|| {
            format!("These chunks cannot be cleared with this pace's slack, and are left out: {}.", barred.join(", "))
        })
    }
}

pub(super) fn task(table: &Node, project: &Project) -> Result<LevelTask> {
    let course = project.course.clone().ok_or_else(|| table.problem("this project has no [course]"))?;
    let usual = table.need("pace", "pace = \"jog\"")?.one_of("pace", course.paces.keys())?.clone();
    let part = |key| table.get(key).map_or(Ok(usual.clone()), |name| name.one_of("pace", course.paces.keys()).cloned());
    let is_off = |key| {
        table.get(key).is_some_and(|entry| {
            entry.flag() == Ok(false) || entry.text().is_ok_and(|text| text.eq_ignore_ascii_case("off"))
        })
    };
    let enemy = |key| {
        (!is_off(key)).then(|| part(key).map_err(|problem| problem.help("name a pace, or write \"off\""))).transpose()
    };
    let adaptive = table.get("adaptive").map_or(Ok(false), |on| on.flag())?;
    Ok(LevelTask {
        mix: Mix {
            movement: part("movement")?,
            generation: part("generation")?,
            chaser: enemy("chaser")?,
            boss: enemy("boss")?,
            budgets: None,
            adaptive,
        },
        sprints: table.whole_or("sprints", 8, 1..=60)? as u32,
        count: table.whole_or("count", 12, 1..=1_000)? as usize,
        bot: table.number_or("bot", 5.0, 0.1..=30.0)?,
        course,
    })
}

/// The tables under `key`, of which there must be one at least.
fn named<'a, T>(
    table: &Node<'a>,
    key: &str,
    mut read: impl FnMut(&Node<'a>) -> Result<T>,
) -> Result<IndexMap<Name, T>> {
    let entries = table.need(key, &format!("[course.{key}]"))?;
    let found = entries
        .entries()?
        .iter()
        .map(|(name, entry)| Ok((name.text()?.into(), read(entry)?)))
        .collect::<Result<IndexMap<_, _>>>()?;
    if found.is_empty() { Err(entries.problem(format!("`{key}` is empty"))) } else { Ok(found) }
}

fn dials(table: Option<Node>) -> Result<Dials> {
    let dial = |(key, value): &(Node, Node)| {
        let dial = value
            .flag()
            .map(Dial::Flag)
            .or_else(|_| value.text().map(|text| Dial::Text(text.into())))
            .or_else(|_| value.number().map(Dial::Number))?;
        Ok((key.text()?.to_lowercase().into(), dial))
    };
    table.map_or(Ok(vec![]), |table| table.entries())?.iter().map(dial).collect()
}

pub(super) fn read(table: &Node, files: &Files, format: &dyn LevelFormat) -> Result<Course> {
    table.only(&["actions", "moods", "geometry", "sectors", "tunnel", "paces"])?;
    let mut course =
        Course { actions: named(table, "actions", |leniency| leniency.within(0.0..=1.0))?, ..Course::default() };
    if course.actions.len() > Mood::MAX_ACTIONS || course.actions.keys().any(|name| name.eq_ignore_ascii_case(REST)) {
        return Err(
            table.problem(format!("a course may have up to {} actions, and none called `{REST}`", Mood::MAX_ACTIONS))
        );
    }
    let names = Vec::from_iter(course.actions.keys().cloned().chain([REST.into()]));
    course.chunks = chunks::read(&names, files, format)?.into();
    if let Some(action) = names.iter().find(|action| course.chunks.0.values().all(|chunk| chunk.action != **action)) {
        let entry = table.get("actions").and_then(|actions| actions.get(&action.to_lowercase().replace('-', "_")));
        return Err(entry
            .unwrap_or(table.clone())
            .problem(format!("`{action}` has no chunk"))
            .help(format!("add a file such as {}/{action}/first.txt", chunks::FOLDER)));
    }
    course.moods = named(table, "moods", |entry| mood(entry, &course))?;
    course.geometries = named(table, "geometry", |entry| {
        entry.only(&["costs", "budget"])?;
        let [least, most] = entry.get("costs").map_or(Ok([0.0, Ramp::MAX]), |costs| costs.range())?;
        Ok(Geometry { costs: least.ceil() as u32..=most as u32, budget: entry.number_or("budget", 1.0, 0.0..=10.0)? })
    })?;
    course.sectors = named(table, "sectors", |entry| dials(Some(entry.clone())))?;
    if let Some(tunnel) = table.get("tunnel") {
        tunnel.only(&["mood", "geometry"])?;
        course.tunnel = Some(Tunnel {
            mood: tunnel.need("mood", "mood = \"name\"")?.one_of("mood", course.moods.keys())?.clone(),
            geometry: tunnel
                .need("geometry", "geometry = \"name\"")?
                .one_of("geometry", course.geometries.keys())?
                .clone(),
        });
    }
    course.paces = named(table, "paces", |entry| pace(entry, &course))?;
    for ((name, pace), (_, entry)) in course.paces.iter().zip(table.tables("paces")?) {
        let (mix, rules) = (Mix::of(name), &pace.generation);
        let (generator, turns) = (Generator::new(&course, &mix, &[])?, 0..rules.moods.len() as u32);
        for (number, rung) in turns
            .map(|turn| turn * rules.mood_every)
            .chain([rules.sector_every - 1])
            .flat_map(|number| (0..TRIED_SPRINTS).map(move |rung| (number, rung)))
        {
            generator.sprint(Order { number, rung, ..Order::default() }).map_err(|problem| entry.place(problem))?;
        }
    }
    Ok(course)
}

fn action(name: &str, entry: &Node, course: &Course) -> Result<usize> {
    let found = super::table::resolve("action", name, course.actions.keys()).map_err(|problem| entry.place(problem))?;
    Ok(course.actions.get_index_of(found).unwrap_or_default())
}

/// A table of whole numbers by action.
fn by_action(table: &Node, key: &str, least: u64, course: &Course) -> Result<Vec<(usize, u32)>> {
    let read = |(name, number): &(Node, Node)| {
        Ok((action(name.text()?, name, course)?, number.whole(least..=Ramp::MAX as u64)? as u32))
    };
    table.tables(key)?.iter().map(read).collect()
}

fn mood(table: &Node, course: &Course) -> Result<Mood> {
    table.only(&["costs", "never"])?;
    table.need("costs", "costs = { flat = 1 }")?;
    let rule = |rule: &Node| match rule.text()?.split_whitespace().collect::<Vec<_>>()[..] {
        [next, after, before] if after.eq_ignore_ascii_case("after") => {
            Ok([action(next, rule, course)?, action(before, rule, course)?])
        }
        _ => Err(rule.problem("this is not a rule").help("write it like \"drop after spring\"")),
    };
    Ok(Mood { costs: by_action(table, "costs", 1, course)?, never: table.each("never", rule)? })
}

fn pace(table: &Node, course: &Course) -> Result<Pace> {
    let of_generation = ["actions", "chunks", "moods", "mood_every", "geometry", "locked", "sector_every", "tunnels"];
    table.only(&[&of_generation[..], &["movement", "slack", "chaser", "boss", "boss_every"]].concat())?;
    let ramp = |key| -> Result<Ramp> {
        let ramp = table.need(key, &format!("{key} = {{ start = 6, growth = 1, most = 20 }}"))?;
        ramp.only(&["start", "growth", "most"])?;
        let start = ramp.need("start", "start = 6")?.within(0.0..=Ramp::MAX)?;
        Ok(Ramp {
            start,
            growth: ramp.number_or("growth", 0.0, 0.0..=Ramp::MAX)?,
            most: ramp.number_or("most", Ramp::MAX, start..=Ramp::MAX)?,
        })
    };
    let moods = table.each("moods", |name| name.one_of("mood", course.moods.keys()).cloned())?;
    let generation = Generation {
        budgets: [ramp("actions")?, ramp("chunks")?],
        moods: if moods.is_empty() { course.moods.keys().cloned().collect() } else { moods },
        mood_every: table.whole_or("mood_every", 2, 1..=1_000)? as u32,
        geometry: table
            .need("geometry", "geometry = \"normal\"")?
            .one_of("geometry", course.geometries.keys())?
            .clone(),
        locked: by_action(table, "locked", 0, course)?,
        sector_every: table.whole_or("sector_every", 4, 1..=1_000)? as u32,
        tunnels: table.get("tunnels").map_or(Ok(true), |on| on.flag())?,
    };
    Ok(Pace {
        movement: dials(table.get("movement"))?,
        slack: table.whole_or("slack", 2, 0..=12)? as u32,
        generation,
        chaser: dials(table.get("chaser"))?,
        boss: dials(table.get("boss"))?,
        boss_every: table.whole_or("boss_every", 0, 0..=1_000)? as u32,
    })
}
