//! Type checking, and keeping a mechanic inside its scope.

use super::{Expr, Field, Function, GAME, Hook, Line, Mechanic, Method, Name, Op, Owner, Protected, Scope, Stmt, Type};
use crate::{Problem, Result};

/// The most times that a counted loop may run.
const MAX_REPEATS: i64 = 1_000;

/// What can be named at one point in a handler.
#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub scope: &'a Scope,
    pub hook_name: &'a Name,
    pub hook: &'a Hook,
    pub locals: Vec<Local>,
    /// Inside `for_seconds`, where everything done must be undoable.
    pub timed: bool,
}

#[derive(Clone)]
pub(crate) struct Local {
    pub name: Name,
    pub ty: Type,
    pub assignable: bool,
}

/// A problem, and the index of the line that has it.
pub(super) type Refusal = (usize, Problem);

impl Mechanic {
    /// Checks types, and that nothing outside `scope` is used, even in a branch that never runs.
    pub fn check(&self, scope: &Scope) -> Result<()> {
        self.walk(scope, &mut |_, _| {}).map_err(|(_, problem)| problem)
    }

    /// Each line in reading order, with what can be named just before it. Stops at a line that does not check.
    pub(crate) fn contexts<'a>(&'a self, scope: &'a Scope) -> Vec<(&'a Line, Context<'a>)> {
        let mut found = vec![];
        let _refusal = self.walk(scope, &mut |line, context| found.push((line, context.clone())));
        found
    }

    pub(super) fn walk<'a>(
        &'a self,
        scope: &'a Scope,
        visit: &mut dyn FnMut(&'a Line, &Context<'a>),
    ) -> Result<(), Refusal> {
        let mut index = 0;
        for handler in &self.handlers {
            let mut context = Context::new(scope, &handler.hook).map_err(|problem| (index, problem))?;
            if !handler.params.iter().eq(context.hook.params.iter().map(|(name, _)| name)) {
                return Err((index, Problem::new(format!("the arguments of `{}` have changed", handler.hook))));
            }
            context.block(&handler.body, &mut index, visit)?;
        }
        Ok(())
    }
}

impl<'a> Context<'a> {
    /// The context at the top of a hook's handler.
    pub fn new(scope: &'a Scope, hook: &str) -> Result<Self> {
        let (hook_name, hook) =
            scope.hooks.get_key_value(hook).ok_or_else(|| Problem::unknown("hook", hook, scope.hooks.keys()))?;
        let mut context = Self { scope, hook_name, hook, locals: vec![], timed: false };
        hook.params.iter().for_each(|(name, ty)| context.declare(name, ty.clone(), false));
        context.declare(&GAME.into(), Type::Object(GAME.into()), false);
        Ok(context)
    }

    pub fn declare(&mut self, name: &Name, ty: Type, assignable: bool) {
        self.locals.push(Local { name: name.clone(), ty, assignable });
    }

    fn block(
        &mut self,
        block: &'a [Line],
        index: &mut usize,
        visit: &mut dyn FnMut(&'a Line, &Context<'a>),
    ) -> Result<(), Refusal> {
        for line in block {
            let before = self.clone();
            self.line(&line.stmt).map_err(|problem| (*index, problem))?;
            visit(line, &before);
            *index += 1;
            for inner in line.stmt.blocks() {
                self.inside(&line.stmt).block(inner, index, visit)?;
            }
        }
        Ok(())
    }

    /// The context at the top of one of `stmt`'s blocks.
    pub fn inside(&self, stmt: &Stmt) -> Self {
        let mut inner = self.clone();
        match stmt {
            Stmt::ForEach { name, kind, .. } => inner.declare(name, Type::Object(kind.clone()), false),
            Stmt::Repeat { name, .. } => inner.declare(name, Type::Number, false),
            Stmt::Timed { .. } => inner.timed = true,
            _ => {}
        }
        inner
    }

    /// Checks one line, apart from its blocks, and declares what it declares for the lines after it.
    pub fn line(&mut self, stmt: &Stmt) -> Result<()> {
        if let Some(name) = stmt.declares().filter(|name| self.local(name).is_ok() || !Scope::is_free_name(name)) {
            return Err(Problem::new(format!("the name `{name}` is taken")));
        }
        match stmt {
            Stmt::Let { name, value } => {
                let ty = self.type_of(value)?;
                let assignable = !matches!(ty, Type::Object(_));
                self.declare(name, ty, assignable);
            }
            Stmt::Assign { place, op, value } => {
                let ty = self.place(place)?;
                match op {
                    Some(op) => self.expect(&Expr::binary(*op, place.clone(), value.clone()), &ty)?,
                    None => self.expect(value, &ty)?,
                }
            }
            Stmt::Call(Expr::Method(receiver, name, args)) => drop(self.call(receiver, name, args)?),
            Stmt::Call(other) => {
                return Err(
                    Problem::new(format!("`{other}` does nothing on its own")).help("assign the result to a field")
                );
            }
            Stmt::Spawn { name, kind, fields } => {
                self.permit(kind, "prefab", |owner| owner.prefab, "spawn")?;
                for (field, value) in fields {
                    self.expect(value, &self.writable(kind, field)?.ty)?;
                }
                name.iter().for_each(|name| self.declare(name, Type::Object(kind.clone()), false));
            }
            Stmt::If { condition, .. } => self.expect(condition, &Type::Bool)?,
            Stmt::ForEach { kind, near, .. } => {
                self.permit(kind, "each", |owner| owner.each, "loop over")?;
                if let Some(near) = near {
                    if &*self.kind_of(&near.centre)? == GAME {
                        return Err(Problem::new("`near` measures from an entity, not from the game"));
                    }
                    self.expect(&near.distance, &Type::Number)?;
                }
            }
            Stmt::Repeat { from, to, .. } if to.saturating_sub(*from) > MAX_REPEATS => {
                return Err(Problem::new(format!("a mechanic's loop may run at most {MAX_REPEATS} times")));
            }
            Stmt::Repeat { .. } => {}
            Stmt::Timed { .. } if self.timed => return Err(Problem::new("`for_seconds` cannot be inside another one")),
            Stmt::Timed { seconds, .. } => self.expect(seconds, &Type::Number)?,
        }
        Ok(())
    }

    pub fn type_of(&self, expr: &Expr) -> Result<Type> {
        match expr {
            Expr::Number(number) if !number.is_finite() => Err(Problem::new("this number is too large")),
            Expr::Number(_) | Expr::State(_) => Ok(Type::Number),
            Expr::Bool(_) => Ok(Type::Bool),
            Expr::Color(text) => {
                let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '#');
                match csscolorparser::parse(text).ok().filter(|_| is_word) {
                    Some(_) => Ok(Type::Color),
                    None => Err(Problem::new(format!("{text:?} is not a colour, and a mechanic has no other text"))
                        .help("write a CSS colour, such as \"red\" or \"#ff5277\"")),
                }
            }
            Expr::Var(name) => Ok(self.local(name)?.ty.clone()),
            Expr::Field(inner, name) => match self.type_of(inner)? {
                Type::Object(kind) => Ok(self.field(&kind, name)?.ty.clone()),
                Type::Vector if self.granted(inner).is_some_and(|field| field.components.contains(name)) => {
                    Ok(Type::Number)
                }
                Type::Vector => Err(Problem::new(format!("`{expr}` is outside the scope"))
                    .help("a vector field's `x` and `y` need `extend = [\"x\", \"y\"]` in tinker.toml")),
                other => Err(Problem::new(format!("`{inner}` is {other}, which has no `{name}`"))),
            },
            Expr::Negate(inner) => self.type_of(&Expr::binary(Op::Multiply, (**inner).clone(), Expr::Number(-1.0))),
            Expr::Not(inner) => self.expect(inner, &Type::Bool).map(|()| Type::Bool),
            Expr::Binary(op, left, right) => {
                use {Op::*, Type::*};
                match (op, self.type_of(left)?, self.type_of(right)?) {
                    (Add | Subtract | Multiply | Divide | Remainder, Number, Number) => Ok(Number),
                    (Add | Subtract, Vector, Vector)
                    | (Multiply | Divide, Vector, Number)
                    | (Multiply, Number, Vector) => Ok(Vector),
                    (Less | AtMost | Greater | AtLeast | Equal | Unequal, Number, Number) => Ok(Bool),
                    (And | Or | Equal | Unequal, Bool, Bool) | (Equal | Unequal, Object(_), Object(_)) => Ok(Bool),
                    (_, left, right) => {
                        Err(Problem::new(format!("`{}` cannot be used on {left} and {right}", op.symbol())))
                    }
                }
            }
            Expr::Function(Function::Clamp, args) if args.len() == 3 && self.type_of(&args[0])? == Type::Vector => {
                self.arguments("clamp", args, [Type::Vector, Type::Number, Type::Number].iter()).map(|()| Type::Vector)
            }
            Expr::Function(function, args) => {
                let (name, params, result) = function.signature();
                self.arguments(name, args, params.iter()).map(|()| result)
            }
            Expr::Method(receiver, name, args) => self
                .call(receiver, name, args)?
                .returns
                .clone()
                .ok_or_else(|| Problem::new(format!("`{name}` gives no value"))),
        }
    }

    /// The field that `place` is, or is a component of.
    pub fn granted(&self, place: &Expr) -> Option<&'a Field> {
        let Expr::Field(inner, name) = place else { return None };
        match self.type_of(inner).ok()? {
            Type::Object(kind) => self.field(&kind, name).ok(),
            _ => self.granted(inner),
        }
    }

    fn place(&self, place: &Expr) -> Result<Type> {
        let ty = self.type_of(place)?;
        if let Some(protected) = self.protection_of(place) {
            return Err(protected.refusal(self.scope));
        }
        let (allowed, help) = match (place, self.granted(place)) {
            (Expr::State(_), _) => (true, ""),
            (Expr::Var(name), _) => {
                (self.local(name)?.assignable, "change one of its fields, or make a new local with `let`")
            }
            (_, Some(field)) if self.timed && field.setter.is_some() => {
                (false, "`for_seconds` cannot undo a scripted property")
            }
            (_, Some(field)) => (field.writable, "the scope lets mechanics read it only"),
            _ => (false, "only fields, locals and `state` can be assigned to"),
        };
        if allowed { Ok(ty) } else { Err(Problem::new(format!("`{place}` cannot be changed")).help(help)) }
    }

    /// The guardrail that forbids writing to `place`.
    pub fn protection_of(&self, place: &Expr) -> Option<&'a Protected> {
        let Expr::Field(owner, member) = place else { return None };
        self.protection(owner, member).or_else(|| self.protection_of(owner).filter(|_| self.kind_of(owner).is_err()))
    }

    /// The guardrail that plainly forbids changing a member of `owner`. One object under another name is caught in play.
    pub fn protection(&self, owner: &Expr, member: &str) -> Option<&'a Protected> {
        let protected = Some(&self.scope.guardrails.protected).filter(|protected| !protected.is_empty())?;
        let kind = self.kind_of(owner).ok()?;
        let is_it = |name: &Name| owner.game_field() == Some(name);
        protected
            .iter()
            .find(|protected| protected.covers(&kind, member) && protected.object.as_ref().is_none_or(is_it))
    }

    fn call(&self, receiver: &Expr, name: &str, args: &[Expr]) -> Result<&'a Method> {
        let kind = self.kind_of(receiver)?;
        let method = self.member(&kind, name, |owner| &owner.methods)?;
        if let Some(protected) = self.protection(receiver, name).filter(|_| method.returns.is_none()) {
            return Err(protected.refusal(self.scope));
        } else if self.timed {
            return Err(Problem::new(format!("`for_seconds` cannot undo `{name}`")).help("move the call outside it"));
        }
        self.arguments(name, args, method.params.iter().map(|(_, ty)| ty)).map(|()| method)
    }

    fn arguments<'t>(&self, name: &str, args: &[Expr], params: impl ExactSizeIterator<Item = &'t Type>) -> Result<()> {
        if args.len() != params.len() {
            return Err(Problem::new(format!("`{name}` takes {} values, not {}", params.len(), args.len())));
        }
        args.iter().zip(params).try_for_each(|(arg, ty)| self.expect(arg, ty))
    }

    fn expect(&self, expr: &Expr, wanted: &Type) -> Result<()> {
        match self.type_of(expr)? {
            found if found == *wanted => Ok(()),
            found => Err(Problem::new(format!("`{expr}` is {found}, but {wanted} is needed here"))),
        }
    }

    pub fn kind_of(&self, expr: &Expr) -> Result<Name> {
        match self.type_of(expr)? {
            Type::Object(kind) => Ok(kind),
            other => Err(Problem::new(format!("`{expr}` is {other}, but an entity is needed here"))),
        }
    }

    /// Whether this local counts a loop's rounds.
    pub fn is_counter(&self, name: &str) -> bool {
        let is_argument = self.hook.params.iter().any(|(known, _)| &**known == name);
        !is_argument && self.local(name).is_ok_and(|local| local.ty == Type::Number && !local.assignable)
    }

    fn local(&self, name: &str) -> Result<&Local> {
        let unknown = || Problem::unknown("variable", name, self.locals.iter().map(|local| &local.name));
        self.locals.iter().find(|local| &*local.name == name).ok_or_else(unknown)
    }

    fn field(&self, kind: &str, name: &str) -> Result<&'a Field> {
        self.member(kind, name, |owner| &owner.fields).or_else(|problem| {
            match self.scope.object(name).filter(|_| kind == GAME) {
                Some(object @ Field { ty: Type::Object(kind), .. }) => self.in_hook(kind, "each").map(|()| object),
                _ => Err(problem),
            }
        })
    }

    fn writable(&self, kind: &str, name: &str) -> Result<&'a Field> {
        let settable = |field: &&Field| field.writable && field.setter.is_none();
        Some(self.field(kind, name)?)
            .filter(settable)
            .ok_or_else(|| Problem::new(format!("`{name}` cannot be set on a new {kind}")))
    }

    fn member<T>(&self, kind: &str, name: &str, members: fn(&Owner) -> &indexmap::IndexMap<Name, T>) -> Result<&'a T> {
        let members = self.scope.owners.get(kind).map(members);
        let Some(member) = members.and_then(|members| members.get(name)) else {
            let known = members.into_iter().flat_map(|members| members.keys()).map(|name| &**name);
            let place = self.scope.owners.get(kind).and_then(|owner| owner.fields.get("position"));
            let help = match crate::problem::closest(name, known) {
                _ if place.is_some_and(|place| place.components.iter().any(|axis| &**axis == name)) => {
                    format!("did you mean `position.{name}`?")
                }
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("to allow it, list `{name}` under [scope.{kind}] in tinker.toml"),
            };
            return Err(Problem::new(format!("`{kind}.{name}` is outside the scope")).help(help));
        };
        self.in_hook(kind, name).map(|()| member)
    }

    fn permit(&self, kind: &str, key: &str, granted: fn(&Owner) -> bool, verb: &str) -> Result<()> {
        if !self.scope.owners.get(kind).is_some_and(granted) {
            return Err(Problem::new(format!("the scope does not let mechanics {verb} `{kind}`"))
                .help(format!("to allow it, put `{key} = true` under [scope.{kind}] in tinker.toml")));
        }
        self.in_hook(kind, key)
    }

    fn in_hook(&self, kind: &str, member: &str) -> Result<()> {
        if self.hook.allows(kind, member) {
            return Ok(());
        }
        Err(Problem::new(format!("`{kind}.{member}` is outside the scope of `{}`", self.hook_name))
            .help(format!("to allow it, add it to `scope` under [hooks.{}] in tinker.toml", self.hook_name)))
    }
}
