//! The project and experiment that the workbench is about, and ways to work on them in the background.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use eframe::egui::Context;
use tinker_engine::playtest::{Control, Interrupt, Pool};
use tinker_engine::project::{self, Experiment, MANIFEST, Project};
use tinker_engine::record::{Candidate, List};
use tinker_engine::run::Bench;
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

use super::clerk::Order;
use super::editor::Sheet;
use crate::window::Command;
use crate::window::task::{Post, Task};

/// A project that has at least one experiment, with threads to play it on.
#[derive(Clone)]
pub struct Study {
    pub project: Arc<Project>,
    experiment: usize,
    /// Searches have their own, so that replays and edits never queue behind one.
    pub pool: Arc<Pool>,
    pub level_names: Arc<[String]>,
}

pub struct Opened {
    pub project: Arc<Project>,
    pub(super) study: Study,
    pub(super) store: Store,
    /// Why nothing can be saved.
    pub(super) unsaved: Option<Problem>,
    pub(super) draft: Option<Sheet>,
}

impl Opened {
    /// Opens on the experiment that was run last.
    pub fn new(project: Project) -> Result<Self> {
        let (store, unsaved) = match Store::open_project(&project) {
            Ok(store) => {
                let unsaved = store.get_write_problem();
                (store, unsaved)
            }
            Err(problem) => (Store::in_memory()?, Some(problem)),
        };
        let last = store.runs(None)?.into_iter().next().map(|run| run.report.experiment);
        let study = Study::new(project, &last.unwrap_or_default())?;
        Ok(Self { project: study.project.clone(), draft: store.draft(&study.draft_name())?, study, store, unsaved })
    }
}

impl Study {
    /// About the named experiment, or else the first.
    pub fn new(project: Project, experiment: &str) -> Result<Self> {
        if project.experiments.is_empty() {
            let help = "add one, such as [experiments.more-score] with `players` and `maximise`";
            return Err(Problem::new(format!("{MANIFEST} has no experiments")).help(help));
        }
        let pool = Arc::new(Pool::new(project.game(), None)?);
        Ok(Self { level_names: project.level_names().into(), project: project.into(), experiment: 0, pool }
            .about(experiment))
    }

    pub fn about(&self, experiment: &str) -> Self {
        Self { experiment: self.project.experiments.get_index_of(experiment).unwrap_or(0), ..self.clone() }
    }

    pub fn experiment(&self) -> &Experiment {
        &self.project.experiments[self.experiment]
    }

    /// The store keeps the editor's level under this name. A puzzle's experiments share one, and each arena has its own.
    pub fn draft_name(&self) -> String {
        match &self.experiment().task {
            project::Task::Edits(_) => "level".into(),
            _ => format!("arena of {}", self.experiment().name),
        }
    }

    /// Whether a command means anything in this experiment.
    pub fn offers(&self, command: Command) -> bool {
        use Command::*;
        match command {
            Stage | LastPlay => self.experiment().takes_requests(),
            Ask | Model | Rescore | Record | MoreLikeThis | Tame | TooStrong | TooWeak | NeverThis | Combine
            | EditCode | WriteOwn => self.experiment().seeks_mechanics(),
            BuildEnemies => {
                let is_arena = |other: &Experiment| matches!(other.task, project::Task::Enemies(_));
                self.experiment().seeks_mechanics() && self.project.experiments.values().any(is_arena)
            }
            Untrust => self.project.external().is_some(),
            BestEdit => self.project.puzzle().is_some(),
            Endless => matches!(self.experiment().task, project::Task::Levels(_)),
            EditLevel => !self.experiment().seeks_mechanics(),
            Adopt | Save => self.experiment().task.level().is_some(),
            _ => true,
        }
    }

    /// Measures a mechanic and adds it to the designer's own. That goes on even if whoever asked has gone.
    pub fn keep_own(
        &self,
        ctx: &Context,
        clerk: Sender<Order>,
        instead_of: Option<String>,
        measure: impl FnOnce(&mut Bench) -> Result<Candidate, Interrupt> + Send + 'static,
    ) {
        let study = self.clone();
        Task::<()>::start(ctx, move |_| {
            let bench = Bench::new(&study.project, study.experiment(), study.pool.clone(), Control::default());
            let (experiment, list) = (study.experiment().name.clone(), Some(List::Own));
            // The project may have been closed.
            let _ = clerk.send(match bench.and_then(|mut bench| Ok(measure(&mut bench)?)) {
                Ok(candidate) => Order::Keep { experiment, candidate: candidate.into(), list, instead_of },
                Err(problem) => Order::Complain(problem),
            });
        });
    }

    /// Work with a bench. A failure is its last result.
    pub fn task<T: Send + 'static>(
        &self,
        ctx: &Context,
        work: impl FnOnce(&mut Bench, &dyn Fn(T)) -> Result<(), Interrupt> + Send + 'static,
    ) -> Task<Result<T>> {
        let study = self.clone();
        Task::start(ctx, move |post: &Post<Result<T>>| {
            let bench = Bench::new(&study.project, study.experiment(), study.pool.clone(), post.control.clone());
            let done =
                bench.map_err(Interrupt::from).and_then(|mut bench| work(&mut bench, &|result| post.send(Ok(result))));
            if let Err(Interrupt::Failed(problem)) = done {
                post.send(Err(problem));
            }
        })
    }
}

/// The same version of the same experiment.
impl PartialEq for Study {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.project, &other.project) && self.experiment == other.experiment
    }
}
