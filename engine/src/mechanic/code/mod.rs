//! A mechanic in Lua, GDScript or C#, with its clamps written in and only the helpers that it needs.

mod expr;
mod non_finite;
mod paths;
mod stmt;

use std::collections::BTreeSet;

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use serde::{Deserialize, Serialize};

pub use paths::{KindPath, Paths};

use crate::mechanic::{Context, Expr, GAME, Handler, Mechanic, Op, Scope, Type};

/// A language other than Rhai that a mechanic can be printed in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Lua,
    /// For Godot 3.
    GdScript,
    CSharp,
}

use Language::{CSharp, GdScript, Lua};

impl Language {
    pub fn label(self) -> &'static str {
        self.pick("Lua", "GDScript", "C#")
    }

    /// The name of the function for a hook. `update` is taken by the timed effects.
    pub(crate) fn handler(self, hook: &str) -> String {
        let is_taken =
            self.is_keyword(hook) || hook == "update" || self.library().any(|(helper, _)| helper == self.member(hook));
        self.member(&if is_taken { format!("on_{hook}") } else { hook.to_owned() })
    }

    /// This language's one of three spellings.
    fn pick<T>(self, lua: T, gdscript: T, csharp: T) -> T {
        match self {
            Lua => lua,
            GdScript => gdscript,
            CSharp => csharp,
        }
    }

    /// Each helper's name and text. One may use those above it.
    fn library(self) -> impl DoubleEndedIterator<Item = (&'static str, &'static str)> {
        let text = self.pick(include_str!("library.lua"), include_str!("library.gd"), include_str!("library.cs"));
        let marker = self.pick("--: ", "#: ", "//: ");
        Vec::from_iter(text.split(marker).skip(1).filter_map(|helper| helper.split_once('\n'))).into_iter()
    }

    fn is_keyword(self, name: &str) -> bool {
        let keywords = self.pick(
            "and break do else elseif end false for function goto if in local nil not or repeat return then true until while \
             M math ipairs",
            "and as assert break breakpoint class class_name const continue elif else enum export extends false for func if in \
             is master mastersync match not null onready or pass preload puppet puppetsync remote remotesync return self \
             setget signal slave static sync tool true var void while yield abs sign min max clamp sqrt sin cos floor round \
             fmod range len str load hash seed exp log pow lerp ease char ord convert int float bool ceil tan smoothstep",
            "abstract as base bool break byte case catch char checked class const continue decimal default delegate do double \
             else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal \
             is lock long namespace new null object operator out override params private protected public readonly ref return \
             sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked \
             unsafe ushort using var virtual void volatile while",
        );
        keywords.split(' ').any(|keyword| keyword == name)
    }

    /// Whether `op` needs a helper, because the language refuses a division by zero.
    fn guards(self, op: Op, right: &Expr) -> bool {
        self == GdScript && op == Op::Divide && right.as_number().is_none_or(|by| by == 0.0)
    }

    /// A local's or an argument's name.
    fn local(self, name: &str) -> String {
        let name = if self == CSharp { name.to_lower_camel_case() } else { name.to_owned() };
        let taken = self.is_keyword(&name)
            || self.library().any(|(helper, _)| helper == name)
            || ["effect", "spawned", "value", "undos", "counts", "ready_at"].contains(&&*name);
        if taken { name + "_" } else { name }
    }

    /// A field's, a method's or a hook's name.
    fn member(self, name: &str) -> String {
        if self == CSharp { name.to_upper_camel_case() } else { name.to_owned() }
    }
}

/// `text` as comment lines, whatever it holds.
pub(crate) fn comment(marker: &str, text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    textwrap::wrap(&words.collect::<Vec<_>>().join(" "), 96).iter().map(|row| format!("{marker} {row}\n")).collect()
}

struct Printer {
    language: Language,
    /// With these, it names the game's own variables.
    paths: Option<Paths>,
    rows: Vec<String>,
    depth: usize,
    /// The helpers that the rows use.
    helpers: BTreeSet<&'static str>,
    /// How many `cooldown` and `every` calls, and how many temporary names, there have been.
    sites: usize,
    temporaries: usize,
    /// Inside `for_seconds`: the name of the effect.
    effect: Option<String>,
    /// The C# class, or the global table of pasted Lua. It has the idea's id, so that a game can hold several.
    unit_name: String,
    has_non_finite_source: bool,
}

/// The mechanic must pass its check against `scope`.
impl Mechanic {
    /// A whole source file. For the language of a LÖVE or Godot game, it is ready to paste into that game.
    pub fn translate(&self, scope: &Scope, language: Language) -> String {
        source_file(self, scope, Printer::new(self, language, scope.paths.clone().map(Paths::for_pasting)))
    }

    /// The same code, as an adapter loads it.
    pub(crate) fn for_adapter(&self, scope: &Scope, language: Language) -> String {
        let printer = Printer::new(self, language, scope.paths.clone());
        let ending = if printer.is_pasted_lua() { format!("return {}\n", printer.unit_name) } else { String::new() };
        [source_file(self, scope, printer), ending].concat()
    }

    /// Only the hooks' functions, to read.
    pub fn hooks_in(&self, scope: &Scope, language: Language) -> String {
        let paths = scope.paths.clone().map(|paths| Paths { sites: <_>::default(), ..paths.for_pasting() });
        let mut printer = Printer { depth: 0, ..Printer::new(self, language, paths) };
        self.with_clamps(scope).handlers.iter().for_each(|handler| printer.handler(handler, scope));
        printer.rows.join("\n").trim_start().replace(&format!("{}.", printer.unit_name), "") + "\n"
    }
}

fn source_file(mechanic: &Mechanic, scope: &Scope, mut printer: Printer) -> String {
    let (language, clamped) = (printer.language, mechanic.with_clamps(scope));
    clamped.handlers.iter().for_each(|handler| printer.handler(handler, scope));
    let hooks = printer.rows.join("\n") + "\n";

    let mut helpers: Vec<String> = vec![];
    for (name, text) in language.library().rev() {
        let mentions = |text: &String| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        if printer.helpers.iter().any(|used| language.member(used) == name) || helpers.iter().any(mentions) {
            helpers.insert(0, printer.adapt(text.trim_end()));
        }
    }
    let helpers: String =
        helpers.iter().map(|text| format!("\n{}\n", textwrap::indent(text, &printer.indent()))).collect();
    let mut state = BTreeSet::new();
    for line in clamped.lines() {
        line.stmt.clone().visit_exprs_mut(&mut |expr| {
            state.extend(if let Expr::State(name) = expr { Some(name.clone()) } else { None })
        });
    }
    let state: String = state
        .iter()
        .map(|name| printer.state(name))
        .map(|name| match language {
            Lua => format!("local {name} = 0\n"),
            GdScript => format!("var {name} = 0.0\n"),
            CSharp => format!("    float {name} = 0;\n"),
        })
        .collect();
    let note = |text: &str| comment(language.pick("--", "#", "//"), text);
    let how = match printer.paths.as_ref().map(|paths| paths.language) {
        Some(Lua) => "Made with Tinker. Paste it into your game, below any locals that it uses.",
        Some(_) => "Made with Tinker. Keep one of these in your main scene, and pass that scene as `game`.",
        None => "Made with Tinker. Call each hook from your game, with the game first.",
    };
    let unit_name = &printer.unit_name;
    let head = [&mechanic.describe(scope), how].map(note).concat();
    match language {
        Lua if printer.is_pasted_lua() => format!("{head}{unit_name} = {{}}\n{state}{helpers}{hooks}"),
        Lua => format!("{head}local M = {{}}\n{state}{helpers}{hooks}\nreturn M\n"),
        GdScript => {
            format!("{head}extends Reference\n{}{state}{hooks}{helpers}", if state.is_empty() { "" } else { "\n" })
        }
        CSharp => {
            let body = format!("{state}{hooks}{helpers}");
            let uses = [
                ("MathF", "System"),
                ("Exception", "System"),
                ("Random", "System"),
                ("Action", "System"),
                ("Dictionary<", "System.Collections.Generic"),
                ("List<", "System.Collections.Generic"),
                ("Vector2", "System.Numerics"),
            ];
            let spaces: BTreeSet<_> =
                uses.iter().filter(|(word, _)| body.contains(word)).map(|(_, space)| space).collect();
            format!(
                "{head}{}\npublic class {unit_name}\n{{\n{}}}\n",
                String::from_iter(spaces.iter().map(|space| format!("using {space};\n"))),
                body.trim_start_matches('\n')
            )
        }
    }
}

impl Printer {
    fn new(mechanic: &Mechanic, language: Language, paths: Option<Paths>) -> Self {
        Self {
            language,
            paths: paths.filter(|paths| paths.language == language),
            rows: vec![],
            depth: usize::from(language == CSharp),
            helpers: BTreeSet::new(),
            sites: 0,
            temporaries: 0,
            effect: None,
            unit_name: format!("TinkerMechanic_{}", crate::record::Candidate::id_of(&mechanic.to_string())),
            has_non_finite_source: non_finite::has_source(mechanic),
        }
    }

    /// Such code has no `game`: it names globals and locals.
    fn is_pasted_lua(&self) -> bool {
        self.paths.is_some() && self.language == Lua
    }

    /// The first argument of a helper that reads the game's clock.
    fn game_first(&self) -> &'static str {
        if self.is_pasted_lua() { "" } else { "game, " }
    }

    /// A helper's text, with the engine's own clock and way to destroy.
    fn adapt(&self, helper: &str) -> String {
        let changes: &[(&str, &str)] = match self.paths.as_ref().map(|paths| paths.language) {
            Some(Lua) => &[
                ("game.time", "love.timer.getTime()"),
                ("(game, ", "("),
                ("M.update(game)", "M.update()"),
                ("M.", &format!("{}.", self.unit_name)),
            ],
            Some(_) => &[("game.time", "now()"), ("destroy()", "queue_free()")],
            None => &[],
        };
        changes.iter().fold(helper.to_owned(), |text, (old, new)| text.replace(old, new))
    }

    fn local(&self, name: &str) -> String {
        let name = self.language.local(name);
        if self.paths.as_ref().is_some_and(|paths| paths.uses(&name)) { name + "_" } else { name }
    }

    fn indent(&self) -> String {
        self.language.pick("  ", "\t", "    ").repeat(self.depth)
    }

    fn row(&mut self, text: impl AsRef<str>) {
        self.rows.push(format!("{}{}", self.indent(), text.as_ref()));
    }

    /// The name to call one of the library's helpers by.
    fn helper(&mut self, name: &'static str) -> String {
        self.helpers.insert(name);
        self.language.member(name)
    }

    fn state(&self, name: &str) -> String {
        self.language.local(&format!("state_{name}"))
    }

    fn temporary(&mut self, stem: &str) -> String {
        self.temporaries += 1;
        if self.temporaries == 1 { stem.to_owned() } else { format!("{stem}_{}", self.temporaries) }
    }

    fn handler(&mut self, handler: &Handler, scope: &Scope) {
        let (Ok(context), language) = (Context::new(scope, &handler.hook), self.language) else { return };
        let declared = |(name, ty): (&str, &Type)| match language {
            CSharp => format!("{} {}", type_name(ty), self.local(name)),
            _ => self.local(name),
        };
        let game = Type::Object(GAME.into());
        let params = [(GAME, &game)].into_iter().chain(context.hook.params.iter().map(|(name, ty)| (&**name, ty)));
        let params = params.skip(usize::from(self.is_pasted_lua())).map(declared).collect::<Vec<_>>().join(", ");
        self.rows.push(String::new());
        let site = self.paths.as_ref().and_then(|paths| paths.sites.get(&handler.hook));
        self.rows.extend(site.map(|site| comment(language.pick("--", "#", "//"), site).trim_end().to_owned()));
        let table = format!("function {}.", if self.is_pasted_lua() { &self.unit_name } else { "M" });
        let start = language.pick(&*table, "func ", "public void ");
        self.row(format!("{start}{}({params}){}", language.handler(&handler.hook), language.pick("", ":", "")));
        self.temporaries = 0;
        self.body(&handler.body, context);
        self.close();
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Number => "float".into(),
        Type::Bool => "bool".into(),
        Type::Color => "string".into(),
        Type::Vector => "Vector2".into(),
        Type::Object(kind) => kind.to_upper_camel_case(),
    }
}
