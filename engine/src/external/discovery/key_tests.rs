//! Presses each key, and compares the playout with one in which nothing is pressed.

use std::collections::BTreeSet;

use super::explorer::{Explorer, Probe};
use super::keys::{is_system_key, parse_direction};
use super::names::{DECORATION, WordList};
use super::paths::{Key, PathId, PathTable};
use super::positions::Position;
use super::screens::is_input_state;
use super::trace::Trace;
use crate::external::protocol::InputRow;
use crate::playtest::Interrupt;

/// From the start of a press.
pub(super) const SAMPLE_SECS: [f64; 6] = [0.0, 0.07, 0.2, 0.4, 0.75, 1.2];
/// The key is released at this sample.
pub(super) const RELEASE_SAMPLE: usize = 4;
/// A key may do nothing at first, while the avatar lands or an introduction plays.
const DELAYS_SECS: [f64; 3] = [0.0, 1.2, 3.5];
pub(super) const AVATAR_WORDS: WordList =
    WordList("player ship paddle hero bird snake head car character avatar jugador jogador nave plane");
const ANGLE_WORDS: WordList = WordList("angle rotation rot r heading dir direction theta orientation ang");
const SYSTEM_STATE: WordList = WordList("pause paused debug debugging mute muted fullscreen");

/// One key's playout.
pub(super) struct KeyTest {
    pub key: String,
    pub trace: Trace,
    /// The index of the playout to compare it with.
    pub idle_index: usize,
    pub differences: Vec<PathId>,
}

impl KeyTest {
    /// Whether the two keys did exactly the same.
    fn is_alias_of(&self, other: &KeyTest) -> bool {
        let is_effect = |path: &PathId| self.differences.binary_search(path).is_ok();
        self.idle_index == other.idle_index
            && self.differences == other.differences
            && !self.trace.list_differences(&other.trace).iter().any(is_effect)
    }
}

/// Drops letters that repeat an arrow, and arrows that are only "any key".
pub(super) fn drop_aliases(tests: &mut Vec<&KeyTest>) {
    let get_arrow = |test: &KeyTest| parse_direction(&test.key).map(|(arrow, _)| arrow);
    let all = tests.clone();
    let has_alias = |test: &KeyTest, is_match: &dyn Fn(Option<usize>) -> bool| {
        all.iter().any(|other| is_match(get_arrow(other)) && test.is_alias_of(other))
    };
    tests.retain(|test| match get_arrow(test) {
        Some(arrow) => {
            !(has_alias(test, &|other| other == Some(arrow ^ 1)) && has_alias(test, &|other| other.is_none()))
        }
        None => test.key.len() > 1 || !has_alias(test, &|other| other.is_some()),
    });
}

pub(super) struct KeyTests {
    pub idle_traces: Vec<Trace>,
    pub tests: Vec<KeyTest>,
}

impl KeyTests {
    pub fn get_idle(&self, test: &KeyTest) -> &Trace {
        &self.idle_traces[test.idle_index]
    }

    /// How far the key had moved `position` at each sample while it was held.
    pub fn list_offsets(&self, test: &KeyTest, position: &Position) -> Vec<[f64; 2]> {
        let get_offset = |sample| {
            let (own, idle) =
                (position.get_point(&test.trace, sample)?, position.get_point(self.get_idle(test), sample)?);
            Some([own[0] - idle[0], own[1] - idle[1]])
        };
        (0..SAMPLE_SECS.len()).map_while(get_offset).collect()
    }

    /// The first sample at which the key had moved `position`, and the offset then.
    pub fn find_first_move(&self, test: &KeyTest, position: &Position) -> Option<(usize, [f64; 2])> {
        let is_involved =
            position.coordinates.iter().flatten().any(|path| test.differences.binary_search(path).is_ok());
        let offsets = if is_involved { self.list_offsets(test, position) } else { vec![] };
        offsets
            .into_iter()
            .enumerate()
            .take(RELEASE_SAMPLE + 1)
            .find(|(_, offset)| *offset != [0.0; 2])
            .filter(|(sample, _)| *sample > 0)
    }

    /// Which of [`ARROWS`] the key acts as on `position`. Up is the way in which y falls.
    pub fn measure_direction(&self, test: &KeyTest, position: &Position) -> Option<usize> {
        let (_, offset) = self.find_first_move(test, position)?;
        let named_axis = parse_direction(&test.key).map(|(arrow, _)| arrow / 2).filter(|axis| offset[*axis] != 0.0);
        let axis = named_axis.unwrap_or(usize::from(offset[1].abs() > offset[0].abs()));
        Some(2 * axis + usize::from(offset[axis] > 0.0))
    }

    /// A field of `position`'s owner that the right key keeps turning, with the factor that makes it radians, clockwise.
    pub fn find_heading(&self, paths: &PathTable, position: &Position) -> Option<(PathId, f64)> {
        let siblings = [position.owner, paths[position.get_path()].parent]
            .into_iter()
            .flatten()
            .flat_map(|owner| &paths[owner].children);
        let mut angles = siblings.copied().filter(|path| ANGLE_WORDS.matches_any(&paths[*path].words));
        let right_tests =
            || self.tests.iter().filter(|test| parse_direction(&test.key).is_some_and(|(arrow, _)| arrow == 1));
        // An avatar that faces the pointer turns as it moves, but the key moves it at once and straight to the right.
        let is_translation = |test: &KeyTest| {
            let is_at_rest = position.count_moves(self.get_idle(test), ..) == 0;
            is_at_rest && self.find_first_move(test, position).is_some_and(|(_, [x, y])| x > 0.0 && y == 0.0)
        };
        if right_tests().any(is_translation) {
            return None;
        }
        angles.find_map(|angle| {
            right_tests().find_map(|test| {
                let get_offset = |sample| {
                    Some(test.trace.get_number(angle, sample)? - self.get_idle(test).get_number(angle, sample)?)
                };
                let (early, middle, late) = (get_offset(1)?, get_offset(2)?, get_offset(3)?);
                let rate = (late - middle) / (SAMPLE_SECS[3] - SAMPLE_SECS[2]);
                let keeps_turning = early != middle
                    && rate.abs() > 0.5
                    && rate.abs() < 800.0
                    && (late - middle).abs() > 0.7 * (middle - early).abs();
                keeps_turning.then(|| (angle, rate.signum() * if rate.abs() > 20.0 { 1_f64.to_radians() } else { 1.0 }))
            })
        })
    }

    /// How much `position` behaves like the avatar. `None` if no key moves it.
    pub fn rate_avatar(&self, paths: &PathTable, position: &Position) -> Option<f64> {
        let mut by_direction = [0.0_f64; 4];
        for test in self.tests.iter().filter(|test| !is_system_key(&test.key) && !self.freezes_game(test)) {
            let Some((direction, (sample, offset))) =
                self.measure_direction(test, position).zip(self.find_first_move(test, position))
            else {
                continue;
            };
            let named = parse_direction(&test.key).filter(|(arrow, _)| arrow / 2 == direction / 2);
            let merit =
                if sample <= 2 { 2.0 } else { 0.7 } + named.map_or(0.0, |(_, family)| 1.0 - 0.2 * family as f64);
            // Something that chases the avatar is moved by the key too, but not straight along the key's axis.
            let is_straight = offset[1 - direction / 2].abs() <= 0.2 * offset[direction / 2].abs();
            by_direction[direction] = by_direction[direction].max(merit + f64::from(is_straight));
        }
        // A ball that rides on the paddle is moved by the paddle's keys, and also one way by the key that serves it.
        let is_paired = |direction: usize| by_direction[direction] > 0.0 && by_direction[direction ^ 1] > 0.0;
        let is_launched = |direction: usize| {
            let is_launch = |test: &KeyTest| {
                self.measure_direction(test, position) == Some(direction) && self.launches(test, position)
            };
            !is_paired(direction) && is_paired(direction ^ 2) && self.tests.iter().any(is_launch)
        };
        let get_merit = |direction: usize| if is_launched(direction) { -1.0 } else { by_direction[direction] };
        let evidence =
            (0..4).map(get_merit).sum::<f64>() + 5.0 * f64::from(self.find_heading(paths, position).is_some());
        (evidence > 0.0).then(|| evidence + rate_avatar_name(paths, position))
    }

    /// Whether the key sets `position` moving along both axes from rest, and it goes on after the key is released.
    pub fn launches(&self, test: &KeyTest, position: &Position) -> bool {
        let offsets = self.list_offsets(test, position);
        position.count_moves(self.get_idle(test), ..) == 0
            && offsets.get(2).is_some_and(|offset| !offset.contains(&0.0))
            && offsets.get(RELEASE_SAMPLE + 1).is_some_and(|last| *last != offsets[RELEASE_SAMPLE])
            && !AVATAR_WORDS.matches_any(&position.words)
    }

    /// One that is named like an avatar and that keys change, though its coordinates stay the same.
    pub fn find_still_avatar<'a>(&self, paths: &PathTable, positions: &'a [Position]) -> Option<&'a Position> {
        let is_changed = |owner: PathId| {
            self.tests.iter().flat_map(|test| &test.differences).any(|path| paths[*path].parent == Some(owner))
        };
        let named = positions
            .iter()
            .filter(|position| AVATAR_WORDS.matches_any(&position.words) && position.owner.is_some_and(is_changed));
        named.max_by(|left, right| rate_avatar_name(paths, left).total_cmp(&rate_avatar_name(paths, right)))
    }

    /// Whether a game that was changing stood still after the press.
    fn freezes_game(&self, test: &KeyTest) -> bool {
        let count_varying =
            |trace: &Trace| test.differences.iter().filter(|path| trace.count_number_changes(**path, 3..) > 0).count();
        let idle_count = count_varying(self.get_idle(test));
        let is_all_still = || {
            let count_all =
                |trace: &Trace| trace.list_paths().filter(|path| trace.count_number_changes(*path, 3..) > 0).count();
            2 * count_all(&test.trace) <= count_all(self.get_idle(test))
        };
        idle_count > 0 && count_varying(&test.trace) == 0 && parse_direction(&test.key).is_none() && is_all_still()
    }

    /// Why the key is no part of play, if that is so.
    pub fn find_exclusion(&self, paths: &PathTable, test: &KeyTest, avatar: Option<&Position>) -> Option<&'static str> {
        let idle = self.get_idle(test);
        let loses_avatar = avatar
            .is_some_and(|avatar| avatar.get_point(idle, 2).is_some() && avatar.get_point(&test.trace, 2).is_none());
        if test.trace.outcome.quit && !idle.outcome.quit {
            Some("quits")
        } else if test.trace.has_error && !idle.has_error && test.trace.get_sample_count() < idle.get_sample_count() {
            Some("raises an error")
        } else if loses_avatar || test.trace.get_sample_count() < idle.get_sample_count().min(3) {
            Some("leaves play")
        } else if self.freezes_game(test) {
            Some("pauses")
        } else if test
            .differences
            .iter()
            .any(|path| SYSTEM_STATE.matches_any(&paths[*path].words) && idle.get_number(*path, 0).is_none())
        {
            Some("changes a setting")
        } else {
            is_system_key(&test.key).then_some("is not for play")
        }
    }
}

pub(super) fn rate_avatar_name(paths: &PathTable, position: &Position) -> f64 {
    let node = &paths[position.owner.unwrap_or(position.get_path())];
    let index_penalty = node
        .element
        .map_or(0.0, |element| if let Key::Index(index) = paths[element].key { 1.0 + 0.2 * index as f64 } else { 0.0 });
    3.0 * f64::from(AVATAR_WORDS.matches_any(&position.words))
        - 7.0 * f64::from(DECORATION.matches_any(&position.words))
        + f64::from(position.owner.is_some())
        - 0.3 * f64::from(node.depth)
        - index_penalty
}

pub(super) fn create_probe(explorer: &Explorer, delay_secs: f64, rows: Vec<InputRow>) -> Probe {
    Probe { rows: Some(rows), ..Probe::new(&SAMPLE_SECS.map(|seconds| explorer.count_ticks(delay_secs + seconds))) }
}

/// Tests each key, and again later if it did nothing.
pub(super) fn test_keys(explorer: &mut Explorer, mut keys: Vec<String>) -> Result<KeyTests, Interrupt> {
    let mut results = KeyTests { idle_traces: vec![], tests: vec![] };
    for (idle_index, delay_secs) in DELAYS_SECS.into_iter().enumerate() {
        let (start, duration) = (explorer.count_ticks(delay_secs), explorer.count_ticks(SAMPLE_SECS[RELEASE_SAMPLE]));
        let presses = keys.iter().map(|key| InputRow::create_press(key, start, duration).into());
        // A key may need the pointer to be somewhere in the game.
        let [width, height] = explorer.source.geometry.window;
        let pointing =
            [InputRow { pointer: Some([(0.6 * width).round(), (0.4 * height).round()]), ..InputRow::default() }];
        let create_test = |rows: Vec<InputRow>| create_probe(explorer, delay_secs, [&pointing[..], &rows].concat());
        let probes: Vec<Probe> = [vec![], vec![]].into_iter().chain(presses).map(create_test).collect();
        let mut traces = explorer.observe(&probes)?.into_iter();
        let (idle, repeat) = (traces.next().unwrap_or_default(), traces.next().unwrap_or_default());
        let noise: BTreeSet<PathId> = idle.list_differences(&repeat).into_iter().collect();
        let mut inert_keys = vec![];
        for (key, trace) in keys.into_iter().zip(traces) {
            let mut differences = trace.list_differences(&idle);
            differences.retain(|path| !noise.contains(path) && !is_input_state(&explorer.paths, *path));
            if differences.is_empty() && trace.get_sample_count() >= idle.get_sample_count() {
                inert_keys.push(key);
            } else {
                results.tests.push(KeyTest { key, trace, idle_index, differences });
            }
        }
        // After a loss, a key that restarts the game would look like one that plays it.
        let has_ended = idle.get_sample_count() < SAMPLE_SECS.len();
        results.idle_traces.push(idle);
        keys = inert_keys;
        if keys.is_empty() || has_ended || idle_index > 0 && !results.tests.is_empty() {
            break;
        }
    }
    Ok(results)
}
