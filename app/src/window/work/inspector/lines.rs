//! A mechanic's code with handles: numbers to drag, and lines to switch off, lock or rein in.

use crate::window::task::Task;
use eframe::egui::{
    Align, Button, Checkbox, DragValue, Frame, Label, Layout, RichText, Sense, Shape, StrokeKind, TextStyle, Ui,
    UiBuilder, WidgetInfo, accesskit::Role, vec2,
};
use tinker_engine::Result;
use tinker_engine::mechanic::{Draft, Tweak};
use tinker_engine::record::{Contribution, signed};

use crate::window::code::{self, Token};
use crate::window::work::{Intent, Scene};
use crate::window::{icons, theme};

const GUTTER: f32 = 20.0;
const INDENT: f32 = 10.0;

#[derive(Default)]
pub struct Lines {
    /// The line that the buttons act on. Until one is clicked, it is the first that does something.
    line: Option<usize>,
    /// The number that the curve is about.
    pub constant: usize,
    /// Whether the drag in progress has changed the draft yet.
    dragging: bool,
    /// Gives the draft that a tweak was asked for, and the form of it that keeps the idea working.
    tweaking: Task<Result<(Draft, Option<Draft>)>>,
}

impl Lines {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, draft: &Draft, contributions: &[Contribution]) {
        let (palette, lines) = (theme::of(ui), draft.mechanic.lines());
        let current = self
            .line
            .filter(|line| *line < lines.len())
            .or_else(|| lines.iter().position(|line| line.stmt.is_action()));
        self.dragging &= ui.ctx().dragged_id().is_some();
        Frame::NONE.fill(palette.well).stroke((1.0, palette.line)).corner_radius(theme::RADIUS).inner_margin(5).show(
            ui,
            |ui| {
                let spacing = ui.spacing_mut();
                (spacing.item_spacing, spacing.interact_size, spacing.button_padding) =
                    (vec2(0.0, 1.0), vec2(16.0, 18.0), vec2(3.0, 0.0));
                ui.style_mut().drag_value_text_style = TextStyle::Monospace;
                for (at, (text, line)) in
                    draft.mechanic.listing().into_iter().enumerate().filter(|(_, (text, _))| !text.is_empty())
                {
                    let backdrop = ui.painter().add(Shape::Noop);
                    let adds = contributions
                        .iter()
                        .find(|part| Some(part.line) == line && lines.len() > 1)
                        .map(|part| part.gain);
                    let row = ui.scope_builder(
                        UiBuilder::new().id_salt(at).sense(if line.is_some() {
                            Sense::click()
                        } else {
                            Sense::hover()
                        }),
                        |ui| self.row(ui, scene, draft, (&text, line), adds),
                    );
                    if line.is_some() && line == current && lines.len() > 1 {
                        ui.painter().set(
                            backdrop,
                            Shape::rect_filled(row.response.rect, 3, palette.accent.gamma_multiply(0.16)),
                        );
                    }
                    row.response.widget_info(|| WidgetInfo::labeled(Role::Row, true, text.trim()));
                    self.line = line.filter(|_| row.response.clicked()).or(self.line);
                    if row.response.has_focus() {
                        ui.painter().rect_stroke(row.response.rect, 3, (1.0, palette.accent), StrokeKind::Inside);
                    }
                }
            },
        );
        let Some(current) = current else { return };
        let (project, locked) = (&scene.study.project, lines[current].locked);
        match self.tweaking.take() {
            // The designer may have changed the code meanwhile.
            Some(Ok((original, Some(tweaked)))) if original == *draft => {
                let known = draft.mechanic.constants();
                let is_new =
                    |(at, (_, value)): (usize, &(usize, f64))| known.get(at).is_none_or(|(_, old)| old != value);
                // The curve turns to the number that the tweak brought.
                self.constant = tweaked.mechanic.constants().iter().enumerate().position(is_new).unwrap_or(0);
                self.line = Some(current + tweaked.mechanic.lines().len() - lines.len());
                scene.ask(Intent::Revise(tweaked, false));
            }
            Some(Err(problem)) => scene.ask(Intent::Say(Err(problem))),
            _ => {}
        }
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 6.0);
            for tweak in Tweak::ALL {
                let forms = draft.list_tweaked(current, tweak, &project.scope);
                let button = ui.add_enabled(!forms.is_empty() && !self.tweaking.is_busy(), Button::new(tweak.label()));
                if button.on_hover_text(tweak.meaning()).clicked() {
                    let original = draft.clone();
                    self.tweaking = scene.study.task(ui.ctx(), move |bench, send| {
                        bench.choose_form(&original.playable(), forms).map(|form| send((original, form)))
                    });
                }
            }
            let lock = ui.add(Button::new(icons::LOCK_SIMPLE).selected(locked)).accessible_name("Lock");
            if lock.on_hover_text("Lock this line, so that \"More like this\" leaves it alone").clicked() {
                scene.ask(Intent::Revise(draft.with_lock(current, !locked), false));
            }
        });
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        draft: &Draft,
        (text, line): (&str, Option<usize>),
        adds: Option<f64>,
    ) {
        let (code, mut on) = (text.trim_start(), line.is_none_or(|line| !draft.off.contains(&line)));
        let constants = draft.mechanic.constants();
        let mut numbers = constants.iter().enumerate().filter(|(_, (owner, _))| Some(*owner) == line);
        ui.set_width(ui.available_width());
        ui.horizontal_top(|ui| {
            let left = ui.cursor().left();
            if let Some(line) = line {
                let switched = draft.switched(line, &scene.study.project.scope);
                let tick = ui
                    .add_enabled(switched.is_some(), Checkbox::without_text(&mut on))
                    .accessible_name(format!("Line {} on", line + 1));
                if tick.on_hover_text("Switch this line off or on").changed() {
                    switched.into_iter().for_each(|switched| scene.ask(Intent::Revise(switched, false)));
                }
            }
            let depth = (text.len() - code.len()) as f32 / 4.0;
            ui.add_space(if depth == 0.0 { 2.0 } else { left + GUTTER + INDENT * (depth - 1.0) - ui.cursor().left() });
            let room = vec2(ui.available_width() - if adds.is_some() { 36.0 } else { 0.0 }, 18.0);
            ui.allocate_ui_with_layout(room, Layout::left_to_right(Align::Center).with_main_wrap(true), |ui| {
                ui.multiply_opacity(if on { 1.0 } else { 0.35 });
                let mut shown = 0;
                for (_, range) in code::tokens(code).into_iter().filter(|(token, _)| *token == Token::Decimal) {
                    let Some((which, (_, value))) = numbers.next() else { break };
                    ui.add(Label::new(code::highlight(ui, &code[shown..range.start], None)));
                    self.number(ui, scene, draft, which, *value);
                    shown = range.end;
                }
                ui.add(Label::new(code::highlight(ui, &code[shown..], None)));
            });
            if let Some(gain) = adds {
                let text = RichText::new(signed(gain)).small().weak();
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                    ui.add_space(3.0);
                    ui.label(text).on_hover_text("The gain that is lost without this line")
                });
            }
        });
    }

    fn number(&mut self, ui: &mut Ui, scene: &Scene, draft: &Draft, which: usize, mut value: f64) {
        let speed = 10_f64.powf(value.abs().max(0.1).log10().floor()) / 200.0;
        let field = DragValue::new(&mut value)
            .speed(speed)
            .range(-1e9..=1e9)
            .clamp_existing_to_range(false)
            .update_while_editing(false);
        ui.visuals_mut().override_text_color = Some(theme::of(ui).series[2]);
        let response = ui
            .add(field.custom_formatter(|value, _| format!("{value:?}")))
            .accessible_name(format!("Number {}", which + 1));
        ui.visuals_mut().override_text_color = None;
        self.constant = if response.gained_focus() { which } else { self.constant };
        if response.clicked() || response.dragged() {
            (self.constant, self.line) = (which, Some(draft.mechanic.constants()[which].0));
        }
        if response.changed() && value.is_finite() {
            let continued = std::mem::replace(&mut self.dragging, response.dragged());
            scene.ask(Intent::Revise(draft.with_constant(which, value), continued));
        }
        if !response.dragged() {
            response.on_hover_text("Drag, or click to type");
        }
    }
}
