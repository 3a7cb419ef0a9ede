//! `tinker play`

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use tinker_engine::mechanic::figure;
use tinker_engine::playtest::Pool;
use tinker_engine::project::{MAX_BUDGET, Task};
use tinker_engine::run::{self, Scored};
use tinker_engine::{Problem, Result};

use super::mechanic::read_mechanic;
use super::output::{Output, progress_bar, table};
use super::{ProjectArg, Threads};

#[derive(Args)]
pub(super) struct Play {
    #[command(flatten)]
    project: ProjectArg,
    /// The experiment whose players and objective to use
    experiment: String,
    /// A mechanic file, the name of one in the project, or a candidate's id [default: the plain game]
    #[arg(long, value_name = "FILE")]
    mechanic: Option<PathBuf>,
    /// The seeds from A up to, but not including, B
    #[arg(long, value_name = "A..B", default_value = "0..20", value_parser = parse_seeds)]
    seeds: Range<u64>,
    #[command(flatten)]
    threads: Threads,
}

fn parse_seeds(text: &str) -> Result<Range<u64>, String> {
    let number = |text: &str| text.trim().parse::<u64>().map_err(|_| "write two whole numbers, like 0..20".to_owned());
    let seeds = match (text.split_once("..="), text.split_once("..")) {
        (Some((first, last)), _) => number(first)?..number(last)?.saturating_add(1),
        (_, Some((first, end))) => number(first)?..number(end)?,
        _ => number(text)?..number(text)?.saturating_add(1),
    };
    match seeds.end.saturating_sub(seeds.start) {
        0 => Err(format!(
            "that is no seeds: the end is left out, so one seed is {0}..{1}",
            seeds.start,
            seeds.start.saturating_add(1)
        )),
        count if count > MAX_BUDGET => Err(format!("the limit is {MAX_BUDGET} seeds")),
        _ => Ok(seeds),
    }
}

impl Play {
    pub fn execute(self) -> Result<Output> {
        let project = self.project.load()?;
        let experiment = project.experiment(&self.experiment)?;
        if matches!(experiment.task, Task::Enemies(_) | Task::Levels(_)) {
            let problem = Problem::new(format!("`{}` has no players to score a mechanic with", experiment.name));
            return Err(problem.help("use `tinker run`, or `tinker gate` for one level"));
        }
        let mechanic = self.mechanic.as_ref().map_or(Ok(Ok(Arc::default())), |path| read_mechanic(path, &project))?;
        let played = match &mechanic {
            Ok(mechanic) => {
                let bar = progress_bar((self.seeds.end - self.seeds.start) * experiment.protocol.playouts_per_trial());
                let pool = Pool::new(project.game(), self.threads.count())?;
                run::play(experiment, mechanic, self.seeds.clone(), &pool, &mut |playouts| bar.set_position(playouts))?
            }
            Err(problem) => Scored { fault: Some(problem.clone()), ..Scored::default() },
        };
        let is_enabled = mechanic.as_ref().is_ok_and(|mechanic| experiment.protocol.enabled.contains(mechanic));
        let summary =
            mechanic.ok().filter(|_| self.mechanic.is_some()).map(|mechanic| mechanic.describe(&project.scope));
        let text = match (&played.fault, played.score) {
            (Some(fault), _) => format!("The mechanic has a fault.\n{}", fault.render(false)),
            (None, score) => {
                let rows = played.metrics.iter().flat_map(|(player, metrics)| {
                    metrics.iter().map(move |(name, mean)| [player.to_string(), name.to_string(), figure(*mean)])
                });
                let (about, objective) =
                    (summary.as_deref().unwrap_or("The plain game."), experiment.objective.describe());
                let targets: String = played.targets.iter().map(|target| format!("{target}.\n")).collect();
                let score = format!(
                    "{targets}{} {} ({objective}), from {} playouts and {} ticks.",
                    experiment.objective.get_score_label(),
                    figure(score.unwrap_or_default()),
                    played.playouts,
                    played.ticks
                );
                let note = if is_enabled { " It is already part of the plain game." } else { "" };
                let verdict = if played.breaks_requirement { " It breaks a requirement." } else { "" };
                format!("{about}{note}\n{}\n{score}{verdict}", table(["Player", "Metric", "Mean"], &[2], rows))
            }
        };
        let fault = played.fault.as_ref().map(ToString::to_string);
        let warnings = project.list_warnings();
        let text = warnings.iter().fold(text, |text, warning| format!("{text}\nwarning: {warning}"));
        Ok(Output::done(
            text,
            json!({ "score": played.score, "targets": played.targets, "breaks_requirement": played.breaks_requirement, "ticks": played.ticks, "fault": fault, "playouts": played.playouts, "summary": summary, "metrics": played.metrics, "warnings": warnings }),
        ))
    }
}
