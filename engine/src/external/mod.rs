//! Games that run in another program: LÖVE, Godot 3, or anything that speaks the protocol.

mod adapters;
mod archive;
pub mod discovery;
mod environment;
mod game;
mod game_files;
mod isolation;
mod job;
mod log;
mod metrics;
mod process;
mod protocol;
mod recording;
mod reflection;
mod setup;
mod staging;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use adapters::Program;
pub use archive::unpack_love_archive;
pub use game_files::list_source_files;
pub use recording::Recording;
pub use setup::MenuStep;
pub(crate) use setup::{ARROWS, FieldPath, HookSite, Setup};

use crate::files::Files;
use crate::game::{Game, GameSource};
use crate::mechanic::Scope;
use crate::{Problem, Result};
use isolation::IsolationState;
use job::Geometry;
use staging::StagingDirectory;

/// Counts in fingerprints. Raise it when a built-in adapter's playouts change, so that stored results become stale.
const BUILT_IN_ADAPTER_REVISION: u32 = 3;

/// A game that is ready to start, and what the manifest says about it.
#[derive(Clone)]
pub struct ExternalSource {
    pub program: Program,
    pub(crate) setup: Setup,
    pub(crate) scope: Arc<Scope>,
    geometry: Geometry,
    staging: StagingDirectory,
    files: Arc<Files>,
    /// The game's directory, relative to the project's.
    game_directory: PathBuf,
    isolation: Arc<IsolationState>,
    /// Whether no error of the game's own is a fault. Discovery uses this to learn `known_errors`.
    tolerates_errors: bool,
}

impl ExternalSource {
    /// Stages the game. The caller must have the user's trust for `program`.
    pub(crate) fn new(
        program: Program,
        setup: Setup,
        project_directory: &Path,
        game_directory: &Path,
        files: Arc<Files>,
    ) -> Result<Self> {
        Ok(Self {
            staging: StagingDirectory::prepare(&program, project_directory, game_directory, &files)?,
            program,
            setup,
            scope: Arc::default(),
            geometry: Geometry::default(),
            files,
            game_directory: game_directory.to_owned(),
            isolation: Arc::default(),
            tolerates_errors: false,
        })
    }

    /// Everything beside the project's text files that decides a playout.
    pub(crate) fn get_identity(&self) -> String {
        let mut parts =
            vec![self.program.describe().into(), serde_json::json!(self.setup), self.staging.digest.clone().into()];
        if self.program.get_language().is_some() {
            parts.push(BUILT_IN_ADAPTER_REVISION.into());
        }
        serde_json::Value::Array(parts).to_string()
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.staging.is_outdated(&self.program, &self.files)
    }

    /// What the user should know about the workers so far: restarts, and a game that needs a process for each playout.
    pub fn list_warnings(&self) -> Vec<Problem> {
        self.isolation.list_warnings()
    }
}

impl GameSource for ExternalSource {
    fn open(&self) -> Result<Box<dyn Game>> {
        Ok(Box::new(game::ExternalGame::open(self.clone())?))
    }

    fn verifies_batches(&self) -> bool {
        true
    }
}
