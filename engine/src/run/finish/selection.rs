//! Chooses the leaders that the budget can confirm, and on how many seeds.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{
    CONFIRMING_SEEDS, Finisher, MAX_CONFIRMING_SEEDS, PROBING_SHARE, Progress, SIMPLIFYING_SEEDS, ablate, explainable,
};
use crate::mechanic::{Mechanic, Touch};
use crate::playtest::{Evidence, Interrupt, Job, stats};
use crate::record::Stage;

/// Results that lose to the plain game on fresh seeds are dropped, but never down to fewer than this.
const MIN_RESULTS: usize = 3;
/// How many results may be a simpler result with more added.
const MAX_EXTENSIONS: usize = 1;
/// A fitted mechanic is confirmed on enough seeds for its gain to be this many standard errors.
const EXPECTED_ERROR_COUNT: f64 = 6.0;
/// Finalists are left out to keep this many, since fewer would seldom confirm any.
const MIN_ERROR_COUNT: f64 = 5.0;
const MAX_FITTED_SEED_COUNT: f64 = 400.0;

/// A mechanic on its way through.
pub(super) struct Finalist {
    pub original: Arc<Mechanic>,
    /// Its simplest form so far, on the simplifying seeds.
    pub evidence: Evidence,
}

pub(super) struct Selection {
    pub finalists: Vec<Finalist>,
    /// Fitted leaders that the budget cannot confirm. They are listed with the scores that search gave them.
    pub unaffordable: Vec<Evidence>,
    pub seed_count: u64,
    /// The trials that are set aside for the stages after confirming.
    pub reserved_trial_count: u64,
}

impl Finisher<'_> {
    /// The first of `leaders`, as they are. `file_count` others are confirmed beside them.
    pub(super) fn select_fitted(&self, mut leaders: Vec<Evidence>, file_count: usize) -> Selection {
        let get_noise =
            |evidence: &Evidence| stats::sd(&evidence.gains) / evidence.fitness().abs().max(f64::MIN_POSITIVE);
        let noise = stats::median(&Vec::from_iter(leaders.iter().take(10).map(get_noise)));
        let count_seeds =
            |error_count: f64| (error_count * noise).powi(2).clamp(CONFIRMING_SEEDS as f64, MAX_FITTED_SEED_COUNT);
        let probing_share = if self.judge.health.needs_probes() { PROBING_SHARE } else { 0.0 };
        // The plain game takes as many trials as a finalist does.
        let trial_count = self.trials_left() as f64 / (1.0 + probing_share);
        let affordable_count = (trial_count / count_seeds(MIN_ERROR_COUNT)) as usize;
        let unaffordable =
            leaders.split_off(affordable_count.saturating_sub(1 + file_count).max(MIN_RESULTS).min(leaders.len()));
        let seed_count = (trial_count / (leaders.len() + file_count + 1) as f64).min(count_seeds(EXPECTED_ERROR_COUNT));
        Selection {
            reserved_trial_count: (seed_count * probing_share * (leaders.len() + file_count + 1) as f64) as u64,
            finalists: leaders
                .into_iter()
                .map(|evidence| Finalist { original: evidence.mechanic.clone(), evidence })
                .collect(),
            unaffordable,
            seed_count: seed_count as u64,
        }
    }

    /// The different ideas among `leaders`, each in its simplest form.
    pub(super) fn select_simplified(
        &mut self,
        leaders: Vec<Arc<Mechanic>>,
        file_count: usize,
        progress: Progress,
    ) -> Result<Selection, Interrupt> {
        progress(Stage::Simplifying, self.lab)?;
        let mut finalists = self.screen(leaders, file_count)?;
        let reserve = ((finalists.len() + file_count + 1) as u64 * CONFIRMING_SEEDS).min(self.trials_left() * 2 / 3);
        let limit = self.limit - reserve * self.lab.protocol.playouts_per_trial();
        ablate::simplify(self.lab, &self.project.scope, &mut finalists, limit, &mut |lab| {
            progress(Stage::Simplifying, lab)
        })?;
        let finalists = distinct(finalists, &self.anchors);
        let count_explaining =
            |finalist: &Finalist| explainable(&finalist.evidence.mechanic).len() as u64 * SIMPLIFYING_SEEDS;
        let probing = if self.judge.health.needs_probes() { self.trials_left() / 6 } else { 0 };
        let reserved_trial_count =
            probing + finalists.iter().map(count_explaining).sum::<u64>().min(self.trials_left() / 5);
        let seed_count = (self.trials_left() - reserved_trial_count) / (finalists.len() + file_count + 1) as u64;
        Ok(Selection {
            finalists,
            unaffordable: vec![],
            seed_count: seed_count.min(MAX_CONFIRMING_SEEDS),
            reserved_trial_count,
        })
    }

    /// Takes as many leaders as the budget can finish, and plays them on seeds that did not choose them.
    fn screen(&mut self, leaders: Vec<Arc<Mechanic>>, files: usize) -> Result<Vec<Finalist>, Interrupt> {
        let seeds = self.seeds.simplifying((self.trials_left() / 8).clamp(2, SIMPLIFYING_SEEDS));
        let mut waiting =
            leaders.into_iter().map(|leader| (Arc::new(leader.simplified(&self.project.scope)), leader)).peekable();
        let (mut kept, mut dropped): (Vec<Finalist>, Vec<Finalist>) = (vec![], vec![]);
        let cost = |mechanic: &Mechanic| CONFIRMING_SEEDS + ablate::expected_trials(mechanic);
        // What a dropped leader would have cost goes to the next one.
        while waiting.peek().is_some() {
            let promised = (files as u64 + 1) * CONFIRMING_SEEDS
                + kept.iter().map(|finalist| cost(&finalist.evidence.mechanic)).sum::<u64>();
            let mut spare = self.trials_left() as i64 - promised as i64;
            let mut group = vec![];
            while let Some(next) = waiting.next_if(|(simple, _)| {
                spare -= (SIMPLIFYING_SEEDS + cost(simple)) as i64;
                spare >= 0 || kept.len() + dropped.len() + group.len() == 0
            }) {
                group.push(next);
            }
            let results = self.lab.evaluate_within(
                group.iter().map(|(simple, _)| Job::new(simple.clone(), seeds.clone())).collect(),
                self.limit,
            )?;
            if results.is_empty() {
                break;
            }
            for (evidence, (_, original)) in results.into_iter().zip(group) {
                if evidence.fitness() > 0.0 { &mut kept } else { &mut dropped }.push(Finalist { original, evidence });
            }
        }
        dropped.retain(|finalist| finalist.evidence.fitness().is_finite());
        dropped.truncate(MIN_RESULTS.saturating_sub(kept.len()));
        kept.extend(dropped);
        Ok(kept)
    }
}

/// One finalist for each set of touches. One that contains another must clearly beat it, and only the best may.
fn distinct(mut finalists: Vec<Finalist>, anchors: &[BTreeSet<Touch>]) -> Vec<Finalist> {
    finalists.sort_by(|a, b| b.evidence.fitness().total_cmp(&a.evidence.fitness()));
    let touches: Vec<BTreeSet<Touch>> = finalists.iter().map(|finalist| finalist.evidence.mechanic.touches()).collect();
    let mut extensions = 0;
    let mut keep = (0..finalists.len())
        .map(|at| {
            let parts: Vec<usize> = (0..finalists.len())
                .filter(|part| touches[*part].len() < touches[at].len() && touches[*part].is_subset(&touches[at]))
                .collect();
            let adds = |part: &usize| !ablate::is_as_good(&finalists[*part].evidence, &finalists[at].evidence);
            let anchored = anchors.iter().any(|anchor| anchor.is_subset(&touches[at]));
            let earned = !touches[..at].contains(&touches[at])
                && parts.iter().all(adds)
                && (parts.is_empty() || anchored || extensions < MAX_EXTENSIONS);
            extensions += usize::from(earned && !parts.is_empty() && !anchored);
            earned
        })
        .collect::<Vec<_>>()
        .into_iter();
    finalists.retain(|_| keep.next() == Some(true));
    finalists
}
