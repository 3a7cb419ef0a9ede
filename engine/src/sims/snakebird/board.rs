//! A level in play, for a person or the solver.

use super::estimate::Estimates;
use super::position::{Packing, Position, SNAKES, each};
use super::recall::{Recall, Spots};
use super::rules::{Event, Occupancy, Play, Witness};
use super::terrain::{Area, Spot, Terrain};
use super::{GROUND, SKY, SPIKES, Variant};
use crate::Result;
use crate::game::grid::{Board, Level, Move, TileSet, Turn, Way};
use crate::game::{Offer, Searchable, StateId, Successors};

pub(super) struct SnakeBoard {
    terrain: Terrain,
    packing: Packing,
    occupancy: Occupancy,
    position: Position,
    /// Worked out when a search begins.
    estimates: Option<Estimates>,
    tallies: [u32; 4],
    last_mover: Option<u8>,
    questions: Option<Box<Questions>>,
    recall: Option<Box<Recall>>,
    /// Whether `recall` applies to this level.
    recalls: bool,
}

/// For each spot: 1 if search asked whether it is solid, and 2 if it asked more.
struct Questions(Area<u8>);

impl Witness for Questions {
    const IS_CURIOUS: bool = true;

    fn bumped(&mut self, spot: Spot) {
        self.0[spot] |= 1;
    }

    fn examined(&mut self, spot: Spot) {
        self.0[spot] |= 2;
    }
}

#[derive(Default)]
struct Onlooker {
    tallies: [u32; 4],
    poses: Option<Vec<Position>>,
}

impl Witness for Onlooker {
    fn happened(&mut self, event: Event) {
        self.tallies[event as usize] += 1;
    }

    fn posed(&mut self, position: &Position) {
        self.poses.iter_mut().for_each(|poses| poses.push(*position));
    }
}

impl SnakeBoard {
    pub fn new(variant: Variant) -> Self {
        Self::on(Terrain::new(&Level::empty(1, 1), variant))
    }

    fn on(terrain: Terrain) -> Self {
        let (packing, position) = (Packing::new(&terrain), Position::start(&terrain));
        let (occupancy, estimates, tallies, last_mover, questions, recall, recalls) = <_>::default();
        Self { terrain, packing, occupancy, position, estimates, tallies, last_mover, questions, recall, recalls }
    }

    fn offer_moves(&mut self, from: Position, witness: &mut impl Witness, next: &mut Successors) {
        let Self { terrain, packing, occupancy, estimates: Some(estimates), .. } = self else { return };
        let mut play = Play::new(terrain, occupancy, from, witness);
        for snake in each(from.present & SNAKES) {
            for way in Way::ALL {
                let action = snake as u8 * 4 + way as u8;
                match play.step(snake, way) {
                    Turn::Won => return next.won = Some(action),
                    Turn::Made if let Some(estimate) = estimates.of(&play.now) => {
                        next.offers.push(Offer { action, estimate });
                        packing.pack(terrain, &play.now, &mut next.keys);
                    }
                    _ => {}
                }
            }
        }
    }
}

impl Searchable for SnakeBoard {
    fn key_words(&self) -> usize {
        self.packing.words
    }

    fn begin(&mut self, next: &mut Successors) -> Result<()> {
        self.recalls = self.recall.as_mut().is_some_and(|recall| recall.move_to(&self.terrain));
        let estimates = self.estimates.insert(Estimates::new(&self.terrain, self.questions.is_some() || self.recalls));
        if self.position.present & SNAKES == 0 {
            next.won = Some(0);
        } else if let Some(estimate) = estimates.of(&self.position) {
            next.offers.push(Offer { action: 0, estimate });
            self.packing.pack(&self.terrain, &self.position, &mut next.keys);
        }
        Ok(())
    }

    fn expand(&mut self, _: StateId, key: &[u32], next: &mut Successors) -> Result<()> {
        let recalled = self.recall.as_ref().filter(|_| self.recalls).map(|recall| recall.get(key, next));
        if recalled == Some(Some(true)) {
            return Ok(());
        }
        let from = self.packing.unpack(&self.terrain, key);
        match self.questions.take() {
            None if recalled == Some(None) => {
                let mut asked = Spots::default();
                self.offer_moves(from, &mut asked, next);
                self.recall.iter_mut().for_each(|recall| recall.put(key, asked, next));
            }
            None => self.offer_moves(from, &mut (), next),
            Some(mut questions) => {
                self.offer_moves(from, &mut *questions, next);
                self.questions = Some(questions);
            }
        }
        Ok(())
    }
}

impl Board for SnakeBoard {
    fn load(&mut self, level: &Level) -> Result<()> {
        *self = Self { recall: self.recall.take(), ..Self::on(Terrain::new(level, self.terrain.variant)) };
        Ok(())
    }

    fn play(&mut self, step: Move, film: Option<&mut Vec<Level>>) -> Result<Turn> {
        if !each(self.position.present & SNAKES).any(|snake| snake == usize::from(step.mover)) {
            return Ok(Turn::Refused);
        }
        let mut onlooker = Onlooker { tallies: self.tallies, poses: film.is_some().then(Vec::new) };
        let mut play = Play::new(&self.terrain, &mut self.occupancy, self.position, &mut onlooker);
        let (turn, after) = (play.step(step.mover.into(), step.way), play.now);
        if matches!(turn, Turn::Made | Turn::Won) {
            if self.last_mover.replace(step.mover).is_some_and(|last| last != step.mover) {
                onlooker.happened(Event::Switch);
            }
            (self.position, self.tallies) = (after, onlooker.tallies);
        }
        if let Some((film, poses)) = film.zip(onlooker.poses).filter(|_| turn != Turn::Refused) {
            film.extend(poses.iter().map(|pose| pose.shown(&self.terrain)));
        }
        Ok(turn)
    }

    fn move_of(&self, action: u8) -> Move {
        let sorted = Move::from(action);
        Move { mover: self.packing.snake_at(&self.terrain, &self.position, sorted.mover.into()) as u8, ..sorted }
    }

    fn position(&self) -> Level {
        self.position.shown(&self.terrain)
    }

    fn tallies(&self) -> Vec<u32> {
        self.tallies.into()
    }

    fn expect_edits_of(&mut self, level: Option<&Level>) {
        self.recall = level.map(|level| Recall::new(Terrain::new(level, self.terrain.variant)).into());
    }

    fn start_noting(&mut self) {
        self.questions = Some(Questions(Area::of(0)).into());
    }

    /// Fruit, exits and portals always matter, since they steer the search.
    fn noted(&self) -> Vec<TileSet> {
        let (level, [sky, ground, spikes]) = (&self.terrain.level, [SKY, GROUND, SPIKES].map(|tile| 1 << tile));
        let harmless = |cell| match (self.questions.as_ref().map(|asked| asked.0[self.terrain.spot(cell)]), level[cell])
        {
            (Some(0), SKY | GROUND | SPIKES) => sky | ground | spikes,
            (Some(1), GROUND | SPIKES) => ground | spikes,
            _ => 0,
        };
        level.cells().map(|cell| !harmless(cell)).collect()
    }
}
