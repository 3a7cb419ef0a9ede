//! Frees the space of runs that are no longer needed.

use rusqlite::params;

use super::Store;
use super::cache::Json;
use crate::Result;
use crate::record::{RunId, Stage};

/// How many unfinished runs keep their trials. An older one plays them again if it is resumed.
const MAX_JOURNAL_COUNT: usize = 3;

impl Store {
    /// Deletes the runs, and the candidates that only they found. Ratings, marks and edits stay, with their evidence.
    ///
    /// # Errors
    /// If one of `runs` does not exist, or is still going. None is then deleted.
    pub fn delete_runs(&self, runs: &[RunId]) -> Result<()> {
        let _claims =
            runs.iter().map(|run| self.run(*run).and_then(|_| self.claim(*run))).collect::<Result<Vec<_>>>()?;
        self.delete_claimed_runs(runs)?;
        self.read(|db| db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"))
    }

    pub(crate) fn delete_claimed_runs(&self, runs: &[RunId]) -> Result<()> {
        let kept_ids: Vec<String> = self.feedback.list_files(None).files.iter().map(|file| file.get_id()).collect();
        self.write(|db| {
            for (table, column) in [("runs", "id"), ("actions", "run"), ("journal", "run"), ("lists", "list")] {
                db.execute(
                    &format!("DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"),
                    [Json(runs)],
                )?;
            }
            // A candidate of format 1 has no run, and goes with its experiment's last.
            let sql = "DELETE FROM candidates
                       WHERE (run NOT IN (SELECT id FROM runs) AND run IS NOT NULL
                              OR experiment NOT IN (SELECT experiment FROM runs))
                         AND id NOT IN (SELECT listed.value FROM lists, json_each(lists.data) AS listed)
                         AND id NOT IN (SELECT value FROM json_each(?))";
            db.execute(sql, params![Json(&kept_ids)])?;
            db.execute("DELETE FROM bases WHERE id NOT IN (SELECT basis FROM candidates)", []).map(drop)
        })?;
        for run in runs {
            self.delete_lock_file(*run);
        }
        Ok(())
    }

    /// Drops the trials of the runs of `experiment` that began from another `project_digest`, and of all but the
    /// latest unfinished runs.
    pub(super) fn drop_journals(&self, experiment: &str, project_digest: u64) -> Result<()> {
        let mut runs = self.runs(None)?;
        runs.retain(|run| {
            run.report.stage != Stage::Done
                && (run.report.experiment != experiment || run.origin.project == project_digest)
        });
        let kept: Vec<RunId> = runs.iter().take(MAX_JOURNAL_COUNT).map(|run| run.id).collect();
        let sql = "DELETE FROM journal WHERE run NOT IN (SELECT value FROM json_each(?))";
        self.write(|db| db.execute(sql, [Json(&kept)]).map(drop))
    }
}
