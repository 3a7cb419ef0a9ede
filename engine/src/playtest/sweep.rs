//! The exact effect of many edits to one level, with as little search as that allows.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock};

use super::{Control, Interrupt, Pool, PuzzleSource, Solution, Solver};
use crate::game::Game;
use crate::game::grid::{Board, Edit, Level, Move, TileSet, Turn};
use crate::{Problem, Result};

/// Which edits need their exact result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Longer,
    Shorter,
    /// All of them. An edit that keeps the length may be given the level's own solution and tallies.
    Lengths,
    /// All of them, each solved from scratch.
    Solutions,
}

/// Solves every edit of one level.
pub struct Sweep<'a> {
    source: &'a PuzzleSource,
    pool: &'a Pool,
    control: &'a Control,
    level: &'a Level,
    pub plain: Solution,
    /// For each cell, the tiles that could change the course of the level's own search.
    noted: Vec<TileSet>,
}

fn board_of(game: &mut dyn Game) -> Result<&mut dyn Board> {
    game.board().ok_or_else(|| Problem::new("this game is not a puzzle"))
}

impl<'a> Sweep<'a> {
    /// Solves the level itself. `pool` must be of the same puzzle.
    pub fn new(
        source: &'a PuzzleSource,
        pool: &'a Pool,
        level: &'a Level,
        wanted: Wanted,
        control: &'a Control,
    ) -> Result<Self, Interrupt> {
        let solve = |game: &mut dyn Game| {
            let board = board_of(game)?;
            board.load(level)?;
            // Noting may change which of several shortest solutions is found.
            if wanted != Wanted::Solutions {
                board.start_noting();
            }
            let plain = source.solve_on(board, &mut Solver::new(source.max_bytes), control)?;
            Ok(Self { source, pool, control, level, plain, noted: board.noted() })
        };
        pool.borrow(solve)?
    }

    /// Calls `found` on the workers' threads with each edit's place in `edits`, and its result if that is wanted.
    /// It stops when `found` returns false.
    pub fn run(
        &self,
        edits: &[Edit],
        wanted: Wanted,
        found: &(dyn Fn(usize, Option<Solution>) -> bool + Sync),
    ) -> Result<(), Interrupt> {
        let next = AtomicUsize::new(0);
        let known = RwLock::new(Vec::from_iter(self.plain.answer.steps().map(<[Move]>::to_vec)));
        self.pool.on_each(|game| {
            let (board, mut solver) = (board_of(game)?, Solver::new(self.source.max_bytes));
            let mut mine =
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|at| *at < edits.len());
            board.expect_edits_of((wanted != Wanted::Solutions).then_some(self.level));
            let swept = mine.try_for_each(|at| {
                self.control.proceed()?;
                let effect = self.effect(board, &mut solver, edits[at], wanted, &known)?;
                found(at, effect).then_some(()).ok_or(Interrupt::Stopped)
            });
            board.expect_edits_of(None);
            swept
        })
    }

    /// `known` holds solutions, of the level or of its edits, that are no longer than the level's own. It grows
    /// only where they merely rule edits out, so that no result depends on the order of the work.
    fn effect(
        &self,
        board: &mut dyn Board,
        solver: &mut Solver,
        edit: Edit,
        wanted: Wanted,
        known: &RwLock<Vec<Vec<Move>>>,
    ) -> Result<Option<Solution>, Interrupt> {
        let same = || (wanted == Wanted::Lengths || self.plain.length().is_none()).then(|| self.plain.clone());
        if edit.writes().all(|(cell, tile)| self.noted[self.level.index(cell)] >> tile & 1 == 0) {
            return Ok(same());
        }
        let level = self.level.with(edit);
        let mut is_no_longer = || -> Result<bool> {
            for moves in known.read().unwrap_or_else(PoisonError::into_inner).iter() {
                if wins(board, &level, moves)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let shorter_than = match (self.plain.length(), wanted) {
            (Some(_), Wanted::Longer) if is_no_longer()? => return Ok(None),
            (Some(length), Wanted::Lengths) if is_no_longer()? => Some(length),
            (Some(length), Wanted::Shorter) => Some(length),
            _ => None,
        };
        board.load(&level)?;
        let answer = match shorter_than {
            Some(0) => None,
            Some(length) => solver.solve_within(board, length - 1, self.control)?,
            None => Some(solver.solve(board, self.control)?),
        };
        let Some(answer) = answer else { return Ok(same()) };
        let solution = self.source.follow(board, solver, answer)?;
        if let Some(moves) =
            solution.answer.steps().filter(|moves| wanted == Wanted::Longer && Some(moves.len()) <= self.plain.length())
        {
            known.write().unwrap_or_else(PoisonError::into_inner).push(moves.to_vec());
        }
        Ok(Some(solution))
    }
}

fn wins(board: &mut dyn Board, level: &Level, moves: &[Move]) -> Result<bool> {
    board.load(level)?;
    for step in moves {
        match board.play(*step, None)? {
            Turn::Made => {}
            turn => return Ok(turn == Turn::Won),
        }
    }
    Ok(false)
}
