//! A child process with a home directory of its own.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::environment::list_inherited_variables;
use super::log::Log;
use crate::{Problem, Result};

pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(2);
const SAVES_DIRECTORY: &str = "saves";

pub(super) struct LaunchCommand {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    /// Whether its home directory links to the user's own, where interpreters and their packages are installed.
    pub sees_user_files: bool,
}

/// It and its own children end when this is dropped, or when Tinker dies.
pub(super) struct Process {
    child: Child,
    pub log: Log,
    home: tempfile::TempDir,
}

/// The shell becomes the program, and leaves a watchdog that kills the whole group when Tinker's end of a pipe closes.
#[cfg(unix)]
fn create_guarded_command(program: &Path) -> Command {
    use std::os::unix::process::CommandExt;
    let script = r#"exec 3<&0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, "sh"]).arg(program).process_group(0);
    command
}

#[cfg(not(unix))]
fn create_guarded_command(program: &Path) -> Command {
    Command::new(program)
}

/// Links each entry of `user_home` into `home`, apart from the directories where programs keep saves and settings.
#[cfg(unix)]
fn link_user_files(user_home: &Path, home: &Path) -> std::io::Result<()> {
    let link_entries = |directory: &str, excluded: &[&str]| {
        std::fs::create_dir_all(home.join(directory))?;
        for entry in user_home.join(directory).read_dir().into_iter().flatten().flatten() {
            let link = home.join(directory).join(entry.file_name());
            if !excluded.iter().any(|name| entry.file_name() == *name) && !link.exists() {
                std::os::unix::fs::symlink(entry.path(), link)?;
            }
        }
        Ok(())
    };
    link_entries("", &[".config", ".local", "Library", SAVES_DIRECTORY])
        .and(link_entries(".local", &["share", "state"]))
}

#[cfg(not(unix))]
fn link_user_files(_user_home: &Path, _home: &Path) -> std::io::Result<()> {
    Ok(())
}

impl Process {
    /// Runs `launch` in `working_directory`, with a new home directory inside `scratch_directory`.
    pub fn start(launch: &LaunchCommand, working_directory: &Path, scratch_directory: &Path) -> Result<Self> {
        let spawn = || {
            let home = tempfile::Builder::new().prefix("worker").tempdir_in(scratch_directory)?;
            let log = Log::create(home.path())?;
            let mut command = create_guarded_command(&launch.program);
            command.args(&launch.arguments).current_dir(working_directory);
            command.env_clear().envs(list_inherited_variables());
            command.stdin(Stdio::piped()).stdout(log.create_writer()?).stderr(log.create_writer()?);
            if let Some(user_home) = std::env::home_dir() {
                if std::env::var_os("XAUTHORITY").is_none() {
                    command.env("XAUTHORITY", user_home.join(".Xauthority"));
                }
                if launch.sees_user_files {
                    link_user_files(&user_home, home.path())?;
                }
            }
            command.envs(["XDG_DATA_HOME", "APPDATA"].map(|name| (name, home.path().join(SAVES_DIRECTORY))));
            command.envs(["HOME", "XDG_CONFIG_HOME"].map(|name| (name, home.path())));
            command.env("XDG_CACHE_HOME", scratch_directory);
            Ok(Self { child: command.envs(launch.variables.iter().cloned()).spawn()?, log, home })
        };
        spawn().map_err(|error: std::io::Error| Problem::io("start", &launch.program, &error))
    }

    /// `None` if it is still running after `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> Option<ExitStatus> {
        let start_time = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if start_time.elapsed() < timeout => std::thread::sleep(POLL_INTERVAL),
                status => return status.ok().flatten(),
            }
        }
    }

    /// Deletes what the game saved: every file, and every directory more than `kept_depth` levels down.
    pub fn delete_saves(&self, kept_depth: usize) {
        let saves = walkdir::WalkDir::new(self.home.path().join(SAVES_DIRECTORY)).contents_first(true);
        // What cannot be deleted and affects play is caught when the worker is verified.
        for entry in saves.into_iter().flatten() {
            if !entry.file_type().is_dir() {
                _ = std::fs::remove_file(entry.path());
            } else if entry.depth() > kept_depth {
                _ = std::fs::remove_dir(entry.path());
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
