//! Names of functions and signals as phrases that complete "When ...".

use super::names::WordList;

/// Each has the words that name one event, and what then happens to its subject.
const EVENTS: [(&str, &str); 28] = [
    ("init new create created spawn spawned add added make ready generate appear appeared", "appears"),
    ("hit damage damaged hurt", "is hit"),
    ("die died dies dead death", "dies"),
    ("kill killed", "is killed"),
    ("destroy destroyed remove removed delete", "is destroyed"),
    ("explode exploded", "explodes"),
    ("shatter break broken", "breaks"),
    ("crash crashed", "crashes"),
    ("collect collected pickup pick gather gathered consume consumed", "is collected"),
    ("eat eaten ate", "eats"),
    ("shoot fire fired shot", "fires"),
    ("jump jumped flap", "jumps"),
    ("land landed", "lands"),
    ("fall falling", "starts to fall"),
    ("walk walking run running", "starts to move"),
    ("idle", "stops"),
    ("bounce bounced", "bounces"),
    ("collide collided collision touch contact entered", "touches something"),
    ("exited", "leaves the screen"),
    ("reset respawn restart", "is reset"),
    ("serve launch launched", "is launched"),
    ("score scored award", "scores"),
    ("attack swing", "attacks"),
    ("turn rotate", "turns"),
    ("grow", "grows"),
    ("move moved step", "moves"),
    ("timeout", "runs out"),
    ("changed updated", "changes"),
];
/// Words that say nothing about an event.
const FILLERS: WordList = WordList(
    "on state enter do handle the a game main self locals lua require instance dict body area screen get node by with",
);
/// With no other subject, these happen to the player.
const PLAYER_EVENTS: WordList =
    WordList("fire shoot jump flap land eat score scored award attack swing turn die died hurt grow move");

/// `phrase` with `a` or `an` if there may be several, and otherwise with `the`.
pub(super) fn add_article(phrase: &str, is_one_of_many: bool) -> String {
    let article = if !is_one_of_many {
        "the"
    } else if phrase.starts_with(['a', 'e', 'i', 'o', 'u']) {
        "an"
    } else {
        "a"
    };
    format!("{article} {phrase}")
}

/// The phrase for a function or signal called `own_words` on something called `owner_words`, and whether it names an
/// event that is known. `is_crowd` says whether the game has several of what some words name.
pub(super) fn describe_event(
    owner_words: &[String],
    own_words: &[String],
    is_crowd: impl Fn(&str) -> bool,
) -> (String, bool) {
    let find_event = |words: &[String]| {
        words.iter().find_map(|word| {
            EVENTS
                .iter()
                .find(|(names, _)| names.split(' ').any(|name| name == word))
                .map(|(_, phrase)| (word.clone(), *phrase))
        })
    };
    let clean = |words: &[String], verb: &str| {
        words.iter().filter(|word| !FILLERS.contains(word) && *word != verb).cloned().collect::<Vec<_>>().join(" ")
    };
    // `PlayerJumpState.enter` has its verb in its owner's name.
    let is_state_entry = own_words.iter().any(|word| word == "enter" || word == "init")
        && owner_words.iter().any(|word| word == "state");
    let Some((verb, phrase)) = find_event(if is_state_entry { owner_words } else { own_words }) else {
        let (owner, action) = (clean(owner_words, ""), clean(own_words, ""));
        return match () {
            () if is_state_entry => (format!("{owner} begins"), false),
            () if owner.is_empty() => (format!("\"{action}\" happens"), false),
            () => (format!("{} does \"{action}\"", add_article(&owner, is_crowd(&owner))), false),
        };
    };
    let (object, owner) =
        (if is_state_entry { String::new() } else { clean(own_words, &verb) }, clean(owner_words, &verb));
    let is_players = PLAYER_EVENTS.contains(&verb);
    let subject = match () {
        // In `Ship.fireBullet` the owner acts, and in `World.spawnEnemy` the object does.
        () if !owner.is_empty() && (object.is_empty() || is_players || phrase == "is killed") => owner,
        () if !object.is_empty() && (!is_players || own_words.last() == Some(&verb)) => {
            super::names::make_singular(&object)
        }
        () if is_players => "player".into(),
        () => return (format!("something {phrase}"), true),
    };
    (format!("{} {phrase}", add_article(&subject, is_crowd(&subject) || phrase == "appears")), true)
}

#[cfg(test)]
mod tests {
    use super::super::names::split_words;
    use super::*;

    #[test]
    fn functions_and_signals_become_phrases() {
        for (owner, own, expected) in [
            ("PlayerJumpState", "enter", "the player jumps"),
            ("Brick", "hit", "a brick is hit"),
            ("", "add_rock", "a rock appears"),
            ("World", "spawnEnemies", "an enemy appears"),
            ("MobTimer", "timeout", "the mob timer runs out"),
            ("game", "spark_gathered", "the spark is collected"),
            ("", "fire", "the player fires"),
            ("Board", "calculateMatches", "the board does \"calculate matches\""),
        ] {
            assert_eq!(describe_event(&split_words(owner), &split_words(own), |words| words == "brick").0, expected);
        }
    }
}
