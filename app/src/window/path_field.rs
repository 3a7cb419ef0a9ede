//! A path that can be typed or browsed for. Typing always works, even where the system has no file dialog.

use std::path::PathBuf;

use eframe::egui::{Key, TextEdit, Ui};

use super::task::Task;
use super::{icons, theme, widgets};

#[derive(Clone, Copy)]
pub enum Browse {
    Folder,
    Open,
    Save,
}

#[derive(Default)]
pub struct PathField {
    pub text: String,
    dialog: Task<Option<PathBuf>>,
}

impl PathField {
    pub fn new(path: PathBuf) -> Self {
        Self { text: path.to_string_lossy().into_owned(), dialog: Task::default() }
    }

    /// Without the quotes that file managers put round a copied path, and with `~` for the home folder.
    pub fn path(&self) -> PathBuf {
        let text = self.text.trim().trim_matches(['"', '\'']);
        let from_home = |rest| Some(std::env::home_dir()?.join(rest));
        text.strip_prefix("~/").and_then(from_home).unwrap_or_else(|| text.into())
    }

    /// True when Enter was pressed, or a folder to open was picked.
    pub fn show(&mut self, ui: &mut Ui, name: &str, browse: Browse, width: f32) -> bool {
        let field = TextEdit::singleline(&mut self.text)
            .hint_text(name.to_owned())
            .desired_width(width)
            .margin(theme::FIELD_MARGIN);
        let entered =
            ui.add(field).accessible_name(name).lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if widgets::icon_button(ui, icons::FOLDER_OPEN, "Browse").clicked() {
            let (path, dialog) = (self.path(), rfd::AsyncFileDialog::new().set_title(name));
            let dialog = path
                .parent()
                .filter(|folder| folder.is_dir())
                .into_iter()
                .fold(dialog, |dialog, folder| dialog.set_directory(folder));
            let picked: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match browse {
                Browse::Folder => Box::pin(dialog.pick_folder()),
                Browse::Open => Box::pin(dialog.pick_file()),
                Browse::Save => {
                    Box::pin(dialog.set_file_name(path.file_name().unwrap_or_default().to_string_lossy()).save_file())
                }
            };
            self.dialog = Task::once(ui.ctx(), || pollster::block_on(picked).map(|file| file.path().to_owned()));
        }
        let picked = self.dialog.take().flatten().map(|path| self.text = path.to_string_lossy().into_owned());
        entered || picked.is_some() && matches!(browse, Browse::Folder)
    }
}
