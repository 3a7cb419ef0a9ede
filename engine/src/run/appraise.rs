//! What each edit to a level is worth under an experiment's objective.

use std::sync::mpsc::channel;

use crate::game::Outcome;
use crate::game::grid::{Edit, Level};
use crate::playtest::{
    Answer, Control, Goal, Interrupt, LENGTH, Pool, PuzzleSource, Scorer, Solution, Sweep, Target, Trial, Wanted,
};
use crate::project::Experiment;
use crate::propose::Edits;
use crate::{Problem, Result};

/// A level's solution and its score.
#[derive(Clone, Debug, PartialEq)]
pub struct Appraisal {
    pub solution: Solution,
    /// Nothing without a solution.
    pub score: Option<f64>,
    pub targets: Vec<Target>,
    /// Over the level as it is. Nothing unless both have a solution.
    pub gain: Option<f64>,
    /// Whether it meets the objective's requirements.
    pub allowed: bool,
    /// The score, with its sign such that more is better. It is minus infinity if there is none, or it is not allowed.
    pub merit: f64,
}

/// Scores a puzzle's level and its edits.
pub struct Appraiser<'a> {
    source: &'a PuzzleSource,
    level: &'a Level,
    scorer: Scorer,
    wanted: Wanted,
    sweep: Sweep<'a>,
    pub plain: Appraisal,
}

fn appraise(scorer: &Scorer, solution: Solution, plain: Option<f64>) -> Result<Appraisal> {
    let trial =
        solution.length().map(|_| Trial(vec![Outcome { metrics: solution.metrics.clone(), ..Outcome::default() }]));
    let sample = trial.map(|trial| scorer.create_sample(&[trial]));
    let score = sample.as_ref().map(|sample| scorer.score_sample(sample)).transpose()?;
    let (allowed, direction) =
        (sample.as_ref().is_none_or(|sample| scorer.allows(sample)), scorer.objective.direction());
    let gain = score.zip(plain).map(|(score, plain)| direction.gain(score, plain));
    Ok(Appraisal {
        solution,
        score,
        targets: sample.map(|sample| scorer.measure_targets(&sample)).unwrap_or_default(),
        gain,
        allowed,
        merit: score.filter(|_| allowed).map_or(f64::NEG_INFINITY, |score| score * direction.sign()),
    })
}

impl<'a> Appraiser<'a> {
    /// Solves the level itself. Unless the appraisal is to be `complete`, edits that cannot gain may be left out.
    pub fn new(
        source: &'a PuzzleSource,
        experiment: &Experiment,
        pool: &'a Pool,
        level: &'a Level,
        complete: bool,
        control: &'a Control,
    ) -> Result<Self, Interrupt> {
        let scorer = Scorer::new(&experiment.objective, &experiment.protocol)?;
        let wanted = match &experiment.objective.goals[..] {
            _ if !scorer.reads_only(LENGTH) => Wanted::Solutions,
            _ if complete || !experiment.objective.requires.is_empty() => Wanted::Lengths,
            [(Goal::Maximise(subject), 1.0)] if subject == LENGTH => Wanted::Longer,
            [(Goal::Minimise(subject), 1.0)] if subject == LENGTH => Wanted::Shorter,
            _ => Wanted::Lengths,
        };
        let sweep = Sweep::new(source, pool, level, wanted, control)?;
        let plain = appraise(&scorer, sweep.plain.clone(), None)?;
        Ok(Self { source, level, scorer, wanted, sweep, plain })
    }

    /// Those that leave a level which can be played.
    pub fn edits(&self, allowed: &Edits) -> Vec<Edit> {
        let mut edits = allowed.of(self.level, self.source.puzzle.legend());
        let is_counted = |tile| self.source.puzzle.legend().tile(tile).most.is_some();
        edits.retain(|edit| {
            !is_counted(edit.tile) && !is_counted(self.level[edit.cell])
                || self.source.puzzle.check(&self.level.with(*edit)).is_ok()
        });
        edits
    }

    /// Calls `found` on this thread as each edit is settled, in any order. An edit that was left out has no appraisal.
    pub fn sweep(
        &self,
        edits: &[Edit],
        found: &mut dyn FnMut(usize, Option<Appraisal>) -> Result<()>,
    ) -> Result<(), Interrupt> {
        if self.plain.solution.answer == Answer::GaveUp {
            return Err(self.source.gave_up().into());
        }
        let ((sender, results), sweep, wanted) = (channel(), &self.sweep, self.wanted);
        std::thread::scope(|threads| {
            let work =
                threads.spawn(move || sweep.run(edits, wanted, &|at, solution| sender.send((at, solution)).is_ok()));
            let heard = results.into_iter().try_for_each(|(at, solution)| {
                found(at, solution.map(|solution| appraise(&self.scorer, solution, self.plain.score)).transpose()?)
            });
            let swept = work.join().unwrap_or_else(|_| Err(Problem::new("the solver crashed").into()));
            heard.map_err(Interrupt::from).and(swept)
        })
    }
}
