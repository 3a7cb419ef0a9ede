//! `tinker rate` and `tinker ratings`

use std::path::PathBuf;

use clap::{Args, value_parser};
use serde_json::json;
use tinker_engine::propose::Taste;
use tinker_engine::record::pairs::{PairQuestion, Preference, Side};
use tinker_engine::record::survey::{self, Comparison, Row};
use tinker_engine::record::{Decision, Mark, Question, Rating, sheet};
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

use super::output::{Output, print_diagnostic, table};
use super::{CandidateArg, Overwrite, ProjectArg, is_standard_stream};

/// What is left out stays as it was.
#[derive(Args)]
pub(super) struct Rate {
    #[command(flatten)]
    candidate: CandidateArg,
    /// Whose rating this is
    #[arg(long, value_name = "NAME", default_value = Rating::DESIGNER, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    rater: String,
    #[arg(long, value_name = "1-5", value_parser = value_parser!(u8).range(1..=5), help = Question::Surprising.statement())]
    surprising: Option<u8>,
    #[arg(long, value_name = "1-5", value_parser = value_parser!(u8).range(1..=5), help = Question::Successful.statement())]
    successful: Option<u8>,
    #[arg(long, value_name = "1-5", value_parser = value_parser!(u8).range(1..=5), help = Question::Clear.statement())]
    clear: Option<u8>,
    #[arg(long, value_name = "1-5", value_parser = value_parser!(u8).range(1..=5), help = Question::Usable.statement())]
    usable: Option<u8>,
    #[arg(long, value_name = "1-5", value_parser = value_parser!(u8).range(1..=5), help = Question::Improvable.statement())]
    improvable: Option<u8>,
    /// For an edited level, an answer of the pair survey, such as most_fun=after
    #[arg(long, value_name = "QUESTION=before|after", value_parser = parse_pick)]
    pick: Vec<(PairQuestion, Side)>,
    /// Propose more like it
    #[arg(long, conflicts_with = "reject")]
    accept: bool,
    /// Never propose it again, and propose fewer like it
    #[arg(long)]
    reject: bool,
    /// Aim lower for its effect in later runs
    #[arg(long, conflicts_with = "too_weak")]
    too_strong: bool,
    /// Aim higher for its effect in later runs
    #[arg(long)]
    too_weak: bool,
    /// Rename it. An empty name gives back Tinker's own
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    name: Option<String>,
    /// Any remark
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

fn parse_pick(text: &str) -> Result<(PairQuestion, Side), String> {
    let (text, keys) = (text.to_lowercase().replace('-', "_"), PairQuestion::ALL.map(PairQuestion::key));
    let mut picks = PairQuestion::ALL.into_iter().flat_map(|question| Side::ALL.map(|side| (question, side)));
    let found = picks.find(|(question, side)| text == format!("{}={}", question.key(), side.key()));
    found.ok_or_else(|| format!("write one of {}, and then =before or =after", keys.join(", ")))
}

impl Rate {
    pub fn execute(self) -> Result<Output> {
        let (project, store, experiment, candidate) = self.candidate.load()?;
        let before = store.opinions(&experiment);
        let old_mark = before.mark(&candidate);
        let correction = [(self.too_strong, Taste::TooStrong), (self.too_weak, Taste::TooWeak)]
            .into_iter()
            .find(|(is_given, _)| *is_given);
        let mut mark = Mark { taste: correction.map_or(old_mark.taste, |(_, taste)| taste), ..old_mark.clone() };
        if let Some(name) = &self.name {
            mark = mark.with_name(name);
        }
        if mark != old_mark {
            store.mark(&experiment, &mark)?;
        }
        let old = before.rating(&candidate.id, &self.rater).cloned();
        let old = old.unwrap_or_else(|| Rating::blank(&experiment, &candidate, &self.rater));
        let given = [self.surprising, self.successful, self.clear, self.usable, self.improvable];
        let mut picks = old.picks;
        self.pick.iter().for_each(|(question, side)| picks[*question as usize] = Some(*side));
        let rating = Rating {
            picks,
            answers: std::array::from_fn(|at| given[at].or(old.answers[at])),
            decision: self
                .accept
                .then_some(Decision::Accept)
                .or(self.reject.then_some(Decision::Reject))
                .or(old.decision),
            note: self.note.unwrap_or(old.note.clone()),
            ..old
        };
        store.rate(&rating)?;
        let change = store.opinions(&experiment).describe_change(&before, &candidate.code, &project.scope);
        let text =
            format!("Saved the rating of {}: {}\n{}", rating.id, rating.summary, change.as_deref().unwrap_or_default());
        let mut json = json!(rating);
        json["change"] = json!(change);
        Ok(Output::done(text, json))
    }
}

#[derive(Args)]
pub(super) struct Ratings {
    #[command(flatten)]
    project: ProjectArg,
    /// Write every rating to this CSV file, or to standard output for -
    #[arg(long, value_name = "FILE", conflicts_with = "import")]
    export: Option<PathBuf>,
    /// Read ratings from this CSV file, or from standard input for -
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Ratings {
    pub fn execute(self) -> Result<Output> {
        let project = self.project.load()?;
        let store = Store::open_project(&project)?;
        if let Some(path) = &self.import {
            let read_input = || sheet::read_from(std::io::stdin(), "standard input".as_ref());
            let imported =
                store.import(&project, if is_standard_stream(path) { read_input() } else { sheet::read(path) }?)?;
            return Ok(Output::done(imported.to_string(), json!(imported)));
        }
        let names = store.list_experiments(&project);
        let opinions = Vec::from_iter(names.iter().map(|name| (name, store.opinions(name))));
        let problems = store.list_feedback_problems();
        if let Some(path) = &self.export {
            // A backup must not be replaced by one that lacks ratings.
            problems.into_iter().try_for_each(Err)?;
            let all = Vec::from_iter(opinions.iter().flat_map(|(_, opinions)| opinions.ratings.values().flatten()));
            let bytes = sheet::write(all.iter().copied(), project.puzzle().is_some())?;
            if is_standard_stream(path) {
                let text = String::from_utf8_lossy_owned(bytes);
                return Ok(Output::done(text.clone(), json!({ "path": null, "ratings": all.len(), "csv": text })));
            } else if all.is_empty() && sheet::read(path).is_ok_and(|old| !old.ratings.is_empty()) {
                let problem = Problem::new(format!("{} has ratings, and this project has none", path.display()));
                return Err(problem.help("restore them with `--import`, or delete the file first"));
            }
            self.overwrite.write(path, &bytes)?;
            let text = format!("Wrote {}. Ratings in it: {}.", path.display(), all.len());
            return Ok(Output::done(text, json!({ "path": path, "ratings": all.len() })));
        }
        let (mut lines, mut by_experiment) = (vec![], serde_json::Map::new());
        for (name, results) in opinions.iter().map(|(name, opinions)| (name, survey::results(opinions))) {
            if !results.rows.is_empty() {
                let [a, b, c, d, e] = Question::ALL.map(Question::label);
                lines.push(format!("{name}: mean (SD) from 1 to 5. A is authored, and G is generated."));
                lines.push(table(["Idea", "Raters", a, b, c, d, e], &[1, 2, 3, 4, 5, 6], results.rows.iter().map(row)));
            }
            if !results.comparisons.is_empty() {
                lines.push(table(Comparison::HEADER, &[2, 3], results.comparisons.iter().map(Comparison::cells)));
            }
            if !results.preferences.is_empty() {
                lines.push(format!("{name}: before against after."));
                lines.push(table(Preference::HEADER, &[1, 2, 3], results.preferences.iter().map(Preference::cells)));
            }
            by_experiment.insert((*name).clone(), json!(results));
        }
        let text = if lines.is_empty() {
            "No answers yet. Rate in the window, or with `tinker rate`.".into()
        } else {
            lines.join("\n")
        };
        for problem in &problems {
            print_diagnostic(&format!("warning: {problem}"));
        }
        Ok(Output::done(text, json!({ "experiments": by_experiment })))
    }
}

fn row(row: &Row) -> [String; 7] {
    let [a, b, c, d, e] = row.cells();
    [format!("{}: {}", row.label, row.summary), row.raters.to_string(), a, b, c, d, e]
}
