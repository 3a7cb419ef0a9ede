//! What went wrong, where, and what to try.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

/// A result whose error is a [`Problem`].
pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// An error in the designer's terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
    /// The likely fix.
    pub help: Option<String>,
    pub location: Option<Box<Location>>,
}

/// A point in a text file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The text of that line.
    pub excerpt: String,
}

impl Location {
    pub fn at_line(file: &str, text: &str, line: usize, column: usize) -> Self {
        let excerpt = text.lines().nth(line.saturating_sub(1)).unwrap_or_default().to_owned();
        Self { file: file.to_owned(), line, column: column.max(1), excerpt }
    }

    pub fn at_byte(file: &str, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        Self::at_line(file, text, before.matches('\n').count() + 1, column)
    }

    /// The bytes of the excerpt to underline: the word that starts at the column.
    fn word(&self) -> Range<usize> {
        let start = self.excerpt.char_indices().nth(self.column - 1).map_or(self.excerpt.len(), |(at, _)| at);
        let rest = &self.excerpt[start..];
        let length = rest.find(|c: char| !c.is_alphanumeric() && !"_\"-".contains(c)).unwrap_or(rest.len());
        start..start + length
    }
}

impl Problem {
    /// Says what crashed, and what it said.
    pub fn of_panic(what: &str, panic: &(dyn std::any::Any + Send)) -> Self {
        let said = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Self::new(format!("{what} crashed{}", said.map(|said| format!(": {said}")).unwrap_or_default()))
    }

    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, location: None }
    }

    /// "There is no `what` called `name`", with the closest of `known` as the likely fix.
    pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        Self::new(format!("there is no {what} called `{name}`")).suggest(name, known)
    }

    /// An operating system error while doing something to `path`.
    pub fn io(doing: &str, path: &std::path::Path, error: &dyn fmt::Display) -> Self {
        Self::new(format!("could not {doing} {}: {error}", path.display()))
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the closest of `known` to `name`, or else lists them.
    pub fn suggest<S: AsRef<str>>(self, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        match closest(name, known.iter().map(AsRef::as_ref)) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None if (1..=30).contains(&known.len()) => {
                let names: Vec<String> = known.iter().map(|name| format!("`{}`", name.as_ref())).collect();
                self.help(format!("choose from {}", names.join(", ")))
            }
            None => self,
        }
    }

    /// Sets the location, unless a more exact one is already known.
    pub fn at(mut self, location: Location) -> Self {
        self.location.get_or_insert_with(|| Box::new(location));
        self
    }

    /// The problem on several lines, with the offending line quoted.
    pub fn render(&self, colour: bool) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        if let Some(at) = &self.location {
            let snippet = Snippet::source(&at.excerpt).path(&at.file).line_start(at.line);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(at.word())));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(at) = &self.location {
            write!(f, "{}:{}: ", at.file, at.line)?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Problem {}

/// The known name that `name` is most likely a slip for.
pub(crate) fn closest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    known
        .map(|known| (strsim::damerau_levenshtein(&name, &known.to_lowercase()), known))
        .filter(|(distance, _)| *distance <= (name.chars().count() + 1) / 3)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, known)| known)
}
