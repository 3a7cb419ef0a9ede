//! The level editor, which solves the level as it is drawn.

mod canvas;
mod heat;
mod palette;
mod settings;
mod sheet;
mod verdict;

use std::sync::Arc;

use eframe::egui::{Align2, FontId, Label, Panel, RichText, Spinner, StrokeKind, Ui};
use tinker_engine::game::Player;
use tinker_engine::game::grid::{Brush, Cell, Edit, Level, LevelFormat, Painter};
use tinker_engine::playtest::Take;
use tinker_engine::project::Task;
use tinker_engine::record::{Pair, Settings};

pub use canvas::ARROWS;
pub use sheet::Sheet;

use super::{Intent, Scene, Study};
use crate::window::{Command, icons, paint, theme, widgets};
use canvas::{Canvas, Touch};
use heat::{Heat, Sweep};
use palette::Tool;
use verdict::Verdict;

/// What is worked out about the level as it is drawn.
enum Insight {
    Heat(Sweep, Box<Heat>),
    Gate(Box<Verdict>),
}

pub struct Editor {
    pub sheet: Sheet,
    pub format: Arc<dyn LevelFormat>,
    /// Whether the level is shown, as opposed to replays.
    pub is_open: bool,
    tool: Tool,
    canvas: Canvas,
    /// The sheet before the stroke under way.
    before: Option<Sheet>,
    insight: Insight,
}

impl Editor {
    /// Nothing for an experiment that is not about levels.
    pub fn new(study: &Study, draft: Option<Sheet>) -> Option<Self> {
        let (sheet, tool, insight) = match &study.experiment().task {
            Task::Mechanics | Task::Prompts(_) | Task::Levels(_) => return None,
            Task::Edits(task) => {
                let sweep = Sweep { edits: [task.edits.clone(), task.edits.clone()], steps: 1 };
                (
                    Sheet::of(task.level.clone(), task.edits.locked.clone()),
                    Tool::Suggest,
                    Insight::Heat(sweep, <_>::default()),
                )
            }
            Task::Enemies(task) => (
                Sheet::of(task.level.clone(), vec![]),
                Tool::Paint(Brush::Tile(task.slot.weak)),
                Insight::Gate(Verdict::new(task).into()),
            ),
        };
        let (format, (canvas, before)) = (study.project.level_format().ok()?, <_>::default());
        let sheet = draft.filter(|draft| draft.fits(format.legend())).unwrap_or(sheet);
        let mut editor = Self { sheet, format, is_open: true, tool, canvas, before, insight };
        // A level with no changes follows its file, and one with changes notices when they have been saved.
        if let Ok(file) = study.project.level(&editor.sheet.name) {
            if editor.sheet.is_saved() || editor.sheet.level == file.level {
                editor.sheet = Sheet::of(file, editor.sheet.locked);
            }
        } else if editor.sheet.is_saved() {
            editor.sheet.saved = None;
        }
        Some(editor)
    }

    /// For a new version of the project, or another experiment.
    pub fn carried_to(self, study: &Study) -> Option<Self> {
        let mut new = Self::new(study, Some(self.sheet))?;
        let is_same = self.format.legend().names() == new.format.legend().names();
        if let (Insight::Heat(old, _), Insight::Heat(sweep, _)) = (self.insight, &mut new.insight) {
            *sweep = if is_same && old.edits[0] == sweep.edits[0] {
                old
            } else {
                Sweep { steps: old.steps, ..sweep.clone() }
            };
        }
        Some(Self { tool: if is_same { self.tool } else { new.tool }, is_open: self.is_open, ..new })
    }

    fn heat(&self) -> Option<&Heat> {
        if let Insight::Heat(_, heat) = &self.insight { Some(heat) } else { None }
    }

    fn follow(&mut self, ui: &Ui, study: &Study) {
        match &mut self.insight {
            Insight::Heat(sweep, heat) => heat.follow(ui.ctx(), study, &self.sheet.level, sweep.allowed(&self.sheet)),
            Insight::Gate(verdict) => verdict.follow(ui.ctx(), study, &self.sheet.level),
        }
    }

    /// The level's text, if it can be played.
    pub fn text(&self) -> tinker_engine::Result<String> {
        self.format.check(&self.sheet.level).map(|()| self.format.write(&self.sheet.level))
    }

    /// A sweep is exhaustive, so it needs none of `usual`.
    pub fn run_settings(&self, usual: Settings) -> tinker_engine::Result<Settings> {
        let level = Some(self.text()?);
        Ok(match &self.insight {
            Insight::Heat(sweep, _) => {
                Settings { level, edits: Some(sweep.allowed(&self.sheet)), steps: sweep.steps, ..Settings::default() }
            }
            Insight::Gate(_) => Settings { level, ..usual },
        })
    }

    /// The level and the ways through it, to watch.
    pub fn pair(&self) -> Pair {
        let text = self.format.write(&self.sheet.level);
        match &self.insight {
            Insight::Heat(_, heat) => {
                let moves = heat.plain.iter().flatten().filter_map(|plain| plain.solution.answer.steps()).flatten();
                Pair::alone("This level", Take::of_level(&text, Player::Moves(moves.copied().collect())))
            }
            Insight::Gate(verdict) => verdict.pair(&text),
        }
    }

    /// A sheet for a candidate's level. One that came from another level is new, so that saving cannot replace this one.
    pub fn holding(&self, level: Level, before: Option<&str>) -> Sheet {
        let is_of = |own: &Level| before == Some(&self.format.write(own));
        match is_of(&self.sheet.level) || self.sheet.saved.as_ref().is_some_and(is_of) {
            true => Sheet { level, ..self.sheet.clone() },
            false => {
                Sheet { name: format!("levels/edited.{}", self.format.extension()), level, locked: vec![], saved: None }
            }
        }
    }

    /// The sheet after the best edit, if one gains.
    pub fn improved(&self) -> Option<Sheet> {
        Some(Sheet { level: self.sheet.level.with(self.heat()?.best()?), ..self.sheet.clone() })
    }

    /// The row above the stage. `compares` is whether a candidate is selected.
    pub fn header(&mut self, ui: &mut Ui, scene: &Scene, compares: bool) {
        self.follow(ui, scene.study);
        let ((text, color), activity, watch) = match &self.insight {
            Insight::Heat(_, heat) => (heat.title(ui), heat.activity(), "Watch the solution"),
            Insight::Gate(verdict) => (verdict.title(ui), verdict.activity(), "Watch both players"),
        };
        ui.horizontal(|ui| {
            for (open, label) in [(true, "Edit"), (false, if compares { "Compare" } else { watch })] {
                if ui.selectable_label(self.is_open == open, label).clicked() && self.is_open != open {
                    scene.ask(Intent::Command(Command::EditLevel));
                }
            }
            if !self.is_open {
                return;
            }
            ui.separator();
            ui.label(RichText::new(text).font(theme::bold(17.0)).color(color));
            // In a scope of its own, so that the buttons keep their ids, and a click, as it comes and goes.
            ui.scope(|ui| activity.map(|activity| (ui.add(Spinner::new().size(12.0)), ui.weak(activity))));
            widgets::from_right(ui, |ui| {
                ui.add_enabled_ui(!self.sheet.is_saved(), |ui| {
                    scene.on_click(Command::Save, |command| command.button(ui, false))
                });
                scene.on_click(Command::PlayIt, |command| command.button(ui, false));
                if let Some(heat) = self.heat() {
                    ui.add_enabled_ui(heat.best().is_some(), |ui| {
                        scene.on_click(Command::BestEdit, |command| command.button(ui, false))
                    });
                }
            });
        });
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        let (format, sweeps) = (self.format.clone(), self.heat().is_some());
        ui.horizontal_wrapped(|ui| {
            palette::tools(ui, &mut self.tool, format.legend(), sweeps);
            let change = widgets::from_right(ui, |ui| palette::size(ui, &self.sheet.level));
            if let Some((level, moved)) =
                change.and_then(|(side, grows)| format.legend().resized(&self.sheet.level, side, grows))
            {
                let locked = self.sheet.locked.iter().copied().filter_map(moved).collect();
                scene.ask(Intent::Draw(Sheet { level, locked, ..self.sheet.clone() }));
            }
        });
        let status =
            Panel::bottom("status").frame(eframe::egui::Frame::NONE).resizable(false).show_separator_line(false);
        let status = status.exact_size(24.0).show(ui, |ui| ui.max_rect()).inner;
        let touch = self.canvas.sense(ui, &self.sheet.level);
        self.draw(scene, &touch);
        self.follow(ui, scene.study);
        self.paint(ui, &touch);
        let (text, color) = self.status(ui, touch.cell);
        ui.place(status, Label::new(RichText::new(text).size(12.0).color(color)).truncate());
    }

    /// The tile that the heat map is narrowed to.
    fn brush_tile(&self) -> Option<u8> {
        if let Tool::Paint(Brush::Tile(tile)) = self.tool { Some(tile) } else { None }
    }

    fn suggestion(&self, cell: Option<Cell>) -> Option<Edit> {
        let is_offered = self.tool == Tool::Suggest && !self.canvas.is_drawing();
        self.heat()?.shown(cell.filter(|_| is_offered)?, None).map(|(edit, _)| *edit)
    }

    /// A whole stroke is one step of undo.
    fn draw(&mut self, scene: &Scene, touch: &Touch) {
        let legend = self.format.legend();
        for &(cell, last) in &touch.entered {
            let suggested = self.heat().and_then(|heat| heat.shown(cell, None)).map(|(edit, _)| *edit);
            let before = self.before.get_or_insert_with(|| self.sheet.clone());
            let Sheet { level, locked, .. } = &mut self.sheet;
            match self.tool {
                Tool::Lock => {
                    let locks =
                        !touch.erases && last.map_or(!before.locked.contains(&cell), |last| locked.contains(&last));
                    locked.retain(|other| *other != cell);
                    locked.extend(locks.then_some(cell));
                }
                _ if touch.erases => legend.paint(level, Brush::Tile(0), cell, last),
                Tool::Paint(brush) => legend.paint(level, brush, cell, last),
                Tool::Suggest => {
                    suggested.filter(|_| last.is_none()).into_iter().for_each(|edit| *level = level.with(edit))
                }
            }
        }
        if let Some(before) = self.before.take_if(|_| !self.canvas.is_drawing()).filter(|before| *before != self.sheet)
        {
            legend.tidy(&mut self.sheet.level);
            scene.ask(Intent::Drew(before));
        }
    }

    fn paint(&self, ui: &Ui, touch: &Touch) {
        let (preview, level) = (self.suggestion(touch.cell), &self.sheet.level);
        let frame =
            Painter::new(self.format.legend()).still(&preview.map_or_else(|| level.clone(), |edit| level.with(edit)));
        paint::frame(ui, touch.rect, Some(&frame));
        let (painter, place) = (ui.painter(), |cell| paint::cell(touch.rect, &frame, cell));
        (1..level.width)
            .for_each(|x| _ = painter.vline(place(Cell::new(x, 0)).left(), touch.rect.y_range(), (1.0, theme::GRID)));
        (1..level.height)
            .for_each(|y| _ = painter.hline(touch.rect.x_range(), place(Cell::new(0, y)).top(), (1.0, theme::GRID)));
        let hidden = |cell| if preview.is_some_and(|edit| edit.cell == cell) { None } else { Some(place(cell)) };
        match &self.insight {
            Insight::Heat(..) if matches!(self.tool, Tool::Paint(Brush::Piece(_))) => {}
            Insight::Heat(_, heat) => heat.paint(ui, self.brush_tile(), hidden),
            Insight::Gate(verdict) => verdict.paint(ui, level, place),
        }
        for cell in self.sheet.locked.iter().map(|cell| place(*cell)) {
            painter.rect_filled(cell, 0, theme::SCRIM.gamma_multiply(0.55));
            painter.text(
                cell.center(),
                Align2::CENTER_CENTER,
                icons::LOCK_SIMPLE,
                FontId::proportional((cell.width() * 0.5).round()),
                theme::ON_SCRIM,
            );
        }
        if let Some(cell) = touch.cell {
            paint::mark(ui, place(cell));
        }
        if touch.response.has_focus() {
            painter.rect_stroke(touch.rect, 0, (2.0, theme::of(ui).accent), StrokeKind::Outside);
        }
    }

    fn status(&self, ui: &Ui, cell: Option<Cell>) -> (String, eframe::egui::Color32) {
        let palette = theme::of(ui);
        let effects = cell
            .into_iter()
            .flat_map(|cell| self.heat().map_or(&[][..], |heat| heat.at(cell)))
            .filter(|(edit, _)| self.brush_tile().is_none_or(|tile| edit.tile == tile));
        let effects = effects.map(|(edit, effect)| {
            format!("{}: {}.", edit.describe(&self.sheet.level, self.format.legend()), effect.solution.describe())
        });
        let news = match &self.insight {
            Insight::Heat(_, heat) if let Some(Err(problem)) = &heat.plain => Some(Err(problem.clone())),
            Insight::Heat(..) => {
                Some(Vec::from_iter(effects).join("    ")).filter(|effects| !effects.is_empty()).map(Ok)
            }
            Insight::Gate(verdict) => verdict.status(),
        };
        match (news, cell) {
            (Some(Err(problem)), _) => (widgets::sentence(&problem.to_string()), palette.warning),
            (Some(Ok(news)), _) => (news, palette.text),
            (_, Some(cell)) => (cell.to_string(), palette.weak),
            _ if self.tool == Tool::Suggest => {
                ("Point at a badge to see its edit, and click to make it.".into(), palette.weak)
            }
            _ => ("Drag to draw. The right button erases.".into(), palette.weak),
        }
    }
}
