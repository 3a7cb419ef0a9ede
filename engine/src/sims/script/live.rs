//! Looking into a playout, and changing it, between two ticks.

use super::ScriptGame;
use super::bots::Bot;
use super::state::{Actor, State};
use crate::game::{Change, Object, Player};
use crate::mechanic::{Name, Scope};
use crate::sims::world::{Entity, EntityId, Value};
use crate::{Result, sandbox};

impl State {
    /// The granted field of the game that holds it, if one does.
    fn holder_of(&self, entity: &Entity, scope: &Scope) -> Option<Name> {
        let fields = self.wiring.field_names.iter().zip(&self.fields);
        let mut holders = fields.filter(|(_, value)| **value == Value::Entity(Some(entity.id)));
        holders.find(|(name, _)| scope.reaches(name)).map(|(name, _)| name.clone())
    }
}

impl ScriptGame {
    /// How many ticks have been played.
    pub fn ticks(&self) -> u32 {
        self.host.state.borrow().world.tick
    }

    /// It takes effect before the next tick, as a request's change with that tick's number would.
    pub fn change(&mut self, change: &Change) {
        self.host.state.borrow_mut().apply(change);
    }

    /// Every living entity, back to front.
    pub fn objects(&self) -> Vec<Object> {
        let state = &*self.host.state.borrow();
        let object = |entity: &Entity| Object {
            name: state.holder_of(entity, &self.host.source.scope).unwrap_or_else(|| state.world.name_of(entity)),
            kind: state.world.rules.kinds[entity.kind].name.clone(),
            bounds: crate::game::Rect {
                centre: entity.position.as_vec2().to_array(),
                size: (entity.shape.half() * 2.0).as_vec2().to_array(),
            },
            color: entity.color,
            is_visible: entity.is_visible(),
            is_stationary: state.world.is_stationary(entity),
            digest: entity.digest(),
        };
        state.world.back_to_front().flat_map(|kind| state.world.all(kind.template.kind)).map(object).collect()
    }

    /// The two objects of the game's latest `game.ask`, if it has made one since the last call.
    pub(crate) fn take_ask(&mut self) -> Option<[Name; 2]> {
        let state = &mut *self.host.state.borrow_mut();
        let asked = state.asked.take()?;
        // A field may hold something else tomorrow, so an object's own name comes first.
        let name = |id: EntityId| {
            let (entity, scope) = (state.world.entity(id)?, &self.host.source.scope);
            let own = state.world.name_of(entity);
            Some(state.holder_of(entity, scope).filter(|_| !scope.reaches(&own)).unwrap_or(own))
        };
        Some([name(asked[0])?, name(asked[1])?])
    }

    /// Gives the controls to another player.
    pub(crate) fn hand_over(&mut self, player: &std::sync::Arc<Player>) -> Result<()> {
        let State { world, wiring, random, bot, request, .. } = &mut *self.host.state.borrow_mut();
        *bot = Bot::new(player, &world.rules, wiring, 0, &mut random[Actor::Player as usize])?;
        request.iter_mut().for_each(|request| std::sync::Arc::make_mut(request).player = player.clone());
        Ok(())
    }

    /// It differs between two copies of a playout if any field of the game or of an entity does.
    pub fn digest(&self) -> u64 {
        let state = self.host.state.borrow();
        state.world.digest(&state.fields)
    }

    /// The value of some Rhai that reads `game`, as a guardrail's rule does. True is 1, and false is 0.
    pub fn measure(&self, code: &str) -> Result<f64> {
        let value = self.host.look_up(&self.engine, &super::guard::compile(&self.engine, code)?)?;
        let number = sandbox::number(&value).or(value.as_bool().ok().map(f64::from));
        number.ok_or_else(|| super::api::expected("a number, or true or false,", &value))
    }
}
