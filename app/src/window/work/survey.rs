//! Walks one rater through some ideas.

use eframe::egui::{Button, Frame, Panel, RichText, ScrollArea, Ui};
use tinker_engine::game::Player;
use tinker_engine::mechanic::Scope;
use tinker_engine::playtest::Take;
use tinker_engine::record::pairs::Side;
use tinker_engine::record::{Content, Entry, Pair, survey};

use super::inspector::{Asking, RatingForm, evidence};
use super::{Intent, Scene};
use crate::window::widgets::Following;
use crate::window::{Command, code, theme, widgets};

const BLIND_TITLES: [&str; 2] = ["Level A", "Level B"];

pub struct Survey {
    rater: String,
    /// Hides who made each mechanic, and how it scored.
    pub blind: bool,
    items: Vec<(Entry, Pair)>,
    at: usize,
    form: RatingForm,
}

impl Survey {
    /// Nothing if there is nothing to rate.
    pub fn new(rater: &str, blind: bool, entries: Vec<Entry>, scope: &Scope) -> Option<Self> {
        let mut items: Vec<_> =
            entries.into_iter().filter_map(|entry| Some((entry.clone(), entry.candidate.pair(scope).ok()?))).collect();
        items.sort_by(|a, b| a.0.candidate.id.cmp(&b.0.candidate.id));
        survey::shuffle(&mut items, rater);
        (!items.is_empty()).then(|| Self {
            rater: rater.trim().to_owned(),
            blind,
            items,
            at: 0,
            form: RatingForm::default(),
        })
    }

    /// A blind rater is not told which level of a pair was edited, and is not shown the solutions.
    fn hidden_order(&self) -> Option<[usize; 2]> {
        let (candidate, mut order) = (&self.items[self.at].0.candidate, [0, 1]);
        survey::shuffle(&mut order, &format!("{}{}", self.rater, candidate.id));
        (self.blind && matches!(candidate.content.as_deref(), Some(Content::Edit(_)))).then_some(order)
    }

    pub fn pair(&self) -> Pair {
        let pair = &self.items[self.at].1;
        let unsolved = |side: usize| Take { player: Some(Player::Moves(vec![]).into()), ..pair.takes[side].clone() };
        self.hidden_order().map_or_else(
            || pair.clone(),
            |order| Pair { titles: BLIND_TITLES, takes: order.map(unsolved), marks: vec![] },
        )
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        let last = self.items.len() - 1;
        Panel::bottom("survey steps").frame(Frame::NONE.inner_margin(12)).show(ui, |ui| {
            ui.horizontal(|ui| {
                let left = ui.button("Leave the survey").clicked();
                widgets::from_right(ui, |ui| {
                    let onward =
                        ui.add(widgets::primary(ui, if self.at == last { "Finish" } else { "Next" })).clicked();
                    if left || onward && self.at == last {
                        scene.ask(Intent::Survey(None));
                        scene.ask(Intent::Command(Command::Survey));
                    }
                    let back = ui.add_enabled(self.at > 0, Button::new("Back")).clicked();
                    self.at = (self.at + usize::from(onward) - usize::from(back)).min(last);
                });
            });
        });
        ScrollArea::vertical().auto_shrink(false).content_margin(12).show_following(ui, |ui| {
            let (entry, experiment) = (&self.items[self.at].0, scene.study.experiment());
            let (candidate, mut asking) = (&entry.candidate, Asking { in_full: true, ..Asking::default() });
            let noun = candidate.content.as_ref().map_or("mechanic", |content| content.noun());
            ui.weak(format!("{}, {noun} {} of {}", self.rater, self.at + 1, self.items.len()));
            if let Some(order) = self.hidden_order() {
                ui.label(
                    RichText::new("Play both levels, and then pick one for each question.").font(theme::bold(15.0)),
                );
                asking.sides = [0, 1].map(|place| (Side::ALL[order[place]], BLIND_TITLES[place]));
            } else {
                ui.label(RichText::new(&candidate.summary).font(theme::bold(15.0)));
                (!self.blind).then(|| evidence(ui, scene, entry, false));
                widgets::hint(ui, format!("The aim: {}. {}", experiment.objective.describe(), experiment.about));
            }
            candidate
                .content
                .is_none()
                .then(|| code::framed_listing(ui, &scene.study.project.own_code(&candidate.code)));
            self.form.show(ui, scene, candidate, &self.rater, asking);
        });
    }
}
