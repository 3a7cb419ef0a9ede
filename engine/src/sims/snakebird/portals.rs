//! Teleporting pieces that have just moved on to a portal.

use super::MAX_SNAKES;
use super::position::{BLOCKS, Pieces, SNAKES, each};
use super::rules::{Event, Occupant, Play, Witness};
use super::terrain::Spot;

impl<W: Witness> Play<'_, W> {
    /// `mover` is the snake that stepped, in the check that follows its step.
    #[inline(never)]
    pub fn check_portals(&mut self, moved: Pieces, step: Spot, mover: Option<usize>) {
        let moved = moved & self.now.present;
        let snakes = each(moved & SNAKES).filter(|snake| self.teleport(*snake, step, mover == Some(*snake))).count();
        if snakes > 0 || each(moved & BLOCKS).any(|block| self.teleport(block, step, false)) {
            self.witness.happened(Event::Teleport);
            self.witness.posed(&self.now);
            self.teleports += u8::from(!self.leave());
        }
    }

    /// True if the piece went. If it lies on both portals, the last jump that fits decides where it ends.
    fn teleport(&mut self, piece: usize, step: Spot, head_only: bool) -> bool {
        let (terrain, is_snake) = (self.terrain, piece < MAX_SNAKES);
        let Some(portals) = terrain.portals else { return false };
        let (spots, mut went) = (self.now.spots_of(terrain, piece), false);
        for (at, &portal) in spots.iter().enumerate().take(if head_only { 1 } else { usize::MAX }) {
            let Some(which) = portals.iter().position(|known| *known == portal) else { continue };
            self.mark(Pieces::MAX);
            let ahead = portal.wrapping_add(step);
            let was_there = match is_snake {
                true => !head_only && [at.wrapping_sub(1), at + 1].iter().any(|at| spots.get(*at) == Some(&ahead)),
                false => self.occupant(ahead) == Occupant::Piece(piece),
            };
            let carried = |spot: Spot| terrain.carried(spot, portal, portals[1 - which]);
            let mut is_free = |spot: Spot| {
                !self.is_solid(spot)
                    && match self.occupant(spot) {
                        Occupant::Piece(other) => other == piece,
                        Occupant::Fruit => !is_snake,
                        Occupant::Nothing => true,
                    }
            };
            let fits = !was_there && spots.iter().all(|spot| carried(*spot).is_some_and(&mut is_free));
            if let Some(first) = carried(spots[0]).filter(|_| fits) {
                self.place(piece, first);
                went = true;
            }
        }
        went
    }
}
