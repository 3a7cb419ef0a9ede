//! How a level's difficulty goes, sprint by sprint.

use eframe::egui::{RichText, Ui};
use egui_plot::Line;
use tinker_engine::record::{ProvenSprint, RunnerLevel};

use crate::window::work::plots::fixed;
use crate::window::{theme, widgets};

type Reading = fn(&ProvenSprint) -> f64;

pub fn show(ui: &mut Ui, level: Option<&RunnerLevel>) {
    let palette = theme::of(ui);
    let lines: [(_, _, Reading); 3] = [
        ("budget", palette.accent, |proven| f64::from(proven.sprint.budget + proven.sprint.geometry_budget)),
        ("slack", palette.good, |proven| proven.slack.into()),
        ("bot deaths in 20 runs", palette.bad, |proven| 20.0 * proven.deaths),
    ];
    ui.horizontal(|ui| {
        ui.label(widgets::heading("By sprint"));
        for (name, color, _) in lines.iter().filter(|_| level.is_some()) {
            ui.label(RichText::new(*name).size(11.0).color(*color));
        }
    });
    let Some(level) = level else {
        ui.centered_and_justified(|ui| ui.weak("Click a cell, or press Run, to prove levels."));
        return;
    };
    let shown = fixed(ui, "difficulty").include_y(0.0).height(ui.available_height() - 4.0).show(ui, |plot| {
        for (name, color, value) in lines {
            let points =
                Vec::from_iter(level.sprints.iter().map(|proven| [proven.sprint.number.into(), value(proven)]));
            plot.line(Line::new(name, points).color(color).width(1.8));
        }
    });
    shown.response.accessible_name("Difficulty by sprint");
}
