//! The operations that a [`Controller`](super::Controller) is written in.
//!
//! A script game implements them over its world, and so runs the controller directly. The printer implements them by
//! emitting Lua or GDScript, which an adapter runs. Positions have y pointing up.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A real number, or an expression that gives one. Conditions are 0 or 1.
pub(crate) trait Scalar:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn is_less(self, other: Self) -> Self;
    fn is_at_most(self, other: Self) -> Self;
    /// `if_true` where `self` is 1, and `if_false` where it is 0.
    fn select(self, if_true: Self, if_false: Self) -> Self;
    /// The same value, computed once however often it is used.
    fn bind(self) -> Self;
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vector<N> {
    pub x: N,
    pub y: N,
}

/// What a controller chooses.
#[derive(Clone, Copy)]
pub(crate) struct Decision<N> {
    pub direction: Vector<N>,
    /// The sum of the pressed buttons' bits.
    pub buttons: N,
    /// In the window's coordinates.
    pub pointer: Option<Vector<N>>,
}

/// How many numbers a controller may keep between decisions.
pub(crate) const MEMORY_SLOT_COUNT: usize = 16;

/// A game as a controller sees it. A closure that is not run gives the zero vector.
pub(crate) trait Backend {
    type Number: Scalar;
    type Entity: Copy;
    /// A set of kinds.
    type Kinds;

    fn constant(&self, value: f64) -> Self::Number;
    fn get_tick(&self) -> Self::Number;
    /// Uniform from -1 to 1, from the player's own stream.
    fn draw_random(&self) -> Self::Number;
    fn load(&self, slot: usize) -> Self::Number;
    fn store(&self, slot: usize, value: Self::Number);
    fn run_if(&self, condition: Self::Number, body: impl FnOnce() -> Vector<Self::Number>) -> Vector<Self::Number>;

    fn with_avatar(&self, body: impl FnOnce(Self::Entity) -> Vector<Self::Number>) -> Vector<Self::Number>;
    /// Runs `body` on the entity of `kinds` that is nearest to `point`, other than the avatar.
    fn with_nearest(
        &self,
        kinds: &Self::Kinds,
        point: Vector<Self::Number>,
        body: impl FnOnce(Self::Entity) -> Vector<Self::Number>,
    ) -> Vector<Self::Number>;
    /// `initial` plus `term` of each entity of `kinds`, other than the avatar.
    fn sum_over(
        &self,
        kinds: &Self::Kinds,
        initial: Vector<Self::Number>,
        term: impl Fn(Self::Entity) -> Vector<Self::Number>,
    ) -> Vector<Self::Number>;
    /// Whether an entity of `kinds`, other than the avatar, is within `distance` of `point`.
    fn is_any_within(&self, kinds: &Self::Kinds, point: Vector<Self::Number>, distance: f64) -> Self::Number {
        let test = |entity| {
            let is_within = (self.get_position(entity) - point).length().is_at_most(self.constant(distance));
            Vector { x: is_within, y: self.constant(0.0) }
        };
        self.with_nearest(kinds, point, test).x
    }

    fn get_position(&self, entity: Self::Entity) -> Vector<Self::Number>;
    fn get_velocity(&self, entity: Self::Entity) -> Vector<Self::Number>;
    fn get_half_size(&self, entity: Self::Entity) -> Vector<Self::Number>;
    /// In radians, clockwise.
    fn get_heading(&self, avatar: Self::Entity) -> Self::Number;
    /// How far the avatar moves in one decision at full input.
    fn get_stride(&self, avatar: Self::Entity) -> Self::Number;
    /// The sum of the directions that are decided and not yet applied.
    fn get_pending_direction(&self) -> Vector<Self::Number>;
    /// What the player's own script chooses.
    fn run_script(&self) -> Decision<Self::Number>;
    fn project_to_window(&self, position: Vector<Self::Number>) -> Vector<Self::Number>;

    fn constant_vector(&self, [x, y]: [f64; 2]) -> Vector<Self::Number> {
        Vector { x: self.constant(x), y: self.constant(y) }
    }
}

impl<N: Scalar> Vector<N> {
    #[inline]
    pub fn map(self, convert: impl Fn(N) -> N) -> Self {
        Self { x: convert(self.x), y: convert(self.y) }
    }

    #[inline]
    pub fn bind(self) -> Self {
        self.map(N::bind)
    }

    #[inline]
    pub fn scale(self, factor: N) -> Self {
        let factor = factor.bind();
        self.map(|component| component * factor)
    }

    #[inline]
    pub fn dot(self, other: Self) -> N {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub fn length(self) -> N {
        let vector = self.bind();
        vector.dot(vector).sqrt()
    }

    /// Componentwise.
    #[inline]
    pub fn multiply(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y }
    }
}

impl<N: Scalar> Add for Vector<N> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<N: Scalar> Sub for Vector<N> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Scalar for f64 {
    #[inline]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline]
    fn floor(self) -> Self {
        f64::floor(self)
    }

    fn sin(self) -> Self {
        libm::sin(self)
    }

    fn cos(self) -> Self {
        libm::cos(self)
    }

    #[inline]
    fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    #[inline]
    fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    #[inline]
    fn is_less(self, other: Self) -> Self {
        f64::from(self < other)
    }

    #[inline]
    fn is_at_most(self, other: Self) -> Self {
        f64::from(self <= other)
    }

    #[inline]
    fn select(self, if_true: Self, if_false: Self) -> Self {
        if self != 0.0 { if_true } else { if_false }
    }

    #[inline]
    fn bind(self) -> Self {
        self
    }
}
