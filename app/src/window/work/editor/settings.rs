//! The editor's sections of the sidebar, and its key.

use eframe::egui::{Align2, DragValue, Frame, Grid, RichText, Sense, Ui, vec2};

use super::{Editor, Insight, Sheet};
use crate::window::work::{Intent, Scene};
use crate::window::{icons, theme, widgets};

const NEW_SIZE: [u16; 2] = [12, 9];

impl Editor {
    pub fn level_section(&mut self, ui: &mut Ui, scene: &Scene) {
        let (project, mut chosen) = (&scene.study.project, &self.sheet.name);
        ui.horizontal(|ui| {
            ui.spacing_mut().combo_width = ui.available_width() - 38.0;
            let names =
                scene.study.level_names.iter().filter(|name| **name != self.sheet.name).chain([&self.sheet.name]);
            let mut names = Vec::from_iter(names.map(|name| (name, name.trim_start_matches("levels/"))));
            names.sort_by_key(|(name, _)| scene.study.level_names.iter().position(|known| known == *name));
            if widgets::choice(ui, "Choose a level", &mut chosen, names) {
                scene.ask(
                    project
                        .level(chosen)
                        .map_or_else(|problem| Intent::Say(Err(problem)), |file| Intent::Open(Sheet::of(file, vec![]))),
                );
            }
            if widgets::icon_button(ui, icons::FILE_PLUS, "New level").clicked() {
                let mut names = (1..).map(|number| format!("levels/new-{number}.{}", self.format.extension()));
                let name = names.find(|name| project.files.get(name).is_err()).unwrap_or_default();
                let level = self.format.legend().blank(NEW_SIZE[0], NEW_SIZE[1]);
                scene.ask(Intent::Open(Sheet { name, level, locked: vec![], saved: None }));
            }
        });
        (!self.sheet.is_saved()).then(|| widgets::hint(ui, "Not saved to its file yet."));
    }

    pub fn edits_section(&mut self, ui: &mut Ui) {
        let Insight::Heat(sweep, _) = &mut self.insight else { return };
        let edits = &mut sweep.edits[1];
        Grid::new("edits").spacing([14.0, 2.0]).show(ui, |ui| {
            ui.label("");
            ui.weak("Swap").on_hover_text("Any ticked tile may become any other");
            ui.weak("Move").on_hover_text("It may move to any empty cell");
            ui.end_row();
            for (tile, kind) in self.format.legend().paintable() {
                ui.label(widgets::sentence(&kind.name));
                for (verb, list) in [("Swap", &mut edits.tiles), ("Move", &mut edits.moved)] {
                    let mut on = list.contains(&tile);
                    if (verb == "Swap" || tile != 0)
                        && ui.checkbox(&mut on, "").accessible_name(format!("{verb} {}", kind.name)).changed()
                    {
                        list.retain(|other| *other != tile);
                        list.extend(on.then_some(tile));
                        list.sort_unstable();
                    }
                }
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            ui.label("Edits in a run")
                .on_hover_text("A run makes the best edit and sweeps again, this many times in all");
            ui.add(DragValue::new(&mut sweep.steps).range(1..=50).speed(0.05)).accessible_name("Edits in a run");
        });
    }

    /// In place of the inspector, until an edit is picked.
    pub fn key(&self, ui: &mut Ui) {
        if let Insight::Gate(verdict) = &self.insight {
            return verdict.key(ui);
        }
        Frame::NONE.inner_margin(16).show(ui, |ui| {
            ui.label(RichText::new("What one tile would do").font(theme::bold(15.0)));
            widgets::hint(
                ui,
                "Every edit is solved exactly, and again after each stroke. Pick a tile to see only its own effects.",
            );
            ui.add_space(6.0);
            for (text, fill, meaning) in [
                ("+7", theme::GAIN[1], "Better by the objective, with the change in its score"),
                ("-3", theme::LOSS[1], "Worse by the objective"),
                ("×", theme::DEAD_END, "The level becomes unsolvable"),
                ("?", theme::UNKNOWN, "The solver gave up at its memory limit"),
            ] {
                ui.horizontal(|ui| {
                    let (badge, _) = ui.allocate_exact_size(vec2(32.0, 20.0), Sense::hover());
                    ui.painter().rect_filled(
                        badge.shrink2(vec2(if text.len() > 1 && text.is_ascii() { 0.0 } else { 6.0 }, 0.0)),
                        10,
                        fill,
                    );
                    ui.painter().text(badge.center(), Align2::CENTER_CENTER, text, theme::bold(12.0), theme::ON_SCRIM);
                    widgets::hint(ui, meaning);
                });
            }
            ui.add_space(6.0);
            widgets::hint(ui, "Press Run to list the best edits, and then compare, play, rate and export them.");
        });
    }
}
