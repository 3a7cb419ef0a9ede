//! Turns what a player sees into input. This is the only implementation, for script games and every engine.

use super::backend::{Backend, Decision, Scalar, Vector};
use super::policy::Policy;
use super::steering::SteeringBehaviors;
use super::{Player, Strategy};
use crate::Result;
use crate::mechanic::Name;

/// How long one aiming error lasts.
const NOISE_PERIOD_SECS: f64 = 0.5;
/// How long one lapse of attention lasts.
const LAPSE_PERIOD_SECS: f64 = 0.1;

/// The memory slots that a controller uses.
pub(super) mod slot {
    pub const ERROR: [usize; 2] = [0, 1];
    pub const NEXT_ERROR_TICK: usize = 2;
    pub const LAST_DIRECTION: [usize; 2] = [3, 4];
    pub const IS_LAPSED: usize = 5;
    pub const WANDER: [usize; 2] = [6, 7];
    pub const POINTER: [usize; 2] = [8, 9];
    /// One for each button rule, from this index on.
    pub const FIRST_PRESS: usize = 10;
}

/// What a controller must know about a game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ControlContext {
    pub step_secs: f64,
    /// The ticks between a steering player's decisions.
    pub steering_think_ticks: u32,
    /// The distance at which `avoid` pushes with its full weight.
    pub unit: f64,
    pub arena_centre: [f64; 2],
    pub arena_half_size: [f64; 2],
}

/// Resolves a game's names.
pub(crate) trait NameResolver {
    type Kinds;

    fn resolve_kinds(&self, names: &[Name]) -> Result<Self::Kinds>;
    /// The button's bit.
    fn resolve_button(&self, name: &Name) -> Result<u32>;
}

#[derive(Debug)]
enum Behavior<K> {
    Steering(SteeringBehaviors<K>),
    Policy(Policy<K>),
    Script,
}

/// A player that reacts to the game, with its names resolved. `K` is a set of kinds.
#[derive(Debug)]
pub(crate) struct Controller<K> {
    behavior: Behavior<K>,
    context: ControlContext,
    noise: f64,
    lapse: f64,
    /// The ticks between decisions.
    pub think_ticks: u32,
    /// The ticks from a decision to its input.
    pub delay_ticks: u32,
}

impl ControlContext {
    pub fn count_ticks(&self, seconds: f64) -> u32 {
        (seconds / self.step_secs).round() as u32
    }
}

impl<K> Controller<K> {
    /// `None` for a player that does not react to the game.
    ///
    /// # Errors
    /// If `player` names a kind or a button that `names` does not have.
    pub fn compile(
        player: &Player,
        context: ControlContext,
        names: &impl NameResolver<Kinds = K>,
    ) -> Result<Option<Self>> {
        let count_think_ticks = |think_secs| context.count_ticks(think_secs).max(1);
        let create = |behavior, think_ticks, delay_secs, noise, lapse| {
            Ok(Some(Self {
                behavior,
                context,
                noise,
                lapse,
                think_ticks,
                delay_ticks: context.count_ticks(delay_secs),
            }))
        };
        match player {
            Player::Steering(steering) => {
                let behavior = Behavior::Steering(SteeringBehaviors::compile(steering, names)?);
                create(behavior, context.steering_think_ticks, steering.delay_secs, steering.noise, steering.lapse)
            }
            Player::Script { think_secs, delay_secs, noise, lapse, .. } => {
                create(Behavior::Script, count_think_ticks(*think_secs), *delay_secs, *noise, *lapse)
            }
            Player::Auto(auto) => {
                let Strategy { think_secs, .. } = auto.strategy;
                let think_ticks = count_think_ticks(think_secs);
                let behavior = Behavior::Policy(Policy::compile(&auto.strategy, context, think_ticks, names)?);
                create(behavior, think_ticks, auto.delay_secs, auto.noise, auto.lapse)
            }
            Player::Person
            | Player::Flashtest(_)
            | Player::Planner(_)
            | Player::Route(_)
            | Player::Solver
            | Player::Moves(_) => Ok(None),
        }
    }

    pub fn runs_script(&self) -> bool {
        matches!(self.behavior, Behavior::Script)
    }

    #[inline]
    pub fn decide<B: Backend<Kinds = K>>(&self, backend: &B) -> Decision<B::Number> {
        let error = (self.noise > 0.0).then(|| self.update_error(backend));
        let decision = match &self.behavior {
            Behavior::Steering(steering) => steering.decide(backend, &self.context, self.think_ticks, error),
            Behavior::Policy(policy) => add_error(backend, policy.decide(backend), error),
            Behavior::Script => add_error(backend, backend.run_script(), error),
        };
        if self.lapse > 0.0 { self.apply_lapse(backend, decision) } else { decision }
    }

    #[inline]
    fn update_error<B: Backend>(&self, backend: &B) -> Vector<B::Number> {
        backend.run_if(backend.load(slot::NEXT_ERROR_TICK).is_at_most(backend.get_tick()), || {
            for index in slot::ERROR {
                backend.store(index, backend.draw_random() * backend.constant(self.noise));
            }
            let period = backend.constant(self.context.count_ticks(NOISE_PERIOD_SECS).into());
            backend.store(slot::NEXT_ERROR_TICK, backend.get_tick() + period);
            backend.constant_vector([0.0; 2])
        });
        load_vector(backend, slot::ERROR)
    }

    /// During a lapse the player keeps its direction and presses nothing.
    fn apply_lapse<B: Backend>(&self, backend: &B, decision: Decision<B::Number>) -> Decision<B::Number> {
        let period_ticks = self.context.count_ticks(LAPSE_PERIOD_SECS);
        backend.run_if(is_period_start(backend, period_ticks, self.think_ticks), || {
            backend.store(slot::IS_LAPSED, draw_event(backend, self.lapse));
            backend.constant_vector([0.0; 2])
        });
        let is_lapsed = backend.load(slot::IS_LAPSED);
        let last = load_vector(backend, slot::LAST_DIRECTION);
        let direction = Vector {
            x: is_lapsed.select(last.x, decision.direction.x),
            y: is_lapsed.select(last.y, decision.direction.y),
        };
        store_vector(backend, slot::LAST_DIRECTION, direction);
        Decision {
            direction: load_vector(backend, slot::LAST_DIRECTION),
            buttons: is_lapsed.select(backend.constant(0.0), decision.buttons),
            pointer: decision.pointer,
        }
    }
}

#[inline]
fn add_error<B: Backend>(
    backend: &B,
    decision: Decision<B::Number>,
    error: Option<Vector<B::Number>>,
) -> Decision<B::Number> {
    let exact = decision.direction.bind();
    let direction = error.map_or(exact, |error| exact + error.scale(exact.length()));
    Decision { direction: clamp_components(backend, direction), ..decision }
}

/// A mask with a bit each for left, right, up and down, and then the buttons. Keys give eight directions.
pub(super) fn convert_to_keys<N: Scalar>(direction: Vector<N>, buttons: N, constant: impl Fn(f64) -> N) -> N {
    let Vector { x, y } = direction.bind();
    let threshold = (Vector { x, y }.length() * constant(0.38)).max(constant(0.15)).bind();
    let arrows = [x.is_less(-threshold), threshold.is_less(x), threshold.is_less(y), y.is_less(-threshold)];
    let add_arrow = |mask, (is_down, bit): (N, f64)| mask + is_down * constant(bit);
    arrows.into_iter().zip([1.0, 2.0, 4.0, 8.0]).fold(buttons * constant(16.0), add_arrow)
}

/// Each component from -1 to 1.
#[inline]
pub(super) fn clamp_components<B: Backend>(backend: &B, vector: Vector<B::Number>) -> Vector<B::Number> {
    vector.map(|component| component.max(backend.constant(-1.0)).min(backend.constant(1.0)))
}

/// The tick modulo `period_ticks`.
pub(super) fn get_phase<B: Backend>(backend: &B, period_ticks: u32) -> B::Number {
    let period = backend.constant(period_ticks.max(1).into());
    backend.get_tick() - (backend.get_tick() / period).floor() * period
}

/// Whether this is the first decision of a period.
pub(super) fn is_period_start<B: Backend>(backend: &B, period_ticks: u32, think_ticks: u32) -> B::Number {
    get_phase(backend, period_ticks).is_less(backend.constant(think_ticks.into()))
}

/// 1 with the given `probability`, and otherwise 0.
pub(super) fn draw_event<B: Backend>(backend: &B, probability: f64) -> B::Number {
    backend.draw_random().is_less(backend.constant(2.0 * probability - 1.0))
}

#[inline]
pub(super) fn load_vector<B: Backend>(backend: &B, [x, y]: [usize; 2]) -> Vector<B::Number> {
    Vector { x: backend.load(x), y: backend.load(y) }
}

pub(super) fn store_vector<B: Backend>(backend: &B, [x, y]: [usize; 2], vector: Vector<B::Number>) {
    backend.store(x, vector.x);
    backend.store(y, vector.y);
}
