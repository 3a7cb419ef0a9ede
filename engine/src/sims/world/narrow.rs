//! The narrow phase: exact questions about two shapes, on parry.
//!
//! A circle against anything is answered by projecting its centre, which is exact on flat faces and several times
//! quicker than the general method. Two upright boxes are answered axis by axis, for the same reasons.

use parry2d_f64::math::{Pose, Rotation};
use parry2d_f64::query::{self, ShapeCastOptions};

use super::{Entity, Shape, Vec2};

/// A sweep has arrived when the gap is this small.
const ARRIVED: f64 = 1e-7;
const MAX_ADVANCES: usize = 24;

/// A shape somewhere, and how far it moves in a whole tick.
pub(super) struct Moving<'a> {
    shape: &'a Shape,
    pose: Pose,
    travel: Vec2,
}

impl Entity {
    pub(super) fn moving(&self, from: Vec2, travel: Vec2) -> Moving<'_> {
        Moving { shape: &self.shape, pose: self.pose_at(from), travel }
    }
}

impl Moving<'_> {
    /// The gap from this shape's surface to a circle's, and the direction toward the circle.
    fn gap_to(&self, centre: Vec2, radius: f64) -> (f64, Vec2) {
        let projection = self.shape.solid().project_point(&self.pose, centre, false);
        let (direction, distance) = (centre - projection.point).normalize_and_length();
        if distance == 0.0 || !direction.is_finite() {
            return (-radius, (centre - self.pose.translation).normalize_or(Vec2::Y));
        }
        if projection.is_inside { (-distance - radius, -direction) } else { (distance - radius, direction) }
    }

    /// Where its centre is from the other's, and how close on each axis they touch, if both are upright boxes.
    #[inline]
    fn as_boxes(&self, other: &Moving) -> Option<(Vec2, Vec2)> {
        let half = |body: &Moving| match body.shape {
            Shape::Box(cuboid) if body.pose.rotation == Rotation::IDENTITY => Some(cuboid.half_extents),
            _ => None,
        };
        Some((self.pose.translation - other.pose.translation, half(self)? + half(other)?))
    }

    /// If they overlap: the way out for `self`, and how far it is.
    pub fn overlap(&self, other: &Moving) -> Option<(Vec2, f64)> {
        let (gap, normal) = match (self.shape, other.shape) {
            _ if let Some((offset, touching)) = self.as_boxes(other) => box_gap(offset, touching),
            (Shape::Circle(ball), _) => other.gap_to(self.pose.translation, ball.radius),
            (_, Shape::Circle(_)) => return other.overlap(self).map(|(normal, depth)| (-normal, depth)),
            _ => query::contact(&other.pose, other.shape.solid(), &self.pose, self.shape.solid(), 0.0)
                .ok()?
                .map(|contact| (contact.dist, contact.normal1))?,
        };
        (gap < 0.0).then_some((normal, -gap))
    }

    /// If they are closing and meet within `limit` of a tick: when, and the normal toward `self`.
    pub fn sweep(&self, other: &Moving, limit: f64) -> Option<(f64, Vec2)> {
        let closing = self.travel - other.travel;
        match (self.shape, other.shape) {
            _ if let Some((offset, touching)) = self.as_boxes(other) => box_sweep(offset, touching, closing, limit),
            (Shape::Circle(ball), _) => {
                // The gap to a convex shape is convex in time, so advancing along its tangent never overshoots.
                let mut time = 0.0;
                for _ in 0..MAX_ADVANCES {
                    let (gap, normal) = other.gap_to(self.pose.translation + closing * time, ball.radius);
                    let speed = Some(-closing.dot(normal)).filter(|speed| *speed > 1e-12)?;
                    if gap <= ARRIVED {
                        return Some((time, normal));
                    }
                    time = Some(time + gap / speed).filter(|time| *time <= limit)?;
                }
                None
            }
            (_, Shape::Circle(_)) => other.sweep(self, limit).map(|(time, normal)| (time, -normal)),
            _ => {
                let options = ShapeCastOptions {
                    max_time_of_impact: limit,
                    stop_at_penetration: false,
                    ..ShapeCastOptions::default()
                };
                let hit = query::cast_shapes(
                    &other.pose,
                    other.travel,
                    other.shape.solid(),
                    &self.pose,
                    self.travel,
                    self.shape.solid(),
                    options,
                )
                .ok()??;
                let normal = snap(other.pose.rotation * hit.normal1);
                (closing.dot(normal) < 0.0).then_some((hit.time_of_impact, normal))
            }
        }
    }
}

/// Along the axis on which they are farthest apart, or least deep in one another.
#[inline]
fn box_gap(offset: Vec2, touching: Vec2) -> (f64, Vec2) {
    let gaps = offset.abs() - touching;
    if gaps.x > gaps.y { (gaps.x, Vec2::X * offset.x.signum()) } else { (gaps.y, Vec2::Y * offset.y.signum()) }
}

#[inline]
fn box_sweep(offset: Vec2, touching: Vec2, closing: Vec2, limit: f64) -> Option<(f64, Vec2)> {
    let (mut entry, mut exit, mut normal) = (f64::NEG_INFINITY, f64::INFINITY, Vec2::ZERO);
    for (axis, unit) in [Vec2::X, Vec2::Y].into_iter().enumerate() {
        if closing[axis] == 0.0 {
            (offset[axis].abs() < touching[axis]).then_some(())?;
            continue;
        }
        let side = -closing[axis].signum();
        let [near, far] = [side, -side].map(|side| (side * touching[axis] - offset[axis]) / closing[axis]);
        (entry, normal) = if near > entry { (near, unit * side) } else { (entry, normal) };
        exit = exit.min(far);
    }
    let normal = if entry < 0.0 { box_gap(offset, touching).1 } else { normal };
    (entry < exit && exit > 0.0 && entry <= limit && closing.dot(normal) < 0.0).then_some((entry.max(0.0), normal))
}

/// The general sweep finds normals by iteration. Without this a flat wall would bend a path a little on every hit.
fn snap(normal: Vec2) -> Vec2 {
    match normal.abs().to_array() {
        [x, _] if x < 1e-4 => Vec2::new(0.0, normal.y.signum()),
        [_, y] if y < 1e-4 => Vec2::new(normal.x.signum(), 0.0),
        _ => normal,
    }
}
