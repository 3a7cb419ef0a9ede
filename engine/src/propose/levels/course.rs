//! What a designer writes about a runner's levels.

use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Mood;
use crate::game::track::{Chunks, Dials};
use crate::mechanic::Name;
use crate::{Problem, Result};

/// A runner's actions, chunks, moods and paces.
#[derive(Clone, Debug, Default)]
pub struct Course {
    /// The lexicon, with each action's leniency.
    pub actions: IndexMap<Name, f64>,
    pub chunks: Arc<Chunks>,
    pub moods: IndexMap<Name, Mood>,
    pub geometries: IndexMap<Name, Geometry>,
    /// Play starts in the first.
    pub sectors: IndexMap<Name, Dials>,
    pub tunnel: Option<Tunnel>,
    /// Easiest first.
    pub paces: IndexMap<Name, Pace>,
}

impl Course {
    pub(super) fn none_passable(&self, action: &str) -> Problem {
        let files =
            Vec::from_iter(self.chunks.0.values().filter(|chunk| *chunk.action == *action).map(|chunk| &*chunk.file));
        Problem::new(format!("no chunk of `{action}` can be cleared at this pace: {}", files.join(", ")))
            .help("make one easier, or ask for less `slack`")
    }

    pub fn pace(&self, name: &str) -> Result<&Pace> {
        self.paces.get(name).ok_or_else(|| Problem::unknown("pace", name, self.paces.keys()))
    }
}

/// A geometry generator.
#[derive(Clone, Debug)]
pub struct Geometry {
    /// Of the chunks that it uses.
    pub costs: RangeInclusive<u32>,
    /// Multiplies the pace's budget for chunks.
    pub budget: f64,
}

/// The generators for the last sprint of a sector.
#[derive(Clone, Debug)]
pub struct Tunnel {
    pub mood: Name,
    pub geometry: Name,
}

/// A budget that grows with each sprint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ramp {
    pub start: f64,
    pub growth: f64,
    pub most: f64,
}

impl Ramp {
    pub const MAX: f64 = 200.0;

    pub fn at(self, step: u32) -> f64 {
        (self.start + self.growth * f64::from(step)).min(self.most.max(self.start))
    }
}

/// How a pace's sprints are made.
#[derive(Clone, Debug)]
pub struct Generation {
    /// For actions, and for chunks.
    pub budgets: [Ramp; 2],
    pub moods: Vec<Name>,
    pub mood_every: u32,
    pub geometry: Name,
    /// Each action, with how many sprints pass before it is allowed.
    pub locked: Vec<(usize, u32)>,
    pub sector_every: u32,
    pub tunnels: bool,
}

/// A named way to play a runner: how it moves, and how its sprints are made.
#[derive(Clone, Debug)]
pub struct Pace {
    pub movement: Dials,
    /// In ticks. Every sprint is proven with each press up to this early or late.
    pub slack: u32,
    pub generation: Generation,
    pub chaser: Dials,
    pub boss: Dials,
    /// 0 for never.
    pub boss_every: u32,
}

/// A custom pace: the pace that each part is taken from. An enemy with none is off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mix {
    pub movement: Name,
    pub generation: Name,
    pub chaser: Option<Name>,
    pub boss: Option<Name>,
    /// In place of the generation's own.
    pub budgets: Option<[Ramp; 2]>,
    /// Every part follows how well the player does, from where `generation` starts.
    pub adaptive: bool,
}

impl Mix {
    pub fn of(pace: &Name) -> Self {
        let pace = || pace.clone();
        Self {
            movement: pace(),
            generation: pace(),
            chaser: Some(pace()),
            boss: Some(pace()),
            budgets: None,
            adaptive: false,
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Name> {
        [&self.movement, &self.generation].into_iter().chain(&self.chaser).chain(&self.boss)
    }
}
