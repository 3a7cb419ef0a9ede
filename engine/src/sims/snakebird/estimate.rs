//! The fewest moves that a position could still take, if heads could fly.
//!
//! A move takes any head one cell up or across at most. Falls and teleports are free.

use std::collections::VecDeque;

use super::position::{Position, SNAKES, each};
use super::terrain::{Area, IS_SOLID, Spot, Terrain};
use crate::game::grid::Way;

const NEVER: u16 = u16::MAX;

pub(super) struct Estimates {
    to_exit: Area<u16>,
    /// For each fruit, to it and from there to the exit.
    by_fruit: Vec<Area<u16>>,
}

impl Estimates {
    /// With `through_walls`, they hold whatever ground and spikes the level is given.
    pub fn new(terrain: &Terrain, through_walls: bool) -> Self {
        let (mut open, mut jumps) = (Area::of(false), vec![]);
        for cell in terrain.level.cells() {
            let spot = terrain.spot(cell);
            open[spot] = through_walls || terrain.flags[spot] & IS_SOLID == 0;
            for [from, to] in terrain.portals.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
                let portal = terrain.cell(from);
                let is_near = usize::from(cell.x.abs_diff(portal.x) + cell.y.abs_diff(portal.y)) < terrain.longest;
                jumps.extend(terrain.carried(spot, from, to).filter(|_| is_near).map(|landing| (landing, spot)));
            }
        }
        jumps.sort_unstable();
        let spread = |goal: Spot, onward: u16| {
            let (mut moves, mut pending) = (Area::of(NEVER), VecDeque::from([(goal, onward)]));
            while let Some((spot, count)) = pending.pop_front() {
                if !open[spot] || count >= moves[spot] {
                    continue;
                }
                moves[spot] = count;
                let before = |way: Way| spot.wrapping_sub(terrain.steps[way as usize]);
                pending.extend([Way::Left, Way::Right, Way::Up].map(|way| (before(way), count + 1)));
                pending.push_front((before(Way::Down), count));
                let landings = jumps[jumps.partition_point(|(landing, _)| *landing < spot)..].iter();
                landings
                    .take_while(|(landing, _)| *landing == spot)
                    .for_each(|jump| pending.push_front((jump.1, count)));
            }
            moves
        };
        let to_exit = spread(terrain.exit, 0);
        Self { by_fruit: terrain.fruit.iter().map(|fruit| spread(*fruit, to_exit[*fruit])).collect(), to_exit }
    }

    /// Nothing if it cannot be won.
    #[inline]
    pub fn of(&self, position: &Position) -> Option<u16> {
        let heads = || each(position.present & SNAKES).map(|snake| position.spots[snake]);
        let mut most = heads().fold(1, |most, head| most.max(self.to_exit[head]));
        let mut fruit = position.fruit;
        while fruit != 0 {
            let moves = &self.by_fruit[fruit.trailing_zeros() as usize];
            most = most.max(heads().fold(NEVER, |least, head| least.min(moves[head])));
            fruit &= fruit - 1;
        }
        (most != NEVER).then_some(most)
    }
}
