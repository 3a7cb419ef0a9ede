//! Turns touches into events: one when two things meet, and none while they stay together.

use std::collections::HashSet;

use smallvec::SmallVec;

use super::broad::Slots;
use super::{EntityId, Rules, Vec2, World};
use crate::{Problem, Result};

/// The most pairs with a contact function that can touch in one tick.
const MAX_TOUCHES: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    /// In the order that the rule names them.
    Contact {
        rule: usize,
        first: EntityId,
        second: EntityId,
    },
    Left(EntityId),
}

pub(super) type Pair = [EntityId; 2];

#[derive(Clone, Default)]
pub(super) struct Contacts {
    /// What touched in the last tick and the tick that it has touched since, in order of pair.
    pub before: Vec<(Pair, u32)>,
    now: Vec<(Pair, u32)>,
    /// Where paths turned in this tick: slot, share of the tick, and place.
    bends: Vec<(u32, f64, Vec2)>,
}

impl Contacts {
    pub fn bend(&mut self, slot: u32, time: f64, position: Vec2) {
        self.bends.push((slot, time, position));
    }

    /// They must be in order of slot.
    fn bends_of(&self, slot: u32) -> impl Iterator<Item = (f64, Vec2)> {
        let from = self.bends[self.bends.partition_point(|(bent, ..)| *bent < slot)..].iter();
        from.take_while(move |(bent, ..)| *bent == slot).map(|(_, time, position)| (*time, *position))
    }
}

impl World {
    /// Notes that two entities touch in this tick.
    pub(super) fn touch(&mut self, rules: &Rules, a: u32, b: u32) {
        let (a, b) = (&self.entities[a as usize], &self.entities[b as usize]);
        let Some(index) = rules.contact_rule(a.kind, b.kind) else { return };
        let rule = &rules.contact_rules[index];
        let (first, second) = if a.kind == rule.first { (a, b) } else { (b, a) };
        let mut pair = [first, second].map(|entity| match rules.kinds[entity.kind].merged {
            true => EntityId { slot: u32::MAX, generation: entity.kind as u32 },
            false => entity.id,
        });
        pair.sort_unstable();
        let Contacts { before, now, .. } = &mut self.contacts;
        let since = before.binary_search_by_key(&pair, |(pair, _)| *pair).map_or(self.tick, |at| before[at].1);
        now.push((pair, since));
        let repeats =
            rule.repeat_secs.is_some_and(|seconds| (self.tick - since).is_multiple_of(rules.ticks(seconds).max(1)));
        if since == self.tick || repeats {
            self.events.push(Event::Contact { rule: index, first: first.id, second: second.id });
        }
    }

    /// Finds the touches between kinds that pass through each other, and closes the tick's list.
    #[inline]
    pub(super) fn find_contacts(&mut self, rules: &Rules) -> Result<()> {
        if self.events.len() > 1 || self.contacts.bends.len() > 1 {
            self.tidy_hits();
        }
        for &rule in &rules.overlap_rules {
            self.find_overlaps(rules, rule)?;
        }
        let Contacts { before, now, bends } = &mut self.contacts;
        bends.clear();
        if !before.is_empty() || !now.is_empty() {
            now.sort_unstable();
            std::mem::swap(before, now);
            now.clear();
        }
        Ok(())
    }

    /// A mover can be stopped by one blocker twice in a tick, and two movers can each be stopped by the other.
    #[inline(never)]
    fn tidy_hits(&mut self) {
        let mut seen = HashSet::new();
        self.events.retain(|event| match *event {
            Event::Contact { first, second, .. } => seen.insert((first.min(second), first.max(second))),
            Event::Left(_) => true,
        });
        self.contacts.bends.sort_by_key(|(slot, ..)| *slot);
    }

    fn find_overlaps(&mut self, rules: &Rules, rule: usize) -> Result<()> {
        let rule = &rules.contact_rules[rule];
        let mut kinds = [rule.first, rule.second];
        kinds.sort_by_key(|kind| self.groups[*kind].members.len());
        let [fewer, more] = kinds;
        let mut found = Slots::new();
        for member in 0..self.groups[fewer].members.len() {
            let slot = self.groups[fewer].members[member];
            found.clear();
            self.candidates(more, &self.bounds[slot as usize], &mut found);
            for &other in found.iter().filter(|other| fewer != more || **other > slot) {
                if self.paths_cross(slot, other) {
                    self.touch(rules, slot, other);
                }
            }
            if self.contacts.now.len() > MAX_TOUCHES {
                return Err(Problem::new(format!("more than {MAX_TOUCHES} pairs of entities are touching"))
                    .help("spawn fewer in one place"));
            }
        }
        Ok(())
    }

    /// Whether two entities overlapped at any moment of this tick.
    fn paths_cross(&self, a: u32, b: u32) -> bool {
        let [first, second] = [a, b].map(|slot| &self.entities[slot as usize]);
        if first.ghost || second.ghost || !first.alive {
            return false;
        }
        let mut times: SmallVec<f64, 8> = SmallVec::from([0.0, 1.0]);
        times.extend(self.contacts.bends_of(a).chain(self.contacts.bends_of(b)).map(|(time, _)| time));
        times.sort_unstable_by(f64::total_cmp);
        times.windows(2).any(|leg| {
            let [(a0, a1), (b0, b1)] =
                [a, b].map(|slot| (self.position_at(slot, leg[0]), self.position_at(slot, leg[1])));
            let (first, second) = (first.moving(a0, a1 - a0), second.moving(b0, b1 - b0));
            first.overlap(&second).is_some() || first.sweep(&second, 1.0).is_some()
        })
    }

    fn position_at(&self, slot: u32, time: f64) -> Vec2 {
        let entity = &self.entities[slot as usize];
        let mut last = (0.0, entity.from);
        for next in self.contacts.bends_of(slot).chain([(1.0, entity.position)]) {
            if time <= next.0 && next.0 > last.0 {
                return last.1.lerp(next.1, (time - last.0) / (next.0 - last.0));
            }
            last = next;
        }
        entity.position
    }
}
