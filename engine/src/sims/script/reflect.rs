//! What a script game declared.

use super::host::Host;
use super::state::GAME_FIELDS;
use crate::game::{FieldInfo, Reflection};
use crate::mechanic::{GAME, Name, Scope, Type, Wording};
use crate::sims::world::{FieldKey, Kind, Native, Response, Value};

impl Host {
    /// Call this after `setup`.
    pub fn reflect(&self) -> Reflection {
        let state = &*self.state.borrow();
        let (world, rules) = (&state.world, &state.world.rules);
        let field = |name: &str, value: Value, native: Option<Native>, own: bool, writable: bool| {
            let magnitude = match &value {
                Value::Number(number) => number.abs(),
                Value::Vector(vector) => vector.length(),
                _ => 0.0,
            };
            let ty = match value {
                Value::Number(_) => Some(Type::Number),
                Value::Bool(_) => Some(Type::Bool),
                Value::Vector(_) => Some(Type::Vector),
                Value::Entity(id) => {
                    id.and_then(|id| world.entity(id)).map(|entity| Type::Object(rules.kinds[entity.kind].name.clone()))
                }
                Value::Text(_) => (native == Some(Native::Color)).then_some(Type::Color),
            };
            let wording = native.map_or_else(
                || Wording { noun: Scope::words(name), ..Wording::default() },
                |native| native.wording(name),
            );
            (Name::from(name), FieldInfo { ty, writable, own, magnitude, wording })
        };
        let of_kind = |kind: &Kind| {
            let names = kind.field_names.iter().map(|name| &**name).chain(Native::ALL.map(|(name, _)| name));
            let fields = names.map(FieldKey::new).filter_map(|key| {
                let value = kind.template.get(rules, 0, &key).ok()?;
                Some(field(
                    &key.name,
                    value,
                    key.native,
                    key.native.is_none(),
                    key.native.is_none_or(Native::is_writable),
                ))
            });
            (kind.name.clone(), fields.collect())
        };
        let of_game = state.wiring.field_names.iter().map(|name| &**name).chain(GAME_FIELDS).filter_map(|name| {
            let own = !GAME_FIELDS.contains(&name);
            Some(field(name, state.get(None, &FieldKey::new(name)).ok()?, None, own, own || name == "gravity"))
        });
        let mut functions: Vec<(Name, usize)> = self.functions().map(|(name, params)| (name.into(), params)).collect();
        functions.sort();
        Reflection {
            owners: rules.kinds.iter().map(of_kind).chain([(GAME.into(), of_game.collect())]).collect(),
            functions,
            buttons: state.wiring.buttons.clone(),
            steered: rules.kinds.iter().find(|kind| kind.steer.is_some() && !kind.runs).map(|kind| kind.name.clone()),
            bounces: (rules.kinds.iter().filter(|kind| kind.response == Some(Response::Bounce)))
                .flat_map(|kind| kind.blockers.map(|blocker| (kind.name.clone(), rules.kinds[blocker].name.clone())))
                .collect(),
            metrics: self.outcome(&[]).metrics.iter().map(|(name, _)| name.clone()).collect(),
            step_secs: rules.step_secs,
            language: None,
            is_noisy: false,
        }
    }
}
