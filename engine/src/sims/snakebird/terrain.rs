//! What stays the same throughout a level, laid out for speed.

use super::{EXIT, FRUIT, GROUND, MAX_BLOCKS, MAX_SNAKES, PORTAL, SKY, SNAKE, Variant};
use crate::game::grid::{Cell, Level, Way};

/// A cell's place in an [`Area`]. Solid spots surround the level, and spot 0 is nowhere.
pub(super) type Spot = u16;
/// More than the largest level and its border take.
const SPOTS: usize = 1_024;

/// A value for each spot. Indexing wraps round, which spares the check of its bounds.
#[derive(Clone)]
pub(super) struct Area<T>(pub [T; SPOTS]);

impl<T: Copy> Area<T> {
    pub fn of(value: T) -> Self {
        Self([value; SPOTS])
    }
}

impl<T> std::ops::Index<Spot> for Area<T> {
    type Output = T;

    #[inline]
    fn index(&self, spot: Spot) -> &T {
        &self.0[usize::from(spot) % SPOTS]
    }
}

impl<T> std::ops::IndexMut<Spot> for Area<T> {
    #[inline]
    fn index_mut(&mut self, spot: Spot) -> &mut T {
        &mut self.0[usize::from(spot) % SPOTS]
    }
}

pub(super) const IS_GROUND: u8 = 1;
/// Also the water, and the border.
pub(super) const IS_SPIKES: u8 = 2;
pub(super) const IS_SOLID: u8 = IS_GROUND | IS_SPIKES;
pub(super) const IS_FRUIT: u8 = 4;
pub(super) const IS_PORTAL: u8 = 8;

pub(super) struct Terrain {
    pub variant: Variant,
    pub level: Level,
    pub flags: Area<u8>,
    /// Each fruit's place in `fruit`.
    pub fruit_numbers: Area<u8>,
    pub fruit: Vec<Spot>,
    pub exit: Spot,
    pub portals: Option<[Spot; 2]>,
    /// What to add to a spot for each [`Way`], wrapping round.
    pub steps: [Spot; 4],
    /// Each block's cells, from its first one.
    pub shapes: [Vec<Spot>; MAX_BLOCKS],
    /// A block is lost when its first cell is at this spot or later.
    pub sunk: [Spot; MAX_BLOCKS],
    pub snakes: usize,
    pub blocks: usize,
    /// The longest that a snake can grow.
    pub longest: usize,
    /// Whether two things can come to share a cell, which starts with a piece on top of a fruit.
    pub overlaps: bool,
}

impl Terrain {
    pub fn new(level: &Level, variant: Variant) -> Self {
        let stride = level.width + 1;
        let spot = |cell: Cell| (cell.y + 1) * stride + cell.x + 1;
        let (mut flags, mut fruit_numbers, mut fruit) = (Area::of(IS_SPIKES), Area::of(0), vec![]);
        let (mut exit, mut portals) = (0, vec![]);
        for (cell, tile) in level.cells().zip(&level.tiles) {
            flags[spot(cell)] = match *tile {
                SKY => 0,
                GROUND => IS_GROUND,
                FRUIT => {
                    fruit_numbers[spot(cell)] = fruit.len() as u8;
                    fruit.push(spot(cell));
                    IS_FRUIT
                }
                EXIT => {
                    exit = spot(cell);
                    0
                }
                PORTAL => {
                    portals.push(spot(cell));
                    0
                }
                _ => IS_SPIKES,
            };
        }
        let portals = <[Spot; 2]>::try_from(portals).ok();
        portals.iter().flatten().for_each(|portal| flags[*portal] = IS_PORTAL);
        let (snakes, blocks): (Vec<_>, Vec<_>) = level.pieces.iter().partition(|piece| piece.kind == SNAKE);
        let (mut shapes, mut sunk) = (<[Vec<Spot>; MAX_BLOCKS]>::default(), [0; MAX_BLOCKS]);
        for (at, block) in blocks.iter().enumerate() {
            shapes[at] = block.cells.iter().map(|cell| spot(*cell).wrapping_sub(spot(block.cells[0]))).collect();
            let depth = block.cells.iter().map(|cell| cell.y).max().unwrap_or(0) - block.cells[0].y;
            sunk[at] = (level.height - 1 - depth) * stride + 1;
        }
        let starts_on_fruit = level.pieces.iter().flat_map(|piece| &piece.cells).any(|cell| level[*cell] == FRUIT);
        Self {
            steps: Way::ALL.map(|way| (way.step()[0] + way.step()[1] * i32::from(stride)) as Spot),
            longest: snakes.iter().map(|snake| snake.cells.len()).max().unwrap_or(0) + fruit.len(),
            overlaps: starts_on_fruit || portals.is_some() && !blocks.is_empty() && !fruit.is_empty(),
            snakes: snakes.len(),
            blocks: blocks.len(),
            level: level.clone(),
            variant,
            flags,
            fruit_numbers,
            fruit,
            exit,
            portals,
            shapes,
            sunk,
        }
    }

    /// One bit for each piece that the level starts with.
    pub fn pieces(&self) -> super::position::Pieces {
        ((1 << self.snakes) - 1) | ((1 << self.blocks) - 1) << MAX_SNAKES
    }

    pub fn stride(&self) -> Spot {
        self.steps[Way::Down as usize]
    }

    pub fn spot(&self, cell: Cell) -> Spot {
        (cell.y + 1) * self.stride() + cell.x + 1
    }

    /// The spot must be in the level.
    pub fn cell(&self, spot: Spot) -> Cell {
        Cell::new(spot % self.stride() - 1, spot / self.stride() - 1)
    }

    /// Where a spot is taken when `from` is taken to `to`. Nothing if that is outside the level.
    pub fn carried(&self, spot: Spot, from: Spot, to: Spot) -> Option<Spot> {
        let [cell, from, to] = [spot, from, to].map(|spot| self.cell(spot));
        let along = |axis: fn(Cell) -> u16| i32::from(axis(cell)) + i32::from(axis(to)) - i32::from(axis(from));
        self.level.cell(along(|cell| cell.x), along(|cell| cell.y)).map(|cell| self.spot(cell))
    }
}
