//! Learns whether the mouse pointer matters, and whether the avatar follows it.

use super::controls::Controls;
use super::explorer::Explorer;
use super::key_tests::{SAMPLE_SECS, create_probe, rate_avatar_name};
use super::names::{DECORATION, WordList};
use super::paths::{PathId, PathTable};
use super::positions::{Position, find_positions};
use super::screens::is_input_state;
use super::trace::Trace;
use crate::auto_player::{GameLayout, PointerLayout};
use crate::external::ARROWS;
use crate::external::protocol::InputRow;
use crate::playtest::Interrupt;

/// Where the pointer is put in its two tests, as shares of the window.
const POINTER_SHARES: [[f64; 2]; 2] = [[0.08, 0.3], [0.7, 0.7]];

impl Controls {
    /// Compares two playouts that differ only in where the pointer is.
    pub fn test_pointer(&mut self, explorer: &mut Explorer) -> Result<(), Interrupt> {
        let window = explorer.source.geometry.window;
        let buttons: Vec<String> = self
            .keys
            .iter()
            .skip(ARROWS.len())
            .filter(|(name, _)| &***name != GameLayout::SERVE_BUTTON)
            .map(|(_, key)| key.clone())
            .collect();
        let create_test = |index: usize| {
            let point = [0, 1].map(|axis| (window[axis] * POINTER_SHARES[index % 2][axis]).round());
            let press =
                InputRow { tick: explorer.count_ticks(SAMPLE_SECS[2]), keys: buttons.clone(), ..InputRow::default() };
            create_probe(explorer, 0.0, vec![InputRow { tick: 1, pointer: Some(point), ..InputRow::default() }, press])
        };
        let probes = [0, 1, 2].map(create_test);
        let traces = explorer.observe(&probes)?;
        let (paths, noise) = (&explorer.paths, traces[0].list_differences(&traces[2]));
        let mut differences = traces[0].list_differences(&traces[1]);
        differences.retain(|path| !noise.contains(path));
        let has_clicks = buttons.iter().any(|key| key.starts_with("mouse") || key.contains("click"));
        let is_of_play =
            |path: &PathId| !is_input_state(paths, *path) && !DECORATION.matches_any(&paths.list_near_words(*path));
        if !differences.iter().any(is_of_play) && !(has_clicks && self.avatar.is_none()) {
            return Ok(());
        }
        // What follows the pointer shows how the window's coordinates relate to the game's.
        let last_sample = traces[0].get_sample_count().min(traces[1].get_sample_count()).saturating_sub(1);
        let measure_scale = |position: &Position| {
            let (first, second) =
                (position.get_point(&traces[0], last_sample)?, position.get_point(&traces[1], last_sample)?);
            let get_scale = |axis: usize| {
                window[axis] * (POINTER_SHARES[1][axis] - POINTER_SHARES[0][axis]) / (second[axis] - first[axis])
            };
            let is_following = position.get_point(&traces[0], 0).is_some()
                && position.coordinates.iter().flatten().any(|path| differences.contains(path));
            [0, 1].map(get_scale).into_iter().find(|scale| is_following && (0.2..20.0).contains(scale))
        };
        let positions = find_positions(paths, &[&traces[0], &traces[1]]);
        let followers: Vec<(&Position, f64)> = positions
            .iter()
            .filter(|position| traces[0].is_primary(position.get_path()))
            .filter_map(|position| Some((position, measure_scale(position)?)))
            .collect();
        let best = followers
            .iter()
            .rev()
            .max_by(|left, right| rate_avatar_name(paths, left.0).total_cmp(&rate_avatar_name(paths, right.0)));
        let moves_avatar = (self.has_axis == [false; 2] || self.avatar.is_none())
            && best.is_some_and(|(position, _)| rate_avatar_name(paths, position) > -3.0);
        if moves_avatar {
            self.has_axis = [false; 2];
            self.avatar = best.map(|(position, _)| (*position).clone());
        }
        // Godot's adapter converts coordinates itself.
        let mut scales = vec![1.0];
        if explorer.get_language() == crate::mechanic::Language::Lua {
            scales.extend(
                list_declared_scales(paths, &traces[0], window)
                    .into_iter()
                    .chain(best.map(|(_, scale)| (scale * 2.0).round() / 2.0)),
            );
            scales = scales
                .into_iter()
                .filter(|scale| *scale > 0.0)
                .map(f64::to_bits)
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .map(f64::from_bits)
                .take(3)
                .collect();
        }
        self.pointer = Some(PointerLayout { window, scales, moves_avatar });
        Ok(())
    }
}

/// The factors by which a game that draws at a lower resolution may be enlarged.
fn list_declared_scales(paths: &PathTable, trace: &Trace, window: [f64; 2]) -> Vec<f64> {
    let get_scale = |path: PathId| {
        let (words, value) = (&paths[path].words, trace.get_number(path, 0)?);
        let is_width =
            WordList("width w").matches_any(words) && WordList("virtual game base native").matches_any(words);
        let scale =
            if is_width { window[0] / value } else { WordList("scale zoom").matches_any(words).then_some(value)? };
        (scale > 1.0 && scale <= 12.0 && paths[path].depth <= 2).then_some(scale)
    };
    trace.list_paths().filter_map(get_scale).collect()
}
