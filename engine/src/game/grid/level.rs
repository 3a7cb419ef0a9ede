//! A level, and the smallest changes to one.

use serde::{Deserialize, Serialize};

use super::{Legend, Way};

/// An index into a legend's tiles. Tile 0 is empty space.
pub type Tile = u8;
/// One bit for each tile.
pub type TileSet = u32;

/// Columns and rows count from 0, from the top left. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    pub y: u16,
    pub x: u16,
}

impl Cell {
    pub fn new(x: u16, y: u16) -> Self {
        Self { y, x }
    }

    /// The way to a cell that shares an edge with this one.
    pub fn way_to(self, other: Cell) -> Option<Way> {
        let step = [i32::from(other.x) - i32::from(self.x), i32::from(other.y) - i32::from(self.y)];
        Way::ALL.into_iter().find(|way| way.step() == step)
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// Something that moves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    /// An index into a legend's pieces.
    pub kind: u8,
    /// A chain's head comes first.
    pub cells: Vec<Cell>,
}

/// A grid of tiles, with pieces on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Level {
    pub width: u16,
    pub height: u16,
    /// In reading order.
    pub tiles: Vec<Tile>,
    pub pieces: Vec<Piece>,
    /// The title and comments of its file, as they were written.
    pub notes: String,
}

impl Level {
    pub(super) fn is_on_edge(&self, cell: Cell) -> bool {
        Way::ALL.into_iter().any(|way| self.beside(cell, way).is_none())
    }

    pub fn empty(width: u16, height: u16) -> Self {
        Self { width, height, tiles: vec![0; usize::from(width) * usize::from(height)], ..Self::default() }
    }

    pub fn index(&self, cell: Cell) -> usize {
        usize::from(cell.y) * usize::from(self.width) + usize::from(cell.x)
    }

    /// In reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + Clone + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
    }

    /// Nothing off the grid.
    pub fn cell(&self, x: i32, y: i32) -> Option<Cell> {
        let within = |place: i32, size: u16| u16::try_from(place).ok().filter(|place| *place < size);
        Some(Cell::new(within(x, self.width)?, within(y, self.height)?))
    }

    pub fn beside(&self, cell: Cell, way: Way) -> Option<Cell> {
        self.cell(i32::from(cell.x) + way.step()[0], i32::from(cell.y) + way.step()[1])
    }

    pub fn holding(&self, tile: Tile) -> impl Iterator<Item = Cell> + Clone {
        self.cells().filter(move |cell| self[*cell] == tile)
    }

    pub fn piece_at(&self, cell: Cell) -> Option<usize> {
        self.pieces.iter().position(|piece| piece.cells.contains(&cell))
    }

    pub fn with(&self, edit: Edit) -> Self {
        let mut level = self.clone();
        edit.writes().for_each(|(cell, tile)| level[cell] = tile);
        level
    }
}

impl std::ops::Index<Cell> for Level {
    type Output = Tile;

    fn index(&self, cell: Cell) -> &Tile {
        &self.tiles[Level::index(self, cell)]
    }
}

impl std::ops::IndexMut<Cell> for Level {
    fn index_mut(&mut self, cell: Cell) -> &mut Tile {
        let at = Level::index(self, cell);
        &mut self.tiles[at]
    }
}

/// Puts a tile in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub cell: Cell,
    pub tile: Tile,
    /// Where the tile is taken from, if it is moved.
    pub from: Option<Cell>,
}

impl Edit {
    pub fn writes(self) -> impl Iterator<Item = (Cell, Tile)> {
        self.from.map(|from| (from, 0)).into_iter().chain([(self.cell, self.tile)])
    }

    /// "Add ground at (3, 4)"
    pub fn describe(self, before: &Level, legend: &Legend) -> String {
        let ([old, new], cell) = ([before[self.cell], self.tile].map(|tile| &legend.tile(tile).name), self.cell);
        match (self.from, before[cell], self.tile) {
            (Some(from), ..) => format!("Move the {new} from {from} to {cell}"),
            (_, 0, _) => format!("Add {new} at {cell}"),
            (_, _, 0) => format!("Remove the {old} at {cell}"),
            _ => format!("Turn the {old} at {cell} into {new}"),
        }
    }
}
