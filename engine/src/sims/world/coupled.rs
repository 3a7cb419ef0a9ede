//! Arcade physics for movers that block one another. Their hits are resolved in order of time, so none tunnels.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::behaviours::keep_inside;
use super::broad::{Aabb, Slots};
use super::motion::{MAX_HITS, SKIN};
use super::{Rules, Vec2, World};

/// How one mover is moving. It was at its entity's `position` at `time`, which is a share of the tick.
#[derive(Clone, Copy, Default)]
struct Leg {
    time: f64,
    /// In a whole tick.
    travel: Vec2,
    hit_count: usize,
    /// Its next hit: the blocker's slot, and the normal from the blocker.
    next_hit: Option<(u32, Vec2)>,
    /// Counts its predictions, so that an outdated one in the queue is skipped.
    revision: u32,
}

#[derive(Default)]
struct Schedule {
    /// By slot.
    legs: FxHashMap<u32, Leg>,
    /// The bits of a time, which is never negative, then a slot and its leg's revision.
    queue: BinaryHeap<Reverse<(u64, u32, u32)>>,
}

impl World {
    /// Moves every entity of the kinds in `rules.coupled`.
    pub(super) fn move_coupled(&mut self, rules: &Rules) {
        let kinds = rules.coupled.and(self.awake);
        let slots: Vec<u32> = kinds.flat_map(|kind| self.groups[kind].members.clone()).collect();
        let (mut schedule, mut found) = (Schedule::default(), Slots::new());
        for &slot in &slots {
            let entity = &self.entities[slot as usize];
            self.blockers(&rules.kinds[entity.kind], slot, &entity.aabb(), &mut found);
            self.push_out(rules, slot, &found);
        }
        for &slot in &slots {
            let travel = self.entities[slot as usize].velocity * rules.step_secs;
            schedule.legs.insert(slot, Leg { travel, ..Leg::default() });
            self.cover_path(&schedule, slot);
        }
        for &slot in &slots {
            self.predict_hit(rules, &mut schedule, slot, 0.0);
        }
        while let Some(Reverse((time, slot, revision))) = schedule.queue.pop() {
            let leg = schedule.legs[&slot];
            if let Some((other, normal)) = leg.next_hit.filter(|_| leg.revision == revision) {
                self.resolve_hit(rules, &mut schedule, [slot, other], normal, f64::from_bits(time));
            }
        }
        for &slot in &slots {
            let position = self.locate(&schedule, slot, 1.0).0;
            let entity = &mut self.entities[slot as usize];
            entity.position = position;
            keep_inside(entity, &rules.kinds[entity.kind]);
        }
    }

    /// Where the entity in `slot` is at `time`, and its travel in a whole tick.
    fn locate(&self, schedule: &Schedule, slot: u32, time: f64) -> (Vec2, Vec2) {
        let entity = &self.entities[slot as usize];
        match schedule.legs.get(&slot) {
            Some(leg) => (entity.position + leg.travel * (time - leg.time), leg.travel),
            None => (entity.from.lerp(entity.position, time), entity.position - entity.from),
        }
    }

    fn compute_remaining_path(&self, schedule: &Schedule, slot: u32, time: f64) -> Aabb {
        let [from, to] = [time, 1.0].map(|time| self.locate(schedule, slot, time).0);
        Aabb::swept(from, to, self.entities[slot as usize].reach())
    }

    /// Widens the broad phase's bounds to the rest of a mover's path.
    fn cover_path(&mut self, schedule: &Schedule, slot: u32) {
        let path = self.compute_remaining_path(schedule, slot, schedule.legs[&slot].time);
        let bounds = &mut self.bounds[slot as usize];
        if path.min.cmplt(bounds.min).any() || path.max.cmpgt(bounds.max).any() {
            *bounds = bounds.union(path);
            self.groups[self.entities[slot as usize].kind].invalidate();
        }
    }

    fn predict_hit(&self, rules: &Rules, schedule: &mut Schedule, slot: u32, now: f64) {
        let (entity, mut found) = (&self.entities[slot as usize], Slots::new());
        if schedule.legs[&slot].hit_count < MAX_HITS {
            self.blockers(
                &rules.kinds[entity.kind],
                slot,
                &self.compute_remaining_path(schedule, slot, now),
                &mut found,
            );
        }
        let get_moving = |slot: u32| {
            let (position, travel) = self.locate(schedule, slot, now);
            self.entities[slot as usize].moving(position, travel)
        };
        let hits =
            found.iter().filter_map(|other| Some((get_moving(slot).sweep(&get_moving(*other), 1.0 - now)?, *other)));
        let hit = hits.min_by(|left, right| left.0.0.total_cmp(&right.0.0));
        let leg = schedule.legs.entry(slot).or_default();
        (leg.next_hit, leg.revision) = (hit.map(|((_, normal), other)| (other, normal)), leg.revision + 1);
        schedule.queue.extend(hit.map(|((delay, _), _)| Reverse(((now + delay + 0.0).to_bits(), slot, leg.revision))));
    }

    /// `normal` points from the second of `pair` to the first, which it blocks.
    fn resolve_hit(&mut self, rules: &Rules, schedule: &mut Schedule, pair: [u32; 2], normal: Vec2, time: f64) {
        let [slot, other] = pair;
        let is_mutual = schedule.legs.contains_key(&other)
            && rules.kinds[self.entities[other as usize].kind].blockers.has(self.entities[slot as usize].kind);
        let changed = &pair[..1 + usize::from(is_mutual)];
        for &mover in changed {
            self.entities[mover as usize].position = self.locate(schedule, mover, time).0;
        }
        self.entities[slot as usize].position += normal * SKIN;
        self.respond(rules, slot, other, normal);
        // The blocker comes first, since one that is still coming carries the mover along.
        for &mover in changed.iter().rev() {
            let mut travel = self.entities[mover as usize].velocity * rules.step_secs;
            if mover == slot {
                travel += normal * (self.locate(schedule, other, time).1 - travel).dot(normal).max(0.0);
            }
            let leg = schedule.legs.entry(mover).or_default();
            leg.hit_count += 1;
            (leg.time, leg.travel) = (time, if leg.hit_count < MAX_HITS { travel } else { Vec2::ZERO });
            self.contacts.bend(mover, time, self.entities[mover as usize].position);
            self.cover_path(schedule, mover);
        }
        // A mover's bounds hold both its old path and its new one, so all whose predictions it changed are near them.
        let mut affected = Slots::new();
        for &mover in changed {
            for kind in rules.coupled.and(self.awake) {
                self.candidates(kind, &self.bounds[mover as usize], &mut affected);
            }
        }
        affected.sort_unstable();
        affected.dedup();
        for mover in affected {
            self.predict_hit(rules, schedule, mover, time);
        }
    }
}
