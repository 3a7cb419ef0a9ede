//! The running search, and the measuring that goes on beside it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use eframe::egui::Context;
use tinker_engine::Result;
use tinker_engine::mechanic::Mechanic;
use tinker_engine::playtest::Pool;
use tinker_engine::record::{Action, Report, Settings};
use tinker_engine::run::{Run, Update};
use tinker_engine::store::{Store, StoredRun};

use super::Study;
use super::clerk::{Clerk, Order};
use super::view::Wanted;
use crate::window::task::Task;

pub enum Start {
    New(Box<Settings>),
    Resume(Box<StoredRun>),
}

#[derive(Default)]
pub struct Runner {
    pub search: Task<Result<Report>>,
    actions: Option<Sender<Action>>,
    /// Of the running search, or of the run that is being looked at.
    pub report: Option<Report>,
    pub measuring: Task<Result<()>>,
    /// The code that has been sent for measuring under this version of the experiment.
    asked: HashSet<String>,
}

impl Runner {
    pub fn start(&mut self, ctx: &Context, study: &Study, store: &Store, clerk: &Clerk, start: Start) {
        let (study, store, orders, (sender, actions)) = (study.clone(), store.clone(), clerk.sender(), channel());
        (self.actions, self.report) = (Some(sender), None);
        if matches!(start, Start::Resume(_)) {
            self.steer(Action::Objective(study.experiment().objective.clone()));
        }
        self.search = Task::start(ctx, move |post| {
            let mut publish = |Update { run, report, stored }: Update| {
                let _ = orders.send(Order::Found {
                    experiment: report.experiment.clone(),
                    run,
                    leaders: report.ids(),
                    stored,
                });
                post.send(Ok(report.clone()));
            };
            let finished = Pool::new(study.project.game(), None).and_then(|pool| {
                let (project, experiment, control) = (&*study.project, study.experiment(), post.control.clone());
                let run = Run {
                    project,
                    experiment,
                    pool: Arc::new(pool),
                    store: &store,
                    control,
                    actions: Some(actions),
                    publish: &mut publish,
                };
                match &start {
                    Start::New(settings) => run.start(settings),
                    Start::Resume(earlier) => run.resume(earlier),
                }
            });
            let _ = orders.send(Order::Refresh);
            post.send(finished);
        });
    }

    pub fn steer(&self, action: Action) {
        // With no search going there is nobody to tell. The next one reads the store.
        self.actions.iter().for_each(|actions| _ = actions.send(action.clone()));
    }

    pub fn listen(&mut self) -> Result<()> {
        while let Some(report) = self.search.take() {
            self.report = Some(report?);
        }
        self.measuring.take().unwrap_or(Ok(()))
    }

    /// What was measured before no longer counts.
    pub fn forget(&mut self) {
        (self.measuring, self.asked) = <_>::default();
    }

    /// Confirms those of `wanted` that have not been asked for yet, unless measuring is under way.
    pub fn measure(&mut self, ctx: &Context, study: &Study, clerk: &Clerk, wanted: &[Wanted]) {
        let new = wanted.iter().filter(|wanted| !self.measuring.is_busy() && self.asked.insert(wanted.code.clone()));
        let (new, orders): (Vec<Wanted>, _) = (new.cloned().collect(), clerk.sender());
        if new.is_empty() {
            return;
        }
        let (scope, experiment) = (study.project.scope.clone(), study.experiment().name.clone());
        self.measuring = study.task(ctx, move |bench, _| {
            for Wanted { code, origin, list } in &new {
                // Code that the scope no longer allows keeps its old result, and the inspector says why.
                let Ok(mechanic) = Mechanic::read("mechanic", code, &scope) else { continue };
                let candidate = bench.confirm(&mechanic, origin.clone(), new.len())?.into();
                let _ = orders.send(Order::Keep {
                    experiment: experiment.clone(),
                    candidate,
                    list: *list,
                    instead_of: None,
                });
            }
            Ok(())
        });
    }
}
