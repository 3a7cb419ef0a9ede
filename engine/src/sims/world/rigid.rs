//! Rigid-body physics on rapier. The world's entities stay the truth, and rapier mirrors the movers and
//! whatever they have come near, so a large level costs no more than a small one.

use std::cell::RefCell;

use rapier2d_f64::prelude::*;

use super::behaviours::keep_inside;
use super::broad::{self, Slots};
use super::{Dial, Entity, EntityId, KindSet, Response, Rules, Vec2, World};

/// Surfaces closer than this are touching.
const TOUCH_DISTANCE: f64 = 0.01;
/// Rapier takes over this far from a blocker, so that it sees every contact begin and end.
const APPROACH: f64 = 0.06;
/// A tick with more impacts of fast bodies than this loses the rest of its travel.
const MAX_SUBSTEP_COUNT: usize = 64;
/// A substep that only resolves an impact moves the two this much closer.
const IMPACT_DEPTH: f64 = 0.001;

#[derive(Clone, Default)]
pub(super) struct Rigid {
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    /// By slot.
    mirrors: Vec<Option<Mirror>>,
    /// Slots whose mirrors are out of date.
    stale: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Mirror {
    id: EntityId,
    collider: ColliderHandle,
    /// Scenery that has never moved has no body.
    body: Option<RigidBodyHandle>,
    half: Vec2,
}

/// Buffers, and the parts of rapier that the world does not use. None of it is state.
#[derive(Default)]
struct Scratch {
    pipeline: PhysicsPipeline,
    ccd: CCDSolver,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

impl Rigid {
    fn has(&self, slot: u32) -> bool {
        matches!(self.mirrors.get(slot as usize), Some(Some(_)))
    }

    pub fn changed(&mut self, slot: u32) {
        if self.has(slot) && !self.stale.contains(&slot) {
            self.stale.push(slot);
        }
    }

    /// Adds, removes or updates the mirror of one entity.
    fn mirror(&mut self, entity: &Entity, rules: &Rules, moves: bool, scratch: &mut Scratch) {
        let slot = entity.id.slot as usize;
        self.mirrors.resize(self.mirrors.len().max(slot + 1), None);
        let kind = &rules.kinds[entity.kind];
        let partners = (0..rules.kinds.len())
            .filter(|other| kind.blockers.has(*other) || rules.kinds[*other].blockers.has(entity.kind));
        let partners: KindSet = partners.collect();
        if let Some(old) =
            self.mirrors[slot].take_if(|old| old.id != entity.id || !entity.alive || old.body.is_some() != moves)
        {
            let Scratch { impulse_joints, multibody_joints, soft_bodies, .. } = scratch;
            match old.body {
                Some(body) => drop(self.bodies.remove(
                    body,
                    &mut self.islands,
                    &mut self.colliders,
                    impulse_joints,
                    multibody_joints,
                    soft_bodies,
                    true,
                )),
                None => {
                    drop(self.colliders.remove(old.collider, &mut self.islands, &mut self.bodies, soft_bodies, false))
                }
            }
        }
        if !entity.alive || (partners == KindSet::default() && kind.response.is_none()) {
            return;
        }
        let dynamic = kind.response.is_some();
        let mirror = self.mirrors[slot].get_or_insert_with(|| {
            // The mover's friction and bounciness decide a contact.
            let rule = if dynamic { CoefficientCombineRule::Max } else { CoefficientCombineRule::Average };
            let collider = ColliderBuilder::new(entity.shape.shared())
                .friction(0.0)
                .friction_combine_rule(rule)
                .restitution_combine_rule(rule)
                .user_data(slot as u128);
            // Rapier's sweep against moving bodies is left off: it stops a ball behind where the wall that hit it ends up.
            let body = if dynamic { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::kinematic_velocity_based() };
            let body = moves.then(|| self.bodies.insert(body.can_sleep(false).allow_fast_rotation(true)));
            let collider = match body {
                Some(body) => self.colliders.insert_with_parent(collider, body, &mut self.bodies),
                None => self.colliders.insert(collider),
            };
            Mirror { id: entity.id, collider, body, half: entity.shape.half() }
        });
        let collider = &mut self.colliders[mirror.collider];
        if std::mem::replace(&mut mirror.half, entity.shape.half()) != entity.shape.half() {
            collider.set_shape(entity.shape.shared());
        }
        let filter = Group::from_bits_retain(if entity.ghost { 0 } else { partners.0 });
        collider.set_collision_groups(
            InteractionGroups::all().with_memberships(Group::from_bits_retain(1 << entity.kind)).with_filter(filter),
        );
        if dynamic {
            collider.set_friction(entity[Dial::Friction].clamp(0.0, 100.0));
            collider.set_restitution(if kind.response == Some(Response::Bounce) {
                entity[Dial::Bounciness].clamp(0.0, 1.0)
            } else {
                0.0
            });
        }
        if mirror.body.is_none() {
            collider.set_position(entity.pose_at(entity.position));
        }
    }
}

/// Where `entity` is at `time`, which is the share of the tick that rapier has stepped, and its travel in a whole tick.
fn locate_body(entity: &Entity, rules: &Rules, time: f64) -> (Vec2, Vec2) {
    match rules.kinds[entity.kind].response {
        Some(_) => (entity.position, entity.velocity * rules.step_secs),
        None => (entity.from + (entity.position - entity.from) * time, entity.position - entity.from),
    }
}

impl World {
    pub(super) fn step_rigid(&mut self, rules: &Rules) {
        let dt = rules.step_secs;
        let mut found = Slots::new();
        let mut close = false;
        for kind in rules.blocked {
            for &slot in &self.groups[kind].members {
                let entity = &self.entities[slot as usize];
                let speed = (entity.velocity + self.gravity * entity[Dial::GravityScale] * dt).length();
                self.bounds[slot as usize] =
                    broad::Aabb::around(entity.position, entity.reach() + speed * dt + APPROACH);
            }
            self.groups[kind].invalidate();
        }
        for kind in rules.blocked {
            for &slot in &self.groups[kind].members {
                let entity = &self.entities[slot as usize];
                let fall = self.gravity * entity[Dial::GravityScale] * dt;
                let end = entity.position + (entity.velocity + fall) * dt;
                let path = broad::Aabb::swept(entity.position, end, entity.reach() + APPROACH);
                self.blockers(&rules.kinds[kind], slot, &path, &mut found);
                close |= !found.is_empty();
            }
        }
        if close {
            return SCRATCH.with_borrow_mut(|scratch| self.collide(rules, scratch));
        }
        // With nothing to hit, flight is a formula, and a step of rapier would cost twenty times as much.
        for kind in rules.blocked {
            for &slot in &self.groups[kind].members {
                let entity = &mut self.entities[slot as usize];
                entity.velocity += self.gravity * entity[Dial::GravityScale] * dt;
                entity.position += entity.velocity * dt;
                entity.angle_degrees += entity[Dial::Spin] * dt;
                keep_inside(entity, &rules.kinds[kind]);
            }
        }
    }

    fn collide(&mut self, rules: &Rules, scratch: &mut Scratch) {
        let dt = rules.step_secs;
        let mut rigid = self.rigid.take().unwrap_or_else(|| {
            Box::new(Rigid {
                broad_phase: BroadPhaseBvh::with_optimization_strategy(BvhOptimizationStrategy::None),
                ..Rigid::default()
            })
        });
        // Rapier sweeps a body only against fixed ones, so a tick is split at each impact of a fast pair.
        let mut time = 0.0;
        for substep in 0..MAX_SUBSTEP_COUNT {
            let share = self.find_next_impact(rules, time).unwrap_or(f64::INFINITY).min(1.0 - time);
            self.mirror_bodies(rules, &mut rigid, scratch, time);
            self.step_rapier(&mut rigid, scratch, share * dt);
            let is_last = share >= 1.0 - time || substep + 1 == MAX_SUBSTEP_COUNT;
            time += share;
            for kind in rules.blocked {
                for member in 0..self.groups[kind].members.len() {
                    let slot = self.groups[kind].members[member];
                    self.read_back(rules, &rigid, slot);
                    if !is_last {
                        let entity = &self.entities[slot as usize];
                        let reach = entity.reach() + entity.velocity.length() * dt * (1.0 - time) + APPROACH;
                        self.bounds[slot as usize] =
                            self.bounds[slot as usize].union(broad::Aabb::around(entity.position, reach));
                        self.contacts.bend(slot, time, entity.position);
                        self.groups[kind].invalidate();
                    }
                }
            }
            if is_last {
                break;
            }
        }
        self.rigid = Some(rigid);
    }

    /// The share of a tick from `time` until two bodies meet that could pass through each other within one.
    fn find_next_impact(&self, rules: &Rules, time: f64) -> Option<f64> {
        let (mut found, mut earliest) = (Slots::new(), None::<f64>);
        for entity in rules.blocked.flat_map(|kind| self.all(kind)) {
            let (position, travel) = locate_body(entity, rules, time);
            self.blockers(&rules.kinds[entity.kind], entity.id.slot, &self.bounds[entity.id.slot as usize], &mut found);
            for other in found.iter().map(|slot| &self.entities[*slot as usize]) {
                let (other_position, other_travel) = locate_body(other, rules, time);
                let closing = travel - other_travel;
                if closing.length() <= entity.shape.half().min_element() + other.shape.half().min_element() {
                    continue;
                }
                let hit =
                    entity.moving(position, travel).sweep(&other.moving(other_position, other_travel), 1.0 - time);
                // Two that only graze need no substep.
                if let Some((delay, normal)) = hit.filter(|(_, normal)| -closing.dot(*normal) > APPROACH) {
                    let share = delay - IMPACT_DEPTH / closing.dot(normal);
                    earliest = Some(earliest.map_or(share, |earliest| earliest.min(share)));
                }
            }
        }
        earliest
    }

    /// Gives rapier the movers and all that they are near, as they are at `time`.
    fn mirror_bodies(&self, rules: &Rules, rigid: &mut Rigid, scratch: &mut Scratch, time: f64) {
        let dt = rules.step_secs;
        let (mut stale, mut found) = (std::mem::take(&mut rigid.stale), Slots::new());
        for entity in rules.blocked.flat_map(|kind| self.all(kind)) {
            let slot = entity.id.slot;
            self.blockers(&rules.kinds[entity.kind], slot, &self.bounds[slot as usize], &mut found);
            stale.extend(found.iter().chain([&slot]).filter(|slot| !rigid.has(**slot)));
        }
        for slot in stale {
            let entity = &self.entities[slot as usize];
            rigid.mirror(entity, rules, self.awake.has(entity.kind), scratch);
        }
        for entity in self.awake.flat_map(|kind| self.all(kind)) {
            if let Some(Some(Mirror { body: Some(body), .. })) = rigid.mirrors.get(entity.id.slot as usize) {
                let body = &mut rigid.bodies[*body];
                body.set_position(
                    Pose::from_parts(
                        locate_body(entity, rules, time).0,
                        Rotation::new(entity.angle_degrees.to_radians()),
                    ),
                    false,
                );
                if body.is_dynamic() {
                    body.set_linvel(entity.velocity, false);
                    body.set_angvel(entity[Dial::Spin].to_radians(), false);
                    body.set_gravity_scale(entity[Dial::GravityScale], false);
                } else {
                    body.set_linvel((entity.position - entity.from) / dt, false);
                }
            }
        }
    }

    fn step_rapier(&self, rigid: &mut Rigid, scratch: &mut Scratch, duration_secs: f64) {
        // One solver pass integrates exactly as free flight does, and is enough without tall stacks.
        let parameters = IntegrationParameters {
            dt: duration_secs,
            num_solver_iterations: 1,
            normalized_max_linear_velocity: f64::MAX,
            ..IntegrationParameters::default()
        };
        let Rigid { islands, broad_phase, narrow_phase, bodies, colliders, .. } = rigid;
        let Scratch { pipeline, ccd, impulse_joints, multibody_joints, soft_bodies } = scratch;
        pipeline.step(
            self.gravity,
            &parameters,
            islands,
            broad_phase,
            narrow_phase,
            bodies,
            colliders,
            impulse_joints,
            multibody_joints,
            soft_bodies,
            ccd,
            &(),
            &(),
        );
    }

    fn read_back(&mut self, rules: &Rules, rigid: &Rigid, slot: u32) {
        let Some(Some(Mirror { collider, body: Some(body), .. })) = rigid.mirrors.get(slot as usize).copied() else {
            return;
        };
        let (body, entity) = (&rigid.bodies[body], &mut self.entities[slot as usize]);
        entity.position = body.translation();
        entity.velocity = body.linvel();
        entity.angle_degrees = body.rotation().angle().to_degrees();
        entity.dials[Dial::Spin as usize] = body.angvel().to_degrees();
        keep_inside(entity, &rules.kinds[entity.kind]);
        for pair in rigid.narrow_phase.contact_pairs_with(collider) {
            let Some((_, contact)) = pair.find_deepest_contact() else { continue };
            if contact.dist <= TOUCH_DISTANCE || pair.total_impulse_magnitude() > 0.0 {
                let other = if pair.collider1 == collider { pair.collider2 } else { pair.collider1 };
                self.touch(rules, slot, rigid.colliders[other].user_data as u32);
            }
        }
    }
}
