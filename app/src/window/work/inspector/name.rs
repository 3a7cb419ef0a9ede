//! An idea's name, which the designer can type over.

use eframe::egui::{Frame, TextEdit, Ui};
use tinker_engine::record::{Candidate, Mark};

use crate::window::theme;
use crate::window::work::{Intent, Scene};

#[derive(Default)]
pub struct NameField {
    /// With the id of its candidate, from the first key until the store has the name.
    typed: Option<(String, String)>,
}

impl NameField {
    /// An empty name gives back Tinker's own.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, candidate: &Candidate) {
        let Some(stored) = scene.view.opinions.get_name(candidate) else { return };
        self.typed.take_if(|(id, _)| *id != candidate.id);
        let mut text = self.typed.as_ref().map_or(stored, |(_, text)| text).to_owned();
        let field =
            TextEdit::singleline(&mut text).font(theme::bold(17.0)).frame(Frame::NONE).char_limit(Mark::MAX_NAME_CHARS);
        let response = ui.add(field.desired_width(ui.available_width())).accessible_name("Name");
        if response.changed() {
            self.typed = Some((candidate.id.clone(), text.clone()));
        }
        if response.lost_focus() && self.typed.take().is_some() {
            let mark = scene.view.opinions.mark(candidate);
            scene.ask(Intent::Mark(mark.with_name(&text)));
        }
        response.on_hover_text("Click to rename");
    }
}
