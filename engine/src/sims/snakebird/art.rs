//! Snakebird's tiles and pieces, and how they look.

use std::sync::Arc;

use super::{MAX_LENGTH, MAX_SNAKES, WATER};
use crate::game::grid::{Form, Legend, PieceKind, TileKind};
use crate::game::{Color, Figure, Look, Part};

const fn rgb(rgb: u32) -> Color {
    [(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255]
}

const SKY: Color = rgb(0x9fd8f2);
const WHITE: Color = rgb(0xffffff);
const INK: Color = rgb(0x23324a);
const LEAF: Color = rgb(0x6cc551);

fn part(figure: Figure, centre: [f32; 2], half: [f32; 2], color: impl Into<Option<Color>>) -> Part {
    Part { figure, centre, half, color: color.into() }
}

fn disc(centre: [f32; 2], radius: f32, color: impl Into<Option<Color>>) -> Part {
    part(Figure::Circle, centre, [radius; 2], color)
}

fn slab(centre: [f32; 2], half: [f32; 2], rounding: f32, color: impl Into<Option<Color>>) -> Part {
    part(Figure::Box { rounding }, centre, half, color)
}

fn polygon(corners: &[[f32; 2]], color: impl Into<Option<Color>>) -> Part {
    part(Figure::Polygon(corners.into()), [0.0; 2], [1.0; 2], color)
}

fn look(parts: impl IntoIterator<Item = Part>) -> Arc<Look> {
    Look { parts: parts.into_iter().collect(), glow: false }.into()
}

/// The point at a share of a full turn.
fn around(turn: f32, radius: f32) -> [f32; 2] {
    let (sin, cos) = (turn * std::f32::consts::TAU).sin_cos();
    [cos * radius, sin * radius]
}

fn tiles() -> Vec<TileKind> {
    let tile = |name: &str, color, look| TileKind { name: name.into(), color, look, ..TileKind::default() };
    let soil = || {
        let pebble = |centre, half| slab(centre, half, 0.9, rgb(0x7a5138));
        [slab([0.0; 2], [1.0; 2], 0.0, None), pebble([-0.4, -0.1], [0.2, 0.12]), pebble([0.45, -0.58], [0.15, 0.1])]
    };
    let tufts = [-0.66, 0.0, 0.66].map(|x| disc([x, 0.62], 0.34, LEAF));
    let grass = soil().into_iter().chain(tufts).chain([slab([0.0, 0.8], [1.0, 0.22], 0.0, LEAF)]);
    let thorn = |at: u8| {
        let turn = f32::from(at) / 8.0;
        polygon(&[around(turn - 0.09, 0.45), around(turn, 0.98), around(turn + 0.09, 0.45)], None)
    };
    let thorns = (0..8).map(thorn).chain([disc([0.0; 2], 0.55, None), disc([0.0; 2], 0.28, rgb(0x8792a6))]);
    let fruit = [
        disc([0.0, -0.08], 0.68, None),
        disc([-0.25, 0.15], 0.16, rgb(0xffb9a6)),
        polygon(&[[0.0, 0.5], [0.45, 0.58], [0.6, 0.92], [0.15, 0.85]], rgb(0x2f9444)),
    ];
    let exit = |petals: [u32; 2], heart: Color| {
        let petal = |at: u8| disc(around(f32::from(at) / 8.0, 0.62), 0.32, rgb(petals[usize::from(at % 2)]));
        look((0..8).map(petal).chain([disc([0.0; 2], 0.55, heart), disc([0.0; 2], 0.32, None)]))
    };
    let rings = [(0.92, None), (0.7, Some(rgb(0xd9c2ff))), (0.5, None), (0.28, Some(rgb(0x2a1760)))];
    let waves = [-0.5, 0.5].map(|x| part(Figure::Circle, [x, 0.3], [0.56, 0.3], None));
    let water = waves.into_iter().chain([slab([0.0, -0.35], [1.0, 0.65], 0.0, None)]);
    vec![
        tile("sky", SKY, look([])),
        TileKind { solid: true, top: Some(look(grass)), ..tile("ground", rgb(0x936445), look(soil())) },
        TileKind { solid: true, ..tile("spikes", rgb(0x4d566b), look(thorns)) },
        TileKind { most: Some(MAX_LENGTH - 2), ..tile("fruit", rgb(0xf2552c), look(fruit)) },
        TileKind { most: Some(1), ..tile("exit", INK, exit([0xffd23f, 0xff7eb6], WHITE)) },
        TileKind {
            most: Some(2),
            ..tile("portal", rgb(0x7a45d6), look(rings.map(|(radius, color)| disc([0.0; 2], radius, color))))
        },
        TileKind { solid: true, hidden: true, ..tile("water", rgb(0x3b86d1), look(water)) },
        TileKind { hidden: true, ..tile("shut exit", rgb(0x7d96ab), exit([0xcfdde6, 0xb4c6d4], rgb(0xe6eff5))) },
    ]
}

fn pieces() -> Vec<PieceKind> {
    let body = || slab([0.0; 2], [0.92; 2], 0.6, None);
    let face = [
        polygon(&[[0.6, -0.5], [1.22, -0.2], [0.6, 0.1]], rgb(0xffc531)),
        disc([0.25, 0.3], 0.36, WHITE),
        disc([0.36, 0.28], 0.17, INK),
    ];
    let snake = PieceKind {
        name: "snake".into(),
        form: Form::Chain,
        look: look([body()]),
        head: look([body()].into_iter().chain(face)),
        colors: [0xe8414f, 0x2f6fe4, 0x1fa971, 0xc94fd1].map(rgb).into(),
        most: Some(MAX_SNAKES),
    };
    let block = |(number, color): (u8, u32)| PieceKind {
        name: format!("block {number}").into(),
        form: Form::Cluster,
        look: look([slab([0.0; 2], [0.94; 2], 0.2, None), slab([0.0; 2], [0.55; 2], 0.25, [255, 255, 255, 80])]),
        colors: vec![rgb(color)],
        ..PieceKind::default()
    };
    [snake]
        .into_iter()
        .chain(
            (1..)
                .zip([0xe39b2d, 0x2aa5ad, 0x9a7bd1, 0xd9718f, 0x8a9a2b, 0xb5653a, 0x5f7f99, 0xc9b037, 0x7a5c48])
                .map(block),
        )
        .collect()
}

pub(super) fn legend() -> Legend {
    // The one-line form can name 26 * 26 cells.
    Legend {
        tiles: tiles(),
        pieces: pieces(),
        background: SKY,
        ink: INK,
        floor: Some(WATER),
        wall: None,
        max_side: 64,
        max_cells: 676,
    }
}
