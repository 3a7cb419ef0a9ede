//! One thing in the world.

use parry2d_f64::math::{Pose, Rotation};
use smallvec::SmallVec;

use super::broad::Aabb;
use super::{KindId, Shape, Vec2};
use crate::game::Color;
use crate::mechanic::Name;

/// Names an entity. It never comes to name another one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntityId {
    pub slot: u32,
    pub generation: u32,
}

/// What a field holds. Every number is a decimal, so `2` and `2.0` are the same.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    Bool(bool),
    Vector(Vec2),
    Text(Name),
    Entity(Option<EntityId>),
}

impl Value {
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Number(_) => "a number",
            Value::Bool(_) => "true or false",
            Value::Vector(_) => "a vector",
            Value::Text(_) => "text",
            Value::Entity(_) => "an entity",
        }
    }

    /// The value as a metric.
    pub fn measure(&self) -> Option<f64> {
        match self {
            Value::Number(number) => Some(*number),
            Value::Bool(on) => Some(f64::from(*on)),
            _ => None,
        }
    }
}

/// The plain numbers that behaviours and physics read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dial {
    /// Degrees a second.
    Spin,
    MaxSpeed,
    FixedSpeed,
    MoveSpeed,
    Agility,
    Drag,
    GravityScale,
    Lifetime,
    Bounciness,
    Friction,
    JumpSpeed,
    FallSpeed,
    /// The script counts these, and standing sets them back to 0.
    AirMoves,
    Opacity,
}

#[derive(Clone, Debug)]
pub(crate) struct Entity {
    pub id: EntityId,
    pub kind: KindId,
    pub alive: bool,
    /// Passes through everything, and causes no contact events.
    pub ghost: bool,
    pub outside_arena: bool,
    /// Whether a platformer ended the last tick standing on something.
    pub grounded: bool,
    pub position: Vec2,
    /// Where this tick's move began.
    pub from: Vec2,
    pub velocity: Vec2,
    /// Anticlockwise.
    pub angle_degrees: f64,
    pub shape: Shape,
    pub dials: [f64; Dial::Opacity as usize + 1],
    pub color: Color,
    /// The tick on which it was spawned.
    pub born: u32,
    /// Its number among all of its kind that have been spawned, from 1.
    pub serial: u32,
    /// The point of its patrol that it is heading for.
    pub waypoint: u32,
    /// The designer's own fields, in the order of the kind's names.
    pub fields: SmallVec<Value, 3>,
}

impl std::ops::Index<Dial> for Entity {
    type Output = f64;

    fn index(&self, dial: Dial) -> &f64 {
        &self.dials[dial as usize]
    }
}

impl Default for Entity {
    fn default() -> Self {
        let mut dials = [0.0; _];
        dials[Dial::MaxSpeed as usize] = 1e6;
        dials[Dial::FallSpeed as usize] = 1e6;
        for dial in [Dial::GravityScale, Dial::Bounciness, Dial::Opacity] {
            dials[dial as usize] = 1.0;
        }
        Self {
            id: EntityId::default(),
            kind: 0,
            alive: false,
            ghost: false,
            outside_arena: false,
            grounded: false,
            position: Vec2::ZERO,
            from: Vec2::ZERO,
            velocity: Vec2::ZERO,
            angle_degrees: 0.0,
            shape: Shape::circle(0.5),
            dials,
            color: [235, 235, 245, 255],
            born: 0,
            serial: 0,
            waypoint: 0,
            fields: SmallVec::new(),
        }
    }
}

impl Entity {
    /// Whether it needs attention every tick, whatever its kind's behaviours.
    pub(super) fn is_restless(&self) -> bool {
        self.velocity != Vec2::ZERO || self[Dial::Spin] != 0.0 || self[Dial::Lifetime] > 0.0
    }

    pub fn is_visible(&self) -> bool {
        self[Dial::Opacity] > 0.0
    }

    pub(super) fn pose_at(&self, position: Vec2) -> Pose {
        let turned = self.angle_degrees != 0.0 && !self.shape.is_round();
        Pose::from_parts(
            position,
            if turned { Rotation::new(self.angle_degrees.to_radians()) } else { Rotation::IDENTITY },
        )
    }

    /// Half the size of the upright box around it.
    #[inline]
    pub fn reach(&self) -> Vec2 {
        let half = self.shape.half();
        if self.angle_degrees == 0.0 || self.shape.is_round() { half } else { Vec2::splat(half.length()) }
    }

    /// The box around this tick's move.
    #[inline]
    pub(super) fn aabb(&self) -> Aabb {
        Aabb::swept(self.from, self.position, self.reach())
    }
}
