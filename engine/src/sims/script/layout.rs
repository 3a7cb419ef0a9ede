//! A script game as the search for an automatic player needs to know it.

use super::ScriptSource;
use crate::Result;
use crate::auto_player::{AvatarLayout, GameLayout, KindLayout};
use crate::game::{Input, Request, Steppable};
use crate::sims::world::{Dial, Vec2};

/// How many ticks apart the entities are looked at.
const SAMPLE_TICKS: u32 = 30;

#[derive(Clone, Default)]
struct KindSamples {
    position_sum: Vec2,
    count: u32,
    has_moved: bool,
}

impl ScriptSource {
    /// Watches one playout of `request`.
    pub(crate) fn measure_layout(&self, request: &Request) -> Result<GameLayout> {
        let mut game = self.open_script()?;
        game.start(request);
        let rules = game.rules();
        let (mut samples, mut avatar, mut has_axis) =
            (vec![KindSamples::default(); rules.kinds.len()], None, [false; 2]);
        for tick in 0_u32.. {
            if tick.is_multiple_of(SAMPLE_TICKS) {
                let world = &game.host.state.borrow().world;
                for entity in (0..rules.kinds.len()).flat_map(|kind| world.all(kind)) {
                    if Some(entity.id) != world.avatar {
                        let kind = &mut samples[entity.kind];
                        kind.position_sum += entity.position;
                        kind.count += 1;
                        kind.has_moved |= entity.velocity != Vec2::ZERO;
                    } else if avatar.is_none() {
                        // A game that reads the axes in its own script may use both.
                        has_axis =
                            rules.kinds[entity.kind].steer.unwrap_or(Vec2::ONE).to_array().map(|part| part != 0.0);
                        avatar = Some(AvatarLayout {
                            start_position: entity.position.into(),
                            half_size: [0.0; 2],
                            speed: entity[Dial::MoveSpeed],
                            has_heading: false,
                        });
                    }
                }
            }
            if !game.step(Input::default()) {
                break;
            }
        }
        // Kinds that were not seen may appear in better play.
        let mut kinds: Vec<_> = rules.kinds.iter().zip(samples).collect();
        kinds.sort_by_key(|(_, samples)| (!samples.has_moved, samples.count == 0));
        let describe_kind = |(kind, samples): (&crate::sims::world::Kind, KindSamples)| KindLayout {
            name: kind.name.clone(),
            half_size: [0.0; 2],
            mean_position: (samples.position_sum / f64::from(samples.count.max(1))).into(),
        };
        Ok(GameLayout {
            kinds: kinds.into_iter().map(describe_kind).collect(),
            has_axis: if avatar.is_some() { has_axis } else { [true; 2] },
            avatar,
            arena_centre: [0.0; 2],
            arena_size: rules.arena.map_or(rules.view, |half_size| half_size * 2.0).into(),
            buttons: game.host.state.borrow().wiring.buttons.clone(),
            pointer: None,
        })
    }
}
