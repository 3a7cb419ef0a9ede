//! What `tinker run` takes and prints when its candidates are levels.

use clap::Args;
use tinker_engine::game::grid::Cell;
use tinker_engine::mechanic::figure;
use tinker_engine::project::{Experiment, Project, Task};
use tinker_engine::propose::Method;
use tinker_engine::record::{Candidate, Content, Report, Settings, Stage, signed};
use tinker_engine::{Problem, Result};

use super::output::table;
use super::run::the_rest;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "For levels")]
pub(super) struct LevelOptions {
    /// The level to work on: a file, or the name of one in the project [default: the experiment's]
    #[arg(long, value_name = "FILE")]
    level: Option<String>,
    /// Make the best edit and sweep again, this many times in all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000))]
    steps: Option<u32>,
    /// Move this tile, such as the exit, in place of the experiment's edits
    #[arg(long = "move", value_name = "TILE")]
    moved: Vec<String>,
    /// Leave this cell alone. Columns and rows count from 0
    #[arg(long = "lock", value_name = "X,Y", value_parser = parse_cell)]
    locked: Vec<Cell>,
    /// List every edit, and not only those that gain
    #[arg(long)]
    all: bool,
}

fn parse_cell(text: &str) -> Result<Cell, &'static str> {
    let cell = |(x, y): (&str, &str)| Some(Cell::new(x.trim().parse().ok()?, y.trim().parse().ok()?));
    text.split_once(',').and_then(cell).ok_or("write a column and a row, like 3,4")
}

impl LevelOptions {
    pub fn settings(&self, project: &Project, experiment: &Experiment) -> Result<Settings> {
        let Task::Edits(task) = &experiment.task else {
            let level = self.level.clone().filter(|_| experiment.task.level().is_some());
            if *self != (Self { level: level.clone(), ..Self::default() }) {
                return Err(Problem::new(format!("`{}` does not edit levels", experiment.name)));
            }
            let level = level.map(|path| project.level_at(&path)).transpose()?.map(|file| file.text);
            return Ok(Settings { level, ..Settings::default() });
        };
        let (file, format) =
            (self.level.as_deref().map(|path| project.level_at(path)).transpose()?, project.level_format()?);
        let (level, mut edits) = (&file.as_ref().unwrap_or(&task.level).level, task.edits.clone());
        if let Some(cell) = self.locked.iter().find(|cell| level.cell(cell.x.into(), cell.y.into()).is_none()) {
            return Err(Problem::new(format!("{cell} is outside the level")).help("columns and rows count from 0"));
        }
        // The manifest's locks belong to its own level.
        edits.locked.retain(|_| *level == task.level.level);
        edits.locked.extend(&self.locked);
        if !self.moved.is_empty() {
            edits.moved = self.moved.iter().map(|name| format.legend().tile_called(name)).collect::<Result<_>>()?;
            edits.tiles.clear();
        }
        let (level, steps) = (file.map(|file| file.text), self.steps.unwrap_or(1));
        Ok(Settings { level, edits: Some(edits), steps, complete: self.all, ..Settings::default() })
    }
}

pub(super) fn describe(project: &Project, report: &Report, top: usize) -> String {
    match report.method {
        Method::Exhaustive => edits(project, report, top),
        Method::Grammar => runner_levels(project, report, top),
        _ => enemies(project, report, top),
    }
}

fn runner_levels(project: &Project, report: &Report, top: usize) -> String {
    let row = |candidate: &Candidate| {
        let metric =
            |name| candidate.basis.overall(&candidate.means, name).map_or("–".into(), |value| format!("{value:.2}"));
        let (score, summary) = (
            candidate.score.map_or("–".into(), figure),
            format!("{} ({})", candidate.summary, candidate.status(candidate.verdict)),
        );
        let summary = candidate.targets.iter().fold(summary, |text, target| format!("{text}\n{target}"));
        [candidate.id.clone(), score, metric("linearity"), metric("leniency"), metric("deaths"), summary]
    };
    let title = format!("{}, {}: {}. {}.", project.name, report.experiment, report.objective, report.outcome());
    let rows = table(
        ["Id", report.get_score_label(), "Linearity", "Leniency", "Bot deaths", "Level"],
        &[0, 1, 2, 3, 4],
        report.candidates.iter().take(top).map(row),
    );
    Vec::from_iter([title, rows].into_iter().chain(the_rest(report, top)).chain(report.reason.clone())).join("\n")
}

fn enemies(project: &Project, report: &Report, top: usize) -> String {
    let row = |candidate: &Candidate| {
        let Some(Content::Enemy(enemy)) = candidate.content.as_deref() else { return None };
        let with = format!("{:.2}", enemy.win_rate_with);
        let without = enemy.exploit.as_ref().map_or("no route".into(), |_| format!("{:.2}", enemy.win_rate_without));
        Some([candidate.id.clone(), enemy.cells.join("\n"), with, without, candidate.summary.clone()])
    };
    let mut lines = vec![format!("{}, {}: {}.", project.name, report.experiment, report.outcome())];
    if !report.candidates.is_empty() {
        lines.push(table(
            ["Id", "Shape", "Wins with", "Without", "Verdict"],
            &[0, 1, 2, 3],
            report.candidates.iter().take(top).filter_map(row),
        ));
        lines.extend(report.measures.iter().map(|measures| {
            format!(
                "W is weak, and L is lethal. Two shapes differ in {:.0}% of their cells, on average.",
                100.0 * measures.diversity
            )
        }));
    }
    lines.extend(report.measures.as_ref().and_then(|measures| measures.audit).map(|audit| {
        format!("The audit beat {} of the {} shapes that the solver called gates.", audit.beaten, audit.checked)
    }));
    lines.extend(the_rest(report, top).into_iter().chain(report.reason.clone()));
    lines.join("\n")
}

fn edits(project: &Project, report: &Report, top: usize) -> String {
    let Report { experiment, objective, baseline, candidates, tried, undecided, unsolvable, .. } = report;
    let plain = baseline.map_or("is unsolvable".into(), |score| match report.is_distance {
        true => format!("is {} from the target", figure(score)),
        false => format!("scores {}", figure(score)),
    });
    let mut lines = vec![format!("{}, {experiment}: {objective}. The level {plain}.", project.name)];
    let row = |Candidate { id, score, gain, summary, targets, .. }: &Candidate| {
        let text = targets.iter().fold(summary.clone(), |text, target| format!("{text}\n{target}"));
        [id.clone(), score.map_or("–".into(), figure), gain.map_or("–".into(), signed), text]
    };
    if !candidates.is_empty() {
        lines.push(table(
            ["Id", report.get_score_label(), "Gain", "Edit"],
            &[0, 1, 2],
            candidates.iter().take(top).map(row),
        ));
    }
    let effect = if baseline.is_some() { "gain" } else { "make it solvable" };
    lines.push(format!("{tried} edits tried. Those that {effect}: {}.", report.confirmed()));
    lines.extend(the_rest(report, top));
    for (edits, what) in
        [(unsolvable, "These leave no solution"), (undecided, "The solver gave up on these, at its memory limit")]
    {
        lines.extend((!edits.is_empty()).then(|| format!("{what}: {}.", edits.join("; "))));
    }
    lines.extend((report.stage != Stage::Done).then(|| "This run has not finished.".to_owned()));
    if let Some(best) = candidates.first().filter(|best| best.confirmed)
        && let Some(Content::Edit(edited)) = best.content.as_deref()
    {
        lines.push(format!("\nThe best. {}.\n\n{}", edited.edits.join(". "), best.code));
    }
    lines.join("\n")
}
