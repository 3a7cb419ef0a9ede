//! Everything that has a button, a menu item and perhaps a shortcut.

use eframe::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::{icons, widgets};

struct About {
    icon: &'static str,
    label: &'static str,
    tip: &'static str,
    keys: Option<(Modifiers, Key)>,
}

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const BARE: Modifiers = Modifiers::NONE;

macro_rules! commands {
    ($($name:ident: $icon:ident, $label:literal, $keys:expr, $tip:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Command { $($name),* }

        impl Command {
            pub const ALL: &[Command] = &[$(Command::$name),*];

            fn about(self) -> About {
                match self { $(Command::$name => About { icon: icons::$icon, label: $label, tip: $tip, keys: $keys }),* }
            }
        }
    };
}

commands! {
    Run: PLAY, "Run", Some((CTRL, Key::R)), "Invent changes, and playtest them";
    Pause: PAUSE, "Pause", Some((CTRL, Key::P)), "Hold the search, or let it go on";
    Stop: STOP, "Stop", Some((CTRL, Key::Period)), "End the search. History can resume it";
    Rescore: ARROWS_CLOCKWISE, "Re-score", None, "Play the stale ideas again, in the game as it is now";
    Playback: PLAY, "Play or pause the replay", Some((BARE, Key::Space)), "";
    StepBack: CARET_LINE_LEFT, "Step back", Some((BARE, Key::Comma)), "One tick earlier";
    StepOn: CARET_LINE_RIGHT, "Step on", Some((BARE, Key::Period)), "One tick later";
    Divergence: GIT_BRANCH, "First difference", Some((BARE, Key::D)), "Jump to where the two games part";
    Enlarge: ARROWS_OUT, "Enlarge the game", Some((BARE, Key::F)), "Hide or show the other panels";
    PlayIt: GAME_CONTROLLER, "Play it", Some((BARE, Key::G)), "Take the keyboard and try it yourself";
    Endless: GAME_CONTROLLER, "Run endlessly", Some((BARE, Key::I)), "Play at this pace, with each sprint made and proven ahead of you";
    Stage: CHAT, "Play and ask", Some((BARE, Key::L)), "Play the game, and have a language model add to it as you go";
    LastPlay: CLOCK_COUNTER_CLOCKWISE, "Watch the last play", None, "With the behaviours that were asked for. It needs no model";
    Record: RECORD, "Record a flashtest", None, "Play the experiment's scene, and keep your inputs as a player";
    Previous: CARET_LEFT, "Previous idea", Some((BARE, Key::ArrowLeft)), "";
    Next: CARET_RIGHT, "Next idea", Some((BARE, Key::ArrowRight)), "";
    Pin: PUSH_PIN, "Pin", Some((BARE, Key::P)), "Keep this idea at the front of the gallery";
    Accept: THUMBS_UP, "Accept", Some((BARE, Key::A)), "Search will propose more of its kind";
    Reject: THUMBS_DOWN, "Reject", Some((BARE, Key::R)), "Search will never propose it again, and less of its kind";
    MoreLikeThis: SPARKLE, "More like this", Some((BARE, Key::M)), "Find ideas of the same strength and shape, leaving its locked lines alone";
    Tame: SHIELD_CHECK, "Tame", Some((BARE, Key::T)), "Find the nearest healthy forms of this mechanic";
    TooStrong: MINUS, "Too strong", None, "Find gentler forms of it, and aim lower from now on";
    TooWeak: PLUS, "Too weak", None, "Find stronger forms of it, and aim higher from now on";
    NeverThis: PROHIBIT, "Never this", Some((BARE, Key::N)), "Hide and never propose mechanics that change the same things";
    Combine: INTERSECT, "Combine", Some((BARE, Key::C)), "Add another idea's lines to this one";
    BuildEnemies: LOCK_SIMPLE, "Build enemies", None, "Make enemies that can be beaten only with this move";
    EditCode: PENCIL_SIMPLE, "Edit code", Some((BARE, Key::E)), "Switch between typing and dragging";
    WriteOwn: PLANT, "Write my own", Some((CTRL, Key::N)), "Start a mechanic from nothing. \"More like this\" then searches from it";
    Ask: CHAT, "Ask in words", Some((CTRL, Key::K)), "Have a language model write a mechanic";
    EditLevel: PENCIL_SIMPLE, "Edit or watch", Some((BARE, Key::V)), "Switch between the level and its replays";
    BestEdit: SPARKLE, "Best edit", Some((BARE, Key::B)), "Make the edit that gains the most";
    Adopt: PENCIL_SIMPLE, "Open in the editor", Some((BARE, Key::O)), "Go on from this level";
    Save: FLOPPY_DISK, "Save level", Some((CTRL, Key::S)), "Write the level to its file";
    Export: EXPORT, "Export", Some((CTRL, Key::E)), "As code or a level, a picture or a report";
    Redo: ARROW_U_UP_RIGHT, "Redo", Some((CTRL_SHIFT, Key::Z)), "";
    Undo: ARROW_U_UP_LEFT, "Undo", Some((CTRL, Key::Z)), "Take back a change to the code, the level, the objective, the scope or a mark";
    History: CLOCK_COUNTER_CLOCKWISE, "History", Some((CTRL, Key::H)), "Reopen or resume an earlier run";
    Survey: CLIPBOARD_TEXT, "Survey", Some((CTRL, Key::U)), "Have people rate ideas, and see the results";
    Model: PLUG, "Model", Some((CTRL, Key::L)), "Choose the language model to ask";
    CopyFolder: FOLDER_OPEN, "Copy the project's path", None, "Open it in any editor. Saving a file reloads the game";
    Untrust: X, "Stop trusting this game", None, "Close the project. Tinker asks before it runs the game again";
    Guide: LIGHTBULB, "Guide", Some((BARE, Key::F1)), "Show or hide the first steps";
    Theme: CIRCLE_HALF, "Dark or light", Some((CTRL, Key::T)), "";
    Projects: HOUSE, "Projects", Some((CTRL, Key::O)), "Open another project";
}

impl Command {
    pub fn label(self) -> &'static str {
        self.about().label
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        self.about().keys.map(|(modifiers, key)| KeyboardShortcut::new(modifiers, key))
    }

    /// The command whose keys were just pressed. A control that has the focus keeps the keys that it may need.
    pub(super) fn pressed(ctx: &Context, among: &[Self]) -> Option<Self> {
        let (focused, typing) = (ctx.memory(|memory| memory.focused().is_some()), ctx.text_edit_focused());
        let is_free = |keys: &KeyboardShortcut| match keys.logical_key {
            Key::Space | Key::ArrowLeft | Key::ArrowRight => !focused,
            Key::Z | Key::H | Key::U => !typing,
            _ => !typing || keys.modifiers.any(),
        };
        let pressed = |command: &Self| {
            command.shortcut().filter(is_free).is_some_and(|keys| ctx.input_mut(|input| input.consume_shortcut(&keys)))
        };
        among.iter().copied().find(pressed)
    }

    /// Icon and label.
    pub(super) fn text(self) -> String {
        format!("{}  {}", self.about().icon, self.label())
    }

    /// Gives any button this command's name and tooltip.
    pub(super) fn explain(self, response: Response) -> Response {
        let keys =
            self.shortcut().map(|keys| format!("  ({})", response.ctx.format_shortcut(&keys))).unwrap_or_default();
        let tip = format!("{}{keys}\n{}", self.label(), self.about().tip);
        response.accessible_name(self.label()).on_hover_text(tip.trim_end()).on_disabled_hover_text(tip.trim_end())
    }

    pub(super) fn button(self, ui: &mut Ui, on: bool) -> Response {
        self.explain(ui.add(Button::new(self.text()).selected(on)))
    }

    pub(super) fn primary_button(self, ui: &mut Ui) -> Response {
        self.explain(ui.add(widgets::primary(ui, &self.text())))
    }

    pub(super) fn icon_button(self, ui: &mut Ui, on: bool) -> Response {
        self.explain(ui.add(widgets::icon(self.about().icon).selected(on).frame_when_inactive(on)))
    }

    pub(super) fn menu_item(self, ui: &mut Ui) -> Response {
        let keys = self.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        ui.add(Button::new(self.text()).shortcut_text(keys))
    }
}
