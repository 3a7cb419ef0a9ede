//! An effect on a trigger, as a ladder of mechanics from gentle to strong.

use std::rc::Rc;

use indexmap::IndexMap;

use super::effect::{Body, Effect, Persistence};
use super::triggers::{TriggerFamily, TriggerOption};
use crate::mechanic::{Expr, Line, Mechanic, Recipe, Scope, Stmt, Trigger, TriggerKind};

const DURATIONS_SECS: [f64; 10] = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0];
const IDEAL_DURATION_SECS: f64 = 4.0;
/// A shorter effect is over before a player can use it, unless playouts are short too.
const MIN_NOTICED_SECS: f64 = 1.0;
/// A timed effect that is on for more of a playout than this is no longer an event.
const MAX_UPTIME: f64 = 0.8;
/// How long the cost of an effect with no duration of its own lasts.
const COST_DURATION_SECS: f64 = 3.0;
const COST_AMOUNT: f64 = 0.4;
/// The natural logarithm of the ratio between the intensities of neighbouring levels.
const LEVEL_SPACING: f64 = 0.25;

/// One choice of all of a design's numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    option_index: usize,
    value: f64,
    duration_secs: Option<f64>,
    /// What its gain is assumed to be in proportion to.
    pub intensity: f64,
    /// How unlike a designer's own choice its numbers are.
    pub penalty: f64,
}

#[derive(Clone)]
pub(super) struct Design {
    pub effect: Rc<Effect>,
    pub triggers: Rc<TriggerFamily>,
    /// A timed effect that works against the objective.
    pub cost: Option<Rc<Effect>>,
    /// By rising intensity. There is at least one.
    pub levels: Rc<[Level]>,
}

/// Every combination of numbers for `effect` on `triggers`, in a playout of `playout_secs`.
fn list_levels(effect: &Effect, triggers: &[TriggerOption], playout_secs: f64, max_uptime: f64) -> Vec<Level> {
    let has_duration = matches!(effect.persistence, Persistence::Timed | Persistence::Temporary);
    let is_short = |secs: &f64| has_duration && *secs <= (0.6 * playout_secs).max(DURATIONS_SECS[0]);
    let durations: Vec<Option<f64>> =
        DURATIONS_SECS.into_iter().filter(is_short).map(Some).chain((!has_duration).then_some(None)).collect();
    let mut levels = vec![];
    for (option_index, option) in triggers.iter().enumerate() {
        // An event that a player meets a few times in a playout is the easiest to notice.
        let rarity_penalty = 0.25 * libm::log(option.rate * playout_secs / 4.0).abs();
        for duration_secs in &durations {
            let secs = duration_secs.unwrap_or(IDEAL_DURATION_SECS);
            let (exposure, uptime) = match effect.persistence {
                Persistence::Instant => (option.rate, 0.0),
                Persistence::Temporary => (option.rate * secs, 0.0),
                Persistence::Timed => (option.compute_uptime(secs), option.compute_uptime(secs)),
                Persistence::Stacked | Persistence::Constant => (1.0, 0.0),
            };
            let duration_penalty = 0.6 * libm::log(secs / IDEAL_DURATION_SECS).abs()
                + f64::from(secs < 1.5)
                + 3.0 * (uptime - 0.5).max(0.0);
            let is_gated = option.trigger != Trigger::Always;
            let shared_penalty = option.penalty + duration_penalty + if is_gated { rarity_penalty } else { 0.0 };
            levels.extend(effect.forms.iter().filter(|_| uptime <= max_uptime).map(|form| Level {
                option_index,
                value: form.value,
                duration_secs: *duration_secs,
                intensity: exposure * form.amount,
                penalty: shared_penalty + form.penalty,
            }));
        }
    }
    levels.retain(|level| level.intensity > 0.0);
    levels
}

/// The level with the least penalty in each interval of `spacing`, by rising intensity.
fn thin_levels(levels: Vec<Level>, spacing: f64) -> Vec<Level> {
    let mut best = IndexMap::<i64, Level>::new();
    for level in levels {
        let kept = best.entry((libm::log(level.intensity) / spacing).round() as i64).or_insert(level);
        if level.penalty < kept.penalty {
            *kept = level;
        }
    }
    best.sort_keys();
    best.into_values().collect()
}

impl Design {
    /// `None` if the two do not go together. A `is_dense` ladder keeps levels of nearly equal intensity.
    pub fn new(effect: &Rc<Effect>, triggers: &Rc<TriggerFamily>, playout_secs: f64, is_dense: bool) -> Option<Self> {
        let fits = match (effect.persistence, triggers[0].trigger.get_kind()) {
            (Persistence::Stacked | Persistence::Constant, kind) => kind == TriggerKind::Always,
            (Persistence::Timed | Persistence::Temporary, kind) => kind != TriggerKind::Charges,
            (Persistence::Instant, _) => true,
        };
        let spacing = if is_dense { LEVEL_SPACING / 2.0 } else { LEVEL_SPACING };
        let mut levels = fits.then(|| list_levels(effect, triggers, playout_secs, MAX_UPTIME))?;
        let min_secs = MIN_NOTICED_SECS.min(playout_secs / 10.0);
        levels.retain(|level| level.duration_secs.is_none_or(|secs| secs >= min_secs));
        Self::from_levels(effect, triggers, thin_levels(levels, spacing))
    }

    /// A ladder for finding out whether `effect` matters at all, on which it may be always on.
    pub fn create_probe(effect: &Rc<Effect>, triggers: &Rc<TriggerFamily>, playout_secs: f64) -> Option<Self> {
        Self::from_levels(
            effect,
            triggers,
            thin_levels(list_levels(effect, triggers, playout_secs, 1.0), LEVEL_SPACING),
        )
    }

    fn from_levels(effect: &Rc<Effect>, triggers: &Rc<TriggerFamily>, levels: Vec<Level>) -> Option<Self> {
        (!levels.is_empty()).then(|| Self {
            effect: effect.clone(),
            triggers: triggers.clone(),
            cost: None,
            levels: levels.into(),
        })
    }

    pub fn get_trigger_kind(&self) -> TriggerKind {
        self.triggers[0].trigger.get_kind()
    }

    /// The index of the level whose intensity is nearest to `intensity` in ratio.
    pub fn find_level(&self, intensity: f64) -> usize {
        let get_distance = |index: &usize| libm::log(self.levels[*index].intensity / intensity).abs();
        (0..self.levels.len()).min_by(|a, b| get_distance(a).total_cmp(&get_distance(b))).unwrap_or(0)
    }

    /// In canonical form. `None` if the scope refuses it.
    pub fn build_mechanic(&self, level_index: usize, scope: &Scope) -> Option<Mechanic> {
        let Level { option_index, value, duration_secs, .. } = self.levels[level_index];
        let Body { mut lines, other_handlers } = (self.effect.build_body)(value);
        let create_timed = |secs, body| Line::from(Stmt::Timed { seconds: Expr::Number(secs), body });
        let cost = self.cost.as_ref().and_then(|cost| {
            let get_distance = |amount: f64| (amount - COST_AMOUNT).abs();
            let form = cost.forms.iter().min_by(|a, b| get_distance(a.amount).total_cmp(&get_distance(b.amount)))?;
            (cost.build_body)(form.value).lines.into_iter().next()
        });
        match duration_secs {
            Some(secs) => lines = vec![create_timed(secs, lines.into_iter().chain(cost).collect())],
            None => lines.extend(cost.map(|line| create_timed(COST_DURATION_SECS, vec![line]))),
        }
        let trigger = self.triggers[option_index].trigger.clone();
        let mechanic =
            Recipe { other_handlers, ..Recipe::new(&self.effect.hook, trigger, lines) }.build_mechanic(scope);
        mechanic.check(scope).ok().map(|()| mechanic.simplified(scope))
    }
}
