//! What the plain game does on the search seeds, and how a gain is estimated against it.

use indexmap::IndexMap;

use crate::game::{FieldRange, Metrics, Profile};
use crate::mechanic::{GAME, Name, Scope, Type};
use crate::playtest::{Evidence, HookRole, stats};

/// How much of a plain playout's luck is lost once a mechanic changes its course, until the seeds show otherwise.
const PRIOR_SLOPE: f64 = -0.6;
/// The number of seeds that the priors count for.
const PRIOR_SEED_COUNT: f64 = 4.0;

/// A gain with its standard error.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    pub gain: f64,
    pub error: f64,
}

impl Estimate {
    /// The gain, `error_count` standard errors away.
    pub fn shift_by(self, error_count: f64) -> f64 {
        self.gain + error_count * self.error
    }
}

pub(super) struct Baseline {
    pub profile: Profile,
    /// The mean length of a playout.
    pub duration_secs: f64,
    /// By hook, the mean number of calls in a playout.
    pub firing_counts: IndexMap<Name, f64>,
    roles: IndexMap<Name, HookRole>,
    signed_mean: f64,
    /// Of the score of one trial.
    pub deviation: f64,
}

impl Baseline {
    /// `plain` is the plain game's evidence. `max_secs` is the length of a playout that does not end early.
    pub fn new(
        plain: &Evidence,
        hooks: &[Name],
        roles: IndexMap<Name, HookRole>,
        scope: &Scope,
        profile: &Profile,
        max_secs: f64,
    ) -> Self {
        let get_mean =
            |metric: &str, default| plain.compare(|outcome| outcome.metrics.get(metric).unwrap_or(default))[0];
        let mut profile = profile.clone();
        // A game that cannot be sampled still reports its own fields at the end of a playout.
        for (name, field) in scope.owners.get(GAME).into_iter().flat_map(|game| &game.fields) {
            let path = format!("{GAME}.{name}");
            let first = profile.get_range(&path, field).first;
            let last = get_mean(name, first);
            if field.ty == Type::Number && (last - first).abs() > 0.05 * first.abs() {
                let (low, high, typical) = (first.min(last), first.max(last), (first + last) / 2.0);
                profile.ranges.entry(path).or_insert(FieldRange { first, low, high, typical, change_share: 0.01 });
            }
        }
        Self {
            profile,
            duration_secs: get_mean("seconds", max_secs).max(0.01),
            firing_counts: hooks.iter().map(|hook| (hook.clone(), get_mean(&Metrics::fired(hook), 0.0))).collect(),
            roles,
            signed_mean: plain.signed_baseline,
            deviation: stats::sd(&plain.signed_baselines),
        }
    }

    pub fn get_firing_count(&self, hook: &str) -> f64 {
        self.firing_counts.get(hook).copied().unwrap_or(0.0)
    }

    pub fn get_role(&self, hook: &str) -> HookRole {
        self.roles.get(hook).copied().unwrap_or_default()
    }

    /// Calls a second.
    pub fn get_rate(&self, hook: &str) -> f64 {
        self.get_firing_count(hook) / self.duration_secs
    }

    /// The plain game's score on each seed is a control variate, since its mean on many more seeds is known.
    pub fn estimate_gain(&self, evidence: &Evidence) -> Estimate {
        let mut gains = evidence.gains.clone();
        if self.deviation > 0.0 && evidence.signed_baselines.len() == gains.len() {
            let (mean_gain, prior_weight) = (stats::mean(&gains), PRIOR_SEED_COUNT * self.deviation.powi(2));
            let (mut covariance, mut variance) = (PRIOR_SLOPE * prior_weight, prior_weight);
            for (gain, baseline) in gains.iter().zip(&evidence.signed_baselines) {
                covariance += (gain - mean_gain) * (baseline - evidence.signed_baseline);
                variance += (baseline - evidence.signed_baseline).powi(2);
            }
            let slope = (covariance / variance).clamp(-1.0, 0.0);
            for (gain, baseline) in gains.iter_mut().zip(&evidence.signed_baselines) {
                *gain -= slope * (baseline - self.signed_mean);
            }
        }
        let count = gains.len().max(1) as f64;
        let sum_of_squares =
            stats::sd(&gains).powi(2) * (count - 1.0) + PRIOR_SEED_COUNT * (0.6 * self.deviation).powi(2);
        let freedom = count - 1.0 + if self.deviation > 0.0 { PRIOR_SEED_COUNT } else { 0.0 };
        Estimate { gain: stats::mean(&gains), error: (sum_of_squares / freedom.max(1.0) / count).sqrt() }
    }
}
