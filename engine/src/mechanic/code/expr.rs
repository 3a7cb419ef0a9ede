//! Expressions in each language.

use super::Language::{CSharp, GdScript, Lua};
use super::{Paths, Printer};
use crate::mechanic::{Context, Expr, Function, GAME, Op, Type};

/// How tightly a piece of code binds. Binary operators have their own precedences, which are all between these.
const ATOM: u8 = u8::MAX;
const UNARY: u8 = u8::MAX - 1;

impl Printer {
    pub(super) fn expr(&mut self, expr: &Expr, context: &Context) -> String {
        self.code(expr, context).0
    }

    /// A value that is about to be kept. Lua's vectors are tables, so one that is kept elsewhere too is copied.
    pub(super) fn stored(&mut self, expr: &Expr, context: &Context) -> String {
        let shared = matches!(expr, Expr::Var(_) | Expr::Field(..) | Expr::Method(..));
        match self.language == Lua && shared && context.type_of(expr) == Ok(Type::Vector) {
            true => self.call("copy", &[expr], context),
            false => self.expr(expr, context),
        }
    }

    /// Where the game keeps `expr`, if it is one of its own fields.
    pub(super) fn path(&self, expr: &Expr) -> Option<String> {
        let Expr::Field(owner, name) = expr else { return None };
        self.paths.as_ref().filter(|_| **owner == Expr::var(GAME))?.fields.get(name).cloned()
    }

    /// Destroys an entity in a LÖVE or Godot game.
    pub(super) fn removal(&mut self, kind: &str, entity: &str) -> String {
        match self.paths.as_ref().filter(|_| self.language == Lua).map(|paths| paths.kinds[kind].path.clone()) {
            Some(list) => format!("{}({list}, {entity})", self.helper("drop")),
            None => format!("{entity}.queue_free()"),
        }
    }

    fn operand(&mut self, expr: &Expr, at_least: u8, context: &Context) -> String {
        let (text, binds) = self.code(expr, context);
        if binds < at_least { format!("({text})") } else { text }
    }

    fn list(&mut self, args: &[&Expr], context: &Context) -> String {
        args.iter().map(|arg| self.expr(arg, context)).collect::<Vec<_>>().join(", ")
    }

    /// The arguments of one of the game's methods.
    fn print_arguments(&mut self, args: &[Expr], context: &Context) -> String {
        Vec::from_iter(args.iter().map(|arg| self.print_argument(arg, context))).join(", ")
    }

    pub(super) fn call(&mut self, helper: &'static str, args: &[&Expr], context: &Context) -> String {
        format!("{}({})", self.helper(helper), self.list(args, context))
    }

    fn code(&mut self, expr: &Expr, context: &Context) -> (String, u8) {
        let language = self.language;
        let is_vector = |expr: &Expr| context.type_of(expr) == Ok(Type::Vector);
        let text = match expr {
            Expr::Number(_) => {
                let text = expr.to_string();
                let short = text.strip_suffix(".0").unwrap_or(&text);
                return (language.pick(short.to_owned(), text.clone(), format!("{short}f")), expr.precedence());
            }
            Expr::Bool(_) | Expr::Color(_) => expr.to_string(),
            // GDScript counts in whole numbers, which divide differently.
            Expr::Var(name) if language == GdScript && context.is_counter(name) => {
                format!("float({})", self.local(name))
            }
            Expr::Var(name) => self.local(name),
            Expr::State(name) => self.state(name),
            Expr::Field(..) if let Some(path) = self.path(expr) => {
                if Paths::is_plain(&path) {
                    path
                } else {
                    format!("({path})")
                }
            }
            Expr::Field(inner, name) => match self.operand(inner, ATOM, context) {
                owner if language == Lua && language.is_keyword(name) => format!("{owner}[\"{name}\"]"),
                owner => format!("{owner}.{}", language.member(name)),
            },
            Expr::Negate(inner) if language == Lua && is_vector(inner) => {
                self.call("scale", &[inner, &Expr::Number(-1.0)], context)
            }
            Expr::Negate(inner) => return (format!("-{}", self.operand(inner, ATOM, context)), UNARY),
            Expr::Not(inner) => return self.not(|printer| printer.operand(inner, ATOM, context)),
            Expr::Binary(op, left, right) => return self.binary(*op, left, right, context),
            Expr::Function(function, args) => self.function(*function, &Vec::from_iter(args), context),
            Expr::Method(receiver, name, args) if self.is_pasted_lua() && **receiver == Expr::var(GAME) => {
                format!("{name}({})", self.print_arguments(args, context))
            }
            Expr::Method(receiver, name, _)
                if let Some(kind) = context
                    .kind_of(receiver)
                    .ok()
                    .filter(|kind| self.paths.is_some() && !context.scope.owners[kind].methods[name].scripted) =>
            {
                let entity = self.operand(receiver, ATOM, context);
                self.removal(&kind, &entity)
            }
            Expr::Method(receiver, name, args) => {
                let (receiver, args) = (self.operand(receiver, ATOM, context), self.print_arguments(args, context));
                format!("{receiver}{}{}({args})", language.pick(":", ".", "."), language.member(name))
            }
        };
        (text, ATOM)
    }

    /// GDScript's `not` binds less tightly than `==`.
    fn not(&mut self, inner: impl FnOnce(&mut Self) -> String) -> (String, u8) {
        (
            format!("{}{}", self.language.pick("not ", "not ", "!"), inner(self)),
            self.language.pick(UNARY, Op::And.precedence(), UNARY),
        )
    }

    fn binary(&mut self, op: Op, left: &Expr, right: &Expr, context: &Context) -> (String, u8) {
        let language = self.language;
        let [left_type, right_type] = [left, right].map(|side| context.type_of(side).ok());
        let (vector, number) = (Some(Type::Vector), left_type == Some(Type::Number));
        if [left, right].iter().any(|side| number && self.may_be_non_finite(side, context))
            && let Some(text) = self.print_strict_comparison(op, [left, right], context)
        {
            return if op == Op::Unequal { self.not(|_| text) } else { (text, ATOM) };
        }
        let helper = match op {
            // Rhai takes numbers that differ only by rounding to be equal, and the export must branch as it does.
            Op::Greater | Op::AtMost => Some(("above", [left, right])),
            Op::Less | Op::AtLeast => Some(("below", [left, right])),
            Op::Equal | Op::Unequal if number => Some(("same", [left, right])),
            Op::Add if language == Lua && left_type == vector => Some(("add", [left, right])),
            Op::Subtract if language == Lua && left_type == vector => Some(("subtract", [left, right])),
            Op::Divide if language == Lua && left_type == vector || language.guards(op, right) => {
                Some(("divide", [left, right]))
            }
            Op::Multiply if language == Lua && left_type == vector => Some(("scale", [left, right])),
            Op::Multiply if language == Lua && right_type == vector => Some(("times", [left, right])),
            _ => None,
        };
        match helper {
            Some((name, args)) if matches!(op, Op::AtMost | Op::AtLeast | Op::Unequal) => {
                self.not(|printer| printer.call(name, &args, context))
            }
            Some((name, args)) => (self.call(name, &args, context), ATOM),
            None if op == Op::Remainder && language != CSharp => {
                (format!("{}({})", language.pick("math.fmod", "fmod", ""), self.list(&[left, right], context)), ATOM)
            }
            None => {
                let symbol = match op {
                    Op::And => language.pick("and", "and", "&&"),
                    Op::Or => language.pick("or", "or", "||"),
                    Op::Unequal => language.pick("~=", "!=", "!="),
                    other => other.symbol(),
                };
                let binds = op.precedence();
                (
                    format!(
                        "{} {symbol} {}",
                        self.operand(left, binds, context),
                        self.operand(right, binds + 1, context)
                    ),
                    binds,
                )
            }
        }
    }

    fn function(&mut self, function: Function, args: &[&Expr], context: &Context) -> String {
        use Function::*;
        let (language, name) = (self.language, function.name());
        let on_vector = context.type_of(args[0]) == Ok(Type::Vector);
        let ordered = || args[1].as_number().zip(args[2].as_number()).is_some_and(|(low, high)| low <= high);
        let is_suspect = args.iter().any(|arg| self.may_be_non_finite(arg, context));
        if is_suspect && let Some(text) = self.print_strict_call(function, args, context) {
            return text;
        }
        let built_in = match (function, language) {
            (Min | Max | Abs | Sqrt | Sin | Cos | Floor, _) => {
                language.pick(format!("math.{name}"), name.to_owned(), format!("MathF.{}", language.member(name)))
            }
            (Sign, GdScript) => name.to_owned(),
            (Round, GdScript) => self.helper("round_half_away"),
            (Clamp, GdScript) if !on_vector && ordered() => name.to_owned(),
            (Vec, GdScript | CSharp) => language.pick("", "Vector2", "new Vector2").to_owned(),
            (Length, GdScript | CSharp) => {
                return format!("{}.{}()", self.operand(args[0], ATOM, context), language.member(name));
            }
            (Rotate, GdScript) => {
                return format!(
                    "{}.rotated(deg2rad({}))",
                    self.operand(args[0], ATOM, context),
                    self.expr(args[1], context)
                );
            }
            (Toward, GdScript) => {
                return format!(
                    "{}.direction_to({})",
                    self.operand(args[0], ATOM, context),
                    self.expr(args[1], context)
                );
            }
            (Cooldown | Every, _) => {
                self.sites += 1;
                let (site, game) = (self.sites, if function == Cooldown { self.game_first() } else { "" });
                return format!("{}({game}{site}, {})", self.helper(name), self.print_checked_list(args, context));
            }
            (Clamp, _) if on_vector => self.helper("clamp_each"),
            (Clamp, GdScript) => self.helper("limit"),
            (Random, _) => self.helper("between"),
            _ => self.helper(name),
        };
        match function {
            Abs | Sqrt | Floor | Round if is_suspect => {
                format!("{built_in}({})", self.call("infinity_to_nan", args, context))
            }
            Chance | Random => format!("{built_in}({})", self.print_checked_list(args, context)),
            _ => format!("{built_in}({})", self.list(args, context)),
        }
    }
}
