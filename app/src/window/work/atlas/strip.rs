//! One level from end to end, with its actions and its proven route.

use std::sync::Arc;

use eframe::egui::{
    Align2, Context, FontId, Key, Rect, ScrollArea, Sense, Shape, Ui, WidgetInfo, accesskit::Role, pos2, vec2,
};
use tinker_engine::Result;
use tinker_engine::game::grid::{Cell, Level, LevelFormat};
use tinker_engine::game::track::Sprint;
use tinker_engine::mechanic::{Mechanic, Name};
use tinker_engine::playtest::Control;
use tinker_engine::project::LevelTask;
use tinker_engine::propose::levels::Circuit;
use tinker_engine::propose::levels::REST;
use tinker_engine::record::{Candidate, Content, RunnerLevel};

use crate::window::task::Task;
use crate::window::work::Study;
use crate::window::{paint, theme, widgets};

/// Of a cell, in points.
const SIDE: f32 = 6.0;
const TITLE_HEIGHT: f32 = 32.0;

pub fn level_of(candidate: &Candidate) -> Option<&RunnerLevel> {
    if let Content::Runner(level) = candidate.content.as_deref()? { Some(level) } else { None }
}

struct Drawing {
    format: Arc<dyn LevelFormat>,
    grid: Level,
    /// The row of the ground at each column, smoothed. The view follows it.
    heights: Vec<f32>,
    path: Vec<[f32; 2]>,
    /// With their columns.
    titles: Vec<(f32, String)>,
    actions: Vec<(f32, Name)>,
}

/// A candidate's id, or else a sample.
type Subject = (Study, Option<String>, Option<Arc<[Sprint]>>);

#[derive(Default)]
pub struct Strip {
    asked: Option<Subject>,
    work: Task<Result<Drawing>>,
    drawing: Option<Result<Drawing>>,
}

fn draw(study: &Study, task: &LevelTask, sprints: &[Sprint], proven: Option<&RunnerLevel>) -> Result<Drawing> {
    let (chunks, project) = (&task.course.chunks, &study.project);
    let ((grid, top), pieces, mut path) = (chunks.grid(sprints)?, chunks.lay_out(sprints)?, vec![]);
    if let Some(level) = proven {
        let (mechanic, control) =
            (&Mechanic::read("the mechanic", &level.mechanic, &project.scope)?.into(), &Control::default());
        let circuit =
            Circuit { course: &task.course, mix: &task.mix, protocol: &study.experiment().protocol, mechanic, control };
        path = study.pool.borrow(|game| circuit.path(game, sprints, &level.route))??;
    }
    let title = |sprint: &Sprint| {
        let extras = [(sprint.tunnel, ", tunnel"), (sprint.boss, ", boss")].into_iter().filter(|(on, _)| *on);
        format!(
            "{}. {}, in {}{}",
            sprint.number,
            widgets::sentence(&sprint.mood),
            sprint.sector,
            String::from_iter(extras.map(|(_, text)| text))
        )
    };
    let all = || pieces.iter().flatten();
    Ok(Drawing {
        format: project.level_format()?,
        grid,
        heights: all().flat_map(|piece| (piece.left..piece.right()).map(|_| (piece.ground() - top) as f32)).collect(),
        path: path.iter().map(|[x, y]| [*x as f32, (y - f64::from(top)) as f32]).collect(),
        titles: sprints.iter().zip(&pieces).map(|(sprint, pieces)| (pieces[0].left as f32, title(sprint))).collect(),
        actions: all()
            .filter(|piece| *piece.chunk.action != *REST)
            .map(|piece| (piece.along(0.5) as f32, piece.chunk.action.clone()))
            .collect(),
    })
}

impl Strip {
    /// With no level selected it shows `sample`, which has no route.
    pub fn follow(
        &mut self,
        ctx: &Context,
        study: &Study,
        task: &LevelTask,
        selected: Option<&Arc<Candidate>>,
        sample: Option<&Arc<[Sprint]>>,
    ) {
        while let Some(drawing) = self.work.take() {
            self.drawing = Some(drawing);
        }
        let sample = sample.filter(|_| selected.is_none()).cloned();
        let wanted = Some((study.clone(), selected.map(|candidate| candidate.id.clone()), sample.clone()));
        if self.asked != wanted && (selected.is_some() || sample.is_some()) {
            let (study, task, selected) = (study.clone(), task.clone(), selected.cloned());
            self.asked = wanted;
            self.work = Task::once(ctx, move || {
                let level = selected.as_deref().and_then(level_of);
                draw(
                    &study,
                    &task,
                    &level.map_or_else(|| sample.unwrap_or_default().to_vec(), RunnerLevel::plain_sprints),
                    level,
                )
            });
        }
    }

    pub fn show(&self, ui: &mut Ui) {
        let drawing = match &self.drawing {
            Some(Ok(drawing)) => drawing,
            Some(Err(problem)) => return widgets::problem(ui, problem),
            None => return,
        };
        ui.style_mut().always_scroll_the_only_direction = true;
        ScrollArea::horizontal().id_salt("level").auto_shrink(false).show(ui, |ui| {
            let (rect, response) = ui.allocate_exact_size(
                vec2(SIDE * f32::from(drawing.grid.width), ui.available_height()),
                Sense::focusable_noninteractive(),
            );
            let name = if drawing.path.is_empty() { "A sample level" } else { "The level and its route" };
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
            if response.has_focus() {
                let pages =
                    ui.input(|input| input.num_presses(Key::PageUp) as f32 - input.num_presses(Key::PageDown) as f32);
                ui.scroll_with_delta(vec2(pages * ui.clip_rect().width() * 0.8, 0.0));
            }
            drawing.paint(ui, rect);
        });
    }
}

impl Drawing {
    fn paint(&self, ui: &Ui, rect: Rect) {
        let (seen, legend, grid) = (rect.intersect(ui.clip_rect()), self.format.legend(), &self.grid);
        let [first, last] =
            [seen.left(), seen.right() + SIDE].map(|x| (((x - rect.left()) / SIDE) as u16).min(grid.width));
        let (heights, stage) = (&self.heights[first.into()..last.into()], seen.with_min_y(seen.top() + TITLE_HEIGHT));
        let middle = heights.iter().sum::<f32>() / heights.len().max(1) as f32 - 1.5;
        let place = |x: f32, y: f32| pos2(rect.left() + x * SIDE, stage.center().y + (y - middle) * SIDE).round();
        ui.painter().rect_filled(seen, 3, paint::color(legend.background));
        let painter = ui.painter_at(stage);
        for x in first..last {
            let mut top = 0.0;
            for run in Vec::from_iter((0..grid.height).map(|y| grid[Cell::new(x, y)])).chunk_by(|a, b| a == b) {
                let bottom = top + run.len() as f32;
                let cells = Rect::from_min_max(place(x.into(), top), place(f32::from(x) + 1.0, bottom));
                let cells = if bottom < grid.height.into() {
                    cells
                } else {
                    cells.with_max_y(stage.bottom().max(cells.bottom()))
                };
                (run[0] != 0).then(|| painter.rect_filled(cells, 0, paint::color(legend.tile(run[0]).color)));
                top = bottom;
            }
        }
        let in_sight = self.path.iter().filter(|[x, _]| (f32::from(first) - 1.0..=f32::from(last)).contains(x));
        let exact = |[x, y]: &[f32; 2]| pos2(rect.left() + x * SIDE, stage.center().y + (y - middle) * SIDE);
        painter.add(Shape::line(in_sight.map(exact).collect(), (1.2, theme::ROUTE)));
        let (painter, ink) = (ui.painter_at(seen), paint::color(legend.ink));
        for (x, title) in &self.titles {
            painter.vline(place(*x, 0.0).x, seen.y_range(), (1.0, ink.gamma_multiply(0.25)));
            painter.text(
                pos2(place(*x, 0.0).x + 5.0, seen.top() + 3.0),
                Align2::LEFT_TOP,
                title,
                theme::bold(11.0),
                ink,
            );
        }
        for (x, action) in
            self.actions.iter().filter(|(x, _)| (f32::from(first) - 9.0..f32::from(last) + 9.0).contains(x))
        {
            painter.text(
                pos2(place(*x, 0.0).x, seen.top() + 18.0),
                Align2::CENTER_TOP,
                action,
                FontId::proportional(10.0),
                ink.gamma_multiply(0.7),
            );
        }
    }
}
