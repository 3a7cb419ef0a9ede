//! Typed values out of the manifest, each knowing the line that it came from.

use std::ops::{Range, RangeInclusive};

use toml_edit::{Document, Item, TableLike, Value};

use super::MANIFEST;
use crate::{Location, Problem, Result};

pub(super) fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let at = Location::at_byte(MANIFEST, text, error.span().map_or(0, |span| span.start));
        let help = match error.message() {
            _ if at.excerpt.contains(['“', '”', '‘', '’']) => Some("use straight quotes: \""),
            message if message.contains("duplicate") => Some("remove or rename one of the two"),
            message if message.contains("quoted") => {
                Some("put text in quotes, and write `true` and `false` in lower case")
            }
            _ => None,
        };
        Problem { help: help.map(str::to_owned), ..Problem::new(error.message().trim()) }.at(at)
    })
}

/// The one of `known` that is `name`, whatever its letter case.
pub(super) fn resolve<'a, S: AsRef<str> + ?Sized>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a S>,
) -> Result<&'a S> {
    let known: Vec<&S> = known.into_iter().collect();
    let alike: Vec<&S> =
        known.iter().copied().filter(|known| known.as_ref().eq_ignore_ascii_case(name.trim())).collect();
    let exact = alike.iter().copied().find(|known| known.as_ref() == name);
    exact.or(alike.first().copied().filter(|_| alike.len() == 1)).ok_or_else(|| Problem::unknown(what, name, known))
}

/// Keys match whatever their letter case, with `-` or `_`, and in British or American spelling.
pub(super) fn same_key(written: &str, key: &str) -> bool {
    written.to_lowercase().replace('-', "_").replace("imize", "imise").replace("center", "centre") == key
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Table(&'a dyn TableLike),
    Value(&'a Value),
    Tables(&'a toml_edit::ArrayOfTables),
    Key(&'a str),
}

#[derive(Clone)]
pub(super) struct Node<'a> {
    content: Content<'a>,
    /// The key that it is under.
    key: &'a str,
    offset: usize,
    source: &'a str,
}

impl<'a> Node<'a> {
    pub fn root(document: &'a Document<&str>) -> Self {
        Self { content: Content::Table(document.as_table()), key: MANIFEST, offset: 0, source: document.raw() }
    }

    fn child(&self, key: &'a str, content: Content<'a>, span: Option<Range<usize>>) -> Self {
        let content =
            if let Content::Value(Value::InlineTable(table)) = content { Content::Table(table) } else { content };
        Self { content, key, offset: span.map_or(self.offset, |span| span.start), source: self.source }
    }

    pub fn location(&self) -> Location {
        Location::at_byte(MANIFEST, self.source, self.offset)
    }

    pub fn place(&self, problem: Problem) -> Problem {
        problem.at(self.location())
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        self.place(Problem::new(message))
    }

    fn must_be(&self, what: &str) -> Problem {
        self.problem(format!("`{}` must be {what}", self.key))
    }

    pub fn is_table(&self) -> bool {
        matches!(self.content, Content::Table(_))
    }

    /// A table's keys and values.
    pub fn entries(&self) -> Result<Vec<(Node<'a>, Node<'a>)>> {
        let Content::Table(table) = self.content else { return Err(self.must_be("a table")) };
        let entry = |(name, item): (&'a str, &'a Item)| {
            let key = self.child(name, Content::Key(name), table.key(name)?.span());
            let value = match item {
                Item::Value(value) => key.child(name, Content::Value(value), value.span()),
                Item::Table(table) => key.child(name, Content::Table(table), None),
                Item::ArrayOfTables(tables) => key.child(name, Content::Tables(tables), None),
                Item::None => return None,
            };
            Some((key, value))
        };
        Ok(table.iter().filter_map(entry).collect())
    }

    /// The entries of the table under `key`, if there is one.
    pub fn tables(&self, key: &str) -> Result<Vec<(Node<'a>, Node<'a>)>> {
        self.get(key).map_or(Ok(vec![]), |table| table.entries())
    }

    /// Refuses any key but these, and any of these twice.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        let mut seen = vec![];
        for (key, _) in self.entries()? {
            match known.iter().find(|known| same_key(key.key, known)) {
                Some(known) if seen.contains(known) => {
                    return Err(key.problem(format!("`{known}` is given twice")).help("remove one of the two"));
                }
                Some(known) => seen.push(known),
                None => {
                    return Err(key
                        .problem(format!("`{}` is not a setting of `{}`", key.key, self.key))
                        .suggest(key.key, known));
                }
            }
        }
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.entries().ok()?.into_iter().find(|(found, _)| same_key(found.key, key)).map(|(_, value)| value)
    }

    pub fn need(&self, key: &str, example: &str) -> Result<Node<'a>> {
        self.get(key).ok_or_else(|| {
            self.problem(format!("`{}` needs `{key}`", self.key))
                .help(format!("add `{}`", example.replace('\n', "` and then `")))
        })
    }

    /// A list's items. Anything else counts as a list of one.
    pub fn list(&self) -> Vec<Node<'a>> {
        match self.content {
            Content::Value(Value::Array(items)) => {
                items.iter().map(|item| self.child(self.key, Content::Value(item), item.span())).collect()
            }
            Content::Tables(tables) => {
                tables.iter().map(|table| self.child(self.key, Content::Table(table), table.span())).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Each item of the list under `key`, or none.
    pub fn each<T>(&self, key: &str, read: impl FnMut(&Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.get(key).map(|list| list.list()).unwrap_or_default().iter().map(read).collect()
    }

    pub fn text(&self) -> Result<&'a str> {
        match self.content {
            Content::Key(text) => Ok(text),
            Content::Value(Value::String(text)) => Ok(text.value()),
            _ => Err(self.must_be("text in quotes")),
        }
    }

    pub fn text_or(&self, key: &str, default: &str) -> Result<String> {
        self.get(key).map_or(Ok(default), |node| node.text()).map(str::to_owned)
    }

    /// The one of `known` that this text names.
    pub fn one_of<'k, S: AsRef<str> + ?Sized>(
        &self,
        what: &str,
        known: impl IntoIterator<Item = &'k S>,
    ) -> Result<&'k S> {
        resolve(what, self.text()?, known).map_err(|problem| self.place(problem))
    }

    pub fn flag(&self) -> Result<bool> {
        if let Content::Value(Value::Boolean(on)) = self.content {
            Ok(*on.value())
        } else {
            Err(self.must_be("true or false"))
        }
    }

    pub fn number(&self) -> Result<f64> {
        match self.content {
            Content::Value(Value::Integer(number)) => Ok(*number.value() as f64),
            Content::Value(Value::Float(number)) if number.value().is_finite() => Ok(*number.value()),
            Content::Value(Value::String(_)) => Err(self.must_be("a number").help("write it without quotes")),
            _ => Err(self.must_be("a number")),
        }
    }

    pub fn within(&self, range: RangeInclusive<f64>) -> Result<f64> {
        Some(self.number()?)
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.must_be(&format!("from {} to {}", range.start(), range.end())))
    }

    pub fn number_or(&self, key: &str, default: f64, range: RangeInclusive<f64>) -> Result<f64> {
        self.get(key).map_or(Ok(default), |node| node.within(range))
    }

    pub fn whole(&self, range: RangeInclusive<u64>) -> Result<u64> {
        let number = self.within(*range.start() as f64..=*range.end() as f64)?;
        if number.fract() == 0.0 { Ok(number as u64) } else { Err(self.must_be("a whole number")) }
    }

    pub fn whole_or(&self, key: &str, default: u64, range: RangeInclusive<u64>) -> Result<u64> {
        self.get(key).map_or(Ok(default), |node| node.whole(range))
    }

    /// `[x, y]`
    pub fn point(&self) -> Result<[f64; 2]> {
        let numbers = self.list().iter().map(|number| number.within(-1e6..=1e6)).collect::<Result<Vec<_>>>()?;
        numbers.try_into().map_err(|_| self.must_be("two numbers").help("write `[x, y]`"))
    }

    /// `[low, high]`
    pub fn range(&self) -> Result<[f64; 2]> {
        match self.list().iter().map(Node::number).collect::<Result<Vec<_>>>()?[..] {
            [low, high] if low <= high => Ok([low, high]),
            [low, high] => Err(self.must_be("two numbers, the lower first").help(format!("write `[{high}, {low}]`"))),
            _ => Err(self.must_be("two numbers").help("write `[low, high]`")),
        }
    }
}
