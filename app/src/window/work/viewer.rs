//! Two versions of a game, side by side on one seed.

use std::sync::Arc;

use eframe::egui::{FontId, Frame, Panel, Rect, RichText, Sense, Spinner, Ui, UiBuilder, vec2};
use tinker_engine::mechanic::figure;
use tinker_engine::playtest::{LENGTH, moves_text};
use tinker_engine::record::Pair;
use tinker_engine::run::Showing;
use tinker_engine::{Problem, Result};

use super::{Scene, Study, timeline};
use crate::window::task::Task;
use crate::window::{Command, icons, paint, theme, widgets};

const SPEEDS: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// The last frame stays this long before the replay starts over.
const REST_SECS: f64 = 1.5;
const CAPTION_HEIGHT: f32 = 22.0;
const GAP: f32 = 10.0;

#[derive(Clone, PartialEq)]
struct Wish {
    study: Study,
    pair: Pair,
    seed: u64,
    playout: usize,
}

struct Reel {
    wish: Wish,
    plain: Arc<Showing>,
    /// Nothing when one game is shown alone.
    changed: Option<Showing>,
    divergence: Option<u32>,
}

pub struct Viewer {
    seed: u64,
    playout: usize,
    asked: Option<Wish>,
    loading: Task<Result<Reel>>,
    reel: Option<Reel>,
    problem: Option<Problem>,
    playing: bool,
    /// For a blind survey.
    pub hides_scores: bool,
    speed: f64,
    tick: f64,
    /// Seconds of playback so far, which the thumbnails follow.
    clock: f64,
}

impl Default for Viewer {
    fn default() -> Self {
        let (seed, playout, asked, loading, reel, problem, hides_scores, tick, clock) = <_>::default();
        Self { seed, playout, asked, loading, reel, problem, playing: true, hides_scores, speed: 1.0, tick, clock }
    }
}

impl Reel {
    fn shown(&self) -> &Showing {
        self.changed.as_ref().unwrap_or(&self.plain)
    }

    fn ticks(&self) -> u32 {
        self.plain.replay.outcome.ticks.max(self.shown().replay.outcome.ticks)
    }
}

impl Viewer {
    pub fn clock(&self) -> f64 {
        self.clock
    }

    /// Moves to one of the seeds that a candidate's score comes from, unless it is on one.
    pub fn offer_seeds(&mut self, seeds: &[u64]) {
        self.seed = seeds.first().copied().filter(|_| !seeds.contains(&self.seed)).unwrap_or(self.seed);
    }

    pub fn command(&mut self, command: Command) {
        let Some(reel) = &self.reel else { return };
        let tick = self.tick.floor().min(reel.ticks().into());
        (self.tick, self.playing) = match command {
            Command::StepBack => ((tick - 1.0).max(0.0), false),
            Command::StepOn => ((tick + 1.0).min(reel.ticks().into()), false),
            Command::Divergence => (reel.divergence.map_or(tick, f64::from), false),
            _ => (self.tick, !self.playing),
        };
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, pair: Pair, seeds: &[u64]) {
        self.load(ui, Wish { study: scene.study.clone(), pair, seed: self.seed, playout: self.playout });
        if let Some(reel) = self.reel.as_ref().filter(|_| self.playing) {
            let (elapsed, step_secs) =
                (f64::from(ui.input(|input| input.stable_dt)).min(0.1), reel.plain.replay.step_secs);
            (self.clock, self.tick) = (self.clock + elapsed, self.tick + elapsed * self.speed / step_secs);
            self.tick =
                if self.tick > f64::from(reel.ticks()) + REST_SECS * self.speed / step_secs { 0.0 } else { self.tick };
            ui.ctx().request_repaint();
        }
        let strip =
            Panel::bottom("transport").frame(Frame::NONE).resizable(false).show_separator_line(false).exact_size(62.0);
        strip.show(ui, |ui| self.transport(ui, scene, seeds));
        let room = paint::room(ui, Sense::hover()).rect;
        match (&self.problem, &self.reel) {
            (Some(problem), _) => {
                _ = ui.scope_builder(UiBuilder::new().max_rect(room), |ui| widgets::problem(ui, problem))
            }
            (_, Some(reel)) => self.panes(ui, room, reel),
            _ => _ = ui.put(Rect::from_center_size(room.center(), vec2(24.0, 24.0)), Spinner::new()),
        }
    }

    /// One replay is made at a time, so that dragging a constant cannot pile them up.
    fn load(&mut self, ui: &Ui, wish: Wish) {
        while let Some(loaded) = self.loading.take() {
            self.problem = loaded.map(|reel| self.reel = Some(reel)).err();
        }
        if self.loading.is_busy() || self.asked.as_ref() == Some(&wish) {
            return;
        }
        let same_game = |Reel { wish: old, .. }: &&Reel| {
            Wish { pair: wish.pair.clone(), ..old.clone() } == wish && old.pair.takes[0] == wish.pair.takes[0]
        };
        if wish.pair.takes[1].level.is_some() {
            self.tick = 0.0;
        }
        let plain = self.reel.as_ref().filter(same_game).map(|reel| reel.plain.clone());
        self.asked = Some(wish.clone());
        self.loading = wish.study.clone().task(ui.ctx(), move |bench, send| {
            let show = |side: usize| bench.show(&wish.pair.takes[side], wish.seed, wish.playout, 1);
            let changed = (!wish.pair.is_alone()).then(|| show(1)).transpose()?;
            let plain = plain.map_or_else(|| show(0).map(Arc::new), Ok)?;
            let divergence = changed
                .as_ref()
                .filter(|_| {
                    !wish.study.project.reflection.is_noisy && wish.pair.takes[0].level == wish.pair.takes[1].level
                })
                .and_then(|changed| plain.replay.divergence(&changed.replay));
            send(Reel { wish: wish.clone(), plain, changed, divergence });
            Ok(())
        });
    }

    fn panes(&self, ui: &mut Ui, room: Rect, reel: &Reel) {
        let (pair, is_puzzle) = (&reel.wish.pair, reel.wish.study.project.puzzle().is_some());
        let sides: Vec<_> = pair.titles.into_iter().zip([&*reel.plain].into_iter().chain(&reel.changed)).collect();
        let [across, down] = reel.plain.replay.frames.first().map_or([16.0, 9.0], |frame| frame.view.size);
        let width = ((room.width() + GAP) / sides.len() as f32 - GAP).floor();
        let height = (room.height() - CAPTION_HEIGHT - 4.0).min(width * down / across).max(1.0).floor();
        let width = width.min(height * (across / down).max(if is_puzzle { 0.7 } else { 1.6 }));
        let whole = Rect::from_center_size(
            room.center(),
            vec2((width + GAP) * sides.len() as f32 - GAP, height + CAPTION_HEIGHT),
        );
        for (at, (title, Showing { replay, score })) in sides.into_iter().enumerate() {
            let place = Rect::from_min_size(
                whole.min.round() + vec2((width + GAP) * at as f32, 0.0),
                vec2(width, whole.height()),
            );
            let (caption, picture) = place.split_top_bottom_at_y(place.top() + CAPTION_HEIGHT);
            let row = UiBuilder::new()
                .id_salt(at)
                .max_rect(caption)
                .layout(eframe::egui::Layout::left_to_right(eframe::egui::Align::Center));
            let ui = &mut ui.new_child(row);
            ui.label(widgets::heading(title));
            if at > 0 && self.loading.is_busy() && reel.wish.study.project.external().is_some() {
                ui.add(Spinner::new().size(12.0)).on_hover_text("Drawing the next replay");
            }
            widgets::from_right(ui, |ui| {
                let result = match replay.outcome.metrics.get(LENGTH) {
                    length if is_puzzle => {
                        Some(length.map_or("no solution".into(), |length| moves_text(length as usize)))
                    }
                    _ if !reel.wish.study.experiment().seeks_mechanics() => {
                        Some(if replay.outcome.metrics.get("won") == Some(1.0) { "wins" } else { "fails" }.into())
                    }
                    // A target is about all seeds together.
                    _ if reel.wish.study.experiment().objective.is_distance() => None,
                    _ => score.map(|score| format!("scores {} on this seed", figure(score))),
                };
                result.filter(|_| !self.hides_scores).map(|result| ui.label(RichText::new(result).size(12.0).weak()))
            });
            let frame = replay.frame_at(self.tick as u32);
            paint::frame(ui, picture, frame);
            for (frame, cell) in frame.into_iter().cycle().zip(&pair.marks) {
                paint::mark(ui, paint::cell(picture, frame, *cell));
            }
            if let Some(fault) = replay.outcome.fault.as_ref().filter(|_| self.tick as u32 >= replay.outcome.ticks) {
                paint::message(
                    ui,
                    picture,
                    &format!("{}  {}", icons::WARNING, fault.message),
                    FontId::proportional(12.0),
                );
            }
        }
    }

    fn transport(&mut self, ui: &mut Ui, scene: &Scene, seeds: &[u64]) {
        let Some(reel) = &self.reel else { return };
        let (replay, protocol) = (&reel.shown().replay, &scene.study.experiment().protocol);
        let seconds = |tick: f64| tick.min(reel.ticks().into()) * replay.step_secs;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let glyph = if self.playing { icons::PAUSE } else { icons::PLAY };
            scene.on_click(Command::Playback, |command| command.explain(ui.add(widgets::icon(glyph))));
            [Command::StepBack, Command::StepOn]
                .into_iter()
                .for_each(|step| scene.on_click(step, |command| command.icon_button(ui, false)));
            ui.add_enabled_ui(reel.divergence.is_some(), |ui| {
                scene.on_click(Command::Divergence, |command| command.icon_button(ui, false))
            });
            widgets::from_right(ui, |ui| {
                let time = RichText::new(format!(" {:5.2} s", seconds(self.tick.floor())))
                    .monospace()
                    .color(theme::of(ui).weak);
                ui.label(time);
                let hooks: Vec<_> =
                    reel.wish.pair.takes[1].mechanic.handlers.iter().map(|handler| &handler.hook).collect();
                let marks = timeline::Marks {
                    replay,
                    scope: &scene.study.project.scope,
                    hooks: &hooks,
                    divergence: reel.divergence,
                };
                if timeline::show(ui, &mut self.tick, reel.ticks(), &marks).changed() {
                    self.playing = false;
                }
            });
        });
        ui.horizontal(|ui| {
            widgets::choice(ui, "Speed", &mut self.speed, SPEEDS.map(|speed| (speed, format!("{speed}×"))));
            if scene.study.experiment().seeks_mechanics() {
                let mut seeds = if seeds.is_empty() { Vec::from_iter(0..20) } else { seeds.to_vec() };
                seeds.extend((!seeds.contains(&self.seed)).then_some(self.seed));
                widgets::choice(
                    ui,
                    "Seed",
                    &mut self.seed,
                    seeds.into_iter().map(|seed| (seed, format!("Seed {seed}"))),
                );
                let each = protocol.playouts as usize;
                let playouts = protocol.players.iter().flat_map(|(name, _)| {
                    (1..=each).map(move |n| if each > 1 { format!("{name} {n}") } else { name.to_string() })
                });
                self.playout = self.playout.min(protocol.playouts_per_trial() as usize - 1);
                widgets::choice(ui, "Player", &mut self.playout, playouts.enumerate());
            }
            widgets::from_right(ui, |ui| {
                scene.on_click(Command::PlayIt, |command| command.button(ui, false));
                [Command::Record, Command::Enlarge]
                    .into_iter()
                    .skip(usize::from(!scene.study.offers(Command::Record)))
                    .for_each(|each| scene.on_click(each, |command| command.icon_button(ui, false)));
            });
        });
    }
}
