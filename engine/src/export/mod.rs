//! A candidate as something to take away: code, a level, a picture or a report.

mod gif;
mod html;
mod picture;
mod tiled;

use std::path::PathBuf;
use std::sync::Arc;

use crate::files::{EXPORTED_MARK, EXPORTS, LEVEL_EXTENSIONS, LEVELS};
use crate::game::Replay;
use crate::mechanic::{Language, comment};
use crate::playtest::{Control, Pool};
use crate::project::{Experiment, MECHANICS, Project};
use crate::record::{Candidate, Content, Rating};
use crate::run::Bench;
use crate::{Problem, Result};

/// What a candidate can be exported as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Rhai,
    Lua,
    GdScript,
    CSharp,
    /// As the game's own level files are written.
    Level,
    Tiled,
    Json,
    Png,
    Gif,
    Html,
}

impl Format {
    pub const ALL: [Format; 10] = [
        Format::Rhai,
        Format::Lua,
        Format::GdScript,
        Format::CSharp,
        Format::Level,
        Format::Tiled,
        Format::Json,
        Format::Png,
        Format::Gif,
        Format::Html,
    ];

    /// The forms that a candidate can take.
    pub fn of(candidate: &Candidate) -> &'static [Format] {
        match candidate.content.as_deref() {
            None => &[Format::Rhai, Format::Lua, Format::GdScript, Format::CSharp, Format::Gif, Format::Html],
            Some(Content::Edit(_)) => {
                &[Format::Level, Format::Tiled, Format::Json, Format::Png, Format::Gif, Format::Html]
            }
            Some(Content::Runner(_)) => &[Format::Json, Format::Tiled, Format::Gif, Format::Html],
            Some(_) => &[Format::Json, Format::Level, Format::Tiled, Format::Png, Format::Gif, Format::Html],
        }
    }

    /// The game's own language, or its own kind of level file.
    pub fn usual(project: &Project, candidate: &Candidate) -> Self {
        project.reflection.language.map_or(Self::of(candidate)[0], |language| match language {
            Language::Lua => Format::Lua,
            Language::GdScript => Format::GdScript,
            Language::CSharp => Format::CSharp,
        })
    }

    fn language(self) -> Option<Language> {
        match self {
            Format::Lua => Some(Language::Lua),
            Format::GdScript => Some(Language::GdScript),
            Format::CSharp => Some(Language::CSharp),
            _ => None,
        }
    }

    /// Its name on the command line, its label and its extension.
    fn words(self) -> [&'static str; 3] {
        match self {
            Format::Rhai => ["rhai", "Rhai", "rhai"],
            Format::Lua => ["lua", Language::Lua.label(), "lua"],
            Format::GdScript => ["gdscript", Language::GdScript.label(), "gd"],
            Format::CSharp => ["csharp", Language::CSharp.label(), "cs"],
            Format::Level => ["level", "Level file", "txt"],
            Format::Tiled => ["tiled", "Tiled map", "tmx"],
            Format::Json => ["json", "JSON", "json"],
            Format::Png => ["png", "PNG", "png"],
            Format::Gif => ["gif", "GIF", "gif"],
            Format::Html => ["html", "Report", "html"],
        }
    }

    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    pub fn label(self) -> &'static str {
        self.words()[1]
    }

    /// Whether it is text to read or paste.
    pub fn is_code(self) -> bool {
        !matches!(self, Format::Png | Format::Gif | Format::Html)
    }

    /// A path inside the project. A mechanic is named for what it touches.
    pub fn default_path(self, project: &Project, candidate: &Candidate) -> PathBuf {
        let touched = candidate.touches.first().and_then(|touch| touch.split(": ").nth(1));
        let stem = candidate.content.as_ref().map_or(touched.unwrap_or("mechanic"), |content| content.noun());
        let levels = project.level_format().ok().filter(|_| self == Format::Level);
        let extension = levels.as_ref().map_or(self.words()[2], |levels| levels.extension());
        let name = format!("{}-{}.{extension}", heck::AsKebabCase(stem), candidate.id.get(..5).unwrap_or_default());
        let folder = match self {
            Format::Rhai => MECHANICS,
            Format::Level => LEVELS,
            _ => EXPORTS,
        };
        [folder, &name].iter().collect()
    }
}

impl std::str::FromStr for Format {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self> {
        let called = |format: &Format| {
            let levels = if *format == Format::Level { &LEVEL_EXTENSIONS[..] } else { &[] };
            format.words().iter().chain(levels).any(|known| known.eq_ignore_ascii_case(name))
        };
        Self::ALL.into_iter().find(called).ok_or_else(|| Problem::unknown("format", name, Self::ALL.map(Format::name)))
    }
}

/// The level `text` in one of the formats that need no evidence.
pub fn render_level(project: &Project, text: &str, format: Format) -> Result<Vec<u8>> {
    match format {
        Format::Level => Ok(text.into()),
        Format::Tiled => {
            let level_format = project.level_format()?;
            tiled::map(&level_format.read("level", text)?.remove(0), level_format.legend()).map(String::into_bytes)
        }
        _ => Err(Problem::new(format!("this level has not been measured here, so it has no {} form", format.label()))
            .help("export it as `level` or `tiled`, or run its experiment")),
    }
}

/// A candidate that is ready to export.
pub struct Export<'a> {
    project: &'a Project,
    experiment: &'a Experiment,
    bench: Bench<'a>,
    pub candidate: Candidate,
    ratings: &'a [Rating],
}

impl<'a> Export<'a> {
    /// A candidate whose evidence is unconfirmed or out of date is measured again, so that no export quotes it.
    pub fn new(
        project: &'a Project,
        experiment: &'a Experiment,
        pool: Arc<Pool>,
        candidate: &Candidate,
        ratings: &'a [Rating],
    ) -> Result<Self> {
        let mut bench = Bench::new(project, experiment, pool, Control::default())?;
        let current = candidate.basis.fingerprint == experiment.fingerprint
            && candidate.basis.objective == experiment.objective.describe();
        let candidate = match candidate.content.is_some() || current && candidate.has_fresh_evidence() {
            true => candidate.clone(),
            false => Candidate {
                note: candidate.note.clone(),
                ..bench.confirm(&candidate.mechanic(&project.scope)?, candidate.origin.clone(), 1)?
            },
        };
        Ok(Self { project, experiment, bench, candidate, ratings })
    }

    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let offered = Format::of(&self.candidate);
        match format {
            _ if !offered.contains(&format) => {
                Err(Problem::new(format!("this candidate has no {} form", format.label()))
                    .suggest("", offered.iter().map(|format| format.name())))
            }
            // The level itself is still the designer's, and only its evidence is out of date.
            _ if self.candidate.basis.fingerprint != self.experiment.fingerprint
                && !matches!(format, Format::Level | Format::Tiled) =>
            {
                Err(Problem::new("the game's rules have changed since this level was measured")
                    .help("export it as `level` or `tiled`, which hold no evidence, or run the experiment again"))
            }
            _ if let Some(language) = format.language() => self.code(language).map(String::into_bytes),
            Format::Tiled
                if let (Some(Content::Runner(level)), Some(course)) =
                    (self.candidate.content.as_deref(), &self.project.course) =>
            {
                let grid = course.chunks.grid(&level.plain_sprints())?.0;
                tiled::map(&grid, self.project.level_format()?.legend()).map(String::into_bytes)
            }
            Format::Level | Format::Tiled => render_level(self.project, &self.candidate.code, format),
            Format::Json => Ok(format!("{:#}\n", self.json()).into_bytes()),
            Format::Png => picture::png(self.replays(u32::MAX)?[1].frames.first()),
            Format::Gif => self.gif(),
            Format::Html => html::report(self).map(String::into_bytes),
            _ => Ok(self.rhai().into_bytes()),
        }
    }

    fn rhai(&self) -> String {
        let Candidate { score, seeds, summary, code, .. } = &self.candidate;
        let evidence = score.zip(seeds.first().zip(seeds.last())).map(|(score, (first, last))| {
            format!(
                " It {} in {} on seeds {first}..{}.",
                self.experiment.objective.describe_score(score),
                self.experiment.name,
                last + 1
            )
        });
        let made = format!("{EXPORTED_MARK}.{}", evidence.unwrap_or_default());
        // A book reads a behaviour's name and icon from the top of its file.
        let claim = self.candidate.note.as_ref().map(|note| note.header() + "\n").unwrap_or_default();
        format!("{claim}{}{}{code}", comment("//", summary), comment("//", &made))
    }

    fn code(&self, language: Language) -> Result<String> {
        Ok(self.candidate.mechanic(&self.project.scope)?.translate(&self.project.scope, language))
    }

    /// What a game needs to load a level, with its evidence. A runner's `sprints` say all that its text does.
    fn json(&self) -> serde_json::Value {
        let Candidate { id, summary, score, confirmed, code, content, .. } = &self.candidate;
        let mut level = serde_json::json!({ "id": id, "summary": summary, "score": score, "confirmed": confirmed });
        if !matches!(content.as_deref(), Some(Content::Runner(_))) {
            level["level"] = code.lines().collect();
        }
        let own = serde_json::json!(content);
        own.as_object().into_iter().flatten().for_each(|(key, value)| level[key] = value.clone());
        level
    }

    fn gif(&self) -> Result<Vec<u8>> {
        let stride = (gif::FRAME_SECS / self.project.reflection.step_secs).round().max(1.0) as u32;
        let pair = self.candidate.pair(&self.project.scope)?;
        gif::side_by_side(self.replays(stride)?.each_ref(), &pair.titles[..2 - usize::from(pair.is_alone())], stride)
    }

    fn replays(&self, stride: u32) -> Result<[Replay; 2]> {
        let (pair, seed) = (self.candidate.pair(&self.project.scope)?, self.candidate.seeds.first().copied());
        let [before, after] = pair.takes.map(|take| self.bench.show(&take, seed.unwrap_or_default(), 0, stride));
        Ok([before?.replay, after?.replay])
    }
}
