//! The messages between Tinker and an adapter. docs/protocol.md and docs/adapters.md describe them.

use serde::{Deserialize, Serialize};

use crate::mechanic::{Name, Type};

pub(super) const PROTOCOL: u32 = 1;

#[derive(Deserialize)]
pub(super) struct Hello {
    pub protocol: u32,
    pub token: String,
    #[serde(default)]
    pub language: serde_json::Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Answer {
    /// A heartbeat.
    Tick(serde::de::IgnoredAny),
    Frame(FrameMessage),
    Snapshot(SnapshotMessage),
    Input(InputRow),
    Outcome(Box<OutcomeMessage>),
    Reflection(ReflectionMessage),
    Error(String),
}

/// The keys that are down from one tick on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct InputRow {
    pub tick: u32,
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

impl InputRow {
    /// The rows that hold `key` from `tick` for `duration_ticks`.
    pub fn create_press(key: &str, tick: u32, duration_ticks: u32) -> [Self; 2] {
        [
            Self { tick, keys: vec![key.to_owned()], ..Self::default() },
            Self { tick: tick + duration_ticks, ..Self::default() },
        ]
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct InputTimeline {
    pub ticks: u32,
    pub rows: Vec<InputRow>,
}

/// Multiplies a number of the game, or of each member of a kind.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Nudge {
    pub kind: Option<usize>,
    pub path: String,
    pub factor: f64,
}

#[derive(Deserialize)]
pub(super) struct FrameMessage {
    pub tick: u32,
    pub width: u16,
    pub height: u16,
    /// RGBA rows from the top, through zlib and then Base64.
    pub pixels: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Won,
    Lost,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct OutcomeMessage {
    pub ticks: u32,
    pub ending: Option<Ending>,
    pub fault: Option<String>,
    /// Whether the worker can go on after the fault.
    pub clean: bool,
    /// In the order of the setup's fields. `None` for a number that is not finite.
    pub fields: Vec<Option<f64>>,
    /// In the order of its hooks.
    pub fired: Vec<u32>,
    pub firings: Vec<(u32, Name)>,
    pub coverage: f64,
    pub distance: f64,
    pub entities: f64,
    pub growth: Option<f64>,
    pub spawns: u32,
    pub trace: String,
    pub quit: bool,
    pub drew_random: bool,
    pub exits: bool,
    pub window: Option<[f64; 2]>,
    pub initial: Option<String>,
    pub track: Vec<f64>,
    pub extents: Vec<f64>,
    pub dropped_inputs: u32,
    /// Each is a tick, a hook's index, a phase and object ids.
    pub calls: Vec<Vec<serde_json::Value>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct SnapshotMessage {
    pub tick: u32,
    /// Each is an object's id, a key and a value.
    pub changes: Vec<(u64, serde_json::Value, serde_json::Value)>,
    pub texts: Vec<String>,
    pub targets: Vec<ClickTarget>,
    pub keys: Vec<String>,
}

/// Something on the screen that might be clicked.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ClickTarget {
    pub label: String,
    pub x: f64,
    pub y: f64,
    pub code: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ReflectionMessage {
    pub game: ReflectedOwner,
    pub kinds: Vec<ReflectedOwner>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ReflectedOwner {
    pub name: String,
    pub fields: Vec<ReflectedField>,
    pub methods: Vec<ReflectedMethod>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ReflectedField {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: ReflectedType,
    /// Its first value, or a vector's length.
    #[serde(default)]
    pub value: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ReflectedType {
    Number,
    Bool,
    Vector,
}

impl From<ReflectedType> for Type {
    fn from(ty: ReflectedType) -> Self {
        match ty {
            ReflectedType::Number => Type::Number,
            ReflectedType::Bool => Type::Bool,
            ReflectedType::Vector => Type::Vector,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ReflectedMethod {
    pub name: String,
    /// How many it takes, apart from its owner.
    pub values: usize,
}
