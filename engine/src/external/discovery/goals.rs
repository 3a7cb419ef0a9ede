//! Finds the numbers that may measure progress, and chooses among them by how play changes them.

use serde::Serialize;

use super::controls::Controls;
use super::entities::EntityKind;
use super::names::{DECORATION, HEALTH, LIBRARY, WordList, create_free_name, join_words, split_words};
use super::opponents::{rate_ownership, remove_opponents_scores};
use super::paths::{LENGTH_KEY, PathId, PathTable};
use super::positions::find_positions;
use super::screens::is_input_state;
use super::trace::{Trace, is_singular};
use crate::auto_player::PlayerGoal;
use crate::external::metrics::BUILT_IN;
use crate::game::Outcome;
use crate::mechanic::{Language, Name, Scope};
use crate::playtest::stats;

const MAX_CANDIDATE_COUNT: usize = 8;
/// A list that starts with this many members and only shrinks, as bricks do, is likelier to be the goal than lasting is.
const MIN_SUPPLY_COUNT: f64 = 8.0;
const SUPPLY_RATING: f64 = 3.7;
/// A goal with at least this rating, after the portfolio has played, is not in doubt.
pub(super) const CONFIDENT_RATING: f64 = 6.0;

pub(super) const SCORE_WORDS: WordList =
    WordList("score point pts punto ponto punkte puntaje puntuacion pontuacao kill killed coin collected gem");
const PROGRESS_WORDS: WordList = WordList(
    "level wave stage distance length line found hit money gold xp eaten caught cleared destroyed streak passed meter height",
);
const OTHER_WORDS: WordList = WordList(
    "high hi best max min top record last prev previous old goal target per timer frame index idx id cooldown enemy \
     miss missed death die dying width font alpha delay interval speed multiplier value needed required \
     next offset scale color angle rotation dt state highscore hiscore shot fired spawn spawned",
);

/// A number that a player could try to change.
#[derive(Clone, Debug, Serialize)]
pub struct FoundGoal {
    pub goal: PlayerGoal,
    /// `None` for a metric that every playout has.
    pub path: Option<String>,
    #[serde(skip)]
    pub(super) id: Option<PathId>,
    /// Whether it is what the player has left, such as lives.
    #[serde(skip)]
    pub(super) is_health: bool,
    #[serde(skip)]
    pub(super) rating: f64,
}

impl FoundGoal {
    pub(super) fn create_survival(rating: f64) -> Self {
        Self { goal: PlayerGoal::Maximise("survival".into()), path: None, id: None, is_health: false, rating }
    }

    /// "keys found"
    pub fn get_label(&self) -> String {
        Scope::words(self.goal.get_metric())
    }
}

/// How one number changed over all traces.
#[derive(Default)]
pub(super) struct NumberHistory {
    pub first: f64,
    pub rise_count: usize,
    pub fall_count: usize,
    /// Returns to its first value, which count as neither.
    pub reset_count: usize,
    interval_count: usize,
    /// Of the samples at which it had changed: how many there were, and at how many the screen showed it.
    changed_count: usize,
    shown_count: usize,
}

impl NumberHistory {
    pub fn measure(path: PathId, traces: &[Trace]) -> Option<Self> {
        let mut history = Self::default();
        for trace in traces.iter().filter(|trace| trace.get_sample_count() > 0) {
            history.first = trace.get_number(path, 0)?;
            let numbers: Vec<f64> = trace.list_numbers(path).collect();
            for pair in numbers.windows(2).filter(|pair| pair[0] != pair[1]) {
                // A game may score again between a reset and the next sample.
                let is_reset =
                    pair[1] == history.first || history.first == 0.0 && pair[1] >= 0.0 && pair[1] < pair[0] / 3.0;
                *match pair[1] > pair[0] {
                    _ if is_reset => &mut history.reset_count,
                    true => &mut history.rise_count,
                    false => &mut history.fall_count,
                } += 1;
            }
            history.interval_count += trace.get_sample_count() - 1;
            for sample in (1..trace.get_sample_count()).filter(|_| numbers.len() > 1) {
                let Some(value) = trace.get_number(path, sample).filter(|value| *value != history.first) else {
                    continue;
                };
                let mut shown = trace.texts[sample]
                    .iter()
                    .flat_map(|text| text.split(|c: char| !c.is_ascii_digit()))
                    .filter_map(|digits| digits.parse::<f64>().ok());
                history.changed_count += 1;
                history.shown_count +=
                    usize::from(shown.any(|number| number == value.abs().floor() || number == value.abs().round()));
            }
        }
        Some(history)
    }

    fn is_shown(&self) -> bool {
        self.changed_count > 1 && self.shown_count as f64 >= 0.8 * self.changed_count as f64
    }

    pub fn is_rising(&self) -> bool {
        self.rise_count > 0 && 5 * self.fall_count <= self.rise_count
    }

    fn is_falling(&self) -> bool {
        self.fall_count > 0 && 2 * self.rise_count <= self.fall_count
    }
}

/// A goal whose name is not yet unique.
pub(super) struct NamedGoal {
    pub name: String,
    pub is_maximised: bool,
    pub found: FoundGoal,
}

/// The likeliest first, by their names and by what random play did to them.
pub(super) fn list_goal_candidates(
    paths: &PathTable,
    traces: &[Trace],
    controls: &Controls,
    language: Language,
) -> Vec<FoundGoal> {
    let positions = find_positions(paths, &traces.iter().collect::<Vec<_>>());
    let coordinates: rustc_hash::FxHashSet<PathId> =
        positions.iter().flat_map(|position| position.coordinates).flatten().collect();
    let mut candidates = vec![];
    for path in traces.iter().take(1).flat_map(Trace::list_paths) {
        let node = &paths[path];
        let list = node.parent.filter(|_| node.key.get_text() == LENGTH_KEY);
        let named = list.unwrap_or(path);
        // In Godot, a scene's file stands for the count of its instances.
        let instances = list.filter(|list| paths[*list].parent.is_none() && paths[*list].text.starts_with("res://"));
        if coordinates.contains(&path)
            || node.element == Some(path)
            || !traces[0].is_primary(path)
            || !paths.is_expression(named) && instances.is_none()
        {
            continue;
        }
        let Some(history) = NumberHistory::measure(path, traces) else { continue };
        let (mut words, all_words) = (paths[named].words.clone(), paths.list_all_words(named));
        if !is_singular(paths, traces, path) || is_input_state(paths, path) || LIBRARY.matches_any(&all_words) {
            continue;
        }
        // `score.value`
        if let Some(parent) = paths[named]
            .parent
            .filter(|_| words.len() == 1 && WordList("value count current amount total val n").matches_any(&words))
        {
            words = paths[parent].words.clone();
        }
        let name_rating = match () {
            () if OTHER_WORDS.matches_any(&words)
                && !(WordList("enemy").matches_any(&words) && WordList("killed destroyed").matches_any(&words)) =>
            {
                -5.0
            }
            () if list.is_some() => 0.0,
            () if SCORE_WORDS.matches_any(&words) => 4.0 + f64::from(WordList("score").matches_any(&words)),
            () => 2.0 * f64::from(PROGRESS_WORDS.matches_any(&words)),
        };
        let is_switch =
            traces.iter().flat_map(|trace| trace.list_numbers(path)).all(|value| value == 0.0 || value == 1.0);
        if is_switch && name_rating <= 0.0 && list.is_none() && !HEALTH.matches_any(&words) {
            continue;
        }
        let is_clock = history.rise_count as f64 > 0.8 * history.interval_count as f64;
        let is_health = HEALTH.matches_any(&words) && history.first > 0.0 && name_rating >= 0.0 && list.is_none();
        let evidence = 3.0 * f64::from(history.is_shown());
        let (rating, is_maximised) = match () {
            () if is_health => (if history.is_falling() { 3.5 } else { 0.5 }, true),
            () if history.is_rising() && list.is_some() => (0.5, true),
            () if history.is_rising() => {
                (2.0 + evidence + name_rating - 4.0 * f64::from(is_clock && name_rating < 4.0), true)
            }
            () if history.is_falling() && history.rise_count == 0 && list.is_some() => {
                let is_supply = history.first >= MIN_SUPPLY_COUNT && !DECORATION.matches_any(&words);
                (if is_supply { SUPPLY_RATING } else { 2.0 }, false)
            }
            () if (name_rating >= 4.0 || name_rating > 0.0 && !WordList("height length").matches_any(&words))
                && history.first.abs() <= 1.0
                && history.fall_count == 0 =>
            {
                (name_rating - f64::from(history.first != 0.0), true)
            }
            () if name_rating >= 4.0 && history.rise_count > 0 => (name_rating + evidence, true),
            () => continue,
        };
        let text = match list {
            Some(list) if instances.is_some() => paths[list].text.clone(),
            Some(list) if language == Language::Lua => format!("#{}", paths[list].text),
            Some(list) => format!("{}.size()", paths[list].text),
            None => node.text.clone(),
        };
        let name = format!("{}{}", words.join("_"), if list.is_some() { "_count" } else { "" });
        let rating = rating + rate_ownership(&all_words, controls) - 0.05 * f64::from(node.depth);
        let found = FoundGoal { path: Some(text), id: Some(path), is_health, ..FoundGoal::create_survival(rating) };
        candidates.push(NamedGoal { name, is_maximised, found });
    }
    // With nothing to collect, a platformer's progress is how far it gets.
    if let Some(x) = controls
        .avatar
        .as_ref()
        .and_then(|avatar| avatar.coordinates[0])
        .filter(|x| controls.has_axis[0] && controls.keys.contains_key("jump") && paths.is_expression(*x))
    {
        let found = FoundGoal { path: Some(paths[x].text.clone()), ..FoundGoal::create_survival(3.0) };
        candidates.push(NamedGoal { name: "progress".into(), is_maximised: true, found });
    }
    candidates.sort_by(|left, right| right.found.rating.total_cmp(&left.found.rating));
    remove_opponents_scores(&mut candidates, paths, traces, controls);
    candidates.retain(|candidate| candidate.found.rating > 0.0);
    let mut goals: Vec<FoundGoal> = vec![];
    for NamedGoal { name, is_maximised, found } in candidates.into_iter().take(MAX_CANDIDATE_COUNT) {
        let is_taken =
            |name: &str| BUILT_IN.contains(&name) || goals.iter().any(|goal| **goal.goal.get_metric() == *name);
        let name: Name = create_free_name(&join_words(&split_words(&name)), is_taken);
        goals.push(FoundGoal {
            goal: if is_maximised { PlayerGoal::Maximise(name) } else { PlayerGoal::Minimise(name) },
            ..found
        });
    }
    goals
}

/// Adds the count of each Lua list of targets whose members are switched off, and not removed, when they are hit.
pub(super) fn add_flag_counts(goals: &mut Vec<FoundGoal>, paths: &PathTable, traces: &[Trace], kinds: &[EntityKind]) {
    for kind in kinds.iter().filter(|kind| kind.declaration.many && !kind.spawns) {
        let Some((key, is_true_if_live)) = &kind.presence_flag else { continue };
        let is_supply = kind.list_members(paths, &traces[0], 0).len() as f64 >= MIN_SUPPLY_COUNT;
        let Some(flag) = key.strip_prefix('.').filter(|_| is_supply) else { continue };
        let words = split_words(&format!("{} {flag} count", kind.get_name()));
        let name =
            create_free_name(&join_words(&words), |name| goals.iter().any(|goal| **goal.goal.get_metric() == *name));
        goals.push(FoundGoal {
            goal: if *is_true_if_live { PlayerGoal::Minimise(name) } else { PlayerGoal::Maximise(name) },
            path: Some(format!("tinker.count({}, {flag:?})", kind.declaration.path)),
            ..FoundGoal::create_survival(SUPPLY_RATING)
        });
    }
}

/// Adds the evidence of `survey` to each rating, and sorts by it. Its first row is of a player that only serves.
pub(super) fn rank_goals(goals: &mut [FoundGoal], survey: &[Vec<Outcome>]) {
    for candidate in goals.iter_mut() {
        let goal = &candidate.goal;
        let get_mean = |outcomes: &Vec<Outcome>| {
            goal.get_sign() * stats::mean(&outcomes.iter().map(|outcome| goal.measure(outcome)).collect::<Vec<_>>())
        };
        let means: Vec<f64> = survey.iter().map(get_mean).collect();
        let count_where =
            |test: fn(&f64, &f64) -> bool| means.iter().filter(|mean| test(mean, &means[0])).count() as f64;
        let (better_count, worse_count) = (count_where(f64::gt), count_where(f64::lt));
        // A level that rises once or twice in a playout shows almost no mechanic's effect.
        let distinct_count = means.iter().map(|mean| mean.round() as i64).collect::<rustc_hash::FxHashSet<_>>().len();
        let is_coarse =
            distinct_count <= 3 && WordList("level wave stage lap").matches_any(&split_words(goal.get_metric()));
        candidate.rating -= 3.0 * f64::from(is_coarse);
        candidate.rating += match () {
            // An opponent's score is one that any effort tends to lower.
            () if better_count > 0.0 => 3.0 + (better_count - worse_count) / means.len() as f64,
            // A score may be out of the portfolio's reach. Training then climbs toward it by lasting longer.
            () if candidate.rating >= 3.6
                && !candidate.is_health
                && candidate.id.is_some()
                && means.len() > 2
                && means.iter().all(|mean| *mean == 0.0) =>
            {
                4.0
            }
            () if worse_count == 0.0 && candidate.path.is_none() => -2.5,
            () => 0.0,
        };
    }
    goals.sort_by(|left, right| right.rating.total_cmp(&left.rating));
}
