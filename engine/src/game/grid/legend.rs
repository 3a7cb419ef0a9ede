//! The tiles and pieces that a game's levels are made of.

use std::sync::Arc;

use super::{Cell, Level, Tile, Way};
use crate::game::{Color, Look};
use crate::mechanic::Name;
use crate::{Problem, Result};

/// The tiles and pieces that a game's levels are made of.
#[derive(Clone, Debug, Default)]
pub struct Legend {
    pub tiles: Vec<TileKind>,
    pub pieces: Vec<PieceKind>,
    pub background: Color,
    /// For text over the background.
    pub ink: Color,
    /// What the bottom row is always made of.
    pub floor: Option<Tile>,
    /// What levels are walled in by. The outer wall and all beyond it are not edited.
    pub wall: Option<Tile>,
    pub max_side: u16,
    pub max_cells: usize,
}

/// One kind of cell, and how it is drawn.
#[derive(Clone, Debug, Default)]
pub struct TileKind {
    pub name: Name,
    pub look: Arc<Look>,
    /// In place of `look`, where the tile above is a different one.
    pub top: Option<Arc<Look>>,
    pub color: Color,
    /// No piece can be in it.
    pub solid: bool,
    /// It is drawn over pieces.
    pub over: bool,
    /// The game shows it, and a designer never paints it.
    pub hidden: bool,
    /// How many a level may have.
    pub most: Option<usize>,
}

/// One kind of thing that stands on the tiles.
#[derive(Clone, Debug, Default)]
pub struct PieceKind {
    pub name: Name,
    pub form: Form,
    /// Of one cell. A chain's head has `head`, facing right.
    pub look: Arc<Look>,
    pub head: Arc<Look>,
    /// For the first piece of this kind, the second, and so on round.
    pub colors: Vec<Color>,
    pub most: Option<usize>,
}

/// How a piece's cells belong together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    /// One cell.
    #[default]
    Single,
    /// Cells that follow one another from a head. The player moves chains.
    Chain,
    /// Any cells. A level has one such piece of each kind at most.
    Cluster,
}

impl Legend {
    pub const MIN_SIDE: u16 = 3;

    pub fn tile(&self, tile: Tile) -> &TileKind {
        &self.tiles[usize::from(tile)]
    }

    pub fn piece(&self, kind: u8) -> &PieceKind {
        &self.pieces[usize::from(kind)]
    }

    /// The tiles that a designer can paint.
    pub fn paintable(&self) -> impl Iterator<Item = (Tile, &TileKind)> {
        (0..).zip(&self.tiles).filter(|(_, kind)| !kind.hidden)
    }

    /// Of its tiles and then its pieces. Two legends with the same names number them alike.
    pub fn names(&self) -> Vec<&Name> {
        self.tiles.iter().map(|kind| &kind.name).chain(self.pieces.iter().map(|kind| &kind.name)).collect()
    }

    /// In any letter case.
    pub fn tile_called(&self, name: &str) -> Result<Tile> {
        let found = self.paintable().find(|(_, kind)| kind.name.eq_ignore_ascii_case(name.trim()));
        let unknown = || Problem::unknown("tile", name, self.paintable().map(|(_, kind)| &kind.name));
        found.map(|(tile, _)| tile).ok_or_else(unknown)
    }

    pub fn piece_called(&self, name: &str) -> Result<u8> {
        let found = self.pieces.iter().position(|kind| kind.name.eq_ignore_ascii_case(name.trim()));
        found
            .map(|kind| kind as u8)
            .ok_or_else(|| Problem::unknown("piece", name, self.pieces.iter().map(|kind| &kind.name)))
    }

    pub fn check_size(&self, width: usize, height: usize) -> Result<()> {
        let (least, most) = (usize::from(Self::MIN_SIDE), usize::from(self.max_side));
        if [width, height].iter().all(|side| (least..=most).contains(side)) && width * height <= self.max_cells {
            return Ok(());
        }
        let fault = if width.min(height) < least { "small" } else { "large" };
        Err(Problem::new(format!("a level of {width} by {height} is too {fault}"))
            .help(format!("each side may be from {least} to {most} cells, with {} cells in all", self.max_cells)))
    }

    /// What every game asks of a level: its size, its counts, and pieces clear of walls and of one another.
    pub fn check(&self, level: &Level) -> Result<()> {
        self.check_size(level.width.into(), level.height.into())?;
        let tiles = (0..).zip(&self.tiles).map(|(tile, kind)| (&kind.name, kind.most, level.holding(tile).count()));
        let count = |kind| level.pieces.iter().filter(|piece| piece.kind == kind).count();
        let pieces = (0..).zip(&self.pieces).map(|(at, kind)| (&kind.name, kind.most, count(at)));
        for (name, most, count) in tiles.chain(pieces) {
            if let Some(most) = most.filter(|most| count > *most) {
                let problem = Problem::new(format!("this level has {count} of `{name}`"));
                return Err(problem.help(format!("it may have {most} at most")));
            }
        }
        let mut taken = vec![false; level.tiles.len()];
        for (piece, cell) in level.pieces.iter().flat_map(|piece| piece.cells.iter().map(move |cell| (piece, *cell))) {
            if self.tile(level[cell]).solid || std::mem::replace(&mut taken[level.index(cell)], true) {
                return Err(Problem::new(format!("the {} at {cell} overlaps something", self.piece(piece.kind).name)));
            }
        }
        Ok(())
    }

    /// For each cell, whether it is beyond the outer wall. None is, unless the wall is closed.
    pub fn outside(&self, level: &Level) -> Vec<bool> {
        let outside = self.flood_from_edge(level);
        let mut pieces = level.pieces.iter().flat_map(|piece| &piece.cells);
        let leaks = level.pieces.is_empty() || pieces.any(|cell| outside[level.index(*cell)]);
        if leaks { vec![false; outside.len()] } else { outside }
    }

    /// For each cell, whether it can be reached from the edge without crossing a wall.
    fn flood_from_edge(&self, level: &Level) -> Vec<bool> {
        let mut reached = vec![false; level.tiles.len()];
        let Some(wall) = self.wall else { return reached };
        let mut pending: Vec<Cell> = level.cells().filter(|cell| level.is_on_edge(*cell)).collect();
        while let Some(cell) = pending.pop() {
            if level[cell] != wall && !std::mem::replace(&mut reached[level.index(cell)], true) {
                pending.extend(Way::ALL.into_iter().filter_map(|way| level.beside(cell, way)));
            }
        }
        reached
    }

    /// Whether a closed wall is around every piece.
    pub fn is_enclosed(&self, level: &Level) -> bool {
        let outside = self.flood_from_edge(level);
        self.wall.is_some() && level.pieces.iter().all(|piece| !outside[level.index(piece.cells[0])])
    }

    /// Names a piece that is outside the wall which encloses the others.
    pub fn describe_stray_piece(&self, level: &Level) -> Option<String> {
        let outside = self.flood_from_edge(level);
        let is_outside = |piece: &&super::Piece| outside[level.index(piece.cells[0])];
        let stray =
            level.pieces.iter().find(is_outside).filter(|_| !level.pieces.iter().all(|piece| is_outside(&piece)))?;
        Some(format!("The {} at {} is outside the wall.", self.piece(stray.kind).name, stray.cells[0]))
    }

    /// The cells that an edit may change: all but the floor, the outer wall, and those under a piece.
    pub fn editable(&self, level: &Level) -> Vec<Cell> {
        let outside = self.outside(level);
        let is_outside = |cell: Cell| outside[level.index(cell)];
        let is_outer_wall = |cell: Cell| {
            let is_exposed = |way| level.beside(cell, way).is_none_or(is_outside);
            Some(level[cell]) == self.wall && Way::ALL.into_iter().any(is_exposed)
        };
        let is_fixed = |cell| Some(level[cell]) == self.floor || is_outside(cell) || is_outer_wall(cell);
        level.cells().filter(|cell| !is_fixed(*cell) && level.piece_at(*cell).is_none()).collect()
    }
}
