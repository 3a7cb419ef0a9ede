//! Keeps a run's record: its report, what it tried, and what the designer did.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::Update;
use crate::Result;
use crate::playtest::{Lab, Played};
use crate::record::{Action, Candidate, Report, RunId, Stage};
use crate::store::{Checkpoint, Store};

/// The most work that a crash can cost, beside the batch in hand. When a run is saved has no effect on its result.
const SAVE_EVERY: Duration = Duration::from_millis(200);

pub(super) struct Scribe<'a> {
    pub report: Report,
    /// How far the run had got before it was resumed.
    earlier: Report,
    store: &'a Store,
    run: RunId,
    publish: &'a mut dyn FnMut(Update),
    /// What the designer did before the run was resumed.
    recorded: VecDeque<(u32, Action)>,
    live: Option<Receiver<Action>>,
    unsaved: IndexMap<String, Candidate>,
    saved_at: Instant,
}

impl<'a> Scribe<'a> {
    pub fn new(
        store: &'a Store,
        run: RunId,
        report: Report,
        live: Option<Receiver<Action>>,
        publish: &'a mut dyn FnMut(Update),
    ) -> Result<Self> {
        let (recorded, earlier) = (store.actions(run)?.into(), store.run(run)?.report);
        Ok(Self {
            report,
            earlier,
            store,
            run,
            publish,
            recorded,
            live,
            unsaved: IndexMap::new(),
            saved_at: Instant::now(),
        })
    }

    /// The next thing to apply before this batch. New actions wait until the recorded ones have been retraced.
    pub fn next_action(&mut self, batch: u32) -> Result<Option<Action>> {
        if !self.recorded.is_empty() {
            return Ok(self.recorded.pop_front_if(|(due, _)| *due <= batch).map(|(_, action)| action));
        }
        let action = self.live.as_ref().and_then(|live| live.try_recv().ok());
        action.iter().try_for_each(|action| self.store.note_action(self.run, batch, action))?;
        Ok(action)
    }

    pub fn note(&mut self, candidate: Candidate) {
        self.unsaved.insert(candidate.id.clone(), candidate);
    }

    /// Puts `candidates` in the report.
    pub fn show(&mut self, candidates: Vec<Candidate>) {
        let changed: Vec<_> = candidates.iter().filter(|new| !self.report.candidates.contains(new)).cloned().collect();
        changed.into_iter().for_each(|candidate| self.note(candidate));
        self.report.candidates = candidates;
    }

    pub fn is_due(&self) -> bool {
        self.saved_at.elapsed() >= SAVE_EVERY
    }

    pub fn save_if_due(&mut self, lab: &mut Lab) -> Result<()> {
        if self.is_due() { self.save(lab) } else { Ok(()) }
    }

    pub fn save(&mut self, lab: &mut Lab) -> Result<()> {
        (self.report.playouts, self.report.ticks) = (lab.playouts, lab.ticks);
        self.keep(lab.take_journal())
    }

    /// A resumed run retraces its steps, and its record does not go back with it.
    pub fn furthest(&self) -> &Report {
        let reach = |report: &Report| (report.stage == Stage::Done, report.playouts, report.candidates.len());
        if reach(&self.earlier) > reach(&self.report) { &self.earlier } else { &self.report }
    }

    /// Stores the report and the new candidates, with the trials that resuming would need.
    pub fn keep(&mut self, trials: Vec<Played>) -> Result<()> {
        let candidates = std::mem::take(&mut self.unsaved).into_values().collect();
        let report = &self.furthest().clone();
        let stored = self.store.checkpoint(self.run, Checkpoint { report, trials, candidates })?;
        (self.publish)(Update { run: self.run, report, stored });
        self.saved_at = Instant::now();
        Ok(())
    }
}
