//! Runs an experiment: its proposer suggests, workers playtest in parallel, and one scribe stores and publishes.

mod appraise;
pub mod ask;
mod bench;
mod edits;
mod endless;
mod enemies;
mod finish;
mod gate_on;
mod levels;
mod plan;
mod score;
mod scribe;
mod search;

use std::sync::Arc;
use std::sync::mpsc::Receiver;

pub use appraise::{Appraisal, Appraiser};
pub use bench::{Bench, Showing};
pub use endless::Endless;
pub use gate_on::gate_on;
pub use score::{Scored, play};

use crate::playtest::{Control, Interrupt, Lab, Pool};
use crate::project::{Experiment, Project, Task};
use crate::propose::Method;
use crate::record::{Action, Candidate, ExperimentKind, Report, RunId, Settings, Stage, observe_profile};
use crate::store::{RunOrigin, Store, StoredRun};
use crate::{Problem, Result};
use edits::EditRun;
use enemies::EnemyRun;
use plan::Plan;
use scribe::Scribe;
use search::Search;

/// What a run needs. Its result depends on the project, the settings and the designer's actions, and never on the
/// number of threads or on being interrupted. If it is stopped, its report says how far it got.
pub struct Run<'a> {
    pub project: &'a Project,
    pub experiment: &'a Experiment,
    pub pool: Arc<Pool>,
    pub store: &'a Store,
    pub control: Control,
    /// What the designer does while it runs.
    pub actions: Option<Receiver<Action>>,
    pub publish: &'a mut dyn FnMut(Update),
}

/// News of a run. All of it is already in the store.
pub struct Update<'a> {
    pub run: RunId,
    pub report: &'a Report,
    /// The candidates that are new or better measured since the last update.
    pub stored: Vec<Candidate>,
}

impl Run<'_> {
    /// Starts a new run, steered by the ratings and marks that the store holds.
    pub fn start(self, settings: &Settings) -> Result<Report> {
        let origin = RunOrigin {
            settings: settings.clone(),
            objective: self.experiment.objective.clone(),
            project: digest(self.project, self.experiment),
            fingerprint: Some(self.experiment.fingerprint),
        };
        let mut advice = vec![];
        for (code, taste) in self.store.opinions(&self.experiment.name).advice() {
            let stored = self.store.find_cached(&self.experiment.name, &Candidate::id_of(&code))?;
            advice.push(Action::Advice(code.clone(), taste));
            advice.extend(
                stored.and_then(|stored| stored.assessment?.relative_gain).map(|gain| Action::Gain(code, gain)),
            );
        }
        let id = self.store.begin_run(&origin, &self.opening(&origin)?, &advice)?;
        let store = self.store;
        self.go(id, &origin).inspect_err(|_| {
            // A run that was refused has nothing to show or to resume. The refusal matters more than a failure here.
            if store.run(id).is_ok_and(|run| run.report.candidates.is_empty() && run.report.tried == 0) {
                _ = store.delete_claimed_runs(&[id]);
            }
        })
    }

    /// Goes on with a run that was stopped or killed. For a finished run, this gives its report.
    pub fn resume(self, run: &StoredRun) -> Result<Report> {
        if run.report.stage == Stage::Done {
            return Ok(run.report.clone());
        } else if !run.fits(self.project, self.experiment) {
            let problem =
                format!("the project has changed since run {} began, or Tinker has, so it cannot go on", run.id);
            return Err(Problem::new(problem).help("undo the change, or start a new run"));
        }
        // The objective's place in the manifest is not stored, and problems should point at it.
        let same = run.origin.objective.describe() == self.experiment.objective.describe();
        let objective = if same { &self.experiment.objective } else { &run.origin.objective }.clone();
        self.go(run.id, &RunOrigin { objective, ..run.origin.clone() })
    }

    fn opening(&self, RunOrigin { settings, objective, .. }: &RunOrigin) -> Result<Report> {
        let own_method = if settings.is_taming { Method::Archive } else { self.experiment.method };
        let method = self.experiment.task.method(settings.method.or(Some(own_method)))?;
        let plan =
            self.experiment.seeks_mechanics().then(|| Plan::new(self.experiment, settings, method)).transpose()?;
        Ok(Report {
            experiment: self.experiment.name.clone(),
            is_distance: self.experiment.objective.is_distance(),
            kind: Some(match self.experiment.task {
                Task::Mechanics | Task::Prompts(_) => ExperimentKind::Mechanics,
                Task::Edits(_) => ExperimentKind::Edits,
                Task::Enemies(_) => ExperimentKind::Enemies,
                Task::Levels(_) => ExperimentKind::Levels,
            }),
            objective: objective.describe(),
            direction: objective.direction(),
            method,
            is_taming: settings.is_taming,
            seed: settings.seed,
            budget: plan.as_ref().map_or(0, |plan| plan.budget),
            strength: plan.and_then(|plan| plan.strength),
            ..Report::default()
        })
    }

    fn go(self, id: RunId, origin: &RunOrigin) -> Result<Report> {
        let _claim = self.store.claim(id)?;
        let (report, RunOrigin { settings, objective, .. }) = (self.opening(origin)?, origin);
        let Self { project, experiment, pool, store, control, actions, publish } = self;
        let mut scribe = Scribe::new(store, id, report, actions, publish)?;
        let aimed = &mut experiment.clone();
        aimed.objective = objective.clone();
        let (ended, trials) = match &experiment.task {
            Task::Mechanics | Task::Prompts(_) => {
                let plan = Plan::new(experiment, settings, scribe.report.method)?;
                let profile = observe_profile(project, experiment, &pool)?;
                let mut lab =
                    Lab::new(pool, experiment.protocol.clone(), &project.reflection.buttons, objective, control)?;
                lab.keep_journal(store.journal(id)?);
                let ended = Search::new(project, experiment, settings, plan, profile, &mut lab, &mut scribe)
                    .and_then(Search::run);
                (scribe.report.playouts, scribe.report.ticks) = (lab.playouts, lab.ticks);
                (ended, lab.take_journal())
            }
            Task::Edits(task) => {
                let run = EditRun { project, experiment: aimed, task, settings, pool: &pool, control: &control };
                (run.run(&mut scribe), vec![])
            }
            Task::Levels(task) => (levels::run(aimed, task, settings, &pool, &control, &mut scribe), vec![]),
            Task::Enemies(task) => (
                EnemyRun::new(project, aimed, task, settings, &pool, &control)?.run(scribe.report.method, &mut scribe),
                vec![],
            ),
        };
        match ended {
            Ok(()) | Err(Interrupt::Stopped) => scribe.keep(trials).map(|()| scribe.furthest().clone()),
            Err(Interrupt::Failed(problem)) => Err(problem),
        }
    }
}

impl StoredRun {
    /// Whether the project, apart from the objective, is as it was when this run began.
    pub fn fits(&self, project: &Project, experiment: &Experiment) -> bool {
        self.origin.project == digest(project, experiment)
    }
}

fn digest(project: &Project, experiment: &Experiment) -> u64 {
    let Experiment { fingerprint, task, hooks, method, strength, budget, evolution, start, .. } = experiment;
    crate::digest(&format!(
        "{:?}",
        (fingerprint, task, hooks, method, strength, budget, evolution, start, &project.scope)
    ))
}
