//! A mechanic's trials beside the baseline's, and what they support.

use std::sync::Arc;

use super::objective::Sample;
use super::{Job, PlayerVariant, Scorer, Target, Trial, stats};
use crate::Problem;
use crate::game::Outcome;
use crate::mechanic::Mechanic;

/// Differences that agree to this share of the scores differ only by rounding.
const ROUNDING_SHARE: f64 = 1e-9;
/// Where every seed gave the same gain, an outcome that none met is taken to differ by at most this many times that gain.
/// The first is for seeds whose scores differ, and the second for seeds on which chance has not yet shown at all.
const UNSEEN_OUTCOME_FACTORS: [f64; 2] = [20.0, 100.0];

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Scored,
    /// Scored, but it fails one of the objective's requirements.
    Disallowed,
    /// The mechanic broke a playout.
    Fault(Problem),
    /// The objective failed on it, which is no fault of the mechanic.
    Unscored(Problem),
}

/// What a job found.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub mechanic: Arc<Mechanic>,
    pub seeds: Vec<u64>,
    pub variant: PlayerVariant,
    pub status: Status,
    /// Over all the seeds. `None` unless it was scored.
    pub score: Option<f64>,
    /// Each seed's part in the gain over the plain game. Positive is better.
    pub gains: Vec<f64>,
    /// The plain game's score over all the seeds, with its sign such that more is better.
    pub signed_baseline: f64,
    /// The same on each seed. It is empty unless the score is a mean of trials.
    pub signed_baselines: Vec<f64>,
    pub trials: Vec<Arc<Trial>>,
    pub plain_trials: Vec<Arc<Trial>>,
}

impl Evidence {
    /// # Errors
    /// If the objective fails on the plain game, with the declared players.
    pub(super) fn new(
        Job { mechanic, seeds, variant }: Job,
        trials: Vec<Arc<Trial>>,
        plain_trials: Vec<Arc<Trial>>,
        scorer: &Scorer,
    ) -> crate::Result<Self> {
        let (sample, plain_sample) = (scorer.create_sample(&trials), scorer.create_sample(&plain_trials));
        let sign = scorer.objective.direction().sign();
        let signed_baseline = match scorer.score_sample(&plain_sample) {
            Err(problem) if variant == PlayerVariant::Declared => return Err(problem),
            score => sign * score.unwrap_or(0.0),
        };
        let score_trial = |trial: &Arc<Trial>| {
            scorer.is_mean_of_trials().then(|| scorer.score(trial).ok())?.map(|score| sign * score)
        };
        let signed_baselines = plain_trials.iter().map(score_trial).collect::<Option<_>>().unwrap_or_default();
        let measure = || {
            let status = if scorer.allows(&sample) { Status::Scored } else { Status::Disallowed };
            Ok((status, Some(scorer.score_sample(&sample)?), scorer.compute_trial_gains([&sample, &plain_sample])?))
        };
        let (status, score, gains) = match trials.iter().chain(&plain_trials).find_map(|trial| trial.fault()) {
            Some(fault) => (Status::Fault(fault.clone()), None, vec![]),
            None => measure().unwrap_or_else(|problem| (Status::Unscored(problem), None, vec![])),
        };
        Ok(Self {
            mechanic,
            seeds,
            variant,
            status,
            score,
            gains,
            signed_baseline,
            signed_baselines,
            trials,
            plain_trials,
        })
    }

    /// The gain, or minus infinity for a mechanic that cannot be ranked.
    pub fn fitness(&self) -> f64 {
        if self.status == Status::Scored { stats::mean(&self.gains) } else { f64::NEG_INFINITY }
    }

    /// The size of the plain game's score. `None` if that is a distance or is near 0, so that a share of it means nothing.
    pub(crate) fn get_baseline_scale(&self, scorer: &Scorer) -> Option<f64> {
        let scale = self.signed_baseline.abs();
        (!scorer.objective.is_distance() && scale > 0.25 * stats::sd(&self.signed_baselines)).then_some(scale)
    }

    /// Whether every playout went exactly as the plain game's did.
    pub(crate) fn is_inert(&self) -> bool {
        self.trials.iter().zip(&self.plain_trials).all(|(trial, plain)| trial.went_like(plain))
    }

    /// The mean of `measure` over the mechanic's playouts, and over the plain game's.
    pub fn compare(&self, measure: impl Fn(&Outcome) -> f64) -> [f64; 2] {
        [&self.trials, &self.plain_trials]
            .map(|trials| stats::mean(&trials.iter().flat_map(|trial| &trial.0).map(&measure).collect::<Vec<_>>()))
    }

    fn create_samples(&self, scorer: &Scorer) -> [Sample; 2] {
        [&self.trials, &self.plain_trials].map(|trials| scorer.create_sample(trials))
    }

    pub(crate) fn measure_targets(&self, scorer: &Scorer) -> Vec<Target> {
        self.score.map(|_| scorer.measure_targets(&scorer.create_sample(&self.trials))).unwrap_or_default()
    }

    /// Whether another seed could have gone otherwise. A game that does not report its draws shows it by differing.
    fn depends_on_chance(&self) -> bool {
        [&self.trials, &self.plain_trials].into_iter().any(|trials| {
            let has_drawn = |trial: &Arc<Trial>| trial.0.iter().any(|outcome| outcome.signs.drew_random);
            trials.iter().any(|trial| has_drawn(trial) || !trial.went_like(&trials[0]))
        })
    }

    /// Whether every seed gave the same gain in a game of chance, so that the sample says nothing of the gain's spread.
    pub(crate) fn lacks_spread(&self) -> bool {
        let Some(score) = self.score else { return false };
        let tolerance = ROUNDING_SHARE * score.abs().max(self.gains[0].abs());
        self.gains.iter().all(|gain| (gain - self.gains[0]).abs() <= tolerance) && self.depends_on_chance()
    }

    /// Whether no seed has lost anything, in a game of chance. A bet looks like that until its rare loss comes up.
    pub(crate) fn has_met_no_loss(&self) -> bool {
        self.gains.iter().all(|gain| *gain >= 0.0) && self.depends_on_chance()
    }

    /// An interval that misses the true gain in a share `alpha` of samples. `None` if the sample supports none.
    pub(crate) fn estimate_interval(&self, scorer: &Scorer, alpha: f64) -> Option<[f64; 2]> {
        let [low, high] = stats::interval(&self.gains, alpha)?;
        let [other_low, other_high] = if self.lacks_spread() {
            // An outcome that no seed met is at most this likely.
            let unseen_share = 1.0 - libm::pow(alpha / 2.0, 1.0 / self.gains.len() as f64);
            let get_score = |trial: &Arc<Trial>| scorer.score(trial).ok();
            let is_identical = self.trials.iter().all(|trial| get_score(trial) == get_score(&self.trials[0]));
            let assumed_margin = unseen_share * UNSEEN_OUTCOME_FACTORS[usize::from(is_identical)] * self.gains[0].abs();
            let margin = match 2.0 * unseen_share * scorer.compute_score_range() {
                bounded_margin if bounded_margin.is_finite() => bounded_margin,
                _ => Some(assumed_margin).filter(|margin| *margin < self.gains[0].abs())?,
            };
            [low - margin, high + margin]
        } else if scorer.is_mean_of_trials() {
            [low, high]
        } else {
            // The jackknife is too narrow for a median or a kink, and the bootstrap for few seeds.
            scorer.bootstrap_gain(self.create_samples(scorer).each_ref(), alpha)?
        };
        Some([low.min(other_low), high.max(other_high)])
    }
}
