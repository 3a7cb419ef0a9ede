//! Godot 3.

use std::path::{Path, PathBuf};
use std::time::Duration;

use heck::ToTitleCase;
use regex_lite::Regex;
use serde::Deserialize;

use super::{
    ADAPTER_DIRECTORY, AdapterFiles, EngineAdapter, LaunchCommand, Setup, WorkerMode, find_engine, include_adapter,
    list_quoted_words,
};
use crate::external::process::Process;
use crate::{Problem, Result};

const PROJECT_FILE: &str = "project.godot";
/// Every project has these input actions, each with the prefix `ui_`. They count only if the game's code names them.
const BUILT_IN_ACTIONS: &str = "select cancel focus_next focus_prev left right up down page_up page_down home end";
const IMPORT_TIMEOUT: Duration = Duration::from_secs(600);
/// Exporting is the one way to make Godot 3 import a project's assets and then quit.
const IMPORT_PRESET: &str = "[preset.0]\nname=\"tinker\"\nplatform=\"Linux/X11\"\nrunnable=false\n\
    export_filter=\"scenes\"\nexport_files=PoolStringArray()\ninclude_filter=\"\"\nexclude_filter=\"\"\n\
    patch_list=PoolStringArray()\n[preset.0.options]\n";

pub(super) struct Godot3Adapter;

/// A row of the adapter's `rewrites.json`: a change to the game's scripts, for calls that cannot be intercepted.
#[derive(Deserialize)]
struct Rewrite {
    pattern: String,
    replacement: String,
}

impl EngineAdapter for Godot3Adapter {
    fn detect_project(&self, directory: &Path) -> bool {
        directory.join(PROJECT_FILE).is_file()
    }

    fn validate_project(&self, directory: &Path) -> Result<()> {
        let path = directory.join(PROJECT_FILE);
        let settings = std::fs::read(&path).map_err(|error| Problem::io("read", &path, &error))?;
        if String::from_utf8_lossy(&settings).contains("config_version=5") {
            return Err(Problem::new("this is a Godot 4 project, and Tinker's adapter is for Godot 3"));
        }
        Ok(())
    }

    fn find_executable(&self, mode: WorkerMode, _directory: &Path) -> Result<PathBuf> {
        match mode {
            WorkerMode::Search => find_engine("godot3-server", "TINKER_GODOT_SERVER", "Godot 3's headless build"),
            WorkerMode::Replay | WorkerMode::Live => find_engine("godot3", "TINKER_GODOT", "Godot 3"),
        }
    }

    fn get_files(&self) -> AdapterFiles {
        include_adapter!("godot3":
            "audio_playback.gd", "audio_player.gd", "audio_player_2d.gd", "audio_player_3d.gd", "autoload.gd",
            "clock.gd", "code_scanner.gd", "compiler.gd", "connection.gd", "desktop.gd",
            "fields.gd", "frame_capture.gd", "game_loader.gd", "hook_receiver.gd", "hooks.gd",
            "input_device.gd", "input_recorder.gd", "instance_counter.gd", "kinds.gd", "launcher.gd", "main.gd",
            "mechanics.gd", "member_tracker.gd", "node_index.gd", "nudges.gd", "object_inspector.gd",
            "override.cfg", "pad.gd", "path_runtime.gd", "playout.gd", "position_sampler.gd",
            "program_player.gd", "random_guard.gd", "reflection.gd", "resource_baseline.gd", "rewrites.json", "row_player.gd",
            "safe_path.gd", "screen_reader.gd", "seeds.gd", "session.gd", "session.tres",
            "signal_relay.gd", "snapshots.gd", "values.gd",
        )
    }

    fn stage_files(&self, game_directory: &Path, scratch_directory: &Path) -> Result<()> {
        let get_file = |name: &str| self.get_files().iter().find(|file| file.0 == name).map_or("", |file| file.1);
        let describe_failure = |error: std::io::Error| Problem::io("write to", game_directory, &error);
        let rewrites = compile_rewrites(get_file("rewrites.json"))?;
        let is_of_game = |entry: &walkdir::DirEntry| entry.file_name() != ADAPTER_DIRECTORY;
        let mut needs_import = false;
        for entry in walkdir::WalkDir::new(game_directory).into_iter().filter_entry(is_of_game).flatten() {
            let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
            needs_import |=
                ["import", "png", "jpg", "svg", "wav", "ogg", "mp3"].iter().any(|known| extension == *known);
            if extension == "gd" && entry.file_type().is_file() {
                let source = String::from_utf8_lossy_owned(std::fs::read(entry.path()).map_err(describe_failure)?);
                std::fs::write(entry.path(), rewrite_script(&source, &rewrites)).map_err(describe_failure)?;
            }
        }
        if needs_import {
            std::fs::write(game_directory.join("export_presets.cfg"), IMPORT_PRESET).map_err(describe_failure)?;
            let command = LaunchCommand {
                program: self.find_executable(WorkerMode::Search, game_directory)?,
                arguments: ["--path", ".", "--export-pack", "tinker", ".import/unused.pck"].map(String::from).into(),
                variables: vec![],
                sees_user_files: false,
            };
            if Process::start(&command, game_directory, scratch_directory)?.wait(IMPORT_TIMEOUT).is_none() {
                let seconds = IMPORT_TIMEOUT.as_secs();
                return Err(Problem::new(format!("Godot did not finish importing the game's files in {seconds} s")));
            }
        }
        let overrides = game_directory.join("override.cfg");
        let own_overrides = String::from_utf8_lossy_owned(std::fs::read(&overrides).unwrap_or_default());
        std::fs::write(overrides, format!("{own_overrides}\n{}", get_file("override.cfg"))).map_err(describe_failure)
    }

    fn build_command(&self, mode: WorkerMode, setup: &Setup, directory: &Path) -> Result<LaunchCommand> {
        let mode_arguments = match mode {
            WorkerMode::Search => "--audio-driver Dummy",
            WorkerMode::Replay => "--audio-driver Dummy --windowed --position -20000,-20000",
            WorkerMode::Live => "--windowed",
        };
        let arguments =
            format!("--path . --fixed-fps {} {mode_arguments} -s res://{ADAPTER_DIRECTORY}/main.gd", setup.tick_rate);
        Ok(LaunchCommand {
            program: self.find_executable(mode, directory)?,
            arguments: arguments.split_whitespace().map(String::from).collect(),
            variables: vec![],
            sees_user_files: false,
        })
    }

    fn needs_window(&self, mode: WorkerMode) -> bool {
        mode != WorkerMode::Search
    }

    /// Godot prints an error in a script, and goes on. 3.2 follows it with `At: res://FILE:LINE.`, and later versions
    /// with `at: FUNCTION (res://FILE:LINE)`.
    fn parse_log_errors(&self, log: &str) -> Vec<String> {
        // The last line may be half printed.
        let complete = log.rsplit_once('\n').map_or("", |(complete, _)| complete);
        let parse_error = |report: &str| {
            let mut lines = report.lines();
            let (message, origin) = (lines.next()?.trim(), lines.next()?.trim());
            let has_function_prefix = origin.starts_with("At:");
            let message = message.split_once(": ").filter(|_| has_function_prefix).map_or(message, |(_, rest)| rest);
            let location = origin.split_once("res://").map(|(_, location)| location.trim_end_matches(['.', ')']));
            Some(location.map_or_else(|| message.to_owned(), |location| format!("{location}: {message}")))
        };
        let errors: indexmap::IndexSet<String> =
            complete.split("SCRIPT ERROR: ").skip(1).filter_map(parse_error).collect();
        errors.into_iter().collect()
    }

    /// `godot/app_userdata/NAME`
    fn get_save_depth(&self) -> usize {
        3
    }

    fn get_arrow_prefix(&self) -> &'static str {
        "ui_"
    }

    /// Only with one physics step in each frame can a process be reset for another playout.
    fn read_tick_rate(&self, directory: &Path) -> Option<f64> {
        let settings = String::from_utf8_lossy_owned(std::fs::read(directory.join(PROJECT_FILE)).ok()?);
        let rate =
            settings.lines().find_map(|line| line.strip_prefix("common/physics_fps=")?.trim().parse::<u16>().ok())?;
        (20..=240).contains(&rate).then_some(rate.into())
    }

    fn get_source_extension(&self) -> &'static str {
        ".gd"
    }

    fn list_candidate_keys(&self, source: &str, reported: &[String]) -> Vec<String> {
        let named: Vec<&str> = list_quoted_words(source).collect();
        let is_used = |action: &&String| {
            !BUILT_IN_ACTIONS.split(' ').any(|name| action.strip_prefix("ui_") == Some(name))
                || named.contains(&&***action)
        };
        let words = || source.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let is_playable = |name: &&str| {
            name.len() == 1 || "LEFT RIGHT UP DOWN SPACE ENTER SHIFT CONTROL".split(' ').any(|key| key == *name)
        };
        let raw_keys = words().filter_map(|word| word.strip_prefix("KEY_")).filter(is_playable);
        let mouse_names = [
            "BUTTON_LEFT",
            "InputEventMouseButton",
            "InputEventScreenTouch",
            "is_mouse_button_pressed",
            "_input_event",
            "_gui_input",
        ];
        let mut keys: Vec<String> = reported.iter().filter(is_used).cloned().collect();
        keys.extend(raw_keys.map(|name| format!("key:{}", name.to_title_case())));
        if words().any(|word| mouse_names.contains(&word)) {
            keys.push("mouse1".into());
        }
        keys
    }
}

fn compile_rewrites(json: &str) -> Result<Vec<(Regex, String)>> {
    let describe_failure = |error: &dyn std::fmt::Display| Problem::new(format!("rewrites.json is invalid: {error}"));
    let rows: Vec<Rewrite> = serde_json::from_str(json).map_err(|error| describe_failure(&error))?;
    let compile =
        |row: Rewrite| Ok((Regex::new(&row.pattern).map_err(|error| describe_failure(&error))?, row.replacement));
    rows.into_iter().map(compile).collect()
}

/// `source` with the inside of each string and comment replaced by spaces, byte for byte.
fn blank_literals(source: &str) -> String {
    static LITERAL: std::sync::LazyLock<Option<Regex>> = std::sync::LazyLock::new(|| {
        Regex::new(r#"(?s)""".*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#[^\n]*"#).ok()
    });
    let blank = |found: &regex_lite::Captures| {
        let last_index = found[0].len() - 1;
        let is_kept =
            |index: usize, byte: u8| byte == b'\n' || (index == 0 || index == last_index) && b"\"'#".contains(&byte);
        found[0]
            .bytes()
            .enumerate()
            .map(|(index, byte)| if is_kept(index, byte) { char::from(byte) } else { ' ' })
            .collect::<String>()
    };
    LITERAL.as_ref().map_or_else(|| source.to_owned(), |literal| literal.replace_all(source, blank).into_owned())
}

/// Applies each of `rewrites` to the code of `source`, outside its strings and comments.
fn rewrite_script(source: &str, rewrites: &[(Regex, String)]) -> String {
    let mut text = source.to_owned();
    for (pattern, replacement) in rewrites {
        if !pattern.is_match(&text) {
            continue;
        }
        let (blanked, mut rewritten, mut end) = (blank_literals(&text), String::new(), 0);
        for captures in pattern.captures_iter(&blanked) {
            let get_group = |index: usize| captures.get(index).map_or(0..0, |group| group.range());
            let expand_group =
                |expanded: String, index| expanded.replace(&format!("${{{index}}}"), &text[get_group(index)]);
            rewritten += &text[end..get_group(0).start];
            rewritten += &(0..captures.len()).fold(replacement.clone(), expand_group);
            end = get_group(0).end;
        }
        text = rewritten + &text[end..];
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_of_both_log_formats_have_their_file_and_line() {
        let old = "SCRIPT ERROR: _process: Invalid get index 'x' (on base: 'Nil').\n   At: res://Main.gd:5.\n";
        let new = "SCRIPT ERROR: Invalid get index 'x' (on base: 'Nil').\n          at: _process (res://Main.gd:5)\n";
        for log in [old, new] {
            assert_eq!(
                Godot3Adapter.parse_log_errors(&log.repeat(2)),
                ["Main.gd:5: Invalid get index 'x' (on base: 'Nil')."]
            );
        }
    }

    #[test]
    fn rewrites_skip_strings_and_comments_and_keep_their_text_in_groups() {
        let rewrites = compile_rewrites(r#"[{"pattern": "open\\(([^)]*)\\)", "replacement": "skip(${1})"}]"#).unwrap();
        let source = "open(\"é)\") # open(1)\nprint('open(2)')";
        assert_eq!(rewrite_script(source, &rewrites), "skip(\"é)\") # open(1)\nprint('open(2)')");
    }
}
