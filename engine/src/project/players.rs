//! The manifest's `[players]`.

use std::sync::Arc;

use indexmap::IndexMap;

use super::auto_players::{AutoPlayerEntry, read_goal};
use super::scope::identifier;
use super::skills::SkilledPlayer;
use super::table::Node;
use crate::files::Files;
use crate::game::players::{AutoPlayer, Skill};
use crate::game::{Attraction, Axes, Cue, Flashtest, Follow, Planner, Player, Press, Reflection, Scenario, Steering};
use crate::mechanic::{GAME, Name};
use crate::{Location, Problem, Result, sandbox};

const FAR: f64 = 1e9;
/// The largest whole number that the manifest holds exactly.
const MAX_SEED: u64 = 1 << 53;

/// The manifest's players.
#[derive(Default)]
pub(super) struct Players {
    pub by_name: IndexMap<Name, Arc<Player>>,
    pub automatic: Vec<AutoPlayerEntry>,
    pub skilled: Vec<SkilledPlayer>,
}

pub(super) fn read(root: &Node, game: &Reflection, files: &Files) -> Result<Players> {
    let mut players = Players::default();
    for (name, table) in root.tables("players")? {
        // Objectives name players, so the name must be one that Rhai can read.
        let name = identifier(&name, &name.text()?.replace('-', "_"))?;
        let mut player = match (table.get("script"), table.get("inputs")) {
            _ if table.get("auto").map(|flag| flag.flag()).transpose()? == Some(true) => {
                table.only(&["auto", "maximise", "minimise", "delay", "noise", "skill"])?;
                let entry = AutoPlayerEntry::read(name.clone(), &table, root, game, files)?;
                let strategy = entry.learned.as_ref().map(|learned| learned.strategy.clone()).unwrap_or_default();
                let (delay_secs, noise) = delay_and_noise(&table)?;
                players.automatic.push(entry);
                Player::Auto(AutoPlayer { delay_secs, noise, ..AutoPlayer::new(strategy) })
            }
            _ if table.get("solve").or(table.get("learn")).is_some() => planner(&table, game)?,
            (Some(file), _) => script(&table, &file, game, files)?,
            (_, Some(_)) => flashtest(&table, game)?,
            _ => steering(&table, game)?,
        };
        if let Some(entry) = table.get("skill") {
            let skill_name = entry.one_of("skill", Skill::ALL.map(Skill::get_name))?;
            let skill = Skill::ALL.into_iter().find(|skill| skill.get_name() == skill_name).unwrap_or(Skill::Expert);
            players.skilled.push(SkilledPlayer {
                name: name.clone(),
                base: player.clone(),
                goal: read_goal(&table, root, game)?,
            });
            player = skill.apply_to(player, game.step_secs);
        }
        players.by_name.insert(name, player.into());
    }
    Ok(players)
}

fn delay_and_noise(table: &Node) -> Result<(f64, f64)> {
    Ok((table.number_or("delay", 0.0, 0.0..=5.0)?, table.number_or("noise", 0.0, 0.0..=1.0)?))
}

fn script(table: &Node, file: &Node, game: &Reflection, files: &Files) -> Result<Player> {
    table.only(&["script", "think", "delay", "noise", "skill"])?;
    let (path, text) = (file.text()?, files.get(file.text()?).map_err(|problem| file.place(problem))?);
    let compile = || sandbox::parser().compile(&**text).map_err(|error| sandbox::syntax_problem(path, text, &error));
    // An outside game's player is in that game's language, and its adapter checks it.
    if game.language.is_none()
        && !compile()?.iter_functions().any(|function| function.name == "play" && function.params.len() == 1)
    {
        return Err(Problem::new(format!("{path} has no `fn play(game)`")).at(Location::at_line(path, text, 1, 1)));
    }
    let (delay_secs, noise) = delay_and_noise(table)?;
    Ok(Player::Script {
        file: path.to_owned(),
        think_secs: table.number_or("think", 0.1, 0.0..=60.0)?,
        delay_secs,
        noise,
        lapse: 0.0,
    })
}

fn planner(table: &Node, game: &Reflection) -> Result<Player> {
    let learns = table.get("learn").is_some();
    table.only(&[
        if learns { "learn" } else { "solve" },
        if learns { "toward" } else { "states" },
        "toward",
        "jitter",
        "skill",
    ])?;
    if game.language.is_some() || table.get("solve").is_some_and(|on| on.flag() != Ok(true)) {
        return Err(table.problem("a player with `solve = true` or `learn = PLAYS` is for a script game"));
    }
    Ok(Player::Planner(Planner {
        episodes: table.get("learn").map(|plays| plays.whole(1..=1_000_000)).transpose()?.map(|plays| plays as u32),
        max_states: table.whole_or("states", 50_000, 100..=crate::playtest::pilot::Resolution::MAX_STATES as u64)?
            as usize,
        toward: table.get("toward").map(|kind| kind.one_of("kind", game.owners.keys()).cloned()).transpose()?,
        jitter_ticks: table.whole_or("jitter", 0, 0..=60)? as u32,
    }))
}

fn button(node: &Node, game: &Reflection) -> Result<Name> {
    node.one_of("button", game.buttons.iter().map(|button| &button.name)).cloned()
}

fn flashtest(table: &Node, game: &Reflection) -> Result<Player> {
    table.only(&["inputs", "jitter", "seed", "skill"])?;
    let cues = table.each("inputs", |cue| {
        cue.only(&["at", "press", "hold", "x", "y", "pointer"])?;
        let axis = |key| cue.get(key).map(|axis| axis.within(-1.0..=1.0)).transpose();
        Ok(Cue {
            at_secs: cue.need("at", "at = 1.5")?.within(0.0..=Scenario::MAX_SECONDS)?,
            x: axis("x")?,
            y: axis("y")?,
            press: cue.get("press").map(|name| button(&name, game)).transpose()?,
            hold_secs: cue.number_or("hold", 0.0, 0.0..=Scenario::MAX_SECONDS)?,
            pointer: cue.get("pointer").map(|point| point.point()).transpose()?,
        })
    })?;
    let game_seed = table.get("seed").map(|seed| seed.whole(0..=MAX_SEED)).transpose()?;
    Ok(Player::Flashtest(Flashtest {
        cues,
        jitter_secs: table.number_or("jitter", Flashtest::DEFAULT_JITTER_SECS, 0.0..=1.0)?,
        game_seed,
    }))
}

fn steering(table: &Node, game: &Reflection) -> Result<Player> {
    table.only(&[
        "follow", "seek", "avoid", "centre", "press", "delay", "noise", "script", "inputs", "solve", "learn", "auto",
        "skill",
    ])?;
    let kinds = |names: Node| -> Result<Vec<Name>> {
        names
            .list()
            .iter()
            .map(|name| name.one_of("kind", game.owners.keys().filter(|kind| &***kind != GAME)).cloned())
            .collect()
    };
    // `seek = "Gem"` is short for `seek = { kind = "Gem" }`.
    let subject = |urge: &Node, keys: &[&str]| {
        if urge.is_table() {
            urge.only(keys).and_then(|()| kinds(urge.need("kind", "kind = \"Ball\"")?))
        } else {
            kinds(urge.clone())
        }
    };
    let attraction = |urge: &Node| {
        Ok(Attraction {
            kinds: subject(urge, &["kind", "within", "weight", "look_ahead"])?,
            within: urge.number_or("within", FAR, 0.0..=FAR)?,
            weight: urge.number_or("weight", 1.0, 0.0..=1e6)?,
            look_ahead_secs: urge.number_or("look_ahead", 0.0, 0.0..=10.0)?,
        })
    };
    let follow = |urge: Node| -> Result<Follow> {
        let axes = match urge.get("axis").map(|axis| axis.one_of("axis", ["x", "y", "xy"])).transpose()? {
            Some("x") => Axes::X,
            Some("y") => Axes::Y,
            _ => Axes::Xy,
        };
        Ok(Follow { kinds: subject(&urge, &["kind", "axis"])?, axes })
    };
    let press = |urge: &Node| {
        if !urge.is_table() {
            return Err(urge
                .problem("`press` must be a table")
                .help("write `{ button = \"fire\", near = \"Enemy\", within = 2 }`"));
        }
        urge.only(&["button", "near", "within"])?;
        let button = button(&urge.need("button", "button = \"fire\"")?, game)?;
        Ok(Press {
            button,
            near: kinds(urge.need("near", "near = \"Enemy\"")?)?,
            within: urge.need("within", "within = 2")?.within(0.0..=FAR)?,
        })
    };
    let (delay_secs, noise) = delay_and_noise(table)?;
    Ok(Player::Steering(Steering {
        follow: table.get("follow").map(follow).transpose()?,
        seek: table.each("seek", attraction)?,
        avoid: table.each("avoid", attraction)?,
        centre: table.number_or("centre", 0.0, 0.0..=1e6)?,
        press: table.each("press", press)?,
        delay_secs,
        noise,
        lapse: 0.0,
    }))
}
