//! A reinforcement-learning player: tabular Q-learning, from wins and losses alone.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::{Observer, Pilot, Resolution};
use crate::game::{Fate, Grain, Random, Route};
use crate::playtest::Interrupt;

const GRAIN: Grain = Grain { share: 1.0, steered_speeds: false };
const RATE: f32 = 0.5;
const DISCOUNT: f32 = 0.97;
const EXPLORATION: f64 = 0.1;
/// What an untried action is taken to be worth. It is under a win, and over all else, so that the learner explores.
const HOPE: f32 = 0.3;

impl Pilot<'_> {
    /// What it does once it has learned, with no exploring.
    pub fn learn(
        &mut self,
        episodes: u32,
        observer: &mut dyn Observer,
        random: &mut Random,
    ) -> Result<Route, Interrupt> {
        let (choices, ticks) = (self.choices(), Resolution::COARSE.ticks(self.controls.step_secs));
        let (mut values, mut path) = (FxHashMap::<u64, Vec<f32>>::default(), vec![]);
        let best = |values: &[f32]| values.iter().copied().fold(f32::MIN, f32::max);
        for episode in 0..=episodes {
            self.control.proceed()?;
            self.game.restore(&self.start);
            self.flight_count += 1;
            path.clear();
            let fate = loop {
                let key = self.game.key(GRAIN);
                let known = values.entry(key).or_insert_with(|| vec![HOPE; choices.len()]);
                let (first, top) = (random.random_range(0..choices.len()), best(known));
                let is_curious = episode < episodes && random.random_bool(EXPLORATION);
                let mut order = (first..choices.len()).chain(0..first);
                let action = order.find(|action| is_curious || known[*action] == top).unwrap_or(first);
                path.push((key, action));
                if let Some(fate) =
                    self.decide(choices[action], ticks, |body| body.into_iter().for_each(|body| observer.ticked(body)))?
                {
                    break fate;
                }
            };
            // Running out of time says nothing about the last state. Going backward carries a result all the way at once.
            let is_late = path.len() as u32 * ticks >= self.controls.ticks;
            let mut onward = if fate == Fate::Won {
                1.0
            } else if is_late {
                0.0
            } else {
                -1.0
            };
            for (key, action) in path.iter().rev() {
                if let Some(known) = values.get_mut(key) {
                    known[*action] += RATE * (onward - known[*action]);
                    onward = DISCOUNT * best(known);
                }
            }
        }
        Ok(self.route_of(path.iter().map(|(_, action)| choices[*action]), ticks))
    }
}
