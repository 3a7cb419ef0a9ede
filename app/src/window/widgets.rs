//! Small pieces that several panels use.

use eframe::egui::{
    self, Align, Button, Color32, ComboBox, FontId, Frame, Layout, Rect, Response, RichText, ScrollArea, Ui,
    style::ScrollAnimation, text::LayoutJob, vec2,
};
use tinker_engine::Problem;
use tinker_engine::record::Verdict;

use super::{icons, theme};

pub fn primary<'a>(ui: &Ui, text: &str) -> Button<'a> {
    let palette = theme::of(ui);
    Button::new(RichText::new(text).font(theme::bold(13.0)).color(palette.on_accent))
        .fill(palette.accent)
        .stroke((1.0, palette.accent))
}

pub fn icon<'a>(icon: &str) -> Button<'a> {
    Button::new(RichText::new(icon).size(14.0)).frame_when_inactive(false)
}

/// A button with an icon only. `name` is its tooltip, and what a screen reader says.
pub fn icon_button(ui: &mut Ui, glyph: &str, name: &str) -> Response {
    ui.add(icon(glyph)).accessible_name(name).on_hover_text(name)
}

pub fn heading(text: &str) -> RichText {
    RichText::new(text).font(theme::bold(13.0))
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(with_code(&text.into(), 12.0, theme::of(ui).weak)).wrap())
}

/// Sets what is between backticks as code.
fn with_code(text: &str, size: f32, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (piece, font) in text.split('`').zip([FontId::proportional(size), FontId::monospace(size - 1.0)].iter().cycle())
    {
        job.append(
            piece,
            0.0,
            egui::TextFormat { valign: Align::Center, ..egui::TextFormat::simple(font.clone(), color) },
        );
    }
    job
}

/// Lays controls out from the right edge of what is left of a row.
pub fn from_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

/// A drop-down list. True if the choice changed.
pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
) -> bool {
    let options: Vec<(T, String)> = options.into_iter().map(|(option, label)| (option, label.into())).collect();
    let shown = options.iter().find(|(option, _)| option == value).map_or("", |(_, label)| label).to_owned();
    let list = |ui: &mut Ui| {
        let mut changed = false;
        for (option, label) in options {
            changed |= ui.selectable_value(value, option, label).changed();
        }
        changed
    };
    let shown = ComboBox::from_id_salt(name).selected_text(shown).show_ui(ui, list);
    shown.response.accessible_name(name).on_hover_text(name);
    shown.inner == Some(true)
}

/// A tinted box across the panel.
pub fn callout<R>(ui: &mut Ui, tint: Color32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame =
        Frame::NONE.fill(theme::of(ui).panel.lerp_to_gamma(tint, 0.13)).corner_radius(theme::RADIUS).inner_margin(8);
    let filled = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.vertical(contents).inner
    };
    frame.show(ui, filled).inner
}

/// What went wrong, where, and what to try.
pub fn problem(ui: &mut Ui, problem: &Problem) {
    let bad = theme::of(ui).bad;
    callout(ui, bad, |ui| {
        let place = problem.location.as_ref().map(|at| format!("{}, line {}: ", at.file, at.line)).unwrap_or_default();
        ui.label(with_code(&format!("{}  {place}{}", icons::WARNING, problem.message), 13.0, bad));
        if let Some(at) = problem.location.as_ref().filter(|at| !at.excerpt.trim().is_empty()) {
            ui.add(egui::Label::new(RichText::new(at.excerpt.trim()).monospace()).truncate());
        }
        problem.help.iter().for_each(|help| _ = hint(ui, sentence(help)));
    });
}

/// With a capital letter.
pub fn sentence(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub fn verdict_color(ui: &Ui, verdict: Verdict) -> Color32 {
    let palette = theme::of(ui);
    match verdict {
        Verdict::Confirmed => palette.good,
        Verdict::Unconfirmed | Verdict::Unproven | Verdict::NoClearEffect => palette.weak,
        Verdict::Worse | Verdict::BreaksRequirement | Verdict::Unscored | Verdict::Fault => palette.bad,
    }
}

/// Paints as many rows of `text` as fit in `rect`. True if some did not.
pub fn paint_text(ui: &Ui, rect: Rect, text: &str, font: FontId, color: Color32) -> bool {
    let row_height = ui.fonts_mut(|fonts| fonts.row_height(&font));
    let mut job = LayoutJob::simple(text.to_owned(), font, color, rect.width());
    job.wrap.max_rows = ((rect.height() / row_height) as usize).max(1);
    let galley = ui.painter().layout_job(job);
    ui.painter().galley(rect.min, galley.clone(), color);
    galley.elided
}

/// Paints a card's background, and returns the places for its picture and for its text.
pub fn card(ui: &Ui, response: &Response, selected: bool, picture_height: f32) -> [Rect; 2] {
    let palette = theme::of(ui);
    let edge = match (selected || response.has_focus(), response.hovered()) {
        (true, _) => (2.0, palette.accent),
        (_, true) => (1.0, palette.weak),
        _ => (1.0, palette.line),
    };
    ui.painter().rect(response.rect, theme::RADIUS, palette.card, edge, egui::StrokeKind::Inside);
    let inner = response.rect.shrink(6.0);
    let (picture, text) = inner.split_top_bottom_at_y(inner.top() + picture_height);
    [picture, Rect::from_min_max(text.min + vec2(2.0, 5.0), text.max - vec2(2.0, 0.0))]
}

/// A button that shows its key, in a bar above a game that is being played. Its glyph may be empty.
pub fn key_button(ui: &mut Ui, glyph: &str, name: &str, key: &str) -> bool {
    ui.add(Button::new(format!("{glyph}  {name}").trim_start()).shortcut_text(key)).accessible_name(name).clicked()
}

/// Scrolling for a column of controls, which keeps the one that the keyboard has reached in view.
pub trait Following {
    fn show_following(self, ui: &mut Ui, contents: impl FnOnce(&mut Ui));
}

impl Following for ScrollArea {
    fn show_following(self, ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
        let newly_focused = |ui: &Ui| {
            let id = ui.memory(|memory| memory.focused().filter(|id| !memory.had_focus_last_frame(*id)))?;
            ui.ctx().viewport(|viewport| viewport.this_pass.widgets.get(id).map(|widget| widget.rect))
        };
        self.show(ui, |ui| {
            let is_outside = newly_focused(ui).is_some();
            contents(ui);
            if let Some(rect) = newly_focused(ui).filter(|rect| !is_outside && !ui.clip_rect().contains_rect(*rect)) {
                ui.scroll_to_rect_animation(rect, None, ScrollAnimation::none());
            }
        });
    }
}

pub fn modal<R>(ui: &Ui, id: &str, width: f32, contents: impl FnOnce(&mut Ui) -> R) -> egui::ModalResponse<R> {
    egui::Modal::new(egui::Id::unique(id)).frame(Frame::window(ui.style()).inner_margin(18)).show(ui.ctx(), |ui| {
        ui.set_width(width);
        contents(ui)
    })
}
