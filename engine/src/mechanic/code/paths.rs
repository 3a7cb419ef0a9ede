//! Where a LÖVE or Godot game keeps what the manifest names, so that printed code uses the game's own names.

use indexmap::IndexMap;
use serde::Serialize;

use super::Language;
use crate::mechanic::Name;

/// Where an outside game keeps what the scope names.
#[derive(Clone, Debug, PartialEq)]
pub struct Paths {
    pub language: Language,
    /// The game's fields, and each kind of which there is one entity.
    pub fields: IndexMap<Name, String>,
    pub kinds: IndexMap<Name, KindPath>,
    /// For each hook, where the game should call it, in words.
    pub sites: IndexMap<Name, String>,
}

/// Where an outside game keeps the entities of one kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct KindPath {
    pub name: Name,
    /// An expression, or in Godot a scene or script file. It is empty for a kind that is only a position.
    pub path: String,
    /// Whether it leads to a list.
    pub many: bool,
    /// The same, for making one.
    pub spawn: Option<String>,
    /// These four are expressions in `entity`: its position, its heading, and whether it is of this kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub angle: Option<String>,
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
}

impl Paths {
    /// Whether a path can be assigned to.
    pub(crate) fn is_place(path: &str) -> bool {
        Self::is_plain(path) && !path.ends_with(')')
    }

    /// Whether it has no operators, apart from those inside brackets.
    pub(super) fn is_plain(path: &str) -> bool {
        let mut depth = 0;
        path.chars().all(|c| {
            depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
            depth > 0 || c.is_alphanumeric() || "_.:)]".contains(c)
        })
    }

    pub(crate) fn is_scene(path: &str) -> bool {
        path.starts_with("res://")
    }

    /// Whether a local of this name would hide something that a path needs.
    pub(super) fn uses(&self, name: &str) -> bool {
        let kinds = self.kinds.values().flat_map(|kind| [&kind.path].into_iter().chain(&kind.spawn));
        let mut words = self
            .fields
            .values()
            .chain(kinds)
            .flat_map(|path| path.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)));
        self.language == Language::Lua && words.any(|word| word.split('.').next() == Some(name))
    }

    /// Code that is pasted into a file names that file's locals directly.
    pub(super) fn for_pasting(mut self) -> Self {
        let kinds = self.kinds.values_mut().flat_map(|kind| [&mut kind.path].into_iter().chain(&mut kind.spawn));
        for path in self.fields.values_mut().chain(kinds) {
            while let Some((start, length)) =
                path.find("locals(").and_then(|start| Some((start, path[start..].find(").")?)))
            {
                path.replace_range(start..start + length + 2, "");
            }
        }
        self
    }
}
