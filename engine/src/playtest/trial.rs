//! A trial is every playout that an experiment makes for one seed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::game::{Change, Outcome, Player, Request, Scenario, derive_seed};
use crate::mechanic::{Mechanic, Name};

/// How an experiment plays a candidate.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Protocol {
    pub players: Vec<(Name, Arc<Player>)>,
    /// For each player in a trial.
    pub playouts: u32,
    pub scenario: Scenario,
    /// The text of the level to play, in a game that has them. It is no part of a fingerprint.
    #[serde(skip)]
    pub level: Option<Arc<str>>,
    /// Mechanics that are part of the game, and so of the plain game too.
    pub enabled: Vec<Arc<Mechanic>>,
}

/// One way to play, as it differs from an experiment's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Take {
    pub mechanic: Arc<Mechanic>,
    pub level: Option<Arc<str>>,
    pub player: Option<Arc<Player>>,
    /// The playout lasts at least this long, for a route that needs more than the experiment's `seconds`.
    pub min_seconds: f64,
}

impl Take {
    pub fn of_level(level: &str, player: Player) -> Self {
        Self { mechanic: Arc::default(), level: Some(level.into()), player: Some(player.into()), min_seconds: 0.0 }
    }
}

/// The outcomes, player by player.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial(pub Vec<Outcome>);

impl Protocol {
    pub fn playouts_per_trial(&self) -> u64 {
        self.players.len() as u64 * u64::from(self.playouts)
    }

    /// The seeds of a trial's playouts. Every player gets the same ones, and the first is the trial's own.
    pub(crate) fn playout_seeds(&self, trial_seed: u64) -> impl Iterator<Item = u64> + use<> {
        (0..u64::from(self.playouts))
            .map(move |repeat| if repeat == 0 { trial_seed } else { derive_seed(trial_seed, 100 + repeat) })
    }

    pub fn requests(&self, mechanic: &Arc<Mechanic>, trial_seed: u64) -> impl Iterator<Item = Request> {
        self.players.iter().flat_map(move |(_, player)| {
            self.playout_seeds(trial_seed).map(|seed| self.request(mechanic, player, seed))
        })
    }

    pub fn request(&self, mechanic: &Arc<Mechanic>, player: &Arc<Player>, seed: u64) -> Request {
        // A mechanic that is already part of the game is not added a second time.
        let mechanic = &if self.enabled.contains(mechanic) { Arc::default() } else { mechanic.clone() };
        let mut request = Request::new(mechanic, player.clone(), seed, self.scenario.clone());
        let enabled = self.enabled.iter().zip(1..).map(|(mechanic, id)| (0, Change { id, mechanic: mechanic.clone() }));
        request.changes.splice(0..0, enabled);
        Request { level: self.level.clone(), ..request }
    }

    /// The playouts of one trial of a take.
    pub fn requests_of(&self, take: &Take, trial_seed: u64) -> Vec<Request> {
        let taken = |request: Request| Request {
            level: take.level.clone().or(request.level),
            player: take.player.clone().unwrap_or(request.player),
            scenario: Scenario { seconds: request.scenario.seconds.max(take.min_seconds), ..request.scenario.clone() },
            ..request
        };
        self.requests(&take.mechanic, trial_seed).map(taken).collect()
    }
}

impl Trial {
    pub fn fault(&self) -> Option<&Problem> {
        self.0.iter().find_map(|outcome| outcome.fault.as_ref())
    }

    pub(crate) fn went_like(&self, other: &Trial) -> bool {
        self.0.iter().map(|outcome| outcome.trace).eq(other.0.iter().map(|outcome| outcome.trace))
    }
}
