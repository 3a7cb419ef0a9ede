//! Generated mechanics, put through all that Tinker does with one.

use std::sync::Arc;

use tinker_engine::mechanic::Language;

use crate::{bundled, random_mechanics_in, read};

const GAMES: [&str; 10] = [
    "breakout",
    "dodgeball",
    "gravity-golf",
    "arkanoid",
    "survivors",
    "platformer",
    "runner",
    "sandbox",
    "escape-room",
    "spells",
];
const PLAYED_SECS: f64 = 3.0;
const BATCH: usize = 500;

/// Each is printed, read back, simplified, described, translated and played. Returns how many had a fault.
pub fn try_mechanics(count: usize, seed: u64) -> usize {
    let try_in = |name: &str| {
        let mut faults = 0;
        let project = bundled(name);
        let (scope, experiment) = (&project.scope, project.experiment_to_ask(None).unwrap().unwrap());
        let mut game = project.game().open().unwrap();
        let share = count.div_ceil(GAMES.len());
        for (batch, start) in (0..share).step_by(BATCH).enumerate() {
            for mechanic in
                random_mechanics_in(&project, experiment, seed << 32 | batch as u64, BATCH.min(share - start))
            {
                let simple = read(&project, &mechanic.to_string()).simplified(scope);
                drop((simple.describe(scope), simple.translate(scope, Language::Lua)));
                let mut request = experiment.protocol.requests(&Arc::new(mechanic), batch as u64).next().unwrap();
                request.scenario.seconds = PLAYED_SECS;
                if name == "platformer" {
                    let taps = (1..18).map(|turn| (10 * turn, tinker_engine::game::Act::Tap(1 << (turn % 2))));
                    request.player =
                        tinker_engine::game::Player::Route(tinker_engine::game::Route(taps.collect())).into();
                }
                faults += usize::from(game.play(&request).fault.is_some());
            }
        }
        faults
    };
    std::thread::scope(|threads| {
        GAMES.map(|name| threads.spawn(move || try_in(name))).into_iter().map(|game| game.join().unwrap()).sum()
    })
}
