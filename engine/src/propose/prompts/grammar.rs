//! A GBNF grammar of the replies that fit the scope. It has no recursion, so every reply comes to an end.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::{Asking, Dialogue, ICONS};
use crate::mechanic::{Field, GAME, Hook, Name, ONCE, Owner, Scope, Type};

const COLORS: &str = "red green blue yellow orange purple pink brown black white gray grey cyan gold silver violet lime \
    magenta teal navy crimson darkgreen lightblue skyblue";
const LITERAL: &str = r#""-"? [0-9]{1,4} ("." [0-9]{1,3})?"#;
const STATE: &str = r#""state." [a-z]{1,12}"#;
const ARITHMETIC: &str = r#"(" + " | " - " | " * " | " / ")"#;
const COMPARISON: &str = r#"(" < " | " > " | " <= " | " >= " | " == " | " != ")"#;
/// The most statements in a block, and fields in a spawn.
const MAX_LINES: usize = 5;

/// Something that code can name, and its kind.
type Subject = (String, Name);

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\\\"").replace('\n', "\\n"))
}

/// The rules for the values that can be written at one point.
#[derive(Clone)]
struct Values {
    number: String,
    vector: String,
    color: String,
    condition: String,
    /// By kind.
    objects: IndexMap<Name, String>,
}

impl Values {
    fn of(&self, ty: &Type) -> Option<&str> {
        match ty {
            Type::Number => Some(&self.number),
            Type::Bool => Some(r#"("true" | "false")"#),
            Type::Vector => Some(&self.vector),
            Type::Color => Some(&self.color),
            Type::Object(kind) => self.objects.get(kind).map(String::as_str),
        }
    }
}

struct Writer<'a> {
    dialogue: &'a Dialogue<'a>,
    /// A rule is named by its place here, because llama.cpp silently ignores a grammar with `_` in a name.
    rules: IndexSet<String>,
    hook: &'a Hook,
    /// What can be named throughout the hook.
    subjects: Vec<Subject>,
    /// The rules for conditions and for plain statements, by the loop that they are in, and by whether they are timed.
    known: HashMap<(Option<Name>, bool), Option<[String; 2]>>,
}

/// Nothing if no hook can do anything.
pub(super) fn write(dialogue: &Dialogue) -> Option<String> {
    let Dialogue { scope, hooks, prompting, refusals, .. } = dialogue;
    let (rules, subjects, known) = <_>::default();
    let mut writer = Writer { dialogue, rules, hook: scope.hooks.first()?.1, subjects, known };
    let handlers: Vec<String> = hooks.iter().filter_map(|hook| writer.handler(hook)).collect();
    let has_clauses = writer.most_lines() > 2;
    let from = |first: usize| {
        let later = handlers[first + 1..].iter().filter(|_| has_clauses).map(|later| format!(r#" ("\n" {later})?"#));
        format!("{}{}", handlers[first], String::from_iter(later))
    };
    let code = writer.either((0..handlers.len()).map(from))?;
    let code = match prompting.asking {
        Asking::Pairs if refusals.is_empty() => format!(r#"(about {code} | "// Nothing happens.\n")"#),
        _ if refusals.iter().any(super::Refusal::is_guardrail) => format!("about {code}?"),
        _ => format!("about {code}"),
    };
    let label = match prompting.asking {
        Asking::Mixes => {
            let icon = writer.either(ICONS.map(quoted))?;
            format!(r#""// name: " [A-Z] [a-z]{{2,12}} (" " [A-Z] [a-z]{{1,11}})? "\n// icon: " {icon} "\n" "#)
        }
        _ => String::new(),
    };
    let rules = writer.rules.iter().enumerate().map(|(at, rule)| format!("r{at} ::= {rule}\n"));
    let about = r#"about ::= "// " [^\n`]{4,140} "\n""#;
    Some(format!("root ::= \"```rhai\\n\" {label}{code} \"```\"\n{about}\n{}", String::from_iter(rules)))
}

impl<'a> Writer<'a> {
    fn scope(&self) -> &'a Scope {
        self.dialogue.scope
    }

    /// In a scene of named objects, a first try keeps to what the request mentions. A small model strays otherwise.
    fn is_narrow(&self) -> bool {
        let Dialogue { refusals, prompting, hooks, .. } = self.dialogue;
        refusals.len() < 3 && prompting.asking == Asking::Words && hooks.iter().any(|hook| &**hook == ONCE)
    }

    /// It also goes on for as long as it is let, so a short request gets a short block.
    fn most_lines(&self) -> usize {
        let request = self.dialogue.wish.title();
        let clauses = request.matches([',', ';', '+']).count() + request.matches(" and ").count() + request.len() / 60;
        (2 + clauses + self.dialogue.refusals.len()).min(MAX_LINES)
    }

    fn rule(&mut self, body: String) -> String {
        format!("r{}", self.rules.insert_full(body).0)
    }

    fn either(&mut self, options: impl IntoIterator<Item = String>) -> Option<String> {
        let options = Vec::from_iter(IndexSet::<String>::from_iter(options));
        (!options.is_empty()).then(|| self.rule(options.join(" | ")))
    }

    /// Joins subjects to what may follow them. Subjects that have the same endings share them.
    fn joined(&mut self, subjects: &[Subject], endings: impl Fn(&Name, &'a Owner) -> Vec<String>) -> Option<String> {
        let mut by_kind: IndexMap<&Name, Vec<String>> = IndexMap::new();
        subjects.iter().for_each(|(name, kind)| by_kind.entry(kind).or_default().push(quoted(name)));
        let mut groups: IndexMap<String, Vec<String>> = IndexMap::new();
        for (kind, names) in by_kind {
            let ending = self.scope().owners.get(kind).and_then(|owner| self.either(endings(kind, owner)));
            ending.into_iter().for_each(|ending| groups.entry(ending).or_default().extend(names.iter().cloned()));
        }
        let groups = groups.into_iter().filter_map(|(ending, names)| Some(format!("{} {ending}", self.either(names)?)));
        let groups = Vec::from_iter(groups);
        self.either(groups)
    }

    fn handler(&mut self, name: &Name) -> Option<String> {
        let (scope, hook) = (self.scope(), &self.scope().hooks[name]);
        let object =
            |name: String, ty: &Type| if let Type::Object(kind) = ty { Some((name, kind.clone())) } else { None };
        let mut subjects = Vec::from_iter(hook.params.iter().filter_map(|(name, ty)| object(name.to_string(), ty)));
        subjects.push((GAME.into(), GAME.into()));
        let held = subjects.iter().flat_map(|(owner, kind)| {
            let fields = scope.owners.get(kind).into_iter().flat_map(move |owner| fields(hook, kind, owner));
            fields.filter_map(move |(name, field)| object(format!("{owner}.{name}"), &field.ty))
        });
        let named = self.dialogue.scene.named(self.is_narrow()).filter(|object| hook.allows(&object.kind, "each"));
        let more =
            Vec::from_iter(held.chain(named.map(|object| (format!("game.{}", object.name), object.kind.clone()))));
        (self.hook, self.subjects, self.known) = (hook, [subjects, more].concat(), HashMap::new());
        let params = Vec::from_iter(hook.params.iter().map(|(name, _)| &**name)).join(", ");
        let body = self.block(None, false, 1)?;
        Some(self.rule(format!(r#"{} {body} "}}\n""#, quoted(&format!("fn {name}({params}) {{\n")))))
    }

    /// The variable of a loop over a kind.
    fn variable(&self, kind: &Name) -> String {
        let stem = Scope::stem(kind);
        let is_taken = !Scope::is_free_name(&stem) || self.hook.params.iter().any(|(name, _)| *name == stem);
        if is_taken { format!("other_{stem}") } else { stem.to_string() }
    }

    fn block(&mut self, inside: Option<&Name>, timed: bool, depth: usize) -> Option<String> {
        let [condition, action] = self.plain(inside, timed)?;
        let (indent, mut options) = (quoted(&"    ".repeat(depth)), vec![format!(r#"{action} ";\n""#)]);
        let mut openings = vec![];
        if depth < 3 {
            let mut nest = |writer: &mut Self, head: String, inside, timed, tail: bool| {
                let Some(body) = writer.block(inside, timed, depth + 1) else { return };
                let otherwise = if tail { format!(r#" (" else {{\n" {body} {indent} "}}")?"#) } else { String::new() };
                options.push(format!(r#"{head} " {{\n" {body} {indent} "}}"{otherwise} "\n""#));
            };
            nest(self, format!(r#""if " {condition}"#), inside, timed, true);
            if !timed {
                nest(self, format!(r#""for_seconds(" {LITERAL} ")""#), inside, true, false);
            }
            if inside.is_none() {
                nest(self, r#""for i in 0.." [1-9] [0-9]?"#.into(), None, timed, false);
                let centres = self.subjects.iter().filter(|(_, kind)| &**kind != GAME).map(|(name, _)| quoted(name));
                let centre = self.either(Vec::from_iter(centres));
                for (kind, _) in self.scope().owners.iter().filter(|(_, owner)| owner.each) {
                    if self.hook.allows(kind, "each") && self.is_around(kind) {
                        let start = format!("for {} in game.", self.variable(kind));
                        let near = centre.iter().map(|centre| {
                            format!(
                                r#" | {} {centre} ", " {LITERAL} ")""#,
                                quoted(&format!("{start}near(\"{kind}\", "))
                            )
                        });
                        let all = quoted(&format!("{start}all(\"{kind}\")"));
                        nest(self, format!("({all}{})", String::from_iter(near)), Some(kind), timed, false);
                    }
                }
            }
            // Told of several things and offered anything, a small model starts on some other thing.
            let (scene, is_narrow) = (&self.dialogue.scene, self.is_narrow() && depth == 1);
            if is_narrow && scene.mentioned().any(|kind| scene.is_plural(kind)) && scene.named(true).next().is_none() {
                openings = options[1..].to_vec();
            }
        }
        let line = self.either(options)?;
        if let Some(opening) = self.either(openings) {
            return Some(self.rule(format!("{indent} {opening} ({indent} {line}){{0,{}}}", self.most_lines() - 1)));
        }
        Some(self.rule(format!("({indent} {line}){{1,{}}}", self.most_lines())))
    }

    /// Whether a loop over a kind could find any. Only a scene of objects that have names shows all that there are.
    fn is_around(&self, kind: &Name) -> bool {
        let Dialogue { scene, prompting, scope, .. } = self.dialogue;
        match prompting.asking {
            Asking::Pairs => false,
            _ if self.is_narrow() && !scene.is_about(kind) => false,
            _ => scene.has_kind(kind) || scope.owners[kind].prefab || !scope.hooks.contains_key(ONCE),
        }
    }

    fn plain(&mut self, inside: Option<&Name>, timed: bool) -> Option<[String; 2]> {
        let key = (inside.cloned(), timed);
        if !self.known.contains_key(&key) {
            let member = Vec::from_iter(inside.map(|kind| (self.variable(kind), kind.clone())));
            let values = self.values(&[&member[..], &self.subjects].concat())?;
            let actors = if inside.is_some() { member } else { self.subjects.clone() };
            let action = self.action(&actors, &values, timed);
            self.known.insert(key.clone(), action.map(|action| [values.condition, action]));
        }
        self.known[&key].clone()
    }

    fn values(&mut self, subjects: &[Subject]) -> Option<Values> {
        let hook = self.hook;
        let mut read = |ty: Type| {
            let params = hook.params.iter().filter(|(_, own)| *own == ty).map(|(name, _)| quoted(name));
            let fields = self.joined(subjects, |kind, owner| {
                let places = fields(hook, kind, owner).flat_map(|(name, field)| places(name, field));
                places.filter(|(_, own)| *own == ty).map(|(place, _)| quoted(&place)).collect()
            });
            Vec::from_iter(params.chain(fields))
        };
        let [numbers, vectors, colors, truths] = [Type::Number, Type::Vector, Type::Color, Type::Bool].map(&mut read);
        let literal = self.rule(LITERAL.into());
        let atom = self.either([literal.clone(), STATE.into()].into_iter().chain(numbers))?;
        let short = self.rule(format!("{atom} ({ARITHMETIC} {atom})?"));
        let mut calls = format!(
            r#"("random(" | "min(" | "max(") {short} ", " {short} ")" | ("sin(" | "cos(" | "abs(" | "(") {short} ")""#
        );
        if let Some(vector) = self.either(vectors.clone()) {
            calls += &format!(r#" | "length(" {vector} (" - " {vector})? ")""#);
        }
        let term = self.rule(format!("{atom} | {calls}"));
        let number = self.rule(format!("{term} ({ARITHMETIC} {term}){{0,2}}"));
        let point = self.either([format!(r#""vec(" {number} ", " {number} ")""#)].into_iter().chain(vectors))?;
        let turned = format!(r#""rotate(" {point} ", " {number} ")" | "toward(" {point} ", " {point} ")""#);
        let scaled = self.rule(format!(r#"({point} | {turned}) (" * " {term})?"#));
        let names = self.either(COLORS.split_whitespace().map(quoted))?;
        let mut objects: IndexMap<Name, Vec<String>> = IndexMap::new();
        subjects.iter().for_each(|(name, kind)| objects.entry(kind.clone()).or_default().push(quoted(name)));
        let tests = [
            format!("{number} {COMPARISON} {number}"),
            format!(r#"("chance(" | "cooldown(" | "every(") {literal} ")""#),
        ];
        let test = self.either(tests.into_iter().chain(truths.iter().map(|truth| format!(r#""!"? {truth}"#))))?;
        Some(Values {
            vector: self.rule(format!(r#"{scaled} ((" + " | " - ") {scaled})?"#)),
            color: self
                .either([format!(r##""\"" ({names} | "#" [0-9a-fA-F]{{6}}) "\"""##)].into_iter().chain(colors))?,
            condition: self.rule(format!(r#"{test} ((" && " | " || ") {test})?"#)),
            objects: objects.into_iter().map(|(kind, names)| (kind, format!("({})", names.join(" | ")))).collect(),
            number,
        })
    }

    /// What is protected is offered too, so that a request to change it is refused, and not bent into another.
    fn action(&mut self, actors: &[Subject], values: &Values, timed: bool) -> Option<String> {
        let (hook, Values { number, vector, .. }) = (self.hook, values);
        let write = |ty: &Type| match ty {
            Type::Number => Some(format!(r#"(" = " | " += " | " -= " | " *= " | " /= ") {number}"#)),
            Type::Vector => Some(format!(r#"((" = " | " += " | " -= ") {vector} | (" *= " | " /= ") {number})"#)),
            _ => Some(format!(r#"" = " {}"#, values.of(ty)?)),
        };
        let changes = self.joined(actors, |kind, owner| {
            let fields =
                fields(hook, kind, owner).filter(|(_, field)| field.writable && !(timed && field.setter.is_some()));
            let writes = fields.flat_map(|(name, field)| places(name, field));
            let methods = owner.methods.iter().filter(|(name, _)| !timed && hook.allows(kind, name));
            let calls = methods.filter_map(|(name, method)| {
                let args = method.params.iter().map(|(_, ty)| values.of(ty)).collect::<Option<Vec<_>>>()?;
                Some(format!(r#"".{name}(" {} ")""#, args.join(r#" ", " "#)))
            });
            writes.filter_map(|(place, ty)| Some(format!("{} {}", quoted(&place), write(&ty)?))).chain(calls).collect()
        });
        let mut options = Vec::from_iter(changes);
        let is_wanted =
            |kind| hook.allows(kind, "prefab") && (!self.is_narrow() || self.dialogue.scene.is_about(&kind.into()));
        for (kind, owner) in
            Vec::from_iter(self.scope().owners.iter().filter(|(kind, owner)| owner.prefab && is_wanted(kind)))
        {
            let settable = fields(hook, kind, owner).filter(|(_, field)| field.writable && field.setter.is_none());
            let entry = self
                .either(settable.filter_map(|(name, field)| Some(format!(r#""{name}: " {}"#, values.of(&field.ty)?))));
            let map = entry.map(|entry| format!(r##" (", #{{ " {entry} (", " {entry}){{0,{MAX_LINES}}} " }}")?"##));
            options.push(format!(r#"{}{} ")""#, quoted(&format!("game.spawn(\"{kind}\"")), map.unwrap_or_default()));
        }
        let remember = format!("{STATE} {}", write(&Type::Number)?);
        options.extend((!options.is_empty()).then_some(remember));
        self.either(options)
    }
}

fn fields<'a>(hook: &'a Hook, kind: &Name, owner: &'a Owner) -> impl Iterator<Item = (&'a Name, &'a Field)> + use<'a> {
    let kind = kind.clone();
    owner.fields.iter().filter(move |(name, _)| hook.allows(&kind, name))
}

/// `.velocity` and `.velocity.x`, with their types.
fn places(name: &Name, field: &Field) -> Vec<(String, Type)> {
    let components = field.components.iter().map(|axis| (format!(".{name}.{axis}"), Type::Number));
    [(format!(".{name}"), field.ty.clone())].into_iter().chain(components).collect()
}
