//! Behaviours from words: what a language model is told, and what is made of its replies. Nothing here sends anything.

mod briefing;
mod cues;
mod examples;
mod grammar;
mod reply;
mod scene;
mod wish;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use examples::Example;
pub use scene::Scene;
pub use wish::{Pointed, Wish};

use crate::Problem;
use crate::mechanic::{Mechanic, Name, Scope, comment};

/// A first reply, and three more after being told what was wrong.
pub const ATTEMPTS: usize = 4;

/// The names of the icons that a mixed behaviour can have.
pub const ICONS: [&str; 18] = [
    "fire",
    "snowflake",
    "lightning",
    "drop",
    "wind",
    "skull",
    "heart",
    "shield",
    "star",
    "moon",
    "sun",
    "leaf",
    "mountains",
    "tornado",
    "spiral",
    "bomb",
    "ghost",
    "cloud",
];

/// How behaviours are asked for during play.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Asking {
    /// The player types a request.
    #[default]
    Words,
    /// The game asks what two objects do together.
    Pairs,
    /// The player holds one behaviour at a time, and mixes two into a new one.
    Mixes,
}

/// What a model is told about an experiment, beside its scope.
#[derive(Clone, Debug, Default)]
pub struct Prompting {
    pub asking: Asking,
    /// About the game, and the designer's advice.
    pub hint: String,
    pub examples: Vec<Example>,
    /// Why each example that the scope does not allow was left out.
    pub stale: Vec<Problem>,
}

/// What is said about a behaviour. Its description is its author's claim, which the code may not live up to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub request: String,
    pub description: String,
    pub name: Option<String>,
    /// One of [`ICONS`].
    pub icon: Option<String>,
    /// Nothing if a person wrote it.
    pub model: Option<String>,
}

impl Note {
    /// As the comments at the top of a mechanic file.
    pub fn header(&self) -> String {
        let labelled = |(label, text): (&str, &Option<String>)| Some(format!("{label}: {}", text.as_ref()?));
        let labels = [("name", &self.name), ("icon", &self.icon)].into_iter().filter_map(labelled);
        labels.chain([self.description.clone()]).map(|text| comment("//", &text)).collect()
    }
}

/// A mechanic with its note. One with no handlers says that nothing happens.
#[derive(Clone, Debug, PartialEq)]
pub struct Behaviour {
    pub note: Note,
    pub mechanic: Arc<Mechanic>,
}

impl Behaviour {
    /// Reads a mechanic file, and the comments at its top.
    pub fn read(file: &str, text: &str, scope: &Scope) -> crate::Result<Self> {
        Ok(Self { note: reply::note(text), mechanic: Mechanic::read(file, text, scope)?.into() })
    }

    pub fn title(&self) -> &str {
        self.note.name.as_ref().unwrap_or(&self.note.request)
    }

    pub fn is_nothing(&self) -> bool {
        self.mechanic.handlers.is_empty()
    }

    /// The whole file.
    pub fn text(&self) -> String {
        format!("{}{}", self.note.header(), self.mechanic)
    }
}

/// Where a behaviour was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Barrier {
    /// The reply held no whole program.
    Reply,
    /// The reader, the scope or a guardrail refused the code without running it.
    Check,
    /// It broke a guardrail or had a fault in a copy of the game.
    Trial,
    /// It ran in that copy, and changed nothing.
    NoEffect,
    /// It passed all that, and then broke in live play.
    Play,
}

impl Barrier {
    pub fn label(self) -> &'static str {
        ["no usable reply", "refused unrun", "refused in its trial", "no effect", "rolled back"][self as usize]
    }
}

/// A reply that was not accepted, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Refusal {
    pub barrier: Barrier,
    pub problem: Problem,
    /// What was refused.
    pub code: String,
}

impl Refusal {
    pub fn is_guardrail(&self) -> bool {
        self.problem.message.contains(crate::mechanic::Guardrails::BREACH)
    }
}

/// One turn of a chat.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Message {
    pub role: &'static str,
    pub content: String,
}

/// All that is sent to a model for one attempt.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pub messages: Vec<Message>,
    /// In GBNF. Every reply that it allows is a fenced file, and nearly every one passes the checker.
    pub grammar: Option<String>,
    pub temperature: f64,
}

/// One wish, and the attempts to meet it.
pub struct Dialogue<'a> {
    pub scope: &'a Scope,
    pub hooks: &'a [Name],
    pub prompting: &'a Prompting,
    pub wish: &'a Wish,
    pub scene: Scene<'a>,
    pub refusals: Vec<Refusal>,
    /// How many times the server has found the prompt too long. Each halves the examples and the scene.
    pub shrunk: u32,
}

impl Dialogue<'_> {
    /// What stays the same between requests comes first, so that a server can reuse its work on it.
    pub fn prompt(&self) -> Prompt {
        let say = |role, content| Message { role, content };
        let fenced = |code: &str| format!("```rhai\n{}\n```", code.trim());
        let mut messages = vec![say("system", briefing::write(self))];
        let examples = examples::complete(self.scope, self.hooks, &self.prompting.examples);
        for example in examples.iter().take(examples.len() >> self.shrunk).chain(&examples::nearest(self)) {
            messages.push(say("user", format!("Request: {}", example.wish.text(self.scope))));
            messages.push(say("assistant", fenced(&example.text)));
        }
        let request = self.wish.text(self.scope);
        messages.push(say("user", format!("{}Request: {request}", self.scene.text(self.shrunk))));
        if let Some((Refusal { problem, code, .. }, earlier)) = self.refusals.split_last() {
            let line = problem.location.as_ref().map(|at| format!(" at `{}`", at.excerpt.trim())).unwrap_or_default();
            // A model cannot edit the manifest.
            let help = problem.help.iter().filter(|help| !help.contains(crate::files::MANIFEST));
            let why = format!(
                "refused{line}: {}{}.",
                problem.message,
                String::from_iter(help.map(|help| format!(" ({help})")))
            );
            let advice = "If the rules forbid the request, write only a comment that says why.";
            // A small model copies what it is shown, so one that repeats its mistake is not shown it again.
            if earlier.iter().any(|refusal| refusal.problem.message == problem.message) {
                messages
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.content.insert_str(0, &format!("An earlier answer was {why} {advice}\n")));
            } else {
                let request = request.lines().next().unwrap_or_default();
                messages.push(say("assistant", fenced(&code[..code.floor_char_boundary(1_500)])));
                messages.push(say(
                    "user",
                    format!("That was {why} {advice} Otherwise write different code.\nRequest: {request}"),
                ));
            }
        }
        let temperature = if self.refusals.is_empty() { 0.0 } else { 0.7 };
        Prompt { messages, grammar: grammar::write(self), temperature }
    }

    /// The behaviour in a reply, after repairs, in its simplest form.
    pub fn read(&self, reply: &str) -> Result<Behaviour, Refusal> {
        let (mut note, mechanic) = reply::read(reply, self.scope, self.hooks)?;
        let mechanic = mechanic.simplified(self.scope);
        note.request = self.wish.title();
        if self.prompting.asking == Asking::Mixes {
            note.name.get_or_insert_with(|| note.request.chars().take(reply::MAX_NAME_CHARS).collect());
            note.icon.get_or_insert_with(|| "star".into());
        } else {
            (note.name, note.icon) = (None, None);
        }
        Ok(Behaviour { note, mechanic: mechanic.into() })
    }
}
