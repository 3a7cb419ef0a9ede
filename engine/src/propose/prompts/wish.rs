//! What is asked for.

use super::{Asking, Behaviour};
use crate::mechanic::{Name, Scope, figure};
use crate::{Problem, Result};

const MAX_REQUEST_CHARS: usize = 2_000;

/// What a model is asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Wish {
    Words(String),
    /// What do these objects do together? They are in order of name.
    Pair([Name; 2]),
    /// A new behaviour from two, which are in order of name.
    Mix(Box<[Behaviour; 2]>),
}

/// What a player clicked on while asking.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointed {
    pub object: Option<Name>,
    pub at: [f32; 2],
}

impl Pointed {
    fn place(&self) -> String {
        let [x, y] = self.at.map(|along| figure((f64::from(along) * 10.0).round() / 10.0));
        format!("vec({x}, {y})")
    }

    pub fn label(&self) -> String {
        self.object.as_ref().map_or_else(|| self.place(), Name::to_string)
    }
}

impl Wish {
    /// Each "this", "that", "it", "here" and "there" takes the next thing that was pointed at. "These" takes the rest.
    pub fn words(request: &str, pointed: &[Pointed]) -> Result<Self> {
        if request.trim().is_empty() {
            return Err(Problem::new("the request is empty").help("say what should happen, in a sentence"));
        } else if request.chars().count() > MAX_REQUEST_CHARS {
            return Err(Problem::new(format!("a request may have up to {MAX_REQUEST_CHARS} characters")));
        }
        let mut waiting = pointed.iter();
        let mut fill = |word: &str| {
            let bare = word.trim_end_matches(|c: char| c.is_ascii_punctuation());
            let meant = match bare.to_lowercase().as_str() {
                "this" | "that" | "it" => waiting.next().map(Pointed::label),
                "here" | "there" => waiting.next().map(|pointed| format!("at {}", pointed.place())),
                "these" | "those" | "them" if waiting.len() > 0 => {
                    Some(Vec::from_iter(waiting.by_ref().map(Pointed::label)).join(" and "))
                }
                _ => None,
            };
            meant.map_or_else(|| word.to_owned(), |meant| meant + &word[bare.len()..])
        };
        let text = Vec::from_iter(request.split_whitespace().map(&mut fill)).join(" ");
        let rest = Vec::from_iter(waiting.map(Pointed::label)).join(" and ");
        Ok(Self::Words(if rest.is_empty() { text } else { format!("{text} (pointing at {rest})") }))
    }

    pub fn pair(mut names: [Name; 2]) -> Self {
        names.sort();
        Self::Pair(names)
    }

    pub fn mix(mut parents: [Behaviour; 2]) -> Self {
        parents.sort_by(|a, b| a.title().cmp(b.title()));
        Self::Mix(parents.into())
    }

    /// The pair or the mix that two names stand for, in any letter case.
    pub fn of_two(asking: Asking, names: [&str; 2], objects: &[Name], book: &[Behaviour]) -> Result<Self> {
        let object = |name: &str| {
            let (name, first) = (Scope::stem(name), Scope::stem(&format!("{name}_1")));
            let found = objects.iter().find(|known| **known == name || **known == first);
            found.cloned().ok_or_else(|| Problem::unknown("object", &name, objects))
        };
        let parent = |name: &str| {
            let found = book.iter().find(|behaviour| behaviour.title().eq_ignore_ascii_case(name.trim()));
            found.cloned().ok_or_else(|| Problem::unknown("behaviour", name, book.iter().map(Behaviour::title)))
        };
        match asking {
            _ if names[0].eq_ignore_ascii_case(names[1]) => Err(Problem::new("name two different things")),
            Asking::Words => {
                Err(Problem::new("this experiment takes requests in words").help("see `ask` in tinker.toml"))
            }
            Asking::Pairs => Ok(Self::pair([object(names[0])?, object(names[1])?])),
            Asking::Mixes => Ok(Self::mix([parent(names[0])?, parent(names[1])?])),
        }
    }

    /// The request, or "a + b". The answer for a pair or a mix is kept under this.
    pub fn title(&self) -> String {
        match self {
            Self::Words(text) => text.clone(),
            Self::Pair(names) => names.join(" + "),
            Self::Mix(parents) => format!("{} + {}", parents[0].title(), parents[1].title()),
        }
    }

    /// Whether this is the kept answer. A request in words is always asked anew.
    pub fn is_answered_by(&self, kept: &Behaviour) -> bool {
        !matches!(self, Self::Words(_)) && kept.note.request == self.title()
    }

    /// As a model reads it. The first line stands alone.
    pub(super) fn text(&self, scope: &Scope) -> String {
        match self {
            Self::Words(text) => text.clone(),
            Self::Pair(names) => {
                let [first, second] = names.each_ref().map(|name| {
                    let about = scope.game_field(name).and_then(|field| match &field.ty {
                        crate::mechanic::Type::Object(kind) => scope.owners.get(kind)?.about.as_ref(),
                        _ => None,
                    });
                    about.map_or_else(|| name.to_string(), |about| format!("{name} ({about})"))
                });
                format!("The player uses the {first} with the {second}. What happens?")
            }
            Self::Mix(parents) => {
                let [first, second] = &**parents;
                let ask = format!("Combine {} and {} into something new.", first.title(), second.title());
                format!("{ask}\n{}\n{}", first.text(), second.text().trim_end())
            }
        }
    }
}
