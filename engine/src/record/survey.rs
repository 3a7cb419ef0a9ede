//! The order that a rater sees mechanics in, and what the ratings add up to.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::pairs::{Preference, preferences};
use super::{Opinions, Question, Rating};
use crate::game::Random;
use crate::playtest::stats;

/// A comparison is significant when its corrected p-value is under this.
pub const ALPHA: f64 = 0.05;

/// Each rater gets an order of their own, and the same one if they come back.
pub fn shuffle<T>(items: &mut [T], rater: &str) {
    items.shuffle(&mut Random::seed_from_u64(crate::digest(&rater.trim().to_lowercase())));
}

/// A survey's means, and its comparisons of generated with authored ideas.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Results {
    /// Authored mechanics first.
    pub rows: Vec<Row>,
    pub comparisons: Vec<Comparison>,
    /// From the pair survey of edited levels.
    pub preferences: Vec<Preference>,
}

/// One idea's answers.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// "A1" for the first authored mechanic, and "G1" for the first generated one.
    pub label: String,
    pub id: String,
    pub summary: String,
    pub raters: usize,
    /// In the order of [`Question::ALL`].
    pub answers: [Option<Spread>; 5],
}

/// The mean and the standard deviation of some answers.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    pub mean: f64,
    /// Nothing for a single answer.
    pub sd: Option<f64>,
}

/// A generated mechanic against an authored one, over the raters who answered for both.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub generated: String,
    pub authored: String,
    pub question: Question,
    pub raters: usize,
    /// Positive when the generated one was rated higher.
    pub difference: f64,
    /// Multiplied by the number of comparisons: Bonferroni's correction.
    pub p: f64,
}

impl Row {
    /// "3.94 (1.06)", for each question.
    pub fn cells(&self) -> [String; 5] {
        self.answers.map(|spread| match spread {
            Some(Spread { mean, sd: Some(sd) }) => format!("{mean:.2} ({sd:.2})"),
            Some(Spread { mean, .. }) => format!("{mean:.2}"),
            None => "–".into(),
        })
    }
}

impl Comparison {
    pub const HEADER: [&str; 5] = ["Pair", "Question", "Raters", "Difference", "Corrected p"];

    pub fn cells(&self) -> [String; 5] {
        [
            format!("{} against {}", self.generated, self.authored),
            self.question.label().into(),
            self.raters.to_string(),
            format!("{:+.2}", self.difference),
            format!("{:.3}{}", self.p, if self.p < ALPHA { " significant" } else { "" }),
        ]
    }
}

/// Sums up an experiment's ratings.
pub fn results(opinions: &Opinions) -> Results {
    let answered = |rating: &&Rating| rating.answers != [None; 5];
    let rated = opinions.ratings.values().map(|all| all.iter().filter(answered).collect::<Vec<_>>());
    let (authored, generated): (Vec<_>, Vec<_>) =
        rated.filter(|ratings| !ratings.is_empty()).partition(|ratings| ratings.iter().any(|rating| rating.authored));
    let label = |letter, at: usize| format!("{letter}{}", at + 1);
    let mut results = Results { preferences: preferences(opinions), ..Results::default() };
    for (letter, group) in [('A', &authored), ('G', &generated)] {
        results.rows.extend(group.iter().enumerate().map(|(at, ratings)| row(label(letter, at), ratings)));
    }
    for (g, ours) in generated.iter().enumerate() {
        for ((a, theirs), question) in
            authored.iter().enumerate().flat_map(|one| Question::ALL.map(|asked| (one, asked)))
        {
            let answer = |rating: &Rating| rating.answers[question as usize].map(u8::cast_signed);
            let pair =
                |own: &&Rating| Some(answer(own)? - answer(theirs.iter().find(|other| other.is_by(&own.rater))?)?);
            let differences: Vec<i8> = ours.iter().filter_map(pair).collect();
            if differences.len() > 1 {
                results.comparisons.push(Comparison {
                    generated: label('G', g),
                    authored: label('A', a),
                    question,
                    raters: differences.len(),
                    difference: differences.iter().map(|each| f64::from(*each)).sum::<f64>() / differences.len() as f64,
                    p: stats::sign_flip_p(&differences),
                });
            }
        }
    }
    let count = results.comparisons.len() as f64;
    results.comparisons.iter_mut().for_each(|comparison| comparison.p = (comparison.p * count).min(1.0));
    results.comparisons.sort_by(|a, b| a.p.total_cmp(&b.p));
    results
}

fn row(label: String, ratings: &[&Rating]) -> Row {
    let spread = |question: Question| {
        let answers: Vec<f64> =
            ratings.iter().filter_map(|rating| rating.answers[question as usize]).map(f64::from).collect();
        let sd = (answers.len() > 1).then(|| stats::sd(&answers));
        (!answers.is_empty()).then(|| Spread { mean: stats::mean(&answers), sd })
    };
    let Rating { id, summary, .. } = ratings[0].clone();
    Row { label, id, summary, raters: ratings.len(), answers: Question::ALL.map(spread) }
}
