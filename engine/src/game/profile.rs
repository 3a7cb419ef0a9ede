//! The values that a game shows in plain play. Search takes its constants from them, and health checks their bounds.

use indexmap::IndexMap;

use crate::mechanic::{Field, GAME, Name, Scope, Type};

/// The extent of an external game, which is in pixels.
const DEFAULT_EXTENT: f64 = 600.0;
const MODEST_LENGTH_SHARE: f64 = 0.1;

/// What one number did. For a vector, this is its length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FieldRange {
    pub first: f64,
    pub low: f64,
    pub high: f64,
    /// The median.
    pub typical: f64,
    /// The share of samples that differed from the one before on the same entity.
    pub change_share: f64,
}

impl FieldRange {
    /// Of a field that was not sampled: its initial value, or else the middle of a clamp that excludes that.
    fn assume(field: &Field) -> Self {
        let value = match field.clamp.filter(|_| field.ty == Type::Number) {
            Some([low, high]) if !(low..=high).contains(&field.initial_value) => (low + high) / 2.0,
            _ => field.initial_value,
        };
        Self { first: value, low: value, high: value, typical: value, change_share: 0.0 }
    }

    pub fn get_largest_magnitude(&self) -> f64 {
        self.low.abs().max(self.high.abs())
    }
}

/// What was observed in some playouts of the plain game. It is empty for a game that cannot be sampled.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By path, such as "Ball.velocity.y".
    pub ranges: IndexMap<String, FieldRange>,
    /// By kind, the mean number that were spawned in a playout.
    pub spawn_counts: IndexMap<Name, f64>,
    /// By kind, the mean time that an entity lasted, or the `lifetime` of one that was never spawned.
    pub lifetimes_secs: IndexMap<Name, f64>,
    /// The shorter side of the view.
    pub extent: Option<f64>,
    /// The kind that the player steers.
    pub avatar_kind: Option<Name>,
}

impl Profile {
    pub fn get_range(&self, path: &str, field: &Field) -> FieldRange {
        self.ranges.get(path).copied().unwrap_or_else(|| FieldRange::assume(field))
    }

    /// The largest that a length may be, however small it is in the plain game.
    pub fn get_modest_length(&self) -> f64 {
        MODEST_LENGTH_SHARE * self.get_extent()
    }

    pub fn get_extent(&self) -> f64 {
        self.extent.unwrap_or(DEFAULT_EXTENT)
    }

    /// Whether a hook that fires `firing_count` times in a playout seldom gets the same entity of `kind` twice.
    pub fn is_transient(&self, kind: &str, firing_count: f64, scope: &Scope) -> bool {
        match (self.spawn_counts.get(kind), &scope.paths) {
            _ if kind == GAME => false,
            (Some(0.0), _) => true,
            (Some(count), _) => *count >= (firing_count / 2.0).max(4.0),
            (None, Some(paths)) => paths.kinds.get(kind).is_some_and(|path| path.many),
            (None, None) => scope.owners.get(kind).is_some_and(|owner| owner.prefab || owner.each),
        }
    }
}
