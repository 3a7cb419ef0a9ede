//! Characters of the Phosphor icon font.

pub const ARROWS_CLOCKWISE: &str = "\u{E094}";
pub const ARROWS_OUT: &str = "\u{E0A2}";
pub const ARROW_U_UP_LEFT: &str = "\u{E08A}";
pub const ARROW_U_UP_RIGHT: &str = "\u{E08C}";
pub const CARET_DOWN: &str = "\u{E136}";
pub const CARET_LEFT: &str = "\u{E138}";
pub const CARET_LINE_LEFT: &str = "\u{E132}";
pub const CARET_LINE_RIGHT: &str = "\u{E130}";
pub const CARET_RIGHT: &str = "\u{E13A}";
pub const CHAT: &str = "\u{E16E}";
pub const CHECK: &str = "\u{E182}";
pub const CIRCLE_HALF: &str = "\u{E18C}";
pub const CROSSHAIR: &str = "\u{E1D6}";
pub const CLIPBOARD_TEXT: &str = "\u{E198}";
pub const CLOCK_COUNTER_CLOCKWISE: &str = "\u{E1A0}";
pub const COPY: &str = "\u{E1CA}";
pub const EXPORT: &str = "\u{EAF0}";
pub const FILE_PLUS: &str = "\u{E236}";
pub const FLOPPY_DISK: &str = "\u{E248}";
pub const FOLDER_OPEN: &str = "\u{E256}";
pub const GAME_CONTROLLER: &str = "\u{E26E}";
pub const GIT_BRANCH: &str = "\u{E278}";
pub const HOUSE: &str = "\u{E2C2}";
pub const INTERSECT: &str = "\u{E2D2}";
pub const LIGHTBULB: &str = "\u{E2DC}";
pub const LIST: &str = "\u{E2F0}";
pub const LOCK_SIMPLE: &str = "\u{E308}";
pub const MAGNIFYING_GLASS: &str = "\u{E30C}";
pub const MINUS: &str = "\u{E32A}";
pub const PAUSE: &str = "\u{E39E}";
pub const PENCIL_SIMPLE: &str = "\u{E3B4}";
pub const PLANT: &str = "\u{EBAE}";
pub const PLAY: &str = "\u{E3D0}";
pub const PLUG: &str = "\u{E946}";
pub const PLUS: &str = "\u{E3D4}";
pub const PROHIBIT: &str = "\u{E3DE}";
pub const PUSH_PIN: &str = "\u{E3E2}";
pub const RECORD: &str = "\u{E3EE}";
pub const SHIELD_CHECK: &str = "\u{E40C}";
pub const SPARKLE: &str = "\u{E6A2}";
pub const STAR: &str = "\u{E46A}";
pub const STOP: &str = "\u{E46C}";
pub const THUMBS_DOWN: &str = "\u{E48C}";
pub const THUMBS_UP: &str = "\u{E48E}";
pub const WARNING: &str = "\u{E4E0}";
pub const X: &str = "\u{E4F6}";

/// In the order of the engine's names for them.
pub const OF_BEHAVIOURS: [&str; tinker_engine::propose::prompts::ICONS.len()] = [
    "\u{E242}", "\u{E5AA}", "\u{E2DE}", "\u{E210}", "\u{E5D2}", "\u{E916}", "\u{E2A8}", "\u{E40A}", STAR, "\u{E330}",
    "\u{E472}", "\u{E2DA}", "\u{E7AE}", "\u{E88C}", "\u{E9FA}", "\u{EE0A}", "\u{E62A}", "\u{E1AA}",
];
