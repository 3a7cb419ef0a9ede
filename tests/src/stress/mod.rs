//! Rough use. The suite runs a little of each, and `benchmarks/stress` runs a lot.

mod fuzz;
mod kills;
mod limits;
mod mechanics;

pub use fuzz::{fuzz_protocol, fuzz_readers};
pub use kills::kill_at_random;
pub use limits::pass_every_limit;
pub use mechanics::try_mechanics;
