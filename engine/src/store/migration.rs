//! Store format 1 kept ratings, marks, edits and behaviours in the database. This reads them out as files.

use rusqlite::{Connection, Row};

use super::cache::{get_json, query_all};
use super::candidates::{Reader, read_questions};
use super::feedback::FeedbackDirectory;
use super::feedback_file::{Body, FeedbackFile};
use crate::Result;
use crate::record::{Candidate, Mark};

/// The journals go too, since a run does not resume across versions.
pub(super) const FROM_FORMAT_1: &str = "
    DROP TABLE ratings;
    DROP TABLE marks;
    DROP TABLE behaviours;
    DELETE FROM lists WHERE list = 0;
    DELETE FROM journal;
    ALTER TABLE candidates ADD COLUMN run INTEGER;";

/// As much as could be read.
#[derive(Default)]
pub(super) struct MigratedRows {
    pub files: Vec<FeedbackFile>,
    /// The rated levels, each with its experiment.
    levels: Vec<(String, Candidate)>,
    /// The first that kept a row from being read.
    pub error: Option<rusqlite::Error>,
}

impl MigratedRows {
    pub fn save(&self, feedback: &FeedbackDirectory) -> Result<()> {
        feedback.merge_files(&self.files)?;
        self.levels.iter().try_for_each(|(experiment, level)| feedback.save_level(experiment, level))
    }

    fn read_table(&mut self, db: &Connection, sql: &str, convert: impl Fn(&Row) -> rusqlite::Result<FeedbackFile>) {
        let read = || {
            for file in db.prepare(sql)?.query_map([], convert)? {
                match file {
                    Ok(file) => self.files.push(file),
                    Err(error) => self.error = self.error.take().or(Some(error)),
                }
            }
            Ok(())
        };
        let error = read().err();
        self.error = self.error.take().or(error);
    }
}

/// Nothing for a database of another format.
pub(super) fn read_feedback(db: &Connection) -> MigratedRows {
    let mut rows = MigratedRows::default();
    // Another program may migrate it at the same time, so the format and the rows are read in one snapshot.
    let _snapshot = db.unchecked_transaction();
    if db.pragma_query_value(None, "user_version", |row| row.get(0)) != Ok(1) {
        return rows;
    }
    rows.read_table(db, "SELECT data FROM ratings ORDER BY rowid", |row| {
        Ok(FeedbackFile::from_rating(&get_json(row, 0)?))
    });
    rows.read_table(db, "SELECT experiment, data FROM marks ORDER BY rowid", |row| {
        let Mark { code, pinned, taste, name } = get_json(row, 1)?;
        Ok(FeedbackFile::new(&row.get::<_, String>(0)?, "", &code, Body::Mark { pinned, taste, name }))
    });
    rows.read_table(db, "SELECT experiment, code, data FROM behaviours ORDER BY rowid", |row| {
        let (experiment, code): (String, String) = (row.get(0)?, row.get(1)?);
        Ok(FeedbackFile::new(&experiment, "", &code, Body::Behaviour(get_json(row, 2)?)))
    });
    let edits = "SELECT lists.experiment, candidates.data FROM lists, json_each(lists.data) AS listed, candidates
                 WHERE list = 0 AND candidates.experiment = lists.experiment AND candidates.id = listed.value
                 ORDER BY lists.rowid, listed.key";
    rows.read_table(db, edits, |row| {
        let Candidate { summary, code, origin, note, .. } = get_json(row, 1)?;
        Ok(FeedbackFile::new(&row.get::<_, String>(0)?, &summary, &code, Body::Edit { origin, note }))
    });
    let experiments: Vec<String> =
        query_all(db, "SELECT DISTINCT experiment FROM candidates", [], |row| row.get(0)).unwrap_or_default();
    let questions: std::collections::BTreeMap<String, String> = experiments
        .into_iter()
        .filter_map(|name| Some((name.clone(), read_questions(db, &name).ok()?.pop()?)))
        .collect();
    for (index, file) in (0..).zip(&mut rows.files) {
        (file.created, file.question) = (index, questions.get(&file.experiment).cloned().unwrap_or_default());
        let found = Reader::new(db).select("WHERE id = ? AND experiment = ?", [&file.get_id(), &file.experiment]);
        rows.levels.extend(found.into_iter().flatten().filter(|(_, candidate)| candidate.content.is_some()));
    }
    rows
}
