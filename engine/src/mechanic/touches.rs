//! What a mechanic changes: the identity of an idea, whatever its numbers.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Expr, Mechanic, Name, Stmt};

/// One thing changed at one hook.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Touch {
    pub hook: Name,
    /// `ball.radius`, `brick.destroy()`, `spawn Ball` or `each Brick.y`.
    pub target: String,
}

impl fmt::Display for Touch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.hook, self.target)
    }
}

impl Mechanic {
    /// The fields written, methods called and prefabs spawned. Locals and `state` do not count.
    pub fn touches(&self) -> BTreeSet<Touch> {
        let mut touches = BTreeSet::new();
        for handler in &self.handlers {
            // What each local stands for. Setting up a new entity is part of spawning it, so those have no name.
            let mut aliases: Vec<(&Name, Option<String>)> = vec![];
            for line in handler.lines() {
                let mut targets = vec![];
                match &line.stmt {
                    Stmt::Let { name, value } => aliases.push((name, path(value, &aliases))),
                    Stmt::ForEach { name, kind, .. } => aliases.push((name, Some(format!("each {kind}")))),
                    Stmt::Assign { place: place @ Expr::Field(..), .. } => targets.extend(path(place, &aliases)),
                    Stmt::Spawn { name, kind, .. } => {
                        aliases.extend(name.iter().map(|name| (name, None)));
                        targets.push(format!("spawn {kind}"));
                    }
                    _ => {}
                }
                let calls = line.stmt.subtrees().into_iter().filter(|expr| matches!(expr, Expr::Method(..)));
                targets.extend(calls.filter_map(|call| path(&call, &aliases)));
                touches.extend(targets.into_iter().map(|target| Touch { hook: handler.hook.clone(), target }));
            }
        }
        touches
    }
}

fn path(expr: &Expr, aliases: &[(&Name, Option<String>)]) -> Option<String> {
    match expr {
        Expr::Var(name) => {
            aliases.iter().rfind(|(alias, _)| *alias == name).map_or(Some(name.to_string()), |(_, path)| path.clone())
        }
        Expr::Field(inner, name) => Some(format!("{}.{name}", path(inner, aliases)?)),
        Expr::Method(receiver, name, _) => Some(format!("{}.{name}()", path(receiver, aliases)?)),
        _ => None,
    }
}

/// Whether a designer's taste for the idea that touches `part` extends to the one that touches `whole`.
pub(crate) fn extends_to<'a, T: PartialEq + 'a, S>(part: &'a S, whole: &'a S) -> bool
where
    &'a S: IntoIterator<Item = &'a T>,
{
    part.into_iter().next().is_some() && part.into_iter().all(|touch| whole.into_iter().any(|found| found == touch))
}
