//! "Play it": the game in real time under the keyboard, which can be kept as a flashtest.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui::{Context, Event, Key, Sense, Ui};
use tinker_engine::game::{Flashtest, Frame, Input, Player, Scenario};
use tinker_engine::playtest::Take;
use tinker_engine::propose::levels::Mix;
use tinker_engine::run::Endless;
use tinker_engine::run::ask::Recording;
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

use super::controls::{self, Metronome};
use super::flashtest_form::FlashtestForm;
use super::{Scene, Study};
use crate::window::task::{Post, Task};
use crate::window::{icons, paint, theme, widgets};

enum Moment {
    Frame(Frame),
    /// With the input of every tick.
    Over(Result<Vec<Input>>),
}

pub struct Live {
    study: Study,
    take: Take,
    with_mechanic: bool,
    /// For a runner with no end: its pace, and what makes its sprints. That outlives a try, so that the pace can adapt.
    endless: Option<(Mix, Arc<Mutex<Option<Endless>>>)>,
    recording: Option<FlashtestForm>,
    /// For watching the last play of a game that takes requests: where it is kept.
    replayed: Option<Store>,
    seed: u64,
    game: Task<Moment>,
    /// Each change of input. The game waits for the first, and ends when this is dropped.
    inputs: Option<Sender<Input>>,
    last: Option<Input>,
    frame: Option<Frame>,
    over: Option<Result<Vec<Input>>>,
}

impl Live {
    pub fn new(ctx: &Context, study: &Study, take: Take, record: bool) -> Self {
        Self::of(study, take, record).started(ctx)
    }

    pub fn endless(ctx: &Context, study: &Study, take: Take, mix: Mix) -> Self {
        Self { endless: Some((mix, Arc::default())), ..Self::of(study, take, false) }.started(ctx)
    }

    pub fn last_play(ctx: &Context, study: &Study, store: &Store) -> Self {
        Self { replayed: Some(store.clone()), ..Self::of(study, Take::default(), false) }.started(ctx)
    }

    fn started(mut self, ctx: &Context) -> Self {
        self.restart(ctx);
        self
    }

    fn of(study: &Study, take: Take, record: bool) -> Self {
        let (game, inputs, last, frame, over) = <_>::default();
        let recording = record.then(|| FlashtestForm::new(study));
        Self {
            study: study.clone(),
            take,
            with_mechanic: true,
            endless: None,
            replayed: None,
            recording,
            seed: 0,
            game,
            inputs,
            last,
            frame,
            over,
        }
    }

    /// For another game, or another mechanic.
    fn start_afresh(&mut self, ctx: &Context) {
        self.endless.iter_mut().for_each(|(_, slot)| *slot = Arc::default());
        self.restart(ctx);
    }

    fn restart(&mut self, ctx: &Context) {
        self.seed += 1;
        let (mechanic, (sender, inputs)) =
            (if self.with_mechanic { self.take.mechanic.clone() } else { Arc::default() }, channel());
        let mut request = self.study.experiment().protocol.request(&mechanic, &Arc::new(Player::Person), self.seed);
        request.level = self.take.level.clone().or(request.level);
        if self.recording.is_none() {
            request.scenario = Scenario::lasting(Scenario::MAX_SECONDS);
        }
        let (source, replayed) = (self.study.project.game(), self.replayed.clone());
        let (study, endless) = (self.study.clone(), self.endless.clone());
        let play = move |post: &Post<Moment>| {
            let mut game = source.open()?;
            let game = game.steppable().ok_or_else(|| Problem::new("this game cannot be played in the window"))?;
            let mut held =
                endless.as_ref().map(|(mix, slot)| (mix, slot.lock().unwrap_or_else(PoisonError::into_inner)));
            let mut endless = match &mut held {
                Some((mix, slot)) if slot.is_none() => {
                    Some(slot.insert(Endless::new(&study.project, study.experiment(), mix, &mechanic)?))
                }
                held => held.as_mut().and_then(|(_, slot)| slot.as_mut()),
            };
            match &mut endless {
                Some(endless) => endless.start(game)?,
                None if let Some(store) = &replayed => {
                    game.start(&Recording::last(store, &study.project, study.experiment())?)
                }
                None => game.start(&request),
            }
            post.send(Moment::Frame(game.frame()));
            let (mut played, mut next) = (vec![], inputs.recv().ok());
            let mut metronome = Metronome::new(&study.project.reflection);
            while let Some(input) = next {
                let going = game.step(input);
                match &mut endless {
                    Some(endless) => endless.keep_up(game, going)?,
                    None => played.push(input),
                }
                post.send(Moment::Frame(game.frame()));
                metronome.wait();
                next = match inputs.try_recv() {
                    Err(std::sync::mpsc::TryRecvError::Empty) => Some(input),
                    changed => changed.ok(),
                }
                .filter(|_| going);
            }
            game.outcome().fault.map_or(Ok(played), Err)
        };
        self.game = Task::start(ctx, move |post| post.send(Moment::Over(play(post))));
        (self.inputs, self.last, self.over) = (Some(sender), None, None);
    }

    /// `has_keys` is false under a dialog. False once the player has left.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, has_keys: bool) -> bool {
        if self.study != *scene.study {
            // A take stays until it has been saved, since saving can be refused.
            if self.recording.is_some() && scene.study.project.players.len() > self.study.project.players.len() {
                return false;
            }
            self.study = scene.study.clone();
            self.start_afresh(ui.ctx());
        }
        while let Some(moment) = self.game.take() {
            match moment {
                Moment::Frame(frame) => self.frame = Some(frame),
                Moment::Over(played) => self.over = Some(played),
            }
        }
        let escaped = has_keys && ui.input(|input| input.key_pressed(Key::Escape));
        if self.over.is_none() && has_keys {
            self.steer(ui.ctx());
        }
        let mut stays = ui.horizontal(|ui| self.controls(ui, scene)).inner;
        if escaped {
            // While recording, the first Escape ends the take and keeps it.
            stays =
                self.recording.is_some() && self.last.is_some() && self.inputs.take().is_some() && self.over.is_none();
        }
        self.over.iter().filter_map(|over| over.as_ref().err()).for_each(|problem| widgets::problem(ui, problem));
        let room = paint::room(ui, Sense::hover()).rect;
        paint::frame(ui, room, self.frame.as_ref());
        if self.last.is_none() {
            paint::message(ui, room, &format!("{}\nPress any key to start.", self.keys()), theme::bold(17.0));
        }
        stays
    }

    fn keys(&self) -> String {
        if self.replayed.is_some() {
            "The last play, as it went.".into()
        } else {
            controls::legend(&self.study.project.reflection)
        }
    }

    fn steer(&mut self, ctx: &Context) {
        // No control may hold the focus, or Space would press it.
        ctx.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        let buttons = &self.study.project.reflection.buttons;
        let (any_key, inputs) = ctx.input(|state| {
            let any_key = state.events.iter().any(|event| matches!(event, Event::Key { pressed: true, .. }))
                || state.modifiers.shift;
            (any_key || self.replayed.is_some(), controls::read(state, buttons))
        });
        for input in inputs {
            if self.last.map_or(any_key, |last| last != input) {
                self.last = Some(input);
                self.inputs.iter().for_each(|inputs| _ = inputs.send(input));
            }
        }
    }

    fn controls(&mut self, ui: &mut Ui, scene: &Scene) -> bool {
        let pressed = |ui: &Ui, key| ui.input(|input| input.key_pressed(key));
        match (&mut self.recording, &self.over) {
            (Some(form), Some(Ok(inputs))) => {
                let game = &self.study.project.reflection;
                form.show(ui, scene, || Flashtest::recorded(inputs, &game.buttons, game.step_secs, self.seed));
            }
            (Some(_), _) => {
                _ = ui.colored_label(theme::of(ui).bad, format!("{}  Recording. Esc ends the take.", icons::RECORD))
            }
            (None, _) if !self.take.mechanic.handlers.is_empty() => {
                self.with_mechanic ^= pressed(ui, Key::F2);
                let tick = ui.checkbox(&mut self.with_mechanic, "With the mechanic").on_hover_text("F2");
                if tick.changed() || pressed(ui, Key::F2) {
                    self.start_afresh(ui.ctx());
                }
            }
            (None, _) => {}
        }
        ui.weak(self.keys());
        widgets::from_right(ui, |ui| {
            let stays = !widgets::key_button(ui, "", "Stop playing", "Esc");
            let again = self.over.is_some() && self.recording.is_none() && pressed(ui, Key::Enter);
            if widgets::key_button(ui, icons::ARROWS_CLOCKWISE, "Start over", "F5") || again || pressed(ui, Key::F5) {
                self.restart(ui.ctx());
            }
            stays
        })
    }
}
