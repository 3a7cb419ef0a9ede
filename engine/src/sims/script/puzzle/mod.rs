//! Turn-based puzzles written in Rhai. Rust holds the board, and the script says what a move does.

mod board;
mod declare;
mod grid;
mod memo;
mod natives;

use std::sync::Arc;

pub use natives::USAGES;

use super::ScriptSource;
use super::alphabet::Alphabet;
use crate::Result;
use crate::game::grid::{Board, Legend, Level, LevelFormat, Puzzle};
use crate::mechanic::Name;

/// What `fn legend(puzzle)` declares.
#[derive(Clone, Default)]
struct Declared {
    alphabet: Alphabet,
    /// Small numbers that are part of a position, such as keys in hand.
    counters: Vec<Name>,
    tallies: Vec<Name>,
}

/// A puzzle whose rules are in Rhai.
pub struct ScriptPuzzle {
    source: ScriptSource,
    declared: Arc<Declared>,
}

impl ScriptPuzzle {
    pub fn new(source: ScriptSource) -> Result<Self> {
        Ok(Self { declared: declare::read(&source)?.into(), source })
    }
}

impl LevelFormat for ScriptPuzzle {
    fn legend(&self) -> &Legend {
        self.declared.alphabet.legend()
    }

    fn extension(&self) -> &str {
        self.declared.alphabet.extension()
    }

    fn read(&self, file: &str, text: &str) -> Result<Vec<Level>> {
        self.declared.alphabet.read(file, text)
    }

    fn read_each(&self, file: &str, text: &str) -> Result<Vec<Result<Level>>> {
        self.declared.alphabet.read_each(file, text)
    }

    fn write(&self, level: &Level) -> String {
        self.declared.alphabet.write(level)
    }

    fn check(&self, level: &Level) -> Result<()> {
        self.declared.alphabet.check(level)
    }
}

impl Puzzle for ScriptPuzzle {
    fn tallies(&self) -> Vec<Name> {
        self.declared.tallies.clone()
    }

    fn open(&self) -> Result<Box<dyn Board>> {
        Ok(Box::new(board::ScriptBoard::open(&self.source, self.declared.clone())?))
    }
}
