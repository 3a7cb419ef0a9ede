//! A uniform grid over boxes. A crowd's index is rebuilt every tick, which is quicker for a grid than for a tree.

use super::Vec2;
use super::broad::{Aabb, Slots};

pub(super) struct Grid {
    /// Around every box.
    extent: Aabb,
    cells_per_unit: f64,
    /// Cells along a side, a power of two. The grid wraps round, so a far-off box costs no room.
    side: i64,
    /// Where each cell's entries start, and then where the last ends.
    starts: Vec<u32>,
    /// Each is filed under its lowest corner, with its place in the original order.
    entries: Vec<(Aabb, u32)>,
    /// Those that are wider than a cell.
    large: Vec<(Aabb, u32)>,
    /// The size of the widest entry.
    widest: Vec2,
}

impl Grid {
    pub fn new(boxes: &[Aabb]) -> Self {
        let count = boxes.len().max(1) as f64;
        let extent = boxes.iter().copied().reduce(Aabb::union).unwrap_or(Aabb::around(Vec2::ZERO, Vec2::ZERO));
        let typical = boxes.iter().map(|area| (area.max - area.min).max_element()).sum::<f64>() / count;
        let cell = ((extent.max - extent.min).element_product() / count)
            .sqrt()
            .max(1.5 * typical)
            .min(6.0 * typical)
            .max(1e-6);
        let side = (count.sqrt() as u32 + 1).next_power_of_two().into();
        let mut grid = Self {
            extent,
            cells_per_unit: 1.0 / cell,
            side,
            starts: vec![0; (side * side) as usize + 1],
            entries: vec![],
            large: vec![],
            widest: Vec2::ZERO,
        };
        let mut filed = Vec::with_capacity(boxes.len());
        for (&area, order) in boxes.iter().zip(0..) {
            if (area.max - area.min).max_element() > 2.0 * cell {
                grid.large.push((area, order));
            } else {
                let [x, y] = grid.cell(area.min);
                let cell = grid.wrapped(x, y);
                grid.widest = grid.widest.max(area.max - area.min);
                grid.starts[cell] += 1;
                filed.push((cell, order));
            }
        }
        for cell in 1..grid.starts.len() {
            grid.starts[cell] += grid.starts[cell - 1];
        }
        grid.entries = vec![(extent, 0); filed.len()];
        for (cell, order) in filed {
            grid.starts[cell] -= 1;
            grid.entries[grid.starts[cell] as usize] = (boxes[order as usize], order);
        }
        grid
    }

    #[inline]
    fn cell(&self, point: Vec2) -> [i64; 2] {
        ((point - self.extent.min) * self.cells_per_unit).to_array().map(|cells| (cells as i64).max(0))
    }

    #[inline]
    fn wrapped(&self, x: i64, y: i64) -> usize {
        ((y & (self.side - 1)) * self.side + (x & (self.side - 1))) as usize
    }

    #[inline]
    pub fn may_hold(&self, area: &Aabb) -> bool {
        self.extent.meets(area)
    }

    /// Adds the places in the original order of the boxes that meet `area`.
    pub fn search(&self, area: &Aabb, found: &mut Slots) {
        let mut scan = |entries: &[(Aabb, u32)]| {
            entries.iter().filter(|(entry, _)| entry.meets(area)).for_each(|(_, order)| found.push(*order))
        };
        scan(&self.large);
        let ([left, bottom], [right, top]) = (self.cell(area.min - self.widest * 1.001), self.cell(area.max));
        for y in bottom..=top.min(bottom.saturating_add(self.side - 1)) {
            for x in left..=right.min(left.saturating_add(self.side - 1)) {
                let cell = self.wrapped(x, y);
                scan(&self.entries[self.starts[cell] as usize..self.starts[cell + 1] as usize]);
            }
        }
    }
}
