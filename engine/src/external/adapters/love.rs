//! LÖVE 11.

use std::path::{Path, PathBuf};

use super::{
    ADAPTER_DIRECTORY, AdapterFiles, EngineAdapter, LaunchCommand, Setup, WorkerMode, find_engine, include_adapter,
    list_quoted_words,
};
use crate::{Problem, Result};

/// The keys other than single letters and digits that games are played with.
const NAMED_KEYS: &str = "left right up down space return kpenter lshift rshift lctrl rctrl lalt tab backspace";

pub(super) struct LoveAdapter;

impl EngineAdapter for LoveAdapter {
    fn detect_project(&self, directory: &Path) -> bool {
        directory.join("main.lua").is_file()
    }

    fn find_executable(&self, _mode: WorkerMode, _directory: &Path) -> Result<PathBuf> {
        find_engine("love", "TINKER_LOVE", "LÖVE 11")
    }

    fn get_files(&self) -> AdapterFiles {
        include_adapter!("love":
            "assets.lua", "audio.lua", "clock.lua", "conf.lua", "connection.lua", "draws.lua", "events.lua",
            "fields.lua", "file_locals.lua", "hooks.lua", "input.lua", "json.lua", "kinds.lua", "live.lua", "main.lua",
            "main_loop.lua", "mechanics.lua", "mirror.lua", "nudges.lua", "ordering.lua", "paths.lua", "players.lua",
            "playout.lua", "reflection.lua", "rendering.lua", "sampler.lua", "sandbox.lua", "saves.lua", "session.lua",
            "window.lua",
        )
    }

    /// The adapter's entry files replace the game's, which it runs itself.
    fn stage_files(&self, game_directory: &Path, _scratch_directory: &Path) -> Result<()> {
        let adapter_directory = game_directory.join(ADAPTER_DIRECTORY);
        let swap_file = |name: &str| {
            if game_directory.join(name).is_file() {
                std::fs::rename(game_directory.join(name), adapter_directory.join(format!("game_{name}")))?;
            }
            std::fs::rename(adapter_directory.join(name), game_directory.join(name))
        };
        ["main.lua", "conf.lua"]
            .into_iter()
            .try_for_each(swap_file)
            .map_err(|error| Problem::io("write to", game_directory, &error))
    }

    fn build_command(&self, mode: WorkerMode, _setup: &Setup, directory: &Path) -> Result<LaunchCommand> {
        let variables = match mode {
            WorkerMode::Live => vec![],
            WorkerMode::Search | WorkerMode::Replay => {
                vec![("SDL_VIDEODRIVER", "offscreen".into()), ("ALSOFT_DRIVERS", "null".into())]
            }
        };
        let program = self.find_executable(mode, directory)?;
        Ok(LaunchCommand { program, arguments: vec![".".into()], variables, sees_user_files: false })
    }

    /// `love/IDENTITY`
    fn get_save_depth(&self) -> usize {
        2
    }

    fn get_source_extension(&self) -> &'static str {
        ".lua"
    }

    fn list_candidate_keys(&self, source: &str, reported: &[String]) -> Vec<String> {
        let is_key = |word: &&str| {
            NAMED_KEYS.split(' ').any(|key| key == *word)
                || word.len() == 1 && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        };
        // Input libraries write keys as `key:space` or `sc:a`.
        let named = list_quoted_words(source).map(|word| word.rsplit(':').next().unwrap_or(word)).filter(is_key);
        let uses_mouse = ["mousepressed", "mousereleased", "mouse.isDown", "mouse1", "mouse:1"]
            .iter()
            .any(|name| source.contains(name));
        let buttons = ["mouse1", "mouse2"].into_iter().filter(|_| uses_mouse);
        // A game may name its keys only as table fields, or accept any key.
        let usual = ["left", "right", "up", "down", "space", "return"];
        reported.iter().map(String::as_str).chain(usual).chain(buttons).chain(named).map(String::from).collect()
    }
}
