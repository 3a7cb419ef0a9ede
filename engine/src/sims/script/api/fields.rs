//! Fields, and the properties and methods that the manifest builds from the game's own functions.

use std::rc::Rc;

use rhai::{Dynamic, Engine};

use super::Param::{Any, Entity, Game, Memory, Number, Text, Vector};
use super::{Call, bind, dynamic, finite, value, vector};
use crate::game::Metrics;
use crate::mechanic::{Field, GAME, Name, Owner, Type};
use crate::sims::script::host::{GameRef, Host, MemoryRef};
use crate::sims::world::{FieldKey, Vec2};
use crate::{Problem, Result};

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    let owners = &host.source.scope.owners;
    for receiver in [Game, Entity] {
        // Rhai tries the indexer when a name has no accessor.
        bind(engine, host, "index$get$", &[receiver, Text], |call| get(call, &FieldKey::new(&call.text(1)?)));
        bind(engine, host, "index$set$", &[receiver, Text, Any], |call| {
            set(call, &FieldKey::new(&call.text(1)?), call.args[2])
        });
        for name in &host.source.field_names {
            let scripted =
                owners.values().any(|owner| owner.fields.get(name).is_some_and(|field| field.getter.is_some()));
            let (read, written) = (FieldKey::new(name), FieldKey::new(name));
            let getter = if scripted { get_property } else { get };
            bind(engine, host, &format!("get${name}"), &[receiver], move |call| getter(call, &read));
            let setter = if scripted { set_property } else { set };
            // Exact types are found sooner than `Any`.
            for given in [Number, Vector, Any] {
                let written = written.clone();
                bind(engine, host, &format!("set${name}"), &[receiver, given], move |call| {
                    setter(call, &written, call.args[1])
                });
            }
        }
    }
    bind(engine, host, "index$get$", &[Memory, Text], |call| {
        memory(call, |memory, name| memory.get(name).unwrap_or(0.0).into())
    });
    bind(engine, host, "index$set$", &[Memory, Text, Number], |call| {
        let number = call.number(2)?;
        memory(call, |memory, name| {
            memory.set(&name.into(), number);
            Dynamic::UNIT
        })
    });
    for (kind, owner) in owners {
        for (name, method) in owner.methods.iter().filter(|(_, method)| method.scripted) {
            let params: Vec<_> = [if &**kind == GAME { Game } else { Entity }]
                .into_iter()
                .chain(method.params.iter().map(|_| Any))
                .collect();
            let (function, returns) = (name.clone(), method.returns.clone());
            bind(engine, host, name, &params, move |call| delegate(call, &function, returns.as_ref()));
        }
    }
}

fn get(call: &Call, key: &FieldKey) -> Result<Dynamic> {
    call.host.state.borrow().get(call.owner(0), key).map(dynamic)
}

fn set(call: &Call, key: &FieldKey, given: &Dynamic) -> Result<Dynamic> {
    call.host.charge(call.host.state.borrow().timed_effects() / 16);
    call.host.write(call.owner(0), key, value(given)?).map(Dynamic::from)
}

/// The property of this name on the receiver, if it is one there. On another kind it may be a plain field.
fn property<'a>(call: &'a Call, name: &Name) -> Option<&'a Field> {
    let world = &call.host.state.borrow().world;
    let owners = &call.host.source.scope.owners;
    let owner: &Owner = match call.owner(0) {
        Some(id) => owners.get(&world.rules.kinds[world.entity(id)?.kind].name)?,
        None => owners.get(GAME)?,
    };
    owner.fields.get(name).filter(|field| field.getter.is_some())
}

fn get_property(call: &Call, key: &FieldKey) -> Result<Dynamic> {
    match property(call, &key.name) {
        Some(Field { getter: Some(getter), ty, .. }) => delegate(call, getter, Some(ty)),
        _ => get(call, key),
    }
}

fn set_property(call: &Call, key: &FieldKey, given: &Dynamic) -> Result<Dynamic> {
    match property(call, &key.name) {
        Some(Field { setter: Some(setter), .. }) => delegate(call, setter, None),
        // Rhai writes a property back unchanged after a method call on it.
        Some(_) if value(&get_property(call, key)?) == value(given) => Ok(Dynamic::UNIT),
        Some(_) => Err(Problem::new(format!("`{}` can only be read", key.name))),
        None => set(call, key, given),
    }
}

/// Passes a call on to one of the game's functions, with `game` in front.
fn delegate(call: &Call, function: &str, returns: Option<&Type>) -> Result<Dynamic> {
    let rest = call.args.iter().skip(usize::from(call.owner(0).is_none())).map(|arg| Dynamic::clone(arg));
    let args: Vec<Dynamic> = [Dynamic::from(GameRef)].into_iter().chain(rest).collect();
    args.iter().filter(|arg| arg.is_float()).try_for_each(|arg| finite(arg).map(drop))?;
    args.iter().filter(|arg| arg.is::<Vec2>()).try_for_each(|arg| vector(arg).map(drop))?;
    let result = call.host.nested(|| call.host.call(call.context.engine(), function, args))?;
    match returns {
        Some(ty) if !call.host.is_a(&result, ty) => {
            Err(Problem::new(format!("`{function}` must give {ty}, as tinker.toml says")))
        }
        Some(Type::Number) => value(&result).map(dynamic),
        _ => Ok(result),
    }
}

fn memory(call: &Call, access: impl FnOnce(&mut Metrics, &str) -> Dynamic) -> Result<Dynamic> {
    let state = &mut *call.host.state.borrow_mut();
    let memory = match call.args[0].read_lock::<MemoryRef>().and_then(|memory| memory.0) {
        Some(id) => state.mechanics.memory(id),
        None => Some(&mut state.bot.memory),
    };
    let name = call.text(1)?;
    Ok(memory.map_or(Dynamic::UNIT, |memory| access(memory, &name)))
}
