//! Whether the level is a gate, worked out in the background as the designer draws, and checked ever more closely.

use std::sync::Arc;

use eframe::egui::{Color32, Context, Frame, Rect, RichText, Sense, StrokeKind, Ui, vec2};
use tinker_engine::Result;
use tinker_engine::game::grid::{Cell, Level};
use tinker_engine::playtest::Interrupt;
use tinker_engine::playtest::gate::{AUDIT_ATTEMPTS, Finding, Ruling, Scrutiny, Side, Trialist};
use tinker_engine::playtest::pilot::Reach;
use tinker_engine::project::EnemyTask;
use tinker_engine::record::Pair;

use crate::window::task::{Post, Task};
use crate::window::work::Study;
use crate::window::{theme, widgets};

enum News {
    Finding(Result<Finding>),
    Reach([Reach; 2]),
}

pub struct Verdict {
    task: EnemyTask,
    asked: Option<Level>,
    work: Task<News>,
    /// Or why the level cannot be played.
    finding: Option<Result<Finding>>,
    /// The last level's stays up until this one's is ready, so that it does not flicker.
    reach: [Reach; 2],
}

impl Verdict {
    pub fn new(task: &EnemyTask) -> Self {
        let (asked, work, finding, reach) = <_>::default();
        Self { task: task.clone(), asked, work, finding, reach }
    }

    /// Work on any other level is dropped at once.
    pub fn follow(&mut self, ctx: &Context, study: &Study, level: &Level) {
        if self.asked.as_ref() != Some(level) {
            let (study, task, level) = (study.clone(), self.task.clone(), self.asked.insert(level.clone()).clone());
            self.finding = None;
            self.work = Task::start(ctx, move |post| {
                if let Err(Interrupt::Failed(problem)) = examine(&study, &task, &level, post) {
                    post.send(News::Reach(<_>::default()));
                    post.send(News::Finding(Err(problem)));
                }
            });
        }
        while let Some(news) = self.work.take() {
            match news {
                News::Finding(finding) => self.finding = Some(finding),
                News::Reach(reach) => self.reach = reach,
            }
        }
    }

    fn found(&self) -> Option<&Finding> {
        self.finding.as_ref()?.as_ref().ok()
    }

    pub fn title(&self, ui: &Ui) -> (String, Color32) {
        let palette = theme::of(ui);
        let (text, color) = match self.finding.as_ref().map(|finding| finding.as_ref().map(Finding::ruling)) {
            None => ("Solving…", palette.weak),
            Some(Ok(Ruling::Gate)) => ("A gate", palette.good),
            Some(Ok(Ruling::Open)) => ("Not a gate", palette.bad),
            Some(Ok(Ruling::Unbeatable)) => ("Cannot be won", palette.bad),
            Some(Ok(Ruling::Unknown)) => ("Undecided", palette.warning),
            Some(Err(_)) => ("No answer", palette.warning),
        };
        (text.into(), color)
    }

    /// What is still under way.
    pub fn activity(&self) -> Option<String> {
        let is_searching = self.found().filter(|_| self.work.is_busy())?.scrutiny == Scrutiny::Searched;
        Some(if is_searching { "Searching tick by tick" } else { "Auditing" }.into())
    }

    pub fn status(&self) -> Option<Result<String>> {
        Some(self.finding.as_ref()?.as_ref().map_err(Clone::clone).map(|finding| {
            let held = finding.ruling() == Ruling::Gate && finding.scrutiny == Scrutiny::Audited;
            let audit = format!(" It held against {AUDIT_ATTEMPTS} attempts.");
            self.task.describe(finding) + if held { &audit } else { "" }
        }))
    }

    pub fn pair(&self, level: &str) -> Pair {
        let route = |side| self.found().and_then(|finding| finding.route(side));
        Pair::of_gate(
            &self.task.rivals,
            level,
            route(Side::Able),
            route(Side::Lesser),
            self.found().map_or(0.0, |finding| finding.route_seconds),
        )
    }

    pub fn paint(&self, ui: &Ui, level: &Level, place: impl Fn(Cell) -> Rect) {
        let ([able, lesser], slot) = (&self.reach, &self.task.slot);
        for cell in level.cells().filter(|cell| able.has(*cell) || lesser.has(*cell)) {
            let (rect, color) = (place(cell), theme::REACH[usize::from(lesser.has(cell))]);
            if level[cell] == 0 && level.piece_at(cell).is_none() {
                ui.painter().rect_filled(rect.shrink(1.0), 2, color.gamma_multiply(0.2));
            } else if level[cell] != 0 {
                ui.painter().rect_stroke(rect.shrink(1.0), 3, (2.0, color), StrokeKind::Inside);
            }
        }
        if let Some(last) = slot.cells().last().filter(|_| slot.fits(level)) {
            let frame = place(slot.corner).union(place(last));
            ui.painter().rect_stroke(frame, 3, (1.0, theme::ON_SCRIM), StrokeKind::Outside);
        }
    }

    pub fn key(&self, ui: &mut Ui) {
        Frame::NONE.inner_margin(16).show(ui, |ui| {
            ui.label(RichText::new("Who gets where").font(theme::bold(15.0)));
            widgets::hint(ui, "Both players try the level again after each stroke. It is a gate if only the ability wins.");
            ui.add_space(6.0);
            let lesser = widgets::sentence(&format!("{} gets here", self.task.lesser_name()));
            for (color, meaning) in theme::REACH.into_iter().zip(["Only the ability gets here", &lesser]) {
                ui.horizontal(|ui| {
                    let (swatch, _) = ui.allocate_exact_size(vec2(20.0, 20.0), Sense::hover());
                    ui.painter().rect(swatch, 3, color.gamma_multiply(0.3), (2.0, color), StrokeKind::Inside);
                    widgets::hint(ui, meaning);
                });
            }
            ui.add_space(6.0);
            widgets::hint(ui, "Press Run to fill the white frame with enemies that are gates, and then compare, play, rate and export them.");
        });
    }
}

fn examine(study: &Study, task: &EnemyTask, level: &Level, post: &Post<News>) -> Result<(), Interrupt> {
    let (format, game) = (study.project.level_format()?, &mut *study.project.game().open()?);
    format.check(level)?;
    let (protocol, text) = (&study.experiment().protocol, Arc::from(format.write(level)));
    let trialist = Trialist { protocol, rivals: &task.rivals, level: text, control: &post.control };
    let (mut finding, tell) =
        (trialist.glance(game)?, |finding: &Finding| post.send(News::Finding(Ok(finding.clone()))));
    tell(&finding);
    post.send(News::Reach([trialist.reach(game, Side::Able, level)?, trialist.reach(game, Side::Lesser, level)?]));
    for step in [Trialist::time, Trialist::search_finely, Trialist::audit] {
        step(&trialist, game, &mut finding)?;
        tell(&finding);
    }
    Ok(())
}
