//! A mechanic as a plain sentence, from its tree and the manifest's wording.

mod limits;
mod motion;
mod triggers;

use triggers::Clauses;

use super::recipe::split_proximity;
use super::{
    Block, Context, Dimension, Expr, Field, Function, GAME, Line, Mechanic, Name, ONCE, Op, Recipe, Scope, Stmt,
    Trigger, Type,
};

impl Mechanic {
    /// "When the ball hits a brick, the ball grows by 10%."
    pub fn describe(&self, scope: &Scope) -> String {
        let mut sentences = vec![];
        let mut handlers = &self.handlers[..];
        let recipe = Recipe::parse(self, scope).filter(|recipe| &*recipe.hook != ONCE);
        if let Some(Recipe { hook, trigger, body, other_handlers }) = &recipe {
            sentences.extend(describe_triggered(hook, trigger, body, scope));
            handlers = other_handlers;
        }
        for handler in handlers {
            let (trigger, body) = match &*handler.hook {
                ONCE => (Trigger::Always, &handler.body),
                _ => Trigger::split_block(&handler.body),
            };
            sentences.extend(describe_triggered(&handler.hook, &trigger, body, scope));
        }
        if sentences.is_empty() { "Nothing changes.".into() } else { sentences.join(" ") }
    }
}

/// `None` if `body` is empty, or `scope` lacks a hook.
fn describe_triggered(hook: &str, trigger: &Trigger, body: &Block, scope: &Scope) -> Option<String> {
    let (context, mut speaker) = (Context::new(scope, hook).ok().filter(|_| !body.is_empty())?, Speaker::default());
    let detail = match trigger {
        Trigger::Condition(condition) => speaker.value(condition, &context),
        Trigger::Pickup { source_hook, spawn, .. } => speaker.clause(spawn, &Context::new(scope, source_hook).ok()?),
        _ => String::new(),
    };
    let (event, body) = (&context.hook.when, &speaker.block(body, context.clone()));
    Some(match hook {
        ONCE => format!("At once, {body}."),
        _ => trigger.describe(Clauses { event, body, detail: &detail }, scope),
    })
}

/// A number as people say it: whole from 100 up, and otherwise to three significant digits.
pub fn figure(number: f64) -> String {
    if number == 0.0 || !number.is_finite() {
        return (number + 0.0).to_string();
    }
    if !(1e-4..1e12).contains(&number.abs()) {
        return format!("{number:.1e}");
    }
    let decimals = (2 - number.abs().log10().floor() as i32).max(0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// `value` rounded to some significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// An argument named after its kind takes the kind's noun.
fn noun_of(name: &str, context: &Context) -> String {
    match context.kind_of(&Expr::var(name)) {
        Ok(kind) if Scope::words(&kind) == Scope::words(name) => context.scope.noun(&kind),
        _ => Scope::words(name),
    }
}

/// The noun of the field `name`. A count that is named by a plural becomes "number of gates", to take a singular verb.
fn name_quantity(name: &str, field: &Field) -> String {
    let noun = &field.wording.noun;
    let is_count = field.ty == Type::Number && matches!(field.dimension, None | Some(Dimension::Count));
    let is_plural = noun.strip_suffix('s').is_some_and(|stem| !stem.ends_with(['s', 'u', 'a', 'i']));
    let is_bare = *noun == Scope::words(name) && !noun.contains(' ');
    if is_count && is_plural && is_bare { format!("number of {noun}") } else { noun.clone() }
}

fn list(mut parts: Vec<String>) -> String {
    match (parts.pop(), parts.is_empty()) {
        (None, _) => "nothing happens".into(),
        (Some(last), true) => last,
        (Some(last), false) => format!("{} and {last}", parts.join(", ")),
    }
}

/// Where multiplying a position takes it.
fn scaled_place(factor: f64) -> String {
    match factor {
        0.0 => "to the centre".into(),
        0.5 => "halfway to the centre".into(),
        -1.0 => "to the opposite side".into(),
        ..0.0 => format!("to the opposite side, {} times as far out", figure(-factor)),
        ..1.0 => format!("{}% of the way to the centre", figure((1.0 - factor) * 100.0)),
        _ => format!("{} times as far from the centre", figure(factor)),
    }
}

/// Whether `block` writes a field that the game goes on changing, so that the value does not hold for any time.
fn sets_volatile_field(block: &[Line], context: &Context) -> bool {
    block.iter().any(|line| match &line.stmt {
        Stmt::Assign { place, .. } => context.granted(place).is_some_and(|field| field.is_volatile),
        stmt => stmt.blocks().into_iter().any(|inner| sets_volatile_field(inner, &context.inside(stmt))),
    })
}

/// Whether every write in `line` multiplies a value or sets a colour.
fn only_scales(line: &Line) -> bool {
    match &line.stmt {
        Stmt::Assign { op, value, .. } => *op == Some(Op::Multiply) || matches!(value, Expr::Color(_)),
        stmt => stmt.blocks().into_iter().flatten().all(only_scales),
    }
}

/// Whether `line` is a spawn, or a loop of nothing else.
fn only_spawns(line: &Line) -> bool {
    match &line.stmt {
        Stmt::Repeat { body, .. } => body.iter().all(only_spawns),
        stmt => matches!(stmt, Stmt::Spawn { .. }),
    }
}

#[derive(Default)]
struct Speaker {
    /// How to refer to loop variables and new entities.
    phrases: Vec<(Name, String)>,
}

impl Speaker {
    fn block(&mut self, block: &[Line], mut context: Context) -> String {
        let (mut clauses, mut ends_with_qualifier) = (Vec::<String>::new(), false);
        for line in block {
            let clause = match &line.stmt {
                // With the time first, it cannot be taken to cover the clauses before it.
                Stmt::Timed { seconds, body } if !clauses.is_empty() && !sets_volatile_field(body, &context) => {
                    ends_with_qualifier = true;
                    format!("for {} {}", self.seconds(seconds, &context), self.block(body, context.inside(&line.stmt)))
                }
                // Nor can a condition.
                Stmt::If { condition, then, otherwise } if !clauses.is_empty() && otherwise.is_empty() => {
                    ends_with_qualifier = true;
                    format!("{}, {}", self.condition(condition, &context), self.block(then, context.inside(&line.stmt)))
                }
                stmt => {
                    ends_with_qualifier = false;
                    self.clause(stmt, &context)
                }
            };
            // A write shares the subject of the clause before it: "the paddle widens and turns gold".
            let shortened = match (&line.stmt, clauses.last()) {
                (Stmt::Assign { place: Expr::Field(owner, _), .. }, Some(previous)) if *previous != clause => {
                    let subject = format!("{} ", self.value(owner, &context));
                    clause.strip_prefix(&subject).filter(|_| previous.starts_with(&subject)).map(str::to_owned)
                }
                _ => None,
            };
            clauses.push(shortened.unwrap_or(clause));
            if context.line(&line.stmt).is_err() {
                break;
            }
        }
        let merged = clauses.chunk_by(PartialEq::eq).map(|same| match same.len() {
            1 => same[0].clone(),
            2 => format!("{} (twice)", same[0]),
            times => format!("{} ({times} times)", same[0]),
        });
        let mut parts: Vec<String> = merged.collect();
        if let [.., before, _] = &mut parts[..]
            && (ends_with_qualifier || before.contains(", "))
        {
            before.push(',');
        }
        list(parts)
    }

    fn clause(&mut self, stmt: &Stmt, context: &Context) -> String {
        let inside = context.inside(stmt);
        match stmt {
            Stmt::Let { name, value } => {
                format!("{} is noted as \"{}\"", self.value(value, context), Scope::words(name))
            }
            Stmt::Assign { place, op, value } => self.describe_limited_assignment(place, *op, value, context),
            Stmt::Call(Expr::Method(receiver, name, args)) => self.call(receiver, name, args, context),
            Stmt::Call(other) => self.value(other, context),
            Stmt::Spawn { name, kind, fields } => {
                let noun = context.scope.noun(kind);
                self.phrases.extend(name.iter().map(|name| (name.clone(), format!("the new {noun}"))));
                let (mut place, mut settings) = (String::new(), vec![]);
                for (field, value) in fields {
                    match (&**field, value) {
                        ("position", Expr::Field(other, from)) if from == field => {
                            place = format!(" where {} is", self.value(other, context))
                        }
                        (_, Expr::Field(_, from)) if from == field => settings.push(self.value(value, context)),
                        _ => settings.push(format!(
                            "{}{} {}",
                            context.scope.owners[kind].fields[field].wording.noun,
                            if matches!(value, Expr::Number(_) | Expr::Color(_) | Expr::Function(Function::Vec, _)) {
                                ""
                            } else {
                                " set to"
                            },
                            self.value(value, context)
                        )),
                    }
                }
                let with = if settings.is_empty() { String::new() } else { format!(", with {}", list(settings)) };
                format!("a new {noun} appears{place}{with}")
            }
            Stmt::If { condition, then, otherwise } => {
                let test = self.condition(condition, context);
                let mut text = self.block(then, inside.clone());
                text = if then.len() == 1 && otherwise.is_empty() {
                    format!("{text}, {test}")
                } else {
                    format!("{test}, {text}")
                };
                if !otherwise.is_empty() {
                    text = format!("{text}; otherwise {}", self.block(otherwise, inside));
                }
                text
            }
            Stmt::ForEach { name, kind, near, body } => {
                let range = near.as_ref().map(|near| {
                    // "every missile within 6 of that missile"
                    let centre = self.value(&near.centre, context);
                    let is_same_kind = context.kind_of(&near.centre).is_ok_and(|centre_kind| centre_kind == *kind);
                    let centre = if is_same_kind { centre.replacen("the ", "that ", 1) } else { centre };
                    format!(" within {} of {centre}", self.value(&near.distance, context))
                });
                let noun = context.scope.noun(kind);
                self.phrases
                    .push((name.clone(), format!("every {}{noun}", if range.is_some() { "nearby " } else { "" })));
                let text = self.block(body, inside);
                match range {
                    Some(range) if text.starts_with(&format!("every nearby {noun}'s ")) => {
                        format!("{}, {}", range.trim(), text.replace("every nearby", "every"))
                    }
                    Some(range) if text.starts_with(&format!("every nearby {noun} ")) => {
                        text.replacen(&format!("nearby {noun}"), &format!("{noun}{range}"), 1)
                    }
                    Some(range) => format!("{text} ({})", range.trim()),
                    None => text,
                }
            }
            Stmt::Repeat { from, to, body, .. } => {
                let (count, text) = (to.saturating_sub(*from).max(0), self.block(body, inside));
                match &body[..] {
                    [Line { stmt: Stmt::Spawn { kind, .. }, .. }] if count > 1 => {
                        let noun = context.scope.noun(kind);
                        let plural = format!("{count} new {} appear", crate::plural(&noun));
                        text.replacen(&format!("a new {noun} appears"), &plural, 1)
                    }
                    _ => format!("{text}, {count} times over"),
                }
            }
            Stmt::Timed { seconds, body } => {
                let (text, time) = (self.block(body, inside), self.seconds(seconds, context));
                match sets_volatile_field(body, context) {
                    true if body.iter().all(only_scales) => {
                        let ending = if text.contains(" and ") { "which is undone" } else { "and goes back to normal" };
                        format!("{text}, {ending} after {time}")
                    }
                    true => format!("{text} once, and the old value is put back after {time}"),
                    false if matches!(&body[..], [line] if only_spawns(line)) => {
                        format!(
                            "{text}, and {} after {time}",
                            if text.contains(" appears") { "vanishes" } else { "vanish" }
                        )
                    }
                    false if text.contains(" and ") || text.contains(',') => format!("{text}, for {time}"),
                    false => format!("{text} for {time}"),
                }
            }
        }
    }

    fn assignment(&self, place: &Expr, op: Option<Op>, value: &Expr, context: &Context) -> String {
        let (name, amount) = (self.value(place, context), self.value(value, context));
        let field = context.granted(place);
        // "it grows" when the field has verbs of its own, and "its top speed rises" when it has none.
        let changes = |up: bool| {
            // To halve a reload time is not to fire 50% faster.
            let verb = field
                .filter(|field| field.dimension != Some(Dimension::Time))
                .and_then(|field| if up { field.wording.up.as_ref() } else { field.wording.down.as_ref() });
            match (verb, place) {
                (Some(verb), Expr::Field(owner, _)) if context.kind_of(owner).is_ok() => {
                    format!("{} {verb}", self.value(owner, context))
                }
                _ => format!("{name} {}", if up { "rises" } else { "falls" }),
            }
        };
        let growth = field
            .filter(|field| {
                field.dimension == Some(Dimension::Length)
                    && field.wording.up.as_ref().is_some_and(|verb| !verb.contains(' '))
                    && !field.is_volatile
            })
            .map(|field| (field, changes(true)));
        let is_vector = context.type_of(place) == Ok(Type::Vector);
        let mover = match place {
            Expr::Field(owner, field) if is_vector && &**field == "position" => Some(self.value(owner, context)),
            _ => None,
        };
        match (op, value) {
            (Some(Op::Multiply), &Expr::Number(factor)) if let Some(mover) = &mover => {
                format!("{mover} jumps {}", scaled_place(factor))
            }
            (Some(Op::Add), _) if let Some(mover) = &mover => format!("{mover} jumps by {amount}"),
            (Some(Op::Subtract), _) if let Some(mover) = &mover => format!("{mover} jumps back by {amount}"),
            (None, Expr::Function(Function::Vec, _)) if let Some(mover) = &mover => {
                format!("{mover} jumps to {amount}")
            }
            (Some(Op::Multiply), &Expr::Number(-1.0)) => format!("{name} is reversed"),
            (Some(Op::Multiply), &Expr::Number(2.0)) => format!("{name} doubles"),
            (Some(Op::Multiply), &Expr::Number(factor @ 2.0..)) if let Some((field, verb)) = growth => {
                format!("{} to {} times its {}", verb, figure(factor), field.wording.noun)
            }
            (Some(Op::Divide), &Expr::Number(divisor)) if divisor > 0.0 => {
                self.assignment(place, Some(Op::Multiply), &Expr::Number(1.0 / divisor), context)
            }
            (Some(Op::Multiply), &Expr::Number(3.0)) => format!("{name} triples"),
            (Some(Op::Multiply), &Expr::Number(0.5)) => format!("{name} halves"),
            (Some(Op::Multiply), &Expr::Number(0.0)) => format!("{name} becomes 0"),
            (Some(Op::Multiply), &Expr::Number(factor)) if factor < 0.0 => {
                format!("{name} is reversed and multiplied by {}", figure(-factor))
            }
            (Some(Op::Multiply), &Expr::Number(factor)) if factor > 2.0 => format!("{name} is multiplied by {amount}"),
            (Some(Op::Multiply), &Expr::Number(factor)) => {
                format!("{} by {}%", changes(factor > 1.0), figure((factor - 1.0).abs() * 100.0))
            }
            (Some(Op::Multiply), _) => format!("{name} is multiplied by {amount}"),
            (Some(Op::Add), _) if is_vector => format!("{name} gains {amount}"),
            (Some(Op::Subtract), _) if is_vector => format!("{name} loses {amount}"),
            (Some(op @ (Op::Add | Op::Subtract)), &Expr::Number(step)) => {
                format!("{} by {}", changes((op == Op::Add) == (step > 0.0)), figure(step.abs()))
            }
            (Some(op @ (Op::Add | Op::Subtract)), _) => format!("{} by {amount}", changes(op == Op::Add)),
            (Some(Op::Divide), _) => format!("{name} is divided by {amount}"),
            (Some(_), _) => format!("{name} wraps round at {amount}"),
            (None, Expr::Color(_)) if let Expr::Field(owner, _) = place => {
                format!("{} turns {amount}", self.value(owner, context))
            }
            (None, Expr::Bool(on)) => format!("{name} turns {}", if *on { "on" } else { "off" }),
            (None, Expr::Not(inner)) if **inner == *place => format!("{name} flips"),
            (None, Expr::Negate(inner)) if **inner == *place => format!("{name} is reversed"),
            (None, Expr::Function(Function::Rotate, args)) if args[0] == *place => {
                format!("{name} turns by {}°", self.value(&args[1], context))
            }
            (None, Expr::Binary(op, left, right)) if **left == *place && op.precedence() >= Op::Add.precedence() => {
                self.assignment(place, Some(*op), right, context)
            }
            (None, Expr::Function(limit @ (Function::Min | Function::Max | Function::Clamp), args))
                if args[0].children().first() == Some(&place) =>
            {
                let bounds = match (limit, &args[1..]) {
                    (Function::Min, [most]) => format!("up to {}", self.value(most, context)),
                    (Function::Max, [least]) => format!("down to {}", self.value(least, context)),
                    (_, bounds) => format!(
                        "kept between {}",
                        list(bounds.iter().map(|bound| self.value(bound, context)).collect())
                    ),
                };
                format!("{}, {bounds}", self.assignment(place, None, &args[0], context))
            }
            (None, &Expr::Number(number))
                if field.is_some_and(|field| !field.is_volatile && number != 0.0 && field.initial_value == number) =>
            {
                format!("{name} goes back to {amount}")
            }
            (None, _) => format!("{name} becomes {amount}"),
        }
    }

    fn call(&self, receiver: &Expr, name: &str, args: &[Expr], context: &Context) -> String {
        let subject = self.value(receiver, context);
        let values: Vec<String> = args.iter().map(|arg| self.value(arg, context)).collect();
        let method = context.kind_of(receiver).ok().and_then(|kind| context.scope.owners.get(&kind)?.methods.get(name));
        match method.and_then(|method| Some((method.says.clone()?, &method.params))) {
            Some((says, params)) => {
                let filled = params
                    .iter()
                    .zip(&values)
                    .fold(says, |text, ((param, _), value)| text.replace(&format!("{{{param}}}"), value));
                format!("{subject} {filled}").replace(" 1 seconds", " 1 second")
            }
            None if values.is_empty() => format!("{subject} does \"{}\"", Scope::words(name)),
            None => format!("{subject} does \"{}\" with {}", Scope::words(name), list(values)),
        }
    }

    fn seconds(&self, seconds: &Expr, context: &Context) -> String {
        if seconds.as_number() == Some(1.0) {
            "1 second".into()
        } else {
            format!("{} seconds", self.value(seconds, context))
        }
    }

    fn condition(&self, condition: &Expr, context: &Context) -> String {
        match condition {
            Expr::Function(Function::Chance, args) if let Some(share) = args[0].as_number() => {
                format!("{}% of the time", figure(share.clamp(0.0, 1.0) * 100.0))
            }
            Expr::Function(Function::Cooldown, args) => format!("at most once in {}", self.seconds(&args[0], context)),
            Expr::Function(Function::Every, args) if let Some(count) = args[0].as_number() => {
                format!("once in every {} times", figure(count.round().max(1.0)))
            }
            _ => format!("if {}", self.value(condition, context)),
        }
    }

    fn value(&self, expr: &Expr, context: &Context) -> String {
        let say = |expr| self.value(expr, context);
        let part = |inner: &Expr| {
            if inner.precedence() < expr.precedence() {
                format!("({})", self.value(inner, context))
            } else {
                self.value(inner, context)
            }
        };
        match expr {
            Expr::Number(number) => figure(*number),
            Expr::Bool(value) => value.to_string(),
            Expr::Color(text) => text.to_string(),
            Expr::Field(_, name) if context.granted(expr).is_some_and(|field| field.wording.noun.is_empty()) => {
                let words = Scope::words(name);
                if words.ends_with(|c: char| c.is_ascii_digit()) { words } else { format!("the {words}") }
            }
            Expr::Var(name) if let Some((_, phrase)) = self.phrases.iter().rfind(|(known, _)| known == name) => {
                phrase.clone()
            }
            Expr::Var(name) => format!("the {}", noun_of(name, context)),
            Expr::State(name) => format!("the remembered {}", Scope::words(name)),
            Expr::Field(inner, name) => {
                let noun = context.granted(expr).map_or_else(|| Scope::words(name), |field| name_quantity(name, field));
                let (owner, noun) = match (&**inner, context.type_of(inner)) {
                    (Expr::Field(owner, _), Ok(Type::Vector)) => {
                        (&**owner, format!("{} {noun}", if &**name == "x" { "horizontal" } else { "vertical" }))
                    }
                    _ => (&**inner, noun),
                };
                match say(owner) {
                    _ if *owner == Expr::var(GAME) => format!("the {noun}"),
                    owner => format!("{owner}'s {noun}"),
                }
            }
            Expr::Negate(inner) => format!("the opposite of {}", part(inner)),
            Expr::Not(inner) => format!("not {}", part(inner)),
            _ if let Some((first, second, distance)) = split_proximity(expr) => {
                format!("{} is within {} of {}", say(first), say(distance), say(second))
            }
            Expr::Binary(op, left, right) => {
                let words = match op {
                    Op::Add => "plus",
                    Op::Subtract => "minus",
                    Op::Multiply => "times",
                    Op::Divide => "divided by",
                    Op::Remainder => "modulo",
                    Op::Less => "is below",
                    Op::AtMost => "is at most",
                    Op::Greater => "is above",
                    Op::AtLeast => "is at least",
                    Op::Equal => "is",
                    Op::Unequal => "is not",
                    Op::And => "and",
                    Op::Or => "or",
                };
                let right =
                    if right.precedence() == op.precedence() { format!("({})", say(right)) } else { part(right) };
                format!("{} {words} {right}", part(left))
            }
            Expr::Function(function, args) => {
                let pattern = match function {
                    Function::Min => "the smaller of {} and {}",
                    Function::Max => "the larger of {} and {}",
                    Function::Abs | Function::Length => "the size of {}",
                    Function::Sign => "the sign of {}",
                    Function::Sqrt => "the square root of {}",
                    Function::Sin => "the sine of {}",
                    Function::Cos => "the cosine of {}",
                    Function::Floor => "{} rounded down",
                    Function::Round => "{} rounded",
                    Function::Clamp => "{} kept between {} and {}",
                    Function::Random => "a random number from {} to {}",
                    Function::Vec => "({}, {})",
                    Function::Rotate => "{} turned by {}°",
                    Function::Toward => "the direction from {} to {}",
                    Function::Chance => "a chance of {} comes up",
                    Function::Cooldown => "{} seconds have passed since the last time",
                    Function::Every => "the count is a multiple of {}",
                };
                args.iter().fold(pattern.to_owned(), |text, arg| text.replacen("{}", &say(arg), 1))
            }
            Expr::Method(receiver, name, args) => {
                let of: Vec<String> = [&**receiver].into_iter().chain(args).map(say).collect();
                format!("the {} of {}", Scope::words(name), list(of))
            }
        }
    }
}
