//! A tree as Rhai text. This text is what runs.

use std::fmt::{self, Display, Formatter};

use super::{Expr, Line, Mechanic, Name, Stmt};

/// The comment that marks a locked line.
pub(super) const LOCK_MARK: &str = "// locked";

impl Display for Mechanic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.listing().into_iter().map(|(text, _)| text + "\n").collect::<String>())
    }
}

impl Mechanic {
    /// The rows of the Rhai file, each with the index of the line that it starts, if it starts one.
    pub fn listing(&self) -> Vec<(String, Option<usize>)> {
        let mut printer = Printer::default();
        for handler in &self.handlers {
            if !printer.rows.is_empty() {
                printer.rows.push((String::new(), None));
            }
            printer.rows.push((format!("fn {}({}) {{", handler.hook, handler.params.join(", ")), None));
            printer.block(&handler.body, 1);
            printer.rows.push(("}".into(), None));
        }
        printer.rows
    }
}

#[derive(Default)]
struct Printer {
    rows: Vec<(String, Option<usize>)>,
    lines: usize,
    /// Loop counters are whole numbers to Rhai, and every number in a mechanic is a decimal.
    counters: Vec<Name>,
}

impl Printer {
    fn block(&mut self, block: &[Line], depth: usize) {
        let indent = "    ".repeat(depth);
        for line in block {
            let lock = if line.locked { format!(" {LOCK_MARK}") } else { String::new() };
            self.rows.push((format!("{indent}{}{lock}", self.head(&line.stmt)), Some(self.lines)));
            self.lines += 1;
            let outer = self.counters.len();
            if let Stmt::Repeat { name, .. } = &line.stmt {
                self.counters.push(name.clone());
            }
            let blocks = line.stmt.blocks();
            for (at, inner) in blocks.iter().enumerate() {
                if at > 0 && !inner.is_empty() {
                    self.rows.push((format!("{indent}}} else {{"), None));
                }
                self.block(inner, depth + 1);
            }
            if !blocks.is_empty() {
                self.rows.push((format!("{indent}}}"), None));
            }
            self.counters.truncate(outer);
        }
    }

    fn head(&self, stmt: &Stmt) -> String {
        if self.counters.is_empty() {
            return stmt.to_string();
        }
        let mut stmt = stmt.clone();
        stmt.visit_exprs_mut(&mut |expr| {
            if matches!(expr, Expr::Var(name) if self.counters.contains(name)) {
                *expr = Expr::Method(Box::new(expr.clone()), "to_float".into(), vec![]);
            }
        });
        stmt.to_string()
    }
}

/// A statement's first row.
impl Display for Stmt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Stmt::Let { name, value } => write!(f, "let {name} = {value};"),
            Stmt::Assign { place, op, value } => write!(f, "{place} {}= {value};", op.map_or("", |op| op.symbol())),
            Stmt::Call(call) => write!(f, "{call};"),
            Stmt::Spawn { name, kind, fields } => {
                name.iter().try_for_each(|name| write!(f, "let {name} = "))?;
                write!(f, "game.spawn({kind:?}")?;
                if !fields.is_empty() {
                    // Literals go last, by name, because that is how they are read back.
                    let mut fields = Vec::from_iter(fields);
                    fields.sort_by_key(|(name, value)| value.is_literal().then_some(name));
                    let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                    write!(f, ", #{{ {} }}", fields.join(", "))?;
                }
                f.write_str(");")
            }
            Stmt::If { condition, .. } => write!(f, "if {condition} {{"),
            Stmt::ForEach { name, kind, near: None, .. } => write!(f, "for {name} in game.all({kind:?}) {{"),
            Stmt::ForEach { name, kind, near: Some(near), .. } => {
                write!(f, "for {name} in game.near({kind:?}, {}, {}) {{", near.centre, near.distance)
            }
            Stmt::Repeat { name, from, to, .. } => write!(f, "for {name} in {from}..{to} {{"),
            Stmt::Timed { seconds, .. } => write!(f, "for_seconds({seconds}) {{"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let list = |args: &[Expr]| args.iter().map(Expr::to_string).collect::<Vec<_>>().join(", ");
        match self {
            // Rhai reads `1e20` only with a decimal point.
            Expr::Number(number) => match format!("{number:?}") {
                text if text.contains('.') => f.write_str(&text),
                text => f.write_str(&text.replace('e', ".0e")),
            },
            Expr::Bool(value) => write!(f, "{value}"),
            Expr::Color(text) => write!(f, "{text:?}"),
            Expr::Var(name) => f.write_str(name),
            Expr::State(name) => write!(f, "state.{name}"),
            Expr::Field(inner, name) => write!(f, "{}.{name}", inner.operand(u8::MAX)),
            Expr::Negate(inner) => write!(f, "-{}", inner.operand(u8::MAX)),
            Expr::Not(inner) => write!(f, "!{}", inner.operand(u8::MAX)),
            Expr::Binary(op, left, right) => {
                write!(f, "{} {} {}", left.operand(op.precedence()), op.symbol(), right.operand(op.precedence() + 1))
            }
            Expr::Function(function, args) => write!(f, "{}({})", function.name(), list(args)),
            Expr::Method(receiver, name, args) => write!(f, "{}.{name}({})", receiver.operand(u8::MAX), list(args)),
        }
    }
}

impl Expr {
    /// How tightly the outermost part binds. Higher is tighter.
    pub(crate) fn precedence(&self) -> u8 {
        match self {
            Expr::Binary(op, ..) => op.precedence(),
            Expr::Negate(_) | Expr::Not(_) => u8::MAX - 1,
            Expr::Number(number) if number.is_sign_negative() => u8::MAX - 1,
            _ => u8::MAX,
        }
    }

    fn operand(&self, at_least: u8) -> String {
        if self.precedence() < at_least { format!("({self})") } else { self.to_string() }
    }
}
