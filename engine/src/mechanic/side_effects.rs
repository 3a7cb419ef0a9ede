//! What each line of a mechanic does to the game, read from its code.

use super::{Context, Dimension, Expr, Field, Function, GAME, Line, Mechanic, Name, Op, Scope, Stmt, Type};

/// What a line does to its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Scale(f64),
    Add(f64),
    Set(f64),
    Switch(bool),
    Turn,
    Recolor,
    /// Any other assignment.
    Replace,
    Spawn,
    Call,
}

/// Which way a [`SideEffect`] moves its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trend {
    Up,
    Down,
    Reversed,
    Other,
}

/// One write, spawn or call.
#[derive(Clone, Debug)]
pub struct SideEffect<'a> {
    /// An index into the mechanic's lines.
    pub line_index: usize,
    pub hook: Name,
    /// Of the entity, or [`GAME`].
    pub kind: Name,
    /// The field or the method. It is empty for a spawn.
    pub member: Name,
    /// For one component of a vector.
    pub axis: Option<Name>,
    pub field: Option<&'a Field>,
    pub operation: Operation,
    /// The bound of a `min` or a `max` around the value.
    pub cap: Option<f64>,
    /// For a line inside `for_seconds`. It is 0 if the time is not a constant.
    pub duration_secs: Option<f64>,
    /// Whether it is inside an `if`.
    pub is_guarded: bool,
    /// Whether its entity is one of the hook's arguments.
    pub is_on_argument: bool,
}

impl SideEffect<'_> {
    pub fn get_dimension(&self) -> Option<Dimension> {
        self.field?.dimension
    }

    pub fn get_trend(&self) -> Trend {
        let choose = |is_up| if is_up { Trend::Up } else { Trend::Down };
        match self.operation {
            Operation::Scale(..0.0) => Trend::Reversed,
            Operation::Scale(factor) => choose(factor > 1.0),
            Operation::Add(step) => choose(step > 0.0),
            Operation::Set(value) => choose(value > self.field.map_or(0.0, |field| field.initial_value)),
            Operation::Switch(is_on) => choose(is_on),
            _ => Trend::Other,
        }
    }

    /// "Ball.velocity.y"
    pub fn get_path(&self) -> String {
        let parts = [Some(&self.kind), Some(&self.member), self.axis.as_ref()];
        Vec::from_iter(parts.into_iter().flatten().map(|part| &**part).filter(|part| !part.is_empty())).join(".")
    }

    /// The same for side effects that a player could not tell apart, such as a faster ball by any of its fields.
    pub fn get_effect_key(&self) -> String {
        match (self.get_dimension(), self.get_trend(), self.operation) {
            (Some(Dimension::Speed), Trend::Up | Trend::Down, Operation::Add(_)) if self.axis.is_some() => {
                format!("{} pushed", self.get_path())
            }
            (Some(Dimension::Speed), trend @ (Trend::Up | Trend::Down), _) => format!("{} speed {trend:?}", self.kind),
            (_, Trend::Reversed, _) => format!("{}.{} reversed", self.kind, self.member),
            (_, trend, _) => format!("{} {trend:?}", self.get_path()),
        }
    }

    /// The value after one run from `value`, with the cap and the clamp. `None` if the code does not say.
    pub fn apply_to(&self, value: f64) -> Option<f64> {
        let result = match self.operation {
            Operation::Scale(factor) => value * factor,
            Operation::Add(step) => value + step,
            Operation::Set(result) => result,
            _ => return None,
        };
        let capped = self.cap.map_or(result, |cap| if result > value { result.min(cap) } else { result.max(cap) });
        Some(self.field?.clamp.map_or(capped, |[low, high]| capped.clamp(low, high)))
    }
}

/// The operation of an assignment, and its cap.
pub(super) fn classify_assignment(place: &Expr, op: Option<Op>, value: &Expr) -> (Operation, Option<f64>) {
    let operation = match (op, value) {
        (Some(Op::Multiply), &Expr::Number(factor)) => Operation::Scale(factor),
        (Some(Op::Divide), &Expr::Number(divisor)) if divisor != 0.0 => Operation::Scale(1.0 / divisor),
        (Some(Op::Add), &Expr::Number(step)) => Operation::Add(step),
        (Some(Op::Subtract), &Expr::Number(step)) => Operation::Add(-step),
        (None, &Expr::Number(number)) => Operation::Set(number),
        (None, &Expr::Bool(is_on)) => Operation::Switch(is_on),
        (None, Expr::Color(_)) => Operation::Recolor,
        (None, Expr::Function(Function::Rotate, args)) if args[0] == *place => Operation::Turn,
        (None, Expr::Binary(op, left, right)) if **left == *place => {
            return classify_assignment(place, Some(*op), right);
        }
        (None, Expr::Function(Function::Min | Function::Max, args)) if let [inner, Expr::Number(cap)] = &args[..] => {
            return (classify_assignment(place, None, inner).0, Some(*cap));
        }
        _ => Operation::Replace,
    };
    (operation, None)
}

/// What encloses a line.
#[derive(Clone, Copy, Default)]
struct Nesting {
    duration_secs: Option<f64>,
    is_guarded: bool,
}

/// Adds one entry for each line of `block`, in reading order.
fn collect_nestings(block: &[Line], outer: Nesting, nestings: &mut Vec<Nesting>) {
    for line in block {
        nestings.push(outer);
        let inner = match &line.stmt {
            Stmt::If { .. } => Nesting { is_guarded: true, ..outer },
            Stmt::Timed { seconds, .. } => Nesting { duration_secs: Some(seconds.as_number().unwrap_or(0.0)), ..outer },
            _ => outer,
        };
        for block in line.stmt.blocks() {
            collect_nestings(block, inner, nestings);
        }
    }
}

/// The entity, the field and the component that `place` names.
pub(crate) fn split_place<'e>(place: &'e Expr, context: &Context) -> Option<(&'e Expr, &'e Name, Option<&'e Name>)> {
    let Expr::Field(inner, name) = place else { return None };
    match (&**inner, context.type_of(inner).ok()?) {
        (Expr::Field(owner, field), Type::Vector) => Some((owner, field, Some(name))),
        (owner, Type::Object(_)) => Some((owner, name, None)),
        _ => None,
    }
}

impl Mechanic {
    /// In reading order. Changes of colour are cues, and are left out unless it does nothing else.
    pub fn list_side_effects<'a>(&'a self, scope: &'a Scope) -> Vec<SideEffect<'a>> {
        let mut nestings = vec![];
        for handler in &self.handlers {
            collect_nestings(&handler.body, Nesting::default(), &mut nestings);
        }
        let convert = |(line_index, (line, context)): (usize, (&Line, Context<'a>))| {
            let Nesting { duration_secs, is_guarded } = nestings[line_index];
            let create = |owner: &Expr, member: &Name, operation| {
                Some(SideEffect {
                    line_index,
                    hook: context.hook_name.clone(),
                    kind: context.kind_of(owner).ok()?,
                    member: member.clone(),
                    axis: None,
                    field: None,
                    operation,
                    cap: None,
                    duration_secs,
                    is_guarded,
                    is_on_argument: context.hook.params.iter().any(|(name, _)| *owner == Expr::Var(name.clone())),
                })
            };
            match &line.stmt {
                Stmt::Assign { place, op, value } => {
                    let (owner, member, axis) = split_place(place, &context)?;
                    let (operation, cap) = classify_assignment(place, *op, value);
                    let field = context.granted(place);
                    Some(SideEffect { axis: axis.cloned(), field, cap, ..create(owner, member, operation)? })
                }
                Stmt::Call(Expr::Method(receiver, name, _)) => create(receiver, name, Operation::Call),
                Stmt::Spawn { kind, .. } => {
                    Some(SideEffect { kind: kind.clone(), ..create(&Expr::var(GAME), &"".into(), Operation::Spawn)? })
                }
                _ => None,
            }
        };
        let mut effects: Vec<SideEffect> = self.contexts(scope).into_iter().enumerate().filter_map(convert).collect();
        if effects.iter().any(|effect| effect.operation != Operation::Recolor) {
            effects.retain(|effect| effect.operation != Operation::Recolor);
        }
        effects
    }
}
