//! Runs an automatic player's [`Strategy`].

use super::backend::{Backend, Decision, Scalar, Vector};
use super::controller::{
    ControlContext, NameResolver, clamp_components, draw_event, get_phase, is_period_start, load_vector, slot,
    store_vector,
};
use super::steering::{Repulsion, limit_length, normalize, predict_position};
use super::{Axes, Movement, PointerRule, Strategy, Trigger};
use crate::{Problem, Result};

/// [`Movement::Face`] stops turning when the sine of its error is below this.
const FACING_TOLERANCE: f64 = 0.12;
/// How far from the centre [`PointerRule::Aim`] puts the pointer, in pixels.
const AIM_RADIUS: f64 = 120.0;

/// A [`Strategy`] with its names resolved.
#[derive(Debug)]
pub(super) struct Policy<K> {
    strategy: Strategy<K>,
    /// The bit of each of `strategy.presses`.
    bits: Vec<u32>,
    context: ControlContext,
    think_ticks: u32,
}

impl<K> Policy<K> {
    pub fn compile(
        strategy: &Strategy,
        context: ControlContext,
        think_ticks: u32,
        names: &impl NameResolver<Kinds = K>,
    ) -> Result<Self> {
        let bits: Vec<u32> =
            strategy.presses.iter().map(|press| names.resolve_button(&press.button)).collect::<Result<_>>()?;
        let max_count = Strategy::<K>::MAX_PRESS_COUNT;
        if bits.len() > max_count || (1..bits.len()).any(|index| bits[..index].contains(&bits[index])) {
            return Err(Problem::new(format!("`presses` may have up to {max_count} rules, and one for each button")));
        }
        let strategy = strategy.resolve_kinds(|kind| names.resolve_kinds(std::slice::from_ref(kind)))?;
        Ok(Self { strategy, bits, context, think_ticks })
    }

    pub fn decide<B: Backend<Kinds = K>>(&self, backend: &B) -> Decision<B::Number> {
        let terms = self.strategy.moves.iter().map(|movement| self.compute_movement(backend, movement));
        let direction = match terms.reduce(|sum, term| sum + term) {
            Some(sum) => limit_length(backend, sum).bind(),
            None => backend.constant_vector([0.0; 2]),
        };
        let mut buttons = backend.constant(0.0);
        for (index, (press, bit)) in self.strategy.presses.iter().zip(&self.bits).enumerate() {
            let mut is_down = self.test_trigger(backend, &press.when);
            if !press.hold {
                // A tap needs a release between presses.
                let slot = slot::FIRST_PRESS + index;
                backend.store(slot, is_down * (backend.constant(1.0) - backend.load(slot)));
                is_down = backend.load(slot);
            }
            buttons = buttons + is_down * backend.constant((*bit).into());
        }
        let pointer = self.strategy.pointer.as_ref().map(|rule| self.move_pointer(backend, rule, direction));
        Decision { direction, buttons, pointer }
    }

    fn is_period_start<B: Backend>(&self, backend: &B, period_secs: f64) -> B::Number {
        is_period_start(backend, self.context.count_ticks(period_secs), self.think_ticks)
    }

    fn compute_movement<B: Backend<Kinds = K>>(&self, backend: &B, movement: &Movement<K>) -> Vector<B::Number> {
        let (zero, one) = (backend.constant(0.0), backend.constant(1.0));
        let restrict = |vector: Vector<B::Number>, axis: Axes| match axis {
            Axes::X => Vector { y: zero, ..vector },
            Axes::Y => Vector { x: zero, ..vector },
            Axes::Xy => vector,
        };
        let get_sign = |value: B::Number, dead_zone: f64| {
            let value = value.bind();
            backend.constant(dead_zone).is_less(value) - value.is_less(backend.constant(-dead_zone))
        };
        match *movement {
            Movement::Follow { ref kind, axis, offset, lead_secs, dead_zone } => {
                with_gap(backend, kind, lead_secs, |_, gap| {
                    restrict((gap + backend.constant_vector(offset)).map(|gap| get_sign(gap, dead_zone)), axis)
                })
            }
            Movement::Seek { ref kind, lead_secs, one_axis } => with_gap(backend, kind, lead_secs, |_, gap| {
                if !one_axis {
                    return normalize(backend, gap);
                }
                let is_horizontal = gap.y.abs().is_less(gap.x.abs()).bind();
                Vector { x: get_sign(gap.x, 0.0) * is_horizontal, y: get_sign(gap.y, 0.0) * (one - is_horizontal) }
            }),
            Movement::Avoid { ref kind, axis, within, lead_secs } => backend.with_avatar(|avatar| {
                let unit = (within / 2.0).max(1e-9);
                let repulsion = Repulsion { within, weight: 1.0, look_ahead_secs: lead_secs, unit };
                let push = |threat| repulsion.compute_push(backend, avatar, threat);
                restrict(backend.sum_over(kind, Vector { x: zero, y: zero }, push), axis)
            }),
            Movement::Return { point, reach } => backend.with_avatar(|avatar| {
                let gap = backend.constant_vector(point) - backend.get_position(avatar);
                gap.scale(backend.constant(1.0 / reach.max(1e-9)))
            }),
            Movement::Hold { direction } => backend.constant_vector(direction),
            Movement::Sweep { axis, period_secs } => {
                let period_ticks = self.context.count_ticks(period_secs);
                let angle = get_phase(backend, period_ticks)
                    * backend.constant(std::f64::consts::TAU / f64::from(period_ticks.max(1)));
                let angle = angle.bind();
                let y = if axis == Axes::Xy { angle.sin() } else { angle.cos() };
                restrict(Vector { x: angle.cos(), y }.map(|wave| get_sign(wave, 0.0)), axis)
            }
            Movement::Wander { period_secs } => {
                backend.run_if(self.is_period_start(backend, period_secs), || {
                    for index in slot::WANDER {
                        backend.store(index, get_sign(backend.draw_random(), 1.0 / 3.0));
                    }
                    Vector { x: zero, y: zero }
                });
                load_vector(backend, slot::WANDER)
            }
            Movement::Face { ref kind, forward_degrees, lead_secs } => {
                with_gap(backend, kind, lead_secs, |avatar, gap| {
                    let angle = (backend.constant(forward_degrees.to_radians()) - backend.get_heading(avatar)).bind();
                    let target = normalize(backend, gap).bind();
                    let clockwise_error = target.x * angle.sin() - target.y * angle.cos();
                    Vector { x: get_sign(clockwise_error, FACING_TOLERANCE), y: zero }
                })
            }
        }
    }

    fn test_trigger<B: Backend<Kinds = K>>(&self, backend: &B, trigger: &Trigger<K>) -> B::Number {
        let (zero, one) = (backend.constant(0.0), backend.constant(1.0));
        let test_avatar =
            |test: &dyn Fn(B::Entity) -> B::Number| backend.with_avatar(|avatar| Vector { x: test(avatar), y: zero }).x;
        match *trigger {
            Trigger::Always => one,
            Trigger::Periodic { period_secs, on_secs } => {
                let on_ticks = self.context.count_ticks(on_secs).max(self.think_ticks);
                is_period_start(backend, self.context.count_ticks(period_secs), on_ticks)
            }
            Trigger::Random { probability } => draw_event(backend, probability),
            Trigger::InBox { ref kind, min, max } => test_avatar(&|avatar| {
                let count_inside = |entity| {
                    let gap = (backend.get_position(entity) - backend.get_position(avatar)).bind();
                    let is_between = |value: B::Number, axis: usize| {
                        backend.constant(min[axis]).is_at_most(value) * value.is_at_most(backend.constant(max[axis]))
                    };
                    Vector { x: is_between(gap.x, 0) * is_between(gap.y, 1), y: zero }
                };
                backend.sum_over(kind, Vector { x: zero, y: zero }, count_inside).x.min(one)
            }),
            Trigger::Below { height, lead_secs } => {
                test_avatar(&|avatar| predict_position(backend, avatar, lead_secs).y.is_less(backend.constant(height)))
            }
            Trigger::BelowEntity { ref kind, offset, ahead, height, lead_secs } => test_avatar(&|avatar| {
                let point = (backend.get_position(avatar) + backend.constant_vector([ahead, -offset])).bind();
                let found = backend.with_nearest(kind, point, |entity| Vector {
                    x: one,
                    y: backend.get_position(entity).y + backend.constant(offset),
                });
                predict_position(backend, avatar, lead_secs)
                    .y
                    .is_less(found.x.select(found.y, backend.constant(height)))
            }),
            Trigger::Blocked => {
                test_avatar(&|avatar| backend.get_velocity(avatar).x.abs().is_less(backend.constant(1e-3)))
            }
        }
    }

    /// The pointer stays where it was while its rule has no target.
    fn move_pointer<B: Backend<Kinds = K>>(
        &self,
        backend: &B,
        rule: &PointerRule<K>,
        direction: Vector<B::Number>,
    ) -> Vector<B::Number> {
        let store = |point: Vector<B::Number>| {
            store_vector(backend, slot::POINTER, point.bind());
            backend.constant_vector([0.0; 2])
        };
        let store_position =
            |position, scale: f64| store(backend.project_to_window(position).scale(backend.constant(scale)));
        match *rule {
            PointerRule::Fixed { point } => store(backend.constant_vector(point)),
            PointerRule::Random { size, period_secs } => {
                backend.run_if(self.is_period_start(backend, period_secs), || {
                    let [x, y] =
                        size.map(|side| (backend.draw_random() + backend.constant(1.0)) * backend.constant(side / 2.0));
                    store(Vector { x, y })
                })
            }
            PointerRule::Track { ref kind, offset, lead_secs, scale } => {
                // A game that is played by pointing may have no avatar.
                let origin = backend.with_avatar(|avatar| backend.get_position(avatar));
                backend.with_nearest(kind, origin, |target| {
                    store_position(
                        predict_position(backend, target, lead_secs) + backend.constant_vector(offset),
                        scale,
                    )
                })
            }
            PointerRule::Aim { ref kind, centre, lead_secs } => with_gap(backend, kind, lead_secs, |_, gap| {
                let offset = normalize(backend, gap).multiply(backend.constant_vector([AIM_RADIUS, -AIM_RADIUS]));
                store(backend.constant_vector(centre) + offset)
            }),
            PointerRule::Lead { reach, scale } => backend.with_avatar(|avatar| {
                let step = clamp_components(backend, direction).scale(backend.constant(reach));
                store_position(backend.get_position(avatar) + step, scale)
            }),
        };
        load_vector(backend, slot::POINTER)
    }
}

/// Runs `body` on the avatar and its gap to where the nearest of `kinds` will be in `lead_secs`.
fn with_gap<B: Backend>(
    backend: &B,
    kinds: &B::Kinds,
    lead_secs: f64,
    body: impl FnOnce(B::Entity, Vector<B::Number>) -> Vector<B::Number>,
) -> Vector<B::Number> {
    backend.with_avatar(|avatar| {
        let position = backend.get_position(avatar);
        backend.with_nearest(kinds, position, |target| {
            body(avatar, (predict_position(backend, target, lead_secs) - position).bind())
        })
    })
}
