//! A runner's level: sprints of chunks, laid end to end.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::grid::{Cell, Legend, Level};
use crate::mechanic::Name;
use crate::{Problem, Result};

/// A chunk's bottom row is repeated this many times, so that the ground goes out of sight.
const DEPTH: u16 = 12;

/// What the manifest hands to the game's script, unread.
pub type Dials = BTreeMap<Name, Dial>;

/// The value of one of a pace's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Dial {
    Flag(bool),
    Number(f64),
    Text(Name),
}

/// A piece of track for one action.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub file: Name,
    pub action: Name,
    pub cost: u32,
    pub level: Level,
    /// The row of the ground in its first column, and in its last.
    ends: [i32; 2],
    /// Each solid cell that has room above it.
    pub platforms: Vec<Cell>,
}

impl Chunk {
    pub fn new(file: &str, action: &Name, cost: u32, mut level: Level, legend: &Legend) -> Result<Self> {
        let is_solid = |cell: Cell| legend.tile(level[cell]).solid;
        let is_platform = |cell: &Cell| cell.y > 0 && is_solid(*cell) && !is_solid(Cell::new(cell.x, cell.y - 1));
        let platforms = Vec::from_iter(level.cells().filter(is_platform));
        let ground = |x: u16, side: &str| {
            let lowest = platforms.iter().rfind(|cell| cell.x == x).map(|cell| i32::from(cell.y));
            lowest.ok_or_else(|| {
                Problem::new(format!("this chunk has no ground in its {side} column"))
                    .help("chunks are joined there, so add a solid cell with room above it")
            })
        };
        let ends = [ground(0, "first")?, ground(level.width - 1, "last")?];
        let bottom = level.tiles[level.tiles.len() - usize::from(level.width)..].repeat(DEPTH.into());
        level.tiles.extend(bottom);
        level.height += DEPTH;
        Ok(Self { file: file.into(), action: action.clone(), cost, level, ends, platforms })
    }
}

/// By file.
#[derive(Clone, Debug, Default)]
pub struct Chunks(pub IndexMap<Name, Chunk>);

/// A rest piece, and then the chunks up to the next one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sprint {
    /// From 1.
    pub number: u32,
    pub pace: Name,
    pub sector: Name,
    pub mood: Name,
    pub geometry: Name,
    pub tunnel: bool,
    pub boss: bool,
    pub actions: Vec<Name>,
    pub cost: u32,
    pub budget: u32,
    pub geometry_cost: u32,
    pub geometry_budget: u32,
    pub rest: Name,
    pub chunks: Vec<Name>,
    pub dials: Dials,
}

/// It ends on its last sprint's rest piece again. As text it is JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// The code of the mechanic that it was made for, if any.
    pub mechanic: String,
    pub sprints: Vec<Sprint>,
}

impl Track {
    pub fn read(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(|error| Problem::new(format!("this is not a runner's level: {error}")))
    }

    pub fn text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

/// A chunk in its place. Columns count from the start, and rows down from the first ground.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub chunk: &'a Chunk,
    pub left: i32,
    pub top: i32,
}

impl Placed<'_> {
    pub fn right(&self) -> i32 {
        self.left + i32::from(self.chunk.level.width)
    }

    /// The row of the ground where it starts.
    pub fn ground(&self) -> i32 {
        self.top + self.chunk.ends[0]
    }

    /// The column a share of the way along it.
    pub fn along(&self, share: f64) -> f64 {
        f64::from(self.left) + share * f64::from(self.chunk.level.width)
    }
}

/// Where the next chunk joins on: a column, and the row of the ground.
#[derive(Clone, Copy, Debug, Default)]
pub struct Joint([i32; 2]);

impl Chunks {
    /// Joins chunks on, and moves `joint` past them.
    pub fn lay<'a>(&self, files: impl IntoIterator<Item = &'a Name>, joint: &mut Joint) -> Result<Vec<Placed<'_>>> {
        let place = |file: &Name| {
            let chunk = self.0.get(file).ok_or_else(|| Problem::unknown("chunk", file, self.0.keys()))?;
            let placed = Placed { chunk, left: joint.0[0], top: joint.0[1] - chunk.ends[0] };
            *joint = Joint([placed.right(), placed.top + chunk.ends[1]]);
            Ok(placed)
        };
        files.into_iter().map(place).collect()
    }

    /// Each sprint's pieces, with its rest piece first, and last the rest piece at the finish.
    pub fn lay_out(&self, sprints: &[Sprint]) -> Result<Vec<Vec<Placed<'_>>>> {
        let (mut joint, finish) = (Joint::default(), sprints.last().map(|last| (&last.rest, &[][..])));
        let each = sprints.iter().map(|sprint| (&sprint.rest, &sprint.chunks[..])).chain(finish);
        each.map(|(rest, chunks)| self.lay([rest].into_iter().chain(chunks), &mut joint)).collect()
    }

    /// The whole track as one level, with the row of the track that is its top.
    pub fn grid(&self, sprints: &[Sprint]) -> Result<(Level, i32)> {
        let pieces = self.lay_out(sprints)?.concat();
        let top = pieces.iter().map(|piece| piece.top).min().unwrap_or(0);
        let bottom = |piece: &Placed| piece.top + i32::from(piece.chunk.level.height - DEPTH);
        let size = [pieces.last().map_or(0, Placed::right), pieces.iter().map(bottom).max().unwrap_or(0) - top];
        let [Ok(width), Ok(height)] = size.map(u16::try_from) else {
            return Err(Problem::new("this level is too long for one map").help("give it fewer `sprints`"));
        };
        let mut level = Level::empty(width, height);
        for Placed { chunk, left, top: own_top } in pieces {
            let first_row = (own_top - top) as u16;
            for (x, y) in (0..chunk.level.width).flat_map(|x| (first_row..height).map(move |y| (x, y))) {
                level[Cell::new(left as u16 + x, y)] =
                    chunk.level[Cell::new(x, (y - first_row).min(chunk.level.height - 1))];
            }
        }
        Ok((level, top))
    }
}
