//! Pictures of play, as plain shapes that any painter can draw.

use std::sync::Arc;

use super::Outcome;
use crate::mechanic::Name;

/// Red, green, blue and alpha, in sRGB.
pub type Color = [u8; 4];

/// A rectangle in world units. y points up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub centre: [f32; 2],
    pub size: [f32; 2],
}

impl Rect {
    pub fn area(&self) -> f32 {
        self.size[0] * self.size[1]
    }

    pub fn encloses(&self, other: &Rect) -> bool {
        (0..2).all(|axis| {
            2.0 * (self.centre[axis] - other.centre[axis]).abs() + other.size[axis] <= self.size[axis] + 1e-3
        })
    }
}

/// One entity, as someone who looks at the scene would know it.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// As a field of the game: `apple`, `car_3`.
    pub name: Name,
    pub kind: Name,
    pub bounds: Rect,
    pub color: Color,
    pub is_visible: bool,
    pub is_stationary: bool,
    /// It changes with any of the entity's fields.
    pub digest: u64,
}

impl Object {
    /// `car` and `car_1` are the same.
    pub fn is_called(&self, name: &str) -> bool {
        self.name.trim_end_matches("_1").eq_ignore_ascii_case(name.trim_end_matches("_1"))
    }
}

/// All that is needed to draw one moment of a game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub tick: u32,
    pub view: Rect,
    pub background: Color,
    /// The spacing and colour of lines over the background.
    pub grid: Option<(f32, Color)>,
    /// Back to front. Frames share the layers that did not change between them.
    pub layers: Vec<Arc<Layer>>,
    pub hud: Arc<Hud>,
    /// For a game that draws itself. It fills the view.
    pub picture: Option<Arc<Picture>>,
}

/// What an outside game drew, as compressed RGBA.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub size: [u16; 2],
    /// RGBA rows from the top, compressed.
    pub zlib: Vec<u8>,
}

impl Picture {
    const MAX_SIDE: u16 = 2_048;

    pub fn new(size: [u16; 2], rgba: &[u8]) -> Self {
        Self { size, zlib: miniz_oxide::deflate::compress_to_vec_zlib(rgba, 1) }
    }

    /// Opaque pixels. Nothing if the data does not fit the size.
    pub fn rgba(&self) -> Option<Vec<u8>> {
        let length = self
            .size
            .iter()
            .map(|side| (1..=Self::MAX_SIDE).contains(side).then_some(usize::from(*side)))
            .product::<Option<usize>>()?
            * 4;
        let mut pixels = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&self.zlib, length).ok()?;
        pixels.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = 255);
        (pixels.len() == length).then_some(pixels)
    }
}

/// Sprites that share a look.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub look: Arc<Look>,
    pub sprites: Vec<Sprite>,
}

/// Where one entity is drawn, in the world's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    pub centre: [f32; 2],
    /// Half the width and half the height.
    pub half: [f32; 2],
    pub angle_radians: f32,
    pub color: Color,
    /// From the centre to the tip of its trail.
    pub trail: [f32; 2],
}

/// How a kind is drawn, in units of a sprite's half size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub parts: Vec<Part>,
    pub glow: bool,
}

/// One figure of a [`Look`].
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub figure: Figure,
    pub centre: [f32; 2],
    pub half: [f32; 2],
    /// Nothing to take the sprite's colour.
    pub color: Option<Color>,
}

/// A shape that fills the square from -1 to 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Circle,
    /// The corners' radius, as a share of the shorter half side.
    Box {
        rounding: f32,
    },
    Polygon(Arc<[[f32; 2]]>),
}

/// The text and bars over a game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hud {
    /// Left, centre and right, along the top.
    pub text: [String; 3],
    pub bars: Vec<Bar>,
    /// Shown across the middle once the game is over.
    pub banner: Option<String>,
    pub color: Color,
}

/// A gauge in the HUD, filled from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    /// From 0 to 1.
    pub fill: f32,
    pub color: Color,
}

/// A playout with its frames.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// In order of tick. It is empty if the game could not be drawn.
    pub frames: Vec<Frame>,
    /// The ticks on which each hook was called.
    pub firings: Vec<(u32, Name)>,
    pub step_secs: f64,
    pub outcome: Outcome,
}

impl Replay {
    /// The last frame at or before `tick`.
    pub fn frame_at(&self, tick: u32) -> Option<&Frame> {
        self.frames.get(self.frames.partition_point(|frame| frame.tick <= tick).saturating_sub(1))
    }

    /// The first tick on which two replays look different.
    pub fn divergence(&self, other: &Replay) -> Option<u32> {
        let shared = self
            .frames
            .iter()
            .filter_map(|frame| Some((frame, other.frame_at(frame.tick).filter(|found| found.tick == frame.tick)?)));
        let differs = shared.into_iter().find(|(ours, theirs)| ours != theirs).map(|(frame, _)| frame.tick);
        differs.or((self.outcome.ticks != other.outcome.ticks).then(|| self.outcome.ticks.min(other.outcome.ticks)))
    }
}

impl Frame {
    pub fn of_picture(tick: u32, picture: Picture) -> Self {
        let view = Rect { centre: [0.0; 2], size: picture.size.map(|side| side.max(1).into()) };
        Self { tick, view, background: [0, 0, 0, 255], picture: Some(Arc::new(picture)), ..Self::default() }
    }

    /// Calls `fill` with each convex outline to paint, back to front, in world units.
    /// `pixels_per_unit` decides how many corners a curve gets.
    pub fn outlines(&self, pixels_per_unit: f32, mut fill: impl FnMut(&[[f32; 2]], Color)) {
        let ([x, y], [width, height]) = (self.view.centre, self.view.size);
        let (left, right, bottom, top) = (x - width / 2.0, x + width / 2.0, y - height / 2.0, y + height / 2.0);
        let mut bar = |x0, y0, x1, y1, color| fill(&[[x0, y0], [x1, y0], [x1, y1], [x0, y1]], color);
        bar(left, bottom, right, top, self.background);
        if let Some((spacing, color)) = self.grid.filter(|(spacing, _)| spacing * pixels_per_unit > 4.0) {
            let thick = 0.5 / pixels_per_unit;
            let lines = |from: f32, span: f32| {
                (0..=(span / spacing) as u32).map(move |n| ((from / spacing).ceil() + n as f32) * spacing)
            };
            lines(left, width).for_each(|x| bar(x - thick, bottom, x + thick, top, color));
            lines(bottom, height).for_each(|y| bar(left, y - thick, right, y + thick, color));
        }
        let mut points = vec![];
        for layer in &self.layers {
            for sprite in &layer.sprites {
                let reach = 4.0 * sprite.half[0].max(sprite.half[1]);
                if (sprite.centre[0] - x).abs() <= width / 2.0 + reach
                    && (sprite.centre[1] - y).abs() <= height / 2.0 + reach
                {
                    sprite.outlines(&layer.look, pixels_per_unit, &mut points, &mut fill);
                }
            }
        }
    }
}

impl Sprite {
    fn outlines(
        &self,
        look: &Look,
        pixels_per_unit: f32,
        points: &mut Vec<[f32; 2]>,
        fill: &mut impl FnMut(&[[f32; 2]], Color),
    ) {
        let faded = |[r, g, b, a]: Color, share: f32| [r, g, b, (f32::from(a) * share) as u8];
        let [x, y] = self.centre;
        let length = self.trail[0].hypot(self.trail[1]);
        let girth = self.half[0].min(self.half[1]);
        if length > girth {
            let [across_x, across_y] = [-self.trail[1] / length * girth, self.trail[0] / length * girth];
            fill(
                &[[x + across_x, y + across_y], [x - across_x, y - across_y], [x + self.trail[0], y + self.trail[1]]],
                faded(self.color, 0.25),
            );
        }
        let (sin, cos) = self.angle_radians.sin_cos();
        let mut paint = |figure: &Figure, centre: [f32; 2], half: [f32; 2], color| {
            points.clear();
            figure.outline([half[0] * self.half[0], half[1] * self.half[1]], pixels_per_unit, points);
            for point in points.iter_mut() {
                let [dx, dy] = [point[0] + centre[0] * self.half[0], point[1] + centre[1] * self.half[1]];
                *point = [x + dx * cos - dy * sin, y + dx * sin + dy * cos];
            }
            fill(points, color);
        };
        if let Some(body) = look.parts.first().filter(|_| look.glow) {
            for spread in [9.0, 4.0] {
                let margin = (spread / pixels_per_unit).min(girth * spread / 8.0);
                paint(
                    &body.figure,
                    body.centre,
                    self.half.map(|half| 1.0 + margin / half.max(1e-6)),
                    faded(self.color, 0.12),
                );
            }
        }
        for part in &look.parts {
            let color = part.color.map_or(self.color, |color| faded(color, f32::from(self.color[3]) / 255.0));
            if color[3] > 0 {
                paint(&part.figure, part.centre, part.half, color);
            }
        }
    }
}

impl Figure {
    /// Anticlockwise, around the origin.
    fn outline(&self, [width, height]: [f32; 2], pixels_per_unit: f32, points: &mut Vec<[f32; 2]>) {
        let steps = |radius: f32| ((radius * pixels_per_unit).sqrt() * 1.2).clamp(2.0, 24.0) as u32;
        match self {
            Figure::Polygon(corners) => points.extend(corners.iter().map(|[x, y]| [x * width, y * height])),
            Figure::Circle => {
                let count = 4 * steps(width.max(height));
                let angles = (0..count).map(|n| n as f32 / count as f32 * std::f32::consts::TAU);
                points.extend(angles.map(|angle| [angle.cos() * width, angle.sin() * height]));
            }
            Figure::Box { rounding } => {
                let radius = rounding.min(0.99) * width.min(height);
                let count = if radius * pixels_per_unit < 1.0 { 0 } else { steps(radius) };
                for (quarter, [x, y]) in [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].into_iter().enumerate() {
                    if count == 0 {
                        points.push([x * width, y * height]);
                        continue;
                    }
                    let angles =
                        (0..=count).map(|n| (quarter as f32 + n as f32 / count as f32) * std::f32::consts::FRAC_PI_2);
                    points.extend(angles.map(|angle| {
                        [x * (width - radius) + angle.cos() * radius, y * (height - radius) + angle.sin() * radius]
                    }));
                }
            }
        }
    }
}
