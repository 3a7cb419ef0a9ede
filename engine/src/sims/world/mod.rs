//! A 2D world of entities. Rust runs its ticks, and it reports events for a script to answer.
//!
//! It knows nothing of Rhai, and a snapshot of it is a clone.

mod behaviours;
mod broad;
mod contacts;
mod coupled;
mod draw;
mod entity;
mod field;
mod grid;
mod markers;
mod motion;
mod names;
mod narrow;
mod pose;
mod rigid;
mod rules;
mod shape;

use std::sync::Arc;

pub use parry2d_f64::math::Vector as Vec2;

pub(crate) use contacts::Event;
pub(crate) use entity::{Dial, Entity, EntityId, Value};
pub(crate) use field::{FieldKey, Native};
pub(crate) use pose::{Pose, Rounder};
pub(crate) use rules::{Chase, ContactRule, HudPart, Kind, KindId, KindSet, Physics, Response, Rules};
pub(crate) use shape::Shape;

use crate::game::Input;
use crate::{Problem, Result};

/// The most entities that can exist at once.
pub const MAX_ENTITIES: usize = 20_000;

#[derive(Clone, Default)]
pub(crate) struct World {
    pub rules: Arc<Rules>,
    pub tick: u32,
    pub input: Input,
    /// The buttons that went down in this tick.
    pub pressed: u32,
    pub gravity: Vec2,
    /// The entity that the player is, for bots and metrics.
    pub avatar: Option<EntityId>,
    /// The entity that the view is centred on.
    pub camera: Option<EntityId>,
    /// What happened in the last step, in order.
    pub events: Vec<Event>,
    /// Times that something left the arena with no rule for it.
    pub escapes: u32,
    /// Slots, live and free.
    entities: Vec<Entity>,
    free: Vec<u32>,
    /// Destroyed since the last [`Self::reap`].
    doomed: Vec<u32>,
    /// By kind.
    groups: Vec<broad::Group>,
    /// The kinds with a member that can move or expire. The others cost nothing in a tick.
    awake: KindSet,
    /// By slot: a box that holds the entity throughout this tick.
    bounds: Vec<broad::Aabb>,
    contacts: contacts::Contacts,
    rigid: Option<Box<rigid::Rigid>>,
    /// Only kept while someone is watching.
    bursts: Option<Vec<draw::Burst>>,
    /// The same.
    lens: Option<draw::Lens>,
    /// The same.
    markers: Vec<markers::Marker>,
    /// An earlier copy that differs only in the kinds that are awake. Any other change drops it.
    scenery: Option<Arc<pose::Scenery>>,
}

impl World {
    pub fn add_kind(&mut self, kind: Kind) -> Result<KindId> {
        let id = Arc::make_mut(&mut self.rules).add_kind(kind)?;
        self.groups.push(broad::Group::default());
        Ok(id)
    }

    pub fn spawn(&mut self, kind: KindId) -> Result<EntityId> {
        if self.entities.len() - self.free.len() >= MAX_ENTITIES {
            return Err(Problem::new(format!("the game has reached the limit of {MAX_ENTITIES} entities"))
                .help("destroy what is no longer needed, or give it a `lifetime`"));
        }
        let rules = &self.rules.kinds[kind];
        self.groups[kind].spawned += 1;
        let mut entity =
            Entity { born: self.tick, serial: self.groups[kind].spawned, alive: true, ..rules.template.clone() };
        match self.free.pop() {
            Some(slot) => {
                entity.id = EntityId { slot, generation: self.entities[slot as usize].id.generation + 1 };
                self.entities[slot as usize] = entity;
                self.joined(slot)
            }
            None => {
                entity.id = EntityId { slot: self.entities.len() as u32, generation: 0 };
                self.bounds.push(entity.aabb());
                self.entities.push(entity);
                self.joined(self.entities.len() as u32 - 1)
            }
        }
    }

    fn joined(&mut self, slot: u32) -> Result<EntityId> {
        let Entity { id, kind, .. } = self.entities[slot as usize];
        self.groups[kind].members.push(slot);
        self.scenery = None;
        if self.rules.kinds[kind].steer.is_some() && self.avatar.is_none_or(|avatar| !self.is_alive(avatar)) {
            self.avatar = Some(id);
        }
        self.placed(id);
        Ok(id)
    }

    /// Tells the broad phase and the physics that something other than a step moved or resized an entity.
    fn placed(&mut self, id: EntityId) {
        let entity = &mut self.entities[id.slot as usize];
        entity.from = entity.position;
        self.bounds[id.slot as usize] = entity.aabb();
        self.groups[entity.kind].invalidate();
        self.nudged(id);
    }

    /// Tells the step that something about how an entity moves has changed.
    fn nudged(&mut self, id: EntityId) {
        let entity = &self.entities[id.slot as usize];
        self.scenery.take_if(|_| !self.awake.has(entity.kind));
        if entity.is_restless() || self.rules.kinds[entity.kind].has_behaviour() {
            self.awake.insert(entity.kind);
        }
        if let Some(rigid) = &mut self.rigid {
            rigid.changed(id.slot);
        }
    }

    /// The entity stays readable until the end of the tick.
    pub fn destroy(&mut self, id: EntityId) {
        if self.is_alive(id) {
            self.entities[id.slot as usize].alive = false;
            self.doomed.push(id.slot);
            self.scenery = None;
            self.burst(id);
        }
    }

    /// Destroys, with no sparks, what stands still and is wholly left of `x`.
    pub fn clear_left_of(&mut self, x: f64) {
        let is_behind =
            |entity: &&Entity| entity.alive && !self.awake.has(entity.kind) && entity.position.x + entity.reach().x < x;
        let (behind, bursts) =
            (Vec::from_iter(self.entities.iter().filter(is_behind).map(|entity| entity.id)), self.bursts.take());
        behind.into_iter().for_each(|id| self.destroy(id));
        self.bursts = bursts;
    }

    /// Frees what was destroyed. Call it at the end of a tick.
    pub fn reap(&mut self) {
        if self.doomed.is_empty() {
            return;
        }
        let kinds: KindSet = self.doomed.iter().map(|slot| self.entities[*slot as usize].kind).collect();
        for kind in kinds {
            self.groups[kind].members.retain(|slot| self.entities[*slot as usize].alive);
        }
        for slot in self.doomed.drain(..) {
            self.entities[slot as usize].id.generation += 1;
            self.free.push(slot);
            self.rigid.iter_mut().for_each(|rigid| rigid.changed(slot));
        }
    }

    /// Nothing if it was destroyed in an earlier tick.
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(id.slot as usize).filter(|entity| entity.id == id)
    }

    pub fn is_alive(&self, id: EntityId) -> bool {
        self.entity(id).is_some_and(|entity| entity.alive)
    }

    /// The live entities of a kind, oldest first.
    pub fn all(&self, kind: KindId) -> impl Iterator<Item = &Entity> {
        self.groups[kind].members.iter().map(|slot| &self.entities[*slot as usize]).filter(|entity| entity.alive)
    }

    /// Whether it stands still, and is of a kind that has no way of moving.
    pub fn is_stationary(&self, entity: &Entity) -> bool {
        !entity.is_restless() && !self.rules.kinds[entity.kind].has_behaviour()
    }

    pub fn count(&self, kind: KindId) -> usize {
        self.groups[kind].members.len()
            - self.doomed.iter().filter(|slot| self.entities[**slot as usize].kind == kind).count()
    }

    /// With those that have been destroyed.
    pub fn count_spawned(&self, kind: KindId) -> u32 {
        self.groups[kind].spawned
    }

    pub fn population(&self) -> usize {
        self.entities.len() - self.free.len() - self.doomed.len()
    }

    /// The live entity of these kinds whose centre is closest to `point`.
    #[inline]
    pub fn nearest(&self, kinds: KindSet, point: Vec2, except: Option<EntityId>) -> Option<&Entity> {
        let mut each = kinds;
        if let (Some(kind), None) = (each.next(), each.next())
            && let [only] = self.groups[kind].members[..]
        {
            return Some(&self.entities[only as usize]).filter(|only| only.alive && Some(only.id) != except);
        }
        self.nearest_of_many(kinds, point, except)
    }

    fn nearest_of_many(&self, kinds: KindSet, point: Vec2, except: Option<EntityId>) -> Option<&Entity> {
        let mut best = (f64::INFINITY, None);
        for kind in kinds {
            for entity in self.all(kind) {
                let distance = entity.position.distance_squared(point);
                if distance < best.0 && Some(entity.id) != except {
                    best = (distance, Some(entity));
                }
            }
        }
        best.1
    }

    /// Moves everything by one tick, and fills [`Self::events`].
    pub fn step(&mut self, rules: &Rules) -> Result<()> {
        self.events.clear();
        for kind in self.awake {
            self.behave(rules, kind);
        }
        match rules.physics {
            Physics::Arcade => {
                for kind in self.awake.and(rules.blocked).without(rules.coupled) {
                    self.move_blocked(rules, kind);
                }
                if rules.coupled != KindSet::default() {
                    self.move_coupled(rules);
                }
            }
            Physics::Rigid => {
                self.scenery = None;
                self.step_rigid(rules)
            }
        }
        self.find_contacts(rules)?;
        self.tick += 1;
        self.glide(rules.step_secs);
        Ok(())
    }
}
