//! A form for the objective. A valid change is saved as soon as the designer lets go of it.

use eframe::egui::{CollapsingHeader, DragValue, Popup, Response, RichText, ScrollArea, Ui};
use tinker_engine::Result;
use tinker_engine::mechanic::figure;
use tinker_engine::playtest::{Goal, Objective, Scorer, Strength};
use tinker_engine::project::Experiment;
use tinker_engine::project::edit::Edit;
use tinker_engine::record::Candidate;

use crate::window::code_editor::Editor;
use crate::window::widgets::Following;
use crate::window::work::{Intent, Scene, Study};
use crate::window::{icons, widgets};

pub struct Form {
    draft: Objective,
    /// The last objective to come from the manifest, and the last to be sent to it.
    loaded: String,
    sent: String,
    /// What the draft gives the plain game, with the draft and the measurement that it was worked out for.
    preview: Option<(Objective, Vec<f64>, Result<Option<f64>>)>,
}

impl Form {
    pub fn new(study: &Study) -> Self {
        let draft = Objective { location: None, require_locations: vec![], ..study.experiment().objective.clone() };
        Self { loaded: draft.describe(), sent: draft.describe(), draft, preview: None }
    }

    /// What is being typed survives a reload, unless the objective itself was changed from outside.
    pub fn adopt(&mut self, study: &Study) {
        let now = study.experiment().objective.describe();
        if now != self.loaded && now != self.sent {
            *self = Self::new(study);
        }
        (self.loaded, self.preview) = (now, None);
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, plain: Option<&Candidate>) {
        let experiment = scene.study.experiment();
        let words = |_: &str| {
            let of_players = experiment
                .protocol
                .players
                .iter()
                .flat_map(|(player, _)| experiment.metrics.iter().map(move |metric| format!("{player}.{metric}")));
            experiment
                .metrics
                .iter()
                .map(ToString::to_string)
                .chain(of_players)
                .chain(Objective::FUNCTIONS.map(|name| format!("{name}(")))
                .collect()
        };
        let editor = |name| Editor { name, rows: 1, faulty_line: None, words: &words };
        let (mut busy, several) = (false, self.draft.goals.len() > 1);
        let mut held = |response: Response| busy |= response.has_focus() || response.dragged();
        let mut at = 0;
        self.draft.goals.retain_mut(|(goal, weight)| {
            at += 1;
            ui.push_id(at, |ui| {
                goal_row(ui, (goal, several.then_some(weight)), experiment, &editor("Metric or expression"), &mut held)
            })
            .inner
        });
        self.draft.requires.retain_mut(|condition| {
            at += 1;
            ui.push_id(at, |ui| {
                let title = |ui: &mut Ui| {
                    (
                        ui.label("Require"),
                        widgets::from_right(ui, |ui| widgets::icon_button(ui, icons::X, "Remove this requirement")),
                    )
                        .1
                };
                let removed = ui.horizontal(title).inner.clicked();
                held(editor("Requirement").show(ui, condition));
                !removed
            })
            .inner
        });
        ui.horizontal(|ui| {
            if ui.small_button(format!("{} Goal", icons::PLUS)).clicked() {
                self.draft.goals.push((
                    Goal::Maximise(experiment.metrics.first().map(ToString::to_string).unwrap_or_default()),
                    1.0,
                ));
            }
            if ui.small_button(format!("{} Requirement", icons::PLUS)).clicked() {
                self.draft
                    .requires
                    .push(format!("mean({}) > 1", experiment.metrics.first().map_or("", |metric| metric)));
            }
        });
        if experiment.seeks_mechanics() {
            choose_strength(ui, scene);
        }
        match self.preview(experiment, plain).clone() {
            Ok(score) => {
                experiment.seeks_mechanics().then(|| {
                    widgets::hint(
                        ui,
                        score.map_or(if plain.is_some() { "" } else { "Measuring the plain game…" }.into(), |score| {
                            format!(
                                "The plain game {}, on {} seeds.",
                                self.draft.describe_score(score),
                                plain.map_or(0, |plain| plain.seeds.len())
                            )
                        }),
                    )
                });
                if !busy && self.draft.describe() != self.sent {
                    self.sent = self.draft.describe();
                    scene.ask(Intent::Edit(Edit::SetObjective {
                        experiment: experiment.name.clone(),
                        objective: self.draft.clone(),
                    }));
                }
            }
            Err(problem) => widgets::problem(ui, &problem),
        }
        plain.into_iter().for_each(|plain| metrics(ui, plain));
    }

    fn preview(&mut self, experiment: &Experiment, plain: Option<&Candidate>) -> &Result<Option<f64>> {
        let means = plain.map_or(&[][..], |plain| &plain.plain_means);
        self.preview.take_if(|(draft, known, _)| *draft != self.draft || known != means);
        let work_out = || {
            self.draft.check(&experiment.protocol, &experiment.metrics)?;
            let scorer = Scorer::new(&self.draft, &experiment.protocol)?;
            let current =
                plain.filter(|plain| plain.basis.fingerprint == experiment.fingerprint && scorer.can_estimate());
            current
                .map(|plain| Ok(scorer.estimate(|player, metric| plain.basis.mean(means, player, metric))?.0))
                .transpose()
        };
        &self.preview.get_or_insert_with(|| (self.draft.clone(), means.to_vec(), work_out())).2
    }
}

fn choose_strength(ui: &mut Ui, scene: &Scene) {
    let experiment = scene.study.experiment();
    let mut strength = experiment.strength;
    let options = Strength::NAMED.into_iter().chain(strength.get_name().is_none().then_some(strength));
    ui.horizontal(|ui| {
        ui.label("Strength").on_hover_text("The gain to aim for, as a share of the plain game's score");
        let get_label = |option: Strength| widgets::sentence(option.get_name().unwrap_or(&option.to_string()));
        if widgets::choice(ui, "Choose a strength", &mut strength, options.map(|option| (option, get_label(option)))) {
            scene.ask(Intent::Edit(Edit::SetStrength { experiment: experiment.name.clone(), strength }));
        }
    });
    let band = strength.get_band().map(|band| format!("Ideas are fitted to a gain of {}.", Strength::Range(band)));
    widgets::hint(ui, band.unwrap_or_else(|| "The largest gain comes first, even if it breaks the game.".into()));
}

/// False if the goal was removed. A lone goal has no weight, and cannot be removed.
fn goal_row(
    ui: &mut Ui,
    (goal, weight): (&mut Goal, Option<&mut f64>),
    experiment: &Experiment,
    editor: &Editor,
    held: &mut dyn FnMut(Response),
) -> bool {
    let (mut subject, mut kept) = (goal.subject().to_owned(), true);
    let (mut kind, mut range) = match goal {
        Goal::Maximise(_) => (0, [10.0, 20.0]),
        Goal::Minimise(_) => (1, [10.0, 20.0]),
        Goal::Aim(_, range) => (2, *range),
    };
    ui.horizontal(|ui| {
        widgets::choice(ui, "Kind of goal", &mut kind, ["Maximise", "Minimise", "Aim"].into_iter().enumerate());
        widgets::from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            kept = weight.is_none() || !widgets::icon_button(ui, icons::X, "Remove this goal").clicked();
            let pick =
                if weight.is_some() { icons::CARET_DOWN.to_owned() } else { format!("Metric {}", icons::CARET_DOWN) };
            if let Some(weight) = weight {
                held(
                    ui.add(DragValue::new(weight).range(0.0..=1e9).speed(0.05).prefix("×"))
                        .accessible_name("Weight")
                        .on_hover_text("Weight"),
                );
            }
            Popup::menu(&ui.button(pick).accessible_name("Pick a metric")).show(|ui| {
                ScrollArea::vertical().max_height(360.0).show_following(ui, |ui| {
                    experiment
                        .metrics
                        .iter()
                        .filter(|metric| ui.button(&***metric).clicked())
                        .for_each(|metric| subject = metric.to_string());
                });
            });
        });
    });
    held(editor.show(ui, &mut subject));
    if kind == 2 {
        ui.horizontal(|ui| {
            let [low, high] = &mut range;
            ui.label("from");
            held(ui.add(DragValue::new(low).range(f64::MIN..=*high)).accessible_name("Lowest wanted"));
            ui.label("to");
            held(ui.add(DragValue::new(high).range(*low..=f64::MAX)).accessible_name("Highest wanted"));
        });
    }
    *goal = match kind {
        0 => Goal::Maximise(subject),
        1 => Goal::Minimise(subject),
        _ => Goal::Aim(subject, range),
    };
    kept
}

fn metrics(ui: &mut Ui, Candidate { basis, plain_means, .. }: &Candidate) {
    CollapsingHeader::new("Metrics in the plain game").show_unindented(ui, |ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 14.0);
        (basis.players.len() > 1).then(|| widgets::hint(ui, format!("For {}", basis.players.join(" / "))));
        for metric in &basis.metrics {
            let means: Vec<String> =
                basis.players.iter().filter_map(|player| basis.mean(plain_means, player, metric)).map(figure).collect();
            eframe::egui::Sides::new().shrink_left().truncate().show(
                ui,
                |ui| ui.label(RichText::new(&**metric).monospace()),
                |ui| ui.label(RichText::new(means.join(" / ")).size(12.0).weak()),
            );
        }
    });
}
