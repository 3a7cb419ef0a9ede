//! How readily a player would understand a design, before any of its numbers are chosen.

use super::baseline::Baseline;
use super::design::Design;
use super::effect::{Effect, Persistence};
use super::triggers::MIN_GATED_FIRING_COUNT;
use crate::mechanic::{Name, Scope, Trigger, TriggerKind};
use crate::playtest::HookRole;

/// A third form of a clear effect comes before the first of an obscure one.
const EFFECT_PRIOR_SCALE: f64 = 2.0;
/// For a part that has no connection with the event that it is attached to.
const ARBITRARY_PENALTY: f64 = 1.5;
/// For a hook that involves the avatar or two entities, since a player watches those.
const SALIENCE_BONUS: f64 = 0.3;

fn get_trigger_prior(kind: TriggerKind) -> f64 {
    match kind {
        TriggerKind::Pickup => 1.0,
        TriggerKind::Chance | TriggerKind::Streak | TriggerKind::Every => 0.6,
        TriggerKind::Meter | TriggerKind::Charges | TriggerKind::Proximity => 0.3,
        TriggerKind::Always | TriggerKind::Threshold | TriggerKind::Cooldown => 0.2,
    }
}

/// The hooks of one game, as its player meets them.
pub(super) struct AppealModel<'a> {
    pub scope: &'a Scope,
    pub baseline: &'a Baseline,
}

impl AppealModel<'_> {
    pub fn score_design(&self, design: &Design) -> f64 {
        let (effect, trigger) = (&design.effect, &design.triggers[0].trigger);
        let shape_prior = match (effect.persistence, trigger) {
            (Persistence::Instant, Trigger::Always) => -1.2,
            (Persistence::Constant, _) => -3.0,
            _ => get_trigger_prior(trigger.get_kind()),
        };
        let cause_score = match trigger {
            Trigger::Pickup { source_hook, .. } => self.score_source(source_hook) + self.score_drop(source_hook),
            _ => self.score_hook(effect, trigger) + self.score_counter(effect, trigger),
        };
        EFFECT_PRIOR_SCALE * effect.prior + shape_prior + cause_score
    }

    fn score_salience(&self, hook: &Name) -> f64 {
        let kinds = self.scope.hooks[hook].list_entity_kinds();
        let has_avatar = self.baseline.profile.avatar_kind.as_ref().is_some_and(|avatar| kinds.contains(&avatar));
        SALIENCE_BONUS * f64::from(has_avatar || kinds.len() > 1)
    }

    /// For a hook that drops a pickup, fills a meter or stores charges.
    fn score_source(&self, hook: &Name) -> f64 {
        let of_role = match self.baseline.get_role(hook) {
            HookRole::Earned => 0.0,
            HookRole::Ambient => -ARBITRARY_PENALTY / 2.0,
            HookRole::Mistake => -ARBITRARY_PENALTY,
        };
        of_role + self.score_salience(hook)
    }

    /// A pickup is expected to fall from something that was just destroyed.
    fn score_drop(&self, hook: &Name) -> f64 {
        let firing_count = self.baseline.get_firing_count(hook);
        let is_transient = |kind: &&Name| self.baseline.profile.is_transient(kind, firing_count, self.scope);
        if self.scope.hooks[hook].list_entity_kinds().iter().any(is_transient) {
            SALIENCE_BONUS
        } else {
            -ARBITRARY_PENALTY
        }
    }

    /// An event that the player has no part in may change its own entities, and is no cause for anything else.
    fn score_hook(&self, effect: &Effect, trigger: &Trigger) -> f64 {
        let is_rare = self.baseline.get_firing_count(&effect.hook) < MIN_GATED_FIRING_COUNT;
        let of_role = match (self.baseline.get_role(&effect.hook), trigger) {
            (HookRole::Earned, _) => 0.3,
            (HookRole::Mistake, Trigger::Always | Trigger::Condition(_)) => 0.0,
            (HookRole::Mistake, _) => -ARBITRARY_PENALTY,
            (HookRole::Ambient, _) if effect.is_local || is_rare => 0.0,
            (HookRole::Ambient, _) => -2.0 * ARBITRARY_PENALTY,
        };
        of_role + self.score_salience(&effect.hook)
    }

    /// For a trigger that counts the calls of a second hook.
    fn score_counter(&self, effect: &Effect, trigger: &Trigger) -> f64 {
        match trigger {
            Trigger::Streak { reset_hook, .. } => {
                match (self.baseline.get_role(&effect.hook), self.baseline.get_role(reset_hook)) {
                    (HookRole::Earned, HookRole::Mistake) => SALIENCE_BONUS,
                    (HookRole::Earned, HookRole::Earned) => 2.0 * (self.score_salience(reset_hook) - SALIENCE_BONUS),
                    _ => -2.0 * ARBITRARY_PENALTY,
                }
            }
            Trigger::Meter { charge_hook, .. } => self.score_source(charge_hook) - SALIENCE_BONUS,
            // A charge is spent on one entity or one area.
            Trigger::Charges { .. } if !effect.is_local => -2.0 * ARBITRARY_PENALTY,
            Trigger::Charges { charge_hook, .. } => self.score_source(charge_hook) - SALIENCE_BONUS,
            _ => 0.0,
        }
    }
}
