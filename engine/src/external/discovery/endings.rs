//! Finds the states from which play does not go on.

use std::collections::BTreeSet;

use super::goals::FoundGoal;
use super::names::{DECORATION, LIBRARY, WordList, split_words};
use super::paths::{PathId, PathTable};
use super::positions::Position;
use super::screens::is_input_state;
use super::trace::{Trace, Value, is_singular};
use crate::mechanic::Language;

const MAX_DEPTH: u32 = 5;
/// An unnamed ending must be seen to last this many samples.
const MIN_FINAL_SAMPLES: usize = 3;
const PAUSED_TREE_PATH: &str = "game.get_tree().paused";

const LOSS_WORDS: WordList = WordList(
    "over gameover dead died die death lose lost loss fail failed defeat defeated end ended done finished crashed perdio morto muerto",
);
const WIN_WORDS: WordList = WordList("win won victory complete completed cleared");
const COUNTER_WORDS: WordList = WordList("count total num number timer time");
const RUNNING_WORDS: WordList = WordList("alive playing running started ingame vivo");
const STATE_WORDS: WordList = WordList("state mode scene screen current stack status phase active gamestate estado");

#[derive(Clone, Debug, PartialEq)]
enum Test {
    Equals(Value),
    /// It is the same object as at this path.
    SameAs(PathId),
    Missing,
    AtMostZero,
}

#[derive(Clone, Debug)]
struct Condition {
    path: PathId,
    test: Test,
    /// Whether its names, or the loss of the avatar, say that it is an ending.
    is_named: bool,
    is_win: bool,
}

/// The expressions for the manifest.
#[derive(Default)]
pub(super) struct Endings {
    pub won: Option<String>,
    pub lost: Option<String>,
    /// Whether a playout was seen to end that way.
    pub is_seen: bool,
    conditions: Vec<Condition>,
}

/// What the search for endings looks at.
pub(super) struct EndingEvidence<'a> {
    pub paths: &'a PathTable,
    pub traces: &'a [Trace],
    /// How many of `traces`, from the first, press nothing that moves the avatar.
    pub passive_count: usize,
    pub avatar: Option<&'a Position>,
    pub goals: &'a [FoundGoal],
    pub language: Language,
}

impl Condition {
    fn holds(&self, trace: &Trace, sample: usize) -> bool {
        let value = trace.get_value(self.path, sample);
        match &self.test {
            Test::Equals(expected) => value == expected,
            Test::SameAs(other) => value.get_object().is_some() && value == trace.get_value(*other, sample),
            Test::Missing => *value == Value::Missing,
            Test::AtMostZero => value.get_number().is_some_and(|number| number <= 0.0),
        }
    }

    fn find_onset(&self, trace: &Trace) -> Option<usize> {
        (0..trace.get_sample_count()).find(|sample| self.holds(trace, *sample))
    }
}

impl Endings {
    /// Cuts each of `traces` where it first ends.
    pub fn truncate_traces(&self, traces: &mut [Trace]) {
        for trace in traces {
            if let Some(onset) = self.conditions.iter().filter_map(|condition| condition.find_onset(trace)).min() {
                trace.truncate(onset.max(1));
            }
        }
    }
}

impl EndingEvidence<'_> {
    pub fn find_endings(&self) -> Endings {
        let mut rated: Vec<(f64, Condition)> = self
            .list_conditions()
            .into_iter()
            .filter_map(|condition| Some((self.rate(&condition)?, condition)))
            .collect();
        rated.sort_by(|left, right| right.0.total_cmp(&left.0));
        let (mut conditions, mut ended_traces): (Vec<Condition>, BTreeSet<usize>) = Default::default();
        for (_, condition) in rated {
            let traces = (0..self.traces.len()).filter(|index| condition.find_onset(&self.traces[*index]).is_some());
            let new_traces: Vec<usize> = traces.filter(|index| !ended_traces.contains(index)).collect();
            let is_first = conditions.is_empty();
            if is_first || condition.is_named && conditions.len() < 3 && !new_traces.is_empty() {
                ended_traces.extend(new_traces);
                conditions.push(condition);
            }
        }
        // Mechanics reach through the avatar's path, so a playout must not outlast it, even if none was seen to.
        let owner = self
            .avatar
            .and_then(|avatar| avatar.owner)
            .filter(|owner| self.paths.is_expression(*owner) && self.paths[*owner].depth > 1);
        let gone = owner.map(|path| Condition { path, test: Test::Missing, is_named: true, is_win: false });
        let is_never_gone = |gone: &Condition| self.traces.iter().all(|trace| gone.find_onset(trace).is_none());
        conditions.extend(gone.filter(is_never_gone).filter(|_| {
            ended_traces.is_empty() || conditions.iter().all(|condition| condition.test == Test::AtMostZero)
        }));
        let join = |is_win: bool| {
            let parts = conditions
                .iter()
                .filter(|condition| condition.is_win == is_win)
                .map(|condition| self.format_condition(condition));
            parts.reduce(|first, second| format!("{first} or {second}"))
        };
        Endings { won: join(true), lost: join(false), is_seen: !ended_traces.is_empty(), conditions }
    }

    fn list_conditions(&self) -> Vec<Condition> {
        let (paths, mut conditions) = (self.paths, vec![]);
        let Some(first) = self.traces.iter().find(|trace| trace.get_sample_count() > 0) else { return conditions };
        let essentials =
            self.avatar.map(Position::get_path).into_iter().chain(self.goals.first().and_then(|goal| goal.id));
        for path in essentials.flat_map(|path| paths.list_ancestry(path)).filter(|path| paths.is_expression(*path)) {
            conditions.push(Condition { path, test: Test::Missing, is_named: true, is_win: false });
        }
        for path in self.goals.iter().filter(|goal| goal.is_health).filter_map(|goal| goal.id) {
            conditions.push(Condition { path, test: Test::AtMostZero, is_named: true, is_win: false });
        }
        for path in paths.list_ids().filter(|path| paths[*path].depth <= MAX_DEPTH) {
            let (node, mut tests) = (&paths[path], vec![]);
            let is_state = STATE_WORDS.matches_any(&node.words);
            let is_ending_word = LOSS_WORDS.matches_any(&node.words) || WIN_WORDS.matches_any(&node.words);
            let is_switch = |changes: &[(u32, Value)]| {
                changes.iter().all(|(_, value)| matches!(value, Value::Number(0.0 | 1.0)))
                    && !COUNTER_WORDS.matches_any(&node.words)
            };
            for trace in self.traces {
                let changes = trace.get_changes(path);
                for (sample, value) in changes.iter().filter(|(sample, _)| *sample > 0 && changes.len() <= 12) {
                    let test = match value {
                        Value::Bool(_) | Value::Text(_) if trace.is_primary(path) => Test::Equals(value.clone()),
                        Value::Number(number) if is_state && number.fract() == 0.0 && trace.is_primary(path) => {
                            Test::Equals(value.clone())
                        }
                        // A switch may be written as 0 and 1.
                        Value::Number(1.0) if is_ending_word && is_switch(changes) && trace.is_primary(path) => {
                            Test::Equals(value.clone())
                        }
                        Value::Object(_) if is_state => {
                            let is_twin = |other: &PathId| {
                                *other != path
                                    && trace.get_changes(*other).len() == 1
                                    && trace.get_value(*other, *sample as usize) == value
                                    && paths.is_expression(*other)
                            };
                            let Some(twin) = trace.list_paths().find(is_twin) else { continue };
                            Test::SameAs(twin)
                        }
                        _ => continue,
                    };
                    if !tests.contains(&test) {
                        tests.push(test);
                    }
                }
            }
            let is_reachable = || {
                let has_parent = node.parent.is_none_or(|parent| *first.get_value(parent, 0) != Value::Missing);
                has_parent
                    && paths.is_expression(path)
                    && is_singular(paths, self.traces, path)
                    && !is_input_state(paths, path)
            };
            if tests.is_empty() || !is_reachable() || LIBRARY.matches_any(&paths.list_all_words(path)) && !is_state {
                continue;
            }
            conditions.extend(tests.into_iter().map(|test| self.name_condition(path, test)));
        }
        conditions
    }

    fn name_condition(&self, path: PathId, test: Test) -> Condition {
        let node = &self.paths[path];
        let parent_words = node.parent.map(|parent| self.paths[parent].words.clone()).unwrap_or_default();
        // In Godot, an ending is often a panel that becomes visible.
        let is_visibility = node.key.get_text() == ".visible";
        let words = match &test {
            Test::Equals(Value::Text(text)) => split_words(text),
            Test::Equals(Value::Bool(true)) if is_visibility => parent_words.clone(),
            Test::Equals(Value::Bool(true) | Value::Number(1.0)) => node.words.clone(),
            Test::SameAs(twin) => self.paths[*twin].words.clone(),
            _ => vec![],
        };
        let stops_running = test == Test::Equals(Value::Bool(false)) && RUNNING_WORDS.matches_any(&node.words);
        let is_of_avatar = self.avatar.is_some_and(|avatar| avatar.owner.is_some() && avatar.owner == node.parent);
        // An avatar that blinks after a hit is hidden too, but not for good.
        let is_hidden_for_good = is_visibility
            && is_of_avatar
            && test == Test::Equals(Value::Bool(false))
            && self.traces.iter().all(|trace| trace.get_changes(path).len() <= 2);
        let is_of_other = !is_visibility
            && !is_of_avatar
            && (DECORATION.matches_any(&parent_words) || WordList("enemy ball bullet boss").matches_any(&parent_words));
        // Keys that pause are never pressed, so a paused scene tree is the game's own doing.
        let is_tree_paused = node.text == PAUSED_TREE_PATH && test == Test::Equals(Value::Bool(true));
        let is_win = WIN_WORDS.matches_any(&words);
        let is_loss = stops_running || is_hidden_for_good || is_tree_paused || LOSS_WORDS.matches_any(&words);
        Condition { path, test, is_named: !is_of_other && (is_win || is_loss), is_win }
    }

    /// `None` if the traces show that play goes on under `condition`.
    fn rate(&self, condition: &Condition) -> Option<f64> {
        let progress = self.goals.iter().find(|goal| !goal.is_health).and_then(|goal| goal.id);
        let (mut final_count, mut active_final_count, mut restart_count, mut onset_sum) = (0, 0, 0, 0.0);
        let (mut held_intervals, mut moving_intervals) = (0, 0);
        for (index, trace) in self.traces.iter().enumerate() {
            let truths: Vec<bool> =
                (0..trace.get_sample_count()).map(|sample| condition.holds(trace, sample)).collect();
            let get_progress = |sample: usize| progress.and_then(|path| trace.get_number(path, sample));
            let mut start = 0;
            for run in truths.chunk_by(|left, right| left == right) {
                let samples = start..start + run.len();
                start = samples.end;
                if !run[0] {
                    continue;
                } else if samples.start == 0 {
                    return None;
                }
                let before = get_progress(samples.start - 1).filter(|before| Some(*before) > get_progress(0));
                if samples.end == truths.len() {
                    let is_lasting =
                        condition.is_named || run.len() >= MIN_FINAL_SAMPLES || trace.outcome.ending.is_some();
                    final_count += usize::from(is_lasting);
                    active_final_count += usize::from(is_lasting && index >= self.passive_count);
                } else if before.is_some() && get_progress(samples.end) < before {
                    restart_count += 1;
                } else if before.is_some() && condition.test != Test::AtMostZero || !condition.is_named {
                    return None;
                }
                if !condition.is_named && get_progress(samples.end - 1) > get_progress(samples.start) {
                    return None;
                }
                onset_sum += samples.start as f64 / truths.len() as f64;
                if let Some(avatar) = self.avatar.filter(|_| index >= self.passive_count) {
                    held_intervals += run.len() - 1;
                    moving_intervals += avatar.count_moves(trace, samples.start + 1..samples.end);
                }
            }
        }
        let is_seen = final_count + restart_count > 0 || onset_sum > 0.0 && condition.test != Test::Missing;
        if condition.test == Test::AtMostZero && !is_seen {
            let has_fallen = self.traces.iter().any(|trace| trace.count_number_changes(condition.path, ..) > 0);
            return has_fallen.then_some(1.0);
        }
        let is_frozen = || 5 * moving_intervals <= held_intervals && self.is_world_frozen(condition);
        let has_evidence =
            active_final_count + restart_count > 0 || self.traces.len() == self.passive_count && final_count > 0;
        let is_ending = if condition.is_named { is_seen } else { has_evidence && is_frozen() };
        let depth = f64::from(self.paths[condition.path].depth);
        is_ending.then(|| {
            4.0 * f64::from(condition.is_named) + (final_count + restart_count) as f64 + 2.0
                - 0.1 * depth
                - 0.01 * onset_sum
        })
    }

    /// Whether far fewer numbers change while `condition` holds.
    fn is_world_frozen(&self, condition: &Condition) -> bool {
        let (mut change_counts, mut interval_counts) = ([0.0; 2], [0.0; 2]);
        for trace in self.traces {
            let get_side =
                |sample: usize| usize::from(condition.holds(trace, sample) && condition.holds(trace, sample - 1));
            let sides: Vec<usize> = (1..trace.get_sample_count()).map(get_side).collect();
            for side in &sides {
                interval_counts[*side] += 1.0;
            }
            for (sample, _) in
                trace.list_paths().flat_map(|path| trace.get_changes(path)).filter(|(sample, _)| *sample > 0)
            {
                change_counts[sides[*sample as usize - 1]] += 1.0;
            }
        }
        interval_counts[1] > 0.0 && change_counts[1] / interval_counts[1] <= 0.5 * change_counts[0] / interval_counts[0]
    }

    /// An expression that is safe to evaluate while the objects along its path are missing.
    fn format_condition(&self, condition: &Condition) -> String {
        let (paths, is_lua) = (self.paths, self.language == Language::Lua);
        let format_presence = |path: PathId, is_present: bool| {
            let (node, negation) = (&paths[path], if is_present { "" } else { "not " });
            match node.parent.filter(|_| node.key.get_text().starts_with(".get_node(")) {
                Some(parent) => format!(
                    "{negation}{}{}",
                    paths[parent].text,
                    node.key.get_text().replacen("get_node", "has_node", 1)
                ),
                None if is_lua => format!("{} {} nil", node.text, if is_present { "~=" } else { "==" }),
                None => format!("{negation}is_instance_valid({})", node.text),
            }
        };
        let text = &paths[condition.path].text;
        let test = match &condition.test {
            Test::Missing => format_presence(condition.path, false),
            Test::Equals(Value::Bool(true)) => text.clone(),
            Test::Equals(Value::Bool(false)) => format!("{text} == false"),
            Test::Equals(Value::Text(value)) => format!("{text} == {:?}", &**value),
            Test::Equals(value) => format!("{text} == {}", value.get_number().unwrap_or_default()),
            Test::SameAs(twin) => format!("{text} == {}", paths[*twin].text),
            Test::AtMostZero if is_lua => format!("({text} or 1) <= 0"),
            Test::AtMostZero => format!("{text} <= 0"),
        };
        // An object that is replaced may lack the next step, and a node may be freed later than any trace shows.
        let is_replaced = |path: PathId| self.traces.iter().any(|trace| trace.get_changes(path).len() > 1);
        let needs_guard = |path: &PathId| {
            let is_ever_missing = self
                .traces
                .iter()
                .any(|trace| trace.get_changes(*path).iter().any(|(_, value)| *value == Value::Missing));
            let may_be_missing =
                is_ever_missing || paths[*path].depth > 2 || paths.list_ancestry(*path).skip(1).any(is_replaced);
            may_be_missing && is_lua || paths[*path].key.get_text().starts_with(".get_node(")
        };
        let mut guards: Vec<String> = paths
            .list_ancestry(condition.path)
            .skip(1)
            .filter(needs_guard)
            .map(|path| format_presence(path, true))
            .collect();
        guards.reverse();
        match condition.test {
            Test::Missing if !guards.is_empty() => {
                format!("not ({} and {})", guards.join(" and "), format_presence(condition.path, true))
            }
            _ => guards.into_iter().chain([test]).collect::<Vec<_>>().join(" and "),
        }
    }
}
