//! Writes to a velocity, in the words of what a player sees.

use super::{Speaker, figure};
use crate::mechanic::side_effects::{Operation, classify_assignment, split_place};
use crate::mechanic::{Context, Expr, Op};

impl Speaker {
    /// A push, a turn or a change of speed by a constant. Only in a script game is it known which way the axes point.
    pub(super) fn describe_motion(
        &self,
        place: &Expr,
        op: Option<Op>,
        value: &Expr,
        context: &Context,
    ) -> Option<String> {
        let (owner, member, axis) = split_place(place, context)?;
        if &**member != "velocity" || context.scope.paths.is_some() {
            return None;
        }
        let subject = self.value(owner, context);
        match (classify_assignment(place, op, value), axis, value) {
            ((Operation::Add(step), None), Some(axis), _) => {
                let directions = if &**axis == "x" { ["left", "right"] } else { ["down", "up"] };
                let direction = directions[usize::from(step > 0.0)];
                Some(format!("{subject} is pushed {direction} with speed {}", figure(step.abs())))
            }
            ((Operation::Scale(factor), None), None, _) if factor > 0.0 => {
                Some(self.assignment(place, op, value, context).replace("'s velocity ", "'s speed "))
            }
            ((Operation::Turn, None), None, Expr::Function(_, args)) => {
                let degrees = args[1].as_number()?;
                let direction = if degrees > 0.0 { "anticlockwise" } else { "clockwise" };
                Some(format!("{subject} swerves {}° {direction}", figure(degrees.abs())))
            }
            _ => None,
        }
    }
}
