//! What a candidate adds when it is a level, and how any candidate is shown.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Basis, Candidate, Verdict, signed};
use crate::Result;
use crate::game::grid::{Cell, Move};
use crate::game::track::Sprint;
use crate::game::{Outcome, Player, Route};
use crate::mechanic::{Mechanic, Scope, figure};
use crate::playtest::gate::{Rivals, Side};
use crate::playtest::{Direction, Scorer, Take, Trial};

/// What a candidate has if it is a level, and not a mechanic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Content {
    Edit(EditedLevel),
    Enemy(Enemy),
    Runner(RunnerLevel),
}

impl Content {
    pub fn noun(&self) -> &'static str {
        match self {
            Content::Edit(_) | Content::Runner(_) => "level",
            Content::Enemy(_) => "enemy",
        }
    }

    /// Its gain and its verdict under any objective.
    pub(super) fn judge(
        &self,
        score: f64,
        plain: Option<f64>,
        direction: Direction,
        allowed: bool,
    ) -> (Option<f64>, Verdict) {
        match self {
            Content::Edit(_) => {
                let gain = plain.map(|plain| direction.gain(score, plain));
                (gain, Verdict::exact(gain, allowed))
            }
            Content::Enemy(enemy) => (Some(direction.gain(score, 0.0)), enemy.verdict(allowed)),
            Content::Runner(level) => {
                (Some(direction.gain(score, 0.0)), Verdict::exact(None, allowed && level.completable))
            }
        }
    }
}

/// A puzzle's level after an edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditedLevel {
    /// Of the shortest solution, in moves.
    pub length: usize,
    /// Of the last edit.
    pub x: u16,
    pub y: u16,
    pub tile: String,
    pub from: Option<Cell>,
    /// Every edit, in words.
    pub edits: Vec<String>,
    /// Every cell that they changed.
    pub cells: Vec<Cell>,
    pub moves: Vec<Move>,
    /// The level that the run began with, and its solution if it has one.
    pub before: String,
    pub moves_before: Option<Vec<Move>>,
}

/// The candidate's code is the whole arena.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enemy {
    /// Rows of `W` for weak, `L` for lethal and `.` for empty.
    pub cells: Vec<String>,
    /// Of its top left cell.
    pub x: u16,
    pub y: u16,
    /// Of each player's most forgiving route under jitter, and 0 for a player who has none.
    pub win_rate_with: f64,
    pub win_rate_without: f64,
    pub slack: Option<u32>,
    pub is_gate: bool,
    pub audited: bool,
    pub route: Option<Route>,
    pub exploit: Option<Route>,
    /// How long the slower of those two takes.
    #[serde(default)]
    pub route_seconds: f64,
    /// The code of the two players' mechanics.
    pub ability: String,
    pub lesser: String,
}

impl Enemy {
    pub(crate) fn verdict(&self, allowed: bool) -> Verdict {
        match (self.is_gate && allowed, self.audited) {
            (true, true) => Verdict::Confirmed,
            (true, false) => Verdict::Unconfirmed,
            (false, _) => Verdict::BreaksRequirement,
        }
    }
}

/// The candidate's code is its track.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunnerLevel {
    pub sprints: Vec<ProvenSprint>,
    /// Whether one route was proven from end to end, and then won in a plain playout.
    pub completable: bool,
    pub linearity: f64,
    pub leniency: f64,
    pub route: Route,
    /// The code of the mechanic that was switched on.
    pub mechanic: String,
}

impl RunnerLevel {
    pub fn plain_sprints(&self) -> Vec<Sprint> {
        self.sprints.iter().map(|proven| proven.sprint.clone()).collect()
    }
}

/// A sprint, with what proving it measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProvenSprint {
    #[serde(flatten)]
    pub sprint: Sprint,
    /// The most that could be proven, in ticks.
    pub slack: u32,
    /// How many times the bot is expected to fail in it.
    pub deaths: f64,
}

/// Two ways to play, to watch side by side.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub titles: [&'static str; 2],
    pub takes: [Take; 2],
    /// The cells in which the two levels differ.
    pub marks: Vec<Cell>,
}

impl Pair {
    pub fn of_mechanic(mechanic: Arc<Mechanic>) -> Self {
        Self {
            titles: ["Plain game", "With this mechanic"],
            takes: [Take::default(), Take { mechanic, ..Take::default() }],
            marks: vec![],
        }
    }

    /// The lesser player shows its exploit if it has one, and else tries the able player's route.
    pub fn of_gate(
        rivals: &Rivals,
        level: &str,
        route: Option<&Route>,
        exploit: Option<&Route>,
        min_seconds: f64,
    ) -> Self {
        let (level, lesser) = (level.into(), if exploit.is_some() { "The exploit" } else { "Without the ability" });
        let takes = [rivals.take(Side::Lesser, &level, exploit.or(route)), rivals.take(Side::Able, &level, route)];
        Self {
            titles: [lesser, "With the ability"],
            takes: takes.map(|take| Take { min_seconds, ..take }),
            marks: vec![],
        }
    }

    pub fn alone(title: &'static str, take: Take) -> Self {
        Self { titles: [title; 2], takes: [take.clone(), take], marks: vec![] }
    }

    pub fn is_alone(&self) -> bool {
        self.takes[0] == self.takes[1]
    }
}

impl Candidate {
    /// Scores content that has nothing to gain over, from the values of the basis's metrics.
    pub(crate) fn measured(self, means: Vec<f64>, scorer: &Scorer, basis: &Arc<Basis>) -> Result<Self> {
        let trial = Trial(vec![Outcome {
            metrics: basis.metrics.iter().cloned().zip(means.iter().copied()).collect(),
            ..Outcome::default()
        }]);
        let sample = scorer.create_sample(&[trial]);
        let (score, allowed, direction) =
            (scorer.score_sample(&sample)?, scorer.allows(&sample), scorer.objective.direction());
        let (gain, verdict) = self
            .content
            .as_ref()
            .map_or((None, self.verdict), |content| content.judge(score, None, direction, allowed));
        Ok(Self {
            score: Some(score),
            gain,
            targets: scorer.measure_targets(&sample),
            verdict,
            confirmed: verdict == Verdict::Confirmed,
            basis: basis.clone(),
            means,
            ..self
        })
    }

    /// An enemy or a runner's level has nothing to gain over.
    pub fn has_baseline(&self) -> bool {
        !matches!(self.content.as_deref(), Some(Content::Enemy(_) | Content::Runner(_)))
    }

    /// The one number to show for it: its gain, or else its score.
    pub fn headline(&self, score: Option<f64>, gain: Option<f64>) -> Option<String> {
        gain.filter(|_| self.has_baseline()).map(signed).or(score.filter(|_| self.content.is_some()).map(figure))
    }

    /// A verdict on it, in a word or two.
    pub fn status(&self, verdict: Verdict) -> &'static str {
        match (self.content.as_deref(), verdict) {
            (Some(Content::Edit(EditedLevel { moves_before: None, .. })), Verdict::Confirmed) => "now solvable",
            (Some(Content::Edit(_)), Verdict::Confirmed) => "exact",
            (Some(Content::Enemy(_)), Verdict::Confirmed) => "audited gate",
            (Some(Content::Enemy(_)), Verdict::Unconfirmed) => "not yet audited",
            (Some(Content::Enemy(Enemy { is_gate: false, .. })), _) => "not a gate",
            (Some(Content::Runner(_)), Verdict::Confirmed) => "proven",
            (Some(Content::Runner(RunnerLevel { completable: false, .. })), _) => "not proven",
            _ => verdict.label(),
        }
    }

    /// Without it, and with it. Fails if the scope no longer grants what its code uses.
    pub fn pair(&self, scope: &Scope) -> Result<Pair> {
        Ok(match self.content.as_deref() {
            None => Pair::of_mechanic(self.mechanic(scope)?.into()),
            Some(Content::Enemy(enemy)) => {
                let read = |code| Mechanic::read("the ability", code, scope).map(Arc::new);
                let rivals = Rivals { ability: read(&enemy.ability)?, lesser: read(&enemy.lesser)?, button: None };
                Pair::of_gate(&rivals, &self.code, enemy.route.as_ref(), enemy.exploit.as_ref(), enemy.route_seconds)
            }
            Some(Content::Runner(level)) => {
                let (mechanic, take) = (
                    Mechanic::read("the mechanic", &level.mechanic, scope)?.into(),
                    Take::of_level(&self.code, Player::Route(level.route.clone())),
                );
                Pair::alone("The proven route", Take { mechanic, ..take })
            }
            Some(Content::Edit(edit)) => Pair {
                titles: ["Before", "After"],
                takes: [
                    Take::of_level(&edit.before, Player::Moves(edit.moves_before.clone().unwrap_or_default())),
                    Take::of_level(&self.code, Player::Moves(edit.moves.clone())),
                ],
                marks: edit.cells.clone(),
            },
        })
    }
}
