//! The questions, a note, and accept or reject.

use eframe::egui::{Align, Button, Layout, RichText, TextEdit, Ui, vec2};
use tinker_engine::record::pairs::{PairQuestion, Side};
use tinker_engine::record::{Candidate, Content, Decision, Question, Rating};

use crate::window::work::clerk::Order;
use crate::window::work::{Intent, Scene};
use crate::window::{Command, icons, theme, widgets};

const SCALE: [(u8, &str); 5] = [(1, "1"), (2, "2"), (3, "3"), (4, "4"), (5, "5")];
const OPTIONS_WIDTH: f32 = 172.0;

#[derive(Clone, Copy)]
pub struct Asking {
    /// Whether each question is spelled out.
    pub in_full: bool,
    /// The levels of a pair, from left to right, with what they are called.
    pub sides: [(Side, &'static str); 2],
}

impl Default for Asking {
    fn default() -> Self {
        Self { in_full: false, sides: [(Side::Before, "Before"), (Side::After, "After")] }
    }
}

#[derive(Default)]
pub struct RatingForm {
    /// What is on screen, and whether the rater has changed it. It counts as saved once the store says the same.
    shown: Option<(Rating, bool)>,
}

impl RatingForm {
    /// Sets a decision, or takes it back, and returns the rating to save.
    pub fn decide(&mut self, decision: Decision) -> Option<Rating> {
        let (rating, changed) = self.shown.as_mut()?;
        (rating.decision, *changed) = (Some(decision).filter(|decision| rating.decision != Some(*decision)), true);
        Some(rating.clone())
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, candidate: &Candidate, rater: &str, asking: Asking) {
        let (in_full, is_pair) = (asking.in_full, matches!(candidate.content.as_deref(), Some(Content::Edit(_))));
        let stored = scene.view.opinions.rating(&candidate.id, rater);
        self.shown.take_if(|(rating, changed)| rating.id != candidate.id || !*changed);
        let opening = || {
            (stored.cloned().unwrap_or_else(|| Rating::blank(&scene.study.experiment().name, candidate, rater)), false)
        };
        let (rating, changed) = self.shown.get_or_insert_with(opening);
        let (before, mut decided) = (rating.clone(), None);
        ui.horizontal(|ui| {
            ui.label(widgets::heading("Rating"));
            if stored.is_some_and(|stored| Rating { changed: rating.changed, ..stored.clone() } == *rating) {
                ui.label(RichText::new(format!("{} Saved", icons::CHECK)).size(12.0).color(theme::of(ui).good));
            } else if *changed {
                ui.label(RichText::new("Not saved yet").size(12.0).weak());
            }
            widgets::from_right(ui, |ui| {
                for (command, decision) in [(Command::Reject, Decision::Reject), (Command::Accept, Decision::Accept)] {
                    decided =
                        command.button(ui, rating.decision == Some(decision)).clicked().then_some(decision).or(decided);
                }
            });
        });
        (in_full && !is_pair).then(|| widgets::hint(ui, "How far do you agree? 1 is not at all, and 5 is fully."));
        ui.scope(|ui| {
            (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (vec2(3.0, 3.0), 21.0);
            ui.spacing_mut().button_padding.y = 1.0;
            for (question, pick) in PairQuestion::ALL.into_iter().zip(&mut rating.picks).filter(|_| is_pair) {
                ui.horizontal(|ui| {
                    ui.label(question.label());
                    widgets::from_right(ui, |ui| options(ui, question.label(), pick, &asking.sides));
                });
            }
            (is_pair && in_full).then(|| widgets::hint(ui, "Best overall goes to one level in the whole survey."));
            for (question, answer) in Question::ALL.into_iter().zip(&mut rating.answers).filter(|_| !is_pair) {
                ui.horizontal(|ui| {
                    ui.label(question.label()).on_hover_text(question.statement());
                    widgets::from_right(ui, |ui| options(ui, question.label(), answer, &SCALE));
                });
                in_full.then(|| (widgets::hint(ui, question.statement()), ui.add_space(4.0)));
            }
        });
        let note = TextEdit::multiline(&mut rating.note)
            .hint_text("Note")
            .desired_rows(1)
            .char_limit(10_000)
            .margin(theme::FIELD_MARGIN);
        ui.add(note.desired_width(ui.available_width())).accessible_name("Note");
        let edited = (*rating != before).then(|| rating.clone());
        *changed |= edited.is_some();
        if let Some(rating) = decided.and_then(|decision| self.decide(decision)).or(edited) {
            scene.ask(Intent::Order(Order::Rate(rating)));
        }
    }
}

/// Picking the chosen one again takes the answer back.
fn options<T: Copy + PartialEq>(ui: &mut Ui, question: &str, answer: &mut Option<T>, options: &[(T, &str)]) {
    let width = (OPTIONS_WIDTH + 3.0) / options.len() as f32 - 3.0;
    // It is laid out from the right, but Tab should go from the left.
    ui.allocate_ui_with_layout(vec2(OPTIONS_WIDTH, 21.0), Layout::left_to_right(Align::Center), |ui| {
        for &(value, text) in options {
            let chosen = *answer == Some(value);
            let button = if chosen { widgets::primary(ui, text).selected(true) } else { Button::new(text) };
            if ui.add_sized([width, 21.0], button).accessible_name(format!("{question}: {text}")).clicked() {
                *answer = (!chosen).then_some(value);
            }
        }
    });
}
