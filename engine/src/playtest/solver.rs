//! The one solver: A* over any [`Searchable`] game. It finds a shortest solution, or proves that there is none.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Control, Interrupt};
use crate::game::{Searchable, StateId, Successors, key_hash};

/// How many states are expanded between two looks at the memory and the stop switch.
const CHECK_EVERY: usize = 256;
/// Lists and tables of this size are kept from one search to the next.
const SMALL: usize = 1_024;

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer<T = Vec<u8>> {
    Solved(T),
    /// Every state was tried.
    Unsolvable,
    /// The search reached its limit first, so there may be a solution.
    GaveUp,
}

impl<Step> Answer<Vec<Step>> {
    pub fn steps(&self) -> Option<&[Step]> {
        self.solution().map(Vec::as_slice)
    }
}

impl<T> Answer<T> {
    pub fn solution(&self) -> Option<&T> {
        if let Answer::Solved(solution) = self { Some(solution) } else { None }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Answer::Solved(solution) => Answer::Solved(change(solution)),
            Answer::Unsolvable => Answer::Unsolvable,
            Answer::GaveUp => Answer::GaveUp,
        }
    }

    /// In JSON.
    pub fn key(&self) -> &'static str {
        match self {
            Answer::Solved(_) => "solved",
            Answer::Unsolvable => "unsolvable",
            Answer::GaveUp => "gave-up",
        }
    }
}

/// How a state was reached.
#[derive(Clone, Copy)]
struct Link {
    parent: StateId,
    depth: u16,
    action: u8,
    expanded: bool,
}

/// It keeps its memory from one search to the next.
pub struct Solver {
    max_bytes: usize,
    /// By state.
    keys: Vec<u32>,
    links: Vec<Link>,
    known: HashTable<StateId>,
    /// The states to expand, by the least length of a solution through them.
    waiting: Vec<Vec<StateId>>,
    next: Successors,
}

impl Solver {
    pub(crate) const DEFAULT_MEGABYTES: usize = 1_024;

    pub fn new(max_bytes: usize) -> Self {
        let (keys, links, known, waiting, next) = <_>::default();
        Self { max_bytes, keys, links, known, waiting, next }
    }

    /// How many different states the last search met.
    pub fn states(&self) -> usize {
        self.links.len()
    }

    /// The memory that the last search's states take.
    pub fn bytes(&self) -> usize {
        let waiting: usize = self.waiting.iter().map(Vec::len).sum();
        // The table has a byte and a number for each of its slots, and doubles when seven in eight are full.
        let table = (self.states() * 8 / 7 + 1).next_power_of_two() * (1 + size_of::<StateId>());
        size_of_val(&self.keys[..]) + size_of_val(&self.links[..]) + table + waiting * size_of::<StateId>()
    }

    pub fn solve(&mut self, game: &mut dyn Searchable, control: &Control) -> Result<Answer, Interrupt> {
        Ok(self.solve_within(game, u16::MAX.into(), control)?.unwrap_or(Answer::GaveUp))
    }

    /// Nothing if every solution is longer than `most`, where it has not been shown that there is none.
    pub(crate) fn solve_within(
        &mut self,
        game: &mut dyn Searchable,
        most: usize,
        control: &Control,
    ) -> Result<Option<Answer>, Interrupt> {
        self.forget();
        let (words, most, mut is_cut) = (game.key_words(), most.min(u16::MAX.into()), false);
        game.begin(&mut self.next)?;
        if self.next.won.is_some() {
            return Ok(Some(Answer::Solved(vec![])));
        }
        is_cut |= self.admit(game, words, 0, 0, 0..=most);
        let (mut bound, mut expanded) = (0, 0);
        while bound < self.waiting.len() {
            let Some(state) = self.waiting[bound].pop() else {
                // Big lists are given back, and small ones are kept for the next search.
                self.waiting[bound].shrink_to(SMALL);
                bound += 1;
                continue;
            };
            let link = &mut self.links[state as usize];
            if std::mem::replace(&mut link.expanded, true) {
                continue;
            }
            let depth = link.depth;
            if expanded % CHECK_EVERY == 0 {
                control.proceed()?;
                if self.bytes() + game.kept_bytes() > self.max_bytes || self.states() > StateId::MAX as usize / 2 {
                    return Ok(Some(Answer::GaveUp));
                }
            }
            expanded += 1;
            self.next.clear();
            game.expand(state, &self.keys[state as usize * words..][..words], &mut self.next)?;
            if let Some(action) = self.next.won {
                return Ok(Some(Answer::Solved([self.route_to(state), vec![action]].concat())));
            }
            is_cut |= self.admit(game, words, state, usize::from(depth) + 1, bound..=most);
        }
        Ok((!is_cut).then_some(Answer::Unsolvable))
    }

    /// The actions by which the last search reached a state.
    pub(crate) fn route_to(&self, state: StateId) -> Vec<u8> {
        let links =
            std::iter::successors(Some(self.links[state as usize]), |link| Some(self.links[link.parent as usize]));
        let mut actions: Vec<u8> = links.take_while(|link| link.depth > 0).map(|link| link.action).collect();
        actions.reverse();
        actions
    }

    fn forget(&mut self) {
        // A table that is far too big for the next search would only miss the cache.
        if self.known.capacity() > 8 * self.states() + 16 * SMALL {
            *self = Self::new(self.max_bytes);
        }
        self.keys.clear();
        self.links.clear();
        self.known.clear();
        self.next.clear();
        self.waiting.iter_mut().for_each(Vec::clear);
    }

    /// Takes in the offers that are new or reached sooner. True if one was beyond `lengths`.
    #[inline]
    fn admit(
        &mut self,
        game: &mut dyn Searchable,
        words: usize,
        parent: StateId,
        depth: usize,
        lengths: std::ops::RangeInclusive<usize>,
    ) -> bool {
        if self.known.len() + self.next.offers.len() > self.known.capacity() {
            self.grow(words);
        }
        let (Self { keys, links, known, waiting, next, .. }, mut is_cut) = (self, false);
        for (at, offer) in next.offers.iter().enumerate() {
            let (key, length) = (&next.keys[at * words..][..words], depth + usize::from(offer.estimate));
            if length > *lengths.end() {
                is_cut = true;
                continue;
            }
            let link = Link { parent, depth: depth as u16, action: offer.action, expanded: false };
            let key_of = |state: &StateId| &keys[*state as usize * words..][..words];
            let is_same = |state: &StateId| key_of(state).iter().zip(key).all(|(a, b)| a == b);
            let state = match known.entry(key_hash(key), is_same, |state| key_hash(key_of(state))) {
                Entry::Occupied(found) => {
                    let old = &mut links[*found.get() as usize];
                    if old.depth <= link.depth || old.expanded {
                        continue;
                    }
                    *old = link;
                    *found.get()
                }
                Entry::Vacant(place) => {
                    key.iter().for_each(|word| keys.push(*word));
                    links.push(link);
                    *place.insert(links.len() as StateId - 1).get()
                }
            };
            let length = length.max(*lengths.start());
            if waiting.len() <= length {
                waiting.resize_with(length + 1, Vec::new);
            }
            waiting[length].push(state);
            game.keep(at, state);
        }
        is_cut
    }

    /// The old table goes first, so that the two never take memory together.
    #[cold]
    fn grow(&mut self, words: usize) {
        let capacity = (std::mem::take(&mut self.known).capacity() + 1).max(self.states() + self.next.offers.len());
        self.known = HashTable::with_capacity(capacity.max(SMALL));
        for (state, key) in (0..).zip(self.keys.chunks_exact(words)) {
            self.known.insert_unique(key_hash(key), state, |_| unreachable!("the table has room"));
        }
    }
}
