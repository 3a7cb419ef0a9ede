//! A project folder, loaded and checked against its game.

mod attach;
mod auto_players;
mod check;
mod chunks;
mod course;
mod dependencies;
pub mod edit;
mod enemies;
mod experiment;
mod external;
mod fingerprint;
mod guardrails;
mod idle_check;
mod levels;
mod players;
mod prompts;
mod puzzle;
mod scope;
mod skills;
mod table;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

pub use attach::Attachment;
pub use auto_players::AutoPlayerEntry;
pub use check::Checkup;
pub use course::LevelTask;
pub use enemies::EnemyTask;
pub(crate) use experiment::MIN_BUDGET_TRIALS;
pub use experiment::{Experiment, MAX_BUDGET, Task};
pub use levels::LevelFile;
pub use prompts::PromptTask;
pub use puzzle::EditTask;
pub use skills::SkillLadder;
pub use watch::Watcher;

use crate::external::ExternalSource;
use crate::files::{EXPORTED_MARK, Existing, Files, write_whole};
pub use crate::files::{MANIFEST, MECHANICS};
use crate::game::{GameSource, Metrics, Player, Reflection};
use crate::mechanic::{Mechanic, Name, Scope};
use crate::playtest::{PLAN_METRICS, PlannedSource, PuzzleSource};
use crate::propose::levels::Course;
use crate::sims::script::ScriptSource;
use crate::{Problem, Result};
use table::Node;

const FORMAT: f64 = 1.0;

/// A game with its manifest. It does not change: an edit or a reload gives another.
#[derive(Clone)]
pub struct Project {
    pub folder: PathBuf,
    pub name: String,
    /// One line about the game.
    pub about: String,
    pub files: Arc<Files>,
    pub sim: Sim,
    pub reflection: Reflection,
    pub scope: Arc<Scope>,
    pub players: IndexMap<Name, Arc<Player>>,
    pub auto_players: Vec<AutoPlayerEntry>,
    skilled_players: Vec<skills::SkilledPlayer>,
    pub experiments: IndexMap<String, Experiment>,
    pub mechanics: Vec<MechanicFile>,
    /// For a runner.
    pub course: Option<Arc<Course>>,
    /// A script game with the plans of its solver and its learner.
    planned: Option<Arc<PlannedSource>>,
    /// The outside program that the user has allowed.
    trusted: Option<String>,
}

/// The ways to bring a game.
#[derive(Clone)]
pub enum Sim {
    Script(Arc<ScriptSource>),
    External(Arc<ExternalSource>),
    Rust(Arc<dyn GameSource>),
    Puzzle(Arc<PuzzleSource>),
}

/// What a manifest says that needs nothing run.
#[derive(Clone, Debug)]
pub struct Heading {
    pub name: String,
    pub about: String,
    pub experiments: Vec<String>,
    /// What loading the project would start, in words. The user must trust it first.
    pub program: Option<String>,
    /// Where that program's files are.
    pub game_directory: PathBuf,
}

impl Heading {
    pub fn read(folder: &Path, manifest: &str) -> Result<Self> {
        let document = table::parse(manifest)?;
        let root = Node::root(&document);
        let program = root.get("sim").as_ref().map(external::program).transpose()?.flatten();
        let name = root.text_or("name", &folder.file_name().unwrap_or_default().to_string_lossy())?;
        let experiments = root
            .tables("experiments")?
            .iter()
            .map(|(name, _)| name.text().map(str::to_owned))
            .collect::<Result<_>>()?;
        Ok(Self {
            name,
            experiments,
            about: root.text_or("about", "")?,
            program: program.map(|program| program.describe()),
            game_directory: folder.join(root.get("sim").map_or(Ok(String::new()), |sim| sim.text_or("folder", ""))?),
        })
    }
}

/// A file in the `mechanics` folder.
#[derive(Clone, Debug)]
pub struct MechanicFile {
    /// Without folder or extension.
    pub name: String,
    pub mechanic: Result<Arc<Mechanic>>,
    /// Whether the manifest makes it part of the game.
    pub enabled: bool,
    /// Whether Tinker wrote it, as opposed to a person.
    pub exported: bool,
}

impl Project {
    /// The folder that `path` is, or that it is the manifest of.
    pub fn folder_of(path: &Path) -> Result<PathBuf> {
        let path = path.canonicalize().map_err(|error| Problem::io("open", path, &error))?;
        Ok(path.parent().filter(|_| path.is_file()).unwrap_or(&path).to_owned())
    }

    /// The same, if it is a project's.
    pub fn folder_with_manifest(path: &Path) -> Result<PathBuf> {
        let folder = Self::folder_of(path)?;
        if !folder.join(MANIFEST).is_file() {
            return Err(Problem::new(format!("{} has no {MANIFEST}", folder.display()))
                .help("start a project with `tinker new`, or use `tinker attach` on a LÖVE or Godot game"));
        }
        Ok(folder)
    }

    /// Loads a project that starts no program.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_trusting(path, None)
    }

    /// `trusted` is the [`Heading::program`] that the user has allowed. Any other is refused.
    pub fn load_trusting(path: &Path, trusted: Option<String>) -> Result<Self> {
        let folder = Self::folder_with_manifest(path)?;
        Self::assemble(&folder, Files::read(&folder)?, trusted)
    }

    pub fn from_files(folder: &Path, files: Files) -> Result<Self> {
        Self::assemble(folder, files, None)
    }

    /// Whether reloading it from `files` would change nothing.
    pub fn is_current(&self, files: &Files) -> bool {
        *self.files == *files && !self.external().is_some_and(ExternalSource::is_outdated)
    }

    /// This project as `files` have it.
    pub fn reloaded(&self, files: Files) -> Result<Self> {
        Self::assemble(&self.folder, files, self.trusted.clone())
    }

    /// A game written in Rust, with a manifest that has no `[sim]`. `source` is given the scope that the manifest grants.
    pub fn of_rust_game(
        manifest: &str,
        reflection: Reflection,
        source: impl FnOnce(Arc<Scope>) -> Arc<dyn GameSource>,
    ) -> Result<Self> {
        Self::around(Path::new(""), Files::default().with(MANIFEST, manifest), |root, _| {
            let scope = Arc::new(scope::read(root, &reflection, false)?);
            Ok((Sim::Rust(source(scope.clone())), reflection, scope))
        })
    }

    /// A puzzle written in Rust. `files` holds its levels, and a manifest that has no `[sim]`.
    pub fn of_rust_puzzle(files: Files, source: PuzzleSource) -> Result<Self> {
        Self::around(Path::new(""), files, |_, _| Ok(Self::puzzle_parts(source)))
    }

    fn puzzle_parts(source: PuzzleSource) -> (Sim, Reflection, Arc<Scope>) {
        let reflection = source.reflect();
        (Sim::Puzzle(source.into()), reflection, Arc::default())
    }

    /// Trains each automatic player that has no file yet. The file is saved if the project is on disk.
    fn assemble(folder: &Path, files: Files, trusted: Option<String>) -> Result<Self> {
        let project = Self::parse(folder, files, trusted)?;
        let Some(untrained) = project.auto_players.iter().find(|entry| entry.learned.is_none()) else {
            return Ok(project);
        };
        let (path, text) = (untrained.goal.get_file_path(), project.train_player(untrained)?.format_file());
        if folder.join(MANIFEST).is_file() {
            write_whole(&folder.join(&path), text.as_bytes(), Existing::Replace)?;
        }
        Self::assemble(folder, Files::clone(&project.files).with(&path, &text), project.trusted)
    }

    fn parse(folder: &Path, files: Files, trusted: Option<String>) -> Result<Self> {
        let project = Self::around(folder, files, |root, files| {
            let sim = root.need("sim", "[sim]\nscript = \"game.rhai\"")?;
            if let Some(program) = external::program(&sim)? {
                if trusted != Some(program.describe()) {
                    return Err(sim.problem(format!("this project runs {}, and you have not trusted the game that is here now", program.describe()))
                        .help("it can do anything that you can. To allow it, add `--trust`, or open it again in the window"));
                }
                let (source, reflection) = external::read(root, &sim, program, folder, files)?;
                let scope = source.scope.clone();
                return Ok((Sim::External(source.into()), reflection, scope));
            }
            if let Some(source) = puzzle::source(&sim, files)? {
                return Ok(Self::puzzle_parts(source));
            }
            sim.only(&["script", "engine", "command", "puzzle", "built_in"])?;
            let entry = sim.need("script", "script = \"game.rhai\"")?;
            files.get(entry.text()?).map_err(|problem| entry.place(problem))?;
            let mut script = ScriptSource::new(files.clone(), entry.text()?);
            let reflection = script.reflect()?;
            let scope = Arc::new(scope::read(root, &reflection, true)?);
            Ok((Sim::Script(script.with_scope(scope.clone(), &reflection).into()), reflection, scope))
        });
        project.map(|project| Self { trusted, ..project })
    }

    /// Reads all of the manifest but the game, which `game` reads.
    fn around(
        folder: &Path,
        files: Files,
        game: impl FnOnce(&Node, &Arc<Files>) -> Result<(Sim, Reflection, Arc<Scope>)>,
    ) -> Result<Self> {
        let files = Arc::new(files);
        let manifest = files.get(MANIFEST)?.clone();
        let document = table::parse(&manifest)?;
        let root = Node::root(&document);
        if let Some(format) = root.get("format").filter(|format| format.number() != Ok(FORMAT)) {
            return Err(format
                .problem(format!("this version of Tinker reads format {FORMAT} only"))
                .help("a higher number needs a newer Tinker"));
        }
        root.only(&[
            "format",
            "name",
            "about",
            "sim",
            "mechanics",
            "scope",
            "hooks",
            "guardrails",
            "players",
            "course",
            "experiments",
        ])?;
        let (Heading { name, about, .. }, (mut sim, reflection, scope)) =
            (Heading::read(folder, &manifest)?, game(&root, &files)?);
        let course = match (root.get("course"), &mut sim) {
            (None, _) => None,
            (Some(table), Sim::Script(source))
                if source.has_track
                    && let Some(format) = source.levels.clone() =>
            {
                let course = course::read(&table, &files, &*format)?;
                Arc::make_mut(source).chunks = Some(course.chunks.clone());
                Some(Arc::new(course))
            }
            (Some(table), _) => {
                return Err(table
                    .problem("a course is for a runner")
                    .help("call `game.levels` and `game.track` in `setup`"));
            }
        };
        let players = players::read(&root, &reflection, &files)?;
        let mut project = Self {
            folder: folder.to_owned(),
            name,
            about,
            planned: if let Sim::Script(game) = &sim { Some(PlannedSource::new(game.clone()).into()) } else { None },
            sim,
            course,
            players: players.by_name,
            auto_players: players.automatic,
            skilled_players: players.skilled,
            mechanics: mechanic_files(&root, &files, &scope)?,
            experiments: IndexMap::new(),
            files,
            reflection,
            scope,
            trusted: None,
        };
        let game = fingerprint::game_text(&root, &project)?;
        for (name, table) in root.tables("experiments")? {
            project
                .experiments
                .insert(name.text()?.to_owned(), experiment::read(name.text()?, &table, &project, &game)?);
        }
        Ok(project)
    }

    pub fn game(&self) -> Arc<dyn GameSource> {
        match &self.sim {
            Sim::Script(_) if let Some(planned) = &self.planned => planned.clone(),
            Sim::Script(source) => source.clone(),
            Sim::External(source) => source.clone(),
            Sim::Rust(source) => source.clone(),
            Sim::Puzzle(source) => source.clone(),
        }
    }

    pub fn puzzle(&self) -> Option<&PuzzleSource> {
        if let Sim::Puzzle(source) = &self.sim { Some(source) } else { None }
    }

    pub fn script(&self) -> Option<&ScriptSource> {
        if let Sim::Script(source) = &self.sim { Some(source) } else { None }
    }

    pub fn external(&self) -> Option<&ExternalSource> {
        if let Sim::External(source) = &self.sim { Some(source) } else { None }
    }

    /// A mechanic file's code in the game's own language.
    pub fn own_code(&self, code: &str) -> String {
        let translated =
            |language| Some(Mechanic::read("code", code, &self.scope).ok()?.hooks_in(&self.scope, language));
        self.reflection.language.and_then(translated).unwrap_or_else(|| code.to_owned())
    }

    /// A warning, if the game does not repeat.
    pub fn noise(&self) -> Option<Problem> {
        let help = "each playout gets a process of its own, small gains are harder to confirm, and each replay shows its own score";
        self.reflection
            .is_noisy
            .then(|| Problem::new("this game does not play the same way twice on one seed").help(help))
    }

    /// What the user should know about how the game has been playing.
    pub fn list_warnings(&self) -> Vec<Problem> {
        self.noise().into_iter().chain(self.external().map(ExternalSource::list_warnings).unwrap_or_default()).collect()
    }

    pub fn experiment(&self, name: &str) -> Result<&Experiment> {
        table::resolve("experiment", name, self.experiments.keys()).map(|name| &self.experiments[name])
    }

    /// The named experiment, or else the first that is about mechanics. The inner error says why none can be asked for.
    pub fn experiment_to_ask(&self, name: Option<&str>) -> Result<Result<&Experiment>> {
        let named = name.map(|name| self.experiment(name)).transpose()?;
        let found = named.or_else(|| self.experiments.values().find(|experiment| experiment.seeks_mechanics()));
        Ok(match found.filter(|experiment| experiment.seeks_mechanics()) {
            Some(experiment) if !experiment.hooks.is_empty() => Ok(experiment),
            None if !self.scope.hooks.is_empty() => Err(Problem::new(
                "a mechanic needs an experiment with `propose = \"mechanics\"`, whose players can try it",
            )),
            _ => Err(Problem::new("this game has no hooks, so there is nowhere for a mechanic to run")),
        })
    }

    /// Every metric that an objective can use.
    pub fn metrics(&self) -> Vec<Name> {
        let fired = self.scope.hooks.keys().map(|hook| Metrics::fired(hook));
        let plans = self.players.values().any(|player| matches!(**player, Player::Planner(_)));
        self.reflection
            .metrics
            .iter()
            .cloned()
            .chain(fired)
            .chain(PLAN_METRICS.map(Name::from).into_iter().filter(|_| plans))
            .collect()
    }

    /// The name and the code of the mechanic file that a setting names.
    fn mechanic_named(&self, setting: &Node) -> Result<(String, Arc<Mechanic>)> {
        let stem = get_mechanic_name(setting.text()?);
        let name = table::resolve("mechanic file", stem, self.mechanics.iter().map(|file| &file.name))
            .map_err(|problem| setting.place(problem))?;
        let file = self.mechanics.iter().find(|file| file.name == *name);
        Ok((name.clone(), file.map(|file| file.mechanic.clone()).transpose()?.unwrap_or_default()))
    }
}

/// `mechanics/big.rhai` gives `big`.
fn get_mechanic_name(path: &str) -> &str {
    let name = path.strip_prefix(MECHANICS).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path);
    name.strip_suffix(".rhai").unwrap_or(name)
}

fn mechanic_files(root: &Node, files: &Files, scope: &Scope) -> Result<Vec<MechanicFile>> {
    let stem = |path: &str| get_mechanic_name(path).to_owned();
    let in_folder =
        files.iter().filter(|(path, _)| path.starts_with(&format!("{MECHANICS}/")) && path.ends_with(".rhai"));
    let read = |(path, text): (&str, &Arc<str>)| MechanicFile {
        name: stem(path),
        mechanic: Mechanic::read(path, text, scope).map(Arc::new),
        enabled: false,
        exported: text.contains(EXPORTED_MARK),
    };
    let mut found: Vec<MechanicFile> = in_folder.map(read).collect();
    for entry in
        root.get("mechanics").and_then(|table| table.get("enabled")).map(|list| list.list()).unwrap_or_default()
    {
        let name = table::resolve("mechanic file", &stem(entry.text()?), found.iter().map(|file| &file.name))
            .map_err(|problem| entry.place(problem))?
            .clone();
        for file in found.iter_mut().filter(|file| file.name == name) {
            file.mechanic.clone()?;
            file.enabled = true;
        }
    }
    Ok(found)
}
