//! How a model's answers are shown, wherever they were asked for.

use eframe::egui::{CollapsingHeader, RichText, Ui};
use tinker_engine::propose::prompts::{ATTEMPTS, Refusal};

use super::Scene;
use crate::window::{Command, code, icons, theme, widgets};

/// In place of a way to ask, until there is someone to ask.
pub fn offer_a_model(ui: &mut Ui, scene: &Scene, purpose: &str) {
    widgets::hint(ui, format!("{purpose} needs a language model, on this computer or elsewhere. None is connected."));
    scene.on_click(Command::Model, |command| {
        ui.button(format!("{}  Connect a model", icons::PLUG))
            .on_hover_text(command.label())
            .accessible_name("Connect a model")
    });
}

/// True if the wait is cancelled.
pub fn waiting(ui: &mut Ui, refused: usize) -> bool {
    let row = |ui: &mut Ui| {
        ui.spinner();
        ui.weak(if refused == 0 {
            "Asking…".into()
        } else {
            format!("Try {} of {ATTEMPTS}…", (refused + 1).min(ATTEMPTS))
        });
        widgets::from_right(ui, |ui| ui.button("Cancel").clicked())
    };
    ui.horizontal(row).inner
}

/// What was refused, and why. With a `reason`, nothing was accepted in the end.
pub fn refusals(ui: &mut Ui, refusals: &[Refusal], reason: Option<&Refusal>) {
    if let Some(reason) = reason {
        let text = format!("{}  {}.", icons::PROHIBIT, widgets::sentence(&reason.problem.message.replace('`', "")));
        ui.label(RichText::new(text).size(12.0).color(theme::of(ui).bad));
    }
    if refusals.is_empty() {
        return;
    }
    let title = format!("{} {} refused", refusals.len(), if refusals.len() == 1 { "try was" } else { "tries were" });
    CollapsingHeader::new(RichText::new(title).size(12.0).weak()).id_salt("refusals").show_unindented(ui, |ui| {
        for (at, Refusal { barrier, problem, code }) in refusals.iter().enumerate() {
            widgets::hint(ui, format!("{}: {}.", widgets::sentence(barrier.label()), problem.message));
            (!code.trim().is_empty()).then(|| ui.push_id(at, |ui| code::framed_listing(ui, code.trim())));
        }
    });
}

/// The model's claim, to hold against the sentence that Tinker makes from the code.
pub fn claim(ui: &mut Ui, description: &str) {
    (!description.is_empty()).then(|| widgets::hint(ui, format!("The model says: {}", description.replace('`', ""))));
}

/// One of the engine's [`ICONS`](tinker_engine::propose::prompts::ICONS).
pub fn icon(name: Option<&str>) -> &'static str {
    let at = tinker_engine::propose::prompts::ICONS.iter().position(|known| Some(*known) == name);
    at.map_or(icons::STAR, |at| icons::OF_BEHAVIOURS[at])
}
