//! What differs between engines: finding, staging and starting them, and reading their logs.

mod command;
mod godot3;
mod love;

use std::path::{Path, PathBuf};

use super::process::LaunchCommand;
use super::setup::Setup;
use crate::mechanic::Language;
use crate::{Problem, Result};
use command::CommandAdapter;
use godot3::Godot3Adapter;
use love::LoveAdapter;

/// The directory of a staged game that holds the adapter's files.
pub(super) const ADAPTER_DIRECTORY: &str = "tinker_adapter";

/// Each of an adapter's files: its name and its text.
pub(super) type AdapterFiles = &'static [(&'static str, &'static str)];

macro_rules! include_adapter {
    ($directory:literal: $($file:literal),* $(,)?) => {
        &[$(($file, include_str!(concat!("../../../../assets/adapters/", $directory, "/", $file)))),*]
    };
}
use include_adapter;

/// What a worker is for. A game may need another program, or a window, for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WorkerMode {
    Search,
    Replay,
    Live,
}

pub(super) trait EngineAdapter {
    /// Whether `directory` holds a game for this engine.
    fn detect_project(&self, directory: &Path) -> bool;

    /// Refuses a game that the adapter cannot run.
    fn validate_project(&self, _directory: &Path) -> Result<()> {
        Ok(())
    }

    /// `directory` is where the program will run.
    fn find_executable(&self, mode: WorkerMode, directory: &Path) -> Result<PathBuf>;

    /// With no files, the game runs where it is and is not copied.
    fn get_files(&self) -> AdapterFiles;

    /// Finishes the copy of a game in `game_directory`, which already has [`Self::get_files`].
    fn stage_files(&self, _game_directory: &Path, _scratch_directory: &Path) -> Result<()> {
        Ok(())
    }

    fn build_command(&self, mode: WorkerMode, setup: &Setup, directory: &Path) -> Result<LaunchCommand>;

    /// Whether a worker for `mode` opens a window. If not, a search worker can do its work.
    fn needs_window(&self, mode: WorkerMode) -> bool {
        mode == WorkerMode::Live
    }

    /// The script errors in what the game printed, each as `file:line: message`.
    fn parse_log_errors(&self, _log: &str) -> Vec<String> {
        vec![]
    }

    /// How many levels of directories lead from the data directory to a game's own saves.
    fn get_save_depth(&self) -> usize;

    /// The keys that the four arrow controls press by default are these, with `left`, `right`, `up` or `down` appended.
    fn get_arrow_prefix(&self) -> &'static str {
        ""
    }

    /// The frames a second that suit the game in `directory`.
    fn read_tick_rate(&self, _directory: &Path) -> Option<f64> {
        None
    }

    /// The extension of the game's source files.
    fn get_source_extension(&self) -> &'static str {
        ""
    }

    /// The keys that may matter to a game, given its `source` code and the keys that the adapter `reported`.
    fn list_candidate_keys(&self, _source: &str, _reported: &[String]) -> Vec<String> {
        vec![]
    }
}

/// What runs an external game.
#[derive(Clone, Debug, PartialEq)]
pub enum Program {
    Love,
    Godot,
    Command(Vec<String>),
}

impl Program {
    /// The engine that the game in `directory` is for.
    pub fn detect(directory: &Path) -> Option<Self> {
        [Program::Love, Program::Godot].into_iter().find(|program| program.get_adapter().detect_project(directory))
    }

    pub(super) fn get_adapter(&self) -> Box<dyn EngineAdapter + '_> {
        match self {
            Program::Love => Box::new(LoveAdapter),
            Program::Godot => Box::new(Godot3Adapter),
            Program::Command(words) => Box::new(CommandAdapter(words)),
        }
    }

    /// What the user is asked to trust.
    pub fn describe(&self) -> String {
        match self {
            Program::Love => "this game in LÖVE".into(),
            Program::Godot => "this game in Godot".into(),
            Program::Command(words) => format!("the command {words:?}"),
        }
    }

    /// The language of the built-in adapter, if it has one.
    pub fn get_language(&self) -> Option<Language> {
        match self {
            Program::Love => Some(Language::Lua),
            Program::Godot => Some(Language::GdScript),
            Program::Command(_) => None,
        }
    }
}

/// The program at the path in the environment variable `variable`, or else `name` on PATH.
fn find_engine(name: &str, variable: &str, description: &str) -> Result<PathBuf> {
    let program = std::env::var_os(variable).unwrap_or_else(|| name.into());
    which::which(&program).map_err(|_| {
        Problem::new(format!("this game needs {description}, and `{}` was not found", program.display()))
            .help(format!("install it (on Debian or Ubuntu, `sudo apt install {name}`), or set {variable} to its path"))
    })
}

/// The texts in quotes in `source` that are single words.
fn list_quoted_words(source: &str) -> impl Iterator<Item = &str> {
    let is_word = |text: &&str| (1..40).contains(&text.len()) && !text.contains(char::is_whitespace);
    ['"', '\''].into_iter().flat_map(move |quote| {
        source.lines().flat_map(move |line| line.split(quote).skip(1).step_by(2)).filter(is_word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_an_adapter_is_staged() {
        for (program, name) in [(Program::Love, "love"), (Program::Godot, "godot3")] {
            let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets/adapters").join(name);
            let mut on_disk: Vec<_> = directory.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
            on_disk.sort();
            assert_eq!(on_disk, program.get_adapter().get_files().iter().map(|file| file.0).collect::<Vec<_>>());
        }
    }
}
