//! A grid of coloured cells, each of which is a button.

use eframe::egui::{
    Align2, Color32, FontId, Rect, Sense, StrokeKind, Ui, Vec2, WidgetInfo, accesskit::Role, pos2, vec2,
};

use crate::window::theme;

pub struct HeatMap<'a> {
    pub name: &'a str,
    pub size: Vec2,
    /// Columns and rows.
    pub cells: [usize; 2],
    /// What is written at the start, the middle and the end of each axis.
    pub across: [&'a str; 3],
    pub up: [&'a str; 3],
}

pub struct HeatCell<T> {
    /// From the bottom left.
    pub at: [usize; 2],
    pub fill: Color32,
    pub is_selected: bool,
    pub about: String,
    pub value: T,
}

impl HeatMap<'_> {
    /// The value of a cell that was pressed.
    pub fn show<T>(&self, ui: &mut Ui, cells: impl Iterator<Item = HeatCell<T>>) -> Option<T> {
        let (palette, (rect, whole)) = (theme::of(ui), ui.allocate_exact_size(self.size, Sense::hover()));
        whole.widget_info(|| WidgetInfo::labeled(Role::Image, true, self.name));
        let gutter = if self.up[1].is_empty() { 34.0 } else { 52.0 };
        let map = Rect::from_min_max(rect.min + vec2(gutter, 0.0), rect.max - vec2(0.0, 14.0));
        ui.painter().rect(map, 2, palette.well, (1.0, palette.line), StrokeKind::Outside);
        let (below, beside) = (map.with_min_y(map.bottom()), map.with_max_x(map.left() - 4.0).with_min_x(rect.left()));
        let across = [Align2::LEFT_TOP, Align2::CENTER_TOP, Align2::RIGHT_TOP].map(|align| (align, below));
        let up = [Align2::RIGHT_BOTTOM, Align2::RIGHT_CENTER, Align2::RIGHT_TOP].map(|align| (align, beside));
        for (text, (align, strip)) in self.across.iter().zip(across).chain(self.up.iter().zip(up)) {
            ui.painter().text(align.pos_in_rect(&strip), align, text, FontId::proportional(11.0), palette.weak);
        }
        let (size, mut pressed) = (map.size() / vec2(self.cells[0] as f32, self.cells[1] as f32), None);
        for HeatCell { at: [column, row], fill, is_selected, about, value } in cells {
            let corner = pos2(map.left() + size.x * column as f32, map.bottom() - size.y * (row + 1) as f32);
            let response = ui.interact(Rect::from_min_size(corner, size), whole.id.with((column, row)), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Cell: {about}")));
            let edge = if is_selected || response.hovered() || response.has_focus() { 1.5 } else { 0.0 };
            ui.painter().rect(response.rect.shrink(0.5), 1, fill, (edge, palette.text), StrokeKind::Inside);
            pressed = response.on_hover_text(about).clicked().then_some(value).or(pressed);
        }
        pressed
    }
}
