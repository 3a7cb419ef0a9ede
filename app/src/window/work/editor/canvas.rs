//! The grid that is drawn on, by pointer or by keyboard.

use eframe::egui::{EventFilter, Key, Rect, Response, Sense, Ui, WidgetInfo, accesskit::Role, vec2};
use tinker_engine::game::grid::{Cell, Level, Way};

pub const ARROWS: [Key; 4] = [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown];
const MAX_CELL_POINTS: f32 = 72.0;

#[derive(Default)]
pub struct Canvas {
    /// The keyboard's cell.
    cursor: Option<Cell>,
    /// The last cell of the stroke under way.
    stroke: Option<Cell>,
}

/// What was done to the canvas in one frame.
pub struct Touch {
    pub response: Response,
    pub rect: Rect,
    /// Under the pointer, or else the keyboard's cursor.
    pub cell: Option<Cell>,
    /// The cells that a stroke has entered, each with the one before it.
    pub entered: Vec<(Cell, Option<Cell>)>,
    pub erases: bool,
}

impl Canvas {
    pub fn is_drawing(&self) -> bool {
        self.stroke.is_some()
    }

    /// Takes all the room that is left.
    pub fn sense(&mut self, ui: &mut Ui, level: &Level) -> Touch {
        let (room, cells) = (ui.available_rect_before_wrap(), vec2(level.width.into(), level.height.into()));
        let side = (room.size() / cells).min_elem().clamp(2.0, MAX_CELL_POINTS).floor();
        let rect = Rect::from_min_size((room.center() - cells * side / 2.0).round(), cells * side);
        let response = ui.allocate_rect(rect, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Level"));
        let place = response
            .interact_pointer_pos()
            .or(response.hover_pos())
            .map(|pointer| ((pointer - rect.min) / side).floor());
        let pointed = place.and_then(|place| level.cell(place.x as i32, place.y as i32));
        let is_pressed = response.is_pointer_button_down_on() || response.clicked() || response.secondary_clicked();
        let mut held = is_pressed.then_some(pointed.or(self.stroke)).flatten();
        let mut erases = response.secondary_clicked() || ui.input(|input| input.pointer.secondary_down());
        self.cursor = response
            .has_focus()
            .then(|| self.cursor.and_then(|at| level.cell(at.x.into(), at.y.into())).unwrap_or(Cell::new(0, 0)));
        if let Some(cursor) = &mut self.cursor {
            let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
            let is_down = |key| ui.input(|input| input.key_down(key) || input.key_pressed(key));
            for (_, way) in
                ARROWS.into_iter().zip(Way::ALL).filter(|(key, _)| ui.input(|input| input.key_pressed(*key)))
            {
                *cursor = level.beside(*cursor, way).unwrap_or(*cursor);
            }
            erases |= is_down(Key::Delete);
            held = [Key::Space, Key::Enter, Key::Delete].into_iter().any(is_down).then_some(*cursor).or(held);
        }
        let (mut entered, mut last) = (vec![], std::mem::replace(&mut self.stroke, held));
        // A quick pointer skips cells, and a chain needs every one.
        while let Some(to) = held.filter(|to| last != Some(*to)) {
            let toward = |from: Cell| match from.x.abs_diff(to.x) >= from.y.abs_diff(to.y) {
                true => Cell::new(if from.x < to.x { from.x + 1 } else { from.x - 1 }, from.y),
                false => Cell::new(from.x, if from.y < to.y { from.y + 1 } else { from.y - 1 }),
            };
            let next = last.map_or(to, toward);
            entered.push((next, last.replace(next)));
        }
        if self.stroke.is_some() && !response.is_pointer_button_down_on() {
            ui.ctx().request_repaint();
        }
        Touch { response, rect, cell: pointed.or(self.cursor), entered, erases }
    }
}
