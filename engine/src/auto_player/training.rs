//! Chooses among strategies by successive halving on common seeds, and measures the winner on fresh ones.

use std::ops::Range;
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::description::describe_strategy;
use super::mutation::{list_recombinations, list_simplifications, mutate_numbers};
use super::portfolio::{THINK_SECS, remove_duplicates};
use super::{FILE_FORMAT, GameLayout, LearnedPlayer, PlayerGoal, PlayerScores};
use crate::game::players::{AutoPlayer, Strategy};
use crate::game::{Outcome, Player, Random, Request};
use crate::playtest::{Interrupt, stats};

/// Far from the seeds that runs and `tinker play` use.
const FIRST_SEED: u64 = 1 << 52;
/// Each stage has its own block of this many seeds.
const SEED_BLOCK: u64 = 1000;
const PORTFOLIO_SHARE: f64 = 0.4;
const TRAINING_ROUND_COUNT: u64 = 4;
/// Training ends after this many rounds in a row with the same leader: one of each sort.
const MAX_STALE_ROUNDS: u32 = 2;
/// The chance that a player which is no better than a baseline is said to beat it.
const BASELINE_ALPHA: f64 = 0.05;
const SECOND_LOOK_FACTOR: u64 = 4;
const MAX_RACE_SEEDS: u64 = 27;
/// A strategy is rejected if it leaves the arena in this share of playouts more than the baselines do.
const MAX_EXTRA_ESCAPE_SHARE: f64 = 0.3;
/// The share of its score that a strategy may give up by deciding at the usual rate.
const MAX_RELAXED_LOSS_SHARE: f64 = 0.1;
/// Among equal scores, winning and then lasting longer count this much.
const TIE_BREAK_WEIGHT: f64 = 1e-7;

/// Plays requests, in order.
pub(crate) type PlayBatch<'a> = &'a mut dyn FnMut(&[Request]) -> Result<Vec<Outcome>, Interrupt>;

pub(crate) struct Trainer<'a> {
    layout: &'a GameLayout,
    /// Each playout is this one, with another player and seed.
    template: Request,
    play_batch: PlayBatch<'a>,
    /// The playouts that choosing a strategy may take.
    budget: u64,
    portfolio: Vec<Strategy>,
    /// By a digest of the strategy, and the seed.
    outcomes: FxHashMap<(u64, u64), Outcome>,
    baseline_escape_share: f64,
    /// The share of a playout's length that the longer-lasting baseline plays.
    baseline_played_share: f64,
}

fn get_seeds(block: u64, count: u64) -> Range<u64> {
    FIRST_SEED + block * SEED_BLOCK..FIRST_SEED + block * SEED_BLOCK + count
}

fn get_escape_share(outcomes: &[Outcome]) -> f64 {
    outcomes.iter().filter(|outcome| outcome.signs.escapes > 0).count() as f64 / outcomes.len().max(1) as f64
}

/// Whether the mean of `differences` is above zero, by a one-sided t-test at the level `alpha`.
fn is_positive(differences: &[f64], alpha: f64) -> bool {
    stats::interval(differences, 2.0 * alpha).is_some_and(|[low, _]| low > 0.0)
}

impl<'a> Trainer<'a> {
    /// `suggestions` are tried beside the portfolio.
    pub fn new(
        layout: &'a GameLayout,
        template: Request,
        budget: u64,
        suggestions: Vec<Strategy>,
        play_batch: PlayBatch<'a>,
    ) -> Self {
        let mut portfolio = remove_duplicates([suggestions, layout.list_portfolio()].concat());
        portfolio.truncate((budget / 2) as usize);
        Self {
            layout,
            template,
            play_batch,
            budget,
            portfolio,
            outcomes: FxHashMap::default(),
            baseline_escape_share: 0.0,
            baseline_played_share: 1.0,
        }
    }

    /// Each strategy's outcomes on `seeds`. Nothing is played twice.
    fn play(&mut self, strategies: &[Strategy], seeds: Range<u64>) -> Result<Vec<Vec<Outcome>>, Interrupt> {
        let digests: Vec<u64> = strategies.iter().map(|strategy| crate::digest(&format!("{strategy:?}"))).collect();
        let mut missing = indexmap::IndexMap::new();
        for (strategy, &digest) in strategies.iter().zip(&digests) {
            let player = Arc::new(Player::Auto(AutoPlayer::new(strategy.clone())));
            for seed in seeds.clone().filter(|seed| !self.outcomes.contains_key(&(digest, *seed))) {
                missing.insert((digest, seed), Request { player: player.clone(), seed, ..self.template.clone() });
            }
        }
        let (keys, requests): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
        self.outcomes.extend(keys.into_iter().zip((self.play_batch)(&requests)?));
        Ok(digests
            .iter()
            .map(|digest| seeds.clone().map(|seed| self.outcomes[&(*digest, seed)].clone()).collect())
            .collect())
    }

    fn list_baselines(&self) -> [Strategy; 2] {
        let random = self.layout.create_random_strategy();
        [Strategy { think_secs: random.think_secs, ..Strategy::default() }, random]
    }

    fn count_first_seeds(&self, playouts: f64, strategy_count: usize) -> u64 {
        // Each later round of a race costs about two thirds of its first.
        let affordable = playouts / (2.5 * strategy_count as f64);
        // A game that is lost early is cheap to play, and one seed says little about it.
        (affordable.max(0.5 / self.baseline_played_share) as u64).clamp(1, 4)
    }

    /// The outcomes of the first round: for a player that only serves, and then for the rest of the portfolio that stays
    /// in the arena. Every metric is in them, so they can decide the goal.
    ///
    /// # Errors
    /// If the game fails with no input.
    pub fn survey_portfolio(&mut self) -> Result<Vec<Vec<Outcome>>, Interrupt> {
        let baselines = self.play(&self.list_baselines(), get_seeds(0, 4))?;
        if let Some(fault) = baselines[0].iter().find_map(|outcome| outcome.fault.clone()) {
            return Err(fault.into());
        }
        self.baseline_escape_share = get_escape_share(&baselines[0]).min(get_escape_share(&baselines[1]));
        let get_mean_secs = |outcomes: &Vec<Outcome>| {
            stats::mean(&Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.metrics.get("seconds"))))
        };
        self.baseline_played_share =
            baselines.iter().map(get_mean_secs).fold(0.0, f64::max) / self.template.scenario.seconds;
        let seed_count = self.count_first_seeds(self.budget as f64 * PORTFOLIO_SHARE, self.portfolio.len());
        let strategies = [vec![self.layout.create_strategy(vec![], vec![])], self.portfolio.clone()].concat();
        let mut outcomes = self.play(&strategies, get_seeds(0, seed_count))?;
        let passive = outcomes.remove(0);
        outcomes.retain(|outcomes| self.is_allowed(outcomes));
        Ok([vec![passive], outcomes].concat())
    }

    fn is_allowed(&self, outcomes: &[Outcome]) -> bool {
        outcomes.iter().all(|outcome| outcome.fault.is_none())
            && get_escape_share(outcomes) <= self.baseline_escape_share + MAX_EXTRA_ESCAPE_SHARE
    }

    fn compute_fitness(&self, goal: &PlayerGoal, outcomes: &[Outcome]) -> f64 {
        let get_fitness = |outcome: &Outcome| {
            let get_metric = |name| outcome.metrics.get(name).unwrap_or(0.0);
            let tie_break = get_metric("won") + get_metric("survival") / self.template.scenario.seconds;
            goal.get_sign() * goal.measure(outcome) + TIE_BREAK_WEIGHT * tie_break
        };
        if self.is_allowed(outcomes) {
            stats::mean(&outcomes.iter().map(get_fitness).collect::<Vec<_>>())
        } else {
            f64::NEG_INFINITY
        }
    }

    /// The last few of `strategies`, the best first. Of two that tie, the earlier stays ahead.
    fn race(
        &mut self,
        goal: &PlayerGoal,
        mut strategies: Vec<Strategy>,
        block: u64,
        playouts: f64,
    ) -> Result<Vec<Strategy>, Interrupt> {
        let mut seed_count = self.count_first_seeds(playouts, strategies.len());
        loop {
            let outcomes = self.play(&strategies, get_seeds(block, seed_count))?;
            let fitnesses = outcomes.iter().map(|outcomes| self.compute_fitness(goal, outcomes));
            let mut ranked: Vec<(f64, Strategy)> = fitnesses.zip(strategies).collect();
            ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
            strategies = ranked.into_iter().map(|(_, strategy)| strategy).collect();
            if strategies.len() <= 3 || seed_count >= MAX_RACE_SEEDS {
                strategies.truncate(3);
                return Ok(strategies);
            }
            strategies.truncate(strategies.len().div_ceil(3).max(3));
            seed_count = (seed_count * 2 + 1).min(MAX_RACE_SEEDS);
        }
    }

    /// Even rounds mostly try other rules, and odd rounds mostly other numbers.
    fn list_challengers(&self, leaders: &[Strategy], round: u64, count: usize, random: &mut Random) -> Vec<Strategy> {
        let mut recombinations: Vec<Strategy> =
            leaders.iter().take(2).flat_map(|leader| list_recombinations(leader, self.layout)).collect();
        recombinations.shuffle(random);
        recombinations.truncate(if round.is_multiple_of(2) { count * 3 / 4 } else { count / 4 });
        let mut challengers = [list_simplifications(&leaders[0]), leaders.to_vec(), recombinations].concat();
        for index in challengers.len()..count {
            let parent = if index % 3 == 0 { &leaders[index % 2 % leaders.len()] } else { &leaders[0] };
            challengers.push(mutate_numbers(parent, self.layout, random));
        }
        remove_duplicates(challengers)
    }

    /// The differences of `strategy` from each of `others` on `seeds`, where more is better.
    fn compare(
        &mut self,
        goal: &PlayerGoal,
        strategy: &Strategy,
        other: &Strategy,
        seeds: Range<u64>,
    ) -> Result<Vec<f64>, Interrupt> {
        let outcomes = self.play(&[strategy.clone(), other.clone()], seeds)?;
        let get_difference =
            |(own, other): (&Outcome, &Outcome)| goal.get_sign() * (goal.measure(own) - goal.measure(other));
        Ok(outcomes[0].iter().zip(&outcomes[1]).map(get_difference).collect())
    }

    /// Each decision costs time in an engine, so `strategy` keeps its quick rate only if that wins on `seeds`.
    fn relax_think_rate(
        &mut self,
        goal: &PlayerGoal,
        strategy: Strategy,
        seeds: Range<u64>,
    ) -> Result<Strategy, Interrupt> {
        let relaxed = Strategy { think_secs: THINK_SECS, ..strategy.clone() };
        let gain = stats::mean(&self.compare(goal, &strategy, &relaxed, seeds.clone())?);
        let outcomes = self.play(std::slice::from_ref(&relaxed), seeds)?.remove(0);
        let score = stats::mean(&outcomes.iter().map(|outcome| goal.measure(outcome)).collect::<Vec<_>>());
        let is_as_good = gain <= MAX_RELAXED_LOSS_SHARE * score.abs() && self.is_allowed(&outcomes);
        Ok(if is_as_good { relaxed } else { strategy })
    }

    /// # Errors
    /// If the game fails with no input, or playing is interrupted.
    pub fn train(&mut self, goal: &PlayerGoal) -> Result<LearnedPlayer, Interrupt> {
        self.survey_portfolio()?;
        let budget = self.budget as f64;
        let mut leaders = self.race(goal, self.portfolio.clone(), 0, budget * PORTFOLIO_SHARE)?;
        let portfolio_winner = leaders[0].clone();
        let round_playouts = budget * (1.0 - PORTFOLIO_SHARE) / TRAINING_ROUND_COUNT as f64;
        let random = &mut Random::seed_from_u64(0);
        let mut stale_count = 0;
        for round in 0..TRAINING_ROUND_COUNT {
            let challengers =
                self.list_challengers(&leaders, round, (round_playouts / 5.0).clamp(10.0, 90.0) as usize, random);
            let previous = std::mem::replace(&mut leaders, self.race(goal, challengers, 1 + round, round_playouts)?);
            stale_count = if previous[0] == leaders[0] { stale_count + 1 } else { 0 };
            if stale_count == MAX_STALE_ROUNDS {
                break;
            }
        }
        // Training can damage a good strategy, so its result must win on seeds of its own. A simpler one need only tie.
        let seed_count = (self.budget / 25).clamp(20, 48);
        let (trained, seeds) = (leaders.remove(0), get_seeds(1 + TRAINING_ROUND_COUNT, seed_count));
        let differences = self.compare(goal, &trained, &portfolio_winner, seeds.clone())?;
        let count_rules = |strategy: &Strategy| list_simplifications(strategy).len();
        let is_simpler = count_rules(&trained) < count_rules(&portfolio_winner) && stats::mean(&differences) >= 0.0;
        let [is_trained_allowed, is_winner_allowed] = [&trained, &portfolio_winner].map(|strategy| {
            self.play(std::slice::from_ref(strategy), seeds.clone()).map(|outcomes| self.is_allowed(&outcomes[0]))
        });
        let keeps_trained =
            is_trained_allowed? && (is_positive(&differences, 0.2) || is_simpler || !is_winner_allowed?);
        let strategy = self.relax_think_rate(goal, if keeps_trained { trained } else { portfolio_winner }, seeds)?;

        let [idle, random] = self.list_baselines();
        // A lead that is not yet clear gets a second look on more seeds, so each look has half of the error rate.
        let (mut seeds, mut beats_baselines) = (0..0, false);
        for look_seed_count in [seed_count, SECOND_LOOK_FACTOR * seed_count] {
            seeds = get_seeds(2 + TRAINING_ROUND_COUNT, look_seed_count);
            let differences = [
                self.compare(goal, &strategy, &idle, seeds.clone())?,
                self.compare(goal, &strategy, &random, seeds.clone())?,
            ];
            beats_baselines = differences.iter().all(|differences| is_positive(differences, BASELINE_ALPHA / 2.0));
            if beats_baselines || differences.iter().any(|differences| stats::mean(differences) <= 0.0) {
                break;
            }
        }
        let seed_count = seeds.end - seeds.start;
        let outcomes = self.play(&[strategy.clone(), idle, random], seeds)?;
        let get_mean = |index: usize| {
            let values: Vec<f64> = outcomes[index].iter().map(|outcome| goal.measure(outcome)).collect();
            crate::mechanic::significant(stats::mean(&values), 4)
        };
        Ok(LearnedPlayer {
            format: FILE_FORMAT,
            description: describe_strategy(&strategy, &self.layout.buttons),
            goal: goal.clone(),
            scores: PlayerScores {
                player: get_mean(0),
                idle: get_mean(1),
                random: get_mean(2),
                seed_count: seed_count as u32,
                beats_baselines,
            },
            strategy,
        })
    }
}
