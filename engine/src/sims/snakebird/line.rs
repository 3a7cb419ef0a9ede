//! The one-line form, such as `6b5EbbGadaianKFSahL`. Two letters name a cell, counting column by column.

use super::{EXIT, FRUIT, GROUND, MAX_BLOCKS, PORTAL, SNAKE, SPIKES, Source, WATER};
use crate::game::grid::{Cell, Level, Piece, Tile, Way};
use crate::{Problem, Result};

const TILES: [(u8, Tile); 5] = [(b'E', EXIT), (b'G', GROUND), (b'K', SPIKES), (b'F', FRUIT), (b'P', PORTAL)];
/// In the order of [`Way::ALL`].
const WAYS: &[u8; 4] = b"LRUD";

pub(super) fn read(source: &Source, row: usize) -> Result<Level> {
    let whole = source.lines[row].1;
    let refuse = |rest: &[u8], message: &str, help: &str| {
        source.place(Problem::new(message).help(help), row, whole.len() - rest.len())
    };
    let text = whole.trim_start();
    let (size, rest) = text.split_at(text.find(|letter: char| letter.is_ascii_uppercase()).unwrap_or(text.len()));
    let size = size.split_once('b').and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    let (width, height): (usize, usize) =
        size.ok_or_else(|| refuse(text.as_bytes(), "a level starts with its size", "write `12b9`, or `snake12x9`"))?;
    source.legend.check_size(width, height).map_err(|problem| source.place(problem, row, 0))?;
    let (mut level, mut rest, mut blocks) = (source.legend.blank(width as u16, height as u16), rest.as_bytes(), 0);
    while let [marker, after @ ..] = rest {
        let (start, mut cells) = (std::mem::replace(&mut rest, after), vec![]);
        while let [high @ b'a'..=b'z', low @ b'a'..=b'z', after @ ..] = rest {
            let number = usize::from(high - b'a') * 26 + usize::from(low - b'a');
            let cell = level.cell((number / height) as i32, (number % height) as i32);
            cells.push(cell.ok_or_else(|| refuse(rest, "this cell is outside the level", "check the size"))?);
            rest = after;
        }
        match (marker, TILES.iter().find(|(known, _)| known == marker), cells.len()) {
            (_, Some((_, tile)), _) => {
                cells.retain(|cell| level[*cell] != WATER);
                cells.into_iter().for_each(|cell| level[cell] = *tile);
            }
            (b'B', _, 1..) if blocks < MAX_BLOCKS as u8 => {
                blocks += 1;
                level.pieces.push(Piece { kind: blocks, cells });
            }
            (b'S', _, 1) => {
                while let Some(way) = rest.first().and_then(|letter| WAYS.iter().position(|known| known == letter)) {
                    let next = level.beside(cells[cells.len() - 1], Way::ALL[way]);
                    cells.push(next.ok_or_else(|| refuse(rest, "this snake leaves the level", "check the size"))?);
                    rest = &rest[1..];
                }
                level.pieces.push(Piece { kind: SNAKE, cells });
            }
            _ => {
                let help = "E, G, K, F, P, S and up to nine of B are each followed by pairs of small letters";
                return Err(refuse(start, "this is not part of a one-line level", help));
            }
        }
    }
    level.pieces.sort_by_key(|piece| piece.kind);
    Ok(level)
}

pub(super) fn write(level: &Level) -> String {
    let name = |cell: &Cell| {
        let number = cell.x * level.height + cell.y;
        [number / 26, number % 26].map(|digit| b'a' + digit as u8)
    };
    let mut bytes = format!("{}b{}", level.width, level.height).into_bytes();
    for (marker, tile) in TILES {
        let mut cells: Vec<Cell> = level.holding(tile).collect();
        cells.sort_by_key(name);
        bytes.extend((tile != PORTAL || !cells.is_empty()).then_some(marker));
        bytes.extend(cells.iter().flat_map(name));
    }
    for block in level.pieces.iter().filter(|piece| piece.kind != SNAKE) {
        bytes.extend(std::iter::once(b'B').chain(block.cells.iter().flat_map(name)));
    }
    for Piece { cells, .. } in level.pieces.iter().filter(|piece| piece.kind == SNAKE) {
        let ways = cells.windows(2).filter_map(|pair| pair[0].way_to(pair[1])).map(|way| WAYS[way as usize]);
        bytes.extend(std::iter::once(b'S').chain(name(&cells[0])).chain(ways));
    }
    bytes.into_iter().map(char::from).chain(['\n']).collect()
}
