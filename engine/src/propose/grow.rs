//! Type-directed generation: whatever it makes passes the checker.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Evolution;
use crate::game::Random;
use crate::mechanic::{Context, Expr, Field, Function, GAME, Handler, Mechanic, Method, Name, Op, Scope, Stmt, Type};

/// The colours that search tries.
pub(super) const COLORS: [&str; 4] = ["red", "blue", "green", "yellow"];

/// Something that can be named: a local, a field or a component.
#[derive(Clone)]
pub(super) struct Place {
    pub expr: Expr,
    pub ty: Type,
    /// Whether it is part of the game and can be written.
    pub target: bool,
}

impl<'a> Context<'a> {
    /// The objects within reach: arguments, locals, the game, and the entities that their fields hold.
    fn objects(&self) -> Vec<(Expr, Name)> {
        let object = |expr: Expr| Some((self.kind_of(&expr).ok()?, expr)).map(|(kind, expr)| (expr, kind));
        let direct: Vec<_> = self.locals.iter().filter_map(|local| object(Expr::Var(local.name.clone()))).collect();
        let held =
            direct.iter().flat_map(|(owner, kind)| self.fields_of(kind).map(move |(name, field)| (owner, name, field)));
        // `game.player` beside an argument called `player` is the same entity twice.
        let held = held.filter(|(_, name, field)| {
            matches!(field.ty, Type::Object(_)) && self.locals.iter().all(|local| local.name != **name)
        });
        let held: Vec<_> = held.filter_map(|(owner, name, _)| object(owner.clone().dot(name))).collect();
        [direct, held].concat()
    }

    fn fields_of(&self, kind: &Name) -> impl Iterator<Item = (&'a Name, &'a Field)> + use<'a> {
        let (hook, kind) = (self.hook, kind.clone());
        self.scope
            .owners
            .get(&kind)
            .into_iter()
            .flat_map(|owner| &owner.fields)
            .filter(move |(name, _)| hook.allows(&kind, name))
    }

    /// The fields that can be given to a new entity.
    pub(super) fn settable(&self, kind: &Name) -> Vec<(&'a Name, &'a Field)> {
        self.fields_of(kind)
            .filter(|(_, field)| field.writable && field.setter.is_none() && !matches!(field.ty, Type::Object(_)))
            .collect()
    }

    pub(super) fn places(&self) -> Vec<Place> {
        let locals = self.locals.iter().filter(|local| !matches!(local.ty, Type::Object(_)));
        let mut places: Vec<Place> = locals
            .map(|local| Place { expr: Expr::Var(local.name.clone()), ty: local.ty.clone(), target: false })
            .collect();
        for (owner, kind) in self.objects() {
            places.push(Place { expr: owner.clone(), ty: Type::Object(kind.clone()), target: false });
            for (name, field) in self.fields_of(&kind).filter(|(_, field)| !matches!(field.ty, Type::Object(_))) {
                let is_free = field.writable && self.protection(&owner, name).is_none();
                let (expr, target) = (owner.clone().dot(name), is_free && !(self.timed && field.setter.is_some()));
                places.push(Place { expr: expr.clone(), ty: field.ty.clone(), target });
                places.extend(field.components.iter().map(|axis| Place {
                    expr: expr.clone().dot(axis),
                    ty: Type::Number,
                    target,
                }));
            }
        }
        places
    }

    pub(super) fn methods(&self) -> Vec<(Expr, &'a Name, &'a Method)> {
        let mut found = vec![];
        for (owner, kind) in self.objects().into_iter().filter(|_| !self.timed) {
            let methods = self.scope.owners.get(&kind).into_iter().flat_map(|owner| &owner.methods);
            found.extend(
                methods
                    .filter(|(name, _)| self.hook.allows(&kind, name) && self.protection(&owner, name).is_none())
                    .map(|(name, method)| (owner.clone(), name, method)),
            );
        }
        found
    }

    pub(super) fn prefabs(&self) -> Vec<&'a Name> {
        self.scope
            .owners
            .iter()
            .filter(|(kind, owner)| owner.prefab && self.hook.allows(kind, "prefab"))
            .map(|(kind, _)| kind)
            .collect()
    }

    /// The kinds that can be looped over.
    pub(super) fn crowds(&self) -> Vec<&'a Name> {
        self.scope
            .owners
            .iter()
            .filter(|(kind, owner)| owner.each && self.hook.allows(kind, "each"))
            .map(|(kind, _)| kind)
            .collect()
    }

    /// The entities that a loop can measure distance from.
    pub(super) fn anchors(&self) -> Vec<Expr> {
        self.objects().into_iter().filter(|(_, kind)| &**kind != GAME).map(|(expr, _)| expr).collect()
    }

    /// Whether any statement here could change the game.
    pub(crate) fn can_act(&self) -> bool {
        !super::singles::by_target(self, 1).is_empty()
    }

    pub(super) fn grants(&self, function: Function) -> bool {
        self.scope.functions.contains(&function)
    }

    /// The first of `var1`, `var2`... that is free here.
    pub(super) fn unused_name(&self) -> Name {
        let names = (1..=self.locals.len() + 1).map(|number| Name::from(format!("var{number}")));
        names.into_iter().find(|name| self.locals.iter().all(|local| local.name != *name)).unwrap_or_default()
    }
}

/// A source of random code.
pub struct Grower<'a> {
    pub scope: &'a Scope,
    pub random: &'a mut Random,
}

impl Grower<'_> {
    /// A mechanic as Pixie makes them: some lines of declarations, calls and assignments in every hook.
    pub fn pixie_mechanic(&mut self, hooks: &[Name], evolution: &Evolution) -> Mechanic {
        let mut handlers: Vec<Handler> = hooks.iter().map(|hook| Handler::new(self.scope, hook, vec![])).collect();
        handlers.iter_mut().for_each(|handler| self.regrow(handler, 0, evolution));
        Mechanic { handlers }
    }

    /// Keeps a handler's first `keep` lines, and makes the rest anew.
    pub(super) fn regrow(&mut self, handler: &mut Handler, keep: usize, evolution: &Evolution) {
        let Ok(mut context) = Context::new(self.scope, &handler.hook) else { return };
        handler.body.truncate(keep);
        handler.body.retain(|line| context.line(&line.stmt).is_ok());
        let length = self.random.random_range(evolution.lines[0]..=evolution.lines[1]).max(keep + 1);
        for _ in 0..length * 20 {
            if handler.body.len() >= length {
                break;
            }
            let stmt = match self.random.random_range(0..3) {
                0 => self.declaration(&context, evolution.depth),
                1 => self.call(&context, evolution.depth),
                _ => self.assignment(&context, evolution.depth),
            };
            handler.body.extend(stmt.filter(|stmt| context.line(stmt).is_ok()).map(Into::into));
        }
    }

    fn declaration(&mut self, context: &Context, depth: usize) -> Option<Stmt> {
        let types: Vec<Type> =
            context.places().into_iter().map(|place| place.ty).filter(|ty| !matches!(ty, Type::Object(_))).collect();
        let ty = types.choose(self.random).unwrap_or(&Type::Number);
        Some(Stmt::Let { name: context.unused_name(), value: self.expr(context, ty, depth)? })
    }

    pub(super) fn assignment(&mut self, context: &Context, depth: usize) -> Option<Stmt> {
        let is_local = |place: &Place| {
            context.locals.iter().any(|local| local.assignable && place.expr == Expr::Var(local.name.clone()))
        };
        let places: Vec<Place> = context.places().into_iter().filter(|place| place.target || is_local(place)).collect();
        let place = places.choose(self.random)?;
        Some(Stmt::assign(place.expr.clone(), None, self.expr(context, &place.ty, depth)?))
    }

    /// A call of a granted method, or a prefab with some of its fields set.
    pub(super) fn call(&mut self, context: &Context, depth: usize) -> Option<Stmt> {
        let (methods, prefabs) = (context.methods(), context.prefabs());
        let choice = self.random.random_range(0..(methods.len() + prefabs.len()).max(1));
        if let Some((receiver, name, method)) = methods.get(choice) {
            return self.invoke(context, receiver, name, method, depth).map(Stmt::Call);
        }
        let kind = *prefabs.get(choice - methods.len())?;
        let mut fields = vec![];
        for (name, field) in context.settable(kind) {
            if self.random.random_bool(0.5) {
                fields.extend(
                    self.prefab_value(context, field, depth.saturating_sub(1)).map(|value| (name.clone(), value)),
                );
            }
        }
        Some(Stmt::Spawn { name: None, kind: kind.clone(), fields })
    }

    /// A clamped number is drawn from its range, as in Pixie's object specifications.
    pub(super) fn prefab_value(&mut self, context: &Context, field: &Field, depth: usize) -> Option<Expr> {
        match (field.clamp, &field.ty) {
            (Some([low, high]), Type::Number) => {
                let value = low + (high - low) * self.random.random::<f64>();
                Some(Expr::Number(crate::mechanic::significant(value, 2).clamp(low, high)))
            }
            _ => self.expr(context, &field.ty, depth),
        }
    }

    fn invoke(
        &mut self,
        context: &Context,
        receiver: &Expr,
        name: &Name,
        method: &Method,
        depth: usize,
    ) -> Option<Expr> {
        let args = method
            .params
            .iter()
            .map(|(_, ty)| self.expr(context, ty, depth.saturating_sub(1)))
            .collect::<Option<_>>()?;
        Some(Expr::Method(Box::new(receiver.clone()), name.clone(), args))
    }

    pub(super) fn constant(&mut self) -> Option<Expr> {
        self.scope.constants.choose(self.random).copied().map(Expr::Number)
    }

    /// An expression of type `ty` whose calls and operators nest at most `depth` deep.
    pub(super) fn expr(&mut self, context: &Context, ty: &Type, depth: usize) -> Option<Expr> {
        (0..12).find_map(|_| match self.random.random_range(0..if depth == 0 { 2 } else { 4 }) {
            0 => match ty {
                Type::Number => self.constant(),
                Type::Bool => Some(Expr::Bool(self.random.random())),
                Type::Color => COLORS.choose(self.random).map(|color| Expr::Color((*color).into())),
                Type::Vector if context.grants(Function::Vec) => {
                    Some(Expr::Function(Function::Vec, vec![self.constant()?, self.constant()?]))
                }
                _ => None,
            },
            1 => context
                .places()
                .into_iter()
                .filter(|place| place.ty == *ty)
                .map(|place| place.expr)
                .collect::<Vec<_>>()
                .choose(self.random)
                .cloned(),
            2 => self.operation(context, ty, depth - 1),
            _ => self.application(context, ty, depth),
        })
    }

    fn operation(&mut self, context: &Context, ty: &Type, depth: usize) -> Option<Expr> {
        use {Op::*, Type::*};
        let forms: &[(Op, Type, Type)] = match ty {
            Number => &[
                (Add, Number, Number),
                (Subtract, Number, Number),
                (Multiply, Number, Number),
                (Divide, Number, Number),
            ],
            Vector => &[(Add, Vector, Vector), (Subtract, Vector, Vector), (Multiply, Vector, Number)],
            Bool => &[(Less, Number, Number), (Greater, Number, Number)],
            Color | Object(_) => &[],
        };
        let (op, left, right) = forms.choose(self.random)?;
        Some(Expr::binary(*op, self.expr(context, left, depth)?, self.expr(context, right, depth)?))
    }

    /// A call of an engine function, or of a method that gives a value.
    fn application(&mut self, context: &Context, ty: &Type, depth: usize) -> Option<Expr> {
        let functions: Vec<Function> =
            self.scope.functions.iter().copied().filter(|function| function.signature().2 == *ty).collect();
        let methods: Vec<_> =
            context.methods().into_iter().filter(|(.., method)| method.returns.as_ref() == Some(ty)).collect();
        let choice = self.random.random_range(0..(functions.len() + methods.len()).max(1));
        if let Some(function) = functions.get(choice) {
            let args =
                function.signature().1.iter().map(|ty| self.expr(context, ty, depth - 1)).collect::<Option<_>>()?;
            return Some(Expr::Function(*function, args));
        }
        let (receiver, name, method) = methods.get(choice - functions.len())?;
        self.invoke(context, receiver, name, method, depth)
    }
}
