//! A path and a Save button that asks before it replaces a file.

use std::path::PathBuf;

use eframe::egui::{Button, Ui};
use tinker_engine::files::{Existing, write_whole};
use tinker_engine::{Problem, Result};

use crate::window::path_field::{Browse, PathField};
use crate::window::task::Task;
use crate::window::work::{Intent, Scene};
use crate::window::{theme, widgets};

#[derive(Default)]
pub struct Saver {
    path: PathField,
    /// The path, and whether it was written. It is not if a file is in the way.
    writing: Task<Result<(PathBuf, bool)>>,
    in_the_way: Option<PathBuf>,
    problem: Option<Problem>,
}

impl Saver {
    /// A relative path is taken from the project's folder.
    pub fn new(path: PathBuf) -> Self {
        Self { path: PathField::new(path), ..Self::default() }
    }

    pub fn path(&self, scene: &Scene) -> PathBuf {
        scene.study.project.folder.join(self.path.path())
    }

    /// True when the file has been written. Without `bytes` there is nothing to save yet.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        label: &str,
        bytes: Option<&dyn Fn() -> Result<Vec<u8>>>,
    ) -> bool {
        let path = self.path(scene);
        self.in_the_way.take_if(|known| *known != path);
        let row = |ui: &mut Ui| {
            let entered = self.path.show(ui, "File to write", Browse::Save, ui.available_width() - 140.0);
            ui.add_enabled(bytes.is_some(), widgets::primary(ui, label).min_size([96.0, 0.0].into())).clicked()
                || entered
        };
        let mut wish = ui.horizontal(row).inner.then_some(Existing::Keep);
        if self.in_the_way.is_some() {
            ui.horizontal(|ui| {
                ui.colored_label(theme::of(ui).warning, "That file exists. Choose another name, or");
                wish = ui.add(Button::new("Replace it")).clicked().then_some(Existing::Replace).or(wish);
            });
        }
        if let Some((existing, bytes)) = wish.zip(bytes) {
            let bytes = bytes();
            self.writing = Task::once(ui.ctx(), move || match existing == Existing::Keep && path.is_file() {
                true => Ok((path, false)),
                false => write_whole(&path, &bytes?, existing).map(|()| (path, true)),
            });
        }
        self.problem.iter().for_each(|problem| widgets::problem(ui, problem));
        let Some(result) = self.writing.take() else { return false };
        (self.problem, self.in_the_way) = (result.clone().err(), None);
        match result {
            Ok((path, true)) => scene.ask(Intent::Say(Ok(format!("Wrote {}", path.display())))),
            Ok((path, false)) => self.in_the_way = Some(path),
            Err(_) => {}
        }
        self.problem.is_none() && self.in_the_way.is_none()
    }
}
