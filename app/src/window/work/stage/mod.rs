//! A game that takes requests while it is played: the game itself, and pointing at things in it.

mod host;
mod ledger;

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use eframe::egui::{self, Context, CursorIcon, Event, Key, Rect, Sense, TextEdit, Ui};
use tinker_engine::game::{Frame, Input, Object};
use tinker_engine::model::Model;
use tinker_engine::propose::prompts::{Asking, Pointed, Wish};
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

use super::clerk::Order;
use super::{Intent, Scene, Study, answers, controls};
use crate::window::task::Task;
use crate::window::widgets::Following;
use crate::window::{icons, paint, theme, widgets};
use host::{Cue, Host, Ledger, News};

const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];
const MAX_POINTED: usize = 6;
/// Others can be clicked, or named in the request.
const MAX_LISTED: usize = 100;

pub struct Stage {
    study: Study,
    store: Store,
    clerk: Sender<Order>,
    seed: u64,
    play: Play,
    text: String,
}

/// What starting over forgets.
#[derive(Default)]
struct Play {
    host: Task<News>,
    cues: Option<Sender<Cue>>,
    /// What the host was last told.
    told: (Input, Option<bool>, Option<Arc<Model>>),
    /// A game that the player steers waits for the first key.
    has_begun: bool,
    frame: Option<Frame>,
    objects: Vec<Object>,
    ledger: Ledger,
    problem: Option<Problem>,
    pointed: Vec<Pointed>,
    /// The first of two behaviours to mix.
    mixing: Option<usize>,
    has_focused: bool,
}

impl Play {
    fn cue(&self, cue: Cue) {
        // The host has stopped only if the game is broken, and that is shown.
        let _ = self.cues.as_ref().map(|cues| cues.send(cue));
    }

    fn is_waiting(&self) -> bool {
        self.ledger.requests.last().is_some_and(|request| request.is_waiting)
    }

    /// Pointing at an object again lets go of it.
    fn point(&mut self, pointed: Pointed) {
        match self.pointed.iter().position(|old| old.object.is_some() && old.object == pointed.object) {
            Some(at) => _ = self.pointed.remove(at),
            None => self.pointed.extend((self.pointed.len() < MAX_POINTED).then_some(pointed)),
        }
        self.has_focused = false;
    }

    /// The second pick asks for the mix.
    fn pick(&mut self, at: usize) {
        match self.mixing.take() {
            None => self.mixing = Some(at),
            Some(first) if first == at => {}
            Some(first) => {
                self.cue(Cue::Wish(Wish::mix([first, at].map(|at| self.ledger.behaviours[at].0.behaviour.clone()))))
            }
        }
    }
}

impl Stage {
    pub fn new(ctx: &Context, study: &Study, store: &Store, clerk: Sender<Order>) -> Self {
        let (study, store, (seed, play, text)) = (study.clone(), store.clone(), <_>::default());
        let mut stage = Self { study, store, clerk, seed, play, text };
        stage.restart(ctx);
        stage
    }

    fn restart(&mut self, ctx: &Context) {
        self.seed += 1;
        let (study, store, clerk, seed) = (self.study.clone(), self.store.clone(), self.clerk.clone(), self.seed);
        let ((sender, cues), context) = (channel(), ctx.clone());
        let host = Task::start(ctx, move |post| {
            post.send(News::Over(
                Host { ctx: &context, study: &study, store: &store, clerk: &clerk, post }.run(&cues, seed),
            ))
        });
        let has_begun = self.study.project.reflection.steered.is_none();
        self.play = Play { host, cues: Some(sender), has_begun, ..Play::default() };
    }

    fn asking(&self) -> Asking {
        self.study.experiment().prompting.asking
    }

    /// The game, with a row of controls above it. `has_keys` is false under a dialog. False once the player has left.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, has_keys: bool) -> bool {
        if self.study != *scene.study {
            self.study = scene.study.clone();
            self.restart(ui.ctx());
        }
        while let Some(news) = self.play.host.take() {
            match news {
                News::Frame(frame) => self.play.frame = Some(frame),
                News::Objects(objects) => self.play.objects = objects,
                News::Ledger(ledger) => self.play.ledger = ledger,
                News::Over(ended) => self.play.problem = ended.err(),
            }
        }
        // Escape first takes the focus from a control, and only then leaves.
        let was_free = ui.data(|data| data.get_temp(ui.make_persistent_id("free"))).unwrap_or(true);
        let is_free = has_keys && ui.memory(|memory| memory.focused().is_none()) && !egui::Popup::is_any_open(ui.ctx());
        ui.data_mut(|data| data.insert_temp(ui.make_persistent_id("free"), is_free));
        self.steer(ui, scene, is_free, has_keys);
        let stays = ui.horizontal(|ui| self.controls(ui, scene)).inner;
        self.play.problem.iter().for_each(|problem| widgets::problem(ui, problem));
        self.picture(ui);
        stays && !(was_free && is_free && ui.input(|input| input.key_pressed(Key::Escape)))
    }

    fn steer(&mut self, ui: &Ui, scene: &Scene, is_free: bool, has_keys: bool) {
        let (mixes, play) = (self.asking() == Asking::Mixes, &mut self.play);
        let is_key = |event: &Event| matches!(event, Event::Key { pressed: true, key, .. } if *key != Key::Tab);
        play.has_begun |= is_free && ui.input(|input| input.events.iter().any(is_key));
        let inputs = ui.input(|input| controls::read(input, &scene.study.project.reflection.buttons));
        for input in inputs.map(|input| if is_free { input } else { Input::default() }) {
            (std::mem::replace(&mut play.told.0, input) != input).then(|| play.cue(Cue::Input(input)));
        }
        if is_free && mixes {
            let available = play.ledger.behaviours.iter().enumerate().filter(|(_, (held, _))| held.is_available());
            let pressed = available.zip(DIGITS).find(|(_, key)| ui.input(|input| input.key_pressed(*key)));
            match (pressed.map(|((at, _), _)| at), play.mixing) {
                (Some(at), Some(_)) => play.pick(at),
                (Some(at), None) => play.cue(Cue::Apply(at)),
                (None, _) => play
                    .ledger
                    .latest
                    .into_iter()
                    .filter(|_| ui.input(|input| input.key_pressed(Key::M)))
                    .for_each(|at| play.pick(at)),
            }
        }
        // Nobody should be eaten while they choose, or while the model thinks.
        let paused = !play.has_begun || !has_keys || mixes && (play.mixing.is_some() || play.is_waiting() || !is_free);
        (play.told.1.replace(paused) != Some(paused)).then(|| play.cue(Cue::Pause(paused)));
        if play.told.2.as_ref().map(Arc::as_ptr) != scene.model.map(Arc::as_ptr) {
            play.told.2 = scene.model.cloned();
            play.cue(Cue::Connect(scene.model.cloned()));
        }
    }

    fn controls(&mut self, ui: &mut Ui, scene: &Scene) -> bool {
        let (project, mut name) = (&scene.study.project, &scene.study.experiment().name);
        let scenes = project.experiments.values().filter(|experiment| experiment.takes_requests());
        if scenes.clone().count() > 1
            && widgets::choice(ui, "Scene", &mut name, scenes.map(|each| (&each.name, &each.name)))
        {
            scene.ask(Intent::Order(Order::Experiment(name.clone())));
        }
        ui.weak(controls::legend(&project.reflection));
        widgets::from_right(ui, |ui| {
            let stays = !widgets::key_button(ui, "", "Review in the gallery", "Esc");
            if widgets::key_button(ui, icons::ARROWS_CLOCKWISE, "Start over", "F5")
                || ui.input(|input| input.key_pressed(Key::F5))
            {
                self.restart(ui.ctx());
            }
            stays
        })
    }

    fn picture(&mut self, ui: &mut Ui) {
        let points = self.asking() == Asking::Words;
        let response = paint::room(ui, if points { Sense::CLICK } else { Sense::hover() });
        let (room, play) = (response.rect, &mut self.play);
        let Some(frame) = &play.frame else { return };
        let view = paint::view(room, frame);
        paint::frame(ui, view, Some(frame));
        let place = |object: &Object| paint::place(view, frame, object.bounds);
        let under = |pointer| {
            let hits = play.objects.iter().filter(|object| place(object).expand(5.0).contains(pointer));
            hits.min_by(|a, b| a.bounds.area().total_cmp(&b.bounds.area()))
        };
        let pointer = response.hover_pos().filter(|pointer| view.contains(*pointer));
        let hovered = pointer.and_then(under);
        for pointed in &play.pointed {
            let spot =
                paint::place(view, frame, tinker_engine::game::Rect { centre: pointed.at, size: [0.0; 2] }).expand(5.0);
            let object = play.objects.iter().find(|object| Some(&object.name) == pointed.object.as_ref());
            tag(ui, view, object.map_or(spot, place), &pointed.label());
        }
        hovered.into_iter().for_each(|object| tag(ui, view, place(object), &object.name));
        if let Some(pointer) = pointer.filter(|_| points) {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            if response.clicked() {
                let (object, at) = (hovered.map(|object| object.name.clone()), paint::in_world(view, frame, pointer));
                play.point(Pointed { object, at });
            }
        }
        if !play.has_begun {
            paint::message(
                ui,
                view,
                &format!("{}\nPress any key to start.", controls::legend(&self.study.project.reflection)),
                theme::bold(17.0),
            );
        } else if play.mixing.is_some() {
            paint::message(ui, view, "Pick the one to mix it with.", theme::bold(17.0));
        }
    }

    /// Beside the game: the way to ask, and what has come of it.
    pub fn show_panel(&mut self, ui: &mut Ui, scene: &Scene) {
        egui::ScrollArea::vertical().auto_shrink(false).content_margin(12).show_following(ui, |ui| {
            let (title, how, purpose) = match self.asking() {
                Asking::Words => (
                    "Ask for a change",
                    "Click things in the game to say what \"this\", \"that\" and \"there\" mean.",
                    "Changing the scene",
                ),
                Asking::Pairs => (
                    "Use two things together",
                    "The model decides what happens the first time, and its answer is kept.",
                    "A new interaction",
                ),
                Asking::Mixes => (
                    "Your book",
                    "1 to 9 takes one in hand. To mix two, press M and then the other's number.",
                    "A new mix",
                ),
            };
            ui.label(widgets::heading(title));
            if scene.model.is_none() {
                answers::offer_a_model(ui, scene, purpose);
            } else {
                widgets::hint(ui, how);
            }
            match self.asking() {
                Asking::Words if scene.model.is_some() => {
                    self.request_box(ui).unwrap_or_else(|problem| scene.ask(Intent::Say(Err(problem))))
                }
                Asking::Mixes => ledger::book(ui, &mut self.play),
                _ => {}
            }
            ledger::guardrails(ui, &scene.study.project.scope);
            ui.separator();
            ledger::requests(ui, &self.play, self.study.experiment().prompting.asking);
        });
    }

    fn request_box(&mut self, ui: &mut Ui) -> Result<()> {
        let play = &mut self.play;
        let row = |ui: &mut Ui| {
            let field = TextEdit::singleline(&mut self.text).hint_text("Make this spin").margin(theme::FIELD_MARGIN);
            let field = ui.add(field.desired_width(ui.available_width() - 62.0)).accessible_name("Request");
            let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let is_typing_time = self.study.project.reflection.steered.is_none();
            (is_typing_time && (!std::mem::replace(&mut play.has_focused, true) || entered))
                .then(|| field.request_focus());
            let can_ask = !self.text.trim().is_empty() && !play.is_waiting();
            (ui.add_enabled(can_ask, widgets::primary(ui, "Ask")).clicked() || entered) && can_ask
        };
        if ui.horizontal(row).inner {
            play.cue(Cue::Wish(Wish::words(&self.text, &play.pointed)?));
            (self.text, play.pointed) = <_>::default();
        }
        ui.horizontal_wrapped(|ui| {
            let names = play.objects.iter().take(MAX_LISTED).map(|object| (Some(object), &*object.name));
            let mut picked = None;
            widgets::choice(ui, "Point at", &mut picked, [(None, "Point at…")].into_iter().chain(names));
            if let Some(Object { name, bounds, .. }) = picked.cloned() {
                play.point(Pointed { object: Some(name), at: bounds.centre });
            }
            let chip = |ui: &mut Ui, pointed: &Pointed| {
                let text = format!("{}  {}  {}", icons::CROSSHAIR, pointed.label(), icons::X);
                ui.button(text).accessible_name(format!("Stop pointing at {}", pointed.label())).clicked()
            };
            play.pointed.retain(|pointed| !chip(ui, pointed));
        });
        Ok(())
    }
}

/// An outline with a name above it.
fn tag(ui: &mut Ui, view: Rect, around: Rect, name: &str) {
    let (clip, around) = (ui.clip_rect(), around.expand(3.0).intersect(view.shrink(3.0)));
    ui.shrink_clip_rect(view);
    paint::mark(ui, around);
    let top = egui::pos2(around.center().x, (around.top() - 6.0).max(view.top() + 22.0));
    paint::badge(ui, egui::Align2::CENTER_BOTTOM, top, name.to_owned());
    ui.set_clip_rect(clip);
}
