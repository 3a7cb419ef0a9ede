//! Names a recording, and saves it as a flashtest.

use eframe::egui::{TextEdit, Ui};
use tinker_engine::game::Flashtest;
use tinker_engine::project::edit::Edit;

use super::{Intent, Scene, Study};
use crate::window::{theme, widgets};

pub struct FlashtestForm {
    name: String,
    /// Whether the experiment is to use it.
    is_used: bool,
    /// The last that was sent to be saved.
    submitted: Option<Flashtest>,
}

impl FlashtestForm {
    pub fn new(study: &Study) -> Self {
        let name =
            (1..).map(|number| format!("recorded_{number}")).find(|name| !study.project.players.contains_key(&**name));
        Self {
            name: name.unwrap_or_default(),
            is_used: study.experiment().protocol.players.len() == 1,
            submitted: None,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, create_test: impl FnOnce() -> Flashtest) {
        let field = TextEdit::singleline(&mut self.name).desired_width(140.0).margin(theme::FIELD_MARGIN);
        ui.add(field).accessible_name("Name of the flashtest");
        ui.checkbox(&mut self.is_used, "Make it this experiment's player");
        if ui.add(widgets::primary(ui, "Save flashtest")).clicked() {
            let test = self.submitted.insert(create_test()).clone();
            let experiment = self.is_used.then(|| scene.study.experiment().name.clone());
            scene.ask(Intent::Edit(Edit::AddFlashtest { name: self.name.trim().to_owned(), test, experiment }));
        }
    }

    /// Whether the project now has what was submitted.
    pub fn is_saved(&self, scene: &Scene) -> bool {
        let player = scene.study.project.players.get(&*self.name.trim().replace('-', "_"));
        let saved = player.and_then(|player| {
            if let tinker_engine::game::Player::Flashtest(test) = &**player { Some(test) } else { None }
        });
        saved.zip(self.submitted.as_ref()).is_some_and(|(saved, submitted)| saved.game_seed == submitted.game_seed)
    }
}
