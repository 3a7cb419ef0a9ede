//! A project's text files, read once so that a run never sees half of a save.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use crate::{Problem, Result};

/// The largest text file that Tinker reads.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 2_000;
const CODE_EXTENSIONS: [&str; 14] =
    ["rhai", "toml", "lua", "gd", "tscn", "tres", "godot", "tmx", "tsx", "tx", "tmj", "tsj", "tj", "slc"];
pub(crate) const LEVEL_EXTENSIONS: [&str; 4] = ["txt", "map", "xsb", "sok"];

/// The name of a project's manifest.
pub const MANIFEST: &str = "tinker.toml";
/// The folder of mechanics that the designer wrote or accepted.
pub const MECHANICS: &str = "mechanics";
/// Where a game's levels are looked for first.
pub const LEVELS: &str = "levels";
/// Where everything but levels and Rhai files is exported by default.
pub(crate) const EXPORTS: &str = "exports";
/// An exported file says this in a comment.
pub(crate) const EXPORTED_MARK: &str = "Made with Tinker";
/// Where automatic players keep what they learned, and how the names of those files end.
pub(crate) const PLAYERS_DIRECTORY: &str = "players";
pub(crate) const AUTO_PLAYER_EXTENSION: &str = ".auto.toml";
/// What `tinker attach` renames a manifest to before it writes another.
pub const MANIFEST_BACKUP_PREFIX: &str = "tinker.toml.bak";
/// The directory in a project that holds ratings, marks, edits and kept behaviours. It belongs in version control.
pub const FEEDBACK_DIRECTORY: &str = "tinker-feedback";
/// The folder in a project that holds the cache of runs.
pub const STORE_FOLDER: &str = ".tinker";

/// Makes a project's store folder if it is missing, and has git ignore it.
pub(crate) fn store_folder(project: &Path) -> std::io::Result<std::path::PathBuf> {
    let folder = project.join(STORE_FOLDER);
    std::fs::create_dir_all(&folder)?;
    if !folder.join(".gitignore").exists() {
        std::fs::write(folder.join(".gitignore"), "*\n")?;
    }
    Ok(folder)
}

/// Whether a path from the project's folder is part of the game, as opposed to Tinker's own.
pub(crate) fn is_of_game(path: &str) -> bool {
    let is_mechanic = path.starts_with(&format!("{MECHANICS}/")) && path.ends_with(".rhai");
    let is_player = path.starts_with(&format!("{PLAYERS_DIRECTORY}/")) && path.ends_with(AUTO_PLAYER_EXTENSION);
    let is_manifest = path == MANIFEST || path.starts_with(MANIFEST_BACKUP_PREFIX);
    let is_feedback = path.split('/').next() == Some(FEEDBACK_DIRECTORY);
    !is_manifest && !is_mechanic && !is_player && !is_feedback && !path.starts_with(&format!("{EXPORTS}/"))
}

/// Nothing for a link that leads nowhere or in a circle, and for what an editor has just removed.
pub(crate) fn walked(entry: Result<walkdir::DirEntry, walkdir::Error>) -> Option<Result<walkdir::DirEntry>> {
    let problem = |error: walkdir::Error| {
        let cause = error.io_error().filter(|cause| cause.kind() != std::io::ErrorKind::NotFound)?;
        Some(Err(Problem::io("read", error.path()?, cause)))
    };
    entry.map_or_else(problem, |entry| Some(Ok(entry)))
}

/// Every script, manifest and level in a folder, by its path from that folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files(BTreeMap<String, Result<Arc<str>>>);

impl Files {
    /// Reads `folder`. Hidden entries are skipped, and so are links that lead out of it.
    pub fn read(folder: &Path) -> Result<Self> {
        let root = folder.canonicalize().map_err(|error| Problem::io("open", folder, &error))?;
        let wanted = |entry: &walkdir::DirEntry| {
            !entry.file_name().to_string_lossy().starts_with('.') && entry.file_name() != FEEDBACK_DIRECTORY
        };
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&root).min_depth(1).into_iter().filter_entry(wanted).filter_map(walked) {
            let entry = entry?;
            let path = entry.path();
            let inside = || path.canonicalize().is_ok_and(|real| real.starts_with(&root) && real.is_file());
            if !Self::holds(path) || !inside() {
                continue;
            }
            if files.len() == MAX_FILES {
                return Err(Problem::new(format!("{} holds more than {MAX_FILES} text files", folder.display()))
                    .help("give the project a folder of its own"));
            }
            let parts: Vec<_> = path.iter().skip(root.iter().count()).map(|part| part.to_string_lossy()).collect();
            files.insert(parts.join("/"), read_text(path).map(Arc::from));
        }
        Ok(Self(files))
    }

    /// Whether a file of this name can be part of a project.
    pub fn holds(path: &Path) -> bool {
        let mut known = CODE_EXTENSIONS.iter().chain(&LEVEL_EXTENSIONS);
        path.extension().is_some_and(|found| known.any(|known| found.eq_ignore_ascii_case(known)))
    }

    pub fn get(&self, path: &str) -> Result<&Arc<str>> {
        let tidy = path.replace('\\', "/");
        match self.0.get(tidy.trim_start_matches("./")) {
            Some(text) => text.as_ref().map_err(Clone::clone),
            None if tidy.contains("..") || Path::new(path).is_absolute() => {
                Err(Problem::new(format!("`{path}` is outside the project")).help("copy it into the project's folder"))
            }
            None => Err(Problem::unknown("file", path, self.0.keys())),
        }
    }

    /// Of every file, readable or not.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The readable files, in order of path.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<str>)> {
        self.0.iter().filter_map(|(path, text)| Some((path.as_str(), text.as_ref().ok()?)))
    }

    /// Every word in the Rhai files, comments included.
    pub(crate) fn script_words(&self) -> impl Iterator<Item = &str> {
        let scripts = self.iter().filter(|(path, _)| path.ends_with(".rhai"));
        scripts.flat_map(|(_, text)| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
    }

    /// These files with one added or replaced.
    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.0.insert(path.to_owned(), Ok(tidy(text).into()));
        self
    }
}

/// Reads UTF-8, or UTF-16 by its byte order mark, with `\n` line ends. A stray byte becomes U+FFFD.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_FILE_BYTES)
}

pub(crate) fn read_text_within(path: &Path, max_bytes: u64) -> Result<String> {
    let file = std::fs::File::open(path).map_err(|error| Problem::io("read", path, &error))?;
    decode_text_within(file, path, max_bytes)
}

/// The text that `reader` gives. `path` names it in problems.
pub(crate) fn decode_text_within(reader: impl Read, path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = vec![];
    reader.take(max_bytes + 1).read_to_end(&mut bytes).map_err(|error| Problem::io("read", path, &error))?;
    if bytes.len() as u64 > max_bytes {
        let problem = Problem::new(format!("{} is larger than {} MiB", path.display(), max_bytes >> 20));
        return Err(problem.help("split it into several files"));
    }
    Ok(tidy(&encoding_rs::UTF_8.decode(&bytes).0))
}

/// In any letter case.
pub(crate) fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    path.as_ref().extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// A hash of `bytes` that is the same on every machine and in every release.
pub fn digest_bytes(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// Whether a write may replace a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Existing {
    Keep,
    Replace,
}

/// Writes a whole file or nothing: a crash or a full disk leaves the old one intact.
pub fn write_whole(path: &Path, bytes: &[u8], existing: Existing) -> Result<()> {
    if existing == Existing::Keep && path.exists() {
        return Err(Problem::new(format!("{} already exists", path.display())).help("choose another name"));
    }
    let write = || -> std::io::Result<()> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
        if let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        match existing {
            Existing::Keep => draft.persist_noclobber(&path)?,
            Existing::Replace => draft.persist(&path)?,
        };
        Ok(())
    };
    write().map_err(|error| Problem::io("write", path, &error))
}

/// Replaces a file with one that only its owner can read.
pub fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        // Temporary files are private from the start.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().map_err(|error| Problem::io("write", path, &error))
}
