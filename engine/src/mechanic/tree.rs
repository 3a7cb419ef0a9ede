//! The tree, and ways to walk it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Function, Scope};

/// An identifier that is cheap to copy.
pub type Name = Arc<str>;
/// Lines that run in order.
pub type Block = Vec<Line>;

/// One small program for each hook that it uses. With no handlers it changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mechanic {
    pub handlers: Vec<Handler>,
}

/// A mechanic's code for one hook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    pub hook: Name,
    /// The hook's arguments, under the names that the manifest gives them.
    pub params: Vec<Name>,
    pub body: Block,
}

/// A statement, which the designer may have locked against search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub stmt: Stmt,
    /// Search and simplification leave a locked line, and all inside it, as it is.
    pub locked: bool,
}

/// A statement of the mechanics' language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stmt {
    Let {
        name: Name,
        value: Expr,
    },
    /// `place = value`, or `place op= value`.
    Assign {
        place: Expr,
        op: Option<Op>,
        value: Expr,
    },
    /// Holds an [`Expr::Method`].
    Call(Expr),
    Spawn {
        name: Option<Name>,
        kind: Name,
        fields: Vec<(Name, Expr)>,
    },
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    ForEach {
        name: Name,
        kind: Name,
        near: Option<Near>,
        body: Block,
    },
    Repeat {
        name: Name,
        from: i64,
        to: i64,
        body: Block,
    },
    /// Runs its body now, and undoes the body's writes and spawns after `seconds`.
    Timed {
        seconds: Expr,
        body: Block,
    },
}

/// Limits a loop to the entities within `distance` of the entity `centre`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Near {
    pub centre: Expr,
    pub distance: Expr,
}

/// An expression of the mechanics' language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Number(f64),
    Bool(bool),
    /// A CSS colour, such as `red` or `#ff5277`.
    Color(Name),
    /// A hook argument, a local, or `game`.
    Var(Name),
    /// A number that the mechanic keeps between calls. It starts at 0.
    State(Name),
    /// A field of an object, or a component of a vector field.
    Field(Box<Expr>, Name),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Op, Box<Expr>, Box<Expr>),
    Function(Function, Vec<Expr>),
    Method(Box<Expr>, Name, Vec<Expr>),
}

/// An operator between two expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Op {
    const SYMBOLS: [(Op, &'static str); 13] = [
        (Op::Add, "+"),
        (Op::Subtract, "-"),
        (Op::Multiply, "*"),
        (Op::Divide, "/"),
        (Op::Remainder, "%"),
        (Op::Less, "<"),
        (Op::AtMost, "<="),
        (Op::Greater, ">"),
        (Op::AtLeast, ">="),
        (Op::Equal, "=="),
        (Op::Unequal, "!="),
        (Op::And, "&&"),
        (Op::Or, "||"),
    ];

    pub(crate) fn symbol(self) -> &'static str {
        Self::SYMBOLS[self as usize].1
    }

    pub(crate) fn from_symbol(symbol: &str) -> Option<Self> {
        Self::SYMBOLS.iter().find(|(_, known)| *known == symbol).map(|(op, _)| *op)
    }

    /// Higher binds tighter.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            Op::Or => 1,
            Op::And => 2,
            Op::Equal | Op::Unequal => 3,
            Op::Less | Op::AtMost | Op::Greater | Op::AtLeast => 4,
            Op::Add | Op::Subtract => 5,
            Op::Multiply | Op::Divide | Op::Remainder => 6,
        }
    }
}

impl From<Stmt> for Line {
    fn from(stmt: Stmt) -> Self {
        Self { stmt, locked: false }
    }
}

/// Writes a method twice, for `&self` and for `&mut self`, from one body.
macro_rules! shared_and_mut {
    ($(#[$doc:meta])* $shared:ident, $mutable:ident -> $item:ty, |$this:ident, $iter:ident| $body:expr) => {
        $(#[$doc])*
        pub fn $shared(&self) -> Vec<&$item> {
            fn $iter<T>(items: &[T]) -> std::slice::Iter<'_, T> {
                items.iter()
            }
            let $this = self;
            $body
        }

        $(#[$doc])*
        pub fn $mutable(&mut self) -> Vec<&mut $item> {
            fn $iter<T>(items: &mut [T]) -> std::slice::IterMut<'_, T> {
                items.iter_mut()
            }
            let $this = self;
            $body
        }
    };
}

impl Expr {
    pub fn var(name: &str) -> Self {
        Expr::Var(name.into())
    }

    pub fn dot(self, field: &Name) -> Self {
        Expr::Field(Box::new(self), field.clone())
    }

    pub(crate) fn binary(op: Op, left: Expr, right: Expr) -> Self {
        Expr::Binary(op, Box::new(left), Box::new(right))
    }

    pub(crate) fn is_literal(&self) -> bool {
        matches!(self, Expr::Number(_) | Expr::Bool(_) | Expr::Color(_))
    }

    /// `apple`, if this is `game.apple`.
    pub(crate) fn game_field(&self) -> Option<&Name> {
        match self {
            Expr::Field(owner, name) if matches!(&**owner, Expr::Var(owner) if &**owner == super::GAME) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn as_number(&self) -> Option<f64> {
        if let Expr::Number(number) = self { Some(*number) } else { None }
    }

    shared_and_mut! {
        /// The expressions directly inside this one.
        children, children_mut -> Expr, |this, each| match this {
            Expr::Number(_) | Expr::Bool(_) | Expr::Color(_) | Expr::Var(_) | Expr::State(_) => vec![],
            Expr::Field(inner, _) | Expr::Negate(inner) | Expr::Not(inner) => vec![inner],
            Expr::Binary(_, left, right) => vec![left, right],
            Expr::Function(_, args) => each(args).collect(),
            Expr::Method(receiver, _, args) => {
                let mut all = Vec::from_iter(each(args));
                all.insert(0, receiver);
                all
            }
        }
    }

    /// Whether this expression, or any inside it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// Visits the expressions inside this one, then this one.
    pub(crate) fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.children_mut().into_iter().for_each(|child| child.visit_mut(visit));
        visit(self);
    }

    /// Whether working this out has no effect: it draws no random number and runs none of the game's methods.
    pub(crate) fn is_pure(&self) -> bool {
        !self.any(&|expr| match expr {
            Expr::Method(..) => true,
            Expr::Function(function, _) => !function.is_pure(),
            _ => false,
        })
    }
}

impl Stmt {
    pub fn assign(place: Expr, op: Option<Op>, value: Expr) -> Self {
        Stmt::Assign { place, op, value }
    }

    pub(crate) fn guard(condition: Expr, then: Block) -> Self {
        Stmt::If { condition, then, otherwise: vec![] }
    }

    shared_and_mut! {
        /// The expressions that this line works out, apart from those in its blocks and the place it assigns to.
        inputs, inputs_mut -> Expr, |this, each| match this {
            Stmt::Let { value, .. } | Stmt::Assign { value, .. } | Stmt::Call(value) => vec![value],
            Stmt::If { condition: value, .. } | Stmt::Timed { seconds: value, .. } => vec![value],
            Stmt::Spawn { fields, .. } => each(fields).map(|(_, value)| value).collect(),
            Stmt::ForEach { near: Some(Near { centre, distance }), .. } => vec![centre, distance],
            Stmt::ForEach { .. } | Stmt::Repeat { .. } => vec![],
        }
    }

    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Stmt::If { then, otherwise, .. } => vec![then, otherwise],
            Stmt::ForEach { body, .. } | Stmt::Repeat { body, .. } | Stmt::Timed { body, .. } => vec![body],
            _ => vec![],
        }
    }

    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Stmt::If { then, otherwise, .. } => vec![then, otherwise],
            Stmt::ForEach { body, .. } | Stmt::Repeat { body, .. } | Stmt::Timed { body, .. } => vec![body],
            _ => vec![],
        }
    }

    /// Every expression that this line works out, and every part of each.
    pub(crate) fn subtrees(&self) -> Vec<Expr> {
        let mut found = vec![];
        self.inputs().into_iter().for_each(|input| input.clone().visit_mut(&mut |expr| found.push(expr.clone())));
        found
    }

    /// The local that this line introduces.
    pub(crate) fn declares(&self) -> Option<&Name> {
        match self {
            Stmt::Let { name, .. } | Stmt::ForEach { name, .. } | Stmt::Repeat { name, .. } => Some(name),
            Stmt::Spawn { name, .. } => name.as_ref(),
            _ => None,
        }
    }

    /// Whether this is an assignment or a call, as opposed to a declaration or a block.
    pub fn is_action(&self) -> bool {
        matches!(self, Stmt::Assign { .. } | Stmt::Call(_) | Stmt::Spawn { .. })
    }

    /// Visits every expression in this line and its blocks, places included.
    pub(crate) fn visit_exprs_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        if let Stmt::Assign { place, .. } = self {
            place.visit_mut(visit);
        }
        self.inputs_mut().into_iter().for_each(|input| input.visit_mut(visit));
        self.blocks_mut().into_iter().flatten().for_each(|line| line.stmt.visit_exprs_mut(visit));
    }

    /// Renames a local, where it is declared and wherever it is used.
    pub fn rename(&mut self, old: &str, new: &Name) {
        self.visit_exprs_mut(&mut |expr| match expr {
            Expr::Var(name) if &**name == old => *name = new.clone(),
            _ => {}
        });
        self.rename_declarations(old, new);
    }

    fn rename_declarations(&mut self, old: &str, new: &Name) {
        if let Stmt::Let { name, .. }
        | Stmt::ForEach { name, .. }
        | Stmt::Repeat { name, .. }
        | Stmt::Spawn { name: Some(name), .. } = self
            && &**name == old
        {
            *name = new.clone();
        }
        self.blocks_mut().into_iter().flatten().for_each(|line| line.stmt.rename_declarations(old, new));
    }
}

impl Line {
    /// Whether this line, or one inside it, is locked.
    pub(crate) fn holds_lock(&self) -> bool {
        flatten(std::slice::from_ref(self)).iter().any(|line| line.locked)
    }
}

/// Every line of a block, nested ones too, in reading order.
pub(super) fn flatten(block: &[Line]) -> Vec<&Line> {
    fn gather<'a>(block: &'a [Line], lines: &mut Vec<&'a Line>) {
        for line in block {
            lines.push(line);
            line.stmt.blocks().into_iter().for_each(|inner| gather(inner, lines));
        }
    }
    let mut lines = vec![];
    gather(block, &mut lines);
    lines
}

impl Handler {
    /// The hook must be in the scope.
    pub fn new(scope: &Scope, hook: &Name, body: Block) -> Self {
        Self {
            hook: hook.clone(),
            params: scope.hooks[hook].params.iter().map(|(name, _)| name.clone()).collect(),
            body,
        }
    }

    /// The objects that it names as fields of the game. It is attached to them, and runs only while they all live.
    pub fn objects(&self, scope: &Scope) -> BTreeSet<Name> {
        let mut names = BTreeSet::new();
        for line in &self.body {
            line.stmt.clone().visit_exprs_mut(&mut |expr| names.extend(expr.game_field().cloned()));
        }
        names.retain(|name| scope.reaches(name));
        names
    }

    pub fn lines(&self) -> Vec<&Line> {
        flatten(&self.body)
    }

    /// `wish`, or `wish2`, `wish3`... if that name is in use or is not one that Rhai allows.
    pub(crate) fn fresh_name(&self, wish: &str) -> Name {
        let lines = self.lines();
        let taken: Vec<&Name> =
            self.params.iter().chain(lines.iter().filter_map(|line| line.stmt.declares())).collect();
        fresh_name(wish, |name| taken.iter().any(|taken| &***taken == name))
    }
}

pub(super) fn fresh_name(wish: &str, taken: impl Fn(&str) -> bool) -> Name {
    let stem = if rhai::is_valid_identifier(wish) { wish } else { "item" };
    let (mut name, mut number) = (stem.to_owned(), 1);
    while taken(&name) || !super::scope::is_free_name(&name) {
        number += 1;
        name = format!("{stem}{number}");
    }
    name.into()
}

impl Mechanic {
    /// Every line in reading order. A line's index here is how the other methods name it.
    pub fn lines(&self) -> Vec<&Line> {
        self.handlers.iter().flat_map(Handler::lines).collect()
    }

    /// The number of assignments and calls.
    pub fn statements(&self) -> usize {
        self.lines().iter().filter(|line| line.stmt.is_action()).count()
    }

    /// A finer measure of size: lines plus the parts of their expressions.
    pub fn size(&self) -> usize {
        fn parts(expr: &Expr) -> usize {
            1 + expr.children().into_iter().map(parts).sum::<usize>()
        }
        self.lines().iter().map(|line| 2 + line.stmt.inputs().into_iter().map(parts).sum::<usize>()).sum()
    }
}
