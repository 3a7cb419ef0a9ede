//! Choose a format, look at the result, and save or copy it.

use std::sync::Arc;

use eframe::egui::{Button, Frame, ScrollArea, Ui};
use tinker_engine::Result;
use tinker_engine::export::{self, Format};
use tinker_engine::record::{Candidate, Rating};

use super::save::Saver;
use crate::window::task::Task;
use crate::window::work::{Intent, Scene, Study};
use crate::window::{code, icons, theme, widgets};

const PREVIEW_HEIGHT: f32 = 300.0;

pub struct Export {
    study: Study,
    candidate: Arc<Candidate>,
    ratings: Vec<Rating>,
    format: Format,
    rendering: Option<Task<Result<Vec<u8>>>>,
    rendered: Option<Result<Vec<u8>>>,
    saver: Saver,
}

impl Export {
    pub fn new(study: &Study, candidate: Arc<Candidate>, ratings: Vec<Rating>) -> Self {
        let format = Format::usual(&study.project, &candidate);
        let saver = Saver::new(format.default_path(&study.project, &candidate));
        Self { study: study.clone(), candidate, ratings, format, rendering: None, rendered: None, saver }
    }

    /// True when the file has been written.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) -> bool {
        widgets::hint(ui, &self.candidate.summary);
        ui.horizontal(|ui| {
            for &format in Format::of(&self.candidate) {
                if ui.selectable_value(&mut self.format, format, format.label()).changed() {
                    (self.rendering, self.rendered, self.saver) =
                        (None, None, Saver::new(format.default_path(&self.study.project, &self.candidate)));
                }
            }
            let text = self
                .rendered
                .as_ref()
                .and_then(|bytes| str::from_utf8(bytes.as_ref().ok()?).ok())
                .filter(|_| self.format.is_code());
            let copy = Button::new(format!("{}  Copy", icons::COPY));
            if widgets::from_right(ui, |ui| ui.add_enabled(text.is_some(), copy))
                .accessible_name("Copy to the clipboard")
                .clicked()
            {
                ui.ctx().copy_text(text.unwrap_or_default().to_owned());
                scene.ask(Intent::Say(Ok(format!("Copied: {}.", self.format.label()))));
            }
        });
        let rendering = self.rendering.get_or_insert_with(|| {
            let (study, candidate, ratings, format) =
                (self.study.clone(), self.candidate.clone(), self.ratings.clone(), self.format);
            Task::once(ui.ctx(), move || {
                export::Export::new(&study.project, study.experiment(), study.pool.clone(), &candidate, &ratings)?
                    .render(format)
            })
        });
        self.rendered = rendering.take().or(self.rendered.take());
        Frame::NONE.fill(theme::of(ui).well).corner_radius(theme::RADIUS).inner_margin(10).show(ui, |ui| {
            let area = ScrollArea::vertical()
                .auto_shrink(false)
                .max_height(PREVIEW_HEIGHT)
                .min_scrolled_height(PREVIEW_HEIGHT);
            area.show(ui, |ui| self.preview(ui));
        });
        widgets::hint(
            ui,
            match self.format {
                Format::Rhai => {
                    "To make it part of the game, list its name in `enabled` under [mechanics] in tinker.toml."
                }
                format if !format.is_code() || self.candidate.content.is_some() => {
                    "The path is from the project's folder."
                }
                format if format == Format::usual(&self.study.project, &self.candidate) => {
                    "This is the code that was scored. Its comments say where to call it."
                }
                _ => "Clamps are written in. Your game passes its own objects to each hook.",
            },
        );
        let bytes = self.rendered.as_ref().filter(|bytes| bytes.is_ok()).map(|bytes| || bytes.clone());
        self.saver.show(ui, scene, "Save", bytes.as_ref().map(|bytes| bytes as _))
    }

    fn preview(&self, ui: &mut Ui) {
        let what = match self.format {
            Format::Gif => "The two games side by side, from just before they part.",
            Format::Png => "A picture of the level.",
            _ => "One page with the GIF, the evidence, the code and the ratings. It needs no other file.",
        };
        match &self.rendered {
            Some(Ok(bytes)) if self.format.is_code() => code::listing(ui, &String::from_utf8_lossy(bytes)),
            Some(Ok(bytes)) => {
                _ = ui.centered_and_justified(|ui| ui.weak(format!("{what}\nReady: {} kB.", bytes.len() / 1000)))
            }
            Some(Err(problem)) => widgets::problem(ui, problem),
            None => _ = ui.centered_and_justified(Ui::spinner),
        }
    }
}
