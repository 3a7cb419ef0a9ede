//! A real-time game as the solver sees it: a decision every few ticks, and states rounded into keys.

use super::Pilot;
use crate::Result;
use crate::game::grid::{Cell, Level};
use crate::game::{Body, Fate, Grain, Input, Navigable, Offer, Route, Saved, Searchable, StateId, Successors};
use crate::playtest::{Answer, Interrupt, Solver};

const MAX_BYTES: usize = 64 << 20;

/// What cuts off the finest search, in words.
pub fn describe_search_limits() -> String {
    let seconds = crate::game::Scenario::MAX_SECONDS;
    format!("{} states, {} MiB or {seconds} seconds of play", Resolution::MAX_STATES, MAX_BYTES >> 20)
}

/// How finely a search decides, and how finely it tells states apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    /// Between decisions. It is one tick at least.
    pub seconds: f64,
    pub grain: Grain,
    /// The search gives up after this many.
    pub max_states: usize,
}

impl Resolution {
    /// As many as fit in the memory of one search.
    pub(crate) const MAX_STATES: usize = 1_500_000;
    /// Ten decisions a second.
    pub(crate) const COARSE: Self =
        Self { seconds: 0.1, grain: Grain { share: 0.25, steered_speeds: false }, max_states: 200_000 };
    /// A decision on every tick.
    pub(crate) const EACH_TICK: Self =
        Self { seconds: 0.0, grain: Grain { share: 0.125, steered_speeds: false }, ..Self::COARSE };
    /// The same, with states told apart down to a fiftieth of the avatar's width.
    pub(crate) const FINE: Self =
        Self { seconds: 0.0, grain: Grain { share: 0.02, steered_speeds: true }, max_states: Self::MAX_STATES };

    pub(super) fn ticks(self, step_secs: f64) -> u32 {
        ((self.seconds / step_secs).round() as u32).max(1)
    }
}

/// Sees a search at work.
pub trait Observer {
    /// Whether the search goes on after it has found a win, until every state has been tried.
    fn is_thorough(&self) -> bool {
        false
    }

    fn ticked(&mut self, _body: Body) {}

    /// After the ticks of one decision, with the keys before and after. There is none after if play ended.
    fn decided(&mut self, _game: &dyn Navigable, _from: u64, _to: Option<u64>) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}

/// The cells of a level that the avatar has been in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reach {
    size: [u16; 2],
    touched: Vec<bool>,
}

impl Reach {
    pub fn over(level: &Level) -> Self {
        Self { size: [level.width, level.height], touched: vec![false; level.tiles.len()] }
    }

    pub fn has(&self, cell: Cell) -> bool {
        cell.x < self.size[0]
            && self.touched.get(usize::from(cell.y) * usize::from(self.size[0]) + usize::from(cell.x)) == Some(&true)
    }
}

impl Observer for Reach {
    fn is_thorough(&self) -> bool {
        true
    }

    #[inline]
    fn ticked(&mut self, [left, top, right, bottom]: Body) {
        let [width, height] = self.size.map(usize::from);
        for y in top.max(0.0) as usize..(bottom.ceil() as usize).min(height) {
            (left.max(0.0) as usize..(right.ceil() as usize).min(width))
                .for_each(|x| self.touched[y * width + x] = true);
        }
    }
}

struct Tree<'a, 'b> {
    pilot: &'a mut Pilot<'b>,
    observer: &'a mut dyn Observer,
    resolution: Resolution,
    ticks: u32,
    choices: Vec<Input>,
    /// By state, for those that are still to be expanded.
    kept: Vec<Option<Saved>>,
    waiting: usize,
    offered: Vec<Option<Saved>>,
    /// The first win of a thorough search: its last state and action.
    win: Option<(StateId, u8)>,
}

impl Tree<'_, '_> {
    fn offer(&mut self, action: u8, key: u64, next: &mut Successors) {
        next.offers.push(Offer { action, estimate: 1 });
        next.keys.extend([key as u32, (key >> 32) as u32]);
        self.offered.push(Some(self.pilot.game.save()));
    }
}

impl Searchable for Tree<'_, '_> {
    fn key_words(&self) -> usize {
        2
    }

    fn begin(&mut self, next: &mut Successors) -> Result<()> {
        self.pilot.game.restore(&self.pilot.start);
        self.offer(0, self.pilot.game.key(self.resolution.grain), next);
        Ok(())
    }

    fn expand(&mut self, state: StateId, key: &[u32], next: &mut Successors) -> Result<()> {
        let Some(saved) = self.kept[state as usize].take() else { return Ok(()) };
        self.offered.clear();
        self.waiting -= 1;
        self.pilot.game.restore(&saved);
        let from = u64::from(key[0]) | u64::from(key[1]) << 32;
        let live = if self.pilot.controls.holds { u32::MAX } else { self.pilot.game.live_buttons() };
        for action in 0..self.choices.len() {
            let (input, action) = (self.choices[action], action as u8);
            if input.buttons & !live != 0 {
                continue;
            } else if action > 0 {
                self.pilot.game.restore(&saved);
            }
            let fate = self
                .pilot
                .decide(input, self.ticks, |body| body.into_iter().for_each(|body| self.observer.ticked(body)))?;
            let to = fate.is_none().then(|| self.pilot.game.key(self.resolution.grain));
            self.observer.decided(self.pilot.game, from, to)?;
            match (fate, to) {
                (Some(Fate::Won), _) if self.observer.is_thorough() => self.win = self.win.or(Some((state, action))),
                (Some(Fate::Won), _) => next.won = next.won.or(Some(action)),
                (Some(Fate::TimeUp), _) => self.pilot.was_cut_off = true,
                (_, Some(to)) if to != from => self.offer(action, to, next),
                _ => {}
            }
        }
        Ok(())
    }

    fn keep(&mut self, offer: usize, state: StateId) {
        self.kept.resize_with(self.kept.len().max(state as usize + 1), || None);
        self.kept[state as usize] = self.offered[offer].take();
        self.waiting += 1;
    }

    fn kept_bytes(&self) -> usize {
        if self.kept.len() > self.resolution.max_states {
            return MAX_BYTES;
        }
        self.waiting * self.pilot.game.saved_bytes() + size_of_val(&self.kept[..])
    }
}

impl Pilot<'_> {
    /// A quickest win within the playout's time, and how many states were met.
    pub fn search(
        &mut self,
        resolution: Resolution,
        observer: &mut dyn Observer,
    ) -> Result<(Answer<Route>, usize), Interrupt> {
        let (ticks, choices, control) = (resolution.ticks(self.controls.step_secs), self.choices(), self.control);
        let (kept, waiting, offered, win) = <_>::default();
        let mut tree = Tree { pilot: self, observer, resolution, ticks, choices, kept, waiting, offered, win };
        let mut solver = Solver::new(MAX_BYTES);
        let answer = match (solver.solve(&mut tree, control)?, tree.win) {
            (_, Some((state, last))) => Answer::Solved([solver.route_to(state), vec![last]].concat()),
            (answer, None) => answer,
        };
        let route = |actions: Vec<u8>| {
            tree.pilot.route_of(actions.into_iter().map(|action| tree.choices[usize::from(action)]), ticks)
        };
        Ok((answer.map(route), solver.states()))
    }
}
