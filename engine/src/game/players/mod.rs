//! Sources of input.

mod backend;
mod controller;
mod expression;
mod policy;
mod printer;
mod skill;
mod steering;
mod strategy;

use rand::RngExt;
use serde::{Deserialize, Serialize};

pub(crate) use backend::{Backend, Decision, MEMORY_SLOT_COUNT, Vector};
pub(crate) use controller::{ControlContext, Controller, NameResolver};
pub(crate) use printer::{KindInfo, ProgramLanguage, SizeField, print_program};
pub use skill::Skill;
pub use strategy::{ButtonRule, Movement, PointerRule, Strategy, Trigger};

use super::{Button, Random};
use crate::Result;
use crate::mechanic::Name;

/// The controls during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// From -1 (left) to 1 (right).
    pub x: f64,
    /// From -1 (down) to 1 (up).
    pub y: f64,
    /// One bit for each of the game's buttons, in the order that it declares them.
    pub buttons: u32,
}

impl Input {
    /// A mask with a bit each for left, right, up and down, and then the buttons.
    pub(crate) fn convert_to_keys(self) -> u64 {
        controller::convert_to_keys(Vector { x: self.x, y: self.y }, self.buttons.into(), |value| value) as u64
    }
}

/// The controls from one tick on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TimedInput {
    pub tick: u32,
    pub input: Input,
    /// In an external game, the mouse's position in the window.
    pub pointer: Option<[f64; 2]>,
}

/// Leaves a field out of fingerprints that were stored before it existed.
fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

/// A source of input. Its JSON is a part of stored fingerprints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Player {
    /// Input comes from whoever steps the game. In a playout nothing is pressed.
    Person,
    Steering(Steering),
    /// A project file with `fn play(game)`, called once in `think_secs`.
    Script {
        file: String,
        think_secs: f64,
        delay_secs: f64,
        noise: f64,
        /// As [`Steering::lapse`].
        #[serde(default, skip_serializing_if = "is_zero")]
        lapse: f64,
    },
    Auto(AutoPlayer),
    Flashtest(Flashtest),
    /// Works out a route through a real-time game before it plays.
    Planner(Planner),
    /// A route that is already known.
    Route(super::Route),
    /// Finds a shortest solution of a puzzle.
    Solver,
    /// The moves of a puzzle, already known.
    Moves(Vec<super::grid::Move>),
}

/// A player that Tinker found by playing. Its limits are as for [`Steering`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutoPlayer {
    pub strategy: Strategy,
    pub delay_secs: f64,
    pub noise: f64,
    pub lapse: f64,
}

impl AutoPlayer {
    /// With no limits.
    pub fn new(strategy: Strategy) -> Self {
        Self { strategy, delay_secs: 0.0, noise: 0.0, lapse: 0.0 }
    }
}

/// The settings of a player that searches for its route, or learns it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planner {
    /// How many plays it learns from. With none, it searches.
    pub episodes: Option<u32>,
    pub max_states: usize,
    /// The kind that the metric `closest` is about.
    pub toward: Option<Name>,
    /// On every seed but 0, each act comes up to this much early or late.
    pub jitter_ticks: u32,
}

/// A player made of urges that add up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Steering {
    pub follow: Option<Follow>,
    pub seek: Vec<Attraction>,
    pub avoid: Vec<Attraction>,
    /// The pull toward the middle of the arena, at its edge.
    pub centre: f64,
    pub press: Vec<Press>,
    /// How long a decision takes to reach the controls.
    pub delay_secs: f64,
    /// Aiming error, from 0 to 1.
    pub noise: f64,
    /// The share of the time in which it keeps its direction and presses nothing.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lapse: f64,
}

/// Line up with the nearest entity of some kinds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Follow {
    pub kinds: Vec<Name>,
    pub axes: Axes,
}

/// Move toward the nearest entity of some kinds, or away from all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attraction {
    pub kinds: Vec<Name>,
    pub within: f64,
    pub weight: f64,
    /// Also react to where each entity will be, up to this many seconds from now.
    pub look_ahead_secs: f64,
}

/// Tap a button while an entity of some kinds is close.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Press {
    pub button: Name,
    pub near: Vec<Name>,
    pub within: f64,
}

/// Which way a player may steer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axes {
    X,
    Y,
    #[default]
    Xy,
}

impl Axes {
    /// 1 for each axis that is in use, and 0 for the other.
    pub fn mask(self) -> [f64; 2] {
        [f64::from(self != Axes::Y), f64::from(self != Axes::X)]
    }
}

/// Inputs at fixed times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flashtest {
    pub cues: Vec<Cue>,
    /// On every seed but 0, each cue comes up to this much early or late.
    pub jitter_secs: f64,
    /// Fixes the game's own randomness, so that recorded inputs meet the game they were recorded in.
    pub game_seed: Option<u64>,
}

/// One moment in a flashtest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    pub at_secs: f64,
    /// Sets the axis until a later cue sets it again.
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub press: Option<Name>,
    /// How long the button stays down. It is down for one tick at least.
    pub hold_secs: f64,
    /// In an external game, moves the mouse to this point of the window.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<[f64; 2]>,
}

enum Move {
    X(f64),
    Y(f64),
    Down(u32),
    Up(u32),
    Pointer([f64; 2]),
}

impl Flashtest {
    pub const DEFAULT_JITTER_SECS: f64 = 0.04;

    /// Each tick on which the controls change, with what they become.
    pub(crate) fn schedule_inputs(
        &self,
        step_secs: f64,
        buttons: &[Name],
        mut jitter: Option<&mut Random>,
    ) -> Result<Vec<TimedInput>> {
        let ticks = |seconds: f64| (seconds / step_secs).round() as u32;
        let mut cues: Vec<_> = self.cues.iter().collect();
        cues.sort_by(|a, b| a.at_secs.total_cmp(&b.at_secs));
        let (mut moves, mut earliest) = (vec![], 0);
        for cue in cues {
            let shift = jitter.as_mut().map_or(0.0, |random| random.random_range(-1.0..1.0) * self.jitter_secs);
            earliest = ticks(cue.at_secs + shift).max(earliest);
            moves.extend(cue.x.map(Move::X).into_iter().chain(cue.y.map(Move::Y)).map(|axis| (earliest, axis)));
            moves.extend(cue.pointer.map(|point| (earliest, Move::Pointer(point))));
            if let Some(button) = &cue.press {
                let bit = Button::bit(button, buttons.iter())?;
                moves.extend([
                    (earliest, Move::Down(bit)),
                    (earliest.saturating_add(ticks(cue.hold_secs).max(1)), Move::Up(bit)),
                ]);
            }
        }
        moves.sort_by_key(|(tick, _)| *tick);
        let (mut input, mut pointer) = (Input::default(), None);
        let apply = |(tick, next)| {
            match next {
                Move::X(x) => input.x = x,
                Move::Y(y) => input.y = y,
                Move::Down(bit) => input.buttons |= bit,
                Move::Up(bit) => input.buttons &= !bit,
                Move::Pointer(point) => pointer = Some(point),
            }
            TimedInput { tick, input, pointer }
        };
        let steps: Vec<TimedInput> = moves.into_iter().map(apply).collect();
        Ok(steps.chunk_by(|a, b| a.tick == b.tick).filter_map(|same_tick| same_tick.last().copied()).collect())
    }

    /// The flashtest that repeats `inputs`, one for each tick, exactly.
    pub fn recorded(inputs: &[Input], buttons: &[Button], step_secs: f64, game_seed: u64) -> Self {
        let seconds = |ticks: usize| (ticks as f64 * step_secs * 1000.0).round() / 1000.0;
        let (mut cues, mut last) = (vec![], Input::default());
        for (tick, &input) in inputs.iter().enumerate() {
            let at = Cue { at_secs: seconds(tick), ..Cue::default() };
            let (x, y) = ((input.x != last.x).then_some(input.x), (input.y != last.y).then_some(input.y));
            if x.is_some() || y.is_some() {
                cues.push(Cue { x, y, ..at.clone() });
            }
            for (bit, button) in
                buttons.iter().enumerate().filter(|(bit, _)| (input.buttons & !last.buttons) >> bit & 1 == 1)
            {
                let held = inputs[tick..].iter().take_while(|input| input.buttons >> bit & 1 == 1).count();
                cues.push(Cue { press: Some(button.name.clone()), hold_secs: seconds(held), ..at.clone() });
            }
            last = input;
        }
        Self { cues, jitter_secs: Self::DEFAULT_JITTER_SECS, game_seed: Some(game_seed) }
    }
}
