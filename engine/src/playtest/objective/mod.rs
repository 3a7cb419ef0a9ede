//! Objectives: expressions over the metrics of a candidate's playouts.

mod formula;
mod parser;
mod scorer;

use serde::{Deserialize, Serialize};

pub use scorer::{Sample, Scorer};

use super::Protocol;
use crate::mechanic::{Name, figure};
use crate::{Location, Problem, Result};

/// Which way is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    #[default]
    Higher,
    Lower,
}

impl Direction {
    /// How much better `score` is than `plain`. It is never -0.
    pub(crate) fn gain(self, score: f64, plain: f64) -> f64 {
        (score - plain) * self.sign() + 0.0
    }

    /// What to multiply a change of score by, so that positive is better.
    pub fn sign(self) -> f64 {
        if self == Direction::Higher { 1.0 } else { -1.0 }
    }
}

/// One thing wanted. Each holds a metric's name, or any expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    Maximise(String),
    Minimise(String),
    Aim(String, [f64; 2]),
}

impl Goal {
    pub fn subject(&self) -> &str {
        let (Goal::Maximise(subject) | Goal::Minimise(subject) | Goal::Aim(subject, _)) = self;
        subject
    }
}

/// Weighted goals over the metrics of a candidate's playouts, and requirements on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objective {
    /// Each with its weight.
    pub goals: Vec<(Goal, f64)>,
    /// Conditions on all of a candidate's playouts together.
    pub requires: Vec<String>,
    /// Where it is written, for problems to point at.
    #[serde(skip)]
    pub location: Option<Location>,
    /// The same for each requirement.
    #[serde(skip)]
    pub require_locations: Vec<Location>,
}

impl Objective {
    pub const FUNCTIONS: [&str; 15] = [
        "mean", "median", "sum", "sd", "min", "max", "gap", "outside", "abs", "sqrt", "ln", "exp", "floor", "ceiling",
        "round",
    ];

    pub fn of(goal: Goal) -> Self {
        Self { goals: vec![(goal, 1.0)], requires: vec![], location: None, require_locations: vec![] }
    }

    /// Scores keep their natural sign where they can, so a lone goal to minimise has lower scores better.
    pub fn direction(&self) -> Direction {
        if self.is_distance() || matches!(self.goals[..], [(Goal::Minimise(_), 1.0)]) {
            Direction::Lower
        } else {
            Direction::Higher
        }
    }

    /// Whether every goal aims at a range, so that the score is the distance from those targets.
    pub fn is_distance(&self) -> bool {
        self.goals.iter().all(|(goal, _)| matches!(goal, Goal::Aim(..)))
    }

    /// What a column of its scores is called.
    pub fn get_score_label(&self) -> &'static str {
        get_score_label(self.is_distance())
    }

    /// What follows a subject: "scores 12", or "is 3 from the target".
    pub fn describe_score(&self, score: f64) -> String {
        match self.is_distance() {
            true if score == 0.0 => "is on target".into(),
            true => format!("is {} from the target", figure(score)),
            false => format!("scores {}", figure(score)),
        }
    }

    /// "Maximise score"
    pub fn describe(&self) -> String {
        let goal = |(goal, weight): &(Goal, f64)| {
            let text = match goal {
                Goal::Maximise(subject) => format!("maximise {subject}"),
                Goal::Minimise(subject) => format!("minimise {subject}"),
                Goal::Aim(subject, [low, high]) => format!("minimise how far {subject} is outside {low} to {high}"),
            };
            if *weight == 1.0 { text } else { format!("{text} (weight {weight})") }
        };
        let requires = self.requires.iter().map(|condition| format!("require {condition}"));
        self.goals.iter().map(goal).chain(requires).collect::<Vec<_>>().join(", ")
    }

    /// Checks the syntax, and that every name is a player or one of `metrics`.
    pub fn check(&self, protocol: &Protocol, metrics: &[Name]) -> Result<()> {
        Scorer::new(self, protocol)?.check_metrics(metrics)
    }

    fn blame(&self, part: Part, mut problem: Problem) -> Problem {
        let (name, location) = match part {
            Part::Goals => ("the objective", self.location.as_ref()),
            Part::Requirement(at) => ("a requirement", self.require_locations.get(at)),
        };
        problem.message = format!("in {name}, {}", problem.message);
        location.cloned().into_iter().fold(problem, Problem::at)
    }
}

pub(crate) fn get_score_label(is_distance: bool) -> &'static str {
    if is_distance { "Distance" } else { "Score" }
}

#[derive(Clone, Copy)]
enum Part {
    Goals,
    Requirement(usize),
}

/// The measured value of a goal that aims at a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub goal: String,
    pub range: [f64; 2],
    pub value: f64,
    /// Zero inside `range`.
    pub distance: f64,
}

impl Target {
    fn new(goal: &str, range: [f64; 2], value: f64) -> Self {
        Self { goal: goal.into(), range, value, distance: (range[0] - value).max(value - range[1]).max(0.0) }
    }

    /// `None` if `targets` is empty.
    pub fn describe_all(targets: &[Target]) -> Option<String> {
        (!targets.is_empty()).then(|| Vec::from_iter(targets.iter().map(Target::to_string)).join("; "))
    }
}

/// "score is 111, 1 below 112 to 122"
impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { goal, range: [low, high], value, distance } = self;
        let relation = match distance {
            0.0 => "within".into(),
            _ => format!("{} {}", figure(*distance), if value < low { "below" } else { "above" }),
        };
        write!(formatter, "{goal} is {}, {relation} {low} to {high}", figure(*value))
    }
}
