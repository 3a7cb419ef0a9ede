//! What one composing search is aiming at, and what it knows of the game.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::baseline::{Baseline, Estimate};
use super::design::Design;
use crate::mechanic::{Mechanic, Name, Traits, TriggerKind};
use crate::playtest::{Evidence, Health, HookRole, Job, Status};
use crate::propose::{Brief, TasteModel};

/// The band around a parent's gain, as multiples of it.
const PARENT_BAND: [f64; 2] = [0.7, 1.35];
const MIN_AFFORDABLE_COUNT: usize = 10;
/// These three estimate what confirming a mechanic takes.
const CONFIRMING_ERROR_COUNT: f64 = 5.0;
const MIN_CONFIRMING_SEED_COUNT: f64 = 30.0;
const TRIALS_PER_CONFIRMING_SEED: f64 = 1.4;

/// What a search that composes mechanics is asked for.
pub(crate) struct CompositionRequest {
    pub health: Health,
    /// The plain game on all of the search seeds.
    pub plain: Evidence,
    /// Of the hooks that the plain game calls.
    pub roles: IndexMap<Name, HookRole>,
    /// The brief's `start` on the same seeds.
    pub parent: Option<Evidence>,
    /// In shares of the baseline.
    pub shares: [f64; 2],
    /// The size of the baseline. `None` where a share of it means nothing.
    pub scale: Option<f64>,
    /// Whether a healthy parent's gain takes the place of `shares`.
    pub keeps_parent_strength: bool,
    /// Whether only healthy forms of the parent's own effects are expected.
    pub is_taming: bool,
    /// Whether a player follows fixed input or a planned route, which either reaches its goal or does not.
    pub is_scripted: bool,
    /// For confirming, beside whatever search leaves over.
    pub finishing_trial_count: u64,
    /// Of a playout that does not end early.
    pub max_secs: f64,
}

/// How the results relate to the mechanic that the designer gave.
pub(super) enum Relation {
    None,
    /// They share its effect or its trigger.
    Similar(Traits),
    /// They change what it changes.
    Tamed,
    /// It has locked lines, so they are all of it and one more effect.
    Extended(Arc<Mechanic>),
}

pub(super) struct Composition {
    pub health: Health,
    pub baseline: Baseline,
    pub taste: TasteModel,
    pub relation: Relation,
    /// In the objective's units, before any taste. `None` to look for the gentlest form with most of the gain.
    pub band: Option<[f64; 2]>,
    pub is_scripted: bool,
    pub seed_count: usize,
    finishing_trial_count: u64,
    seeds: Range<u64>,
    scale: Option<f64>,
    /// The gain of the part that every result shares.
    shared_gain: f64,
}

impl Composition {
    pub fn new(brief: &Brief, request: CompositionRequest) -> Self {
        let CompositionRequest {
            health,
            plain,
            roles,
            parent,
            shares,
            scale,
            keeps_parent_strength,
            is_taming,
            is_scripted,
            finishing_trial_count,
            max_secs,
        } = request;
        let (scope, scale) = (&brief.scope, scale.filter(|_| !is_scripted));
        let baseline = Baseline::new(&plain, &brief.hooks, roles, scope, &health.profile, max_secs);
        let (mut band, mut shared_gain) = (scale.map(|scale| shares.map(|share| share * scale)), 0.0);
        let relation = match &parent {
            None => Relation::None,
            Some(_) if is_taming => Relation::Tamed,
            Some(parent) if parent.mechanic.lines().iter().any(|line| line.locked) => {
                shared_gain = baseline.estimate_gain(parent).gain;
                band = band.map(|band| band.map(|gain| (gain - shared_gain).max(gain / 2.0)));
                Relation::Extended(parent.mechanic.clone())
            }
            Some(parent) => {
                let estimate = baseline.estimate_gain(parent);
                let is_healthy = parent.status == Status::Scored && health.list_flags(parent).is_empty();
                if keeps_parent_strength && is_healthy && estimate.shift_by(-2.0) > 0.0 {
                    band = band.map(|_| PARENT_BAND.map(|factor| factor * estimate.gain));
                }
                parent.mechanic.read_traits(scope).map_or(Relation::None, Relation::Similar)
            }
        };
        let (seeds, taste) = (brief.seeds.clone(), TasteModel::default());
        Self {
            health,
            baseline,
            taste,
            relation,
            band,
            is_scripted,
            seed_count: seeds.clone().count(),
            finishing_trial_count,
            seeds,
            scale,
            shared_gain,
        }
    }

    /// In the objective's units, for the effect `effect_key`. Tastes do not move a band that a parent has set.
    pub fn get_band(&self, effect_key: &str) -> Option<[f64; 2]> {
        let (band, scale) = self.band.zip(self.scale)?;
        Some(match self.relation {
            Relation::None => {
                self.taste.adjust_band(band.map(|gain| gain / scale), effect_key).map(|share| share * scale)
            }
            _ => band,
        })
    }

    /// Whether `gain` is within a tenth of the band of `mechanic`.
    pub fn is_on_target(&self, mechanic: &Mechanic, gain: f64) -> bool {
        let effect_key = mechanic.read_traits(&self.health.scope).map(|traits| traits.effect_key).unwrap_or_default();
        self.get_band(&effect_key)
            .is_none_or(|[low, high]| (0.9 * low..=1.1 * high).contains(&(gain - self.shared_gain)))
    }

    /// How many mechanics could be confirmed, if search ended with `spare_trial_count` trials left.
    pub fn count_affordable_finalists(&self, spare_trial_count: usize) -> usize {
        let noise = self.band.map_or(0.0, |[low, high]| self.baseline.deviation / ((low + high) / 2.0));
        let trials_each =
            TRIALS_PER_CONFIRMING_SEED * (CONFIRMING_ERROR_COUNT * noise).powi(2).max(MIN_CONFIRMING_SEED_COUNT);
        ((self.finishing_trial_count as f64 + spare_trial_count as f64) / trials_each) as usize
    }

    /// Above the middle of the band, since a gain that was picked for its size is smaller on fresh seeds. It is higher
    /// still where the budget could confirm few moderate gains, unless a parent's strength is to be kept.
    pub fn choose_target(&self, [low, high]: [f64; 2]) -> f64 {
        let share = match self.relation {
            Relation::Similar(_) => 0.5,
            _ if self.count_affordable_finalists(0) < MIN_AFFORDABLE_COUNT => 0.8,
            _ => 0.55,
        };
        low + (high - low) * share
    }

    pub fn get_first_seed_count(&self) -> usize {
        (self.seed_count / 16).max(4).min(self.seed_count)
    }

    pub fn get_seeds(&self) -> Range<u64> {
        self.seeds.clone()
    }

    pub fn create_job(&self, mechanic: Mechanic, seed_count: usize) -> Job {
        Job::new(mechanic, self.get_seeds().take(seed_count))
    }

    /// `None` if the scope refuses it, or the designer has.
    pub fn build_mechanic(&self, design: &Design, level_index: usize) -> Option<Mechanic> {
        let (scope, mut mechanic) = (&self.health.scope, design.build_mechanic(level_index, &self.health.scope)?);
        if let Relation::Extended(parent) = &self.relation {
            mechanic = parent.combined_with(&mechanic).simplified(scope);
        }
        Some(mechanic).filter(|mechanic| !self.taste.excludes(mechanic, scope))
    }

    /// Without the gain that every result shares.
    pub fn estimate_gain(&self, evidence: &Evidence) -> Estimate {
        let estimate = self.baseline.estimate_gain(evidence);
        Estimate { gain: estimate.gain - self.shared_gain, ..estimate }
    }

    /// What to add to the appeal of an idea with `traits` for being near the parent. `None` if it is too far from it.
    pub fn score_relation(&self, traits: &Traits) -> Option<f64> {
        let Relation::Similar(parent) = &self.relation else { return Some(0.0) };
        let is_shaped =
            |traits: &Traits| traits.trigger != TriggerKind::Always || traits.has_duration || traits.is_stacked;
        let has_same_effect = traits.effect_key == parent.effect_key;
        let has_same_shape = (traits.trigger, traits.has_duration, traits.is_stacked)
            == (parent.trigger, parent.has_duration, parent.is_stacked);
        let keeps_limits = (is_shaped(traits) || !is_shaped(parent)) && (traits.has_duration || !parent.has_duration);
        let has_same_cost = traits.second_effect_name.is_some() == parent.second_effect_name.is_some();
        (has_same_shape || has_same_effect && keeps_limits)
            .then(|| 1.5 * f64::from(has_same_effect) + 2.0 * f64::from(has_same_shape) + f64::from(has_same_cost))
    }
}
