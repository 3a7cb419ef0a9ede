//! Every colour and typeface of the window, named by purpose.

use eframe::egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Margin, Stroke, Style, TextStyle, Theme, Ui, vec2,
};

pub struct Palette {
    /// Behind the game and the gallery.
    pub stage: Color32,
    pub panel: Color32,
    pub card: Color32,
    /// Text fields, code and plots.
    pub well: Color32,
    pub control: Color32,
    pub hover: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub bad: Color32,
    /// For telling a few things apart: keywords, functions, numbers and strings, or hooks on the timeline.
    pub series: [Color32; 4],
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

const DARK: Palette = Palette {
    stage: hex(0x16181e),
    panel: hex(0x1d2028),
    card: hex(0x242832),
    well: hex(0x13151a),
    control: hex(0x2f3442),
    hover: hex(0x3c4254),
    line: hex(0x313644),
    text: hex(0xe6e8f0),
    weak: hex(0x9aa1b2),
    accent: hex(0x7c9cff),
    on_accent: hex(0x0e1220),
    good: hex(0x5fd39a),
    warning: hex(0xf0b954),
    bad: hex(0xff7b85),
    series: [hex(0xc79bff), hex(0x6cc4ff), hex(0xffb074), hex(0x92d98b)],
};

const LIGHT: Palette = Palette {
    stage: hex(0xeceef3),
    panel: hex(0xf8f9fb),
    card: hex(0xffffff),
    well: hex(0xffffff),
    control: hex(0xe1e4ec),
    hover: hex(0xd2d7e3),
    line: hex(0xd5d9e3),
    text: hex(0x1b1f2a),
    weak: hex(0x5b6272),
    accent: hex(0x3558d6),
    on_accent: hex(0xffffff),
    good: hex(0x12784a),
    warning: hex(0x955c00),
    bad: hex(0xc22938),
    series: [hex(0x8239c9), hex(0x0a68b0), hex(0xb04e00), hex(0x2c7a25)],
};

/// Laid over a game, under a message.
pub const SCRIM: Color32 = Color32::from_black_alpha(170);
pub const ON_SCRIM: Color32 = Color32::WHITE;
/// Over a level: its grid, and the badges of its heat map, from faint to strong.
pub const GRID: Color32 = Color32::from_black_alpha(22);
pub const GAIN: [Color32; 2] = [hex(0x3f9d6f), hex(0x00632f)];
pub const LOSS: [Color32; 2] = [hex(0x7f8aa8), hex(0x3a4570)];
/// Where only an ability gets to, and where the other player does.
pub const REACH: [Color32; 2] = [hex(0x4be08f), hex(0x9db4ff)];
pub const ROUTE: Color32 = hex(0xffe08a);
pub const DEAD_END: Color32 = hex(0xc93a48);
pub const UNKNOWN: Color32 = hex(0xb07400);
pub const UNTINTED: Color32 = Color32::WHITE;
pub const RADIUS: u8 = 6;
/// Makes a text field as tall as a button.
pub const FIELD_MARGIN: Margin = Margin::symmetric(6, 4);

pub fn of(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn toggle(ctx: &Context) {
    ctx.set_theme(if ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark });
}

pub fn install(ctx: &Context) {
    let mut fonts = FontDefinitions::default();
    let faces: [(&str, &[u8]); 3] = [
        ("regular", tinker_engine::FONT),
        ("bold", include_bytes!("../../../assets/fonts/Inter-SemiBold.otf")),
        ("icons", include_bytes!("../../../assets/fonts/Phosphor.ttf")),
    ];
    fonts.font_data.extend(faces.map(|(name, bytes)| (name.to_owned(), FontData::from_static(bytes).into())));
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, face) in [(FontFamily::Proportional, "regular"), (bold(0.0).family, "bold")] {
        fonts.families.insert(family, [vec![face.to_owned(), "icons".to_owned()], fallbacks.clone()].concat());
    }
    fonts.families.entry(FontFamily::Monospace).or_default().insert(1, "icons".to_owned());
    ctx.set_fonts(fonts);
    ctx.style_mut_of(Theme::Dark, |style| dress(style, &DARK));
    ctx.style_mut_of(Theme::Light, |style| dress(style, &LIGHT));
}

fn dress(style: &mut Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
        (TextStyle::Heading, FontId::proportional(17.0)),
    ]);
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
        (vec2(6.0, 6.0), vec2(8.0, 4.0), vec2(24.0, 24.0));
    (spacing.indent, spacing.combo_height, spacing.tooltip_width, spacing.combo_width) = (14.0, 360.0, 320.0, 60.0);
    style.interaction.selectable_labels = false;

    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.faint_bg_color) = (palette.panel, palette.panel, palette.card);
    (visuals.extreme_bg_color, visuals.weak_text_color, visuals.hyperlink_color) =
        (palette.well, Some(palette.weak), palette.accent);
    (visuals.warn_fg_color, visuals.error_fg_color) = (palette.warning, palette.bad);
    (visuals.window_stroke, visuals.window_corner_radius) = (Stroke::new(1.0, palette.line), 10.into());
    visuals.selection.bg_fill = palette.panel.lerp_to_gamma(palette.accent, 0.35);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    // A blinking cursor would keep the window drawing.
    (visuals.text_cursor.blink, visuals.indent_has_left_vline, visuals.slider_trailing_fill) = (false, false, true);
    let widgets = &mut visuals.widgets;
    for (widget, fill, edge) in [
        (&mut widgets.noninteractive, palette.panel, palette.line),
        (&mut widgets.inactive, palette.control, palette.control),
        (&mut widgets.hovered, palette.hover, palette.hover),
        (&mut widgets.open, palette.hover, palette.hover),
        (&mut widgets.active, palette.hover, palette.accent),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, Stroke::new(1.0, edge));
        (widget.fg_stroke, widget.corner_radius, widget.expansion) = (Stroke::new(1.2, palette.text), 4.into(), 0.0);
    }
}
