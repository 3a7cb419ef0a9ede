//! Decides from the tests of the keys what the avatar is, and which keys are its arrows and buttons.

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use indexmap::IndexMap;

use super::explorer::Explorer;
use super::key_tests::{AVATAR_WORDS, KeyTest, KeyTests, RELEASE_SAMPLE, SAMPLE_SECS, drop_aliases, test_keys};
use super::keys::{is_action_key, is_system_key, parse_direction};
use super::names::create_free_name;
use super::paths::PathId;
use super::positions::{Position, find_positions};
use super::trace::Trace;
use crate::auto_player::{GameLayout, PointerLayout};
use crate::external::{ARROWS, MenuStep, Setup};
use crate::mechanic::Name;
use crate::playtest::Interrupt;

const MAX_KEY_COUNT: usize = 40;
const MAX_BUTTON_COUNT: usize = 4;

/// What the keys and the mouse do.
#[derive(Default)]
pub(super) struct Controls {
    /// The key for each control.
    pub keys: IndexMap<Name, String>,
    pub has_axis: [bool; 2],
    pub avatar: Option<Position>,
    /// In the game's units a second.
    pub avatar_speed: f64,
    /// The avatar's angle, and the factor that makes it radians, clockwise.
    pub heading: Option<(PathId, f64)>,
    /// Others that keys move, as in a game for two.
    pub rivals: Vec<Position>,
    pub pointer: Option<PointerLayout>,
    /// Keys that do something, and are left out, with the reason.
    pub excluded: Vec<(String, &'static str)>,
}

impl Controls {
    /// `preferred_keys` are those that a person was seen to use.
    pub fn discover(
        explorer: &mut Explorer,
        candidate_keys: &[String],
        preferred_keys: &BTreeSet<&String>,
    ) -> Result<Self, Interrupt> {
        let mut keys: Vec<String> = preferred_keys
            .iter()
            .copied()
            .chain(candidate_keys)
            .cloned()
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect();
        keys.sort_by_key(|key| !preferred_keys.contains(key) && !is_action_key(key));
        keys.truncate(MAX_KEY_COUNT);
        let results = test_keys(explorer, keys.clone())?;
        let paths = &explorer.paths;
        let traces: Vec<&Trace> =
            results.idle_traces.iter().chain(results.tests.iter().map(|test| &test.trace)).collect();
        let mut positions = find_positions(paths, &traces);
        positions.retain(|position| traces.iter().any(|trace| trace.is_primary(position.get_path())));
        let mut rated: Vec<(f64, &Position)> =
            positions.iter().filter_map(|position| Some((results.rate_avatar(paths, position)?, position))).collect();
        rated.sort_by(|left, right| right.0.total_cmp(&left.0));
        // What a key moves only later may be a mere consequence, such as a world that stops when the avatar dies.
        let is_moved_at_once = |position: &Position| {
            results
                .tests
                .iter()
                .any(|test| results.find_first_move(test, position).is_some_and(|(sample, _)| sample <= 2))
        };
        let moved = rated.first().filter(|(rating, _)| *rating > 1.0).map(|(_, position)| *position);
        let is_certain = |position: &&Position| AVATAR_WORDS.matches_any(&position.words) || is_moved_at_once(position);
        let avatar =
            moved.filter(is_certain).or_else(|| results.find_still_avatar(paths, &positions)).or(moved).cloned();

        let controls_avatar = avatar.clone();
        let mut controls = Self { keys: Setup::new(&explorer.source.program).keys, avatar, ..Self::default() };
        let mut tests: Vec<&KeyTest> = vec![];
        for test in &results.tests {
            match results.find_exclusion(paths, test, controls.avatar.as_ref()) {
                Some(reason) => controls.excluded.push((test.key.clone(), reason)),
                None => tests.push(test),
            }
        }
        drop_aliases(&mut tests);
        // An arrow that launches something else, and leaves the avatar where it is, serves.
        let is_serve = |test: &&KeyTest| {
            parse_direction(&test.key).is_some()
                && controls_avatar.as_ref().is_some_and(|avatar| results.find_first_move(test, avatar).is_none())
                && positions.iter().any(|position| results.launches(test, position))
        };
        let serve_tests = Vec::from_iter(tests.extract_if(.., |test| is_serve(test)));
        if let Some(avatar) = controls.avatar.clone() {
            controls.heading = results.find_heading(paths, &avatar);
            let get_speed = |test: &&KeyTest| {
                let offsets = results.list_offsets(test, &avatar);
                let get_step = |sample: usize| {
                    libm::hypot(
                        offsets[sample][0] - offsets[sample - 1][0],
                        offsets[sample][1] - offsets[sample - 1][1],
                    ) / (SAMPLE_SECS[sample] - SAMPLE_SECS[sample - 1])
                };
                (2..offsets.len().min(RELEASE_SAMPLE + 1)).map(get_step).fold(0.0, f64::max)
            };
            let steering = tests.iter().filter(|test| parse_direction(&test.key).is_some());
            controls.avatar_speed =
                steering.map(get_speed).filter(|speed| *speed > 0.0).reduce(f64::min).unwrap_or(0.0);
            // A rival has keys of its own.
            let is_moved_alone = |rival: &Position, test: &KeyTest| {
                results.find_first_move(test, rival).is_some_and(|(sample, _)| sample <= 2)
                    && results.find_first_move(test, &avatar).is_none()
            };
            let has_own_keys = |rival: &&Position| {
                tests.iter().any(|test| parse_direction(&test.key).is_some() && is_moved_alone(rival, test))
            };
            controls.rivals = rated
                .iter()
                .skip(1)
                .map(|(_, position)| *position)
                .filter(|_| controls.heading.is_none())
                .filter(has_own_keys)
                .cloned()
                .collect();
            tests.retain(|test| {
                parse_direction(&test.key).is_none() || !controls.rivals.iter().any(|rival| is_moved_alone(rival, test))
            });
        }
        // A key of the menu that acts only after a while starts the game again after a loss.
        let menu = &explorer.source.setup.menu;
        let is_restart = |test: &KeyTest| {
            test.idle_index > 0
                && menu.contains(&MenuStep::Key(test.key.clone()))
                && controls_avatar.as_ref().is_none_or(|avatar| results.find_first_move(test, avatar).is_none())
        };
        tests.retain(|test| !is_restart(test));
        controls.assign_arrows(&results, &tests, &keys);
        controls.assign_buttons(&results, &tests, preferred_keys);
        if let Some(test) = serve_tests.first() {
            controls.add_button(GameLayout::SERVE_BUTTON, &test.key);
        }
        let has_effect = |key: &String| results.tests.iter().any(|test| test.key == *key && !is_restart(test));
        controls.add_untested_buttons(
            &explorer.source.setup.menu,
            keys.iter().filter(|key| !has_effect(key)),
            preferred_keys,
        );
        controls.test_pointer(explorer)?;
        Ok(controls)
    }

    /// A key that is blocked at the start is taken to be the opposite of its partner.
    fn assign_arrows(&mut self, results: &KeyTests, tests: &[&KeyTest], all_keys: &[String]) {
        let measure = |test: &KeyTest| {
            self.avatar
                .as_ref()
                .filter(|_| self.heading.is_none())
                .and_then(|avatar| results.measure_direction(test, avatar))
        };
        for axis in 0..2 {
            let is_of_axis = |key: &str| parse_direction(key).filter(|(arrow, _)| arrow / 2 == axis);
            let named = tests.iter().filter_map(|test| Some((is_of_axis(&test.key)?, *test)));
            let pair = match named.min_by_key(|((_, family), test)| (measure(test).is_none(), *family)) {
                Some(((arrow, family), test)) => {
                    let partners = all_keys.iter().filter(|key| parse_direction(key) == Some((arrow ^ 1, family)));
                    let partner = partners.max_by_key(|key| (strsim::jaro_winkler(key, &test.key) * 1000.0) as u32);
                    // An avatar that wraps around the edge seems to go the wrong way, so the partner must agree.
                    let partner_test = tests.iter().find(|other| Some(&other.key) == partner);
                    let is_confirmed =
                        |direction: &usize| partner_test.is_none_or(|other| measure(other) != Some(*direction));
                    let direction =
                        measure(test).filter(|direction| direction / 2 == axis).filter(is_confirmed).unwrap_or(arrow);
                    let partner = partner.cloned().unwrap_or_else(|| self.keys[arrow ^ 1].clone());
                    Some(if direction % 2 == 0 { [test.key.clone(), partner] } else { [partner, test.key.clone()] })
                }
                None => {
                    let find_key = |direction| {
                        tests
                            .iter()
                            .find(|test| parse_direction(&test.key).is_none() && measure(test) == Some(direction))
                    };
                    find_key(2 * axis)
                        .zip(find_key(2 * axis + 1))
                        .map(|(less, more)| [less.key.clone(), more.key.clone()])
                }
            };
            // A snake cannot turn the way that it is going, or back, so those two keys do nothing at first.
            let find_unused = || {
                let (avatar, idle) = (self.avatar.as_ref()?, results.idle_traces.first()?);
                let family =
                    tests.iter().filter(|test| measure(test).is_some()).find_map(|test| parse_direction(&test.key))?.1;
                let (from, to) = (avatar.get_point(idle, 0)?, avatar.get_point(idle, RELEASE_SAMPLE)?);
                let is_steady = from[axis] != to[axis]
                    && from[1 - axis] == to[1 - axis]
                    && tests.iter().all(|test| {
                        parse_direction(&test.key).is_some() || test.key.starts_with("mouse") || measure(test).is_none()
                    });
                let find_key = |arrow| {
                    all_keys
                        .iter()
                        .find(|key| {
                            is_steady
                                && parse_direction(key) == Some((arrow, family))
                                && (idle.reported_keys.contains(key) || idle.reported_keys.is_empty())
                        })
                        .cloned()
                };
                Some([find_key(2 * axis)?, find_key(2 * axis + 1)?])
            };
            let pair = pair.or_else(find_unused);
            self.has_axis[axis] = pair.is_some();
            for (arrow, key) in pair.into_iter().flatten().enumerate() {
                self.keys[ARROWS[2 * axis + arrow]] = key;
            }
        }
    }

    fn add_button(&mut self, name: &str, key: &str) {
        let name =
            create_free_name(&name.trim_start_matches("key:").trim_start_matches("ui_").to_snake_case(), |name| {
                self.keys.contains_key(name)
            });
        self.keys.insert(name, key.to_owned());
    }

    fn count_buttons(&self) -> usize {
        self.keys.len() - ARROWS.len()
    }

    fn assign_buttons(&mut self, results: &KeyTests, tests: &[&KeyTest], preferred_keys: &BTreeSet<&String>) {
        let mut chosen: Vec<&KeyTest> = vec![];
        let has_usual_keys = tests.iter().any(|test| is_action_key(&test.key));
        // An avatar that rests until a key lowers it has no gravity, and so does not jump.
        let is_lowered = |test: &&KeyTest| {
            self.avatar.as_ref().is_some_and(|avatar| {
                results.measure_direction(test, avatar) == Some(3)
                    && avatar.count_moves(results.get_idle(test), ..RELEASE_SAMPLE) == 0
            })
        };
        let can_jump = self.heading.is_none() && !tests.iter().any(is_lowered);
        for &test in tests {
            let offsets = self.avatar.as_ref().map(|avatar| results.list_offsets(test, avatar)).unwrap_or_default();
            let get_height = |sample| Some(-self.avatar.as_ref()?.get_point(&test.trace, sample)?[1]);
            let heights: Vec<f64> = (0..SAMPLE_SECS.len()).map_while(get_height).collect();
            let peak = heights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let rises_first = offsets.iter().find(|offset| **offset != [0.0; 2]).is_some_and(|[x, y]| *y < -x.abs());
            let comes_down = heights.last().is_some_and(|last| peak - last > 0.25 * (peak - heights[0]).abs());
            // A high jump outlasts the test, but it slows while its key is still held.
            let speeds: Vec<f64> = (2..heights.len().min(RELEASE_SAMPLE + 1))
                .map(|sample| (heights[sample] - heights[sample - 1]) / (SAMPLE_SECS[sample] - SAMPLE_SECS[sample - 1]))
                .collect();
            let slows_steadily = speeds.len() > 2
                && speeds.windows(2).all(|pair| pair[1] > 0.0 && pair[1] < 0.95 * pair[0])
                && self.has_axis[0];
            let is_jump = rises_first && can_jump && (comes_down || slows_steadily);
            let is_arrow = parse_direction(&test.key).is_some()
                || self.keys.values().take(ARROWS.len()).any(|key| *key == test.key);
            let is_usable = is_action_key(&test.key) || preferred_keys.contains(&test.key) || !has_usual_keys;
            let is_duplicate = chosen.iter().any(|other| other.differences == test.differences)
                || is_jump && self.keys.contains_key("jump");
            if (is_jump || !is_arrow) && is_usable && !is_duplicate && self.count_buttons() < MAX_BUTTON_COUNT {
                chosen.push(test);
                self.add_button(
                    if is_jump {
                        "jump"
                    } else if test.key == "mouse1" {
                        "click"
                    } else if test.key == "return" {
                        "enter"
                    } else {
                        &test.key
                    },
                    &test.key,
                );
                // With a button for jumping, the vertical axis only repeats it.
                self.has_axis[1] &= !(is_jump && is_arrow);
            }
        }
    }

    /// Some keys matter only at the right moment: a click on a target, or serving after a lost ball.
    fn add_untested_buttons<'a>(
        &mut self,
        menu: &[MenuStep],
        inert_keys: impl Iterator<Item = &'a String>,
        preferred_keys: &BTreeSet<&String>,
    ) {
        let serve_key = menu.iter().rev().find_map(|step| match step {
            MenuStep::Key(key) => Some(Some(key)),
            MenuStep::Wait(_) => None,
            MenuStep::Click(_) | MenuStep::Run(_) => Some(None),
        });
        for key in inert_keys.filter(|key| parse_direction(key).is_none() && !is_system_key(key)) {
            let is_own_action =
                key.len() > 6 && !key.starts_with("ui_") && !key.starts_with("key:") && key != "kpenter";
            if serve_key.flatten() == Some(key) {
                self.add_button(GameLayout::SERVE_BUTTON, key);
            } else if key == "mouse1" && self.has_axis == [false; 2] {
                self.add_button("click", key);
            } else if (preferred_keys.contains(key) && key != "mouse1" || is_own_action && self.count_buttons() < 2)
                && self.count_buttons() < MAX_BUTTON_COUNT
            {
                self.add_button(key, key);
            }
        }
    }
}
