//! Play by a person in the game's own window, and what is recorded of it.

use std::collections::BTreeSet;

use super::ExternalSource;
use super::adapters::WorkerMode;
use super::protocol::InputRow;
use super::worker::{Reply, Worker};
use crate::game::{Cue, Flashtest, Input, Request};
use crate::{Problem, Result};

/// A flashtest keeps the pointer's position this often, and at every press.
const POINTER_INTERVAL_SECS: f64 = 0.05;

/// What a person pressed. Played on the same seed, it repeats their playout.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub(super) rows: Vec<InputRow>,
    pub(super) tick_count: u32,
    pub(super) seed: u64,
}

impl Recording {
    /// Each of `inputs` is a tick, and the keys that are down from that tick on.
    pub fn from_keys(inputs: &[(u32, &[&str])], tick_count: u32) -> Self {
        let create_row = |(tick, keys): &(u32, &[&str])| InputRow {
            tick: *tick,
            keys: keys.iter().map(|key| (*key).to_owned()).collect(),
            ..InputRow::default()
        };
        Self { rows: inputs.iter().map(create_row).collect(), tick_count, seed: 0 }
    }

    pub(super) fn list_keys(&self) -> BTreeSet<&String> {
        self.rows.iter().flat_map(|row| &row.keys).collect()
    }
}

impl ExternalSource {
    pub(super) fn play_live(
        &self,
        request: &Request,
        records: bool,
        should_continue: &dyn Fn() -> bool,
    ) -> Result<Reply> {
        let mut worker = Worker::start(self, WorkerMode::Live).map_err(|failure| failure.problem)?;
        let mut job = self.create_job(request, worker.language)?;
        job.mode = WorkerMode::Live;
        job.message["live"] = true.into();
        job.message["record"] = records.into();
        job.message["follows_scenes"] = true.into();
        let reply = worker.run_job(self, &job, should_continue).map_err(|failure| failure.problem)?;
        match &reply.outcome.fault {
            Some(fault) => Err(self.locate_error(fault)),
            None => Ok(reply),
        }
    }

    /// Lets a person play `request` until it ends, they close the game, or `should_continue` returns false.
    ///
    /// # Errors
    /// If the game cannot open a window, fails, or is not a LÖVE or Godot game, or if nothing was pressed.
    pub fn record_play(&self, request: &Request, should_continue: &dyn Fn() -> bool) -> Result<Recording> {
        if self.program.get_language().is_none() {
            return Err(Problem::new("recording needs a script, LÖVE or Godot game"));
        }
        let Reply { inputs, outcome, .. } = self.play_live(request, true, should_continue)?;
        let Some(last_tick) = inputs.last().map(|row| row.tick) else {
            return Err(
                Problem::new("nothing was pressed, so there is no recording").help("play in the game's own window")
            );
        };
        let tick_count =
            if outcome.ticks > last_tick { outcome.ticks } else { last_tick + self.setup.count_ticks(1.0) };
        Ok(Recording { rows: inputs, tick_count, seed: request.seed })
    }

    /// `recording` in terms of the manifest's controls, and the keys that it had to leave out because they are not
    /// among those.
    pub fn convert_to_flashtest(&self, recording: &Recording) -> (Flashtest, Vec<String>) {
        let (setup, step_secs) = (&self.setup, 1.0 / self.setup.tick_rate);
        let mut inputs = vec![Input::default(); recording.tick_count as usize];
        let (mut pointer_cues, mut last_pointer, mut last_keys) = (Vec::<Cue>::new(), None, &vec![]);
        let uses_pointer = setup.keys.values().any(|key| key.starts_with("mouse")) || recording.list_keys().is_empty();
        for (index, row) in recording.rows.iter().enumerate() {
            let is_down = |control: &str| setup.keys.get(control).is_some_and(|key| row.keys.contains(key));
            let get_axis = |less, more| f64::from(is_down(more)) - f64::from(is_down(less));
            let buttons = setup.list_buttons().enumerate().map(|(bit, name)| u32::from(is_down(name)) << bit).sum();
            let end = recording.rows.get(index + 1).map_or(inputs.len(), |next| inputs.len().min(next.tick as usize));
            inputs[end.min(row.tick as usize)..end].fill(Input {
                x: get_axis("left", "right"),
                y: get_axis("down", "up"),
                buttons,
            });
            let at_secs = (f64::from(row.tick) * step_secs * 1000.0).round() / 1000.0;
            let is_due = pointer_cues.last().is_none_or(|last| at_secs - last.at_secs >= POINTER_INTERVAL_SECS);
            let is_resting = end > row.tick as usize + 1;
            if uses_pointer && row.pointer != last_pointer && (is_due || is_resting || row.keys != *last_keys) {
                pointer_cues.push(Cue { at_secs, pointer: row.pointer, ..Cue::default() });
                last_pointer = row.pointer;
            }
            last_keys = &row.keys;
        }
        let mut test = Flashtest::recorded(&inputs, &self.list_buttons(), step_secs, recording.seed);
        test.cues.splice(0..0, pointer_cues);
        test.cues.sort_by(|left, right| left.at_secs.total_cmp(&right.at_secs));
        let is_unmapped = |key: &&String| !setup.keys.values().any(|known| known == *key);
        (test, recording.list_keys().into_iter().filter(is_unmapped).cloned().collect())
    }
}
