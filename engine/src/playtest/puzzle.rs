//! A puzzle as a game like any other, whose player is the solver.

use std::sync::Arc;

use super::{Answer, Control, Interrupt, Solver};
use crate::game::grid::{Board, Level, Move, Painter, Puzzle, Turn};
use crate::game::{Frame, Game, GameSource, Hud, Metrics, Outcome, Player, Reflection, Replay, Request};
use crate::mechanic::Name;
use crate::{Problem, Result};

/// The metric that counts a solution's moves.
pub const LENGTH: &str = "length";
/// A replay waits this long before its first move, and between moves.
const PAUSE_TICKS: [u32; 2] = [30, 5];

/// A puzzle as a game, whose player is the solver.
#[derive(Clone)]
pub struct PuzzleSource {
    pub puzzle: Arc<dyn Puzzle>,
    /// The most memory that one search may take.
    pub max_bytes: usize,
}

/// What the solver made of a position.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    pub answer: Answer<Vec<Move>>,
    /// The length, and the game's tallies along the solution. It is empty if there is none.
    pub metrics: Metrics,
    pub states: usize,
    pub bytes: usize,
}

impl Solution {
    pub fn length(&self) -> Option<usize> {
        self.answer.steps().map(<[Move]>::len)
    }

    /// "26 moves"
    pub fn describe(&self) -> String {
        match self.answer {
            Answer::Solved(ref moves) => moves_text(moves.len()),
            Answer::Unsolvable => "unsolvable".into(),
            Answer::GaveUp => "gave up at the memory limit".into(),
        }
    }
}

/// "1 move", "2 moves"
pub fn moves_text(count: usize) -> String {
    crate::counted(count, "move")
}

impl PuzzleSource {
    pub const STEP_SECS: f64 = 1.0 / 60.0;

    pub(crate) fn reflect(&self) -> Reflection {
        Reflection { metrics: self.metric_names(), step_secs: Self::STEP_SECS, ..Reflection::default() }
    }

    fn metric_names(&self) -> Vec<Name> {
        [LENGTH.into()].into_iter().chain(self.puzzle.tallies()).collect()
    }

    fn metrics(&self, board: &dyn Board, length: usize) -> Metrics {
        let values = [length as f64].into_iter().chain(board.tallies().into_iter().map(f64::from));
        self.metric_names().into_iter().zip(values).collect()
    }

    /// Why the solver has no answer, with the way out.
    pub fn gave_up(&self) -> Problem {
        Problem::new(format!(
            "the solver gave up at its limit of {} MB, so the level may be solvable",
            self.max_bytes >> 20
        ))
        .help("raise `memory` under [sim] in tinker.toml, or make the level smaller")
    }

    pub fn solve(&self, level: &Level, control: &Control) -> Result<Solution, Interrupt> {
        let mut board = self.puzzle.open()?;
        board.load(level)?;
        self.solve_on(&mut *board, &mut Solver::new(self.max_bytes), control)
    }

    /// Solves from the board's present position, and leaves it at the end of the solution.
    pub fn solve_on(
        &self,
        board: &mut dyn Board,
        solver: &mut Solver,
        control: &Control,
    ) -> Result<Solution, Interrupt> {
        let answer = solver.solve(board, control)?;
        Ok(self.follow(board, solver, answer)?)
    }

    /// Plays a search's answer, which also checks it.
    pub(super) fn follow(&self, board: &mut dyn Board, solver: &Solver, answer: Answer) -> Result<Solution> {
        let (states, bytes) = (solver.states(), solver.bytes());
        let unsolved = |answer| Ok(Solution { answer, metrics: Metrics::default(), states, bytes });
        let actions = match answer {
            Answer::Solved(actions) => actions,
            Answer::Unsolvable => return unsolved(Answer::Unsolvable),
            Answer::GaveUp => return unsolved(Answer::GaveUp),
        };
        let mut moves = vec![];
        for (left, action) in (0..actions.len()).rev().zip(actions) {
            moves.push(board.move_of(action));
            if board.play(moves[moves.len() - 1], None)? != if left == 0 { Turn::Won } else { Turn::Made } {
                return Err(Problem::new("the solution did not play back, so the game does not repeat itself"));
            }
        }
        Ok(Solution { metrics: self.metrics(board, moves.len()), answer: Answer::Solved(moves), states, bytes })
    }
}

impl GameSource for PuzzleSource {
    fn open(&self) -> Result<Box<dyn Game>> {
        Ok(Box::new(PuzzleGame { board: self.puzzle.open()?, source: self.clone() }))
    }
}

struct PuzzleGame {
    source: PuzzleSource,
    board: Box<dyn Board>,
}

impl PuzzleGame {
    /// Gives `shoot` the frames of each move in turn, if there is such a function.
    fn perform(&mut self, request: &Request, mut shoot: Option<&mut dyn FnMut(Vec<Frame>)>) -> Result<Outcome> {
        let (PuzzleSource { puzzle, max_bytes }, board) = (&self.source, &mut *self.board);
        let text = request.level.as_deref().ok_or_else(|| Problem::new("a puzzle needs a level to play"))?;
        let level = puzzle.read("level", text)?.remove(0);
        board.load(&level)?;
        let moves = match &*request.player {
            Player::Moves(moves) => moves.clone(),
            _ => {
                match self.source.solve_on(board, &mut Solver::new(*max_bytes), &super::pool::current_control())?.answer
                {
                    Answer::Solved(moves) => board.load(&level).map(|()| moves)?,
                    Answer::Unsolvable => return Err(Problem::new("this level has no solution")),
                    Answer::GaveUp => return Err(self.source.gave_up()),
                }
            }
        };
        let (mut painter, mut turn) = (Painter::new(puzzle.legend()), Turn::Made);
        shoot.iter_mut().for_each(|shoot| shoot(vec![painter.still(&board.position())]));
        for step in &moves {
            let (before, mut stages) = (board.position(), vec![]);
            turn = board.play(*step, Some(&mut stages))?;
            shoot.iter_mut().for_each(|shoot| shoot(painter.film(&before, &stages)));
        }
        let metrics = (turn == Turn::Won).then(|| self.source.metrics(board, moves.len()));
        Ok(Outcome { metrics: metrics.unwrap_or_default(), ticks: moves.len() as u32, ..Outcome::default() })
    }
}

fn or_fault(outcome: Result<Outcome>) -> Outcome {
    outcome.unwrap_or_else(|problem| Outcome { fault: Some(problem), ..Outcome::default() })
}

impl Game for PuzzleGame {
    fn play(&mut self, request: &Request) -> Outcome {
        or_fault(self.perform(request, None))
    }

    fn replay(&mut self, request: &Request, stride: u32) -> Replay {
        let (mut frames, mut tick, mut count) = (Vec::<Frame>::new(), 0, 0);
        let mut shoot = |film: Vec<Frame>| {
            let hud = film.first().map(|frame| Hud::clone(&frame.hud)).unwrap_or_default();
            let text = [if count == 0 { String::new() } else { format!("Move {count}") }, String::new(), String::new()];
            let (hud, last) = (Arc::new(Hud { text, ..hud }), tick + film.len() as u32);
            for frame in film {
                if tick.is_multiple_of(stride.max(1)) || tick + 1 == last {
                    frames.push(Frame { tick, hud: hud.clone(), ..frame });
                }
                tick += 1;
            }
            (tick, count) = (tick + PAUSE_TICKS[count.min(1)], count + 1);
        };
        let outcome = or_fault(self.perform(request, Some(&mut shoot)));
        Replay {
            frames,
            firings: vec![],
            step_secs: PuzzleSource::STEP_SECS,
            outcome: Outcome { ticks: tick, ..outcome },
        }
    }

    fn board(&mut self) -> Option<&mut dyn Board> {
        Some(&mut *self.board)
    }
}
