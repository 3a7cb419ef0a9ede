//! Tries that owe nothing to the solver, or to its rounding.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Pilot;
use crate::Result;
use crate::game::{Act, Random, Route};
use crate::playtest::Interrupt;

/// How many of the closest tries are kept to be varied.
const NEAR_MISSES: usize = 24;

impl Pilot<'_> {
    pub(super) fn random_act(&self, random: &mut Random) -> Option<Act> {
        let way = [-1, -1, 0, 1, 1][random.random_range(0..5)];
        let axes = [Act::X(way), Act::Y(way)].into_iter().zip(self.controls.axes).filter(|(_, works)| *works);
        let press = |bit| match self.controls.holds {
            true => [Act::Hold(bit), Act::Release(bit)][usize::from(way < 0)],
            false => Act::Tap(bit),
        };
        Vec::from_iter(axes.map(|(act, _)| act).chain(self.each_button().map(press))).choose(random).copied()
    }

    /// Some acts within a span of ticks. It sets off by steering, as most plays do.
    pub(super) fn random_route(&self, acts: usize, ticks: u32, random: &mut Random) -> Route {
        let first = self.controls.axes[0].then(|| (0, Act::X(if random.random() { 1 } else { -1 })));
        let rest = (0..acts).filter_map(|_| Some((random.random_range(0..ticks.max(1)), self.random_act(random)?)));
        Route(first.into_iter().chain(rest).collect()).shifted(|_| 0)
    }

    /// What to do for want of a way to win: a few acts a second, at random.
    pub fn wander(&self, random: &mut Random) -> Route {
        let seconds = f64::from(self.controls.ticks) * self.controls.step_secs;
        self.random_route(16 + 2 * seconds as usize, self.controls.ticks, random)
    }

    /// The first try that wins.
    ///
    /// Half of the tries are random. The rest jitter `models`, and the tries that came closest to one of `goals`.
    pub fn audit(
        &mut self,
        attempts: u32,
        models: &[Route],
        goals: &[[f64; 2]],
        random: &mut Random,
    ) -> Result<Option<Route>, Interrupt> {
        let mut closest = Vec::<(f64, Route)>::new();
        let (whole, second) = (self.controls.ticks, (1.0 / self.controls.step_secs) as u32);
        for attempt in 0..attempts {
            self.control.proceed()?;
            let model =
                if attempt % 8 == 1 { models.choose(random) } else { closest.choose(random).map(|(_, route)| route) };
            let route = match model.filter(|_| attempt % 2 == 1) {
                Some(model) => model.jittered(random.random_range(1..=6), random),
                None => self.random_route(
                    random.random_range(1..=16),
                    random.random_range(second.min(whole)..=whole),
                    random,
                ),
            };
            let mut gap = f64::INFINITY;
            let flight = self.fly_watched(&route, (route.last_tick() + 3 * second).min(whole), |game| {
                for ([left, top, right, bottom], [x, y]) in game.body().into_iter().cycle().zip(goals) {
                    gap = gap.min((left - x).max(x - right).max(top - y).max(y - bottom));
                }
            })?;
            if flight.won {
                return Ok(Some(route));
            }
            closest.insert(closest.partition_point(|(other, _)| *other < gap), (gap, route));
            closest.truncate(NEAR_MISSES);
        }
        Ok(None)
    }
}
