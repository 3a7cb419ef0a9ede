//! The experiment: running it, its objective, its scope and its settings.

mod ask;
mod objective;
mod scope;

use eframe::egui::{Button, CollapsingHeader, Context, DragValue, Grid, ProgressBar, RichText, ScrollArea, Ui, vec2};
use tinker_engine::Result;
use tinker_engine::project::MAX_BUDGET;
use tinker_engine::propose::Method;
use tinker_engine::record::{Candidate, Origin, Report, Settings, Stage};
use tinker_engine::store::StoredRun;

use super::atlas::Atlas;
use super::clerk::Order;
use super::editor::Editor;
use super::runner::{Runner, Start};
use super::{Intent, Scene, Study};
use crate::window::task::Task;
use crate::window::widgets::Following;
use crate::window::{Command, icons, theme, widgets};

pub struct Sidebar {
    pub ask: ask::AskBox,
    objective: objective::Form,
    /// The plain game, measured.
    plain: Option<Candidate>,
    measuring: Task<Result<Candidate>>,
    method: Option<Method>,
    budget: Option<u64>,
    seed: Option<u64>,
}

impl Sidebar {
    pub fn new(ctx: &Context, study: &Study) -> Self {
        let (objective, (ask, plain, measuring, method, budget, seed)) = (objective::Form::new(study), <_>::default());
        let mut sidebar = Self { ask, objective, plain, measuring, method, budget, seed };
        sidebar.adopt(ctx, study);
        sidebar
    }

    pub fn adopt(&mut self, ctx: &Context, study: &Study) {
        self.objective.adopt(study);
        self.method.take_if(|method| !study.experiment().task.methods().contains(method));
        if study.experiment().seeks_mechanics() {
            self.measuring = study.task(ctx, |bench, send| bench.preview(&<_>::default(), Origin::Edited).map(send));
        } else {
            (self.measuring, self.plain) = <_>::default();
        }
    }

    pub fn reset_objective(&mut self, study: &Study) {
        self.objective = objective::Form::new(study);
    }

    pub fn plain(&self) -> Option<&Candidate> {
        self.plain.as_ref()
    }

    pub fn settings(&self, fresh_seed: u64) -> Settings {
        Settings {
            seed: self.seed.unwrap_or(fresh_seed),
            budget: self.budget,
            method: self.method,
            ..Settings::default()
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        runner: &Runner,
        editor: Option<&mut Editor>,
        atlas: Option<&mut Atlas>,
    ) {
        match self.measuring.take() {
            Some(Ok(plain)) => self.plain = Some(plain),
            Some(Err(problem)) => scene.ask(Intent::Say(Err(problem))),
            None => {}
        }
        ScrollArea::vertical().auto_shrink(false).content_margin(12).show_following(ui, |ui| {
            let (experiment, running) = (scene.study.experiment(), runner.search.is_busy());
            ui.label(widgets::heading("Experiment"));
            ui.add_enabled_ui(!running, |ui| {
                ui.spacing_mut().combo_width = ui.available_width();
                let mut name = &experiment.name;
                if widgets::choice(
                    ui,
                    "Choose an experiment",
                    &mut name,
                    scene.study.project.experiments.keys().map(|name| (name, name)),
                ) {
                    self.budget = None;
                    scene.ask(Intent::Order(Order::Experiment(name.clone())));
                }
            });
            (!experiment.about.is_empty()).then(|| widgets::hint(ui, &experiment.about));
            controls(ui, scene, runner);
            if let Some(noise) = scene.study.project.noise() {
                let text = RichText::new(format!("{}  {}.", icons::WARNING, widgets::sentence(&noise.message)));
                ui.label(text.size(12.0).color(theme::of(ui).warning))
                    .on_hover_text(widgets::sentence(&noise.help.unwrap_or_default()));
            }
            runner.report.iter().for_each(|report| progress(ui, report, running));
            let is_shown = |run: &&StoredRun| runner.report.as_ref().is_some_and(|shown| shown.seed == run.report.seed);
            if let Some(run) =
                scene.view.runs.iter().find(is_shown).filter(|run| !running && run.report.stage != Stage::Done)
                && ui.button("Resume this run").clicked()
            {
                scene.ask(Intent::Start(Start::Resume(run.clone().into())));
            }
            let section = |ui: &mut Ui, title, open, contents: &mut dyn FnMut(&mut Ui)| {
                ui.separator();
                CollapsingHeader::new(widgets::heading(title)).default_open(open).show_unindented(ui, contents);
            };
            if let Some(atlas) = atlas {
                section(ui, "Budgets", true, &mut |ui| atlas.budget_section(ui));
                section(ui, "Pace", true, &mut |ui| atlas.pace_section(ui, scene));
                return section(ui, "Objective", false, &mut |ui| self.objective.show(ui, scene, None));
            } else if let Some(editor) = editor {
                section(ui, "Level", true, &mut |ui| editor.level_section(ui, scene));
                match scene.study.project.puzzle() {
                    Some(_) => section(ui, "Edits", true, &mut |ui| editor.edits_section(ui)),
                    None => section(ui, "Search settings", true, &mut |ui| self.show_settings(ui, scene)),
                }
                return section(ui, "Objective", true, &mut |ui| self.objective.show(ui, scene, None));
            }
            ui.separator();
            // With no model it stays out of the way.
            CollapsingHeader::new(widgets::heading("Ask in words"))
                .id_salt(scene.model.is_some())
                .default_open(scene.model.is_some())
                .open(self.ask.wants_focus.then_some(true))
                .show_unindented(ui, |ui| self.ask.show(ui, scene));
            section(ui, "Objective", true, &mut |ui| self.objective.show(ui, scene, self.plain.as_ref()));
            section(ui, "Scope", true, &mut |ui| scope::show(ui, scene));
            section(ui, "Search settings", false, &mut |ui| self.show_settings(ui, scene));
        });
    }

    fn show_settings(&mut self, ui: &mut Ui, scene: &Scene) {
        let experiment = scene.study.experiment();
        Grid::new("settings").show(ui, |ui| {
            let (mut method, mut budget) =
                (self.method.unwrap_or(experiment.method), self.budget.unwrap_or(experiment.budget));
            ui.label("Method");
            if widgets::choice(
                ui,
                "Search method",
                &mut method,
                experiment.task.methods().iter().map(|method| (*method, method.name())),
            ) {
                self.method = Some(method);
            }
            ui.end_row();
            if experiment.seeks_mechanics() {
                ui.label("Playouts");
                if ui
                    .add(DragValue::new(&mut budget).range(100..=MAX_BUDGET).speed(100))
                    .accessible_name("Budget")
                    .changed()
                {
                    self.budget = Some(budget);
                }
                ui.end_row();
            }
            let mut fixed = self.seed.is_some();
            ui.checkbox(&mut fixed, "Fixed seed").on_hover_text("Otherwise each run takes a new one");
            self.seed = fixed.then(|| self.seed.unwrap_or(0));
            self.seed.iter_mut().for_each(|seed| _ = ui.add(DragValue::new(seed)).accessible_name("Seed of the run"));
        });
    }
}

fn controls(ui: &mut Ui, scene: &Scene, runner: &Runner) {
    let size = vec2(ui.available_width(), 30.0);
    let is_played = scene.study.offers(Command::Stage);
    let mut offer = |command, is_main| {
        scene.on_click(command, |command| {
            let button = if is_main { widgets::primary(ui, &command.text()) } else { Button::new(command.text()) };
            command.explain(ui.add_sized(if is_main { size } else { vec2(size.x, 0.0) }, button))
        })
    };
    if is_played {
        offer(Command::Stage, true);
        offer(Command::LastPlay, false);
    }
    if !runner.search.is_busy() {
        return offer(Command::Run, !is_played);
    }
    ui.horizontal(|ui| {
        let half = vec2((size.x - ui.spacing().item_spacing.x) / 2.0, size.y);
        let pause =
            if runner.search.control.is_paused() { format!("{}  Go on", icons::PLAY) } else { Command::Pause.text() };
        scene.on_click(Command::Pause, |command| command.explain(ui.add_sized(half, Button::new(pause))));
        scene.on_click(Command::Stop, |command| command.explain(ui.add_sized(half, Button::new(command.text()))));
    });
}

fn progress(ui: &mut Ui, report: &Report, running: bool) {
    let share = if report.stage == Stage::Done { 1.0 } else { report.playouts as f32 / report.budget.max(1) as f32 };
    let fill = if running { theme::of(ui).accent } else { theme::of(ui).control };
    ui.add(ProgressBar::new(share).desired_height(4.0).fill(fill)).accessible_name("Progress");
    let state = if running { report.stage.label().to_owned() } else { format!("This run: {}", report.outcome()) };
    widgets::hint(ui, format!("{}. {} tried.", widgets::sentence(&state), report.tried)).on_hover_text(format!(
        "{} playouts by {}, on seed {}. {} ideas had faults.",
        report.playouts,
        report.method.name(),
        report.seed,
        report.faults
    ));
    if !report.undecided.is_empty() {
        let text = format!("The solver gave up on {} edits, at its memory limit.", report.undecided.len());
        ui.label(RichText::new(text).size(12.0).color(theme::of(ui).warning))
            .on_hover_text(report.undecided.join("\n"));
    }
    report.reason.iter().for_each(|reason| _ = ui.label(RichText::new(reason).size(12.0).color(theme::of(ui).warning)));
    report.objective_problem.iter().for_each(|problem| widgets::problem(ui, problem));
}
