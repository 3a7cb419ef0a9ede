//! Which files make up an external game, and which of those can affect its playouts.

use std::path::{Path, PathBuf};

use super::Program;
use crate::files::{EXPORTED_MARK, EXPORTS, Files, has_extension, is_of_game};
use crate::{Problem, Result};

pub(super) const MAX_FILE_COUNT: usize = 50_000;
pub(super) const MAX_BYTES: u64 = 2 << 30;
/// The one hidden file that an engine reads.
const GODOT_IGNORE_FILE: &str = ".gdignore";
const CODE_EXTENSIONS: [&str; 5] = ["lua", "gd", "tscn", "tres", "godot"];
/// Of the languages that a command's own game is usually written in.
const COMMAND_EXTENSIONS: [&str; 14] =
    ["py", "js", "mjs", "ts", "cs", "rb", "sh", "rs", "go", "c", "cpp", "h", "java", "hx"];
/// A game that has such a file usually does not read it.
const DOCUMENT_EXTENSIONS: [&str; 12] =
    ["txt", "md", "csv", "html", "json", "log", "toml", "rhai", "cs", "gif", "love", "zip"];

/// The game's files, by their paths from its directory, in order.
pub(super) type Listing = Vec<(PathBuf, std::fs::Metadata)>;

/// The game's source code in `directory`, without hidden directories and Tinker's own files.
pub fn list_source_files(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let is_included = move |entry: &walkdir::DirEntry| {
        let path = entry.path().strip_prefix(directory).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
        !entry.file_name().to_string_lossy().starts_with('.') && is_of_game(&path)
    };
    let entries =
        walkdir::WalkDir::new(directory).min_depth(1).follow_links(true).into_iter().filter_entry(is_included);
    let paths = entries.flatten().take(MAX_FILE_COUNT).map(walkdir::DirEntry::into_path);
    paths.filter(|path| has_extension(path, &CODE_EXTENSIONS) || has_extension(path, &COMMAND_EXTENSIONS))
}

/// A digest of the files in `listing`, without the documents and exports that nothing in the game names.
pub(super) fn digest_contents(program: &Program, directory: &Path, listing: &Listing) -> Result<String> {
    let read_text =
        |name: &Path| std::fs::read(directory.join(name)).map(String::from_utf8_lossy_owned).unwrap_or_default();
    let is_engine = program.get_language().is_some();
    // Any file but a document may be a command's source code.
    let is_code = |(name, metadata): &&(PathBuf, std::fs::Metadata)| match is_engine {
        true => has_extension(name, &CODE_EXTENSIONS),
        false => {
            (!has_extension(name, &DOCUMENT_EXTENSIONS) || has_extension(name, &["cs"])) && metadata.len() < 1 << 20
        }
    };
    let (exports, code): (Vec<_>, Vec<_>) = (listing.iter().filter(is_code).map(|(name, _)| (name, read_text(name))))
        .partition(|(name, text)| {
            text.lines().take(12).any(|line| line.contains(EXPORTED_MARK)) && !name.ends_with("main.lua")
        });
    let mut texts: Vec<String> = code.iter().map(|(_, text)| text.clone()).chain([program.describe()]).collect();
    let is_optional = |name: &Path| {
        has_extension(name, &DOCUMENT_EXTENSIONS) && code.iter().all(|(own, _)| *own != name)
            || exports.iter().any(|(own, _)| *own == name)
    };
    // A name may be computed from its directory's, or from its own without its number.
    let is_named_in = |name: &Path, text: &str| {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let directory_name = name.parent().and_then(Path::file_name).map(|name| name.to_string_lossy());
        let words =
            [Some(stem.trim_end_matches(|c: char| c.is_ascii_digit() || "_- ".contains(c))), directory_name.as_deref()];
        words
            .into_iter()
            .flatten()
            .any(|word| ["\"", "'", "/", "."].iter().any(|start| text.contains(&format!("{start}{word}"))))
    };
    let mut unnamed: Vec<&Path> =
        listing.iter().map(|(name, _)| name.as_path()).filter(|name| is_optional(name)).collect();
    while !texts.is_empty() {
        let named = unnamed.extract_if(.., |name| texts.iter().any(|text| is_named_in(name, text)));
        texts = named
            .collect::<Vec<_>>()
            .into_iter()
            .filter(|name| !has_extension(name, &["gif", "love", "zip"]))
            .map(read_text)
            .collect();
    }
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for (name, _) in listing.iter().filter(|(name, _)| !unnamed.contains(&name.as_path())) {
        let path = directory.join(name);
        hasher.update(name.as_os_str().as_encoded_bytes());
        let read = std::fs::File::open(&path).and_then(|mut file| std::io::copy(&mut file, &mut hasher));
        read.map_err(|error| Problem::io("read", &path, &error))?;
    }
    Ok(format!("{:016x}", hasher.digest()))
}

/// Tinker exports to `exports/`, and a game may keep its own files there too. They are the game's if its code names
/// that directory, apart from those that have one of Tinker's names, such as `ball-speed-m3f2a.lua`, and are not named.
fn is_games_own_export(path: &str, code: &[&str]) -> bool {
    let is_named = |text: &str| code.iter().any(|code| code.contains(text));
    let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let has_candidate_id =
        stem.rsplit_once("-m").is_some_and(|(_, id)| id.len() == 4 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    is_named(if has_candidate_id { &stem } else { EXPORTS })
}

pub(super) fn list_files(
    program: &Program,
    project_directory: &Path,
    source_directory: &Path,
    files: &Files,
) -> Result<Listing> {
    let is_engine = program.get_language().is_some();
    let is_code = |path: &str| is_of_game(path) && has_extension(Path::new(path), &CODE_EXTENSIONS);
    let code: Vec<&str> = files
        .iter()
        .filter(|(path, text)| is_engine && is_code(path) && text.contains(EXPORTS))
        .map(|(_, text)| &**text)
        .collect();
    let is_included = |entry: &walkdir::DirEntry| {
        let path =
            entry.path().strip_prefix(project_directory).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
        let name = entry.file_name().to_string_lossy();
        (!name.starts_with('.') || is_engine && name == GODOT_IGNORE_FILE)
            && (is_of_game(&path) || path.starts_with(EXPORTS) && is_games_own_export(&path, &code))
    };
    let entries = walkdir::WalkDir::new(source_directory).min_depth(1).follow_links(true).sort_by_file_name();
    let (mut listing, mut byte_count) = (vec![], 0);
    for entry in entries.into_iter().filter_entry(is_included).filter_map(crate::files::walked) {
        let entry = entry?;
        let Some(metadata) = std::fs::metadata(entry.path()).ok().filter(std::fs::Metadata::is_file) else { continue };
        byte_count += metadata.len();
        listing.push((entry.path().strip_prefix(source_directory).unwrap_or(entry.path()).to_owned(), metadata));
        if listing.len() > MAX_FILE_COUNT || byte_count > MAX_BYTES {
            let message = format!(
                "{} holds more than {MAX_FILE_COUNT} files or {} GiB",
                source_directory.display(),
                MAX_BYTES >> 30
            );
            return Err(Problem::new(message).help("move builds and source art out of it, or set `folder` under [sim]"));
        }
    }
    Ok(listing)
}
