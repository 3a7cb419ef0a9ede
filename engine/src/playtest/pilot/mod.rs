//! Plays a real-time game for the solver, the learner and the checks on gates, from one saved start.

mod attempts;
mod learn;
mod polish;
mod prove;
mod search;

pub use polish::{JITTER_TICKS, Timing};
pub use prove::{Difficulty, Proof};
pub use search::{Observer, Reach, Resolution, describe_search_limits};

use super::Control;
use crate::Problem;
use crate::Result;
use crate::game::{Act, Body, Controls, Fate, Game, Input, Navigable, Request, Route, Saved};
use crate::mechanic::Name;

/// Searches for routes through a real-time game, learns them and times them.
pub struct Pilot<'a> {
    game: &'a mut dyn Navigable,
    control: &'a Control,
    start: Saved,
    pub controls: Controls,
    /// The bits of the buttons that it may press.
    buttons: u32,
    /// How many routes and episodes it has played from the start.
    pub flight_count: u64,
    /// Whether the time limit has ended any line of a search.
    was_cut_off: bool,
}

/// How one try went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flight {
    pub won: bool,
    pub ticks: u32,
}

impl<'a> Pilot<'a> {
    /// It never presses `barred`.
    pub fn new(game: &'a mut dyn Game, request: &Request, barred: Option<&Name>, control: &'a Control) -> Result<Self> {
        let game = game
            .navigable()
            .ok_or_else(|| Problem::new("only a script game can be played by the solver or the learner"))?;
        let controls = game.embark(request)?;
        let allowed = controls.buttons.iter().enumerate().filter(|(_, name)| Some(*name) != barred);
        Ok(Self {
            start: game.save(),
            buttons: allowed.map(|(at, _)| 1 << at).sum(),
            game,
            control,
            controls,
            flight_count: 0,
            was_cut_off: false,
        })
    }

    pub(crate) fn is_seeded(&self) -> bool {
        self.game.is_seeded()
    }

    /// Whether a search that ran out of states may have missed a win that takes longer.
    pub(crate) fn may_win_later(&self) -> bool {
        self.was_cut_off || self.game.has_read_clock()
    }

    pub fn fly(&mut self, route: &Route, most_ticks: u32) -> Result<Flight> {
        self.fly_watched(route, most_ticks, |_| {})
    }

    pub(crate) fn fly_watched(
        &mut self,
        route: &Route,
        most_ticks: u32,
        mut watch: impl FnMut(&dyn Navigable),
    ) -> Result<Flight> {
        self.game.restore(&self.start);
        self.flight_count += 1;
        for (ticks, input) in (1..=most_ticks).zip(route.inputs()) {
            let fate = self.game.advance(input)?;
            watch(self.game);
            if let Some(fate) = fate {
                return Ok(Flight { won: fate == Fate::Won, ticks });
            }
        }
        Ok(Flight { won: false, ticks: most_ticks })
    }

    fn each_button(&self) -> impl Iterator<Item = u32> + use<> {
        let buttons = self.buttons;
        (0..32).map(|at| 1 << at).filter(move |bit| buttons & bit != 0)
    }

    /// Everything that it can choose at a decision. With many buttons, it presses one at a time.
    fn choices(&self) -> Vec<Input> {
        let ways = |axis: usize| if self.controls.axes[axis] { &[0.0, -1.0, 1.0][..] } else { &[0.0] };
        let presses: Vec<u32> = match self.buttons.count_ones() {
            0..=3 => {
                self.each_button().fold(vec![0], |sets, bit| sets.iter().flat_map(|set| [*set, set | bit]).collect())
            }
            _ => [0].into_iter().chain(self.each_button().take(27)).collect(),
        };
        let axes = ways(0).iter().flat_map(|x| ways(1).iter().map(move |y| (*x, *y)));
        axes.flat_map(|(x, y)| presses.iter().map(move |buttons| Input { x, y, buttons: *buttons })).collect()
    }

    /// Plays one decision. A button is tapped, unless the game cares how long it is held.
    #[inline]
    fn decide(&mut self, mut input: Input, ticks: u32, mut watch: impl FnMut(Option<Body>)) -> Result<Option<Fate>> {
        for _ in 0..ticks {
            let fate = self.game.advance(input)?;
            watch(self.game.body());
            if fate.is_some() {
                return Ok(fate);
            }
            input.buttons *= u32::from(self.controls.holds);
        }
        Ok(None)
    }

    /// The route that makes these decisions, one in every `ticks`.
    fn route_of(&self, decisions: impl IntoIterator<Item = Input>, ticks: u32) -> Route {
        let (mut acts, mut last) = (vec![], Input::default());
        for (tick, input) in (0..).step_by(ticks as usize).zip(decisions) {
            let axes = [(input.x != last.x, Act::X(input.x as i8)), (input.y != last.y, Act::Y(input.y as i8))];
            acts.extend(axes.into_iter().filter(|(changed, _)| *changed).map(|(_, act)| (tick, act)));
            let change = |bit| match (last.buttons & bit != 0, input.buttons & bit != 0) {
                (_, true) if !self.controls.holds => Some(Act::Tap(bit)),
                (false, true) => Some(Act::Hold(bit)),
                (true, false) if self.controls.holds => Some(Act::Release(bit)),
                _ => None,
            };
            acts.extend(self.each_button().filter_map(change).map(|act| (tick, act)));
            last = input;
        }
        Route(acts)
    }
}
