//! Arcade physics: each mover is swept along its path, so nothing tunnels at any speed.

use super::behaviours::{keep_inside, up};
use super::broad::{Aabb, Slots};
use super::{Dial, Entity, Kind, KindId, Response, Rules, Vec2, World};

/// A mover that hits more than this in one tick loses the rest of that tick's travel.
pub(super) const MAX_HITS: usize = 6;
/// The gap left after a hit, so that the next sweep starts outside.
pub(super) const SKIN: f64 = 1e-5;

struct Hit {
    slot: u32,
    /// How much of the tick passes before it.
    time: f64,
    /// From the blocker toward the mover.
    normal: Vec2,
}

impl World {
    pub(super) fn move_blocked(&mut self, rules: &Rules, id: KindId) {
        let kind = &rules.kinds[id];
        let mut found = Slots::new();
        for member in 0..self.groups[id].members.len() {
            let slot = self.groups[id].members[member];
            let entity = &self.entities[slot as usize];
            let travel = entity.velocity * rules.step_secs;
            let path = Aabb::swept(entity.position, entity.position + travel, entity.reach());
            self.blockers(kind, slot, &path, &mut found);
            if found.is_empty() {
                self.entities[slot as usize].position += travel;
            } else {
                self.sweep(rules, slot, &mut found);
            }
            keep_inside(&mut self.entities[slot as usize], kind);
        }
    }

    /// What could block the entity in `slot` inside `area`.
    #[inline(always)]
    pub(super) fn blockers(&self, kind: &Kind, slot: u32, area: &Aabb, found: &mut Slots) {
        found.clear();
        kind.blockers.for_each(|blocker| self.candidates(blocker, area, found));
        if !found.is_empty() {
            let mover = &self.entities[slot as usize];
            found
                .retain(|other| *other != slot && !self.entities[*other as usize].ghost && !mover.ghost && mover.alive);
        }
    }

    #[inline(never)]
    fn sweep(&mut self, rules: &Rules, slot: u32, found: &mut Slots) {
        let kind = &rules.kinds[self.entities[slot as usize].kind];
        let mut moved = self.push_out(rules, slot, found);
        let mut travel = self.entities[slot as usize].velocity * rules.step_secs;
        let mut time = 0.0;
        for _ in 0..MAX_HITS {
            let entity = &self.entities[slot as usize];
            if moved {
                self.blockers(
                    kind,
                    slot,
                    &Aabb::swept(entity.position, entity.position + travel * (1.0 - time), entity.reach()),
                    found,
                );
            }
            let hits = found.iter().filter_map(|other| self.cast(entity, travel, time, *other));
            let Some(hit) = hits.min_by(|a, b| a.time.total_cmp(&b.time)) else {
                self.entities[slot as usize].position += travel * (1.0 - time);
                break;
            };
            time += hit.time;
            self.entities[slot as usize].position += travel * hit.time + hit.normal * SKIN;
            self.respond(rules, slot, hit.slot, hit.normal);
            self.contacts.bend(slot, time, self.entities[slot as usize].position);
            // A blocker that is still coming carries the mover along.
            let blocker = &self.entities[hit.slot as usize];
            travel = self.entities[slot as usize].velocity * rules.step_secs;
            travel += hit.normal * (blocker.position - blocker.from - travel).dot(hit.normal).max(0.0);
            moved = true;
        }
        let (entity, bounds) = (self.entities[slot as usize].aabb(), &mut self.bounds[slot as usize]);
        if entity.min.cmplt(bounds.min).any() || entity.max.cmpgt(bounds.max).any() {
            *bounds = bounds.union(entity);
            self.groups[kind.template.kind].invalidate();
        }
    }

    /// Frees a mover that grew or was placed into its blockers. It touches all of them. True if it moved.
    pub(super) fn push_out(&mut self, rules: &Rules, slot: u32, found: &Slots) -> bool {
        let mut inside = found.clone();
        inside.retain(|other| self.overlap(slot, *other).is_some());
        for &other in &inside {
            match self.overlap(slot, other) {
                Some((normal, depth)) => {
                    self.entities[slot as usize].position += normal * (depth + SKIN);
                    self.respond(rules, slot, other, normal);
                }
                None => self.touch(rules, slot, other),
            }
        }
        if !inside.is_empty() {
            self.entities[slot as usize].from = self.entities[slot as usize].position;
        }
        !inside.is_empty()
    }

    /// The way out, and how far it is.
    fn overlap(&self, slot: u32, other: u32) -> Option<(Vec2, f64)> {
        let (mover, blocker) = (&self.entities[slot as usize], &self.entities[other as usize]);
        if !Aabb::around(mover.position, mover.reach()).meets(&Aabb::around(blocker.from, blocker.reach())) {
            return None;
        }
        mover.moving(mover.position, Vec2::ZERO).overlap(&blocker.moving(blocker.from, Vec2::ZERO))
    }

    fn cast(&self, mover: &Entity, travel: Vec2, time: f64, slot: u32) -> Option<Hit> {
        let blocker = &self.entities[slot as usize];
        let drift = blocker.position - blocker.from;
        let (time, normal) = mover
            .moving(mover.position, travel)
            .sweep(&blocker.moving(blocker.from + drift * time, drift), 1.0 - time)?;
        Some(Hit { slot, time, normal })
    }

    pub(super) fn respond(&mut self, rules: &Rules, slot: u32, other: u32, normal: Vec2) {
        for (mover, blocker, normal) in [(slot, other, normal), (other, slot, -normal)] {
            let blocker = self.entities[blocker as usize].kind;
            let entity = &mut self.entities[mover as usize];
            let kind = &rules.kinds[entity.kind];
            if kind.blockers.has(blocker) {
                let rebound = if kind.response == Some(Response::Bounce) {
                    entity[Dial::Bounciness].clamp(0.0, 10.0)
                } else {
                    0.0
                };
                if kind.jump_button != 0 && normal.y * up(entity, self.gravity) > 0.7 {
                    (entity.grounded, entity.dials[Dial::AirMoves as usize]) = (true, 0.0);
                }
                entity.velocity -= normal * entity.velocity.dot(normal).min(0.0) * (1.0 + rebound);
            }
        }
        self.touch(rules, slot, other);
    }
}
