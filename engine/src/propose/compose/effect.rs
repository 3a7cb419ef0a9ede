//! One thing that a mechanic can do, at a range of sizes.

use crate::mechanic::{Block, Handler, Name, significant};

/// How long an effect lasts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Persistence {
    /// It happens once, as a spawn or a call does.
    Instant,
    /// It is a write that is undone after a time.
    Timed,
    /// It is a spawn that is destroyed after a time.
    Temporary,
    /// It builds up to a cap. Its amount is already the mean over a playout.
    Stacked,
    /// It stays for good, which makes it a tweak.
    Constant,
}

/// One size of an effect.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    /// What the effect's code is built from.
    pub value: f64,
    /// What its gain is assumed to be in proportion to.
    pub amount: f64,
    /// How unlike a designer's own choice it is: too slight to notice, extreme, or not round.
    pub penalty: f64,
}

/// The code of an effect.
#[derive(Default)]
pub(super) struct Body {
    pub lines: Block,
    /// For an effect that another hook resets.
    pub other_handlers: Vec<Handler>,
}

impl From<Block> for Body {
    fn from(lines: Block) -> Self {
        Self { lines, other_handlers: vec![] }
    }
}

pub(super) struct Effect {
    pub hook: Name,
    /// What it changes, as in "Ball.radius".
    pub path: String,
    /// Effects with the same key are taken to gain the same for the same amount, so only one of them is screened.
    pub screen_key: String,
    pub persistence: Persistence,
    /// How readily a player would notice and understand it. About -2 to 1.
    pub prior: f64,
    /// Whether it acts on one of the hook's arguments, or around one.
    pub is_local: bool,
    /// Whether its first line is a plain write, which can serve as another effect's cost.
    pub can_be_cost: bool,
    pub forms: Vec<Form>,
    pub build_body: Box<dyn Fn(f64) -> Body>,
}

/// The nearest of 1, 1.5, 2, 2.5, 3, 4, 5, 6 and 8 times a power of ten.
pub(super) fn round_constant(value: f64) -> f64 {
    if value == 0.0 {
        return 0.0;
    }
    let unit = libm::pow(10.0, libm::floor(libm::log10(value.abs())));
    let get_distance = |step: &f64| libm::log(step * unit / value.abs()).abs();
    let steps = [1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0];
    let step = steps.into_iter().min_by(|a, b| get_distance(a).total_cmp(&get_distance(b))).unwrap_or(1.0);
    significant(step * unit * value.signum(), 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_rounded_at_any_scale() {
        assert_eq!([0.0, 0.0313, -7.3, 940.0, 1.3].map(round_constant), [0.0, 0.03, -8.0, 1000.0, 1.5]);
    }
}
