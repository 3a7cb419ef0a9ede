//! Checks that a player's novice, average and expert versions score in that order.

use std::sync::Arc;

use serde::Serialize;

use super::Project;
use crate::auto_player::PlayerGoal;
use crate::game::players::Skill;
use crate::game::{Player, Request};
use crate::mechanic::{Name, figure};
use crate::playtest::{Control, Pool, stats};
use crate::{Problem, Result};

const SEED_COUNT: u64 = 30;

/// A player that the manifest gives a `skill`.
#[derive(Clone, Debug)]
pub(super) struct SkilledPlayer {
    pub name: Name,
    /// Without the limits of its skill.
    pub base: Player,
    pub goal: PlayerGoal,
}

/// One player at each skill.
#[derive(Clone, Debug, Serialize)]
pub struct SkillLadder {
    pub player: Name,
    pub metric: Name,
    /// The metric's mean for the novice, the average player and the expert.
    pub means: [f64; 3],
    /// Whether each is better than the one before.
    pub is_ordered: bool,
}

impl SkillLadder {
    pub(super) fn create_warning(&self) -> Option<Problem> {
        let [novice, average, expert] = self.means.map(figure);
        let message = format!(
            "skill does not order `{}`: its {} is {novice} as a novice, {average} as an average player and {expert} as an expert",
            self.player, self.metric
        );
        (!self.is_ordered)
            .then(|| Problem::new(message).help("a goal that compares these skills would measure little but noise"))
    }
}

impl Project {
    /// Plays each player that has a `skill` at all three. Versions of one player are played once.
    pub(super) fn measure_skill_ladders(&self) -> Result<Vec<SkillLadder>> {
        let mut ladders = vec![];
        for (index, SkilledPlayer { name, base, goal }) in self.skilled_players.iter().enumerate() {
            let is_repeat = self.skilled_players[..index].iter().any(|earlier| earlier.base == *base);
            let Some(protocol) = self.find_protocol_for(name).filter(|_| !is_repeat) else { continue };
            let pool = Pool::new(self.game(), None)?;
            let mut means = [0.0; 3];
            for (mean, skill) in means.iter_mut().zip(Skill::ALL) {
                let player = Arc::new(skill.apply_to(base.clone(), self.reflection.step_secs));
                let requests: Vec<Request> =
                    (1..=SEED_COUNT).map(|seed| protocol.request(&Arc::default(), &player, seed)).collect();
                let outcomes = pool.play(&requests, &Control::default())?;
                *mean = stats::mean(&outcomes.iter().map(|outcome| goal.measure(outcome)).collect::<Vec<_>>());
            }
            let is_ordered = means.windows(2).all(|pair| goal.get_sign() * (pair[1] - pair[0]) > 0.0);
            ladders.push(SkillLadder { player: name.clone(), metric: goal.get_metric().clone(), means, is_ordered });
        }
        Ok(ladders)
    }
}
