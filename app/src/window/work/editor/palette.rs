//! The editor's tools, and its size.

use eframe::egui::{
    Align2, Button, FontId, Grid, Popup, PopupCloseBehavior, Sense, StrokeKind, Ui, WidgetInfo, accesskit::Role, vec2,
};
use tinker_engine::game::grid::{Brush, Cell, Legend, Level, Painter, Piece, Way};

use crate::window::{icons, paint, theme, widgets};

const SWATCH: f32 = 30.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    /// Makes the edit that the heat map shows.
    Suggest,
    Lock,
    Paint(Brush),
}

/// `sweeps` is whether the level has a heat map.
pub fn tools(ui: &mut Ui, tool: &mut Tool, legend: &Legend, sweeps: bool) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let helpers = [
        (Tool::Suggest, "Heat map", "Shows each cell's most telling edit. Click one to make it"),
        (Tool::Lock, "Lock cells", "No edit is tried in a locked cell"),
    ];
    let tiles =
        legend.paintable().map(|(tile, kind)| (Tool::Paint(Brush::Tile(tile)), &*kind.name, "The right button erases"));
    let pieces = (0..).zip(&legend.pieces).map(|(at, kind)| {
        let is_chain = kind.form == tinker_engine::game::grid::Form::Chain;
        (Tool::Paint(Brush::Piece(at)), &*kind.name, if is_chain { "Drag from its tail to its head" } else { "" })
    });
    for (option, name, tip) in helpers.into_iter().filter(|_| sweeps).chain(tiles).chain(pieces) {
        let (response, palette, name) =
            (ui.allocate_response(vec2(SWATCH, SWATCH), Sense::click()), theme::of(ui), widgets::sentence(name));
        response
            .widget_info(|| WidgetInfo::selected(Role::RadioButton, true, *tool == option, format!("Tool: {name}")));
        let (is_marked, face) = (*tool == option || response.has_focus(), response.rect.shrink(4.0));
        let edge = if is_marked {
            (2.0, palette.accent)
        } else {
            (1.0, if response.hovered() { palette.weak } else { palette.line })
        };
        ui.painter().rect(response.rect, 4, palette.card, edge, StrokeKind::Inside);
        if let Tool::Paint(brush) = option {
            let mut sample = Level::empty(1, 1);
            match brush {
                Brush::Tile(tile) => sample.tiles[0] = tile,
                Brush::Piece(kind) => sample.pieces.push(Piece { kind, cells: vec![Cell::new(0, 0)] }),
            }
            paint::frame(ui, face, Some(&Painter::new(legend).still(&sample)));
        } else {
            let glyph = if option == Tool::Lock { icons::LOCK_SIMPLE } else { icons::SPARKLE };
            ui.painter().text(face.center(), Align2::CENTER_CENTER, glyph, FontId::proportional(17.0), palette.text);
        }
        if response.on_hover_text(format!("{name}\n{tip}").trim_end()).clicked() {
            *tool = option;
        }
    }
}

/// The side to change, and whether it grows.
pub fn size(ui: &mut Ui, level: &Level) -> Option<(Way, bool)> {
    let button = ui.button(format!("{} × {}  {}", level.width, level.height, icons::CARET_DOWN));
    let (button, mut change) = (button.accessible_name("Resize").on_hover_text("Resize"), None);
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        Grid::new("sides").show(ui, |ui| {
            for (way, side) in Way::ALL.into_iter().zip(["Left", "Right", "Top", "Bottom"]) {
                ui.label(side);
                for (grows, glyph, verb) in [(false, icons::MINUS, "Shrink"), (true, icons::PLUS, "Grow")] {
                    if ui.add(Button::new(glyph)).accessible_name(format!("{verb}: {side}")).clicked() {
                        change = Some((way, grows));
                    }
                }
                ui.end_row();
            }
        });
    });
    change
}
