//! `tinker ask`

use clap::Args;
use serde_json::json;
use tinker_engine::model::Model;
use tinker_engine::playtest::{Control, Pool};
use tinker_engine::project::{Experiment, Project};
use tinker_engine::propose::prompts::{Behaviour, Pointed, Refusal, Wish};
use tinker_engine::record::{Candidate, signed};
use tinker_engine::run::Bench;
use tinker_engine::run::ask::{self, Answer, Asker, Question};
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

use super::output::Output;
use super::{ProjectArg, Threads};
use crate::library::Library;

#[derive(Args)]
pub(super) struct Ask {
    #[command(flatten)]
    project: ProjectArg,
    /// What should happen, in words
    #[arg(required_unless_present = "pair")]
    request: Option<String>,
    /// The experiment whose scene, players and objective to use [default: the first that is about mechanics]
    #[arg(long, value_name = "NAME")]
    experiment: Option<String>,
    /// The object that "this" means. Give it again for "that"
    #[arg(long, value_name = "OBJECT", requires = "request")]
    point: Vec<String>,
    /// Ask what two objects do together, or mix two behaviours. A kept answer needs no model
    #[arg(long, num_args = 2, value_names = ["A", "B"], conflicts_with = "request")]
    pair: Option<Vec<String>>,
    /// Ask anew, and replace the kept answer
    #[arg(long, requires = "pair")]
    again: bool,
    #[command(flatten)]
    threads: Threads,
}

impl Ask {
    pub fn execute(self) -> Result<Output> {
        let project = self.project.load()?;
        let experiment = match project.experiment_to_ask(self.experiment.as_deref())? {
            Ok(experiment) => experiment,
            Err(why) => return Ok(refused(&why.to_string(), &Answer::default())),
        };
        let (store, control) = (Store::open(&project.folder)?, Control::default());
        let (known, pool) =
            (store.behaviours(&project, experiment)?, Pool::new(project.game(), self.threads.count())?.into());
        let wish = self.wish(&project, experiment, &known)?;
        let answer = match known.into_iter().find(|kept| !self.again && wish.is_answered_by(kept)) {
            Some(kept) => {
                let mut bench = Bench::new(&project, experiment, pool, control)?;
                let candidate = (!kept.is_nothing()).then(|| ask::scored(&mut bench, &kept)).transpose()?;
                Answer { behaviour: Some(kept), candidate, ..Answer::default() }
            }
            None => {
                let model = &Model::new(Library::of_user()?.server()?.with_environment()?)?;
                let asker = Asker { project: &project, experiment, model, pool, control };
                let tell = |refusal: &Refusal| super::output::print_diagnostic(&attempt(refusal));
                let mut answer = asker.ask(&Question::new(&project, experiment, wish.clone())?, &tell)?;
                answer.keep(&store, &project, experiment, &wish)?;
                answer
            }
        };
        Ok(match (&answer.behaviour, answer.reason()) {
            (Some(behaviour), _) => accepted(&project, behaviour, &answer),
            (None, reason) => {
                refused(&reason.map(|refusal| refusal.problem.message.clone()).unwrap_or_default(), &answer)
            }
        })
    }

    fn wish(&self, project: &Project, experiment: &Experiment, known: &[Behaviour]) -> Result<Wish> {
        let objects = ask::opening_scene(project, experiment)?;
        let named = Vec::from_iter(objects.iter().filter(|object| project.scope.reaches(&object.name)));
        if let Some([first, second]) = self.pair.as_deref() {
            let names = Vec::from_iter(named.iter().map(|object| object.name.clone()));
            return Wish::of_two(experiment.prompting.asking, [first, second], &names, known);
        }
        let point = |name: &String| {
            let found = named.iter().find(|object| object.is_called(name));
            let object =
                found.ok_or_else(|| Problem::unknown("object", name, named.iter().map(|object| &object.name)))?;
            Ok(Pointed { object: Some(object.name.clone()), at: object.bounds.centre })
        };
        Wish::words(
            self.request.as_deref().unwrap_or_default(),
            &self.point.iter().map(point).collect::<Result<Vec<_>>>()?,
        )
    }
}

fn attempt(Refusal { barrier, problem, .. }: &Refusal) -> String {
    let line = problem.location.as_ref().map(|at| format!(" (in `{}`)", at.excerpt.trim())).unwrap_or_default();
    format!("{}: {}{line}", barrier.label(), problem.message).replace(char::is_control, " ")
}

fn output(text: String, mut json: serde_json::Value, answer: &Answer) -> Output {
    json["refusals"] = json!(answer.refusals);
    json["seconds"] = json!({
        "model": answer.waiting.as_secs_f64(),
        "scoring": answer.scoring.as_secs_f64(),
        "overhead": answer.overhead.as_secs_f64(),
    });
    Output::done(text, json)
}

fn refused(reason: &str, answer: &Answer) -> Output {
    output(format!("Refused: {reason}"), json!({ "accepted": false, "code": null, "reason": reason }), answer)
}

fn accepted(project: &Project, behaviour: &Behaviour, answer: &Answer) -> Output {
    let (note, code, summary) =
        (&behaviour.note, behaviour.mechanic.to_string(), behaviour.mechanic.describe(&project.scope));
    let evidence = |candidate: &Candidate| {
        let flags: String =
            candidate.flags.iter().map(|flag| format!("\n! {}. {}", flag.label(), flag.meaning())).collect();
        let (gain, verdict) = (candidate.gain.map_or("–".into(), signed), candidate.verdict.label());
        format!("Kept as {}. Gain for \"{}\": {gain}, {verdict}.{flags}", candidate.id, candidate.basis.objective)
    };
    let text = format!(
        "{}{}The code says:  {summary}\n\n{}\n{}",
        String::from_iter(note.name.iter().map(|name| format!("{name}\n"))),
        if note.description.is_empty() { String::new() } else { format!("The model says: {}\n", note.description) },
        project.own_code(&code),
        answer.candidate.as_ref().map(evidence).unwrap_or_default()
    );
    let json = json!({
        "accepted": true, "code": code, "reason": null, "summary": summary, "description": note.description,
        "name": note.name, "icon": note.icon, "candidate": answer.candidate,
    });
    output(text, json, answer)
}
