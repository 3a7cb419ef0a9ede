//! A scrubber that marks where hooks fire and where two games part.

use eframe::egui::{Key, Rect, Response, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, remap_clamp, vec2};
use tinker_engine::game::Replay;
use tinker_engine::mechanic::{Name, Scope};

use crate::window::theme;

pub struct Marks<'a> {
    pub replay: &'a Replay,
    pub scope: &'a Scope,
    /// The hooks to mark. With none, all are.
    pub hooks: &'a [&'a Name],
    pub divergence: Option<u32>,
}

pub fn show(ui: &mut Ui, tick: &mut f64, ticks: u32, marks: &Marks) -> Response {
    let (rect, mut response) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::click_and_drag());
    let (track, last) = (rect.shrink2(vec2(8.0, 5.0)), ticks.max(1) as f32);
    let x_of = |tick: f32| remap_clamp(tick, 0.0..=last, track.x_range());
    let tick_of = |x: f32| remap_clamp(x, track.x_range(), 0.0..=last).round();
    let nudge = ui.input(|input| input.num_presses(Key::PageDown) as f64 - input.num_presses(Key::PageUp) as f64);
    let nudged = (response.has_focus() && nudge != 0.0)
        .then(|| (*tick + nudge / marks.replay.step_secs).clamp(0.0, last.into()));
    if let Some(moved) = response.interact_pointer_pos().map(|pointer| tick_of(pointer.x).into()).or(nudged) {
        *tick = moved;
        response.mark_changed();
    }

    let (palette, painter) = (theme::of(ui), ui.painter());
    painter.rect_filled(track, 3, palette.control);
    let firings =
        || marks.replay.firings.iter().filter(|(_, hook)| marks.hooks.is_empty() || marks.hooks.contains(&hook));
    let mut drawn_to = f32::MIN;
    for (fired, hook) in firings() {
        let x = x_of(*fired as f32).round();
        if x > drawn_to + 1.0 {
            let color = palette.series[marks.scope.hooks.get_index_of(hook).unwrap_or(0) % palette.series.len()];
            painter.vline(x, track.shrink(3.0).y_range(), (1.0, color));
            drawn_to = x;
        }
    }
    if let Some(x) = marks.divergence.map(|tick| x_of(tick as f32)) {
        let top = rect.top() - 1.0;
        painter.add(Shape::convex_polygon(
            vec![pos2(x - 4.0, top), pos2(x + 4.0, top), pos2(x, top + 6.0)],
            palette.warning,
            Stroke::NONE,
        ));
    }
    let head = Rect::from_center_size(pos2(x_of(*tick as f32), rect.center().y), vec2(4.0, 20.0));
    painter.rect_filled(head, 2, if response.has_focus() { palette.accent } else { palette.text });

    response.widget_info(|| WidgetInfo::slider(true, *tick * marks.replay.step_secs, "Timeline"));
    let under = |x: f32| firings().find(|(fired, _)| (x_of(*fired as f32) - x).abs() < 3.0);
    match response
        .hover_pos()
        .and_then(|pointer| under(pointer.x))
        .and_then(|(fired, hook)| Some((fired, marks.scope.hooks.get(hook)?)))
    {
        Some((fired, hook)) => response.on_hover_text_at_pointer(format!(
            "{:.2} s: {}",
            f64::from(*fired) * marks.replay.step_secs,
            hook.when
        )),
        None => response,
    }
}
