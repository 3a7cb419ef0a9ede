//! Fitness over time, size against gain, and the archive as a heat map. Clicking a point selects its candidate.

use eframe::egui::{Align2, FontId, Rect, RichText, Ui, vec2};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Line, LineStyle, Plot, PlotPoint, Points};
use tinker_engine::mechanic::figure;
use tinker_engine::record::{Entry, Point, Report, Verdict, signed};

use super::clerk::Order;
use super::heat_map::{HeatCell, HeatMap};
use super::view::{Axes, HEAT_CELLS};
use super::{Intent, Scene};
use crate::window::{theme, widgets};

/// How near the pointer must be to pick a point.
const REACH: f32 = 14.0;

#[derive(Default)]
pub struct Plots {
    pub axes: Axes,
    heat_map: bool,
}

/// A plot that always shows all of its data.
pub fn fixed<'a>(ui: &Ui, name: &str) -> Plot<'a> {
    let palette = theme::of(ui);
    let quiet = |axis: AxisHints<'a>| {
        vec![
            axis.formatter(|mark, _| figure(mark.value))
                .tick_label_font(FontId::proportional(11.0))
                .tick_label_color(palette.weak),
        ]
    };
    let plot = Plot::new(name)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    plot.show_crosshair(false)
        .custom_x_axes(quiet(AxisHints::new_x().label_spacing(36.0..=37.0)))
        .custom_y_axes(quiet(AxisHints::new_y().label_spacing(15.0..=16.0).min_thickness(30.0)))
        .grid_spacing(14.0..=60.0)
        .x_grid_spacer(|input| round_marks(input, 40.0 / 14.0))
        .y_grid_spacer(|input| round_marks(input, 18.0 / 14.0))
        .grid_color(palette.line)
        .label_formatter(|_| None)
        .min_size(vec2(40.0, 30.0))
}

/// Marks at steps of 1, 2 or 5 times a power of ten, at least `sparseness` times the grid's least spacing apart.
fn round_marks(input: GridInput, sparseness: f64) -> Vec<GridMark> {
    let least = input.base_step_size * sparseness;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10_f64.powf(least.log10().floor()));
    let Some(step_size) = steps.into_iter().find(|step| *step >= least && step.is_normal()) else { return vec![] };
    let [first, last] = [input.bounds.0, input.bounds.1].map(|bound| bound / step_size);
    let marks = (first.ceil() as i64..=last.floor() as i64).take(200);
    marks.map(|at| GridMark { value: at as f64 * step_size, step_size }).collect()
}

/// Says what an empty plot is for.
fn explain_if(empty: bool, ui: &Ui, rect: Rect, text: &str) {
    if empty {
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, FontId::proportional(12.0), theme::of(ui).weak);
    }
}

impl Plots {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, report: Option<&Report>, selected: Option<&Entry>) {
        // The last label of an axis may overhang its plot.
        let usual = ui.style().clone();
        ui.spacing_mut().item_spacing.x = 22.0;
        ui.columns_const(|[left, right]| {
            left.set_style(usual.clone());
            right.set_style(usual);
            fitness(left, scene, report);
            right.horizontal(|ui| {
                ui.selectable_value(&mut self.heat_map, false, "Size and gain");
                ui.selectable_value(&mut self.heat_map, true, "Heat map");
            });
            if self.heat_map { self.heat(right, scene, selected) } else { scatter(right, scene, selected) }
        });
    }

    fn heat(&mut self, ui: &mut Ui, scene: &Scene, selected: Option<&Entry>) {
        let metrics = &scene.study.experiment().metrics;
        for axis in
            self.axes.0.iter_mut().filter(|axis| *axis != "size" && !metrics.iter().any(|metric| **metric == ***axis))
        {
            *axis = metrics.first().map_or("size", |metric| metric).to_owned();
        }
        let (palette, grid) = (theme::of(ui), &scene.view.heat);
        let gains = grid.cells.values().filter_map(|entry| entry.standing.gain);
        let widest = gains.fold(1e-12, |widest, gain| gain.abs().max(widest));
        let cells = grid.cells.iter().map(|(at, entry)| {
            let share = (entry.standing.gain.unwrap_or(0.0) / widest) as f32;
            let fill = palette.control.lerp_to_gamma(if share > 0.0 { palette.good } else { palette.bad }, share.abs());
            let is_selected = selected.is_some_and(|selected| selected.candidate.id == entry.candidate.id);
            HeatCell { at: *at, fill, is_selected, about: about(entry), value: entry }
        });
        let [[left, right], [bottom, top]] = grid.ranges.map(|range| range.map(figure));
        let map = HeatMap {
            name: "Heat map of the archive",
            size: ui.available_size() - vec2(0.0, 30.0),
            cells: HEAT_CELLS,
            across: [&left, "", &right],
            up: [&bottom, "", &top],
        };
        map.show(ui, cells).into_iter().for_each(|entry| scene.ask(Intent::Select(entry.clone())));
        ui.horizontal(|ui| {
            for (name, axis) in ["Across", "Up"].into_iter().zip(&mut self.axes.0) {
                let options =
                    ["size"].into_iter().chain(scene.study.experiment().metrics.iter().map(|metric| &**metric));
                ui.weak(name);
                widgets::choice(
                    ui,
                    &format!("{name} the heat map"),
                    axis,
                    options.map(|option| (option.to_owned(), option)),
                );
            }
        });
    }
}

fn about(entry: &Entry) -> String {
    format!("{}  {}", entry.standing.gain.map(signed).unwrap_or_default(), entry.candidate.summary)
}

fn fitness(ui: &mut Ui, scene: &Scene, report: Option<&Report>) {
    type Series = fn(&Point) -> f64;
    let (palette, history) = (theme::of(ui), report.map_or(&[][..], |report| &report.history));
    let series: [(&str, _, Series); 3] = [
        ("best", palette.good, |point| point.best),
        ("median", palette.accent, |point| point.median),
        ("plain", palette.weak, |point| point.plain),
    ];
    ui.horizontal(|ui| {
        ui.label(format!("{} by playouts", scene.study.experiment().objective.get_score_label()));
        widgets::from_right(ui, |ui| {
            series.iter().rev().for_each(|(name, color, _)| _ = ui.label(RichText::new(*name).size(11.0).color(*color)))
        });
    });
    let describe = |hover: &HoverPosition| match hover {
        HoverPosition::NearDataPoint { plot_name, position, .. } => {
            Some(format!("{plot_name}: {}", figure(position.y)))
        }
        HoverPosition::Elsewhere { .. } => None,
    };
    let plot = fixed(ui, "fitness")
        .include_x(0.0)
        .show_axes(!history.is_empty())
        .show_grid(!history.is_empty())
        .label_formatter(describe);
    let shown = plot.show(ui, |plot| {
        for (name, color, value) in series {
            let line =
                Line::new(name, Vec::from_iter(history.iter().map(|point| [point.playouts as f64, value(point)])))
                    .color(color);
            plot.line(if name == "plain" { line.style(LineStyle::dashed_dense()) } else { line.width(1.6) });
        }
        plot.pointer_coordinate()
    });
    explain_if(history.is_empty(), ui, shown.response.rect, "A run's progress is drawn here.");
    let distance = |point: &&Point| shown.inner.map_or(0, |pointer| point.playouts.abs_diff(pointer.x as u64));
    if shown.response.accessible_name("Score by playouts").clicked() {
        let leader = history.iter().min_by_key(distance).and_then(|point| point.leader.clone());
        leader.into_iter().for_each(|id| scene.ask(Intent::Order(Order::Fetch(id))));
    }
}

fn scatter(ui: &mut Ui, scene: &Scene, selected: Option<&Entry>) {
    let (palette, entries) = (theme::of(ui), &scene.view.scatter);
    let place = |entry: &Entry| [entry.candidate.size as f64, entry.standing.gain.unwrap_or(0.0)];
    let places = |confirmed: bool| {
        Vec::from_iter(
            entries.iter().filter(|entry| (entry.standing.verdict == Verdict::Confirmed) == confirmed).map(place),
        )
    };
    let plot = fixed(ui, "scatter")
        .include_x(0.0)
        .include_y(0.0)
        .show_axes(!entries.is_empty())
        .show_grid(!entries.is_empty())
        .show_x(false)
        .show_y(false);
    let shown = plot.show(ui, |plot| {
        plot.points(Points::new("tried", places(false)).radius(1.4).color(palette.weak.gamma_multiply(0.55)));
        plot.points(Points::new("confirmed", places(true)).radius(2.6).color(palette.good));
        plot.points(
            Points::new("selected", Vec::from_iter(selected.map(place))).radius(5.0).filled(false).color(palette.text),
        );
    });
    explain_if(entries.is_empty(), ui, shown.response.rect, "Each mechanic tried is a point here.");
    let nearest = shown.response.hover_pos().and_then(|pointer| {
        let distance =
            |entry: &Entry| shown.transform.position_from_point(&PlotPoint::from(place(entry))).distance(pointer);
        entries.iter().rev().min_by(|a, b| distance(a).total_cmp(&distance(b))).filter(|entry| distance(entry) < REACH)
    });
    let response = shown.response.accessible_name("Size against gain");
    if let Some(entry) = nearest.filter(|entry| response.on_hover_text_at_pointer(about(entry)).clicked()) {
        scene.ask(Intent::Select(entry.clone()));
    }
}
