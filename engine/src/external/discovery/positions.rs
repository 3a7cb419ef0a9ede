//! Which numbers are the coordinates of something.

use super::names::{WordList, split_words};
use super::paths::{Key, PathId, PathTable};
use super::trace::Trace;

/// A coordinate with only these words beside `x` or `y` is its owner's own position.
const POSITION_WORDS: WordList =
    WordList("pos position global get grid tile cell center centre world p loc location coord transform origin");
/// An object with one of these names holds the position of its parent.
const HOLDERS: WordList = WordList(
    "pos position body rect physics phys collider hitbox box bound transform shape location loc coord coordinate b p center centre",
);
/// Pairs with one of these words are not positions.
const OTHER_PAIRS: WordList = WordList(
    "d v s o a k f r vel velocity speed scale offset off dir direction acc accel acceleration size min max start spawn \
     target last prev previous old new next force gravity motion move movement delta init initial ma inde origin anchor pivot",
);

/// The paths of one entity's coordinates. At least one of them is known.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Position {
    pub coordinates: [Option<PathId>; 2],
    /// The entity. `None` for loose variables such as `ball_x` and `ball_y`.
    pub owner: Option<PathId>,
    pub words: Vec<String>,
}

impl Position {
    /// One of its coordinates.
    pub fn get_path(&self) -> PathId {
        self.coordinates[0].or(self.coordinates[1]).unwrap_or(PathId(0))
    }

    pub fn get_point(&self, trace: &Trace, sample: usize) -> Option<[f64; 2]> {
        let [x, y] = self.coordinates.map(|path| path.map_or(Some(0.0), |path| trace.get_number(path, sample)));
        Some([x?, y?])
    }

    pub fn count_moves(&self, trace: &Trace, samples: impl std::ops::RangeBounds<usize> + Clone) -> usize {
        self.coordinates
            .iter()
            .flatten()
            .map(|path| trace.count_number_changes(*path, samples.clone()))
            .max()
            .unwrap_or(0)
    }
}

/// If `key` names a coordinate on the axis `letter`: its other words, and the key with `other_letter` in place.
fn swap_axis(key: &Key, letter: char, other_letter: char) -> Option<(Vec<String>, String)> {
    let (text, name) = (key.get_text(), key.get_last_name());
    let start = text.rfind(name)?;
    let is_letter = |c: char| c.to_ascii_lowercase() == letter;
    let offset = if name.ends_with(is_letter) { name.len() - 1 } else { name.starts_with(is_letter).then_some(0)? };
    let is_upper = name[offset..].starts_with(|c: char| c.is_ascii_uppercase());
    let (before, after) = (&text[..start + offset], &text[start + offset + 1..]);
    // The file in `locals("ball.lua").x` is no part of the name.
    let words = split_words(&format!("{} {after}", before.rsplit("\").").next().unwrap_or(before)));
    Some((words, format!("{before}{}{after}", if is_upper { other_letter.to_ascii_uppercase() } else { other_letter })))
}

fn parse_position(paths: &PathTable, path: PathId) -> Option<Position> {
    let node = &paths[path];
    let is_3d = node.key.get_text().contains("transform.origin");
    let find_twin = |key: &str| paths.find_child(node.parent, key);
    let (coordinates, mut words) = if let Key::Index(index) = node.key {
        // `position = { 10, 20 }`
        let siblings: Vec<PathId> = paths.list_elements(node.parent?).collect();
        let is_pair = index == 1 && siblings.len() == 2 && POSITION_WORDS.matches_any(&node.words);
        is_pair.then(|| ([Some(path), Some(siblings[1])], vec![]))?
    } else if let Some((words, twin)) = swap_axis(&node.key, 'x', if is_3d { 'z' } else { 'y' }) {
        ([Some(path), find_twin(&twin)], words)
    } else {
        let (words, twin) = swap_axis(&node.key, 'y', 'x')?;
        find_twin(&twin).is_none().then_some(([None, Some(path)], words))?
    };
    // A lone coordinate must be a word of its own, or `delay` would be one.
    if coordinates.contains(&None) && !WordList("x y").matches_any(&node.words) {
        return None;
    }
    words.retain(|word| !POSITION_WORDS.contains(word));
    if OTHER_PAIRS.matches_any(&words) {
        return None;
    }
    let Some(mut owner) = node.parent.filter(|_| words.is_empty()) else {
        let file_words =
            || node.text.split('"').nth(1).and_then(|file| file.rsplit(['/', '.']).nth(1)).map(split_words);
        let words = if words.is_empty() { file_words().unwrap_or_else(|| vec!["player".into()]) } else { words };
        return Some(Position { coordinates, owner: None, words });
    };
    let is_named_by = |id: PathId, list: WordList| {
        paths[id].element != Some(id) && paths[id].words.last().is_some_and(|word| list.contains(word))
    };
    if is_named_by(owner, OTHER_PAIRS) && !node.key.get_text().contains("global_") && paths[owner].children.len() <= 3 {
        return None;
    }
    while let Some(parent) =
        paths[owner].parent.filter(|_| is_named_by(owner, HOLDERS) && !paths[owner].key.get_text().contains("get_node"))
    {
        owner = parent;
    }
    Some(Position { coordinates, owner: Some(owner), words: paths[owner].words.clone() })
}

/// Every position in `traces`. Of several that one entity has, it gives the one that changes most, since the others
/// may be only where it was made.
pub(super) fn find_positions(paths: &PathTable, traces: &[&Trace]) -> Vec<Position> {
    let is_number = |path: &PathId| traces.iter().any(|trace| trace.list_numbers(*path).next().is_some());
    let mut by_entity: indexmap::IndexMap<PathId, (usize, Position)> = indexmap::IndexMap::new();
    for position in paths.list_ids().filter(is_number).filter_map(|path| parse_position(paths, path)) {
        let move_count: usize = traces.iter().map(|trace| position.count_moves(trace, ..)).sum();
        let is_engines_own = paths[position.get_path()].key.get_text().contains("global_");
        let merit =
            4 * move_count + 2 * usize::from(!position.coordinates.contains(&None)) + usize::from(is_engines_own);
        let best = by_entity.entry(position.owner.unwrap_or(position.get_path())).or_insert((merit, position.clone()));
        if merit > best.0 {
            *best = (merit, position);
        }
    }
    by_entity.into_values().map(|(_, position)| position).collect()
}
