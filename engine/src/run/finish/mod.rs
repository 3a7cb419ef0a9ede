//! The stages that every method's results pass through: screen, simplify, confirm and explain.

mod ablate;
mod selection;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::plan::{STAGE_SEEDS, Seeds};
use crate::mechanic::{Expr, Mechanic, Scope, Stmt, Touch};
use crate::playtest::{Evidence, Interrupt, Job, Lab, ProbeBudget, stats};
use crate::project::Project;
use crate::propose::Proposer;
use crate::record::{Candidate, Contribution, Group, Judge, Origin, Stage, Verdict};
use selection::Selection;

pub(super) const MAX_FINALISTS: usize = 80;
/// How often any of the last round's intervals may miss. Half of that is a false "confirmed".
pub(super) const ALPHA: f64 = 0.05;
/// The same for an early round. With three of those, a run confirms pure noise at most 4% of the time.
const EARLY_ALPHA: f64 = 0.01;
const SIMPLIFYING_SEEDS: u64 = 8;
/// The trials set aside to confirm each finalist. If more are left over, they are used.
const CONFIRMING_SEEDS: u64 = 36;
const MAX_CONFIRMING_SEEDS: u64 = 128;
/// The trials that try a finalist with other players, for each that confirms it.
const PROBING_SHARE: f64 = 0.5;

/// Hears of progress, and may save the lab's journal.
type Progress<'a> = &'a mut dyn FnMut(Stage, &mut Lab) -> crate::Result<()>;

pub(super) struct Finisher<'a> {
    pub project: &'a Project,
    pub lab: &'a mut Lab,
    pub judge: &'a Judge,
    pub proposer: &'a dyn Proposer,
    /// Whether mechanics come before tweaks, and those before what is broken.
    pub is_grouped: bool,
    pub seeds: Seeds,
    /// What the designer asked for more of. A result may extend any of these.
    pub anchors: Vec<BTreeSet<Touch>>,
    /// The lab's total of playouts may not pass this.
    pub limit: u64,
}

pub(super) struct Finished {
    pub candidates: Vec<Candidate>,
    pub comparisons: Vec<Candidate>,
    /// The plain game on the seeds that the candidates were scored on.
    pub baseline: Option<Candidate>,
}

impl Finisher<'_> {
    /// The leaders that can be confirmed already.
    pub fn early_round(mut self, leaders: Vec<Evidence>) -> Result<Vec<Candidate>, Interrupt> {
        let mut candidates = self.round(leaders, vec![], vec![], EARLY_ALPHA, &mut |_, _| Ok(()))?.candidates;
        candidates
            .retain(|candidate| candidate.confirmed && !(self.is_grouped && candidate.get_group() == Group::Broken));
        Ok(candidates)
    }

    /// `early` has what the early round confirmed. `comparison` is played in place of the project's own files.
    pub fn last_round(
        mut self,
        leaders: Vec<Evidence>,
        early: Vec<Arc<Mechanic>>,
        comparison: Option<(Origin, Arc<Mechanic>)>,
        progress: Progress,
    ) -> Result<Finished, Interrupt> {
        let files = self.project.mechanics.iter().filter(|file| !file.enabled);
        let mut files: Vec<_> =
            files.filter_map(|file| Some((Origin::of(file), file.mechanic.clone().ok()?))).collect();
        match comparison {
            Some(comparison) => {
                files = vec![files.into_iter().find(|(_, file)| *file == comparison.1).unwrap_or(comparison)]
            }
            None => files.truncate((self.trials_left() / (8 * CONFIRMING_SEEDS)) as usize),
        }
        self.round(leaders, early, files, ALPHA, progress)
    }

    fn trials_left(&self) -> u64 {
        self.limit.saturating_sub(self.lab.playouts) / self.lab.protocol.playouts_per_trial()
    }

    fn round(
        &mut self,
        leaders: Vec<Evidence>,
        early: Vec<Arc<Mechanic>>,
        files: Vec<(Origin, Arc<Mechanic>)>,
        alpha: f64,
        progress: Progress,
    ) -> Result<Finished, Interrupt> {
        let Selection { finalists, unaffordable, seed_count, reserved_trial_count } = if self.proposer.is_composing() {
            self.select_fitted(leaders, files.len())
        } else {
            let mechanics = leaders.into_iter().map(|evidence| evidence.mechanic).chain(early).collect();
            self.select_simplified(mechanics, files.len(), progress)?
        };
        let seeds = self.seeds.confirming(seed_count);
        if seeds.is_empty() {
            let unconfirmed =
                finalists.iter().map(|finalist| self.judge.provisional(&finalist.evidence, self.lab.scorer()));
            return Ok(Finished { candidates: unconfirmed.collect(), comparisons: vec![], baseline: None });
        }
        let (mut measured, mechanics) = (vec![], finalists.iter().map(|finalist| &finalist.evidence.mechanic));
        for mechanic in [&Arc::default()].into_iter().chain(mechanics).chain(files.iter().map(|(_, file)| file)) {
            progress(Stage::Confirming, self.lab)?;
            measured.push(self.lab.evaluate_job(Job::new(mechanic.clone(), seeds.clone()))?);
        }
        let mut measured = measured.into_iter();
        let baseline = measured.next().map(|plain| self.judge.candidate(&plain, self.lab.scorer(), None));
        let mut waiting_count = measured.len() as u64;
        let probing_trial_count =
            (reserved_trial_count / (waiting_count + 1)).min((seed_count as f64 * PROBING_SHARE) as u64);
        let mut judge = |evidence: Evidence, alpha| -> Result<Candidate, Interrupt> {
            progress(Stage::Confirming, self.lab)?;
            // No more seeds would make what is broken a better idea.
            let is_broken = self.is_grouped && !self.judge.health.list_flags(&evidence).is_empty();
            let more_seeds = self.seeds.confirming(if is_broken { seed_count } else { STAGE_SEEDS });
            let evidence =
                self.lab.extend_evidence(evidence, more_seeds.clone(), self.limit, Evidence::lacks_spread)?;
            // What is left of the budget is shared out, to look for rare losses.
            let per_trial = self.lab.protocol.playouts_per_trial();
            let spare = self.limit.saturating_sub(self.lab.playouts + reserved_trial_count * per_trial);
            let limit = self.lab.playouts + (2 * spare / (waiting_count + 1));
            waiting_count -= 1;
            let evidence = self.lab.extend_evidence(evidence, more_seeds, limit, Evidence::has_met_no_loss)?;
            let mut candidate = self.judge.candidate(&evidence, self.lab.scorer(), Some(alpha));
            if candidate.confirmed && (self.is_grouped || candidate.flags.is_empty()) {
                let budget = ProbeBudget {
                    seeds: self.seeds.confirming(STAGE_SEEDS),
                    trial_count: probing_trial_count as usize,
                    max_playout_count: self.limit,
                    max_repeat_playout_count: self
                        .limit
                        .saturating_sub(waiting_count * probing_trial_count * per_trial),
                };
                self.judge.probe_candidate(&mut candidate, &evidence, self.lab, budget)?;
            }
            Ok(candidate)
        };
        let (mut candidates, mut comparisons) = (vec![], vec![]);
        for (finalist, evidence) in finalists.iter().zip(&mut measured) {
            // Bonferroni's correction: the finalists share the allowed error.
            let candidate = judge(evidence, alpha / finalists.len() as f64)?;
            candidates.push(Candidate {
                original: Some(finalist.original.to_string()).filter(|original| *original != candidate.code),
                ..candidate
            });
        }
        for ((origin, _), evidence) in files.iter().zip(measured) {
            comparisons.push(Candidate { origin: origin.clone(), ..judge(evidence, alpha / files.len() as f64)? });
        }
        for evidence in &unaffordable {
            let mut candidate = self.judge.provisional(evidence, self.lab.scorer());
            self.judge.add_flags(&mut candidate, evidence, self.proposer.list_probed_flags(&evidence.mechanic));
            candidates.push(candidate);
        }
        self.sort_candidates(&mut candidates);
        for candidate in candidates.iter_mut().filter(|candidate| candidate.verdict != Verdict::Unconfirmed) {
            candidate.contributions = contributions(self.lab, &self.project.scope, candidate, self.limit)?;
        }
        Ok(Finished { candidates, comparisons, baseline })
    }

    /// Mechanics that are fitted to a band keep their proposer's order, among those that are alike in group, verdict and being on target.
    fn sort_candidates(&self, candidates: &mut [Candidate]) {
        if !self.proposer.has_band() {
            candidates.sort_by(Candidate::rank);
        }
        if self.is_grouped {
            candidates.sort_by_cached_key(|candidate| {
                (candidate.get_group(), candidate.verdict, !is_on_target(candidate, self.proposer, &self.project.scope))
            });
        }
    }
}

/// Whether the gain of `candidate` is what `proposer` aimed at.
pub(super) fn is_on_target(candidate: &Candidate, proposer: &dyn Proposer, scope: &Scope) -> bool {
    candidate.mechanic(scope).is_ok_and(|mechanic| proposer.is_on_target(&mechanic, candidate.gain.unwrap_or(0.0)))
}

/// The lines whose contributions take playouts to measure, each with the mechanic as it is without that line.
fn explainable(mechanic: &Mechanic) -> Vec<(usize, Mechanic)> {
    let lines = mechanic.lines();
    // Without its trigger or its counter, a mechanic is another mechanic, so only its effects are explained.
    let is_effect = |index: &usize| match &lines[*index].stmt {
        Stmt::Assign { place: Expr::State(_), .. } | Stmt::Assign { value: Expr::Color(_), .. } => false,
        stmt => stmt.is_action(),
    };
    let indices: Vec<usize> = (0..lines.len()).filter(is_effect).collect();
    indices.iter().copied().filter(|_| indices.len() > 1).map(|index| (index, mechanic.without_line(index))).collect()
}

/// Measures what each line adds, on the first few of the candidate's own seeds, for as many lines as `limit` allows.
pub(super) fn contributions(
    lab: &mut Lab,
    scope: &Scope,
    candidate: &Candidate,
    limit: u64,
) -> Result<Vec<Contribution>, Interrupt> {
    let Some(gain) = candidate.gain else { return Ok(vec![]) };
    let seeds = &candidate.seeds[..candidate.seeds.len().min(SIMPLIFYING_SEEDS as usize)];
    let (mechanic, mut found) = (Arc::new(candidate.mechanic(scope)?), vec![]);
    for (line, without) in explainable(&mechanic).into_iter().filter(|(_, without)| without.check(scope).is_ok()) {
        if without.touches().is_empty() {
            found.push(Contribution { line, gain });
            continue;
        }
        let jobs = [mechanic.clone(), without.into()].map(|mechanic| Job::new(mechanic, seeds.iter().copied()));
        if let [whole, part] = &lab.evaluate_within(jobs.into(), limit)?[..]
            && !part.gains.is_empty()
        {
            found.push(Contribution { line, gain: stats::mean(&stats::differences(&whole.gains, &part.gains)) });
        }
    }
    Ok(if mechanic.lines().len() == 1 { vec![Contribution { line: 0, gain }] } else { found })
}
