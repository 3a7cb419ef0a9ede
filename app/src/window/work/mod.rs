//! The workbench for one project. Each panel keeps its own state, reads a [`Scene`], and asks for changes by [`Intent`].

mod act;
mod answers;
mod atlas;
mod clerk;
mod controls;
mod dialogs;
mod editor;
mod flashtest_form;
mod gallery;
mod guide;
mod heat_map;
mod inspector;
mod layout;
mod live;
mod plots;
mod puzzler;
mod runner;
mod sidebar;
mod stage;
mod study;
mod survey;
mod timeline;
mod view;
mod viewer;
mod visit;

use std::cell::RefCell;
use std::sync::Arc;

use eframe::egui::{Context, Response};
use tinker_engine::mechanic::Draft;
use tinker_engine::model::Model;
use tinker_engine::project::edit::Edit;
use tinker_engine::record::{Action, Entry, Mark, Query};
use tinker_engine::store::{Store, StoredRun};
use tinker_engine::{Problem, Result};

pub use study::Opened;

use super::Command;
use super::task::Task;
use crate::library::Library;
use act::Change;
use clerk::{Clerk, News, Order};
use runner::{Runner, Start};
use study::Study;
use view::{Axes, View};

enum Intent {
    Command(Command),
    Order(Order),
    Select(Entry),
    /// With `true`, it carries on the change before, and the two are undone together.
    Revise(Draft, bool),
    Edit(Edit),
    Mark(Mark),
    /// Puts another sheet in the editor.
    Draw(editor::Sheet),
    /// The same, for another level.
    Open(editor::Sheet),
    /// The editor has changed its own sheet, from this one.
    Drew(editor::Sheet),
    /// The editor's level has been written to this file.
    SavedAs(std::path::PathBuf),
    Start(Start),
    Reopen(Box<StoredRun>),
    Survey(Option<survey::Survey>),
    Say(Result<String>),
    /// The language model's settings have changed.
    Reconnect,
}

/// What every panel may read, and where it leaves its intents.
struct Scene<'a> {
    study: &'a Study,
    view: &'a View,
    model: Option<&'a Arc<Model>>,
    intents: RefCell<Vec<Intent>>,
}

impl Scene<'_> {
    fn ask(&self, intent: Intent) {
        self.intents.borrow_mut().push(intent);
    }

    fn on_click(&self, command: Command, show: impl FnOnce(Command) -> Response) {
        if show(command).clicked() {
            self.ask(Intent::Command(command));
        }
    }
}

pub struct Workbench {
    ctx: Context,
    study: Study,
    store: Store,
    library: Library,
    model: Option<Arc<Model>>,
    connecting: Task<Result<Option<Arc<Model>>>>,
    runner: Runner,
    clerk: Clerk,
    view: Box<View>,
    /// What the clerk was last asked to show.
    look: (Query, Axes, Option<String>),
    undo: Vec<Change>,
    redo: Vec<Change>,
    /// How many edits of the manifest have been ordered.
    edit_count: u64,
    /// Until the designer picks an idea, the best one is shown.
    following: bool,
    enlarged: bool,
    /// Why the files on disk are not the ones in use.
    broken: Option<Problem>,
    unsaved: Option<Problem>,
    /// With the time at which it was said.
    notice: Option<(Result<String>, f64)>,
    sidebar: sidebar::Sidebar,
    viewer: viewer::Viewer,
    gallery: gallery::Gallery,
    guide: guide::Guide,
    plots: plots::Plots,
    inspector: Option<inspector::Inspector>,
    editor: Option<editor::Editor>,
    atlas: Option<atlas::Atlas>,
    live: Option<live::Live>,
    stage: Option<stage::Stage>,
    puzzler: Option<puzzler::Puzzler>,
    visit: Option<visit::Visit>,
    survey: Option<survey::Survey>,
    dialog: Option<dialogs::Dialog>,
}

impl Workbench {
    pub fn new(ctx: &Context, Opened { study, store, unsaved, draft, .. }: Opened, library: &Library) -> Self {
        let clerk = Clerk::new(ctx, study.clone(), store.clone(), library.clone());
        Self {
            ctx: ctx.clone(),
            library: library.clone(),
            model: None,
            connecting: connect(ctx, library),
            stage: study.experiment().takes_requests().then(|| stage::Stage::new(ctx, &study, &store, clerk.sender())),
            clerk,
            sidebar: sidebar::Sidebar::new(ctx, &study),
            editor: editor::Editor::new(&study, draft),
            atlas: atlas::Atlas::new(&study, None),
            study,
            store,
            runner: Runner::default(),
            view: Box::default(),
            look: <_>::default(),
            undo: vec![],
            redo: vec![],
            edit_count: 0,
            following: true,
            enlarged: false,
            broken: None,
            unsaved,
            notice: None,
            viewer: <_>::default(),
            gallery: <_>::default(),
            guide: <_>::default(),
            plots: <_>::default(),
            inspector: None,
            live: None,
            puzzler: None,
            visit: None,
            survey: None,
            dialog: None,
        }
    }

    pub fn name(&self) -> &str {
        &self.study.project.name
    }

    /// Good news does not hide a problem that has only just been shown.
    pub fn say(&mut self, notice: Result<String>) {
        let now = self.ctx.input(|input| input.time);
        if notice.is_err() || self.notice.as_ref().is_none_or(|(old, since)| old.is_ok() || now > since + 2.0) {
            self.notice = Some((notice, now));
        }
    }

    /// Takes in what the background threads have to report.
    pub fn listen(&mut self) {
        while let Some(news) = self.clerk.news.take() {
            match news {
                News::View(view) => self.see(view),
                News::Study(Ok(study)) => self.adopt(study),
                News::Study(Err(problem)) => self.broken = Some(problem),
                News::Fetched(entry) => _ = self.act(Intent::Select(entry)),
                News::Draft(sheet) => self.editor = editor::Editor::new(&self.study, Some(sheet)),
                News::Run => _ = self.act(Intent::Command(Command::Run)),
                News::Refused(number) => {
                    // Whichever stack has the change that would take it back, there is nothing to take back.
                    for stack in [&mut self.undo, &mut self.redo] {
                        stack.retain(|change| !change.reverts_edit(number));
                    }
                    self.sidebar.reset_objective(&self.study);
                }
                News::Steer(action) => self.runner.steer(action),
                News::Said(notice) => self.say(notice),
            }
        }
        if let Some(model) = self.connecting.take() {
            self.model = model.map_err(|problem| self.say(Err(problem))).ok().flatten();
        }
        self.runner.listen().unwrap_or_else(|problem| self.say(Err(problem)));
        self.follow_the_best();
        if self.view.study.as_ref() == Some(&self.study) && !self.runner.search.is_busy() {
            self.runner.measure(&self.ctx, &self.study, &self.clerk, &self.view.to_measure);
        }
        let returned = |event: &eframe::egui::Event| matches!(event, eframe::egui::Event::WindowFocused(true));
        if self.ctx.input(|input| input.events.iter().any(returned)) {
            self.clerk.order(Order::Refresh);
        }
    }

    fn see(&mut self, view: Box<View>) {
        // Freeing 50,000 entries takes a millisecond or two, which a frame cannot spare.
        let old = std::mem::replace(&mut self.view, view);
        if old.listed.len() > 5_000 {
            std::thread::spawn(move || drop(old));
        }
        if let Some((inspector, entry)) = self.inspector.as_mut().zip(self.view.selected.as_ref()) {
            inspector.refresh(entry);
        }
        if !self.runner.search.is_busy() && self.runner.report.is_none() {
            self.runner.report = self.view.runs.first().map(|run| run.report.clone());
        }
    }

    /// The view and the run's report come from two threads, in either order.
    fn follow_the_best(&mut self) {
        let best = self.view.listed.first().filter(|_| self.following && self.runner.report.is_some());
        if !self.study.experiment().seeks_mechanics() && self.following && self.view.listed.is_empty() {
            self.inspector = None;
        } else if let Some(best) = best.filter(|best| self.selected() != Some(&best.candidate.id)).cloned() {
            self.select(best);
        }
    }

    fn adopt(&mut self, study: Study) {
        self.broken = None;
        if study == self.study {
            return;
        }
        let old = std::mem::replace(&mut self.study, study);
        let (was, now) = (old.experiment(), self.study.experiment());
        if was.name != now.name {
            (self.runner, self.view, self.undo, self.redo, self.inspector, self.survey, self.live) = <_>::default();
            (self.gallery, self.viewer, self.following) = (<_>::default(), <_>::default(), true);
        } else if was.fingerprint != now.fingerprint && self.runner.search.is_busy() {
            self.runner.search.control.stop();
            self.notice =
                Some((Ok("The game changed, so the search was stopped.".into()), self.ctx.input(|input| input.time)));
        } else {
            self.runner.steer(Action::Objective(now.objective.clone()));
        }
        if was.fingerprint != now.fingerprint {
            self.gallery.forget_pictures();
        }
        self.editor = match self.editor.take().filter(|_| old.draft_name() == self.study.draft_name()) {
            Some(editor) => editor.carried_to(&self.study),
            None => editor::Editor::new(&self.study, None),
        };
        self.atlas = atlas::Atlas::new(&self.study, self.atlas.take().filter(|_| was.name == now.name));
        self.stage.take_if(|_| !now.takes_requests());
        self.runner.forget();
        self.sidebar.adopt(&self.ctx, &self.study);
        self.inspector.iter_mut().for_each(|inspector| inspector.adopt(&self.study));
    }

    fn selected(&self) -> Option<&String> {
        self.inspector.as_ref().map(|inspector| &inspector.entry.candidate.id)
    }

    fn select(&mut self, entry: Entry) {
        self.viewer.offer_seeds(&entry.candidate.seeds);
        let left = self.inspector.replace(inspector::Inspector::new(entry, &self.study));
        left.into_iter().for_each(|left| left.keep_unfinished(&self.ctx, &self.study, self.clerk.sender()));
    }
}

/// Reads the user's settings. Nothing is sent.
fn connect(ctx: &Context, library: &Library) -> Task<Result<Option<Arc<Model>>>> {
    let library = library.clone();
    Task::once(ctx, move || {
        let server = library.server()?.with_environment()?;
        (!server.url.trim().is_empty()).then(|| Model::new(server).map(Arc::new)).transpose()
    })
}
