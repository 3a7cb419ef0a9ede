//! What an experiment tells a language model, and how a game asks one during play.

use super::table::Node;
use super::{MECHANICS, Project};
use crate::Result;
use crate::mechanic::{GAME, ONCE, Scope};
use crate::propose::prompts::{Asking, Behaviour, Example, Note, Prompting, Wish};

/// For any experiment on mechanics.
pub(super) const PROMPTING_KEYS: [&str; 2] = ["hint", "examples"];
pub(super) const TASK_KEYS: [&str; 3] = ["ask", "book", "trial"];
const MAX_HINT_CHARS: usize = 2_000;
const MAX_EXAMPLES: usize = 24;

/// An experiment whose game is played by hand, and takes requests.
#[derive(Clone, Debug)]
pub struct PromptTask {
    /// The behaviours that mixing starts from.
    pub book: Vec<Behaviour>,
    /// How long a behaviour is tried in a copy of live play.
    pub trial_secs: f64,
}

fn asking(table: &Node) -> Result<Asking> {
    let name = table.get("ask").map(|ask| ask.one_of("way of asking", ["words", "pairs", "mixes"])).transpose()?;
    Ok(match name {
        Some("pairs") => Asking::Pairs,
        Some("mixes") => Asking::Mixes,
        _ => Asking::Words,
    })
}

pub(super) fn task(table: &Node, project: &Project) -> Result<PromptTask> {
    if project.script().is_none() {
        return Err(table
            .problem("only a script game takes requests during play")
            .help("`tinker ask` works without this"));
    }
    let book = table.each("book", |entry| {
        let (name, _) = project.mechanic_named(entry)?;
        let file = format!("{MECHANICS}/{name}.rhai");
        let Behaviour { note, mechanic } = Behaviour::read(&file, project.files.get(&file)?, &project.scope)?;
        Ok(Behaviour { note: Note { name: note.name.clone().or(Some(Scope::words(&name))), ..note }, mechanic })
    })?;
    match asking(table)? {
        Asking::Mixes if book.len() < 2 => Err(table
            .problem("mixing needs a `book` of two or more behaviours")
            .help("list files in `mechanics/`, like `book = [\"fire\", \"frost\"]`")),
        Asking::Words | Asking::Pairs if !book.is_empty() => Err(table.problem("a `book` is for `ask = \"mixes\"`")),
        Asking::Pairs
            if !project.scope.hooks.contains_key(ONCE)
                || table.each("hooks", |hook| hook.text())?.iter().any(|hook| !hook.eq_ignore_ascii_case(ONCE)) =>
        {
            Err(table
                .problem("a pair's interaction runs once")
                .help("add [hooks.once] to tinker.toml, and list no other in `hooks`"))
        }
        _ => Ok(PromptTask { book, trial_secs: table.number_or("trial", 5.0, 0.1..=120.0)? }),
    }
}

pub(super) fn prompting(table: &Node, project: &Project, book: &[Behaviour]) -> Result<Prompting> {
    let (asking, hint) = (asking(table)?, format!("{} {}", project.about, table.text_or("hint", "")?.trim()));
    if hint.chars().count() > MAX_HINT_CHARS {
        return Err(table.problem(format!("`about` and `hint` may have up to {MAX_HINT_CHARS} characters together")));
    }
    let held = project.scope.owners.get(GAME).into_iter().flat_map(|game| game.fields.keys());
    let objects =
        Vec::from_iter(project.scope.objects.keys().chain(held).filter(|name| project.scope.reaches(name)).cloned());
    let example = |(at, (request, code)): (usize, &(Node, Node))| {
        if at == MAX_EXAMPLES {
            return Err(request.problem(format!("there may be up to {MAX_EXAMPLES} examples")));
        }
        let wish = match request.text()?.split_once(" + ").filter(|_| asking != Asking::Words) {
            Some(names) => Wish::of_two(asking, names.into(), &objects, book),
            None => Wish::words(request.text()?, &[]),
        };
        Ok(Example { wish: wish.map_err(|problem| request.place(problem))?, text: code.text()?.trim().to_owned() })
    };
    let (entries, mut examples, mut stale) = (table.tables("examples")?, vec![], vec![]);
    for (at, entry) in entries.iter().enumerate() {
        // One that the scope does not allow would teach a model to be refused. `tinker check` reports it.
        let example: Example = example((at, entry))?;
        match Behaviour::read("the example", &example.text, &project.scope) {
            Ok(_) => examples.push(example),
            Err(problem) => {
                stale.push(entry.0.problem(format!("this example is left out of prompts: {}", problem.message)))
            }
        }
    }
    Ok(Prompting { asking, hint: hint.trim().to_owned(), examples, stale })
}
