//! What entities do each tick with no script: steer, chase, patrol, jump, fall, keep apart and expire.

use super::broad::{Aabb, Slots};
use super::{Dial, Entity, Event, Kind, KindId, KindSet, Physics, Rules, Vec2, World};

/// Crowds are pushed apart on one tick in this many, which looks the same and costs far less.
const SEPARATE_EVERY: u32 = 8;
const MAX_NEIGHBOURS: usize = 6;

impl World {
    /// Updates the velocities of a kind. Moves it too, unless something can block it.
    pub(super) fn behave(&mut self, rules: &Rules, id: KindId) {
        let (kind, dt) = (&rules.kinds[id], rules.step_secs);
        if self.groups[id].members.is_empty() {
            return;
        } else if kind.separate && self.tick.is_multiple_of(SEPARATE_EVERY) {
            self.separate(id);
        }
        let rapier_moves_it = kind.response.is_some() && rules.physics == Physics::Rigid;
        let gravity = if rapier_moves_it { Vec2::ZERO } else { self.gravity * dt };
        let only_target = kind.chase.filter(|chase| self.groups[chase.target].members.len() == 1);
        let only_target = only_target.and_then(|chase| self.all(chase.target).next()).map(|target| target.position);
        for member in 0..self.groups[id].members.len() {
            let slot = self.groups[id].members[member] as usize;
            let wish = match (kind.steer, kind.chase) {
                (Some(_), _) if kind.runs => Some(Vec2::X),
                (Some(axes), _) => Some((Vec2::new(self.input.x, self.input.y) * axes).clamp_length_max(1.0)),
                (_, Some(chase)) => {
                    let Entity { position, id, .. } = self.entities[slot];
                    let target = only_target
                        .or_else(|| Some(self.nearest(KindSet::of(chase.target), position, Some(id))?.position));
                    let gap = target.map(|target| target - position);
                    // A square of `within` would be hoisted, and computed on stray bits for kinds that do not chase.
                    // Those are often subnormal, which stalls the processor.
                    gap.filter(|gap| gap.length() <= chase.within).map(Vec2::normalize_or_zero)
                }
                _ => None,
            };
            let entity = &mut self.entities[slot];
            if let Some(direction) = wish {
                let axes = kind.steer.unwrap_or(Vec2::ONE);
                let change = (direction * entity[Dial::MoveSpeed] - entity.velocity) * axes;
                entity.velocity +=
                    if entity[Dial::Agility] > 0.0 { change * (entity[Dial::Agility] * dt).min(1.0) } else { change };
            } else if !kind.patrol.is_empty() {
                patrol(entity, &kind.patrol, dt);
            }
            entity.velocity += gravity * entity[Dial::GravityScale];
            if kind.jump_button != 0 {
                jump_or_fall(entity, self.pressed & kind.jump_button != 0, gravity);
            }
            govern_speed(entity, dt);
            entity.from = entity.position;
            if !rapier_moves_it {
                entity.angle_degrees += entity[Dial::Spin] * dt;
            }
            self.bounds[slot] = if kind.response.is_some() {
                // It may bounce in any direction.
                Aabb::around(entity.position, entity.reach() + entity.velocity.abs().element_sum() * dt)
            } else {
                entity.position += entity.velocity * dt;
                keep_inside(entity, kind);
                entity.aabb()
            };
            if entity[Dial::Lifetime] > 0.0
                && f64::from(self.tick + 1 - entity.born) * dt >= entity[Dial::Lifetime] - dt / 2.0
            {
                let expired = entity.id;
                self.destroy(expired);
            }
            self.watch_arena(rules, kind, slot);
        }
        self.groups[id].invalidate();
    }

    #[inline]
    fn watch_arena(&mut self, rules: &Rules, kind: &Kind, slot: usize) {
        let entity = &mut self.entities[slot];
        let Some(arena) = rules.arena else { return };
        let outside = (entity.position.abs() - entity.reach()).cmpgt(arena).any();
        if outside && !entity.outside_arena && entity.alive {
            if kind.on_leave.is_some() {
                self.events.push(Event::Left(entity.id));
            } else if kind.response.is_some() || kind.steer.is_some() {
                self.escapes += 1;
            }
        }
        entity.outside_arena = outside;
    }

    fn separate(&mut self, kind: KindId) {
        let mut found = Slots::new();
        let mut pushes = Vec::with_capacity(self.groups[kind].members.len());
        for &slot in &self.groups[kind].members {
            let entity = &self.entities[slot as usize];
            found.clear();
            self.candidates(kind, &self.bounds[slot as usize], &mut found);
            let mut push = Vec2::ZERO;
            for &other in found.iter().filter(|other| **other != slot).take(MAX_NEIGHBOURS) {
                let neighbour = &self.entities[other as usize];
                let (away, distance) = (entity.position - neighbour.position).normalize_and_length();
                let away = if distance > 0.0 { away } else { Vec2::X * if slot < other { 1.0 } else { -1.0 } };
                push += away * (entity.reach().x + neighbour.reach().x - distance).max(0.0) * 0.4;
            }
            pushes.push(push);
        }
        for (&slot, push) in self.groups[kind].members.iter().zip(pushes) {
            self.entities[slot as usize].position += push;
        }
    }
}

/// 1 if gravity pulls an entity down or not at all, and -1 if it pulls it up.
#[inline]
pub(super) fn up(entity: &Entity, gravity: Vec2) -> f64 {
    if gravity.y * entity[Dial::GravityScale] > 0.0 { -1.0 } else { 1.0 }
}

/// `gravity` is this tick's, which has been added already.
#[inline]
fn jump_or_fall(entity: &mut Entity, jumps: bool, gravity: Vec2) {
    let up = up(entity, gravity);
    if std::mem::take(&mut entity.grounded) && jumps {
        entity.velocity.y = entity[Dial::JumpSpeed] * up + gravity.y * entity[Dial::GravityScale];
    }
    entity.velocity.y = (entity.velocity.y * up).max(-entity[Dial::FallSpeed]) * up;
}

fn patrol(entity: &mut Entity, route: &[Vec2], dt: f64) {
    let gap = route[entity.waypoint as usize] - entity.position;
    if gap.length() <= entity[Dial::MoveSpeed] * dt {
        entity.velocity = gap / dt;
        entity.waypoint = (entity.waypoint + 1) % route.len() as u32;
    } else {
        entity.velocity = gap.normalize_or_zero() * entity[Dial::MoveSpeed];
    }
}

#[inline]
fn govern_speed(entity: &mut Entity, dt: f64) {
    if entity[Dial::Drag] > 0.0 {
        entity.velocity /= 1.0 + entity[Dial::Drag] * dt;
    }
    let fixed = entity[Dial::FixedSpeed];
    if fixed > 0.0 && (entity.velocity.length_squared() - fixed * fixed).abs() > 1e-9 {
        entity.velocity = entity.velocity.normalize_or_zero() * fixed;
    }
    let limit = entity[Dial::MaxSpeed].max(0.0);
    if entity.velocity.length_squared() > limit * limit {
        entity.velocity = entity.velocity.normalize_or_zero() * limit;
    }
}

#[inline]
pub(super) fn keep_inside(entity: &mut Entity, kind: &Kind) {
    if let Some([min, max]) = kind.limit {
        let inside = entity.position.max(min).min(max);
        entity.velocity = Vec2::select(inside.cmpeq(entity.position), entity.velocity, Vec2::ZERO);
        entity.position = inside;
    }
}
