//! A runner's chunk files: plain text, or Tiled maps.

use crate::files::Files;
use crate::game::grid::{Level, LevelFormat};
use crate::game::track::{Chunk, Chunks};
use crate::level_files::{is_tiled_map, read_tiled_map};
use crate::mechanic::Name;
use crate::propose::levels::REST;
use crate::{Location, Problem, Result};

/// It has a folder for each action.
pub(super) const FOLDER: &str = "chunks";
const MAX_SIDE: u16 = 256;
const MIN_REST: u16 = 12;

pub(super) fn read(actions: &[Name], files: &Files, format: &dyn LevelFormat) -> Result<Chunks> {
    let mut chunks = Chunks::default();
    for (file, text) in files.paths().map(|file| (file, files.get(file))) {
        let lower = file.to_lowercase();
        let Some(inside) =
            lower.strip_prefix(&format!("{FOLDER}/")).filter(|_| lower.ends_with(".txt") || is_tiled_map(file))
        else {
            continue;
        };
        let folder = inside.split_once('/').map_or("", |(folder, _)| folder);
        let action = actions.iter().find(|action| action.to_lowercase() == folder);
        let action = action.ok_or_else(|| {
            Problem::new(format!("{file} is not in the folder of an action under [course.actions]"))
                .suggest(folder, actions)
        })?;
        let text = text?;
        let place = |problem: Problem| {
            if problem.location.is_some() { problem } else { problem.at(Location::at_line(file, text, 1, 1)) }
        };
        let level = read_level(file, files, format).map_err(place)?;
        let cost = parse_cost(&level).map_err(place)?;
        let is_rest = **action == *REST;
        let cost = cost.or(is_rest.then_some(0.0));
        let cost = cost.ok_or_else(|| {
            place(
                Problem::new("this chunk has no cost")
                    .help("add a line like `; cost 2`, or in Tiled a map property `cost`"),
            )
        })?;
        if is_rest && level.width < MIN_REST {
            return Err(place(
                Problem::new(format!("a rest piece must be {MIN_REST} cells long or more"))
                    .help("the runner lands in it, and the next sprint begins"),
            ));
        } else if level.width.max(level.height) > MAX_SIDE {
            return Err(place(Problem::new(format!("a chunk may be up to {MAX_SIDE} cells a side")).help("split it")));
        } else if cost.fract() != 0.0 || !(0.0..=1_000.0).contains(&cost) {
            return Err(place(Problem::new("a chunk's cost must be a whole number from 0 to 1000")));
        }
        chunks.0.insert(file.into(), Chunk::new(file, action, cost as u32, level, format.legend()).map_err(place)?);
    }
    Ok(chunks)
}

fn read_level(file: &str, files: &Files, format: &dyn LevelFormat) -> Result<Level> {
    if is_tiled_map(file) {
        return read_tiled_map(format, file, &|path| Ok(files.get(path)?.to_string()));
    }
    let [level] = <[Level; 1]>::try_from(format.read(file, files.get(file)?)?)
        .map_err(|_| Problem::new("this file holds several chunks").help("give each a file of its own"))?;
    Ok(level)
}

/// It is in a line of the notes like `; cost 2`.
fn parse_cost(level: &Level) -> Result<Option<f64>> {
    let notes = level.notes.to_lowercase();
    let cost = notes.lines().rev().find_map(|line| line.trim_start_matches([';', ' ', '\t']).strip_prefix("cost"));
    let cost = cost.map(|cost| cost.trim_matches([' ', '\t', ':', '=']).parse()).transpose();
    cost.map_err(|_| Problem::new("this chunk's cost is not a number").help("write a line like `; cost 2`"))
}

/// Their tiles and costs, wherever those were read from.
pub(super) fn describe_chunks(chunks: &Chunks) -> String {
    let describe =
        |(file, chunk): (_, &Chunk)| format!("{file} {} {:?}", chunk.cost, (chunk.level.width, &chunk.level.tiles));
    chunks.0.iter().map(describe).collect()
}
