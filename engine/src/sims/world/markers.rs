//! Rings that show which entity a mechanic has just changed, and how long the change has left to run.

use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

use super::{EntityId, Vec2, World};
use crate::game::{Figure, Layer, Look, Part, Sprite};

const DOT_COUNT: u32 = 20;
const MAX_MARKER_COUNT: usize = 40;
/// How long a change with no duration is marked.
const FLASH_SECS: f64 = 0.35;
/// These two are shares of the view's height.
const DOT_RADIUS: f64 = 0.0045;
const RING_MARGIN: f64 = 0.018;

static DOT: LazyLock<Arc<Look>> = LazyLock::new(|| {
    let part = Part { figure: Figure::Circle, centre: [0.0; 2], half: [1.0; 2], color: None };
    Arc::new(Look { parts: vec![part], glow: false })
});

#[derive(Clone)]
pub(super) struct Marker {
    entity: EntityId,
    start_tick: u32,
    end_tick: u32,
    is_timed: bool,
}

impl World {
    /// Marks `entity`, or else the avatar, until `end_tick`, or else for a moment. It does nothing unless watched.
    pub fn add_marker(&mut self, entity: Option<EntityId>, end_tick: Option<u32>) {
        let Some(entity) = entity.or(self.avatar).filter(|_| self.bursts.is_some()) else { return };
        let (start_tick, is_timed) = (self.tick, end_tick.is_some());
        let end_tick = end_tick.unwrap_or(start_tick + self.rules.ticks(FLASH_SECS).max(1));
        self.markers.retain(|old| old.end_tick > start_tick && (old.entity != entity || old.end_tick > end_tick));
        if self.markers.len() < MAX_MARKER_COUNT && self.markers.iter().all(|old| old.entity != entity) {
            self.markers.push(Marker { entity, start_tick, end_tick, is_timed });
        }
    }

    pub(super) fn draw_markers(&self) -> Layer {
        let mut sprites = vec![];
        for &Marker { entity, start_tick, end_tick, is_timed } in &self.markers {
            let Some(entity) = self.entity(entity).filter(|entity| entity.is_visible() && self.tick < end_tick) else {
                continue;
            };
            let remaining_share = f64::from(end_tick - self.tick) / f64::from(end_tick - start_tick);
            // A timer loses its dots one by one. A flash keeps them all, and spreads as it fades.
            let (dot_share, opacity, spread) =
                if is_timed { (remaining_share, 1.0, 1.0) } else { (1.0, remaining_share, 2.0 - remaining_share) };
            let radii = entity.reach() * 1.15 + self.rules.view.y * RING_MARGIN * spread;
            sprites.extend((0..(dot_share * f64::from(DOT_COUNT)).ceil() as u32).map(|index| {
                let angle = TAU * (0.25 + f64::from(index) / f64::from(DOT_COUNT));
                Sprite {
                    centre: (entity.position + Vec2::from_angle(angle) * radii).as_vec2().to_array(),
                    half: [(self.rules.view.y * DOT_RADIUS) as f32; 2],
                    angle_radians: 0.0,
                    color: [255, 214, 90, (255.0 * opacity) as u8],
                    trail: [0.0; 2],
                }
            }));
        }
        Layer { look: DOT.clone(), sprites }
    }
}
