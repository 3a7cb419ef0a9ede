//! Every entity has a name that it keeps: `car_3` is the third Car that was spawned.

use super::{Entity, EntityId, World};
use crate::mechanic::{Name, Scope};

impl World {
    /// A kind that has only ever had one entity needs no number.
    pub fn name_of(&self, entity: &Entity) -> Name {
        let stem = &self.rules.kinds[entity.kind].stem;
        if self.groups[entity.kind].spawned == 1 { stem.clone() } else { format!("{stem}_{}", entity.serial).into() }
    }

    /// Nothing if this is not the name of any kind's entity. One that does not exist is not `alive`.
    pub fn named(&self, name: &str) -> Option<EntityId> {
        let (kind, serial) =
            Scope::split_name(name, |stem| self.rules.kinds.iter().position(|kind| &*kind.stem == stem))?;
        let members = &self.groups[kind].members;
        let at = members.binary_search_by_key(&serial, |slot| self.entities[*slot as usize].serial);
        Some(at.map_or(EntityId { slot: u32::MAX, generation: 0 }, |at| self.entities[members[at] as usize].id))
    }
}
