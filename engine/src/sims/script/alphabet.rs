//! Level files in which each letter stands for a tile, or for a piece on a tile. Sokoban's XSB is one such format.

use super::level_text::{Line, RowSyntax};
use crate::game::grid::{Cell, Legend, Level, LevelFormat, Piece, Tile};
use crate::{Location, Problem, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Meaning {
    pub tile: Tile,
    pub piece: Option<u8>,
}

#[derive(Clone)]
pub(super) struct Alphabet {
    pub legend: Legend,
    /// The first letter for a meaning is the one that is written.
    pub letters: Vec<(char, Meaning)>,
    /// The pieces that every level needs.
    pub needed: Vec<u8>,
    pub extension: String,
}

impl Default for Alphabet {
    fn default() -> Self {
        let (background, ink) = ([24, 27, 36, 255], [230, 232, 240, 255]);
        let legend = Legend { background, ink, max_side: 128, max_cells: 4_096, ..Legend::default() };
        Self { legend, letters: vec![], needed: vec![], extension: "txt".into() }
    }
}

impl Alphabet {
    fn meaning(&self, letter: char) -> Option<Meaning> {
        let find = |wanted: char| self.letters.iter().find(|(known, _)| *known == wanted).map(|(_, meaning)| *meaning);
        find(letter).or_else(|| find(letter.to_ascii_uppercase())).or_else(|| find(letter.to_ascii_lowercase()))
    }

    fn letter(&self, meaning: Meaning) -> Option<char> {
        self.letters.iter().find(|(_, known)| *known == meaning).map(|(letter, _)| *letter)
    }

    fn level(&self, file: &str, text: &str, rows: &[Line], notes: &[Line]) -> Result<Level> {
        let place = |problem: Problem, line: usize, column| problem.at(Location::at_line(file, text, line, column));
        let width = rows.iter().map(|(_, row)| row.chars().count()).max().unwrap_or(0);
        self.legend.check_size(width, rows.len()).map_err(|problem| place(problem, rows[0].0, 1))?;
        // A title such as `#####` would be read as a row once it is written above the level.
        let format_note = |(_, note): &Line| {
            let is_row_like =
                note.chars().all(|letter| self.meaning(letter).is_some() || "0123456789|()".contains(letter));
            format!(
                "{}{note}\n",
                if is_row_like && note.contains(|letter: char| !letter.is_ascii_digit()) { "; " } else { "" }
            )
        };
        let notes = notes.iter().map(format_note).collect();
        let mut level = Level { notes, ..Level::empty(width as u16, rows.len() as u16) };
        for (y, (line, row)) in (0..).zip(rows) {
            // Where a space is empty space, rows may stop short.
            if let Some(length) =
                Some(row.chars().count()).filter(|length| *length < width && self.meaning(' ').is_none())
            {
                let problem = Problem::new(format!("this row has {length} cells, and another has {width}"));
                return Err(place(problem.help("make every row the same length"), *line, length + 1));
            }
            for (x, letter) in (0..).zip(row.chars()) {
                let Some(Meaning { tile, piece }) = self.meaning(letter) else {
                    let known = Vec::from_iter(self.letters.iter().map(|(letter, _)| format!("`{letter}`")));
                    let problem = Problem::new(format!("`{}` is not part of a level", letter.escape_debug()));
                    return Err(place(problem.help(format!("use {}", known.join(" "))), *line, usize::from(x) + 1));
                };
                level[Cell::new(x, y)] = tile;
                level.pieces.extend(piece.map(|kind| Piece { kind, cells: vec![Cell::new(x, y)] }));
            }
        }
        self.legend.tidy(&mut level);
        self.check(&level).map(|()| level).map_err(|problem| place(problem, rows[0].0, 1))
    }
}

impl LevelFormat for Alphabet {
    fn legend(&self) -> &Legend {
        &self.legend
    }

    fn extension(&self) -> &str {
        &self.extension
    }

    fn read(&self, file: &str, text: &str) -> Result<Vec<Level>> {
        self.read_each(file, text)?.into_iter().collect()
    }

    /// Notes and blank lines part one level from the next, unless the whole file reads as one level.
    fn read_each(&self, file: &str, text: &str) -> Result<Vec<Result<Level>>> {
        let wall = self.legend.wall.and_then(|tile| self.letter(Meaning { tile, piece: None }));
        let blocks = RowSyntax { is_letter: &|letter| self.meaning(letter).is_some(), wall }.split_blocks(text);
        let rows: Vec<Line> = blocks.iter().flat_map(|block| block.rows.clone()).collect();
        let notes: Vec<Line> = blocks.iter().flat_map(|block| block.notes.clone()).collect();
        let (Some((first, _)), Some((last, _))) = (rows.first(), rows.last()) else {
            return Err(Problem::new("this file has no level in it").at(Location::at_line(file, text, 1, 1)));
        };
        let is_unbroken =
            notes.iter().all(|(line, note)| !(first..last).contains(&line) || note.trim_start().starts_with(';'));
        // An enclosed level is whole, whatever is wrong with the blocks beside it.
        let is_enclosed = |level: &Level| self.legend.is_enclosed(level);
        let each: Vec<Result<Level>> =
            blocks.iter().map(|block| self.level(file, text, &block.rows, &block.notes)).collect();
        if each.len() > 1 && is_unbroken && !each.iter().flatten().any(is_enclosed) {
            let whole = self.level(file, text, &rows, &notes);
            return Ok(if whole.is_ok() { vec![whole] } else { each });
        }
        Ok(each)
    }

    fn write(&self, level: &Level) -> String {
        let meaning = |cell| Meaning { tile: level[cell], piece: level.piece_at(cell).map(|at| level.pieces[at].kind) };
        let letters = Vec::from_iter(level.cells().map(|cell| self.letter(meaning(cell)).unwrap_or('?')));
        let write = |letters: &[char]| {
            let rows = letters.chunks(level.width.into()).map(|row| format!("{}\n", String::from_iter(row).trim_end()));
            [level.notes.clone()].into_iter().chain(rows).collect::<String>()
        };
        // Spaces at the very edge would not read back, so the level then takes another letter for empty space.
        let text = write(&letters);
        let is_whole = self.read("", &text).is_ok_and(|read| read[0].tiles.len() == level.tiles.len());
        match self.letters.iter().find(|(letter, meaning)| *letter != ' ' && Some(*meaning) == self.meaning(' ')) {
            Some((other, _)) if !is_whole => {
                write(&Vec::from_iter(letters.iter().map(|own| if *own == ' ' { *other } else { *own })))
            }
            _ => text,
        }
    }

    fn check(&self, level: &Level) -> Result<()> {
        self.legend.check(level)?;
        if let Some(kind) = self.needed.iter().find(|kind| level.pieces.iter().all(|piece| piece.kind != **kind)) {
            let letter = self.letter(Meaning { tile: 0, piece: Some(*kind) }).unwrap_or('?');
            let problem = Problem::new(format!("this level has no {}", self.legend.piece(*kind).name));
            return Err(problem.help(format!("add one: in a file it is `{letter}`")));
        }
        let unspoken =
            |piece: &&Piece| self.letter(Meaning { tile: level[piece.cells[0]], piece: Some(piece.kind) }).is_none();
        level.pieces.iter().find(unspoken).map_or(Ok(()), |Piece { kind, cells }| {
            let (piece, tile) = (&self.legend.piece(*kind).name, &self.legend.tile(level[cells[0]]).name);
            Err(Problem::new(format!("no letter stands for the {piece} on the {tile} at {}", cells[0]))
                .help(format!("move it, or declare one with `letter(\"X\", \"{piece}\", \"{tile}\")`")))
        })
    }
}
