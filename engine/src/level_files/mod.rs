//! Reads a file of levels in any form: the game's own text, a Tiled map, or a Sokoban `.slc` collection.

mod slc;
mod tiled_json;
mod tiled_map;

pub(crate) use tiled_map::{NOTES_PROPERTY, PIECE_PROPERTY};

use crate::files::has_extension;
use crate::game::grid::{Level, LevelFormat};
use crate::{Location, Result};

/// Gives the text of a file that a level file refers to, such as a tileset.
pub(crate) type ReadFile<'a> = &'a dyn Fn(&str) -> Result<String>;

pub(crate) fn is_tiled_map(file: &str) -> bool {
    has_extension(file, &["tmx", "tmj"])
}

/// Whether `file` is in a form that Tinker reads and does not save to.
pub fn is_foreign(file: &str) -> bool {
    is_tiled_map(file) || has_extension(file, &["slc"])
}

/// A Tiled map as a level that has not been checked. Its `notes` end with any `cost` property, as `; cost 2`.
pub(crate) fn read_tiled_map(format: &dyn LevelFormat, file: &str, read_file: ReadFile) -> Result<Level> {
    let text = read_file(file)?;
    tiled_map::read_map(format.legend(), file, &text, read_file)
        .map_err(|problem| problem.at(Location::at_line(file, &text, 1, 1)))
}

/// Each level in `file`, or why it cannot be played.
///
/// # Errors
/// If the file cannot be read, or has no level.
pub(crate) fn read_levels(format: &dyn LevelFormat, file: &str, read_file: ReadFile) -> Result<Vec<Result<Level>>> {
    let text = read_file(file)?;
    if is_tiled_map(file) {
        let level = read_tiled_map(format, file, read_file)?;
        format.check(&level).map_err(|problem| problem.at(Location::at_line(file, &text, 1, 1)))?;
        Ok(vec![Ok(level)])
    } else if has_extension(file, &["slc"]) {
        slc::read_collection(format, file, &text)
    } else {
        format.read_each(file, &text)
    }
}
