//! `.love` archives.

use std::path::{Path, PathBuf};

use super::game_files::{MAX_BYTES, MAX_FILE_COUNT};
use crate::{Problem, Result};

/// Unpacks `game.love` into the directory `game` beside it, and returns that. Any other path is returned as it is.
///
/// # Errors
/// If the archive is damaged or too large, or if the directory exists and holds something else.
pub fn unpack_love_archive(path: &Path) -> Result<PathBuf> {
    if !(path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("love"))) {
        return Ok(path.to_owned());
    }
    let describe_failure = |error: &dyn std::fmt::Display| Problem::io("unpack", path, error);
    let file = std::fs::File::open(path).map_err(|error| describe_failure(&error))?;
    let mut archive = zip::ZipArchive::new(file).map_err(|error| describe_failure(&error))?;
    if archive.len() > MAX_FILE_COUNT || archive.decompressed_size().is_some_and(|size| size > MAX_BYTES.into()) {
        return Err(describe_failure(&format!("it holds more than {MAX_FILE_COUNT} files or {} GiB", MAX_BYTES >> 30)));
    }
    let output_directory = std::path::absolute(path.with_extension("")).map_err(|error| describe_failure(&error))?;
    let parent = output_directory.parent().unwrap_or(&output_directory);
    let draft = tempfile::tempdir_in(parent).map_err(|error| describe_failure(&error))?;
    let unpacked = draft.path().join("game");
    archive.extract(&unpacked).map_err(|error| describe_failure(&error))?;
    if !unpacked.join("main.lua").is_file() {
        return Err(describe_failure(&"it has no main.lua at its top level"));
    }
    if !output_directory.exists() {
        std::fs::rename(&unpacked, &output_directory).map_err(|error| describe_failure(&error))?;
    } else if !is_contained_in(&unpacked, &output_directory) {
        return Err(describe_failure(&format!("{} exists, with other contents", output_directory.display()))
            .help("open that directory instead, or move the archive"));
    }
    Ok(output_directory)
}

/// Whether `directory` has every file of `unpacked`, with the same contents.
fn is_contained_in(unpacked: &Path, directory: &Path) -> bool {
    let mut files = walkdir::WalkDir::new(unpacked).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.all(|entry| {
        let twin = directory.join(entry.path().strip_prefix(unpacked).unwrap_or(entry.path()));
        matches!((std::fs::read(entry.path()), std::fs::read(twin)), (Ok(left), Ok(right)) if left == right)
    })
}
