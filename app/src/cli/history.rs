//! `tinker history`

use clap::Args;
use serde_json::json;
use tinker_engine::Result;
use tinker_engine::project::Project;
use tinker_engine::record::{RunId, local_time};
use tinker_engine::store::{Store, StoredRun};

use super::ProjectArg;
use super::output::{Output, table};

#[derive(Args)]
pub(super) struct History {
    #[command(flatten)]
    project: ProjectArg,
    /// The number of a run to show in full
    run: Option<RunId>,
    /// Delete these runs, and the ideas that only they found. Ratings, pins and edits stay
    #[arg(long, value_name = "RUN", num_args = 1.., conflicts_with = "run")]
    delete: Vec<RunId>,
}

impl History {
    pub fn execute(self) -> Result<Output> {
        if let Some(id) = self.run {
            return show_run(&self.project.load()?, id);
        }
        let (library, path) = self.project.find_and_trust()?;
        let directory = Project::folder_with_manifest(&path)?;
        let store = Store::open(&directory)?;
        if !self.delete.is_empty() {
            store.delete_runs(&self.delete)?;
            return Ok(Output::done(
                format!("Runs deleted: {}.", self.delete.len()),
                json!({ "deleted": self.delete }),
            ));
        }
        // Only staleness needs the game, so the list can be had while a file is broken.
        let project = library.load(&directory);
        project.iter().try_for_each(|project| store.follow_renames(project))?;
        let runs = store.runs(None)?;
        let is_stale = |run: &StoredRun| project.as_ref().ok().map(|project| run.is_stale(project));
        let create_row = |run @ StoredRun { id, started, report, .. }: &StoredRun| {
            let (method, seed) = (report.method.name().to_owned(), report.seed.to_string());
            let outcome = report.outcome() + if is_stale(run) == Some(true) { " (stale)" } else { "" };
            [id.to_string(), local_time(*started), report.experiment.clone(), method, seed, outcome]
        };
        let create_entry = |run @ StoredRun { id, started, report, .. }: &StoredRun| {
            json!({ "run": id, "started": started, "experiment": report.experiment, "kind": report.kind, "method": report.method,
                    "seed": report.seed, "stage": report.stage, "playouts": report.playouts, "confirmed": report.confirmed(),
                    "stale": is_stale(run) })
        };
        let header = ["Run", "Started", "Experiment", "Method", "Seed", "Result"];
        let listing = table(header, &[0, 4], runs.iter().map(create_row));
        let text = match &project {
            _ if runs.is_empty() => "No runs yet. `tinker run` starts one.".into(),
            Ok(_) => listing,
            Err(problem) => {
                format!("{listing}\nAny of these may be stale, because the project does not load: {problem}")
            }
        };
        Ok(Output::done(text, json!({ "runs": Vec::from_iter(runs.iter().map(create_entry)) })))
    }
}

fn show_run(project: &Project, id: RunId) -> Result<Output> {
    let store = Store::open_project(project)?;
    let mut run = store.run(id)?;
    run.report.apply_names(&store.opinions(&run.report.experiment));
    let (mut text, mut json) = (super::run::describe(project, &run.report, usize::MAX), json!(run.report));
    if run.is_stale(project) {
        text = format!("Stale: the game or the experiment has changed since run {id}.\n{text}");
        json["stale"] = true.into();
    }
    Ok(Output::done(text, json))
}
