//! What the English words of a request suggest. They only choose examples, which a model is free to ignore.

use std::collections::HashSet;

use super::scene::keywords;

/// Two words count as one if they start with this many of the same letters.
const STEM_CHARS: usize = 4;
/// How everyday words begin, and the word that a mechanic's sentence has for them.
const LIKE: [(&str, &str); 7] = [
    ("big large enlarge huge giant", "grows"),
    ("small tiny", "shrinks"),
    ("fast quick", "speeds"),
    ("rais increas more boost", "rises"),
    ("lower decreas less reduc", "falls"),
    ("wide long", "widens"),
    ("rotat twirl", "spin"),
];
const COUNTS: [&str; 11] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const FACTORS: [(&str, f64); 4] = [("twice", 2.0), ("doubl", 2.0), ("tripl", 3.0), ("hal", 0.5)];
const ADDING: [&str; 8] = ["add", "new", "more", "another", "extra", "spawn", "create", "summon"];
const EVENTS: [&str; 5] = ["when", "whenever", "each time", "every time", "after"];

pub(super) struct Cues {
    stems: HashSet<String>,
    /// A number that it names.
    pub count: Option<u8>,
    /// "twice", "three times"
    pub factor: Option<f64>,
    pub adds: bool,
    pub waits_for_event: bool,
}

fn stems(text: &str) -> HashSet<String> {
    let like = |word: &str| LIKE.iter().find(|(starts, _)| starts.split(' ').any(|start| word.starts_with(start)));
    keywords(text).map(|word| like(&word).map_or(&*word, |(_, own)| own).chars().take(STEM_CHARS).collect()).collect()
}

impl Cues {
    pub fn new(request: &str) -> Self {
        let lower = request.to_lowercase();
        let words = Vec::from_iter(lower.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let has = |phrase: &&str| format!(" {} ", words.join(" ")).contains(&format!(" {phrase} "));
        let number = |word: &&str| {
            word.parse().ok().or(COUNTS.iter().zip(2..).find(|(count, _)| *count == word).map(|(_, n)| n))
        };
        let (count, is_times) = (words.iter().find_map(number), has(&"times"));
        let named = FACTORS.iter().find(|(start, _)| words.iter().any(|word| word.starts_with(start)));
        Self {
            stems: &stems(request) - &stems("the when"),
            factor: count.filter(|_| is_times).map(f64::from).or(named.map(|(_, factor)| *factor)),
            count: count.filter(|_| !is_times),
            adds: ADDING.iter().any(has),
            waits_for_event: EVENTS.iter().any(has),
        }
    }

    /// How many of a text's words the request has.
    pub fn shared(&self, text: &str) -> usize {
        stems(text).intersection(&self.stems).count()
    }
}
