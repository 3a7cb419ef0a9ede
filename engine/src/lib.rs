//! The engine of Tinker: it proposes changes to a game, playtests them, and reports the evidence.
//!
//! It opens no window and prints nothing. Each module depends only on those before it:
//! [`mechanic`], [`game`], [`level_files`], [`sims`], [`playtest`], [`propose`], [`auto_player`], [`external`], [`model`],
//! [`project`], [`record`], [`store`], [`run`], [`export`].

pub mod auto_player;
pub mod export;
pub mod external;
pub mod files;
pub mod game;
pub mod level_files;
pub mod mechanic;
pub mod model;
pub mod playtest;
mod problem;
pub mod project;
pub mod propose;
pub mod record;
pub mod run;
mod sandbox;
pub mod sims;
pub mod store;

pub use problem::{Location, Problem, Result};

/// A hash of some text that is the same on every machine and in every release.
fn digest(text: &str) -> u64 {
    files::digest_bytes(text.as_bytes())
}

/// The typeface of the window and of exported pictures.
pub static FONT: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");

/// Holds the key to a model server. No program that a project starts inherits it.
const KEY_VARIABLE: &str = "TINKER_LLM_KEY";

/// "1 move", "2 moves"
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {}", if count == 1 { noun.to_owned() } else { plural(noun) })
}

fn plural(noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if ["sheep", "fish", "deer", "craft"].iter().any(|end| noun.ends_with(end)) => noun.to_owned(),
        None if ["s", "x", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}
