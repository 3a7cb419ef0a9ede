//! The paths that lead from a game's roots to its values.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::split_words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PathId(pub u32);

/// One step of a path, as a snapshot spells it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    Name(Arc<str>),
    Index(i64),
}

pub(super) const LENGTH_KEY: &str = "#";
pub(super) const CLASS_KEY: &str = "@class";
pub(super) const UNORDERED_KEY: &str = "@unordered";

#[derive(Debug)]
pub(super) struct PathNode {
    pub parent: Option<PathId>,
    pub key: Key,
    pub children: Vec<PathId>,
    /// The whole path, in the game's language.
    pub text: String,
    /// The last name in its key, in words. An element has its list's.
    pub words: Vec<String>,
    pub depth: u32,
    /// The innermost list element that it is, or is inside.
    pub element: Option<PathId>,
    /// Equal for paths that differ only in their indices.
    pub shape: u64,
}

#[derive(Default)]
pub(super) struct PathTable {
    nodes: Vec<PathNode>,
    ids: FxHashMap<(Option<PathId>, Key), PathId>,
}

impl Key {
    pub fn get_text(&self) -> &str {
        if let Key::Name(text) = self { text } else { "" }
    }

    /// The name that it ends in: `Player` for `.get_node("Player")`, and `Bat` for `res://Bat.tscn`.
    pub fn get_last_name(&self) -> &str {
        let text = self.get_text();
        let text = if text.starts_with("res://") { text.rsplit_once('.').map_or(text, |(stem, _)| stem) } else { text };
        let is_separator = |c: char| !c.is_alphanumeric() && !"_ ".contains(c);
        text.split(is_separator).rfind(|name| !name.is_empty()).unwrap_or_default()
    }
}

impl std::ops::Index<PathId> for PathTable {
    type Output = PathNode;

    fn index(&self, id: PathId) -> &PathNode {
        &self.nodes[id.0 as usize]
    }
}

impl PathTable {
    pub fn intern(&mut self, parent: Option<PathId>, key: &Key) -> PathId {
        let new_id = PathId(self.nodes.len() as u32);
        let id = *self.ids.entry((parent, key.clone())).or_insert(new_id);
        if id != new_id {
            return id;
        }
        let above = parent.map(|parent| &self[parent]);
        let parent_text = above.map_or("", |above| &above.text);
        let (text, words, element) = match key {
            Key::Index(index) => (
                format!("{parent_text}[{index}]"),
                above.map(|above| above.words.clone()).unwrap_or_default(),
                Some(id),
            ),
            Key::Name(name) => (
                format!("{parent_text}{name}"),
                split_words(key.get_last_name()),
                above.and_then(|above| above.element),
            ),
        };
        let shape = crate::digest(&format!("{}{}", above.map_or(0, |above| above.shape), key.get_text()));
        let depth = above.map_or(1, |above| above.depth + 1);
        self.nodes.push(PathNode { parent, key: key.clone(), children: vec![], text, words, depth, element, shape });
        if let Some(parent) = parent {
            self.nodes[parent.0 as usize].children.push(id);
        }
        id
    }

    pub fn list_ids(&self) -> impl Iterator<Item = PathId> + use<> {
        (0..self.nodes.len() as u32).map(PathId)
    }

    pub fn find_child(&self, parent: Option<PathId>, key: &str) -> Option<PathId> {
        self.ids.get(&(parent, Key::Name(key.into()))).copied()
    }

    /// `id`, its parent, and so on up to a root.
    pub fn list_ancestry(&self, id: PathId) -> impl Iterator<Item = PathId> {
        std::iter::successors(Some(id), |id| self[*id].parent)
    }

    /// The words of every step of the path.
    pub fn list_all_words(&self, id: PathId) -> Vec<String> {
        split_words(&self[id].text.replace("get_node", ""))
    }

    /// The words of its last two steps.
    pub fn list_near_words(&self, id: PathId) -> Vec<String> {
        self.list_ancestry(id).take(2).flat_map(|id| self[id].words.clone()).collect()
    }

    /// What follows `ancestor` in the path `id`.
    pub fn get_suffix(&self, ancestor: PathId, id: PathId) -> &str {
        &self[id].text[self[ancestor].text.len()..]
    }

    /// Whether its text is code that a manifest can use.
    pub fn is_expression(&self, id: PathId) -> bool {
        let is_special = |id: PathId| [LENGTH_KEY, CLASS_KEY, UNORDERED_KEY].contains(&self[id].key.get_text());
        let is_unordered =
            |id: PathId| self[id].element == Some(id) && self.find_child(self[id].parent, UNORDERED_KEY).is_some();
        !self[id].text.starts_with("res://") && !self.list_ancestry(id).any(|id| is_special(id) || is_unordered(id))
    }

    pub fn list_elements(&self, list: PathId) -> impl Iterator<Item = PathId> {
        self[list].children.iter().copied().filter(|child| matches!(self[*child].key, Key::Index(_)))
    }
}
