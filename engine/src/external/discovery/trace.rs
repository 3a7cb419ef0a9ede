//! What a playout's snapshots say, as one series of values for each path.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::paths::{CLASS_KEY, Key, LENGTH_KEY, PathId, PathTable};
use crate::external::protocol::{ClickTarget, OutcomeMessage, SnapshotMessage};

/// An object that several paths lead to is followed along this many of them.
const MAX_EXPANSIONS: u8 = 2;
/// How many levels are followed inside an element of a list, unless the list is as short as a stack of states.
const MAX_ELEMENT_DEPTH: u32 = 3;
pub(super) const MAX_STACK_LENGTH: f64 = 2.0;
const MAX_DEPTH: u32 = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Missing,
    Number(f64),
    Bool(bool),
    Text(Arc<str>),
    Object(u64),
    /// A function or a signal.
    Event,
}

impl Value {
    fn parse(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Value::Missing,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => number.as_f64().map_or(Value::Missing, Value::Number),
            Json::String(text) => Value::Text(text.as_str().into()),
            Json::Array(id) => id.first().and_then(Json::as_f64).map_or(Value::Missing, |id| Value::Object(id as u64)),
            Json::Object(_) => Value::Event,
        }
    }

    pub fn get_number(&self) -> Option<f64> {
        if let Value::Number(number) = self { Some(*number) } else { None }
    }

    pub fn get_object(&self) -> Option<u64> {
        if let Value::Object(id) = self { Some(*id) } else { None }
    }

    /// Ids mean nothing between playouts, so any two objects match.
    pub fn matches(&self, other: &Value) -> bool {
        self == other || matches!((self, other), (Value::Object(_), Value::Object(_)))
    }
}

#[derive(Clone, Default)]
struct Series {
    /// Each is the index of a sample, and the value from that sample on.
    changes: Vec<(u32, Value)>,
    /// Whether it was the first path to its value when it first appeared.
    is_primary: bool,
    /// One more than the index of the last sample that had it.
    seen_until: u32,
}

#[derive(Default)]
pub(super) struct Trace {
    /// Of each sample.
    pub ticks: Vec<u32>,
    /// What the screen showed at each sample.
    pub texts: Vec<Vec<String>>,
    /// At the first sample.
    pub targets: Vec<ClickTarget>,
    /// At the last.
    pub reported_keys: Vec<String>,
    pub outcome: OutcomeMessage,
    /// Whether the game raised an error.
    pub has_error: bool,
    /// By path.
    series: Vec<Series>,
}

type Heap = FxHashMap<u64, BTreeMap<Key, Value>>;

/// An object whose fields are yet to be visited.
struct Visit {
    path: Option<PathId>,
    object: u64,
    is_primary: bool,
    remaining_depth: u32,
}

impl Trace {
    pub fn build(paths: &mut PathTable, snapshots: Vec<SnapshotMessage>, outcome: OutcomeMessage) -> Self {
        let (mut trace, mut heap) = (Self { outcome, ..Self::default() }, Heap::default());
        for snapshot in snapshots {
            for (object, key, value) in &snapshot.changes {
                let key = match key.as_str() {
                    Some(name) => Key::Name(name.into()),
                    None => Key::Index(key.as_f64().unwrap_or_default() as i64),
                };
                let fields = heap.entry(*object).or_default();
                match Value::parse(value) {
                    Value::Missing => fields.remove(&key),
                    value => fields.insert(key, value),
                };
            }
            trace.add_sample(paths, &heap);
            if trace.ticks.is_empty() {
                trace.targets = snapshot.targets;
            }
            trace.ticks.push(snapshot.tick);
            trace.texts.push(snapshot.texts);
            trace.reported_keys = snapshot.keys;
        }
        trace
    }

    /// Visits the heap breadth first, paths of names before those through lists, so that each value's first path is
    /// the most stable one.
    fn add_sample(&mut self, paths: &mut PathTable, heap: &Heap) {
        let sample = self.ticks.len() as u32;
        let mut by_name =
            VecDeque::from([Visit { path: None, object: 0, is_primary: true, remaining_depth: MAX_DEPTH }]);
        let mut elements: VecDeque<Visit> = VecDeque::new();
        let mut expansion_counts: FxHashMap<u64, u8> = FxHashMap::default();
        loop {
            let visit = match by_name.pop_front() {
                Some(visit) => visit,
                None => match elements.pop_front() {
                    Some(visit) => {
                        let count = expansion_counts.entry(visit.object).or_default();
                        *count = count.saturating_add(1);
                        Visit { is_primary: visit.is_primary && *count == 1, ..visit }
                    }
                    None => break,
                },
            };
            let Some(fields) = heap.get(&visit.object) else { continue };
            let length = fields.get(&Key::Name(LENGTH_KEY.into())).and_then(Value::get_number).unwrap_or(0.0);
            let mut fields: Vec<(&Key, &Value)> = fields.iter().collect();
            if visit.path.is_none() {
                fields.sort_by_key(|(key, _)| rank_root(key.get_text()));
            }
            for (key, value) in fields {
                let path = paths.intern(visit.path, key);
                let mut is_primary = visit.is_primary;
                if let Value::Object(object) = *value
                    && visit.remaining_depth > 1
                    && key.get_text() != CLASS_KEY
                {
                    let mut child =
                        Visit { path: Some(path), object, is_primary, remaining_depth: visit.remaining_depth - 1 };
                    if matches!(key, Key::Index(_)) {
                        if length > MAX_STACK_LENGTH {
                            child.remaining_depth = child.remaining_depth.min(MAX_ELEMENT_DEPTH);
                        }
                        elements.push_back(child);
                    } else {
                        let count = expansion_counts.entry(object).or_default();
                        *count = count.saturating_add(1);
                        is_primary &= *count == 1;
                        if *count <= MAX_EXPANSIONS {
                            by_name.push_back(Visit { is_primary, ..child });
                        }
                    }
                }
                self.record(path, sample, value, is_primary);
            }
        }
        for series in self.series.iter_mut().filter(|series| series.seen_until == sample && sample > 0) {
            series.changes.push((sample, Value::Missing));
        }
    }

    fn record(&mut self, path: PathId, sample: u32, value: &Value, is_primary: bool) {
        if self.series.len() <= path.0 as usize {
            self.series.resize_with(path.0 as usize + 1, Series::default);
        }
        let series = &mut self.series[path.0 as usize];
        series.is_primary |= is_primary && series.changes.is_empty();
        series.seen_until = sample + 1;
        if series.changes.last().is_none_or(|(_, last)| last != value) {
            series.changes.push((sample, value.clone()));
        }
    }

    pub fn get_sample_count(&self) -> usize {
        self.ticks.len()
    }

    /// Drops the samples from `sample_count` on.
    pub fn truncate(&mut self, sample_count: usize) {
        self.ticks.truncate(sample_count);
        self.texts.truncate(sample_count);
        for series in &mut self.series {
            series.changes.retain(|(sample, _)| (*sample as usize) < sample_count);
        }
    }

    /// Each is the index of a sample, and the path's value from that sample on.
    pub fn get_changes(&self, path: PathId) -> &[(u32, Value)] {
        self.series.get(path.0 as usize).map_or(&[], |series| &series.changes)
    }

    pub fn get_value(&self, path: PathId, sample: usize) -> &Value {
        let changes = self.get_changes(path);
        let count = changes.partition_point(|(from, _)| *from as usize <= sample);
        if count == 0 || sample >= self.ticks.len() { &Value::Missing } else { &changes[count - 1].1 }
    }

    pub fn get_number(&self, path: PathId, sample: usize) -> Option<f64> {
        self.get_value(path, sample).get_number()
    }

    /// The distinct numbers that the path had in a row.
    pub fn list_numbers(&self, path: PathId) -> impl Iterator<Item = f64> {
        self.get_changes(path).iter().filter_map(|(_, value)| value.get_number())
    }

    /// How often the path went from one number to another at a sample in `samples`.
    pub fn count_number_changes(&self, path: PathId, samples: impl std::ops::RangeBounds<usize>) -> usize {
        let is_change = |pair: &&[(u32, Value)]| {
            samples.contains(&(pair[1].0 as usize)) && pair.iter().all(|(_, value)| value.get_number().is_some())
        };
        self.get_changes(path).windows(2).filter(is_change).count()
    }

    pub fn is_primary(&self, path: PathId) -> bool {
        self.series.get(path.0 as usize).is_some_and(|series| series.is_primary)
    }

    /// The paths that had a value at some sample.
    pub fn list_paths(&self) -> impl Iterator<Item = PathId> {
        let present = self.series.iter().enumerate().filter(|(_, series)| !series.changes.is_empty());
        present.map(|(index, _)| PathId(index as u32))
    }

    /// The paths whose values differ from those in `other` at a sample that both have.
    pub fn list_differences(&self, other: &Trace) -> Vec<PathId> {
        let sample_count = self.ticks.len().min(other.ticks.len());
        let differs = |path: &PathId| {
            let mut samples =
                self.get_changes(*path).iter().chain(other.get_changes(*path)).map(|(sample, _)| *sample as usize);
            samples.any(|sample| {
                sample < sample_count && !self.get_value(*path, sample).matches(other.get_value(*path, sample))
            })
        };
        (0..self.series.len().max(other.series.len()) as u32).map(PathId).filter(differs).collect()
    }
}

/// The lower the rank, the more readable the paths that begin with `root`.
fn rank_root(root: &str) -> usize {
    let prefixes = ["require(", "locals(\"main.lua\")", "locals("];
    prefixes.iter().position(|prefix| root.starts_with(prefix)).map_or(0, |index| index + 1)
}

/// Whether `path` names one thing for a whole playout: it is in no list, or in one as short as a stack of states.
pub(super) fn is_singular(paths: &PathTable, traces: &[Trace], path: PathId) -> bool {
    let is_short = |element: PathId| {
        let length = paths.find_child(paths[element].parent, LENGTH_KEY);
        let is_always_short = |length| {
            traces.iter().all(|trace| trace.get_number(length, 0) >= Some(1.0) || trace.ticks.is_empty())
                && traces.iter().flat_map(|trace| trace.list_numbers(length)).all(|length| length <= MAX_STACK_LENGTH)
        };
        length.is_some_and(is_always_short)
    };
    paths.list_ancestry(path).filter(|id| paths[*id].element == Some(*id)).all(is_short)
}
