//! Proposers suggest changes and learn from the results. They own no thread and no file.

mod archive;
mod compose;
mod edits;
pub mod enemies;
mod grow;
pub mod levels;
mod pixie;
pub mod prompts;
mod sampling;
mod singles;
mod taste;
mod vary;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

pub(crate) use archive::MAX_SEED_COUNT;
pub(crate) use compose::CompositionRequest;
pub use edits::Edits;
pub use grow::Grower;
pub use taste::{Taste, TasteModel};

use crate::game::{Random, derive_seed};
use crate::mechanic::{Mechanic, Name, Scope, Touch};
use crate::playtest::{Evidence, Flag, Job};
use crate::{Problem, Result};

pub(crate) trait Proposer {
    /// The next batch. It is empty when there is nothing more to try.
    fn ask(&mut self) -> Vec<Job>;

    /// The results of the last batch, in the order asked.
    fn tell(&mut self, results: Vec<Evidence>);

    /// The best mechanic so far for each set of touches, most worth finishing first.
    fn leaders(&self, most: usize) -> Vec<Evidence>;

    /// The objective has changed. These are all the results so far, scored anew. A composer is made again instead.
    fn reconsider(&mut self, _results: Vec<Evidence>) {}

    /// What the designer thinks. The published baselines take no advice.
    fn advise(&mut self, _taste: &TasteModel) {}

    /// Whether its leaders are composed from parts and in order of merit, so that they need no simplifying.
    fn is_composing(&self) -> bool {
        false
    }

    /// Whether it aims at a band of gains, so that a larger one is no better.
    fn has_band(&self) -> bool {
        false
    }

    /// How many of its leaders are worth confirming before search ends.
    fn count_settled_leaders(&self) -> usize {
        self.leaders(1).len()
    }

    /// Whether `gain` is what it aimed at for `mechanic`.
    fn is_on_target(&self, _mechanic: &Mechanic, _gain: f64) -> bool {
        true
    }

    /// The flags that other players raised on `mechanic` during search.
    fn list_probed_flags(&self, _mechanic: &Mechanic) -> Vec<Flag> {
        vec![]
    }

    /// Why it has no more ideas than it has.
    fn explain_shortfall(&self) -> Option<String> {
        None
    }
}

/// A way to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Composes mechanics of the strength that was asked for. With no limit, it keeps an archive of different ideas.
    #[default]
    Archive,
    /// The published algorithm.
    Pixie,
    /// Pixie's generator with no selection.
    Random,
    /// Every one-statement mechanic, each on many seeds.
    Exhaustive,
    /// For enemies: the paper's rule on what search can reach, and then many variations.
    Reach,
    /// The same rule on where a learner goes.
    Learned,
    /// A small network for each cell, trained on a learner's traces.
    Neural,
    /// Evolution that rewards only the able player's win.
    Genetic,
    /// Evolution that rewards the gap between the two players.
    #[serde(rename = "genetic-gap")]
    GeneticGap,
    /// For runner levels.
    Grammar,
}

impl Method {
    /// The first of each list is the default.
    pub const FOR_MECHANICS: [Method; 4] = [Method::Archive, Method::Pixie, Method::Random, Method::Exhaustive];
    pub(crate) const FOR_ENEMIES: [Method; 5] =
        [Method::Reach, Method::Learned, Method::Neural, Method::Genetic, Method::GeneticGap];

    pub fn all() -> impl Iterator<Item = Method> {
        Self::FOR_MECHANICS.into_iter().chain(Self::FOR_ENEMIES).chain([Method::Grammar])
    }

    pub fn name(self) -> &'static str {
        ["archive", "pixie", "random", "exhaustive", "reach", "learned", "neural", "genetic", "genetic-gap", "grammar"]
            [self as usize]
    }

    /// Of mechanics. `request` is for a search that aims at a strength.
    pub(crate) fn proposer(self, brief: Brief, request: Option<CompositionRequest>) -> Box<dyn Proposer> {
        match self {
            _ if let Some(request) = request => Box::new(compose::Composer::new(brief, request)),
            Method::Pixie => Box::new(pixie::Pixie::new(brief)),
            Method::Random => Box::new(sampling::Sampling::random(brief)),
            Method::Exhaustive => Box::new(sampling::Sampling::exhaustive(&brief)),
            _ => Box::new(archive::Archive::new(brief)),
        }
    }
}

impl std::str::FromStr for Method {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::all().find(|method| method.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Problem::unknown("method", name, Self::all().map(Method::name)))
    }
}

/// The settings of Pixie's algorithm. The defaults are the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evolution {
    pub population: usize,
    pub generations: usize,
    /// The fewest and the most lines in each hook.
    pub lines: [usize; 2],
    /// How deep calls and operators nest.
    pub depth: usize,
}

impl Default for Evolution {
    fn default() -> Self {
        Self { population: 20, generations: 10, lines: [2, 6], depth: 2 }
    }
}

/// What a proposer of mechanics works from.
#[derive(Clone)]
pub(crate) struct Brief {
    pub scope: Arc<Scope>,
    /// The hooks to write code for.
    pub hooks: Vec<Name>,
    /// The hooks that the plain game was seen to call.
    pub live_hooks: Vec<Name>,
    pub seed: u64,
    /// The trial seeds that search may use.
    pub seeds: Range<u64>,
    /// About how many trials search will get. Without it, `pixie` and `random` stop after their generations.
    pub trials: Option<u64>,
    pub evolution: Evolution,
    /// The designer's own mechanic, to grow from.
    pub start: Option<Arc<Mechanic>>,
}

impl Brief {
    fn random(&self) -> Random {
        Random::seed_from_u64(derive_seed(self.seed, 7))
    }
}

/// The fittest mechanic seen for each set of touches.
#[derive(Default)]
struct Leaderboard(IndexMap<BTreeSet<Touch>, Evidence>);

impl Leaderboard {
    fn enter(&mut self, evidence: &Evidence) {
        if evidence.fitness().is_finite() && !evidence.is_inert() {
            let best = self.0.entry(evidence.mechanic.touches()).or_insert_with(|| evidence.clone());
            if evidence.fitness() > best.fitness() {
                *best = evidence.clone();
            }
        }
    }

    fn leaders(&self, most: usize) -> Vec<Evidence> {
        let mut all: Vec<&Evidence> = self.0.values().collect();
        all.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        all.into_iter().take(most).cloned().collect()
    }
}
