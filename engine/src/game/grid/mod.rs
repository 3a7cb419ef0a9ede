//! Games whose levels are tiles on a grid.

mod brush;
mod draw;
mod legend;
mod level;

pub use brush::Brush;
pub use draw::Painter;
pub use legend::{Form, Legend, PieceKind, TileKind};
pub use level::{Cell, Edit, Level, Piece, Tile, TileSet};

use super::Searchable;
use crate::Result;
use crate::mechanic::Name;

/// How a game's levels are written and drawn.
pub trait LevelFormat: Send + Sync {
    fn legend(&self) -> &Legend;

    /// Of its level files, without the dot.
    fn extension(&self) -> &str;

    /// Every level in a file. Each passes [`Self::check`].
    fn read(&self, file: &str, text: &str) -> Result<Vec<Level>>;

    /// Like [`Self::read`], but a level that fails refuses only itself.
    fn read_each(&self, file: &str, text: &str) -> Result<Vec<Result<Level>>> {
        Ok(self.read(file, text)?.into_iter().map(Ok).collect())
    }

    /// Text that reads back as the same level, if that passes [`Self::check`].
    fn write(&self, level: &Level) -> String;

    /// Says why a level cannot be played.
    fn check(&self, level: &Level) -> Result<()>;
}

/// A turn-based game on a grid, which any thread can open its own board of.
pub trait Puzzle: LevelFormat {
    /// The names of what [`Board::tallies`] counts.
    fn tallies(&self) -> Vec<Name>;

    fn open(&self) -> Result<Box<dyn Board>>;
}

/// A puzzle in play. A search starts from its present position.
pub trait Board: Searchable {
    /// Starts a level, which must pass [`LevelFormat::check`].
    fn load(&mut self, level: &Level) -> Result<()>;

    /// Makes a move. Only [`Turn::Made`] and [`Turn::Won`] change the position. `film` gets each stage of it.
    fn play(&mut self, step: Move, film: Option<&mut Vec<Level>>) -> Result<Turn>;

    /// The move that an action from a search stands for in the present position.
    fn move_of(&self, action: u8) -> Move {
        Move::from(action)
    }

    /// The present position. A piece that has gone keeps its place in the list, with no cells.
    fn position(&self) -> Level;

    /// What has happened since the level was loaded.
    fn tallies(&self) -> Vec<u32>;

    /// Says that many small edits of this level are about to be searched, or with nothing that they no longer are.
    /// It may change which of several shortest solutions is found.
    fn expect_edits_of(&mut self, _level: Option<&Level>) {}

    /// Until the next level is loaded, notes what searches ask about each cell.
    fn start_noting(&mut self);

    /// For each cell, the tiles that might have given a noted search a different answer there.
    fn noted(&self) -> Vec<TileSet>;
}

/// What came of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Refused,
    Made,
    Fatal,
    Won,
}

/// A direction on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Way {
    Left,
    Right,
    Up,
    Down,
}

impl Way {
    pub const ALL: [Way; 4] = [Way::Left, Way::Right, Way::Up, Way::Down];

    /// With y pointing down.
    pub fn step(self) -> [i32; 2] {
        [[-1, 0], [1, 0], [0, -1], [0, 1]][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["left", "right", "up", "down"][self as usize]
    }
}

/// One of the chains in a level steps one way. In a game with no chains, `mover` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Move {
    pub mover: u8,
    pub way: Way,
}

impl From<u8> for Move {
    fn from(action: u8) -> Self {
        Self { mover: action / 4, way: Way::ALL[usize::from(action % 4)] }
    }
}

/// "left" for the first mover, and "2 left" for the second.
impl From<Move> for String {
    fn from(Move { mover, way }: Move) -> Self {
        if mover == 0 { way.name().into() } else { format!("{} {}", mover + 1, way.name()) }
    }
}

impl TryFrom<String> for Move {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        (0..64).map(Move::from).find(|known| String::from(*known) == text).ok_or(format!("`{text}` is not a move"))
    }
}
