//! An external game as the search for an automatic player needs to know it.

use super::controls::Controls;
use super::entities::EntityKind;
use super::trace::Trace;
use crate::Result;
use crate::auto_player::{AvatarLayout, GameLayout, KindLayout, PointerLayout};
use crate::external::ExternalSource;
use crate::external::adapters::WorkerMode;
use crate::external::isolation::IsolatedRunner;
use crate::external::job::KindSize;
use crate::game::Request;

/// The ticks between two points of an outcome's `track`.
const TRACK_TICKS: f64 = 12.0;

fn flip_y([x, y]: [f64; 2]) -> [f64; 2] {
    [x, -y]
}

/// The centre and size of the arena, with y pointing up. Most of `points` are in it, and it is no larger than the
/// `window`, which is all that a player sees of a world that scrolls.
fn estimate_arena(points: &[[f64; 2]], window: [f64; 2]) -> ([f64; 2], [f64; 2]) {
    let measure = |axis: usize| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        values.sort_by(f64::total_cmp);
        let get_percentile = |percent: usize| values.get(values.len() * percent / 100).copied();
        let (low, high) = get_percentile(3).zip(get_percentile(97)).unwrap_or((0.0, window[axis]));
        ((low + high) / 2.0, (high - low).min(window[axis]))
    };
    let ((centre_x, width), (centre_y, height)) = (measure(0), measure(1));
    // Entities may keep to one line, but the arena has the window's shape.
    let share = (width / window[0]).max(height / window[1]);
    (flip_y([centre_x, centre_y]), window.map(|side| side * if share > 0.0 { share } else { 1.0 }))
}

/// From what discovery found. The avatar's kind, if there is one, is the first of `kinds`.
pub(super) fn build_layout(
    source: &ExternalSource,
    controls: &Controls,
    kinds: &[EntityKind],
    idle: &Trace,
) -> GameLayout {
    // Each kind counts alike, however many members it has.
    let thin = |kind: &EntityKind| {
        kind.points.iter().step_by(kind.points.len().div_ceil(200).max(1)).copied().collect::<Vec<_>>()
    };
    let (arena_centre, arena_size) =
        estimate_arena(&kinds.iter().flat_map(thin).collect::<Vec<_>>(), source.geometry.window);
    let avatar = controls.avatar.as_ref().map(|position| AvatarLayout {
        start_position: position.get_point(idle, 0).map_or(arena_centre, flip_y),
        half_size: kinds[0].half_size,
        speed: controls.avatar_speed,
        has_heading: controls.heading.is_some(),
    });
    let describe_kind = |kind: &EntityKind| KindLayout {
        name: kind.get_name().clone(),
        half_size: kind.half_size,
        mean_position: flip_y(kind.get_mean_point()),
    };
    GameLayout {
        kinds: kinds.iter().skip(usize::from(avatar.is_some())).map(describe_kind).collect(),
        avatar,
        has_axis: controls.has_axis,
        arena_centre,
        arena_size,
        buttons: source.list_buttons(),
        pointer: controls.pointer.clone(),
    }
}

impl ExternalSource {
    /// From the manifest, and one playout of `template` with every control pressed at random.
    pub(crate) fn measure_layout(&self, template: &Request) -> Result<GameLayout> {
        let mut runner = IsolatedRunner::start(self.clone(), WorkerMode::Search)?;
        let job = self.create_job(
            &Request { player: self.create_random_request().player, ..template.clone() },
            runner.language,
        )?;
        let outcome = runner.run_in_fresh_process(&job, None)??.outcome;
        let track: &[[f64; 2]] = outcome.track.as_chunks().0;
        let (arena_centre, arena_size) =
            estimate_arena(&[track, outcome.extents.as_chunks().0].concat(), self.geometry.window);
        let get_largest_step =
            |axis: usize| track.windows(2).map(|pair| (pair[1][axis] - pair[0][axis]).abs()).fold(0.0, f64::max);
        let (mut kinds, mut avatar) = (vec![], None);
        for (kind, &KindSize { half_size, .. }) in self.setup.kinds.iter().zip(&self.geometry.sizes) {
            if Some(&kind.name) == self.setup.avatar.as_ref() {
                let speed = get_largest_step(0).max(get_largest_step(1)) * self.setup.tick_rate / TRACK_TICKS;
                let start_position = track.first().copied().map_or(arena_centre, flip_y);
                avatar = Some(AvatarLayout { start_position, half_size, speed, has_heading: kind.angle.is_some() });
            } else {
                kinds.push(KindLayout { name: kind.name.clone(), half_size, mean_position: arena_centre });
            }
        }
        let uses_mouse = self.setup.keys.values().any(|key| key.starts_with("mouse"));
        Ok(GameLayout {
            kinds,
            has_axis: [0, 1]
                .map(|axis| avatar.as_ref().is_none_or(|avatar| avatar.has_heading) || get_largest_step(axis) > 0.0),
            avatar,
            arena_centre,
            arena_size,
            buttons: self.list_buttons(),
            pointer: uses_mouse.then(|| PointerLayout {
                window: self.geometry.window,
                scales: vec![1.0],
                moves_avatar: false,
            }),
        })
    }
}
