//! "Play it" and "Record a flashtest" for a game that has a window of its own.

use std::sync::Arc;

use eframe::egui::{Context, Key, RichText, Ui};
use tinker_engine::game::{Flashtest, Player, Request, Scenario};
use tinker_engine::mechanic::Mechanic;
use tinker_engine::playtest::Control;
use tinker_engine::{Problem, Result};

use super::flashtest_form::FlashtestForm;
use super::{Intent, Scene, Study};
use crate::window::task::Task;
use crate::window::{icons, theme, widgets};

/// A recording, and the keys that were left out of it.
type Recorded = (Flashtest, Vec<String>);

/// Dropping it closes the game.
pub struct Visit {
    task: Task<Result<Option<Recorded>>>,
    /// While recording: this ends the play, and keeps what was recorded.
    recording: Option<(Control, FlashtestForm)>,
    recorded: Option<Recorded>,
}

impl Visit {
    fn create_request(ctx: &Context, study: &Study, mechanic: &Arc<Mechanic>) -> Request {
        study.experiment().protocol.request(mechanic, &Arc::new(Player::Person), ctx.cumulative_pass_nr())
    }

    pub fn new(ctx: &Context, study: &Study, mechanic: &Arc<Mechanic>) -> Self {
        let request = Request {
            scenario: Scenario::lasting(Scenario::MAX_SECONDS),
            ..Self::create_request(ctx, study, mechanic)
        };
        let source = study.project.game();
        let play = move |goes_on: &dyn Fn() -> bool| source.open()?.perform(&request, goes_on).map(|()| None);
        let task = Task::start(ctx, move |post| post.send(play(&|| post.control.proceed().is_ok())));
        Self { task, recording: None, recorded: None }
    }

    pub fn start_recording(ctx: &Context, study: &Study) -> Self {
        let (request, project, control) =
            (Self::create_request(ctx, study, &Arc::default()), study.project.clone(), Control::default());
        let recording = Some((control.clone(), FlashtestForm::new(study)));
        let record = move |task_control: &Control| {
            let source = project.external().ok_or_else(|| Problem::new("this game has no window of its own"))?;
            let recording = source.record_play(&request, &|| control.proceed().and(task_control.proceed()).is_ok())?;
            Ok(Some(source.convert_to_flashtest(&recording)))
        };
        Self { task: Task::start(ctx, move |post| post.send(record(&post.control))), recording, recorded: None }
    }

    /// False once there is nothing more to show.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) -> bool {
        match self.task.take() {
            Some(Ok(Some(recorded))) => self.recorded = Some(recorded),
            Some(Ok(None)) => return false,
            Some(Err(problem)) => {
                scene.ask(Intent::Say(Err(problem)));
                return false;
            }
            None => {}
        }
        let is_escaped = ui.input(|input| input.key_pressed(Key::Escape));
        widgets::callout(ui, theme::of(ui).accent, |ui| match (&mut self.recording, &self.recorded) {
            (Some((_, form)), Some((test, unmapped_keys))) => {
                if !unmapped_keys.is_empty() {
                    widgets::hint(
                        ui,
                        format!(
                            "Left out, since `keys` in tinker.toml does not have them: {}.",
                            unmapped_keys.join(", ")
                        ),
                    );
                }
                let show_row = |ui: &mut Ui| {
                    form.show(ui, scene, || test.clone());
                    widgets::from_right(ui, |ui| widgets::key_button(ui, "", "Close", "Esc"))
                };
                !(ui.horizontal(show_row).inner || is_escaped || form.is_saved(scene))
            }
            (recording, _) => {
                let show_row = |ui: &mut Ui| {
                    let (glyph, text, action) = match recording {
                        Some(_) => (icons::RECORD, "Recording your play in the game's own window.", "Stop recording"),
                        None => (icons::GAME_CONTROLLER, "The game is open in a window of its own.", "Stop playing"),
                    };
                    ui.label(RichText::new(format!("{glyph}  {text}")));
                    widgets::from_right(ui, |ui| widgets::key_button(ui, "", action, "Esc"))
                };
                let is_stopped = ui.horizontal(show_row).inner || is_escaped;
                if let Some((control, _)) = recording.as_ref().filter(|_| is_stopped) {
                    control.stop();
                }
                !is_stopped || recording.is_some()
            }
        })
    }
}
