//! A mechanic as a trigger and a body. Search builds code from these parts, and sentences are read back from them.

use super::{Block, Expr, Function, Handler, Line, Mechanic, Name, Op, Scope, Stmt, Type};

/// When a mechanic's body runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Always,
    Chance(f64),
    Every(f64),
    Cooldown(f64),
    /// On every `count`th call with no call of `reset_hook` in between.
    Streak {
        count: f64,
        reset_hook: Name,
    },
    /// On the first call after `count` calls of `charge_hook`.
    Meter {
        count: f64,
        charge_hook: Name,
    },
    /// On the next `count` calls after every `period`th call of `charge_hook`.
    Charges {
        count: f64,
        period: f64,
        charge_hook: Name,
    },
    /// While a threshold or a distance holds.
    Condition(Expr),
    /// `spawn` runs in `source_hook` by `chance`, and the body's hook takes what it made.
    Pickup {
        source_hook: Name,
        chance: f64,
        spawn: Stmt,
    },
}

/// A [`Trigger`] without its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TriggerKind {
    Always,
    Chance,
    Every,
    Cooldown,
    Streak,
    Meter,
    Charges,
    Threshold,
    Proximity,
    Pickup,
}

impl TriggerKind {
    /// A plural noun phrase.
    pub fn get_label(self) -> &'static str {
        match self {
            Self::Always => "effects with no trigger",
            Self::Chance => "chances",
            Self::Every => "every-Nth-time triggers",
            Self::Cooldown => "cooldowns",
            Self::Streak => "streaks",
            Self::Meter => "meters",
            Self::Charges => "charges",
            Self::Threshold => "thresholds",
            Self::Proximity => "proximity triggers",
            Self::Pickup => "pickups",
        }
    }
}

/// The parts of a mechanic.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub hook: Name,
    pub trigger: Trigger,
    pub body: Block,
    /// The handlers that are no part of the trigger.
    pub other_handlers: Vec<Handler>,
}

fn create_gate(function: Function, value: f64, body: Block) -> Line {
    Stmt::guard(Expr::Function(function, vec![Expr::Number(value)]), body).into()
}

fn assign_state(name: &str, op: Option<Op>, value: f64) -> Line {
    Stmt::assign(Expr::State(name.into()), op, Expr::Number(value)).into()
}

/// `if state.name op value { first; body }`
fn guard_by_state(name: &str, op: Op, value: f64, first: Line, body: &[Line]) -> Line {
    let condition = Expr::binary(op, Expr::State(name.into()), Expr::Number(value));
    Stmt::guard(condition, [&[first], body].concat()).into()
}

/// The condition and the block of an `if` with no `else`.
fn split_guard(line: &Line) -> Option<(&Expr, &Block)> {
    match &line.stmt {
        Stmt::If { condition, then, otherwise } if otherwise.is_empty() => Some((condition, then)),
        _ => None,
    }
}

impl Trigger {
    pub fn get_kind(&self) -> TriggerKind {
        match self {
            Self::Always => TriggerKind::Always,
            Self::Chance(_) => TriggerKind::Chance,
            Self::Every(_) => TriggerKind::Every,
            Self::Cooldown(_) => TriggerKind::Cooldown,
            Self::Streak { .. } => TriggerKind::Streak,
            Self::Meter { .. } => TriggerKind::Meter,
            Self::Charges { .. } => TriggerKind::Charges,
            Self::Condition(condition) if split_proximity(condition).is_some() => TriggerKind::Proximity,
            Self::Condition(_) => TriggerKind::Threshold,
            Self::Pickup { .. } => TriggerKind::Pickup,
        }
    }

    /// Whether the entities `first` and `second` are within `distance`.
    pub(crate) fn create_proximity(first: &Expr, second: &Expr, distance: f64) -> Self {
        let [first, second] = [first, second].map(|entity| entity.clone().dot(&"position".into()));
        let length = Expr::Function(Function::Length, vec![Expr::binary(Op::Subtract, first, second)]);
        Self::Condition(Expr::binary(Op::Less, length, Expr::Number(distance)))
    }

    /// The trigger of one handler's `block` taken alone, and what it guards.
    pub(super) fn split_block(block: &Block) -> (Self, &Block) {
        let [line] = &block[..] else { return (Self::Always, block) };
        let Some((condition, body)) = split_guard(line) else { return (Self::Always, block) };
        let trigger = match condition {
            Expr::Function(function, args) if let [Expr::Number(value)] = args[..] => match function {
                Function::Chance => Self::Chance(value),
                Function::Every => Self::Every(value),
                Function::Cooldown => Self::Cooldown(value),
                _ => Self::Condition(condition.clone()),
            },
            _ => Self::Condition(condition.clone()),
        };
        (trigger, body)
    }
}

/// The two entities and the distance of a condition that [`Trigger::create_proximity`] made.
pub(super) fn split_proximity(condition: &Expr) -> Option<(&Expr, &Expr, &Expr)> {
    let Expr::Binary(Op::Less, length, distance) = condition else { return None };
    let Expr::Function(Function::Length, args) = &**length else { return None };
    let Expr::Binary(Op::Subtract, first, second) = args.first()? else { return None };
    match (&**first, &**second) {
        (Expr::Field(first, a), Expr::Field(second, b)) if &**a == "position" && a == b => {
            Some((first, second, distance))
        }
        _ => None,
    }
}

impl Recipe {
    pub fn new(hook: &Name, trigger: Trigger, body: Block) -> Self {
        Self { hook: hook.clone(), trigger, body, other_handlers: vec![] }
    }

    /// Every hook that it names must be in `scope`.
    pub fn build_mechanic(&self, scope: &Scope) -> Mechanic {
        let body = &self.body;
        let guard_counter = |name, count| guard_by_state(name, Op::AtLeast, count, assign_state(name, None, 0.0), body);
        let (block, second) = match &self.trigger {
            Trigger::Always => (body.clone(), None),
            Trigger::Chance(share) => (vec![create_gate(Function::Chance, *share, body.clone())], None),
            Trigger::Every(count) => (vec![create_gate(Function::Every, *count, body.clone())], None),
            Trigger::Cooldown(secs) => (vec![create_gate(Function::Cooldown, *secs, body.clone())], None),
            Trigger::Condition(condition) => (vec![Stmt::guard(condition.clone(), body.clone()).into()], None),
            Trigger::Streak { count, reset_hook } => (
                vec![assign_state("streak", Some(Op::Add), 1.0), guard_counter("streak", *count)],
                Some((reset_hook, assign_state("streak", None, 0.0))),
            ),
            Trigger::Meter { count, charge_hook } => {
                (vec![guard_counter("meter", *count)], Some((charge_hook, assign_state("meter", Some(Op::Add), 1.0))))
            }
            Trigger::Charges { count, period, charge_hook } => {
                let (spend, store) =
                    (assign_state("charges", Some(Op::Subtract), 1.0), assign_state("charges", None, *count));
                let store = if *period == 1.0 { store } else { create_gate(Function::Every, *period, vec![store]) };
                (vec![guard_by_state("charges", Op::Greater, 0.0, spend, body)], Some((charge_hook, store)))
            }
            Trigger::Pickup { source_hook, chance, spawn } => {
                (body.clone(), Some((source_hook, create_gate(Function::Chance, *chance, vec![spawn.clone().into()]))))
            }
        };
        let mut handlers = vec![Handler::new(scope, &self.hook, block)];
        handlers.extend(second.map(|(hook, line)| Handler::new(scope, hook, vec![line])));
        let mut mechanic = Mechanic { handlers }.combined_with(&Mechanic { handlers: self.other_handlers.clone() });
        mechanic.handlers.sort_by_key(|handler| scope.hooks.get_index_of(&handler.hook));
        mechanic
    }

    /// The parts from which [`Self::build_mechanic`] gives `mechanic`. `None` if that has no handler in `scope`.
    pub fn parse(mechanic: &Mechanic, scope: &Scope) -> Option<Self> {
        let handlers = &mechanic.handlers;
        if handlers.iter().any(|handler| !scope.hooks.contains_key(&handler.hook)) {
            return None;
        }
        if let [first, second] = &handlers[..] {
            let has_same_code = |recipe: &Self| {
                let built = recipe.build_mechanic(scope).handlers;
                built.len() == handlers.len() && handlers.iter().all(|handler| built.contains(handler))
            };
            let mut guesses = [(first, second), (second, first)]
                .into_iter()
                .flat_map(|(main, other)| list_two_hook_guesses(main, other, scope));
            if let Some(recipe) = guesses.find(has_same_code) {
                return Some(recipe);
            }
        }
        // The handler that moves a field away from its usual value is the one that does more than assign a constant.
        let is_release = |handler: &&Handler| handlers.len() > 1 && handler.body.iter().all(is_release_line);
        let main = handlers.iter().find(|handler| !is_release(handler)).or(handlers.first())?;
        let (trigger, body) = Trigger::split_block(&main.body);
        let other_handlers = handlers.iter().filter(|handler| handler.hook != main.hook).cloned().collect();
        Some(Self { other_handlers, ..Self::new(&main.hook, trigger, body.clone()) })
    }
}

/// Whether `line` resets a number, or lets it decay by the factor [`DECAY_FACTOR`].
fn is_release_line(line: &Line) -> bool {
    let Stmt::Assign { op: None, value, .. } = &line.stmt else { return false };
    value.is_literal() || value.any(&|part| part.as_number() == Some(DECAY_FACTOR))
}

/// What a stacked effect is multiplied or divided by each time that it decays.
pub(crate) const DECAY_FACTOR: f64 = 0.7;

/// The recipes whose constants are those of the two handlers. Building each one tells whether it is right.
fn list_two_hook_guesses(main: &Handler, other: &Handler, scope: &Scope) -> Vec<Recipe> {
    let list_numbers = |handler: &Handler| -> Vec<f64> {
        let constants = Mechanic { handlers: vec![handler.clone()] }.constants();
        constants.into_iter().map(|(_, value)| value).collect()
    };
    let (hook, mut guesses) = (other.hook.clone(), vec![]);
    if let Some((Expr::Binary(_, _, count), [_, body @ ..])) =
        main.body.last().and_then(split_guard).map(|(condition, block)| (condition, &block[..]))
        && let Some(count) = count.as_number()
    {
        let mut triggers = vec![
            Trigger::Streak { count, reset_hook: hook.clone() },
            Trigger::Meter { count, charge_hook: hook.clone() },
        ];
        match list_numbers(other)[..] {
            [count] => triggers.push(Trigger::Charges { count, period: 1.0, charge_hook: hook.clone() }),
            [period, count] => triggers.push(Trigger::Charges { count, period, charge_hook: hook.clone() }),
            _ => {}
        }
        guesses.extend(triggers.into_iter().map(|trigger| Recipe::new(&main.hook, trigger, body.to_vec())));
    }
    if let (Trigger::Chance(chance), block) = Trigger::split_block(&other.body)
        && let [Line { stmt: spawn @ Stmt::Spawn { kind, .. }, .. }] = &block[..]
        && scope.hooks[&main.hook].params.iter().any(|(_, ty)| *ty == Type::Object(kind.clone()))
    {
        let trigger = Trigger::Pickup { source_hook: hook, chance, spawn: spawn.clone() };
        guesses.push(Recipe::new(&main.hook, trigger, main.body.clone()));
    }
    guesses
}
