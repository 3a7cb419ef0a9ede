//! Mechanics as typed trees: what they may touch, and how they are read, checked, printed and explained.

mod check;
mod clamps;
mod code;
mod complete;
mod describe;
mod edit;
mod function;
mod guard;
mod print;
mod read;
mod refine;
mod rewrite;
mod scope;
mod touches;
mod tree;

pub(crate) use check::Context;
pub(crate) use code::comment;
pub use code::{KindPath, Language, Paths};
pub use describe::figure;
pub use function::Function;
pub use guard::{Guardrails, Protected, Rule};
pub(crate) use read::TIMED_SYNTAX;
pub use refine::{Draft, Tweak};
pub use scope::{Field, GAME, Hook, Method, ONCE, Owner, Scope, Type, Wording};
pub use touches::Touch;
pub(crate) use touches::extends_to;
pub use tree::{Block, Expr, Handler, Line, Mechanic, Name, Near, Op, Stmt};
