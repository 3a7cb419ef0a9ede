//! Circles, boxes and convex polygons.

use std::sync::Arc;

use parry2d_f64::shape::{Ball, ConvexPolygon, Cuboid, SharedShape};

use super::Vec2;
use crate::game::Figure;
use crate::{Problem, Result};

/// Nothing is thinner than twice this, so that every shape has an inside.
const MIN_HALF: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Circle(Ball),
    Box(Cuboid),
    /// With the half size of the origin-centred box around it.
    Polygon(Arc<ConvexPolygon>, Vec2),
}

impl Shape {
    pub fn circle(radius: f64) -> Self {
        Shape::Circle(Ball::new(radius.max(MIN_HALF)))
    }

    pub fn rect(size: Vec2) -> Self {
        Shape::Box(Cuboid::new((size / 2.0).max(Vec2::splat(MIN_HALF))))
    }

    pub fn polygon(corners: &[Vec2]) -> Result<Self> {
        let turn = |at: usize| {
            let [a, b, c] = [0, 1, 2].map(|step| corners[(at + step) % corners.len()]);
            (b - a).perp_dot(c - b)
        };
        let turns: Vec<f64> = (0..corners.len()).map(turn).collect();
        let (left, right) = (turns.iter().any(|turn| *turn > 1e-9), turns.iter().any(|turn| *turn < -1e-9));
        let hull = (left != right && corners.len() <= 64).then(|| ConvexPolygon::from_convex_hull(corners)).flatten();
        let hull = hull.ok_or_else(|| {
            Problem::new("a polygon needs 3 to 64 corners in order, with no dent")
                .help("build a dented shape from several entities")
        })?;
        let half = corners.iter().fold(Vec2::ZERO, |half, corner| half.max(corner.abs()));
        Ok(Shape::Polygon(Arc::new(hull), half))
    }

    pub fn is_round(&self) -> bool {
        matches!(self, Shape::Circle(_))
    }

    #[inline]
    pub fn half(&self) -> Vec2 {
        match self {
            Shape::Circle(ball) => Vec2::splat(ball.radius),
            Shape::Box(cuboid) => cuboid.half_extents,
            Shape::Polygon(_, half) => *half,
        }
    }

    /// The same shape with a new half size. A circle takes whichever side changed.
    pub fn resized(&self, half: Vec2) -> Self {
        let half = half.max(Vec2::splat(MIN_HALF));
        match self {
            Shape::Circle(ball) => Shape::circle(if half.x == ball.radius { half.y } else { half.x }),
            Shape::Box(_) => Shape::rect(half * 2.0),
            Shape::Polygon(polygon, old) => match (**polygon).clone().scaled(half / *old) {
                Some(scaled) => Shape::Polygon(Arc::new(scaled), half),
                None => self.clone(),
            },
        }
    }

    pub(super) fn solid(&self) -> &dyn parry2d_f64::shape::Shape {
        match self {
            Shape::Circle(ball) => ball,
            Shape::Box(cuboid) => cuboid,
            Shape::Polygon(polygon, _) => &**polygon,
        }
    }

    pub(super) fn shared(&self) -> SharedShape {
        SharedShape(self.solid().clone_dyn().into())
    }

    pub fn figure(&self, rounding: f64) -> Figure {
        match self {
            Shape::Circle(_) => Figure::Circle,
            Shape::Box(_) => Figure::Box { rounding: rounding as f32 },
            Shape::Polygon(polygon, half) => {
                Figure::Polygon(polygon.points().iter().map(|point| (*point / *half).as_vec2().to_array()).collect())
            }
        }
    }
}
