//! Drawing and resizing a level.

use super::{Cell, Form, Legend, Level, Piece, Tile, Way};

/// What a stroke in the editor puts down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Brush {
    Tile(Tile),
    Piece(u8),
}

impl Legend {
    /// A level with nothing in it but the floor or the outer wall.
    pub fn blank(&self, width: u16, height: u16) -> Level {
        let mut level = Level::empty(width, height);
        for cell in level.cells() {
            let is_on_edge = level.is_on_edge(cell);
            level[cell] = self.floor.filter(|_| cell.y + 1 == height).or(self.wall.filter(|_| is_on_edge)).unwrap_or(0);
        }
        level
    }

    /// Paints one cell of a stroke. `last` is the stroke's cell before, from which a chain grows.
    ///
    /// Painting one more of something than a level may have moves the nearest one.
    pub fn paint(&self, level: &mut Level, brush: Brush, cell: Cell, last: Option<Cell>) {
        if Some(level[cell]) == self.floor {
            return;
        }
        let distance = |other: &Cell| other.x.abs_diff(cell.x) + other.y.abs_diff(cell.y);
        match brush {
            Brush::Tile(tile) => {
                // A piece may stand on a mark such as a goal. Erasing takes the piece first.
                let had_piece = (tile == 0 || !self.tile(tile).over) && self.lift(level, cell);
                if tile == 0 && had_piece || level[cell] == tile {
                    return;
                }
                let is_full = self.tile(tile).most.is_some_and(|most| level.holding(tile).count() >= most);
                if let Some(old) = level.holding(tile).min_by_key(distance).filter(|_| is_full) {
                    level[old] = 0;
                }
                level[cell] = tile;
            }
            Brush::Piece(kind) => {
                let (about, is_same) = (self.piece(kind), |piece: &Piece| piece.kind == kind);
                let heads = |piece: &Piece| is_same(piece) && Some(piece.cells[0]) == last;
                if about.form == Form::Chain && last.is_some() {
                    let is_next = last.and_then(|last| last.way_to(cell)).is_some() && level.piece_at(cell).is_none();
                    let Some(chain) = level.pieces.iter_mut().find(|piece| is_next && heads(piece)) else { return };
                    chain.cells.insert(0, cell);
                } else if level.pieces.iter().any(|piece| is_same(piece) && piece.cells[0] == cell) {
                    return;
                } else {
                    self.lift(level, cell);
                    match level.pieces.iter_mut().find(|piece| is_same(piece) && about.form == Form::Cluster) {
                        Some(cluster) => cluster.cells.push(cell),
                        None => {
                            let same = || level.pieces.iter().enumerate().filter(|(_, piece)| is_same(piece));
                            let nearest = same().min_by_key(|(_, piece)| distance(&piece.cells[0])).map(|(at, _)| at);
                            if let Some(at) = nearest.filter(|_| about.most.is_some_and(|most| same().count() >= most))
                            {
                                level.pieces.remove(at);
                            }
                            level.pieces.push(Piece { kind, cells: vec![cell] });
                        }
                    }
                }
                level[cell] = if self.tile(level[cell]).over { level[cell] } else { 0 };
            }
        }
    }

    /// Takes a cell out of its piece, and with it the rest of a chain's tail. False if there is no piece there.
    fn lift(&self, level: &mut Level, cell: Cell) -> bool {
        let Some(at) = level.piece_at(cell) else { return false };
        let Piece { kind, cells } = &mut level.pieces[at];
        match self.piece(*kind).form {
            Form::Chain => cells.truncate(cells.iter().position(|own| *own == cell).unwrap_or(0)),
            _ => cells.retain(|own| *own != cell),
        }
        level.pieces.retain(|piece| !piece.cells.is_empty());
        true
    }

    /// Puts pieces in the order that reading the level's file would.
    pub fn tidy(&self, level: &mut Level) {
        level.pieces.iter_mut().filter(|piece| self.piece(piece.kind).form == Form::Cluster).for_each(|piece| {
            piece.cells.sort();
        });
        level.pieces.sort_by_key(|piece| (piece.kind, piece.cells[0]));
    }

    /// Adds a row or column on one side, or takes one away. Also gives where each old cell now is.
    pub fn resized(
        &self,
        level: &Level,
        side: Way,
        grow: bool,
    ) -> Option<(Level, impl Fn(Cell) -> Option<Cell> + use<>)> {
        let ([across, down], change) = (side.step(), if grow { 1 } else { -1 });
        let size =
            [(level.width, across), (level.height, down)].map(|(old, step)| i32::from(old) + step.abs() * change);
        self.check_size(size[0] as usize, size[1] as usize).ok()?;
        let mut new = Level { notes: level.notes.clone(), ..Level::empty(size[0] as u16, size[1] as u16) };
        let (shift, rows) =
            ([across, down].map(|step| -step.min(0) * change), size[1] - i32::from(self.floor.is_some()));
        let moved = move |cell: Cell| {
            let [x, y] = [i32::from(cell.x) + shift[0], i32::from(cell.y) + shift[1]];
            ((0..size[0]).contains(&x) && (0..rows).contains(&y)).then(|| Cell::new(x as u16, y as u16))
        };
        for cell in new.cells().filter(|cell| i32::from(cell.y) == rows) {
            new[cell] = self.floor.unwrap_or(0);
        }
        for cell in level.cells().filter(|cell| Some(level[*cell]) != self.floor) {
            moved(cell).into_iter().for_each(|to| new[to] = level[cell]);
        }
        for Piece { kind, cells } in &level.pieces {
            let places = cells.iter().map(|cell| moved(*cell));
            let is_chain = self.piece(*kind).form == Form::Chain;
            let cells: Vec<Cell> =
                if is_chain { places.map_while(|cell| cell).collect() } else { places.flatten().collect() };
            new.pieces.extend((!cells.is_empty()).then_some(Piece { kind: *kind, cells }));
        }
        Some((new, moved))
    }
}
