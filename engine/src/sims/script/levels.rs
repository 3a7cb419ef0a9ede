//! Levels of a real-time game, in which each letter stands for a kind. A cell is one unit wide.

use std::sync::Arc;

use rhai::{Engine, Map};

use super::alphabet::{Alphabet, Meaning};
use super::api::text;
use super::host::{GameRef, Host};
use crate::game::grid::{Cell, Level, LevelFormat, PieceKind, TileKind};
use crate::game::{Look, Part};
use crate::sims::world::{FieldKey, Kind, KindId, Rules, Value, Vec2};
use crate::{Problem, Result};

const MAX_TILES: usize = 31;
const MAX_SIDE: u16 = 4_096;
const MAX_CELLS: usize = 262_144;

pub(super) struct Levels {
    pub alphabet: Arc<Alphabet>,
    /// For each tile but the first, and for each piece.
    tiles: Vec<KindId>,
    pieces: Vec<KindId>,
}

/// As it looks in a cell, whatever its size.
fn look_in_cell(kind: &Kind) -> Arc<Look> {
    let size = (kind.template.shape.half() * 2.0).as_vec2().to_array();
    let scaled = |pair: [f32; 2]| [pair[0] * size[0], pair[1] * size[1]];
    let parts = kind.look.parts.iter().map(|part| Part {
        centre: scaled(part.centre),
        half: scaled(part.half),
        ..part.clone()
    });
    Look { parts: parts.collect(), glow: false }.into()
}

impl Levels {
    /// The kind that the player steers is a piece, and every other a tile.
    pub fn new(letters: &Map, rules: &Rules) -> Result<Self> {
        let (mut alphabet, mut tiles, mut pieces) = (Alphabet::default(), vec![], vec![]);
        let legend = &mut alphabet.legend;
        (legend.background, legend.ink) = (rules.palette["background"], rules.palette["text"]);
        (legend.max_side, legend.max_cells) = (MAX_SIDE, MAX_CELLS);
        legend.tiles.push(TileKind { name: "empty".into(), ..TileKind::default() });
        alphabet.letters.push(('.', Meaning { tile: 0, piece: None }));
        let mut named =
            letters.iter().map(|(letter, kind)| Ok((rules.kind(&text(kind)?)?, letter))).collect::<Result<Vec<_>>>()?;
        named.sort();
        for (id, letter) in named {
            if tiles.len() == MAX_TILES {
                return Err(Problem::new(format!("a level may have up to {MAX_TILES} kinds of tile")));
            }
            let letter = letter.parse::<char>().ok().filter(|letter| !".; ".contains(*letter));
            let letter =
                letter.ok_or_else(|| Problem::new("each key must be one letter, other than `.`, `;` and space"))?;
            let kind = &rules.kinds[id];
            let (name, look, color) = (kind.name.clone(), look_in_cell(kind), kind.template.color);
            let meaning = if kind.steer.is_some() {
                legend.pieces.push(PieceKind {
                    name,
                    look,
                    colors: vec![color],
                    most: Some(1),
                    ..PieceKind::default()
                });
                alphabet.needed.push(pieces.len() as u8);
                pieces.push(id);
                Meaning { tile: 0, piece: Some(pieces.len() as u8 - 1) }
            } else {
                legend.tiles.push(TileKind { name, look, color, solid: kind.solid, ..TileKind::default() });
                tiles.push(id);
                Meaning { tile: tiles.len() as u8, piece: None }
            };
            alphabet.letters.push((letter, meaning));
        }
        Ok(Self { alphabet: alphabet.into(), tiles, pieces })
    }

    /// Each entity's kind, top left cell and size in cells. The cells of a `tiled` kind are joined into boxes.
    fn layout(&self, level: &Level, rules: &Rules) -> Vec<(KindId, Cell, [u16; 2])> {
        let (mut left, mut found) = (level.clone(), vec![]);
        for corner in level.cells() {
            let Some(tile) = Some(left[corner]).filter(|tile| *tile != 0) else { continue };
            let kind = self.tiles[usize::from(tile) - 1];
            let limit =
                if rules.kinds[kind].tiled { [level.width, level.height] } else { [corner.x + 1, corner.y + 1] };
            let right =
                (corner.x..limit[0]).take_while(|x| left[Cell::new(*x, corner.y)] == tile).count() as u16 + corner.x;
            let is_full = |y: &u16| (corner.x..right).all(|x| left[Cell::new(x, *y)] == tile);
            let bottom = (corner.y..limit[1]).take_while(is_full).count() as u16 + corner.y;
            (corner.y..bottom).for_each(|y| (corner.x..right).for_each(|x| left[Cell::new(x, y)] = 0));
            found.push((kind, corner, [right - corner.x, bottom - corner.y]));
        }
        found.extend(level.pieces.iter().map(|piece| (self.pieces[usize::from(piece.kind)], piece.cells[0], [1, 1])));
        found
    }
}

impl Host {
    /// Spawns a level, with its middle at the origin. It becomes the arena, and the view unless the game has set one.
    pub fn build_level(&self, engine: &Engine, text: &str) -> Result<()> {
        let level = self.levels()?.alphabet.read("level", text)?.remove(0);
        let size = Vec2::new(level.width.into(), level.height.into());
        {
            let state = &mut *self.state.borrow_mut();
            let rules = Arc::make_mut(&mut state.world.rules);
            (state.level_size, rules.arena) = (size, rules.arena.map(|_| size / 2.0));
            rules.view = if rules.has_own_view { rules.view } else { size };
        }
        self.spawn_level(engine, &level, size * Vec2::new(-0.5, 0.5))
    }

    fn levels(&self) -> Result<Arc<Levels>> {
        let levels = self.state.borrow().wiring.levels.clone();
        levels.ok_or_else(|| Problem::new("this game has no levels").help("call `game.levels` in `setup`"))
    }

    pub fn spawn_level(&self, engine: &Engine, level: &Level, top_left: Vec2) -> Result<()> {
        let (wiring, layout) =
            (self.state.borrow().wiring.clone(), self.levels()?.layout(level, &self.state.borrow().world.rules));
        let [position, width, height] = ["position", "width", "height"].map(FieldKey::new);
        for (kind, corner, cells) in layout {
            let id = {
                let (world, cells) = (&mut self.state.borrow_mut().world, Vec2::new(cells[0].into(), cells[1].into()));
                let (id, from_top_left) =
                    (world.spawn(kind)?, Vec2::new(corner.x.into(), corner.y.into()) + cells / 2.0);
                world.set(id, &position, Value::Vector(top_left + from_top_left * Vec2::new(1.0, -1.0)))?;
                if world.rules.kinds[kind].tiled {
                    world.set(id, &width, Value::Number(cells.x))?;
                    world.set(id, &height, Value::Number(cells.y))?;
                }
                id
            };
            if let Some(function) = wiring.on_spawn(kind) {
                drop(self.call(engine, function, (GameRef, id))?);
            }
        }
        Ok(())
    }
}
