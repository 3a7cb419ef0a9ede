//! The level that is open in the editor.

use serde::{Deserialize, Serialize};
use tinker_engine::game::grid::{Cell, Legend, Level};
use tinker_engine::project::LevelFile;

/// The store keeps it, so that closing the window loses nothing.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// Of the level that it came from, or was last saved as.
    pub name: String,
    pub level: Level,
    pub locked: Vec<Cell>,
    /// What that file held. Nothing for a new level.
    pub saved: Option<Level>,
}

impl Sheet {
    pub fn of(file: LevelFile, locked: Vec<Cell>) -> Self {
        Self { name: file.name, saved: Some(file.level.clone()), level: file.level, locked }
    }

    pub fn is_saved(&self) -> bool {
        self.saved.as_ref() == Some(&self.level)
    }

    /// False if the game no longer has one of its tiles or pieces.
    pub fn fits(&self, legend: &Legend) -> bool {
        self.level.tiles.iter().all(|tile| usize::from(*tile) < legend.tiles.len())
            && self.level.pieces.iter().all(|piece| usize::from(piece.kind) < legend.pieces.len())
    }
}
