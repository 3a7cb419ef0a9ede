//! The experiment's runs, to reopen or resume.

use eframe::egui::{Button, Grid, Label, ScrollArea, Ui};
use tinker_engine::record::{Stage, local_time};

use crate::window::widgets::Following;
use crate::window::work::clerk::Order;
use crate::window::work::runner::Start;
use crate::window::work::{Intent, Scene};
use crate::window::{theme, widgets};

/// True once a run has been chosen.
pub fn show(ui: &mut Ui, scene: &Scene, searching: bool) -> bool {
    let (runs, experiment, mut chosen) = (&scene.view.runs, scene.study.experiment(), None);
    widgets::hint(
        ui,
        if runs.is_empty() {
            "No runs yet. Each one is saved as it goes.".into()
        } else {
            format!("The runs of {}, newest first.", experiment.name)
        },
    );
    ScrollArea::vertical().max_height(420.0).auto_shrink([false, true]).show_following(ui, |ui| {
        Grid::new("runs").striped(true).spacing([16.0, 6.0]).show(ui, |ui| {
            for run in runs {
                let report = &run.report;
                ui.label(widgets::heading(&format!("Run {}", run.id)));
                ui.weak(local_time(run.started));
                ui.weak(format!("{}, seed {}", report.method.name(), report.seed));
                ui.allocate_ui([120.0, 18.0].into(), |ui| ui.add(Label::new(&report.objective).truncate()));
                ui.horizontal(|ui| {
                    ui.label(report.outcome());
                    if run.is_stale(&scene.study.project) {
                        ui.colored_label(theme::of(ui).warning, "stale")
                            .on_hover_text("The game has changed since this run");
                    }
                });
                ui.horizontal(|ui| {
                    if ui.button("Open").accessible_name(format!("Open run {}", run.id)).clicked() {
                        chosen = Some(Intent::Reopen(run.clone().into()));
                    }
                    let resume = |ui: &mut Ui| {
                        ui.add_enabled(!searching, Button::new("Resume"))
                            .accessible_name(format!("Resume run {}", run.id))
                    };
                    if report.stage != Stage::Done && resume(ui).clicked() {
                        chosen = Some(Intent::Start(Start::Resume(run.clone().into())));
                    }
                    let menu = ui.menu_button("Delete", |ui| {
                        if ui.button(format!("Delete run {}. Ratings, pins and edits stay", run.id)).clicked() {
                            scene.ask(Intent::Order(Order::DeleteRun(run.id)));
                        }
                    });
                    menu.response.accessible_name(format!("Delete run {}", run.id));
                });
                ui.end_row();
            }
        });
    });
    chosen.map(|intent| scene.ask(intent)).is_some()
}
