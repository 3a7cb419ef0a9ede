//! Walks a design's ladder until its gain is in the band that was asked for.

use indexmap::IndexMap;

use super::baseline::Estimate;
use super::composition::Composition;
use super::design::Design;
use super::ranking::Proposal;
use crate::playtest::{Evidence, Job, Status};

/// How far a gain may stray from being in proportion to the intensity, for each factor of e between two levels.
const MODEL_ERROR: f64 = 0.35;
/// A level is settled once its standard error is this share of the target.
const SETTLED_ERROR_SHARE: f64 = 0.17;
/// With no band, the gentlest level that has this share of the best gain is taken.
const MOST_OF_GAIN: f64 = 0.9;
/// With no band, about this many levels are tried.
const SCANNED_LEVEL_COUNT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FitState {
    OnTarget,
    /// It gains, but none of its healthy levels is in the band.
    OffTarget,
    Running,
    Failed,
}

pub(super) struct Fit {
    pub proposal: Proposal,
    pub state: FitState,
    /// In the objective's units.
    band: Option<[f64; 2]>,
    /// By level. Only healthy ones are here.
    measured: IndexMap<usize, (Estimate, Evidence)>,
    /// The levels that broke the game, or that the scope or the designer refuses.
    refused: Vec<usize>,
    level_index: usize,
    /// The most seeds that one level is played on.
    max_seed_count: usize,
    trial_count: usize,
}

impl Fit {
    pub fn new(proposal: Proposal, max_seed_count: usize, composition: &Composition) -> Self {
        let band = composition.get_band(&proposal.traits.effect_key);
        let (measured, refused, level_index, trial_count) = <_>::default();
        let mut fit = Self {
            proposal,
            state: FitState::Running,
            band,
            measured,
            refused,
            level_index,
            max_seed_count,
            trial_count,
        };
        fit.choose_level(composition);
        fit
    }

    fn get_design(&self) -> &Design {
        &self.proposal.design
    }

    /// Of the level that it has come to.
    pub fn get_result(&self) -> Option<&(Estimate, Evidence)> {
        self.measured.get(&self.level_index)
    }

    /// Its measured slope over the one that screening predicted. `None` while it runs, or if no level was healthy.
    pub fn compute_slope_ratio(&self) -> Option<f64> {
        let (estimate, _) = self.get_result().filter(|_| self.state != FitState::Running && self.band.is_some())?;
        Some(estimate.gain / self.get_design().levels[self.level_index].intensity / self.proposal.slope)
    }

    pub fn get_penalty(&self) -> f64 {
        self.get_design().levels[self.level_index].penalty
    }

    /// With the number of its trials that have not been played. `None` once it has ended.
    pub fn create_job(&mut self, composition: &Composition) -> Option<(Job, usize)> {
        while self.state == FitState::Running {
            let Some(mechanic) = composition.build_mechanic(self.get_design(), self.level_index) else {
                self.refused.push(self.level_index);
                self.choose_level(composition);
                continue;
            };
            let played_count = self.get_result().map_or(0, |(_, evidence)| evidence.seeds.len());
            let first_count = composition.get_first_seed_count() * if self.band.is_some() { 2 } else { 1 };
            // A last round that would add little is merged with the one before.
            let seed_count = match (2 * played_count).max(first_count) {
                count if 4 * count > 3 * self.max_seed_count => self.max_seed_count,
                count => count,
            };
            self.trial_count += (seed_count - played_count).max(1);
            return Some((composition.create_job(mechanic, seed_count), seed_count - played_count));
        }
        None
    }

    pub fn accept_evidence(&mut self, evidence: Evidence, composition: &Composition) {
        if evidence.status == Status::Scored && composition.health.list_flags(&evidence).is_empty() {
            self.measured.insert(self.level_index, (composition.estimate_gain(&evidence), evidence));
        } else {
            let stronger = self.level_index..if self.band.is_some() {
                self.get_design().levels.len()
            } else {
                self.level_index + 1
            };
            self.measured.retain(|index, _| !stronger.contains(index));
            self.refused.extend(stronger);
        }
        self.choose_level(composition);
    }

    fn choose_level(&mut self, composition: &Composition) {
        let open: Vec<usize> =
            (0..self.get_design().levels.len()).filter(|index| !self.refused.contains(index)).collect();
        match self.band {
            _ if open.is_empty() => self.state = FitState::Failed,
            Some(band) => self.approach_band(&open, band, composition),
            None => self.scan_levels(&open, self.max_seed_count),
        }
    }

    /// Each measured level counts by its precision and its nearness, and so does the screening's slope.
    fn predict_gain(&self, level_index: usize) -> f64 {
        let (levels, prior_slope) = (&self.get_design().levels, self.proposal.slope);
        let intensity = levels[level_index].intensity;
        let mut total_weight = 1.0 / (0.8 * prior_slope).powi(2);
        let mut weighted_sum = prior_slope * total_weight;
        for (index, (estimate, _)) in &self.measured {
            let (known, slope) = (levels[*index].intensity, estimate.gain / levels[*index].intensity);
            let distance = libm::log(intensity / known).abs() + if *index == level_index { 0.01 } else { 0.2 };
            let weight = 1.0
                / ((estimate.error / known).powi(2)
                    + (MODEL_ERROR * distance * slope.abs().max(prior_slope / 2.0)).powi(2));
            (total_weight, weighted_sum) = (total_weight + weight, weighted_sum + weight * slope);
        }
        intensity * (weighted_sum / total_weight).max(prior_slope / 50.0)
    }

    fn approach_band(&mut self, open: &[usize], [low, high]: [f64; 2], composition: &Composition) {
        let (target, max_seed_count) = (composition.choose_target([low, high]), self.max_seed_count);
        let is_central = |gain: f64| (gain - target).abs() <= 0.28 * (high - low);
        let get_cost = |index: &usize| {
            libm::log(self.predict_gain(*index) / target).abs() + 0.15 * self.get_design().levels[*index].penalty
        };
        if self.get_result().is_none() || !is_central(self.predict_gain(self.level_index)) {
            self.level_index = open.iter().copied().min_by(|a, b| get_cost(a).total_cmp(&get_cost(b))).unwrap_or(0);
        }
        let is_exhausted = self.trial_count >= 2 * max_seed_count;
        let is_settled = |(estimate, evidence): &(Estimate, Evidence)| {
            evidence.seeds.len() >= max_seed_count
                || estimate.error <= SETTLED_ERROR_SHARE * target
                || estimate.shift_by(2.0) < low
        };
        if !is_exhausted && !self.get_result().is_some_and(is_settled) {
            return;
        }
        let get_miss = |estimate: &Estimate| (estimate.gain - target).abs() + estimate.error;
        if let Some((index, _)) = self.measured.iter().min_by(|a, b| get_miss(&a.1.0).total_cmp(&get_miss(&b.1.0))) {
            self.level_index = *index;
        }
        self.state = match self.get_result() {
            Some((estimate, _)) if estimate.gain >= low && estimate.shift_by(-0.5) <= high => FitState::OnTarget,
            Some((estimate, _)) if estimate.shift_by(-2.0) > 0.0 => FitState::OffTarget,
            _ => FitState::Failed,
        };
    }

    fn scan_levels(&mut self, open: &[usize], max_seed_count: usize) {
        let stride = self.get_design().levels.len().div_ceil(SCANNED_LEVEL_COUNT);
        if let Some(index) = open.iter().rfind(|index| **index % stride == 0 && !self.measured.contains_key(*index)) {
            self.level_index = *index;
            return;
        }
        let best_gain = self.measured.values().map(|(estimate, _)| estimate.gain).fold(0.0, f64::max);
        let has_most = |(_, (estimate, _)): &(&usize, &(Estimate, Evidence))| {
            best_gain > 0.0 && estimate.gain >= MOST_OF_GAIN * best_gain
        };
        let Some((index, (estimate, evidence))) =
            self.measured.iter().filter(has_most).min_by_key(|(index, _)| **index)
        else {
            self.state = FitState::Failed;
            return;
        };
        self.level_index = *index;
        if estimate.error <= SETTLED_ERROR_SHARE * estimate.gain || 2 * evidence.seeds.len() > max_seed_count {
            self.state = if estimate.shift_by(-1.5) > 0.0 { FitState::OnTarget } else { FitState::Failed };
        } else if self.trial_count >= 3 * max_seed_count {
            self.state = FitState::OffTarget;
        }
    }
}
