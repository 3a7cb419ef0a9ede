//! The physical dimension of a field, so that search does not add a position to a speed.

use super::{Context, Expr, Function, Mechanic, Op, Scope, Stmt};

/// What a number or a vector measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    Length,
    Speed,
    Time,
    Count,
    Ratio,
    Angle,
}

impl Dimension {
    pub const ALL: [Self; 6] = [Self::Length, Self::Speed, Self::Time, Self::Count, Self::Ratio, Self::Angle];

    /// Its name in the manifest.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Length => "length",
            Self::Speed => "speed",
            Self::Time => "time",
            Self::Count => "count",
            Self::Ratio => "ratio",
            Self::Angle => "angle",
        }
    }

    fn list_keywords(self) -> &'static str {
        match self {
            Self::Length => "position x y radius width height size length range reach gap distance w h r",
            Self::Speed => "speed velocity vel pace drift vx vy dx dy",
            Self::Time => "time timer secs seconds delay interval reload cooldown duration lifetime age warm",
            Self::Count => "count number num lives shots ammo pierce hits jumps moves level score health hp coins",
            Self::Ratio => "scale factor multiplier ratio share chance bounciness friction drag opacity",
            Self::Angle => "angle rotation heading degrees",
        }
    }

    /// From the last word of `field_name` that names one.
    pub(crate) fn infer(field_name: &str) -> Option<Self> {
        let words = Scope::words(field_name);
        let find = |word| Self::ALL.into_iter().find(|known| known.list_keywords().split(' ').any(|key| key == word));
        words.split(' ').filter(|word| !["x", "y"].contains(word)).rev().chain(words.split(' ')).find_map(find)
    }
}

/// Two operands have different dimensions.
struct Mismatch;

fn unify(left: Option<Dimension>, right: Option<Dimension>) -> Result<Option<Dimension>, Mismatch> {
    match (left, right) {
        (Some(left), Some(right)) if left != right => Err(Mismatch),
        _ => Ok(left.or(right)),
    }
}

/// `None` for a constant, and for a dimension that is unknown or has no name.
fn infer_expression(expr: &Expr, context: &Context) -> Result<Option<Dimension>, Mismatch> {
    let infer = |part: &Expr| infer_expression(part, context);
    match expr {
        Expr::Field(..) => Ok(context.granted(expr).and_then(|field| field.dimension)),
        Expr::Negate(inner) => infer(inner),
        Expr::Binary(op, left, right) => {
            let (left_dimension, right_dimension) = (infer(left)?, infer(right)?);
            let is_scalar = |expr: &Expr, dimension| {
                expr.is_literal() || matches!(dimension, Some(Dimension::Ratio | Dimension::Count))
            };
            match op {
                Op::Multiply | Op::Divide if is_scalar(right, right_dimension) => Ok(left_dimension),
                Op::Multiply if is_scalar(left, left_dimension) => Ok(right_dimension),
                Op::Multiply | Op::Divide | Op::And | Op::Or => Ok(None),
                Op::Add | Op::Subtract | Op::Remainder => unify(left_dimension, right_dimension),
                _ => unify(left_dimension, right_dimension).map(|_| None),
            }
        }
        Expr::Function(Function::Rotate, args) => infer(&args[0]),
        Expr::Function(
            Function::Min | Function::Max | Function::Abs | Function::Clamp | Function::Vec | Function::Length,
            args,
        ) => args.iter().try_fold(None, |dimension, arg| unify(dimension, infer(arg)?)),
        _ => expr.children().into_iter().try_for_each(|child| infer(child).map(drop)).map(|()| None),
    }
}

impl Mechanic {
    /// Whether it assigns, adds or compares values of different dimensions.
    pub fn mixes_dimensions(&self, scope: &Scope) -> bool {
        self.contexts(scope).iter().any(|(line, context)| match &line.stmt {
            Stmt::Assign { place, op, value } => {
                let result = op.map_or(value.clone(), |op| Expr::binary(op, place.clone(), value.clone()));
                let is_scaled_by_quantity = matches!(op, Some(Op::Multiply | Op::Divide))
                    && infer_expression(value, context)
                        .is_ok_and(|found| !matches!(found, None | Some(Dimension::Ratio | Dimension::Count)));
                is_scaled_by_quantity
                    || infer_expression(&Expr::binary(Op::Equal, place.clone(), result), context).is_err()
            }
            Stmt::Spawn { kind, fields, .. } => fields.iter().any(|(name, value)| {
                let expected = scope.owners[kind].fields[name].dimension;
                infer_expression(value, context).and_then(|found| unify(expected, found)).is_err()
            }),
            stmt => stmt.inputs().into_iter().any(|input| infer_expression(input, context).is_err()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_keyword_of_a_name_gives_its_dimension() {
        let names = ["pipeSpeed", "speed_scale", "speed_x", "x", "rock_interval", "knockback"];
        let expected = [Dimension::Speed, Dimension::Ratio, Dimension::Speed, Dimension::Length, Dimension::Time];
        assert_eq!(names.map(Dimension::infer)[..5], expected.map(Some));
        assert_eq!(Dimension::infer(names[5]), None);
    }
}
