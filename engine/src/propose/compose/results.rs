//! What a composing search has found so far, in the order that a designer sees it.

use super::composition::Relation;
use super::fit::{Fit, FitState};
use super::screen::{Finding, Screen};
use super::{Composer, MECHANIC_QUOTA, SIDE_QUOTA, is_tweak_fit, plays_alike};
use crate::counted;
use crate::mechanic::Traits;
use crate::playtest::Evidence;

impl Composer {
    /// Up to `most` that play differently: mechanics, then tweaks, then unfinished fits and broken probes.
    pub(super) fn list_leaders(&self, most: usize) -> Vec<Evidence> {
        let (mechanic_states, mut leaders) = ([FitState::OnTarget, FitState::OffTarget], vec![]);
        for state in mechanic_states {
            leaders.extend(self.rank_fits(state, false));
        }
        leaders.truncate(MECHANIC_QUOTA);
        leaders.extend(mechanic_states.into_iter().flat_map(|state| self.rank_fits(state, true)));
        leaders.extend(self.rank_fits(FitState::Running, false));
        let is_taming = matches!(self.composition.relation, Relation::Tamed);
        if leaders.is_empty() {
            let is_listed = |screen: &&Screen| screen.finding == Finding::Helps || !is_taming;
            leaders.extend(self.screens.iter().filter(is_listed).filter_map(|screen| screen.evidence.clone()));
        }
        let broken = self.screens.iter().filter_map(|screen| {
            screen.broken_evidence.as_ref().or(screen.evidence.as_ref().filter(|_| screen.is_fragile))
        });
        leaders.extend(broken.filter(|_| !is_taming).take(SIDE_QUOTA).cloned());
        let mut distinct: Vec<Evidence> = vec![];
        for leader in leaders {
            if distinct.len() < most && !distinct.iter().any(|earlier| plays_alike(earlier, &leader)) {
                distinct.push(leader);
            }
        }
        distinct
    }

    /// Why there are no more ideas than there are.
    pub(super) fn describe_shortfall(&self) -> String {
        if matches!(self.composition.relation, Relation::Tamed) {
            return "No healthy form of this mechanic was found that reaches the strength.".into();
        }
        let (helping_count, waiting_count) = (self.count_screens(Finding::Helps), self.count_screens(Finding::Waiting));
        let on_target = self.fits.iter().filter(|fit| fit.state == FitState::OnTarget && !is_tweak_fit(fit));
        let reaching: indexmap::IndexSet<&str> =
            on_target.map(|fit| fit.proposal.traits.effect_name.as_str()).collect();
        let names = if reaching.is_empty() {
            String::new()
        } else {
            format!(" ({})", Vec::from_iter(reaching.iter().copied()).join(", "))
        };
        let is_out_of_budget = waiting_count > 0
            || self.count_fits(FitState::OnTarget, false) >= self.choose_quota()
            || self.fits.iter().any(|fit| fit.state == FitState::Running);
        format!(
            "Of {} tried, {helping_count} moved the objective the right way, and {} reached the strength without breaking the game{names}. {}",
            counted(self.screens.len() - waiting_count, "effect"),
            reaching.len(),
            if is_out_of_budget {
                "The budget ran out first: try a larger one."
            } else {
                "Grant more in the scope, or ask for another strength."
            }
        )
    }

    /// The evidence of the fits in `state`, the best and most varied first.
    fn rank_fits(&self, state: FitState, is_tweak: bool) -> Vec<Evidence> {
        let is_listed = |fit: &&Fit| fit.state == state && is_tweak_fit(fit) == is_tweak;
        let results = self.fits.iter().filter(is_listed).filter_map(|fit| Some((fit, fit.get_result()?)));
        let results: Vec<_> = results.filter(|(_, (estimate, _))| estimate.shift_by(-1.0) > 0.0).collect();
        let best_gain = results.iter().map(|(_, (estimate, _))| estimate.gain).fold(0.0, f64::max);
        let gain_weight = if self.composition.band.is_some() && state == FitState::OnTarget { 0.0 } else { 10.0 };
        let items: Vec<(&Traits, f64)> = (results.iter())
            .map(|(fit, (estimate, _))| {
                (
                    &fit.proposal.traits,
                    fit.proposal.appeal - 0.4 * fit.get_penalty() + gain_weight * estimate.gain / best_gain,
                )
            })
            .collect();
        let order = self.pool.create_ranking(&self.composition).order_by_variety(&items);
        order.into_iter().map(|index| results[index].1.1.clone()).collect()
    }
}
