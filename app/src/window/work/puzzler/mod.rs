//! "Play it" for a puzzle: a move at a time, with undo and hints.

mod table;

use std::collections::VecDeque;
use std::sync::mpsc::{Sender, channel};

use eframe::egui::{Context, Key, Modifiers, RichText, Sense, Ui};
use tinker_engine::Result;
use tinker_engine::game::Frame;
use tinker_engine::game::grid::{Cell, Move, Way};
use tinker_engine::playtest::{Interrupt, PuzzleSource, moves_text};
use tinker_engine::record::Pair;

use super::Study;
use super::editor::ARROWS;
use crate::window::task::Task;
use crate::window::{icons, paint, theme, widgets};
use table::{Moment, Order};

pub struct Puzzler {
    study: Study,
    pair: Pair,
    side: usize,
    game: Task<Result<Moment>>,
    orders: Sender<Order>,
    now: Result<Moment>,
    /// The frames still to show. The last one stays.
    film: VecDeque<Frame>,
    /// Ticks of it that are due.
    due: f64,
    mover: u8,
}

impl Puzzler {
    pub fn new(ctx: &Context, study: &Study, pair: Pair, side: usize) -> Self {
        let ((orders, inbox), project, text) = (channel(), study.project.clone(), pair.takes[side].level.clone());
        let game = Task::start(ctx, move |post| {
            if let Err(Interrupt::Failed(problem)) = table::play(&project, &text.unwrap_or_default(), &inbox, post) {
                post.send(Err(problem));
            }
        });
        Self {
            study: study.clone(),
            pair,
            side,
            game,
            orders,
            now: Ok(Moment::default()),
            film: VecDeque::new(),
            due: 0.0,
            mover: 0,
        }
    }

    /// False once the player has left.
    pub fn show(&mut self, ui: &mut Ui, study: &Study) -> bool {
        if self.study != *study {
            *self = Self::new(ui.ctx(), study, self.pair.clone(), self.side);
        }
        while let Some(mut moment) = self.game.take() {
            if let Ok(Moment { film, movers, hint, .. }) = &mut moment {
                (self.film, self.due) = (std::mem::take(film).into(), 0.0);
                let kept = movers.iter().find(|(mover, _)| *mover == self.mover).or(movers.first());
                self.mover = hint.map(|hint| hint.mover).or(kept.map(|(mover, _)| *mover)).unwrap_or(0);
            }
            self.now = moment;
        }
        let (movers, hint) = self.now.as_ref().map_or((vec![], None), |now| (now.movers.clone(), now.hint));
        self.read_keys(ui.ctx(), &movers);
        let stays = ui.horizontal(|ui| self.controls(ui)).inner && !ui.input(|input| input.key_pressed(Key::Escape));
        match &self.now {
            Ok(now) if !now.said.is_empty() => _ = ui.label(RichText::new(&now.said).color(theme::of(ui).accent)),
            Ok(_) => {
                _ = ui.weak(format!(
                    "Arrows or WASD: move.{}",
                    if movers.len() > 1 { "  Tab or a click: change who moves." } else { "" }
                ))
            }
            Err(problem) => widgets::problem(ui, problem),
        }
        self.due += f64::from(ui.input(|input| input.stable_dt)).min(0.05) / PuzzleSource::STEP_SECS;
        self.film.drain(..(self.due as usize).min(self.film.len().saturating_sub(1)));
        self.due = self.due.fract();
        let (response, Some(frame)) = (paint::room(ui, Sense::CLICK), self.film.front()) else { return stays };
        let view = paint::view(response.rect, frame);
        paint::frame(ui, view, Some(frame));
        if self.film.len() > 1 {
            ui.ctx().request_repaint();
        } else if let Some((_, head)) =
            movers.iter().find(|(mover, _)| *mover == self.mover && (movers.len() > 1 || hint.is_some()))
        {
            paint::mark(ui, paint::cell(view, frame, *head));
        }
        let is_clicked = |head: Cell| {
            response.interact_pointer_pos().is_some_and(|pointer| paint::cell(view, frame, head).contains(pointer))
        };
        self.mover = movers.iter().find(|(_, head)| is_clicked(*head)).map_or(self.mover, |(mover, _)| *mover);
        stays
    }

    fn order(&self, order: Order) {
        // If the game has ended with a problem, that is on show.
        let _ = self.orders.send(order);
    }

    fn read_keys(&mut self, ctx: &Context, movers: &[(u8, Cell)]) {
        let presses = |key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        ctx.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        if presses(Key::Tab) > 0 {
            self.mover =
                movers.iter().find(|(mover, _)| *mover > self.mover).or(movers.first()).map_or(0, |(mover, _)| *mover);
        }
        let keys = ctx.input(|input| {
            Vec::from_iter(input.events.iter().filter_map(|event| match event {
                eframe::egui::Event::Key { key, pressed: true, .. } => Some(*key),
                _ => None,
            }))
        });
        for key in keys {
            let way = ARROWS.iter().chain(&[Key::A, Key::D, Key::W, Key::S]).position(|known| *known == key);
            match (key, way) {
                (_, Some(way)) => self.order(Order::Move(Move { mover: self.mover, way: Way::ALL[way % 4] })),
                (Key::Z | Key::Backspace, _) => self.order(Order::Undo),
                (Key::R, _) => self.order(Order::Restart),
                (Key::H, _) => self.order(Order::Hint),
                _ => {}
            }
        }
    }

    fn controls(&mut self, ui: &mut Ui) -> bool {
        for side in (0..2).filter(|_| !self.pair.is_alone()).collect::<Vec<_>>() {
            let key = [Key::Num1, Key::Num2][side];
            let tab = ui.selectable_label(self.side == side, self.pair.titles[side]).on_hover_text(key.name());
            if tab.clicked() || ui.input(|input| input.key_pressed(key)) {
                *self = Self::new(ui.ctx(), &self.study, self.pair.clone(), side);
            }
        }
        ui.label(RichText::new(moves_text(self.now.as_ref().map_or(0, |now| now.moves))).font(theme::bold(17.0)));
        widgets::from_right(ui, |ui| {
            let stays = !widgets::key_button(ui, "", "Stop playing", "Esc");
            for (glyph, name, key, order) in [
                (icons::ARROWS_CLOCKWISE, "Start over", "R", Order::Restart),
                (icons::ARROW_U_UP_LEFT, "Take back", "Z", Order::Undo),
                (icons::LIGHTBULB, "Hint", "H", Order::Hint),
            ] {
                widgets::key_button(ui, glyph, name, key).then(|| self.order(order));
            }
            stays
        })
    }
}
