//! The thread on which a puzzle is played by hand.

use std::sync::mpsc::Receiver;

use tinker_engine::game::Frame;
use tinker_engine::game::grid::{Board, Cell, Form, Level, Move, Painter, Turn};
use tinker_engine::playtest::{Answer, Interrupt, PuzzleSource, Solver, moves_text};
use tinker_engine::project::Project;
use tinker_engine::{Problem, Result};

use crate::window::task::Post;

/// A fatal move is seen for this long before it is taken back.
const FATAL_TICKS: usize = 25;

pub enum Order {
    Move(Move),
    Undo,
    Restart,
    Hint,
}

#[derive(Default)]
pub struct Moment {
    pub film: Vec<Frame>,
    pub moves: usize,
    /// Each chain that is left, with its head.
    pub movers: Vec<(u8, Cell)>,
    pub hint: Option<Move>,
    pub said: String,
}

/// Answers each order with a moment, until there are no more.
pub fn play(
    project: &Project,
    level: &str,
    inbox: &Receiver<Order>,
    post: &Post<Result<Moment>>,
) -> Result<(), Interrupt> {
    let source = project.puzzle().ok_or_else(|| Problem::new("this game is not a puzzle"))?;
    let level = source.puzzle.read("level", level)?.remove(0);
    Table { source, board: source.puzzle.open()?, level, moves: vec![], is_won: false }.serve(inbox, post)
}

struct Table<'a> {
    source: &'a PuzzleSource,
    board: Box<dyn Board>,
    level: Level,
    moves: Vec<Move>,
    is_won: bool,
}

impl Table<'_> {
    fn serve(&mut self, inbox: &Receiver<Order>, post: &Post<Result<Moment>>) -> Result<(), Interrupt> {
        let legend = self.source.puzzle.legend();
        let mut painter = Painter::new(legend);
        for order in [Order::Restart].into_iter().chain(inbox) {
            let mut moment = Moment::default();
            match order {
                Order::Move(_) | Order::Hint if self.is_won => continue,
                Order::Move(step) => {
                    let (before, mut stages) = (self.board.position(), vec![]);
                    let turn = self.board.play(step, Some(&mut stages))?;
                    moment.film = painter.film(&before, &stages);
                    match turn {
                        Turn::Refused => continue,
                        Turn::Fatal => {
                            moment.film.extend(moment.film.last().cloned().into_iter().cycle().take(FATAL_TICKS));
                            moment.said = "That move loses, so it has been taken back.".into();
                        }
                        Turn::Made | Turn::Won => self.moves.push(step),
                    }
                    self.is_won = turn == Turn::Won;
                    moment.said.extend(self.is_won.then(|| format!("Solved in {}.", moves_text(self.moves.len()))));
                }
                Order::Undo => self.go_back_to(self.moves.len().saturating_sub(1))?,
                Order::Restart => self.go_back_to(0)?,
                Order::Hint => {
                    let found = self.source.solve_on(
                        &mut *self.board,
                        &mut Solver::new(self.source.max_bytes),
                        &post.control,
                    )?;
                    self.go_back_to(self.moves.len())?;
                    moment.hint = found.answer.steps().and_then(|moves| moves.first().copied());
                    moment.said = match (moment.hint, &found.answer) {
                        (Some(next), _) => format!("Go {}. From here it takes {}.", next.way.name(), found.describe()),
                        (_, Answer::GaveUp) => "The solver gave up at its memory limit.".into(),
                        _ => "It cannot be won from here.".into(),
                    };
                }
            }
            let position = self.board.position();
            let chains = position.pieces.iter().filter(|piece| legend.piece(piece.kind).form == Form::Chain);
            moment.movers =
                (0..).zip(chains).filter_map(|(mover, piece)| Some((mover, *piece.cells.first()?))).collect();
            moment.film.push(painter.still(&position));
            post.send(Ok(Moment { moves: self.moves.len(), ..moment }));
        }
        Ok(())
    }

    fn go_back_to(&mut self, count: usize) -> Result<()> {
        self.moves.truncate(count);
        self.is_won = false;
        self.board.load(&self.level)?;
        self.moves.iter().try_for_each(|step| self.board.play(*step, None).map(drop))
    }
}
