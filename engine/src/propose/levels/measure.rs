//! The two axes of a generator's expressive range.

use super::Course;
use crate::Result;
use crate::game::track::Sprint;

/// The two measures of a runner's level that its expressive range is drawn on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Character {
    /// R² of the least-squares line through the platforms. 1 is a straight line, level or not.
    pub linearity: f64,
    /// The mean of the actions' leniency, weighted by their length. Higher is kinder.
    pub leniency: f64,
}

impl Character {
    pub fn of(sprints: &[Sprint], course: &Course) -> Result<Self> {
        let (mut sums, mut kindness, mut length) = ([0.0; 6], 0.0, 0.0);
        for piece in course.chunks.lay_out(sprints)?.concat() {
            for cell in &piece.chunk.platforms {
                let [x, y] = [piece.left + i32::from(cell.x), piece.top + i32::from(cell.y)].map(f64::from);
                sums.iter_mut().zip([1.0, x, y, x * x, x * y, y * y]).for_each(|(sum, term)| *sum += term);
            }
            if let Some(leniency) = course.actions.get(&piece.chunk.action) {
                let width = f64::from(piece.chunk.level.width);
                (kindness, length) = (kindness + leniency * width, length + width);
            }
        }
        let [count, x, y, xx, xy, yy] = sums;
        let spread = (count * xx - x * x) * (count * yy - y * y);
        let linearity = if spread > 0.0 { (count * xy - x * y).powi(2) / spread } else { 1.0 };
        Ok(Self { linearity, leniency: kindness / length })
    }
}
