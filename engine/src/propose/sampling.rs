//! Baselines that learn nothing from results.

use super::{Brief, Grower, Leaderboard, Proposer, singles};
use crate::playtest::{Evidence, Job};

pub(super) struct Sampling {
    jobs: Box<dyn Iterator<Item = Job>>,
    batch: usize,
    board: Leaderboard,
}

impl Sampling {
    /// Pixie's newcomers, and nothing else.
    pub fn random(brief: Brief) -> Self {
        let (mut random, evolution) = (brief.random(), brief.evolution);
        let count = if brief.trials.is_some() { usize::MAX } else { evolution.population * evolution.generations };
        let draw = move || {
            Job::new(
                Grower { scope: &brief.scope, random: &mut random }.pixie_mechanic(&brief.hooks, &evolution),
                [brief.seeds.start],
            )
        };
        Self {
            jobs: Box::new(std::iter::repeat_with(draw).take(count)),
            batch: evolution.population,
            board: Leaderboard::default(),
        }
    }

    pub fn exhaustive(brief: &Brief) -> Self {
        let seeds = brief.seeds.clone();
        let jobs =
            singles::all(&brief.scope, &brief.hooks).into_iter().map(move |mechanic| Job::new(mechanic, seeds.clone()));
        Self { jobs: Box::new(jobs), batch: 8, board: Leaderboard::default() }
    }
}

impl Proposer for Sampling {
    fn ask(&mut self) -> Vec<Job> {
        self.jobs.by_ref().take(self.batch).collect()
    }

    fn tell(&mut self, results: Vec<Evidence>) {
        results.iter().for_each(|evidence| self.board.enter(evidence));
    }

    fn reconsider(&mut self, results: Vec<Evidence>) {
        self.board = Leaderboard::default();
        self.tell(results);
    }

    fn leaders(&self, most: usize) -> Vec<Evidence> {
        self.board.leaders(most)
    }
}
