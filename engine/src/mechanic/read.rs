//! Text to tree, through Rhai's own parser.

use rhai::{ASTFlags, Engine, FnCallExpr, OptimizationLevel, Position, ScriptFuncDef, ScriptFuncPayload};

use super::print::LOCK_MARK;
use super::tree::fresh_name;
use super::{Block, Expr, Function, GAME, Handler, Line, Mechanic, Name, Near, Op, Scope, Stmt};
use crate::{Problem, Result, sandbox};

/// `for_seconds(2.0) { ... }`
pub(crate) const TIMED_SYNTAX: [&str; 5] = ["for_seconds", "(", "$expr$", ")", "$block$"];
const MAX_BYTES: usize = 64 * 1024;
const MAX_LINES: usize = 400;

thread_local!(static PARSER: Engine = {
    let mut engine = sandbox::parser();
    // Half of what running allows, which leaves room for the clamps that are added to a mechanic.
    engine.set_optimization_level(OptimizationLevel::None).set_max_expr_depths(48, 48);
    engine.register_custom_syntax(TIMED_SYNTAX, false, |_, _| Ok(().into())).expect("the syntax is well formed");
    engine
});

/// A kind, and the fields to give it.
type Spawned = (Name, Vec<(Name, Expr)>);

impl Mechanic {
    /// Reads and checks a mechanic file. `file` names it in problems.
    pub fn read(file: &str, text: &str, scope: &Scope) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Problem::new(format!("{file} is larger than a mechanic may be (64 KiB)")));
        }
        let ast =
            PARSER.with(|parser| parser.compile(text)).map_err(|error| sandbox::syntax_problem(file, text, &error))?;
        let mut reader = Reader { file, text, scope, positions: vec![], names: vec![], used: vec![] };
        if let Some(stray) = ast.statements().iter().find(|stmt| !stmt.is_noop()) {
            let example = scope.hooks.keys().next().map_or("hook", |hook| hook);
            let outside =
                Problem::new("this code is outside any hook").help(format!("put it inside `fn {example}(...) {{ }}`"));
            return Err(reader.at(refusal(stray).unwrap_or(outside), stray.position()));
        }
        let mut functions: Vec<_> = ast.iter_fn_def().filter(|function| !function.name.starts_with("anon$")).collect();
        functions.sort_by_key(|function| {
            (scope.hooks.get_index_of(function.name.as_str()), function.name.clone(), function.params.len())
        });
        let handlers = functions.into_iter().map(|function| reader.handler(function)).collect::<Result<_>>()?;
        let mechanic = Mechanic { handlers };
        mechanic.walk(scope, &mut |_, _| {}).map_err(|(index, problem)| reader.at(problem, reader.positions[index]))?;
        Ok(mechanic)
    }
}

/// Why a kind of statement is not allowed in a mechanic.
fn refusal(stmt: &rhai::Stmt) -> Option<Problem> {
    let (what, help) = match stmt {
        rhai::Stmt::While(..) | rhai::Stmt::Do(..) => {
            ("use a loop that could run forever", "use `for i in 0..3` or `for ball in game.all(\"Ball\")`")
        }
        rhai::Stmt::Import(..) | rhai::Stmt::Export(..) => {
            ("import or export files", "keep the whole mechanic in one file")
        }
        rhai::Stmt::Return(..) | rhai::Stmt::BreakLoop(..) => ("leave early", "put the rest inside an `if`"),
        rhai::Stmt::Switch(..) => ("use `switch`", "use `if` and `else`"),
        rhai::Stmt::TryCatch(..) => ("catch errors", "remove `try`"),
        _ => return None,
    };
    Some(Problem::new(format!("a mechanic cannot {what}")).help(help))
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    scope: &'a Scope,
    /// Where each line starts, in reading order.
    positions: Vec<Position>,
    /// The visible names, as written and as they are in the tree, where none is used twice in a handler.
    names: Vec<(String, Name)>,
    used: Vec<Name>,
}

impl Reader<'_> {
    fn at(&self, problem: Problem, position: Position) -> Problem {
        problem.at(sandbox::locate(self.file, self.text, position))
    }

    fn handler(&mut self, function: &ScriptFuncDef) -> Result<Handler> {
        let ScriptFuncPayload::Statements(body) = &function.body;
        let Some((name, hook)) = self.scope.hooks.get_key_value(function.name.as_str()) else {
            return Err(self.at(Problem::unknown("hook", &function.name, self.scope.hooks.keys()), body.position()));
        };
        let params: Vec<Name> = hook.params.iter().map(|(name, _)| name.clone()).collect();
        let is_misplaced = |(written, own): (&rhai::ImmutableString, &Name)| {
            **written != **own && params.iter().any(|name| **name == **written)
        };
        if params.len() != function.params.len() || function.params.iter().zip(&params).any(is_misplaced) {
            let problem = Problem::new(match params.len() == function.params.len() {
                true => format!("`{name}` is given its values in another order"),
                false => format!("`{name}` is given {} values, not {}", params.len(), function.params.len()),
            });
            return Err(self.at(problem.help(format!("write `fn {name}({})`", params.join(", "))), body.position()));
        }
        self.names = function.params.iter().map(ToString::to_string).zip(params.clone()).collect();
        self.used = params.clone();
        Ok(Handler { hook: name.clone(), params, body: self.block(body.statements())? })
    }

    fn declare(&mut self, written: &str) -> Name {
        let name = fresh_name(written, |name| self.used.iter().any(|used| &**used == name));
        self.used.push(name.clone());
        self.names.push((written.to_owned(), name.clone()));
        name
    }

    fn block(&mut self, statements: &[rhai::Stmt]) -> Result<Block> {
        let outer = self.names.len();
        let mut block = vec![];
        for stmt in statements {
            match stmt {
                rhai::Stmt::Noop(_) => {}
                rhai::Stmt::Block(inner) => block.extend(self.block(inner.statements())?),
                _ => {
                    let position = match stmt {
                        rhai::Stmt::Assignment(parts) => parts.1.lhs.start_position(),
                        rhai::Stmt::Expr(expr) => expr.start_position(),
                        _ => stmt.position(),
                    };
                    self.positions.push(position);
                    let row = self.text.lines().nth(position.line().unwrap_or(1) - 1).unwrap_or_default();
                    let locked = row.trim_end().to_lowercase().ends_with(LOCK_MARK);
                    block.push(Line { stmt: self.stmt(stmt).map_err(|problem| self.at(problem, position))?, locked });
                }
            }
        }
        self.names.truncate(outer);
        Ok(block)
    }

    fn stmt(&mut self, stmt: &rhai::Stmt) -> Result<Stmt> {
        if self.positions.len() > MAX_LINES {
            return Err(Problem::new(format!("a mechanic may have at most {MAX_LINES} statements")));
        }
        Ok(match stmt {
            rhai::Stmt::Var(parts, ..) => match self.spawn(&parts.1)? {
                Some((kind, fields)) => Stmt::Spawn { name: Some(self.declare(parts.0.as_str())), kind, fields },
                None => {
                    let value = self.expr(&parts.1)?;
                    Stmt::Let { name: self.declare(parts.0.as_str()), value }
                }
            },
            rhai::Stmt::Assignment(parts) => {
                let op = parts.0.get_op_assignment_info().map(|info| operator(info.5)).transpose()?;
                Stmt::assign(self.expr(&parts.1.lhs)?, op, self.expr(&parts.1.rhs)?)
            }
            rhai::Stmt::If(flow, _) => Stmt::If {
                condition: self.expr(&flow.expr)?,
                then: self.block(flow.body.statements())?,
                otherwise: self.block(flow.branch.statements())?,
            },
            rhai::Stmt::For(parts, _) if parts.1.is_none() => self.each(parts.0.as_str(), &parts.2)?,
            rhai::Stmt::FnCall(call, _) => Stmt::Call(self.function(call, None)?),
            rhai::Stmt::Expr(expr) => match (&**expr, self.spawn(expr)?) {
                (_, Some((kind, fields))) => Stmt::Spawn { name: None, kind, fields },
                (rhai::Expr::Custom(custom, _), _) => match custom.inputs.as_slice() {
                    [seconds, rhai::Expr::Stmt(body)] => {
                        Stmt::Timed { seconds: self.expr(seconds)?, body: self.block(body.statements())? }
                    }
                    _ => return Err(unsupported()),
                },
                _ => Stmt::Call(self.expr(expr)?),
            },
            other => return Err(refusal(other).unwrap_or_else(unsupported)),
        })
    }

    fn each(&mut self, variable: &str, flow: &rhai::FlowControl) -> Result<Stmt> {
        use rhai::Expr::{FnCall, IntegerConstant as Whole, StringConstant as Text};
        let source = match (game_call(&flow.expr), &flow.expr) {
            (Some(("all", [Text(kind, _)])), _) => Ok((kind, None)),
            (Some(("near", [Text(kind, _), centre, distance])), _) => {
                Ok((kind, Some(Near { centre: self.expr(centre)?, distance: self.expr(distance)? })))
            }
            (_, FnCall(call, _))
                if let (".." | "..=", [Whole(from, _), Whole(to, _)]) = (call.name.as_str(), call.args.as_slice()) =>
            {
                Err((*from, to.saturating_add(i64::from(call.name == "..="))))
            }
            _ => {
                return Err(Problem::new("a mechanic cannot loop over this")
                    .help("loop over `0..3`, `game.all(\"Kind\")` or `game.near(\"Kind\", entity, distance)`"));
            }
        };
        let name = self.declare(variable);
        let body = self.block(flow.body.statements())?;
        self.names.pop();
        Ok(match source {
            Ok((kind, near)) => Stmt::ForEach { name, kind: kind.as_str().into(), near, body },
            Err((from, to)) => Stmt::Repeat { name, from, to, body },
        })
    }

    /// The kind and the fields, if `expr` is a call of `game.spawn`.
    fn spawn(&self, expr: &rhai::Expr) -> Result<Option<Spawned>> {
        let Some(("spawn", args)) = game_call(expr) else { return Ok(None) };
        let (kind, map) = match args {
            [rhai::Expr::StringConstant(kind, _)] => (kind, None),
            [rhai::Expr::StringConstant(kind, _), rhai::Expr::Map(map, _)] => (kind, Some(&**map)),
            _ => {
                return Err(Problem::new("a mechanic spawns by name")
                    .help("write `game.spawn(\"Kind\", #{ position: ball.position })`"));
            }
        };
        let mut fields: Vec<(Name, Expr)> = vec![];
        if let Some((computed, template)) = map {
            for (name, value) in computed {
                fields.push((name.as_str().into(), self.expr(value)?));
            }
            // Rhai keeps a map's literal values apart, in order of name.
            for (name, value) in
                template.iter().filter(|(name, _)| computed.iter().all(|(known, _)| known.as_str() != *name))
            {
                let literal = sandbox::number(value).map(Expr::Number).or(value.as_bool().ok().map(Expr::Bool));
                let literal = literal.or(value.as_immutable_string_ref().ok().map(|text| color(&text)));
                fields.push((name.as_str().into(), literal.ok_or_else(unsupported)?));
            }
        }
        Ok(Some((kind.as_str().into(), fields)))
    }

    fn expr(&self, expr: &rhai::Expr) -> Result<Expr> {
        let chain = |op, parts: &[rhai::Expr]| {
            let parts = parts.iter().map(|part| self.expr(part)).collect::<Result<Vec<_>>>()?;
            parts.into_iter().reduce(|left, right| Expr::binary(op, left, right)).ok_or_else(unsupported)
        };
        match expr {
            rhai::Expr::BoolConstant(value, _) => Ok(Expr::Bool(*value)),
            rhai::Expr::StringConstant(text, _) => Ok(color(text)),
            rhai::Expr::IntegerConstant(value, _) => Ok(Expr::Number(*value as f64)),
            rhai::Expr::FloatConstant(value, _) => Ok(Expr::Number(**value)),
            rhai::Expr::Variable(parts, ..) if parts.2.is_empty() => {
                match self.names.iter().rfind(|(written, _)| *written == *parts.1) {
                    Some((_, name)) => Ok(Expr::Var(name.clone())),
                    None if parts.1 == GAME || parts.1 == "state" => Ok(Expr::var(&parts.1)),
                    None => Err(Problem::unknown(
                        "variable",
                        &parts.1,
                        self.names.iter().map(|(written, _)| written.as_str()).chain([GAME, "state"]),
                    )),
                }
            }
            rhai::Expr::FnCall(call, _) => self.function(call, None),
            rhai::Expr::Dot(parts, flags, _) if !flags.contains(ASTFlags::NEGATED) => {
                self.member(self.expr(&parts.lhs)?, &parts.rhs)
            }
            rhai::Expr::And(parts, _) if parts.len() <= 24 => chain(Op::And, parts),
            rhai::Expr::Or(parts, _) if parts.len() <= 24 => chain(Op::Or, parts),
            _ => Err(unsupported()),
        }
    }

    /// Rhai nests `a.b.c` to the right: `a.(b.c)`.
    fn member(&self, object: Expr, rest: &rhai::Expr) -> Result<Expr> {
        match rest {
            rhai::Expr::Property(parts, _) if object == Expr::var("state") => Ok(Expr::State(parts.2.as_str().into())),
            rhai::Expr::Property(parts, _) => Ok(object.dot(&parts.2.as_str().into())),
            rhai::Expr::MethodCall(call, _) => self.function(call, Some(object)),
            rhai::Expr::Dot(parts, ..) => self.member(self.member(object, &parts.lhs)?, &parts.rhs),
            _ => Err(unsupported()),
        }
    }

    fn function(&self, call: &FnCallExpr, receiver: Option<Expr>) -> Result<Expr> {
        let (name, dotted) = (call.name.as_str(), receiver.is_some());
        if self.scope.hooks.contains_key(name) {
            return Err(
                Problem::new(format!("a mechanic cannot call the hook `{name}`")).help("only the game calls hooks")
            );
        }
        let function = Function::from_name(name);
        let granted = self.scope.owners.values().any(|owner| owner.methods.contains_key(name));
        if !dotted && function.is_none() && !granted && !call.is_operator_call() && !["-", "+", "!"].contains(&name) {
            let problem = Problem::new(format!("a mechanic cannot call `{name}`"));
            return Err(problem.suggest(name, Function::ALL.map(Function::name)));
        }
        let mut args = receiver
            .map(Ok)
            .into_iter()
            .chain(call.args.iter().map(|arg| self.expr(arg)))
            .collect::<Result<Vec<_>>>()?;
        Ok(match (name, function, args.len()) {
            (_, Some(function), _) => {
                // `game.random(a, b)` is how the game's own script says it.
                if dotted && args[0] == Expr::var(GAME) {
                    args.remove(0);
                }
                Expr::Function(function, args)
            }
            ("to_float" | "+", _, 1) => args.remove(0),
            ("-", _, 1) => match args.remove(0) {
                Expr::Number(number) => Expr::Number(-number),
                other => Expr::Negate(Box::new(other)),
            },
            ("!", _, 1) => Expr::Not(Box::new(args.remove(0))),
            (_, _, 2) if call.is_operator_call() => Expr::binary(operator(name)?, args.remove(0), args.remove(0)),
            (_, _, 1..) => Expr::Method(Box::new(args.remove(0)), name.into(), args),
            _ => return Err(Problem::new(format!("`{name}` is a method")).help(format!("write `entity.{name}()`"))),
        })
    }
}

/// The name and arguments, if `expr` is `game.name(arguments)`.
fn game_call(expr: &rhai::Expr) -> Option<(&str, &[rhai::Expr])> {
    let rhai::Expr::Dot(parts, ..) = expr else { return None };
    match (&parts.lhs, &parts.rhs) {
        (rhai::Expr::Variable(variable, ..), rhai::Expr::MethodCall(call, _)) if variable.1 == GAME => {
            Some((&call.name, &call.args))
        }
        _ => None,
    }
}

/// "Light Blue" is "lightblue".
fn color(text: &str) -> Expr {
    Expr::Color(text.to_lowercase().replace(' ', "").into())
}

fn operator(symbol: &str) -> Result<Op> {
    Op::from_symbol(symbol).ok_or_else(|| {
        Problem::new(format!("a mechanic cannot use `{symbol}`")).help("use `+ - * / %` and comparisons")
    })
}

fn unsupported() -> Problem {
    Problem::new("a mechanic cannot use this part of Rhai")
        .help("it can use numbers, vectors, fields, `let`, `if`, `for` and `for_seconds`")
}
