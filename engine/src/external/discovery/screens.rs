//! Tells a game's screens apart, and judges how much one looks like play.

use std::collections::BTreeSet;

use super::names::{DECORATION, WordList, split_words};
use super::paths::{PathId, PathTable};
use super::positions::find_positions;
use super::trace::{Trace, Value};

/// With no input a screen is watched for this long, in case it leads to another.
pub(super) const IDLE_SAMPLE_SECS: [f64; 20] =
    [0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 1.75, 2.0, 2.25, 2.5, 2.75, 3.0, 3.25, 3.5, 4.0, 4.5, 5.25, 6.0];
/// How many of those samples decide how lively it is.
pub(super) const SCORED_SAMPLE_COUNT: usize = 8;
/// The first of those samples by which an opening message has gone.
const LATE_SAMPLE: usize = 13;
/// How deep a path may be to count toward which screen the game is on.
const MAX_STRUCTURE_DEPTH: u32 = 4;
pub(super) const PLAY_LABELS: WordList =
    WordList("play start new begin go jugar jogar jouer iniciar single 1 easy normal continue level arcade ok");
const PLAY_TEXTS: WordList = WordList("score point lives health hp time wave level ammo coin puntos pontos");
const MENU_TEXTS: WordList =
    WordList("press start play quit exit paused over credit option setting select choose ready");

/// How much a screen looks like play.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Liveliness {
    pub score: f64,
    /// Whether the directions move something steadily.
    pub has_avatar: bool,
    /// Whether anything changes, by itself or with the directions.
    pub is_active: bool,
    /// Whether nothing keeps moving or spawning by itself.
    pub is_still: bool,
    /// How much moves by itself, and how much its texts are those of play.
    pub progress: f64,
}

pub(super) fn is_structure(paths: &PathTable, path: PathId) -> bool {
    let node = &paths[path];
    node.depth <= MAX_STRUCTURE_DEPTH
        && node.element.is_none()
        && node.key.get_text() != super::paths::LENGTH_KEY
        && !node.text.starts_with("res://")
}

/// Whether `path` only records what was pressed.
pub(super) fn is_input_state(paths: &PathTable, path: PathId) -> bool {
    let is_in_table =
        |id: PathId| WordList("keyboard input keys pressed released mouse baton").matches_any(&paths[id].words);
    WordList("mouse pressed released").matches_any(&paths[path].words)
        || paths.list_ancestry(path).skip(1).any(is_in_table)
}

/// A digest of which screen `trace` is on at `sample`. Numbers that change by themselves in `idle` do not count.
pub(super) fn compute_signature(paths: &PathTable, trace: &Trace, sample: usize, idle: &Trace) -> u64 {
    let describe = |path: PathId| match trace.get_value(path, sample) {
        Value::Missing => 0,
        Value::Number(number) if number.fract() != 0.0 || idle.count_number_changes(path, ..) > 0 => paths[path].shape,
        Value::Object(_) => paths[path].shape,
        value => crate::digest(&format!("{}{value:?}", paths[path].shape)),
    };
    let structure = trace.list_paths().filter(|path| is_structure(paths, *path) && !is_input_state(paths, *path));
    let texts = crate::digest(&trace.texts.get(sample).map(|texts| texts.concat()).unwrap_or_default());
    structure.map(describe).fold(texts, u64::wrapping_add)
}

/// The first samples at which a screen changes by itself. A value that keeps switching, like a blinking prompt, is no
/// such change.
pub(super) fn find_transitions(paths: &PathTable, idle: &Trace) -> Vec<usize> {
    let mut weights = vec![0; idle.get_sample_count()];
    let is_relevant = |path: &PathId| is_structure(paths, *path) && !DECORATION.matches_any(&paths[*path].words);
    for path in idle.list_paths().filter(is_relevant) {
        let changes = idle.get_changes(path);
        let is_discrete = changes.iter().any(|(_, value)| value.get_number().is_none()) || changes[0].0 > 0;
        if is_discrete && changes.len() <= 4 {
            for (sample, _) in changes.iter().filter(|(sample, _)| *sample > 0) {
                weights[*sample as usize] += 1;
            }
        }
    }
    let mut samples: Vec<usize> = (0..weights.len()).filter(|sample| weights[*sample] > 0).collect();
    samples.sort_by_key(|sample| std::cmp::Reverse(weights[*sample].min(4)));
    samples.truncate(3);
    samples
}

pub(super) fn measure_liveliness(paths: &PathTable, idle: &Trace, steered: &Trace) -> Liveliness {
    let count_shapes =
        |ids: &mut dyn Iterator<Item = PathId>| ids.map(|id| paths[id].shape).collect::<BTreeSet<_>>().len() as f64;
    let is_of_play =
        |path: PathId| !DECORATION.matches_any(&paths.list_near_words(path)) && !is_input_state(paths, path);
    let exists_at_start = |path: PathId| paths[path].element.is_some() || idle.get_number(path, 0).is_some();
    let mut positions = find_positions(paths, &[idle, steered]);
    positions.retain(|position| !DECORATION.matches_any(&position.words) && exists_at_start(position.get_path()));
    let is_moving = |position: &&super::positions::Position| {
        position.count_moves(idle, ..SCORED_SAMPLE_COUNT) > 1 && idle.is_primary(position.get_path())
    };
    let moving_count = count_shapes(&mut positions.iter().filter(is_moving).map(|position| position.get_path()));
    // A shot that the last step fired moves too, but nothing follows it.
    let is_growing = |path: &PathId| {
        let lengths: Vec<f64> = idle.list_numbers(*path).collect();
        paths[*path].key.get_text() == super::paths::LENGTH_KEY
            && is_of_play(*path)
            && lengths.windows(2).any(|pair| pair[1] > pair[0])
    };
    let keeps_moving = |position: &&super::positions::Position| {
        is_moving(position) && (paths[position.get_path()].element.is_none() || position.count_moves(idle, 16..) > 1)
    };
    let lasting_count = count_shapes(
        &mut positions
            .iter()
            .filter(keeps_moving)
            .map(|position| position.get_path())
            .chain(idle.list_paths().filter(is_growing)),
    );
    let is_varying = |path: &PathId| {
        idle.count_number_changes(*path, ..SCORED_SAMPLE_COUNT) > 0
            && idle.is_primary(*path)
            && exists_at_start(*path)
            && is_of_play(*path)
    };
    let varying_count = count_shapes(&mut idle.list_paths().filter(is_varying));

    let mut differences = steered.list_differences(idle);
    differences.retain(|path| idle.get_number(*path, 0).is_some() && is_of_play(*path));
    let response_count = count_shapes(&mut differences.iter().copied());
    // A menu's marker jumps once for each press, where an avatar keeps moving.
    let has_avatar = positions.iter().any(|position| {
        let get_offset = |sample| Some((position.get_point(steered, sample)?, position.get_point(idle, sample)?));
        let offsets =
            (0..SCORED_SAMPLE_COUNT).map_while(get_offset).map(|(own, idle)| [own[0] - idle[0], own[1] - idle[1]]);
        let offsets: Vec<[f64; 2]> = offsets.collect();
        offsets.len() > 3
            && offsets[0] == [0.0; 2]
            && offsets[..4].iter().any(|offset| *offset != [0.0; 2])
            && offsets.windows(2).filter(|pair| pair[0] != pair[1]).count() >= 3
    });

    let words: Vec<String> = idle.texts.iter().take(2).flatten().flat_map(|text| split_words(text)).collect();
    let shows_play = PLAY_TEXTS.matches_any(&words);
    // A message such as "Get ready" goes away by itself.
    let late_texts = &idle.texts[LATE_SAMPLE.min(idle.texts.len().saturating_sub(1))..];
    let shows_menu = MENU_TEXTS.matches_any(&words)
        && late_texts.iter().flatten().any(|text| MENU_TEXTS.matches_any(&split_words(text)));
    let has_play_button =
        idle.targets.iter().any(|target| target.code.is_some() && PLAY_LABELS.matches_any(&split_words(&target.label)));
    let text_score = 2.0 * f64::from(shows_play) - 3.0 * f64::from(shows_menu || has_play_button);
    // Play may have a button to pause it, where a menu has several.
    let button_count = idle.targets.iter().filter(|target| target.code.is_some()).count();
    let button_cost = button_count.saturating_sub(1).min(3) as f64;
    let response_score = response_count.min(3.0) + 3.0 * f64::from(response_count > 0.0 && text_score >= 0.0);
    let size = idle.list_paths().filter(|path| *idle.get_value(*path, 0) != Value::Missing && idle.is_primary(*path));
    let size_score = libm::log2(count_shapes(&mut { size }) + 1.0);
    Liveliness {
        score: 2.5 * moving_count.min(3.0)
            + 0.75 * varying_count.min(8.0)
            + lasting_count.min(2.0)
            + response_score
            + 8.0 * f64::from(has_avatar)
            + text_score
            + size_score
            - button_cost,
        has_avatar,
        is_still: lasting_count == 0.0,
        progress: lasting_count + text_score,
        is_active: varying_count + response_count > 0.0
            || idle.list_paths().any(|path| idle.count_number_changes(path, ..) > 0 && is_of_play(path)),
    }
}
