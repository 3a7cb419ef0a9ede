//! Proves that a runner gets through with every press early or late, in any mix.
//!
//! It follows all the states that such errors could have led to at once, and they merge again on landing.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Pilot;
use crate::game::{Act, Fate, Grain, Input, Route, Saved};
use crate::playtest::Interrupt;

/// States count as one only if they agree to a thousandth of the runner's width.
const GRAIN: Grain = Grain { share: 0.001, steered_speeds: true };
/// For each leg. Past it, the leg is not proven.
const MAX_NODES: usize = 40_000;
const MAX_SLACK: u32 = 12;

type Id = u32;
const WON: Id = Id::MAX;
/// Dead, or stopped by a wall.
const LOST: Id = Id::MAX - 1;

/// Every state that the runner might be in, in order.
type Bundle = SmallVec<Id, 4>;
/// With the first tick on which it may be pressed.
type Stage = (u32, Bundle);
/// Each with its tick and its button's bit.
type Presses = Vec<(u32, u32)>;

/// A moment at which a button would do something. The ticks between such moments need no snapshots.
struct Node {
    tick: u32,
    x: f64,
    live: u32,
    saved: Saved,
    /// By the button pressed, or 0.
    next: SmallVec<(u32, Id), 2>,
}

/// How hard a proven stretch is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Difficulty {
    /// The most that could be proven.
    pub slack: u32,
    /// How many presses a bot is expected to get fatally wrong. It aims each at the middle of its window.
    pub deaths: f64,
}

pub struct Proof<'a, 'b> {
    pilot: &'a mut Pilot<'b>,
    buttons: u32,
    nodes: Vec<Node>,
    ids: FxHashMap<(u32, u64), Id>,
    most_nodes: usize,
    hopeless: FxHashSet<Stage>,
    presses: Presses,
}

impl<'b> Pilot<'b> {
    /// Nothing if no route was found with this slack. `waypoints` are columns on open ground, in order, behind which
    /// the search never goes back. It tries the first button alone, and then all of them.
    pub fn prove(&mut self, waypoints: &[f64], slack: u32) -> Result<Option<Proof<'_, 'b>>, Interrupt> {
        let (all, (nodes, ids, most_nodes, hopeless, presses)) = (self.buttons, <_>::default());
        let mut proof = Proof {
            buttons: self.each_button().next().unwrap_or(0),
            pilot: self,
            nodes,
            ids,
            most_nodes,
            hopeless,
            presses,
        };
        loop {
            proof.pilot.game.restore(&proof.pilot.start);
            (proof.nodes, proof.ids) = <_>::default();
            proof.note(0);
            match proof.solve(waypoints, slack)? {
                Some(presses) => return Ok(Some(Proof { presses, ..proof })),
                None if proof.buttons == all => return Ok(None),
                None => proof.buttons = all,
            }
        }
    }
}

impl Proof<'_, '_> {
    pub fn route(&self) -> Route {
        Route(self.presses.iter().map(|(tick, bit)| (*tick, Act::Tap(*bit))).collect())
    }

    /// `error` is the standard deviation of the bot's timing, in ticks.
    pub fn difficulty(mut self, slack: u32, error: f64) -> Result<Difficulty, Interrupt> {
        let mut most = slack;
        while most < MAX_SLACK
            && let Some(presses) = self.solve(&[], most + 1)?
        {
            (self.presses, most) = (presses, most + 1);
        }
        let (mut aims, mut deaths) = (std::mem::take(&mut self.presses), 0.0);
        // The first round moves each press to the middle of its window, and the second measures from there.
        for (round, at) in (0..2).flat_map(|round| (0..aims.len()).rev().map(move |at| (round, at))).collect::<Vec<_>>()
        {
            let (aim, mut window) = (aims[at].0, [aims[at].0; 2]);
            for (end, way) in window.iter_mut().zip([-1, 1]) {
                while let Some(tick) = end.checked_add_signed(way).filter(|tick| tick.abs_diff(aim) <= 3 * MAX_SLACK) {
                    aims[at].0 = tick;
                    if !self.wins(aims.iter().copied())? {
                        break;
                    }
                    *end = tick;
                }
            }
            aims[at].0 = window[0].midpoint(window[1]);
            let half = f64::from(window[1] - window[0] + 1) / 2.0;
            deaths += if round == 1 { libm::erfc(half / (error * std::f64::consts::SQRT_2)) } else { 0.0 };
        }
        Ok(Difficulty { slack: most, deaths })
    }

    fn wins(&mut self, presses: impl Iterator<Item = (u32, u32)>) -> Result<bool, Interrupt> {
        let mut id = 0;
        for (tick, bit) in presses {
            id = self.pressed(id, tick, bit)?;
        }
        Ok(self.waited(id, u32::MAX)? == WON)
    }

    fn solve(&mut self, waypoints: &[f64], slack: u32) -> Result<Option<Presses>, Interrupt> {
        let (mut presses, mut at) = (vec![], (0, Bundle::from([0])));
        for goal in waypoints.iter().copied().chain([f64::INFINITY]) {
            self.hopeless.clear();
            self.most_nodes = self.nodes.len() + MAX_NODES;
            let Some((leg, end)) = self.leg(at, goal, slack)? else { return Ok(None) };
            presses.extend(leg.into_iter().rev());
            at = end;
        }
        self.most_nodes = self.nodes.len() + MAX_NODES;
        Ok(Some(presses))
    }

    /// The presses to the goal, last first, and where they end. It waits as long as it can, and then goes back a tick at a time.
    fn leg(
        &mut self,
        (mut tick, mut bundle): Stage,
        goal: f64,
        slack: u32,
    ) -> Result<Option<(Presses, Stage)>, Interrupt> {
        self.pilot.control.proceed()?;
        let mut line = vec![];
        while !bundle.contains(&LOST) && self.hopeless.insert((tick, bundle.clone())) {
            let pending = || bundle.iter().filter_map(|id| self.nodes.get(*id as usize));
            if pending().all(|node| node.x >= goal) {
                return Ok(Some((vec![], (tick, bundle))));
            }
            // Nothing can be pressed before the first of them has a choice.
            tick = tick.max(pending().map(|node| node.tick).min().unwrap_or(tick));
            let next = self.each(&bundle, 0..=0, |proof, id, _| proof.waited(id, tick + 1))?;
            line.push((tick, std::mem::replace(&mut bundle, next)));
            tick += 1;
        }
        for (first, bundle) in line.into_iter().rev() {
            // A tap needs a tick of release before the next.
            let (last, buttons) = (first + 2 * slack, self.buttons);
            for bit in (0..32).map(|at| 1 << at).filter(|bit| buttons & bit != 0) {
                let after = self.each(&bundle, first..=last, |proof, id, tick| {
                    // A route never counts on a press that might do nothing. That keeps the bundles few.
                    let before = proof.waited(id, tick)?;
                    let after = proof.pressed(before, tick, bit)?;
                    if after == before { Ok(LOST) } else { proof.waited(after, last + 2) }
                })?;
                if let Some((mut presses, end)) = self.leg((last + 2, after), goal, slack)? {
                    presses.push((first + slack, bit));
                    return Ok(Some((presses, end)));
                }
            }
        }
        Ok(None)
    }

    /// What becomes of each state at each tick. It stops at the first loss.
    fn each(
        &mut self,
        bundle: &Bundle,
        ticks: std::ops::RangeInclusive<u32>,
        step: impl Fn(&mut Self, Id, u32) -> Result<Id, Interrupt>,
    ) -> Result<Bundle, Interrupt> {
        let mut next = Bundle::new();
        for (tick, id) in ticks.rev().flat_map(|tick| bundle.iter().map(move |id| (tick, *id))) {
            next.push(step(self, id, tick)?);
            if next.last() == Some(&LOST) {
                break;
            }
        }
        next.sort_unstable();
        next.dedup();
        Ok(next)
    }

    /// The first node at or after a tick, with nothing pressed.
    fn waited(&mut self, mut id: Id, until: u32) -> Result<Id, Interrupt> {
        while self.nodes.get(id as usize).is_some_and(|node| node.tick < until) {
            id = self.step(id, 0)?;
        }
        Ok(id)
    }

    fn pressed(&mut self, id: Id, tick: u32, bit: u32) -> Result<Id, Interrupt> {
        let id = self.waited(id, tick)?;
        let works = self.nodes.get(id as usize).is_some_and(|node| node.tick == tick && node.live & bit != 0);
        if works { self.step(id, bit) } else { Ok(id) }
    }

    fn step(&mut self, id: Id, bit: u32) -> Result<Id, Interrupt> {
        let node = &self.nodes[id as usize];
        if let Some((_, next)) = node.next.iter().find(|(known, _)| *known == bit) {
            return Ok(*next);
        } else if self.nodes.len() >= self.most_nodes {
            return Ok(LOST);
        }
        self.pilot.game.restore(&node.saved);
        let (mut tick, mut input) = (node.tick, Input { buttons: bit, ..Input::default() });
        let next = loop {
            let fate = self.pilot.game.advance(std::mem::take(&mut input))?;
            tick += 1;
            match fate {
                Some(Fate::Won) => break WON,
                _ if fate.is_some() || self.pilot.game.is_stalled() => break LOST,
                _ if self.pilot.game.live_buttons() & self.buttons != 0 => break self.note(tick),
                _ => {}
            }
        };
        self.nodes[id as usize].next.push((bit, next));
        Ok(next)
    }

    /// The node for the game as it is now.
    fn note(&mut self, tick: u32) -> Id {
        let game = &mut *self.pilot.game;
        // Saving first lets the key share the scenery's digest.
        let saved = game.save();
        *self.ids.entry((tick, game.key(GRAIN))).or_insert_with(|| {
            let (x, live) = (game.body().map_or(0.0, |[left, ..]| left), game.live_buttons());
            self.nodes.push(Node { tick, x, live, saved, next: SmallVec::new() });
            self.nodes.len() as Id - 1
        })
    }
}
