//! A project's level files.

use std::path::Path;
use std::sync::Arc;

use super::{Project, Sim};
use crate::files::{Existing, LEVELS, read_text, write_whole};
use crate::game::grid::{Level, LevelFormat};
use crate::level_files::{is_foreign, is_tiled_map, read_levels};
use crate::{Problem, Result};

/// One level of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelFile {
    /// As it was asked for. `file#2` is the second level of a file that holds several.
    pub name: String,
    pub level: Level,
    /// The level alone, as its game writes it.
    pub text: String,
}

impl LevelFile {
    fn pick(format: &dyn LevelFormat, name: &str, text_of: impl Fn(&str) -> Result<String>) -> Result<Self> {
        let numbered = name.rsplit_once('#').and_then(|(file, number)| Some((file, number.parse::<usize>().ok()?)));
        let file = numbered.map_or(name, |(file, _)| file);
        let levels = read_levels(format, file, &text_of)?;
        let at = numbered.map_or((levels.len() == 1).then_some(0), |(_, number)| number.checked_sub(1));
        let Some(level) = at.and_then(|at| levels.get(at)) else {
            let problem = Problem::new(format!("{file} holds {} levels", levels.len()));
            return Err(problem.help(format!("name one of them, such as `{file}#1`")));
        };
        let level = level.clone()?;
        Ok(Self { name: name.to_owned(), text: format.write(&level), level })
    }
}

impl Project {
    /// How this game's levels are written, if Tinker can read them.
    pub fn level_format(&self) -> Result<Arc<dyn LevelFormat>> {
        let format = match &self.sim {
            Sim::Puzzle(source) => Some(source.puzzle.clone() as Arc<dyn LevelFormat>),
            Sim::Script(source) => source.levels.clone(),
            _ => None,
        };
        format.ok_or_else(|| Problem::new(format!("{} has no levels that Tinker can read", self.name)))
    }

    /// A script game can read text files for other ends, so only those in its folder of levels count.
    pub(super) fn is_level(&self, path: &str) -> bool {
        let has_extension = |format: Arc<dyn LevelFormat>| {
            Path::new(path).extension().is_some_and(|own| own.eq_ignore_ascii_case(format.extension()))
        };
        let is_in_levels = Path::new(path).starts_with(LEVELS);
        let is_own = self.level_format().is_ok_and(has_extension) && (self.puzzle().is_some() || is_in_levels);
        is_own
            || self.level_format().is_ok()
                && is_foreign(path)
                && (is_in_levels || !is_tiled_map(path) && self.puzzle().is_some())
    }

    /// The names of all the levels in the project, and of the level files that do not load.
    pub fn level_names(&self) -> Vec<String> {
        self.levels().map(|(name, _)| name).collect()
    }

    pub(super) fn levels(&self) -> impl Iterator<Item = (String, Result<Level>)> {
        let read_file = |path: &str| Ok(self.files.get(path)?.to_string());
        self.files.paths().filter(|path| self.is_level(path)).flat_map(move |path| {
            match self.level_format().and_then(|format| read_levels(&*format, path, &read_file)) {
                Ok(mut levels) if levels.len() == 1 => vec![(path.to_owned(), levels.remove(0))],
                Ok(levels) => (1..).zip(levels).map(|(number, level)| (format!("{path}#{number}"), level)).collect(),
                Err(problem) => vec![(path.to_owned(), Err(problem))],
            }
        })
    }

    /// A level of the project. The folder `levels` and the extension may be left out.
    pub fn level(&self, name: &str) -> Result<LevelFile> {
        let format = self.level_format()?;
        let (file, suffix) = name
            .rfind('#')
            .filter(|index| name[index + 1..].parse::<usize>().is_ok())
            .map_or((name, ""), |index| name.split_at(index));
        let extensions =
            [format.extension(), "tmx", "tmj", "slc"].map(|extension| format!("{LEVELS}/{file}.{extension}"));
        let spellings = [file.to_owned(), format!("{LEVELS}/{file}")].into_iter().chain(extensions);
        let Some(path) = spellings.into_iter().find(|path| self.files.get(path).is_ok()) else {
            let is_missing = !self.files.paths().any(|path| path == file) && !file.contains("..");
            let problem = self.files.get(file).err().filter(|_| !is_missing);
            return Err(problem.unwrap_or_else(|| Problem::unknown("level", file, self.level_names())));
        };
        let found = LevelFile::pick(&*format, &(path + suffix), |path| Ok(self.files.get(path)?.to_string()))?;
        Ok(LevelFile { name: name.to_owned(), ..found })
    }

    /// Writes a level to a file of the project, which must hold just `was`, or else not exist.
    pub fn save_level(&self, name: &str, level: &Level, was: Option<&Level>) -> Result<()> {
        let (format, path) = (self.level_format()?, self.folder.join(name));
        format.check(level)?;
        if is_foreign(name) {
            return Err(Problem::new(format!("saving would lose the rest of {name}"))
                .help(format!("save it as a .{} file", format.extension())));
        }
        let held = read_text(&path).and_then(|text| format.read(name, &text)).ok();
        let is_unchanged = held.as_deref() == was.map(std::slice::from_ref);
        if was.is_some() && path.exists() && !is_unchanged {
            return Err(
                Problem::new(format!("{name} has been changed by another program")).help("save under another name")
            );
        }
        write_whole(
            &path,
            format.write(level).as_bytes(),
            if was.is_some() { Existing::Replace } else { Existing::Keep },
        )
    }

    /// A level in any file, or else one of the project's.
    pub fn level_at(&self, path: &str) -> Result<LevelFile> {
        let exists = |file: &str| Path::new(file).try_exists().is_ok_and(|exists| exists);
        match exists(path)
            || path.rsplit_once('#').is_some_and(|(file, _)| exists(file))
            || Path::new(path).is_absolute()
        {
            true => LevelFile::pick(&*self.level_format()?, path, |file| read_text(Path::new(file))),
            false => self.level(path),
        }
    }
}
