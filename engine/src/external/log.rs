//! What a game prints, and its errors in the designer's terms.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use super::ExternalSource;
use super::adapters::ADAPTER_DIRECTORY;
use crate::{Location, Problem};

const FILE: &str = "printed.txt";
/// No more of a playout's printing is read.
const MAX_BYTES: u64 = 4 << 20;

pub(super) const MAX_WRITTEN_BYTES: u64 = 256 << 20;

pub(super) struct Log {
    file: File,
    /// Opened on its own. A clone would share its offset in the file with the game, which moves that as it prints.
    reader: File,
}

impl Log {
    pub fn create(home: &Path) -> std::io::Result<Self> {
        let file = File::options().create(true).append(true).open(home.join(FILE))?;
        file.lock()?;
        Ok(Self { file, reader: File::open(home.join(FILE))? })
    }

    /// Whether a directory is the home of a worker that ended with Tinker, and so was not deleted.
    pub fn is_abandoned(home: &Path) -> bool {
        // A new log is not locked for a moment.
        let is_old = |file: &File| {
            file.metadata()
                .and_then(|about| about.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 5))
        };
        File::open(home.join(FILE)).is_ok_and(|file| is_old(&file) && file.try_lock().is_ok())
    }

    /// Whether a directory is the home of a worker that is running.
    pub fn is_in_use(home: &Path) -> bool {
        File::open(home.join(FILE)).is_ok_and(|file| file.try_lock().is_err())
    }

    pub fn create_writer(&self) -> std::io::Result<File> {
        self.file.try_clone()
    }

    pub fn clear(&mut self) {
        // If this fails, older printing is reported again.
        let _ = self.file.set_len(0);
    }

    pub fn is_flooded(&self) -> bool {
        self.file.metadata().is_ok_and(|about| about.len() > MAX_WRITTEN_BYTES)
    }

    pub fn read_text(&mut self) -> String {
        let mut bytes = vec![];
        let _unreadable = self.reader.rewind().and_then(|()| (&self.reader).take(MAX_BYTES).read_to_end(&mut bytes));
        String::from_utf8_lossy_owned(bytes)
    }

    /// The last lines that the game printed, on one line.
    pub fn read_tail(&mut self) -> Option<String> {
        let text = self.read_text();
        let mut lines: Vec<String> =
            text.lines().rev().map(|line| line.trim().chars().take(200).collect()).take(3).collect();
        lines.reverse();
        Some(lines.join(" ")).filter(|tail| !tail.trim().is_empty())
    }
}

/// An error of the form `file:line: message`.
struct GameError<'a> {
    file: &'a str,
    line: usize,
    message: &'a str,
}

impl<'a> GameError<'a> {
    fn parse(error: &'a str) -> Option<Self> {
        let mut parts = error.splitn(3, ':');
        Some(Self { file: parts.next()?, line: parts.next()?.parse().ok()?, message: parts.next()?.trim() })
    }
}

/// `error` as `known_errors` lists it: without its line, which changes as the game is edited.
pub(super) fn get_error_key(error: &str) -> String {
    let first_line = error.lines().next().unwrap_or_default();
    GameError::parse(first_line)
        .map_or_else(|| first_line.to_owned(), |error| format!("{}: {}", error.file, error.message))
}

impl ExternalSource {
    /// Whether `error` is one that the unchanged game raises too.
    pub(super) fn is_known_error(&self, error: &str) -> bool {
        self.tolerates_errors || self.setup.known_errors.contains(&get_error_key(error))
    }

    /// Locates an error of the form `file:line: message` in the game's own file.
    pub(super) fn locate_error(&self, error: &str) -> Problem {
        let Some(GameError { file, line, message }) = GameError::parse(error) else { return Problem::new(error) };
        let path = self.game_directory.join(file).to_string_lossy().into_owned();
        match self.files.get(&path) {
            Ok(text) => Problem::new(message).at(Location::at_line(&path, text, line, 1)),
            Err(_) if file.contains(ADAPTER_DIRECTORY) => Problem::new(message),
            // A source file that is not UTF-8 has no excerpt.
            Err(_) if self.files.paths().any(|known| known == path) => {
                Problem::new(message).at(Location::at_line(&path, "", line, 1))
            }
            Err(_) => Problem::new(format!("in {file}, {message}")),
        }
    }
}
