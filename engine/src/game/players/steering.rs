//! The steering player: `follow`, `seek`, `avoid`, `centre` and `press`.

use super::backend::{Backend, Decision, Scalar, Vector};
use super::controller::{ControlContext, NameResolver, clamp_components, is_period_start};
use super::{Attraction, Steering};
use crate::Result;

/// Nothing pushes harder than it would from this many units away.
const MIN_GAP: f64 = 0.05;
/// Stands in for a divisor of zero, which GDScript refuses.
const MIN_DIVISOR: f64 = 1e-30;

/// [`Steering`] with its names resolved.
#[derive(Debug)]
pub(super) struct SteeringBehaviors<K> {
    follow: Option<FollowTerm<K>>,
    seek: Vec<AttractionTerm<K>>,
    avoid: Vec<AttractionTerm<K>>,
    centre_weight: f64,
    press: Vec<PressTerm<K>>,
}

#[derive(Debug)]
struct FollowTerm<K> {
    kinds: K,
    axis_mask: [f64; 2],
}

#[derive(Debug)]
struct AttractionTerm<K> {
    kinds: K,
    within: f64,
    weight: f64,
    look_ahead_secs: f64,
}

#[derive(Debug)]
struct PressTerm<K> {
    bit: u32,
    /// Each set of kinds with its distance. Any of them causes the press.
    conditions: Vec<(K, f64)>,
}

/// How entities push the avatar away.
#[derive(Clone, Copy)]
pub(super) struct Repulsion {
    /// The largest gap between edges at which an entity pushes.
    pub within: f64,
    pub weight: f64,
    pub look_ahead_secs: f64,
    /// The gap at which the push is `weight`.
    pub unit: f64,
}

impl<K> SteeringBehaviors<K> {
    pub fn compile(steering: &Steering, names: &impl NameResolver<Kinds = K>) -> Result<Self> {
        let compile_attraction = |&Attraction { ref kinds, within, weight, look_ahead_secs }: &Attraction| {
            Ok(AttractionTerm { kinds: names.resolve_kinds(kinds)?, within, weight, look_ahead_secs })
        };
        let follow = match &steering.follow {
            Some(follow) => {
                Some(FollowTerm { kinds: names.resolve_kinds(&follow.kinds)?, axis_mask: follow.axes.mask() })
            }
            None => None,
        };
        let mut press: Vec<PressTerm<K>> = vec![];
        for rule in &steering.press {
            let bit = names.resolve_button(&rule.button)?;
            let condition = (names.resolve_kinds(&rule.near)?, rule.within);
            match press.iter_mut().find(|term| term.bit == bit) {
                Some(term) => term.conditions.push(condition),
                None => press.push(PressTerm { bit, conditions: vec![condition] }),
            }
        }
        Ok(Self {
            follow,
            seek: steering.seek.iter().map(compile_attraction).collect::<Result<_>>()?,
            avoid: steering.avoid.iter().map(compile_attraction).collect::<Result<_>>()?,
            centre_weight: steering.centre,
            press,
        })
    }

    #[inline]
    pub fn decide<B: Backend<Kinds = K>>(
        &self,
        backend: &B,
        context: &ControlContext,
        think_ticks: u32,
        error: Option<Vector<B::Number>>,
    ) -> Decision<B::Number> {
        let direction = backend.with_avatar(|avatar| self.compute_direction(backend, context, avatar, error));
        let buttons = if self.press.is_empty() {
            backend.constant(0.0)
        } else {
            // A tap needs a release between presses.
            let is_due = is_period_start(backend, 2 * think_ticks, think_ticks);
            backend.run_if(is_due, || backend.with_avatar(|avatar| self.compute_buttons(backend, avatar))).x
        };
        Decision { direction, buttons, pointer: None }
    }

    /// The mask is the result's `x`.
    fn compute_buttons<B: Backend<Kinds = K>>(&self, backend: &B, avatar: B::Entity) -> Vector<B::Number> {
        let (zero, position) = (backend.constant(0.0), backend.get_position(avatar));
        let mut mask = zero;
        for term in &self.press {
            let tests = term.conditions.iter().map(|(kinds, within)| backend.is_any_within(kinds, position, *within));
            mask = mask + tests.fold(zero, Scalar::max) * backend.constant(term.bit.into());
        }
        Vector { x: mask, y: zero }
    }

    #[inline]
    fn compute_direction<B: Backend<Kinds = K>>(
        &self,
        backend: &B,
        context: &ControlContext,
        avatar: B::Entity,
        error: Option<Vector<B::Number>>,
    ) -> Vector<B::Number> {
        let position = backend.get_position(avatar);
        let mut sum = backend.constant_vector([0.0; 2]);
        for seek in &self.seek {
            sum = sum
                + backend.with_nearest(&seek.kinds, position, |target| {
                    let distance = (backend.get_position(target) - position).length();
                    backend.run_if(distance.is_at_most(backend.constant(seek.within)), || {
                        let gap = predict_position(backend, target, seek.look_ahead_secs) - position;
                        normalize(backend, gap).scale(backend.constant(seek.weight))
                    })
                });
        }
        for &AttractionTerm { ref kinds, within, weight, look_ahead_secs } in &self.avoid {
            let repulsion = Repulsion { within, weight, look_ahead_secs, unit: context.unit };
            sum = backend.sum_over(kinds, sum, |threat| repulsion.compute_push(backend, avatar, threat));
        }
        if self.centre_weight != 0.0 {
            let offset = position - backend.constant_vector(context.arena_centre);
            let half_size = backend.constant_vector(context.arena_half_size);
            let share = Vector { x: offset.x / half_size.x, y: offset.y / half_size.y };
            sum = sum - share.scale(backend.constant(self.centre_weight));
        }
        let has_terms = !self.seek.is_empty() || !self.avoid.is_empty() || self.centre_weight != 0.0;
        if let Some(error) = error.filter(|_| has_terms) {
            sum = sum.bind();
            sum = sum + error.scale(sum.length());
        }
        if let Some(follow) = &self.follow {
            sum = sum
                + backend.with_nearest(&follow.kinds, position, |target| {
                    let exact = backend.get_position(target);
                    let aim = error.map_or(exact, |error| exact + error.multiply(backend.get_half_size(avatar)));
                    let stride = backend.get_stride(avatar).max(backend.constant(1e-9)).bind();
                    // Without allowing for the moves that are on their way, a slow player would overshoot for ever.
                    let steps = (aim - position).map(|gap| gap / stride) - backend.get_pending_direction();
                    clamp_components(backend, steps.multiply(backend.constant_vector(follow.axis_mask)))
                });
        }
        limit_length(backend, sum)
    }
}

impl Repulsion {
    /// A push away from the nearest point of `threat`'s coming path, by the inverse square of the gap.
    #[inline]
    pub fn compute_push<B: Backend>(&self, backend: &B, avatar: B::Entity, threat: B::Entity) -> Vector<B::Number> {
        let offset = (backend.get_position(avatar) - backend.get_position(threat)).bind();
        let radii = (backend.get_half_size(avatar).x + backend.get_half_size(threat).x).bind();
        let reach = (backend.constant(self.within) + radii).bind();
        backend.run_if(offset.dot(offset).is_at_most(reach * reach), || {
            let (zero, mut away) = (backend.constant(0.0), offset);
            if self.look_ahead_secs > 0.0 {
                let velocity = backend.get_velocity(threat);
                let closest_secs = away.dot(velocity) / velocity.dot(velocity).max(backend.constant(MIN_DIVISOR));
                away =
                    (away - velocity.scale(closest_secs.max(zero).min(backend.constant(self.look_ahead_secs)))).bind();
            }
            let distance = away.length().bind();
            let direction = away.scale(backend.constant(1.0) / distance.max(backend.constant(MIN_DIVISOR)));
            let direction = Vector { x: direction.x + distance.is_at_most(zero), y: direction.y };
            let gap = ((distance - radii) / backend.constant(self.unit)).max(backend.constant(MIN_GAP)).bind();
            direction.scale(backend.constant(self.weight)).map(|push| push / (gap * gap))
        })
    }
}

/// Where `entity` will be in `lead_secs`.
#[inline]
pub(super) fn predict_position<B: Backend>(backend: &B, entity: B::Entity, lead_secs: f64) -> Vector<B::Number> {
    let position = backend.get_position(entity);
    if lead_secs == 0.0 { position } else { position + backend.get_velocity(entity).scale(backend.constant(lead_secs)) }
}

/// The zero vector stays zero.
#[inline]
pub(super) fn normalize<B: Backend>(backend: &B, vector: Vector<B::Number>) -> Vector<B::Number> {
    let vector = vector.bind();
    vector.scale(backend.constant(1.0) / vector.length().max(backend.constant(MIN_DIVISOR)))
}

/// Shortens `vector` to a length of 1 if it is longer.
#[inline]
pub(super) fn limit_length<B: Backend>(backend: &B, vector: Vector<B::Number>) -> Vector<B::Number> {
    let vector = vector.bind();
    let divisor = vector.dot(vector).max(backend.constant(1.0)).sqrt().bind();
    vector.map(|component| component / divisor)
}
