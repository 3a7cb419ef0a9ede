//! The manifest of a puzzle: its `[sim]` and its `edits` experiments.

use std::sync::Arc;

use super::table::Node;
use super::{LevelFile, Project};
use crate::Result;
use crate::files::Files;
use crate::game::grid::{Cell, Puzzle};
use crate::playtest::{PuzzleSource, Solver};
use crate::propose::Edits;
use crate::sims::script::{ScriptPuzzle, ScriptSource};
use crate::sims::{BUILT_IN, BuiltIn};

/// What an `edits` experiment works on.
#[derive(Clone, Debug)]
pub struct EditTask {
    pub level: LevelFile,
    pub edits: Edits,
}

/// Nothing if `sim` is not of a puzzle.
pub(super) fn source(sim: &Node, files: &Arc<Files>) -> Result<Option<PuzzleSource>> {
    let puzzle: Arc<dyn Puzzle> = if let Some(entry) = sim.get("puzzle") {
        sim.only(&["puzzle", "memory"])?;
        files.get(entry.text()?).map_err(|problem| entry.place(problem))?;
        Arc::new(ScriptPuzzle::new(ScriptSource::new(files.clone(), entry.text()?))?)
    } else if let Some(name) = sim.get("built_in") {
        let name = name.one_of("built-in game", BUILT_IN.iter().map(|game| game.name))?;
        let Some(BuiltIn { switches, open, .. }) = BUILT_IN.iter().find(|game| game.name == name) else {
            return Ok(None);
        };
        sim.only(&[&["built_in", "memory"], *switches].concat())?;
        open(&switches.iter().map(|key| sim.get(key).map_or(Ok(false), |on| on.flag())).collect::<Result<Vec<_>>>()?)
    } else {
        return Ok(None);
    };
    let megabytes = sim.whole_or("memory", Solver::DEFAULT_MEGABYTES as u64, 1..=65_536)?;
    Ok(Some(PuzzleSource { puzzle, max_bytes: (megabytes as usize) << 20 }))
}

pub(super) const TASK_KEYS: [&str; 4] = ["level", "tiles", "move", "locked"];

pub(super) fn task(table: &Node, project: &Project) -> Result<EditTask> {
    let (format, entry) = (project.level_format()?, table.need("level", "level = \"levels/first.txt\"")?);
    let tiles =
        |key| table.each(key, |name| format.legend().tile_called(name.text()?).map_err(|problem| name.place(problem)));
    let level = project.level(entry.text()?).map_err(|problem| entry.place(problem))?;
    let locked = table.each("locked", |cell| {
        match cell.list().iter().map(|place| place.whole(0..=10_000)).collect::<Result<Vec<_>>>()?[..] {
            [x, y] => {
                level.level.cell(x as i32, y as i32).ok_or_else(|| cell.problem("this cell is outside the level"))
            }
            _ => Err::<Cell, _>(cell.problem("a cell is a column and a row").help("write `locked = [[3, 4], [5, 0]]`")),
        }
    })?;
    let edits = Edits { tiles: tiles("tiles")?, moved: tiles("move")?, locked };
    if edits.tiles.len() < 2 && edits.moved.is_empty() {
        let names = Vec::from_iter(format.legend().paintable().take(2).map(|(_, kind)| &*kind.name));
        return Err(table.problem("this experiment allows no edits").help(format!("add `tiles = {names:?}`")));
    }
    Ok(EditTask { level, edits })
}
