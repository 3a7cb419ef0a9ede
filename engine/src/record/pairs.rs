//! Anhinga's survey, in which a rater plays a level before and after an edit, and picks one for each question.

use serde::{Deserialize, Serialize};

use super::Opinions;
use crate::playtest::stats;

/// A question of the survey that compares a level with its edit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PairQuestion {
    Fun,
    Frustrating,
    Surprising,
    Challenging,
    Interesting,
    Enjoyed,
    /// A rater gives this to one level among all the pairs.
    Best,
}

impl PairQuestion {
    pub const ALL: [Self; 7] = [
        Self::Fun,
        Self::Frustrating,
        Self::Surprising,
        Self::Challenging,
        Self::Interesting,
        Self::Enjoyed,
        Self::Best,
    ];

    /// Its name in files and on the command line.
    pub fn key(self) -> &'static str {
        [
            "most_fun",
            "most_frustrating",
            "most_surprising",
            "most_challenging",
            "most_interesting",
            "enjoyed_most",
            "best_overall",
        ][self as usize]
    }

    pub fn label(self) -> &'static str {
        [
            "More fun",
            "More frustrating",
            "More surprising",
            "More challenging",
            "More interesting",
            "Enjoyed most",
            "Best overall",
        ][self as usize]
    }
}

/// One level of such a pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

impl Side {
    pub const ALL: [Side; 2] = [Side::Before, Side::After];

    pub fn key(self) -> &'static str {
        ["before", "after"][self as usize]
    }
}

/// How one question was answered, over all raters and pairs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Preference {
    pub question: PairQuestion,
    pub answers: usize,
    /// How many of them picked the edited level.
    pub after: usize,
    /// Of an exact two-sided sign test.
    pub p: f64,
}

impl Preference {
    pub const HEADER: [&str; 4] = ["Question", "Answers", "Picked the edited level", "p"];

    pub fn cells(&self) -> [String; 4] {
        let share = format!("{:.0}%", 100.0 * self.after as f64 / self.answers as f64);
        [self.question.label().into(), self.answers.to_string(), share, format!("{:.3}", self.p)]
    }
}

/// How often raters chose the edited level, for each question.
pub fn preferences(opinions: &Opinions) -> Vec<Preference> {
    let tally = |question: PairQuestion| {
        let picks = opinions.ratings.values().flatten().filter_map(|rating| rating.picks[question as usize]);
        let signs = Vec::from_iter(picks.map(|side| if side == Side::After { 1 } else { -1 }));
        let after = signs.iter().filter(|sign| **sign > 0).count();
        Preference { question, answers: signs.len(), after, p: stats::sign_flip_p(&signs) }
    };
    PairQuestion::ALL.into_iter().map(tally).filter(|preference| preference.answers > 0).collect()
}
