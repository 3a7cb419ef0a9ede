//! How a run spends its playouts and its seeds.

use std::ops::Range;

use crate::playtest::Strength;
use crate::project::{Experiment, MAX_BUDGET, MIN_BUDGET_TRIALS};
use crate::propose::{MAX_SEED_COUNT, Method};
use crate::record::Settings;
use crate::{Problem, Result};

/// The most seeds that a mechanic is fitted on.
const MAX_FITTING_SEED_COUNT: u64 = 112;
/// How many seeds each stage has to itself.
pub(super) const STAGE_SEEDS: u64 = 1_000;
/// The share of the budget that search gets. Finishing gets the rest, up to its own limit.
const SEARCH_SHARE: f64 = 0.6;
/// The most for a search that composes. It ends sooner once it has as many mechanics as the rest can confirm.
const COMPOSING_SHARE: f64 = 0.65;
/// Taming has this share of the experiment's budget, if that leaves it enough trials.
const TAMING_SHARE: f64 = 0.3;
const MIN_TAMING_TRIALS: u64 = 800;
/// A search for the largest gains confirms its first ideas after this many trials, or a fifth of it if that is sooner.
const EARLY_TRIALS: u64 = 400;
const MAX_FINISHING_TRIALS: u64 = 12_000;

/// The trial seeds of a run. Each stage has its own, so that no stage is judged on the luck that chose its input.
#[derive(Clone, Copy)]
pub(super) struct Seeds(pub u64);

impl Seeds {
    fn stage(self, stage: u64, count: u64) -> Range<u64> {
        let first = self.0 % (1 << 38) * 10_000 + STAGE_SEEDS * stage;
        first..first + count
    }

    pub fn search(self, count: u64) -> Range<u64> {
        self.stage(1, count)
    }

    pub fn simplifying(self, count: u64) -> Range<u64> {
        self.stage(2, count)
    }

    pub fn confirming(self, count: u64) -> Range<u64> {
        self.stage(3, count)
    }

    /// For a quick look at the designer's edits.
    pub fn previewing(self, count: u64) -> Range<u64> {
        self.stage(4, count)
    }

    /// For confirming those edits.
    pub fn checking(self, count: u64) -> Range<u64> {
        self.stage(5, count)
    }
}

/// How a run spends its playouts.
pub(super) struct Plan {
    pub budget: u64,
    pub finishing: u64,
    /// Whether search goes on until its share is spent, as opposed to stopping after its generations.
    pub open_ended: bool,
    pub per_trial: u64,
    /// For a search that composes.
    pub strength: Option<Strength>,
    /// Whether results are listed by group. Pixie's method and an unlimited strength rank by gain alone.
    pub is_grouped: bool,
}

impl Plan {
    pub fn new(experiment: &Experiment, settings: &Settings, method: Method) -> Result<Self> {
        let per_trial = experiment.protocol.playouts_per_trial();
        let strength = match settings.strength.unwrap_or(experiment.strength) {
            Strength::Unlimited if settings.is_taming => Some(Strength::default()),
            strength => (method == Method::Archive && strength != Strength::Unlimited).then_some(strength),
        };
        let is_unlimited = settings.strength.unwrap_or(experiment.strength) == Strength::Unlimited;
        let is_grouped = strength.is_some() || !is_unlimited && method != Method::Pixie;
        if settings.budget.is_none() && matches!(method, Method::Pixie | Method::Random) {
            let search = (experiment.evolution.population * experiment.evolution.generations) as u64 + MAX_SEED_COUNT;
            let finishing = (3 * search).clamp(200, MAX_FINISHING_TRIALS) * per_trial;
            return Ok(Self {
                budget: search * per_trial + finishing,
                finishing,
                open_ended: false,
                per_trial,
                strength,
                is_grouped,
            });
        }
        let taming_budget = ((experiment.budget as f64 * TAMING_SHARE) as u64).max(MIN_TAMING_TRIALS * per_trial);
        let budget =
            settings.budget.unwrap_or(experiment.budget.min(if settings.is_taming { taming_budget } else { u64::MAX }));
        if !(MIN_BUDGET_TRIALS * per_trial..=MAX_BUDGET).contains(&budget) {
            return Err(Problem::new(format!(
                "the budget must be from {} to {MAX_BUDGET} playouts for this experiment",
                MIN_BUDGET_TRIALS * per_trial
            )));
        }
        let search_share = if strength.is_some() { COMPOSING_SHARE } else { SEARCH_SHARE };
        let finishing = ((budget as f64 * (1.0 - search_share)) as u64).min(MAX_FINISHING_TRIALS * per_trial);
        Ok(Self { budget, finishing, open_ended: true, per_trial, strength, is_grouped })
    }

    /// After how many playouts the first ideas may be confirmed, and in how many attempts at most.
    pub fn schedule_early_rounds(&self) -> (u64, usize) {
        let round_count = match self.finishing / self.per_trial {
            ..500 => 0,
            1_500.. if self.strength.is_some() => 3,
            _ => 1,
        };
        let playouts = (EARLY_TRIALS * self.per_trial).min(self.search() / 5);
        (if self.strength.is_some() { 0 } else { playouts }, round_count)
    }

    pub fn count_search_seeds(&self) -> u64 {
        let trial_count = self.search() / self.per_trial;
        match self.strength {
            Some(_) => (trial_count / 35).clamp((trial_count / 4).clamp(2, 8), MAX_FITTING_SEED_COUNT),
            None => (trial_count / 12).clamp(2, MAX_SEED_COUNT),
        }
    }

    pub fn search(&self) -> u64 {
        self.budget - self.finishing
    }
}
