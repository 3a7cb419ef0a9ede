//! Remembers what a script function did, so that Rhai runs only for situations that are new.
//!
//! A function sees nothing but the answers to its [`Op`]s. Its calls therefore form a tree that branches on those
//! answers, and the tree holds for every level of one size, whatever its tiles.

use super::grid::{Grid, Op};
use crate::game::grid::Turn;

/// A tree with more branches than this starts again.
const MAX_BRANCHES: usize = 4_000_000;

#[derive(Clone, Copy, Default)]
enum Node {
    #[default]
    Unknown,
    /// With where its branches start in the list of nodes, and how many there are.
    Ask(Op, u32, u16),
    Done(Turn),
}

/// The root is the first node.
#[derive(Default)]
pub(super) struct Memo(Vec<Node>);

impl Memo {
    /// Does to `grid` what the function would. Nothing if it cannot tell, in which case `grid` is part changed.
    #[inline]
    pub fn recall(&self, grid: &mut Grid) -> Option<Turn> {
        let mut node = *self.0.first()?;
        loop {
            match node {
                Node::Ask(op, first, count) => {
                    node = self.0[first as usize + usize::from(Some(grid.apply(op)).filter(|answer| *answer < count)?)]
                }
                Node::Done(turn) => return Some(turn),
                Node::Unknown => return None,
            }
        }
    }

    pub fn learn(&mut self, asked: &[(Op, u16)], turn: Turn) {
        if self.0.is_empty() || self.0.len() > MAX_BRANCHES {
            self.0 = vec![Node::Unknown];
        }
        let mut at = 0;
        for &(op, answer) in asked {
            let (mut first, mut count) =
                if let Node::Ask(_, first, count) = self.0[at] { (first as usize, count) } else { (0, 0) };
            if answer >= count {
                let old = first..first + usize::from(count);
                (first, count) = (self.0.len(), (answer + 1).next_power_of_two());
                self.0.extend_from_within(old);
                self.0.resize(first + usize::from(count), Node::Unknown);
            }
            self.0[at] = Node::Ask(op, first as u32, count);
            at = first + usize::from(answer);
        }
        self.0[at] = Node::Done(turn);
    }
}
