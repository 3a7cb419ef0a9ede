//! Statements in each language.

use super::Language::{CSharp, GdScript, Lua};
use super::{KindPath, Paths, Printer, type_name};
use crate::mechanic::{Context, Expr, Line, Name, Op, Stmt, Type};

impl Printer {
    /// The rows of a block, after its head.
    pub(super) fn body(&mut self, block: &[Line], mut context: Context) {
        if self.language == CSharp {
            self.row("{");
        }
        self.depth += 1;
        for line in block {
            self.stmt(&line.stmt, &context);
            // The whole mechanic has been checked. This only declares the line's local.
            let _ = context.line(&line.stmt);
        }
        if block.is_empty() && self.language == GdScript {
            self.row("pass");
        }
        self.depth -= 1;
        if self.language == CSharp {
            self.row("}");
        }
    }

    pub(super) fn close(&mut self) {
        if self.language == Lua {
            self.row("end");
        }
    }

    fn simple(&mut self, text: String) {
        self.row(text + self.language.pick("", "", ";"));
    }

    fn declare(&mut self, name: &str, value: &str) {
        self.simple(format!("{} {name} = {value}", self.language.pick("local", "var", "var")));
    }

    fn stmt(&mut self, stmt: &Stmt, context: &Context) {
        let (language, inside) = (self.language, context.inside(stmt));
        match stmt {
            Stmt::Let { name, value } => {
                let value = self.stored(value, context);
                self.declare(&self.local(name), &value);
            }
            Stmt::Assign { place, op, value } => self.assign(place, *op, value, context),
            Stmt::Call(call) => {
                let call = self.expr(call, context);
                self.simple(call);
            }
            Stmt::Spawn { name, kind, fields } => self.spawn(name.as_deref(), kind, fields, context),
            Stmt::If { condition, then, otherwise } => {
                let test = self.expr(condition, context);
                self.row(language.pick(format!("if {test} then"), format!("if {test}:"), format!("if ({test})")));
                self.body(then, inside.clone());
                if !otherwise.is_empty() {
                    self.row(language.pick("else", "else:", "else"));
                    self.body(otherwise, inside);
                }
                self.close();
            }
            Stmt::ForEach { name, kind, near, body } => {
                let args = near.iter().flat_map(|near| [&near.centre, &near.distance]);
                let args = args.map(|arg| self.print_argument(arg, context)).collect();
                let (name, all) =
                    (self.local(name), self.by_kind(if near.is_some() { "near" } else { "all" }, kind, args));
                self.row(language.pick(
                    format!("for _, {name} in ipairs({all}) do"),
                    format!("for {name} in {all}:"),
                    format!("foreach (var {name} in {all})"),
                ));
                self.body(body, inside);
                self.close();
            }
            Stmt::Repeat { name, from, to, body } => {
                let name = self.local(name);
                self.row(language.pick(
                    format!("for {name} = {from}, {} do", to - 1),
                    format!("for {name} in range({from}, {to}):"),
                    format!("for (float {name} = {from}; {name} < {to}; {name}++)"),
                ));
                self.body(body, inside);
                self.close();
            }
            Stmt::Timed { seconds, body } => {
                let (effect, seconds, start) =
                    (self.temporary("effect"), self.print_argument(seconds, context), self.helper("for_seconds"));
                self.declare(&effect, &format!("{start}({}{seconds})", self.game_first()));
                self.effect = Some(effect);
                // A block of its own keeps its locals from clashing with later ones.
                if body.iter().any(|line| line.stmt.declares().is_some()) {
                    (language != CSharp).then(|| self.row(language.pick("do", "if true:", "")));
                    self.body(body, inside);
                    self.close();
                } else {
                    body.iter().for_each(|line| self.stmt(&line.stmt, &inside));
                }
                self.effect = None;
            }
        }
    }

    /// A call of one of the game's functions that take a kind first.
    fn by_kind(&mut self, function: &str, kind: &Name, args: Vec<String>) -> String {
        if let Some(kind) = self.paths.as_ref().map(|paths| paths.kinds[kind].clone()) {
            return self.by_path(function, kind, &args.join(", "));
        }
        let with_kind = || [vec![format!("\"{kind}\"")], args.clone()].concat().join(", ");
        match self.language {
            Lua => format!("game:{function}({})", with_kind()),
            GdScript => format!("game.{function}({})", with_kind()),
            CSharp => format!(
                "game.{}<{}>({})",
                CSharp.member(function),
                type_name(&Type::Object(kind.clone())),
                args.join(", ")
            ),
        }
    }

    /// The same in a LÖVE or Godot game, which has no such functions.
    fn by_path(&mut self, function: &str, KindPath { path, spawn, .. }: KindPath, args: &str) -> String {
        let (spawn, is_lua) = (spawn.unwrap_or_default(), self.language == Lua);
        match function {
            "spawn" if is_lua => format!("{}({args}, {path}, {spawn})", self.helper("fill")),
            "spawn" if Paths::is_scene(&spawn) => {
                format!("{}(game, load({spawn:?}).instance(), {args})", self.helper("fill"))
            }
            "spawn" => format!("{}(game, {spawn}, {args})", self.helper("fill")),
            _ => {
                let all =
                    if Paths::is_scene(&path) { format!("{}(game, {path:?})", self.helper("instances")) } else { path };
                // A Lua game may make its list only when the first one appears.
                let all = if is_lua { format!("{all} or {{}}") } else { all };
                match function {
                    "near" => format!("{}({all}, {args})", self.helper("nearby")),
                    // A copy, since the loop may spawn or destroy.
                    _ if is_lua => format!("{{ unpack({all}) }}"),
                    _ => all,
                }
            }
        }
    }

    fn spawn(&mut self, name: Option<&str>, kind: &Name, fields: &[(Name, Expr)], context: &Context) {
        let language = self.language;
        let values: Vec<(&Name, String)> =
            fields.iter().map(|(field, value)| (field, self.print_written(value, context))).collect();
        let entry = |(field, value): &(&Name, String)| match language {
            Lua if language.is_keyword(field) => format!("[\"{field}\"] = {value}"),
            GdScript => format!("\"{field}\": {value}"),
            _ => format!("{} = {value}", language.member(field)),
        };
        let entries = values.iter().map(entry).collect::<Vec<_>>().join(", ");
        let entries = if entries.is_empty() { "{}".to_owned() } else { format!("{{ {entries} }}") };
        let mut made = match language {
            CSharp => format!("game.Spawn(new {} {entries})", type_name(&Type::Object(kind.clone()))),
            _ => self.by_kind("spawn", kind, vec![entries]),
        };
        if let Some(effect) = self.effect.clone() {
            let destroy = match self.is_pasted_lua() {
                true => format!(", function(spawned) {} end", self.removal(kind, "spawned")),
                false => language.pick("", "", ", spawned => spawned.Destroy()").into(),
            };
            made = format!("{}({effect}, {made}{destroy})", self.helper("spawn_for"));
        }
        match name {
            Some(name) => self.declare(&self.local(name), &made),
            None => self.simple(made),
        }
    }

    /// A table that stands for a Lua variable, so that an effect can undo it like a field.
    fn reference(&mut self, field: &str, variable: &str) -> String {
        let name = format!("{field}_variable");
        let row = format!(
            "local {name} = {}(function() return {variable} end, function(value) {variable} = value end)",
            self.helper("reference")
        );
        if !self.rows.contains(&row) {
            self.rows.insert(0, row);
        }
        name
    }

    fn assign(&mut self, place: &Expr, op: Option<Op>, value: &Expr, context: &Context) {
        let language = self.language;
        let whole = op.map_or_else(|| value.clone(), |op| Expr::binary(op, place.clone(), value.clone()));
        let timed = self.effect.clone().filter(|_| matches!(place, Expr::Field(..)));
        match (place, timed) {
            // C# cannot write part of a property, and an effect undoes whole fields.
            (Expr::Field(vector, axis), timed)
                if context.type_of(vector) == Ok(Type::Vector) && (language == CSharp || timed.is_some()) =>
            {
                let part =
                    |name: &str| if name == &**axis { whole.clone() } else { Expr::Field(vector.clone(), name.into()) };
                let both = Expr::Function(crate::mechanic::Function::Vec, vec![part("x"), part("y")]);
                self.assign(vector, None, &both, context);
            }
            (Expr::Field(owner, field), Some(effect)) => {
                let (target, value) = (self.expr(place, context), self.print_written(&whole, context));
                let is_name = |(_, last): &(&str, &str)| rhai::is_valid_identifier(last);
                let (owner, field) = match self.path(place).map(|_| target.rsplit_once('.').filter(is_name)) {
                    Some(Some((owner, field))) => (owner.to_owned(), field),
                    Some(None) => (self.reference(field, &target), "value"),
                    None => (self.expr(owner, context), &**field),
                };
                let access =
                    language.pick(String::new(), String::new(), format!(", {target}, value => {target} = value"));
                let set = self.helper("set_for");
                self.simple(format!("{set}({effect}, {owner}, \"{field}\", {value}{access})"));
            }
            // The game's own vector is kept, since it may have methods.
            (Expr::Field(..), _)
                if language == Lua
                    && context.type_of(place) == Ok(Type::Vector)
                    && context.granted(place).is_some_and(|field| field.setter.is_none()) =>
            {
                let value = match self.may_write_non_finite(&whole, context) {
                    true => self.print_written(&whole, context),
                    false => self.expr(&whole, context),
                };
                let text = format!("{}({}, {value})", self.helper("assign"), self.expr(place, context));
                self.simple(text);
            }
            (Expr::Field(..) | Expr::State(_), _) if self.may_write_non_finite(&whole, context) => {
                let text = format!("{} = {}", self.expr(place, context), self.print_written(&whole, context));
                self.simple(text);
            }
            _ => {
                let target = self.expr(place, context);
                let text = match op.filter(|op| language != Lua && *op != Op::Remainder && !language.guards(*op, value))
                {
                    Some(op) => format!("{target} {}= {}", op.symbol(), self.expr(value, context)),
                    None => format!("{target} = {}", self.stored(&whole, context)),
                };
                self.simple(text);
            }
        }
    }
}
