//! Health checks that need other players than the experiment's own.

use std::ops::Range;

use super::{Flag, Health};
use crate::playtest::{Evidence, Interrupt, Job, Lab, PlayerVariant, stats};

/// Fewer seeds than this decide nothing.
const MIN_SEED_COUNT: usize = 4;
/// A lead over an unskilled player is judged only if it is this share of the baseline.
const MIN_LEAD_SHARE: f64 = 0.15;
/// The share of that lead which a mechanic must keep.
const MIN_KEPT_LEAD_SHARE: f64 = 0.4;
/// Another player has a part in a gain if its own is this share of it.
const MIN_SHARED_GAIN: f64 = 0.2;
/// The slower player's gain must be this many standard errors short. Every candidate is compared with the same plain
/// playouts, so one unlucky sample of those would flag them all.
const SLOWER_ERROR_COUNT: f64 = 2.0;
/// A slower player's gain that is short, but not clearly, is measured again on this many times the seeds.
const DOUBT_SEED_FACTOR: usize = 3;

/// Whether the player of `probe` has no part in the gain of `evidence`, even at `error_count` standard errors more.
fn lacks_gain(evidence: &Evidence, probe: &Evidence, error_count: f64) -> bool {
    let baseline = evidence.signed_baseline;
    let scale = if baseline == 0.0 { 1.0 } else { (probe.signed_baseline / baseline).abs().min(1.0) };
    // A weak player may lose before a trigger is ever met, which says nothing against the effect.
    let is_affected = probe.trials.iter().zip(&probe.plain_trials).map(|(trial, plain)| !trial.went_like(plain));
    let gains =
        Vec::from_iter(is_affected.zip(&probe.gains).filter_map(|(is_affected, gain)| is_affected.then_some(*gain)));
    gains.len() >= MIN_SEED_COUNT
        && stats::mean(&gains) + error_count * stats::standard_error(&gains)
            < MIN_SHARED_GAIN * stats::mean(&evidence.gains) * scale
}

/// What one candidate may spend on other players.
pub(crate) struct ProbeBudget {
    pub seeds: Range<u64>,
    /// About how many trials the probes take at first.
    pub trial_count: usize,
    /// The lab's total of playouts may not pass this.
    pub max_playout_count: u64,
    /// The same for measuring again what is in doubt.
    pub max_repeat_playout_count: u64,
}

impl Health {
    /// Plays the mechanic of `evidence` with other players, and lists the flags that they raise.
    pub fn run_probes(&self, lab: &mut Lab, evidence: &Evidence, budget: ProbeBudget) -> Result<Vec<Flag>, Interrupt> {
        let jobs = self.create_probe_jobs(evidence, budget.seeds.clone(), budget.trial_count);
        let mut probes = lab.evaluate_within(jobs, budget.max_playout_count)?;
        let is_in_doubt = |probe: &&mut Evidence| {
            probe.variant == PlayerVariant::Slower
                && lacks_gain(evidence, probe, 0.0)
                && !lacks_gain(evidence, probe, SLOWER_ERROR_COUNT)
        };
        if let Some(probe) = probes.iter_mut().find(is_in_doubt) {
            let seeds = budget.seeds.take(DOUBT_SEED_FACTOR * probe.seeds.len());
            let job = Job { variant: probe.variant, ..Job::new(evidence.mechanic.clone(), seeds) };
            if let Some(repeated) = lab.evaluate_within(vec![job], budget.max_repeat_playout_count)?.pop() {
                *probe = repeated;
            }
        }
        Ok(self.list_probe_flags(evidence, &probes))
    }

    /// An objective that compares players is already about their skill.
    pub fn needs_probes(&self) -> bool {
        self.is_reactive && !self.compares_players
    }

    /// The jobs whose results [`Self::list_probe_flags`] takes. They use about `trial_count` trials on the first of `seeds`.
    pub fn create_probe_jobs(&self, evidence: &Evidence, seeds: Range<u64>, trial_count: usize) -> Vec<Job> {
        if !self.needs_probes() || evidence.fitness() <= 0.0 {
            return vec![];
        }
        let few = (trial_count / 5).clamp(MIN_SEED_COUNT, 12);
        let effects = evidence.mechanic.list_side_effects(&self.scope);
        let may_overshoot = self.has_delay && effects.iter().any(|effect| self.speeds_up_avatar(effect));
        // An aim is set for the declared player: a slower one may already be on the other side of it.
        let slower_count = if self.is_distance { 0 } else { (trial_count * 3 / 5).max(MIN_SEED_COUNT) };
        let variants = [
            (PlayerVariant::Slower, slower_count),
            (PlayerVariant::Idle, few),
            (PlayerVariant::Random, few),
            (PlayerVariant::Undelayed, if may_overshoot { few } else { 0 }),
        ];
        let create_job =
            |(variant, count)| Job { variant, ..Job::new(evidence.mechanic.clone(), seeds.clone().take(count)) };
        variants.into_iter().filter(|(_, count)| *count > 0).map(create_job).collect()
    }

    pub fn list_probe_flags(&self, evidence: &Evidence, probes: &[Evidence]) -> Vec<Flag> {
        let find = |variant| {
            let is_usable = |probe: &&Evidence| probe.score.is_some() && probe.seeds.len() >= MIN_SEED_COUNT;
            probes.iter().filter(is_usable).find(|probe| probe.variant == variant)
        };
        let (gain, baseline) = (stats::mean(&evidence.gains), evidence.signed_baseline);
        let get_lead = |probe: &Evidence| {
            Some(baseline - probe.signed_baseline).filter(|lead| lead.abs() >= MIN_LEAD_SHARE * baseline.abs())
        };
        let is_trivial_for = |probe: &Evidence| {
            let Some(lead) = get_lead(probe) else { return false };
            // The unskilled player's gain is taken at the end of its interval that favours the mechanic.
            let unskilled_gain = stats::mean(&probe.gains) - lead.signum() * stats::standard_error(&probe.gains);
            (lead + gain - unskilled_gain) / lead < MIN_KEPT_LEAD_SHARE
        };
        // Speed is no handicap if it hurts only a player with a delay.
        let exploits_delay =
            find(PlayerVariant::Idle).zip(find(PlayerVariant::Undelayed)).is_some_and(|(idle, undelayed)| {
                get_lead(idle).is_some_and(|lead| lead < 0.0) && lacks_gain(evidence, undelayed, 1.0)
            });
        let is_trivial = [PlayerVariant::Idle, PlayerVariant::Random].into_iter().filter_map(find).any(is_trivial_for);
        let is_for_one_bot = exploits_delay
            || find(PlayerVariant::Slower).is_some_and(|slower| lacks_gain(evidence, slower, SLOWER_ERROR_COUNT));
        let flags = [(is_trivial, Flag::Trivial), (is_for_one_bot, Flag::OneBotOnly)];
        flags.into_iter().filter(|(is_raised, _)| *is_raised).map(|(_, flag)| flag).collect()
    }
}
