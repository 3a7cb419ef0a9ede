//! An enemy: a grid of weak, lethal and empty cells, and its place in an arena.

use rand::RngExt;

use crate::game::grid::{Cell, Level, Tile};
use crate::game::{Body, Random};

/// One bit for each of an enemy's cells, in reading order.
pub type Cells = u64;

/// An enemy's weak and lethal cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub weak: Cells,
    pub lethal: Cells,
}

impl Shape {
    pub fn filled(self) -> Cells {
        self.weak | self.lethal
    }

    /// 0 for empty, 1 for weak and 2 for lethal.
    pub fn part(self, cell: usize) -> usize {
        (self.weak >> cell & 1 | (self.lethal >> cell & 1) << 1) as usize
    }

    pub fn with(self, cell: usize, part: usize) -> Self {
        let set = |cells: Cells, on: bool| cells & !(1 << cell) | Cells::from(on) << cell;
        Self { weak: set(self.weak, part == 1), lethal: set(self.lethal, part == 2) }
    }

    pub fn within(self, cells: Cells) -> Self {
        Self { weak: self.weak & cells, lethal: self.lethal & cells }
    }

    pub(crate) fn differences(self, other: Self) -> Cells {
        (self.weak ^ other.weak) | (self.lethal ^ other.lethal)
    }
}

/// Where the enemy stands, and what it is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub corner: Cell,
    pub size: [u16; 2],
    pub weak: Tile,
    pub lethal: Tile,
}

impl Slot {
    pub(crate) const MAX_CELLS: usize = Cells::BITS as usize;

    pub fn count(&self) -> usize {
        usize::from(self.size[0]) * usize::from(self.size[1])
    }

    pub fn fits(&self, level: &Level) -> bool {
        self.corner.x + self.size[0] <= level.width && self.corner.y + self.size[1] <= level.height
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        Level::empty(self.size[0], self.size[1])
            .cells()
            .map(|cell| Cell::new(self.corner.x + cell.x, self.corner.y + cell.y))
    }

    pub fn those(&self, wanted: impl Fn(Cell) -> bool) -> Cells {
        self.cells().enumerate().map(|(at, cell)| Cells::from(wanted(cell)) << at).sum()
    }

    pub(crate) fn random_shape(&self, random: &mut Random) -> Shape {
        (0..self.count()).fold(Shape::default(), |shape, cell| shape.with(cell, random.random_range(0..3)))
    }

    /// The arena must have room for it.
    pub fn placed(&self, shape: Shape, arena: &Level) -> Level {
        let mut level = arena.clone();
        self.cells().enumerate().for_each(|(at, cell)| level[cell] = [0, self.weak, self.lethal][shape.part(at)]);
        level
    }

    /// `W` for weak, `L` for lethal and `.` for empty.
    pub fn rows(&self, shape: Shape) -> Vec<String> {
        let letters = Vec::from_iter((0..self.count()).map(|cell| ['.', 'W', 'L'][shape.part(cell)]));
        letters.chunks(self.size[0].into()).map(String::from_iter).collect()
    }

    /// The cells that a body is in.
    #[inline]
    pub fn under(&self, [left, top, right, bottom]: Body) -> Cells {
        let span = |low: f64, high: f64, corner: u16, size: u16| {
            (low - f64::from(corner)).max(0.0) as u32..((high - f64::from(corner)).ceil() as u32).min(size.into())
        };
        let row: Cells = span(left, right, self.corner.x, self.size[0]).map(|x| 1 << x).sum();
        span(top, bottom, self.corner.y, self.size[1]).map(|y| row << (y * u32::from(self.size[0]))).sum()
    }

    /// The mean, over all pairs, of the share of `among` that differs.
    pub fn diversity(shapes: &[Shape], among: Cells) -> f64 {
        let pairs = shapes.iter().enumerate().flat_map(|(at, a)| shapes[..at].iter().map(move |b| a.differences(*b)));
        let shares = Vec::from_iter(
            pairs.map(|cells| f64::from((cells & among).count_ones()) / f64::from(among.count_ones().max(1))),
        );
        crate::playtest::stats::mean(&shares)
    }
}
