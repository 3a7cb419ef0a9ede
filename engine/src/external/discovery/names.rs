//! What names suggest. They order candidates and break ties; playing decides.

use heck::ToSnakeCase;

use crate::mechanic::{Name, Scope};

/// Space-separated lower-case words.
#[derive(Clone, Copy)]
pub(super) struct WordList(pub &'static str);

impl WordList {
    pub fn contains(self, word: &str) -> bool {
        let singular = word.strip_suffix('s').unwrap_or(word);
        self.0.split(' ').any(|known| known == word || known == singular && singular.len() > 2)
    }

    pub fn matches_any(self, words: &[String]) -> bool {
        words.iter().any(|word| self.contains(word))
    }
}

pub(super) const DECORATION: WordList = WordList(
    "cam camera background bg parallax particle star cloud effect fx vfx sfx trail anim animation tween timer button \
     text label frame quad explosion sound audio shadow hud ui gui menu font sprite collision light shake smoke \
     notifier tile color colour mouse cursor crosshair screen window popup",
);
pub(super) const HEALTH: WordList = WordList("health hp life lives live heart shield vida vie leben");
/// What is under a path with one of these words is no part of the game's own rules.
pub(super) const LIBRARY: WordList = WordList(
    "lib libs library libraries vendor thirdparty ext hump knife lume flux bump anim8 sti push class classic \
     middleclass windfield moonshine suit inspect json addon anim animation tileset quad",
);

/// `player2Score` gives `player`, `2` and `score`.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = vec![];
    for word in text.to_snake_case().split('_').filter(|word| !word.is_empty()) {
        let pieces = word.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
        words.extend(pieces.map(|piece| String::from_utf8_lossy(piece).into_owned()));
    }
    words
}

/// `player`, `2` and `score` give `player2_score`.
pub(super) fn join_words(words: &[String]) -> String {
    let get_separator = |word: &str| if word.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "_" };
    words.iter().map(|word| format!("{}{word}", get_separator(word))).collect::<String>().trim_start_matches('_').into()
}

/// `enemies` gives `enemy`.
pub(super) fn make_singular(word: &str) -> String {
    match word.strip_suffix('s') {
        Some(stem) if stem.ends_with("ie") && !["zombie", "cookie", "movie"].contains(&stem) => {
            format!("{}y", &stem[..stem.len() - 2])
        }
        Some(stem) if ["xe", "sse", "she", "che"].iter().any(|ending| stem.ends_with(ending)) => {
            stem[..stem.len() - 1].into()
        }
        Some(stem) if stem.len() > 2 && !stem.ends_with(['s', 'u']) => stem.into(),
        _ => word.into(),
    }
}

/// `text` as a name that a manifest accepts, numbered if `is_taken`.
pub(super) fn create_free_name(text: &str, is_taken: impl Fn(&str) -> bool) -> Name {
    let cleaned: String = text.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
    let stem = match cleaned.trim_matches('_') {
        stem if Scope::is_free_name(stem) => stem.to_owned(),
        "" => "unnamed".to_owned(),
        stem => format!("the_{stem}"),
    };
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_case_changes_and_digits() {
        assert_eq!(split_words("player2Score"), ["player", "2", "score"]);
        assert_eq!(split_words("PIPE_SPEED"), ["pipe", "speed"]);
    }

    #[test]
    fn plurals_become_singular() {
        let singulars = ["enemies", "zombies", "boxes", "rocks", "boss", "fish"].map(make_singular);
        assert_eq!(singulars, ["enemy", "zombie", "box", "rock", "boss", "fish"]);
    }
}
