//! The screen for a game that has no manifest: it shows the game and the progress of discovery, and then what was found.

mod choices;
mod stages;

use std::ops::ControlFlow;
use std::path::PathBuf;

use eframe::egui::{Button, CentralPanel, Context, Frame, Panel, ProgressBar, RichText, ScrollArea, Sense, Ui, vec2};
use tinker_engine::external::Recording;
use tinker_engine::external::discovery::{DiscoveryHints, DiscoveryProgress, DiscoveryStage};
use tinker_engine::playtest::Control;
use tinker_engine::project::Attachment;
use tinker_engine::{Problem, Result, game};

use super::opening::Opening;
use super::task::{Post, Task};
use super::widgets::Following;
use super::{icons, paint, theme, widgets};

const MARGIN: i8 = 18;
/// The share of the window's width that the game and the stages take.
const GAME_COLUMN_SHARE: f32 = 0.42;

enum DiscoveryEvent {
    Recorded(Recording),
    Progress(DiscoveryProgress),
    Finished(Result<Box<Attachment>>),
}

enum Activity {
    Idle,
    /// The designer is playing in the game's own window. This ends their play.
    Recording(Control),
    Discovering {
        stage: DiscoveryStage,
        fraction: f32,
    },
}

pub struct AttachScreen {
    directory: PathBuf,
    task: Task<DiscoveryEvent>,
    activity: Activity,
    preview: Option<game::Frame>,
    /// From the last discovery that finished.
    attachment: Option<Box<Attachment>>,
    demonstration: Option<Recording>,
    code: choices::CodeHints,
    pub problem: Option<Problem>,
}

impl AttachScreen {
    /// Starts discovery at once.
    pub fn new(ctx: &Context, directory: PathBuf) -> Self {
        let mut screen = Self {
            directory,
            task: Task::default(),
            activity: Activity::Idle,
            preview: None,
            attachment: None,
            demonstration: None,
            code: choices::CodeHints::default(),
            problem: None,
        };
        screen.start_discovery(ctx, None);
        screen
    }

    /// With `recording_control`, the designer plays first, until they close the game or it is stopped.
    fn start_discovery(&mut self, ctx: &Context, recording_control: Option<Control>) {
        let directory = self.directory.clone();
        let mut hints =
            DiscoveryHints { demonstration: self.demonstration.clone(), wants_preview: true, ..self.code.take_hints() };
        self.activity = match &recording_control {
            Some(control) => Activity::Recording(control.clone()),
            None => Activity::Discovering { stage: DiscoveryStage::Menu, fraction: 0.0 },
        };
        self.problem = None;
        let run = move |post: &Post<DiscoveryEvent>| {
            if let Some(control) = recording_control {
                let recording = Attachment::record_demonstration(&directory, &|| {
                    control.proceed().and(post.control.proceed()).is_ok()
                })?;
                hints.demonstration = Some(recording.clone());
                post.send(DiscoveryEvent::Recorded(recording));
            }
            let report = |progress| post.send(DiscoveryEvent::Progress(progress));
            Ok(Box::new(Attachment::discover(&directory, &hints, &post.control, &report)?))
        };
        self.task = Task::start(ctx, move |post| post.send(DiscoveryEvent::Finished(run(post))));
    }

    pub fn receive_events(&mut self) {
        while let Some(event) = self.task.take() {
            match event {
                DiscoveryEvent::Recorded(recording) => self.demonstration = Some(recording),
                DiscoveryEvent::Progress(DiscoveryProgress { stage, fraction, preview }) => {
                    self.activity = Activity::Discovering { stage, fraction };
                    self.preview = preview.or(self.preview.take());
                }
                DiscoveryEvent::Finished(result) => {
                    self.activity = Activity::Idle;
                    match result {
                        Ok(attachment) => self.attachment = Some(attachment),
                        Err(problem) => self.problem = Some(problem),
                    }
                }
            }
        }
    }

    /// Breaks to go back. `is_saving` is true while the manifest is being written.
    pub fn show(&mut self, ui: &mut Ui, is_saving: bool) -> ControlFlow<(), Option<Opening>> {
        let create_frame = |fill| Frame::NONE.fill(fill).inner_margin(MARGIN);
        let palette = theme::of(ui);
        let footer =
            Panel::bottom("attach actions").frame(create_frame(palette.panel).inner_margin(vec2(MARGIN.into(), 12.0)));
        let next = footer.show(ui, |ui| self.show_actions(ui, is_saving)).inner;
        let width = ui.available_width() * GAME_COLUMN_SHARE;
        Panel::left("attach game")
            .frame(create_frame(palette.panel))
            .resizable(false)
            .exact_size(width)
            .show(ui, |ui| self.show_game(ui));
        CentralPanel::no_frame().frame(create_frame(palette.stage)).show(ui, |ui| {
            if let Some(problem) = &self.problem {
                widgets::problem(ui, problem);
                ui.add_space(10.0);
            }
            match (&self.activity, &mut self.attachment) {
                (Activity::Recording(control), _) => show_recording(ui, control),
                (Activity::Discovering { stage, fraction }, _) => show_progress(ui, *stage, *fraction),
                (Activity::Idle, attachment) => {
                    if choices::show(
                        ui,
                        attachment.as_deref_mut().map(|attachment| &mut attachment.found),
                        &mut self.code,
                    ) {
                        self.start_discovery(ui.ctx(), None);
                    }
                }
            }
        });
        next
    }

    fn show_game(&self, ui: &mut Ui) {
        let name = self.directory.file_name().unwrap_or_default().to_string_lossy();
        ui.label(RichText::new(format!("Attach to {name}")).font(theme::bold(20.0)));
        ui.add_space(4.0);
        let size = vec2(ui.available_width(), (ui.available_width() * 0.5625).min(ui.available_height() * 0.42));
        let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
        paint::frame(ui, rect, self.preview.as_ref());
        if self.preview.is_none() {
            let text = if matches!(self.activity, Activity::Idle) {
                "No picture"
            } else {
                "The game appears once play is reached"
            };
            ui.put(rect, eframe::egui::Label::new(RichText::new(text).weak()));
        }
        ui.add_space(8.0);
        ScrollArea::vertical().id_salt("stages").auto_shrink(false).show_following(ui, |ui| {
            match (&self.activity, &self.attachment) {
                (Activity::Idle, Some(attachment)) => stages::show_reports(ui, &attachment.found.stages),
                (Activity::Discovering { stage, .. }, _) => stages::show_checklist(ui, *stage),
                _ => {}
            }
        });
    }

    fn show_actions(&mut self, ui: &mut Ui, is_saving: bool) -> ControlFlow<(), Option<Opening>> {
        let mut next = ControlFlow::Continue(None);
        ui.horizontal(|ui| {
            if ui.button("Back").clicked() {
                next = ControlFlow::Break(());
            }
            let can_record = !is_saving && !matches!(self.activity, Activity::Recording(_));
            let record = ui.add_enabled(can_record, Button::new(format!("{}  Show it once", icons::GAME_CONTROLLER)));
            if record
                .accessible_name("Show it once")
                .on_hover_text("Play for a minute in the real game, and Tinker learns from that")
                .clicked()
            {
                self.start_discovery(ui.ctx(), Some(Control::default()));
            }
            widgets::from_right(ui, |ui| {
                let ready = self.attachment.as_ref().filter(|_| matches!(self.activity, Activity::Idle) && !is_saving);
                if ui.add_enabled(ready.is_some(), widgets::primary(ui, "Attach")).clicked() {
                    next = ControlFlow::Continue(ready.cloned().map(Opening::Attach));
                }
                if is_saving {
                    ui.spinner();
                }
                ui.weak("This adds tinker.toml and a player. The game's own files are left as they are.");
            });
        });
        next
    }
}

fn show_progress(ui: &mut Ui, stage: DiscoveryStage, fraction: f32) {
    ui.add_space(ui.available_height() * 0.3);
    ui.label(RichText::new(format!("{}…", stage.get_activity())).font(theme::bold(17.0)));
    ui.add_space(4.0);
    ui.visuals_mut().extreme_bg_color = theme::of(ui).control;
    ui.add(ProgressBar::new(fraction).desired_height(10.0).fill(theme::of(ui).accent)).accessible_name("Progress");
    ui.add_space(4.0);
    ui.weak("Tinker is playing a copy of the game. This may take a few minutes.");
}

fn show_recording(ui: &mut Ui, control: &Control) {
    ui.add_space(ui.available_height() * 0.3);
    ui.label(RichText::new("The game is open in a window of its own").font(theme::bold(17.0)));
    ui.label("Go through the menus, and play for about a minute. Then close it, or press Done.");
    ui.add_space(8.0);
    if ui.add(widgets::primary(ui, "Done")).clicked() {
        control.stop();
    }
}
