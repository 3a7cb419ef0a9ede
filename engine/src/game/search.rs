//! What the solver asks of a game.

use crate::Result;

/// A state's number in one search, in the order that states were found.
pub type StateId = u32;

/// A game whose states can be listed. Every action costs one step.
pub trait Searchable {
    /// The length of every key. Two states with the same key are taken to be the same state.
    fn key_words(&self) -> usize;

    /// Offers the present state, which is where a search starts.
    fn begin(&mut self, next: &mut Successors) -> Result<()>;

    /// Offers what each action leads to, leaving out dead ends.
    fn expand(&mut self, state: StateId, key: &[u32], next: &mut Successors) -> Result<()>;

    /// The solver has taken up one of the last offers. This is for a game that needs more than a key to go on from.
    fn keep(&mut self, _offer: usize, _state: StateId) {}

    /// The memory that kept states take, beside their keys.
    fn kept_bytes(&self) -> usize {
        0
    }
}

/// One move from a state, with a lower bound on the moves left after it.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub action: u8,
    /// At most the steps that a win still takes, and at least 1. It may fall by no more than 1 in a step.
    pub estimate: u16,
}

/// The states one step from another.
#[derive(Default)]
pub struct Successors {
    pub offers: Vec<Offer>,
    /// Each offer's key, end to end.
    pub keys: Vec<u32>,
    /// An action that wins.
    pub won: Option<u8>,
}

impl Successors {
    pub fn clear(&mut self) {
        self.offers.clear();
        self.keys.clear();
        self.won = None;
    }
}

/// The hash under which the solver files a packed state.
#[inline]
pub fn key_hash(key: &[u32]) -> u64 {
    let mix = |hash: u64, word: &u32| (hash.rotate_left(26) ^ u64::from(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = key.iter().fold(0, mix);
    mixed ^ mixed >> 32
}
