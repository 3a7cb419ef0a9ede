//! Every way that a player can move through an arena, with the enemy's cells that each move passes through.
//!
//! An enemy ends a play and never bends it, so one chart of the empty arena answers for every shape.

use rustc_hash::FxHashMap;

use super::{Cells, Shape, Slot};
use crate::Result;
use crate::game::{Body, Navigable};
use crate::playtest::pilot::Observer;

const NOWHERE: u32 = u32::MAX;

struct Move {
    from: u32,
    to: u32,
    /// All the cells that it passes through, and where the list of them, tick by tick, is in `passages`.
    cells: Cells,
    passage: std::ops::Range<u32>,
}

/// It is filled by watching a search.
pub struct Chart {
    slot: Slot,
    numbers: FxHashMap<u64, u32>,
    moves: Vec<Move>,
    passages: Vec<Cells>,
    /// Once it is finished: where each state's moves start, and the states that no shape can keep a player from.
    starts: Vec<u32>,
    free: Vec<bool>,
    /// The moves from those states that touch a cell.
    doorways: Vec<u32>,
}

/// What a player can do against one shape.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Encounter {
    /// Of any kind, empty ones too.
    pub touched: Cells,
    pub wins: bool,
}

impl Observer for Chart {
    fn is_thorough(&self) -> bool {
        true
    }

    fn ticked(&mut self, body: Body) {
        let (cells, begun) = (self.slot.under(body), self.moves.last().map_or(0, |last| last.passage.end));
        if cells != 0 && self.passages[begun as usize..].last() != Some(&cells) {
            self.passages.push(cells);
        }
    }

    fn decided(&mut self, _: &dyn Navigable, from: u64, to: Option<u64>) -> Result<()> {
        let mut number = |key| {
            let next = self.numbers.len() as u32;
            *self.numbers.entry(key).or_insert(next)
        };
        let (from, to) = (number(from), to.map_or(NOWHERE, number));
        let passage = self.moves.last().map_or(0, |last| last.passage.end)..self.passages.len() as u32;
        let cells = self.passages[passage.start as usize..].iter().fold(0, |all, cells| all | cells);
        self.moves.push(Move { from, to, cells, passage });
        Ok(())
    }
}

impl Chart {
    pub fn new(slot: Slot) -> Self {
        let (numbers, moves, passages, starts, free, doorways) = <_>::default();
        Self { slot, numbers, moves, passages, starts, free, doorways }
    }

    pub fn finished(mut self) -> Self {
        self.moves.sort_by_key(|step| step.from);
        let states = std::mem::take(&mut self.numbers).len().max(1) as u32;
        self.starts = (0..=states).map(|state| self.moves.partition_point(|step| step.from < state) as u32).collect();
        let (mut free, mut pending) = (vec![false; states as usize], vec![0]);
        while let Some(state) = pending.pop() {
            if state == NOWHERE || std::mem::replace(&mut free[state as usize], true) {
                continue;
            }
            for at in self.starts[state as usize]..self.starts[state as usize + 1] {
                match &self.moves[at as usize] {
                    Move { cells: 0, to, .. } => pending.push(*to),
                    _ => self.doorways.push(at),
                }
            }
        }
        Self { free, ..self }
    }

    /// A touch of a lethal cell beats a touch of a weak one in the same tick.
    pub fn against(&self, shape: Shape) -> Encounter {
        let (mut met, mut seen, mut pending) = (Encounter::default(), self.free.clone(), self.doorways.clone());
        while let Some(at) = pending.pop() {
            let Move { to, cells, passage, .. } = &self.moves[at as usize];
            if cells & shape.filled() == 0 {
                met.touched |= cells;
                if *to != NOWHERE && !std::mem::replace(&mut seen[*to as usize], true) {
                    pending.extend(self.starts[*to as usize]..self.starts[*to as usize + 1]);
                }
                continue;
            }
            for cells in &self.passages[passage.start as usize..passage.end as usize] {
                met.touched |= cells;
                if cells & shape.filled() != 0 {
                    met.wins |= cells & shape.lethal == 0;
                    break;
                }
            }
        }
        met
    }
}
