//! Colours code.

use std::ops::Range;

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Stroke, TextFormat, TextStyle, Ui};

use super::theme;

const KEYWORDS: &str = "fn let if else for in true false for_seconds local function end then do not and or return \
                        func var extends public class void float static new foreach using";

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Keyword,
    Function,
    /// With a decimal point, as every constant in a mechanic is printed.
    Decimal,
    Whole,
    Text,
    Comment,
    Other,
}

/// Good enough to colour Rhai and the languages that it is exported to.
pub fn tokens(code: &str) -> Vec<(Token, Range<usize>)> {
    let (mut found, mut at) = (vec![], 0);
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let until = |from: usize, stop: &dyn Fn(char) -> bool| {
            rest[from..].find(stop).map_or(rest.len(), |length| from + length)
        };
        let digit_at = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let (token, length) = if ["//", "-- ", "# "].iter().any(|mark| rest.starts_with(mark)) {
            (Token::Comment, until(0, &|c| c == '\n'))
        } else if first == '"' {
            (Token::Text, rest.ceil_char_boundary(until(1, &|c| c == '"' || c == '\n') + 1))
        } else if digit_at(0) || first == '-' && digit_at(1) {
            let whole = until(1, &|c| !c.is_ascii_digit());
            match rest[whole..].starts_with('.') && digit_at(whole + 1) {
                true => (Token::Decimal, until(whole + 1, &|c| !c.is_ascii_digit() && c != 'e' && c != '-')),
                false => (Token::Whole, whole),
            }
        } else if first.is_alphabetic() || first == '_' {
            let length = until(0, &|c| !is_word(c));
            let called = if rest[length..].starts_with('(') { Token::Function } else { Token::Other };
            (if KEYWORDS.split(' ').any(|word| word == &rest[..length]) { Token::Keyword } else { called }, length)
        } else {
            (Token::Other, first.len_utf8())
        };
        found.push((token, at..at + length));
        at += length;
    }
    found
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// `faulty` is a line to underline, from 1.
pub fn highlight(ui: &Ui, code: &str, faulty: Option<usize>) -> LayoutJob {
    let (palette, mut job, mut line) = (theme::of(ui), LayoutJob::default(), 1);
    for (token, range) in tokens(code) {
        let color = match token {
            Token::Keyword => palette.series[0],
            Token::Function => palette.series[1],
            Token::Decimal | Token::Whole => palette.series[2],
            Token::Text => palette.series[3],
            Token::Comment => palette.weak,
            Token::Other => palette.text,
        };
        let text = &code[range];
        let underline =
            if faulty == Some(line) && !text.trim().is_empty() { Stroke::new(1.0, palette.bad) } else { Stroke::NONE };
        job.append(
            text,
            0.0,
            TextFormat { underline, ..TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), color) },
        );
        line += text.matches('\n').count();
    }
    job
}

/// Code to read, select and copy.
pub fn listing(ui: &mut Ui, code: &str) {
    ui.add(egui::Label::new(highlight(ui, code.trim_end(), None)).selectable(true).wrap());
}

pub fn framed_listing(ui: &mut Ui, code: &str) {
    egui::Frame::NONE.fill(theme::of(ui).well).corner_radius(theme::RADIUS).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        listing(ui, code);
    });
}
