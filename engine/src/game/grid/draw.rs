//! Frames of a level. One cell is one unit, and the top left corner is the origin.

use std::sync::Arc;

use super::{Cell, Form, Legend, Level, Piece, Tile, Way};
use crate::game::{Color, Figure, Frame, Hud, Layer, Look, Part, Rect, Sprite};

/// Solid tiles overlap by this much, so that no seam shows.
const BLEED: f32 = 0.012;
/// Half the width of what joins two cells of a piece.
const JOINT: f32 = 0.33;
/// How long a move takes in a film, and each later stage of it.
const STAGE_TICKS: [u32; 2] = [9, 4];

/// The layers under the pieces, and those over them.
type Scenery = [Vec<Arc<Layer>>; 2];

/// Frames from one painter share their tiles while those stay the same.
pub struct Painter<'a> {
    legend: &'a Legend,
    /// The tiles last drawn.
    scenery: Option<(Vec<Tile>, Scenery)>,
    joint: Arc<Look>,
}

fn sprite(centre: [f32; 2], half: [f32; 2], color: Color) -> Sprite {
    Sprite { centre, half, angle_radians: 0.0, color, trail: [0.0; 2] }
}

fn centre(cell: Cell) -> [f32; 2] {
    [f32::from(cell.x) + 0.5, -f32::from(cell.y) - 0.5]
}

fn layer(look: &Arc<Look>, sprites: Vec<Sprite>) -> Arc<Layer> {
    Arc::new(Layer { look: look.clone(), sprites })
}

impl<'a> Painter<'a> {
    pub fn new(legend: &'a Legend) -> Self {
        let plain = Part { figure: Figure::Box { rounding: 0.0 }, centre: [0.0; 2], half: [1.0; 2], color: None };
        Self { legend, scenery: None, joint: Look { parts: vec![plain], glow: false }.into() }
    }

    pub fn still(&mut self, level: &Level) -> Frame {
        self.between(level, level, 1.0)
    }

    /// One frame for each tick of a move, given the position before it and each of its stages.
    pub fn film(&mut self, before: &Level, stages: &[Level]) -> Vec<Frame> {
        let pairs = [before].into_iter().chain(stages).zip(stages).enumerate();
        let ticks = pairs.flat_map(|(at, pair)| {
            let ticks = STAGE_TICKS[at.min(1)];
            (1..=ticks).map(move |tick| (pair, tick as f32 / ticks as f32))
        });
        ticks.map(|((from, to), share)| self.between(from, to, share)).collect()
    }

    fn between(&mut self, from: &Level, to: &Level, share: f32) -> Frame {
        let (legend, shown) = (self.legend, if share < 0.6 { from } else { to });
        self.scenery.take_if(|(tiles, _)| *tiles != shown.tiles);
        let mut layers = vec![];
        for (at, piece) in to.pieces.iter().enumerate() {
            let number = to.pieces[..at].iter().filter(|other| other.kind == piece.kind).count();
            let old = from.pieces.get(at).filter(|old| old.kind == piece.kind && from.pieces.len() == to.pieces.len());
            self.piece(old.unwrap_or(piece), piece, share, number, &mut layers);
        }
        let (_, [under, over]) = self.scenery.get_or_insert_with(|| (shown.tiles.clone(), scenery(legend, shown)));
        let size = [to.width, to.height].map(f32::from);
        Frame {
            view: Rect { centre: [size[0] / 2.0, -size[1] / 2.0], size },
            background: legend.background,
            layers: under.iter().cloned().chain(layers).chain(over.iter().cloned()).collect(),
            hud: Hud { color: legend.ink, ..Hud::default() }.into(),
            ..Frame::default()
        }
    }

    fn piece(&self, old: &Piece, new: &Piece, share: f32, number: usize, layers: &mut Vec<Arc<Layer>>) {
        let kind = self.legend.piece(new.kind);
        let color = kind.colors[number % kind.colors.len()];
        // A piece that has gone shrinks away, and one that has gone far is not seen on the way.
        let (cells, size) = if new.cells.is_empty() { (&old.cells, 1.0 - share) } else { (&new.cells, 1.0) };
        let slide = |(at, cell): (usize, &Cell)| {
            let [from, to] = [old.cells.get(at).or(old.cells.last()).unwrap_or(cell), cell].map(|cell| centre(*cell));
            let share = if (to[0] - from[0]).hypot(to[1] - from[1]) > 1.5 { share.round() } else { share };
            [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
        };
        let places: Vec<[f32; 2]> = cells.iter().enumerate().map(slide).collect();
        let Some(&first) = places.first().filter(|_| size > 0.0) else { return };
        let join = |(a, b): (usize, usize)| {
            let ([x, y], [other_x, other_y]) = (places[a], places[b]);
            let half = [(other_x - x).hypot(other_y - y) / 2.0, JOINT * size];
            let angle_radians = (other_y - y).atan2(other_x - x);
            Sprite { angle_radians, ..sprite([(x + other_x) / 2.0, (y + other_y) / 2.0], half, shaded(color, 0.82)) }
        };
        let is_joined = |(a, b): &(usize, usize)| cells[*a].way_to(cells[*b]).is_some();
        let is_chain = kind.form == Form::Chain;
        let pairs = (1..cells.len()).flat_map(|a| (if is_chain { a - 1 } else { 0 }..a).map(move |b| (a, b)));
        layers.push(layer(&self.joint, pairs.filter(is_joined).map(join).collect()));
        let body = places.iter().enumerate().skip(is_chain.into()).map(|(at, place)| {
            sprite(*place, [size / 2.0; 2], if is_chain && at % 2 == 1 { shaded(color, 0.9) } else { color })
        });
        layers.push(layer(&kind.look, body.collect()));
        if is_chain {
            let way = cells.get(1).and_then(|neck| neck.way_to(cells[0])).unwrap_or(Way::Right);
            let [x, y] = way.step().map(|step| step as f32);
            // Facing left, it is mirrored so that it stays upright.
            let half = [size / 2.0, if way == Way::Left { -size } else { size } / 2.0];
            layers.push(layer(&kind.head, vec![Sprite { angle_radians: (-y).atan2(x), ..sprite(first, half, color) }]));
        }
    }
}

fn shaded([red, green, blue, alpha]: Color, share: f32) -> Color {
    let [red, green, blue] = [red, green, blue].map(|part| (f32::from(part) * share) as u8);
    [red, green, blue, alpha]
}

/// Empty space is drawn under every tile that is not solid.
fn scenery(legend: &Legend, level: &Level) -> Scenery {
    let (mut layers, outside) = ([vec![], vec![]], legend.outside(level));
    for (tile, kind) in (0..).zip(&legend.tiles) {
        let shows = |cell: &Cell| level[*cell] == tile || tile == 0 && !legend.tile(level[*cell]).solid;
        let cells = level.cells().filter(shows).filter(|cell| tile != 0 || !outside[level.index(*cell)]);
        let is_top = |cell: &Cell| level.beside(*cell, Way::Up).is_none_or(|above| level[above] != tile);
        let (tops, rest): (Vec<Cell>, Vec<Cell>) = cells.partition(|cell| kind.top.is_some() && is_top(cell));
        for (look, cells) in [(&kind.look, rest), (kind.top.as_ref().unwrap_or(&kind.look), tops)] {
            let half = [0.5 + if kind.solid { BLEED } else { 0.0 }; 2];
            let sprites = cells.into_iter().map(|cell| sprite(centre(cell), half, kind.color)).collect();
            layers[usize::from(kind.over)].push(layer(look, sprites));
        }
    }
    layers
}
