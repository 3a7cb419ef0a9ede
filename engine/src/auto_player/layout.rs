//! What the search for a player knows about a game before it plays. Positions have y pointing up.

use crate::game::Button;
use crate::mechanic::Name;

#[derive(Clone, Debug, Default)]
pub(crate) struct GameLayout {
    /// The kinds that a strategy may react to, the most promising first.
    pub kinds: Vec<KindLayout>,
    pub avatar: Option<AvatarLayout>,
    /// Whether left and right do anything, and whether up and down do.
    pub has_axis: [bool; 2],
    pub arena_centre: [f64; 2],
    pub arena_size: [f64; 2],
    pub buttons: Vec<Button>,
    pub pointer: Option<PointerLayout>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct KindLayout {
    pub name: Name,
    pub half_size: [f64; 2],
    /// Where its entities are, on average.
    pub mean_position: [f64; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct AvatarLayout {
    pub start_position: [f64; 2],
    pub half_size: [f64; 2],
    /// In the game's units a second.
    pub speed: f64,
    /// Whether left and right turn it.
    pub has_heading: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PointerLayout {
    pub window: [f64; 2],
    /// What a game position might have to be multiplied by to give one in the window, the likeliest first.
    pub scales: Vec<f64>,
    pub moves_avatar: bool,
}

impl GameLayout {
    /// The button that only restarts play has this name.
    pub const SERVE_BUTTON: &str = "serve";

    /// The buttons that do something in play.
    pub fn list_action_buttons(&self) -> impl Iterator<Item = &Name> {
        let names = self.buttons.iter().map(|button| &button.name).filter(|name| &***name != Self::SERVE_BUTTON);
        names.take(crate::game::players::Strategy::<Name>::MAX_PRESS_COUNT - 1)
    }

    /// The arena's shorter side.
    pub fn get_scale(&self) -> f64 {
        self.arena_size[0].min(self.arena_size[1])
    }
}
