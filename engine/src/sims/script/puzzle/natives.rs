//! What `board` offers a puzzle's script.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rhai::{Array, Dynamic, Engine, ImmutableString};

use super::Declared;
use super::grid::{Content, Grid, Op, Place};
use crate::game::grid::Turn;
use crate::mechanic::Name;
use crate::sandbox::raise;
use crate::sims::script::api::finite;
use crate::sims::world::Vec2;
use crate::{Problem, Result};

/// The name and usage of every function of `puzzle` and `board`.
pub const USAGES: [(&str, &str); 18] = [
    ("tile", "puzzle.tile(name, settings)"),
    ("piece", "puzzle.piece(name, settings)"),
    ("letter", "puzzle.letter(letters, piece, tile)"),
    ("colors", "puzzle.colors(background, text)"),
    ("extension", "puzzle.extension(name)"),
    ("counter", "puzzle.counter(name)"),
    ("tally", "puzzle.tally(name)"),
    ("tile", "board.tile(cell)"),
    ("piece", "board.piece(cell)"),
    ("find", "board.find(piece)"),
    ("all", "board.all(piece)"),
    ("all_on", "board.all_on(piece, tile)"),
    ("put", "board.put(cell, piece)"),
    ("shift", "board.shift(cell, way)"),
    ("count", "board.count(counter)"),
    ("set_count", "board.set_count(counter, number)"),
    ("tally", "board.tally(name)"),
    ("lose", "board.lose()"),
];

/// One call of a script function.
#[derive(Default)]
pub(super) struct Visit {
    pub grid: Grid,
    pub asked: Vec<(Op, u16)>,
    /// Set by a piece put into a wall or off the board, or by `lose`.
    pub turn: Option<Turn>,
}

#[derive(Clone)]
pub(super) struct BoardRef {
    pub visit: Rc<RefCell<Visit>>,
    pub declared: Arc<Declared>,
}

impl BoardRef {
    fn ask(&self, op: Op) -> u16 {
        let visit = &mut *self.visit.borrow_mut();
        let answer = visit.grid.apply(op);
        visit.asked.push((op, answer));
        answer
    }

    /// Nothing off the board.
    fn place(&self, cell: Vec2) -> Result<Option<Place>> {
        if cell.fract() != Vec2::ZERO {
            return Err(Problem::new(format!("a cell has whole numbers, and this is ({}, {})", cell.x, cell.y)));
        }
        let level = &self.visit.borrow().grid.level;
        Ok(level.cell(cell.x as i32, cell.y as i32).map(|cell| level.index(cell) as Place))
    }

    fn content(&self, piece: &str) -> Result<Content> {
        Ok(self.declared.alphabet.legend.piece_called(piece)? + 1)
    }

    fn all(&self, content: Content) -> impl Iterator<Item = Dynamic> {
        let (width, mut from) = (self.visit.borrow().grid.level.width, 0);
        std::iter::from_fn(move || {
            from = Some(self.ask(Op::Find(content, from))).filter(|answer| *answer > 0)?;
            Some(Dynamic::from(Vec2::new(((from - 1) % width).into(), ((from - 1) / width).into())))
        })
    }

    fn content_at(&self, cell: Vec2) -> Result<Content> {
        Ok(self.place(cell)?.map_or(0, |place| self.ask(Op::Piece(place)) as Content))
    }

    fn put(&self, cell: Vec2, content: Content) -> Result<()> {
        let fits = self.place(cell)?.is_some_and(|place| self.ask(Op::Put(place, content)) == 1);
        if !fits && content != 0 {
            self.visit.borrow_mut().turn = Some(Turn::Refused);
        }
        Ok(())
    }

    fn shift(&self, cell: Vec2, way: Vec2) -> Result<()> {
        let content = self.content_at(cell)?;
        self.put(cell, 0)?;
        if content != 0 && self.content_at(cell + way)? != 0 {
            self.visit.borrow_mut().turn = Some(Turn::Refused);
        }
        if content == 0 { Ok(()) } else { self.put(cell + way, content) }
    }
}

fn number_of(what: &str, name: &str, names: &[Name]) -> Result<u8> {
    let found = names.iter().position(|known| &**known == name).map(|at| at as u8);
    found.ok_or_else(|| Problem::unknown(what, name, names))
}

pub(super) fn register(engine: &mut Engine) {
    engine.register_type_with_name::<BoardRef>("board");
    engine.register_fn("tile", |board: BoardRef, cell: Vec2| {
        let name = |place| &*board.declared.alphabet.legend.tile(board.ask(Op::Tile(place)) as u8).name;
        raise(board.place(cell).map(|place| ImmutableString::from(place.map_or("", name))))
    });
    engine.register_fn("piece", |board: BoardRef, cell: Vec2| {
        let name = |kind| &*board.declared.alphabet.legend.piece(kind).name;
        raise(board.content_at(cell).map(|content| ImmutableString::from(content.checked_sub(1).map_or("", name))))
    });
    engine.register_fn("find", |board: BoardRef, piece: &str| {
        raise(board.content(piece).map(|content| board.all(content).next().unwrap_or(Dynamic::UNIT)))
    });
    engine.register_fn("all", |board: BoardRef, piece: &str| {
        raise(board.content(piece).map(|content| board.all(content).collect::<Array>()))
    });
    engine.register_fn("all_on", |board: BoardRef, piece: &str, tile: &str| {
        let tile = board.declared.alphabet.legend.tile_called(tile);
        raise(tile.and_then(|tile| Ok(board.ask(Op::AllOn(board.content(piece)?, tile)) == 1)))
    });
    engine.register_fn("put", |board: BoardRef, cell: Vec2, piece: &str| {
        raise(if piece.is_empty() { Ok(0) } else { board.content(piece) }.and_then(|content| board.put(cell, content)))
    });
    engine.register_fn("shift", |board: BoardRef, cell: Vec2, way: Vec2| raise(board.shift(cell, way)));
    engine.register_fn("count", |board: BoardRef, name: &str| {
        raise(number_of("counter", name, &board.declared.counters).map(|at| i64::from(board.ask(Op::Counter(at)))))
    });
    engine.register_fn("set_count", |board: BoardRef, name: &str, number: Dynamic| {
        raise(number_of("counter", name, &board.declared.counters).and_then(|at| match finite(&number)? {
            whole @ 0.0..=255.0 if whole.fract() == 0.0 => Ok(_ = board.ask(Op::SetCounter(at, whole as u8))),
            other => Err(Problem::new(format!("a counter holds a whole number from 0 to 255, and not {other}"))),
        }))
    });
    engine.register_fn("tally", |board: BoardRef, name: &str| {
        raise(number_of("tally", name, &board.declared.tallies).map(|at| _ = board.ask(Op::Tally(at))))
    });
    engine.register_fn("lose", |board: BoardRef| _ = board.visit.borrow_mut().turn.get_or_insert(Turn::Fatal));
}
