//! What people decided, as text files in the project, and a cache of runs and candidates in SQLite.

mod behaviours;
mod cache;
mod candidates;
mod feedback;
mod feedback_file;
mod migration;
mod opinions;
mod pruning;
mod renames;
mod runs;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use opinions::Imported;
pub use runs::StoredRun;
pub(crate) use runs::{Checkpoint, RunOrigin};

use crate::project::Project;
use crate::{Problem, Result};
use cache::{Cache, Json, get_json, query_all};
use feedback::FeedbackDirectory;
use feedback_file::FeedbackFile;

/// Clones share one connection.
#[derive(Clone)]
pub struct Store {
    cache: Arc<Mutex<Cache>>,
    feedback: Arc<FeedbackDirectory>,
    /// By experiment, as [`Self::follow_renames`] last saw them.
    questions: Arc<Mutex<IndexMap<String, String>>>,
}

impl Store {
    /// Opens the store in `project_directory`, and makes it if there is none. Where nothing can be written, it can
    /// still be read.
    ///
    /// # Errors
    /// If the cache is of a newer format, or another program keeps it locked.
    pub fn open(project_directory: &Path) -> Result<Self> {
        let mut feedback = FeedbackDirectory::new(Some(project_directory));
        let mut cache = Cache::open(project_directory, &feedback)?;
        if cache.write_problem.is_some() {
            feedback.unmigrated = cache.read(|db| Ok(migration::read_feedback(db).files))?;
        }
        Ok(Self::new(cache, feedback))
    }

    /// Like [`Self::open`], and then [`Self::follow_renames`].
    pub fn open_project(project: &Project) -> Result<Self> {
        let store = Self::open(&project.folder)?;
        store.follow_renames(project).map(|()| store)
    }

    /// A store that ends with the program.
    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(Cache::create_in_memory()?, FeedbackDirectory::new(None)))
    }

    fn new(cache: Cache, feedback: FeedbackDirectory) -> Self {
        Self { cache: Arc::new(cache.into()), feedback: feedback.into(), questions: Arc::default() }
    }

    /// Why runs cannot be saved, if that is so.
    pub fn get_write_problem(&self) -> Option<Problem> {
        self.lock_cache().write_problem.clone()
    }

    /// Numbers that change when another program has written to the cache, or it has been rebuilt.
    pub fn outside_version(&self) -> Result<[i64; 2]> {
        let data_version = self.read(|db| db.pragma_query_value(None, "data_version", |row| row.get(0)))?;
        Ok([self.lock_cache().generation, data_version])
    }

    /// Keeps unfinished work under a name, in place of what was there.
    pub fn keep_draft(&self, name: &str, draft: &impl Serialize) -> Result<()> {
        self.write(|db| {
            db.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?)", rusqlite::params![name, Json(draft)]).map(drop)
        })
    }

    pub fn draft<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        Ok(self
            .read(|db| query_all(db, "SELECT data FROM drafts WHERE name = ?", [name], |row| get_json(row, 0)))?
            .pop())
    }

    fn lock_cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock_questions(&self) -> MutexGuard<'_, IndexMap<String, String>> {
        self.questions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read<T>(&self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.lock_cache().read(query)
    }

    fn write<T>(&self, change: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.lock_cache().write(change)
    }

    /// Saves `files` with their experiments' questions, and with the evidence of any that is about a level.
    fn save_feedback(&self, mut files: Vec<FeedbackFile>) -> Result<()> {
        let mut questions = self.lock_questions().clone();
        for file in &mut files {
            if !questions.contains_key(&file.experiment) {
                let latest = self.read(|db| candidates::read_questions(db, &file.experiment))?.pop();
                questions.insert(file.experiment.clone(), latest.unwrap_or_default());
            }
            file.question.clone_from(&questions[&file.experiment]);
            if let Some(level) =
                self.find_cached(&file.experiment, &file.get_id())?.filter(|found| found.content.is_some())
            {
                self.feedback.save_level(&file.experiment, &level)?;
            }
        }
        self.feedback.save_files(&files)
    }
}
