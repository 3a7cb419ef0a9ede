//! A script puzzle in play.

use std::rc::Rc;
use std::sync::Arc;

use rhai::Engine;

use super::Declared;
use super::grid::Grid;
use super::memo::Memo;
use super::natives::{self, BoardRef, Visit};
use crate::game::grid::{Board, Level, Move, Piece, TileSet, Turn, Way};
use crate::game::{Offer, Searchable, StateId, Successors};
use crate::sims::script::host::{Host, TICK_OPERATIONS};
use crate::sims::script::{ScriptSource, load};
use crate::sims::world::Vec2;
use crate::{Problem, Result};

pub(super) struct ScriptBoard {
    engine: Engine,
    host: Rc<Host>,
    handle: BoardRef,
    /// Scratch space, apart from its tiles.
    grid: Grid,
    position: Vec<u32>,
    tallies: Vec<u32>,
    pieces: Vec<Piece>,
    /// For a step each way.
    memos: [Memo; 4],
}

impl ScriptBoard {
    pub fn open(source: &ScriptSource, declared: Arc<Declared>) -> Result<Self> {
        let host = Rc::new(Host::new(source.clone()));
        let mut engine = load::engine(&host)?;
        natives::register(&mut engine);
        let (visit, grid, position, tallies, pieces, memos) = <_>::default();
        Ok(Self { engine, host, handle: BoardRef { visit, declared }, grid, position, tallies, pieces, memos })
    }

    /// Leaves the result in the grid. A step that changes nothing is refused.
    #[inline]
    fn step(&mut self, from: &[u32], way: Way) -> Result<Turn> {
        self.grid.words.iter_mut().zip(from).for_each(|(word, from)| *word = *from);
        let turn = match self.memos[way as usize].recall(&mut self.grid) {
            Some(turn) => turn,
            None => self.run(from, Some(way))?,
        };
        Ok(if turn == Turn::Made && self.grid.words.iter().eq(from) { Turn::Refused } else { turn })
    }

    /// Calls `step` if there is a way, and then `won`.
    #[cold]
    fn run(&mut self, from: &[u32], way: Option<Way>) -> Result<Turn> {
        self.grid.words.copy_from_slice(from);
        self.grid.tallies.clone_from(&self.tallies);
        self.handle.visit.replace(Visit { grid: std::mem::take(&mut self.grid), ..Visit::default() });
        self.host.fuel.set(TICK_OPERATIONS);
        let turn = self.call(way);
        let Visit { grid, asked, .. } = self.handle.visit.take();
        self.grid = grid;
        turn.inspect(|turn| way.into_iter().for_each(|way| self.memos[way as usize].learn(&asked, *turn)))
    }

    fn call(&self, way: Option<Way>) -> Result<Turn> {
        if let Some([x, y]) = way.map(Way::step) {
            drop(self.host.call(&self.engine, "step", (self.handle.clone(), Vec2::new(x.into(), y.into())))?);
        }
        if let Some(turn) = self.handle.visit.borrow().turn {
            return Ok(turn);
        }
        let won = self.host.call(&self.engine, "won", (self.handle.clone(),))?.as_bool();
        let won = won.map_err(|_| Problem::new("`won` must give true or false").help("end it with no `;`"))?;
        Ok(if won { Turn::Won } else { Turn::Made })
    }
}

impl Searchable for ScriptBoard {
    fn key_words(&self) -> usize {
        self.position.len()
    }

    fn begin(&mut self, next: &mut Successors) -> Result<()> {
        next.won = (self.run(&self.position.clone(), None)? == Turn::Won).then_some(0);
        next.offers.push(Offer { action: 0, estimate: 1 });
        next.keys.extend(&self.position);
        Ok(())
    }

    fn expand(&mut self, _: StateId, key: &[u32], next: &mut Successors) -> Result<()> {
        for way in Way::ALL {
            match self.step(key, way)? {
                Turn::Won => next.won = next.won.or(Some(way as u8)),
                Turn::Made => {
                    next.offers.push(Offer { action: way as u8, estimate: 1 });
                    next.keys.extend(&self.grid.words);
                }
                Turn::Refused | Turn::Fatal => {}
            }
        }
        Ok(())
    }
}

impl Board for ScriptBoard {
    fn load(&mut self, level: &Level) -> Result<()> {
        if (level.width, level.height) != (self.grid.level.width, self.grid.level.height) {
            self.memos = <_>::default();
        }
        self.grid = Grid::new(level, &self.handle.declared);
        (self.position, self.tallies, self.pieces) =
            (self.grid.words.clone(), self.grid.tallies.clone(), level.pieces.clone());
        Ok(())
    }

    fn play(&mut self, step: Move, film: Option<&mut Vec<Level>>) -> Result<Turn> {
        self.grid.tallies.clone_from(&self.tallies);
        let turn = self.step(&self.position.clone(), step.way)?;
        let shown = self.grid.shown(&self.pieces);
        if matches!(turn, Turn::Made | Turn::Won) {
            (self.position, self.tallies) = (self.grid.words.clone(), self.grid.tallies.clone());
            self.pieces.clone_from(&shown.pieces);
        }
        film.filter(|_| turn != Turn::Refused).into_iter().for_each(|film| film.push(shown.clone()));
        Ok(turn)
    }

    fn position(&self) -> Level {
        Level { pieces: self.pieces.clone(), ..self.grid.level.clone() }
    }

    fn tallies(&self) -> Vec<u32> {
        self.tallies.clone()
    }

    fn start_noting(&mut self) {
        self.grid.noted = Some(vec![0; self.grid.level.tiles.len()]);
    }

    fn noted(&self) -> Vec<TileSet> {
        self.grid.noted.clone().unwrap_or_else(|| vec![TileSet::MAX; self.grid.level.tiles.len()])
    }
}
