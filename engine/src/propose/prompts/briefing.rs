//! The part of a prompt that explains the game: its hooks, its typed scope, the language and the guardrails.

use indexmap::IndexMap;

use super::{Asking, Dialogue, ICONS};
use crate::mechanic::{Field, GAME, Method, Name, ONCE, Owner, Scope, Type, figure};

/// Past this, the kinds that are not in the scene are left out, and then the last ones.
const MAX_SCOPE_BYTES: usize = 5_000;

const LANGUAGE: &str = "The language has `=`, `+=`, `-=`, `*=`, `/=`, `let`, `if`, `else`, `for i in 0..3 { }`, \
    `for_seconds(2) { }` (undone afterwards), `state.name` (a number that is remembered), and the functions vec(x, y), \
    random(low, high), min, max, abs, sin, cos, length(vector), rotate(vector, degrees), toward(from, to), \
    chance(share), cooldown(seconds) and every(times). It has nothing else: no `while`, no `return`, no other function.";

fn type_word(ty: &Type) -> &str {
    match ty {
        Type::Number => "number",
        Type::Bool => "bool",
        Type::Vector => "vector",
        Type::Color => "colour such as \"red\"",
        Type::Object(kind) => kind,
    }
}

fn params(params: &[(Name, Type)]) -> String {
    Vec::from_iter(params.iter().map(|(name, ty)| format!("{name}: {}", type_word(ty)))).join(", ")
}

fn field(name: &str, field: &Field) -> String {
    let noun = Some(&field.wording.noun).filter(|noun| **noun != Scope::words(name) && field.ty != Type::Color);
    let notes = (noun.cloned().into_iter())
        .chain([type_word(&field.ty).to_owned()])
        .chain(field.clamp.map(|[low, high]| format!("{} to {}", figure(low), figure(high))))
        .chain(field.components.iter().map(|axis| format!("has .{axis}")))
        .chain((!field.writable && !matches!(field.ty, Type::Object(_))).then(|| "read only".into()));
    format!(".{name} ({})", Vec::from_iter(notes).join(", "))
}

fn method(name: &str, method: &Method) -> String {
    let says = method.says.iter().map(|says| format!(" {}", says.replace(['{', '}'], "")));
    let returns = method.returns.iter().map(|ty| format!(" gives a {}", type_word(ty)));
    format!(".{name}({}){}", params(&method.params), String::from_iter(says.chain(returns)))
}

fn members(owner: &Owner) -> String {
    let fields = owner.fields.iter().map(|(name, about)| field(name, about));
    Vec::from_iter(fields.chain(owner.methods.iter().map(|(name, about)| method(name, about)))).join("; ")
}

pub(super) fn write(Dialogue { scope, hooks, prompting, scene, .. }: &Dialogue) -> String {
    let mut text = format!("You write behaviours for a game, in a small part of Rhai. {}\n\n", prompting.hint);
    text += "The game calls these functions. Write only the ones that you need:\n";
    for (name, hook) in scope.hooks.iter().filter(|(name, _)| hooks.contains(name)) {
        let when = if &**name == ONCE { "once, at once".into() } else { format!("when {}", hook.when) };
        let only = hook.only.iter().map(|only| format!(". It may use only {}", only.join(", ")));
        text += &format!("- fn {name}({}) runs {when}{}\n", params(&hook.params), String::from_iter(only));
    }
    let mut groups: IndexMap<String, Vec<&Name>> = IndexMap::new();
    scope.owners.iter().for_each(|(kind, owner)| groups.entry(members(owner)).or_default().push(kind));
    if groups.keys().map(String::len).sum::<usize>() > MAX_SCOPE_BYTES {
        groups.sort_by_cached_key(|_, kinds| !kinds.iter().any(|kind| &***kind == GAME || scene.has_kind(kind)));
    }
    let list = |kinds: &[&Name]| Vec::from_iter(kinds.iter().map(|kind| &***kind)).join(", ");
    let rows = groups.iter().filter(|(members, _)| !members.is_empty());
    let rows: String = rows.map(|(members, kinds)| format!("- {}: {members}\n", list(kinds))).collect();
    text += &format!("\nYou may use only these:\n{}", &rows[..rows.floor_char_boundary(MAX_SCOPE_BYTES)]);
    let having = |test: fn(&Owner) -> bool| {
        Vec::from_iter(scope.owners.iter().filter(|(_, owner)| test(owner)).map(|(kind, _)| kind))
    };
    if let kinds @ [first, ..] = &having(|owner| owner.prefab)[..] {
        text += &format!("- game.spawn(\"{first}\", #{{ field: value }}) makes a new one of: {}\n", list(kinds));
    }
    if let kinds @ [first, ..] = &having(|owner| owner.each)[..] {
        let stem = Scope::stem(first);
        text += &format!("- for {stem} in game.all(\"{first}\") {{ }} goes through every one of: {}\n", list(kinds));
        text += &format!("- game.near(\"{first}\", entity, distance) is the same for those nearby\n");
    }
    text += &format!("\n{LANGUAGE}\n");
    let rules = scope.guardrail_sentences();
    if !rules.is_empty() {
        text += &format!("\nNever break these rules: {}.\n", rules.join("; "));
    }
    text += "\nReply with one rhai code block. Start it with a comment that says what it does.";
    match prompting.asking {
        Asking::Words => text,
        Asking::Pairs => text + " If nothing would happen, write only `// Nothing happens.`",
        Asking::Mixes => format!("{text} Above that, give it a new name, and an icon from: {}.", ICONS.join(", ")),
    }
}
