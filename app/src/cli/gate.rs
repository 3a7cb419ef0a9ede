//! `tinker gate`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tinker_engine::playtest::Control;
use tinker_engine::playtest::gate::{AUDIT_ATTEMPTS, Ruling, Side, Trialist};
use tinker_engine::project::Task;
use tinker_engine::{Problem, Result};

use super::ProjectArg;
use super::mechanic::read_mechanic;
use super::output::Output;

#[derive(Args)]
pub(super) struct Gate {
    #[command(flatten)]
    project: ProjectArg,
    /// An experiment that proposes enemies, for its two players
    experiment: String,
    /// An arena with an enemy in it, or any whole level [default: the experiment's]
    #[arg(long, value_name = "FILE")]
    level: Option<String>,
    /// A mechanic file or a candidate's id, in place of the experiment's ability
    #[arg(long, value_name = "FILE")]
    ability: Option<PathBuf>,
}

impl Gate {
    pub fn execute(self) -> Result<Output> {
        let project = self.project.load()?;
        let experiment = project.experiment(&self.experiment)?;
        let Task::Enemies(task) = &experiment.task else {
            return Err(Problem::new(format!("`{}` does not propose enemies", experiment.name)));
        };
        let (file, mut rivals) =
            (self.level.map_or(Ok(task.level.clone()), |path| project.level_at(&path))?, task.rivals.clone());
        rivals.ability = self.ability.map_or(Ok(rivals.ability), |path| read_mechanic(&path, &project)?)?;
        let (game, control) = (&mut *project.game().open()?, &Control::default());
        let trialist = Trialist { protocol: &experiment.protocol, rivals: &rivals, level: file.text.into(), control };
        let mut finding = trialist.glance(game)?;
        trialist.search_finely(game, &mut finding)?;
        trialist.audit(game, &mut finding)?;
        let [able, lesser] = [Side::Able, Side::Lesser].map(|side| trialist.reach(game, side, &file.level));
        let (able, lesser) = (able?, lesser?);
        let letters = trialist
            .level
            .lines()
            .rev()
            .take(file.level.height.into())
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .flat_map(str::chars);
        let marked = Vec::from_iter(file.level.cells().zip(letters).map(|(cell, letter)| match letter {
            '.' if lesser.has(cell) => ':',
            '.' if able.has(cell) => '+',
            other => other,
        }));
        let reach = Vec::from_iter(marked.chunks(file.level.width.into()).map(String::from_iter));
        let (is_gate, summary) = (finding.ruling() == Ruling::Gate, task.describe(&finding));
        let audit = format!(" It held against a search tick by tick, and {AUDIT_ATTEMPTS} attempts.");
        let text = format!(
            "{summary}{}\n\n{}\n\n: {} gets here   + only the ability does",
            if is_gate { &audit } else { "" },
            reach.join("\n"),
            task.lesser_name()
        );
        Ok(Output::done(
            text,
            json!({
                "is_gate": is_gate, "summary": summary, "slack": finding.timings[0].as_ref().map(|timing| timing.slack),
                "win_rate_with": finding.win_rate(Side::Able), "win_rate_without": finding.win_rate(Side::Lesser),
                "route": finding.route(Side::Able), "exploit": finding.route(Side::Lesser), "reach": reach,
            }),
        ))
    }
}
