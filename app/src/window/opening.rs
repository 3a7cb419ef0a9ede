//! The steps from a path to an open project: trusting it, and attaching to a game that has no manifest.

use std::path::PathBuf;

use eframe::egui::{RichText, Ui};
use tinker_engine::Result;
use tinker_engine::external::unpack_love_archive;
use tinker_engine::files::Existing;
use tinker_engine::project::{Attachment, Project};

use super::work::Opened;
use super::{theme, widgets};
use crate::library::{self, Library};

pub enum Opening {
    /// A path, or the name of a bundled project.
    Existing(String),
    New(PathBuf),
    Trusted(Permission),
    Attach(Box<Attachment>),
}

/// Where an opening has got to.
pub enum Step {
    Ask(Permission),
    /// The directory of a trusted game that has no manifest.
    Discover(PathBuf),
    Open(Box<Opened>),
}

/// To run a program for the project in a folder.
#[derive(Clone)]
pub struct Permission {
    folder: PathBuf,
    program: String,
}

impl Opening {
    /// It may run the game, so it belongs on another thread.
    pub fn carry_out(self, library: &Library) -> Result<Step> {
        let folder = match self {
            Opening::Existing(project) => Project::folder_of(&unpack_love_archive(&library.find(&project)?)?)?,
            Opening::New(folder) => library::create(&folder, None).map(|()| folder)?,
            Opening::Trusted(Permission { folder, program }) => library.trust(&folder, &program).map(|()| folder)?,
            Opening::Attach(attachment) => attachment.save(Existing::Keep)?.folder,
        };
        let unattached = Attachment::detect_program(&folder, Existing::Keep).ok().map(|program| program.describe());
        let program = unattached.clone().or_else(|| library::heading(&folder).ok()?.program);
        if let Some(program) = program.filter(|program| !library.trusts(&folder, program)) {
            return Ok(Step::Ask(Permission { folder, program }));
        } else if unattached.is_some() {
            return Ok(Step::Discover(folder));
        }
        let opened = Opened::new(library.load(&folder)?)?;
        // The list of recent projects is a convenience, and must not keep a project from opening.
        let _ = library.remember(&opened.project.folder);
        Ok(Step::Open(opened.into()))
    }
}

impl Permission {
    /// The user's answer, once there is one.
    pub fn ask(&self, ui: &Ui) -> Option<bool> {
        let modal = widgets::modal(ui, "trust", 460.0, |ui| {
            ui.label(RichText::new(format!("Run {}?", self.program)).font(theme::bold(17.0)));
            ui.add(eframe::egui::Label::new(RichText::new(self.folder.to_string_lossy()).monospace()).wrap());
            ui.weak("A program can do anything that you can. Go on only if you trust where it came from. Tinker asks again if the command changes, or another game takes its place.");
            ui.add_space(6.0);
            let buttons = |ui: &mut Ui| {
                let trusted = ui.add(widgets::primary(ui, "Trust and run")).clicked();
                ui.button("Cancel").clicked().then_some(false).or(trusted.then_some(true))
            };
            ui.horizontal(|ui| widgets::from_right(ui, buttons)).inner
        });
        modal.inner.or(modal.should_close().then_some(false))
    }
}
