//! Mutation and crossover on the typed tree. Locked lines are left as they are.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Grower, singles};
use crate::mechanic::{Context, Expr, Function, Handler, Line, Mechanic, Name, Op, Stmt, Type, significant};

/// The values that tuning tries for a constant. Near 1 it is probably a rate, so the distance from 1 is what changes.
pub(super) fn neighbours(value: f64) -> Vec<f64> {
    if value == 0.0 {
        return vec![0.5, -0.5];
    }
    let origin = if (0.5..=2.0).contains(&value) && value != 1.0 { 1.0 } else { 0.0 };
    [2.0, 0.5, 1.4, 0.7].map(|factor| significant(origin + significant((value - origin) * factor, 2), 6)).into()
}

impl Grower<'_> {
    /// One random change, in canonical form. Nothing if the change that it drew does not fit here.
    pub fn mutate(&mut self, parent: &Mechanic, hooks: &[Name]) -> Option<Mechanic> {
        let child = match self.random.random_range(0..20) {
            0..5 => self.retune(parent),
            5..9 => self.replace_subtree(parent),
            9..11 => self.guard(parent),
            11..13 => self.limit_in_time(parent),
            13 => self.count_up(parent),
            14 => self.set_prefab_field(parent),
            15 => self.move_to_hook(parent, hooks),
            16 => self
                .pick_line(parent)
                .filter(|index| !parent.lines()[*index].holds_lock())
                .map(|index| parent.with_line(index, |_| vec![])),
            _ => self.one_statement(hooks).map(|added| parent.combined_with(&added)),
        };
        self.settle(child?)
    }

    /// Both parents together, or the first with a line or a subtree from the second.
    pub fn cross(&mut self, first: &Mechanic, second: &Mechanic) -> Option<Mechanic> {
        if self.random.random_bool(0.5) {
            return self.settle(first.combined_with(second));
        }
        let donor = Line { locked: false, ..(*second.lines().choose(self.random)?).clone() };
        let index = self.pick_line(first)?;
        let child = if self.random.random_bool(0.5) {
            first.with_line(index, |line| vec![line, donor])
        } else {
            let graft = self.pick_subtree(&donor.stmt)?;
            let old = self.pick_subtree(&first.lines()[index].stmt)?;
            first.with_subtree(index, &old, &graft)
        };
        self.settle(child)
    }

    /// A mechanic of one statement: from the systematic list, or with a random expression.
    pub fn one_statement(&mut self, hooks: &[Name]) -> Option<Mechanic> {
        let context = Context::new(self.scope, hooks.choose(self.random)?).ok()?;
        let stmt = match self.random.random_range(0..4) {
            0 => self.assignment(&context, 2)?,
            1 => self.call(&context, 2)?,
            _ => singles::by_target(&context, singles::get_quick_family_length(&context))
                .choose(self.random)?
                .choose(self.random)?
                .clone(),
        };
        self.settle(Mechanic { handlers: vec![Handler::new(self.scope, context.hook_name, vec![stmt.into()])] })
    }

    fn settle(&self, mechanic: Mechanic) -> Option<Mechanic> {
        mechanic.check(self.scope).ok()?;
        Some(mechanic.simplified(self.scope)).filter(|simple| !simple.touches().is_empty())
    }

    fn pick_line(&mut self, mechanic: &Mechanic) -> Option<usize> {
        mechanic.unlocked_lines().choose(self.random).copied()
    }

    fn pick_subtree(&mut self, stmt: &Stmt) -> Option<Expr> {
        stmt.subtrees().choose(self.random).cloned()
    }

    fn retune(&mut self, parent: &Mechanic) -> Option<Mechanic> {
        let (which, value) = *parent.unlocked_constants().choose(self.random)?;
        let value = if self.random.random_bool(0.75) {
            *neighbours(value).choose(self.random)?
        } else {
            self.constant()?.as_number()?
        };
        Some(parent.with_constant(which, value))
    }

    fn replace_subtree(&mut self, parent: &Mechanic) -> Option<Mechanic> {
        let index = self.pick_line(parent)?;
        let (line, context) = parent.contexts(self.scope).into_iter().nth(index)?;
        let old = self.pick_subtree(&line.stmt)?;
        let ty = context.type_of(&old).ok()?;
        let new = match self.random.random_bool(0.3) {
            true => Expr::binary(Op::Multiply, old.clone(), self.constant()?),
            false => self.expr(&context, &ty, 1)?,
        };
        Some(parent.with_subtree(index, &old, &new))
    }

    fn guard(&mut self, parent: &Mechanic) -> Option<Mechanic> {
        let index = self.pick_line(parent)?;
        let (_, context) = parent.contexts(self.scope).into_iter().nth(index)?;
        let mut call = |function, options: &[f64]| {
            Some(Expr::Function(function, vec![Expr::Number(*options.choose(self.random)?)]))
        };
        let gates = [
            call(Function::Chance, &[0.1, 0.25, 0.5])?,
            call(Function::Cooldown, &[0.5, 1.0, 3.0])?,
            call(Function::Every, &[2.0, 3.0, 5.0])?,
        ];
        let condition = if self.random.random_bool(0.4) {
            gates.choose(self.random)?.clone()
        } else {
            let numbers: Vec<Expr> =
                context.places().into_iter().filter(|place| place.ty == Type::Number).map(|place| place.expr).collect();
            Expr::binary(
                *[Op::Less, Op::Greater].choose(self.random)?,
                numbers.choose(self.random)?.clone(),
                self.constant()?,
            )
        };
        Some(parent.with_line(index, |line| vec![Stmt::guard(condition, vec![line]).into()]))
    }

    fn limit_in_time(&mut self, parent: &Mechanic) -> Option<Mechanic> {
        let (index, seconds) = (self.pick_line(parent)?, Expr::Number(*[0.5, 1.0, 2.0, 5.0].choose(self.random)?));
        Some(parent.with_line(index, |line| vec![Stmt::Timed { seconds, body: vec![line] }.into()]))
    }

    /// Makes a constant build up: each call counts one more in the mechanic's state, and the count scales it.
    fn count_up(&mut self, parent: &Mechanic) -> Option<Mechanic> {
        let index = self.pick_line(parent)?;
        let old = self.pick_subtree(&parent.lines()[index].stmt).filter(|old| old.as_number().is_some())?;
        let count = Expr::State("count".into());
        let scaled = parent.with_subtree(index, &old, &Expr::binary(Op::Multiply, count.clone(), old.clone()));
        Some(scaled.with_line(index, |line| vec![Stmt::assign(count, Some(Op::Add), Expr::Number(1.0)).into(), line]))
    }

    fn set_prefab_field(&mut self, parent: &Mechanic) -> Option<Mechanic> {
        let index = self.pick_line(parent)?;
        let (line, context) = parent.contexts(self.scope).into_iter().nth(index)?;
        let Stmt::Spawn { name, kind, mut fields } = line.stmt.clone() else { return None };
        let (field_name, field) = *context.settable(&kind).choose(self.random)?;
        fields.retain(|(known, _)| known != field_name);
        fields.push((field_name.clone(), self.prefab_value(&context, field, 1)?));
        Some(parent.with_line(index, |_| vec![Stmt::Spawn { name, kind, fields }.into()]))
    }

    /// The same code on another hook, if that hook has what the code names.
    fn move_to_hook(&mut self, parent: &Mechanic, hooks: &[Name]) -> Option<Mechanic> {
        let mut rest = parent.clone();
        let moved = rest.handlers.remove(
            self.random.random_range(0..parent.handlers.len().max(1)).min(parent.handlers.len().checked_sub(1)?),
        );
        let free = !moved.body.iter().any(Line::holds_lock);
        free.then_some(rest.combined_with(&Mechanic {
            handlers: vec![Handler::new(self.scope, hooks.choose(self.random)?, moved.body)],
        }))
    }
}
