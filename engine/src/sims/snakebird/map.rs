//! The `.map` form: a header, and then a letter for each cell.

use super::{EXIT, FRUIT, GROUND, PORTAL, SKY, SNAKE, SPIKES, Source, WATER};
use crate::game::grid::{Cell, Level, Piece, Tile, Way};
use crate::{Problem, Result};

const TILES: [(char, Tile); 7] =
    [('.', SKY), ('G', GROUND), ('S', SPIKES), ('F', FRUIT), ('E', EXIT), ('O', PORTAL), ('S', WATER)];
/// Each head with the way to its neck.
const HEADS: [(char, Way); 4] = [('>', Way::Left), ('<', Way::Right), ('^', Way::Down), ('v', Way::Up)];
const LETTERS: &str = "use `.` sky, `G` ground, `S` spikes, `F` fruit, `E` exit, `O` portal, 1 to 9 for blocks, \
                       and `ba>` for a snake";

fn is_body(letter: char) -> bool {
    letter.is_ascii_lowercase() && letter != 'v'
}

fn size(header: &str) -> Option<[usize; 2]> {
    let header = header.replace(char::is_whitespace, "").to_lowercase();
    let (width, height) = header.strip_prefix("snake")?.split_once('x')?;
    Some([width.parse().ok()?, height.parse().ok()?])
}

pub(super) fn read(source: &Source) -> Result<Level> {
    let unheaded = || Problem::new("a level starts with its size").help("write `snake12x9` for 12 columns and 9 rows");
    let [width, height] =
        source.lines.first().and_then(|(_, header)| size(header)).ok_or_else(|| source.place(unheaded(), 0, 0))?;
    source.legend.check_size(width, height).map_err(|problem| source.place(problem, 0, 5))?;
    let rows = source.lines.len() - 1;
    // The reference ignores all from the bottom row on. That is safe only where nothing but scenery is lost.
    let is_scenery = |(_, row): &(usize, &str)| row.chars().all(|letter| ".GS".contains(letter));
    if !source.lines.iter().skip(height + 1).all(is_scenery) {
        let problem = Problem::new(format!("this level has {rows} rows, and its first line says {height}"));
        return Err(source.place(problem.help("change one of the two; the bottom row may be left out"), height + 1, 0));
    }
    // As in the reference, cells that are left out are sky, and those past the width are ignored.
    let mut letters = vec![];
    for row in 1..height {
        let text = source.lines.get(row).map_or("", |(_, text)| text);
        if !text.chars().skip(width).all(|letter| ".GS".contains(letter)) {
            let problem =
                Problem::new(format!("this row has {} cells, and the level is {width} wide", text.chars().count()));
            return Err(source.place(problem.help("change the row, or the size in the first line"), row, width));
        }
        letters.extend(text.chars().chain(std::iter::repeat('.')).take(width));
    }
    let mut level = source.legend.blank(width as u16, height as u16);
    let refuse = |problem: Problem, cell: Cell| Err(source.place(problem, usize::from(cell.y) + 1, cell.x.into()));
    let letter = |cell: Cell| letters.get(usize::from(cell.y) * width + usize::from(cell.x)).copied();
    for (cell, found) in level.cells().zip(letters.iter().copied()) {
        if let Some((_, tile)) = TILES.iter().find(|(known, _)| *known == found) {
            level[cell] = *tile;
        } else if let Some((_, way)) = HEADS.iter().find(|(known, _)| *known == found) {
            let Some(neck) = level.beside(cell, *way).filter(|neck| letter(*neck).is_some_and(is_body)) else {
                let problem = Problem::new(format!("this head has no body {} from it", way.name()));
                return refuse(problem.help("put a small letter behind it, as in `ba>`"), cell);
            };
            let next = |cell: &Cell| {
                let wanted = letter(*cell).map(|letter| char::from(letter as u8 + 1)).filter(|next| is_body(*next))?;
                let beside = [Way::Right, Way::Left, Way::Down, Way::Up].map(|way| level.beside(*cell, way));
                beside.into_iter().flatten().find(|other| letter(*other) == Some(wanted))
            };
            let cells: Vec<Cell> = [cell].into_iter().chain(std::iter::successors(Some(neck), next)).collect();
            if let Some(shared) = cells.iter().find(|cell| level.piece_at(**cell).is_some()) {
                let problem = Problem::new(format!(
                    "one snake's body runs on into another's `{}`, since the letters follow one another",
                    letter(*shared).unwrap_or_default()
                ));
                return refuse(problem.help("skip a letter between the two, as in `ba>` and `<de`"), *shared);
            }
            level.pieces.push(Piece { kind: SNAKE, cells });
        } else if let '1'..='9' = found {
            let kind = found as u8 - b'0';
            match level.pieces.iter_mut().find(|piece| piece.kind == kind) {
                Some(block) => block.cells.push(cell),
                None => level.pieces.push(Piece { kind, cells: vec![cell] }),
            }
        } else if !is_body(found) {
            return refuse(
                Problem::new(format!("`{}` is not part of a level", found.escape_debug())).help(LETTERS),
                cell,
            );
        }
    }
    if let Some(stray) =
        level.cells().find(|cell| letter(*cell).is_some_and(is_body) && level.piece_at(*cell).is_none())
    {
        let help = "a body runs from the head through the alphabet, as in `cba>`. Tiles are capital letters";
        return refuse(Problem::new("this letter belongs to no snake").help(help), stray);
    }
    // The reference keeps the last exit, and the first and last portals.
    let [exits, portals] = [EXIT, PORTAL].map(|tile| Vec::from_iter(level.holding(tile)));
    let spare = exits.iter().rev().skip(1).chain(portals.iter().skip(1).rev().skip(1));
    spare.for_each(|cell| level[*cell] = SKY);
    source.legend.tidy(&mut level);
    Ok(level)
}

/// Ways to letter a level, best first. One may read back as a different level, if bodies run into one another.
pub(super) fn writings(level: &Level) -> impl Iterator<Item = String> {
    [true, false].into_iter().map(|apart| {
        let of_tile = |tile: &Tile| TILES.iter().find(|(_, known)| known == tile).map_or('.', |(letter, _)| *letter);
        let (mut letters, mut first) = (Vec::from_iter(level.tiles.iter().map(of_tile)), b'a');
        for Piece { kind, cells } in &level.pieces {
            for (at, cell) in cells.iter().enumerate() {
                let head =
                    || HEADS.iter().find(|(_, way)| cells.get(1).and_then(|neck| cell.way_to(*neck)) == Some(*way));
                letters[level.index(*cell)] = match (*kind, at) {
                    (SNAKE, 0) => head().map_or('>', |(letter, _)| *letter),
                    (SNAKE, _) => char::from(first.saturating_add(at as u8 - 1).min(b'z')),
                    _ => char::from(b'0' + kind),
                };
            }
            first = if apart && *kind == SNAKE { first.saturating_add(cells.len() as u8) } else { first };
        }
        let rows = letters.chunks(level.width.into()).map(|row| row.iter().chain(&['\n']).collect::<String>());
        format!("snake{}x{}\n{}", level.width, level.height, rows.collect::<String>())
    })
}
