//! A script game that the solver can wind back. A saved moment holds all of the state, so no route is a false one.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::ScriptGame;
use super::hooks::Mechanics;
use super::state::{Ending, Timer};
use crate::Result;
use crate::game::{Body, Controls, Fate, Grain, Input, Navigable, Player, Random, Request, Saved};
use crate::sims::world::{KindSet, Pose, Value, Vec2};

struct Moment {
    pose: Pose,
    fields: Vec<Value>,
    timers: BTreeMap<(u32, u64), Timer>,
    random: [Random; 3],
    mechanics: Mechanics,
    changes_applied: usize,
    laying: Option<super::track::Laying>,
}

impl ScriptGame {
    fn fate(&self) -> Result<Option<Fate>> {
        match &self.host.state.borrow().ending {
            None => Ok(None),
            Some(Ending::Won) => Ok(Some(Fate::Won)),
            Some(Ending::Lost) => Ok(Some(Fate::Lost)),
            Some(Ending::TimeUp | Ending::Broken) => Ok(Some(Fate::TimeUp)),
            Some(Ending::Fault(problem)) => Err(problem.clone()),
        }
    }
}

impl Navigable for ScriptGame {
    fn embark(&mut self, request: &Request) -> Result<Controls> {
        self.start_playout(&Request { player: Arc::new(Player::Person), ..request.clone() }, false);
        self.fate()?;
        let state = self.host.state.borrow();
        state.has_read_clock.set(false);
        // A word in a comment counts too, which only makes a search try more.
        let mentions = |word: &str| self.host.source.files.script_words().any(|own| own == word);
        let steered: Vec2 =
            state.world.rules.kinds.iter().filter(|kind| !kind.runs).filter_map(|kind| kind.steer).sum();
        Ok(Controls {
            axes: steered.to_array().map(|axis| axis > 0.0 || steered == Vec2::ZERO && mentions("input")),
            buttons: state.wiring.buttons.iter().map(|button| button.name.clone()).collect(),
            holds: mentions("held"),
            ticks: state.last_tick,
            step_secs: state.world.rules.step_secs,
        })
    }

    #[inline]
    fn advance(&mut self, input: Input) -> Result<Option<Fate>> {
        let rules = self.rules();
        if self.is_playing() {
            self.tick(&rules, input)?;
        }
        self.fate()
    }

    fn save(&mut self) -> Saved {
        let state = &mut *self.host.state.borrow_mut();
        Box::new(Moment {
            pose: state.world.pose(),
            fields: state.fields.clone(),
            timers: state.timers.clone(),
            random: state.random.clone(),
            mechanics: state.mechanics.clone(),
            changes_applied: state.changes_applied,
            laying: state.laying.clone(),
        })
    }

    fn restore(&mut self, saved: &Saved) {
        let (state, moment) =
            (&mut *self.host.state.borrow_mut(), saved.downcast_ref::<Moment>().expect("it was saved here"));
        state.world.strike(&moment.pose);
        state.fields.clone_from(&moment.fields);
        state.timers.clone_from(&moment.timers);
        state.mechanics.clone_from(&moment.mechanics);
        (state.random, state.changes_applied, state.ending) = (moment.random.clone(), moment.changes_applied, None);
        state.laying.clone_from(&moment.laying);
        state.gauges = <_>::default();
    }

    fn saved_bytes(&self) -> usize {
        size_of::<Moment>() + self.host.state.borrow().world.pose_bytes()
    }

    fn key(&self, grain: Grain) -> u64 {
        let state = self.host.state.borrow();
        let (mut rounder, tick) = (state.world.rounded(grain), state.world.tick);
        state.fields.iter().for_each(|field| rounder.value(field));
        for ((due, _), timer) in &state.timers {
            (due.saturating_sub(tick), &timer.function, timer.entity).hash(&mut rounder.hasher);
        }
        state.mechanics.round(tick, &mut rounder);
        rounder.hasher.finish()
    }

    fn live_buttons(&self) -> u32 {
        let state = self.host.state.borrow();
        let world = &state.world;
        let can_jump = world
            .rules
            .kinds
            .iter()
            .enumerate()
            .filter(|(id, kind)| kind.jump_button != 0 && world.all(*id).any(|entity| entity.grounded));
        can_jump
            .map(|(_, kind)| kind.jump_button)
            .chain(state.wiring.on_press.iter().map(|(bit, _)| *bit))
            .fold(0, |all, bit| all | bit)
    }

    #[inline]
    fn body(&self) -> Option<Body> {
        let state = self.host.state.borrow();
        let avatar = state.world.entity(state.world.avatar?)?;
        let (centre, half) = (avatar.position * Vec2::new(1.0, -1.0) + state.level_size / 2.0, avatar.reach());
        Some([centre.x - half.x, centre.y - half.y, centre.x + half.x, centre.y + half.y])
    }

    fn is_stalled(&self) -> bool {
        let world = &self.host.state.borrow().world;
        world.avatar.and_then(|id| world.entity(id)).is_none_or(|avatar| avatar.velocity.x.abs() < 1e-6)
    }

    fn distance_to(&self, kind: &str) -> Result<Option<f64>> {
        let world = &self.host.state.borrow().world;
        let (kinds, avatar) = (KindSet::of(world.rules.kind(kind)?), world.avatar.and_then(|id| world.entity(id)));
        Ok(avatar
            .and_then(|avatar| Some(world.nearest(kinds, avatar.position, None)?.position.distance(avatar.position))))
    }

    fn has_read_clock(&self) -> bool {
        self.host.state.borrow().has_read_clock.get()
    }

    fn is_seeded(&self) -> bool {
        self.host.seeded.get()
    }
}
