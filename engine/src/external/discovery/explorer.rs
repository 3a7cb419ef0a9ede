//! Plays the experiments of discovery on all cores.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use serde_json::json;

use super::paths::PathTable;
use super::trace::Trace;
use super::{DiscoveryProgress, DiscoveryStage};
use crate::external::adapters::WorkerMode;
use crate::external::isolation::{IsolatedRunner, JobResult, digest_reply};
use crate::external::job::Job;
use crate::external::log::get_error_key;
use crate::external::protocol::{InputRow, InputTimeline, Nudge};
use crate::external::{ExternalSource, Setup};
use crate::game::{Game, Outcome, Player, Request, Scenario};
use crate::mechanic::Language;
use crate::playtest::{Control, Interrupt};
use crate::{Problem, Result};

const MAX_WORKER_COUNT: usize = 8;
const MAX_KNOWN_ERRORS: usize = 20;
/// The preview shows the game this long after play begins.
const PREVIEW_SECS: f64 = 4.0;

/// One playout of discovery.
#[derive(Clone)]
pub(super) struct Probe {
    /// In place of the setup's menu.
    pub menu: Option<InputTimeline>,
    pub player: Arc<Player>,
    /// Raw keys, in place of `player`.
    pub rows: Option<Vec<InputRow>>,
    pub seed: u64,
    pub tick_count: u32,
    pub snapshot_ticks: Vec<u32>,
    pub nudges: Vec<Nudge>,
    pub follows_scenes: bool,
}

impl Probe {
    /// Nothing is pressed, and it ends at the last of `snapshot_ticks`.
    pub fn new(snapshot_ticks: &[u32]) -> Self {
        Self {
            menu: None,
            player: Player::Person.into(),
            rows: None,
            seed: 0,
            tick_count: snapshot_ticks.last().copied().unwrap_or(0),
            snapshot_ticks: snapshot_ticks.into(),
            nudges: vec![],
            follows_scenes: false,
        }
    }
}

pub(super) struct Explorer<'a> {
    pub source: ExternalSource,
    pub paths: PathTable,
    /// The errors that the unchanged game raised, as `known_errors` lists them.
    pub known_errors: BTreeSet<String>,
    /// The time that one worker took for a playout of the last batch.
    pub secs_per_playout: f64,
    runners: Vec<Option<IsolatedRunner>>,
    control: &'a Control,
    report: &'a (dyn Fn(DiscoveryProgress) + Sync),
    stage: DiscoveryStage,
    stage_playouts: u64,
    expected_playouts: u64,
}

impl<'a> Explorer<'a> {
    pub fn new(
        mut source: ExternalSource,
        control: &'a Control,
        report: &'a (dyn Fn(DiscoveryProgress) + Sync),
    ) -> Self {
        source.tolerates_errors = true;
        let worker_count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKER_COUNT);
        Self {
            source,
            paths: PathTable::default(),
            known_errors: BTreeSet::new(),
            secs_per_playout: 0.0,
            runners: (0..worker_count).map(|_| None).collect(),
            control,
            report,
            stage: DiscoveryStage::Menu,
            stage_playouts: 0,
            expected_playouts: 1,
        }
    }

    pub fn get_language(&self) -> Language {
        self.source.program.get_language().unwrap_or(Language::Lua)
    }

    pub fn get_worker_count(&self) -> usize {
        self.runners.len()
    }

    pub fn count_ticks(&self, seconds: f64) -> u32 {
        self.source.setup.count_ticks(seconds)
    }

    /// `expected_playouts` only paces the progress bar.
    pub fn begin_stage(&mut self, stage: DiscoveryStage, expected_playouts: u64) {
        self.stage = stage;
        self.stage_playouts = 0;
        self.expected_playouts = expected_playouts.max(1);
        self.report_progress(None);
    }

    fn report_progress(&self, preview: Option<crate::game::Frame>) {
        let share = (self.stage_playouts as f64 / self.expected_playouts as f64).min(1.0);
        (self.report)(DiscoveryProgress {
            stage: self.stage,
            fraction: self.stage.get_overall_fraction(share),
            preview,
        });
    }

    /// Workers take one setup each, so they are started again.
    pub fn change_setup(&mut self, change: impl FnOnce(&mut Setup)) {
        change(&mut self.source.setup);
        self.source.isolation = self.source.isolation.derive().into();
        self.runners.fill_with(|| None);
    }

    fn create_job(&self, probe: &Probe) -> Result<Job> {
        let setup = &self.source.setup;
        let scenario = Scenario::lasting(f64::from(probe.tick_count) / setup.tick_rate);
        let request = Request::new(&Arc::default(), probe.player.clone(), probe.seed, scenario);
        let mut job = self.source.create_job(&request, self.get_language())?;
        if let Some(menu) = &probe.menu {
            job.message["menu"] = json!(menu);
            job.duration_secs += f64::from(menu.ticks) / setup.tick_rate;
        }
        if let Some(rows) = &probe.rows {
            job.message["player"] = json!({ "rows": rows });
        }
        if !probe.snapshot_ticks.is_empty() {
            job.message["snapshot_ticks"] = json!(probe.snapshot_ticks);
        }
        if !probe.nudges.is_empty() {
            job.message["nudges"] = json!(probe.nudges);
        }
        job.message["follows_scenes"] = probe.follows_scenes.into();
        Ok(job)
    }

    fn run_jobs(&mut self, jobs: &[Job]) -> Result<Vec<JobResult>, Interrupt> {
        let (next_index, source, control) = (AtomicUsize::new(0), &self.source, self.control);
        let run_share = |runner: &mut Option<IsolatedRunner>| {
            let runner = match runner {
                Some(runner) => runner,
                empty => empty.insert(IsolatedRunner::start(source.clone(), WorkerMode::Search)?),
            };
            let (mut indices, start_time) = (vec![], Instant::now());
            let results = runner.run_batch(&mut std::iter::from_fn(|| {
                control.proceed().ok()?;
                let index = next_index.fetch_add(1, Ordering::SeqCst);
                jobs.get(index).inspect(|_| indices.push(index)).cloned()
            }))?;
            Ok((indices.into_iter().zip(results).collect::<Vec<_>>(), start_time.elapsed().as_secs_f64()))
        };
        let shares: Result<Vec<_>> = std::thread::scope(|scope| {
            let runners = self.runners.iter_mut().take(jobs.len());
            let threads: Vec<_> = runners.map(|runner| scope.spawn(|| run_share(runner))).collect();
            let join = |thread: std::thread::ScopedJoinHandle<_>| {
                thread.join().unwrap_or_else(|panic| Err(Problem::of_panic("discovery", &*panic)))
            };
            threads.into_iter().map(join).collect()
        });
        control.proceed()?;
        let (shares, durations): (Vec<_>, Vec<f64>) = shares?.into_iter().unzip();
        self.secs_per_playout = durations.iter().sum::<f64>() / jobs.len().max(1) as f64;
        self.stage_playouts += jobs.len() as u64;
        self.report_progress(None);
        let mut results: Vec<(usize, JobResult)> = shares.into_iter().flatten().collect();
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Menus that are only being tried may raise errors that play never does.
    fn note_errors(&mut self, results: &[JobResult]) {
        if matches!(self.stage, DiscoveryStage::Menu | DiscoveryStage::Controls) {
            return;
        }
        for error in results.iter().flatten().flat_map(|reply| &reply.tolerated_errors) {
            if self.known_errors.len() < MAX_KNOWN_ERRORS {
                self.known_errors.insert(get_error_key(error));
            }
        }
    }

    /// A probe that fails gives a trace with no samples, and its fault.
    pub fn observe(&mut self, probes: &[Probe]) -> Result<Vec<Trace>, Interrupt> {
        let jobs = probes.iter().map(|probe| self.create_job(probe)).collect::<Result<Vec<_>>>()?;
        let results = self.run_jobs(&jobs)?;
        self.note_errors(&results);
        let convert = |result: JobResult| {
            let reply = result.unwrap_or_else(|problem| {
                let mut reply = crate::external::worker::Reply::default();
                reply.outcome.fault = Some(problem.message);
                reply
            });
            let has_error = reply.outcome.fault.is_some() || !reply.tolerated_errors.is_empty();
            let mut trace = Trace::build(&mut self.paths, reply.snapshots, reply.outcome);
            trace.has_error = has_error;
            trace
        };
        Ok(results.into_iter().map(convert).collect())
    }

    pub fn play(&mut self, requests: &[Request]) -> Result<Vec<Outcome>, Interrupt> {
        let jobs = requests
            .iter()
            .map(|request| self.source.create_job(request, self.get_language()))
            .collect::<Result<Vec<_>>>()?;
        let results = self.run_jobs(&jobs)?;
        self.note_errors(&results);
        Ok(requests
            .iter()
            .zip(&results)
            .map(|(request, result)| self.source.convert_to_outcome(request, result))
            .collect())
    }

    /// Like [`Self::play`], for probes that may change the game.
    pub fn play_probes(&mut self, probes: &[Probe]) -> Result<Vec<Outcome>, Interrupt> {
        let jobs = probes.iter().map(|probe| self.create_job(probe)).collect::<Result<Vec<_>>>()?;
        let results = self.run_jobs(&jobs)?;
        let convert = |(probe, result): (&Probe, &JobResult)| {
            let scenario = Scenario::lasting(f64::from(probe.tick_count) / self.source.setup.tick_rate);
            self.source
                .convert_to_outcome(&Request::new(&Arc::default(), probe.player.clone(), probe.seed, scenario), result)
        };
        Ok(probes.iter().zip(&results).map(convert).collect())
    }

    /// Whether two fresh processes play `request` alike.
    pub fn check_repeatability(&self, request: &Request) -> Result<bool> {
        let job = self.source.create_job(request, self.get_language())?;
        let play = || {
            let result =
                IsolatedRunner::start(self.source.clone(), WorkerMode::Search)?.run_in_fresh_process(&job, None)?;
            Ok::<_, Problem>(result.ok().as_ref().map(digest_reply))
        };
        let (first, second) = rayon::join(play, play);
        Ok(first? == second?)
    }

    /// Reports a picture of `player` in play, if the game can draw here.
    pub fn report_preview(&self, player: Arc<Player>) {
        let request = Request::new(&Arc::default(), player, 0, Scenario::lasting(PREVIEW_SECS));
        let Ok(mut game) = crate::external::game::ExternalGame::open(self.source.clone()) else { return };
        let mut frames = game.replay(&request, self.count_ticks(0.5)).frames;
        // The last frame of a lost playout shows the ending.
        if frames.len() > 1 {
            frames.pop();
        }
        if let Some(frame) = frames.pop() {
            self.report_progress(Some(frame));
        }
    }
}
