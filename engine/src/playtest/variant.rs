//! Other players to try a mechanic with, in place of an experiment's own.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::Protocol;
use crate::game::players::Skill;
use crate::game::{Cue, Flashtest, Player, Random, Steering};
use crate::mechanic::Name;

/// The time between a random player's changes of input.
const RANDOM_CUE_SECS: f64 = 0.4;

/// What each of an experiment's players is replaced by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlayerVariant {
    #[default]
    Declared,
    /// With the limits of an average person added.
    Slower,
    /// With no delay, so that a change which only makes the declared player overshoot has no effect.
    Undelayed,
    Idle,
    Random,
}

impl PlayerVariant {
    pub const ALL: [Self; 5] = [Self::Declared, Self::Slower, Self::Undelayed, Self::Idle, Self::Random];
}

impl Player {
    /// Whether it chooses its input from what it sees.
    pub fn is_reactive(&self) -> bool {
        match self {
            Player::Steering(steering) => *steering != Steering::default(),
            Player::Script { .. } | Player::Auto(_) => true,
            _ => false,
        }
    }

    fn remove_delay(&self) -> Self {
        let mut player = self.clone();
        match &mut player {
            Player::Steering(Steering { delay_secs, .. }) | Player::Script { delay_secs, .. } => *delay_secs = 0.0,
            Player::Auto(auto) => auto.delay_secs = 0.0,
            _ => {}
        }
        player
    }

    /// Moves each axis, the pointer and one of `buttons` at random for `duration_secs`.
    pub(crate) fn create_random(buttons: &[Name], duration_secs: f64, jitter_secs: f64) -> Self {
        let mut random = Random::seed_from_u64(0);
        let create_cue = |index: usize| {
            let [x, y] = [(); 2].map(|()| Some(f64::from(random.random_range(-1..=1))));
            let press = buttons.get(index % buttons.len().max(1)).cloned();
            let pointer = Some([(index * 277 % 500 + 50) as f64, (index * 131 % 400 + 50) as f64]);
            Cue { at_secs: index as f64 * RANDOM_CUE_SECS, x, y, press, hold_secs: RANDOM_CUE_SECS * 0.7, pointer }
        };
        let cues = (0..(duration_secs / RANDOM_CUE_SECS) as usize).map(create_cue).collect();
        Player::Flashtest(Flashtest { cues, jitter_secs, game_seed: None })
    }
}

impl Protocol {
    /// `buttons` are the game's, for a random player to press.
    pub(crate) fn create_variant(&self, variant: PlayerVariant, buttons: &[Name]) -> Self {
        let replace = |player: &Arc<Player>| match variant {
            PlayerVariant::Declared => player.clone(),
            _ if !player.is_reactive() => player.clone(),
            // The length of a tick matters only to players that are not reactive.
            PlayerVariant::Slower => Skill::Average.apply_to(Player::clone(player), 1.0).into(),
            PlayerVariant::Undelayed => player.remove_delay().into(),
            PlayerVariant::Idle => Player::Person.into(),
            PlayerVariant::Random => {
                Player::create_random(buttons, self.scenario.seconds, RANDOM_CUE_SECS / 2.0).into()
            }
        };
        Self {
            players: self.players.iter().map(|(name, player)| (name.clone(), replace(player))).collect(),
            ..self.clone()
        }
    }
}
