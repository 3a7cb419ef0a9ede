//! A level as a map for the Tiled editor, with its tiles' images embedded. Maud escapes every name that goes in.

use base64::Engine;
use maud::{PreEscaped, html};

use super::picture;
use crate::Result;
use crate::game::grid::{Cell, Legend, Level, Painter, Piece};
use crate::level_files::{NOTES_PROPERTY, PIECE_PROPERTY};

const TILE_PIXELS: u32 = 32;

/// A level of one cell for each tile but the empty one, and then for each kind of piece.
fn list_samples(legend: &Legend) -> impl Iterator<Item = Level> {
    let tiles = (1..legend.tiles.len() as u8).map(|tile| Level { tiles: vec![tile], ..Level::empty(1, 1) });
    let create_piece =
        |kind| Level { pieces: vec![Piece { kind, cells: vec![Cell::new(0, 0)] }], ..Level::empty(1, 1) };
    tiles.chain((0..legend.pieces.len() as u8).map(create_piece))
}

/// Tiles go in a tile layer, and each cell of a piece is a tile object. Each has its kind's name as its class.
pub(super) fn map(level: &Level, legend: &Legend) -> Result<String> {
    let draw_sample = |sample: Level| {
        let png = picture::draw_tile(&Painter::new(legend).still(&sample), TILE_PIXELS)?;
        Ok(base64::prelude::BASE64_STANDARD.encode(png))
    };
    let images = list_samples(legend).map(draw_sample).collect::<Result<Vec<String>>>()?;
    let rows =
        level.tiles.chunks(level.width.into()).map(|row| Vec::from_iter(row.iter().map(u8::to_string)).join(","));
    let piece_cells: Vec<(usize, u8, Cell)> = (level.pieces.iter().enumerate())
        .flat_map(|(index, piece)| piece.cells.iter().map(move |cell| (index, piece.kind, *cell)))
        .collect();
    let [red, green, blue, _] = legend.background;
    let page = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        map version="1.10" orientation="orthogonal" renderorder="right-down" width=(level.width) height=(level.height)
            tilewidth=(TILE_PIXELS) tileheight=(TILE_PIXELS) infinite="0"
            backgroundcolor=(format!("#{red:02x}{green:02x}{blue:02x}")) nextlayerid="3" nextobjectid=(piece_cells.len() + 1) {
            @if !level.notes.is_empty() {
                properties { property name=(NOTES_PROPERTY) { (level.notes.replace(|c: char| c.is_control() && c != '\n', " ")) } }
            }
            tileset firstgid="1" name="kinds" tilewidth=(TILE_PIXELS) tileheight=(TILE_PIXELS) tilecount=(images.len()) columns="0" {
                @for (id, (name, image)) in legend.names().into_iter().skip(1).zip(&images).enumerate() {
                    tile id=(id) type=(name) {
                        // Tiled reads the embedded data when `source` is empty, and other readers require the attribute.
                        image source="" format="png" width=(TILE_PIXELS) height=(TILE_PIXELS) { data encoding="base64" { (image) } }
                    }
                }
            }
            layer id="1" name="tiles" width=(level.width) height=(level.height) {
                data encoding="csv" { "\n" (Vec::from_iter(rows).join(",\n")) "\n" }
            }
            objectgroup id="2" name="pieces" {
                @for (id, (index, kind, cell)) in (1..).zip(&piece_cells) {
                    object id=(id) gid=(legend.tiles.len() + usize::from(*kind)) type=(legend.piece(*kind).name)
                        x=(u32::from(cell.x) * TILE_PIXELS) y=(u32::from(cell.y + 1) * TILE_PIXELS)
                        width=(TILE_PIXELS) height=(TILE_PIXELS) {
                        properties { property name=(PIECE_PROPERTY) type="int" value=(index) {} }
                    }
                }
            }
        }
    };
    Ok(page.into_string() + "\n")
}
