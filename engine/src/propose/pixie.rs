//! The search of Cook's "Pixie: Code-Level Mechanic Generation for Game Designers".

use std::sync::Arc;

use rand::RngExt;

use super::{Brief, Grower, Leaderboard, Proposer};
use crate::game::Random;
use crate::mechanic::Mechanic;
use crate::playtest::{Evidence, Job};

pub(super) struct Pixie {
    brief: Brief,
    random: Random,
    /// The last generation, best first.
    ranked: Vec<Arc<Mechanic>>,
    generation: usize,
    board: Leaderboard,
}

impl Pixie {
    pub fn new(brief: Brief) -> Self {
        Self { random: brief.random(), brief, ranked: vec![], generation: 0, board: Leaderboard::default() }
    }

    fn newcomer(&mut self) -> Arc<Mechanic> {
        Grower { scope: &self.brief.scope, random: &mut self.random }
            .pixie_mechanic(&self.brief.hooks, &self.brief.evolution)
            .into()
    }

    /// Regenerates one hook from a random line on.
    fn mutant(&mut self, parent: &Mechanic) -> Arc<Mechanic> {
        let mut child = parent.clone();
        let hook = self.random.random_range(0..child.handlers.len());
        let keep = self.random.random_range(0..child.handlers[hook].body.len().max(1));
        Grower { scope: &self.brief.scope, random: &mut self.random }.regrow(
            &mut child.handlers[hook],
            keep,
            &self.brief.evolution,
        );
        child.into()
    }
}

impl Proposer for Pixie {
    /// For each of the last generation in rank order: itself, two mutants of it and two newcomers.
    fn ask(&mut self) -> Vec<Job> {
        let size = self.brief.evolution.population;
        if self.brief.trials.is_none() && self.generation == self.brief.evolution.generations {
            return vec![];
        }
        self.generation += 1;
        let mut next = vec![];
        for elite in std::mem::take(&mut self.ranked).into_iter().take(size.div_ceil(5)) {
            next.extend([elite.clone(), self.mutant(&elite), self.mutant(&elite), self.newcomer(), self.newcomer()]);
        }
        next.resize_with(size, || self.newcomer());
        next.into_iter().map(|mechanic| Job::new(mechanic, [self.brief.seeds.start])).collect()
    }

    fn tell(&mut self, mut results: Vec<Evidence>) {
        results.iter().for_each(|evidence| self.board.enter(evidence));
        results.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        self.ranked = results.into_iter().map(|evidence| evidence.mechanic).collect();
    }

    fn reconsider(&mut self, results: Vec<Evidence>) {
        self.board = Leaderboard::default();
        self.tell(results);
    }

    fn leaders(&self, most: usize) -> Vec<Evidence> {
        self.board.leaders(most)
    }
}
