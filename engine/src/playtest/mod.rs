//! Plays changes on all cores, and turns the playouts into scores.

mod control;
mod evidence;
pub mod gate;
mod health;
mod lab;
mod objective;
pub mod pilot;
mod planned;
mod pool;
mod puzzle;
mod roles;
mod solver;
pub mod stats;
mod strength;
mod sweep;
mod trial;
mod variant;

pub use control::{Control, Interrupt};
pub(crate) use evidence::{Evidence, Status};
pub use health::{Flag, Group};
pub(crate) use health::{Health, ProbeBudget};
pub(crate) use lab::{Job, Lab, Played};
pub(crate) use objective::get_score_label;
pub use objective::{Direction, Goal, Objective, Sample, Scorer, Target};
pub(crate) use planned::{PLAN_METRICS, PlannedSource};
pub use pool::{MAX_THREADS, Pool, WORKER_STACK_BYTES};
pub use puzzle::{LENGTH, PuzzleSource, Solution, moves_text};
pub(crate) use roles::HookRole;
pub use solver::{Answer, Solver};
pub use strength::Strength;
pub use sweep::{Sweep, Wanted};
pub use trial::{Protocol, Take, Trial};
pub(crate) use variant::PlayerVariant;
