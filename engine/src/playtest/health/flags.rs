//! The ways in which a candidate can be broken.

use serde::{Deserialize, Serialize};

/// Why a gain is not what the designer meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flag {
    WritesObjective,
    RunawayGrowth,
    OutOfScale,
    LeavesArena,
    EndsAtOnce,
    FloodsSpawns,
    StallsPlay,
    Hopeless,
    Saturates,
    Trivial,
    OneBotOnly,
    /// For a behaviour that was asked for.
    NoEffect,
    /// These two are for enemies.
    FramePerfect,
    Exploit,
}

impl Flag {
    pub const ALL: [Flag; 14] = [
        Flag::WritesObjective,
        Flag::RunawayGrowth,
        Flag::OutOfScale,
        Flag::LeavesArena,
        Flag::EndsAtOnce,
        Flag::FloodsSpawns,
        Flag::StallsPlay,
        Flag::Hopeless,
        Flag::Saturates,
        Flag::Trivial,
        Flag::OneBotOnly,
        Flag::NoEffect,
        Flag::FramePerfect,
        Flag::Exploit,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Flag::WritesObjective => "writes the objective",
            Flag::RunawayGrowth => "runaway growth",
            Flag::LeavesArena => "leaves the arena",
            Flag::EndsAtOnce => "ends at once",
            Flag::FloodsSpawns => "floods spawns",
            Flag::StallsPlay => "stalls play",
            Flag::OutOfScale => "out of scale",
            Flag::Hopeless => "hopeless",
            Flag::Saturates => "saturates",
            Flag::Trivial => "skill stops mattering",
            Flag::OneBotOnly => "works on one bot only",
            Flag::NoEffect => "no effect seen",
            Flag::FramePerfect => "frame-perfect",
            Flag::Exploit => "exploit",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Flag::WritesObjective => "It changes a number that the objective measures, instead of changing the play.",
            Flag::RunawayGrowth => "A number keeps rising, to 8 times its first value or more.",
            Flag::LeavesArena => "Something ends up outside the arena, which the plain game does not allow.",
            Flag::EndsAtOnce => "Playouts last under a fifth as long as the plain game's.",
            Flag::FloodsSpawns => "It makes far more entities than the plain game ever has.",
            Flag::NoEffect => "Nothing changed in its trial. It may be waiting for something that did not happen.",
            Flag::FramePerfect => "The most forgiving route that was found fails if it is one frame out.",
            Flag::Exploit => "The player who should fail can win. Its route is shown.",
            Flag::StallsPlay => "Play goes on, but the game's regular events all but stop.",
            Flag::OutOfScale => "It makes something far larger, smaller or faster than the plain game ever does.",
            Flag::Hopeless => "Every player loses, in under half of the usual time.",
            Flag::Saturates => "Every player nearly always wins or never loses, or the score is at its limit.",
            Flag::Trivial => "An idle or random player does nearly as well as yours.",
            Flag::OneBotOnly => "The gain vanishes for a slower player, or it only exploits your player's delay.",
        }
    }
}
