//! What clamps and the world's speed limits leave of an assignment.

use super::{Speaker, figure};
use crate::mechanic::side_effects::{Operation, classify_assignment, split_place};
use crate::mechanic::{Context, Expr, ONCE, Op, SpeedLimit, Type};

impl Speaker {
    /// An assignment, with what the field's clamp and the world's limits make of it.
    pub(super) fn describe_limited_assignment(
        &self,
        place: &Expr,
        op: Option<Op>,
        value: &Expr,
        context: &Context,
    ) -> String {
        let plain = self
            .describe_motion(place, op, value, context)
            .unwrap_or_else(|| self.assignment(place, op, value, context));
        let (Some(field), Some((owner, member, axis))) = (context.granted(place), split_place(place, context)) else {
            return plain;
        };
        let (name, subject) = (self.value(place, context), self.value(owner, context));
        let (operation, cap) = classify_assignment(place, op, value);
        let is_bounce =
            context.kind_of(owner).is_ok_and(|kind| context.scope.is_bounce(context.hook_name, &kind, member))
                && context.hook.params.iter().any(|(param, _)| *owner == Expr::Var(param.clone()));
        match (operation, field.speed_limit, axis) {
            (Operation::Scale(-1.0), _, Some(axis)) if is_bounce => {
                let direction = if &**axis == "x" { "sideways" } else { "up or down" };
                return format!("{subject} drills on instead of bouncing {direction}");
            }
            (Operation::Scale(..0.0), Some(SpeedLimit::Fixed), None) => return format!("{name} is reversed"),
            (Operation::Scale(factor), Some(SpeedLimit::Fixed), None) if factor > 0.0 => {
                return format!("{subject} keeps its fixed speed");
            }
            (Operation::Scale(factor), Some(SpeedLimit::Fixed), Some(_)) if factor.abs() != 1.0 => {
                return format!("{plain}, which turns {subject} at the same speed");
            }
            (Operation::Scale(factor), Some(SpeedLimit::Maximum), _) if factor.abs() > 1.0 => {
                return format!("{plain}, up to {subject}'s top speed");
            }
            _ => {}
        }
        let Some([low, high]) = field.clamp else { return plain };
        let start = field.initial_value;
        let result = match operation {
            Operation::Set(number) => {
                return self.assignment(place, None, &Expr::Number(number.clamp(low, high)), context);
            }
            _ if field.is_volatile || field.ty != Type::Number || !(low..=high).contains(&start) => return plain,
            Operation::Scale(factor) => start * factor,
            Operation::Add(step) => start + step,
            _ => return plain,
        };
        let (limit, verb, bound) = if result > start { (high, "rises", "up") } else { (low, "falls", "down") };
        let is_capped_first = cap.is_some_and(|cap| (low..=high).contains(&cap));
        if is_capped_first || result == start {
            plain
        } else if !(low..=high).contains(&result) {
            format!("{name} {verb} to its limit of {}", figure(limit))
        } else if cap.is_none() && result != limit && !context.timed && &**context.hook_name != ONCE {
            format!("{plain}, {bound} to {}", figure(limit))
        } else {
            plain
        }
    }
}
