//! Games written in Rhai over the native world. Rust runs the ticks, and Rhai runs the events.

mod alphabet;
mod api;
mod bots;
mod errors;
mod gauges;
mod guard;
mod hooks;
mod host;
mod hud;
mod layout;
mod level_text;
mod levels;
mod live;
mod load;
mod modules;
mod navigate;
mod play;
mod profile;
mod program;
mod puzzle;
mod reflect;
mod state;
mod track;

use std::sync::Arc;

pub use api::function_usages;
pub use play::{ScriptGame, Snapshot};
pub(crate) use puzzle::ScriptPuzzle;
pub use puzzle::USAGES as PUZZLE_USAGES;

use crate::Result;
use crate::files::Files;
use crate::game::grid::LevelFormat;
use crate::game::{Game, GameSource, Reflection};
use crate::mechanic::{Name, Scope};

/// The text of a script game, and the scope that mechanics get in it.
#[derive(Clone)]
pub struct ScriptSource {
    files: Arc<Files>,
    /// The file with `fn setup(game)`.
    entry: String,
    scope: Arc<Scope>,
    /// Fields that get accessors of their own. Any other name works too, more slowly.
    field_names: Vec<Name>,
    /// How its levels are written, once it has been reflected.
    pub(crate) levels: Option<Arc<dyn LevelFormat>>,
    /// Whether it is a runner, once it has been reflected, and then what its tracks are made of.
    pub(crate) has_track: bool,
    pub(crate) chunks: Option<Arc<crate::game::track::Chunks>>,
}

impl ScriptSource {
    /// The game with nothing granted and no hooks declared.
    pub fn new(files: Arc<Files>, entry: &str) -> Self {
        Self {
            files,
            entry: entry.to_owned(),
            scope: Arc::default(),
            field_names: vec![],
            levels: None,
            has_track: false,
            chunks: None,
        }
    }

    /// Runs the game's `setup`, and reports what it declared.
    pub(crate) fn reflect(&mut self) -> Result<Reflection> {
        let game = self.open_script()?;
        self.levels = game.host.state.borrow().wiring.levels.as_ref().map(|levels| levels.alphabet.clone() as _);
        self.has_track = game.host.state.borrow().wiring.track.is_some();
        Ok(game.reflect())
    }

    pub(crate) fn with_scope(self, scope: Arc<Scope>, reflection: &Reflection) -> Self {
        let declared = reflection.owners.values().flat_map(|fields| fields.keys());
        let granted = scope.owners.values().flat_map(|owner| owner.fields.keys());
        let field_names: std::collections::BTreeSet<Name> = declared.chain(granted).cloned().collect();
        Self { scope, field_names: field_names.into_iter().collect(), ..self }
    }

    pub fn open_script(&self) -> Result<ScriptGame> {
        ScriptGame::open(self)
    }
}

impl GameSource for ScriptSource {
    fn open(&self) -> Result<Box<dyn Game>> {
        Ok(Box::new(self.open_script()?))
    }
}
