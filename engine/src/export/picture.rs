//! Draws frames without a window.

use ab_glyph::{Font, FontRef, ScaleFont};
use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, PixmapPaint, Transform};

use crate::game::{Color, Frame};
use crate::{Problem, Result};

pub(super) const INK: Color = [230, 232, 240, 255];
/// The longer side of a PNG, in pixels.
const PNG_SIDE: f32 = 1_024.0;

pub(super) fn png(frame: Option<&Frame>) -> Result<Vec<u8>> {
    let draw = |frame: &Frame| {
        let scale = (PNG_SIDE / frame.view.size[0].max(frame.view.size[1])).max(8.0).floor();
        let size = frame.view.size.map(|side| (side * scale) as u32);
        picture(frame, size, scale, &FontRef::try_from_slice(crate::FONT).ok()?)?.encode_png().ok()
    };
    frame.and_then(draw).ok_or_else(|| Problem::new("could not make the picture: the game drew nothing"))
}

/// The one cell of `frame` as a PNG with a transparent background.
pub(super) fn draw_tile(frame: &Frame, side_pixels: u32) -> Result<Vec<u8>> {
    let draw = || {
        let mut pane = Pixmap::new(side_pixels, side_pixels)?;
        draw_sprites(&mut pane, frame, side_pixels as f32);
        pane.encode_png().ok()
    };
    draw().ok_or_else(|| Problem::new("could not draw a tile"))
}

fn draw_sprites(pane: &mut Pixmap, frame: &Frame, scale: f32) {
    let (right, bottom, [x, y]) = (pane.width() as f32, pane.height() as f32, frame.view.centre);
    let pane_from_world =
        Transform::from_row(scale, 0.0, 0.0, -scale, right / 2.0 - x * scale, bottom / 2.0 + y * scale);
    frame.outlines(scale, |points, color| {
        let mut path = PathBuilder::new();
        for (at, &[x, y]) in points.iter().enumerate() {
            if at == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        if let Some(path) = path.finish() {
            pane.fill_path(&path, &paint(color), FillRule::Winding, pane_from_world, None);
        }
    });
}

fn paint([red, green, blue, alpha]: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

pub(super) fn picture(frame: &Frame, [width, height]: [u32; 2], scale: f32, font: &FontRef) -> Option<Pixmap> {
    let mut pane = Pixmap::new(width, height)?;
    let [red, green, blue, _] = frame.background;
    pane.fill(tiny_skia::Color::from_rgba8(red, green, blue, 255));
    let (right, bottom) = (width as f32, height as f32);
    draw_sprites(&mut pane, frame, scale);
    if let Some(shot) = &frame.picture {
        let shot =
            Pixmap::from_vec(shot.rgba()?, tiny_skia::IntSize::from_wh(shot.size[0].into(), shot.size[1].into())?)?;
        let smooth = PixmapPaint { quality: tiny_skia::FilterQuality::Bilinear, ..PixmapPaint::default() };
        pane.draw_pixmap(0, 0, shot.as_ref(), &smooth, Transform::from_scale(scale, scale), None);
    }
    for (text, align) in frame.hud.text.iter().zip([0.0, 0.5, 1.0]) {
        write(&mut pane, font, text, [16.0 + (right - 32.0) * align, 26.0], align, frame.hud.color);
    }
    for (row, bar) in frame.hud.bars.iter().enumerate() {
        if let Some(rect) = tiny_skia::Rect::from_xywh(16.0, 33.0 + 7.0 * row as f32, 80.0 * bar.fill, 4.0) {
            pane.fill_rect(rect, &paint(bar.color), Transform::identity(), None);
        }
    }
    frame.hud.banner.iter().for_each(|banner| write(&mut pane, font, banner, [right / 2.0, bottom * 0.2], 0.5, INK));
    Some(pane)
}

/// `align` is the share of the text that lies to the left of `x`.
pub(super) fn write(
    canvas: &mut Pixmap,
    font: &FontRef,
    text: &str,
    [x, baseline]: [f32; 2],
    align: f32,
    color: Color,
) {
    let font = font.as_scaled(16.0);
    let advance = |letter| font.h_advance(font.glyph_id(letter));
    let (mut pen, width) = (x - align * text.chars().map(advance).sum::<f32>(), canvas.width() as usize);
    let pixels = canvas.data_mut().as_chunks_mut::<4>().0;
    for letter in text.chars() {
        if let Some(outline) =
            font.outline_glyph(font.glyph_id(letter).with_scale_and_position(font.scale(), (pen, baseline)))
        {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                let (x, y) = (corner.x + x as f32, corner.y + y as f32);
                let inside = (0.0..width as f32).contains(&x) && y >= 0.0;
                for pixel in pixels.get_mut(y as usize * width + x as usize).filter(|_| inside).into_iter() {
                    *pixel = std::array::from_fn(|part| {
                        (f32::from(pixel[part]) * (1.0 - cover) + f32::from(color[part]) * cover).round() as u8
                    });
                    pixel[3] = 255;
                }
            });
        }
        pen += advance(letter);
    }
}
