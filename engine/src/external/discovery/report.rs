//! How each stage of discovery went, and what to do about one that did not.

use serde::Serialize;

/// In the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DiscoveryStage {
    Menu,
    Controls,
    Entities,
    Ending,
    Goal,
    Player,
    Numbers,
    Events,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StageStatus {
    Found,
    Doubtful,
    Missing,
}

#[derive(Clone, Debug, Serialize)]
pub struct StageReport {
    pub stage: DiscoveryStage,
    pub status: StageStatus,
    pub summary: String,
    /// `None` if it was found.
    pub next_step: Option<&'static str>,
}

impl DiscoveryStage {
    pub const ALL: [Self; 8] = [
        Self::Menu,
        Self::Controls,
        Self::Entities,
        Self::Ending,
        Self::Goal,
        Self::Player,
        Self::Numbers,
        Self::Events,
    ];

    pub fn get_label(self) -> &'static str {
        match self {
            Self::Menu => "The way in",
            Self::Controls => "Controls",
            Self::Entities => "Entities",
            Self::Ending => "The ending",
            Self::Goal => "The goal",
            Self::Player => "The player",
            Self::Numbers => "Numbers",
            Self::Events => "Events",
        }
    }

    /// What Tinker is doing during this stage.
    pub fn get_activity(self) -> &'static str {
        match self {
            Self::Menu => "Finding the way into play",
            Self::Controls => "Trying each key",
            Self::Entities | Self::Ending => "Watching random play",
            Self::Goal => "Looking for what good play changes",
            Self::Player => "Learning to play",
            Self::Numbers => "Nudging each number",
            Self::Events => "Listening for events",
        }
    }

    /// The share of all discovery that is done when `share` of this stage is.
    pub(super) fn get_overall_fraction(self, share: f64) -> f32 {
        const STARTS: [f64; 9] = [0.0, 0.12, 0.17, 0.22, 0.23, 0.33, 0.8, 0.98, 1.0];
        let index = self as usize;
        (STARTS[index] + share * (STARTS[index + 1] - STARTS[index])) as f32
    }

    fn get_next_step(self) -> &'static str {
        match self {
            Self::Menu => "play it once for Tinker, or write `menu` or `start` under [sim]",
            Self::Controls => "play it once for Tinker, or set `keys` under [sim]",
            Self::Entities => "list the avatar and other entities under [sim.kinds], and set `avatar`",
            Self::Ending => "if the game can be lost, set `lost` under [sim]",
            Self::Goal => {
                "name the number that measures progress under [sim.fields], and make it the goal of the player and the experiments"
            }
            Self::Player => "play it once for Tinker, or write a script player",
            Self::Numbers => "put the game's rules in variables, and list them under [sim.fields] and [scope.game]",
            Self::Events => "add a hook on one of the game's functions or signals",
        }
    }
}

impl StageStatus {
    pub fn get_label(self) -> &'static str {
        match self {
            Self::Found => "found",
            Self::Doubtful => "doubtful",
            Self::Missing => "missing",
        }
    }
}

impl StageReport {
    pub(super) fn new(stage: DiscoveryStage, status: StageStatus, summary: impl Into<String>) -> Self {
        Self {
            stage,
            status,
            summary: summary.into(),
            next_step: (status != StageStatus::Found).then(|| stage.get_next_step()),
        }
    }
}
