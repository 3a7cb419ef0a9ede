//! Hands out a runner's sprints one after another, each proven in the real game, and adapts the pace to the player.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Course, Generator, Mix, Order, REST, RUNGS_PER_PACE};
use crate::game::track::{Sprint, Track};
use crate::game::{Game, Player, Request, Route};
use crate::mechanic::{Mechanic, Name};
use crate::playtest::pilot::{Difficulty, Pilot};
use crate::playtest::{Control, Interrupt, Protocol};
use crate::{Problem, Result};

/// How many sprints are tried for one place.
const ATTEMPTS: u32 = 24;
/// An adaptive pace goes up one rung for each sprint that is cleared, and down this many for each that is not. So it
/// settles where one in four is failed.
const SETBACK: u32 = 3;

/// What sprints are proven against.
#[derive(Clone, Copy)]
pub struct Circuit<'a> {
    pub course: &'a Course,
    pub mix: &'a Mix,
    pub protocol: &'a Protocol,
    pub mechanic: &'a Arc<Mechanic>,
    pub control: &'a Control,
}

/// A sprint that has been proven.
pub struct Issued {
    pub sprint: Sprint,
    pub slack: u32,
    /// If a bot was asked for.
    pub difficulty: Difficulty,
    /// To generate it and to prove it, with any that were turned down before it.
    pub times: [Duration; 2],
}

impl<'a> Circuit<'a> {
    pub fn track(&self, sprints: Vec<Sprint>) -> Track {
        Track { mechanic: self.mechanic.to_string(), sprints }
    }

    pub fn request(&self, track: &Track, player: Player) -> Request {
        Request { level: Some(track.text().into()), ..self.protocol.request(self.mechanic, &player.into(), 0) }
    }

    fn pilot<'b>(&self, game: &'b mut dyn Game, sprints: &[Sprint]) -> Result<Pilot<'b>>
    where
        'a: 'b,
    {
        Pilot::new(game, &self.request(&self.track(sprints.to_vec()), Player::Person), None, self.control)
    }

    /// The chunks that cannot be cleared on their own at some pace of the mix, with the boss or without.
    pub fn impossible_chunks(&self, game: &mut dyn Game) -> Result<Vec<Name>, Interrupt> {
        let (generator, mut barred) = (Generator::new(self.course, self.mix, &[])?, vec![]);
        for rung in
            (0..if self.mix.adaptive { self.course.paces.len() as u32 } else { 1 }).map(|pace| pace * RUNGS_PER_PACE)
        {
            let (usual, slack) = (
                generator.sprint(Order { rung, ..Order::default() })?,
                generator.pace(&self.mix.movement, rung).1.slack,
            );
            let boss =
                self.mix.boss.as_ref().map(|name| generator.pace(name, rung).1).filter(|pace| pace.boss_every > 0);
            let attacked = boss.map(|pace| Sprint {
                boss: true,
                dials: usual.dials.clone().into_iter().chain(pace.boss.clone()).collect(),
                ..usual.clone()
            });
            for (chunk, sprint) in self
                .course
                .chunks
                .0
                .values()
                .flat_map(|chunk| [&usual].into_iter().chain(&attacked).map(move |sprint| (chunk, sprint)))
            {
                let rest = if *chunk.action == *REST { &chunk.file } else { &sprint.rest }.clone();
                let alone = Sprint { chunks: vec![chunk.file.clone()], rest, ..sprint.clone() };
                if !barred.contains(&chunk.file) && self.pilot(game, &[alone])?.prove(&[], slack)?.is_none() {
                    barred.push(chunk.file.clone());
                }
            }
        }
        Ok(barred)
    }

    /// One route through a whole level, joins included.
    pub fn route(&self, game: &mut dyn Game, sprints: &[Sprint], slack: u32) -> Result<Option<Route>, Interrupt> {
        let rests = self.course.chunks.lay_out(sprints)?;
        let waypoints = Vec::from_iter(rests[1..sprints.len()].iter().map(|pieces| pieces[0].along(0.5)));
        Ok(self.pilot(game, sprints)?.prove(&waypoints, slack)?.map(|proof| proof.route()))
    }

    /// Where the middle of the runner is on each tick, in columns and rows.
    pub fn path(&self, game: &mut dyn Game, sprints: &[Sprint], route: &Route) -> Result<Vec<[f64; 2]>> {
        let mut path = vec![];
        let middle = |[left, top, right, bottom]: [f64; 4]| [left.midpoint(right), top.midpoint(bottom)];
        self.pilot(game, sprints)?.fly_watched(route, u32::MAX, |game| path.extend(game.body().map(middle)))?;
        Ok(path)
    }
}

pub struct Director<'a> {
    circuit: Circuit<'a>,
    generator: Generator<'a>,
    /// Of the next sprint.
    order: Order,
}

impl<'a> Director<'a> {
    pub fn new(circuit: Circuit<'a>, barred: &[Name], seed: u64) -> Result<Self> {
        let generator = Generator::new(circuit.course, circuit.mix, barred)?;
        Ok(Self { circuit, order: Order { seed, rung: generator.first_rung(), ..Order::default() }, generator })
    }

    pub fn seed(&self) -> u64 {
        self.order.seed
    }

    /// Begins another level. An adaptive pace stays where it has got to.
    pub fn restart(&mut self, seed: u64) {
        self.order =
            Order { seed, rung: if self.circuit.mix.adaptive { self.order.rung } else { 0 }, ..Order::default() };
    }

    /// How the player did on a sprint. Only an adaptive pace cares.
    pub fn tell(&mut self, cleared: bool) {
        let (top, rung) = (self.circuit.course.paces.len() as u32 * RUNGS_PER_PACE, &mut self.order.rung);
        if self.circuit.mix.adaptive {
            *rung = if cleared { top.min(*rung + 1) } else { rung.saturating_sub(SETBACK) };
        }
    }

    /// `bot` is the timing error of a bot to measure it with.
    pub fn next(&mut self, game: &mut dyn Game, bot: Option<f64>) -> Result<Issued, Interrupt> {
        let (order, mut times, mut refused) = (self.order, [Duration::ZERO; 2], vec![]);
        let slack = self.generator.pace(&self.circuit.mix.movement, order.rung).1.slack;
        for attempt in 0..ATTEMPTS {
            let began = Instant::now();
            let sprint = self.generator.sprint(Order { attempt, ..order })?;
            let (made, mut pilot) = (began.elapsed(), self.circuit.pilot(game, std::slice::from_ref(&sprint))?);
            let proof = pilot.prove(&[], slack)?;
            times = [times[0] + made, times[1] + began.elapsed() - made];
            if let Some(proof) = proof {
                let difficulty = bot.map(|error| proof.difficulty(slack, error)).transpose()?.unwrap_or_default();
                (self.order.number, self.order.rung) =
                    (order.number + 1, order.rung + u32::from(!self.circuit.mix.adaptive));
                return Ok(Issued { sprint, slack, difficulty, times });
            }
            refused = sprint.chunks;
        }
        let problem = format!(
            "none of {ATTEMPTS} sprints could be proven, though each chunk can be. The last was {}",
            refused.join(", ")
        );
        Err(Problem::new(problem)
            .help("give the chunks more level ground at their ends, or ask for less `slack`")
            .into())
    }
}
