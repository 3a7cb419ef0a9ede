//! A Tiled map as a level: what Tiled shows, with each tile's or object's class as its kind.

use std::io::{Cursor, Error};
use std::path::{Component, Path, PathBuf};

use tiled::{
    Layer, LayerType, Loader, Map, Object, ObjectAlignment, ObjectShape, Orientation, Properties, PropertyValue,
};

use super::{ReadFile, tiled_json};
use crate::game::grid::{Cell, Form, Legend, Level, Piece, Tile};
use crate::{Location, Problem, Result};

/// The map's property that holds a level's title and comments.
pub(crate) const NOTES_PROPERTY: &str = "notes";
/// The objects' property that tells one snake's cells from another's.
pub(crate) const PIECE_PROPERTY: &str = "piece";
/// A layer with this class is skipped, whatever is in it.
const DECORATION_CLASS: &str = "decoration";

#[derive(Clone, Copy)]
enum Kind {
    Tile(Tile),
    Piece(u8),
}

struct LevelBuilder<'a> {
    legend: &'a Legend,
    level: Level,
    /// Of a cell, in pixels.
    cell_size: [f32; 2],
    /// The [`PIECE_PROPERTY`] of the last of the level's pieces.
    last_piece_number: Option<String>,
}

fn get_property(properties: &Properties, name: &str) -> Option<String> {
    Some(match properties.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1 {
        PropertyValue::IntValue(value) => value.to_string(),
        PropertyValue::FloatValue(value) => value.to_string(),
        PropertyValue::StringValue(text) => text.clone(),
        other => format!("{other:?}"),
    })
}

fn load_map(file: &str, read_file: ReadFile) -> Result<Map> {
    let open = |path: &Path| {
        let mut normal = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
                Component::CurDir => {}
                _ => normal.push(part),
            }
        }
        let read = || {
            let text = read_file(&normal.to_string_lossy())?;
            if text.trim_start().starts_with('{') { tiled_json::convert_to_xml(&text) } else { Ok(text) }
        };
        read().map(Cursor::new).map_err(|problem| Error::other(problem.message))
    };
    let loaded = Loader::with_reader(open).load_tmx_map(file);
    loaded.map_err(|error| Problem::new(format!("this Tiled map does not load: {error}")))
}

pub(super) fn read_map(legend: &Legend, file: &str, text: &str, read_file: ReadFile) -> Result<Level> {
    let map = load_map(file, read_file)?;
    if map.infinite() {
        return Err(Problem::new("this Tiled map is infinite").help("untick Infinite in the map's properties"));
    } else if map.orientation != Orientation::Orthogonal || map.tile_width.min(map.tile_height) == 0 {
        return Err(
            Problem::new("this Tiled map is not a grid of rectangles").help("set its orientation to Orthogonal")
        );
    }
    legend.check_size(map.width as usize, map.height as usize)?;
    let mut builder = LevelBuilder {
        legend,
        level: Level::empty(map.width as u16, map.height as u16),
        cell_size: [map.tile_width as f32, map.tile_height as f32],
        last_piece_number: None,
    };
    let mut pending: Vec<(Layer, [f32; 2])> = map.layers().map(|layer| (layer, [0.0; 2])).collect();
    pending.reverse();
    while let Some((layer, [x, y])) = pending.pop() {
        if !layer.visible || layer.opacity == 0.0 || layer.user_type.eq_ignore_ascii_case(DECORATION_CLASS) {
            continue;
        }
        let offset = [x + layer.offset_x, y + layer.offset_y];
        // A layer whose class is a kind gives that class to what has none.
        let layer_kind = builder.find_kind(&layer.user_type).ok().filter(|_| !layer.user_type.is_empty());
        let added = match layer.layer_type() {
            LayerType::Group(group) => {
                pending.extend(group.layers().collect::<Vec<_>>().into_iter().rev().map(|child| (child, offset)));
                Ok(())
            }
            LayerType::Tiles(tiles) => builder.add_tiles(&tiles, offset, layer_kind),
            LayerType::Objects(objects) => {
                objects.objects().try_for_each(|object| builder.add_object(&object, offset, layer_kind))
            }
            LayerType::Image(_) => Ok(()),
        };
        added.map_err(|problem| {
            let offset = text.rfind(&format!("\"{}\"", layer.name)).unwrap_or(0);
            Problem { message: format!("in the layer `{}`, {}", layer.name, problem.message), ..problem }
                .at(Location::at_byte(file, text, offset))
        })?;
    }
    let mut level = builder.level;
    for cell in level.cells().filter(|cell| u32::from(cell.y) + 1 == map.height) {
        level[cell] = legend.floor.unwrap_or(level[cell]);
    }
    level.notes = get_property(&map.properties, NOTES_PROPERTY).unwrap_or_default().lines().map(format_note).collect();
    level.notes.extend(get_property(&map.properties, "cost").map(|cost| format_note(&format!("cost {cost}"))));
    legend.tidy(&mut level);
    Ok(level)
}

/// A line that the game's own format takes for a comment.
fn format_note(line: &str) -> String {
    format!("; {}\n", line.trim_start_matches([';', ' ']).replace(char::is_control, " "))
}

/// The object's left, top, right and bottom, in pixels.
fn compute_bounds(object: &Object) -> [f32; 4] {
    let mut corners = match &object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height }
        | ObjectShape::Text { width, height, .. } => vec![(0.0, 0.0), (*width, 0.0), (0.0, *height), (*width, *height)],
        ObjectShape::Polygon { points } | ObjectShape::Polyline { points } => points.clone(),
        _ => vec![(0.0, 0.0)],
    };
    if let Some(tile) = object.get_tile() {
        use ObjectAlignment::*;
        let tileset = tile.get_tileset();
        let size = corners.last().copied().filter(|size| *size != (0.0, 0.0));
        let (width, height) = size.unwrap_or((tileset.tile_width as f32, tileset.tile_height as f32));
        let anchors = [TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight];
        let index = anchors.iter().position(|anchor| *anchor == tileset.object_alignment).unwrap_or(6);
        let left = tileset.offset_x as f32 - width * (index % 3) as f32 / 2.0;
        let top = tileset.offset_y as f32 - height * (index / 3) as f32 / 2.0;
        corners = vec![(left, top), (left + width, top), (left, top + height), (left + width, top + height)];
    }
    let (sin, cos) = libm::sincosf(object.rotation.to_radians());
    let points = corners.into_iter().map(|(x, y)| (object.x + x * cos - y * sin, object.y + x * sin + y * cos));
    let extend = |[left, top, right, bottom]: [f32; 4], (x, y): (f32, f32)| {
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    };
    points.fold([f32::INFINITY, f32::INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY], extend)
}

impl LevelBuilder<'_> {
    fn find_kind(&self, class: &str) -> Result<Kind> {
        let tile = self.legend.tiles.iter().position(|kind| kind.name.eq_ignore_ascii_case(class.trim()));
        let kind = tile.map(|tile| Kind::Tile(tile as Tile)).or(self.legend.piece_called(class).ok().map(Kind::Piece));
        kind.ok_or_else(|| {
            let problem = Problem::unknown("kind", class, self.legend.names());
            let help = problem.help.as_ref().map(|help| format!("{help} ")).unwrap_or_default();
            problem.help(format!("{help}To skip the layer, give it the class `{DECORATION_CLASS}`"))
        })
    }

    /// A layer in which no tile has a class is decoration.
    fn add_tiles(&mut self, layer: &tiled::TileLayer, offset: [f32; 2], layer_kind: Option<Kind>) -> Result<()> {
        let get_class = |tile: &tiled::LayerTile| {
            tile.get_tile().map(|tile| tile.user_type.clone()).filter(|class| !class.is_empty())
        };
        let tiles: Vec<_> =
            self.level.cells().filter_map(|cell| Some((cell, layer.get_tile(cell.x.into(), cell.y.into())?))).collect();
        if layer_kind.is_none() && tiles.iter().all(|(_, tile)| get_class(tile).is_none()) {
            return Ok(());
        }
        for (cell, tile) in tiles {
            let own_kind = get_class(&tile).map(|class| self.find_kind(&class)).transpose()?;
            let kind = own_kind.or(layer_kind).ok_or_else(|| {
                Problem::new(format!("the tile at {cell} has no class")).help(
                    "in the tileset, give it the name of a kind as its class, or move it to a layer of decoration",
                )
            })?;
            let ([width, height], tileset) = (self.cell_size, tile.get_tileset());
            let left = f32::from(cell.x) * width + offset[0] + tileset.offset_x as f32;
            let bottom = f32::from(cell.y + 1) * height + offset[1] + tileset.offset_y as f32;
            // A tile that is larger than the grid is drawn upward and to the right of its cell, as far as the map goes.
            let image_size = tile
                .get_tile()
                .and_then(|tile| tile.image.as_ref().map(|image| [image.width as f32, image.height as f32]));
            let [own_width, own_height] = image_size.unwrap_or([tileset.tile_width as f32, tileset.tile_height as f32]);
            let right = (left + own_width).min(f32::from(self.level.width) * width).max(left + width);
            let top = (bottom - own_height).max(0.0).min(bottom - height);
            self.fill_bounds(kind, [left, top, right, bottom], None)?;
        }
        Ok(())
    }

    /// An object with no class is a note, unless its name is a kind's.
    fn add_object(&mut self, object: &Object, [x, y]: [f32; 2], layer_kind: Option<Kind>) -> Result<()> {
        let tile_class = object.get_tile().and_then(|tile| tile.get_tile()).map(|tile| tile.user_type.clone());
        let class = [Some(object.user_type.clone()), tile_class].into_iter().flatten().find(|class| !class.is_empty());
        let kind = match class {
            _ if !object.visible || object.opacity == 0.0 => return Ok(()),
            Some(class) => self.find_kind(&class)?,
            None if let Ok(kind) = self.find_kind(&object.name) => kind,
            None if let Some(kind) = layer_kind => kind,
            None => return Ok(()),
        };
        let [left, top, right, bottom] = compute_bounds(object);
        self.fill_bounds(
            kind,
            [left + x, top + y, right + x, bottom + y],
            get_property(&object.properties, PIECE_PROPERTY),
        )
    }

    /// Puts `kind` in each cell whose centre is in `bounds`, and at least in the cell of their own centre.
    fn fill_bounds(&mut self, kind: Kind, bounds: [f32; 4], piece_number: Option<String>) -> Result<()> {
        let is_single = matches!(kind, Kind::Piece(kind) if self.legend.piece(kind).form == Form::Single);
        let [columns, rows] = [0, 1].map(|axis| {
            let [low, high] = [bounds[axis], bounds[axis + 2]].map(|pixels| pixels / self.cell_size[axis]);
            let centre = ((low + high) / 2.0).floor() as i32;
            let covered = low.round() as i32..=(high.round() as i32).saturating_sub(1);
            if is_single || covered.is_empty() { centre..=centre } else { covered }
        });
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let cell = self.level.cell(x, y).ok_or_else(|| {
                Problem::new(format!("something is at ({x}, {y}), outside the map")).help("move it, or resize the map")
            })?;
            match kind {
                Kind::Tile(tile) => self.level[cell] = tile,
                Kind::Piece(kind) => self.add_piece_cell(kind, cell, piece_number.clone()),
            }
        }
        Ok(())
    }

    /// A chain runs from its head in the order of its objects.
    fn add_piece_cell(&mut self, kind: u8, cell: Cell, piece_number: Option<String>) {
        let has_same_number = std::mem::replace(&mut self.last_piece_number, piece_number) == self.last_piece_number;
        let pieces = &mut self.level.pieces;
        let owner = match self.legend.piece(kind).form {
            Form::Single => None,
            Form::Cluster => pieces.iter_mut().find(|piece| piece.kind == kind),
            Form::Chain => pieces.last_mut().filter(|piece| {
                has_same_number
                    && piece.kind == kind
                    && piece.cells.last().is_some_and(|last| last.way_to(cell).is_some())
            }),
        };
        match owner {
            Some(piece) => piece.cells.push(cell),
            None => pieces.push(Piece { kind, cells: vec![cell] }),
        }
    }
}
