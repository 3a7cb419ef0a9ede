//! Computes a playout's metrics from what an adapter sampled.

use std::collections::BTreeSet;

use super::ExternalSource;
use super::isolation::JobResult;
use super::protocol::{Ending, OutcomeMessage};
use crate::Problem;
use crate::game::{Metrics, Outcome, Request, Signs};

/// The metrics that every playout has, beside the game's fields and its hooks' counts.
pub(super) const BUILT_IN: [&str; 7] = ["survival", "seconds", "won", "lost", "coverage", "distance", "entities"];
/// The coverage grid has this many cells on a side.
const GRID_SIZE: f64 = 5.0;
/// An avatar may be this share of the window outside it and still be in the arena.
const ARENA_MARGIN: f64 = 0.05;

impl ExternalSource {
    pub(super) fn convert_to_outcome(&self, request: &Request, result: &JobResult) -> Outcome {
        let create_fault = |fault, ticks| Outcome { fault: Some(fault), ticks, ..Outcome::default() };
        let (setup, sent) = match result {
            Ok(reply) => (&self.setup, &reply.outcome),
            Err(problem) => return create_fault(problem.clone(), 0),
        };
        if let Some(fault) = &sent.fault {
            return create_fault(self.locate_error(fault), sent.ticks);
        }
        if sent.fields.len() != setup.fields.len() || sent.fired.len() != setup.hooks.len() {
            let message =
                "the adapter must answer `play` with an `outcome` that has a number for each field and each hook";
            return create_fault(Problem::new(message), 0);
        }
        if sent.dropped_inputs > 0 {
            let problem = Problem::new(format!("{} key presses did not reach the game", sent.dropped_inputs));
            return create_fault(problem.help("this version of the engine is not supported"), sent.ticks);
        }
        let (seconds, has_won) = (f64::from(sent.ticks) / setup.tick_rate, sent.ending == Some(Ending::Won));
        let built_in = [
            if has_won { request.scenario.seconds } else { seconds },
            seconds,
            has_won.into(),
            (sent.ending == Some(Ending::Lost)).into(),
            sent.window.map_or(sent.coverage, |window| count_cells(&sent.track, window)),
            sent.window.map_or(sent.distance, |_| measure_distance(&sent.track)),
            sent.entities,
        ];
        let mut metrics: Metrics = BUILT_IN.into_iter().map(Into::into).zip(built_in).collect();
        for (field, value) in setup.fields.iter().zip(&sent.fields) {
            let Some(value) = value else {
                return create_fault(Problem::new(format!("`{}` became NaN or infinite", field.name)), sent.ticks);
            };
            metrics.set(&field.name, *value);
        }
        for (hook, count) in setup.hooks.iter().zip(&sent.fired) {
            metrics.set(&Metrics::fired(&hook.name), (*count).into());
        }
        let signs = Signs {
            growth: sent.growth.unwrap_or(1e12),
            spawns: sent.spawns,
            drew_random: sent.drew_random,
            escapes: count_escapes(sent),
            activity: sent.fired.iter().map(|count| f64::from(*count)).sum::<f64>() / seconds.max(0.01),
            ..Signs::default()
        };
        let trace = crate::digest(&format!("{metrics:?}{}", sent.trace));
        Outcome { metrics, ticks: sent.ticks, fault: None, signs, trace }
    }
}

/// How many cells of a grid over the `window` have a point of `track`.
fn count_cells(track: &[f64], window: [f64; 2]) -> f64 {
    let get_cell = |point: &[f64; 2]| {
        [0, 1].map(|axis| (point[axis] / window[axis] * GRID_SIZE).floor().clamp(0.0, GRID_SIZE - 1.0) as u8)
    };
    track.as_chunks().0.iter().map(get_cell).collect::<BTreeSet<_>>().len() as f64
}

fn measure_distance(track: &[f64]) -> f64 {
    let points: &[[f64; 2]] = track.as_chunks().0;
    points
        .windows(2)
        .map(|pair| libm::hypot(pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]))
        .fold(0.0, |sum, step| sum + step)
}

/// The samples at which the avatar was outside both the window and the box around all other entities. The latter
/// allows for worlds that scroll. It is 0 unless that was so for over half of the playout.
fn count_escapes(outcome: &OutcomeMessage) -> u32 {
    let Some(window) = outcome.window else { return 0 };
    let is_outside = |sample: &&[f64; 6]| {
        (0..2).any(|axis| {
            let margin = window[axis] * ARENA_MARGIN;
            !(sample[2 + axis].min(0.0) - margin..=sample[4 + axis].max(window[axis]) + margin).contains(&sample[axis])
        })
    };
    let samples = outcome.extents.as_chunks().0;
    let outside_count = samples.iter().filter(is_outside).count();
    if 2 * outside_count > samples.len() { outside_count as u32 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_escapes_of(samples: &[[f64; 6]]) -> u32 {
        count_escapes(&OutcomeMessage {
            window: Some([800.0, 600.0]),
            extents: samples.concat(),
            ..OutcomeMessage::default()
        })
    }

    #[test]
    fn an_avatar_escapes_only_if_it_is_mostly_outside_both_the_window_and_the_other_entities() {
        let inside = [400.0, 300.0, 0.0, 0.0, 100.0, 100.0];
        let above = [400.0, -500.0, 0.0, 0.0, 100.0, 100.0];
        let scrolled = [5000.0, 300.0, 4800.0, 0.0, 5400.0, 600.0];
        assert_eq!(count_escapes_of(&[inside, above, above]), 2);
        assert_eq!(count_escapes_of(&[inside, inside, above]), 0);
        assert_eq!(count_escapes_of(&[scrolled; 3]), 0);
    }

    #[test]
    fn distance_and_coverage_follow_the_track() {
        let track = [0.0, 0.0, 3.0, 4.0, 3.0, 504.0];
        assert_eq!((measure_distance(&track), count_cells(&track, [800.0, 600.0])), (505.0, 2.0));
    }
}
