//! Orders designs by their appeal, the designer's taste, and how they differ from those that came before.

use super::design::Design;
use crate::mechanic::Traits;
use crate::propose::taste::{Feature, Weights};

/// What each earlier idea takes off an idea that shares this with it.
const SAME_EFFECT_PENALTY: f64 = 1.5;
const SAME_TRIGGER_PENALTY: f64 = 1.0;
const SAME_CLASS_PENALTY: f64 = 0.3;
const BOTH_COSTLY_PENALTY: f64 = 0.8;
const BOTH_STACKED_PENALTY: f64 = 0.8;
const TASTE_SCALE: f64 = 1.5;

/// A design that is worth fitting.
#[derive(Clone)]
pub(super) struct Proposal {
    pub design: Design,
    pub traits: Traits,
    /// The gain for each unit of intensity, from screening. It is positive.
    pub slope: f64,
    /// Its worth before any taste or comparison with others.
    pub appeal: f64,
}

impl Proposal {
    /// Zero for a design that has a natural level in the middle of `band`, and less the further it is from having one.
    pub fn score_reach(&self, band: Option<[f64; 2]>) -> f64 {
        let Some([low, high]) = band else { return 0.0 };
        let target = (low + high) / 2.0;
        let level = self.design.levels[self.design.find_level(target / self.slope)];
        let miss = libm::log(level.intensity * self.slope / target).abs();
        -0.4 * level.penalty - 3.0 * (miss - 0.15).max(0.0)
    }
}

pub(super) struct Ranking<'a> {
    pub weights: &'a Weights,
    /// Under 1 where the designer has asked for ideas that are alike.
    pub variety: f64,
}

impl Ranking<'_> {
    pub fn score_taste(&self, traits: &Traits) -> f64 {
        TASTE_SCALE * self.weights.score_traits(traits)
    }

    /// How much less `traits` is worth after `earlier`. A feature that the designer likes may repeat more freely.
    pub fn compute_repetition(&self, traits: &Traits, earlier: &[&Traits]) -> f64 {
        let count = |test: &dyn Fn(&Traits) -> bool| earlier.iter().filter(|other| test(other)).count() as f64;
        let get_leniency = |feature| libm::exp(-self.weights.get_weight(&feature).max(0.0));
        let (has_cost, class_leniency) =
            (traits.second_effect_name.is_some(), get_leniency(Feature::Class(traits.effect_class)));
        let of_effect = SAME_EFFECT_PENALTY * count(&|other| other.effect_key == traits.effect_key)
            + SAME_CLASS_PENALTY * count(&|other| other.effect_class == traits.effect_class);
        let of_trigger = SAME_TRIGGER_PENALTY
            * count(&|other| other.trigger == traits.trigger && other.is_stacked == traits.is_stacked);
        let of_cost = BOTH_COSTLY_PENALTY * count(&|other| has_cost && other.second_effect_name.is_some());
        let of_stack = BOTH_STACKED_PENALTY * count(&|other| traits.is_stacked && other.is_stacked);
        // The same effect on the same trigger, with or without a cost.
        let of_both = 2.0
            * count(&|other| {
                (&other.effect_key, other.trigger, other.is_stacked)
                    == (&traits.effect_key, traits.trigger, traits.is_stacked)
            });
        self.variety
            * (of_effect * class_leniency
                + of_trigger * get_leniency(Feature::Trigger(traits.trigger))
                + of_cost * get_leniency(Feature::HasCost(true))
                + of_stack * get_leniency(Feature::IsStacked(true)))
            + of_both
    }

    /// The indices of `items`, each time taking the one that is worth most after those already taken.
    pub fn order_by_variety(&self, items: &[(&Traits, f64)]) -> Vec<usize> {
        let (mut order, mut earlier) = (vec![], vec![]);
        while let Some((index, _)) = (0..items.len())
            .filter(|index| !order.contains(index))
            .map(|index| {
                (
                    index,
                    items[index].1 + self.score_taste(items[index].0)
                        - self.compute_repetition(items[index].0, &earlier),
                )
            })
            .max_by(|a, b| a.1.total_cmp(&b.1))
        {
            order.push(index);
            earlier.push(items[index].0);
        }
        order
    }
}
