//! The inspector for a candidate that is a level.

use eframe::egui::{CollapsingHeader, Frame, Grid, Panel, RichText, ScrollArea, Ui};
use tinker_engine::mechanic::figure;
use tinker_engine::playtest::gate::AUDIT_ATTEMPTS;
use tinker_engine::record::{Content, Entry, Rating};

use super::rating::Asking;
use super::{RatingForm, evidence};
use crate::window::widgets::Following;
use crate::window::work::Scene;
use crate::window::{Command, theme, widgets};

pub fn show(ui: &mut Ui, scene: &Scene, entry: &Entry, content: &Content, rating: &mut RatingForm) {
    let candidate = &entry.candidate;
    Panel::bottom("actions").frame(Frame::NONE.inner_margin(12)).show(ui, |ui| {
        ui.horizontal(|ui| {
            if scene.study.offers(Command::Adopt) {
                scene.on_click(Command::Adopt, |command| command.button(ui, false));
            }
            scene.on_click(Command::Pin, |command| {
                command.icon_button(ui, scene.view.opinions.is_pinned(&candidate.id))
            });
            widgets::from_right(ui, |ui| scene.on_click(Command::Export, |command| command.primary_button(ui)));
        });
    });
    ScrollArea::vertical().auto_shrink(false).content_margin(12).show_following(ui, |ui| {
        ui.label(RichText::new(&candidate.summary).font(theme::bold(15.0)));
        evidence(ui, scene, entry, false);
        match content {
            Content::Enemy(enemy) => {
                let rate_without = enemy.exploit.as_ref().map(|_| enemy.win_rate_without);
                let rates = [("Wins with the ability", Some(enemy.win_rate_with)), ("Wins without it", rate_without)];
                Grid::new("rates").spacing([28.0, 0.0]).min_row_height(19.0).show(ui, |ui| {
                    for (name, rate) in rates {
                        ui.label(name).on_hover_text("With each act up to two frames early or late");
                        ui.label(rate.map_or("no route".into(), |rate| format!("{:.0}%", 100.0 * rate)));
                        ui.end_row();
                    }
                });
                if enemy.is_gate && enemy.audited {
                    widgets::hint(
                        ui,
                        format!(
                            "It held against a search tick by tick, and {AUDIT_ATTEMPTS} random and jittered attempts."
                        ),
                    );
                }
            }
            Content::Runner(_) => {
                Grid::new("metrics").spacing([22.0, 0.0]).min_row_height(19.0).show(ui, |ui| {
                    for (at, (metric, value)) in candidate.basis.metrics.iter().zip(&candidate.means).enumerate() {
                        ui.weak(&**metric);
                        ui.label(figure(*value));
                        (at % 2 == 1).then(|| ui.end_row());
                    }
                });
            }
            Content::Edit(edited) => {
                let steps = (1..).zip(&edited.edits).filter(|_| edited.edits.len() > 1);
                steps.for_each(|(number, edit)| _ = widgets::hint(ui, format!("{number}. {edit}")));
                Grid::new("metrics").spacing([28.0, 0.0]).min_row_height(19.0).show(ui, |ui| {
                    ["", "Before", "After"].into_iter().for_each(|title| _ = ui.weak(title));
                    ui.end_row();
                    for (at, metric) in candidate.basis.metrics.iter().enumerate() {
                        ui.label(&**metric);
                        for means in [&candidate.plain_means, &candidate.means] {
                            ui.label(means.get(at).copied().map_or("–".into(), figure));
                        }
                        ui.end_row();
                    }
                });
            }
        }
        ui.separator();
        rating.show(ui, scene, candidate, Rating::DESIGNER, Asking::default());
        CollapsingHeader::new("As text").show_unindented(ui, |ui| ui.label(RichText::new(&candidate.code).monospace()));
    });
}
