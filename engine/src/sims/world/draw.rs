//! The world as a frame. Nothing here affects play.

use std::sync::{Arc, LazyLock};

use super::{Dial, Entity, EntityId, Kind, Vec2, World};
use crate::game::{Color, Figure, Frame, Layer, Look, Part, Rect, Sprite};

const BURST_SECS: f64 = 0.35;
/// The share of the way that a gliding camera goes in a second, at first.
const GLIDE_RATE: f64 = 2.5;
const SPARKS: u32 = 7;

static SPARK: LazyLock<Arc<Look>> = LazyLock::new(|| {
    let part = Part { figure: Figure::Box { rounding: 0.0 }, centre: [0.0; 2], half: [1.0; 2], color: None };
    Arc::new(Look { parts: vec![part], glow: false })
});

/// Sparks where something was destroyed.
#[derive(Clone)]
pub(super) struct Burst {
    tick: u32,
    centre: Vec2,
    size: f64,
    color: Color,
}

/// A camera that glides. Its offset across, its height and its zoom each ease toward what is wanted.
#[derive(Clone)]
pub(super) struct Lens {
    wanted: [f64; 3],
    now: [f64; 3],
}

impl World {
    pub fn glide_after(&mut self, entity: Option<EntityId>, offset: Vec2, zoom: f64) {
        self.camera = entity;
        let (wanted, height) =
            ([offset.x, offset.y, zoom], entity.and_then(|id| self.entity(id)).map_or(0.0, |entity| entity.position.y));
        let now = self.lens.take().map_or([offset.x, offset.y + height, zoom], |lens| lens.now);
        self.lens = self.bursts.is_some().then_some(Lens { wanted, now });
    }

    #[inline]
    pub(super) fn glide(&mut self, seconds: f64) {
        if let Some((Lens { wanted, now }, id)) = self.lens.as_mut().zip(self.camera) {
            let wanted = [wanted[0], wanted[1] + self.entities[id.slot as usize].position.y, wanted[2]];
            now.iter_mut()
                .zip(wanted)
                .for_each(|(now, wanted)| *now += (wanted - *now) * (GLIDE_RATE * seconds).min(1.0));
        }
    }

    /// Starts keeping the effects that only a viewer needs.
    pub fn watch(&mut self) {
        self.bursts = Some(vec![]);
    }

    pub(super) fn burst(&mut self, id: EntityId) {
        let entity = &self.entities[id.slot as usize];
        if let Some(bursts) = self.bursts.as_mut().filter(|_| self.rules.kinds[entity.kind].burst) {
            bursts.retain(|burst| self.tick - burst.tick < self.rules.ticks(BURST_SECS));
            if bursts.len() < 100 {
                bursts.push(Burst {
                    tick: self.tick,
                    centre: entity.position,
                    size: entity.shape.half().element_sum() / 2.0,
                    color: entity.color,
                });
            }
        }
    }

    pub fn back_to_front(&self) -> impl Iterator<Item = &Kind> {
        let mut kinds: Vec<&Kind> = self.rules.kinds.iter().collect();
        kinds.sort_by(|a, b| a.layer.total_cmp(&b.layer));
        kinds.into_iter()
    }

    /// The frame, without its HUD. It shares what it can with `last`.
    pub fn frame(&self, last: Option<&Frame>) -> Frame {
        let rules = &self.rules;
        let layer = |kind: &Kind| Layer {
            look: kind.look.clone(),
            sprites: self.all(kind.template.kind).flat_map(|entity| sprites(entity, kind)).collect(),
        };
        let sparks = Layer {
            look: SPARK.clone(),
            sprites: self.bursts.iter().flatten().flat_map(|burst| self.sparks(burst)).collect(),
        };
        let share = |(at, layer): (usize, Layer)| {
            let same = last.and_then(|last| last.layers.get(at)).filter(|old| old.sprites == layer.sprites);
            same.cloned().unwrap_or_else(|| Arc::new(layer))
        };
        let seen = |entity: &Entity| {
            self.lens.as_ref().map_or(entity.position, |Lens { now, .. }| Vec2::new(entity.position.x + now[0], now[1]))
        };
        let camera = self.camera.and_then(|id| self.entity(id)).map(|entity| seen(entity).as_vec2().to_array());
        let centre = camera.or(self.camera.and(last).map(|last| last.view.centre)).unwrap_or_default();
        Frame {
            tick: self.tick,
            view: Rect {
                centre,
                size: (rules.view / self.lens.as_ref().map_or(1.0, |lens| lens.now[2])).as_vec2().to_array(),
            },
            background: rules.palette["background"],
            grid: rules.grid.map(|spacing| (spacing as f32, rules.palette["grid"])),
            layers: self
                .back_to_front()
                .map(layer)
                .chain([sparks, self.draw_markers()])
                .enumerate()
                .map(share)
                .collect(),
            hud: Arc::default(),
            picture: None,
        }
    }

    fn sparks(&self, burst: &Burst) -> impl Iterator<Item = Sprite> {
        let age = f64::from(self.tick - burst.tick) * self.rules.step_secs / BURST_SECS;
        let [r, g, b, _] = burst.color;
        (0..if age < 1.0 { SPARKS } else { 0 }).map(move |spark| {
            let angle = (f64::from(spark) / f64::from(SPARKS) + f64::from(burst.tick) * 0.37) * std::f64::consts::TAU;
            let flight = burst.size * (0.5 + age.sqrt() * (1.4 + f64::from(spark % 3) * 0.5));
            Sprite {
                centre: (burst.centre + Vec2::from_angle(angle) * flight).as_vec2().to_array(),
                half: [(burst.size * 0.22 * (1.0 - age * 0.6)) as f32; 2],
                angle_radians: angle as f32,
                color: [r, g, b, (255.0 * (1.0 - age)) as u8],
                trail: [0.0; 2],
            }
        })
    }
}

/// One, or for a tiled kind that has parts one for each cell.
fn sprites(entity: &Entity, kind: &Kind) -> impl Iterator<Item = Sprite> {
    let (whole, tiled) = (sprite(entity, kind), kind.tiled && kind.look.parts.len() > 1);
    let bleeds = kind.tiled;
    let [across, down] = whole.half.map(|half| if tiled { ((2.0 * half).round() as u32).clamp(1, 4_096) } else { 1 });
    (0..across * down).map(move |at| {
        let along = |axis: usize, at: u32, count: u32| whole.centre[axis] + at as f32 - (count - 1) as f32 / 2.0;
        // Tiles overlap a little, so that no seam shows.
        let half = if tiled { [0.51; 2] } else { whole.half.map(|half| half + if bleeds { 0.015 } else { 0.0 }) };
        Sprite { centre: [along(0, at % across, across), along(1, at / across, down)], half, ..whole }
    })
}

fn sprite(entity: &Entity, kind: &Kind) -> Sprite {
    let [r, g, b, a] = entity.color;
    let faces = kind.face && entity.velocity != Vec2::ZERO;
    Sprite {
        centre: entity.position.as_vec2().to_array(),
        half: entity.shape.half().as_vec2().to_array(),
        angle_radians: if faces { entity.velocity.to_angle() } else { entity.angle_degrees.to_radians() } as f32,
        color: [r, g, b, (f64::from(a) * entity[Dial::Opacity].clamp(0.0, 1.0)) as u8],
        trail: (entity.velocity * -kind.trail_secs).as_vec2().to_array(),
    }
}
