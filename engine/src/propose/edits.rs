//! Every smallest change to a level: Anhinga's exhaustive generator.

use serde::{Deserialize, Serialize};

use crate::game::grid::{Cell, Edit, Legend, Level, Tile};

/// What an edit may do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    /// Any of these may become any other.
    pub tiles: Vec<Tile>,
    /// Any of these may move to an empty cell.
    pub moved: Vec<Tile>,
    pub locked: Vec<Cell>,
}

impl Edits {
    /// Column by column, as the reference visits them.
    pub fn of(&self, level: &Level, legend: &Legend) -> Vec<Edit> {
        let mut cells = legend.editable(level);
        cells.retain(|cell| !self.locked.contains(cell));
        cells.sort_by_key(|cell| (cell.x, cell.y));
        let movable = Vec::from_iter(cells.iter().copied().filter(|cell| self.moved.contains(&level[*cell])));
        let has_room = |tile: Tile| legend.tile(tile).most.is_none_or(|most| level.holding(tile).count() < most);
        let tiles = Vec::from_iter(self.tiles.iter().copied().filter(|tile| has_room(*tile)));
        let mut edits = vec![];
        for cell in cells {
            let others = tiles.iter().filter(|tile| **tile != level[cell] && self.tiles.contains(&level[cell]));
            edits.extend(others.map(|tile| Edit { cell, tile: *tile, from: None }));
            let moves = movable.iter().filter(|from| level[cell] == 0 && **from != cell);
            edits.extend(moves.map(|from| Edit { cell, tile: level[*from], from: Some(*from) }));
        }
        edits
    }
}
