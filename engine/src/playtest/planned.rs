//! Lets the solver and the learner be players in any experiment on a game that can be wound back.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rand::SeedableRng;

use super::pilot::{Observer, Pilot, Resolution};
use super::pool::current_control;
use super::{Answer, Control};
use crate::Result;
use crate::game::{
    Game, GameSource, Navigable, Outcome, Planner, Player, Profile, Random, Replay, Request, Route, Steppable,
    derive_seed,
};

/// The metrics that such a player adds.
pub const PLAN_METRICS: [&str; 4] = ["solved", "gave_up", "slack", "closest"];
const MAX_PLANS: usize = 20_000;

#[derive(Clone)]
struct Plan {
    route: Route,
    metrics: [f64; 4],
}

/// By all that decides a plan. Workers wait for one another's.
type Plans = Mutex<HashMap<u64, Arc<Mutex<Option<Result<Plan>>>>>>;

pub struct PlannedSource {
    game: Arc<dyn GameSource>,
    plans: Arc<Plans>,
}

impl PlannedSource {
    pub fn new(game: Arc<dyn GameSource>) -> Self {
        Self { game, plans: Arc::default() }
    }
}

impl GameSource for PlannedSource {
    fn open(&self) -> Result<Box<dyn Game>> {
        Ok(Box::new(Planned { game: self.game.open()?, plans: self.plans.clone() }))
    }
}

struct Planned {
    game: Box<dyn Game>,
    plans: Arc<Plans>,
}

struct Closest<'a>(Option<&'a str>, f64);

impl Observer for Closest<'_> {
    fn decided(&mut self, game: &dyn Navigable, _: u64, _: Option<u64>) -> Result<()> {
        self.1 = self
            .0
            .map(|kind| game.distance_to(kind))
            .transpose()?
            .flatten()
            .map_or(self.1, |distance| distance.min(self.1));
        Ok(())
    }
}

impl Planned {
    fn make_plan(&mut self, request: &Request, planner: &Planner, control: &Control) -> Result<Plan> {
        let random = &mut Random::seed_from_u64(request.seed);
        let mut pilot = Pilot::new(&mut *self.game, request, None, control)?;
        let mut closest = Closest(planner.toward.as_deref(), f64::INFINITY);
        let (route, gave_up) = match planner.episodes {
            Some(episodes) => (pilot.learn(episodes, &mut (), random)?, false),
            None => {
                match pilot.search(Resolution { max_states: planner.max_states, ..Resolution::COARSE }, &mut closest)?.0
                {
                    Answer::Solved(route) => (route, false),
                    other => (pilot.wander(random), other == Answer::GaveUp),
                }
            }
        };
        let flight = pilot.fly_watched(&route, pilot.controls.ticks, |game| _ = closest.decided(game, 0, None))?;
        let timing = if flight.won { pilot.polish(std::slice::from_ref(&route), 200, 3, random)? } else { None };
        let (slack, closest) = (
            timing.as_ref().map_or(0, |timing| timing.slack),
            if flight.won || closest.1.is_infinite() { 0.0 } else { (closest.1 * 100.0).round() / 100.0 },
        );
        Ok(Plan {
            route: timing.map_or(route, |timing| timing.route),
            metrics: [flight.won.into(), gave_up.into(), slack.into(), closest],
        })
    }

    /// The request with its route, and the plan's metrics. Nothing for any other player.
    ///
    /// A game whose set-up draws no random numbers is planned once, on seed 0. A route that was lucky then fails on others.
    fn planned(&mut self, request: &Request) -> Option<Result<(Request, [f64; 4])>> {
        let Player::Planner(planner) = &*request.player else { return None };
        let mut plan = || {
            let is_seeded = Pilot::new(&mut *self.game, request, None, &Control::default())?.is_seeded();
            let basis = Request { seed: if is_seeded { request.seed } else { 0 }, ..request.clone() };
            let slot = {
                let plans = &mut *self.plans.lock().unwrap_or_else(PoisonError::into_inner);
                (plans.len() > MAX_PLANS).then(|| plans.clear());
                plans.entry(crate::digest(&format!("{basis:?}"))).or_default().clone()
            };
            let (mut slot, control) = (slot.lock().unwrap_or_else(PoisonError::into_inner), current_control());
            let plan = slot.clone().unwrap_or_else(|| self.make_plan(&basis, planner, &control));
            *slot = Some(plan.clone()).filter(|plan| plan.is_ok() || control.proceed().is_ok());
            let Plan { route, metrics } = plan?;
            let jitter = if request.seed == 0 { 0 } else { planner.jitter_ticks };
            let route = route.jittered(jitter, &mut Random::seed_from_u64(derive_seed(request.seed, 1)));
            Ok((Request { player: Player::Route(route).into(), ..request.clone() }, metrics))
        };
        Some(plan())
    }

    fn with_plan<T: Default>(
        &mut self,
        request: &Request,
        play: impl Fn(&mut dyn Game, &Request) -> T,
        outcome: fn(&mut T) -> &mut Outcome,
    ) -> T {
        let Some(planned) = self.planned(request) else { return play(&mut *self.game, request) };
        let mut played = planned.as_ref().map(|(request, _)| play(&mut *self.game, request)).unwrap_or_default();
        let outcome = outcome(&mut played);
        match planned {
            Ok((_, metrics)) => {
                PLAN_METRICS
                    .into_iter()
                    .zip(metrics)
                    .for_each(|(name, value)| outcome.metrics.set(&name.into(), value));
                outcome.trace ^= crate::digest(&format!("{metrics:?}"));
            }
            Err(problem) => outcome.fault = Some(problem),
        }
        played
    }
}

impl Game for Planned {
    fn observe_profile(&mut self, requests: &[Request]) -> Profile {
        self.game.observe_profile(requests)
    }

    fn play(&mut self, request: &Request) -> Outcome {
        self.with_plan(request, |game, request| game.play(request), |outcome| outcome)
    }

    fn play_aloud(&mut self, request: &Request) -> (Outcome, Vec<String>) {
        self.with_plan(request, |game, request| game.play_aloud(request), |(outcome, _)| outcome)
    }

    fn replay(&mut self, request: &Request, stride: u32) -> Replay {
        self.with_plan(request, |game, request| game.replay(request, stride), |replay| &mut replay.outcome)
    }

    fn steppable(&mut self) -> Option<&mut dyn Steppable> {
        self.game.steppable()
    }

    fn navigable(&mut self) -> Option<&mut dyn Navigable> {
        self.game.navigable()
    }
}
