//! An external game as a [`Game`].

use base64::Engine as _;

use super::ExternalSource;
use super::adapters::WorkerMode;
use super::isolation::{IsolatedRunner, JobResult};
use super::job::Job;
use super::protocol::FrameMessage;
use crate::Result;
use crate::game::{Frame, Game, Outcome, Picture, Replay, Request};
use crate::sims::MAX_PRINTED_LINES;

const MAX_PICTURES_PER_SECOND: f64 = 20.0;
const MAX_PICTURE_COUNT: u32 = 600;

pub(super) struct ExternalGame {
    pub runner: IsolatedRunner,
    /// For an engine that draws replays in another program. It starts when it is first needed.
    replay_runner: Option<IsolatedRunner>,
}

impl ExternalGame {
    pub fn open(source: ExternalSource) -> Result<Self> {
        Ok(Self { runner: IsolatedRunner::start(source, WorkerMode::Search)?, replay_runner: None })
    }

    /// Plays one request, as `adapt` changes its job. Any failure is the result.
    fn run_request(&mut self, request: &Request, adapt: impl FnOnce(&mut Job)) -> JobResult {
        let source = &self.runner.source;
        let mut job = source.create_job(request, self.runner.language)?;
        adapt(&mut job);
        let runner = match &mut self.replay_runner {
            _ if !source.program.get_adapter().needs_window(job.mode) => &mut self.runner,
            Some(runner) => runner,
            empty => empty.insert(IsolatedRunner::start(source.clone(), job.mode)?),
        };
        runner.run_batch(&mut std::iter::once(job))?.remove(0)
    }
}

pub(super) fn decode_frame(message: &FrameMessage) -> Option<Frame> {
    let zlib = base64::prelude::BASE64_STANDARD.decode(&message.pixels).ok()?;
    Some(Frame::of_picture(message.tick, Picture { size: [message.width, message.height], zlib }))
}

impl Game for ExternalGame {
    fn play(&mut self, request: &Request) -> Outcome {
        self.play_aloud(request).0
    }

    fn play_batch(&mut self, requests: &mut dyn Iterator<Item = &Request>) -> Result<Vec<Outcome>> {
        let (source, language) = (self.runner.source.clone(), self.runner.language);
        let mut taken = vec![];
        let mut jobs = requests.filter_map(|request| {
            let job = source.create_job(request, language);
            taken.push((request, job.as_ref().err().cloned()));
            job.ok()
        });
        let mut results = self.runner.run_batch(&mut jobs)?.into_iter();
        let convert = |(request, problem): (&Request, Option<_>)| {
            Some(source.convert_to_outcome(request, &problem.map(Err).or_else(|| results.next())?))
        };
        Ok(taken.into_iter().filter_map(convert).collect())
    }

    fn play_aloud(&mut self, request: &Request) -> (Outcome, Vec<String>) {
        let result = self.run_request(request, |_| {});
        let printed = result.iter().flat_map(|reply| reply.printed.lines()).take(MAX_PRINTED_LINES);
        (self.runner.source.convert_to_outcome(request, &result), printed.map(str::to_owned).collect())
    }

    fn replay(&mut self, request: &Request, stride: u32) -> Replay {
        let setup = &self.runner.source.setup;
        let step_secs = 1.0 / setup.tick_rate;
        let stride = stride
            .max(setup.count_ticks(1.0 / MAX_PICTURES_PER_SECOND))
            .max(setup.count_ticks(request.scenario.seconds) / MAX_PICTURE_COUNT)
            .max(1);
        let result = self.run_request(request, |job| {
            job.mode = WorkerMode::Replay;
            job.message["stride"] = stride.into();
        });
        let outcome = self.runner.source.convert_to_outcome(request, &result);
        let reply = result.unwrap_or_default();
        Replay {
            frames: reply.frames.iter().filter_map(decode_frame).collect(),
            firings: reply.outcome.firings,
            step_secs,
            outcome,
        }
    }

    fn perform(&mut self, request: &Request, goes_on: &dyn Fn() -> bool) -> Result<()> {
        self.runner.source.play_live(request, false, goes_on).map(drop)
    }
}
