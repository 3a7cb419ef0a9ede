//! A puzzle's position, and every question and change that a script can put to it.

use super::Declared;
use crate::game::grid::{Cell, Level, Piece, Tile, TileSet};

/// A cell by its place in reading order.
pub(super) type Place = u16;
/// A kind of piece plus one, or 0 for none.
pub(super) type Content = u8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    Tile(Place),
    Piece(Place),
    /// Answers with one more than the first place, from this one on, that has such a piece. 0 if there is none.
    Find(Content, Place),
    /// Whether every such piece is on such a tile.
    AllOn(Content, Tile),
    /// Answers 1, or 0 if the cell is solid.
    Put(Place, Content),
    Counter(u8),
    SetCounter(u8, u8),
    Tally(u8),
}

const SOLID: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct Grid {
    pub level: Level,
    /// The position, packed: the counters' bytes, and then a few bits for each cell that is not solid.
    pub words: Vec<u32>,
    pub tallies: Vec<u32>,
    pub noted: Option<Vec<TileSet>>,
    /// For each place its slot, and for each slot its place.
    slots: Vec<u16>,
    places: Vec<Place>,
    bits: u32,
    first_word: usize,
    solid_tiles: TileSet,
}

impl Grid {
    pub fn new(level: &Level, declared: &Declared) -> Self {
        let legend = &declared.alphabet.legend;
        let places: Vec<Place> =
            (0..).zip(&level.tiles).filter(|(_, tile)| !legend.tile(**tile).solid).map(|(at, _)| at).collect();
        let mut slots = vec![SOLID; level.tiles.len()];
        (0..).zip(&places).for_each(|(slot, place)| slots[usize::from(*place)] = slot);
        let (bits, first_word) = (if legend.pieces.len() < 4 { 2 } else { 4 }, declared.counters.len().div_ceil(4));
        let mut grid = Self {
            level: level.clone(),
            words: vec![0; first_word + (places.len() * bits as usize).div_ceil(32)],
            tallies: vec![0; declared.tallies.len()],
            noted: None,
            solid_tiles: (0..).zip(&legend.tiles).map(|(tile, kind)| TileSet::from(kind.solid) << tile).sum(),
            slots,
            places,
            bits,
            first_word,
        };
        level
            .pieces
            .iter()
            .for_each(|piece| _ = grid.apply(Op::Put(level.index(piece.cells[0]) as Place, piece.kind + 1)));
        grid
    }

    /// The word and the bit that a slot starts at.
    #[inline]
    fn locate(&self, slot: u16) -> (usize, u32) {
        let bit = u32::from(slot) * self.bits;
        (self.first_word + bit as usize / 32, bit % 32)
    }

    /// In reading order.
    #[inline]
    fn pieces(&self) -> impl Iterator<Item = (Place, Content)> {
        let (mask, shift) = ((1 << self.bits) - 1, self.bits.ilog2());
        self.words[self.first_word..].iter().enumerate().flat_map(move |(at, word)| {
            let mut word = *word;
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros() >> shift << shift)?;
                let content = word >> bit & mask;
                word ^= content << bit;
                Some((self.places[(at * 32 + bit as usize) >> shift], content as Content))
            })
        })
    }

    #[inline]
    fn note(&mut self, place: Place, tiles: TileSet) {
        if let Some(noted) = &mut self.noted {
            noted[usize::from(place)] |= tiles;
        }
    }

    #[inline]
    pub fn apply(&mut self, op: Op) -> u16 {
        match op {
            Op::Tile(place) => {
                self.note(place, TileSet::MAX);
                self.level.tiles[usize::from(place)].into()
            }
            Op::Piece(place) => match self.slots[usize::from(place)] {
                SOLID => 0,
                slot => {
                    let (word, bit) = self.locate(slot);
                    (self.words[word] >> bit & ((1 << self.bits) - 1)) as u16
                }
            },
            Op::Find(wanted, from) => self
                .pieces()
                .find(|(place, content)| *content == wanted && *place >= from)
                .map_or(0, |(place, _)| place + 1),
            Op::AllOn(wanted, tile) => {
                let mut noted = self.noted.take();
                let all = self.pieces().filter(|(_, content)| *content == wanted).all(|(place, _)| {
                    let is_on = self.level.tiles[usize::from(place)] == tile;
                    noted
                        .iter_mut()
                        .for_each(|noted| noted[usize::from(place)] |= if is_on { TileSet::MAX } else { 1 << tile });
                    is_on
                });
                self.noted = noted;
                all.into()
            }
            Op::Put(place, content) => {
                let slot = self.slots[usize::from(place)];
                self.note(place, if slot == SOLID { !self.solid_tiles } else { self.solid_tiles });
                if slot != SOLID {
                    let (word, bit) = self.locate(slot);
                    self.words[word] = self.words[word] & !(((1 << self.bits) - 1) << bit) | u32::from(content) << bit;
                }
                (slot != SOLID).into()
            }
            Op::Counter(at) => self.words[usize::from(at / 4)].to_le_bytes()[usize::from(at % 4)].into(),
            Op::SetCounter(at, value) => {
                let (word, bit) = (&mut self.words[usize::from(at / 4)], at % 4 * 8);
                *word = *word & !(0xff << bit) | u32::from(value) << bit;
                0
            }
            Op::Tally(at) => {
                self.tallies[usize::from(at)] = self.tallies[usize::from(at)].wrapping_add(1);
                0
            }
        }
    }

    /// The position as a level. Pieces keep their order in `before`, so that a film can follow each one.
    pub fn shown(&self, before: &[Piece]) -> Level {
        let piece = |(place, content): (Place, Content)| Piece {
            kind: content - 1,
            cells: vec![Cell::new(place % self.level.width, place / self.level.width)],
        };
        let now = Vec::from_iter(self.pieces().map(piece));
        let mut arrived = Vec::from_iter(now.iter().filter(|piece| !before.contains(piece)).cloned());
        let follow = |old: &Piece| {
            let distance =
                |new: &Piece| old.cells.first().map(|at| at.x.abs_diff(new.cells[0].x) + at.y.abs_diff(new.cells[0].y));
            let nearest =
                (0..arrived.len()).filter(|at| arrived[*at].kind == old.kind).min_by_key(|at| distance(&arrived[*at]));
            match nearest {
                _ if now.contains(old) || old.cells.is_empty() => old.clone(),
                Some(at) => arrived.remove(at),
                None => Piece { kind: old.kind, cells: vec![] },
            }
        };
        let followed = Vec::from_iter(before.iter().map(follow));
        Level { pieces: [followed, arrived].concat(), ..self.level.clone() }
    }
}
