//! What an automatic player has learned: a few rules that can be read, edited and put into words.
//!
//! These types are the format of `players/*.auto.toml`. Distances are in the game's own units, with y pointing up.

use serde::{Deserialize, Serialize};

use super::Axes;
use crate::mechanic::Name;

/// How an automatic player plays. `K` names a kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "K: Deserialize<'de>"))]
pub struct Strategy<K = Name> {
    /// The time between decisions.
    pub think_secs: f64,
    /// Their directions add up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Movement<K>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub presses: Vec<ButtonRule<K>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<PointerRule<K>>,
}

/// One reason to move. `lead_secs` is how far ahead an entity's motion is extrapolated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "snake_case", deny_unknown_fields)]
pub enum Movement<K = Name> {
    /// Lines up with the nearest of `kind`, shifted by `offset`, until it is within `dead_zone`.
    Follow {
        kind: K,
        axis: Axes,
        offset: [f64; 2],
        lead_secs: f64,
        dead_zone: f64,
    },
    /// Heads for the nearest of `kind`. With `one_axis`, it moves only along the axis with the larger gap.
    Seek {
        kind: K,
        lead_secs: f64,
        one_axis: bool,
    },
    /// Moves away from each of `kind` that is `within` reach. The push is 1 at half that distance.
    Avoid {
        kind: K,
        axis: Axes,
        within: f64,
        lead_secs: f64,
    },
    /// Returns to `point`. The pull is 1 at a distance of `reach`.
    Return {
        point: [f64; 2],
        reach: f64,
    },
    Hold {
        direction: [f64; 2],
    },
    /// Goes one way and then back, once in `period_secs`.
    Sweep {
        axis: Axes,
        period_secs: f64,
    },
    /// Takes a new random direction every `period_secs`.
    Wander {
        period_secs: f64,
    },
    /// Turns with left and right toward the nearest of `kind`. At a heading of 0 the avatar faces `forward_degrees`,
    /// anticlockwise from the right.
    Face {
        kind: K,
        forward_degrees: f64,
        lead_secs: f64,
    },
}

/// When to press one button.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ButtonRule<K = Name> {
    pub button: Name,
    /// Whether the button stays down while `when` holds. Otherwise it is tapped.
    pub hold: bool,
    pub when: Trigger<K>,
}

/// A condition for pressing a button.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "snake_case", deny_unknown_fields)]
pub enum Trigger<K = Name> {
    Always,
    /// For the first `on_secs` of every `period_secs`.
    Periodic {
        period_secs: f64,
        on_secs: f64,
    },
    /// With this probability at each decision.
    Random {
        probability: f64,
    },
    /// An entity of `kind` is in the box from `min` to `max` around the avatar.
    InBox {
        kind: K,
        min: [f64; 2],
        max: [f64; 2],
    },
    /// The avatar will be lower than `height` in `lead_secs`.
    Below {
        height: f64,
        lead_secs: f64,
    },
    /// The avatar will be lower than `offset` above the entity of `kind` that is nearest to a point `ahead` of it.
    /// With no such entity, `height` applies.
    BelowEntity {
        kind: K,
        offset: f64,
        ahead: f64,
        height: f64,
        lead_secs: f64,
    },
    /// The avatar is not moving sideways.
    Blocked,
}

/// Where the mouse pointer goes. A game position is multiplied by `scale` to give one in the window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "snake_case", deny_unknown_fields)]
pub enum PointerRule<K = Name> {
    Fixed {
        point: [f64; 2],
    },
    /// Anywhere in a window of this `size`, anew every `period_secs`.
    Random {
        size: [f64; 2],
        period_secs: f64,
    },
    /// At the nearest of `kind`, shifted by `offset`.
    Track {
        kind: K,
        offset: [f64; 2],
        lead_secs: f64,
        scale: f64,
    },
    /// From `centre` toward the nearest of `kind`, for a camera that follows the avatar.
    Aim {
        kind: K,
        centre: [f64; 2],
        lead_secs: f64,
    },
    /// At `reach` from the avatar in the direction of `moves`, for an avatar that follows the pointer.
    Lead {
        reach: f64,
        scale: f64,
    },
}

impl<K> Strategy<K> {
    pub const MAX_PRESS_COUNT: usize = 6;

    /// The same strategy with each kind replaced by what `resolve` makes of it.
    ///
    /// # Errors
    /// The first error of `resolve`.
    pub(crate) fn resolve_kinds<R, E>(&self, resolve: impl Fn(&K) -> Result<R, E>) -> Result<Strategy<R>, E> {
        let resolve_movement = |movement: &Movement<K>| {
            Ok(match *movement {
                Movement::Follow { ref kind, axis, offset, lead_secs, dead_zone } => {
                    Movement::Follow { kind: resolve(kind)?, axis, offset, lead_secs, dead_zone }
                }
                Movement::Seek { ref kind, lead_secs, one_axis } => {
                    Movement::Seek { kind: resolve(kind)?, lead_secs, one_axis }
                }
                Movement::Avoid { ref kind, axis, within, lead_secs } => {
                    Movement::Avoid { kind: resolve(kind)?, axis, within, lead_secs }
                }
                Movement::Return { point, reach } => Movement::Return { point, reach },
                Movement::Hold { direction } => Movement::Hold { direction },
                Movement::Sweep { axis, period_secs } => Movement::Sweep { axis, period_secs },
                Movement::Wander { period_secs } => Movement::Wander { period_secs },
                Movement::Face { ref kind, forward_degrees, lead_secs } => {
                    Movement::Face { kind: resolve(kind)?, forward_degrees, lead_secs }
                }
            })
        };
        let resolve_press = |press: &ButtonRule<K>| {
            let when = match press.when {
                Trigger::Always => Trigger::Always,
                Trigger::Periodic { period_secs, on_secs } => Trigger::Periodic { period_secs, on_secs },
                Trigger::Random { probability } => Trigger::Random { probability },
                Trigger::InBox { ref kind, min, max } => Trigger::InBox { kind: resolve(kind)?, min, max },
                Trigger::Below { height, lead_secs } => Trigger::Below { height, lead_secs },
                Trigger::BelowEntity { ref kind, offset, ahead, height, lead_secs } => {
                    Trigger::BelowEntity { kind: resolve(kind)?, offset, ahead, height, lead_secs }
                }
                Trigger::Blocked => Trigger::Blocked,
            };
            Ok(ButtonRule { button: press.button.clone(), hold: press.hold, when })
        };
        let resolve_pointer = |pointer: &PointerRule<K>| {
            Ok(match *pointer {
                PointerRule::Fixed { point } => PointerRule::Fixed { point },
                PointerRule::Random { size, period_secs } => PointerRule::Random { size, period_secs },
                PointerRule::Track { ref kind, offset, lead_secs, scale } => {
                    PointerRule::Track { kind: resolve(kind)?, offset, lead_secs, scale }
                }
                PointerRule::Aim { ref kind, centre, lead_secs } => {
                    PointerRule::Aim { kind: resolve(kind)?, centre, lead_secs }
                }
                PointerRule::Lead { reach, scale } => PointerRule::Lead { reach, scale },
            })
        };
        Ok(Strategy {
            think_secs: self.think_secs,
            moves: self.moves.iter().map(resolve_movement).collect::<Result<_, E>>()?,
            presses: self.presses.iter().map(resolve_press).collect::<Result<_, E>>()?,
            pointer: self.pointer.as_ref().map(resolve_pointer).transpose()?,
        })
    }
}
