//! Finds out on a few seeds whether an effect moves the objective, and by how much for its intensity.

use std::collections::VecDeque;
use std::rc::Rc;

use super::baseline::Estimate;
use super::composition::Composition;
use super::design::Design;
use super::effect::{Effect, Persistence};
use crate::playtest::{Evidence, Job, Status};

/// The intensities that are tried, as shares of the strongest, until one leaves the game whole.
const PROBE_SHARES: [f64; 3] = [0.85, 0.25, 0.06];
/// The same where any of them may be the one that works.
const DENSE_PROBE_SHARES: [f64; 6] = [0.35, 0.7, 0.15, 1.0, 0.25, 0.07];
/// The most activations a second, times the amount, at which an instant effect is first tried.
const MAX_PROBE_INTENSITY: f64 = 3.0;
/// An effect serves as a cost only if its loss is this many standard errors.
const COST_ERROR_COUNT: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Finding {
    Waiting,
    Running,
    Helps,
    /// It works against the objective, which makes it a cost.
    Hinders,
    Nothing,
}

pub(super) struct Screen {
    /// All of those with one screening key.
    pub effects: Vec<Rc<Effect>>,
    pub finding: Finding,
    /// The gain for each unit of intensity.
    pub slope: f64,
    pub estimate: Estimate,
    /// Of the latest healthy probe that gained.
    pub evidence: Option<Evidence>,
    /// Of the first probe that gained by breaking the game.
    pub broken_evidence: Option<Evidence>,
    /// Whether its gain depends on the experiment's very players.
    pub is_fragile: bool,
    design: Option<Design>,
    /// The first is being tried.
    level_indices: VecDeque<usize>,
    seed_count: usize,
}

impl Screen {
    pub fn new(effects: Vec<Rc<Effect>>) -> Self {
        let (slope, estimate, evidence, broken_evidence, design, level_indices, seed_count) = <_>::default();
        let (finding, is_fragile) = (Finding::Waiting, false);
        Self {
            effects,
            finding,
            slope,
            estimate,
            evidence,
            broken_evidence,
            is_fragile,
            design,
            level_indices,
            seed_count,
        }
    }

    pub fn get_prior(&self) -> f64 {
        self.effects.iter().map(|effect| effect.prior).fold(f64::NEG_INFINITY, f64::max)
    }

    /// `design` is the probe of one of its effects.
    pub fn start(&mut self, design: Design, composition: &Composition) {
        let max_intensity =
            if design.effect.persistence == Persistence::Timed { f64::INFINITY } else { MAX_PROBE_INTENSITY };
        let strongest = design.levels[design.levels.len() - 1].intensity.min(max_intensity);
        let shares = if composition.band.is_some() { &PROBE_SHARES[..] } else { &DENSE_PROBE_SHARES };
        let indices: indexmap::IndexSet<usize> =
            shares.iter().map(|share| design.find_level(strongest * share)).collect();
        (self.level_indices, self.design, self.finding) =
            (indices.into_iter().collect(), Some(design), Finding::Running);
    }

    /// With the number of its trials that have not been played. `None` once it has a finding.
    pub fn create_job(&mut self, composition: &Composition) -> Option<(Job, usize)> {
        while self.finding == Finding::Running {
            let level = self.design.as_ref().zip(self.level_indices.front());
            match level.and_then(|(design, index)| composition.build_mechanic(design, *index)) {
                Some(mechanic) => {
                    let (played_count, first_count) = (self.seed_count, composition.get_first_seed_count());
                    self.seed_count = (2 * played_count).max(first_count);
                    return Some((composition.create_job(mechanic, self.seed_count), self.seed_count - played_count));
                }
                None => self.skip_level(),
            }
        }
        None
    }

    fn skip_level(&mut self) {
        self.seed_count = 0;
        self.level_indices.pop_front();
        if self.level_indices.is_empty() {
            self.finding = Finding::Nothing;
        }
    }

    pub fn accept_evidence(&mut self, evidence: Evidence, composition: &Composition) {
        let (Some(design), Some(index)) = (&self.design, self.level_indices.front()) else { return };
        let (estimate, intensity) = (composition.estimate_gain(&evidence), design.levels[*index].intensity);
        if evidence.status != Status::Scored || !composition.health.list_flags(&evidence).is_empty() {
            let is_cut_short = evidence.compare(|outcome| outcome.signs.is_cut_short.into())[0] > 0.0;
            // What breaks the game the wrong way will not help in a gentler form. A playout that was cut short shows no way.
            if is_cut_short {
                return self.skip_level();
            } else if composition.band.is_some() && evidence.score.is_some() && estimate.shift_by(1.0) < 0.0 {
                self.finding = Finding::Hinders;
                return;
            } else if evidence.status == Status::Scored && estimate.gain > 0.0 {
                self.broken_evidence.get_or_insert(evidence);
            }
            return self.skip_level();
        }
        let min_gain = composition.band.map_or(0.0, |[low, _]| low);
        let is_last_round = self.seed_count * 3 > composition.seed_count;
        let is_hopeless = evidence.is_inert() || estimate.shift_by(1.2) <= 0.5 * min_gain;
        let may_be_cost = estimate.shift_by(1.0) < 0.0 && self.effects.iter().any(|effect| effect.can_be_cost);
        (self.estimate, self.slope) = (estimate, estimate.gain / intensity);
        if estimate.gain > 0.0 {
            self.evidence = Some(evidence);
        }
        if !is_hopeless && (estimate.shift_by(-2.0) > 0.4 * min_gain || is_last_round && estimate.shift_by(-1.2) > 0.0)
        {
            self.finding = Finding::Helps;
        } else if composition.band.is_none() && (is_hopeless || is_last_round) {
            self.skip_level();
        } else if is_hopeless && estimate.shift_by(COST_ERROR_COUNT) < 0.0 {
            self.finding = Finding::Hinders;
        } else if is_last_round || is_hopeless && !may_be_cost {
            self.finding = Finding::Nothing;
        }
    }
}
