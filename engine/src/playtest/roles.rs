//! The part that a player has in each hook, from comparing it with unskilled players and with its own luckier playouts.

use indexmap::IndexMap;

use super::{Evidence, stats};
use crate::game::{Metrics, Outcome};
use crate::mechanic::{Name, Scope};

/// One player calls a hook more often than another if its rate is this many times as high.
const MIN_RATE_RATIO: f64 = 1.5;
/// The difference must also be this many standard deviations of a Poisson count.
const MIN_DEVIATION_COUNT: f64 = 1.5;
/// A hook that goes with worse playouts is a mistake if the player makes it no more often than this in one.
const MAX_MISTAKE_COUNT: f64 = 6.0;
const MAX_MISTAKE_CORRELATION: f64 = -0.25;
/// A meeting of two entities that goes with better playouts this closely is what the player scores by.
const MIN_SCORING_CORRELATION: f64 = 0.6;
/// The last word of a hook's name is a prior for a rare hook, of which few playouts say little.
const FAILURE_WORDS: [&str; 6] = ["missed", "lost", "conceded", "escaped", "leaked", "failed"];
/// The same, after the avatar's name.
const HARM_WORDS: [&str; 7] = ["hit", "hurt", "damaged", "crashed", "died", "destroyed", "fell"];

/// What makes the game call a hook.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum HookRole {
    /// Skilled play brings it about, as it does a hit or a delivery.
    Earned,
    /// Skilled play avoids it.
    Mistake,
    /// It happens whatever the player does, as a spawn does.
    #[default]
    Ambient,
}

/// Playouts of one unskilled player, and the declared player's on the same seeds, cut to the same lengths.
pub(super) struct RoleSample {
    pub unskilled: Vec<Outcome>,
    pub skilled: Vec<Outcome>,
}

/// What the roles of hooks are read from.
pub(super) struct RoleEvidence<'a> {
    pub idle: RoleSample,
    pub random: RoleSample,
    /// The plain game, with the declared players.
    pub plain: &'a Evidence,
    /// 1 if skill raises the signed score, and -1 where the objective asks for a harder game.
    pub skill_sign: f64,
    pub avatar_kind: Option<&'a Name>,
}

fn sum_metric(outcomes: &[Outcome], metric: &str) -> f64 {
    outcomes.iter().filter_map(|outcome| outcome.metrics.get(metric)).sum()
}

/// Whether `first` calls `hook` clearly more often a second than `second` does.
fn has_higher_rate(first: &[Outcome], second: &[Outcome], hook: &Name) -> bool {
    let durations_secs = [first, second].map(|outcomes| sum_metric(outcomes, "seconds"));
    let shared_secs = durations_secs[0].min(durations_secs[1]);
    let count = sum_metric(first, &Metrics::fired(hook)) * shared_secs / durations_secs[0];
    let other_count = sum_metric(second, &Metrics::fired(hook)) * shared_secs / durations_secs[1];
    count > MIN_RATE_RATIO * other_count && count - other_count > MIN_DEVIATION_COUNT * (count + other_count).sqrt()
}

impl RoleEvidence<'_> {
    pub fn classify_hooks(&self, hooks: &[Name], scope: &Scope) -> IndexMap<Name, HookRole> {
        hooks.iter().map(|hook| (hook.clone(), self.classify_hook(hook, scope))).collect()
    }

    fn classify_hook(&self, hook: &Name, scope: &Scope) -> HookRole {
        let is_earned_against = |sample: &RoleSample| has_higher_rate(&sample.skilled, &sample.unskilled, hook);
        let is_avoided_against = |sample: &RoleSample| has_higher_rate(&sample.unskilled, &sample.skilled, hook);
        let (metric, correlations) = (Metrics::fired(hook), self.correlate_with_skill(hook));
        let [mean_count, _] = self.plain.compare(|outcome| outcome.metrics.get(&metric).unwrap_or(0.0));
        // An unskilled player may never get as far as a hazard.
        let spoils_playouts = mean_count <= MAX_MISTAKE_COUNT
            && (correlations.iter().all(|value| *value < MAX_MISTAKE_CORRELATION) || self.is_named_as_mistake(hook));
        let makes_playouts = scope.hooks[hook].list_entity_kinds().len() > 1
            && correlations.iter().all(|value| *value > MIN_SCORING_CORRELATION);
        // A random player presses its buttons more often than any other.
        let is_avoided =
            is_avoided_against(&self.idle) || is_avoided_against(&self.random) && !is_earned_against(&self.idle);
        if spoils_playouts || is_avoided && !makes_playouts {
            HookRole::Mistake
        } else if makes_playouts || is_earned_against(&self.idle) || is_earned_against(&self.random) {
            HookRole::Earned
        } else {
            HookRole::Ambient
        }
    }

    /// As `fruit_missed` and `ship_hit` are, where the player steers a ship.
    fn is_named_as_mistake(&self, hook: &Name) -> bool {
        let words = Scope::words(hook);
        let Some((subject, verb)) = words.rsplit_once(' ') else { return false };
        let is_avatar = subject == "player" || self.avatar_kind.is_some_and(|kind| Scope::words(kind) == subject);
        FAILURE_WORDS.contains(&verb) || is_avatar && HARM_WORDS.contains(&verb)
    }

    /// Over the plain trials, how the count of `hook` and its rate each go with playing well.
    fn correlate_with_skill(&self, hook: &Name) -> [f64; 2] {
        let (metric, trials) = (Metrics::fired(hook), &self.plain.trials);
        let counts = Vec::from_iter(trials.iter().map(|trial| sum_metric(&trial.0, &metric)));
        let rates =
            Vec::from_iter(trials.iter().zip(&counts).map(|(trial, count)| count / sum_metric(&trial.0, "seconds")));
        [counts, rates]
            .map(|values| self.skill_sign * stats::compute_correlation(&values, &self.plain.signed_baselines))
    }
}
