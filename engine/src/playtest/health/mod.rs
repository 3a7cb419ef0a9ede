//! Tells a mechanic from a tweak, and both from a change that breaks the game.

mod flags;
mod probes;
mod tweaks;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use flags::Flag;
pub(crate) use probes::ProbeBudget;

use super::{Direction, Evidence, Protocol, Scorer, Trial, stats};
use crate::game::{Metrics, Outcome, Profile};
use crate::mechanic::{Dimension, Name, Operation, Scope, SideEffect, Trend};

/// A size or a speed may be this many times the largest that the plain game shows, or this share of the smallest.
const MAX_SCALE: f64 = 5.0;
/// The same for any other number.
const MAX_OTHER_SCALE: f64 = 10.0;
/// A hook is regular if the plain game calls it this often in a playout.
const MIN_REGULAR_FIRING_COUNT: f64 = 4.0;
/// A regular hook has stalled at this share of its rate in the plain game.
const STALLED_RATE_SHARE: f64 = 0.35;

/// What sort of change a candidate is. Lists keep this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Mechanic,
    /// It gives a number a new value for good, which editing the game would do as well.
    Tweak,
    /// It has a [`Flag`].
    Broken,
}

impl Group {
    pub fn get_label(self) -> &'static str {
        match self {
            Self::Mechanic => "mechanic",
            Self::Tweak => "tweak",
            Self::Broken => "broken",
        }
    }
}

/// The health checks of one experiment under one objective.
#[derive(Clone)]
pub(crate) struct Health {
    pub scope: Arc<Scope>,
    pub profile: Arc<Profile>,
    /// Those that the objective reads.
    metrics: Vec<Name>,
    player_count: usize,
    /// Whether every player chooses its input from what it sees. Only then does play have a difficulty to judge.
    is_reactive: bool,
    has_delay: bool,
    pub compares_players: bool,
    is_distance: bool,
    is_minimising: bool,
}

fn get_metric(outcome: &Outcome, name: &str) -> f64 {
    outcome.metrics.get(name).unwrap_or(0.0)
}

/// How much larger a share of the mechanic's playouts passes `test` than of the plain game's.
fn compute_excess_share(evidence: &Evidence, test: impl Fn(&Outcome) -> bool) -> f64 {
    let [share, plain_share] = evidence.compare(|outcome| test(outcome).into());
    share - plain_share
}

impl Health {
    pub fn new(scope: Arc<Scope>, profile: Arc<Profile>, protocol: &Protocol, scorer: &Scorer) -> Self {
        Self {
            scope,
            profile,
            metrics: scorer.metrics().cloned().collect(),
            player_count: protocol.players.len(),
            is_reactive: protocol.players.iter().all(|(_, player)| player.is_reactive()),
            has_delay: protocol.create_variant(super::PlayerVariant::Undelayed, &[]) != *protocol,
            compares_players: scorer.compares_players(),
            is_distance: scorer.objective.is_distance(),
            is_minimising: scorer.objective.direction() == Direction::Lower,
        }
    }

    /// What the experiment's own players show. [`Self::list_probe_flags`] has the rest.
    pub fn list_flags(&self, evidence: &Evidence) -> Vec<Flag> {
        let effects = evidence.mechanic.list_side_effects(&self.scope);
        let is_played = evidence.score.is_some();
        let is_judged = is_played && self.is_reactive;
        let is_raised = |flag: &Flag| match flag {
            Flag::WritesObjective => effects.iter().any(|effect| self.writes_objective(effect)),
            Flag::RunawayGrowth => {
                let has_grown = |outcome: &Outcome| outcome.signs.has_runaway_growth();
                compute_excess_share(evidence, has_grown) >= 0.5
                    || compute_excess_share(evidence, |outcome| outcome.signs.is_cut_short && has_grown(outcome)) > 0.0
            }
            Flag::OutOfScale => effects.iter().any(|effect| self.is_out_of_scale(effect)),
            Flag::LeavesArena => compute_excess_share(evidence, |outcome| outcome.signs.escapes > 0) >= 0.2,
            Flag::EndsAtOnce => {
                let [ticks, plain_ticks] = evidence.compare(|outcome| outcome.ticks.into());
                is_played
                    && ticks < plain_ticks / 5.0
                    && evidence.compare(|outcome| get_metric(outcome, "won"))[0] < 0.5
            }
            Flag::FloodsSpawns => self.floods_spawns(evidence, &effects),
            Flag::StallsPlay => {
                is_played && (has_long_lull(evidence) || self.is_reactive && self.stalls_hooks(evidence))
            }
            Flag::Hopeless => is_judged && self.is_hopeless(evidence),
            Flag::Saturates => is_judged && self.saturates(evidence),
            Flag::Trivial | Flag::OneBotOnly | Flag::NoEffect | Flag::FramePerfect | Flag::Exploit => false,
        };
        Flag::ALL.into_iter().filter(is_raised).collect()
    }

    pub fn classify(&self, evidence: &Evidence, flags: &[Flag]) -> Group {
        match flags {
            [] if self.is_tweak(evidence) => Group::Tweak,
            [] => Group::Mechanic,
            _ => Group::Broken,
        }
    }

    pub fn writes_objective(&self, effect: &SideEffect) -> bool {
        effect.field.is_some() && self.metrics.iter().any(|metric| effect.get_path() == format!("game.{metric}"))
    }

    /// Whether `effect` makes the player's own entity faster. A player with a delay then overshoots.
    pub fn speeds_up_avatar(&self, effect: &SideEffect) -> bool {
        self.profile.avatar_kind.as_ref() == Some(&effect.kind)
            && effect.get_dimension() == Some(Dimension::Speed)
            && effect.get_trend() == Trend::Up
    }

    /// Whether a gain from `effect` is likely to come from the player's delay alone.
    pub fn may_exploit_delay(&self, effect: &SideEffect) -> bool {
        self.needs_probes() && self.has_delay && self.is_minimising && self.speeds_up_avatar(effect)
    }

    /// Whether one run of `effect` takes a number far outside the range that the plain game shows.
    pub fn is_out_of_scale(&self, effect: &SideEffect) -> bool {
        let Some(field) = effect.field else { return false };
        let (range, dimension) = (self.profile.get_range(&effect.get_path(), field), field.dimension);
        let is_physical = matches!(dimension, Some(Dimension::Length | Dimension::Speed));
        let Some(result) = effect.apply_to(range.typical).filter(|_| range.typical != 0.0) else { return false };
        let max_scale = if is_physical { MAX_SCALE } else { MAX_OTHER_SCALE };
        let is_modest = dimension == Some(Dimension::Length)
            && result.abs() <= self.profile.get_modest_length().min(MAX_OTHER_SCALE * range.get_largest_magnitude());
        let is_too_large =
            field.speed_limit.is_none() && !is_modest && result.abs() > max_scale * range.get_largest_magnitude();
        // To stop something for a moment, or now and then, is a fair effect. To stop it for good is not.
        let is_lasting = effect.duration_secs.is_none() && !effect.is_guarded || dimension == Some(Dimension::Length);
        let can_be_small = range.low <= 0.0 && range.high >= 0.0 || field.is_volatile;
        let is_too_small = result.abs() < range.low.abs().min(range.high.abs()) / max_scale;
        is_too_large || is_too_small && is_lasting && !can_be_small
    }

    fn floods_spawns(&self, evidence: &Evidence, effects: &[SideEffect]) -> bool {
        let is_flood = |outcome: &Outcome| outcome.signs.is_flood(get_metric(outcome, "seconds"));
        let [spawn_count, _] = evidence.compare(|outcome| outcome.signs.spawns.into());
        let [entity_count, plain_entity_count] = evidence.compare(|outcome| get_metric(outcome, "entities"));
        let outnumbers_kind = |effect: &SideEffect| {
            let plain_count = self.profile.spawn_counts.get(&effect.kind).copied().unwrap_or(0.0);
            effect.operation == Operation::Spawn && plain_count > 0.0 && spawn_count > MAX_SCALE * plain_count.max(2.0)
        };
        compute_excess_share(evidence, is_flood) >= 0.5
            || compute_excess_share(evidence, |outcome| outcome.signs.is_cut_short && is_flood(outcome)) > 0.0
            || entity_count > MAX_SCALE * plain_entity_count.max(5.0)
            || matches!(effects, [effect] if outnumbers_kind(effect))
    }

    /// Whether playouts go on while half of the game's regular events have all but stopped.
    fn stalls_hooks(&self, evidence: &Evidence) -> bool {
        let [_, plain_ticks] = evidence.compare(|outcome| outcome.ticks.into());
        let list_rate = |hook: &Name| {
            let metric = Metrics::fired(hook);
            let [_, plain_count] = evidence.compare(|outcome| get_metric(outcome, &metric));
            (plain_count >= MIN_REGULAR_FIRING_COUNT).then_some((metric, plain_count / plain_ticks))
        };
        let plain_rates: Vec<(Name, f64)> = self.scope.hooks.keys().filter_map(list_rate).collect();
        let has_stalled = |outcome: &Outcome| {
            let ticks = f64::from(outcome.ticks);
            let is_slow =
                |(metric, rate): &&(Name, f64)| get_metric(outcome, metric) < STALLED_RATE_SHARE * rate * ticks;
            ticks >= plain_ticks / 2.0 && 2 * plain_rates.iter().filter(is_slow).count() >= plain_rates.len().max(1)
        };
        let playout_count = evidence.trials.iter().map(|trial| trial.0.len()).sum::<usize>() as f64;
        compute_excess_share(evidence, has_stalled) >= (1.5 / playout_count).clamp(0.2, 1.0)
    }

    /// For each player, the mean of `metric` with the mechanic and in the plain game.
    fn compare_by_player(&self, evidence: &Evidence, metric: &str) -> Vec<[f64; 2]> {
        let compute_mean = |trials: &[Arc<Trial>], player: usize| {
            let outcomes =
                trials.iter().filter_map(|trial| trial.0.chunks(trial.0.len() / self.player_count).nth(player));
            stats::mean(&Vec::from_iter(outcomes.flatten().map(|outcome| get_metric(outcome, metric))))
        };
        let compare = |player| [&evidence.trials, &evidence.plain_trials].map(|trials| compute_mean(trials, player));
        (0..self.player_count).map(compare).collect()
    }

    fn is_hopeless(&self, evidence: &Evidence) -> bool {
        let (losses, seconds) = (self.compare_by_player(evidence, "lost"), self.compare_by_player(evidence, "seconds"));
        let get_longest = |side: usize| seconds.iter().map(|pair| pair[side]).fold(0.0, f64::max);
        losses.iter().all(|[share, _]| *share >= 0.8) && get_longest(0) < get_longest(1) / 2.0
    }

    /// Whether every player now always wins or never loses, or the objective's one metric has fallen to nothing.
    fn saturates(&self, evidence: &Evidence) -> bool {
        let (wins, losses) = (self.compare_by_player(evidence, "won"), self.compare_by_player(evidence, "lost"));
        let is_ample = evidence.seeds.len() >= 8;
        let always_wins = wins.iter().all(|[share, _]| *share >= 0.8) && wins.iter().any(|[_, plain]| *plain <= 0.5);
        let never_loses =
            losses.iter().all(|[share, _]| *share <= 0.02) && losses.iter().any(|[_, plain]| *plain >= 0.5);
        let has_collapsed = |metric: &Name| {
            self.compare_by_player(evidence, metric).iter().all(|[mean, plain]| mean.abs() < 0.1 * plain.abs())
        };
        is_ample
            && !self.is_distance
            && (always_wins || never_loses || matches!(&self.metrics[..], [metric] if has_collapsed(metric)))
    }
}

/// Whether nothing touches anything for most of a playout. Only a script game measures this.
fn has_long_lull(evidence: &Evidence) -> bool {
    let [ticks, _] = evidence.compare(|outcome| outcome.ticks.into());
    let [lull, plain_lull] = evidence.compare(|outcome| outcome.signs.lull * f64::from(outcome.ticks));
    lull > ticks / 2.0 && lull > plain_lull * 2.0
}
