//! Finds hooks: the functions, signals and changes that happen now and then in play.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::entities::EntityKind;
use super::goals::FoundGoal;
use super::names::{DECORATION, LIBRARY, WordList, create_free_name, split_words};
use super::numbers::FoundNumber;
use super::paths::{PathId, PathTable};
use super::trace::{Trace, Value, is_singular};
use super::wording::{add_article, describe_event};
use crate::external::HookSite;
use crate::mechanic::{Language, Name, Scope};

const MAX_PROBED_COUNT: usize = 180;
const MAX_LISTED_COUNT: usize = 16;
const MAX_ENABLED_COUNT: usize = 5;
/// A game with fewer events than this also gets a hook on a timer.
const MIN_EVENT_COUNT: usize = 3;
pub(super) const TIMER_SECS: f64 = 5.0;
const MAX_CALLS_PER_SECOND: f64 = 8.0;
/// A function that is called on this many ticks in a row is part of the game's loop.
const STEADY_TICK_COUNT: usize = 6;
/// The values of a function that may be an entity.
const LUA_VALUES: [&str; 3] = ["arg1", "result", "arg2"];

const NOT_EVENTS: WordList = WordList(
    "draw render update get is has can check load print tostring index call newindex play sound pressed released \
     keypressed keyreleased mousepressed mousemoved exit set clamp lerp distance random copy clone include extend finished",
);

/// A point in play where mechanics could run.
#[derive(Clone, Debug, Serialize)]
pub struct FoundHook {
    #[serde(flatten)]
    pub(crate) site: HookSite,
    /// Completes "When ...".
    pub when: String,
    /// The kind of the entity that it is about.
    pub subject: Option<Name>,
    pub calls_per_playout: f64,
    pub is_enabled: bool,
    #[serde(skip)]
    rating: f64,
}

impl FoundHook {
    fn new(site: HookSite, when: String, rating: f64) -> Self {
        Self { site, when, subject: None, calls_per_playout: 0.0, is_enabled: false, rating }
    }
}

/// Whether the game has several of what `words` name.
fn is_crowd(kinds: &[EntityKind], words: &str) -> bool {
    kinds.iter().skip(1).any(|kind| kind.declaration.many && Scope::words(kind.get_name()) == words)
}

/// The hook for the function or signal at `path`, if a manifest could name it.
fn describe_site(
    paths: &PathTable,
    traces: &[Trace],
    kinds: &[EntityKind],
    path: PathId,
    language: Language,
) -> Option<FoundHook> {
    let node = &paths[path];
    let owner = paths.list_ancestry(path).skip(1).find(|owner| !paths[*owner].key.get_text().starts_with(".__"));
    let list = owner.filter(|owner| paths[*owner].element == Some(*owner)).and_then(|owner| paths[owner].parent);
    let member_kind =
        kinds.iter().find(|kind| list.is_some() && kind.path == list && kind.declaration.path.starts_with("res://"));
    let owner_words = match member_kind {
        Some(kind) => split_words(kind.get_name()),
        None => owner.map(|owner| paths[owner].words.clone()).unwrap_or_default(),
    };
    let (when, is_known) = describe_event(&owner_words, &node.words, |words| is_crowd(kinds, words));
    let is_decoration = owner_words
        .iter()
        .chain(&node.words)
        .any(|word| DECORATION.contains(word) && !["timer", "collision", "screen"].contains(&&**word));
    let is_excluded =
        node.words.first().is_none_or(|word| NOT_EVENTS.contains(word)) || node.key.get_text().starts_with(".__");
    if is_decoration || is_excluded || LIBRARY.matches_any(&paths.list_all_words(path)) {
        return None;
    }
    let mut site = HookSite::default();
    let mut subject = None;
    if let Some(kind) = member_kind {
        site.signal = Some(format!("{}{}", kind.get_name(), node.key.get_text()));
        site.values = vec!["source".into()];
        subject = Some(kind.get_name().clone());
    } else {
        // A hook on an object that is replaced during play would be lost with it.
        let is_stable =
            |id: PathId| traces.iter().all(|trace| trace.get_changes(id).len() <= 1 || language != Language::Lua);
        let is_usable =
            paths.is_expression(path) && is_singular(paths, traces, path) && paths.list_ancestry(path).all(is_stable);
        if !is_usable
            || *traces[0].get_value(path, 0) != Value::Event
            || !traces[0].is_primary(path)
            || node.words == ["ready"]
        {
            return None;
        } else if language == Language::Lua {
            site.after = Some(node.text.clone());
            site.values = LUA_VALUES.map(String::from).into();
        } else {
            site.signal = Some(node.text.clone());
        }
    }
    Some(FoundHook { subject, ..FoundHook::new(site, when, 2.0 * f64::from(is_known) - 0.1 * f64::from(node.depth)) })
}

/// Everything that might be a hook. Each has a name of its own, so that all can be tried in one playout.
pub(super) fn list_hook_candidates(
    paths: &PathTable,
    traces: &[Trace],
    kinds: &[EntityKind],
    goals: &[&FoundGoal],
    language: Language,
) -> Vec<FoundHook> {
    let is_event = |path: &PathId| {
        traces.iter().any(|trace| trace.get_changes(*path).iter().any(|(_, value)| *value == Value::Event))
    };
    let mut candidates: Vec<FoundHook> = vec![];
    for hook in paths.list_ids().filter(is_event).filter_map(|path| describe_site(paths, traces, kinds, path, language))
    {
        if !candidates.iter().any(|known| known.site == hook.site) {
            candidates.push(hook);
        }
    }
    candidates.sort_by(|left, right| right.rating.total_cmp(&left.rating));
    candidates.truncate(MAX_PROBED_COUNT);
    for kind in kinds.iter().filter(|kind| kind.path.is_some()) {
        let site =
            HookSite { appears: Some(kind.get_name().clone()), values: vec!["arg1".into()], ..HookSite::default() };
        let when = format!("{} appears", add_article(&Scope::words(kind.get_name()), true));
        candidates.push(FoundHook { subject: Some(kind.get_name().clone()), ..FoundHook::new(site, when, 1.5) });
    }
    let is_expression = |goal: &&&FoundGoal| goal.path.as_ref().is_some_and(|path| !path.starts_with("res://"));
    for goal in goals.iter().filter(|goal| goal.id.is_some()).filter(is_expression) {
        let falls = goal.is_health || goal.goal.get_sign() < 0.0;
        let label = goal.get_label();
        let verb = if label.ends_with('s') && !label.ends_with("ss") { "go" } else { "goes" };
        let site = HookSite {
            rises: goal.path.clone().filter(|_| !falls),
            falls: goal.path.clone().filter(|_| falls),
            ..HookSite::default()
        };
        candidates.push(FoundHook::new(site, format!("the {label} {verb} {}", if falls { "down" } else { "up" }), 1.6));
    }
    for (index, hook) in candidates.iter_mut().enumerate() {
        hook.site.name = format!("hook{index}").into();
    }
    candidates
}

/// One hook's calls in one playout.
#[derive(Default)]
struct Calls {
    ticks: Vec<u32>,
    is_outside_play: bool,
    /// For each of its values, the ids of the objects that it gave.
    object_ids: Vec<Vec<u64>>,
}

fn group_calls(trace: &Trace) -> BTreeMap<usize, Calls> {
    let mut by_hook: BTreeMap<usize, Calls> = BTreeMap::new();
    for row in &trace.outcome.calls {
        let [tick, hook, phase, ids @ ..] = &row[..] else { continue };
        let get_integer = |value: &serde_json::Value| value.as_f64().unwrap_or_default() as u64;
        let calls = by_hook.entry(get_integer(hook) as usize).or_default();
        calls.is_outside_play |= phase != "play";
        calls.ticks.push(get_integer(tick) as u32);
        calls.object_ids.resize_with(ids.len(), Vec::new);
        for (known, id) in calls.object_ids.iter_mut().zip(ids) {
            known.push(get_integer(id));
        }
    }
    by_hook
}

/// What `candidates` did in `traces`, which were played with all of them as hooks.
pub(super) struct EventEvidence<'a> {
    pub paths: &'a PathTable,
    pub traces: &'a [Trace],
    pub kinds: &'a [EntityKind],
    pub numbers: &'a [FoundNumber],
    pub tick_rate: f64,
}

impl EventEvidence<'_> {
    fn has_numbers(&self, kind: &Name) -> bool {
        self.numbers.iter().any(|number| number.is_enabled && number.kind.as_ref() == Some(kind))
    }

    /// The index of a value that is always an entity of one kind with several members, and that kind.
    fn find_subject(&self, calls: &[Option<&Calls>], kind_ids: &[Vec<BTreeSet<u64>>]) -> Option<(usize, &Name)> {
        let count_in = |value: usize, ids: &[BTreeSet<u64>]| {
            let count = |(calls, ids): (&Option<&Calls>, &BTreeSet<u64>)| {
                calls
                    .and_then(|calls| calls.object_ids.get(value))
                    .map_or(0, |given| given.iter().filter(|id| ids.contains(id)).count())
            };
            calls.iter().zip(ids).map(count).sum::<usize>()
        };
        let call_count: usize = calls.iter().flatten().map(|calls| calls.ticks.len()).sum();
        (0..LUA_VALUES.len()).find_map(|value| {
            let is_always_object =
                calls.iter().flatten().all(|calls| calls.object_ids.get(value).is_some_and(|ids| !ids.contains(&0)));
            let mut matching = self
                .kinds
                .iter()
                .zip(kind_ids)
                .map(|(kind, ids)| (kind, count_in(value, ids)))
                .filter(|(_, count)| *count > 0);
            // An entity that lives briefly may be in no snapshot.
            let (kind, count) = matching.next().filter(|_| is_always_object && matching.next().is_none())?;
            (kind.declaration.many && 5 * count >= 2 * call_count).then_some((value, kind.get_name()))
        })
    }

    /// The candidates that are events, the best first.
    pub fn choose_hooks(&self, candidates: Vec<FoundHook>) -> Vec<FoundHook> {
        let by_trace: Vec<_> = self.traces.iter().map(group_calls).collect();
        let kind_ids: Vec<Vec<BTreeSet<u64>>> = self
            .kinds
            .iter()
            .map(|kind| self.traces.iter().map(|trace| kind.list_object_ids(self.paths, trace)).collect())
            .collect();
        let played_secs = self.traces.iter().map(|trace| f64::from(trace.outcome.ticks)).sum::<f64>() / self.tick_rate;
        let mut events = vec![];
        for (index, mut hook) in candidates.into_iter().enumerate() {
            let calls: Vec<Option<&Calls>> = by_trace.iter().map(|by_hook| by_hook.get(&index)).collect();
            let call_count: f64 = self
                .traces
                .iter()
                .filter_map(|trace| trace.outcome.fired.get(index))
                .map(|count| f64::from(*count))
                .sum();
            let list_ticks = |calls: &Option<&Calls>| {
                calls.map(|calls| calls.ticks.iter().copied().collect::<BTreeSet<u32>>()).unwrap_or_default()
            };
            let ticks: Vec<Vec<u32>> = calls.iter().map(|calls| list_ticks(calls).into_iter().collect()).collect();
            let is_steady = ticks.iter().any(|ticks| {
                ticks.windows(STEADY_TICK_COUNT).any(|run| (run[run.len() - 1] - run[0]) as usize == run.len() - 1)
            });
            // What happens only as the game ends cannot change it.
            let is_in_time = |(ticks, trace): (&Vec<u32>, &Trace)| {
                ticks.first().is_some_and(|first| f64::from(*first) < 0.9 * f64::from(trace.outcome.ticks))
            };
            let timely_count = ticks.iter().zip(self.traces).filter(|pair| is_in_time(*pair)).count();
            if timely_count == 0
                || is_steady
                || call_count > MAX_CALLS_PER_SECOND * played_secs
                || calls.iter().flatten().any(|calls| calls.is_outside_play)
            {
                continue;
            }
            if hook.site.after.is_some() {
                let subject = self.find_subject(&calls, &kind_ids);
                hook.site.values = subject.iter().map(|(value, _)| LUA_VALUES[*value].into()).collect();
                hook.subject = subject.map(|(_, kind)| kind.clone());
                if let Some((kind, rest)) = hook.subject.as_ref().zip(hook.when.strip_prefix("something")) {
                    hook.when = add_article(&Scope::words(kind), true) + rest;
                }
            }
            hook.calls_per_playout = (call_count / self.traces.len() as f64 * 10.0).round() / 10.0;
            hook.rating += 3.0 * f64::from(hook.subject.as_ref().is_some_and(|kind| self.has_numbers(kind)))
                + 2.0 * timely_count as f64 / self.traces.len() as f64
                + f64::from(hook.calls_per_playout >= 3.0);
            events.push((hook, ticks));
        }
        events.sort_by(|left, right| right.0.rating.total_cmp(&left.0.rating));
        // Hooks that fire together are one event, unless one of them brings an entity that mechanics can change.
        let coincide = |left: &[Vec<u32>], right: &[Vec<u32>]| {
            left.iter().zip(right).all(|(left, right)| {
                left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left.abs_diff(*right) <= 1)
            })
        };
        let mut distinct: Vec<(FoundHook, Vec<Vec<u32>>)> = vec![];
        for (hook, ticks) in events {
            let adds_subject = |known: &FoundHook| {
                hook.subject != known.subject && hook.subject.as_ref().is_some_and(|kind| self.has_numbers(kind))
            };
            if !distinct.iter().any(|(known, known_ticks)| {
                known.when == hook.when || coincide(known_ticks, &ticks) && !adds_subject(known)
            }) {
                distinct.push((hook, ticks));
            }
        }
        let mut hooks: Vec<FoundHook> = distinct.into_iter().map(|(hook, _)| hook).take(MAX_LISTED_COUNT).collect();
        let needs_timer = hooks.iter().filter(|hook| hook.calls_per_playout >= 1.0).count() < MIN_EVENT_COUNT;
        for hook in hooks.iter_mut().take(MAX_ENABLED_COUNT) {
            hook.is_enabled = true;
        }
        let mean_secs = played_secs / self.traces.len().max(1) as f64;
        let period_secs = if mean_secs >= 3.0 * TIMER_SECS { TIMER_SECS } else { (mean_secs / 3.0).floor().max(1.0) };
        let site = HookSite { every_ticks: Some((period_secs * self.tick_rate) as u32), ..HookSite::default() };
        let timer = FoundHook::new(
            site,
            if period_secs == 1.0 { "a second passes".into() } else { format!("{period_secs} seconds pass") },
            0.0,
        );
        hooks.push(FoundHook {
            is_enabled: needs_timer,
            calls_per_playout: (mean_secs / period_secs).floor(),
            ..timer
        });
        for index in 0..hooks.len() {
            let words: Vec<String> = split_words(&hooks[index].when)
                .into_iter()
                .filter(|word| !WordList("a an the is does").contains(word))
                .collect();
            let name = if hooks[index].site.every_ticks.is_some() { "time_passes".into() } else { words.join("_") };
            hooks[index].site.name =
                create_free_name(&name, |name| hooks[..index].iter().any(|known| *known.site.name == *name));
        }
        hooks
    }
}
