//! Snakebird, by the rules of the hog2 reference. It is also the worked example of a puzzle written in Rust.

mod art;
mod board;
mod estimate;
mod line;
mod map;
mod portals;
mod position;
mod recall;
mod rules;
mod terrain;

use std::sync::Arc;

use super::BuiltIn;
use crate::game::grid::{Board, Legend, Level, LevelFormat, Puzzle, Tile};
use crate::mechanic::Name;
use crate::{Location, Problem, Result};

const SKY: Tile = 0;
const GROUND: Tile = 1;
const SPIKES: Tile = 2;
const FRUIT: Tile = 3;
const EXIT: Tile = 4;
const PORTAL: Tile = 5;
/// The bottom row, which acts as spikes do.
const WATER: Tile = 6;
/// How the exit is shown while there is fruit left.
const SHUT_EXIT: Tile = 7;

/// The kind of piece that snakes are. Kinds 1 to 9 are the blocks.
const SNAKE: u8 = 0;
const MAX_SNAKES: usize = 4;
/// One for each digit of the `.map` form.
const MAX_BLOCKS: usize = 9;
/// The length of an array by piece: a power of two, so that indexing it needs no check.
const PIECE_SLOTS: usize = 16;
/// The longest that a snake may grow, which is what its packed form holds.
const MAX_LENGTH: usize = 56;

pub(super) const BUILT_IN: BuiltIn = BuiltIn {
    name: "snakebird",
    switches: &["lose_blocks", "push_into_tail"],
    open: |on| Arc::new(Snakebird::new(Variant { lose_blocks: on[0], push_into_tail: on[1] })),
};

/// Where the commercial game differs from the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variant {
    /// Play goes on after a block falls into the water.
    pub lose_blocks: bool,
    /// A piece may be pushed into the cell that the pusher's tail is leaving.
    pub push_into_tail: bool,
}

pub struct Snakebird {
    variant: Variant,
    legend: Legend,
}

impl Snakebird {
    pub fn new(variant: Variant) -> Self {
        Self { variant, legend: art::legend() }
    }
}

impl LevelFormat for Snakebird {
    fn legend(&self) -> &Legend {
        &self.legend
    }

    fn extension(&self) -> &str {
        "map"
    }

    fn read(&self, file: &str, text: &str) -> Result<Vec<Level>> {
        self.read_each(file, text)?.into_iter().collect()
    }

    fn read_each(&self, file: &str, text: &str) -> Result<Vec<Result<Level>>> {
        let lines = (1..).zip(text.lines().map(str::trim_end)).filter(|(_, line)| !line.is_empty());
        let source = Source { file, text, lines: lines.collect(), legend: &self.legend };
        let checked = |level: Level, row| self.check(&level).map(|()| level).map_err(|flaw| source.place(flaw, row, 0));
        match source.lines.first() {
            Some((_, first)) if first.trim_start().starts_with(|letter: char| letter.is_ascii_digit()) => {
                Ok((0..source.lines.len()).map(|row| checked(line::read(&source, row)?, row)).collect())
            }
            _ => Ok(vec![checked(map::read(&source)?, 0)]),
        }
    }

    /// The `.map` form cannot hold a piece on top of a tile, or a very long snake. Those take the one-line form.
    fn write(&self, level: &Level) -> String {
        let reads_back = |text: &String| self.read("", text).is_ok_and(|read| read[0] == *level);
        map::writings(level).find(reads_back).unwrap_or_else(|| line::write(level))
    }

    fn check(&self, level: &Level) -> Result<()> {
        self.legend.check(level)?;
        let lengths = || level.pieces.iter().filter(|piece| piece.kind == SNAKE).map(|piece| piece.cells.len());
        let grown = lengths().max().unwrap_or(0) + level.holding(FRUIT).count();
        Err(if level.holding(EXIT).next().is_none() {
            Problem::new("this level has no exit").help("add one: in a file it is `E`")
        } else if lengths().next().is_none() {
            Problem::new("this level has no snake").help("add one: in a file, `ba>` is a snake that faces right")
        } else if lengths().any(|length| length < 2) {
            Problem::new("a snake needs two cells or more").help("drag from its tail to its head")
        } else if grown > MAX_LENGTH {
            Problem::new(format!("a snake could grow to {grown} cells here, and the limit is {MAX_LENGTH}"))
                .help("shorten it, or take away some fruit")
        } else {
            return Ok(());
        })
    }
}

impl Puzzle for Snakebird {
    fn tallies(&self) -> Vec<Name> {
        rules::Event::NAMES.map(Name::from).into()
    }

    fn open(&self) -> Result<Box<dyn Board>> {
        Ok(Box::new(board::SnakeBoard::new(self.variant)))
    }
}

/// A level file that is being read.
struct Source<'a> {
    file: &'a str,
    text: &'a str,
    /// Those that are not blank, each with its number.
    lines: Vec<(usize, &'a str)>,
    legend: &'a Legend,
}

impl Source<'_> {
    /// `row` is an index into `lines`, and `column` counts from 0.
    fn place(&self, problem: Problem, row: usize, column: usize) -> Problem {
        let line = self.lines.get(row).or(self.lines.last()).map_or(1, |(number, _)| *number);
        problem.at(Location::at_line(self.file, self.text, line, column + 1))
    }
}
