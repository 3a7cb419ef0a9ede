//! Whether a level can be won by one player and not by another. It plays the real game, and knows of no generator.

use std::sync::Arc;

use rand::SeedableRng;

use super::pilot::{Observer, Pilot, Reach, Resolution, Timing};
use super::{Answer, Control, Interrupt, Protocol, Take};
use crate::Result;
use crate::game::grid::Level;
use crate::game::{Game, Player, Random, Route, Scenario};
use crate::mechanic::{Mechanic, Name};

/// How many random plays an audit makes.
pub const AUDIT_ATTEMPTS: u32 = 10_000;
/// An audit's plays may last this many times the able player's route, if that is more than the experiment's `seconds`.
const AUDIT_TIME_FACTOR: f64 = 1.5;
const SHOTS: u32 = 900;
/// A route with this much slack is not improved on.
const AMPLE_SLACK: u32 = 4;

/// The two players of a gate.
#[derive(Clone, Debug, PartialEq)]
pub struct Rivals {
    pub ability: Arc<Mechanic>,
    /// What the player who must fail has. It is empty for the basic player.
    pub lesser: Arc<Mechanic>,
    /// The button that calls them, which searches spare the basic player.
    pub button: Option<Name>,
}

/// One of the two players that a gate tells apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Able,
    Lesser,
}

/// How hard the lesser player has tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Scrutiny {
    #[default]
    Searched,
    FinelySearched,
    Audited,
}

/// What each of the two players could do in a level.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub able: Answer<Route>,
    pub lesser: Answer<Route>,
    /// Of each player's route, once it has been worked on.
    pub timings: [Option<Timing>; 2],
    pub scrutiny: Scrutiny,
    /// How long the slower of the routes takes.
    pub route_seconds: f64,
    /// How many plays from the start went into timing the routes and into the audit.
    pub playout_count: u64,
}

/// Whether a level is a gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Gate,
    /// The lesser player can win.
    Open,
    Unbeatable,
    /// A search gave up.
    Unknown,
}

impl Finding {
    pub fn ruling(&self) -> Ruling {
        match (&self.able, &self.lesser) {
            (_, Answer::Solved(_)) => Ruling::Open,
            (Answer::Solved(_), Answer::Unsolvable) => Ruling::Gate,
            (Answer::Unsolvable, _) => Ruling::Unbeatable,
            _ => Ruling::Unknown,
        }
    }

    /// The most forgiving way that is known for a player to win.
    pub fn route(&self, side: Side) -> Option<&Route> {
        let answer = if side == Side::Able { &self.able } else { &self.lesser };
        self.timings[side as usize].as_ref().map(|timing| &timing.route).or(answer.solution())
    }

    pub fn win_rate(&self, side: Side) -> f64 {
        self.timings[side as usize].as_ref().map_or(0.0, |timing| timing.win_rate)
    }
}

/// One level, to be tried by both players.
pub struct Trialist<'a> {
    pub protocol: &'a Protocol,
    pub rivals: &'a Rivals,
    pub level: Arc<str>,
    pub control: &'a Control,
}

impl Rivals {
    pub(crate) fn is_basic(&self, side: Side) -> bool {
        side == Side::Lesser && self.lesser.handlers.is_empty()
    }

    pub fn take(&self, side: Side, level: &Arc<str>, route: Option<&Route>) -> Take {
        let mechanic = if side == Side::Able { &self.ability } else { &self.lesser }.clone();
        Take {
            mechanic,
            level: Some(level.clone()),
            player: Some(Player::Route(route.cloned().unwrap_or_default()).into()),
            min_seconds: 0.0,
        }
    }
}

impl<'a> Trialist<'a> {
    /// With the experiment's `seconds`.
    pub fn pilot<'b>(&self, game: &'b mut dyn Game, side: Side) -> Result<Pilot<'b>>
    where
        'a: 'b,
    {
        self.create_pilot(game, side, 0.0)
    }

    fn create_pilot<'b>(&self, game: &'b mut dyn Game, side: Side, min_seconds: f64) -> Result<Pilot<'b>>
    where
        'a: 'b,
    {
        let take = Take { min_seconds, ..self.rivals.take(side, &self.level, None) };
        let barred = self.rivals.button.as_ref().filter(|_| take.mechanic.handlers.is_empty());
        Pilot::new(game, &self.protocol.requests_of(&take, 0)[0], barred, self.control)
    }

    /// The same level is always tried with the same dice.
    fn dice(&self, purpose: u64) -> Random {
        Random::seed_from_u64(crate::digest(&self.level) ^ purpose)
    }

    /// It goes on until the states run out: a player who only needs more than `seconds` is not shut out.
    fn search(
        &self,
        game: &mut dyn Game,
        side: Side,
        resolution: Resolution,
        observer: &mut dyn Observer,
    ) -> Result<Answer<Route>, Interrupt> {
        let mut pilot = self.create_pilot(game, side, Scenario::MAX_SECONDS)?;
        Ok(match pilot.search(resolution, observer)?.0 {
            Answer::Unsolvable if pilot.may_win_later() => Answer::GaveUp,
            answer => answer,
        })
    }

    /// Both players' coarse searches.
    pub fn glance(&self, game: &mut dyn Game) -> Result<Finding, Interrupt> {
        let [able, lesser] =
            [Side::Able, Side::Lesser].map(|side| self.search(game, side, Resolution::COARSE, &mut ()));
        let (timings, scrutiny, route_seconds, playout_count) = <_>::default();
        Ok(Finding { able: able?, lesser: lesser?, timings, scrutiny, route_seconds, playout_count })
    }

    /// Works on each route that has not been worked on.
    pub fn time(&self, game: &mut dyn Game, finding: &mut Finding) -> Result<(), Interrupt> {
        for side in [Side::Able, Side::Lesser] {
            if let (Some(route), None) = (finding.route(side).cloned(), &finding.timings[side as usize]) {
                let mut pilot = self.create_pilot(game, side, Scenario::MAX_SECONDS)?;
                let timing = pilot.polish(&[route], SHOTS, AMPLE_SLACK, &mut self.dice(1))?;
                let seconds =
                    f64::from(timing.as_ref().map_or(0, |timing| timing.ticks + 1)) * pilot.controls.step_secs;
                finding.route_seconds = finding.route_seconds.max(seconds);
                finding.playout_count += pilot.flight_count;
                finding.timings[side as usize] = timing;
            }
        }
        Ok(())
    }

    /// Looks again, tick by tick, for each player who has no route yet.
    pub fn search_finely(&self, game: &mut dyn Game, finding: &mut Finding) -> Result<(), Interrupt> {
        // An ability multiplies the states, so it is searched with less care for small differences.
        let fine = if self.rivals.is_basic(Side::Lesser) {
            Resolution::FINE
        } else {
            Resolution { max_states: Resolution::MAX_STATES, ..Resolution::EACH_TICK }
        };
        if finding.lesser.solution().is_none() {
            finding.lesser = self.search(game, Side::Lesser, fine, &mut ())?;
        }
        if finding.able.solution().is_none() && finding.lesser.solution().is_none() {
            finding.able = self.search(
                game,
                Side::Able,
                Resolution { max_states: Resolution::MAX_STATES, ..Resolution::EACH_TICK },
                &mut (),
            )?;
        }
        finding.scrutiny = Scrutiny::FinelySearched;
        self.time(game, finding)
    }

    /// Lets the lesser player try at random, with every button, and try jittered copies of the other's route.
    pub fn audit(&self, game: &mut dyn Game, finding: &mut Finding) -> Result<(), Interrupt> {
        if let Some(route) = finding.route(Side::Able).filter(|_| finding.lesser.solution().is_none()).cloned() {
            let mut end = None;
            let mut able = self.create_pilot(game, Side::Able, Scenario::MAX_SECONDS)?;
            let flight = able.fly_watched(&route, u32::MAX, |game| end = game.body())?;
            let min_seconds = f64::from(flight.ticks) * able.controls.step_secs * AUDIT_TIME_FACTOR;
            let goals =
                Vec::from_iter(end.map(|[left, top, right, bottom]| [(left + right) / 2.0, (top + bottom) / 2.0]));
            let take = Take { min_seconds, ..self.rivals.take(Side::Lesser, &self.level, None) };
            let mut pilot = Pilot::new(game, &self.protocol.requests_of(&take, 0)[0], None, self.control)?;
            let exploit = pilot.audit(AUDIT_ATTEMPTS, &[route], &goals, &mut self.dice(2))?;
            finding.playout_count += pilot.flight_count;
            if let Some(exploit) = exploit {
                finding.lesser = Answer::Solved(exploit);
            }
        }
        finding.scrutiny = Scrutiny::Audited;
        self.time(game, finding)
    }

    /// Shows `observer` every move that a player can make. The basic player has few enough to go tick by tick.
    pub fn explore(
        &self,
        game: &mut dyn Game,
        side: Side,
        observer: &mut dyn Observer,
    ) -> Result<Answer<Route>, Interrupt> {
        self.search(
            game,
            side,
            if self.rivals.is_basic(side) { Resolution::EACH_TICK } else { Resolution::COARSE },
            observer,
        )
    }

    /// Shows `observer` every move that the able player can make within the experiment's `seconds`.
    pub fn explore_within_time(
        &self,
        game: &mut dyn Game,
        observer: &mut dyn Observer,
    ) -> Result<Answer<Route>, Interrupt> {
        Ok(self.pilot(game, Side::Able)?.search(Resolution::COARSE, observer)?.0)
    }

    /// Everywhere that a player can get to.
    pub fn reach(&self, game: &mut dyn Game, side: Side, level: &Level) -> Result<Reach, Interrupt> {
        let mut reach = Reach::over(level);
        self.explore(game, side, &mut reach).map(|_| reach)
    }
}
