//! Tells the player's score from an opponent's.

use super::controls::Controls;
use super::goals::{FoundGoal, NamedGoal, NumberHistory, SCORE_WORDS};
use super::names::{WordList, split_words};
use super::paths::{PathId, PathTable};
use super::trace::Trace;

const OPPONENT_WORDS: WordList = WordList("opponent cpu ai computer rival");
const SIDE_WORDS: WordList = WordList("left right top bottom 1 2 one two a b red blue");

/// What the words of a number's path say about whose it is.
pub(super) fn rate_ownership(words: &[String], controls: &Controls) -> f64 {
    let Some(avatar) = &controls.avatar else { return 0.0 };
    let has_own_word =
        |own: &[String], other: &[String]| own.iter().any(|word| !other.contains(word) && words.contains(word));
    let rate = |rival: &super::positions::Position| {
        2.0 * f64::from(has_own_word(&avatar.words, &rival.words))
            - 7.0 * f64::from(has_own_word(&rival.words, &avatar.words))
    };
    controls.rivals.iter().map(rate).reduce(f64::min).unwrap_or(0.0)
}

/// Whether both are names of scores, and each has at most one word that the other lacks.
fn are_paired_scores(name: &str, other_name: &str) -> bool {
    let (words, other_words) = (split_words(name), split_words(other_name));
    let is_near = |own: &[String], other: &[String]| {
        SCORE_WORDS.matches_any(own) && own.iter().filter(|word| !other.contains(word)).count() <= 1
    };
    let has_common_word = words.iter().any(|word| other_words.contains(word));
    has_common_word && is_near(&words, &other_words) && is_near(&other_words, &words)
}

/// Where only a side or a number tells two scores apart, the opponent's is the one that careless play raises more.
fn find_opposite_side(candidates: &[NamedGoal], traces: &[Trace]) -> Option<PathId> {
    let is_sided = |candidate: &&NamedGoal| {
        are_paired_scores(&candidates[0].name, &candidate.name) && SIDE_WORDS.matches_any(&split_words(&candidate.name))
    };
    let count_rises = |id: PathId| Some((NumberHistory::measure(id, traces)?.rise_count, id));
    let sides: Vec<(usize, PathId)> =
        candidates.iter().filter(is_sided).filter_map(|candidate| count_rises(candidate.found.id?)).collect();
    let [first, second] = sides[..] else { return None };
    (first.0 != second.0).then(|| first.max(second).1)
}

/// Removes opponents' numbers from `candidates`, which are sorted by rating, and adds the player's lead.
pub(super) fn remove_opponents_scores(
    candidates: &mut Vec<NamedGoal>,
    paths: &PathTable,
    traces: &[Trace],
    controls: &Controls,
) {
    let is_named_as_opponents = |id: &PathId| {
        let words = paths.list_all_words(*id);
        rate_ownership(&words, controls) < 0.0 || OPPONENT_WORDS.matches_any(&words)
    };
    let mut ids: Vec<PathId> =
        candidates.iter().filter_map(|candidate| candidate.found.id).filter(is_named_as_opponents).collect();
    if ids.is_empty() {
        ids.extend(find_opposite_side(candidates, traces));
    }
    let rivals: Vec<NamedGoal> =
        candidates.extract_if(.., |candidate| candidate.found.id.is_some_and(|id| ids.contains(&id))).collect();
    // Against an opponent, missing on purpose may score as often as playing well does. The lead tells them apart.
    let find_rival = |name: &str| rivals.iter().find(|rival| are_paired_scores(name, &rival.name));
    if let Some((own, rival)) = candidates.iter().find_map(|own| Some((&own.found, &find_rival(&own.name)?.found))) {
        let path = own.path.as_ref().zip(rival.path.as_ref()).map(|(own, rival)| format!("{own} - {rival}"));
        let found = FoundGoal { path, ..FoundGoal::create_survival(own.rating.max(rival.rating) - 2.5) };
        candidates.insert(1, NamedGoal { name: "lead".into(), is_maximised: true, found });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_paired_only_if_they_differ_by_one_word() {
        assert!(are_paired_scores("player1_score", "player2_score"));
        assert!(are_paired_scores("score", "cpu_score"));
        assert!(!are_paired_scores("coins", "cpu_score"));
        assert!(!are_paired_scores("score", "cpu_last_round_score"));
    }
}
