//! A few steps for a first run, in a strip above the game. It stays away once it has been closed.

use eframe::egui::{Align, Context, Id, Label, Layout, RichText, Ui};
use tinker_engine::project::Task;

use super::Scene;
use crate::window::{icons, theme, widgets};

const LAST: &str = "Rate what you like, and Export it. The menu at the top right has every command and its keys.";

fn steps(task: &Task) -> [&'static str; 4] {
    match task {
        Task::Mechanics | Task::Prompts(_) => [
            "Press Run. Tinker invents small mechanics, and has automatic players try each one.",
            "Pick a card to watch it beside the plain game. Its number is the gain for your objective.",
            "Drag a number in its code to tune it, or press Play it to feel it for yourself.",
            LAST,
        ],
        Task::Edits(_) => [
            "Draw on the level. Each badge is what one edit there would do to the solution. Then press Run.",
            "Pick a card to watch the solutions before and after its edit.",
            "Press Play it to try the level, or open it in the editor to go on from there.",
            LAST,
        ],
        Task::Enemies(_) => [
            "Draw an enemy, and see at once whether it needs the ability. Or press Run to have some made.",
            "Pick a card to watch a player with the ability, and one without.",
            "Press Play it to try the enemy, or open it in the editor to go on from there.",
            LAST,
        ],
        Task::Levels(_) => [
            "Move a budget's slider to see what kinds of level it makes. Then press Run.",
            "Pick a card to see its sprints, and the route that proves it can be finished.",
            "Press Play it to run that level, or Run endlessly to try the whole pace.",
            LAST,
        ],
    }
}

/// The window's own memory keeps this between starts.
fn closed() -> Id {
    Id::unique("guide closed")
}

pub fn toggle(ctx: &Context) {
    ctx.data_mut(|data| *data.get_persisted_mut_or_default::<bool>(closed()) ^= true);
}

#[derive(Default)]
pub struct Guide {
    step: usize,
}

impl Guide {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, has_run: bool) {
        if ui.data_mut(|data| data.get_persisted(closed())) == Some(true) {
            return;
        }
        let steps = steps(&scene.study.experiment().task);
        self.step = self.step.max(usize::from(has_run));
        widgets::callout(ui, theme::of(ui).accent, |ui| {
            ui.horizontal(|ui| {
                widgets::from_right(ui, |ui| {
                    let is_last = self.step + 1 == steps.len();
                    let is_closed = widgets::icon_button(ui, icons::X, "Close the guide").clicked();
                    let goes_on = ui.button(if is_last { "Done" } else { "Next tip" }).clicked();
                    let text = format!("{} of {}.  {}", self.step + 1, steps.len(), steps[self.step]);
                    let label = Label::new(RichText::new(text).size(12.0)).wrap();
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(label));
                    self.step += usize::from(goes_on);
                    if is_closed || self.step == steps.len() {
                        self.step = 0;
                        toggle(ui.ctx());
                    }
                });
            });
        });
    }
}
