//! The sidebar's sections for a custom pace.

use eframe::egui::{Grid, Slider, Ui};

use super::Atlas;
use crate::window::widgets;
use crate::window::work::Scene;

impl Atlas {
    pub fn pace_section(&mut self, ui: &mut Ui, scene: &Scene) {
        let (paces, mix) = (|| self.task.course.paces.keys().map(|name| (name.clone(), &**name)), &mut self.mix);
        Grid::new("pace").spacing([14.0, 3.0]).show(ui, |ui| {
            ui.spacing_mut().combo_width = 116.0;
            ui.label("Movement");
            ui.add_enabled_ui(!mix.adaptive, |ui| widgets::choice(ui, "Pace of movement", &mut mix.movement, paces()));
            ui.end_row();
            ui.label("Generation");
            if widgets::choice(ui, "Pace of generation", &mut mix.generation, paces()) {
                mix.budgets = None;
            }
            ui.end_row();
            for (name, part) in [("Chaser", &mut mix.chaser), ("Boss", &mut mix.boss)] {
                ui.label(name);
                let options = [(None, "off")].into_iter().chain(paces().map(|(pace, name)| (Some(pace), name)));
                widgets::choice(ui, &format!("Pace of the {}", name.to_lowercase()), part, options);
                ui.end_row();
            }
            ui.label("Mechanic").on_hover_text("The proof may use it, and so may you");
            let files = scene.study.project.mechanics.iter().filter(|file| file.mechanic.is_ok() && !file.enabled);
            let options = [(None, "none")].into_iter().chain(files.map(|file| (Some(file.name.clone()), &*file.name)));
            widgets::choice(ui, "Mechanic to switch on", &mut self.mechanic, options);
        });
        ui.checkbox(&mut mix.adaptive, "Adapt to the player")
            .on_hover_text("Every part moves through the paces, by how well the player does");
    }

    pub fn budget_section(&mut self, ui: &mut Ui) {
        let Ok(usual) = self.task.course.pace(&self.mix.generation).map(|pace| pace.generation.budgets) else { return };
        let mut budgets = self.mix.budgets.unwrap_or(usual);
        Grid::new("budgets").spacing([8.0, 3.0]).show(ui, |ui| {
            ui.spacing_mut().slider_width = 84.0;
            for ((name, ramp), usual) in ["Actions", "Chunks"].into_iter().zip(&mut budgets).zip(usual) {
                let rows = [
                    (name, "start", &mut ramp.start, usual.most.max(10.0), 1.0),
                    ("   growth", "growth", &mut ramp.growth, (3.0 * usual.growth).max(3.0), 0.1),
                ];
                for (label, part, value, most, step) in rows {
                    ui.label(label);
                    let slider = Slider::new(value, 0.0..=most)
                        .max_decimals(usize::from(step < 1.0))
                        .clamping(eframe::egui::SliderClamping::Edits);
                    ui.add(slider).accessible_name(format!("{name}: {part}"));
                    ui.end_row();
                }
            }
        });
        self.mix.budgets = Some(budgets).filter(|budgets| *budgets != usual);
        if self.mix.budgets.is_some() && ui.button("Back to the manifest's").clicked() {
            self.mix.budgets = None;
        }
    }
}
