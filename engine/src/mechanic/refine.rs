//! The designer's one-click changes to a mechanic.

use std::collections::BTreeSet;

use super::side_effects::classify_assignment;
use super::{Context, Expr, Function, Line, Mechanic, Op, Operation, Scope, Stmt, Type, significant};

/// A mechanic being worked on, some of whose lines may be switched off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub mechanic: Mechanic,
    /// Indices of lines. A block that is off runs its contents without it.
    pub off: BTreeSet<usize>,
}

/// A way to rein in one line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tweak {
    Cap,
    Cooldown,
    Chance,
    Duration,
}

impl Tweak {
    pub const ALL: [Tweak; 4] = [Tweak::Cap, Tweak::Cooldown, Tweak::Chance, Tweak::Duration];

    pub fn label(self) -> &'static str {
        ["Cap", "Cooldown", "Chance", "Duration"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        [
            "Stop the number at a limit, or do this only so many times",
            "Do this at most once in some seconds",
            "Do this only some of the time",
            "Undo this after some seconds",
        ][self as usize]
    }
}

impl From<Mechanic> for Draft {
    fn from(mechanic: Mechanic) -> Self {
        Self { mechanic, off: BTreeSet::new() }
    }
}

impl Draft {
    /// What is played: the mechanic without the lines that are off.
    pub fn playable(&self) -> Mechanic {
        let mut rest = self.off.iter().rev().fold(self.mechanic.clone(), |rest, line| rest.without_line(*line));
        rest.handlers.retain(|handler| !handler.body.is_empty());
        rest
    }

    /// Nothing if the lines that stay on need this one.
    pub fn switched(&self, line: usize, scope: &Scope) -> Option<Self> {
        let off = self.off.symmetric_difference(&BTreeSet::from([line])).copied().collect();
        let has_else =
            matches!(&self.mechanic.lines().get(line)?.stmt, Stmt::If { otherwise, .. } if !otherwise.is_empty());
        Some(Self { off, ..self.clone() }).filter(|draft| !has_else && draft.playable().check(scope).is_ok())
    }

    pub fn with_lock(&self, line: usize, locked: bool) -> Self {
        Self { mechanic: self.mechanic.with_line(line, |line| vec![Line { locked, ..line }]), ..self.clone() }
    }

    pub fn with_constant(&self, which: usize, value: f64) -> Self {
        Self { mechanic: self.mechanic.with_constant(which, value), ..self.clone() }
    }

    /// The forms of `tweak` on `line`, from the tightest to the loosest. There are none if it does not fit the line.
    pub fn list_tweaked(&self, line: usize, tweak: Tweak, scope: &Scope) -> Vec<Self> {
        let steps: &[f64] = match tweak {
            Tweak::Cap => &[2.0, 3.0, 5.0, 10.0, 20.0],
            Tweak::Cooldown => &[8.0, 4.0, 2.0, 1.0, 0.25],
            Tweak::Chance => &[0.1, 0.25, 0.5, 0.75, 0.9],
            Tweak::Duration => &[1.0, 3.0, 5.0, 10.0, 20.0],
        };
        let mut forms: Vec<Self> =
            steps.iter().filter_map(|step| self.apply_tweak(line, tweak, *step, scope)).collect();
        forms.dedup();
        forms
    }

    /// For a cap, `step` is a multiple of the field's initial value, or a number of uses.
    fn apply_tweak(&self, line: usize, tweak: Tweak, step: f64, scope: &Scope) -> Option<Self> {
        let (_, context) = self.mechanic.contexts(scope).into_iter().nth(line).filter(|_| !self.off.contains(&line))?;
        let create_gate = |function| Expr::Function(function, vec![Expr::Number(step)]);
        let mechanic = self.mechanic.with_line(line, |old| {
            let stmt = match tweak {
                Tweak::Cooldown => Stmt::guard(create_gate(Function::Cooldown), vec![old]),
                Tweak::Chance => Stmt::guard(create_gate(Function::Chance), vec![old]),
                Tweak::Duration => Stmt::Timed { seconds: Expr::Number(step), body: vec![old] },
                Tweak::Cap => match cap_write(&old.stmt, step, &context) {
                    Some(stmt) => return vec![Line { stmt, ..old }],
                    None => self.limit_uses(old, step),
                },
            };
            vec![stmt.into()]
        });
        let added = mechanic.lines().len() - self.mechanic.lines().len();
        let off = self.off.iter().map(|off| if *off > line { off + added } else { *off }).collect();
        mechanic.check(scope).is_ok().then_some(Self { mechanic, off })
    }

    /// Runs `line` the first `use_count` times only.
    fn limit_uses(&self, line: Line, use_count: f64) -> Stmt {
        let code = self.mechanic.to_string();
        let count = Expr::State(super::tree::fresh_name("uses", |name| code.contains(&format!("state.{name}"))));
        let step = Stmt::assign(count.clone(), Some(Op::Add), Expr::Number(1.0));
        Stmt::guard(Expr::binary(Op::Less, count, Expr::Number(use_count)), vec![step.into(), line])
    }
}

/// A write that builds on a number's own value, held to within `factor` of the initial value. `None` for any other line.
fn cap_write(stmt: &Stmt, factor: f64, context: &Context) -> Option<Stmt> {
    let Stmt::Assign { place, op: Some(op), value } = stmt else { return None };
    let field = context.granted(place).filter(|field| field.ty == Type::Number && field.initial_value > 0.0)?;
    let is_rising = match classify_assignment(place, Some(*op), value).0 {
        Operation::Scale(scale @ 0.0..) => scale > 1.0,
        Operation::Add(step) => step > 0.0,
        _ => return None,
    };
    let (function, cap) = if is_rising { (Function::Min, factor) } else { (Function::Max, 1.0 / factor) };
    let [low, high] = field.clamp.unwrap_or([f64::MIN, f64::MAX]);
    let cap = significant(field.initial_value * cap, 2).clamp(low, high);
    let args = vec![Expr::binary(*op, place.clone(), value.clone()), Expr::Number(cap)];
    Some(Stmt::assign(place.clone(), None, Expr::Function(function, args)))
}
