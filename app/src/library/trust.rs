//! Which games the user has allowed to run. Trust is in a directory, a command and the code that was there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tinker_engine::Result;
use tinker_engine::external::list_source_files;
use tinker_engine::files::{Existing, digest_bytes, write_whole};
use tinker_engine::project::Project;

use super::Library;

const TRUST_FILE: &str = "trusted.json";
/// Two games may share most of their lines through a library, and still differ in these, or in a file that the command names.
const ENTRY_FILES: [&str; 2] = ["main.lua", "project.godot"];
/// A shorter line, such as `end`, is in every game.
const MIN_LINE_LENGTH: usize = 8;
const SKETCH_SIZE: usize = 256;

/// The smallest hashes of some distinct lines, which are a uniform sample of them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Sketch(BTreeSet<u32>);

impl Sketch {
    fn add_text(&mut self, text: &str) {
        for line in text.split(['\n', '\r']).map(str::trim).filter(|line| line.len() >= MIN_LINE_LENGTH) {
            self.0.insert(digest_bytes(line.as_bytes()) as u32);
            if self.0.len() > SKETCH_SIZE {
                self.0.pop_last();
            }
        }
    }

    /// Whether at least half of its lines are in `earlier`.
    fn is_revision_of(&self, earlier: &Sketch) -> bool {
        let sampled_max = earlier.0.last().filter(|_| earlier.0.len() == SKETCH_SIZE).unwrap_or(&u32::MAX);
        let sample = self.0.range(..=sampled_max);
        2 * sample.clone().filter(|hash| earlier.0.contains(hash)).count() >= sample.count()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Grant {
    program: String,
    all_code: Sketch,
    entry_code: Sketch,
}

impl Grant {
    fn read(directory: &Path, program: &str) -> Self {
        let mut grant = Self { program: program.into(), all_code: Sketch::default(), entry_code: Sketch::default() };
        let game_directory = super::heading(directory).map_or(directory.into(), |heading| heading.game_directory);
        for path in list_source_files(&game_directory) {
            let text = std::fs::read(&path).map(String::from_utf8_lossy_owned).unwrap_or_default();
            grant.all_code.add_text(&text);
            let is_in_command = path.file_name().is_some_and(|name| program.contains(&*name.to_string_lossy()));
            if is_in_command || ENTRY_FILES.iter().any(|name| path == game_directory.join(name)) {
                grant.entry_code.add_text(&text);
            }
        }
        grant
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredGrant {
    Current(Grant),
    /// Version 0.1 stored only the command. The code that is there at the next use is taken as the trusted code.
    CommandOnly(String),
}

impl Library {
    /// Whether the user has allowed `program` for the game that is now at `path`. The record follows the user's edits.
    pub fn trusts(&self, path: &Path, program: &str) -> bool {
        let Ok(directory) = Project::folder_of(path) else { return false };
        let Some(stored) = self.read_grants().remove(&*directory.to_string_lossy()) else { return false };
        let current = Grant::read(&directory, program);
        let is_same_game = match stored {
            StoredGrant::Current(earlier) if earlier == current => return true,
            StoredGrant::Current(Grant { program: earlier, all_code, entry_code }) => {
                earlier == program
                    && current.all_code.is_revision_of(&all_code)
                    && current.entry_code.is_revision_of(&entry_code)
            }
            StoredGrant::CommandOnly(earlier) => earlier == program,
        };
        if is_same_game {
            // If this fails, the next comparison is with an older revision.
            let _ = self.set_grant(&directory, Some(current));
        }
        is_same_game
    }

    pub fn trust(&self, path: &Path, program: &str) -> Result<()> {
        let directory = Project::folder_of(path)?;
        self.set_grant(&directory, Some(Grant::read(&directory, program))).map(drop)
    }

    /// Returns whether `path` was trusted. It need not exist any more.
    pub fn revoke_trust(&self, path: &Path) -> Result<bool> {
        let directory = Project::folder_of(path).or_else(|problem| std::path::absolute(path).map_err(|_| problem))?;
        self.set_grant(&directory, None)
    }

    pub fn list_trusted_directories(&self) -> Vec<String> {
        self.read_grants().into_keys().collect()
    }

    fn read_grants(&self) -> BTreeMap<String, StoredGrant> {
        self.read_json(TRUST_FILE)
    }

    /// Returns whether `directory` had a grant.
    fn set_grant(&self, directory: &Path, grant: Option<Grant>) -> Result<bool> {
        let (mut grants, key) = (self.read_grants(), directory.to_string_lossy().into_owned());
        let had_grant = grants.remove(&key).is_some();
        grants.extend(grant.map(|grant| (key, StoredGrant::Current(grant))));
        let text = serde_json::json!(grants).to_string();
        write_whole(&self.folder.join(TRUST_FILE), text.as_bytes(), Existing::Replace).map(|()| had_grant)
    }
}
