//! What an adapter is told about a game.
//!
//! The JSON of these types is the `setup` message and a part of stored fingerprints. A new key must be left out of it
//! while it has its default value.

use indexmap::IndexMap;
use serde::Serialize;

use super::Program;
use super::protocol::{InputRow, InputTimeline};
use crate::mechanic::{KindPath, Language, Name};

/// The controls that the two axes press. Any other control is a button.
pub(crate) const ARROWS: [&str; 4] = ["left", "right", "up", "down"];

/// How long a menu's key or click is held.
const PRESS_SECS: f64 = 0.05;
/// The time from one of a menu's steps to the next.
const STEP_SECS: f64 = 0.25;

/// The `setup` message.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Setup {
    pub tick_rate: f64,
    /// In Godot, the scene to play in place of the main one.
    pub scene: Option<String>,
    pub start: Option<String>,
    pub won: Option<String>,
    pub lost: Option<String>,
    pub avatar: Option<Name>,
    pub fields: Vec<FieldPath>,
    pub kinds: Vec<KindPath>,
    /// The game's key or action for each control.
    pub keys: IndexMap<Name, String>,
    pub hooks: Vec<HookSite>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub menu: Vec<MenuStep>,
    /// The index of the field whose fall to its first value ends a playout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reset_field: Option<usize>,
    /// Errors that the unchanged game raises, each as `file: message`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub known_errors: Vec<String>,
    /// Whether workers are reused even if that cannot be verified.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reuse_workers: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct FieldPath {
    pub name: Name,
    pub path: String,
}

/// Where a hook fires. With none of the optional keys, the game calls the hook itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct HookSite {
    pub name: Name,
    pub before: Option<String>,
    pub after: Option<String>,
    pub signal: Option<String>,
    /// An expression for each of the hook's arguments.
    pub values: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rises: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falls: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub appears: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every_ticks: Option<u32>,
}

/// One step of the way from a game's first screen into play.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MenuStep {
    /// Taps a key.
    Key(String),
    /// Clicks a point of the window.
    Click([f64; 2]),
    /// Runs code in the game's language.
    Run(String),
    /// Waits for this many seconds.
    Wait(f64),
}

impl Setup {
    pub fn new(program: &Program) -> Self {
        let prefix = program.get_adapter().get_arrow_prefix();
        let keys = ARROWS.iter().map(|arrow| (Name::from(*arrow), format!("{prefix}{arrow}"))).collect();
        Self { tick_rate: 60.0, keys, ..Self::default() }
    }

    /// Like [`Self::new`], at the rate that suits the game in `directory`.
    pub fn for_game(program: &Program, directory: &std::path::Path) -> Self {
        let default = Self::new(program);
        Self { tick_rate: program.get_adapter().read_tick_rate(directory).unwrap_or(default.tick_rate), ..default }
    }

    pub fn list_buttons(&self) -> impl Iterator<Item = &Name> + Clone {
        self.keys.keys().filter(|control| !ARROWS.contains(&&***control))
    }

    pub fn count_ticks(&self, seconds: f64) -> u32 {
        (seconds * self.tick_rate).round() as u32
    }

    /// The input that plays `steps`.
    pub(super) fn build_timeline(&self, steps: &[MenuStep]) -> InputTimeline {
        let (press_ticks, mut timeline) = (self.count_ticks(PRESS_SECS).max(1), InputTimeline::default());
        for step in steps {
            let tick = timeline.ticks;
            let mut duration_ticks = self.count_ticks(STEP_SECS).max(2 * press_ticks + 1);
            match step {
                MenuStep::Key(key) => timeline.rows.extend(InputRow::create_press(key, tick, press_ticks)),
                MenuStep::Click(point) => {
                    timeline.rows.push(InputRow { tick, pointer: Some(*point), ..InputRow::default() });
                    timeline.rows.extend(InputRow::create_press("mouse1", tick + press_ticks, press_ticks));
                }
                MenuStep::Run(code) => {
                    timeline.rows.push(InputRow { tick, code: Some(code.clone()), ..InputRow::default() })
                }
                MenuStep::Wait(seconds) => duration_ticks = self.count_ticks(*seconds),
            }
            timeline.ticks += duration_ticks;
        }
        timeline
    }

    pub(super) fn build_message(&self, language: Language) -> serde_json::Value {
        let mut message = serde_json::json!(self);
        message["do"] = "setup".into();
        message["controls"] = self.keys.keys().map(|name| &**name).collect();
        for (index, hook) in self.hooks.iter().enumerate() {
            message["hooks"][index]["handler"] = language.handler(&hook.name).into();
        }
        message
    }
}
