//! Edits code, with completion.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Button, Key, Modifiers, Response, RichText, TextEdit, TextStyle, Ui};

use super::code::{highlight, is_word};
use super::theme;

const MAX_SUGGESTIONS: usize = 8;

pub struct Editor<'a> {
    pub name: &'a str,
    /// One row makes Enter finish the edit.
    pub rows: usize,
    pub faulty_line: Option<usize>,
    /// What can be written at the end of this text, with any dots: `ball.radius`.
    pub words: &'a dyn Fn(&str) -> Vec<String>,
}

impl Editor<'_> {
    /// Suggestions appear under the text. Tab takes the first.
    pub fn show(&self, ui: &mut Ui, text: &mut String) -> Response {
        let id = ui.make_persistent_id(self.name);
        let (focused, offered) =
            (ui.memory(|memory| memory.has_focus(id)), ui.data(|data| data.get_temp::<bool>(id) == Some(true)));
        let cursor = TextEdit::load_state(ui.ctx(), id)
            .and_then(|state| state.cursor.char_range())
            .map_or(0, |range| range.primary.index.0);
        let end = text.char_indices().nth(cursor).map_or(text.len(), |(at, _)| at);
        let start = text[..end].trim_end_matches(|c| is_word(c) || c == '.').len();
        // Clicking a suggestion takes the focus, so they stay while the button is down.
        let open = focused || offered && ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
        let mut words =
            if open && start < end && !text[end..].starts_with(is_word) { (self.words)(&text[..end]) } else { vec![] };
        words.retain(|word| word.starts_with(&text[start..end]) && word.len() > end - start);
        words.truncate(MAX_SUGGESTIONS);
        ui.data_mut(|data| data.insert_temp(id, !words.is_empty()));
        let mut taken = words.first().filter(|_| ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Tab)));

        let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, width: f32| {
            let mut job = highlight(ui, text.as_str(), self.faulty_line);
            job.wrap.max_width = width;
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let field = TextEdit::multiline(text)
            .id(id)
            .font(TextStyle::Monospace)
            .layouter(&mut layouter)
            .margin(theme::FIELD_MARGIN);
        let field = field
            .desired_rows(self.rows)
            .desired_width(ui.available_width())
            .lock_focus(self.rows > 1 || !words.is_empty());
        let mut response =
            ui.add(if self.rows == 1 { field.return_key(None) } else { field }).accessible_name(self.name);
        if self.rows == 1 && focused && ui.input(|input| input.key_pressed(Key::Enter)) {
            response.surrender_focus();
        }
        if !words.is_empty() {
            let list =
                egui::Popup::from_response(&response).id(id.with("words")).gap(2.0).accessible_name("Suggestions");
            list.show(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (at, word) in words.iter().enumerate() {
                    let item = Button::new(RichText::new(word).monospace())
                        .frame_when_inactive(false)
                        .shortcut_text(if at == 0 { "Tab" } else { "" });
                    taken = ui.add(item.wrap_mode(egui::TextWrapMode::Extend)).clicked().then_some(word).or(taken);
                }
            });
        }
        if let Some(word) = taken.filter(|_| text.get(start..end).is_some()) {
            text.replace_range(start..end, word);
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state
                .cursor
                .set_char_range(Some(CCursorRange::one(CCursor::new(text[..start + word.len()].chars().count()))));
            state.store(ui.ctx(), id);
            response.request_focus();
            response.mark_changed();
        }
        response
    }
}
