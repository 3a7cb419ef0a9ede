//! The directory of what people decided: one text file for each rating, mark, edit and kept behaviour.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::feedback_file::{FeedbackFile, create_slug};
use crate::files::{Existing, FEEDBACK_DIRECTORY, read_text_within, walked, write_whole};
use crate::record::{Basis, Candidate};
use crate::{Problem, Result};

/// Above the size of any row of a CSV file that can be imported.
const MAX_FILE_BYTES: u64 = 64 << 20;
const LEVEL_SUFFIX: &str = ".level.json";

pub(super) struct FeedbackDirectory {
    /// `None` for a store in memory.
    path: Option<PathBuf>,
    /// From a store of format 1 that could not be migrated, since the project is not writable.
    pub unmigrated: Vec<FeedbackFile>,
    /// What a store in memory keeps until the program ends.
    transient: std::sync::Mutex<Vec<FeedbackFile>>,
}

/// One file that does not parse hides no other.
#[derive(Default)]
pub(super) struct Listing {
    /// Oldest first.
    pub files: Vec<FeedbackFile>,
    pub problems: Vec<Problem>,
}

/// A rated level with its solution and measures, which unlike a mechanic's cannot be had again from its code alone.
#[derive(Serialize, Deserialize)]
struct LevelEvidence {
    experiment: String,
    candidate: Candidate,
    basis: Basis,
    means: Vec<f64>,
    plain_means: Vec<f64>,
}

impl FeedbackDirectory {
    pub fn new(project_directory: Option<&Path>) -> Self {
        Self {
            path: project_directory.map(|directory| directory.join(FEEDBACK_DIRECTORY)),
            unmigrated: vec![],
            transient: <_>::default(),
        }
    }

    pub fn is_on_disk(&self) -> bool {
        self.path.is_some()
    }

    pub fn lock_transient(&self) -> std::sync::MutexGuard<'_, Vec<FeedbackFile>> {
        self.transient.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn get_root(&self) -> Result<&Path> {
        self.path
            .as_deref()
            .ok_or_else(|| Problem::new("this cannot be saved, because the project's store did not open"))
    }

    /// The files that end in `suffix`, of one experiment or of all.
    fn list_paths(&self, experiment: Option<&str>, suffix: &str) -> Vec<Result<PathBuf>> {
        let Some(root) = &self.path else { return vec![] };
        let directory = experiment.map_or(root.clone(), |name| root.join(create_slug(name)));
        let is_listed = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(suffix) && !name.starts_with('.')
        };
        let entries = walkdir::WalkDir::new(directory).sort_by_file_name().into_iter().filter_map(walked);
        entries.map(|entry| Ok(entry?.into_path())).filter(|path| path.as_ref().map_or(true, is_listed)).collect()
    }

    fn read_file(&self, path: &Path) -> Result<FeedbackFile> {
        let inside = path.strip_prefix(self.get_root()?).unwrap_or(path).to_string_lossy().replace('\\', "/");
        FeedbackFile::parse(&format!("{FEEDBACK_DIRECTORY}/{inside}"), &read_text_within(path, MAX_FILE_BYTES)?)
    }

    /// The files of one experiment, or of all.
    pub fn list_files(&self, experiment: Option<&str>) -> Listing {
        let read: Vec<_> =
            self.list_paths(experiment, ".toml").into_par_iter().map(|path| self.read_file(&path?)).collect();
        let (mut by_path, mut problems) = (indexmap::IndexMap::<String, FeedbackFile>::new(), vec![]);
        let transient = self.lock_transient().clone();
        let unmigrated = self
            .unmigrated
            .iter()
            .chain(&transient)
            .filter(|file| experiment.is_none_or(|name| name == file.experiment));
        for file in read.into_iter().chain(unmigrated.cloned().map(Ok)) {
            match file {
                Ok(file) if by_path.get(&file.get_path()).is_none_or(|known| file.is_newer_than(known)) => {
                    by_path.insert(file.get_path(), file);
                }
                Ok(_) => {}
                Err(problem) => problems.push(problem),
            }
        }
        let mut files: Vec<FeedbackFile> = by_path.into_values().collect();
        files.sort_by_key(|file| file.created);
        Listing { files, problems }
    }

    /// What is stored at the path of `file`.
    ///
    /// # Errors
    /// If that does not parse. It must then not be replaced.
    pub fn find_stored(&self, file: &FeedbackFile) -> Result<Option<FeedbackFile>> {
        let path = self.get_root()?.join(file.get_path());
        path.exists().then(|| self.read_file(&path)).transpose()
    }

    /// Each file is replaced whole or not at all, and keeps its position in the order.
    pub fn save_files(&self, files: &[FeedbackFile]) -> Result<()> {
        files.par_iter().try_for_each(|file| {
            let created = self.find_stored(file)?.map_or(file.created, |old| old.created);
            let mut file = file.clone();
            file.created = created;
            let text = file.serialize()?;
            write_whole(&self.get_root()?.join(file.get_path()), text.as_bytes(), Existing::Replace)
        })
    }

    /// Saves those of `files` that no stored file is as new as.
    pub fn merge_files(&self, files: &[FeedbackFile]) -> Result<()> {
        let mut newer = vec![];
        for file in files {
            if self.find_stored(file)?.is_none_or(|old| file.is_newer_than(&old)) {
                newer.push(file.clone());
            }
        }
        self.save_files(&newer)
    }

    pub fn delete_file(&self, file: &FeedbackFile) -> Result<()> {
        self.delete_path(&file.get_path())
    }

    fn delete_path(&self, inside: &str) -> Result<()> {
        let path = self.get_root()?.join(inside);
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Problem::io("delete", &path, &error)),
            _ => {
                // This removes only a directory that is now empty.
                _ = path.parent().map(std::fs::remove_dir);
                Ok(())
            }
        }
    }

    fn get_level_path(experiment: &str, id: &str) -> String {
        format!("{}/{id}{LEVEL_SUFFIX}", create_slug(experiment))
    }

    /// It is written once, so that it causes no merge conflict.
    pub fn save_level(&self, experiment: &str, candidate: &Candidate) -> Result<()> {
        let path = self.get_root()?.join(Self::get_level_path(experiment, &candidate.id));
        if path.exists() {
            return Ok(());
        }
        let evidence = LevelEvidence {
            experiment: experiment.into(),
            basis: Basis::clone(&candidate.basis),
            means: candidate.means.clone(),
            plain_means: candidate.plain_means.clone(),
            candidate: candidate.clone(),
        };
        write_whole(&path, format!("{}\n", serde_json::json!(evidence)).as_bytes(), Existing::Replace)
    }

    pub fn delete_level(&self, experiment: &str, id: &str) -> Result<()> {
        self.delete_path(&Self::get_level_path(experiment, id))
    }

    /// `None` if no evidence was saved for it, or that does not parse. Its rating still has its text.
    pub fn read_level(&self, experiment: &str, id: &str) -> Option<Candidate> {
        let text = read_text_within(&self.path.as_ref()?.join(Self::get_level_path(experiment, id)), MAX_FILE_BYTES);
        let LevelEvidence { candidate, basis, means, plain_means, .. } = serde_json::from_str(&text.ok()?).ok()?;
        Some(Candidate { basis: basis.into(), means, plain_means, ..candidate })
    }
}
