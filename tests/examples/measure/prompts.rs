//! Puts requests, pairs and mixes to the model that `TINKER_LLM_URL` names. `benchmarks/prompts/run` sets one up.
//!
//! Arguments: any of `requests[=FILE]`, `pairs[=COUNT]` and `mixes[=COUNT]`. Each answer goes to standard error.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tinker_engine::game::Input;
use tinker_engine::model::{Model, Server};
use tinker_engine::playtest::Control;
use tinker_engine::project::{Experiment, Project};
use tinker_engine::propose::prompts::{Barrier, Wish};
use tinker_engine::run::ask::{Answer, Asker, Question, Session, Standing};
use tinker_engine::store::Store;
use tinker_tests::{Asked, bundled, first, pool, root};

#[derive(Default)]
struct Tally {
    counts: BTreeMap<String, usize>,
    answers: Vec<Answer>,
}

impl Tally {
    fn ask(&mut self, model: &Model, project: &Project, experiment: &Experiment, question: &Question) -> Answer {
        let asker = Asker { project, experiment, model, pool: pool(project, 2), control: Control::default() };
        self.answers.push(asker.ask(question, &|_| {}).unwrap());
        self.answers[self.answers.len() - 1].clone()
    }

    fn count(&mut self, outcome: &str) {
        *self.counts.entry(outcome.into()).or_default() += 1;
    }

    fn note(&mut self, outcome: &str, project: &Project, wish: &Wish, answer: &Answer) {
        self.count(outcome);
        let refusals = answer.refusals.iter().map(|refusal| format!(" [{}]", refusal.problem.message));
        let said = answer.behaviour.iter().map(|behaviour| {
            let (name, description) = (behaviour.note.name.as_deref().unwrap_or_default(), &behaviour.note.description);
            format!("{name} \"{description}\" | {}", behaviour.mechanic.describe(&project.scope))
        });
        eprintln!("{outcome}: {} => {}", wish.title(), String::from_iter(said.chain(refusals)));
    }

    fn print(&self, title: &str) {
        println!("\n{title}: {}", self.answers.len());
        self.counts.iter().for_each(|(outcome, count)| println!("  {outcome}: {count}"));
        println!(
            "  accepted at the first try: {}",
            self.answers.iter().filter(|answer| answer.refusals.is_empty()).count()
        );
        let spread = |what: &str, time: fn(&Answer) -> std::time::Duration| {
            let mut times = Vec::from_iter(self.answers.iter().map(time));
            times.sort();
            println!("  {what}: median {:.1?}, most {:.1?}", times[times.len() / 2], times[times.len() - 1]);
        };
        spread("model", |answer| answer.waiting);
        spread("overhead", |answer| answer.overhead);
        spread("scoring", |answer| answer.scoring);
    }
}

/// The paper's category for an answer that was not accepted.
fn failure(answer: &Answer) -> &'static str {
    match answer.reason() {
        Some(refusal) if refusal.is_guardrail() => "stopped by a guardrail",
        Some(refusal) if refusal.barrier == Barrier::Trial => "runtime error",
        Some(refusal) if refusal.barrier == Barrier::NoEffect => "no effect",
        _ => "compile error",
    }
}

fn requests(model: &Model, file: PathBuf) {
    let mut tally = Tally::default();
    for asked in Asked::read_all(&file) {
        let (project, store) = (asked.project(), Store::in_memory().unwrap());
        let experiment = asked.experiment(&project);
        let question = match experiment.takes_requests() {
            true => Session::new(&project, experiment, &store, 0).unwrap().question(asked.wish()),
            false => Question::new(&project, experiment, asked.wish()).unwrap(),
        };
        let answer = tally.ask(model, &project, experiment, &question);
        let outcome = match &answer.behaviour {
            Some(behaviour) if asked.is_met_by(&project, &behaviour.mechanic) => "right",
            Some(_) => "valid but wrong",
            None => failure(&answer),
        };
        (outcome == "right").then(|| tally.count(&format!("right in {}", asked.scene)));
        tally.note(outcome, &project, &asked.wish(), &answer);
    }
    tally.print("Requests");
}

/// Every pair that a player can make, and that is neither authored nor an example, each in a fresh room.
fn pairs(model: &Model, most: usize) {
    let (project, mut tally) = (bundled("escape-room"), Tally::default());
    let (experiment, names) = (first(&project), Vec::from_iter(project.scope.objects.keys()));
    let all = names
        .iter()
        .enumerate()
        .flat_map(|(at, a)| names[at + 1..].iter().map(|b| Wish::pair([(*a).clone(), (*b).clone()])));
    let is_open = |wish: &Wish| {
        !["door + key", "bookshelf + door"].contains(&&*wish.title())
            && experiment.prompting.examples.iter().all(|example| example.wish != *wish)
    };
    for wish in all.filter(is_open).take(most) {
        let store = Store::in_memory().unwrap();
        let mut session = Session::new(&project, experiment, &store, 0).unwrap();
        let answer = tally.ask(model, &project, experiment, &session.question(wish.clone()));
        let outcome = match answer.behaviour.clone() {
            Some(behaviour) if behaviour.is_nothing() => "no interaction",
            Some(behaviour) => {
                let at = session.adopt(&wish, behaviour).unwrap();
                (0..600).for_each(|_| _ = session.step(Input::default()).unwrap());
                match session.held()[at].standing {
                    Standing::RolledBack(_) => "stopped by a guardrail",
                    _ if session.game().measure("game.key_shown") == Ok(1.0) => "high-impact interaction",
                    _ => "novel interaction",
                }
            }
            None => failure(&answer),
        };
        tally.note(outcome, &project, &wish, &answer);
    }
    tally.print("Pairs");
}

/// Breadth first from the book, as in the paper. One that moves the wizard has a use outside combat.
fn mixes(model: &Model, most: usize) {
    let (project, store, mut tally) = (bundled("spells"), Store::in_memory().unwrap(), Tally::default());
    let experiment = first(&project);
    for (a, b) in (1..).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let mut session = Session::new(&project, experiment, &store, 0).unwrap();
        let Some(later) = session.held().get(b).filter(|_| tally.answers.len() < most) else { break };
        let wish = Wish::mix([session.held()[a].behaviour.clone(), later.behaviour.clone()]);
        if experiment.prompting.examples.iter().any(|example| example.wish == wish) {
            continue;
        }
        let answer = tally.ask(model, &project, experiment, &session.question(wish.clone()));
        let outcome = match answer.behaviour.clone() {
            Some(_) if answer.is_unseen => "no effect",
            Some(behaviour) => {
                let is_copy = session.held().iter().any(|held| held.behaviour.mechanic == behaviour.mechanic);
                let moves =
                    behaviour.mechanic.touches().iter().any(|touch| {
                        touch.target.ends_with("wizard.dash()") || touch.target.ends_with("wizard.position")
                    });
                session.adopt(&wish, behaviour).unwrap();
                if is_copy {
                    "a copy of a known spell"
                } else if moves {
                    "high-impact interaction"
                } else {
                    "novel interaction"
                }
            }
            None => failure(&answer),
        };
        tally.note(outcome, &project, &wish, &answer);
    }
    tally.print("Mixes");
}

pub fn measure(args: Vec<String>) {
    let model = Model::new(Server::default().with_environment().unwrap()).unwrap();
    println!("{}: {}", model.name(), model.test(&Control::default()).unwrap());
    for arg in if args.is_empty() { ["requests", "pairs", "mixes"].map(String::from).into() } else { args } {
        let (batch, value) = arg.split_once('=').map_or((&*arg, None), |(batch, value)| (batch, Some(value)));
        let count = |usual| value.map_or(usual, |value| value.parse().unwrap());
        match batch {
            "requests" => {
                requests(&model, value.map_or(root().join("benchmarks/prompts/requests.toml"), PathBuf::from))
            }
            "pairs" => pairs(&model, count(usize::MAX)),
            "mixes" => mixes(&model, count(60)),
            other => panic!("`{other}` is not `requests`, `pairs` or `mixes`"),
        }
    }
}
