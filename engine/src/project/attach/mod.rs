//! From a LÖVE or Godot game that Tinker has never seen to a manifest for it.

mod manifest;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::{MANIFEST, Project};
use crate::external::discovery::{self, Discovery, DiscoveryHints, DiscoveryProgress};
use crate::external::{ExternalSource, Program, Recording, Setup};
use crate::files::{Existing, Files, MANIFEST_BACKUP_PREFIX, write_whole};
use crate::game::{Player, Request, Scenario};
use crate::playtest::{Control, Interrupt};
use crate::{Problem, Result};

/// A demonstration ends after this long, if the designer has not closed the game.
const DEMONSTRATION_SECS: f64 = 120.0;

/// What a game was found to have, and the designer's choices among it.
#[derive(Clone, Debug, Serialize)]
pub struct Attachment {
    #[serde(rename = "folder")]
    pub directory: PathBuf,
    #[serde(flatten)]
    pub found: Discovery,
}

impl Attachment {
    /// The engine of the game in `directory`.
    ///
    /// # Errors
    /// If it has no game, or has a manifest that `existing` says to keep.
    pub fn detect_program(directory: &Path, existing: Existing) -> Result<Program> {
        if existing == Existing::Keep && directory.join(MANIFEST).exists() {
            return Err(Problem::new(format!("{} has a {MANIFEST} already", directory.display()))
                .help("edit it, or add --force to attach again and keep it as a backup"));
        }
        Program::detect(directory).ok_or_else(|| {
            Problem::new(format!("{} has no main.lua or project.godot", directory.display()))
                .help("choose the folder of a LÖVE or Godot 3 game, or a .love file")
        })
    }

    fn stage_game(directory: &Path) -> Result<(PathBuf, ExternalSource)> {
        let directory = directory.canonicalize().map_err(|error| Problem::io("open", directory, &error))?;
        let (program, files) =
            (Self::detect_program(&directory, Existing::Replace)?, Arc::new(Files::read(&directory)?));
        let source = ExternalSource::new(
            program.clone(),
            Setup::for_game(&program, &directory),
            &directory,
            Path::new(""),
            files,
        )?;
        Ok((directory, source))
    }

    /// Opens the game, which the user must have trusted, and records their play until they close it.
    ///
    /// # Errors
    /// If the game cannot open a window, or nothing was pressed.
    pub fn record_demonstration(directory: &Path, should_continue: &dyn Fn() -> bool) -> Result<Recording> {
        let request = Request::new(&Arc::default(), Player::Person.into(), 0, Scenario::lasting(DEMONSTRATION_SECS));
        Self::stage_game(directory)?.1.record_play(&request, should_continue)
    }

    /// Runs the game, which the user must have trusted.
    ///
    /// # Errors
    /// If the game does not load, or `control` stops the work.
    pub fn discover(
        directory: &Path,
        hints: &DiscoveryHints,
        control: &Control,
        report: &(dyn Fn(DiscoveryProgress) + Sync),
    ) -> Result<Self, Interrupt> {
        let (directory, source) = Self::stage_game(directory)?;
        let expand = |code: &Option<String>| {
            code.as_deref().map(|code| super::external::expand(code, &source.program)).filter(|code| !code.is_empty())
        };
        let hints = DiscoveryHints { start: expand(&hints.start), lost: expand(&hints.lost), ..hints.clone() };
        Ok(Self { directory, found: discovery::discover(source, &hints, control, report)? })
    }

    /// Writes the manifest and the player into the game's directory. An earlier manifest is kept as a backup.
    ///
    /// # Errors
    /// If the manifest does not load even without its optional parts, or cannot be written. Nothing is then changed.
    pub fn save(&self, existing: Existing) -> Result<Project> {
        let (player_path, player_text) = (self.found.player.goal.get_file_path(), self.found.player.format_file());
        let files = Files::read(&self.directory)?.with(&player_path, &player_text);
        let mut text = self.format_manifest();
        // Loading watches one playout, in which a guess may not hold. Its line is then made a comment.
        loop {
            let Err(problem) = Project::parse(
                &self.directory,
                files.clone().with(MANIFEST, &text),
                Some(self.found.program.describe()),
            ) else {
                break;
            };
            let location = problem.location.as_ref().filter(|location| location.file == MANIFEST);
            match location.and_then(|location| manifest::disable_line(&text, location.line, &problem.message)) {
                Some(reduced) => text = reduced,
                // The manifest is not on disk, so its line is quoted and not pointed at.
                None => {
                    return Err(location.map_or(problem.clone(), |location| {
                        Problem::new(format!("at `{}`, {}", location.excerpt, problem.message))
                            .help("check the code that you gave")
                    }));
                }
            }
        }
        let path = self.directory.join(MANIFEST);
        for replaced in [MANIFEST, &player_path].map(|file| self.directory.join(file)) {
            if existing == Existing::Replace && replaced.exists() {
                let name = replaced
                    .file_name()
                    .filter(|_| replaced != path)
                    .map(|name| format!(".{}", name.display()))
                    .unwrap_or_default();
                let mut backups =
                    (1..).map(|number| self.directory.join(format!("{MANIFEST_BACKUP_PREFIX}{number}{name}")));
                let backup = backups.find(|backup| !backup.exists()).unwrap_or_default();
                std::fs::rename(&replaced, &backup).map_err(|error| Problem::io("write", &backup, &error))?;
            }
        }
        write_whole(&path, text.as_bytes(), Existing::Keep)?;
        write_whole(&self.directory.join(player_path), player_text.as_bytes(), Existing::Replace)?;
        Project::load_trusting(&self.directory, Some(self.found.program.describe()))
    }
}
