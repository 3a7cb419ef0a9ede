//! A strategy in words.

use heck::ToTitleCase;

use crate::game::players::{ButtonRule, Movement, PointerRule, Strategy, Trigger};
use crate::game::{Axes, Button};
use crate::mechanic::Scope;

/// A button with one of these names is described by its purpose.
const VERBS: [&str; 9] = ["serve", "jump", "fire", "shoot", "flap", "attack", "dash", "thrust", "launch"];

/// Such as "follows the ball, and taps Enter to serve".
pub(super) fn describe_strategy(strategy: &Strategy, buttons: &[Button]) -> String {
    let mut phrases: Vec<String> = strategy.moves.iter().map(describe_movement).collect();
    phrases.extend(strategy.pointer.as_ref().map(describe_pointer));
    phrases.extend(strategy.presses.iter().map(|press| describe_press(press, buttons)));
    phrases.dedup();
    match &phrases[..] {
        [] => "does nothing".into(),
        [only] => only.clone(),
        [first @ .., last] => format!("{}, and {last}", first.join(", ")),
    }
}

fn describe_movement(movement: &Movement) -> String {
    match movement {
        Movement::Follow { kind, .. } => format!("follows the {}", Scope::words(kind)),
        Movement::Seek { kind, .. } => format!("heads for the nearest {}", Scope::words(kind)),
        Movement::Avoid { kind, .. } => format!("keeps away from each {}", Scope::words(kind)),
        Movement::Return { .. } => "drifts back to one spot".into(),
        Movement::Hold { direction: [x, y] } => {
            let names = [(*y > 0.0, "up"), (*y < 0.0, "down"), (*x < 0.0, "left"), (*x > 0.0, "right")];
            let held: Vec<&str> = names.into_iter().filter(|(is_held, _)| *is_held).map(|(_, name)| name).collect();
            format!("holds {}", held.join(" and "))
        }
        Movement::Sweep { axis: Axes::X, .. } => "sweeps left and right".into(),
        Movement::Sweep { axis: Axes::Y, .. } => "sweeps up and down".into(),
        Movement::Sweep { axis: Axes::Xy, .. } => "moves in circles".into(),
        Movement::Wander { .. } => "wanders".into(),
        Movement::Face { kind, .. } => format!("turns to face the nearest {}", Scope::words(kind)),
    }
}

fn describe_pointer(pointer: &PointerRule) -> String {
    match pointer {
        PointerRule::Fixed { .. } => "rests the mouse on one spot".into(),
        PointerRule::Random { .. } => "moves the mouse about".into(),
        PointerRule::Track { kind, .. } => format!("keeps the mouse on the nearest {}", Scope::words(kind)),
        PointerRule::Aim { kind, .. } => format!("aims at the nearest {}", Scope::words(kind)),
        PointerRule::Lead { .. } => "steers with the mouse".into(),
    }
}

fn describe_press(press: &ButtonRule, buttons: &[Button]) -> String {
    let key = buttons.iter().find(|button| button.name == press.button).map_or(&*press.button, |button| &button.key);
    let key = match key.trim_start_matches("key:") {
        "return" => "Enter".into(),
        "mouse1" => "the left mouse button".into(),
        "mouse2" => "the right mouse button".into(),
        key => key.trim_start_matches("ui_").to_title_case(),
    };
    let has_purpose = VERBS.contains(&&*press.button) && !key.eq_ignore_ascii_case(&press.button);
    let purpose = if has_purpose { format!(" to {}", press.button) } else { String::new() };
    let condition = match &press.when {
        Trigger::Always => String::new(),
        Trigger::Periodic { .. } if &*press.button == super::GameLayout::SERVE_BUTTON => String::new(),
        Trigger::Periodic { period_secs, .. } => format!(" every {:.1} s", period_secs.max(0.1)),
        Trigger::Random { .. } => " now and then".into(),
        Trigger::InBox { kind, min, max } => {
            let (width, height) = (max[0] - min[0], max[1] - min[1]);
            let relation = if width.max(height) > 4.0 * width.min(height) { "in line" } else { "near" };
            format!(" when any {} is {relation}", Scope::words(kind))
        }
        Trigger::Below { .. } => " to keep its height".into(),
        Trigger::BelowEntity { kind, .. } => format!(" to stay level with the next {}", Scope::words(kind)),
        Trigger::Blocked => " when it is blocked".into(),
    };
    let purpose = if condition.starts_with(" to ") { "" } else { &purpose };
    format!("{} {key}{purpose}{condition}", if press.hold { "holds" } else { "taps" })
}
