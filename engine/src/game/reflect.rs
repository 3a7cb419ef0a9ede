//! What a game says about itself, for the manifest to be checked against.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::mechanic::{Field, Language, Name, Scope, Type, Wording};
use crate::{Problem, Result};

/// What a game has, from which a manifest grants a scope.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reflection {
    /// The fields of each kind, and of the game.
    pub owners: IndexMap<Name, IndexMap<Name, FieldInfo>>,
    /// The game's own functions, with how many arguments each takes.
    pub functions: Vec<(Name, usize)>,
    pub buttons: Vec<Button>,
    /// The kind that the axes move, if there is one.
    pub steered: Option<Name>,
    /// Each kind that bounces, with a kind that it bounces off.
    pub bounces: Vec<(Name, Name)>,
    /// Every metric that a playout can report, apart from hook firings.
    pub metrics: Vec<Name>,
    pub step_secs: f64,
    /// For a game in another program, the language that its mechanics run in.
    pub language: Option<Language>,
    /// Whether one seed gave different playouts.
    pub is_noisy: bool,
}

/// One field that a game has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldInfo {
    /// Nothing for a type that mechanics cannot use, such as text other than a colour.
    pub ty: Option<Type>,
    pub writable: bool,
    /// Whether the game declared it, as opposed to every entity having it.
    pub own: bool,
    /// The size of its first value. Zero for what has none.
    pub magnitude: f64,
    pub wording: Wording,
}

/// A named button, and its key on the keyboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Button {
    pub name: Name,
    /// The keyboard key that a person presses for it.
    pub key: String,
}

impl FieldInfo {
    /// A field that the game declared, with its name.
    pub fn own(name: &str, ty: Type, value: f64) -> (Name, Self) {
        let wording = Wording { noun: Scope::words(name), ..Wording::default() };
        (name.into(), Self { ty: Some(ty), writable: true, own: true, magnitude: value.abs(), wording })
    }

    /// The field `name` as the scope has it with no annotations. Nothing if mechanics cannot use its type.
    pub(crate) fn granted(&self, name: &str) -> Option<Field> {
        let (writable, wording) = (self.writable, self.wording.clone());
        Some(Field { writable, wording, initial_value: self.magnitude, ..Field::new(name, self.ty.clone()?) })
    }
}

impl Button {
    /// The bit of [`Input::buttons`](super::Input::buttons) for one of `known`.
    pub(crate) fn bit<'a>(name: &str, known: impl Iterator<Item = &'a Name> + Clone) -> Result<u32> {
        known
            .clone()
            .position(|known| &**known == name)
            .map(|at| 1 << at)
            .ok_or_else(|| Self::unknown(name, &Vec::from_iter(known)))
    }

    fn unknown(name: &str, known: &[&Name]) -> Problem {
        let problem = Problem::unknown("button", name, known);
        match known.is_empty() {
            true => problem.help(format!("declare it first, with `game.button(\"{name}\", \"Space\")`")),
            false => problem,
        }
    }
}

impl Reflection {
    pub fn has_function(&self, name: &str, params: usize) -> bool {
        self.functions.iter().any(|(known, count)| &**known == name && *count == params)
    }
}
