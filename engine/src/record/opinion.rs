//! Ratings and marks, and what search makes of them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::pairs::{PairQuestion, Side};
use super::{Candidate, Origin};
use crate::mechanic::{Mechanic, Scope};
use crate::playtest::stats;
use crate::propose::{Taste, TasteModel};

/// The questions of Pixie's survey.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    Surprising,
    Successful,
    Clear,
    Usable,
    Improvable,
}

impl Question {
    pub const ALL: [Question; 5] =
        [Question::Surprising, Question::Successful, Question::Clear, Question::Usable, Question::Improvable];

    /// Its name in files and on the command line.
    pub fn key(self) -> &'static str {
        ["surprising", "successful", "clear", "usable", "improvable"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Surprising", "Successful", "Clear", "Usable as is", "Improvable"][self as usize]
    }

    /// What a rater agrees with, from 1 (not at all) to 5 (fully).
    pub fn statement(self) -> &'static str {
        [
            "I would not have thought of this.",
            "It does what the experiment asked for.",
            "I can tell what it does.",
            "I would put this code in a game unchanged.",
            "I can see how to make it good enough to use.",
        ][self as usize]
    }
}

/// Whether a rater would keep an idea.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Accept,
    Reject,
}

impl Decision {
    pub fn key(self) -> &'static str {
        ["accept", "reject"][self as usize]
    }
}

/// One person's view of one candidate. It carries the code, so that it means the same on another machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    pub experiment: String,
    pub id: String,
    pub rater: String,
    /// From 1 to 5, in the order of [`Question::ALL`].
    pub answers: [Option<u8>; 5],
    /// For an edited level, in the order of [`PairQuestion::ALL`].
    #[serde(default)]
    pub picks: [Option<Side>; PairQuestion::ALL.len()],
    pub decision: Option<Decision>,
    pub note: String,
    /// Whether a person wrote the mechanic.
    pub authored: bool,
    pub summary: String,
    pub code: String,
    /// When it was last changed, in seconds since 1970.
    pub changed: i64,
}

impl Rating {
    /// Whose rating it is when no name is given.
    pub const DESIGNER: &str = "Me";

    pub fn blank(experiment: &str, candidate: &Candidate, rater: &str) -> Self {
        Self {
            experiment: experiment.to_owned(),
            id: candidate.id.clone(),
            rater: rater.trim().to_owned(),
            authored: matches!(candidate.origin, Origin::File(_)),
            summary: candidate.summary.clone(),
            code: candidate.code.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        !self.has_answers() && self.decision.is_none() && self.note.is_empty()
    }

    /// Whether both have the same answers, decision and note.
    pub(crate) fn has_same_verdict(&self, other: &Rating) -> bool {
        (self.answers, self.picks, self.decision, &self.note)
            == (other.answers, other.picks, other.decision, &other.note)
    }

    pub fn has_answers(&self) -> bool {
        self.answers != [None; 5] || self.picks.iter().any(Option::is_some)
    }

    pub fn is_by(&self, rater: &str) -> bool {
        self.rater.to_lowercase() == rater.trim().to_lowercase()
    }

    /// From 1 to 5. A decision outweighs the answers.
    fn approval(&self) -> Option<f64> {
        let answers: Vec<f64> = self.answers.iter().flatten().map(|answer| f64::from(*answer)).collect();
        let decided = self.decision.map(|decision| if decision == Decision::Accept { 5.0 } else { 1.0 });
        decided.or((!answers.is_empty()).then(|| stats::mean(&answers)))
    }
}

/// What the designer has done to a candidate, short of rating it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub code: String,
    pub pinned: bool,
    /// From "more like this", "never this", "too strong" and "too weak". It outweighs any rating but a rejection.
    pub taste: Taste,
    /// In place of the name that Tinker gave it.
    #[serde(default)]
    pub name: Option<String>,
}

impl Mark {
    pub const MAX_NAME_CHARS: usize = 60;

    /// On one line, and cut to [`Self::MAX_NAME_CHARS`]. A blank `name` takes the designer's name away.
    pub fn with_name(self, name: &str) -> Self {
        let name: String =
            Vec::from_iter(name.split_whitespace()).join(" ").chars().take(Self::MAX_NAME_CHARS).collect();
        Self { name: Some(name).filter(|name| !name.is_empty()), ..self }
    }
}

/// All the opinions in one experiment, by candidate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opinions {
    pub marks: IndexMap<String, Mark>,
    pub ratings: IndexMap<String, Vec<Rating>>,
    /// The mechanics that the designer edited or asked for, with no evidence.
    pub edits: IndexMap<String, Candidate>,
    /// Of the feedback files that do not parse.
    pub problems: Vec<crate::Problem>,
}

impl Opinions {
    pub fn of(&self, id: &str) -> &[Rating] {
        self.ratings.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn rating(&self, id: &str, rater: &str) -> Option<&Rating> {
        self.of(id).iter().find(|rating| rating.is_by(rater))
    }

    pub fn mark(&self, candidate: &Candidate) -> Mark {
        let blank = || Mark { code: candidate.code.clone(), ..Mark::default() };
        self.marks.get(&candidate.id).cloned().unwrap_or_else(blank)
    }

    /// The designer's name for `candidate`, or else its own.
    pub fn get_name<'a>(&'a self, candidate: &'a Candidate) -> Option<&'a str> {
        self.marks.get(&candidate.id).and_then(|mark| mark.name.as_deref()).or(candidate.get_name())
    }

    /// What later searches do differently, now that the taste for `code` is no longer as it was in `before`.
    pub fn describe_change(&self, before: &Self, code: &str, scope: &Scope) -> Option<String> {
        let create_model = |opinions: &Self| {
            let mut model = TasteModel::default();
            for (code, taste) in opinions.advice() {
                if let Ok(mechanic) = Mechanic::read("advice", &code, scope) {
                    model.set_taste(&mechanic, taste, scope);
                }
            }
            model
        };
        create_model(self).describe_change(&create_model(before), code)
    }

    pub fn is_pinned(&self, id: &str) -> bool {
        self.marks.get(id).is_some_and(|mark| mark.pinned)
    }

    /// The mean over raters, from 1 to 5.
    pub(crate) fn approval(&self, id: &str) -> Option<f64> {
        let each: Vec<f64> = self.of(id).iter().filter_map(Rating::approval).collect();
        (!each.is_empty()).then(|| stats::mean(&each))
    }

    pub fn taste(&self, id: &str) -> Taste {
        match (self.marks.get(id).map(|mark| mark.taste).unwrap_or_default(), self.approval(id)) {
            (Taste::Like, Some(1.0)) => Taste::Dislike,
            (Taste::Neutral, Some(3.5..)) => Taste::Like,
            (Taste::Neutral, Some(..=2.5)) => Taste::Dislike,
            (marked, _) => marked,
        }
    }

    /// The id and code of everything that has a mark or a rating.
    pub fn subjects(&self) -> IndexMap<&str, &str> {
        let marked = self.marks.iter().map(|(id, mark)| (id.as_str(), mark.code.as_str()));
        marked.chain(self.ratings.values().flatten().map(|rating| (rating.id.as_str(), rating.code.as_str()))).collect()
    }

    /// The code of each mechanic that search should take a view on.
    pub fn advice(&self) -> Vec<(String, Taste)> {
        let all = self.subjects().into_iter().map(|(id, code)| (code.to_owned(), self.taste(id)));
        all.filter(|(_, taste)| *taste != Taste::Neutral).collect()
    }
}
