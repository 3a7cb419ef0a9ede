//! Where everything is, and how that packs into a key.

use super::terrain::{Spot, Terrain};
use super::{FRUIT, MAX_SNAKES, PIECE_SLOTS, SHUT_EXIT, SKY, SNAKE};
use crate::game::grid::Level;

/// One bit for each piece: the snakes, and then from bit 4 the blocks.
pub(super) type Pieces = u16;
pub(super) const SNAKES: Pieces = 0x0f;
pub(super) const BLOCKS: Pieces = !SNAKES;

/// The numbers of some pieces, in order.
#[inline]
pub(super) fn each(mut pieces: Pieces) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (pieces != 0).then(|| pieces.trailing_zeros() as usize % PIECE_SLOTS);
        pieces &= pieces.wrapping_sub(1);
        next
    })
}

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// For each snake, two bits for the way from each cell to the next, from the head up, and then a 1.
    pub paths: [u128; MAX_SNAKES],
    /// Each snake's head and each block's first cell. It is 0 for a piece that has gone.
    pub spots: [Spot; PIECE_SLOTS],
    /// One bit for each fruit that is left.
    pub fruit: u64,
    pub present: Pieces,
    /// Those that are known to stand on something fixed.
    pub grounded: Pieces,
}

impl Position {
    pub fn start(terrain: &Terrain) -> Self {
        let mut position = Self { fruit: (1 << terrain.fruit.len()) - 1, ..Self::default() };
        for (piece, cells) in numbered(&terrain.level).zip(terrain.level.pieces.iter().map(|piece| &piece.cells)) {
            position.spots[piece] = terrain.spot(cells[0]);
            position.present |= 1 << piece;
            if piece < MAX_SNAKES {
                let ways = cells.windows(2).rev().filter_map(|pair| pair[0].way_to(pair[1]));
                position.paths[piece] = ways.fold(1, |path, way| path << 2 | way as u128);
            }
        }
        position
    }

    /// Visits a piece's spots in order, until `visit` returns true. True if it did.
    #[inline(always)]
    pub fn any_spot(&self, terrain: &Terrain, piece: usize, mut visit: impl FnMut(Spot) -> bool) -> bool {
        let mut spot = self.spots[piece];
        if piece >= MAX_SNAKES {
            return terrain.shapes[piece - MAX_SNAKES].iter().any(|offset| visit(spot.wrapping_add(*offset)));
        }
        let mut path = self.paths[piece];
        while !visit(spot) {
            if path <= 1 {
                return false;
            }
            (spot, path) = (spot.wrapping_add(terrain.steps[path as usize & 3]), path >> 2);
        }
        true
    }

    #[inline(always)]
    pub fn visit(&self, terrain: &Terrain, piece: usize, mut visit: impl FnMut(Spot)) {
        self.any_spot(terrain, piece, |spot| {
            visit(spot);
            false
        });
    }

    pub fn spots_of(&self, terrain: &Terrain, piece: usize) -> smallvec::SmallVec<Spot, 16> {
        let mut spots = smallvec::SmallVec::new();
        if self.present >> piece & 1 == 1 {
            self.visit(terrain, piece, |spot| spots.push(spot));
        }
        spots
    }

    pub fn shown(&self, terrain: &Terrain) -> Level {
        let mut level = terrain.level.clone();
        for (number, spot) in terrain.fruit.iter().enumerate() {
            level[terrain.cell(*spot)] = if self.fruit >> number & 1 == 1 { FRUIT } else { SKY };
        }
        if self.fruit != 0 {
            level[terrain.cell(terrain.exit)] = SHUT_EXIT;
        }
        for (number, piece) in numbered(&terrain.level).zip(&mut level.pieces) {
            piece.cells = self.spots_of(terrain, number).into_iter().map(|spot| terrain.cell(spot)).collect();
        }
        level
    }
}

/// The number of each of a level's pieces.
fn numbered(level: &Level) -> impl Iterator<Item = usize> {
    level.pieces.iter().scan([0, MAX_SNAKES], |next, piece| {
        let next = &mut next[usize::from(piece.kind != SNAKE)];
        Some(std::mem::replace(next, *next + 1))
    })
}

/// The layout of a level's keys.
pub(super) struct Packing {
    pub words: usize,
    spot_bits: u32,
    snake_bits: u32,
    /// Pairs of pieces that can trade places with no effect, in an order that sorts them.
    twin_snakes: Vec<[usize; 2]>,
    twin_blocks: Vec<[usize; 2]>,
}

#[inline(always)]
fn sort_twins<T: Ord + Copy, const N: usize>(values: &mut [T; N], twins: &[[usize; 2]]) {
    for &[first, second] in twins {
        let pair = [values[first % N], values[second % N]];
        (values[first % N], values[second % N]) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
    }
}

impl Packing {
    pub fn new(terrain: &Terrain) -> Self {
        let spot_bits = ((terrain.level.height + 1) * terrain.stride()).ilog2() + 1;
        let snake_bits = spot_bits + 2 * terrain.longest as u32 - 1;
        let bits = terrain.snakes * snake_bits as usize + terrain.blocks * spot_bits as usize + terrain.fruit.len();
        let pairs = |count: usize| (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]));
        let blocks = pairs(terrain.blocks).filter(|[a, b]| terrain.shapes[*a] == terrain.shapes[*b]);
        // Portals and overlaps take pieces in the order of their numbers.
        let can_swap = |_: &[usize; 2]| terrain.portals.is_none() && !terrain.overlaps;
        let twin_snakes = pairs(terrain.snakes).filter(can_swap).collect();
        let twin_blocks = blocks.filter(can_swap).map(|pair| pair.map(|block| block + MAX_SNAKES)).collect();
        Self { words: bits.div_ceil(32), spot_bits, snake_bits, twin_snakes, twin_blocks }
    }

    #[inline(always)]
    fn code(&self, position: &Position, snake: usize) -> u128 {
        position.paths[snake] << (self.spot_bits % 64) | u128::from(position.spots[snake])
    }

    /// Each snake as a number, with twins in order.
    #[inline(always)]
    fn codes(&self, terrain: &Terrain, position: &Position) -> [u128; MAX_SNAKES] {
        let mut codes = [0; MAX_SNAKES];
        for (snake, code) in codes.iter_mut().enumerate().take(terrain.snakes) {
            *code = self.code(position, snake);
        }
        sort_twins(&mut codes, &self.twin_snakes);
        codes
    }

    /// The snake that takes a place in the key.
    pub fn snake_at(&self, terrain: &Terrain, position: &Position, place: usize) -> usize {
        let wanted = self.codes(terrain, position)[place];
        [place]
            .into_iter()
            .chain(0..terrain.snakes)
            .find(|snake| self.code(position, *snake) == wanted)
            .unwrap_or(place)
    }

    #[inline(always)]
    pub fn pack(&self, terrain: &Terrain, position: &Position, key: &mut Vec<u32>) {
        let (codes, mut held, mut count) = (self.codes(terrain, position), 0_u128, 0);
        let mut write = |value: u128, bits: u32| {
            (held, count) = (held | value << count, count + bits);
            if count >= 128 {
                key.extend((0..4).map(|word| (held >> (32 * word)) as u32));
                (held, count) = (value >> (bits + 128 - count), count - 128);
            }
        };
        codes[..terrain.snakes].iter().for_each(|code| write(*code, self.snake_bits));
        let mut spots = position.spots;
        sort_twins(&mut spots, &self.twin_blocks);
        spots[MAX_SNAKES..][..terrain.blocks].iter().for_each(|spot| write((*spot).into(), self.spot_bits));
        write(position.fruit.into(), terrain.fruit.len() as u32);
        for _ in 0..count.div_ceil(32) {
            key.push(held as u32);
            held >>= 32;
        }
    }

    #[inline]
    pub fn unpack(&self, terrain: &Terrain, key: &[u32]) -> Position {
        let (mut position, mut at) = (Position::default(), 0);
        let mut read = |bits: u32| {
            let (mut value, mut got) = (0_u128, 0);
            while got < bits {
                let taken = (32 - at % 32).min(bits - got);
                value |= u128::from(u64::from(key[at as usize / 32] >> (at % 32)) & ((1 << taken) - 1)) << got;
                (got, at) = (got + taken, at + taken);
            }
            value
        };
        for snake in 0..terrain.snakes {
            let code = read(self.snake_bits);
            position.spots[snake] = code as Spot & ((1 << self.spot_bits) - 1);
            position.paths[snake] = code >> (self.spot_bits % 64);
        }
        for block in 0..terrain.blocks {
            position.spots[MAX_SNAKES + block] = read(self.spot_bits) as Spot;
        }
        position.fruit = read(terrain.fruit.len() as u32) as u64;
        position.present = each(terrain.pieces()).map(|piece| Pieces::from(position.spots[piece] != 0) << piece).sum();
        position
    }
}
