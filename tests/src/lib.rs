//! What the end-to-end tests share: scratch projects, the real program, its window, and random mechanics.

mod mock;
mod requests;
pub mod stress;
mod window;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, LazyLock};

use rand::SeedableRng;
use serde_json::Value;
use tempfile::TempDir;
use tinker_engine::files::Files;
use tinker_engine::game::{Outcome, Random};
use tinker_engine::mechanic::Mechanic;
use tinker_engine::playtest::{Control, Pool, Strength};
use tinker_engine::project::{Experiment, Project, Sim};
use tinker_engine::propose::{Evolution, Grower};
use tinker_engine::record::{Candidate, Origin, Report, Settings};
use tinker_engine::run::{Bench, Run};
use tinker_engine::sims::script::ScriptSource;
use tinker_engine::store::Store;

pub use mock::{Canned, Heard, Mock};
pub use requests::Asked;
pub use window::Window;

pub const BUNDLED: [&str; 5] = ["breakout", "dodgeball", "gravity-golf", "arkanoid", "survivors"];

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn bundled(name: &str) -> Project {
    Project::load(&root().join("projects").join(name)).unwrap()
}

/// A project that is never on disk. Its manifest gets a `[sim]` table.
pub fn inline(script: &str, manifest: &str) -> tinker_engine::Result<Project> {
    let manifest = format!("{manifest}\n[sim]\nscript = \"game.rhai\"\n");
    Project::from_files(Path::new("inline"), Files::default().with("game.rhai", script).with("tinker.toml", &manifest))
}

/// A bundled project with one piece of one file replaced.
pub fn altered(name: &str, file: &str, old: &str, new: &str) -> tinker_engine::Result<Project> {
    let project = bundled(name);
    let text = project.files.get(file).unwrap();
    assert!(text.contains(old), "{file} has no {old:?}");
    Project::from_files(&project.folder, Files::clone(&project.files).with(file, &text.replacen(old, new, 1)))
}

pub fn script(project: &Project) -> Arc<ScriptSource> {
    let Sim::Script(source) = &project.sim else { panic!("{} is not a script game", project.name) };
    source.clone()
}

pub fn first(project: &Project) -> &Experiment {
    &project.experiments[0]
}

pub fn read(project: &Project, code: &str) -> Mechanic {
    Mechanic::read("test.rhai", code, &project.scope).unwrap()
}

/// The first experiment's first playout on a seed.
pub fn outcome(project: &Project, mechanic: &Mechanic, seed: u64) -> Outcome {
    let request = first(project).protocol.requests(&Arc::new(mechanic.clone()), seed).next().unwrap();
    project.game().open().unwrap().play(&request)
}

pub fn pool(project: &Project, threads: usize) -> Arc<Pool> {
    Arc::new(Pool::new(project.game(), Some(threads)).unwrap())
}

/// A mechanic's confirmation in the first experiment.
pub fn confirm(project: &Project, code: &str) -> Candidate {
    let mut bench = Bench::new(project, first(project), pool(project, 2), Control::default()).unwrap();
    bench.confirm(&read(project, code), Origin::Edited, 1).unwrap()
}

pub fn budget(playouts: u64, seed: u64) -> Settings {
    Settings { budget: Some(playouts), seed, ..Settings::default() }
}

/// The same, for the largest gains.
pub fn unlimited(playouts: u64, seed: u64) -> Settings {
    Settings { strength: Some(Strength::Unlimited), ..budget(playouts, seed) }
}

pub fn search(project: &Project, experiment: &Experiment, settings: &Settings, store: &Store) -> Report {
    let (pool, control) = (pool(project, 2), Control::default());
    Run { project, experiment, pool, store, control, actions: None, publish: &mut |_| {} }.start(settings).unwrap()
}

/// Pixie's mechanics, and single statements grown by mutation until they use the whole language.
pub fn random_mechanics(project: &Project, seed: u64, count: usize) -> Vec<Mechanic> {
    random_mechanics_in(project, first(project), seed, count)
}

pub fn random_mechanics_in(project: &Project, experiment: &Experiment, seed: u64, count: usize) -> Vec<Mechanic> {
    let (hooks, mut random) = (&experiment.hooks, Random::seed_from_u64(seed));
    let mut grower = Grower { scope: &project.scope, random: &mut random };
    let grow = |at: usize| {
        let start = match at % 3 {
            0 => grower.pixie_mechanic(hooks, &Evolution { lines: [1, 4], ..Evolution::default() }),
            _ => std::iter::repeat_with(|| grower.one_statement(hooks)).flatten().next().unwrap(),
        };
        (0..at % 3 * 5).fold(start, |parent, _| grower.mutate(&parent, hooks).unwrap_or(parent))
    };
    (0..count).map(grow).collect()
}

/// An empty home folder, with a space and an accent in its path, in which to run the real program.
pub struct Home(TempDir, EngineVersion);

/// Which LÖVE and Godot the program runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EngineVersion {
    /// On Debian 12, these are LÖVE 11.4 and Godot 3.2.
    System,
    /// LÖVE 11.5 and Godot 3.6.
    Newest,
}

impl EngineVersion {
    pub const ALL: [Self; 2] = [Self::System, Self::Newest];
}

/// The directory of the newest engines' launchers.
static NEWEST_ENGINES: LazyLock<PathBuf> = LazyLock::new(|| {
    let output = Command::new(root().join("tests/install-engines")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
});

fn copy_directory(source: &Path, target: &Path) {
    std::fs::create_dir_all(target).unwrap();
    for entry in source.read_dir().unwrap().flatten() {
        match entry.path().is_dir() {
            true => copy_directory(&entry.path(), &target.join(entry.file_name())),
            false => _ = std::fs::copy(entry.path(), target.join(entry.file_name())).unwrap(),
        }
    }
}

impl Default for Home {
    fn default() -> Self {
        Self(tempfile::Builder::new().prefix("tinker é ").tempdir().unwrap(), EngineVersion::System)
    }
}

impl Home {
    /// With a copy of a bundled project in the folder `game`.
    pub fn with(name: &str) -> Self {
        let home = Self::default();
        home.json(&["new", "game", "--from", name]);
        home
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    pub fn project(&self) -> Project {
        let program = tinker::library::heading(&self.path("game")).unwrap().program;
        Project::load_trusting(&self.path("game"), program).unwrap()
    }

    /// Leaves the game as it would be before anyone had heard of Tinker.
    pub fn detach(&self) {
        std::fs::remove_file(self.path("game/tinker.toml")).unwrap();
        std::fs::remove_dir_all(self.path("game/mechanics")).unwrap();
    }

    /// Replaces the first `old` in a file.
    #[track_caller]
    pub fn change(&self, file: &str, old: &str, new: &str) {
        assert_says(self.text(file), &[old]);
        self.write(file, &self.text(file).replacen(old, new, 1));
    }

    /// With a copy of a folder of `tests/fixtures` in the folder `game`.
    pub fn with_fixture(name: &str) -> Self {
        let home = Self::default();
        copy_directory(&root().join("tests/fixtures").join(name), &home.path("game"));
        home
    }

    pub fn with_engines(self, version: EngineVersion) -> Self {
        Self(self.0, version)
    }

    pub fn store(&self) -> Store {
        Store::open(&self.path("game")).unwrap()
    }

    pub fn text(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), text).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let (here, name) = (std::env::current_exe().unwrap(), format!("tinker{}", std::env::consts::EXE_SUFFIX));
        let program = here.ancestors().map(|folder| folder.join(&name)).find(|program| program.is_file());
        let program = program.expect("run `tests/run`, which builds the program first");
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path()).env("HOME", self.0.path());
        for name in [
            "XDG_CACHE_HOME",
            "XDG_DATA_HOME",
            "XDG_CONFIG_HOME",
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "TINKER_LLM_URL",
            "TINKER_LLM_KEY",
        ] {
            command.env_remove(name);
        }
        if self.1 == EngineVersion::Newest {
            command.env("TINKER_LOVE", NEWEST_ENGINES.join("love"));
            command.env("TINKER_GODOT_SERVER", NEWEST_ENGINES.join("godot3-server"));
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// The result of a command that must succeed.
    pub fn json(&self, args: &[&str]) -> Value {
        let output = self.run(&[args, &["--json"]].concat());
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// What a command that must fail with `status` says.
    pub fn complaint(&self, status: i32, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!(output.status.code(), Some(status), "{args:?}");
        String::from_utf8_lossy_owned(output.stderr)
    }
}

#[track_caller]
pub fn assert_says(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    words.iter().for_each(|word| assert!(text.contains(word), "{word:?} is not in: {text}"));
}
