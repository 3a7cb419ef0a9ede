//! Human limits on a player.

use serde::{Deserialize, Serialize};

use super::Player;

/// How well a person would play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Skill {
    Novice,
    Average,
    Expert,
}

impl Skill {
    /// From the weakest to the strongest.
    pub const ALL: [Skill; 3] = [Skill::Novice, Skill::Average, Skill::Expert];

    pub fn get_name(self) -> &'static str {
        match self {
            Skill::Novice => "novice",
            Skill::Average => "average",
            Skill::Expert => "expert",
        }
    }

    fn get_delay_secs(self) -> f64 {
        match self {
            Skill::Novice => 0.25,
            Skill::Average => 0.1,
            Skill::Expert => 0.0,
        }
    }

    /// The share of the time in which the player keeps its direction and presses nothing.
    fn get_lapse_share(self) -> f64 {
        match self {
            Skill::Novice => 0.3,
            Skill::Average => 0.1,
            Skill::Expert => 0.0,
        }
    }

    /// `player` with these limits added to its own. One that plays at fixed times mistimes its input instead.
    pub fn apply_to(self, mut player: Player, step_secs: f64) -> Player {
        let add_limits = |delay_secs: &mut f64, lapse: &mut f64| {
            *delay_secs += self.get_delay_secs();
            *lapse = self.get_lapse_share();
        };
        let jitter_secs = self.get_delay_secs() / 2.0;
        match &mut player {
            Player::Steering(steering) => add_limits(&mut steering.delay_secs, &mut steering.lapse),
            Player::Script { delay_secs, lapse, .. } => add_limits(delay_secs, lapse),
            Player::Auto(auto) => add_limits(&mut auto.delay_secs, &mut auto.lapse),
            Player::Flashtest(test) => test.jitter_secs += jitter_secs,
            Player::Planner(planner) => planner.jitter_ticks += (jitter_secs / step_secs).round() as u32,
            Player::Person | Player::Route(_) | Player::Solver | Player::Moves(_) => {}
        }
        player
    }
}
