//! Format 1 of the files in `tinker-feedback`. Each holds one thing that a person decided, with the idea's code.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::propose::Taste;
use crate::propose::prompts::Note;
use crate::record::pairs::{PairQuestion, Side};
use crate::record::{Candidate, Decision, Origin, Question, Rating};
use crate::{Location, Problem, Result};

const FORMAT: u32 = 1;
const MAX_SLUG_CHARS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FeedbackFile {
    format: u32,
    pub experiment: String,
    /// The experiment's objective and players, by which it is recognised under another name.
    #[serde(default)]
    pub question: String,
    /// Files are listed in this order. It is in milliseconds since 1970, or an index for a migrated file.
    #[serde(default)]
    pub created: i64,
    #[serde(default)]
    pub summary: String,
    pub code: String,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum Body {
    Rating(RatingTable),
    Mark {
        pinned: bool,
        taste: Taste,
        name: Option<String>,
    },
    /// A mechanic that the designer edited, or asked for in words.
    Edit {
        origin: Origin,
        note: Option<Box<Note>>,
    },
    /// The answer to a pair or a mix.
    Behaviour(Note),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RatingTable {
    rater: String,
    decision: Option<Decision>,
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    authored: bool,
    changed: i64,
    /// By [`Question::key`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    answers: BTreeMap<String, serde_json::Number>,
    /// By [`PairQuestion::key`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    picks: BTreeMap<String, Side>,
}

fn parse_answer(number: &serde_json::Number) -> Option<u8> {
    (1..=5).find(|answer| number.as_f64() == Some(f64::from(*answer)))
}

/// `name` as a file name that is valid, and distinct from other names' own, on every file system.
pub(super) fn create_slug(name: &str) -> String {
    const WINDOWS_DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    let convert = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.to_ascii_lowercase() } else { '-' };
    let slug: String = name.chars().take(MAX_SLUG_CHARS).map(convert).collect();
    let is_device = WINDOWS_DEVICES.contains(&slug.trim_end_matches(|c: char| c.is_ascii_digit()));
    if slug == name && !name.is_empty() && !is_device {
        slug
    } else {
        format!("{slug}-{:08x}", crate::digest(name) as u32)
    }
}

impl FeedbackFile {
    pub fn new(experiment: &str, summary: &str, code: &str, body: Body) -> Self {
        Self {
            format: FORMAT,
            experiment: experiment.into(),
            question: String::new(),
            created: jiff::Timestamp::now().as_millisecond(),
            summary: summary.into(),
            code: code.into(),
            body,
        }
    }

    pub fn from_rating(rating: &Rating) -> Self {
        let answers = Question::ALL.into_iter().zip(rating.answers);
        let picks = PairQuestion::ALL.into_iter().zip(rating.picks);
        let table = RatingTable {
            rater: rating.rater.clone(),
            decision: rating.decision,
            note: rating.note.clone(),
            authored: rating.authored,
            changed: rating.changed,
            answers: answers.filter_map(|(question, answer)| Some((question.key().into(), answer?.into()))).collect(),
            picks: picks.filter_map(|(question, side)| Some((question.key().into(), side?))).collect(),
        };
        Self::new(&rating.experiment, &rating.summary, &rating.code, Body::Rating(table))
    }

    pub fn get_id(&self) -> String {
        Candidate::id_of(&self.code)
    }

    pub fn to_rating(&self) -> Option<Rating> {
        let Body::Rating(table) = &self.body else { return None };
        Some(Rating {
            experiment: self.experiment.clone(),
            id: self.get_id(),
            rater: table.rater.clone(),
            answers: Question::ALL.map(|question| table.answers.get(question.key()).and_then(parse_answer)),
            picks: PairQuestion::ALL.map(|question| table.picks.get(question.key()).copied()),
            decision: table.decision,
            note: table.note.clone(),
            authored: table.authored,
            summary: self.summary.clone(),
            code: self.code.clone(),
            changed: table.changed,
        })
    }

    /// Its idea, with no evidence.
    pub fn to_candidate(&self) -> Candidate {
        let (origin, note) = match &self.body {
            Body::Edit { origin, note } => (origin.clone(), note.clone()),
            Body::Rating(table) if table.authored => (Origin::File("imported".into()), None),
            _ => (Origin::Generated, None),
        };
        Candidate { origin, note, ..Candidate::create_unmeasured(self.code.clone(), self.summary.clone()) }
    }

    /// Whether it should replace `other`, which has the same path.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        matches!((&self.body, &other.body), (Body::Rating(own), Body::Rating(other)) if own.changed > other.changed)
    }

    /// From the feedback directory. Two people write the same path only if they decide the same thing under one name.
    pub fn get_path(&self) -> String {
        let (directory, id) = (create_slug(&self.experiment), self.get_id());
        match &self.body {
            Body::Rating(table) => format!("{directory}/{id}.rating.{}.toml", create_slug(&table.rater.to_lowercase())),
            Body::Mark { .. } => format!("{directory}/{id}.mark.toml"),
            Body::Edit { .. } => format!("{directory}/{id}.edit.toml"),
            Body::Behaviour(note) => format!("{directory}/{}.behaviour.toml", create_slug(&note.request)),
        }
    }

    pub fn serialize(&self) -> Result<String> {
        toml_edit::ser::to_string_pretty(self)
            .map_err(|error| Problem::new(format!("could not serialize {}: {error}", self.get_path())))
    }

    /// # Errors
    /// If `text`, from the file at `path`, is not such a file.
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let locate = |problem: Problem, offset| problem.at(Location::at_byte(path, text, offset));
        if let Some(offset) = text.find("\n<<<<<<< ").filter(|_| text.contains("\n>>>>>>> "))
            && toml_edit::de::from_str::<Self>(text).is_err()
        {
            let problem = Problem::new("this file has an unresolved merge conflict");
            return Err(locate(problem.help("keep one side. To keep both, rate under different names"), offset + 1));
        }
        let file: Self = toml_edit::de::from_str(text).map_err(|error| {
            let problem =
                Problem::new(error.message().trim()).help("correct the file, or restore it from version control");
            locate(problem, error.span().map_or(0, |span| span.start))
        })?;
        if file.format != FORMAT {
            let problem = Problem::new(format!("this version of Tinker reads format {FORMAT} only"));
            return Err(locate(problem.help("a higher number needs a newer Tinker"), 0));
        }
        let Body::Rating(table) = &file.body else { return Ok(file) };
        let locate_key =
            |problem, key: &str| locate(problem, text.rfind(&format!("\n{key}")).map_or(0, |offset| offset + 1));
        let (questions, pair_questions) = (Question::ALL.map(Question::key), PairQuestion::ALL.map(PairQuestion::key));
        for (key, answer) in &table.answers {
            if !questions.contains(&&**key) {
                return Err(locate_key(Problem::unknown("question", key, questions), key));
            } else if parse_answer(answer).is_none() {
                return Err(locate_key(Problem::new(format!("`{key}` must be a whole number from 1 to 5")), key));
            }
        }
        match table.picks.keys().find(|key| !pair_questions.contains(&key.as_str())) {
            Some(key) => Err(locate_key(Problem::unknown("question", key, pair_questions), key)),
            None => Ok(file),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rating_reads_back_whatever_its_text_holds() {
        let code = "fn hit(ball) {\n    // \"\"\" '''\n    ball.radius *= 2.0;\n}\n";
        let rating = Rating {
            experiment: "More/Score".into(),
            id: Candidate::id_of(code),
            rater: "Zoë ../x".into(),
            answers: [None, Some(2), None, None, Some(5)],
            decision: Some(Decision::Reject),
            note: "one\r\n<<<<<<< two\n>>>>>>> \\ \u{0}".into(),
            code: code.into(),
            changed: 7,
            ..Rating::default()
        };
        let file = FeedbackFile::from_rating(&rating);
        assert_eq!(FeedbackFile::parse("x", &file.serialize().unwrap()).unwrap().to_rating(), Some(rating));
        assert_eq!(file.get_path().matches('/').count(), 1);
    }

    #[test]
    fn names_that_differ_only_in_case_or_punctuation_get_distinct_slugs() {
        let slugs = ["a-b", "A-b", "a b", "", "nul"].map(create_slug);
        assert_eq!(std::collections::BTreeSet::from_iter(&slugs).len(), slugs.len());
        assert!(slugs[0] == "a-b" && slugs[4] != "nul");
    }
}
