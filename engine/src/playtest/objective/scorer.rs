//! Evaluates an objective on a sample of trials, and compares two samples on the same seeds.

use std::borrow::Borrow;

use rand::{RngExt, SeedableRng};

use super::formula::{Binary, Formula};
use super::parser::{Column, Parser, create_distance};
use super::{Direction, Goal, Objective, Part, Target};
use crate::game::Random;
use crate::mechanic::Name;
use crate::playtest::{Protocol, Trial, stats};
use crate::{Problem, Result};

/// A bootstrap draws enough resamples for this many to fall in each tail.
const TAIL_RESAMPLE_COUNT: f64 = 10.0;
const MIN_RESAMPLE_COUNT: f64 = 2_000.0;

/// An objective, compiled.
#[derive(Clone)]
pub struct Scorer {
    pub objective: Objective,
    players: Vec<Name>,
    playout_secs: f64,
    columns: Vec<Column>,
    /// How many of `columns`, from the first, the score reads.
    scored_column_count: usize,
    score: Formula,
    /// For each goal.
    subjects: Vec<Formula>,
    requires: Vec<Formula>,
}

/// The metrics that an objective reads, from some trials.
#[derive(Clone, Default)]
pub struct Sample {
    /// Each has the same number of values for each trial, in the order of the trials.
    columns: Vec<Vec<f64>>,
    trial_count: usize,
}

impl Sample {
    fn select_trials(&self, indices: impl Iterator<Item = usize> + Clone) -> Self {
        let select = |column: &Vec<f64>| {
            let width = column.len() / self.trial_count;
            indices.clone().flat_map(|index| &column[index * width..][..width]).copied().collect()
        };
        Self { columns: self.columns.iter().map(select).collect(), trial_count: indices.count() }
    }
}

impl Scorer {
    /// # Errors
    /// If a goal or a requirement is not an expression over the metrics of the `protocol`'s players.
    pub fn new(objective: &Objective, protocol: &Protocol) -> Result<Self> {
        let players: Vec<Name> = protocol.players.iter().map(|(name, _)| name.clone()).collect();
        let mut columns = vec![];
        let mut parser = Parser { players: &players, columns: &mut columns, compares_means: false };
        let (mut subjects, mut terms) = (vec![], vec![]);
        for (goal, weight) in &objective.goals {
            let subject = parser.parse_text(goal.subject()).map_err(|problem| objective.blame(Part::Goals, problem))?;
            let subject = subject.formula.take_mean();
            let (measure, direction) = match goal {
                Goal::Maximise(_) => (subject.clone(), Direction::Higher),
                Goal::Minimise(_) => (subject.clone(), Direction::Lower),
                Goal::Aim(_, range) => {
                    let [low, high] = range.map(Formula::Constant);
                    (create_distance(subject.clone(), low, high), Direction::Lower)
                }
            };
            let factor = Formula::Constant(weight * direction.sign() * objective.direction().sign());
            terms.push(Formula::combine(Binary::Multiply, factor, measure));
            subjects.push(subject);
        }
        let score = terms.into_iter().reduce(|sum, term| Formula::combine(Binary::Add, sum, term));
        let (scored_column_count, mut requires) = (parser.columns.len(), vec![]);
        parser.compares_means = true;
        for (index, text) in objective.requires.iter().enumerate() {
            let blame = |problem| objective.blame(Part::Requirement(index), problem);
            let term = parser.parse_text(text).map_err(blame)?;
            if !term.is_condition {
                let problem = Problem::new("the result must be true or false");
                return Err(blame(problem.help("write it like `mean(survival) > 10`")));
            }
            requires.push(term.formula);
        }
        Ok(Self {
            objective: objective.clone(),
            players,
            playout_secs: protocol.scenario.seconds,
            columns,
            scored_column_count,
            score: score.unwrap_or(Formula::Constant(0.0)),
            subjects,
            requires,
        })
    }

    /// The metrics that the score is made from.
    pub fn metrics(&self) -> impl Iterator<Item = &Name> {
        self.columns[..self.scored_column_count].iter().map(|column| &column.metric)
    }

    /// Whether the score sets one player against another.
    pub(crate) fn compares_players(&self) -> bool {
        let mut players = self.columns[..self.scored_column_count].iter().filter_map(|column| column.player);
        players.next().is_some_and(|first| players.any(|other| other != first))
    }

    /// Fails if the score or a requirement names a metric that is not one of `metrics`.
    pub(super) fn check_metrics(&self, metrics: &[Name]) -> Result<()> {
        let Some(index) = self.columns.iter().position(|column| !metrics.contains(&column.metric)) else {
            return Ok(());
        };
        let Column { player, metric } = &self.columns[index];
        let requirement = self.objective.requires.iter().position(|text| text.contains(&**metric));
        let part = requirement.filter(|_| index >= self.scored_column_count).map_or(Part::Goals, Part::Requirement);
        let known = metrics.iter().chain(self.players.iter().filter(|_| player.is_none()));
        Err(self.objective.blame(part, Problem::unknown("metric", metric, known)))
    }

    /// Whether the score and the requirements need no other metric.
    pub(crate) fn reads_only(&self, metric: &str) -> bool {
        self.columns.iter().all(|column| *column.metric == *metric)
    }

    /// Whether the score of a sample is the mean of the scores of its trials.
    pub fn is_mean_of_trials(&self) -> bool {
        self.score.is_mean_of_trials()
    }

    /// Whether [`Self::estimate`] comes near the score.
    pub fn can_estimate(&self) -> bool {
        !self.score.needs_distribution() && !self.requires.iter().any(Formula::needs_distribution)
    }

    pub fn create_sample(&self, trials: &[impl Borrow<Trial>]) -> Sample {
        let mut sample = Sample { columns: vec![vec![]; self.columns.len()], trial_count: 0 };
        for trial in trials {
            self.add_trial(&mut sample, trial.borrow());
        }
        sample
    }

    pub(crate) fn add_trial(&self, sample: &mut Sample, Trial(outcomes): &Trial) {
        let playout_count = outcomes.len() / self.players.len();
        for (values, Column { player, metric }) in sample.columns.iter_mut().zip(&self.columns) {
            let outcomes = player.map_or(&outcomes[..], |player| &outcomes[player * playout_count..][..playout_count]);
            values.extend(outcomes.iter().map(|outcome| outcome.metrics.get(metric).unwrap_or(0.0)));
        }
        sample.trial_count += 1;
    }

    /// The score of one trial, as a sample of its own.
    pub fn score(&self, trial: &Trial) -> Result<f64> {
        self.score_sample(&self.create_sample(&[trial]))
    }

    /// # Errors
    /// If the result is not finite.
    pub fn score_sample(&self, sample: &Sample) -> Result<f64> {
        match self.score.evaluate(&sample.columns)[0] {
            score if score.abs() < 1e150 => Ok(score + 0.0),
            score => Err(self.objective.blame(
                Part::Goals,
                Problem::new(format!("the result is {score:e}")).help("guard divisions, as in `a / max(b, 1)`"),
            )),
        }
    }

    /// The value of each goal that aims at a range.
    pub fn measure_targets(&self, sample: &Sample) -> Vec<Target> {
        let measure = |((goal, _), subject): (&(Goal, f64), &Formula)| {
            let Goal::Aim(text, range) = goal else { return None };
            Some(Target::new(text, *range, subject.evaluate(&sample.columns)[0]))
        };
        self.objective.goals.iter().zip(&self.subjects).filter_map(measure).collect()
    }

    /// Whether `sample` meets every requirement.
    pub fn allows(&self, sample: &Sample) -> bool {
        self.requires.iter().all(|formula| formula.evaluate(&sample.columns) == [1.0])
    }

    /// The score, and whether it is allowed, from each player's mean of each metric.
    pub fn estimate(&self, get_mean: impl Fn(&str, &str) -> Option<f64>) -> Result<(f64, bool)> {
        let read_column = |Column { player, metric }: &Column| {
            let players = player.map_or(&self.players[..], |player| &self.players[player..=player]);
            players.iter().map(|player| get_mean(player, metric).unwrap_or(f64::NAN)).collect()
        };
        let sample = Sample { columns: self.columns.iter().map(read_column).collect(), trial_count: 1 };
        Ok((self.score_sample(&sample)?, self.allows(&sample)))
    }

    /// The gain of the first sample over the second, on the trials at `indices`.
    fn compute_gain(&self, samples: [&Sample; 2], indices: impl Iterator<Item = usize> + Clone) -> Result<f64> {
        let [score, baseline] = samples.map(|sample| self.score_sample(&sample.select_trials(indices.clone())));
        Ok(self.objective.direction().gain(score?, baseline?))
    }

    /// Each trial's part in the gain of the first sample over the second. Their mean is that gain, and their standard
    /// error is its own. Where the score is not a mean of trials, they are the jackknife's pseudo-values.
    pub(crate) fn compute_trial_gains(&self, samples: [&Sample; 2]) -> Result<Vec<f64>> {
        let count = samples[0].trial_count;
        if self.is_mean_of_trials() || count < 2 {
            return (0..count).map(|index| self.compute_gain(samples, index..index + 1)).collect();
        }
        let gain = self.compute_gain(samples, 0..count)?;
        // A ratio may have no value once its one non-zero divisor is left out.
        let compute_partial = |index| self.compute_gain(samples, (0..index).chain(index + 1..count)).unwrap_or(0.0);
        let partial_gains: Vec<f64> = (0..count).map(compute_partial).collect();
        let centre = stats::mean(&partial_gains);
        Ok(partial_gains.iter().map(|partial| gain + (count - 1) as f64 * (centre - partial)).collect())
    }

    /// The percentile interval of the gain over resamples of the paired trials. `None` if some have no finite score.
    pub(crate) fn bootstrap_gain(&self, samples: [&Sample; 2], alpha: f64) -> Option<[f64; 2]> {
        let (count, mut random) = (samples[0].trial_count, Random::seed_from_u64(0));
        let resample_count = (2.0 * TAIL_RESAMPLE_COUNT / alpha).max(MIN_RESAMPLE_COUNT) as usize;
        let mut gains = Vec::with_capacity(resample_count);
        for _ in 0..resample_count {
            let indices: Vec<usize> = (0..count).map(|_| random.random_range(0..count)).collect();
            gains.push(self.compute_gain(samples, indices.iter().copied()).ok()?);
        }
        gains.sort_by(f64::total_cmp);
        let tail_count = (resample_count as f64 * alpha / 2.0) as usize;
        Some([gains[tail_count], gains[resample_count - 1 - tail_count]])
    }

    /// The most that the score can change, for each share of the playouts that is replaced. It is infinite unless
    /// every metric in it is a condition or has known bounds.
    pub(crate) fn compute_score_range(&self) -> f64 {
        let get_range = |column: &Column| match &*column.metric {
            "won" | "lost" | "solved" | "gave_up" => 1.0,
            "survival" | "seconds" => self.playout_secs,
            _ => f64::INFINITY,
        };
        self.score.compute_range(&self.columns.iter().map(get_range).collect::<Vec<_>>())
    }
}
