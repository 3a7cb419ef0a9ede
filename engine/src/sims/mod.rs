//! The ways that a game can be simulated.

pub mod script;
mod snakebird;
mod world;

use std::sync::Arc;

use crate::game::grid::Puzzle;

/// A game that is part of Tinker.
pub(crate) struct BuiltIn {
    pub name: &'static str,
    /// The settings that a manifest can turn on. `open` gets one value for each.
    pub switches: &'static [&'static str],
    pub open: fn(&[bool]) -> Arc<dyn Puzzle>,
}

pub(crate) const BUILT_IN: [BuiltIn; 1] = [snakebird::BUILT_IN];

/// Of what a game prints, this much is kept to show.
pub(crate) const MAX_PRINTED_LINES: usize = 200;
