//! Snapshots that cost only as much as what moves. The scenery is shared between them until something changes it.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::broad::Aabb;
use super::contacts::Pair;
use super::{Dial, Entity, EntityId, Value, Vec2, World};
use crate::game::{Grain, Input};

/// A whole world, with a digest of the entities in it that stay as they are. The lock lets snapshots change threads.
pub(crate) struct Scenery(Mutex<World>, u64);

pub(crate) struct Pose {
    scenery: Arc<Scenery>,
    movers: SmallVec<(Entity, Aabb), 1>,
    touching: SmallVec<(Pair, u32), 2>,
    tick: u32,
    input: Input,
    gravity: Vec2,
    roles: [Option<EntityId>; 2],
}

/// Rounds what goes into a key.
pub(crate) struct Rounder {
    pub hasher: FxHasher,
    per_unit: f64,
}

impl Rounder {
    fn exact() -> Self {
        Self { hasher: FxHasher::default(), per_unit: 1e6 }
    }

    pub fn number(&mut self, number: f64) {
        ((number * self.per_unit + 0.5).floor() as i64).hash(&mut self.hasher);
    }

    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Number(number) => self.number(*number),
            Value::Vector(vector) => vector.to_array().into_iter().for_each(|part| self.number(part)),
            Value::Bool(on) => on.hash(&mut self.hasher),
            Value::Text(text) => text.hash(&mut self.hasher),
            Value::Entity(id) => id.hash(&mut self.hasher),
        }
    }

    /// Only the parts of its velocity that are 1 in `speeds` count.
    fn entity(&mut self, entity: &Entity, speeds: Vec2, tick: u32) {
        let (place, velocity, half) = (entity.position, entity.velocity * speeds / 4.0, entity.shape.half());
        [place.x, place.y, velocity.x, velocity.y, half.x, half.y, entity.angle_degrees]
            .into_iter()
            .for_each(|part| self.number(part));
        let age = if entity[Dial::Lifetime] > 0.0 { tick - entity.born } else { 0 };
        (entity.kind, entity.ghost, entity.grounded, entity.waypoint, age).hash(&mut self.hasher);
        entity.dials.iter().for_each(|dial| (*dial as f32).to_bits().hash(&mut self.hasher));
        entity.fields.iter().for_each(|field| self.value(field));
    }
}

impl Entity {
    /// Of all its fields, its colour too.
    pub fn digest(&self) -> u64 {
        let mut rounder = Rounder::exact();
        rounder.entity(self, Vec2::ONE, self.born);
        self.color.hash(&mut rounder.hasher);
        rounder.hasher.finish()
    }
}

impl World {
    /// Of every entity, and of the game's own `fields`.
    pub fn digest(&self, fields: &[Value]) -> u64 {
        let mut rounder = Rounder::exact();
        fields.iter().chain([&Value::Vector(self.gravity)]).for_each(|field| rounder.value(field));
        self.entities.iter().filter(|entity| entity.alive).for_each(|entity| entity.digest().hash(&mut rounder.hasher));
        rounder.hasher.finish()
    }

    fn movers(&self) -> impl Iterator<Item = &Entity> {
        self.awake.flat_map(|kind| self.all(kind))
    }

    fn scenery_digest(&self) -> u64 {
        let mut rounder = Rounder::exact();
        let still = self.entities.iter().filter(|entity| entity.alive && !self.awake.has(entity.kind));
        still.for_each(|entity| rounder.entity(entity, Vec2::ONE, entity.born));
        rounder.hasher.finish()
    }

    pub fn pose(&mut self) -> Pose {
        let scenery = self.scenery.take().unwrap_or_else(|| Scenery(self.clone().into(), self.scenery_digest()).into());
        self.scenery = Some(scenery.clone());
        Pose {
            scenery,
            movers: self.movers().map(|entity| (entity.clone(), self.bounds[entity.id.slot as usize])).collect(),
            touching: self.contacts.before[..].into(),
            tick: self.tick,
            input: self.input,
            gravity: self.gravity,
            roles: [self.avatar, self.camera],
        }
    }

    pub fn strike(&mut self, pose: &Pose) {
        if !self.scenery.as_ref().is_some_and(|own| Arc::ptr_eq(own, &pose.scenery)) {
            *self = World {
                scenery: Some(pose.scenery.clone()),
                ..pose.scenery.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
            };
        }
        for (entity, bounds) in &pose.movers {
            self.entities[entity.id.slot as usize].clone_from(entity);
            self.bounds[entity.id.slot as usize] = *bounds;
            self.groups[entity.kind].invalidate();
        }
        self.contacts.before.clear();
        self.contacts.before.extend_from_slice(&pose.touching);
        (self.tick, self.input, self.gravity, [self.avatar, self.camera]) =
            (pose.tick, pose.input, pose.gravity, pose.roles);
    }

    /// A pose may also be the only one that keeps its scenery.
    pub fn pose_bytes(&self) -> usize {
        let is_shared = self.scenery.as_ref().is_some_and(|scenery| Arc::strong_count(scenery) > 4);
        size_of::<Pose>() + size_of::<Entity>() * if is_shared { self.movers().count() } else { self.entities.len() }
    }

    /// The start of a key, which the caller adds its own state to.
    pub fn rounded(&self, grain: Grain) -> Rounder {
        let avatar = self.avatar.and_then(|id| self.entity(id));
        let width = avatar.map_or(1.0, |avatar| self.rules.kinds[avatar.kind].template.shape.half().x * 2.0);
        let mut rounder = Rounder { hasher: FxHasher::default(), per_unit: 1.0 / (width * grain.share) };
        let scenery = self.scenery.as_ref().map_or_else(|| self.scenery_digest(), |scenery| scenery.1);
        (scenery, self.input.buttons).hash(&mut rounder.hasher);
        rounder.value(&Value::Vector(self.gravity));
        for entity in self.movers() {
            let steered =
                self.rules.kinds[entity.kind].steer.filter(|_| !grain.steered_speeds && entity[Dial::Agility] <= 0.0);
            rounder.entity(entity, Vec2::ONE - steered.unwrap_or(Vec2::ZERO), self.tick);
        }
        rounder
    }
}
