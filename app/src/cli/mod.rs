//! The command line.

mod ask;
mod attach;
mod check;
mod export;
mod gate;
mod history;
mod levels;
mod mechanic;
mod output;
mod play;
mod ratings;
mod run;
mod solve;
mod untrust;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use tinker_engine::files::{Existing, write_whole};
use tinker_engine::playtest::{MAX_THREADS, WORKER_STACK_BYTES};
use tinker_engine::project::{Heading, Project};
use tinker_engine::record::Candidate;
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

use crate::library::{self, Library};
use output::Output;

/// Invents and playtests changes to your game. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "tinker", version)]
struct Cli {
    /// A project's folder, or the name of a bundled project, to open in the window
    project: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
    /// Allow the project to start an outside program (LÖVE, Godot or its own command), now and from now on
    #[arg(long, global = true)]
    trust: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Start a project
    New {
        /// A new or empty folder
        dir: PathBuf,
        /// Copy a bundled project instead of the starter game
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
    },
    /// Learn a LÖVE or Godot 3 game by playing it, and write a manifest and a player for it
    Attach(attach::Attach),
    /// Validate a project, play it once, and report problems with file and line
    Check(ProjectArg),
    /// Run an experiment, and list the ideas that it finds
    Run(run::Run),
    /// Score one mechanic, or the plain game
    Play(play::Play),
    /// Have a language model write a mechanic from words
    Ask(ask::Ask),
    /// Find the shortest solution of a puzzle's level
    Solve(solve::Solve),
    /// Check that a level can be won with an ability, and not without it
    Gate(gate::Gate),
    /// Write a candidate as code, a level, a picture or a report
    Export(export::Export),
    /// List a project's runs, show one again, or delete some
    History(history::History),
    /// Rate a candidate, which steers later runs
    Rate(ratings::Rate),
    /// Show the survey's results, or exchange ratings as CSV
    Ratings(ratings::Ratings),
    /// Stop a project from starting its program without asking
    Untrust(untrust::Untrust),
    /// Print a script that completes Tinker's commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct ProjectArg {
    /// A project's folder, or the name of a bundled project
    project: String,
    #[arg(from_global)]
    trust: bool,
}

impl ProjectArg {
    fn load(&self) -> Result<Project> {
        let (library, folder) = self.find_and_trust()?;
        library.load(&folder)
    }

    /// Finds the project's folder and settles the question of trust, without starting the game.
    fn find_and_trust(&self) -> Result<(Library, PathBuf)> {
        let library = Library::of_user()?;
        let folder = library.find(&self.project)?;
        // Loading says what is wrong with a manifest that cannot be read.
        if let Some(program) = library::heading(&folder).ok().and_then(|heading| heading.program) {
            ask_for_trust(&library, &folder, &program, self.trust)?;
        }
        Ok((library, folder))
    }
}

/// Records the user's trust, if they have `given` it or now say yes at a terminal.
fn ask_for_trust(library: &Library, folder: &Path, program: &str, given: bool) -> Result<()> {
    let agrees = || {
        let question = format!("{} runs {program}, which can do anything that you can. Trust it?", folder.display());
        let _ = write!(std::io::stderr(), "{question} [y/N] ");
        std::io::stdin()
            .lines()
            .next()
            .and_then(Result::ok)
            .is_some_and(|answer| ["y", "yes"].contains(&&*answer.trim().to_lowercase()))
    };
    let can_ask = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    if !library.trusts(folder, program) && (given || can_ask && agrees()) {
        library.trust(folder, program)
    } else {
        Ok(())
    }
}

#[derive(Args)]
struct CandidateArg {
    #[command(flatten)]
    project: ProjectArg,
    /// A candidate's id or the start of one, or a mechanic file
    candidate: String,
    /// Which experiment's evidence to use, if several found it [default: one that confirmed it]
    #[arg(long, value_name = "NAME")]
    experiment: Option<String>,
}

impl CandidateArg {
    /// With the name of the candidate's experiment, which the manifest may no longer have.
    fn load(&self) -> Result<(Project, Store, String, Candidate)> {
        let project = self.project.load()?;
        let store = Store::open_project(&project)?;
        let requested = self.experiment.as_ref().map(|name| project.experiment(name)).transpose()?;
        let is_orphan = |name: &String| !project.experiments.contains_key(name);
        let mut found = match store.find(&self.candidate) {
            Ok(found) => found,
            Err(problem) => mechanic::find_file_candidates(&self.candidate, &project)?.ok_or(problem)?,
        };
        found.retain(|(name, _)| is_orphan(name) || requested.is_none_or(|requested| requested.name == *name));
        let best =
            found.into_iter().min_by_key(|(name, found)| (is_orphan(name), found.seeds.is_empty(), found.verdict));
        let missing = || Problem::new(format!("`{}` was found by another experiment", self.candidate));
        let (name, mut candidate) = best.ok_or_else(missing)?;
        let name = requested.map_or(name, |requested| requested.name.clone());
        candidate.apply_name(&store.opinions(&name));
        Ok((project, store, name, candidate))
    }
}

#[derive(Args)]
struct Overwrite {
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl Overwrite {
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let written = write_whole(path, bytes, if self.force { Existing::Replace } else { Existing::Keep });
        written.map_err(|problem| {
            if path.exists() && !self.force { problem.help("choose another name, or add --force") } else { problem }
        })
    }
}

#[derive(Args)]
struct Threads {
    /// The most threads to use. Solving one level takes one [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_THREADS as u64))]
    threads: Option<u64>,
}

impl Threads {
    fn count(&self) -> Option<usize> {
        self.threads.map(|count| count as usize)
    }
}

/// Exits with 0 when done, 1 on failure and 2 on wrong usage.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let json = cli.json;
    let result = match cli.command {
        // Scripts nest deeper than the main thread's stack allows on some systems.
        Some(command) => std::thread::scope(|scope| {
            let worker =
                std::thread::Builder::new().stack_size(WORKER_STACK_BYTES).spawn_scoped(scope, || command.execute());
            worker.ok().and_then(|worker| worker.join().ok()).unwrap_or_else(|| Err(Problem::new("Tinker crashed")))
        }),
        None => {
            let to_trust = cli.project.clone().filter(|_| cli.trust).map(|project| ProjectArg { project, trust: true });
            // The window reports a project that does not load.
            to_trust.iter().for_each(|project| _ = project.find_and_trust());
            crate::window::open(cli.project).map(|()| Output::default())
        }
    };
    result.unwrap_or_else(|problem| Output::failure(&problem)).print(json)
}

impl Command {
    fn execute(self) -> Result<Output> {
        match self {
            Command::New { dir, from } => {
                library::create(&dir, from.as_deref())?;
                let Heading { experiments, .. } = library::heading(&dir)?;
                let (shown, experiment) =
                    (shell_word(&dir.to_string_lossy()), experiments.first().cloned().unwrap_or_default());
                let text = format!(
                    "Made {}. Next:\n  tinker {shown}    opens it in the window\n  tinker run {shown} {experiment}    searches from here",
                    dir.display()
                );
                Ok(Output::done(
                    text,
                    serde_json::json!({ "folder": Project::folder_of(&dir)?, "experiments": experiments }),
                ))
            }
            Command::Attach(attach) => attach.execute(),
            Command::Check(project) => check::check(&project),
            Command::Run(run) => run.execute(),
            Command::Play(play) => play.execute(),
            Command::Ask(ask) => ask.execute(),
            Command::Solve(solve) => solve.execute(),
            Command::Gate(gate) => gate.execute(),
            Command::Export(export) => export.execute(),
            Command::History(history) => history.execute(),
            Command::Rate(rate) => rate.execute(),
            Command::Ratings(ratings) => ratings.execute(),
            Command::Untrust(untrust) => untrust.execute(),
            Command::Completions { shell } => {
                let mut script = vec![];
                clap_complete::generate(shell, &mut Cli::command(), "tinker", &mut script);
                let script = String::from_utf8_lossy_owned(script);
                Ok(Output::done(script.clone(), serde_json::json!({ "script": script })))
            }
        }
    }
}

/// Whether `path` stands for standard input or output.
fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Text as one word of a command that can be pasted into a shell.
fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into)
}
