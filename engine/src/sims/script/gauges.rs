//! The measurements that every playout gets for free.

use std::hash::{Hash, Hasher};

use super::host::Host;
use super::state::{Ending, State};
use crate::game::{Metrics, Outcome, Signs};
use crate::mechanic::Name;
use crate::sims::world::{Entity, Event, Value, Vec2, World};

/// The coverage grid has this many cells on a side.
const GRID: f64 = 5.0;

thread_local!(static BUILT_IN: [Name; 8] =
    ["survival", "seconds", "won", "lost", "coverage", "distance", "contacts", "entities"].map(Name::from));

#[derive(Clone, Default)]
pub(super) struct Gauges {
    pub spawns: u32,
    /// By hook, in the scope's order.
    firings: Vec<u32>,
    /// A bit for each cell that the avatar has entered.
    cells: u32,
    distance: f64,
    contacts: u32,
    last_contact_tick: u32,
    longest_lull_ticks: u32,
    climbs: Vec<Climb>,
    trace: rustc_hash::FxHasher,
}

/// How far mechanics have pushed up a field of some name.
#[derive(Clone)]
struct Climb {
    field: Name,
    base: f64,
    peak: f64,
    new_peaks: u32,
}

impl Gauges {
    pub fn fired(&mut self, hook: usize) {
        self.firings.resize(self.firings.len().max(hook + 1), 0);
        self.firings[hook] += 1;
    }

    pub fn written(&mut self, field: &Name, old: &Value, new: &Value) {
        let size = |value: &Value| {
            if let Value::Vector(vector) = value { vector.length() } else { value.measure().unwrap_or(0.0).abs() }
        };
        // A velocity passes through 0 in play, so its old length is no measure of a push.
        let is_vector = matches!(new, Value::Vector(_));
        let (old, new) = (size(old), size(new));
        match self.climbs.iter_mut().find(|climb| climb.field == *field) {
            Some(climb) if new > climb.peak && new > old => (climb.peak, climb.new_peaks) = (new, climb.new_peaks + 1),
            None if new > old => self.climbs.push(Climb {
                field: field.clone(),
                base: if old == 0.0 {
                    new
                } else if is_vector {
                    old.max(new / 2.0)
                } else {
                    old
                },
                peak: new,
                new_peaks: 1,
            }),
            _ => {}
        }
    }

    /// Only the signs that mechanics cause directly.
    pub fn read_mechanic_signs(&self) -> Signs {
        let climbs = self.climbs.iter().filter(|climb| climb.new_peaks >= 3);
        let growth = climbs.map(|climb| climb.peak / climb.base).fold(1.0, f64::max).min(1e12);
        Signs { growth, spawns: self.spawns, ..Signs::default() }
    }

    /// Call this after each step of the world.
    #[inline]
    pub fn observe(&mut self, world: &World) {
        let moved = |avatar: &&Entity| avatar.position != avatar.from || self.cells == 0;
        if let Some(avatar) = world.avatar.and_then(|id| world.entity(id)).filter(moved) {
            self.distance += avatar.position.distance(avatar.from);
            let half = world.rules.arena.unwrap_or(world.rules.view / 2.0);
            let cell = ((avatar.position / half + 1.0) * (GRID / 2.0)).clamp(Vec2::ZERO, Vec2::splat(GRID - 1.0));
            self.cells |= 1 << (cell.y as u32 * GRID as u32 + cell.x as u32);
        }
        for event in &world.events {
            if let Event::Contact { first, second, .. } = event {
                (world.tick, first, second).hash(&mut self.trace);
                self.contacts += 1;
                self.longest_lull_ticks = self.longest_lull_ticks.max(world.tick - self.last_contact_tick);
                self.last_contact_tick = world.tick;
            }
        }
    }
}

impl Host {
    pub fn outcome(&self, fired_names: &[Name]) -> Outcome {
        let state = &*self.state.borrow();
        let State { world, gauges, ending, .. } = state;
        let (won, lost) = (*ending == Some(Ending::Won), *ending == Some(Ending::Lost));
        let survival = if won { f64::from(state.last_tick) * world.rules.step_secs } else { state.seconds() };
        let values = [
            survival,
            state.seconds(),
            won.into(),
            lost.into(),
            gauges.cells.count_ones().into(),
            gauges.distance,
            gauges.contacts.into(),
            world.population() as f64,
        ];

        // The game's own names come first, and win over the built-in ones.
        let fields = state.wiring.field_names.iter().zip(&state.fields);
        let mut metrics: Metrics = fields.filter_map(|(name, value)| Some((name.clone(), value.measure()?))).collect();
        let mut offer =
            |name: &Name, value| metrics.set(name, state.recorded.get(name).or(metrics.get(name)).unwrap_or(value));
        self.recordable.borrow().iter().for_each(|name| offer(name, 0.0));
        state.recorded.iter().for_each(|(name, value)| offer(name, value));
        BUILT_IN.with(|names| names.iter().zip(values).for_each(|(name, value)| offer(name, value)));
        fired_names
            .iter()
            .enumerate()
            .for_each(|(hook, name)| offer(name, gauges.firings.get(hook).map_or(0.0, |count| f64::from(*count))));

        let mut trace = gauges.trace.clone();
        metrics.iter().for_each(|(_, value)| value.to_bits().hash(&mut trace));
        for entity in (0..world.rules.kinds.len()).flat_map(|kind| world.all(kind)) {
            entity.position.to_array().map(f64::to_bits).hash(&mut trace);
        }
        let lull_ticks = gauges.longest_lull_ticks.max(world.tick - gauges.last_contact_tick);
        Outcome {
            metrics,
            ticks: world.tick,
            fault: if let Some(Ending::Fault(problem)) = ending { Some(problem.clone()) } else { None },
            signs: Signs {
                escapes: world.escapes,
                lull: f64::from(lull_ticks) / f64::from(world.tick.max(1)),
                activity: f64::from(gauges.contacts) / state.seconds().max(world.rules.step_secs),
                drew_random: state.random != state.initial_random,
                is_cut_short: *ending == Some(Ending::Broken),
                ..gauges.read_mechanic_signs()
            },
            trace: trace.finish(),
        }
    }
}
