//! Draws a frame of any game.

use std::sync::Arc;

use eframe::egui::{
    Align2, Color32, ColorImage, FontId, Id, Pos2, Rect, Response, Sense, Shape, Stroke, StrokeKind, TextureFilter,
    TextureHandle, TextureId, TextureOptions, Ui, Vec2, WidgetInfo, accesskit::Role, pos2, vec2,
};
use tinker_engine::game::grid::Cell;
use tinker_engine::game::{Color, Frame, Picture};

use super::theme;

/// A game narrower than this has no room for its HUD.
const HUD_MIN_WIDTH: f32 = 260.0;

pub fn color([red, green, blue, alpha]: Color) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// The part of `rect` that a frame's view takes.
pub fn view(rect: Rect, frame: &Frame) -> Rect {
    let size = Vec2::from(frame.view.size);
    Rect::from_center_size(rect.center(), size * (rect.size() / size).min_elem())
}

/// Where a cell is, in the frame of a level that is drawn in `rect`.
pub fn cell(rect: Rect, frame: &Frame, cell: Cell) -> Rect {
    let (view, across) = (view(rect, frame), frame.view.size[0]);
    let side = view.width() / across;
    Rect::from_min_size(view.min + vec2(cell.x.into(), cell.y.into()) * side, Vec2::splat(side))
}

/// Where a part of the world is, in a frame that fills `view`.
pub fn place(view: Rect, frame: &Frame, part: tinker_engine::game::Rect) -> Rect {
    let (scale, [x, y]) = (view.width() / frame.view.size[0], part.centre);
    let centre = view.center() + vec2(x - frame.view.centre[0], frame.view.centre[1] - y) * scale;
    Rect::from_center_size(centre, Vec2::from(part.size) * scale)
}

pub fn in_world(view: Rect, frame: &Frame, point: Pos2) -> [f32; 2] {
    let offset = (point - view.center()) * frame.view.size[0] / view.width();
    [frame.view.centre[0] + offset.x, frame.view.centre[1] - offset.y]
}

/// An outline that shows on any colour.
pub fn mark(ui: &Ui, rect: Rect) {
    ui.painter().rect_stroke(rect.expand(1.5), 4, (1.0, theme::SCRIM), StrokeKind::Outside);
    ui.painter().rect_stroke(rect, 3, (1.5, theme::ON_SCRIM), StrokeKind::Outside);
}

/// Fills `rect` with the game's background, and fits the game inside.
pub fn frame(ui: &Ui, rect: Rect, frame: Option<&Frame>) {
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 0, frame.map_or(theme::of(ui).well, |frame| color(frame.background)));
    if let Some(frame) = frame.filter(|_| ui.is_rect_visible(rect)) {
        let view = view(rect, frame);
        let scale = view.width() / frame.view.size[0];
        let screen_from_world =
            |&[x, y]: &[f32; 2]| view.center() + vec2(x - frame.view.centre[0], frame.view.centre[1] - y) * scale;
        let mut shapes = vec![];
        frame.outlines(scale * ui.pixels_per_point(), |points, fill| {
            let points: Vec<Pos2> = points.iter().map(screen_from_world).collect();
            if view.intersects(Rect::from_points(&points)) {
                shapes.push(Shape::convex_polygon(points, color(fill), Stroke::NONE));
            }
        });
        painter.with_clip_rect(view).extend(shapes);
        if let Some(texture) = frame.picture.as_ref().and_then(|picture| texture(ui, picture)) {
            painter.image(texture, view, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), theme::UNTINTED);
        }
        if rect.width() >= HUD_MIN_WIDTH {
            hud(ui, view, frame);
        }
    }
    painter.rect_stroke(rect, 0, Stroke::new(1.0, theme::of(ui).line), StrokeKind::Inside);
}

/// A picture is kept on the graphics card for as long as each frame draws it.
fn texture(ui: &Ui, picture: &Arc<Picture>) -> Option<TextureId> {
    let (id, pass) = (Id::unique("pictures"), ui.ctx().cumulative_pass_nr());
    let mut kept: Vec<(Arc<Picture>, TextureHandle, u64)> = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    kept.retain(|(.., drawn)| drawn + 1 >= pass);
    let known = kept.iter().position(|(known, ..)| Arc::ptr_eq(known, picture)).map(|at| kept.swap_remove(at).1);
    let texture = known.or_else(|| {
        let image = ColorImage::from_rgba_premultiplied(picture.size.map(usize::from), &picture.rgba()?);
        Some(ui.ctx().load_texture("game", image, TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Linear))))
    })?;
    kept.push((picture.clone(), texture.clone(), pass));
    ui.data_mut(|data| data.insert_temp(id, kept));
    Some(texture.id())
}

fn hud(ui: &Ui, view: Rect, Frame { hud, .. }: &Frame) {
    let (painter, size) = (ui.painter_at(view), (view.height() / 22.0).clamp(11.0, 22.0).round());
    let inner = view.shrink2(vec2(view.width() * 0.045, view.height() * 0.065));
    let width = |text: &String| painter.layout_no_wrap(text.clone(), theme::bold(size), color(hud.color)).size().x;
    let [left, centre, right] = hud.text.each_ref().map(width);
    // Texts that would run into one another are set smaller.
    let needed = if centre > 0.0 { centre + 2.0 * (left.max(right) + size) } else { left + right + size };
    let font = theme::bold((size * (inner.width() / needed).min(1.0)).floor().max(6.0));
    for (text, align) in hud.text.iter().zip([Align2::LEFT_TOP, Align2::CENTER_TOP, Align2::RIGHT_TOP]) {
        painter.text(align.pos_in_rect(&inner), align, text, font.clone(), color(hud.color));
    }
    for (row, bar) in hud.bars.iter().enumerate() {
        let track = Rect::from_min_size(
            pos2(inner.left(), inner.top() + size * (1.5 + 0.6 * row as f32)),
            vec2(size * 7.0, size * 0.35),
        );
        painter.rect_filled(track, 2, color(bar.color).gamma_multiply(0.25));
        painter.rect_filled(track.with_max_x(track.left() + track.width() * bar.fill), 2, color(bar.color));
    }
    // Above the middle, where the play that ended usually is.
    let upper = view.with_max_y(view.top() + view.height() * 0.4);
    hud.banner.iter().for_each(|banner| message(ui, upper, banner, theme::bold(size * 1.4)));
}

/// Text over the middle of a game.
pub fn message(ui: &Ui, view: Rect, text: &str, font: FontId) {
    let painter = ui.painter_at(view);
    let galley = painter.layout(text.to_owned(), font, theme::ON_SCRIM, view.width() - 48.0);
    let place = Rect::from_center_size(view.center(), galley.size());
    painter.rect_filled(place.expand2(vec2(14.0, 8.0)), theme::RADIUS, theme::SCRIM);
    painter.galley(place.min, galley, theme::ON_SCRIM);
}

/// A small label over a game.
pub fn badge(ui: &Ui, align: Align2, at: Pos2, text: String) {
    let galley = ui.painter().layout_no_wrap(text, FontId::proportional(11.5), theme::ON_SCRIM);
    let place = align.anchor_size(at, galley.size());
    ui.painter().rect_filled(place.expand2(vec2(4.0, 2.0)), 4, theme::SCRIM);
    ui.painter().galley(place.min, galley, theme::ON_SCRIM);
}

/// Takes the rest of `ui` for a game's picture, and names it.
pub fn room(ui: &mut Ui, sense: Sense) -> Response {
    let response = ui.allocate_rect(ui.available_rect_before_wrap(), sense);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Game"));
    response
}
