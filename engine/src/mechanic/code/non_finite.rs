//! Makes printed code treat NaN and infinity as Rhai does: no function hides one, and handing one to the game stops.

use super::Language::{CSharp, GdScript};
use super::Printer;
use crate::mechanic::{Context, Expr, Function, Mechanic, Op, Type};

/// Whether this one operation can make NaN or infinity from ordinary numbers.
fn is_source(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(Op::Divide | Op::Remainder, _, divisor) => divisor.as_number().is_none_or(|number| number == 0.0),
        Expr::Function(function, _) => *function == Function::Sqrt,
        _ => false,
    }
}

/// Whether a variable of `mechanic` could come to hold NaN or infinity.
pub(super) fn has_source(mechanic: &Mechanic) -> bool {
    let mut is_found = false;
    for mut stmt in mechanic.lines().into_iter().map(|line| line.stmt.clone()) {
        is_found |= matches!(stmt, crate::mechanic::Stmt::Assign { op: Some(Op::Divide | Op::Remainder), .. });
        stmt.visit_exprs_mut(&mut |expr| is_found |= is_source(expr));
    }
    is_found
}

impl Printer {
    /// Whether `expr` needs guards. Most code needs none, and is printed without them.
    pub(super) fn may_be_non_finite(&self, expr: &Expr, context: &Context) -> bool {
        let is_numeric = |expr: &Expr| matches!(context.type_of(expr), Ok(Type::Number | Type::Vector));
        let is_suspect_variable =
            |part: &Expr| self.has_non_finite_source && matches!(part, Expr::Var(_)) && is_numeric(part);
        is_numeric(expr) && expr.any(&|part| is_source(part) || is_suspect_variable(part))
    }

    pub(super) fn may_write_non_finite(&self, value: &Expr, context: &Context) -> bool {
        let is_clamped = matches!(value, Expr::Function(Function::Clamp, _));
        let is_numeric = matches!(context.type_of(value), Ok(Type::Number | Type::Vector));
        let may_overflow =
            is_numeric && !is_clamped && value.any(&|part| matches!(part, Expr::Binary(Op::Multiply, ..)));
        self.may_be_non_finite(value, context) || may_overflow
    }

    /// `text`, with a check that stops the hook if it is not finite. In GDScript the check is a row before it.
    pub(super) fn check_finite(&mut self, text: String, is_vector: bool) -> String {
        if self.language != GdScript {
            let helper = if is_vector && self.language == CSharp { "finite_each" } else { "finite" };
            return format!("{}({text})", self.helper(helper));
        }
        // An error in a helper would end only the helper.
        let (name, check) = (self.temporary("value"), self.helper("check_finite"));
        self.row(format!("var {name} = {text}"));
        self.row(format!("if not {check}({name}): return"));
        name
    }

    /// The arguments of `chance`, `random`, `cooldown` or `every`, which may be in a condition, where no row can go before.
    pub(super) fn print_checked_list(&mut self, args: &[&Expr], context: &Context) -> String {
        let print = |arg: &&Expr| match self.may_be_non_finite(arg, context) {
            true => self.call("finite", &[arg], context),
            false => self.expr(arg, context),
        };
        Vec::from_iter(args.iter().map(print)).join(", ")
    }

    /// A value that is handed to the game.
    pub(super) fn print_argument(&mut self, expr: &Expr, context: &Context) -> String {
        let text = self.expr(expr, context);
        let is_vector = context.type_of(expr) == Ok(Type::Vector);
        if self.may_be_non_finite(expr, context) { self.check_finite(text, is_vector) } else { text }
    }

    /// A value that is written to a field. One that is multiplied with no clamp may overflow in time.
    pub(super) fn print_written(&mut self, value: &Expr, context: &Context) -> String {
        let text = self.stored(value, context);
        let is_vector = context.type_of(value) == Ok(Type::Vector);
        if self.may_write_non_finite(value, context) { self.check_finite(text, is_vector) } else { text }
    }

    /// A call that is NaN if any of `args` is not finite. `None` if the language's own function would not hide a NaN.
    pub(super) fn print_strict_call(
        &mut self,
        function: Function,
        args: &[&Expr],
        context: &Context,
    ) -> Option<String> {
        use Function::*;
        let helper = match function {
            Min => "strict_min",
            Max => "strict_max",
            Clamp if context.type_of(args[0]) == Ok(Type::Vector) => "strict_clamp_each",
            Clamp => "strict_clamp",
            Sign => "strict_sign",
            _ => return None,
        };
        Some(self.call(helper, args, context))
    }

    /// A comparison that is false if either side is NaN. For [`Op::Unequal`] it is the test of equality, to be negated.
    pub(super) fn print_strict_comparison(&mut self, op: Op, sides: [&Expr; 2], context: &Context) -> Option<String> {
        let [first, second] = match op {
            Op::Less => [-1, -1],
            Op::AtMost => [-1, 0],
            Op::Equal | Op::Unequal => [0, 0],
            Op::AtLeast => [0, 1],
            Op::Greater => [1, 1],
            _ => return None,
        };
        let [left, right] = sides.map(|side| self.expr(side, context));
        Some(format!("{}({left}, {right}, {first}, {second})", self.helper("is_ordered")))
    }
}
