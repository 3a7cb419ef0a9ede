//! The manifest's `[guardrails]`.

use super::table::{Node, resolve};
use crate::game::Reflection;
use crate::mechanic::{GAME, Guardrails, Name, Protected, Rule, Scope, Type};
use crate::{Result, sandbox};

const MAX_RULES: usize = 64;

/// Only a script game can be `watched` from tick to tick.
pub(super) fn read(table: &Node, game: &Reflection, scope: &Scope, watched: bool) -> Result<Guardrails> {
    table.only(&["protect", "keep_inside", "most", "rules"])?;
    if let Some(entry) = ["keep_inside", "most", "rules"].iter().find_map(|key| table.get(key)).filter(|_| !watched) {
        return Err(entry
            .problem("only a script game can be held to this from tick to tick")
            .help("use `protect` here, and `require` in the experiment"));
    }
    let kind = |node: &Node| node.one_of("kind", game.owners.keys().filter(|kind| &***kind != GAME)).cloned();
    let most = |(name, most): &(Node, Node)| Ok((kind(name)?, most.whole(0..=1_000_000)? as usize));
    let rule = |(at, (says, holds)): (usize, &(Node, Node))| {
        if at == MAX_RULES {
            return Err(says.problem(format!("there may be up to {MAX_RULES} rules")));
        }
        let code = holds.text()?;
        sandbox::parser()
            .compile(code)
            .map_err(|error| holds.problem(format!("this rule is not Rhai: {}", error.0)))?;
        Ok(Rule { says: says.text()?.trim().trim_end_matches('.').to_owned(), holds: code.to_owned() })
    };
    Ok(Guardrails {
        protected: table.each("protect", |entry| protected(entry.text()?, game, scope).map_err(|p| entry.place(p)))?,
        inside: table.each("keep_inside", kind)?,
        most: table.tables("most")?.iter().map(most).collect::<Result<_>>()?,
        rules: table.tables("rules")?.iter().enumerate().map(rule).collect::<Result<_>>()?,
    })
}

/// `Door`, `Player.health`, `game.score`, `game.key` or `game.key.position`.
fn protected(path: &str, game: &Reflection, scope: &Scope) -> Result<Protected> {
    let mut parts = path.split('.').map(str::trim).peekable();
    let mut owner = resolve("kind", parts.next().unwrap_or_default(), game.owners.keys())?.clone();
    let kind_of = |name: &str| match game.owners[GAME].get(name) {
        Some(field) => field.ty.clone(),
        None => scope.object(name).map(|field| field.ty.clone()),
    };
    let mut object = None;
    if let Some(Type::Object(kind)) = parts.peek().filter(|_| &*owner == GAME).and_then(|name| kind_of(name)) {
        (owner, object) = (kind, parts.next().map(Name::from));
    }
    let granted =
        scope.owners.get(&owner).into_iter().flat_map(|owner| owner.fields.keys().chain(owner.methods.keys()));
    let natives: &[&str] = if &*owner == GAME { &["win", "lose"] } else { &["destroy"] };
    let members = game.owners[&owner].keys().chain(granted).map(|name| &**name).chain(natives.iter().copied());
    let members: indexmap::IndexSet<&str> = members.collect();
    let member = Some(parts.collect::<Vec<_>>().join(".")).filter(|member| !member.is_empty());
    let member = member.map(|name| resolve(&format!("field or method of {owner}"), &name, members).map(Name::from));
    Ok(Protected { member: member.transpose()?, owner, object })
}
