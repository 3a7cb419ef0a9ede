//! One idea: its evidence, its code to refine, and its rating.

mod curve;
mod level;
mod lines;
mod name;
mod rating;

use std::sync::Arc;
use std::sync::mpsc::Sender;

use eframe::egui::{Align, CollapsingHeader, Context, Frame, Layout, Panel, RichText, ScrollArea, Ui};
use tinker_engine::mechanic::{Draft, Mechanic, figure};
use tinker_engine::propose::Taste;
use tinker_engine::record::{Candidate, Entry, Group, List, Origin, Pair, Rating};
use tinker_engine::{Problem, Result};

pub use rating::{Asking, RatingForm};

use super::clerk::Order;
use super::view::fresh;
use super::{Intent, Scene, Study, answers};
use crate::window::task::Task;
use crate::window::widgets::Following;
use crate::window::{Command, code, code_editor, icons, theme, widgets};

/// A draft is confirmed and kept once it has been left alone this long.
const SETTLE: std::time::Duration = std::time::Duration::from_millis(350);

pub struct Inspector {
    /// The latest evidence, which lags a moment behind the draft.
    pub entry: Entry,
    pub draft: Draft,
    pub playable: Arc<Mechanic>,
    pub rating: RatingForm,
    /// Why the code cannot be worked on: the scope no longer allows it.
    refused: Option<Problem>,
    /// The code that `measuring` is about, or has dealt with.
    asked: String,
    measuring: Task<Result<Candidate>>,
    awaiting_preview: bool,
    /// The earlier form of this edit in the gallery, which the next form replaces.
    kept: Option<String>,
    typing: Option<Typing>,
    /// For a game in another language, whether the code with handles is shown in place of that.
    tuning: bool,
    name: name::NameField,
    lines: lines::Lines,
    curve: curve::Curve,
}

struct Typing {
    text: String,
    problem: Option<Problem>,
    /// Whether it has changed the draft yet.
    begun: bool,
    /// Whether it has been given the keyboard, which would otherwise take the typing for commands.
    focused: bool,
}

impl Inspector {
    pub fn new(entry: Entry, study: &Study) -> Self {
        let read = entry.candidate.pair(&study.project.scope).map(|pair| Mechanic::clone(&pair.takes[1].mechanic));
        let (refused, mechanic) = (read.clone().err(), read.unwrap_or_default());
        let (rating, measuring, typing, tuning, name, lines, curve) = <_>::default();
        let (asked, kept) = (mechanic.to_string(), None);
        let (playable, draft) = (mechanic.clone().into(), mechanic.into());
        Self {
            entry,
            draft,
            playable,
            rating,
            refused,
            asked,
            measuring,
            awaiting_preview: false,
            kept,
            typing,
            tuning,
            name,
            lines,
            curve,
        }
    }

    /// For writing a mechanic from nothing.
    pub fn blank(plain: Candidate, empty: Mechanic, study: &Study) -> Self {
        let text = empty.to_string().replace("{\n}", "{\n    \n}");
        Self {
            draft: empty.into(),
            typing: Some(Typing { text, problem: None, begun: false, focused: false }),
            ..Self::new(fresh(plain), study)
        }
    }

    /// Takes the catalogue's word on the same candidate.
    pub fn refresh(&mut self, entry: &Entry) {
        if entry.candidate.id == self.entry.candidate.id && !self.measuring.is_busy() {
            self.entry = entry.clone();
        }
    }

    pub fn adopt(&mut self, study: &Study) {
        if self.refused.is_some() || self.playable.check(&study.project.scope).is_err() {
            *self = Self::new(self.entry.clone(), study);
        } else if self.measuring.is_busy() {
            (self.measuring, self.asked, self.awaiting_preview) = <_>::default();
        }
    }

    pub fn revise(&mut self, draft: Draft) {
        (self.playable, self.draft, self.refused) = (draft.playable().into(), draft, None);
    }

    /// For undo, which may cross from one idea to another.
    pub fn go_back_to(&mut self, entry: Entry) {
        if entry.candidate.id != self.entry.candidate.id {
            (self.asked, self.entry, self.typing) = (entry.candidate.code.clone(), entry, None);
            (self.measuring, self.awaiting_preview) = <_>::default();
        }
    }

    pub fn toggle_typing(&mut self) {
        let text = if self.refused.is_some() { self.entry.candidate.code.clone() } else { self.playable.to_string() };
        self.typing =
            self.typing.is_none().then(|| Typing { text, problem: self.refused.clone(), begun: false, focused: false });
    }

    /// Whether the evidence is about the code that is shown.
    pub fn is_measured(&self) -> bool {
        let Candidate { code, content, .. } = &*self.entry.candidate;
        content.is_some() || *code == self.playable.to_string() && !self.playable.handlers.is_empty()
    }

    /// A mechanic is shown as it is being refined.
    pub fn pair(&self, study: &Study) -> Pair {
        let level =
            self.entry.candidate.content.as_ref().and_then(|_| self.entry.candidate.pair(&study.project.scope).ok());
        level.unwrap_or_else(|| Pair::of_mechanic(self.playable.clone()))
    }

    /// For when another idea is picked before an edit has been confirmed.
    pub fn keep_unfinished(self, ctx: &Context, study: &Study, clerk: Sender<Order>) {
        let Self { playable, measuring, kept, .. } = self;
        if measuring.is_busy() && !playable.handlers.is_empty() {
            study.keep_own(ctx, clerk, kept, move |bench| bench.confirm(&playable, Origin::Edited, 1));
        }
    }

    /// One preview is made at a time, so that a drag keeps getting answers.
    fn measure(&mut self, ui: &Ui, scene: &Scene) {
        while let Some(measured) = self.measuring.take() {
            let was_preview = std::mem::take(&mut self.awaiting_preview);
            match measured {
                Ok(candidate) if was_preview => self.entry = fresh(candidate),
                Ok(candidate) => {
                    let (experiment, instead_of) =
                        (scene.study.experiment().name.clone(), self.kept.replace(candidate.id.clone()));
                    self.entry = fresh(candidate.clone());
                    scene.ask(Intent::Order(Order::Keep {
                        experiment,
                        candidate: candidate.into(),
                        list: Some(List::Own),
                        instead_of,
                    }));
                }
                Err(problem) => scene.ask(Intent::Say(Err(problem))),
            }
        }
        let (mechanic, code) = (self.playable.clone(), self.playable.to_string());
        if code != self.asked && !self.awaiting_preview {
            (self.asked, self.awaiting_preview) = (code, true);
            self.measuring = scene.study.task(ui.ctx(), move |bench, send| {
                send(bench.preview(&mechanic, Origin::Edited)?);
                std::thread::sleep(SETTLE);
                if mechanic.handlers.is_empty() {
                    Ok(())
                } else {
                    bench.confirm(&mechanic, Origin::Edited, 1).map(send)
                }
            });
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, combining: bool) {
        if let Some(content) = &self.entry.candidate.content {
            return level::show(ui, scene, &self.entry, content, &mut self.rating);
        }
        self.measure(ui, scene);
        let (measured, candidate) = (self.is_measured(), self.entry.candidate.clone());
        Panel::bottom("actions").frame(Frame::NONE.inner_margin(12)).show(ui, |ui| {
            let mark = scene.view.opinions.mark(&candidate);
            ui.add_enabled_ui(measured, |ui| {
                if scene.study.offers(Command::BuildEnemies) {
                    scene.on_click(Command::BuildEnemies, |command| {
                        command.explain(
                            ui.add_sized([ui.available_width(), 0.0], eframe::egui::Button::new(command.text())),
                        )
                    });
                }
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 4.0;
                    scene.on_click(Command::Tame, |command| match candidate.get_group() {
                        Group::Mechanic => command.button(ui, false),
                        Group::Tweak | Group::Broken => command.primary_button(ui),
                    });
                    for (command, taste) in [(Command::TooStrong, Taste::TooStrong), (Command::TooWeak, Taste::TooWeak)]
                    {
                        scene.on_click(command, |command| command.button(ui, mark.taste == taste));
                    }
                });
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 2.0;
                    scene.on_click(Command::MoreLikeThis, |command| command.button(ui, mark.taste == Taste::Like));
                    for (command, on) in [
                        (Command::NeverThis, mark.taste == Taste::Never),
                        (Command::Combine, combining),
                        (Command::Pin, mark.pinned),
                    ] {
                        scene.on_click(command, |command| command.icon_button(ui, on));
                    }
                    widgets::from_right(ui, |ui| scene.on_click(Command::Export, |command| command.primary_button(ui)));
                });
            });
        });
        ScrollArea::vertical().auto_shrink(false).content_margin(12).show_following(ui, |ui| {
            // While a number is dragged, nothing above it may change height and move it from under the pointer.
            let header = ui.make_persistent_id("header");
            let held = ui
                .data(|data| data.get_temp::<f32>(header))
                .filter(|_| ui.ctx().dragged_id().is_some() || self.typing.is_some() && ui.ctx().text_edit_focused());
            let top = ui.cursor().top();
            let mut head = ui.new_child(eframe::egui::UiBuilder::new().id_salt("header"));
            held.into_iter()
                .for_each(|height| head.shrink_clip_rect(eframe::egui::Rect::everything_above(top + height)));
            self.name.show(&mut head, scene, &candidate);
            head.label(RichText::new(&candidate.summary).size(14.0));
            if let Some(note) = &candidate.note {
                let name = note.name.iter().map(|name| format!("{} {name} = ", answers::icon(note.icon.as_deref())));
                widgets::hint(&mut head, format!("Asked for: {}{}", String::from_iter(name), note.request));
                answers::claim(&mut head, &note.description);
            }
            evidence(&mut head, scene, &self.entry, self.measuring.is_busy());
            let height = held.unwrap_or(head.min_rect().height());
            ui.data_mut(|data| data.insert_temp(header, height));
            ui.allocate_space([0.0, height].into());

            self.show_code(ui, scene);
            ui.separator();
            ui.add_enabled_ui(measured, |ui| {
                self.rating.show(ui, scene, &candidate, Rating::DESIGNER, Asking::default())
            });
            if let Some(original) = &candidate.original {
                CollapsingHeader::new("As search found it").show_unindented(ui, |ui| code::listing(ui, original));
            }
        });
    }

    fn show_code(&mut self, ui: &mut Ui, scene: &Scene) {
        let (scope, language) = (&scene.study.project.scope, scene.study.project.reflection.language);
        self.tuning |= self.typing.is_some();
        let own = language.filter(|_| !self.tuning && self.refused.is_none());
        ui.horizontal(|ui| {
            match language {
                Some(language) => {
                    ui.selectable_value(&mut self.tuning, false, language.label());
                    ui.selectable_value(&mut self.tuning, true, "Tune")
                        .on_hover_text("The same mechanic in Rhai, with handles");
                }
                None => _ = ui.label(widgets::heading("Code")),
            }
            widgets::from_right(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                scene.on_click(Command::EditCode, |command| command.icon_button(ui, self.typing.is_some()));
                scene.on_click(Command::WriteOwn, |command| command.icon_button(ui, false));
                if widgets::icon_button(ui, icons::COPY, "Copy the code").clicked() {
                    ui.ctx().copy_text(
                        own.map_or_else(|| self.playable.to_string(), |own| self.playable.translate(scope, own)),
                    );
                    scene.ask(Intent::Say(Ok("Copied the code.".into())));
                }
            });
        });
        if let Some(Typing { text, problem, begun, focused }) = &mut self.typing {
            let faulty_line = problem.as_ref().and_then(|problem| Some(problem.location.as_ref()?.line));
            let editor = code_editor::Editor {
                name: "Mechanic code",
                rows: 6,
                faulty_line,
                words: &|before| scope.completions(before),
            };
            let response = editor.show(ui, text);
            if !std::mem::replace(focused, true) {
                response.request_focus();
            }
            if response.changed() {
                let read = Mechanic::read("code", text, scope);
                *problem = read
                    .map(|mechanic| scene.ask(Intent::Revise(mechanic.into(), std::mem::replace(begun, true))))
                    .err();
            }
            problem.iter().for_each(|problem| widgets::problem(ui, problem));
        } else if let Some(problem) = &self.refused {
            code::listing(ui, &self.entry.candidate.code);
            widgets::problem(ui, problem);
        } else if let Some(own) = own {
            code::framed_listing(ui, &self.playable.hooks_in(scope, own));
        } else {
            let known = self.is_measured() && self.draft.off.is_empty() && self.entry.standing.is_current();
            self.lines.show(ui, scene, &self.draft, if known { &self.entry.candidate.contributions } else { &[] });
            self.curve.show(ui, scene, &self.draft, self.lines.constant, self.measuring.is_busy());
        }
    }
}

/// The gain, how sure it is, and any flags.
pub fn evidence(ui: &mut Ui, scene: &Scene, Entry { candidate, standing }: &Entry, busy: bool) {
    let (palette, color) = (theme::of(ui), widgets::verdict_color(ui, standing.verdict));
    ui.horizontal(|ui| {
        if let Some(headline) = candidate.headline(standing.score, standing.gain) {
            ui.label(RichText::new(headline).font(theme::bold(22.0)).color(color)).on_hover_text(
                match candidate.has_baseline() {
                    true => "Gain over the plain game",
                    false => scene.study.experiment().objective.get_score_label(),
                },
            );
        }
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let range = candidate
                .interval_text()
                .filter(|_| !standing.estimated)
                .map(|range| format!(", {range}"))
                .unwrap_or_default();
            let percent = candidate.format_relative_gain().filter(|_| !standing.estimated);
            let percent = percent.map(|percent| format!("{percent} · ")).unwrap_or_default();
            let verdict =
                if standing.estimated { "estimated from stored metrics" } else { candidate.status(standing.verdict) };
            ui.colored_label(
                color,
                format!("{percent}{}{range}{}", widgets::sentence(verdict), if busy { "…" } else { "" }),
            );
            let objective = &scene.study.experiment().objective;
            let (sign, unit) =
                (objective.direction().sign(), if objective.is_distance() { " from the target," } else { "" });
            let score = standing
                .score
                .zip(standing.gain)
                .filter(|_| candidate.has_baseline())
                .map(|(score, gain)| {
                    let (plain, seeds) = (figure(score - gain * sign), candidate.seeds.len());
                    let seeds = if seeds == 0 { String::new() } else { format!(" on {seeds} seeds") };
                    format!("{}{unit} against {plain}{seeds} · ", figure(score))
                })
                .unwrap_or_default();
            let origin = if let Origin::File(name) = &candidate.origin {
                format!("{name}.rhai")
            } else {
                candidate.origin.label().into()
            };
            widgets::hint(ui, format!("{score}{origin}")).on_hover_text(&candidate.id);
        });
    });
    for target in candidate.targets.iter().filter(|_| !standing.estimated) {
        ui.label(target.to_string());
    }
    if candidate.get_group() == Group::Tweak {
        widgets::hint(ui, "A tweak: it gives a number a new value for good. Tame gives it a trigger.");
    }
    let stale = standing.stale.then_some(("Stale", "The game has changed since this was measured."));
    for (label, meaning) in stale.into_iter().chain(candidate.flags.iter().map(|flag| (flag.label(), flag.meaning()))) {
        widgets::callout(ui, palette.warning, |ui| {
            ui.label(
                RichText::new(format!("{}  {}. {meaning}", icons::WARNING, widgets::sentence(label)))
                    .size(12.0)
                    .color(palette.warning),
            );
        });
    }
    candidate.problem.iter().filter(|_| !standing.estimated).for_each(|problem| widgets::problem(ui, problem));
}

/// What is shown before any idea is selected.
pub fn empty(ui: &mut Ui, scene: &Scene, searching: bool) {
    Frame::NONE.inner_margin(28).show(ui, |ui| {
        ui.with_layout(Layout::top_down(Align::Center), |ui| {
            ui.add_space(ui.available_height() * 0.22);
            ui.label(RichText::new(icons::SPARKLE).size(34.0).color(theme::of(ui).accent));
            ui.label(
                RichText::new(if searching { "Looking for ideas…" } else { "Press Run to invent mechanics" })
                    .font(theme::bold(15.0)),
            );
            ui.weak(
                "Pick an idea to watch it beside the plain game, tune its numbers, play it, rate it and export it.",
            );
            ui.add_space(10.0);
            scene.on_click(Command::WriteOwn, |command| command.button(ui, false));
        });
    });
}
