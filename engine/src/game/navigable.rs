//! A real-time game that can be wound back, so that the solver and the learner can play it.

use std::any::Any;

use super::{Input, Request};
use crate::Result;
use crate::mechanic::Name;

/// Everything about a playout at one moment. Only the game that made it can read it.
pub type Saved = Box<dyn Any>;

/// How a play ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Won,
    Lost,
    /// The playout's time ran out, which says nothing of whether it could have been won.
    TimeUp,
}

/// What a player can do in a real-time game, and for how long.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    /// Whether x and y do anything.
    pub axes: [bool; 2],
    pub buttons: Vec<Name>,
    /// Whether it matters how long a button is down.
    pub holds: bool,
    pub ticks: u32,
    pub step_secs: f64,
}

/// How alike two states must be to count as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grain {
    /// Positions are rounded to this share of the avatar's width, and speeds to four times that a second.
    pub share: f64,
    /// Whether to tell apart the speeds that the controls set afresh on every tick.
    pub steered_speeds: bool,
}

/// Left, top, right and bottom, in cells from the level's top left corner.
pub type Body = [f64; 4];

/// A real-time game that can be wound back, so that routes through it can be searched for.
pub trait Navigable {
    /// Starts a playout whose input comes from [`Self::advance`].
    fn embark(&mut self, request: &Request) -> Result<Controls>;

    /// Plays one tick. Nothing while play goes on.
    fn advance(&mut self, input: Input) -> Result<Option<Fate>>;

    fn save(&mut self) -> Saved;

    fn restore(&mut self, saved: &Saved);

    /// About how much memory one [`Saved`] takes.
    fn saved_bytes(&self) -> usize;

    /// A digest of all that can affect later play, apart from the time and the state of the dice.
    fn key(&self, grain: Grain) -> u64;

    /// The bits of the buttons that would do something if they were pressed now.
    fn live_buttons(&self) -> u32;

    /// Where the avatar is.
    fn body(&self) -> Option<Body>;

    /// Whether the avatar has stopped moving across.
    fn is_stalled(&self) -> bool;

    /// From the avatar to the nearest entity of a kind.
    fn distance_to(&self, kind: &str) -> Result<Option<f64>>;

    /// Whether the game itself has drawn a random number since it embarked.
    fn is_seeded(&self) -> bool;

    /// Whether play has depended on the clock since it embarked. Two states with one key may then have different futures.
    fn has_read_clock(&self) -> bool;
}
