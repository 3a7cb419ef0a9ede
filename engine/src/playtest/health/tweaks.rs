//! Recognises a mechanic that amounts to a new value for one of the game's numbers.

use super::{Health, get_metric};
use crate::game::Metrics;
use crate::mechanic::{Operation, SideEffect};
use crate::playtest::Evidence;

/// A number that takes this many steps to reach its limit builds up in play.
const MIN_STEP_COUNT: usize = 4;
/// A timed effect that is renewed this often within its duration is always on.
const MAX_RENEWAL_COUNT: f64 = 1.5;

impl Health {
    pub(super) fn is_tweak(&self, evidence: &Evidence) -> bool {
        let effects = evidence.mechanic.list_side_effects(&self.scope);
        let is_undone = |effect: &SideEffect| {
            effects.iter().any(|other| other.line_index != effect.line_index && other.get_path() == effect.get_path())
        };
        !effects.is_empty() && effects.iter().all(|effect| !is_undone(effect) && self.is_constant(effect, evidence))
    }

    /// Whether its target takes a new value at once, and keeps it.
    fn is_constant(&self, effect: &SideEffect, evidence: &Evidence) -> bool {
        let Some(field) = effect.field else { return false };
        let fired = Metrics::fired(&effect.hook);
        let [firing_count, plain_firing_count] = evidence.compare(|outcome| get_metric(outcome, &fired));
        let range = self.profile.get_range(&effect.get_path(), field);
        if let Some(duration_secs) = effect.duration_secs {
            let [seconds, _] = evidence.compare(|outcome| get_metric(outcome, "seconds"));
            return !effect.is_guarded
                && !field.is_volatile
                && firing_count * duration_secs > MAX_RENEWAL_COUNT * seconds;
        } else if effect.is_on_argument && self.profile.is_transient(&effect.kind, plain_firing_count, &self.scope) {
            // Each entity is changed once, so only a trigger makes one differ from another.
            return !effect.is_guarded && !matches!(effect.operation, Operation::Turn | Operation::Replace);
        } else if field.is_volatile || range.change_share > 0.0 && matches!(effect.operation, Operation::Add(_)) {
            return false;
        }
        let values =
            std::iter::successors(Some(range.typical), |value| effect.apply_to(*value).filter(|next| next != value));
        match effect.operation {
            Operation::Set(_) | Operation::Switch(_) => true,
            Operation::Scale(..0.0) => false,
            Operation::Scale(_) | Operation::Add(_) => {
                firing_count <= 1.0 || values.take(MIN_STEP_COUNT + 1).count() <= MIN_STEP_COUNT
            }
            _ => false,
        }
    }
}
