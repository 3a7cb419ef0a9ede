//! The first screen: projects to open.

use std::path::Path;
use std::sync::Arc;

use eframe::egui::{
    self, CentralPanel, Context, FontId, RichText, ScrollArea, Sense, Ui, WidgetInfo, accesskit::Role, vec2,
};
use tinker_engine::files::Files;
use tinker_engine::game::grid::Painter;
use tinker_engine::game::{Frame, Picture};
use tinker_engine::project::{Heading, MANIFEST, Project};
use tinker_engine::{Problem, Result};

use super::opening::Opening;
use super::path_field::{Browse, PathField};
use super::task::Task;
use super::{Command, icons, paint, theme, widgets};
use crate::library::{self, Library};
use crate::window::widgets::Following;

/// A project's picture is taken this far into a playout.
const PICTURE_SECS: f64 = 14.0;
const CARD_WIDTH: f32 = 216.0;
const GAP: f32 = 14.0;

struct Card {
    bundled: bool,
    /// What opens it.
    source: String,
    name: String,
    about: String,
    picture: Option<Frame>,
}

pub struct Home {
    cards: Vec<Card>,
    loading: Task<Card>,
    path: PathField,
    pub problem: Option<Problem>,
}

impl Home {
    pub fn new(ctx: &Context, library: &Library) -> Self {
        let library = library.clone();
        let loading = Task::start(ctx, move |post| {
            for name in library::bundled_names() {
                post.send(Card::new(true, &library.copy_of(&name), Ok(library.bundled(&name)), name));
            }
            for folder in library.recent() {
                post.send(Card::new(false, &folder, Files::read(&folder), folder.to_string_lossy().into_owned()));
            }
        });
        Self { cards: vec![], loading, path: PathField::default(), problem: None }
    }

    pub fn show(&mut self, ui: &mut Ui, busy: bool) -> Option<Opening> {
        self.cards.extend(std::iter::from_fn(|| self.loading.take()));
        let frame = egui::Frame::NONE.fill(theme::of(ui).stage);
        let mut opening = None;
        CentralPanel::no_frame().frame(frame).show(ui, |ui| {
            let columns = ((ui.available_width() - 80.0 + GAP) / (CARD_WIDTH + GAP)).floor().clamp(1.0, 5.0);
            let margin = (ui.available_width() - columns * (CARD_WIDTH + GAP) + GAP) / 2.0;
            ScrollArea::vertical().auto_shrink(false).show_following(ui, |ui| {
                let page = ui.max_rect().shrink2(vec2(margin - 1.0, 0.0));
                ui.scope_builder(egui::UiBuilder::new().max_rect(page), |ui| opening = self.page(ui, busy));
            });
        });
        opening.inspect(|_| self.problem = None)
    }

    fn page(&mut self, ui: &mut Ui, busy: bool) -> Option<Opening> {
        let mut opening = None;
        ui.add_space(28.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new("Tinker").font(theme::bold(32.0)));
            if widgets::from_right(ui, |ui| Command::Theme.icon_button(ui, false)).clicked()
                || Command::pressed(ui.ctx(), &[Command::Theme]).is_some()
            {
                theme::toggle(ui.ctx());
            }
        });
        ui.label(
            RichText::new("Pick a game and press Run. Tinker invents changes to it, and playtests every one.")
                .size(15.0)
                .weak(),
        );
        for (bundled, title) in [(false, "Your own game"), (true, "Try a bundled game")] {
            ui.add_space(14.0);
            ui.label(RichText::new(title).font(theme::bold(15.0)));
            ui.add_space(2.0);
            if !bundled {
                opening = self.chooser(ui, busy).or(opening);
            }
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = vec2(GAP, GAP);
                for card in self.cards.iter().filter(|card| card.bundled == bundled && card.show(ui)) {
                    opening = Some(Opening::Existing(card.source.clone()));
                }
            });
        }
        ui.add_space(24.0);
        opening
    }

    fn chooser(&mut self, ui: &mut Ui, busy: bool) -> Option<Opening> {
        let row = |ui: &mut Ui| {
            let entered = self.path.show(ui, "Path of a folder", Browse::Folder, 410.0);
            let (path, typed) = (self.path.path(), !self.path.text.trim().is_empty());
            let open = ui.add_enabled(typed, egui::Button::new("Open")).clicked() || entered && typed;
            let create = ui
                .add_enabled(typed, egui::Button::new(format!("{}  Start a new game there", icons::FILE_PLUS)))
                .clicked();
            busy.then(|| ui.spinner());
            open.then(|| Opening::Existing(path.to_string_lossy().into_owned()))
                .or(create.then_some(Opening::New(path)))
        };
        let opening = ui.horizontal(row).inner;
        widgets::hint(
            ui,
            "Open a Tinker project, or a LÖVE or Godot 3 game to attach to. You can also drop its folder on this window.",
        );
        self.problem.iter().for_each(|problem| widgets::problem(ui, problem));
        ui.add_space(6.0);
        opening
    }
}

impl Card {
    /// Nothing outside is started for a card.
    fn new(bundled: bool, folder: &Path, files: Result<Files>, source: String) -> Self {
        match files.and_then(|files| Ok((Heading::read(folder, files.get(MANIFEST)?)?, files))) {
            Ok((Heading { name, about, .. }, files)) => {
                let picture = Project::from_files(folder, files).ok().and_then(|project| picture(&project));
                let about = if bundled { about } else { source.clone() };
                Self { bundled, picture: picture.or_else(|| cover(&source)), source, name, about }
            }
            Err(problem) => {
                let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
                Self { bundled, source, name, about: problem.to_string(), picture: None }
            }
        }
    }

    /// True if it was clicked.
    fn show(&self, ui: &mut Ui) -> bool {
        let response = ui.allocate_response(vec2(CARD_WIDTH, 196.0), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &self.name));
        let [picture, text] = widgets::card(ui, &response, false, 116.0);
        paint::frame(ui, picture, self.picture.as_ref());
        if self.picture.is_none() {
            let (font, color) = (FontId::proportional(34.0), theme::of(ui).weak);
            ui.painter().text(picture.center(), egui::Align2::CENTER_CENTER, icons::GAME_CONTROLLER, font, color);
        }
        let (name, about) = text.split_top_bottom_at_y(text.top() + 19.0);
        widgets::paint_text(ui, name, &self.name, theme::bold(14.0), theme::of(ui).text);
        widgets::paint_text(ui, about, &self.about, FontId::proportional(12.0), theme::of(ui).weak);
        response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
    }
}

fn picture(project: &Project) -> Option<Frame> {
    if let (Some(file), Ok(format)) = (project.experiments.values().next()?.task.level(), project.level_format()) {
        return Some(Painter::new(format.legend()).still(&file.level));
    }
    let mut request = project.experiments.values().next()?.protocol.requests(&Arc::default(), 0).next()?;
    request.scenario.seconds = request.scenario.seconds.min(if project.course.is_some() { 0.9 } else { PICTURE_SECS });
    project.game().open().ok()?.replay(&request, u32::MAX).frames.pop()
}

fn cover(name: &str) -> Option<Frame> {
    let image = eframe::icon_data::from_png_bytes(&library::cover(name)?).ok()?;
    Some(Frame::of_picture(0, Picture::new([image.width as u16, image.height as u16], &image.rgba)))
}
