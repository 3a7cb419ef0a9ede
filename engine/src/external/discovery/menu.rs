//! Finds the way from a game's first screen into play, by a best-first search over keys, clicks and waits.

use std::collections::BTreeSet;

use super::explorer::{Explorer, Probe};
use super::keys::{is_system_key, parse_direction, rank_menu_key};
use super::names::{WordList, split_words};
use super::paths::PathId;
use super::screens::{
    IDLE_SAMPLE_SECS, Liveliness, PLAY_LABELS, SCORED_SAMPLE_COUNT, compute_signature, find_transitions,
    is_input_state, is_structure, measure_liveliness,
};
use super::trace::Trace;
use crate::external::MenuStep;
use crate::external::protocol::{ClickTarget, InputRow};
use crate::playtest::Interrupt;

const MAX_STEP_COUNT: usize = 8;
const MAX_EXPANSION_COUNT: usize = 14;
/// The search ends after this many expansions without a better screen, once one responds like play.
const MAX_STALE_EXPANSIONS: usize = 3;
const MAX_KEY_COUNT: usize = 9;
const MAX_TARGET_COUNT: usize = 8;
const MAX_CHILD_COUNT: usize = 5;
/// How much better a screen must score for each further step that it takes.
const STEP_COST: f64 = 0.75;
/// How much less promising a screen is if one with the same texts and buttons has been expanded.
const FAMILIARITY_COST: f64 = 4.0;
/// Of the ways that a person took, the shortest whose score is within this of the best is the way in.
const SHOWN_SCORE_MARGIN: f64 = 2.0;
const FADE_PROMISE: f64 = 4.0;

const OTHER_LABELS: WordList =
    WordList("quit exit option setting credit about help back highscore high salir sair online multiplayer");

/// A screen, and how to reach it.
pub(super) struct Screen {
    pub steps: Vec<MenuStep>,
    pub liveliness: Liveliness,
    pub idle: Trace,
    /// Added to its score when the next screen to expand is chosen.
    promise: f64,
    is_expanded: bool,
}

/// The way in, with the keys that the game may use.
pub(super) struct MenuResult {
    pub screen: Screen,
    pub candidate_keys: Vec<String>,
}

impl Screen {
    fn has_same_labels(&self, other: &Screen) -> bool {
        let list_labels =
            |screen: &Screen| screen.idle.targets.iter().map(|target| target.label.clone()).collect::<Vec<_>>();
        self.idle.texts.last() == other.idle.texts.last() && list_labels(self) == list_labels(other)
    }

    fn get_net_score(&self) -> f64 {
        self.liveliness.score - self.steps.iter().map(get_step_cost).sum::<f64>()
    }
}

fn get_step_cost(step: &MenuStep) -> f64 {
    match step {
        MenuStep::Wait(seconds) => STEP_COST + 0.1 * seconds,
        MenuStep::Click(_) => STEP_COST + 0.1,
        MenuStep::Key(_) | MenuStep::Run(_) => STEP_COST,
    }
}

pub(super) struct MenuSearch<'a, 'b> {
    explorer: &'a mut Explorer<'b>,
    source_code: String,
    reported_keys: BTreeSet<String>,
}

impl<'a, 'b> MenuSearch<'a, 'b> {
    pub fn new(explorer: &'a mut Explorer<'b>) -> Self {
        let source_code =
            explorer.source.staging.read_source(explorer.source.program.get_adapter().get_source_extension());
        Self { explorer, source_code, reported_keys: BTreeSet::new() }
    }

    fn list_candidate_keys(&self) -> Vec<String> {
        let reported: Vec<String> = self.reported_keys.iter().cloned().collect();
        let keys = self.explorer.source.program.get_adapter().list_candidate_keys(&self.source_code, &reported);
        keys.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    fn create_probe(&self, steps: &[MenuStep], sample_secs: &[f64]) -> Probe {
        let menu = self.explorer.source.setup.build_timeline(steps);
        // Nothing has been drawn before the first tick.
        let first_tick = u32::from(menu.ticks == 0);
        let ticks: Vec<u32> =
            sample_secs.iter().map(|seconds| self.explorer.count_ticks(*seconds).max(first_tick)).collect();
        Probe { menu: Some(menu), follows_scenes: true, ..Probe::new(&ticks) }
    }

    /// Holds right and up, and then left and down, and moves the pointer likewise.
    fn create_steering_rows(&self) -> Vec<InputRow> {
        let ([width, height], keys) = (self.explorer.source.geometry.window, self.list_candidate_keys());
        let create_row = |seconds: f64, arrows: [usize; 2], share: f64| InputRow {
            tick: self.explorer.count_ticks(seconds) + 1,
            keys: keys
                .iter()
                .filter(|key| parse_direction(key).is_some_and(|(arrow, _)| arrows.contains(&arrow)))
                .cloned()
                .collect(),
            pointer: Some([width * share, height * (1.0 - share)]),
            code: None,
        };
        // A snake takes one turn at a time, so up is pressed again on its own.
        let first_half = [(0.0, [1, 2]), (0.2, [1, 1]), (0.3, [1, 2])]
            .map(|(seconds, arrows)| create_row(seconds, arrows, 0.55 + seconds / 1.5));
        let second_half = [0.7, 0.9, 1.1].map(|seconds| create_row(seconds, [0, 3], 0.8 - seconds / 2.0));
        [first_half, second_half].concat()
    }

    /// Plays each of `ways` with no input and with the directions. Those that fail or quit are left out.
    pub fn evaluate(&mut self, ways: Vec<(Vec<MenuStep>, f64)>) -> Result<Vec<Screen>, Interrupt> {
        let idle_probes: Vec<Probe> =
            ways.iter().map(|(steps, _)| self.create_probe(steps, &IDLE_SAMPLE_SECS)).collect();
        let idle_traces = self.explorer.observe(&idle_probes)?;
        if let [(steps, _)] = &ways[..]
            && steps.is_empty()
            && let Some(fault) = idle_traces[0].outcome.fault.as_ref().filter(|_| idle_traces[0].ticks.is_empty())
        {
            return Err(self.explorer.source.locate_error(fault).into());
        }
        for trace in &idle_traces {
            self.reported_keys.extend(trace.reported_keys.iter().cloned());
            self.explorer.source.geometry.window = trace.outcome.window.unwrap_or(self.explorer.source.geometry.window);
        }
        let rows = Some(self.create_steering_rows());
        let create_steered = |(steps, _): &(Vec<MenuStep>, f64)| Probe {
            rows: rows.clone(),
            ..self.create_probe(steps, &IDLE_SAMPLE_SECS[..SCORED_SAMPLE_COUNT])
        };
        let steered_probes: Vec<Probe> = ways.iter().map(create_steered).collect();
        let steered_traces = self.explorer.observe(&steered_probes)?;
        let mut screens = vec![];
        for (((steps, promise), idle), steered) in ways.into_iter().zip(idle_traces).zip(steered_traces) {
            if idle.get_sample_count() >= 2 || steps.is_empty() {
                let liveliness = measure_liveliness(&self.explorer.paths, &idle, &steered);
                // The step may have begun a fade to another screen.
                let is_fading =
                    idle.texts.first() != idle.texts.last() && liveliness.progress > 0.0 && !liveliness.has_avatar;
                let promise = promise + FADE_PROMISE * f64::from(is_fading);
                screens.push(Screen { steps, liveliness, idle, promise, is_expanded: false });
            }
        }
        Ok(screens)
    }

    /// Each is a step, and how promising it is.
    fn list_actions(&self, screen: &Screen, is_thorough: bool) -> Vec<(MenuStep, f64)> {
        let mut keys = self.list_candidate_keys();
        let uses_mouse = keys.iter().any(|key| key == "mouse1");
        keys.retain(|key| !key.starts_with("mouse") && !is_system_key(key));
        // Where nothing moves by itself, the first move may be what launches a ball or a snake.
        let is_waiting_for_move = |(arrow, _)| screen.liveliness.is_still && arrow == 1;
        keys.retain(|key| !screen.liveliness.has_avatar || parse_direction(key).is_none_or(is_waiting_for_move));
        keys.sort_by_key(|key| rank_menu_key(key));
        keys.truncate(if is_thorough { 4 * MAX_KEY_COUNT } else { MAX_KEY_COUNT });
        let mut actions: Vec<_> = keys
            .into_iter()
            .map(|key| (2.0 - f64::from(rank_menu_key(&key)), key))
            .map(|(promise, key)| (MenuStep::Key(key), promise))
            .collect();

        let rate_target = |target: &ClickTarget| {
            let words = split_words(&format!("{} {}", target.label, target.code.as_deref().unwrap_or_default()));
            if OTHER_LABELS.matches_any(&words) { -6.0 } else { 3.0 * f64::from(PLAY_LABELS.matches_any(&words)) }
        };
        let mut targets: Vec<&ClickTarget> =
            screen.idle.targets.iter().filter(|target| uses_mouse || target.code.is_some()).collect();
        // A button that has been pressed may still be in the scene, out of view.
        let is_used = |code: &String| screen.steps.contains(&MenuStep::Run(code.clone()));
        targets.retain(|target| !target.code.as_ref().is_some_and(is_used));
        targets.sort_by(|left, right| rate_target(right).total_cmp(&rate_target(left)));
        for target in targets.into_iter().take(if is_thorough { 4 * MAX_TARGET_COUNT } else { MAX_TARGET_COUNT }) {
            let step = target.code.clone().map_or(MenuStep::Click([target.x.round(), target.y.round()]), MenuStep::Run);
            actions.push((step, rate_target(target)));
        }
        let [width, height] = self.explorer.source.geometry.window;
        let mut shares = vec![[0.5, 0.5]];
        if is_thorough {
            shares.extend([0.5, 0.2, 0.8].into_iter().flat_map(|x| (2..15).map(move |row| [x, f64::from(row) / 16.0])));
        }
        let clicks =
            shares.into_iter().map(|[x, y]| (MenuStep::Click([(x * width).round(), (y * height).round()]), -0.5));
        actions.extend(clicks.filter(|_| uses_mouse));
        actions
    }

    /// The ways from `screen` to others that are not in `signatures`, each with how promising it is.
    fn expand(
        &mut self,
        screen: &Screen,
        signatures: &mut BTreeSet<u64>,
        is_thorough: bool,
    ) -> Result<Vec<(Vec<MenuStep>, f64)>, Interrupt> {
        let extend = |step: MenuStep| [&screen.steps[..], &[step]].concat();
        let actions = self.list_actions(screen, is_thorough);
        let step_secs = f64::from(self.explorer.source.setup.build_timeline(&[MenuStep::Run(String::new())]).ticks)
            / self.explorer.source.setup.tick_rate;
        let steps = [MenuStep::Wait(step_secs), MenuStep::Wait(step_secs)]
            .into_iter()
            .chain(actions.iter().map(|(step, _)| step.clone()));
        let probes: Vec<Probe> = steps.map(|step| self.create_probe(&extend(step), &[0.0, 1.5])).collect();
        let traces = self.explorer.observe(&probes)?;
        let (paths, unchanged) = (&self.explorer.paths, &traces[0]);
        let noise: BTreeSet<PathId> = unchanged.list_differences(&traces[1]).into_iter().collect();
        signatures.insert(compute_signature(paths, unchanged, 1, &screen.idle));

        let mut ways = vec![];
        for ((step, promise), trace) in actions.into_iter().zip(&traces[2..]) {
            let mut differences = trace.list_differences(unchanged);
            differences.retain(|path| !noise.contains(path) && !is_input_state(paths, *path));
            let is_structural = |path: &PathId| {
                is_structure(paths, *path)
                    && (0..2).any(|sample| {
                        let values = [trace, unchanged].map(|trace| trace.get_value(*path, sample));
                        !values[0].matches(values[1]) && values.iter().any(|value| value.get_number().is_none())
                    })
            };
            let changes_texts = trace.texts != unchanged.texts && unchanged.texts == traces[1].texts;
            if trace.get_sample_count() == 2
                && (changes_texts || !differences.is_empty())
                && signatures.insert(compute_signature(paths, trace, 1, &screen.idle) ^ 1)
            {
                ways.push((extend(step), promise + if differences.iter().any(is_structural) { 4.0 } else { 0.0 }));
            }
        }
        ways.sort_by(|left, right| right.1.total_cmp(&left.1));
        ways.truncate(MAX_CHILD_COUNT);
        let is_waiting = matches!(screen.steps.last(), Some(MenuStep::Wait(_)));
        let create_wait = |seconds: f64| match &screen.steps[..] {
            [earlier @ .., MenuStep::Wait(waited)] => {
                [earlier, &[MenuStep::Wait(((waited + seconds) * 100.0).round() / 100.0)]].concat()
            }
            _ => extend(MenuStep::Wait(seconds)),
        };
        // A step takes time, and things may start by themselves meanwhile. This is the control for that.
        if screen.liveliness.has_avatar && !ways.is_empty() {
            ways.push((extend(MenuStep::Wait(step_secs)), f64::NEG_INFINITY));
        }
        // A screen may ignore input while it fades in.
        if ways.is_empty() && !screen.liveliness.has_avatar && !is_waiting {
            ways.push((create_wait(2.0), 2.0));
        }
        if !screen.liveliness.has_avatar {
            ways.extend(
                find_transitions(paths, &screen.idle)
                    .into_iter()
                    .map(|sample| (create_wait(IDLE_SAMPLE_SECS[sample]), 5.0)),
            );
        }
        Ok(ways)
    }

    /// The liveliest of `ways`, allowing for their lengths.
    pub fn choose_among(mut self, ways: Vec<Vec<MenuStep>>) -> Result<MenuResult, Interrupt> {
        let mut screens = self.evaluate(vec![(vec![], 0.0)])?;
        screens.extend(self.evaluate(ways.into_iter().map(|steps| (steps, 0.0)).collect())?);
        // Presses made in play change a screen's score a little, so the first way that is about as good is the way in.
        let needed = screens.iter().filter(|screen| !is_needless(screen, &screens)).map(|screen| screen.liveliness);
        let best = needed.max_by(|left, right| left.score.total_cmp(&right.score)).unwrap_or_default();
        let is_as_good = |Screen { liveliness, .. }: &Screen| {
            liveliness.progress >= best.progress && liveliness.score >= best.score - SHOWN_SCORE_MARGIN
        };
        if let Some(index) = screens.iter().position(is_as_good) {
            screens = vec![screens.swap_remove(index)];
        }
        Ok(self.conclude(screens))
    }

    fn conclude(self, mut screens: Vec<Screen>) -> MenuResult {
        MenuResult { candidate_keys: self.list_candidate_keys(), screen: screens.swap_remove(find_best(&screens)) }
    }

    /// # Errors
    /// If the game does not load.
    pub fn search(mut self) -> Result<MenuResult, Interrupt> {
        let mut screens = self.evaluate(vec![(vec![], 0.0)])?;
        let (mut signatures, mut stale_count) = (BTreeSet::new(), 0);
        for _ in 0..MAX_EXPANSION_COUNT {
            let is_familiar =
                |screen: &Screen| screens.iter().any(|other| other.is_expanded && other.has_same_labels(screen));
            let get_priority = |screen: &Screen| {
                screen.get_net_score() + screen.promise - FAMILIARITY_COST * f64::from(is_familiar(screen))
            };
            let open = (0..screens.len())
                .rev()
                .filter(|index| !screens[*index].is_expanded && screens[*index].steps.len() < MAX_STEP_COUNT)
                .filter(|index| !is_needless(&screens[*index], &screens) || !is_familiar(&screens[*index]));
            let Some(index) =
                open.max_by(|left, right| get_priority(&screens[*left]).total_cmp(&get_priority(&screens[*right])))
            else {
                break;
            };
            screens[index].is_expanded = true;
            let mut ways = self.expand(&screens[index], &mut signatures, false)?;
            let has_found_play = screens.iter().any(|screen| screen.liveliness.has_avatar);
            let only_waits =
                ways.iter().all(|(steps, promise)| matches!(steps.last(), Some(MenuStep::Wait(_))) || *promise < 2.0);
            if !has_found_play && only_waits && screens.iter().filter(|screen| screen.is_expanded).count() <= 3 {
                ways.extend(self.expand(&screens[index], &mut signatures, true)?);
            }
            let mut known: Vec<Vec<MenuStep>> = screens.iter().map(|screen| screen.steps.clone()).collect();
            ways.retain(|(steps, _)| {
                !known.contains(steps) && {
                    known.push(steps.clone());
                    true
                }
            });
            let previous_best = find_best(&screens);
            screens.extend(self.evaluate(ways)?);
            let best = find_best(&screens);
            stale_count = if best == previous_best { stale_count + 1 } else { 0 };
            let stale_limit =
                if screens[best].liveliness.has_avatar { MAX_STALE_EXPANSIONS } else { 2 * MAX_STALE_EXPANSIONS };
            if stale_count >= stale_limit {
                break;
            }
        }
        self.drop_needless_steps(&mut screens)?;
        Ok(self.conclude(screens))
    }

    /// Adds to `screens` the best one's way without each of its steps, for as long as that gives a new best.
    fn drop_needless_steps(&mut self, screens: &mut Vec<Screen>) -> Result<(), Interrupt> {
        loop {
            let best = find_best(screens);
            let steps = &screens[best].steps;
            // Code presses a button even while it is hidden or disabled, so the steps that led to one must stay.
            let first_index = steps.iter().rposition(|step| matches!(step, MenuStep::Run(_))).unwrap_or(0);
            let shorter = (first_index..steps.len()).map(|index| [&steps[..index], &steps[index + 1..]].concat());
            let ways =
                shorter.filter(|way| screens.iter().all(|screen| screen.steps != *way)).map(|way| (way, 0.0)).collect();
            screens.extend(self.evaluate(ways)?);
            if screens[find_best(screens)].steps.len() >= screens[best].steps.len() {
                return Ok(());
            }
        }
    }
}

/// Once there is an avatar, a further step is worth taking only if it sets something going, as a serve does.
fn is_needless(screen: &Screen, screens: &[Screen]) -> bool {
    let Some((last_step, earlier_steps)) = screen.steps.split_last() else { return false };
    screens.iter().filter(|other| other.steps != screen.steps).any(|other| {
        let is_parent = other.steps == earlier_steps;
        let is_control = matches!(other.steps.split_last(), Some((MenuStep::Wait(_), steps)) if steps == earlier_steps)
            && !matches!(last_step, MenuStep::Wait(_));
        let does_as_much = (is_control || is_subsequence(&other.steps, &screen.steps))
            && other.liveliness.progress >= screen.liveliness.progress;
        let only_waits = is_parent && matches!(last_step, MenuStep::Wait(_));
        other.liveliness.has_avatar && (does_as_much || only_waits)
    })
}

/// The index of the earliest screen with the highest net score.
fn find_best(screens: &[Screen]) -> usize {
    let indices = (0..screens.len()).rev().filter(|index| !is_needless(&screens[*index], screens));
    indices
        .max_by(|left, right| screens[*left].get_net_score().total_cmp(&screens[*right].get_net_score()))
        .unwrap_or(0)
}

fn is_subsequence(part: &[MenuStep], whole: &[MenuStep]) -> bool {
    let mut remaining = whole.iter();
    part.iter().all(|step| remaining.any(|other| other == step))
}
