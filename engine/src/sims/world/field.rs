//! Reading and writing entities' fields by name.

use super::{Dial, Entity, EntityId, Rules, Value, Vec2, World};
use crate::game::Color;
use crate::mechanic::{Name, Scope, Wording};
use crate::{Problem, Result};

/// No position, size or speed may be larger, which keeps the physics' sums finite and exact enough.
const MAX_MAGNITUDE: f64 = 1e9;

/// A field that every entity has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Native {
    Position,
    X,
    Y,
    Velocity,
    Speed,
    Radius,
    Width,
    Height,
    Angle,
    Dial(Dial),
    Ghost,
    Grounded,
    Color,
    Alive,
    Age,
    Kind,
}

impl Native {
    pub const ALL: [(&'static str, Native); 28] = [
        ("position", Native::Position),
        ("x", Native::X),
        ("y", Native::Y),
        ("velocity", Native::Velocity),
        ("speed", Native::Speed),
        ("radius", Native::Radius),
        ("width", Native::Width),
        ("height", Native::Height),
        ("angle", Native::Angle),
        ("spin", Native::Dial(Dial::Spin)),
        ("max_speed", Native::Dial(Dial::MaxSpeed)),
        ("fixed_speed", Native::Dial(Dial::FixedSpeed)),
        ("move_speed", Native::Dial(Dial::MoveSpeed)),
        ("agility", Native::Dial(Dial::Agility)),
        ("drag", Native::Dial(Dial::Drag)),
        ("gravity_scale", Native::Dial(Dial::GravityScale)),
        ("lifetime", Native::Dial(Dial::Lifetime)),
        ("bounciness", Native::Dial(Dial::Bounciness)),
        ("friction", Native::Dial(Dial::Friction)),
        ("jump_speed", Native::Dial(Dial::JumpSpeed)),
        ("fall_speed", Native::Dial(Dial::FallSpeed)),
        ("air_moves", Native::Dial(Dial::AirMoves)),
        ("grounded", Native::Grounded),
        ("opacity", Native::Dial(Dial::Opacity)),
        ("ghost", Native::Ghost),
        ("color", Native::Color),
        ("alive", Native::Alive),
        ("age", Native::Age),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "kind" => Some(Native::Kind),
            "colour" => Some(Native::Color),
            _ => Self::ALL.iter().find(|(known, _)| *known == name).map(|(_, field)| *field),
        }
    }

    pub fn is_writable(self) -> bool {
        !matches!(self, Native::Alive | Native::Age | Native::Kind | Native::Grounded)
    }

    pub fn wording(self, name: &str) -> Wording {
        let (noun, verbs) = match self {
            Native::X => ("horizontal position", Some(("moves right", "moves left"))),
            Native::Y => ("vertical position", Some(("moves up", "moves down"))),
            Native::Velocity | Native::Speed => (name, Some(("speeds up", "slows down"))),
            Native::Color => ("colour", None),
            Native::Radius => (name, Some(("grows", "shrinks"))),
            Native::Width => (name, Some(("widens", "narrows"))),
            Native::Dial(Dial::MaxSpeed) => ("top speed", None),
            Native::Dial(Dial::MoveSpeed | Dial::FixedSpeed) => ("speed", Some(("speeds up", "slows down"))),
            Native::Dial(Dial::GravityScale) => ("weight", None),
            _ => (name, None),
        };
        Wording {
            noun: Scope::words(noun),
            up: verbs.map(|(up, _)| up.into()),
            down: verbs.map(|(_, down)| down.into()),
        }
    }
}

/// A field's name, with the look-up among native fields already done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldKey {
    pub name: Name,
    pub native: Option<Native>,
}

impl FieldKey {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), native: Native::from_name(name) }
    }
}

impl Value {
    /// Refuses a value that `old` cannot be replaced by.
    pub fn fit(self, old: &Value, name: &str) -> Result<Value> {
        // Adding zero turns -0 into 0.
        match (self, old) {
            (Value::Number(number), Value::Number(_)) if number.is_finite() => Ok(Value::Number(number + 0.0)),
            (Value::Vector(vector), Value::Vector(_)) if vector.is_finite() => Ok(Value::Vector(vector + 0.0)),
            (Value::Number(_), Value::Number(_)) | (Value::Vector(_), Value::Vector(_)) => {
                Err(Problem::new(format!("`{name}` would become NaN or infinite"))
                    .help("look for a division by zero, or the root of a negative number"))
            }
            (new, _) if std::mem::discriminant(&new) == std::mem::discriminant(old) => Ok(new),
            (new, _) => Err(Problem::new(format!("`{name}` holds {}, not {}", old.type_name(), new.type_name()))),
        }
    }
}

fn hex(color: Color) -> Value {
    Value::Text(format!("#{:08x}", u32::from_be_bytes(color)).into())
}

impl Entity {
    fn own_slot(&self, rules: &Rules, name: &str) -> Result<usize> {
        let kind = &rules.kinds[self.kind];
        kind.field_names.iter().position(|known| &**known == name).ok_or_else(|| {
            let known = kind.field_names.iter().map(|name| &**name).chain(Native::ALL.map(|(name, _)| name));
            let help = match crate::problem::closest(name, known) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("declare it with a default: `game.kind(\"{}\", #{{ {name}: 0 }})`", kind.name),
            };
            Problem::new(format!("{} has no field called `{name}`", kind.name)).help(help)
        })
    }

    pub fn get(&self, rules: &Rules, tick: u32, key: &FieldKey) -> Result<Value> {
        let Some(native) = key.native else { return Ok(self.fields[self.own_slot(rules, &key.name)?].clone()) };
        Ok(match native {
            Native::Position => Value::Vector(self.position),
            Native::X => Value::Number(self.position.x),
            Native::Y => Value::Number(self.position.y),
            Native::Velocity => Value::Vector(self.velocity),
            Native::Speed => Value::Number(self.velocity.length()),
            Native::Radius => Value::Number(self.shape.half().max_element()),
            Native::Width => Value::Number(self.shape.half().x * 2.0),
            Native::Height => Value::Number(self.shape.half().y * 2.0),
            Native::Angle => Value::Number(self.angle_degrees),
            Native::Dial(dial) => Value::Number(self[dial]),
            Native::Ghost => Value::Bool(self.ghost),
            Native::Grounded => Value::Bool(self.grounded),
            Native::Color => hex(self.color),
            Native::Alive => Value::Bool(self.alive),
            Native::Age => Value::Number(f64::from(tick - self.born) * rules.step_secs),
            Native::Kind => Value::Text(rules.kinds[self.kind].name.clone()),
        })
    }

    /// Returns the old value, unless it was the same.
    pub fn set(&mut self, rules: &Rules, key: &FieldKey, value: Value) -> Result<Option<Value>> {
        if let (Some(Native::Color), Value::Text(text)) = (key.native, &value) {
            let old = std::mem::replace(&mut self.color, rules.color(text)?);
            return Ok((old != self.color).then(|| hex(old)));
        }
        let old = self.get(rules, self.born, key)?;
        let value = value.fit(&old, &key.name)?;
        let magnitude = match value {
            Value::Number(number) => number.abs(),
            Value::Vector(vector) => vector.abs().max_element(),
            _ => 0.0,
        };
        let half = self.shape.half();
        match (key.native, value) {
            (Some(native), _) if !native.is_writable() => {
                return Err(Problem::new(format!("`{}` can only be read", key.name)));
            }
            (_, value) if value == old => return Ok(None),
            (None, value) => {
                let slot = self.own_slot(rules, &key.name)?;
                self.fields[slot] = value;
            }
            _ if magnitude > MAX_MAGNITUDE => {
                return Err(Problem::new(format!("`{}` would grow past a billion", key.name))
                    .help("limit it with `min`, or with a clamp"));
            }
            (Some(Native::Position), Value::Vector(position)) => self.position = position,
            (Some(Native::X), Value::Number(x)) => self.position.x = x,
            (Some(Native::Y), Value::Number(y)) => self.position.y = y,
            (Some(Native::Velocity), Value::Vector(velocity)) => self.velocity = velocity,
            (Some(Native::Speed), Value::Number(speed)) => self.velocity = self.velocity.normalize_or_zero() * speed,
            (Some(Native::Radius), Value::Number(radius)) => {
                self.shape = self.shape.resized(half / half.max_element() * radius)
            }
            (Some(Native::Width), Value::Number(width)) => {
                self.shape = self.shape.resized(Vec2::new(width / 2.0, half.y))
            }
            (Some(Native::Height), Value::Number(height)) => {
                self.shape = self.shape.resized(Vec2::new(half.x, height / 2.0))
            }
            (Some(Native::Angle), Value::Number(angle)) => self.angle_degrees = angle,
            (Some(Native::Dial(dial)), Value::Number(number)) => self.dials[dial as usize] = number,
            (Some(Native::Ghost), Value::Bool(ghost)) => self.ghost = ghost,
            _ => return Ok(None),
        }
        Ok(Some(old))
    }
}

impl World {
    pub fn existing(&self, id: EntityId) -> Result<&Entity> {
        self.entity(id).ok_or_else(|| Problem::new("this entity was destroyed earlier").help("check its `alive` first"))
    }

    pub fn get(&self, id: EntityId, key: &FieldKey) -> Result<Value> {
        match key.native {
            Some(Native::Alive) => Ok(Value::Bool(self.is_alive(id))),
            _ => self.existing(id)?.get(&self.rules, self.tick, key),
        }
    }

    /// Returns the old value, unless it was the same.
    pub fn set(&mut self, id: EntityId, key: &FieldKey, value: Value) -> Result<Option<Value>> {
        let kind = self.existing(id)?.kind;
        self.scenery.take_if(|_| !self.awake.has(kind));
        let old = self.entities[id.slot as usize].set(&self.rules, key, value)?;
        match key.native.filter(|_| old.is_some()) {
            Some(
                Native::Position
                | Native::X
                | Native::Y
                | Native::Radius
                | Native::Width
                | Native::Height
                | Native::Angle,
            ) => self.placed(id),
            Some(Native::Dial(Dial::GravityScale)) => {
                self.awake.insert(self.entities[id.slot as usize].kind);
                self.nudged(id);
            }
            Some(_) => self.nudged(id),
            None => {}
        }
        Ok(old)
    }
}
