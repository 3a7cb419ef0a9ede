//! Brings the user's copy of a bundled project up to this version, without replacing a file that the user has edited.

use std::collections::BTreeMap;

use tinker_engine::files::{Existing, digest_bytes, write_whole};
use tinker_engine::{Problem, Result};

use super::{Library, bundled_files};

const INSTALLED_FILE: &str = "installed.json";
/// What version 0.1 installed. It kept no record of its own.
const FIRST_RELEASE_DIGESTS: &str = include_str!("digests-0.1.json");

/// By project, and then by path within it: the digest of the file as it was installed.
type Digests = BTreeMap<String, BTreeMap<String, u64>>;

impl Library {
    /// Updates, adds and deletes files in the copy of the bundled project `name`.
    pub(super) fn refresh_copy(&self, name: &str) -> Result<()> {
        let (mut records, files): (Digests, _) = (self.read_json(INSTALLED_FILE), bundled_files(name));
        let bundled: BTreeMap<String, u64> =
            files.iter().map(|(path, bytes)| (path.clone(), digest_bytes(bytes))).collect();
        let first_release = || serde_json::from_str::<Digests>(FIRST_RELEASE_DIGESTS).ok()?.remove(name);
        let installed = records.get(name).cloned().or_else(first_release).unwrap_or_default();
        if installed == bundled {
            return Ok(());
        }
        let directory = self.copy_of(name);
        // A new file is missing on both sides, and one that the user has deleted is not.
        let is_unedited = |path: &String| {
            std::fs::read(directory.join(path)).ok().map(|bytes| digest_bytes(&bytes)) == installed.get(path).copied()
        };
        for (path, bytes) in files.iter().filter(|(path, _)| installed.get(path) != bundled.get(path)) {
            if is_unedited(path) {
                write_whole(&directory.join(path), bytes, Existing::Replace)?;
            }
        }
        for path in installed.keys().filter(|path| !bundled.contains_key(*path) && is_unedited(path)) {
            let path = directory.join(path);
            std::fs::remove_file(&path).map_err(|error| Problem::io("delete", &path, &error))?;
        }
        records.insert(name.into(), bundled);
        let text = serde_json::json!(records).to_string();
        write_whole(&self.folder.join(INSTALLED_FILE), text.as_bytes(), Existing::Replace)
    }
}
