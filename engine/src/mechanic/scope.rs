//! What a mechanic may touch. Empty until the manifest grants something.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Dimension, Function, Guardrails, Name, Paths};

/// The name of the game itself, as a variable and as an owner of fields.
pub const GAME: &str = "game";

/// In a script game, the hook of this name is called for each mechanic as it is installed.
pub const ONCE: &str = "once";

/// The type of a field, an argument or an expression.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    Number,
    Bool,
    Vector,
    Color,
    /// An entity of the named kind, or [`GAME`].
    Object(Name),
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Number => f.write_str("a number"),
            Type::Bool => f.write_str("true or false"),
            Type::Vector => f.write_str("a vector"),
            Type::Color => f.write_str("a colour"),
            Type::Object(kind) if &**kind == GAME => f.write_str("the game"),
            Type::Object(kind) => write!(f, "an entity of kind {kind}"),
        }
    }
}

/// What generated code may touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// By kind, and [`GAME`].
    pub owners: IndexMap<Name, Owner>,
    pub hooks: IndexMap<Name, Hook>,
    /// The engine functions that search may use. A designer's own mechanic may use them all.
    pub functions: Vec<Function>,
    /// The numbers that search starts from.
    pub constants: Vec<f64>,
    /// For a LÖVE or Godot game.
    pub paths: Option<Paths>,
    /// In a script game, the kinds whose entities can be named one by one, by the stem of those names.
    pub objects: IndexMap<Name, Field>,
    pub guardrails: Guardrails,
}

/// What is granted on one kind of entity, or on the game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    /// How sentences refer to it: "tennis ball".
    pub noun: String,
    /// What a language model is told that it is.
    pub about: Option<String>,
    /// Whether mechanics may spawn it.
    pub prefab: bool,
    /// Whether mechanics may loop over all of this kind.
    pub each: bool,
    pub fields: IndexMap<Name, Field>,
    pub methods: IndexMap<Name, Method>,
    /// The members that the manifest lists but has switched off.
    pub withdrawn: Vec<Name>,
}

/// A field that the manifest grants.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub ty: Type,
    pub writable: bool,
    /// For a vector, its length. It is 0 for a field that has none.
    pub initial_value: f64,
    pub dimension: Option<Dimension>,
    /// Whether the game changes it on most ticks, as it does a position, so that a write does not last.
    pub is_volatile: bool,
    /// For an entity's velocity or speed.
    pub speed_limit: Option<SpeedLimit>,
    /// Holds on every write by a mechanic. On a vector it holds for each component.
    pub clamp: Option<[f64; 2]>,
    /// The components of a vector that may be used on their own.
    pub components: Vec<Name>,
    /// For a property: the script function that reads it.
    pub getter: Option<Name>,
    /// For a property: the script function that writes it.
    pub setter: Option<Name>,
    pub wording: Wording,
}

/// What the world does to a speed after a mechanic has written it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpeedLimit {
    /// Cuts it to the entity's `max_speed`.
    Maximum,
    /// Restores the entity's `fixed_speed`.
    Fixed,
}

impl Field {
    /// With no annotations, and with what its `name` suggests.
    pub(crate) fn new(name: &str, ty: Type) -> Self {
        const VOLATILE_WORDS: [&str; 12] =
            ["position", "x", "y", "velocity", "vel", "vx", "vy", "dx", "dy", "angle", "spin", "timer"];
        const SETTING_WORDS: [&str; 7] = ["max", "min", "top", "jump", "start", "initial", "base"];
        let words = Scope::words(name);
        let is_setting = words.split(' ').any(|word| SETTING_WORDS.contains(&word));
        Self {
            writable: true,
            initial_value: 0.0,
            dimension: Dimension::infer(name).filter(|_| matches!(ty, Type::Number | Type::Vector)),
            is_volatile: !is_setting && words.split(' ').next_back().is_some_and(|word| VOLATILE_WORDS.contains(&word)),
            speed_limit: None,
            clamp: None,
            components: vec![],
            getter: None,
            setter: None,
            wording: Wording { noun: words, ..Wording::default() },
            ty,
        }
    }
}

/// How sentences speak of a field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    /// "top speed"
    pub noun: String,
    /// What its owner does when it rises: "grows".
    pub up: Option<String>,
    /// What its owner does when it falls: "shrinks".
    pub down: Option<String>,
}

/// A function that the manifest lets mechanics call.
#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub params: Vec<(Name, Type)>,
    pub returns: Option<Type>,
    /// Whether it is one of the game's own functions, as opposed to the engine's.
    pub scripted: bool,
    /// What its owner does when it is called: "takes {amount} damage".
    pub says: Option<String>,
}

/// A named point where the game calls mechanics.
#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub params: Vec<(Name, Type)>,
    /// Completes "When ...".
    pub when: String,
    /// Narrows the scope for this hook to these owners (`Ball`) and members (`Ball.radius`).
    pub only: Option<Vec<String>>,
    /// The kind of an argument that bounces off another argument.
    pub bouncing_kind: Option<Name>,
}

impl Hook {
    /// Of the arguments that are entities.
    pub(crate) fn list_entity_kinds(&self) -> Vec<&Name> {
        self.params.iter().filter_map(|(_, ty)| if let Type::Object(kind) = ty { Some(kind) } else { None }).collect()
    }

    pub fn allows(&self, owner: &str, member: &str) -> bool {
        let names = |entry: &String| entry == owner || entry.split_once('.') == Some((owner, member));
        self.only.as_ref().is_none_or(|only| only.iter().any(names))
    }
}

impl Scope {
    /// The constants that Pixie uses.
    pub(crate) const DEFAULT_CONSTANTS: [f64; 9] = [-10.0, -1.0, 0.0, 0.5, 0.9, 1.0, 1.1, 2.0, 10.0];

    /// How sentences refer to a kind.
    pub fn noun(&self, kind: &str) -> String {
        self.owners.get(kind).map_or_else(|| Self::words(kind), |owner| owner.noun.clone())
    }

    /// `TennisBall` and `tennis_ball` both give "tennis ball".
    pub fn words(name: &str) -> String {
        heck::ToSnakeCase::to_snake_case(name).replace('_', " ")
    }

    /// `TennisBall` gives `tennis_ball`.
    pub(crate) fn stem(kind: &str) -> Name {
        heck::ToSnakeCase::to_snake_case(kind).into()
    }

    /// Splits `car_3` into what `find` makes of `car`, and 3. A bare stem is the first of its kind.
    pub(crate) fn split_name<T>(name: &str, find: impl Fn(&str) -> Option<T>) -> Option<(T, u32)> {
        find(name).map(|found| (found, 1)).or_else(|| {
            let (stem, serial) = name.rsplit_once('_')?;
            Some((find(stem)?, serial.parse().ok().filter(|serial| *serial > 0)?))
        })
    }

    /// `game.car_3`, if cars can be named one by one.
    pub fn object(&self, name: &str) -> Option<&Field> {
        Self::split_name(name, |stem| self.objects.get(stem)).map(|(field, _)| field)
    }

    /// A granted field of the game, or else an object.
    pub(crate) fn game_field(&self, name: &str) -> Option<&Field> {
        self.owners.get(GAME).and_then(|game| game.fields.get(name)).or_else(|| self.object(name))
    }

    /// Whether `game.name` is an entity that mechanics can use.
    pub fn reaches(&self, name: &str) -> bool {
        self.game_field(name).is_some_and(|field| matches!(field.ty, Type::Object(_)))
    }

    /// Whether `name` can be given to a hook, an argument, a local or a player.
    pub(crate) fn is_free_name(name: &str) -> bool {
        is_free_name(name)
    }
}

pub(super) fn is_free_name(name: &str) -> bool {
    rhai::is_valid_identifier(name)
        && rhai::is_valid_function_name(name)
        && rhai::Token::lookup_symbol_from_syntax(name).is_none()
        && ![GAME, "state", "for_seconds", "print", "debug", "call", "curry", "eval", "type_of"].contains(&name)
}
