//! The window. It sends orders to background threads and draws what they report; it plays and stores nothing itself.

mod attach;
mod code;
mod code_editor;
mod command;
mod home;
mod icons;
mod opening;
mod paint;
mod path_field;
mod task;
mod theme;
mod widgets;
mod work;

use std::ops::ControlFlow;

use eframe::egui::{self, Context, Ui};
use tinker_engine::{Problem, Result};

pub use command::Command;

use crate::library::Library;
use attach::AttachScreen;
use home::Home;
use opening::{Opening, Permission, Step};
use task::Task;
use work::Workbench;

/// Opens the window, and returns when it is closed.
pub fn open(project: Option<String>) -> Result<()> {
    let library = Library::of_user()?;
    let viewport = egui::ViewportBuilder::default().with_app_id("tinker").with_title("Tinker");
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png")).unwrap_or_default();
    let viewport = viewport.with_icon(icon).with_inner_size([1280.0, 720.0]).with_min_inner_size([1000.0, 620.0]);
    let options = eframe::NativeOptions { viewport, renderer: eframe::Renderer::Glow, ..Default::default() };
    eframe::run_native("Tinker", options, Box::new(|cc| Ok(Box::new(App::new(&cc.egui_ctx, library, project)))))
        .map_err(|error| {
            // The window library's errors start with a path in its own source.
            let cause = error.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
            Problem::new(format!("could not open a window: {cause}"))
                .help("the command line needs no display: try `tinker run breakout more-score`, or see `tinker --help`")
        })
}

pub struct App {
    library: Library,
    home: Home,
    opening: Task<Result<Step>>,
    permission: Option<Permission>,
    attach: Option<AttachScreen>,
    work: Option<Workbench>,
}

impl App {
    /// `project` is a folder or the name of a bundled project.
    pub fn new(ctx: &Context, library: Library, project: Option<String>) -> Self {
        theme::install(ctx);
        let mut app = Self {
            home: Home::new(ctx, &library),
            library,
            opening: Task::default(),
            permission: None,
            attach: None,
            work: None,
        };
        project.into_iter().for_each(|project| app.open(ctx, Opening::Existing(project)));
        app
    }

    fn open(&mut self, ctx: &Context, opening: Opening) {
        let library = self.library.clone();
        self.opening = Task::once(ctx, move || opening.carry_out(&library));
    }

    fn set_work(&mut self, ctx: &Context, work: Option<Workbench>) {
        let title = work.as_ref().map_or("Tinker".into(), |work| format!("{} – Tinker", work.name()));
        ctx.send_viewport_cmd(egui::ViewportCommand::Title(title));
        (self.work, self.attach) = (work, None);
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        if let Some(path) = ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open(ctx, Opening::Existing(path.to_string_lossy().into_owned()));
        }
        match (task::take_crash(ctx).map(Err).or_else(|| self.opening.take()), &mut self.work, &mut self.attach) {
            (Some(Ok(Step::Open(opened))), ..) => self.set_work(ctx, Some(Workbench::new(ctx, *opened, &self.library))),
            (Some(Ok(Step::Ask(permission))), ..) => self.permission = Some(permission),
            (Some(Ok(Step::Discover(directory))), ..) => {
                self.attach = Some(AttachScreen::new(ctx, directory));
                self.work = None;
            }
            (Some(Err(problem)), Some(work), _) => work.say(Err(problem)),
            (Some(Err(problem)), _, Some(attach)) => attach.problem = Some(problem),
            (Some(Err(problem)), ..) => self.home.problem = Some(problem),
            (None, ..) => {}
        }
        self.work.iter_mut().for_each(Workbench::listen);
        if let Some(attach) = &mut self.attach {
            attach.receive_events();
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        let next = match (&mut self.work, &mut self.attach) {
            (Some(work), _) => work.show(ui).map_continue(|()| None),
            (_, Some(attach)) => attach.show(ui, self.opening.is_busy()),
            _ => ControlFlow::Continue(self.home.show(ui, self.opening.is_busy())),
        };
        match next {
            ControlFlow::Continue(opening) => opening.into_iter().for_each(|opening| self.open(&ctx, opening)),
            ControlFlow::Break(()) => {
                (self.home, self.opening) = (Home::new(&ctx, &self.library), Task::default());
                self.set_work(&ctx, None);
            }
        }
        if let Some(granted) = self.permission.as_ref().and_then(|permission| permission.ask(ui)) {
            self.permission
                .take()
                .filter(|_| granted)
                .into_iter()
                .for_each(|permission| self.open(&ctx, Opening::Trusted(permission)));
        }
    }
}
