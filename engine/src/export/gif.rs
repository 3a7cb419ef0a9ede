//! The plain game and a candidate, side by side, as an animated GIF.

use ab_glyph::FontRef;
use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::picture::{INK, picture, write};
use crate::game::Replay;
use crate::{Problem, Result};

pub(super) const FRAME_SECS: f64 = 0.05;
const MAX_SECS: f64 = 15.0;
/// The GIF starts this long before the two games first differ.
const LEAD_IN_SECS: f64 = 2.0;
/// The most room for one game, in pixels.
const PANE: [f32; 2] = [400.0, 300.0];
const MARGIN: u32 = 8;
const CAPTION_HEIGHT: u32 = 26;

/// With one caption, only the first is drawn.
pub(super) fn side_by_side(replays: [&Replay; 2], captions: &[&str], stride: u32) -> Result<Vec<u8>> {
    let failed = |error: &dyn std::fmt::Display| Problem::new(format!("could not make the GIF: {error}"));
    let font = FontRef::try_from_slice(crate::FONT).map_err(|error| failed(&error))?;
    if let Some(blank) = replays.iter().take(captions.len()).find(|replay| replay.frames.is_empty()) {
        return Err(failed(&blank.outcome.fault.as_ref().map_or("the game drew nothing".into(), ToString::to_string)));
    }
    let view = replays[0].frames[0].view.size;
    let scale = (PANE[0] / view[0]).min(PANE[1] / view[1]);
    let [width, height] = view.map(|side| ((side * scale) as u32).max(1));
    let size = [captions.len() as u32 * (width + MARGIN) + MARGIN, height + CAPTION_HEIGHT + MARGIN];
    let ticks = |seconds: f64| (seconds / replays[0].step_secs) as u32;
    let first = replays[0].divergence(replays[1]).unwrap_or(0).saturating_sub(ticks(LEAD_IN_SECS)) / stride * stride;
    let last = (first + ticks(MAX_SECS)).min(replays[0].outcome.ticks.max(replays[1].outcome.ticks) + stride);

    let draw = |tick: u32| -> Option<Pixmap> {
        let mut canvas = Pixmap::new(size[0], size[1])?;
        canvas.fill(tiny_skia::Color::from_rgba8(22, 24, 30, 255));
        for (side, (replay, caption)) in (0..).zip(replays.iter().zip(captions)) {
            let (pane, left) =
                (picture(replay.frame_at(tick)?, [width, height], scale, &font)?, MARGIN + side * (width + MARGIN));
            let rows = canvas.pixels_mut().chunks_mut(size[0] as usize).skip(CAPTION_HEIGHT as usize);
            for (row, drawn) in rows.zip(pane.pixels().chunks(width as usize)) {
                row[left as usize..][..drawn.len()].copy_from_slice(drawn);
            }
            write(&mut canvas, &font, caption, [left as f32, 18.0], 0.0, INK);
        }
        Some(canvas)
    };
    // Each thread remembers the last picture that it drew, which is usually the one before.
    let encode = |drawn: &mut Option<(u32, Vec<u8>)>, tick: u32| {
        let mut pixels = draw(tick)?.take();
        let before = drawn.replace((tick, pixels.clone())).filter(|(known, _)| known + stride == tick);
        // Only what changed is kept, which makes the file a fraction of the size.
        if tick > first {
            let before = before.map(|(_, pixels)| pixels).or_else(|| draw(tick - stride).map(Pixmap::take))?;
            for (pixel, old) in pixels.as_chunks_mut::<4>().0.iter_mut().zip(before.as_chunks().0) {
                *pixel = if pixel == old { [0; 4] } else { *pixel };
            }
        }
        let mut frame =
            gif::Frame::from_rgba_speed(size[0] as u16, size[1] as u16, &mut pixels, if tick > first { 10 } else { 1 });
        frame.dispose = gif::DisposalMethod::Keep;
        frame.delay =
            if tick + stride > last { 150 } else { (f64::from(stride) * replays[0].step_secs * 100.0).round() as u16 };
        frame.make_lzw_pre_encoded();
        Some(frame)
    };
    let frames: Option<Vec<_>> =
        Vec::from_iter((first..=last).step_by(stride as usize)).into_par_iter().map_init(|| None, encode).collect();
    let frames = frames.ok_or_else(|| failed(&"a frame could not be drawn"))?;
    let mut encoder = gif::Encoder::new(vec![], size[0] as u16, size[1] as u16, &[]).map_err(|error| failed(&error))?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| failed(&error))?;
    frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame)).map_err(|error| failed(&error))?;
    encoder.into_inner().map_err(|error| failed(&error))
}
