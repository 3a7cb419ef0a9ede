//! A run of the `levels` proposer: make each level a proven sprint at a time, prove it whole, and then play it.

use std::collections::HashSet;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::scribe::Scribe;
use crate::game::{Game, Player, Random, derive_seed};
use crate::mechanic::Name;
use crate::playtest::{Control, Interrupt, Pool, Scorer, stats};
use crate::project::{Experiment, LevelTask};
use crate::propose::levels::{Character, Circuit, Director, Issued};
use crate::record::{Basis, Candidate, Content, ProvenSprint, RunnerLevel, Settings, Stage, Verdict};

/// This many levels are made between two looks at the clock.
const BATCH: usize = 8;

struct Made {
    level: RunnerLevel,
    code: String,
    seconds: f64,
    times: Vec<[f64; 2]>,
}

pub(super) fn run(
    experiment: &Experiment,
    task: &LevelTask,
    settings: &Settings,
    pool: &Pool,
    control: &Control,
    scribe: &mut Scribe,
) -> Result<(), Interrupt> {
    let (mix, mechanic) = (
        settings.mix.as_ref().unwrap_or(&task.mix),
        &settings.start.clone().or(experiment.start.clone()).unwrap_or_default(),
    );
    let circuit = Circuit { course: &task.course, mix, protocol: &experiment.protocol, mechanic, control };
    let barred = pool.borrow(|game| circuit.impossible_chunks(game))??;
    scribe.report.reason = LevelTask::left_out(&barred);
    let drawn = (0..task.count as u64).map(|at| derive_seed(settings.seed, at));
    let seeds = if settings.levels.is_empty() { drawn.collect() } else { settings.levels.clone() };
    let (scorer, basis) = (
        Scorer::new(&experiment.objective, &experiment.protocol)?,
        Arc::new(Basis::of(experiment, &experiment.objective)),
    );
    let (mut found, mut times) = (vec![], vec![]);
    scribe.report.budget = seeds.len() as u64;
    for batch in seeds.chunks(BATCH.max(seeds.len() / 8)) {
        for made in pool.map(batch, |game, seed| make(game, circuit, task, &barred, *seed))? {
            times.extend(&made.times);
            found.push(candidate(made, &scorer, &basis)?);
        }
        found.sort_by(Candidate::rank);
        (scribe.report.playouts, scribe.report.tried) = (found.len() as u64, found.len() as u64);
        if scribe.is_due() {
            scribe.show(found.clone());
            scribe.keep(vec![])?;
        }
    }
    let mut seen = HashSet::new();
    found.retain(|candidate| seen.insert(candidate.id.clone()));
    scribe.show(found);
    let median = |part: usize| stats::median(&Vec::from_iter(times.iter().map(|times: &[f64; 2]| times[part])));
    (scribe.report.sprint_seconds, scribe.report.stage) = (Some([median(0), median(1)]), Stage::Done);
    Ok(())
}

/// The bot's luck steers an adaptive pace.
fn make(
    game: &mut dyn Game,
    circuit: Circuit,
    task: &LevelTask,
    barred: &[Name],
    seed: u64,
) -> Result<Made, Interrupt> {
    let (mut director, mut luck) = (Director::new(circuit, barred, seed)?, Random::seed_from_u64(seed));
    let mut issue = |_| {
        let issued = director.next(game, Some(task.bot))?;
        director.tell(luck.random_bool(libm::exp(-issued.difficulty.deaths)));
        Ok(issued)
    };
    let issued = (0..task.sprints).map(&mut issue).collect::<Result<Vec<Issued>, Interrupt>>()?;
    let track = circuit.track(issued.iter().map(|issued| issued.sprint.clone()).collect());
    let route = circuit.route(game, &track.sprints, issued.iter().map(|issued| issued.slack).min().unwrap_or(0))?;
    let played = game.play(&circuit.request(&track, Player::Route(route.clone().unwrap_or_default())));
    played.fault.map_or(Ok(()), Err)?;
    let Character { linearity, leniency } = Character::of(&track.sprints, circuit.course)?;
    let times = issued.iter().map(|issued| issued.times.map(|time| time.as_secs_f64())).collect();
    let proven =
        |Issued { sprint, difficulty, .. }| ProvenSprint { sprint, slack: difficulty.slack, deaths: difficulty.deaths };
    let level = RunnerLevel {
        sprints: issued.into_iter().map(proven).collect(),
        completable: route.is_some() && played.metrics.get("won") == Some(1.0),
        linearity,
        leniency,
        route: route.unwrap_or_default(),
        mechanic: track.mechanic.clone(),
    };
    Ok(Made { level, code: track.text(), seconds: played.metrics.get("seconds").unwrap_or_default(), times })
}

fn candidate(Made { level, code, seconds, .. }: Made, scorer: &Scorer, basis: &Arc<Basis>) -> crate::Result<Candidate> {
    let chunks = Vec::from_iter(level.sprints.iter().flat_map(|proven| &proven.sprint.chunks));
    let (size, variety) = (chunks.len(), HashSet::<&&Name>::from_iter(&chunks).len() as f64 / chunks.len() as f64);
    let slack = level.sprints.iter().map(|proven| proven.slack).min().unwrap_or(0);
    let deaths = stats::mean(&Vec::from_iter(level.sprints.iter().map(|proven| proven.deaths)));
    let means =
        vec![level.linearity, level.leniency, variety, slack.into(), deaths, level.route.0.len() as f64, seconds];
    let mut moods = Vec::from_iter(level.sprints.iter().map(|proven| &*proven.sprint.mood));
    moods.dedup();
    let more = if moods.len() > 4 { " and more" } else { "" };
    let summary = format!(
        "{} in {seconds:.0} s: {}{more}.",
        crate::counted(level.sprints.len(), "sprint"),
        moods[..moods.len().min(4)].join(", ")
    );
    let candidate = Candidate::of_level(code, summary, Verdict::Confirmed, Content::Runner(level));
    Candidate { touches: vec![candidate.id.clone()], size, ..candidate }.measured(means, scorer, basis)
}
