//! The engine functions that a mechanic can call.

use serde::{Deserialize, Serialize};

use super::Type;

/// One of the engine's functions that a mechanic can call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    Min,
    Max,
    Abs,
    Sign,
    Sqrt,
    Sin,
    Cos,
    Floor,
    Round,
    /// Also takes a vector, and then clamps each component.
    Clamp,
    Random,
    Vec,
    Rotate,
    Length,
    Toward,
    Chance,
    Cooldown,
    Every,
}

impl Function {
    pub const ALL: [Function; 18] = {
        use Function::*;
        [
            Min, Max, Abs, Sign, Sqrt, Sin, Cos, Floor, Round, Clamp, Random, Vec, Rotate, Length, Toward, Chance,
            Cooldown, Every,
        ]
    };

    /// The name, the types taken, and the type given.
    pub(crate) fn signature(self) -> (&'static str, &'static [Type], Type) {
        use Type::{Bool, Number, Vector};
        match self {
            Self::Min => ("min", &[Number, Number], Number),
            Self::Max => ("max", &[Number, Number], Number),
            Self::Abs => ("abs", &[Number], Number),
            Self::Sign => ("sign", &[Number], Number),
            Self::Sqrt => ("sqrt", &[Number], Number),
            Self::Sin => ("sin", &[Number], Number),
            Self::Cos => ("cos", &[Number], Number),
            Self::Floor => ("floor", &[Number], Number),
            Self::Round => ("round", &[Number], Number),
            Self::Clamp => ("clamp", &[Number, Number, Number], Number),
            Self::Random => ("random", &[Number, Number], Number),
            Self::Vec => ("vec", &[Number, Number], Vector),
            Self::Rotate => ("rotate", &[Vector, Number], Vector),
            Self::Length => ("length", &[Vector], Number),
            Self::Toward => ("toward", &[Vector, Vector], Vector),
            Self::Chance => ("chance", &[Number], Bool),
            Self::Cooldown => ("cooldown", &[Number], Bool),
            Self::Every => ("every", &[Number], Bool),
        }
    }

    pub fn name(self) -> &'static str {
        self.signature().0
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| function.name() == name)
    }

    /// Whether the result depends only on the arguments.
    pub(crate) fn is_pure(self) -> bool {
        !matches!(self, Self::Random | Self::Chance | Self::Cooldown | Self::Every)
    }

    /// The result of a function from numbers to a number. Running code and constant folding both use this.
    /// A number that is not finite stays so, so that no function can hide it from the write that refuses it.
    pub fn apply(self, args: &[f64]) -> Option<f64> {
        let result = match (self, args) {
            (Self::Min, &[a, b]) => a.min(b),
            (Self::Max, &[a, b]) => a.max(b),
            (Self::Abs, &[a]) => a.abs(),
            (Self::Sign, &[a]) => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
            (Self::Sqrt, &[a]) => a.sqrt(),
            (Self::Sin, &[a]) => libm::sin(a),
            (Self::Cos, &[a]) => libm::cos(a),
            (Self::Floor, &[a]) => a.floor(),
            (Self::Round, &[a]) => a.round(),
            (Self::Clamp, &[a, low, high]) => a.max(low).min(high),
            _ => return None,
        };
        Some(if args.iter().all(|arg| arg.is_finite()) { result } else { f64::NAN })
    }
}
