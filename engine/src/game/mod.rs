//! What Tinker asks of any game, whatever it is written in.

mod frame;
pub mod grid;
mod navigable;
mod outcome;
pub mod players;
mod profile;
mod reflect;
mod route;
mod search;
pub mod track;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use frame::{Bar, Color, Figure, Frame, Hud, Layer, Look, Object, Part, Picture, Rect, Replay, Sprite};
pub use navigable::{Body, Controls, Fate, Grain, Navigable, Saved};
pub use outcome::{Metrics, Outcome, Signs};
pub use players::{Attraction, Axes, Cue, Flashtest, Follow, Input, Planner, Player, Press, Steering};
pub use profile::{FieldRange, Profile};
pub use reflect::{Button, FieldInfo, Reflection};
pub use route::{Act, Route};
pub use search::{Offer, Searchable, StateId, Successors, key_hash};

use crate::Result;
use crate::mechanic::{Mechanic, Name};

/// A game that any thread can open its own copy of.
pub trait GameSource: Send + Sync {
    fn open(&self) -> Result<Box<dyn Game>>;

    /// Whether [`Game::play_batch`] is cheaper than playing each request alone, and can fail.
    fn verifies_batches(&self) -> bool {
        false
    }
}

/// Something that plays from a seed at a fixed step, under a change. It stays on the thread that opened it.
pub trait Game {
    /// Plays one playout and records nothing. A fault is part of the outcome.
    fn play(&mut self, request: &Request) -> Outcome;

    /// Plays each of `requests`, in order.
    ///
    /// # Errors
    /// If the game cannot be kept running. That is no playout's own fault.
    fn play_batch(&mut self, requests: &mut dyn Iterator<Item = &Request>) -> Result<Vec<Outcome>> {
        Ok(requests.map(|request| self.play(request)).collect())
    }

    /// Plays the same playout as [`Game::play`], keeping one frame in every `stride` ticks.
    fn replay(&mut self, request: &Request, stride: u32) -> Replay;

    /// Plays a playout, and also returns what the game printed.
    fn play_aloud(&mut self, request: &Request) -> (Outcome, Vec<String>) {
        (self.play(request), vec![])
    }

    /// Samples the granted fields while it plays `requests`, if it can.
    fn observe_profile(&mut self, _requests: &[Request]) -> Profile {
        Profile::default()
    }

    /// Lets a person play in the game's own window, until they close it or `goes_on` returns false.
    fn perform(&mut self, _request: &Request, _goes_on: &dyn Fn() -> bool) -> Result<()> {
        Err(crate::Problem::new("this game cannot be played by hand"))
    }

    /// This game one tick at a time, if it can be driven that way.
    fn steppable(&mut self) -> Option<&mut dyn Steppable> {
        None
    }

    /// This game with snapshots, if the solver can play it in real time.
    fn navigable(&mut self) -> Option<&mut dyn Navigable> {
        None
    }

    /// This game one move at a time, if it is a puzzle.
    fn board(&mut self) -> Option<&mut dyn grid::Board> {
        None
    }
}

/// A game whose caller advances time.
pub trait Steppable {
    fn start(&mut self, request: &Request);

    /// Plays one tick, with `input` if the request's player is a person. False once the playout has ended.
    fn step(&mut self, input: Input) -> bool;

    fn frame(&self) -> Frame;

    /// The outcome so far.
    fn outcome(&self) -> Outcome;

    /// For a runner, how many sprints have yet to begin.
    fn sprints_waiting(&self) -> usize {
        0
    }

    /// Adds to a runner's track. Another must still be waiting, or the finish will have been laid.
    fn add_sprint(&mut self, _sprint: track::Sprint) {}
}

/// Everything that decides a playout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// Each with the tick before which it applies, in order.
    pub changes: Vec<(u32, Change)>,
    /// The text of the level to play, in a game that has them.
    pub level: Option<Arc<str>>,
    pub player: Arc<Player>,
    pub seed: u64,
    pub scenario: Scenario,
}

impl Request {
    /// A playout with `mechanic` installed from the start.
    pub fn new(mechanic: &Arc<Mechanic>, player: Arc<Player>, seed: u64, scenario: Scenario) -> Self {
        let install = (!mechanic.handlers.is_empty()).then(|| (0, Change { id: 0, mechanic: mechanic.clone() }));
        Self { changes: install.into_iter().collect(), level: None, player, seed, scenario }
    }
}

/// Installs a mechanic, in place of any with the same id. An empty one takes that away.
/// Mechanics that share a hook run in the order that they were installed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub id: u32,
    pub mechanic: Arc<Mechanic>,
}

/// How long a playout lasts, and the game's own functions to call around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub seconds: f64,
    pub before: Option<Name>,
    pub after: Option<Name>,
    /// Whether a script game stops once a mechanic has flooded it or made a number run away. Only search sets it.
    #[serde(skip)]
    pub ends_when_broken: bool,
}

impl Scenario {
    /// The longest playout.
    pub const MAX_SECONDS: f64 = 3_600.0;

    pub fn lasting(seconds: f64) -> Self {
        Self { seconds, before: None, after: None, ends_when_broken: false }
    }
}

/// A seed for one purpose, unrelated to the seeds for any other.
pub fn derive_seed(seed: u64, purpose: u64) -> u64 {
    use rand::{Rng, SeedableRng};
    Random::seed_from_u64(seed ^ Random::seed_from_u64(purpose).next_u64()).next_u64()
}

/// The generator behind all randomness. Its output is the same on every platform and in every `rand` release.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The seeds of a playout's three streams: the game's, the player's and the mechanics'.
pub(crate) fn stream_seeds(game_seed: u64, seed: u64) -> [u64; 3] {
    [(game_seed, 0), (seed, 1), (seed, 2)].map(|(seed, actor)| derive_seed(seed, actor))
}
