//! The broad phase: which entities of a kind might be in a box.

use std::cell::{Cell, OnceCell};

use smallvec::SmallVec;

use super::grid::Grid;
use super::{EntityId, KindId, KindSet, Vec2, World};

/// Building a grid costs about as much as this many scans, so a group is scanned until it has been asked that often.
const SCANS_BEFORE_INDEXING: u32 = 12;
const SMALL_GROUP: usize = 12;

pub(super) type Slots = SmallVec<u32, 16>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Aabb {
    pub min: Vec2,
    pub max: Vec2,
}

impl Aabb {
    #[inline]
    pub fn swept(from: Vec2, to: Vec2, half: Vec2) -> Self {
        Self { min: from.min(to) - half, max: from.max(to) + half }
    }

    #[inline]
    pub fn around(centre: Vec2, half: Vec2) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    #[inline]
    pub fn meets(&self, other: &Aabb) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    #[inline]
    pub fn union(self, other: Aabb) -> Aabb {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// The entities of one kind.
#[derive(Clone, Default)]
pub(super) struct Group {
    /// Slots, oldest first.
    pub members: Vec<u32>,
    /// How many there have ever been.
    pub spawned: u32,
    /// A cache: results are the same with and without it. It counts in the order of the slots beside it.
    index: OnceCell<std::sync::Arc<(Grid, Vec<u32>)>>,
    scans: Cell<u32>,
}

impl Group {
    /// Call this when a member's bounds have changed.
    #[inline]
    pub fn invalidate(&mut self) {
        if self.scans.take() > SCANS_BEFORE_INDEXING {
            self.index.take();
        }
    }
}

impl World {
    /// Adds the live entities of `kind` whose bounds meet `area` to `found`, oldest first.
    #[inline(always)]
    pub(super) fn candidates(&self, kind: KindId, area: &Aabb, found: &mut Slots) {
        let group = &self.groups[kind];
        if let Some(index) = group.index.get() {
            if index.0.may_hold(area) {
                self.search_index(kind, area, found);
            }
            return;
        } else if group.members.len() > SMALL_GROUP
            && group.scans.replace(group.scans.get() + 1) >= SCANS_BEFORE_INDEXING
        {
            return self.search_index(kind, area, found);
        }
        for &slot in &group.members {
            if self.bounds[slot as usize].meets(area) && self.entities[slot as usize].alive {
                found.push(slot);
            }
        }
    }

    #[inline(never)]
    fn search_index(&self, kind: KindId, area: &Aabb, found: &mut Slots) {
        let group = &self.groups[kind];
        let (grid, slots) = &**group.index.get_or_init(|| {
            let boxes: Vec<Aabb> = group.members.iter().map(|slot| self.bounds[*slot as usize]).collect();
            (Grid::new(&boxes), group.members.clone()).into()
        });
        let start = found.len();
        grid.search(area, found);
        if found.len() == start {
            return;
        }
        found[start..].sort_unstable();
        // The grid outlives its destroyed members, whose slots another kind may have taken.
        let mut kept = start;
        for at in start..found.len() {
            let slot = slots[found[at] as usize];
            if self.entities[slot as usize].alive && self.entities[slot as usize].kind == kind {
                found[kept] = slot;
                kept += 1;
            }
        }
        found.truncate(kept);
    }

    /// The live entities of these kinds whose centres are within `distance` of `point`.
    pub fn near(&self, kinds: KindSet, point: Vec2, distance: f64) -> impl Iterator<Item = EntityId> {
        let mut found = Slots::new();
        kinds.for_each(|kind| self.candidates(kind, &Aabb::around(point, Vec2::splat(distance)), &mut found));
        let entities = found.into_iter().map(|slot| &self.entities[slot as usize]);
        entities.filter(move |entity| entity.position.distance(point) <= distance).map(|entity| entity.id)
    }
}
