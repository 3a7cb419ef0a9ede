//! Runs, and what it takes to resume one.

use std::fs::{File, TryLockError};

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::cache::{Json, get_json, query_all};
use super::{Store, candidates};
use crate::files::STORE_FOLDER;
use crate::playtest::{Objective, Played};
use crate::project::Project;
use crate::record::{Action, Candidate, Report, RunId, Settings, Stage, now};
use crate::{Problem, Result};

/// All that a run began from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RunOrigin {
    pub settings: Settings,
    pub objective: Objective,
    /// A digest of the rest of the project.
    pub project: u64,
    /// The experiment's. A run of store format 1 has none, and is stale.
    #[serde(default)]
    pub fingerprint: Option<u64>,
}

/// A run as the store last heard of it.
#[derive(Clone, Debug)]
pub struct StoredRun {
    pub id: RunId,
    /// In seconds since 1970.
    pub started: i64,
    pub report: Report,
    pub(crate) origin: RunOrigin,
}

impl StoredRun {
    pub fn settings(&self) -> &Settings {
        &self.origin.settings
    }

    /// Whether its playouts would go otherwise in `project` as it is now, or its experiment has gone.
    pub fn is_stale(&self, project: &Project) -> bool {
        let experiment = project.experiments.get(&self.report.experiment);
        experiment.is_none_or(|experiment| Some(experiment.fingerprint) != self.origin.fingerprint)
    }
}

/// A run's progress since it was last saved.
pub(crate) struct Checkpoint<'a> {
    pub report: &'a Report,
    pub trials: Vec<Played>,
    pub candidates: Vec<Candidate>,
}

impl Store {
    /// Newest first.
    pub fn runs(&self, experiment: Option<&str>) -> Result<Vec<StoredRun>> {
        self.select_runs("?1 IS NULL OR experiment = ?1", [experiment])
    }

    pub fn run(&self, id: RunId) -> Result<StoredRun> {
        let missing =
            || Problem::new(format!("there is no run {id} in this project")).help("`tinker history` lists them");
        self.select_runs("id = ?", [id])?.pop().ok_or_else(missing)
    }

    fn select_runs(&self, filter: &str, params: impl rusqlite::Params + Copy) -> Result<Vec<StoredRun>> {
        let sql = format!("SELECT id, started, report, origin FROM runs WHERE {filter} ORDER BY id DESC");
        self.read(|db| {
            query_all(db, &sql, params, |row| {
                let mut report: Report = get_json(row, 2)?;
                report.kind = report.kind.or(Some(report.infer_kind()));
                Ok(StoredRun { id: row.get(0)?, started: row.get(1)?, report, origin: get_json(row, 3)? })
            })
        })
    }

    /// `advice` applies before the first batch.
    pub(crate) fn begin_run(&self, origin: &RunOrigin, report: &Report, advice: &[Action]) -> Result<RunId> {
        // Damage that turned up during the run would take its record with it.
        self.lock_cache().repair()?;
        self.drop_journals(&report.experiment, origin.project)?;
        self.write(|db| {
            let sql = "INSERT INTO runs (experiment, started, origin, report) VALUES (?, ?, ?, ?)";
            db.execute(sql, params![report.experiment, now(), Json(origin), Json(report)])?;
            let run = db.last_insert_rowid();
            advice.iter().try_for_each(|action| put_action(db, run, 0, action)).map(|()| run)
        })
    }

    /// Keeps other programs from resuming the run until the result is dropped, or this program dies.
    pub(crate) fn claim(&self, run: RunId) -> Result<Option<File>> {
        let Some(path) = self.get_lock_path(run) else { return Ok(None) };
        let file = File::create(&path).map_err(|error| Problem::io("write", &path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Err(Problem::new(format!("run {run} is still going, in another Tinker"))),
            Err(TryLockError::Error(error)) => Err(Problem::io("lock", &path, &error)),
        }
    }

    fn get_lock_path(&self, run: RunId) -> Option<std::path::PathBuf> {
        Some(self.lock_cache().get_directory()?.join(format!("run-{run}.lock")))
    }

    pub(super) fn delete_lock_file(&self, run: RunId) {
        // A lock file that is left behind does no harm.
        _ = self.get_lock_path(run).map(std::fs::remove_file);
    }

    pub(crate) fn note_action(&self, run: RunId, batch: u32, action: &Action) -> Result<()> {
        self.write(|db| put_action(db, run, batch, action))
    }

    /// Each with the batch that it comes before.
    pub(crate) fn actions(&self, run: RunId) -> Result<Vec<(u32, Action)>> {
        let sql = "SELECT batch, data FROM actions WHERE run = ? ORDER BY rowid";
        self.read(|db| query_all(db, sql, [run], |row| Ok((row.get(0)?, get_json(row, 1)?))))
    }

    pub(crate) fn journal(&self, run: RunId) -> Result<Vec<Played>> {
        let parts = self.read(|db| {
            query_all(db, "SELECT data FROM journal WHERE run = ?", [run], |row| get_json::<Vec<Played>>(row, 0))
        })?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// Returns the candidates that changed, as stored.
    pub(crate) fn checkpoint(
        &self,
        run: RunId,
        Checkpoint { report, trials, candidates }: Checkpoint,
    ) -> Result<Vec<Candidate>> {
        let (is_done, is_on_disk) = (report.stage == Stage::Done, self.get_lock_path(run).is_some());
        let stored = self.write(|db| {
            if db.execute("UPDATE runs SET report = ? WHERE id = ?", params![Json(report), run])? == 0 {
                return Ok(None);
            } else if is_done {
                db.execute("DELETE FROM journal WHERE run = ?", [run])?;
            } else if is_on_disk && !trials.is_empty() {
                db.execute("INSERT INTO journal VALUES (?, ?)", params![run, Json(&trials)])?;
            }
            candidates::put_list(db, &report.experiment, run, &report.ids())?;
            candidates::put(db, &report.experiment, Some(run), &candidates).map(Some)
        })?;
        if is_done {
            self.delete_lock_file(run);
        }
        stored.ok_or_else(|| {
            Problem::new(format!(
                "run {run} could not be saved, since {STORE_FOLDER} was deleted or damaged while it ran"
            ))
            .help("run it again. Ratings are not kept there, and are intact")
        })
    }
}

fn put_action(db: &rusqlite::Connection, run: RunId, batch: u32, action: &Action) -> rusqlite::Result<()> {
    db.execute("INSERT INTO actions VALUES (?, ?, ?)", params![run, batch, Json(action)]).map(drop)
}
