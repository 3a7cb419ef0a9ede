//! Keeps each playout's result independent of what its worker played before, and of workers that die.
//!
//! A worker's first playout is of the unchanged game, in a fresh process. That *canary* is played again after each
//! batch. If it differs, or if two playouts of one seed load with different fields, the batch is discarded and every
//! later playout gets a process of its own.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::ExternalSource;
use super::adapters::WorkerMode;
use super::job::Job;
use super::protocol::OutcomeMessage;
use super::worker::{Reply, Worker, WorkerFailure};
use crate::mechanic::Language;
use crate::{Problem, Result};

/// How often a job is tried while its processes are being killed from outside.
const MAX_ATTEMPTS: u32 = 4;
const MAX_REMEMBERED_SEEDS: usize = 100_000;

/// What all the workers of one game share.
#[derive(Default)]
pub(super) struct IsolationState {
    /// Whether reusing a worker has changed a result.
    has_leak: AtomicBool,
    /// Whether the game does not repeat, so that a reused worker cannot be verified.
    is_unverifiable: AtomicBool,
    /// Playouts that failed in one process and succeeded in another.
    retry_count: AtomicU32,
    /// A digest of the fields as the game loads, by the game's seed.
    initial_states: Mutex<FxHashMap<u64, u64>>,
}

impl IsolationState {
    /// A state for the same game with other fields.
    pub fn derive(&self) -> Self {
        let derived = Self::default();
        derived.has_leak.store(self.has_leak(), Ordering::SeqCst);
        derived.is_unverifiable.store(self.is_unverifiable.load(Ordering::SeqCst), Ordering::SeqCst);
        derived
    }

    pub fn has_leak(&self) -> bool {
        self.has_leak.load(Ordering::SeqCst)
    }

    pub fn note_leak(&self) {
        self.has_leak.store(true, Ordering::SeqCst);
    }

    pub fn note_unverifiable(&self) {
        self.is_unverifiable.store(true, Ordering::SeqCst);
    }

    fn needs_fresh_processes(&self) -> bool {
        self.has_leak() || self.is_unverifiable.load(Ordering::SeqCst)
    }

    fn check_initial_state(&self, job: &Job, outcome: &OutcomeMessage) {
        let (Some(seed), Some(initial)) = (job.message["seeds"]["game"].as_u64(), &outcome.initial) else { return };
        let mut states = self.initial_states.lock().unwrap_or_else(PoisonError::into_inner);
        if states.len() > MAX_REMEMBERED_SEEDS {
            states.clear();
        }
        let digest = crate::digest(initial);
        if *states.entry(seed).or_insert(digest) != digest {
            self.note_leak();
        }
    }

    pub fn list_warnings(&self) -> Vec<Problem> {
        let mut warnings = vec![];
        if self.has_leak() {
            let problem = Problem::new("the game keeps state between playouts, so each gets a process of its own");
            warnings.push(problem.help("results are not affected, but playouts are slower"));
        }
        let retry_count = self.retry_count.load(Ordering::SeqCst) as usize;
        if retry_count > 0 {
            let problem = Problem::new(format!("{} crashed or was killed", crate::counted(retry_count, "worker")));
            warnings.push(problem.help("its playouts were played again, so results are not affected"));
        }
        warnings
    }
}

/// A playout that a fresh process has played, with a digest of how it went.
struct Canary {
    job: Job,
    digest: u64,
}

/// Runs jobs in one worker at a time, and returns only verified results.
pub(super) struct IsolatedRunner {
    pub source: ExternalSource,
    pub language: Language,
    mode: WorkerMode,
    worker: Option<Worker>,
    /// `None` while the worker has played nothing.
    canary: Option<Canary>,
}

/// A job's reply, or the fault that it causes in every process.
pub(super) type JobResult = Result<Reply>;

impl IsolatedRunner {
    /// # Errors
    /// If the game does not start.
    pub fn start(source: ExternalSource, mode: WorkerMode) -> Result<Self> {
        let worker = start_worker(&source, mode)?;
        Ok(Self { source, language: worker.language, mode, worker: Some(worker), canary: None })
    }

    /// Plays each of `jobs`, in order.
    ///
    /// # Errors
    /// If no worker can be started or kept alive. That is never a job's own result.
    pub fn run_batch(&mut self, jobs: &mut dyn Iterator<Item = Job>) -> Result<Vec<JobResult>> {
        let (mut results, mut unverified, mut suspects) = (vec![], vec![], vec![]);
        for job in jobs {
            if !self.can_reuse_worker() {
                results.push(self.run_in_fresh_process(&job, None)?);
                continue;
            }
            let index = results.len();
            match self.run_in_shared_worker(&job)? {
                Ok((reply, is_verified)) if reply.leaves_worker_usable() => {
                    results.push(Ok(reply));
                    if !is_verified {
                        unverified.push((index, job));
                    }
                }
                attempt => {
                    // The worker can no longer be verified, and may be the cause of this failure.
                    self.discard_worker();
                    suspects.append(&mut unverified);
                    results.push(match attempt {
                        Ok((reply, true)) if reply.outcome.fault.is_none() => Ok(reply),
                        attempt => self.run_in_fresh_process(&job, attempt.err())?,
                    });
                }
            }
        }
        if !unverified.is_empty() && !self.verify_worker() {
            suspects.append(&mut unverified);
        }
        // Each is verified on its own, so that one more dying worker cannot make this go on for ever.
        let is_single = results.len() == 1;
        for (index, job) in suspects {
            results[index] = match is_single {
                true => self.run_in_fresh_process(&job, None)?,
                false => self.run_batch(&mut std::iter::once(job))?.remove(0),
            };
        }
        Ok(results)
    }

    /// Plays `job` in a process that plays nothing else.
    ///
    /// # Errors
    /// As for [`Self::run_batch`].
    pub fn run_in_fresh_process(&mut self, job: &Job, mut failure: Option<WorkerFailure>) -> Result<JobResult> {
        for _ in 0..MAX_ATTEMPTS {
            if self.canary.is_some() {
                self.discard_worker();
            }
            let mut worker = self.worker.take().map_or_else(|| start_worker(&self.source, self.mode), Ok)?;
            match worker.run_job(&self.source, job, &|| true) {
                Ok(reply) => {
                    self.source.isolation.retry_count.fetch_add(failure.is_some().into(), Ordering::SeqCst);
                    return Ok(Ok(reply));
                }
                Err(new) if !new.was_killed && failure.as_ref().is_some_and(|old| !old.was_killed) => {
                    return Ok(Err(new.problem));
                }
                Err(new) => failure = Some(new),
            }
        }
        let cause = failure.map(|failure| failure.problem.message).unwrap_or_default();
        Err(Problem::new(format!("a playout failed {MAX_ATTEMPTS} times: {cause}"))
            .help("something is killing the game's processes. Check the memory that it uses"))
    }

    fn can_reuse_worker(&self) -> bool {
        self.source.setup.reuse_workers || !self.source.isolation.needs_fresh_processes()
    }

    fn discard_worker(&mut self) {
        self.worker = None;
        self.canary = None;
    }

    /// The reply comes with whether it needs no verification.
    fn run_in_shared_worker(&mut self, job: &Job) -> Result<Result<(Reply, bool), WorkerFailure>> {
        let source = &self.source;
        let worker = match &mut self.worker {
            Some(worker) => worker,
            empty => empty.insert(start_worker(source, self.mode)?),
        };
        let mut run = |job: &Job| {
            let reply = worker.run_job(source, job, &|| true)?;
            source.isolation.check_initial_state(job, &reply.outcome);
            Ok(reply)
        };
        if self.canary.is_none() && !source.setup.reuse_workers {
            let baseline = job.create_baseline();
            let reply = match run(&baseline) {
                Ok(reply) => reply,
                Err(failure) => return Ok(Err(failure)),
            };
            let is_job = baseline.install == job.install && baseline.message == job.message;
            self.canary = Some(Canary { job: baseline, digest: digest_reply(&reply) });
            if reply.outcome.exits {
                source.isolation.note_unverifiable();
            }
            if is_job {
                return Ok(Ok((reply, true)));
            } else if !reply.leaves_worker_usable() {
                // A game that ends its process has no second playout to verify.
                let outcome = OutcomeMessage { exits: true, ..OutcomeMessage::default() };
                return Ok(Ok((Reply { outcome, ..Reply::default() }, false)));
            }
        }
        Ok(run(job).map(|reply| (reply, source.setup.reuse_workers)))
    }

    /// Whether the worker still plays its canary as it did when it was fresh. If not, it is discarded.
    fn verify_worker(&mut self) -> bool {
        let isolation = &self.source.isolation;
        let is_verified = match (&mut self.worker, &self.canary) {
            (Some(worker), Some(canary)) if !isolation.needs_fresh_processes() => {
                match worker.run_job(&self.source, &canary.job, &|| true) {
                    Ok(reply) if digest_reply(&reply) == canary.digest => true,
                    Err(failure) if failure.was_killed => {
                        isolation.retry_count.fetch_add(1, Ordering::SeqCst);
                        false
                    }
                    _ => {
                        isolation.note_leak();
                        false
                    }
                }
            }
            _ => false,
        };
        if !is_verified {
            self.discard_worker();
        }
        is_verified
    }
}

/// Tries again if the process is killed as it starts.
fn start_worker(source: &ExternalSource, mode: WorkerMode) -> Result<Worker> {
    for _ in 1..MAX_ATTEMPTS {
        match Worker::start(source, mode) {
            Err(failure) if failure.was_killed => source.isolation.retry_count.fetch_add(1, Ordering::SeqCst),
            started => return started.map_err(|failure| failure.problem),
        };
    }
    Worker::start(source, mode).map_err(|failure| failure.problem)
}

/// Equal for two replies only if their playouts went the same way.
pub(super) fn digest_reply(reply: &Reply) -> u64 {
    let OutcomeMessage { ticks, ending, fault, fields, fired, trace, track, distance, initial, .. } = &reply.outcome;
    crate::digest(&format!("{:?}", (ticks, ending, fault, fields, fired, trace, track, distance, initial)))
}
