//! Checks that each experiment's players do better than one who presses nothing.

use std::sync::Arc;

use super::{Experiment, Project};
use crate::game::{Outcome, Player};
use crate::mechanic::{Name, figure};
use crate::playtest::{Control, Pool, Scorer, stats};
use crate::{Problem, Result};

const SEED_COUNT: u64 = 12;
/// A player must differ from an idle one by this share, on one of the objective's metrics.
const MIN_LEAD_SHARE: f64 = 0.15;

impl Project {
    /// One warning for each player whose skill does not show in the first experiment that uses it.
    pub(super) fn list_idle_warnings(&self) -> Result<Vec<Problem>> {
        let (mut checked, mut warnings) = (Vec::<&Name>::new(), vec![]);
        let pool = std::cell::LazyCell::new(|| Pool::new(self.game(), None));
        for experiment in self.experiments.values().filter(|experiment| experiment.seeks_mechanics()) {
            // A steering player with no rules is idle, which is a mistake where there is something to steer.
            let is_judged = |player: &Player| {
                player.is_reactive() || matches!(player, Player::Steering(_)) && self.reflection.steered.is_some()
            };
            for (name, player) in experiment.protocol.players.iter().filter(|(_, player)| is_judged(player)) {
                if !checked.contains(&name) {
                    checked.push(name);
                    warnings.extend(compare_with_idle(experiment, name, player, pool.as_ref().map_err(Clone::clone)?)?);
                }
            }
        }
        Ok(warnings)
    }
}

fn compare_with_idle(
    experiment: &Experiment,
    name: &str,
    player: &Arc<Player>,
    pool: &Pool,
) -> Result<Option<Problem>> {
    let play = |player: &Arc<Player>| {
        let requests = (1..=SEED_COUNT).map(|seed| experiment.protocol.request(&Arc::default(), player, seed));
        pool.play(&Vec::from_iter(requests), &Control::default())
    };
    let (own, idle) = (play(player)?, play(&Player::Person.into())?);
    let compare = |metric: &Name| {
        let get_value = |outcome: &Outcome| outcome.metrics.get(metric).unwrap_or(0.0);
        (metric.clone(), [&own, &idle].map(|outcomes| stats::mean(&Vec::from_iter(outcomes.iter().map(get_value)))))
    };
    let means = Vec::from_iter(Scorer::new(&experiment.objective, &experiment.protocol)?.metrics().map(compare));
    // An objective may ask for less of a metric in order to make the game harder, so only these have a known direction.
    let has_lead = |(metric, [own, idle]): &(Name, [f64; 2])| {
        let lead = if ["score", "survival", "won"].contains(&&**metric) { own - idle } else { (own - idle).abs() };
        lead > MIN_LEAD_SHARE * own.abs().max(idle.abs())
    };
    let has_fault = own.iter().chain(&idle).any(|outcome| outcome.fault.is_some());
    let Some((metric, [own, idle])) = means.first().filter(|_| !has_fault && !means.iter().any(has_lead)) else {
        return Ok(None);
    };
    let (own, idle) = (figure(*own), figure(*idle));
    let message = format!("`{name}` does no better than an idle player: its {metric} is {own} against {idle}");
    Ok(Some(
        Problem::new(message).help("make mistakes cost something, or improve the player. Gains mean little until then"),
    ))
}
