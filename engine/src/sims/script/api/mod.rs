//! The functions and fields that scripts can use.

mod declare;
mod fields;
mod kind;
mod maths;
mod play;
mod spawn;

use std::any::TypeId;
use std::rc::Rc;

use rhai::{Array, Dynamic, Engine, FnPtr, ImmutableString, Map, NativeCallContext};

pub(super) use kind::cell_look;

use super::host::{GameRef, Host, MemoryRef};
use crate::mechanic::Name;
use crate::sims::world::{EntityId, KindId, KindSet, Value, Vec2};
use crate::{Problem, Result, sandbox};

/// One form of one function.
struct Native {
    /// How the manual and error messages show it. The name is the word before the first `(`.
    usage: &'static str,
    params: &'static [Param],
    run: fn(&Call) -> Result<Dynamic>,
}

#[derive(Clone, Copy)]
enum Param {
    Game,
    Entity,
    Memory,
    /// Whole or decimal.
    Number,
    Vector,
    Text,
    Map,
    Array,
    Any,
}

/// A call in progress.
struct Call<'a> {
    host: &'a Host,
    context: &'a NativeCallContext<'a>,
    args: &'a [&'a mut Dynamic],
}

fn natives() -> impl Iterator<Item = &'static Native> {
    [declare::NATIVES, spawn::NATIVES, play::NATIVES].into_iter().flatten()
}

impl Native {
    fn name(&self) -> &'static str {
        let head = self.usage.split('(').next().unwrap_or_default();
        head.rsplit('.').next().unwrap_or_default()
    }
}

/// The name and usage of every form of every function in the script API.
pub fn function_usages<'a>() -> impl Iterator<Item = (&'a str, &'a str)> {
    natives().map(|native| (native.name(), native.usage)).chain(maths::USAGES)
}

pub(super) fn register(engine: &mut Engine, host: &Rc<Host>) {
    engine.register_type_with_name::<GameRef>("game").register_type_with_name::<EntityId>("entity");
    engine.register_type_with_name::<Vec2>("vector").register_type_with_name::<MemoryRef>("state");
    engine.register_fn("==", |a: EntityId, b: EntityId| a == b).register_fn("!=", |a: EntityId, b: EntityId| a != b);
    for native in natives() {
        bind(engine, host, native.name(), native.params, native.run);
    }
    maths::register(engine);
    kind::register(engine);
    fields::register(engine, host);
    play::register_timed_blocks(engine, host);
}

/// Registers `run` for every mix of whole and decimal numbers, and places its problems at the call.
fn bind(
    engine: &mut Engine,
    host: &Rc<Host>,
    name: &str,
    params: &[Param],
    run: impl Fn(&Call) -> Result<Dynamic> + Clone + 'static,
) {
    let mut signatures = vec![vec![]];
    for param in params {
        let types = match param {
            Param::Game => vec![TypeId::of::<GameRef>()],
            Param::Entity => vec![TypeId::of::<EntityId>()],
            Param::Memory => vec![TypeId::of::<MemoryRef>()],
            Param::Number => vec![TypeId::of::<f64>(), TypeId::of::<i64>()],
            Param::Vector => vec![TypeId::of::<Vec2>()],
            Param::Text => vec![TypeId::of::<ImmutableString>()],
            Param::Map => vec![TypeId::of::<Map>()],
            Param::Array => vec![TypeId::of::<Array>()],
            Param::Any => vec![TypeId::of::<Dynamic>()],
        };
        signatures = signatures
            .iter()
            .flat_map(|start| types.iter().map(move |last| [start.as_slice(), &[*last]].concat()))
            .collect();
    }
    for signature in signatures {
        // The host's programs remember the functions that they call, so a strong link back would never be freed.
        let (host, run) = (Rc::downgrade(host), run.clone());
        engine.register_raw_fn(name, signature, move |context, args| {
            let host = host.upgrade().expect("the engine's meter keeps the host");
            run(&Call { host: &host, context: &context, args })
                .map_err(|problem| host.locate(problem, context.call_source(), context.call_position()).into())
        });
    }
}

impl Call<'_> {
    fn number(&self, at: usize) -> Result<f64> {
        finite(self.args[at])
    }

    fn positive(&self, at: usize) -> Result<f64> {
        Some(self.number(at)?)
            .filter(|number| *number > 0.0)
            .ok_or_else(|| Problem::new("this number must be more than 0"))
    }

    fn text(&self, at: usize) -> Result<ImmutableString> {
        text(self.args[at])
    }

    /// An entity, or nothing for the game.
    fn owner(&self, at: usize) -> Option<EntityId> {
        self.args[at].read_lock::<EntityId>().map(|id| *id)
    }

    fn entity(&self, at: usize) -> Result<EntityId> {
        self.owner(at).ok_or_else(|| expected("an entity", self.args[at]))
    }

    /// A vector, or where an entity is.
    fn point(&self, at: usize) -> Result<Vec2> {
        match self.owner(at) {
            Some(id) => Ok(self.host.state.borrow().world.existing(id)?.position),
            None => vector(self.args[at]),
        }
    }

    fn kind(&self, at: usize) -> Result<KindId> {
        self.host.state.borrow().world.rules.kind(&self.text(at)?)
    }

    /// One kind's name, or a list of them.
    fn kinds(&self, at: usize) -> Result<KindSet> {
        let rules = &self.host.state.borrow().world.rules;
        one_or_many(self.args[at]).iter().map(|name| rules.kind(&text(name)?)).collect()
    }

    /// The name of one of the game's functions, which must take `params`.
    fn function(&self, at: usize, params: &[&str]) -> Result<Name> {
        let name: Name = match self.args[at].read_lock::<FnPtr>() {
            Some(pointer) if pointer.is_anonymous() => {
                return Err(Problem::new("a closure cannot be kept for later")
                    .help("write a function, and give its name in quotes"));
            }
            Some(pointer) => pointer.fn_name().into(),
            None => self.text(at)?.as_str().into(),
        };
        let caller = self.context.call_source().unwrap_or(&self.host.source.entry);
        let qualified = self.host.modules.qualify_function(caller, &name).map(Name::from);
        if let Some(found) = qualified.iter().chain([&name]).find(|name| self.host.has_function(name, params.len())) {
            Ok(found.clone())
        } else if qualified.is_some() || self.host.functions().any(|(known, _)| *known == *name) {
            Err(Problem::new(format!("`{name}` must take {} values", params.len()))
                .help(format!("write `fn {name}({})`", params.join(", "))))
        } else {
            Err(Problem::unknown("function", &name, self.host.functions().map(|(name, _)| name)))
        }
    }
}

pub(super) fn expected(what: &str, found: &Dynamic) -> Problem {
    let found = value(found)
        .map_or_else(|_| found.type_name().rsplit("::").next().unwrap_or_default(), |value| value.type_name());
    Problem::new(format!("{what} is needed here, not {found}"))
}

pub(super) fn finite(dynamic: &Dynamic) -> Result<f64> {
    match sandbox::number(dynamic) {
        Some(number) if number.is_finite() => Ok(number),
        Some(_) => Err(Problem::new("this number is NaN or infinite").help("look for a division by zero")),
        None => Err(expected("a number", dynamic)),
    }
}

pub(super) fn text(dynamic: &Dynamic) -> Result<ImmutableString> {
    dynamic.read_lock::<ImmutableString>().map(|text| text.clone()).ok_or_else(|| expected("text", dynamic))
}

/// `vec(1, 2)` or `[1, 2]`.
fn vector(dynamic: &Dynamic) -> Result<Vec2> {
    match (dynamic.read_lock::<Vec2>(), dynamic.read_lock::<Array>().as_deref().map(Vec::as_slice)) {
        (Some(vector), _) if vector.is_finite() => Ok(*vector),
        (_, Some([x, y])) => Ok(Vec2::new(finite(x)?, finite(y)?)),
        _ => Err(expected("a finite vector", dynamic)),
    }
}

fn map(dynamic: &Dynamic) -> Result<Map> {
    dynamic.clone().try_cast().ok_or_else(|| expected("a map like `#{ }`", dynamic))
}

fn one_or_many(dynamic: &Dynamic) -> Array {
    dynamic.clone().try_cast().unwrap_or_else(|| vec![dynamic.clone()])
}

fn value(dynamic: &Dynamic) -> Result<Value> {
    let found = sandbox::number(dynamic).map(Value::Number);
    let found = found.or_else(|| dynamic.read_lock::<Vec2>().map(|vector| Value::Vector(*vector)));
    let found = found.or_else(|| dynamic.read_lock::<EntityId>().map(|id| Value::Entity(Some(*id))));
    let found = found.or_else(|| dynamic.as_bool().ok().map(Value::Bool));
    let found = found.or_else(|| dynamic.read_lock::<ImmutableString>().map(|text| Value::Text(text.as_str().into())));
    found.or_else(|| dynamic.is_unit().then_some(Value::Entity(None))).ok_or_else(|| {
        Problem::new("a field can hold a number, a vector, true or false, text, an entity or `()`")
            .help("write a vector as `vec(x, y)`, and keep lists and maps in a top-level `const`")
    })
}

fn dynamic(value: Value) -> Dynamic {
    match value {
        Value::Number(number) => number.into(),
        Value::Bool(on) => on.into(),
        Value::Vector(vector) => Dynamic::from(vector),
        Value::Text(text) => (&*text).into(),
        Value::Entity(id) => id.map_or(Dynamic::UNIT, Dynamic::from),
    }
}

/// Refuses keys other than `known` in a map of settings.
pub(super) fn only_keys(map: &Map, what: &str, known: &[&str]) -> Result<()> {
    map.keys().find(|key| !known.contains(&key.as_str())).map_or(Ok(()), |key| Err(Problem::unknown(what, key, known)))
}
