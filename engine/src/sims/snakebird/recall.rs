//! Expansions that carry over from one level to the next, when the two differ only in some ground and spikes.
//!
//! A sweep solves hundreds of such levels, and most positions are nowhere near the cell that was edited.

use hashbrown::HashTable;

use super::rules::Witness;
use super::terrain::{IS_SOLID, Spot, Terrain};
use crate::game::{Offer, Successors, key_hash};

/// No more words of keys than this are kept. With the table, that is about 100 MB.
const MAX_WORDS: usize = 4_000_000;

/// A set of spots, in which those 128 apart count as one.
#[derive(Clone, Copy, Default)]
pub(super) struct Spots(u128);

impl Witness for Spots {
    const IS_CURIOUS: bool = true;

    fn bumped(&mut self, spot: Spot) {
        self.0 |= 1 << (spot % 128);
    }

    fn examined(&mut self, spot: Spot) {
        self.bumped(spot);
    }
}

struct Expansion {
    asked: Spots,
    /// Where its key starts in the list of words. Its successors' keys follow.
    first_word: u32,
    first_offer: u32,
    offers: u8,
    won: Option<u8>,
}

pub(super) struct Recall {
    /// The terrain that every kept expansion holds for.
    reference: Terrain,
    /// Where the present level differs from it.
    edited: Spots,
    expansions: HashTable<Expansion>,
    words: Vec<u32>,
    offers: Vec<Offer>,
}

impl Recall {
    pub fn new(reference: Terrain) -> Self {
        let (edited, expansions, words, offers) = <_>::default();
        Self { reference, edited, expansions, words, offers }
    }

    /// False if the level differs in more than ground and spikes, so that nothing kept applies to it.
    pub fn move_to(&mut self, terrain: &Terrain) -> bool {
        let (old, mut edited) = (&self.reference, Spots::default());
        let differing = (0..).zip(old.flags.0.iter().zip(&terrain.flags.0)).filter(|(_, (old, new))| old != new);
        let is_solidity =
            differing.inspect(|(spot, _)| edited.bumped(*spot)).all(|(_, (old, new))| (old | new) & !IS_SOLID == 0);
        self.edited = edited;
        is_solidity && old.exit == terrain.exit && old.level.pieces == terrain.level.pieces
    }

    /// True if it filled `next`, false if the edit may change the expansion, and nothing if that is not known.
    #[inline]
    pub fn get(&self, key: &[u32], next: &mut Successors) -> Option<bool> {
        let is_it = |kept: &Expansion| self.words[kept.first_word as usize..].iter().zip(key).all(|(a, b)| a == b);
        let kept = self.expansions.find(key_hash(key), is_it)?;
        if kept.asked.0 & self.edited.0 != 0 {
            return Some(false);
        }
        next.keys.extend(&self.words[kept.first_word as usize + key.len()..][..key.len() * usize::from(kept.offers)]);
        next.offers.extend(&self.offers[kept.first_offer as usize..][..kept.offers.into()]);
        next.won = kept.won;
        Some(true)
    }

    pub fn put(&mut self, key: &[u32], asked: Spots, next: &Successors) {
        if asked.0 & self.edited.0 != 0 || self.words.len() >= MAX_WORDS {
            return;
        }
        let (first_word, first_offer) = (self.words.len() as u32, self.offers.len() as u32);
        self.words.extend(key.iter().chain(&next.keys));
        self.offers.extend(&next.offers);
        let kept = Expansion { asked, first_word, first_offer, offers: next.offers.len() as u8, won: next.won };
        let words = &self.words;
        self.expansions
            .insert_unique(key_hash(key), kept, |kept| key_hash(&words[kept.first_word as usize..][..key.len()]));
    }
}
