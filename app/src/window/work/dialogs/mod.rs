//! The dialogs of the workbench.

mod export;
mod history;
mod model;
mod save;
mod survey;

use std::path::Path;

use eframe::egui::{Context, RichText, Ui};
use tinker_engine::level_files::is_foreign;
use tinker_engine::record::Entry;

use super::editor::Sheet;
use super::view::View;
use super::{Intent, Scene, Study};
use crate::library::Library;
use crate::window::{icons, theme, widgets};

pub enum Dialog {
    Export(Box<export::Export>),
    History,
    Model(Box<model::Form>),
    /// With the level's text.
    SaveLevel(Box<save::Saver>, String),
    Survey(Box<survey::Setup>),
}

impl Dialog {
    pub fn export(study: &Study, view: &View, entry: &Entry) -> Self {
        Self::Export(
            export::Export::new(study, entry.candidate.clone(), view.opinions.of(&entry.candidate.id).to_vec()).into(),
        )
    }

    /// A level from a file of several gets a file of its own.
    pub fn save_level(sheet: &Sheet, extension: &str, text: String) -> Self {
        let (file, number) = sheet.name.rsplit_once('#').unwrap_or((&sheet.name, ""));
        let path = match (number, is_foreign(file)) {
            ("", false) => file.into(),
            ("", true) => Path::new(file).with_extension(extension),
            _ => format!("{}-{number}.{extension}", Path::new(file).with_extension("").display()).into(),
        };
        Self::SaveLevel(save::Saver::new(path).into(), text)
    }

    pub fn model(ctx: &Context, library: &Library) -> Self {
        Self::Model(model::Form::new(ctx, library).into())
    }

    pub fn survey(study: &Study, view: &View) -> Self {
        Self::Survey(survey::Setup::new(study, view).into())
    }

    /// False once it is closed.
    pub fn show(&mut self, ui: &Ui, scene: &Scene, searching: bool) -> bool {
        let (title, width) = match self {
            Dialog::Export(_) => ("Export", 660.0),
            Dialog::History => ("History", 820.0),
            Dialog::Model(_) => ("Language model", 520.0),
            Dialog::SaveLevel(..) => ("Save level", 560.0),
            Dialog::Survey(_) => ("Survey", 860.0),
        };
        let modal = widgets::modal(ui, title, width, |ui| {
            let head = |ui: &mut Ui| {
                ui.label(RichText::new(title).font(theme::bold(17.0)));
                widgets::from_right(ui, |ui| widgets::icon_button(ui, icons::X, "Close").clicked())
            };
            let closed = ui.horizontal(head).inner;
            let done = match self {
                Dialog::Export(export) => export.show(ui, scene),
                Dialog::History => history::show(ui, scene, searching),
                Dialog::Model(form) => form.show(ui, scene),
                Dialog::SaveLevel(saver, text) => {
                    let written = saver.show(ui, scene, "Save", Some(&|| Ok(text.clone().into_bytes())));
                    written.then(|| scene.ask(Intent::SavedAs(saver.path(scene)))).is_some()
                }
                Dialog::Survey(setup) => {
                    setup.show(ui, scene);
                    false
                }
            };
            closed || done
        });
        !modal.inner && !modal.should_close()
    }
}
