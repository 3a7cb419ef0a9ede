//! Reloads a project when one of its files is saved.

use std::time::Duration;

use notify::RecursiveMode;
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

use super::Project;
use crate::files::Files;
use crate::{Problem, Result};

/// Editors save in several steps. This is long enough for them all.
const SETTLE: Duration = Duration::from_millis(120);

/// Watches for as long as it lives.
pub struct Watcher {
    _debouncer: Debouncer<notify::RecommendedWatcher, RecommendedCache>,
}

impl Watcher {
    /// Calls `changed`, on another thread, whenever the project's files may be different.
    pub fn new(project: &Project, changed: impl Fn(Result<Files>) + Send + 'static) -> Result<Self> {
        let (folder, mut last) = (project.folder.clone(), Ok(Files::clone(&project.files)));
        // Any file can be part of an outside game.
        let is_outside = project.external().is_some();
        let handler = move |events: DebounceEventResult| {
            let hidden = |path: &std::path::Path| {
                path.strip_prefix(&folder)
                    .is_ok_and(|inside| inside.iter().any(|part| part.to_string_lossy().starts_with('.')))
            };
            // After an error some events may be lost, so look then too.
            if events.is_ok_and(|events| {
                let is_ours =
                    |event: &notify::Event| event.kind.is_access() || event.paths.iter().all(|path| hidden(path));
                events.iter().all(|event| !event.need_rescan() && is_ours(event))
            }) {
                return;
            }
            let now = Files::read(&folder);
            if now != last || is_outside {
                last = now.clone();
                changed(now);
            }
        };
        let failed = |error: notify::Error| Problem::io("watch", &project.folder, &error);
        let mut debouncer = new_debouncer(SETTLE, None, handler).map_err(failed)?;
        // The folder and not the files, because editors save by renaming.
        debouncer.watch(&project.folder, RecursiveMode::Recursive).map_err(failed)?;
        Ok(Self { _debouncer: debouncer })
    }
}
