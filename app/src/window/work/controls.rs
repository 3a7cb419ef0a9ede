//! The keyboard as a game's input, and the clock that live play keeps to.

use std::time::{Duration, Instant};

use eframe::egui::{InputState, Key};
use tinker_engine::game::{Button, Input, Reflection};

/// "Arrows or WASD: move.  Space: jump."
pub fn legend(game: &Reflection) -> String {
    let buttons = game.buttons.iter().map(|button| format!("{}: {}.", button.key, button.name));
    game.steered.iter().map(|_| "Arrows or WASD: move.".to_owned()).chain(buttons).collect::<Vec<_>>().join("  ")
}

/// Two inputs in a row, so that a key that went down and up within one frame still counts for a tick.
pub fn read(state: &InputState, buttons: &[Button]) -> [Input; 2] {
    [true, false].map(|taps| {
        let down = |key| state.key_down(key) || taps && state.key_pressed(key);
        let is_button = |key: Key| buttons.iter().any(|button| Key::from_name(&button.key) == Some(key));
        let push = |arrow, letter| f64::from(down(arrow) || down(letter) && !is_button(letter));
        let held = |button: &Button| {
            if button.key == "Shift" { state.modifiers.shift } else { Key::from_name(&button.key).is_some_and(down) }
        };
        Input {
            x: push(Key::ArrowRight, Key::D) - push(Key::ArrowLeft, Key::A),
            y: push(Key::ArrowUp, Key::W) - push(Key::ArrowDown, Key::S),
            buttons: buttons.iter().enumerate().map(|(bit, button)| u32::from(held(button)) << bit).sum(),
        }
    })
}

pub struct Metronome {
    step: Duration,
    due: Instant,
}

impl Metronome {
    pub fn new(game: &Reflection) -> Self {
        Self { step: Duration::from_secs_f64(game.step_secs), due: Instant::now() }
    }

    /// Sleeps until the next tick. After a stall the game goes on from now, and does not race to catch up.
    pub fn wait(&mut self) {
        self.due = (self.due + self.step).max(Instant::now() - self.step);
        std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
    }
}
