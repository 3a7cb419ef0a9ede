//! One running copy of the game, and the connection to it.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use super::ExternalSource;
use super::adapters::WorkerMode;
use super::job::Job;
use super::log::MAX_WRITTEN_BYTES;
use super::process::{POLL_INTERVAL, Process};
use super::protocol::{
    Answer, Ending, FrameMessage, Hello, InputRow, OutcomeMessage, PROTOCOL, ReflectionMessage, SnapshotMessage,
};
use crate::mechanic::Language;
use crate::{Problem, Result};

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// A worker that sends nothing for this long has hung.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);
/// A playout may take this long, plus twice as long as it would for a person.
const PLAYOUT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_LINE_BYTES: u64 = 64 << 20;

pub(super) struct Worker {
    process: Process,
    pub language: Language,
    stream: BufReader<TcpStream>,
    /// The last `install` message.
    installed: Option<serde_json::Value>,
}

/// Everything that an adapter sent for one job.
#[derive(Default)]
pub(super) struct Reply {
    pub outcome: OutcomeMessage,
    pub reflection: Option<ReflectionMessage>,
    pub frames: Vec<FrameMessage>,
    pub snapshots: Vec<SnapshotMessage>,
    pub inputs: Vec<InputRow>,
    pub printed: String,
    /// The game's errors that were not faults, each as `file:line: message`.
    pub tolerated_errors: Vec<String>,
}

/// A job that got no answer. The worker cannot go on.
pub(super) struct WorkerFailure {
    pub problem: Problem,
    /// Whether something else killed the process, so that the game is not to blame.
    pub was_killed: bool,
}

impl From<Problem> for WorkerFailure {
    fn from(problem: Problem) -> Self {
        Self { problem, was_killed: false }
    }
}

impl Worker {
    pub fn start(source: &ExternalSource, mode: WorkerMode) -> Result<Self, WorkerFailure> {
        let ExternalSource { program, staging, setup, .. } = source;
        let adapter = program.get_adapter();
        let has_display = || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
        if cfg!(target_os = "linux") && adapter.needs_window(mode) && !has_display() {
            let problem = Problem::new("the game needs a display to draw on");
            return Err(problem.help("with no desktop, start Tinker with `xvfb-run`").into());
        }
        let describe = |error: &dyn std::fmt::Display| Problem::new(format!("could not connect to the game: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(|error| describe(&error))?;
        let address = listener.set_nonblocking(true).and(listener.local_addr()).map_err(|error| describe(&error))?;
        let draw_half = || getrandom::u64().map_err(|error| describe(&error));
        let token = format!("{:016x}{:016x}", draw_half()?, draw_half()?);

        let mut launch = adapter.build_command(mode, setup, &staging.game_directory)?;
        launch.variables.extend([("TINKER_PORT", address.port().to_string()), ("TINKER_TOKEN", token.clone())]);
        let mut process = Process::start(&launch, &staging.game_directory, &staging.scratch_directory)?;
        let start_time = Instant::now();
        let (stream, hello) = loop {
            match listener.accept().ok().and_then(|(stream, _)| read_hello(stream, &token)) {
                Some(connection) => break connection,
                None if process.wait(POLL_INTERVAL).is_some() => {
                    return Err(describe_crash(&mut process, source, "the game ended before it connected"));
                }
                None if start_time.elapsed() > START_TIMEOUT => {
                    return Err(describe_crash(&mut process, source, "the game did not connect"));
                }
                None => {}
            }
        };
        if hello.protocol != PROTOCOL {
            let message = format!("the adapter speaks protocol {}, and Tinker speaks {PROTOCOL}", hello.protocol);
            return Err(Problem::new(message).into());
        }
        let language = serde_json::from_value(hello.language)
            .map_err(|error| Problem::new(format!("the adapter's `language` is wrong: {error}")))?;
        let mut worker = Self { process, language, stream, installed: None };
        worker.send(source, &setup.build_message(language))?;
        Ok(worker)
    }

    /// Plays `job`. It stops early, with what it has, once `should_continue` returns false; the worker must then be
    /// dropped.
    pub fn run_job(
        &mut self,
        source: &ExternalSource,
        job: &Job,
        should_continue: &dyn Fn() -> bool,
    ) -> Result<Reply, WorkerFailure> {
        let adapter = source.program.get_adapter();
        // What the game printed as it started belongs to its first playout.
        if self.installed.is_some() {
            self.process.log.clear();
            self.process.delete_saves(adapter.get_save_depth());
        }
        if self.installed.as_ref() != Some(&job.install) {
            self.send(source, &job.install)?;
            self.installed = Some(job.install.clone());
        }
        self.send(source, &job.message)?;
        let timeout = PLAYOUT_TIMEOUT + Duration::from_secs_f64(2.0 * job.duration_secs);
        let (deadline, mut reply) = (Instant::now() + timeout, Reply::default());
        loop {
            let answer = self.receive(source);
            // A person has closed the game's window.
            if answer.is_err()
                && job.mode == WorkerMode::Live
                && self.process.wait(Duration::ZERO).is_some_and(|status| status.success())
            {
                return Ok(reply);
            }
            match answer? {
                Answer::Tick(_) => {}
                Answer::Frame(frame) => job.keep_frame(&mut reply.frames, frame),
                Answer::Snapshot(snapshot) => reply.snapshots.push(snapshot),
                Answer::Input(row) => reply.inputs.push(row),
                Answer::Error(error) => break reply.outcome.fault = Some(error),
                Answer::Outcome(outcome) => break reply.outcome = *outcome,
                Answer::Reflection(reflection) => break reply.reflection = Some(reflection),
            }
            if !should_continue() {
                return Ok(reply);
            } else if Instant::now() > deadline {
                return Err(Problem::new(format!("the playout exceeded its timeout of {} s", timeout.as_secs())).into());
            } else if self.process.log.is_flooded() {
                let errors = adapter.parse_log_errors(&self.process.log.read_text());
                let flood = || Problem::new(format!("the game printed more than {} MiB", MAX_WRITTEN_BYTES >> 20));
                return Err(errors.first().map_or_else(flood, |error| source.locate_error(error)).into());
            }
        }
        reply.printed = self.process.log.read_text();
        let logged_errors = adapter.parse_log_errors(&reply.printed);
        reply.judge_errors(source, logged_errors);
        Ok(reply)
    }

    fn send(&mut self, source: &ExternalSource, message: &serde_json::Value) -> Result<(), WorkerFailure> {
        let written = self.stream.get_mut().write_all(format!("{message}\n").as_bytes());
        written.map_err(|_| describe_crash(&mut self.process, source, "the game crashed"))
    }

    fn receive(&mut self, source: &ExternalSource) -> Result<Answer, WorkerFailure> {
        match read_line(&mut self.stream) {
            Ok(line) if line.ends_with('\n') => serde_json::from_str(&line).map_err(|error| {
                Problem::new(format!("the adapter sent something outside the protocol: {error}")).into()
            }),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(Problem::new(format!("the game hung for {} seconds", SILENCE_TIMEOUT.as_secs())).into())
            }
            _ => Err(describe_crash(&mut self.process, source, "the game crashed")),
        }
    }
}

impl Reply {
    /// Makes the first unknown error the fault. A known error that stopped the game in play loses the playout instead.
    fn judge_errors(&mut self, source: &ExternalSource, logged_errors: Vec<String>) {
        let outcome = &mut self.outcome;
        let has_fields = outcome.ticks > 0 && outcome.fields.len() == source.setup.fields.len();
        if let Some(error) = outcome.fault.take_if(|error| has_fields && source.is_known_error(error)) {
            outcome.ending = Some(Ending::Lost);
            self.tolerated_errors.push(error);
        }
        // An error in the log says more than the adapter's report of its consequences.
        let is_fault = |error: &String| !source.is_known_error(error) || outcome.fault.is_some() && outcome.ticks == 0;
        let (faults, tolerated): (Vec<_>, Vec<_>) = logged_errors.into_iter().partition(is_fault);
        self.tolerated_errors.extend(tolerated);
        if let Some(error) = faults.into_iter().next() {
            outcome.clean |= outcome.fault.is_none();
            outcome.fault = Some(error);
        }
    }

    /// Whether the worker can play again.
    pub fn leaves_worker_usable(&self) -> bool {
        !self.outcome.exits && (self.outcome.fault.is_none() || self.outcome.clean)
    }
}

fn describe_crash(process: &mut Process, source: &ExternalSource, summary: &str) -> WorkerFailure {
    let status = process.wait(Duration::from_secs(1));
    let status_text = status.map(|status| format!(" ({status})")).unwrap_or_default();
    let error = source.program.get_adapter().parse_log_errors(&process.log.read_text()).into_iter().next();
    let printed =
        error.or_else(|| process.log.read_tail()).map(|text| format!(". It printed: {text}")).unwrap_or_default();
    WorkerFailure {
        problem: Problem::new(format!("{summary}{status_text}{printed}")),
        was_killed: status.is_some_and(was_killed),
    }
}

/// SIGHUP, SIGINT, SIGKILL and SIGTERM come from outside a process.
#[cfg(unix)]
fn was_killed(status: std::process::ExitStatus) -> bool {
    matches!(std::os::unix::process::ExitStatusExt::signal(&status), Some(1 | 2 | 9 | 15))
}

#[cfg(not(unix))]
fn was_killed(_status: std::process::ExitStatus) -> bool {
    false
}

/// `None` for a connection that does not know the token.
fn read_hello(stream: TcpStream, token: &str) -> Option<(BufReader<TcpStream>, Hello)> {
    stream.set_nonblocking(false).and(stream.set_nodelay(true)).ok()?;
    stream.set_read_timeout(Some(SILENCE_TIMEOUT)).and(stream.set_write_timeout(Some(SILENCE_TIMEOUT))).ok()?;
    let mut stream = BufReader::new(stream);
    let hello: Hello = serde_json::from_str(&read_line(&mut stream).ok()?).ok()?;
    (hello.token == token).then_some((stream, hello))
}

fn read_line(stream: &mut BufReader<TcpStream>) -> std::io::Result<String> {
    let mut line = vec![];
    stream.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy_owned(line))
}
