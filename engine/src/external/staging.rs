//! A copy of the game with the adapter in it, so that the user's own files are never touched.

use std::path::{Path, PathBuf};

use super::Program;
use super::adapters::{ADAPTER_DIRECTORY, AdapterFiles, WorkerMode};
use super::game_files::{Listing, digest_contents, list_files};
use super::log::Log;
use super::process::{LaunchCommand, Process};
use crate::files::{Files, STORE_FOLDER};
use crate::{Problem, Result};

const VERSION_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);
/// The file in a directory of copies that names their project.
const PROJECT_FILE: &str = "project";
/// Older copies are deleted, unless a game is running in them.
const KEPT_COPY_COUNT: usize = 4;
/// The file in a scratch directory that holds [`StagingDirectory::digest`].
const DIGEST_FILE: &str = "contents";

#[derive(Clone)]
pub(super) struct StagingDirectory {
    /// For this version of the game: its workers' homes, and what is known about it.
    pub scratch_directory: PathBuf,
    /// Where the program runs.
    pub game_directory: PathBuf,
    /// Of the contents of the game's files, with the engine's version.
    pub digest: String,
    source_directory: PathBuf,
    project_directory: PathBuf,
}

impl StagingDirectory {
    /// `game_directory` is relative to `project_directory`, whose text files are `files`.
    pub fn prepare(program: &Program, project_directory: &Path, game_directory: &Path, files: &Files) -> Result<Self> {
        let (source_directory, adapter) = (project_directory.join(game_directory), program.get_adapter());
        let is_copied = !adapter.get_files().is_empty();
        if is_copied {
            adapter.find_executable(WorkerMode::Search, &source_directory)?;
            if !adapter.detect_project(&source_directory) {
                let problem = Problem::new(format!(
                    "{} has no main.lua or project.godot for this engine",
                    source_directory.display()
                ));
                return Err(problem.help("set `folder` under [sim] to the game's folder"));
            }
            adapter.validate_project(&source_directory)?;
        }
        let listing = list_files(program, project_directory, &source_directory, files)?;
        // Store format 1 kept the copies in the project. Where that is read-only, they stay.
        _ = std::fs::remove_dir_all(project_directory.join(STORE_FOLDER).join("staged"));
        let copies_directory = get_copies_directory(project_directory)?;
        let scratch_directory = copies_directory.join(compute_version(program, &listing));
        let mut staging = Self {
            game_directory: if is_copied { scratch_directory.join("game") } else { source_directory.clone() },
            scratch_directory,
            digest: String::new(),
            source_directory,
            project_directory: project_directory.into(),
        };
        if staging.scratch_directory.is_dir() {
            for home in list_entries(&staging.scratch_directory) {
                if home != staging.game_directory && Log::is_abandoned(&home) {
                    _ = std::fs::remove_dir_all(home);
                }
            }
            staging.digest = crate::files::read_text(&staging.scratch_directory.join(DIGEST_FILE))?;
            return Ok(staging);
        }
        let describe_failure = |error: std::io::Error| {
            Problem::io("copy the game to", &copies_directory, &error)
                .help("check that it is writable, and that the disk has room")
        };
        create_copies_directory(&copies_directory, project_directory).map_err(describe_failure)?;
        delete_old_copies(&copies_directory);
        let draft = tempfile::tempdir_in(&copies_directory).map_err(describe_failure)?;
        staging.digest = digest_contents(program, &staging.source_directory, &listing)?;
        if is_copied {
            staging.digest += &read_engine_version(program, draft.path())?;
        }
        std::fs::write(draft.path().join(DIGEST_FILE), &staging.digest).map_err(describe_failure)?;
        if is_copied {
            let copy = draft.path().join("game");
            copy_files(&staging.source_directory, &copy, &listing, adapter.get_files()).map_err(describe_failure)?;
            adapter.stage_files(&copy, draft.path())?;
        }
        match std::fs::rename(draft.path(), &staging.scratch_directory) {
            // Another Tinker may have made the same copy meanwhile.
            Err(error) if !staging.scratch_directory.is_dir() => Err(describe_failure(error)),
            _ => Ok(staging),
        }
    }

    /// Whether the game's files have changed since they were copied. A command's are not copied, and it may write there.
    pub fn is_outdated(&self, program: &Program, files: &Files) -> bool {
        let is_current = |listing: Listing| self.scratch_directory.ends_with(compute_version(program, &listing));
        self.game_directory != self.source_directory
            && !list_files(program, &self.project_directory, &self.source_directory, files).is_ok_and(is_current)
    }

    /// The text of the game's files that end in `extension`, one after another.
    pub fn read_source(&self, extension: &str) -> String {
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let entries =
            walkdir::WalkDir::new(&self.source_directory).sort_by_file_name().into_iter().filter_entry(is_visible);
        let sources = entries.flatten().filter(|entry| entry.file_name().to_string_lossy().ends_with(extension));
        sources
            .filter_map(|entry| std::fs::read(entry.path()).ok())
            .map(String::from_utf8_lossy_owned)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// Names a copy, without reading the files. Another version of an engine imports assets differently.
fn compute_version(program: &Program, listing: &Listing) -> String {
    let adapter = program.get_adapter();
    let stamps =
        Vec::from_iter(listing.iter().map(|(path, metadata)| (path, metadata.len(), metadata.modified().ok())));
    let executable = adapter.find_executable(WorkerMode::Search, Path::new("")).ok();
    let upgrade_time = executable.as_ref().and_then(|path| path.metadata().ok()?.modified().ok());
    let identity = (program, stamps, adapter.get_files(), executable, upgrade_time, env!("CARGO_PKG_VERSION"));
    format!("{:016x}", crate::digest(&format!("{identity:?}")))
}

/// What the engine prints for `--version`. Another version may play a game differently.
fn read_engine_version(program: &Program, directory: &Path) -> Result<String> {
    let command = LaunchCommand {
        program: program.get_adapter().find_executable(WorkerMode::Search, directory)?,
        arguments: vec!["--version".into()],
        variables: vec![],
        sees_user_files: false,
    };
    let mut process = Process::start(&command, directory, directory)?;
    process.wait(VERSION_TIMEOUT);
    let printed = process.log.read_text();
    let words = printed.split_whitespace();
    Ok(words
        .into_iter()
        .find(|word| word.contains('.') && word.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or_default()
        .into())
}

/// Where the copies of the games in `project_directory` go. It is outside the project, so that no archive of the game
/// ships them.
fn get_copies_directory(project_directory: &Path) -> Result<PathBuf> {
    let directories = directories::ProjectDirs::from("", "", "tinker")
        .ok_or_else(|| Problem::new("there is no home folder").help("set HOME"))?;
    let name = format!("{:016x}", crate::files::digest_bytes(project_directory.as_os_str().as_encoded_bytes()));
    Ok(directories.cache_dir().join("staged").join(name))
}

/// Only its owner can enter it, whatever the permissions of the files that are copied there.
fn create_copies_directory(copies_directory: &Path, project_directory: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(copies_directory)?;
    std::fs::write(copies_directory.join(PROJECT_FILE), project_directory.to_string_lossy().as_bytes())
}

fn copy_files(
    source_directory: &Path,
    target_directory: &Path,
    listing: &Listing,
    adapter: AdapterFiles,
) -> std::io::Result<()> {
    let adapter_directory = target_directory.join(ADAPTER_DIRECTORY);
    std::fs::create_dir_all(&adapter_directory)?;
    for (file, metadata) in listing {
        let target = target_directory.join(file);
        std::fs::create_dir_all(target.parent().unwrap_or(target_directory))?;
        let mut copy = std::fs::File::create(target)?;
        std::io::copy(&mut std::fs::File::open(source_directory.join(file))?, &mut copy)?;
        // It keeps its mode, but staging must be able to rewrite it.
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            copy.set_permissions(PermissionsExt::from_mode(metadata.permissions().mode() & 0o777 | 0o200))?;
        }
    }
    adapter.iter().try_for_each(|(name, text)| std::fs::write(adapter_directory.join(name), text))
}

/// For cleaning up, so what cannot be read is left out.
fn list_entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Deletes all but the latest of a project's copies, and all those of projects that are gone.
fn delete_old_copies(copies_directory: &Path) {
    for other in copies_directory.parent().into_iter().flat_map(list_entries) {
        if std::fs::read_to_string(other.join(PROJECT_FILE))
            .is_ok_and(|path| !path.is_empty() && !Path::new(&path).exists())
        {
            _ = std::fs::remove_dir_all(other);
        }
    }
    let mut copies = Vec::from_iter(list_entries(copies_directory).filter(|copy| copy.is_dir()));
    copies.sort_by_cached_key(|copy| std::cmp::Reverse(copy.metadata().and_then(|metadata| metadata.modified()).ok()));
    for copy in copies.iter().skip(KEPT_COPY_COUNT - 1) {
        if !list_entries(copy).any(|home| Log::is_in_use(&home)) {
            // A copy that cannot be deleted only takes up disk space.
            _ = std::fs::remove_dir_all(copy);
        }
    }
}
