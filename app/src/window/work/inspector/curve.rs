//! The score against one of a mechanic's numbers. Dragging along it sets the number.

use eframe::egui::{Sense, Ui};
use egui_plot::{HLine, Line, LineStyle, VLine};
use tinker_engine::Result;
use tinker_engine::mechanic::{Draft, figure};

use crate::window::task::Task;
use crate::window::work::{Intent, Scene, Study, plots};
use crate::window::{theme, widgets};

const POINTS: u32 = 21;

#[derive(Default)]
pub struct Curve {
    /// The draft with this number blanked out, so that changing the number keeps the curve.
    subject: Option<(Study, Draft, usize)>,
    range: [f64; 2],
    points: Vec<[f64; 2]>,
    has_faults: bool,
    plain: Option<f64>,
    /// A value and its score. With no value, it is the plain game's.
    measuring: Task<Result<(Option<f64>, Option<f64>)>>,
    dragging: bool,
}

/// What matters in a factor near 1 is its distance from 1.
fn range_around(value: f64, is_factor: bool) -> [f64; 2] {
    let origin = if is_factor && (0.5..2.0).contains(&value) && value != 1.0 { 1.0 } else { 0.0 };
    let reach = if value == 0.0 { 1.0 } else { value - origin };
    let ends = [origin - if origin == 1.0 || value == 0.0 { reach } else { 0.0 }, origin + 3.0 * reach];
    [ends[0].min(ends[1]), ends[0].max(ends[1])]
}

impl Curve {
    /// It waits while `busy`, so that the draft's own score comes first.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, draft: &Draft, which: usize, busy: bool) {
        let constants = draft.mechanic.constants();
        let which = which.min(constants.len().saturating_sub(1));
        let Some(&(line, value)) = constants.get(which) else { return };
        let subject = Some((scene.study.clone(), draft.with_constant(which, 0.0), which));
        let inside = (self.range[0] - 1e-9..=self.range[1] + 1e-9).contains(&value) || ui.ctx().dragged_id().is_some();
        if subject != self.subject || !inside {
            let code = draft.mechanic.listing().into_iter().find(|(_, at)| *at == Some(line)).unwrap_or_default().0;
            let is_factor = ["* ", "*= ", "/ ", "/= "].iter().any(|sign| code.contains(&format!("{sign}{value:?}")));
            *self = Self { range: range_around(value, is_factor), ..Self::default() };
            if !busy {
                self.start(ui, scene.study, draft, which);
                self.subject = subject;
            }
        }
        // The inspector reports a game that fails, so a failure here only leaves the curve short.
        while let Some(Ok(measured)) = self.measuring.take() {
            match measured {
                (Some(value), Some(score)) => self.points.push([value, score]),
                (Some(_), None) => self.has_faults = true,
                (None, score) => self.plain = score,
            }
        }

        let (palette, [low, high]) = (theme::of(ui), self.range);
        let advice = if self.has_faults { "Some values cause a fault." } else { "Drag to set it." };
        widgets::hint(
            ui,
            format!(
                "{} by this number, now {}. {advice}",
                scene.study.experiment().objective.get_score_label(),
                figure(value)
            ),
        );
        let plot = plots::fixed(ui, "curve")
            .height(92.0)
            .include_x(low)
            .include_x(high)
            .show_x(false)
            .show_y(false)
            .sense(Sense::click_and_drag());
        let shown = plot.show(ui, |plot| {
            self.plain.into_iter().for_each(|plain| {
                plot.hline(HLine::new("plain", plain).color(palette.weak).style(LineStyle::dashed_dense()))
            });
            plot.line(Line::new("score", self.points.clone()).color(palette.accent).width(1.8));
            plot.vline(VLine::new("value", value).color(palette.series[2]).width(1.5));
        });
        let pointer = shown.response.accessible_name("Score against this number").interact_pointer_pos();
        self.dragging &= pointer.is_some();
        if let Some(pointer) = pointer {
            let (at, decimals) = (
                shown.transform.value_from_position(pointer).x,
                (2.0 - (high - low).log10()).floor().max(0.0) as usize,
            );
            let rounded = format!("{:.decimals$}", at.clamp(low, high)).parse().unwrap_or(value) + 0.0;
            if rounded != value {
                scene.ask(Intent::Revise(
                    draft.with_constant(which, rounded),
                    std::mem::replace(&mut self.dragging, true),
                ));
            }
        }
    }

    fn start(&mut self, ui: &Ui, study: &Study, draft: &Draft, which: usize) {
        let (draft, [low, high]) = (draft.clone(), self.range);
        self.measuring = study.task(ui.ctx(), move |bench, send| {
            send((None, bench.score(<_>::default())?));
            for value in (0..POINTS).map(|at| low + (high - low) * f64::from(at) / f64::from(POINTS - 1)) {
                send((Some(value), bench.score(draft.with_constant(which, value).playable())?));
            }
            Ok(())
        });
    }
}
