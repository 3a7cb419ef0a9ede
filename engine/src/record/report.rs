//! What decides a run, and what it found.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Candidate;
use crate::Problem;
use crate::mechanic::Mechanic;
use crate::playtest::{Direction, Objective, Strength, Target};
use crate::propose::{Edits, Method, Taste};

/// A run's number in its project, from 1.
pub type RunId = i64;

/// Something that the designer does to a run. It applies between two batches, and is stored with the run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Objective(Objective),
    /// With the mechanic's code.
    Advice(String, Taste),
    /// The relative gain of a mechanic that has had advice.
    Gain(String, f64),
}

/// What decides a run, beside the project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub seed: u64,
    /// Playouts in all, finishing included. The experiment's by default.
    pub budget: Option<u64>,
    pub method: Option<Method>,
    /// The designer's own mechanic: to grow from, or to gate enemies on.
    pub start: Option<Arc<Mechanic>>,
    /// In place of the experiment's, and of the strength of `start`.
    pub strength: Option<Strength>,
    /// Whether to look only for healthy forms of `start`.
    pub is_taming: bool,
    /// The text of a level to work on, and what may be done to it, in place of the experiment's.
    pub level: Option<String>,
    pub edits: Option<Edits>,
    /// How many edits to make, each the best after the last. 0 is the same as 1.
    pub steps: u32,
    /// Whether to list every edit, and not only those that gain.
    pub complete: bool,
    /// For a runner: a pace in place of the experiment's, and the seeds of the very levels to make.
    pub mix: Option<crate::propose::levels::Mix>,
    pub levels: Vec<u64>,
}

/// How far a run has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Searching,
    Simplifying,
    Confirming,
    Done,
}

impl Stage {
    pub fn label(self) -> &'static str {
        ["searching", "simplifying", "confirming", "done"][self as usize]
    }
}

/// One point of the fitness plot, in the objective's own units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub playouts: u64,
    pub best: f64,
    /// The id of the best, if anything has beaten the plain game.
    pub leader: Option<String>,
    /// Of the mechanics tried since the point before.
    pub median: f64,
    pub plain: f64,
}

/// The enemy paper's measures, over a run's enemies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub win_rate_with: f64,
    /// `reach` keeps only gates, so for it this is 0 by construction, and `audit` is the measurement.
    pub win_rate_without: f64,
    /// The mean share of cells in which two differ: of all cells, and of those that a player can get to.
    pub diversity: f64,
    pub touchable_diversity: f64,
    /// The mean share of cells in which one differs from the random shape that it came from.
    pub change: f64,
    /// Until they had been made and checked by the solver, before the audit.
    pub seconds: f64,
    /// `None` in a run of store format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<AuditTally>,
}

/// What the audit made of every shape that the solver called a gate, those that were then discarded included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AuditTally {
    pub checked: u64,
    /// How many of them the lesser player won after all.
    pub beaten: u64,
}

/// What an experiment proposes, as the manifest's `propose` names it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExperimentKind {
    Mechanics,
    Edits,
    Enemies,
    Levels,
}

/// A run so far, or in the end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub experiment: String,
    pub kind: Option<ExperimentKind>,
    /// In words.
    pub objective: String,
    /// How many of the designer's ratings and marks steered it.
    pub advice: usize,
    pub method: Method,
    /// For a search that fits its mechanics to one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strength: Option<Strength>,
    /// Whether it looked only for healthy forms of the one mechanic in `comparisons`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_taming: bool,
    pub seed: u64,
    pub stage: Stage,
    pub budget: u64,
    pub playouts: u64,
    pub ticks: u64,
    /// Different mechanics played.
    pub tried: u64,
    pub faults: u64,
    pub first_fault: Option<Problem>,
    /// How many broke a requirement.
    pub disallowed: u64,
    /// How many mechanics the objective failed on, and the first such failure.
    pub unscored: u64,
    pub objective_problem: Option<Problem>,
    pub direction: Direction,
    /// The plain game's score. Nothing for an unsolvable level.
    pub baseline: Option<f64>,
    /// Whether the scores are distances from targets.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_distance: bool,
    /// The plain game's value for each goal that aims at a range.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub baseline_targets: Vec<Target>,
    pub measures: Option<Measures>,
    /// The median times to generate a runner's sprint, and to prove it.
    pub sprint_seconds: Option<[f64; 2]>,
    /// Why nothing was found, or why something was left out.
    pub reason: Option<String>,
    /// The edits on which the solver gave up, in words.
    pub undecided: Vec<String>,
    /// In a complete list, the edits that leave no solution.
    pub unsolvable: Vec<String>,
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// The project's own mechanic files, on the same seeds.
    pub comparisons: Vec<Candidate>,
    pub history: Vec<Point>,
}

impl Report {
    /// What a column of its scores is called.
    pub fn get_score_label(&self) -> &'static str {
        crate::playtest::get_score_label(self.is_distance)
    }

    /// For a report of store format 1, which did not record its kind.
    pub(crate) fn infer_kind(&self) -> ExperimentKind {
        match self.method {
            Method::Exhaustive if self.ticks == 0 => ExperimentKind::Edits,
            Method::Grammar => ExperimentKind::Levels,
            method if Method::FOR_ENEMIES.contains(&method) => ExperimentKind::Enemies,
            _ => ExperimentKind::Mechanics,
        }
    }

    /// Gives its mechanics the names that the designer has chosen.
    pub fn apply_names(&mut self, opinions: &super::Opinions) {
        for candidate in self.candidates.iter_mut().chain(&mut self.comparisons) {
            candidate.apply_name(opinions);
        }
    }

    pub fn ids(&self) -> Vec<String> {
        self.candidates.iter().map(|candidate| candidate.id.clone()).collect()
    }

    /// "12 ideas confirmed", or how far it got.
    pub fn outcome(&self) -> String {
        match (self.stage, self.confirmed()) {
            (Stage::Done, count) if self.kind == Some(ExperimentKind::Edits) => {
                format!("{count} {}", if count == 1 { "edit gains" } else { "edits gain" })
            }
            (Stage::Done, count) if self.measures.is_some() => crate::counted(count, "audited gate"),
            (Stage::Done, count) if self.method == Method::Grammar => crate::counted(count, "proven level"),
            (Stage::Done, 1) => "1 idea confirmed".into(),
            (Stage::Done, count) => format!("{count} ideas confirmed"),
            _ => format!("unfinished, at {}%", self.playouts * 100 / self.budget.max(1)),
        }
    }

    pub fn confirmed(&self) -> usize {
        self.candidates.iter().filter(|candidate| candidate.confirmed).count()
    }
}
