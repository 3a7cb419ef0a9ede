//! Turns a route that only just wins into one that a person could follow, and measures how exact they must be.

use rand::{RngExt, SeedableRng};

use super::Pilot;
use crate::Result;
use crate::game::{Act, Random, Route};
use crate::playtest::Interrupt;

/// The jitter that win rates are measured under.
pub const JITTER_TICKS: u32 = 2;
/// No more slack than this is looked for.
const MAX_SLACK: u32 = 6;
/// How far an act is moved in looking for the middle of its window.
const WINDOW: i32 = 14;
/// A route waits this long before its first act, so that this can come early too.
const LEAD_TICKS: i32 = 10;
const RATE_TRIES: u32 = 200;

/// A winning route, and how forgiving it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    pub route: Route,
    pub ticks: u32,
    /// It wins with each act up to this many ticks early or late.
    pub slack: u32,
    /// Under [`JITTER_TICKS`], on tries that played no part in choosing it.
    pub win_rate: f64,
}

/// A route being worked on, with the ticks that it is allowed.
struct Bench<'a, 'b> {
    pilot: &'a mut Pilot<'b>,
    ticks: u32,
    random: &'a mut Random,
}

impl Pilot<'_> {
    /// `routes` must win. It also tries `shots` routes of a few acts, which are forgiving by nature: random ones, and
    /// sketches of the best so far. It stops at a slack of `enough`.
    pub fn polish(
        &mut self,
        routes: &[Route],
        shots: u32,
        enough: u32,
        random: &mut Random,
    ) -> Result<Option<Timing>, Interrupt> {
        let Some(first) = routes.first() else { return Ok(None) };
        let quickest = self.fly(first, self.controls.ticks)?.ticks;
        let mut bench = Bench { ticks: (quickest * 5 / 4 + 60).min(self.controls.ticks), pilot: self, random };
        let (mut best, mut starts, mut shots) = (None::<(u32, Route)>, routes.to_vec(), 0..shots);
        while best.as_ref().is_none_or(|(slack, _)| *slack < enough) {
            bench.pilot.control.proceed()?;
            let start = match starts.pop() {
                Some(start) => start,
                None if let Some(number) = shots.next() => {
                    let shot = match best.as_ref().filter(|_| number % 2 == 0) {
                        Some((_, route)) => sketch(route, bench.random),
                        None => bench.pilot.random_route(bench.random.random_range(2..=4), quickest + 25, bench.random),
                    };
                    if !bench.wins(&shot)? { continue } else { shot }
                }
                None => break,
            };
            // Each route that is worked on uses up as much as many shots.
            shots.nth(60);
            let route = bench.improved(start)?;
            let slack = bench.slack(&route)?;
            best = best.filter(|(most, _)| *most >= slack).or(Some((slack, route)));
        }
        let Some((slack, route)) = best else { return Ok(None) };
        let (whole, mut wins) = (self.controls.ticks, 0);
        let ticks = self.fly(&route, whole)?.ticks;
        for _ in 0..RATE_TRIES {
            wins += u32::from(self.fly(&route.jittered(JITTER_TICKS, random), (ticks + 100).min(whole))?.won);
        }
        let win_rate = f64::from(wins) / f64::from(RATE_TRIES);
        Ok(Some(Timing {
            route,
            ticks,
            slack: if wins < RATE_TRIES { slack.min(JITTER_TICKS - 1) } else { slack },
            win_rate,
        }))
    }
}

/// A route with about half of its steering left out, and with other timing.
fn sketch(route: &Route, random: &mut Random) -> Route {
    let mut keeps = |act: &Act| random.random_bool(if matches!(act, Act::X(_) | Act::Y(_)) { 0.55 } else { 0.9 });
    Route(route.0.iter().copied().filter(|(_, act)| keeps(act)).collect()).jittered(random.random_range(2..=16), random)
}

impl Bench<'_, '_> {
    fn wins(&mut self, route: &Route) -> Result<bool> {
        Ok(self.pilot.fly(route, self.ticks)?.won)
    }

    fn improved(&mut self, mut route: Route) -> Result<Route> {
        let waiting = route.shifted(|_| LEAD_TICKS);
        if self.wins(&waiting)? {
            route = waiting;
        }
        for round in 0..3 {
            let before = route.clone();
            route = self.pruned(route)?;
            // A whole tail first, since acts are timed from one another.
            for (first, is_tail) in (1..route.0.len()).flat_map(|first| [(first, true), (first, false)]) {
                route = self.centred(route, |at| at == first || is_tail && at > first)?;
            }
            if round > 0 && route == before {
                break;
            }
        }
        Ok(route)
    }

    /// Without the acts, alone or in pairs, that it wins without.
    fn pruned(&mut self, mut route: Route) -> Result<Route> {
        for count in [1, 2, 1] {
            for at in (0..route.0.len()).rev() {
                let without = route.0.get(at + count..).map(|rest| Route([&route.0[..at], rest].concat()));
                if let Some(without) = without
                    && self.wins(&without)?
                {
                    route = without;
                }
            }
        }
        Ok(route)
    }

    /// With some acts moved together to the middle of the span in which it wins.
    fn centred(&mut self, route: Route, moves: impl Fn(usize) -> bool) -> Result<Route> {
        let (moved, mut span) = (|by: i32| route.shifted(|at| if moves(at) { by } else { 0 }), [0, 0]);
        for (end, way) in span.iter_mut().zip([-1, 1]) {
            while i32::abs(*end) < WINDOW && self.wins(&moved(*end + way))? {
                *end += way;
            }
        }
        Ok(moved((span[0] + span[1]) / 2))
    }

    /// Every mix of the earliest and the latest is tried for a short route, and a sample of them for a long one.
    fn slack(&mut self, route: &Route) -> Result<u32> {
        let (count, mut random) = (route.0.len(), Random::seed_from_u64(self.random.random()));
        for slack in 1..=MAX_SLACK {
            for mix in 0..1 << count.min(6) {
                let is_late =
                    |at: usize, random: &mut Random| if count <= 6 { mix >> at & 1 == 1 } else { random.random() };
                if !self
                    .wins(&route.shifted(|at| if is_late(at, &mut random) { slack as i32 } else { -(slack as i32) }))?
                {
                    return Ok(slack - 1);
                }
            }
        }
        Ok(MAX_SLACK)
    }
}
