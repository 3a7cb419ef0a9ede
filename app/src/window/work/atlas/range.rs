//! The expressive range: how many of 1,000 levels have each mix of linearity and leniency.

use std::collections::BTreeMap;
use std::sync::Arc;

use eframe::egui::{Context, Ui, vec2};
use tinker_engine::Result;
use tinker_engine::game::track::Sprint;
use tinker_engine::mechanic::{Mechanic, Name};
use tinker_engine::playtest::{Control, Interrupt};
use tinker_engine::project::LevelTask;
use tinker_engine::propose::levels::Circuit;
use tinker_engine::propose::levels::{Character, Generator, Mix};
use tinker_engine::record::RunnerLevel;

use crate::window::task::Task;
use crate::window::work::Study;
use crate::window::work::heat_map::{HeatCell, HeatMap};
use crate::window::{theme, widgets};

const LEVELS: u64 = 1_000;
/// From 0 to 1 on each axis. Only the rows that hold a level are drawn.
const CELLS: [usize; 2] = [12, 25];
/// How many of a cell's levels a click makes.
const SHOWN: usize = 8;

#[derive(Clone, PartialEq)]
struct Question(Study, Mix, Arc<Mechanic>);

struct Survey {
    /// The seeds in each cell.
    cells: BTreeMap<[usize; 2], Vec<u64>>,
    sample: Arc<[Sprint]>,
    /// The chunks that are left out, which no budget changes.
    barred: (Question, Vec<Name>),
}

#[derive(Default)]
pub struct Range {
    asked: Option<Question>,
    work: Task<Result<Survey>>,
    survey: Option<Result<Survey>>,
}

fn cell_of(linearity: f64, leniency: f64) -> [usize; 2] {
    [(linearity, CELLS[0]), (leniency, CELLS[1])].map(|(share, cells)| ((share * cells as f64) as usize).min(cells - 1))
}

fn survey(
    task: &LevelTask,
    asked: &Question,
    known: Option<(Question, Vec<Name>)>,
    control: &Control,
) -> Result<Survey, Interrupt> {
    let Question(study, mix, mechanic) = asked;
    let of_chunks = Question(study.clone(), Mix { budgets: None, ..mix.clone() }, mechanic.clone());
    let circuit =
        Circuit { course: &task.course, mix: &of_chunks.1, protocol: &study.experiment().protocol, mechanic, control };
    let barred = match known.filter(|(question, _)| *question == of_chunks) {
        Some((_, barred)) => barred,
        None => circuit.impossible_chunks(&mut *study.project.game().open()?)?,
    };
    let (generator, mut cells) = (Generator::new(&task.course, mix, &barred)?, BTreeMap::<_, Vec<u64>>::new());
    for seed in 0..LEVELS {
        control.proceed()?;
        let Character { linearity, leniency } = Character::of(&generator.sketch(seed, task.sprints)?, &task.course)?;
        cells.entry(cell_of(linearity, leniency)).or_default().push(seed);
    }
    Ok(Survey { cells, sample: generator.sketch(0, task.sprints)?.into(), barred: (of_chunks, barred) })
}

impl Range {
    /// One survey is made at a time, so that a drag keeps getting answers.
    pub fn follow(&mut self, ctx: &Context, study: &Study, task: &LevelTask, mix: &Mix, mechanic: &Arc<Mechanic>) {
        while let Some(survey) = self.work.take() {
            self.survey = Some(survey);
        }
        let question = Question(study.clone(), mix.clone(), mechanic.clone());
        if self.asked.as_ref() != Some(&question) && !self.work.is_busy() {
            let (task, known) = (task.clone(), self.survey.iter().flatten().next().map(|survey| survey.barred.clone()));
            self.asked = Some(question.clone());
            self.work = Task::start(ctx, move |post| {
                post.send(survey(&task, &question, known, &post.control).map_err(Into::into))
            });
        }
    }

    pub fn sample(&self) -> Option<&Arc<[Sprint]>> {
        self.survey.as_ref()?.as_ref().ok().map(|survey| &survey.sample)
    }

    /// The seeds of a cell that was clicked.
    pub fn show(&self, ui: &mut Ui, selected: Option<&RunnerLevel>) -> Option<Vec<u64>> {
        let palette = theme::of(ui);
        ui.horizontal(|ui| {
            ui.label(widgets::heading("Expressive range"));
            if let Some(warning) =
                self.survey.iter().flatten().next().and_then(|survey| LevelTask::left_out(&survey.barred.1))
            {
                ui.colored_label(palette.warning, "Chunks left out").on_hover_text(warning);
            }
        });
        if let Some(Err(problem)) = &self.survey {
            widgets::problem(ui, problem);
            return None;
        }
        let cells = &self.survey.as_ref()?.as_ref().ok()?.cells;
        let rows = || cells.keys().map(|[_, row]| *row);
        let (lowest, above, most) = (rows().min()?, rows().max()? + 1, cells.values().map(Vec::len).max()?);
        let [bottom, top] = [lowest, above].map(|row| format!("{:.2}", row as f32 / CELLS[1] as f32));
        let cells = cells.iter().map(|(at @ &[column, row], seeds)| {
            let [linearity, leniency] = [0, 1].map(|axis| (at[axis] as f32 + 0.5) / CELLS[axis] as f32);
            let count = seeds.len();
            HeatCell {
                at: [column, row - lowest],
                fill: palette.control.lerp_to_gamma(palette.accent, (count as f32 / most as f32).sqrt()),
                is_selected: selected.is_some_and(|level| cell_of(level.linearity, level.leniency) == *at),
                about: format!("{count} of {LEVELS} levels, near linearity {linearity:.2} and leniency {leniency:.2}"),
                value: seeds,
            }
        });
        let map = HeatMap {
            name: "Expressive range",
            size: ui.available_size() - vec2(6.0, 4.0),
            cells: [CELLS[0], above - lowest],
            across: ["0", "linearity", "1"],
            up: [&bottom, "leniency", &top],
        };
        map.show(ui, cells).map(|seeds| seeds.iter().copied().take(SHOWN).collect())
    }
}
