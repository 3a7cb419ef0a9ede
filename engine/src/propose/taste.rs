//! What search learns from the designer's ratings and marks.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::mechanic::{EffectClass, Mechanic, Scope, Touch, Traits, TriggerKind, extends_to};

/// A feature's share of likes is pulled toward the overall share as if by this many more ratings.
const PRIOR_RATING_COUNT: f64 = 2.0;
/// What "too strong" multiplies the band of that effect by. "Too weak" divides by it.
const CORRECTION_FACTOR: f64 = 0.6;
/// The same for every other effect.
const SHARED_CORRECTION_FACTOR: f64 = 0.87;
/// A smaller change of weight is not worth reporting.
const MIN_REPORTED_WEIGHT: f64 = 0.15;

/// What the designer thinks of a mechanic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Taste {
    Like,
    #[default]
    Neutral,
    /// The idea is not proposed again, with any numbers.
    Dislike,
    /// Nothing that touches the same things is proposed.
    Never,
    TooStrong,
    TooWeak,
}

/// One property of an idea that a taste can depend on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Feature {
    Effect(String),
    Class(EffectClass),
    Trigger(TriggerKind),
    HasDuration(bool),
    IsStacked(bool),
    HasCost(bool),
}

impl Feature {
    fn list_all(traits: &Traits) -> [Self; 6] {
        [
            Self::Effect(traits.effect_key.clone()),
            Self::Class(traits.effect_class),
            Self::Trigger(traits.trigger),
            Self::HasDuration(traits.has_duration),
            Self::IsStacked(traits.is_stacked),
            Self::HasCost(traits.second_effect_name.is_some()),
        ]
    }

    /// `traits` must have it. `None` for the absence of something.
    fn describe(&self, traits: &Traits) -> Option<String> {
        Some(match self {
            Self::Effect(_) => format!("\"{}\"", traits.effect_name),
            Self::Class(class) => class.get_label().into(),
            Self::Trigger(trigger) => trigger.get_label().into(),
            Self::HasDuration(true) => "timed effects".into(),
            Self::IsStacked(true) => "effects that build up".into(),
            Self::HasCost(true) => "ideas with a cost".into(),
            _ => return None,
        })
    }
}

#[derive(Clone)]
struct RatedMechanic {
    mechanic: Mechanic,
    touches: BTreeSet<Touch>,
    traits: Option<Traits>,
    taste: Taste,
    relative_gain: Option<f64>,
}

impl RatedMechanic {
    /// `None` if the taste is about its strength alone.
    fn get_approval(&self) -> Option<bool> {
        match self.taste {
            Taste::Like => Some(true),
            Taste::Dislike | Taste::Never => Some(false),
            Taste::Neutral | Taste::TooStrong | Taste::TooWeak => None,
        }
    }
}

/// The designer's tastes, and the weight that they give to each feature of an idea.
#[derive(Clone, Default)]
pub struct TasteModel {
    /// By code.
    rated: IndexMap<String, RatedMechanic>,
}

impl TasteModel {
    pub fn set_taste(&mut self, mechanic: &Mechanic, taste: Taste, scope: &Scope) {
        let code = mechanic.to_string();
        let relative_gain = self.rated.get(&code).and_then(|old| old.relative_gain);
        let (touches, traits) = (mechanic.touches(), mechanic.read_traits(scope));
        self.rated.insert(code, RatedMechanic { mechanic: mechanic.clone(), touches, traits, taste, relative_gain });
    }

    /// For a mechanic that has a taste.
    pub(crate) fn set_relative_gain(&mut self, code: &str, relative_gain: f64) {
        if let Some(rated) = self.rated.get_mut(code) {
            rated.relative_gain = Some(relative_gain);
        }
    }

    pub(crate) fn count_rated(&self) -> usize {
        self.rated.len()
    }

    pub(crate) fn list_liked(&self) -> impl Iterator<Item = &Mechanic> {
        self.rated.values().filter(|rated| rated.taste == Taste::Like).map(|rated| &rated.mechanic)
    }

    /// Whether the designer has `taste` for a mechanic that touches some or all of `touches`.
    pub(super) fn covers(&self, touches: &BTreeSet<Touch>, taste: Taste) -> bool {
        self.rated.values().any(|rated| rated.taste == taste && extends_to(&rated.touches, touches))
    }

    /// Whether an idea with `traits` was rejected. One that the designer has also liked in another form was not.
    pub(super) fn rejects_idea(&self, traits: &Traits) -> bool {
        let has_taste = |taste| {
            let is_same = |known: &Traits| known.is_same_idea(traits);
            self.rated.values().any(|rated| rated.taste == taste && rated.traits.as_ref().is_some_and(is_same))
        };
        has_taste(Taste::Dislike) && !has_taste(Taste::Like)
    }

    /// Whether "never this" covers `mechanic`.
    pub(super) fn bans(&self, mechanic: &Mechanic) -> bool {
        self.covers(&mechanic.touches(), Taste::Never)
    }

    /// Whether `mechanic` must not be proposed.
    pub(crate) fn excludes(&self, mechanic: &Mechanic, scope: &Scope) -> bool {
        let is_refused = |rated: &RatedMechanic| !matches!(rated.taste, Taste::Like | Taste::Neutral);
        !self.rated.is_empty()
            && (self.rated.get(&mechanic.to_string()).is_some_and(is_refused)
                || self.bans(mechanic)
                || mechanic.read_traits(scope).is_some_and(|traits| self.rejects_idea(&traits)))
    }

    /// The log odds that a mechanic which passes `test` is liked, less those for any mechanic.
    fn compute_log_odds(&self, test: impl Fn(&RatedMechanic) -> bool) -> f64 {
        let (mut overall, mut matching) = ([0.0; 2], [0.0; 2]);
        for (rated, is_liked) in self.rated.values().filter_map(|rated| Some((rated, rated.get_approval()?))) {
            overall[usize::from(is_liked)] += 1.0;
            matching[usize::from(is_liked)] += f64::from(test(rated));
        }
        let base_share = (overall[1] + 1.0) / (overall[0] + overall[1] + 2.0);
        let share = (matching[1] + PRIOR_RATING_COUNT * base_share) / (matching[0] + matching[1] + PRIOR_RATING_COUNT);
        libm::log(share / (1.0 - share)) - libm::log(base_share / (1.0 - base_share))
    }

    fn compute_weight(&self, feature: &Feature) -> f64 {
        self.compute_log_odds(|rated| {
            rated.traits.as_ref().is_some_and(|traits| Feature::list_all(traits).contains(feature))
        })
    }

    /// Every feature that a rated mechanic has.
    pub(super) fn compute_weights(&self) -> Weights {
        let mut weights = IndexMap::new();
        for feature in self.rated.values().filter_map(|rated| rated.traits.as_ref()).flat_map(Feature::list_all) {
            weights.entry(feature).or_insert_with_key(|feature| self.compute_weight(feature));
        }
        Weights(weights)
    }

    /// `band`, in shares of the baseline, as the designer's tastes move it for the effect `effect_key`.
    pub(super) fn adjust_band(&self, [low, high]: [f64; 2], effect_key: &str) -> [f64; 2] {
        let middle = (low + high) / 2.0;
        let [gentle, strong] = [false, true].map(|is_strong| {
            self.compute_log_odds(|rated| rated.relative_gain.is_some_and(|gain| (gain > middle) == is_strong))
        });
        let band = match strong - gentle {
            1.5.. => [middle, high],
            ..-1.5 => [low, middle],
            _ => [low, high],
        };
        let correct = |rated: &RatedMechanic| {
            let is_same = rated.traits.as_ref().is_some_and(|traits| traits.effect_key == effect_key);
            let factor = if is_same { CORRECTION_FACTOR } else { SHARED_CORRECTION_FACTOR };
            match rated.taste {
                Taste::TooStrong => factor,
                Taste::TooWeak => 1.0 / factor,
                _ => 1.0,
            }
        };
        let factor = self.rated.values().map(correct).product::<f64>().clamp(0.25, 4.0);
        band.map(|share| share * factor)
    }

    /// What later searches do differently, now that the taste for the mechanic `code` is no longer as in `before`.
    /// `None` if it is the same.
    pub fn describe_change(&self, before: &Self, code: &str) -> Option<String> {
        let get_taste = |model: &Self| model.rated.get(code).map(|rated| rated.taste).unwrap_or_default();
        let traits = self.rated.get(code).or(before.rated.get(code))?.traits.as_ref()?;
        let describe_features = |sign: f64| {
            let is_moved = |feature: &&Feature| {
                sign * (self.compute_weight(feature) - before.compute_weight(feature)) > MIN_REPORTED_WEIGHT
            };
            let features = Feature::list_all(traits);
            let names: Vec<String> =
                features.iter().filter(is_moved).filter_map(|found| found.describe(traits)).collect();
            if names.is_empty() { format!("\"{}\"", traits.effect_name) } else { names.join(", ") }
        };
        let name = &traits.effect_name;
        Some(match get_taste(self) {
            taste if taste == get_taste(before) => return None,
            Taste::Like => format!("Search now leans toward: {}.", describe_features(1.0)),
            Taste::Never => "Ideas that change the same things are hidden, and will not be proposed.".into(),
            Taste::Dislike => {
                format!("This idea will not return. Search now leans away from: {}.", describe_features(-1.0))
            }
            Taste::TooStrong => format!("Search now aims lower for \"{name}\", and a little lower for the rest."),
            Taste::TooWeak => format!("Search now aims higher for \"{name}\", and a little higher for the rest."),
            Taste::Neutral => "This idea no longer steers search.".into(),
        })
    }
}

/// Positive for a feature that the designer likes.
#[derive(Default)]
pub(super) struct Weights(IndexMap<Feature, f64>);

impl Weights {
    pub fn get_weight(&self, feature: &Feature) -> f64 {
        self.0.get(feature).copied().unwrap_or(0.0)
    }

    pub fn score_traits(&self, traits: &Traits) -> f64 {
        if self.0.is_empty() { 0.0 } else { Feature::list_all(traits).iter().map(|found| self.get_weight(found)).sum() }
    }
}
