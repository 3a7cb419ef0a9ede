//! `tinker run`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use tinker_engine::mechanic::figure;
use tinker_engine::playtest::{Control, Pool, Strength, Target};
use tinker_engine::project::{MAX_BUDGET, Project};
use tinker_engine::propose::Method;
use tinker_engine::record::{Candidate, ExperimentKind, Group, Origin, Report, Settings, Stage, signed};
use tinker_engine::run;
use tinker_engine::store::{Store, StoredRun};
use tinker_engine::{Problem, Result};

use super::levels::{self, LevelOptions};
use super::mechanic::read_mechanic;
use super::output::{Output, print_diagnostic, progress_bar, table};
use super::{ProjectArg, Threads};

#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    project: ProjectArg,
    /// One of the project's experiments
    experiment: String,
    /// The same seed gives the same result, on any number of threads [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The most playouts to use, confirmation included [default: the experiment's]
    #[arg(long, value_name = "PLAYOUTS", value_parser = clap::value_parser!(u64).range(1..=MAX_BUDGET))]
    budget: Option<u64>,
    /// How to search [default: archive for mechanics, and reach for enemies]
    #[arg(long, value_name = "M", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Method::all().map(Method::name)).try_map(|name| name.parse::<Method>()))]
    method: Option<Method>,
    /// Grow from this mechanic, leaving its `// locked` lines alone. For enemies, gate them on it. For a runner, switch it on
    #[arg(long, value_name = "FILE", visible_alias = "ability")]
    start: Option<PathBuf>,
    /// Check this mechanic's health, and list its nearest healthy forms
    #[arg(long, value_name = "FILE", conflicts_with_all = ["start", "method"])]
    tame: Option<PathBuf>,
    /// The gain to aim for: subtle, noticeable, strong, unlimited, or shares such as 0.1..0.3 [default: the experiment's]
    #[arg(long, value_name = "S", value_parser = |text: &str| text.parse::<Strength>().map_err(|problem| problem.to_string()))]
    strength: Option<Strength>,
    /// Go on with the latest run that has these settings, or start one if there is none
    #[arg(long)]
    resume: bool,
    /// Neither save this run nor let saved ratings steer it
    #[arg(long, conflicts_with = "resume")]
    no_store: bool,
    /// How many ideas to list (JSON has them all)
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    levels: LevelOptions,
}

impl Run {
    pub fn execute(self) -> Result<Output> {
        let project = self.project.load()?;
        let experiment = project.experiment(&self.experiment)?;
        if (self.tame.is_some() || self.strength.is_some()) && !experiment.seeks_mechanics() {
            let problem = Problem::new(format!("`{}` does not search for mechanics", experiment.name));
            return Err(problem.help("leave out `--tame` and `--strength`"));
        }
        let start =
            self.start.as_ref().or(self.tame.as_ref()).map(|path| read_mechanic(path, &project)?).transpose()?;
        if self.budget.is_some() && !experiment.seeks_mechanics() {
            print_diagnostic(&format!(
                "warning: `--budget` is for mechanics, and `{}` does not use it",
                experiment.name
            ));
        }
        if start.is_some() && project.puzzle().is_some() {
            return Err(Problem::new("a puzzle has no mechanics to start from").help("leave out `--start`"));
        }
        let of_levels = self.levels.settings(&project, experiment)?;
        let settings = Settings {
            seed: self.seed.unwrap_or(0),
            budget: self.budget,
            method: self.method,
            start,
            strength: self.strength,
            is_taming: self.tame.is_some(),
            ..of_levels
        };
        let store = if self.no_store { Store::in_memory() } else { open_writable_store(&project) }?;
        for problem in store.list_feedback_problems() {
            print_diagnostic(&format!("warning: {problem}"));
        }
        let matches = |run: &StoredRun| {
            self.seed.is_none_or(|seed| seed == run.report.seed)
                && self.budget.is_none_or(|budget| budget == run.report.budget)
                && self.method.is_none_or(|method| method == run.report.method)
                && self.strength.is_none_or(|strength| Some(strength) == run.settings().strength)
                && settings.is_taming == run.settings().is_taming
                && (settings.start.is_none() || settings.start == run.settings().start)
                && (experiment.seeks_mechanics() || settings == *run.settings())
        };
        let is_current =
            |run: &StoredRun| run.fits(&project, experiment) && run.report.objective == experiment.objective.describe();
        let earlier = if self.resume { store.runs(Some(&experiment.name))?.into_iter().find(matches) } else { None };
        let earlier = earlier.filter(|run| run.report.stage != Stage::Done || is_current(run));

        let (bar, began) = (progress_bar(0), Instant::now());
        let (mut first_idea, mut number) = (None, earlier.as_ref().map(|run| run.id));
        let mut publish = |run::Update { run, report, .. }: run::Update| {
            (first_idea, number) = (first_idea.or((report.confirmed() > 0).then(|| began.elapsed())), Some(run));
            bar.set_length(report.budget);
            bar.set_position(report.playouts);
            bar.set_message(format!(
                "{}, {} tried, {} confirmed",
                report.stage.label(),
                report.tried,
                report.confirmed()
            ));
        };
        let pool = Arc::new(Pool::new(project.game(), self.threads.count())?);
        let run = run::Run {
            project: &project,
            experiment,
            pool,
            store: &store,
            control: Control::default(),
            actions: None,
            publish: &mut publish,
        };
        let mut report = match &earlier {
            Some(earlier) => run.resume(earlier),
            None => run.start(&settings),
        }?;
        drop(bar);
        report.apply_names(&store.opinions(&experiment.name));
        let name = number.filter(|_| !self.no_store).map_or("The run".into(), |number| format!("Run {number}"));
        let first = first_idea
            .filter(|_| experiment.seeks_mechanics())
            .map(|time| format!(", and the first idea was confirmed after {:.2} s", time.as_secs_f64()));
        print_diagnostic(&format!("{name} took {:.2} s{}.", began.elapsed().as_secs_f64(), first.unwrap_or_default()));
        let mut json = json!(report);
        // The other keys are those that `tinker history` gives for this run.
        let warnings = project.list_warnings();
        let mut text = describe(&project, &report, self.top);
        for warning in warnings.iter().rev() {
            text = format!("warning: {warning}\n{text}");
        }
        if !warnings.is_empty() {
            json["warnings"] = json!(warnings);
        }
        Ok(Output::done(text, json))
    }
}

pub(super) fn the_rest(Report { candidates, .. }: &Report, top: usize) -> Option<String> {
    (candidates.len() > top).then(|| format!("Add `--top {}` to list them all.", candidates.len()))
}

fn open_writable_store(project: &Project) -> Result<Store> {
    let store = Store::open_project(project).and_then(|store| store.get_write_problem().map_or(Ok(store), Err));
    store.map_err(|problem| {
        let help = format!("{}; `--no-store` runs without saving", problem.help.as_deref().unwrap_or_default());
        problem.help(help)
    })
}

pub(super) fn describe(project: &Project, report: &Report, top: usize) -> String {
    let Report { experiment, objective, baseline, advice, .. } = report;
    if report.kind != Some(ExperimentKind::Mechanics) {
        return levels::describe(project, report, top);
    }
    let plain = match Target::describe_all(&report.baseline_targets) {
        Some(targets) if report.is_distance => format!("In the plain game, {targets}"),
        targets => {
            let targets = targets.map(|targets| format!(": {targets}")).unwrap_or_default();
            format!("The plain game scores {}{targets}", figure(baseline.unwrap_or_default()))
        }
    };
    let mut lines = vec![format!("{}, {experiment}: {objective}. {plain}.", project.name)];
    lines.extend(report.strength.map(|strength| format!("Strength: {strength}.")));
    if *advice > 0 {
        lines.push(format!("Your ratings and marks on {advice} mechanics steered this run."));
    }
    let shown: Vec<&Candidate> = report.candidates.iter().take(top).collect();
    let others = report.comparisons.iter().filter(|file| shown.iter().all(|found| found.id != file.id));
    let rows = Vec::from_iter(shown.iter().map(|found| row(found, false)).chain(others.map(|file| row(file, true))));
    if !rows.is_empty() {
        lines.push(table(["Id", report.get_score_label(), "Gain", "Idea", "Evidence"], &[0, 1, 2], rows));
    }
    let is_compared = |name: &String| {
        let origin = Origin::File(name.clone());
        report.comparisons.iter().chain(&report.candidates).any(|candidate| candidate.origin == origin)
    };
    let skipped = project.mechanics.iter().filter(|file| !file.enabled && !file.exported && !is_compared(&file.name));
    let skipped = Vec::from_iter(skipped.map(|file| file.name.as_str())).join(", ");
    if !skipped.is_empty() && report.stage == Stage::Done && !report.is_taming {
        lines.push(format!("Not played for comparison: {skipped}. `tinker play --mechanic NAME` scores one."));
    }
    let confirmed = report.confirmed();
    lines.push(format!(
        "{confirmed} of {} ideas confirmed. {} mechanics tried ({} with faults) in {} playouts.",
        report.candidates.len(),
        report.tried,
        report.faults,
        report.playouts
    ));
    lines.extend(report.reason.clone());
    lines.extend(report.first_fault.iter().map(|fault| format!("The first fault: {fault}")));
    lines.extend(the_rest(report, top));
    lines.extend(
        report
            .objective_problem
            .iter()
            .map(|problem| format!("warning: {} mechanics could not be scored: {problem}", report.unscored)),
    );
    match report
        .candidates
        .first()
        .filter(|best| best.confirmed && (report.strength.is_none() || best.flags.is_empty()))
    {
        Some(best) => lines.push(format!("\nThe best:\n\n{}", project.own_code(&best.code))),
        None if report.stage != Stage::Done => {
            lines.push("This run has not finished. `tinker run --resume` goes on with it.".into())
        }
        None if report.disallowed * 2 > report.tried => {
            lines.push(format!("{} of the mechanics broke a requirement. Try loosening `require`.", report.disallowed))
        }
        None if report.reason.is_some() => {}
        None => {
            lines.push("Nothing clearly beat the plain game. Try a larger --budget, or grant more in the scope.".into())
        }
    }
    lines.join("\n")
}

fn row(candidate: &Candidate, is_comparison: bool) -> [String; 5] {
    let interval = candidate.interval_text().map(|range| format!(" ({range})")).unwrap_or_default();
    let evidence = [format!("{}{interval}", candidate.verdict.label())]
        .into_iter()
        .chain(candidate.targets.iter().map(Target::to_string))
        .chain((candidate.get_group() == Group::Tweak).then(|| "a tweak: a new value for good".into()))
        .chain(candidate.flags.iter().map(|flag| format!("! {}", flag.label())));
    let source = match &candidate.origin {
        Origin::File(name) => format!("For comparison, {name}.rhai: "),
        _ if is_comparison => "For comparison: ".into(),
        _ => String::new(),
    };
    let score = candidate.score.map_or_else(|| "–".into(), figure);
    [
        candidate.id.clone(),
        score,
        Vec::from_iter(
            [candidate.gain.map_or_else(|| "–".into(), signed)].into_iter().chain(candidate.format_relative_gain()),
        )
        .join("\n"),
        format!(
            "{source}{}{}",
            candidate.get_name().map(|name| format!("{name}\n")).unwrap_or_default(),
            candidate.summary
        ),
        evidence.collect::<Vec<_>>().join("\n"),
    ]
}
