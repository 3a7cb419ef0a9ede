//! Ratings as CSV, for colleagues and their spreadsheets.

use std::path::Path;

use super::pairs::{PairQuestion, Side};
use super::{Candidate, Decision, Question, Rating};
use crate::{Location, Problem, Result};

/// The largest CSV file that is read.
const MAX_BYTES: u64 = 32 << 20;
/// Spreadsheets take a cell that starts with this as text.
const TEXT_MARK: char = '\'';

/// With `pairs`, it also has the columns of the pair survey.
pub fn write<'a>(ratings: impl IntoIterator<Item = &'a Rating>, pairs: bool) -> Result<Vec<u8>> {
    // Without the byte order mark, Excel does not read the file as UTF-8.
    let mut writer = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    let questions = Question::ALL.map(Question::key);
    let picks = if pairs { &PairQuestion::ALL.map(PairQuestion::key)[..] } else { &[] };
    let header = [
        &["experiment", "id", "summary", "rater"],
        &questions[..],
        picks,
        &["decision", "note", "source", "changed", "code"],
    ];
    let failed = |error: &dyn std::error::Error| Problem::new(format!("could not make the CSV: {error}"));
    writer.write_record(header.concat()).map_err(|error| failed(&error))?;
    for rating in ratings {
        let mut row =
            [&rating.experiment, &rating.id, &rating.summary, &rating.rater].map(|text| as_text(text)).to_vec();
        row.extend(rating.answers.map(|answer| answer.map(|answer| answer.to_string()).unwrap_or_default()));
        row.extend(rating.picks.iter().take(picks.len()).map(|side| side.map_or("", Side::key).to_owned()));
        row.extend([
            rating.decision.map_or("", Decision::key).to_owned(),
            as_text(&rating.note),
            if rating.authored { "authored" } else { "generated" }.to_owned(),
            Some(rating.changed).filter(|time| *time > 0).map(|time| time.to_string()).unwrap_or_default(),
            as_text(&rating.code),
        ]);
        writer.write_record(row).map_err(|error| failed(&error))?;
    }
    writer.into_inner().map_err(|error| failed(&error))
}

/// Marks whatever a spreadsheet might take for a formula, a number, a date or a truth value.
fn as_text(text: &str) -> String {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let lower = text.trim_end().to_lowercase();
    let like_date = MONTHS.iter().any(|month| lower.starts_with(month)) && lower.contains(|c: char| c.is_ascii_digit());
    let risky = text.starts_with(|c: char| !c.is_alphabetic()) || like_date || lower == "true" || lower == "false";
    if risky { format!("{TEXT_MARK}{text}") } else { text.to_owned() }
}

/// The rows of a file, which may lack some columns.
#[derive(Debug)]
pub struct Sheet {
    pub ratings: Vec<Rating>,
    columns: Vec<String>,
}

impl Sheet {
    /// One of its rows, with what `old` says wherever the file has no column.
    pub(crate) fn over(&self, mut new: Rating, old: &Rating) -> Rating {
        let lacks = |name: &str| !self.columns.iter().any(|column| column == name);
        for at in (0..new.picks.len()).filter(|at| lacks(PairQuestion::ALL[*at].key())) {
            new.picks[at] = old.picks[at];
        }
        Rating {
            note: if lacks("note") { old.note.clone() } else { new.note },
            decision: if lacks("decision") { old.decision } else { new.decision },
            authored: if lacks("source") { old.authored } else { new.authored },
            summary: if lacks("summary") { old.summary.clone() } else { new.summary },
            ..new
        }
    }
}

/// Reads a file as [`parse`] does.
pub fn read(path: &Path) -> Result<Sheet> {
    read_from(std::fs::File::open(path).map_err(|error| Problem::io("read", path, &error))?, path)
}

/// The same from any `reader`. `path` names it in problems.
pub fn read_from(reader: impl std::io::Read, path: &Path) -> Result<Sheet> {
    let (file, text) = (path.to_string_lossy(), crate::files::decode_text_within(reader, path, MAX_BYTES)?);
    // Guessing at the encoding would garble raters' names and notes.
    if let Some(offset) = text.find(char::REPLACEMENT_CHARACTER) {
        return Err(Problem::new("this file is neither UTF-8 nor UTF-16 text")
            .help("in Excel, save it as \"CSV UTF-8\"")
            .at(Location::at_byte(&file, &text, offset)));
    }
    parse(&file, &text)
}

/// Columns may come in any order and any case. `experiment`, `id`, `rater` and the five questions are required.
pub fn parse(file: &str, text: &str) -> Result<Sheet> {
    // A title may stand above the header.
    let is_header = |line: &str| line.to_lowercase().contains(Question::Surprising.key());
    let above: usize = text.split_inclusive('\n').take_while(|line| !is_header(line)).map(str::len).sum();
    let above = if above == text.len() { 0 } else { above };
    let first_line = text[above..].lines().next().unwrap_or_default();
    // Spreadsheets separate cells with a semicolon in places where the comma is the decimal sign.
    let delimiter = (*b"\t;,").into_iter().max_by_key(|mark| first_line.matches(char::from(*mark)).count());
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader
        .delimiter(delimiter.unwrap_or(b','))
        .has_headers(false)
        .flexible(true)
        .from_reader(&text.as_bytes()[above..]);
    let (mut header, mut ratings): (Vec<String>, Vec<Rating>) = (vec![], vec![]);
    // By experiment, id and rater: the index of the rating, and the byte at which its row starts.
    let mut rows = std::collections::HashMap::new();
    for record in reader.into_records() {
        let record = record.map_err(|error| Problem::new(format!("{file} is not CSV: {error}")))?;
        let start = above + record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
        let at = |problem: Problem| problem.at(Location::at_byte(file, text, start));
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        } else if header.is_empty() {
            header = record.iter().map(|name| name.trim().to_lowercase()).collect();
            check_header(&header).map_err(at)?;
            continue;
        }
        let cell = |name: &str| {
            header.iter().position(|known| known == name).and_then(|at| record.get(at)).unwrap_or_default()
        };
        let new = rating(&cell).map_err(at)?;
        let key = (new.experiment.to_lowercase(), new.id.clone(), new.rater.to_lowercase());
        let (index, first_start) = *rows.entry(key).or_insert((ratings.len(), start));
        match ratings.get_mut(index) {
            None => ratings.push(new),
            Some(old) if old.is_blank() => *old = new,
            Some(old) if new.is_blank() || old.has_same_verdict(&new) => {}
            Some(_) => {
                let line = Location::at_byte(file, text, first_start).line;
                let problem =
                    Problem::new(format!("{} rates `{}` differently here and on line {line}", new.rater, new.id));
                return Err(at(problem.help("keep one of the two rows, or give them different raters")));
            }
        }
    }
    if header.is_empty() {
        Err(Problem::new(format!("{file} is empty")))
    } else {
        Ok(Sheet { ratings, columns: header })
    }
}

fn check_header(header: &[String]) -> Result<()> {
    let questions = Question::ALL.map(Question::key);
    let help = "start from a file that Tinker exported, and keep its first row";
    if let Some(missing) = ["experiment", "id", "rater"]
        .into_iter()
        .chain(questions)
        .find(|name| !header.iter().any(|known| known == name))
    {
        return Err(Problem::new(format!("there is no `{missing}` column")).help(help));
    }
    match header.iter().enumerate().find(|(at, name)| !name.is_empty() && header[..*at].contains(name)) {
        Some((_, name)) => Err(Problem::new(format!("there are two `{name}` columns")).help("remove one")),
        None => Ok(()),
    }
}

fn rating<'a>(cell: &dyn Fn(&str) -> &'a str) -> Result<Rating> {
    let text = |name| cell(name).strip_prefix(TEXT_MARK).unwrap_or(cell(name));
    let number = |name| text(name).trim().replace(',', ".").parse::<f64>().ok();
    let mut answers = [None; 5];
    for (answer, key) in answers.iter_mut().zip(Question::ALL.map(Question::key)) {
        *answer = match number(key) {
            Some(whole @ 1.0..=5.0) if whole.fract() == 0.0 => Some(whole as u8),
            _ if cell(key).trim().is_empty() => None,
            _ => {
                let problem = Problem::new(format!("`{}` is not an answer for `{key}`", cell(key)));
                return Err(problem.help("use a whole number from 1 to 5, or leave it empty"));
            }
        };
    }
    let mut picks = [None; PairQuestion::ALL.len()];
    for (pick, answer) in picks.iter_mut().zip(PairQuestion::ALL.map(|question| text(question.key()).trim())) {
        *pick = Side::ALL.into_iter().find(|side| side.key().eq_ignore_ascii_case(answer));
        if pick.is_none() && !answer.is_empty() {
            return Err(Problem::unknown("level of a pair", answer, Side::ALL.map(Side::key)));
        }
    }
    let decision = match text("decision").trim().to_lowercase().as_str() {
        "" => None,
        "accept" | "accepted" => Some(Decision::Accept),
        "reject" | "rejected" => Some(Decision::Reject),
        other => return Err(Problem::unknown("decision", other, ["accept", "reject"])),
    };
    // A level may start with spaces.
    let code = Some(text("code").trim_end().trim_start_matches('\n'))
        .filter(|code| !code.is_empty())
        .map(|code| format!("{code}\n"));
    let rating = Rating {
        experiment: text("experiment").trim().to_owned(),
        id: text("id").trim().to_lowercase(),
        rater: text("rater").trim().to_owned(),
        answers,
        picks,
        decision,
        note: text("note").to_owned(),
        authored: text("source").trim().eq_ignore_ascii_case("authored"),
        summary: text("summary").to_owned(),
        code: code.unwrap_or_default(),
        changed: number("changed").unwrap_or(0.0) as i64,
    };
    if rating.rater.is_empty() && !rating.is_blank() {
        Err(Problem::new("this rating has no rater").help("put a name in the `rater` column"))
    } else if !rating.code.is_empty() && Candidate::id_of(&rating.code) != rating.id {
        Err(Problem::new(format!("this is not the code of `{}`", rating.id))
            .help("leave `id` and `code` as they were exported"))
    } else {
        Ok(rating)
    }
}
