//! Any program that speaks the protocol.

use std::path::{Path, PathBuf};

use super::{AdapterFiles, EngineAdapter, LaunchCommand, Setup, WorkerMode};
use crate::{Problem, Result};

/// The program and its arguments.
pub(super) struct CommandAdapter<'a>(pub &'a [String]);

impl EngineAdapter for CommandAdapter<'_> {
    fn detect_project(&self, _directory: &Path) -> bool {
        true
    }

    fn find_executable(&self, _mode: WorkerMode, directory: &Path) -> Result<PathBuf> {
        which::which_in(&self.0[0], std::env::var_os("PATH"), directory).map_err(|_| {
            Problem::new(format!("there is no program `{}`", self.0[0])).help("install it, or correct `command`")
        })
    }

    fn get_files(&self) -> AdapterFiles {
        &[]
    }

    fn build_command(&self, mode: WorkerMode, _setup: &Setup, directory: &Path) -> Result<LaunchCommand> {
        let program = self.find_executable(mode, directory)?;
        Ok(LaunchCommand { program, arguments: self.0[1..].to_vec(), variables: vec![], sees_user_files: true })
    }

    /// Its directories are unknown, so only files are deleted.
    fn get_save_depth(&self) -> usize {
        usize::MAX
    }
}
