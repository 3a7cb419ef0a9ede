//! A runner's generator at a glance: its expressive range, and one level's difficulty and layout.

mod curve;
mod range;
mod settings;
mod strip;

use std::sync::Arc;

use eframe::egui::{CentralPanel, Frame, Panel, RichText, Ui};
use tinker_engine::mechanic::Mechanic;
use tinker_engine::project::{LevelTask, Task};
use tinker_engine::propose::levels::Mix;
use tinker_engine::record::{Candidate, Settings};

use super::{Intent, Scene, Study};
use crate::window::{Command, theme, widgets};

pub struct Atlas {
    task: LevelTask,
    /// As the designer has set them.
    mix: Mix,
    mechanic: Option<String>,
    /// Whether it is shown, as opposed to a replay.
    pub is_open: bool,
    range: range::Range,
    strip: strip::Strip,
}

impl Atlas {
    /// Nothing for an experiment of another kind. What was set in `old` stays while the manifest's pace does.
    pub fn new(study: &Study, old: Option<Self>) -> Option<Self> {
        let Task::Levels(task) = &study.experiment().task else { return None };
        let is_alike = |old: &Self| {
            let paces = |task: &LevelTask| {
                Vec::from_iter(task.course.paces.iter().map(|(name, pace)| (name.clone(), pace.generation.budgets)))
            };
            old.task.mix == task.mix && paces(&old.task) == paces(task)
        };
        let is_start = |mechanic: &Arc<Mechanic>| Some(mechanic) == study.experiment().start.as_ref();
        let mechanic = study
            .project
            .mechanics
            .iter()
            .find(|file| file.mechanic.as_ref().is_ok_and(is_start))
            .map(|file| file.name.clone());
        let (range, strip) = <_>::default();
        let new = Self { task: task.clone(), mix: task.mix.clone(), mechanic, is_open: true, range, strip };
        Some(old.filter(is_alike).map_or(new, |old| Self { task: task.clone(), ..old }))
    }

    pub fn mix(&self) -> &Mix {
        &self.mix
    }

    pub fn mechanic(&self, study: &Study) -> Arc<Mechanic> {
        let file = study.project.mechanics.iter().find(|file| Some(&file.name) == self.mechanic.as_ref());
        file.and_then(|file| file.mechanic.clone().ok()).unwrap_or_default()
    }

    pub fn run_settings(&self, study: &Study, usual: Settings) -> Settings {
        Settings { mix: Some(self.mix.clone()), start: Some(self.mechanic(study)), ..usual }
    }

    /// The row above the stage.
    pub fn header(&mut self, ui: &mut Ui, scene: &Scene, has_level: bool) {
        self.is_open |= !has_level;
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.is_open, true, "Explore");
            ui.add_enabled_ui(has_level, |ui| ui.selectable_value(&mut self.is_open, false, "Watch"));
            widgets::from_right(ui, |ui| {
                scene.on_click(Command::Endless, |command| command.button(ui, false));
                if self.is_open && has_level {
                    scene.on_click(Command::PlayIt, |command| command.button(ui, false));
                }
            });
        });
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, selected: Option<&Arc<Candidate>>) {
        let mechanic = self.mechanic(scene.study);
        self.range.follow(ui.ctx(), scene.study, &self.task, &self.mix, &mechanic);
        self.strip.follow(ui.ctx(), scene.study, &self.task, selected, self.range.sample());
        let below = Panel::bottom("strip").frame(Frame::NONE).resizable(false).show_separator_line(false);
        below.exact_size((ui.available_height() * 0.47).round()).show(ui, |ui| self.strip.show(ui));
        let level = selected.and_then(|candidate| strip::level_of(candidate));
        let clicked = CentralPanel::no_frame().show(ui, |ui| {
            ui.columns_const(|[left, right]| {
                curve::show(right, level);
                self.range.show(left, level)
            })
        });
        if let Some(levels) = clicked.inner {
            let settings = self.run_settings(scene.study, Settings { levels, ..Settings::default() });
            scene.ask(Intent::Start(super::Start::New(settings.into())));
        }
    }

    /// In place of the inspector, until a level is picked.
    pub fn key(&self, ui: &mut Ui) {
        Frame::NONE.inner_margin(16).show(ui, |ui| {
            ui.label(RichText::new("What the generator makes").font(theme::bold(15.0)));
            for text in [
                "The heat map counts 1,000 levels, and follows the sliders. To the right they are straighter, and higher up they are kinder.",
                "Click a cell for its levels, or press Run for a random dozen. Each is proven completable, and can be watched, played, rated and exported.",
                "Run endlessly to play for yourself, with each sprint made and proven ahead of you.",
            ] {
                widgets::hint(ui, text);
                ui.add_space(4.0);
            }
        });
    }
}
