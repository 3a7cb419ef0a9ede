//! Rewrites that make a mechanic easier to read and leave its playouts identical.

use super::tree::flatten;
use super::{Block, Context, Expr, Field, Function, Handler, Line, Mechanic, Name, Op, Scope, Stmt, Type};

impl Mechanic {
    /// The canonical form: no dead code, constants folded, compound assignments, meaningful local names.
    /// The mechanic must pass [`Self::check`].
    pub fn simplified(&self, scope: &Scope) -> Self {
        let mut mechanic = self.with_assignments_rewritten(scope);
        while let Some(simpler) = mechanic.rewrite_one_line(scope) {
            mechanic = simpler;
        }
        mechanic.handlers.retain(|handler| !handler.body.is_empty());
        mechanic.handlers.sort_by_key(|handler| scope.hooks.get_index_of(&handler.hook));
        mechanic.handlers.iter_mut().for_each(|handler| name_locals(handler, scope));
        mechanic
    }

    /// Most rewrites are of this kind, and need no new look at the whole mechanic after each.
    fn with_assignments_rewritten(&self, scope: &Scope) -> Self {
        let (contexts, mut changed) = (self.contexts(scope), self.clone());
        for index in self.unlocked_lines().into_iter().rev() {
            if let Some((line @ Line { stmt: Stmt::Assign { .. }, .. }, context)) = contexts.get(index)
                && let Some((block, at)) = changed.locate_mut(index)
            {
                block.splice(at..=at, self.rewritten(line, context));
            }
        }
        changed
    }

    fn rewrite_one_line(&self, scope: &Scope) -> Option<Self> {
        let contexts = self.contexts(scope);
        self.unlocked_lines().into_iter().find_map(|index| {
            let (line, context) = contexts.get(index)?;
            if let Some(name) = line.stmt.declares()
                && let Some(simpler) = self.without_local(index, name, context)
            {
                return Some(simpler);
            }
            let lines = self.rewritten(line, context);
            (lines.as_slice() != std::slice::from_ref(*line)).then(|| self.with_line(index, |_| lines))
        })
    }

    /// What one line becomes, looked at alone.
    fn rewritten(&self, line: &Line, context: &Context) -> Block {
        let mut stmt = line.stmt.clone();
        stmt.inputs_mut().into_iter().for_each(|input| input.visit_mut(&mut fold));
        let pure = stmt.inputs().into_iter().all(Expr::is_pure);
        let empty = !stmt.blocks().is_empty() && stmt.blocks().into_iter().all(Vec::is_empty);
        match stmt {
            _ if empty && pure => vec![],
            Stmt::If { condition: Expr::Bool(true), then, .. } if !line.holds_lock() => then,
            Stmt::If { condition: Expr::Bool(false), otherwise, .. } if !line.holds_lock() => otherwise,
            Stmt::Assign { place: place @ Expr::State(_), .. } if pure && !self.reads_elsewhere(&place) => vec![],
            Stmt::Assign { place, op, value } => {
                // Writing a clamped field or a property can have an effect even when the value is the same.
                let plain = context.granted(&place).is_none_or(|field| field.clamp.is_none() && field.setter.is_none());
                let is_number = context.type_of(&place) == Ok(Type::Number);
                let (op, value) = compound(&place, op, value, is_number);
                let value = if op.is_none() { within(value, context.granted(&place)) } else { value };
                let same = match (op, value.as_number()) {
                    (Some(Op::Multiply | Op::Divide), Some(1.0)) | (Some(Op::Add | Op::Subtract), Some(0.0)) => true,
                    _ => op.is_none() && value == place,
                };
                if same && plain && place.is_pure() { vec![] } else { vec![Stmt::assign(place, op, value).into()] }
            }
            Stmt::Spawn { name, kind, fields } => {
                let granted = |field: &Name| context.scope.owners.get(&kind)?.fields.get(field);
                let fields =
                    fields.into_iter().map(|(field, value)| (field.clone(), within(value, granted(&field)))).collect();
                vec![Stmt::Spawn { name, kind, fields }.into()]
            }
            stmt => vec![stmt.into()],
        }
    }

    /// Whether anything reads `place`, apart from assignments to `place` itself.
    fn reads_elsewhere(&self, place: &Expr) -> bool {
        self.lines().iter().any(|line| {
            let feeds_itself =
                matches!(&line.stmt, Stmt::Assign { place: target, value, .. } if target == place && value.is_pure());
            !feeds_itself && uses(&line.stmt, place) > 0
        })
    }

    /// Removes the local declared on line `index`, if it is unused or can be written where it is used.
    fn without_local(&self, index: usize, name: &Name, context: &Context) -> Option<Self> {
        let mut changed = self.clone();
        let (block, at) = changed.locate_mut(index)?;
        let variable = Expr::Var(name.clone());
        let later = flatten(&block[at + 1..]);
        let assigns = |line: &&&Line| matches!(&line.stmt, Stmt::Assign { place, .. } if *place == variable);
        let reassigned = later.iter().any(|line| assigns(&line));
        let reads: usize = later.iter().map(|line| uses(&line.stmt, &variable)).sum();
        if block[at + 1..].iter().any(Line::holds_lock) && (reads > 0 || reassigned) {
            return None;
        }
        match block[at].stmt.clone() {
            Stmt::Spawn { kind, fields, .. } if reads == 0 => block[at].stmt = Stmt::Spawn { name: None, kind, fields },
            Stmt::Let { value, .. } if value.is_pure() && !reassigned => {
                let fixed = match &value {
                    literal if literal.is_literal() => true,
                    Expr::Var(other) => context.locals.iter().any(|local| local.name == *other && !local.assignable),
                    _ => false,
                };
                let only_next = block.get(at + 1).is_some_and(|next| {
                    reads == 1 && uses(&next.stmt, &variable) == 1 && next.stmt.inputs().into_iter().all(Expr::is_pure)
                });
                if reads > 0 && !fixed && !only_next {
                    return None;
                }
                block.remove(at);
                for line in &mut block[at..] {
                    line.stmt.visit_exprs_mut(&mut |expr| {
                        if *expr == variable {
                            *expr = value.clone();
                        }
                    });
                }
            }
            // Assigned but never read: drop the assignments one at a time, and then the declaration.
            Stmt::Let { .. }
                if reassigned
                    && later.iter().filter(|line| !assigns(line)).all(|line| uses(&line.stmt, &variable) == 0) =>
            {
                let offset = later.iter().rposition(|line| assigns(&line))?;
                let pure = later[offset].stmt.inputs().into_iter().all(Expr::is_pure);
                return pure.then(|| self.with_line(index + 1 + offset, |_| vec![]));
            }
            _ => return None,
        }
        Some(changed)
    }
}

/// A constant as the field's clamp would leave it, so that the code says what happens.
fn within(value: Expr, field: Option<&Field>) -> Expr {
    match (value, field.and_then(|field| field.clamp)) {
        (Expr::Number(number), Some([low, high])) => Expr::Number(number.clamp(low, high)),
        (Expr::Function(Function::Vec, parts), Some(_)) => {
            Expr::Function(Function::Vec, parts.into_iter().map(|part| within(part, field)).collect())
        }
        (value, _) => value,
    }
}

/// How often one line reads `wanted`, not counting its blocks.
fn uses(stmt: &Stmt, wanted: &Expr) -> usize {
    fn count(expr: &Expr, wanted: &Expr) -> usize {
        usize::from(expr == wanted) + expr.children().into_iter().map(|child| count(child, wanted)).sum::<usize>()
    }
    let through_place = if let Stmt::Assign { place, .. } = stmt { place.children() } else { vec![] };
    stmt.inputs().into_iter().chain(through_place).map(|expr| count(expr, wanted)).sum()
}

/// `x = x * 1.1` as `x *= 1.1`, and the like.
fn compound(place: &Expr, op: Option<Op>, value: Expr, is_number: bool) -> (Option<Op>, Expr) {
    if value.any(&|expr| matches!(expr, Expr::Method(..))) || !place.is_pure() {
        return (op, value);
    }
    let arithmetic = |op: Op| op.precedence() >= Op::Add.precedence();
    match (op, value) {
        (None, Expr::Binary(op, left, right)) if *left == *place && arithmetic(op) => (Some(op), *right),
        (None, Expr::Binary(op @ (Op::Add | Op::Multiply), left, right)) if *right == *place => (Some(op), *left),
        (None, Expr::Negate(inner)) if *inner == *place => (Some(Op::Multiply), Expr::Number(-1.0)),
        (Some(Op::Add), value) if value == *place => (Some(Op::Multiply), Expr::Number(2.0)),
        (Some(Op::Add), Expr::Number(number)) if number < 0.0 => (Some(Op::Subtract), Expr::Number(-number)),
        (Some(Op::Subtract), Expr::Number(number)) if number < 0.0 => (Some(Op::Add), Expr::Number(-number)),
        (Some(Op::Divide), Expr::Number(number)) if [0.5, 2.0, -1.0].contains(&number) => {
            (Some(Op::Multiply), Expr::Number(1.0 / number))
        }
        (Some(Op::Multiply), Expr::Number(0.0)) if is_number => (None, Expr::Number(0.0)),
        unchanged => unchanged,
    }
}

/// Simplifies the top of an expression whose parts are already simple.
fn fold(expr: &mut Expr) {
    use Expr::{Binary, Bool, Negate, Not, Number};
    let simpler = match &*expr {
        Negate(inner) => match &**inner {
            Number(number) => Number(-number),
            Negate(twice) => (**twice).clone(),
            _ => return,
        },
        Not(inner) => match &**inner {
            Bool(value) => Bool(!value),
            Not(twice) => (**twice).clone(),
            _ => return,
        },
        Binary(op, left, right) => match (op, &**left, &**right) {
            (Op::Add, Number(a), Number(b)) => Number(a + b),
            (Op::Subtract, Number(a), Number(b)) => Number(a - b),
            (Op::Multiply, Number(a), Number(b)) => Number(a * b),
            (Op::Divide, Number(a), Number(b)) => Number(a / b),
            (Op::Multiply | Op::Divide, other, Number(1.0)) | (Op::Multiply, Number(1.0), other) => other.clone(),
            (Op::Add | Op::Subtract, other, Number(0.0)) | (Op::Add, Number(0.0), other) => other.clone(),
            (Op::Multiply | Op::Divide, other, Number(-1.0)) | (Op::Multiply, Number(-1.0), other) => {
                Negate(Box::new(other.clone()))
            }
            (Op::Add | Op::Multiply, number @ Number(_), other) => Expr::binary(*op, other.clone(), number.clone()),
            (Op::Add, other, Number(number)) if *number < 0.0 => {
                Expr::binary(Op::Subtract, other.clone(), Number(-number))
            }
            (Op::Subtract, other, Number(number)) if *number < 0.0 => {
                Expr::binary(Op::Add, other.clone(), Number(-number))
            }
            (Op::And, Bool(true), other) | (Op::Or, Bool(false), other) => other.clone(),
            _ => return,
        },
        Expr::Function(Function::Min | Function::Max, args) if args[0] == args[1] && args[0].is_pure() => {
            args[0].clone()
        }
        Expr::Function(function, args) => {
            let numbers: Option<Vec<f64>> = args.iter().map(Expr::as_number).collect();
            let Some(result) = numbers.and_then(|numbers| function.apply(&numbers)) else { return };
            Number(result)
        }
        _ => return,
    };
    if simpler.as_number().is_none_or(f64::is_finite) {
        *expr = simpler;
    }
}

/// Gives each generated local (`var1`, `var2`...) a name that says what it holds. A designer's names stay.
fn name_locals(handler: &mut Handler, scope: &Scope) {
    let alone = Mechanic { handlers: vec![handler.clone()] };
    for (line, context) in alone.contexts(scope) {
        let generated =
            |name: &&Name| name.strip_prefix("var").is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit()));
        let Some(old) = line.stmt.declares().filter(generated) else { continue };
        let of_kind = |kind: &str| Scope::stem(kind).to_string();
        let wish = match &line.stmt {
            Stmt::Spawn { kind, .. } => format!("new_{}", of_kind(kind)),
            Stmt::ForEach { kind, .. } if handler.params.iter().any(|param| **param == of_kind(kind)) => {
                format!("other_{}", of_kind(kind))
            }
            Stmt::ForEach { kind, .. } => of_kind(kind),
            Stmt::Let { value: Expr::Field(_, field), .. } => format!("old_{field}"),
            Stmt::Let { value, .. } => match context.type_of(value) {
                Ok(Type::Vector) => "offset".into(),
                Ok(Type::Color) => "shade".into(),
                Ok(Type::Bool) => "ready".into(),
                Ok(Type::Object(kind)) => of_kind(&kind),
                _ => "amount".into(),
            },
            _ => "i".into(),
        };
        let new = handler.fresh_name(&wish);
        handler.body.iter_mut().for_each(|line| line.stmt.rename(old, &new));
    }
}
