//! One thread that keeps the catalogue, the ratings and the manifest, in the order asked, and hands the window a view.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use eframe::egui::Context;
use tinker_engine::files::Files;
use tinker_engine::project::Watcher;
use tinker_engine::project::edit::Edit;
use tinker_engine::record::{Action, Candidate, Catalogue, Entry, List, Mark, Query, Rating, RunId, sheet};
use tinker_engine::run::gate_on;
use tinker_engine::store::{Store, StoredRun};
use tinker_engine::{Problem, Result};

use super::Study;
use super::editor::Sheet;
use super::view::{Axes, View};
use crate::library::{self, Library};
use crate::window::task::{Post, Task, contain};

pub enum Order {
    Experiment(String),
    Files(Result<Files>),
    /// With the number by which a refusal names it.
    Edit(Edit, u64),
    DeleteRun(RunId),
    /// What to list, what to plot, and the selected candidate's id.
    Look(Query, Axes, Option<String>),
    /// News from a run in this experiment, which has stored it already.
    Found {
        experiment: String,
        run: RunId,
        leaders: Vec<String>,
        stored: Vec<Candidate>,
    },
    /// Stores a measurement, and adds it to a list in place of another.
    Keep {
        experiment: String,
        candidate: Box<Candidate>,
        list: Option<List>,
        instead_of: Option<String>,
    },
    /// Asks for a candidate by its id, to select it.
    Fetch(String),
    Rate(Rating),
    Mark(Mark),
    Import(PathBuf),
    /// Under a name.
    Draft(String, Sheet),
    /// Goes to an experiment that gates enemies on this mechanic, and adds one if need be.
    GateOn(Arc<Candidate>),
    /// Writes a level over its file, unless that has been changed since the sheet was opened.
    SaveLevel(Sheet),
    /// Picks up ended runs, and whatever another program has stored.
    Refresh,
    /// From work that has no panel to tell.
    Complain(Problem),
    Quit,
}

pub enum News {
    View(Box<View>),
    /// A new version of the project, or why the files on disk do not load.
    Study(Result<Study>),
    Fetched(Entry),
    /// The level that was being drawn in the experiment that has just been opened.
    Draft(Sheet),
    /// The experiment that has just been opened is to be run.
    Run,
    /// The manifest was left as it was by the edit with this number.
    Refused(u64),
    /// For the running search.
    Steer(Action),
    Said(Result<String>),
}

pub struct Clerk {
    orders: Sender<Order>,
    pub news: Task<News>,
    /// Closes when the thread has carried out its last order.
    finished: Receiver<()>,
}

impl Clerk {
    pub fn new(ctx: &Context, study: Study, store: Store, library: Library) -> Self {
        let ((orders, inbox), (alive, finished)) = (channel(), channel());
        let to_self = orders.clone();
        let news = Task::start(ctx, move |post| {
            let changed = move |files| _ = to_self.send(Order::Files(files));
            let watcher = Watcher::new(&study.project, changed.clone());
            // A file may have been saved since the project was loaded.
            changed(Files::read(&study.project.folder));
            watcher.as_ref().err().into_iter().for_each(|problem| post.send(News::Said(Err(problem.clone()))));
            let catalogue = Catalogue::new(&study.project, study.experiment());
            Desk { study, store, library, catalogue, runs: vec![], look: <_>::default(), version: None, post }
                .work(&inbox);
            drop(alive);
        });
        Self { orders, news, finished }
    }

    pub fn order(&self, order: Order) {
        // The thread lives until this is dropped.
        let _ = self.orders.send(order);
    }

    pub fn sender(&self) -> Sender<Order> {
        self.orders.clone()
    }
}

/// Waits, so that a rating made just before the window closes is not lost.
impl Drop for Clerk {
    fn drop(&mut self) {
        self.news.control.stop();
        self.order(Order::Quit);
        let _ = self.finished.recv();
    }
}

struct Desk<'a> {
    study: Study,
    store: Store,
    library: Library,
    catalogue: Catalogue,
    runs: Vec<StoredRun>,
    look: (Query, Axes, Option<String>),
    /// The store's, when the catalogue was read.
    version: Option<[i64; 2]>,
    post: &'a Post<News>,
}

impl Desk<'_> {
    fn work(mut self, inbox: &Receiver<Order>) {
        for first in [Order::Refresh].into_iter().chain(inbox) {
            for order in [first].into_iter().chain(inbox.try_iter()) {
                match order {
                    Order::Quit => return,
                    Order::Files(_) | Order::GateOn(_) if self.post.control.proceed().is_err() => {}
                    order => contain(&self.post.ctx, || {
                        self.carry_out(order).unwrap_or_else(|problem| self.post.send(News::Said(Err(problem))))
                    }),
                }
            }
            let (query, axes, selected) = &self.look;
            let view = View::new(&self.study, &self.catalogue, &self.runs, query, axes, selected.as_deref());
            self.post.send(News::View(view.into()));
        }
    }

    fn name(&self) -> &str {
        &self.study.experiment().name
    }

    fn carry_out(&mut self, order: Order) -> Result<()> {
        match order {
            Order::Experiment(name) => self.adopt(self.study.about(&name))?,
            // The last good version again, or Tinker's own edit.
            Order::Files(Ok(files)) if self.study.project.is_current(&files) => {
                self.post.send(News::Study(Ok(self.study.clone())))
            }
            Order::Files(files) => {
                let project = self.check_trust().and(files).and_then(|files| self.study.project.reloaded(files));
                match project.and_then(|project| Study::new(project, self.name())) {
                    Ok(study) => self.adopt(study)?,
                    Err(problem) => self.post.send(News::Study(Err(problem))),
                }
            }
            Order::Edit(edit, number) => {
                let edited = self.check_trust().and_then(|()| self.study.project.edit(&edit));
                let edited = edited.inspect_err(|_| self.post.send(News::Refused(number)))?;
                self.adopt(Study::new(edited, self.name())?)?
            }
            Order::DeleteRun(run) => {
                self.store.delete_runs(&[run])?;
                self.version = None;
                self.refresh()?
            }
            Order::Look(query, axes, selected) => self.look = (query, axes, selected),
            Order::Found { experiment, run, leaders, stored } if experiment == self.name() => {
                self.catalogue.add(stored);
                self.catalogue.lists.insert(List::Run(run), leaders);
            }
            Order::Keep { experiment, candidate, list: Some(List::Own), instead_of } => {
                let id = candidate.id.clone();
                let stored = self.store.keep_own(&experiment, *candidate, instead_of.as_deref())?;
                if experiment == self.name() {
                    self.catalogue.add(stored);
                    self.catalogue.opinions.edits = self.store.opinions(&experiment).edits;
                    self.add_to_list(List::Own, id, instead_of.as_deref());
                }
            }
            Order::Keep { experiment, candidate, list, .. } if experiment == self.name() => {
                let id = candidate.id.clone();
                self.catalogue.add(self.store.keep(&experiment, vec![*candidate])?);
                if list == Some(List::Reranked) {
                    let ids = self.add_to_list(List::Reranked, id, None);
                    self.store.keep_reranked(&experiment, &ids)?;
                }
            }
            Order::Complain(problem) => return Err(problem),
            Order::Fetch(id) => {
                self.catalogue.get(&id).into_iter().for_each(|entry| self.post.send(News::Fetched(entry.clone())))
            }
            Order::Rate(rating) => self.opine(|store, _| store.rate(&rating))?,
            Order::Mark(mark) => self.opine(|store, study| store.mark(&study.experiment().name, &mark))?,
            Order::Import(path) => {
                let imported = self.opine(|store, study| store.import(&study.project, sheet::read(&path)?))?;
                self.post.send(News::Said(Ok(imported.to_string())));
            }
            Order::Draft(name, sheet) => self.store.keep_draft(&name, &sheet)?,
            Order::GateOn(mechanic) => {
                let (project, name) = gate_on(&self.study.project, &mechanic, &self.study.pool, &self.post.control)?;
                self.adopt(Study::new(project, &name)?)?;
                self.post.send(News::Run);
            }
            Order::SaveLevel(Sheet { name, level, saved, .. }) => {
                self.study.project.save_level(&name, &level, saved.as_ref())?;
                self.post.send(News::Said(Ok(format!("Wrote {name}"))));
            }
            Order::Refresh => self.refresh()?,
            Order::Found { .. } | Order::Keep { .. } | Order::Quit => {}
        }
        Ok(())
    }

    /// Returns the ids that `list` then has.
    fn add_to_list(&mut self, list: List, id: String, instead_of: Option<&str>) -> Vec<String> {
        let ids = self.catalogue.lists.entry(list).or_default();
        ids.retain(|other| *other != id && Some(other.as_str()) != instead_of);
        ids.push(id);
        ids.clone()
    }

    /// Loading the files again would run whatever game is now in the project's directory.
    fn check_trust(&self) -> Result<()> {
        let directory = &self.study.project.folder;
        match library::heading(directory).ok().and_then(|heading| heading.program) {
            Some(program) if !self.library.trusts(directory, &program) => Err(Problem::new(format!(
                "this project runs {program}, and you have not trusted the game that is here now"
            ))
            .help("open the project again to trust it")),
            _ => Ok(()),
        }
    }

    fn adopt(&mut self, study: Study) -> Result<()> {
        self.store.follow_renames(&study.project)?;
        let same = study.experiment().name == self.name();
        let old = std::mem::replace(&mut self.study, study);
        self.post.send(News::Study(Ok(self.study.clone())));
        if let Some(name) = Some(self.study.draft_name()).filter(|name| *name != old.draft_name()) {
            self.store.draft(&name)?.into_iter().for_each(|sheet| self.post.send(News::Draft(sheet)));
        }
        if same {
            self.catalogue.rerank(&self.study.project, self.study.experiment());
            return Ok(());
        }
        (self.catalogue, self.version) = (Catalogue::new(&self.study.project, self.study.experiment()), None);
        self.refresh()
    }

    fn refresh(&mut self) -> Result<()> {
        let version = Some(self.store.outside_version()?);
        if version != self.version {
            (self.catalogue, self.version) =
                (self.store.catalogue(&self.study.project, self.study.experiment())?, version);
        } else {
            self.store.refresh_feedback(&mut self.catalogue);
        }
        self.catalogue
            .opinions
            .problems
            .first()
            .into_iter()
            .for_each(|problem| self.post.send(News::Said(Err(problem.clone()))));
        self.runs = self.store.runs(Some(self.name()))?;
        Ok(())
    }

    /// The view shows opinions as they are read back from the store, so none is shown as saved before it is.
    fn opine<T>(&mut self, write: impl FnOnce(&Store, &Study) -> Result<T>) -> Result<T> {
        let result = write(&self.store, &self.study)?;
        let opinions = self.store.opinions(self.name());
        let before = std::mem::replace(&mut self.catalogue.opinions, opinions);
        let now = &self.catalogue.opinions;
        let subjects = before.subjects().into_iter().chain(now.subjects());
        let changed: std::collections::BTreeMap<_, _> =
            subjects.filter(|(id, _)| before.taste(id) != now.taste(id)).collect();
        for (id, code) in &changed {
            self.post.send(News::Steer(Action::Advice((*code).into(), now.taste(id))));
        }
        if let [code] = Vec::from_iter(changed.into_values())[..]
            && let Some(change) = now.describe_change(&before, code, &self.study.project.scope)
        {
            self.post.send(News::Said(Ok(change)));
        }
        Ok(result)
    }
}
