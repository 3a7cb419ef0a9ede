//! Requests with good replies, for a model to follow.

use super::cues::Cues;
use super::{Dialogue, Wish};
use crate::mechanic::significant;
use crate::mechanic::{Context, Expr, Field, GAME, Handler, Mechanic, Name, ONCE, Op, Scope, Stmt, Type, comment};
use crate::propose::singles::{by_target, get_quick_family_length};

/// With fewer than this from the designer, more are made from the scope.
const WANTED: usize = 8;

/// How many are made for the request in hand.
const NEAREST: usize = 2;

/// A request with a good reply.
#[derive(Clone, Debug)]
pub struct Example {
    pub wish: Wish,
    /// A whole mechanic file, which starts with its description.
    pub text: String,
}

impl Example {
    /// One statement, asked for by its own sentence. Nothing if the scope does not allow it, or it does nothing.
    fn of(scope: &Scope, hook: &Name, stmt: Stmt) -> Option<Self> {
        let mechanic = Mechanic { handlers: vec![Handler::new(scope, hook, vec![stmt.into()])] };
        let mechanic =
            mechanic.check(scope).ok().map(|()| mechanic.simplified(scope)).filter(|simple| simple.statements() > 0)?;
        let sentence = mechanic.describe(scope).replace("At once, the", "The").replace("At once, ", "");
        Some(Self { text: format!("{}{mechanic}", comment("//", &sentence)), wish: Wish::Words(sentence) })
    }
}

/// Ways to change the fields that the request seems to speak of, in the hook that it seems to speak of.
pub(super) fn nearest(Dialogue { scope, hooks, wish, scene, shrunk, .. }: &Dialogue) -> Vec<Example> {
    let (Wish::Words(request), 0) = (wish, shrunk) else { return vec![] };
    let cues = Cues::new(request);
    let mut found = vec![];
    for context in hooks.iter().filter_map(|hook| Context::new(scope, hook).ok()) {
        let scalings = |context: &Context, subject: Expr| {
            let owner = context.kind_of(&subject).ok().and_then(|kind| scope.owners.get(&kind));
            let is_meant = |(name, Field { wording, .. }): &(&Name, &Field)| {
                let noun = wording.noun.split(" in ").next().map(str::to_owned);
                [Some(Scope::words(name)), noun, wording.up.clone(), wording.down.clone()]
                    .iter()
                    .flatten()
                    .any(|word| cues.shared(word) > 0)
            };
            let fields = owner.into_iter().flat_map(|owner| &owner.fields).filter(is_meant);
            let changes = |(name, field): (&Name, &Field)| {
                let step = significant(field.clamp.map_or(1.0, |[_, high]| high / 4.0), 1);
                let ways = if field.ty == Type::Number && field.initial_value == 0.0 {
                    [(Op::Add, step), (Op::Subtract, step)]
                } else {
                    cues.factor.map_or([1.5, 0.6], |by| [by, 1.0]).map(|by| (Op::Multiply, by))
                };
                ways.map(|(op, by)| Stmt::assign(subject.clone().dot(name), Some(op), Expr::Number(by)))
            };
            Vec::from_iter(fields.flat_map(changes))
        };
        let named = scene.named(true).take(1).map(|object| Expr::var(GAME).dot(&object.name));
        let subjects = context.locals.iter().map(|local| Expr::Var(local.name.clone())).chain(named);
        let mut stmts = Vec::from_iter(subjects.flat_map(|subject| scalings(&context, subject)));
        for kind in scene.mentioned() {
            let each = |body| Stmt::ForEach { name: Scope::stem(kind), kind: kind.clone(), near: None, body };
            let spawn = Stmt::Spawn { name: None, kind: kind.clone(), fields: vec![] };
            if !scene.is_plural(kind) {
                stmts.extend(cues.adds.then_some(spawn));
                continue;
            }
            let inner = scalings(&context.inside(&each(vec![])), Expr::Var(Scope::stem(kind)));
            let count = cues.count.or(cues.adds.then_some(3)).filter(|_| inner.is_empty());
            stmts.extend(count.map(|to| Stmt::Repeat {
                name: "i".into(),
                from: 0,
                to: to.into(),
                body: vec![spawn.into()],
            }));
            stmts.extend(inner.into_iter().map(|stmt| each(vec![stmt.into()])));
        }
        // A request that names no event is most likely for now.
        let suits = (&**context.hook_name == ONCE) != cues.waits_for_event;
        for example in stmts.into_iter().filter_map(|stmt| Example::of(scope, context.hook_name, stmt)) {
            found.push(((suits, cues.shared(&context.hook.when) + cues.shared(&example.wish.title())), example));
        }
    }
    found.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
    let best = found.first().map(|(fit, _)| *fit).unwrap_or_default();
    found.into_iter().take(NEAREST).filter(|(fit, _)| *fit == best).map(|(_, example)| example).collect()
}

/// One-statement mechanics that take turns through the hooks and targets.
pub(super) fn complete(scope: &Scope, hooks: &[Name], given: &[Example]) -> Vec<Example> {
    if given.len() >= WANTED / 2 {
        return given.to_vec();
    }
    // A loop or a method may reach what is protected in ways that only a trial would show.
    let protected = &scope.guardrails.protected;
    let is_safe = |stmt: &Stmt| match stmt {
        Stmt::ForEach { kind, body, .. } => {
            protected.iter().all(|protected| protected.owner != *kind && !matches!(body[0].stmt, Stmt::Call(_)))
        }
        stmt => protected.is_empty() || !matches!(stmt, Stmt::Call(_)),
    };
    let safe = |families: Vec<Vec<Stmt>>| Vec::from_iter(families.into_iter().filter(|family| is_safe(&family[0])));
    let contexts = hooks.iter().filter_map(|hook| Context::new(scope, hook).ok());
    let hooks = Vec::from_iter(
        contexts
            .map(|context| (context.hook_name, safe(by_target(&context, get_quick_family_length(&context)))))
            .filter(|(_, all)| !all.is_empty()),
    );
    let made = hooks.iter().cycle().take(WANTED - given.len()).enumerate().filter_map(|(at, (hook, families))| {
        let family = &families[at * families.len().max(WANTED) / WANTED % families.len()];
        Example::of(scope, hook, family[at % 4 % family.len()].clone())
    });
    made.chain(given.iter().cloned()).collect()
}
