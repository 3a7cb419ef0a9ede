//! One move: the step, the push, and the fall.

use super::position::{BLOCKS, Pieces, Position, SNAKES, each};
use super::terrain::{Area, IS_FRUIT, IS_GROUND, IS_PORTAL, IS_SOLID, IS_SPIKES, Spot, Terrain};
use super::{MAX_SNAKES, PIECE_SLOTS};
use crate::game::grid::{Turn, Way};

/// A move with this many teleports is an endless loop, and is refused.
const MAX_TELEPORTS: u8 = 11;

#[derive(Clone, Copy)]
pub(super) enum Event {
    Fall,
    Push,
    Teleport,
    Switch,
}

impl Event {
    pub const NAMES: [&str; 4] = ["falls", "pushes", "teleports", "switches"];
}

/// Sees what the rules do. Search has one that does nothing, and pays nothing for it.
pub(super) trait Witness {
    /// Whether it wants to hear which spots are examined.
    const IS_CURIOUS: bool = false;

    /// The rules asked whether a spot is solid.
    fn bumped(&mut self, _spot: Spot) {}
    /// They asked exactly what is there.
    fn examined(&mut self, _spot: Spot) {}
    fn happened(&mut self, _event: Event) {}
    fn posed(&mut self, _position: &Position) {}
}

impl Witness for () {}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occupant {
    Nothing,
    Fruit,
    Piece(usize),
}

/// Which pieces are on each spot. Most moves never ask, so it is brought up to date only when one does.
pub(super) struct Occupancy {
    pieces: Area<Pieces>,
    /// Where each piece is marked.
    marked: Position,
}

impl Default for Occupancy {
    fn default() -> Self {
        Self { pieces: Area::of(0), marked: Position::default() }
    }
}

impl Occupancy {
    #[inline]
    fn update(&mut self, terrain: &Terrain, now: &Position, piece: usize) {
        let Self { pieces, marked } = self;
        if marked.spots[piece] == now.spots[piece] && (piece >= MAX_SNAKES || marked.paths[piece] == now.paths[piece]) {
            return;
        }
        let mut mark = |position: &Position| {
            if position.spots[piece] != 0 {
                position.visit(terrain, piece, |spot| pieces[spot] ^= 1 << piece);
            }
        };
        mark(marked);
        mark(now);
        marked.spots[piece] = now.spots[piece];
        if piece < MAX_SNAKES {
            marked.paths[piece] = now.paths[piece];
        }
    }
}

/// Moves being tried from one position.
pub(super) struct Play<'a, W> {
    pub terrain: &'a Terrain,
    pub witness: &'a mut W,
    occupancy: &'a mut Occupancy,
    from: Position,
    /// Where the last move has led.
    pub now: Position,
    /// The pieces that differ between `from` and `now`, and those that may be marked somewhere other than `now`.
    moved: Pieces,
    unmarked: Pieces,
    /// Those that may be marked somewhere other than `from`.
    strayed: Pieces,
    pub teleports: u8,
}

impl<'a, W: Witness> Play<'a, W> {
    #[inline]
    pub fn new(terrain: &'a Terrain, occupancy: &'a mut Occupancy, from: Position, witness: &'a mut W) -> Self {
        let all = terrain.pieces();
        let mut play =
            Self { terrain, witness, occupancy, from, now: from, moved: 0, unmarked: 0, strayed: all, teleports: 0 };
        // What stands on the ground need not be looked at again until it moves.
        if from.present.count_ones() > 1 {
            each(from.present).for_each(|piece| _ = play.look_under(piece));
            play.from.grounded = play.now.grounded;
        }
        play
    }

    /// Brings the marks of some pieces up to date.
    #[inline]
    pub fn mark(&mut self, pieces: Pieces) {
        each(self.unmarked & pieces).for_each(|piece| self.occupancy.update(self.terrain, &self.now, piece));
        self.strayed |= self.unmarked & pieces & self.moved;
        self.unmarked &= !pieces;
    }

    #[inline]
    pub fn place(&mut self, piece: usize, spot: Spot) {
        self.now.spots[piece] = spot;
        self.now.grounded &= !(1 << piece);
        self.moved |= 1 << piece;
        self.unmarked |= 1 << piece;
    }

    #[inline]
    fn shift(&mut self, pieces: Pieces, step: Spot) {
        each(pieces).for_each(|piece| self.place(piece, self.now.spots[piece].wrapping_add(step)));
    }

    fn remove(&mut self, piece: usize) {
        self.place(piece, 0);
        self.now.present &= !(1 << piece);
        if piece < MAX_SNAKES {
            self.now.paths[piece] = 0;
        }
    }

    #[inline]
    fn has_fruit(&self, spot: Spot) -> bool {
        self.terrain.flags[spot] & IS_FRUIT != 0 && self.now.fruit >> self.terrain.fruit_numbers[spot] & 1 == 1
    }

    /// A block hides fruit, fruit hides a snake, and a higher number hides a lower. The marks must be up to date.
    #[inline]
    pub fn occupant(&self, spot: Spot) -> Occupant {
        match self.occupancy.pieces[spot] {
            pieces if pieces & BLOCKS == 0 && self.has_fruit(spot) => Occupant::Fruit,
            0 => Occupant::Nothing,
            pieces => Occupant::Piece(pieces.ilog2() as usize),
        }
    }

    #[inline]
    pub fn is_solid(&mut self, spot: Spot) -> bool {
        self.witness.bumped(spot);
        self.terrain.flags[spot] & IS_SOLID != 0
    }

    /// Tries a move from the first position. The result is in `now`.
    #[inline]
    pub fn step(&mut self, snake: usize, way: Way) -> Turn {
        let (snake, step) = (snake % MAX_SNAKES, self.terrain.steps[way as usize]);
        let (target, path) = (self.from.spots[snake].wrapping_add(step), self.from.paths[snake]);
        if path as usize & 3 == way as usize && !self.terrain.overlaps || self.is_solid(target) {
            return Turn::Refused;
        }
        (self.now, self.unmarked, self.moved, self.teleports) = (self.from, std::mem::take(&mut self.strayed), 0, 0);
        self.mark(Pieces::MAX);
        let pushed = match self.occupant(target) {
            Occupant::Piece(other) if other == snake || way == Way::Down => return Turn::Refused,
            Occupant::Piece(other) => match self.pushed_with(other, snake, step) {
                Some(pushed) => pushed,
                None => return Turn::Refused,
            },
            _ => 0,
        };
        let longer = path << 2 | (way as u128 ^ 1);
        self.place(snake, target);
        if self.has_fruit(target) {
            self.now.fruit &= !(1 << self.terrain.fruit_numbers[target]);
            self.now.paths[snake] = longer;
        } else {
            let end = 1 << path.ilog2();
            self.now.paths[snake] = longer & (end - 1) | end;
            if pushed != 0 && (target != self.terrain.exit || self.now.fruit != 0) {
                self.witness.happened(Event::Push);
                self.shift(pushed, step);
            }
        }
        self.witness.posed(&self.now);
        self.leave();
        if self.terrain.portals.is_some() && (pushed != 0 || self.terrain.flags[target] & IS_PORTAL != 0) {
            self.check_portals(pushed | 1 << snake, step, Some(snake));
        }
        self.fall()
    }

    /// All that moves when one piece is pushed. Nothing if it cannot.
    fn pushed_with(&mut self, first: usize, pusher: usize, step: Spot) -> Option<Pieces> {
        let (terrain, from) = (self.terrain, self.from);
        let vacated = terrain.variant.push_into_tail.then(|| from.spots_of(terrain, pusher).pop()).flatten();
        let (mut pushed, mut done) = (1 << first, 0);
        while let Some(piece) = each(pushed & !done).next() {
            done |= 1 << piece;
            let is_stopped = from.any_spot(terrain, piece, |spot| {
                let next = spot.wrapping_add(step);
                self.is_solid(next)
                    || match self.occupant(next) {
                        Occupant::Piece(other) if other == pusher => vacated != Some(next),
                        Occupant::Piece(other) => {
                            pushed |= 1 << other;
                            false
                        }
                        other => other == Occupant::Fruit,
                    }
            });
            if is_stopped {
                return None;
            }
        }
        Some(pushed)
    }

    /// Takes off every snake whose head is on the open exit. True if there was one.
    #[inline]
    pub fn leave(&mut self) -> bool {
        let is_there = |snake: &usize| self.now.spots[*snake] == self.terrain.exit;
        let able = if self.now.fruit == 0 { self.now.present & SNAKES } else { 0 };
        let leaving: Pieces = each(able).map(|snake| Pieces::from(is_there(&snake)) << snake).sum();
        if leaving == 0 {
            return false;
        }
        each(leaving).for_each(|snake| self.remove(snake));
        self.witness.posed(&self.now);
        true
    }

    /// The flags of the spots under a piece, and the pieces that are marked there. It notes if that is fixed footing.
    #[inline(always)]
    fn look_under(&mut self, piece: usize) -> (u8, Pieces) {
        let (Self { terrain, witness, occupancy, now, .. }, mut flags, mut pieces) = (self, 0, 0);
        now.visit(terrain, piece, |spot| {
            flags |= terrain.flags[spot.wrapping_add(terrain.stride())];
            pieces |= occupancy.pieces[spot.wrapping_add(terrain.stride())];
        });
        let footing = if piece < MAX_SNAKES { IS_GROUND } else { IS_SOLID };
        now.grounded |= Pieces::from(flags & footing != 0) << piece;
        if W::IS_CURIOUS {
            // One footing is answer enough.
            now.any_spot(terrain, piece, |spot| {
                let holds = terrain.flags[spot + terrain.stride()] & footing != 0;
                (holds || flags & footing == 0).then(|| witness.examined(spot + terrain.stride()));
                holds
            });
        }
        (flags, pieces)
    }

    /// Whether a piece is on a fruit, and else the pieces that it is on, when one of them may hide another.
    fn look_closely(&self, piece: usize) -> Option<Pieces> {
        let mut pieces = 0;
        let is_on_fruit = self.now.any_spot(self.terrain, piece, |spot| {
            let occupant = self.occupant(spot + self.terrain.stride());
            if let Occupant::Piece(other) = occupant {
                pieces |= 1 << other;
            }
            occupant == Occupant::Fruit
        });
        (!is_on_fruit).then_some(pieces)
    }

    /// The pieces that nothing holds, and the flags of all the spots under them.
    #[inline]
    fn unheld(&mut self) -> (Pieces, u8) {
        let (mut loose, mut under) = (0, [(0, 0); PIECE_SLOTS]);
        for piece in each(self.now.present & !self.now.grounded) {
            // A piece cannot hold itself, so its own marks matter only where they can hide another's.
            self.mark(!(1 << piece));
            let (flags, mut pieces) = self.look_under(piece);
            if self.now.grounded >> piece & 1 == 1 {
                continue;
            } else if flags & IS_FRUIT != 0 || self.terrain.overlaps {
                self.mark(Pieces::MAX);
                let Some(seen) = self.look_closely(piece) else { continue };
                pieces = seen;
            }
            loose |= 1 << piece;
            under[piece] = (pieces, flags);
        }
        while let Some(held) = each(loose).find(|piece| under[*piece].0 & !loose != 0) {
            loose &= !(1 << held);
        }
        (loose, each(loose).fold(0, |flags, piece| flags | under[piece].1))
    }

    #[inline]
    fn fall(&mut self) -> Turn {
        let terrain = self.terrain;
        for row in 0.. {
            let is_won = self.now.present & SNAKES == 0;
            if self.teleports >= MAX_TELEPORTS {
                return Turn::Refused;
            }
            let (falling, under) = self.unheld();
            if falling == 0 {
                return if is_won { Turn::Won } else { Turn::Made };
            } else if row == 0 {
                self.witness.happened(Event::Fall);
            }
            self.shift(falling, terrain.stride());
            self.witness.posed(&self.now);
            let is_sunk = |block: &usize| self.now.spots[*block] >= terrain.sunk[*block - MAX_SNAKES];
            let sunk: Pieces = each(self.now.present & BLOCKS).filter(is_sunk).map(|block| 1 << block).sum();
            // Spikes hold blocks, so what falls on them is a snake.
            if under & IS_SPIKES != 0 || sunk != 0 && !terrain.variant.lose_blocks {
                return if is_won { Turn::Won } else { Turn::Fatal };
            }
            each(sunk).for_each(|block| self.remove(block));
            if !self.leave() && under & IS_PORTAL != 0 {
                self.check_portals(falling, terrain.stride(), None);
            }
        }
        Turn::Refused
    }
}
