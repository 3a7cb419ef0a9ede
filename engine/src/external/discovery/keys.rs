//! What a key's name suggests.

use super::names::{WordList, split_words};
use crate::external::ARROWS;

/// Keys that games are usually played with.
const ACTION_KEYS: WordList = WordList(
    "space return z x c v e f j k l q a s d w lshift rshift lctrl rctrl shift control enter accept select mouse",
);
/// Input actions that are not part of play.
const SYSTEM_ACTIONS: WordList = WordList(
    "pause quit exit escape esc cancel back menu restart reset retry reload fullscreen screenshot debug cheat mute \
     music volume console toggle skip save load help focus page home end",
);

/// Which of [`ARROWS`] `key` is named for, and how far down the order of preference its family of keys is.
pub(super) fn parse_direction(key: &str) -> Option<(usize, usize)> {
    let words = split_words(key.trim_start_matches("key:"));
    if WordList("mouse click page wheel scroll").matches_any(&words) {
        return None;
    }
    let find_in = |names: [&str; 4]| names.iter().position(|name| words.iter().any(|word| word == name));
    match (find_in(ARROWS).or_else(|| find_in(["izquierda", "derecha", "forward", "backward"])), &words[..]) {
        // A game's own actions come before the engine's.
        (Some(arrow), _) => Some((arrow, usize::from(key.starts_with("ui_") || key.starts_with("key:")))),
        (None, [_]) => find_in(["a", "d", "w", "s"]).map(|arrow| (arrow, 2)),
        _ => None,
    }
}

pub(super) fn is_system_key(key: &str) -> bool {
    SYSTEM_ACTIONS.matches_any(&split_words(key)) || ["p", "key:P", "tab", "backspace"].contains(&key)
}

/// Whether a player might press `key` in play. Single letters and digits away from the hands are mostly for debugging.
pub(super) fn is_action_key(key: &str) -> bool {
    let name = key.trim_start_matches("key:");
    !is_system_key(key) && (name.len() > 1 && name != "kpenter" || ACTION_KEYS.contains(&name.to_lowercase()))
}

/// The order in which keys are tried in a menu.
pub(super) fn rank_menu_key(key: &str) -> u32 {
    let words = split_words(key);
    match parse_direction(key) {
        _ if WordList("return enter accept start play confirm").matches_any(&words) => 0,
        _ if WordList("space select jump fire shoot").matches_any(&words) => 1,
        Some((3, 0 | 1)) => 3,
        Some(_) => 5,
        None if WordList("1 s x z n").matches_any(&words) || key.len() > 1 => 2,
        None => 4,
    }
}
