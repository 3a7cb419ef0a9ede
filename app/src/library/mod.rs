//! The bundled projects, and the folder where the user's copies of them live.

mod refresh;
mod trust;

use std::path::{Path, PathBuf};

use rust_embed::Embed;
use tinker_engine::external::Program;
use tinker_engine::files::{Existing, Files, read_text, write_secret, write_whole};
use tinker_engine::model::Server;
use tinker_engine::project::{Heading, MANIFEST, Project};
use tinker_engine::{Problem, Result};

#[derive(Embed)]
#[folder = "../projects"]
#[exclude = "*/.tinker/*"]
#[exclude = "*/tinker-feedback/*"]
struct Bundled;

/// What `tinker new` starts from.
#[derive(Embed)]
#[folder = "../assets/starter"]
#[exclude = ".tinker/*"]
#[exclude = "tinker-feedback/*"]
struct Starter;

#[derive(Embed)]
#[folder = "../assets/covers"]
struct Covers;

/// The bundled project to show first.
const FIRST: &str = "breakout";
const RECENT: &str = "recent.json";
const SERVER: &str = "model.json";
const MAX_RECENT: usize = 10;

/// Where Tinker keeps the user's things.
#[derive(Clone, Debug)]
pub struct Library {
    pub folder: PathBuf,
}

impl Library {
    /// The one in the user's data folder.
    pub fn of_user() -> Result<Self> {
        let folders = directories::ProjectDirs::from("", "", "tinker")
            .ok_or_else(|| Problem::new("there is no home folder").help("set HOME"))?;
        Ok(Self { folder: folders.data_dir().to_owned() })
    }

    pub fn copy_of(&self, name: &str) -> PathBuf {
        self.folder.join("projects").join(name)
    }

    /// The folder that `project` names. A bundled project is copied here on first use.
    pub fn find(&self, project: &str) -> Result<PathBuf> {
        let path = Path::new(project);
        match bundled_name(project) {
            Ok(name) if !path.join(MANIFEST).exists() && Program::detect(path).is_none() => self.install(&name),
            _ if path.exists() => Ok(path.to_owned()),
            _ => Err(Problem::new(format!("`{project}` is neither a folder nor a bundled project"))
                .suggest(project, bundled_names())),
        }
    }

    /// The user's copy of a bundled project, which is made if it is missing. Unedited files are brought up to date.
    pub fn install(&self, name: &str) -> Result<PathBuf> {
        let folder = self.copy_of(name);
        if !folder.join(MANIFEST).exists() {
            write_files(&folder, bundled_files(name))?;
        }
        // The copy still opens where nothing can be written, and the next use tries again.
        let _ = self.refresh_copy(name);
        Ok(folder)
    }

    /// The user's own projects that still exist, most recently opened first.
    pub fn recent(&self) -> Vec<PathBuf> {
        let listed: Vec<PathBuf> = self.read_json(RECENT);
        listed.into_iter().filter(|folder| folder.join(MANIFEST).is_file()).collect()
    }

    /// The default if `file_name` is missing or does not parse.
    fn read_json<T: serde::de::DeserializeOwned + Default>(&self, file_name: &str) -> T {
        let bytes = std::fs::read(self.folder.join(file_name)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn remember(&self, folder: &Path) -> Result<()> {
        if self.copy_of("").canonicalize().is_ok_and(|copies| folder.starts_with(copies)) {
            return Ok(());
        }
        let others = self.recent().into_iter().filter(|known| known != folder);
        let recent: Vec<String> = [folder.to_owned()]
            .into_iter()
            .chain(others)
            .take(MAX_RECENT)
            .map(|path| path.to_string_lossy().into_owned())
            .collect();
        write_whole(&self.folder.join(RECENT), serde_json::json!(recent).to_string().as_bytes(), Existing::Replace)
    }

    /// The user's copy of a bundled project if there is one, and otherwise the original, with nothing written.
    pub fn bundled(&self, name: &str) -> Files {
        Files::read(&self.copy_of(name)).ok().filter(|files| files.get(MANIFEST).is_ok()).unwrap_or_else(|| {
            let texts = bundled_files(name).into_iter().filter(|(path, _)| Files::holds(Path::new(path)));
            texts.fold(Files::default(), |files, (path, bytes)| files.with(&path, &String::from_utf8_lossy(&bytes)))
        })
    }

    /// The language model that the user has saved. Its address is empty if there is none.
    pub fn server(&self) -> Result<Server> {
        let path = self.folder.join(SERVER);
        // serde's own message could quote the key.
        let unreadable = |error: serde_json::Error| {
            Problem::io("read", &path, &format!("line {} is not as Tinker wrote it", error.line()))
                .help("delete it, or save the model's settings again in the window")
        };
        if path.exists() { serde_json::from_str(&read_text(&path)?).map_err(unreadable) } else { Ok(Server::default()) }
    }

    pub fn set_server(&self, server: &Server) -> Result<()> {
        write_secret(&self.folder.join(SERVER), format!("{:#}", serde_json::json!(server)).as_bytes())
    }

    /// It starts a program only if the user has trusted it.
    pub fn load(&self, path: &Path) -> Result<Project> {
        let program = heading(path).ok().and_then(|heading| heading.program);
        Project::load_trusting(path, program.filter(|program| self.trusts(path, program)))
    }
}

pub fn heading(path: &Path) -> Result<Heading> {
    let folder = Project::folder_of(path)?;
    Heading::read(&folder, &read_text(&folder.join(MANIFEST))?)
}

/// The picture of a bundled game that cannot be drawn without starting a program, as a PNG file.
pub fn cover(name: &str) -> Option<Vec<u8>> {
    Some(Covers::get(&format!("{name}.png"))?.data.into_owned())
}

pub fn bundled_names() -> Vec<String> {
    let mut names: Vec<String> = Bundled::iter()
        .filter_map(|path| Some(path.strip_suffix(MANIFEST)?.trim_end_matches('/').to_owned()))
        .collect();
    names.sort_by_key(|name| (name != FIRST, Covers::get(&format!("{name}.png")).is_some(), name.clone()));
    names
}

fn bundled_name(name: &str) -> Result<String> {
    let names = bundled_names();
    names
        .iter()
        .find(|known| known.eq_ignore_ascii_case(name))
        .cloned()
        .ok_or_else(|| Problem::unknown("bundled project", name, names))
}

fn embedded<E: Embed>(prefix: &str) -> Vec<(String, Vec<u8>)> {
    E::iter()
        .filter_map(|path| Some((path.strip_prefix(prefix)?.to_owned(), E::get(&path)?.data.into_owned())))
        .collect()
}

fn bundled_files(name: &str) -> Vec<(String, Vec<u8>)> {
    embedded::<Bundled>(&format!("{name}/"))
}

/// Starts a project in a folder that is new or empty, as a copy of a bundled one or of the starter game.
pub fn create(folder: &Path, from: Option<&str>) -> Result<()> {
    let files =
        from.map_or_else(|| Ok(embedded::<Starter>("")), |name| bundled_name(name).map(|name| bundled_files(&name)))?;
    let visible = |entry: std::io::Result<std::fs::DirEntry>| {
        entry.is_ok_and(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
    };
    if folder.is_file() || folder.read_dir().is_ok_and(|mut entries| entries.any(visible)) {
        return Err(Problem::new(format!("{} is not an empty folder", folder.display())).help("choose a new name"));
    }
    write_files(folder, files)
}

/// The manifest goes last, so that a copy that was cut short is finished the next time. No file is replaced.
fn write_files(folder: &Path, mut files: Vec<(String, Vec<u8>)>) -> Result<()> {
    files.sort_by_key(|(path, _)| path == MANIFEST);
    for (path, bytes) in files {
        let path = folder.join(path);
        write_whole(&path, &bytes, Existing::Keep)
            .or_else(|problem| if path.exists() { Ok(()) } else { Err(problem) })?;
    }
    Ok(())
}
