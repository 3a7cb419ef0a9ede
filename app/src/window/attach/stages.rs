//! The stages of discovery: as a checklist while it runs, and then with what each found.

use eframe::egui::{Color32, Label, RichText, Ui};
use tinker_engine::external::discovery::{DiscoveryStage, StageReport, StageStatus};

use crate::window::{icons, theme, widgets};

const LABEL_WIDTH: f32 = 104.0;

fn show_title(ui: &mut Ui, glyph: &str, color: Color32, stage: DiscoveryStage) -> eframe::egui::Response {
    ui.horizontal(|ui| {
        ui.set_min_width(LABEL_WIDTH);
        ui.colored_label(color, glyph);
        ui.label(widgets::heading(stage.get_label()))
    })
    .inner
}

pub(super) fn show_checklist(ui: &mut Ui, current: DiscoveryStage) {
    let palette = theme::of(ui);
    for stage in DiscoveryStage::ALL {
        match (stage as usize).cmp(&(current as usize)) {
            std::cmp::Ordering::Less => show_title(ui, icons::CHECK, palette.weak, stage),
            std::cmp::Ordering::Equal => show_title(ui, icons::CARET_RIGHT, palette.accent, stage),
            std::cmp::Ordering::Greater => show_title(ui, icons::MINUS, palette.line, stage),
        };
    }
}

pub(super) fn show_reports(ui: &mut Ui, reports: &[StageReport]) {
    let (palette, text_width) = (theme::of(ui), ui.available_width() - LABEL_WIDTH - 24.0);
    ui.spacing_mut().interact_size.y = 16.0;
    for report in reports {
        let (glyph, color) = match report.status {
            StageStatus::Found => (icons::CHECK, palette.good),
            StageStatus::Doubtful => (icons::WARNING, palette.warning),
            StageStatus::Missing => (icons::PROHIBIT, palette.bad),
        };
        ui.horizontal_top(|ui| {
            show_title(ui, glyph, color, report.stage).on_hover_text(widgets::sentence(report.status.get_label()));
            ui.vertical(|ui| {
                ui.set_width(text_width);
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.add(
                    Label::new(RichText::new(widgets::sentence(&report.summary).replace('`', "")).size(12.5)).wrap(),
                );
                if let Some(step) = report.next_step {
                    widgets::hint(ui, format!("{}. Next: {step}.", widgets::sentence(report.status.get_label())));
                }
            });
        });
    }
}
