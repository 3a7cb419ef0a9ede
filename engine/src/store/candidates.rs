//! Candidates, and the lists that single some of them out.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::{Connection, params};

use super::Store;
use super::cache::{Json, get_json, query_all};
use super::feedback_file::{Body, FeedbackFile};
use crate::project::{Experiment, Project};
use crate::record::{Basis, Candidate, Catalogue, List, Origin, RunId};
use crate::{Problem, Result};

const SELECT: &str = "SELECT basis, data, means, plain_means, experiment FROM candidates";
const RERANKED_LIST: i64 = -1;

impl Store {
    /// Everything that is known in one experiment.
    pub fn catalogue(&self, project: &Project, experiment: &Experiment) -> Result<Catalogue> {
        let (mut catalogue, name) = (Catalogue::new(project, experiment), &experiment.name);
        let lists = |db: &Connection| {
            query_all(db, "SELECT list, data FROM lists WHERE experiment = ?", [name], |row| {
                Ok((list(row.get(0)?), get_json(row, 1)?))
            })
        };
        catalogue.lists = self.read(lists)?.into_iter().collect();
        let found = self.read(|db| Reader::new(db).select("WHERE experiment = ? ORDER BY rowid", [name]))?;
        catalogue.add(found.into_iter().map(|(_, candidate)| candidate).collect());
        self.refresh_feedback(&mut catalogue);
        Ok(catalogue)
    }

    /// Reads the feedback files into `catalogue` again, with the rated levels that the cache does not have.
    pub fn refresh_feedback(&self, catalogue: &mut Catalogue) {
        let name = catalogue.experiment().name.clone();
        catalogue.opinions = self.opinions(&name);
        catalogue.lists.insert(List::Own, catalogue.opinions.edits.keys().cloned().collect());
        let missing = catalogue.opinions.subjects().into_keys().filter(|id| catalogue.get(id).is_none());
        let levels = missing.filter_map(|id| self.feedback.read_level(&name, id)).collect();
        catalogue.add(levels);
    }

    pub(crate) fn find_cached(&self, experiment: &str, id: &str) -> Result<Option<Candidate>> {
        let found = self.read(|db| Reader::new(db).select("WHERE id = ? AND experiment = ?", [id, experiment]))?.pop();
        Ok(found.map(|(_, candidate)| candidate))
    }

    /// The candidate whose id is, or alone starts with, `id`, in each experiment that has it. The latest is first.
    /// An idea that only a feedback file has comes with no evidence.
    pub fn find(&self, id: &str) -> Result<Vec<(String, Candidate)>> {
        let id = id.trim().to_lowercase();
        let filter = "WHERE id >= ?1 AND id < ?1 || '~' ORDER BY rowid DESC LIMIT 100";
        let mut found = self.read(|db| Reader::new(db).select(filter, [&id]))?;
        for file in self.feedback.list_files(None).files {
            let file_id = file.get_id();
            let is_found =
                |(experiment, known): &(String, Candidate)| *experiment == file.experiment && known.id == file_id;
            if file_id.starts_with(&id) && !found.iter().any(is_found) {
                let candidate =
                    self.feedback.read_level(&file.experiment, &file_id).unwrap_or_else(|| file.to_candidate());
                found.push((file.experiment, candidate));
            }
        }
        let problem = match found.first() {
            None => format!("there is no candidate `{id}` in this project"),
            Some((_, first)) if found.iter().any(|(_, other)| other.id != first.id) => {
                let ids = Vec::from_iter(found.iter().take(5).map(|(_, other)| other.id.as_str()));
                format!("several candidates start with `{id}`, such as {}", ids.join(", "))
            }
            Some(_) => return Ok(found),
        };
        Err(Problem::new(problem)
            .help("use an id from the first column of `tinker run` or `tinker history PROJECT RUN`"))
    }

    /// Stores measurements. Returns the candidates that changed, as stored.
    pub fn keep(&self, experiment: &str, mut candidates: Vec<Candidate>) -> Result<Vec<Candidate>> {
        // What a model said of an idea is in its feedback file, which outlives the cache.
        for asked in candidates.iter_mut().filter(|found| found.origin == Origin::Asked && found.note.is_none()) {
            let stored = self.feedback.find_stored(&create_edit_file(experiment, asked)).ok().flatten();
            asked.note = stored.and_then(|file| file.to_candidate().note);
        }
        self.write(|db| put(db, experiment, None, &candidates))
    }

    /// Replaces the list of the best under a changed objective.
    pub fn keep_reranked(&self, experiment: &str, ids: &[String]) -> Result<()> {
        self.write(|db| put_list(db, experiment, RERANKED_LIST, ids))
    }

    /// Stores one of the designer's own, in place of the one with the id `instead_of`. Returns what [`Self::keep`] does.
    pub fn keep_own(&self, experiment: &str, candidate: Candidate, instead_of: Option<&str>) -> Result<Vec<Candidate>> {
        if self.feedback.is_on_disk() {
            let note = candidate.note.clone().or(self.find_cached(experiment, &candidate.id)?.and_then(|old| old.note));
            self.save_feedback(vec![create_edit_file(experiment, &Candidate { note, ..candidate.clone() })])?;
            if let Some(old_id) = instead_of.filter(|old_id| *old_id != candidate.id)
                && let Some(old) = self.opinions(experiment).edits.get(old_id)
            {
                self.feedback.delete_file(&create_edit_file(experiment, old))?;
            }
        }
        self.keep(experiment, vec![candidate])
    }
}

fn create_edit_file(experiment: &str, Candidate { summary, code, origin, note, .. }: &Candidate) -> FeedbackFile {
    FeedbackFile::new(experiment, summary, code, Body::Edit { origin: origin.clone(), note: note.clone() })
}

/// Every objective and set of players that the candidates of `experiment` were measured under. The latest is last.
pub(super) fn read_questions(db: &Connection, experiment: &str) -> rusqlite::Result<Vec<String>> {
    let sql = "SELECT data FROM bases WHERE id IN (SELECT basis FROM candidates WHERE experiment = ?) ORDER BY id";
    query_all(db, sql, [experiment], |row| Ok(get_json::<Basis>(row, 0)?.describe_question()))
}

fn list(number: i64) -> List {
    match number {
        ..0 => List::Reranked,
        0 => List::Own,
        run => List::Run(run),
    }
}

/// `number` is a run's, or [`RERANKED_LIST`].
pub(super) fn put_list(db: &Connection, experiment: &str, number: i64, ids: &[String]) -> rusqlite::Result<()> {
    db.execute("INSERT OR REPLACE INTO lists VALUES (?, ?, ?)", params![experiment, number, Json(ids)]).map(drop)
}

pub(super) fn put(
    db: &Connection,
    experiment: &str,
    run: Option<RunId>,
    candidates: &[Candidate],
) -> rusqlite::Result<Vec<Candidate>> {
    let (mut reader, mut stored) = (Reader::new(db), vec![]);
    let mut last_basis: Option<(Arc<Basis>, i64)> = None;
    for new in candidates.iter().cloned() {
        let candidate = match reader.select("WHERE id = ? AND experiment = ?", [&new.id, experiment])?.pop() {
            Some((_, old)) => new.over(old),
            None => Some(new),
        };
        let Some(candidate) = candidate else { continue };
        let basis = match last_basis.as_ref().filter(|(last, _)| Arc::ptr_eq(last, &candidate.basis)) {
            Some((_, id)) => *id,
            None => {
                let sql = "INSERT INTO bases (data) VALUES (?) ON CONFLICT DO UPDATE SET data = data RETURNING id";
                last_basis
                    .insert((candidate.basis.clone(), db.query_row(sql, [Json(&candidate.basis)], |row| row.get(0))?))
                    .1
            }
        };
        let bytes = |means: &[f64]| means.iter().flat_map(|mean| mean.to_le_bytes()).collect::<Vec<u8>>();
        let sql = "INSERT INTO candidates VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                   ON CONFLICT DO UPDATE SET basis = ?3, data = ?4, means = ?5, plain_means = ?6, run = ?7";
        let (means, plain_means) = (bytes(&candidate.means), bytes(&candidate.plain_means));
        db.prepare_cached(sql)?.execute(params![
            experiment,
            candidate.id,
            basis,
            Json(&candidate),
            means,
            plain_means,
            run
        ])?;
        stored.push(candidate);
    }
    Ok(stored)
}

/// Reads candidates, so that those with the same basis share it.
pub(super) struct Reader<'a> {
    db: &'a Connection,
    bases: HashMap<i64, Arc<Basis>>,
}

impl<'a> Reader<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self { db, bases: HashMap::new() }
    }

    /// Each with its experiment.
    pub fn select(
        &mut self,
        filter: &str,
        params: impl rusqlite::Params,
    ) -> rusqlite::Result<Vec<(String, Candidate)>> {
        query_all(self.db, &format!("{SELECT} {filter}"), params, |row| {
            let id = row.get(0)?;
            if !self.bases.contains_key(&id) {
                self.bases.insert(
                    id,
                    self.db.query_row("SELECT data FROM bases WHERE id = ?", [id], |row| get_json(row, 0))?,
                );
            }
            let floats = |column| -> rusqlite::Result<Vec<f64>> {
                Ok(row
                    .get::<_, Vec<u8>>(column)?
                    .as_chunks()
                    .0
                    .iter()
                    .map(|bytes| f64::from_le_bytes(*bytes))
                    .collect())
            };
            Ok((
                row.get(4)?,
                Candidate {
                    basis: self.bases[&id].clone(),
                    means: floats(2)?,
                    plain_means: floats(3)?,
                    ..get_json(row, 1)?
                },
            ))
        })
    }
}
