//! Clamps are written into the code, so they hold wherever that code runs.

use super::{Expr, Function, Mechanic, Scope, Stmt};

impl Mechanic {
    /// This mechanic with every write to a clamped field wrapped in `clamp`. It is what runs and what is exported.
    pub fn with_clamps(&self, scope: &Scope) -> Self {
        let mut clamped = self.clone();
        for (index, (_, context)) in self.contexts(scope).into_iter().enumerate() {
            let Some((block, at)) = clamped.locate_mut(index) else { continue };
            match &mut block[at].stmt {
                Stmt::Assign { place, op, value } => {
                    if let Some(range) = context.granted(place).and_then(|field| field.clamp) {
                        if let Some(op) = op.take() {
                            *value = Expr::binary(op, place.clone(), value.clone());
                        }
                        clamp(value, range);
                    }
                }
                Stmt::Spawn { kind, fields, .. } => {
                    for (name, value) in fields {
                        scope.owners[&*kind].fields[&*name].clamp.into_iter().for_each(|range| clamp(value, range));
                    }
                }
                _ => {}
            }
        }
        clamped
    }
}

fn clamp(value: &mut Expr, [low, high]: [f64; 2]) {
    let bounds = [Expr::Number(low), Expr::Number(high)];
    match value {
        Expr::Number(number) => *number = number.clamp(low, high),
        Expr::Function(Function::Clamp, args) if args[1..] == bounds => {}
        _ => *value = Expr::Function(Function::Clamp, [value.clone()].into_iter().chain(bounds).collect()),
    }
}
