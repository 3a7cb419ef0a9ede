//! Scores one mechanic, or the plain game, on chosen seeds.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::mechanic::{Mechanic, Name};
use crate::playtest::{Control, Interrupt, Pool, Scorer, Target, Trial};
use crate::project::Experiment;
use crate::{Problem, Result};

/// Trials are played this many at a time, so that only the metrics which an aggregate needs are kept.
const CHUNK: u64 = 512;

/// What [`play`] measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scored {
    /// Over all the seeds. Nothing if there was a fault.
    pub score: Option<f64>,
    pub targets: Vec<Target>,
    /// Whether these seeds fail a requirement of the objective.
    pub breaks_requirement: bool,
    pub ticks: u64,
    pub playouts: u64,
    pub fault: Option<Problem>,
    /// The mean of each metric, by player.
    pub metrics: IndexMap<Name, IndexMap<Name, f64>>,
}

/// Plays no other mechanic and no baseline. A fault ends it early. `progress` gets the playouts so far.
pub fn play(
    experiment: &Experiment,
    mechanic: &Arc<Mechanic>,
    seeds: Range<u64>,
    pool: &Pool,
    progress: &mut dyn FnMut(u64),
) -> Result<Scored, Interrupt> {
    let (protocol, control) = (&experiment.protocol, Control::default());
    let scorer = Scorer::new(&experiment.objective, protocol)?;
    let (mut played, mut total, mut next) = (Scored::default(), 0.0, seeds.start);
    let count = seeds.end.saturating_sub(seeds.start) as f64;
    let mut sample = scorer.create_sample(&[] as &[Trial]);
    let needs_sample = !scorer.is_mean_of_trials() || !experiment.objective.requires.is_empty();
    while next < seeds.end {
        // One trial comes first, so that a faulty mechanic is reported at once.
        let chunk = next..next.saturating_add(if next == seeds.start { 1 } else { CHUNK }).min(seeds.end);
        next = chunk.end;
        let requests: Vec<_> = chunk.clone().flat_map(|seed| protocol.requests(mechanic, seed)).collect();
        let mut outcomes = pool.play(&requests, &control)?.into_iter();
        for seed in chunk {
            let trial = Trial(outcomes.by_ref().take(protocol.playouts_per_trial() as usize).collect());
            played.ticks += trial.0.iter().map(|outcome| u64::from(outcome.ticks)).sum::<u64>();
            played.playouts += trial.0.len() as u64;
            if let Some(fault) = trial.fault() {
                // If the plain game breaks on this seed too, the game is at fault.
                let plain = Trial(pool.play(&protocol.requests(&Arc::default(), seed).collect::<Vec<_>>(), &control)?);
                return match plain.fault() {
                    Some(own) => Err(own.clone().into()),
                    None => Ok(Scored { fault: Some(fault.clone()), metrics: IndexMap::new(), ..played }),
                };
            }
            if needs_sample {
                scorer.add_trial(&mut sample, &trial);
            } else {
                total += scorer.score(&trial)?;
            }
            for ((player, _), outcomes) in protocol.players.iter().zip(trial.0.chunks(protocol.playouts as usize)) {
                let sums = played.metrics.entry(player.clone()).or_default();
                outcomes
                    .iter()
                    .flat_map(|outcome| outcome.metrics.iter())
                    .for_each(|(name, value)| *sums.entry(name.clone()).or_default() += value);
            }
        }
        progress(played.playouts);
    }
    played
        .metrics
        .values_mut()
        .flat_map(IndexMap::values_mut)
        .for_each(|sum| *sum /= count * f64::from(protocol.playouts));
    let score = if needs_sample { scorer.score_sample(&sample)? } else { total / count };
    Ok(Scored {
        score: Some(score),
        targets: scorer.measure_targets(&sample),
        breaks_requirement: !scorer.allows(&sample),
        ..played
    })
}
