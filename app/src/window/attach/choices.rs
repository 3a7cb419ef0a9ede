//! What the designer can change before attaching: the goal, the numbers, the events, and code for discovery.

use eframe::egui::{Button, Checkbox, CollapsingHeader, Grid, RichText, ScrollArea, Sides, TextEdit, TextStyle, Ui};
use tinker_engine::external::discovery::{Discovery, DiscoveryHints};
use tinker_engine::mechanic::figure;

use crate::window::widgets::Following;
use crate::window::{theme, widgets};

/// Code that the designer gives discovery.
#[derive(Default)]
pub(super) struct CodeHints {
    start: String,
    lost: String,
    /// Whether either has changed since discovery last began.
    is_changed: bool,
}

impl CodeHints {
    pub fn take_hints(&mut self) -> DiscoveryHints {
        self.is_changed = false;
        let read = |code: &str| Some(code.trim().to_owned()).filter(|code| !code.is_empty());
        DiscoveryHints { start: read(&self.start), lost: read(&self.lost), ..DiscoveryHints::default() }
    }

    /// True if discovery is to run again.
    fn show(&mut self, ui: &mut Ui) -> bool {
        let fields = [
            ("To start play, run", "Found by trying", &mut self.start),
            ("The game is lost when", "Found by playing", &mut self.lost),
        ];
        Grid::new("code").num_columns(2).show(ui, |ui| {
            for (label, placeholder, code) in fields {
                ui.label(label);
                let field = TextEdit::singleline(code).font(TextStyle::Monospace).hint_text(placeholder);
                self.is_changed |= ui
                    .add(field.desired_width(f32::INFINITY).margin(theme::FIELD_MARGIN))
                    .accessible_name(label)
                    .changed();
                ui.end_row();
            }
        });
        ui.add_enabled(self.is_changed, Button::new("Look again")).clicked()
    }
}

struct TickRow<'a> {
    label: String,
    note: String,
    is_enabled: &'a mut bool,
}

/// True if discovery is to run again. `found` is `None` if it failed.
pub(super) fn show(ui: &mut Ui, found: Option<&mut Discovery>, code: &mut CodeHints) -> bool {
    let Some(found) = found else { return code.show(ui) };
    ui.label(RichText::new("What do you want?").font(theme::bold(15.0)));
    ui.horizontal(|ui| {
        ui.label("Make the game");
        widgets::choice(ui, "Direction", &mut found.seeks_easier, [(true, "easier"), (false, "harder")]);
        ui.label("as measured by");
        let goals = found.goals.iter().map(|goal| goal.get_label()).enumerate();
        widgets::choice(ui, "Goal", &mut found.goal_index, goals);
    });
    if found.goal_index != 0 {
        widgets::hint(ui, "Attaching then takes longer, since the player must learn to play for this goal.");
    }
    let header = CollapsingHeader::new("Correct it with code").show(ui, |ui| code.show(ui));
    ui.add_space(6.0);
    let goal_label = found.goals[0].get_label();
    ui.columns_const(|[left, right]| {
        let numbers = found.numbers.iter_mut().map(|number| TickRow {
            label: widgets::sentence(&number.get_label()),
            note: match number.effect {
                Some([_, larger]) if larger != 0.0 => format!("{}, {:+.0}%", figure(number.value), larger * 100.0),
                _ => figure(number.value),
            },
            is_enabled: &mut number.is_enabled,
        });
        show_ticks(
            left,
            "What may a mechanic change?",
            &format!("Each value, and the change in {goal_label} when it is nearly doubled."),
            numbers,
        );
        let hooks = found.hooks.iter_mut().map(|hook| TickRow {
            label: format!("When {}", hook.when),
            note: figure(hook.calls_per_playout),
            is_enabled: &mut hook.is_enabled,
        });
        show_ticks(right, "When may it run?", "Each event, and how often it happens in a playout.", hooks);
    });
    header.body_returned == Some(true)
}

fn show_ticks<'a>(ui: &mut Ui, title: &str, explanation: &str, rows: impl Iterator<Item = TickRow<'a>>) {
    ui.label(RichText::new(title).font(theme::bold(15.0)));
    ui.vertical(|ui| {
        ui.set_min_height(32.0);
        widgets::hint(ui, explanation);
    });
    ScrollArea::vertical().id_salt(title).auto_shrink(false).show_following(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for TickRow { label, note, is_enabled } in rows {
            Sides::new().shrink_left().truncate().show(
                ui,
                |ui| ui.add(Checkbox::new(is_enabled, label)),
                |ui| {
                    ui.add_space(18.0);
                    ui.label(RichText::new(note).size(12.0).weak())
                },
            );
        }
    });
}
