//! Runner levels from grammars and budgets, after Tommy Thompson's account of Sure Footing.
//!
//! A mood chooses a sprint's actions under one budget, and a geometry chooses their chunks under another.

mod course;
mod director;
mod grammar;
mod measure;

use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};

pub use course::{Course, Generation, Geometry, Mix, Pace, Ramp, Tunnel};
pub use director::Circuit;
pub(crate) use director::{Director, Issued};
pub use grammar::Mood;
pub use measure::Character;

use crate::game::track::{Chunk, Sprint};
use crate::game::{Random, derive_seed};
use crate::mechanic::Name;
use crate::{Problem, Result};

/// The action of the chunks that go between sprints.
pub const REST: &str = "rest";
/// An adaptive pace moves to the next pace after this many steps.
pub(crate) const RUNGS_PER_PACE: u32 = 12;

/// Which sprint to make. It alone decides the sprint, so any can be made again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Order {
    pub seed: u64,
    /// From 0.
    pub number: u32,
    /// How far the budgets have grown and the locks relaxed. For an adaptive pace it goes on through all the paces.
    pub rung: u32,
    pub attempt: u32,
}

/// Makes sprints from a course, without proving them.
pub struct Generator<'a> {
    course: &'a Course,
    mix: &'a Mix,
    /// By action, cheapest first.
    usable: Vec<Vec<&'a Chunk>>,
    rests: Vec<&'a Chunk>,
}

/// The one at `turn` in an endless order that starts with the first `fixed`, and has none twice running.
fn in_turn<T>(items: impl IntoIterator<Item = T>, fixed: usize, seed: u64, turn: u32) -> T {
    let mut items = Vec::from_iter(items);
    items[fixed..].shuffle(&mut Random::seed_from_u64(seed));
    items.swap_remove(turn as usize % items.len())
}

impl<'a> Generator<'a> {
    /// It uses none of the files in `barred`.
    pub fn new(course: &'a Course, mix: &'a Mix, barred: &[Name]) -> Result<Self> {
        let of = |action: &str| {
            let mut usable = Vec::from_iter(
                course.chunks.0.values().filter(|chunk| *chunk.action == *action && !barred.contains(&chunk.file)),
            );
            usable.sort_by_key(|chunk| chunk.cost);
            usable
        };
        if of(REST).is_empty() {
            return Err(course.none_passable(REST));
        }
        mix.names().try_for_each(|name| course.pace(name).map(drop))?;
        Ok(Self { course, mix, usable: course.actions.keys().map(|action| of(action)).collect(), rests: of(REST) })
    }

    /// Of the first sprint.
    pub(crate) fn first_rung(&self) -> u32 {
        let place = self.course.paces.get_index_of(&self.mix.generation).filter(|_| self.mix.adaptive);
        place.map_or(0, |place| place as u32 * RUNGS_PER_PACE)
    }

    /// The pace that a part of the mix takes at a rung.
    pub fn pace(&self, part: &Name, rung: u32) -> (&'a Name, &'a Pace) {
        let paces = &self.course.paces;
        let at =
            if self.mix.adaptive { (rung / RUNGS_PER_PACE) as usize } else { paces.get_index_of(part).unwrap_or(0) };
        paces.get_index(at.min(paces.len() - 1)).expect("a course has a pace")
    }

    /// A level of `count` sprints, as it is before any is proven.
    pub fn sketch(&self, seed: u64, count: u32) -> Result<Vec<Sprint>> {
        (0..count)
            .map(|number| self.sprint(Order { seed, number, rung: self.first_rung() + number, attempt: 0 }))
            .collect()
    }

    pub fn sprint(&self, Order { seed, number, rung, attempt }: Order) -> Result<Sprint> {
        let (course, mix) = (self.course, self.mix);
        let ((pace, moving), rules) = (self.pace(&mix.movement, rung), &self.pace(&mix.generation, rung).1.generation);
        let [chaser, boss] = [&mix.chaser, &mix.boss].map(|part| part.as_ref().map(|name| self.pace(name, rung).1));
        let step = if mix.adaptive {
            rung - (rung / RUNGS_PER_PACE).min(course.paces.len() as u32 - 1) * RUNGS_PER_PACE
        } else {
            rung
        };
        let tunnel = course.tunnel.as_ref().filter(|_| rules.tunnels && (number + 1) % rules.sector_every == 0);
        let mood = tunnel.map_or_else(
            || in_turn(&rules.moods, 0, derive_seed(seed, 1), number / rules.mood_every),
            |tunnel| &tunnel.mood,
        );
        let geometry = tunnel.map_or(&rules.geometry, |tunnel| &tunnel.geometry);
        let (sector, scenery) = in_turn(&course.sectors, 1, derive_seed(seed, 2), number / rules.sector_every);
        let [budget, for_chunks] = mix.budgets.unwrap_or(rules.budgets).map(|ramp| ramp.at(step));
        let (budget, geometry_budget) = (budget as u32, (for_chunks * course.geometries[geometry].budget) as u32);

        let random = &mut Random::seed_from_u64(derive_seed(seed, 3 + (u64::from(number) << 8 | u64::from(attempt))));
        let locked =
            rules.locked.iter().filter(|(_, until)| step < *until).fold(0, |all, (action, _)| all | 1 << action);
        let in_mood =
            |problem: Problem| Problem { message: format!("in the mood `{mood}`, {}", problem.message), ..problem };
        let (actions, cost) = course.moods[mood].fill(budget, locked, random).map_err(in_mood)?;
        let chunks = self.chunks(&actions, geometry, geometry_budget, random)?;
        let boss = boss.filter(|pace| tunnel.is_none() && pace.boss_every > 0 && (number + 1) % pace.boss_every == 0);
        let dials =
            [Some(scenery), Some(&moving.movement), chaser.map(|pace| &pace.chaser), boss.map(|pace| &pace.boss)];
        Ok(Sprint {
            number: number + 1,
            pace: pace.clone(),
            sector: sector.clone(),
            mood: mood.clone(),
            geometry: geometry.clone(),
            tunnel: tunnel.is_some(),
            boss: boss.is_some(),
            actions: chunks.iter().map(|chunk| chunk.action.clone()).collect(),
            cost,
            budget,
            geometry_cost: chunks.iter().map(|chunk| chunk.cost).sum(),
            geometry_budget,
            rest: self.rests.choose(random).map(|rest| rest.file.clone()).unwrap_or_default(),
            chunks: chunks.iter().map(|chunk| chunk.file.clone()).collect(),
            dials: dials.into_iter().flatten().flatten().map(|(name, dial)| (name.clone(), dial.clone())).collect(),
        })
    }

    /// Each action starts with its cheapest chunk. What is left of the budget goes on dearer ones, in a random order.
    fn chunks(&self, actions: &[usize], name: &Name, budget: u32, random: &mut Random) -> Result<Vec<&'a Chunk>> {
        let geometry = &self.course.geometries[name];
        let options =
            |action: usize| self.usable[action].iter().copied().filter(|chunk| geometry.costs.contains(&chunk.cost));
        let cheapest = |action: &usize| {
            let word = &self.course.actions.keys()[*action];
            if self.usable[*action].is_empty() {
                return Err(self.course.none_passable(word));
            }
            options(*action).next().ok_or_else(|| {
                Problem::new(format!("the geometry `{name}` has no chunk for `{word}`"))
                    .help("widen its `costs`, or add a chunk")
            })
        };
        let mut chunks = actions.iter().map(cheapest).collect::<Result<Vec<_>>>()?;
        let least: u32 = chunks.iter().map(|chunk| chunk.cost).sum();
        let mut spare = budget.checked_sub(least).ok_or_else(|| {
            Problem::new(format!(
                "a geometry budget of {budget} is too small: the cheapest chunks for one sprint cost {least}"
            ))
            .help("raise the budget, or add cheaper chunks")
        })?;
        let mut order = Vec::from_iter(0..actions.len());
        for _ in 0..3 {
            order.shuffle(random);
            for &at in &order {
                let now = chunks[at].cost;
                let within =
                    Vec::from_iter(options(actions[at]).filter(|chunk| (now..=now + spare).contains(&chunk.cost)));
                chunks[at] = within.choose(random).unwrap_or(&chunks[at]);
                spare -= chunks[at].cost - now;
            }
        }
        Ok(chunks)
    }
}
