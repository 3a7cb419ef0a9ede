//! A change with its evidence.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Content, Flag, Group, Opinions};
use crate::mechanic::{Mechanic, Name, Scope, figure};
use crate::playtest::{Objective, Target, Trial};
use crate::project::{Experiment, MechanicFile};
use crate::propose::prompts::Note;
use crate::{Problem, Result};

/// A change with its evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// Made from the code, so the same mechanic has the same id in every run.
    pub id: String,
    pub summary: String,
    /// For a mechanic that has been played, unless it was stored in format 1.
    #[serde(flatten)]
    pub assessment: Option<Assessment>,
    /// A whole mechanic file, or a whole level file.
    pub code: String,
    /// The code as search found it, if simplifying changed it.
    pub original: Option<String>,
    pub origin: Origin,
    /// For one that was asked for in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Box<Note>>,
    pub statements: usize,
    /// Lines plus the parts of their expressions.
    pub size: usize,
    pub touches: Vec<String>,
    /// The shown code's own, on `seeds`. Nothing if it could not be scored.
    pub score: Option<f64>,
    /// Over the plain game on the same seeds. Positive is better.
    pub gain: Option<f64>,
    /// Where the true gain lies, allowing for how many candidates were measured together.
    pub interval: Option<[f64; 2]>,
    /// The value of each goal that aims at a range.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
    pub verdict: Verdict,
    pub confirmed: bool,
    pub flags: Vec<Flag>,
    pub contributions: Vec<Contribution>,
    pub seeds: Vec<u64>,
    pub problem: Option<Problem>,
    /// Nothing for a mechanic.
    #[serde(flatten)]
    pub content: Option<Box<Content>>,
    #[serde(skip)]
    pub basis: Arc<Basis>,
    /// The mean of each of the basis's metrics, player by player.
    #[serde(skip)]
    pub means: Vec<f64>,
    /// The same for the plain game, on the same seeds.
    #[serde(skip)]
    pub plain_means: Vec<f64>,
}

/// What a mechanic amounts to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// A few words. The designer's own name for it is in its [`Mark`](super::Mark).
    pub name: String,
    pub group: Group,
    /// The gain as a share of the baseline. `None` if that is a distance, or near 0.
    pub relative_gain: Option<f64>,
}

/// What a candidate was measured against.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub fingerprint: u64,
    /// In words.
    pub objective: String,
    pub players: Vec<Name>,
    pub metrics: Vec<Name>,
}

impl Basis {
    pub(crate) fn of(experiment: &Experiment, objective: &Objective) -> Self {
        Self {
            fingerprint: experiment.fingerprint,
            objective: objective.describe(),
            players: experiment.protocol.players.iter().map(|(name, _)| name.clone()).collect(),
            metrics: experiment.metrics.clone(),
        }
    }

    /// "maximise score, with tracker"
    pub(crate) fn describe_question(&self) -> String {
        format!("{}, with {}", self.objective, self.players.join(" and "))
    }

    /// One player's mean of a metric, from a candidate's `means` or `plain_means`.
    pub fn mean(&self, means: &[f64], player: &str, metric: &str) -> Option<f64> {
        let find = |names: &[Name], name| names.iter().position(|known| &**known == name);
        means.get(find(&self.players, player)? * self.metrics.len() + find(&self.metrics, metric)?).copied()
    }

    /// A metric's mean over all the players.
    pub fn overall(&self, means: &[f64], metric: &str) -> Option<f64> {
        let total: Option<f64> = self.players.iter().map(|player| self.mean(means, player, metric)).sum();
        Some(total? / self.players.len().max(1) as f64)
    }

    pub(super) fn means_of(&self, trials: &[Arc<Trial>]) -> Vec<f64> {
        let mut means = vec![0.0; self.players.len() * self.metrics.len()];
        for trial in trials {
            let each = trial.0.len() / self.players.len();
            for (at, outcome) in trial.0.iter().enumerate() {
                for (mean, metric) in means[at / each * self.metrics.len()..].iter_mut().zip(&self.metrics) {
                    *mean += outcome.metrics.get(metric).unwrap_or(0.0) / (each * trials.len()) as f64;
                }
            }
        }
        means
    }
}

/// Who made a candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Generated,
    /// A file in the project's `mechanics` folder.
    File(String),
    /// Changed by the designer.
    Edited,
    /// Written by a language model.
    Asked,
}

impl Origin {
    pub fn of(file: &MechanicFile) -> Self {
        if file.exported { Origin::Generated } else { Origin::File(file.name.clone()) }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Origin::Generated => "generated",
            Origin::File(_) => "authored",
            Origin::Edited => "edited",
            Origin::Asked => "asked",
        }
    }
}

/// What the evidence says about a candidate. The best is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Confirmed,
    /// Scored only on the seeds that chose it.
    Unconfirmed,
    /// Every fresh seed gave the same gain in a game of chance, so a rare outcome could outweigh it.
    Unproven,
    NoClearEffect,
    Worse,
    BreaksRequirement,
    Unscored,
    Fault,
}

impl Verdict {
    /// For a score that owes nothing to chance. With no gain, there was nothing to compare with.
    pub(crate) fn exact(gain: Option<f64>, allowed: bool) -> Self {
        match gain {
            _ if !allowed => Verdict::BreaksRequirement,
            Some(0.0) => Verdict::NoClearEffect,
            Some(..0.0) => Verdict::Worse,
            _ => Verdict::Confirmed,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Verdict::Confirmed => "confirmed",
            Verdict::Unconfirmed => "not confirmed yet",
            Verdict::Unproven => "unproven: the same gain on every seed",
            Verdict::NoClearEffect => "no clear effect",
            Verdict::Worse => "worse",
            Verdict::BreaksRequirement => "breaks a requirement",
            Verdict::Unscored => "the objective failed",
            Verdict::Fault => "fault",
        }
    }
}

/// The gain that is lost when one line is taken out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contribution {
    /// An index into the mechanic's lines.
    pub line: usize,
    pub gain: f64,
}

impl Candidate {
    /// With no scores yet.
    pub(crate) fn of_level(code: String, summary: String, verdict: Verdict, content: Content) -> Self {
        let confirmed = verdict == Verdict::Confirmed;
        Self { verdict, confirmed, content: Some(content.into()), ..Self::create_unmeasured(code, summary) }
    }

    /// Code that has not been played in this copy of the project.
    pub fn create_unmeasured(code: String, summary: String) -> Self {
        Self {
            id: Self::id_of(&code),
            summary,
            assessment: None,
            code,
            original: None,
            origin: Origin::Generated,
            note: None,
            statements: 0,
            size: 0,
            touches: vec![],
            score: None,
            gain: None,
            interval: None,
            targets: vec![],
            verdict: Verdict::Unconfirmed,
            confirmed: false,
            flags: vec![],
            contributions: vec![],
            seeds: vec![],
            problem: None,
            content: None,
            basis: Arc::default(),
            means: vec![],
            plain_means: vec![],
        }
    }

    /// Whether it has been played on seeds that did not choose it.
    pub fn has_fresh_evidence(&self) -> bool {
        self.interval.is_some() || matches!(self.verdict, Verdict::Unproven | Verdict::NoClearEffect)
    }

    /// It starts with a letter, so that no spreadsheet takes it for a number.
    /// Among 100,000 candidates, two share one about once in 50,000 times.
    pub fn id_of(code: &str) -> String {
        format!("m{:012x}", crate::digest(code) >> 16)
    }

    /// Fails if the scope no longer grants what the code uses.
    pub fn mechanic(&self, scope: &Scope) -> Result<Mechanic> {
        Mechanic::read(&self.id, &self.code, scope)
    }

    /// What to keep when the same code has been measured before. Nothing if the old result is the better one.
    pub(crate) fn over(self, old: Candidate) -> Option<Candidate> {
        let weight = |candidate: &Candidate| (candidate.has_fresh_evidence(), candidate.seeds.len());
        let origin = match (&self.origin, &old.origin) {
            (Origin::Generated, _) | (Origin::Edited, Origin::File(_)) => old.origin.clone(),
            (Origin::Edited, _) if old.has_fresh_evidence() => old.origin.clone(),
            _ => self.origin.clone(),
        };
        // A quick look under a new objective says less than the old result's metrics do.
        let replaces = self.basis.fingerprint != old.basis.fingerprint
            || self.has_fresh_evidence()
            || self.verdict == Verdict::Fault
            || weight(&self) >= weight(&old);
        match replaces {
            true => Some(Candidate {
                origin,
                original: self.original.or(old.original),
                note: self.note.or(old.note),
                ..self
            }),
            false => (origin != old.origin).then_some(Candidate { origin, ..old }),
        }
    }

    /// Confirmed ones first, and then by gain. Of two that gain the same, the shorter is first.
    pub fn rank(&self, other: &Self) -> std::cmp::Ordering {
        let gain = |candidate: &Self| candidate.gain.unwrap_or(f64::NEG_INFINITY);
        self.verdict
            .cmp(&other.verdict)
            .then(gain(other).total_cmp(&gain(self)))
            .then(self.code.len().cmp(&other.code.len()))
    }

    pub fn get_group(&self) -> Group {
        match &self.assessment {
            Some(assessment) => assessment.group,
            None if self.flags.is_empty() || self.content.is_some() => Group::Mechanic,
            None => Group::Broken,
        }
    }

    pub fn get_name(&self) -> Option<&str> {
        self.assessment.as_ref().map(|assessment| assessment.name.as_str())
    }

    /// Takes the name that the designer has chosen, if any.
    pub fn apply_name(&mut self, opinions: &Opinions) {
        if let Some((assessment, name)) =
            self.assessment.as_mut().zip(opinions.marks.get(&self.id).and_then(|mark| mark.name.clone()))
        {
            assessment.name = name;
        }
    }

    /// "+24%"
    pub fn format_relative_gain(&self) -> Option<String> {
        self.assessment.as_ref()?.relative_gain.map(|share| format!("{}%", signed((share * 100.0).round())))
    }

    /// "+48 to +75"
    pub fn interval_text(&self) -> Option<String> {
        self.interval.map(|[low, high]| format!("{} to {}", signed(low), signed(high)))
    }
}

/// A figure with its sign, such as "+48".
pub fn signed(number: f64) -> String {
    format!("{}{}", if number > 0.0 { "+" } else { "" }, figure(number))
}
