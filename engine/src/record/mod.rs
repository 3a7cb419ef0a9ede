//! What is known about changes: candidates, reports of runs, and what people think of them.

mod candidate;
mod catalogue;
mod content;
mod judge;
mod opinion;
pub mod pairs;
mod report;
pub mod sheet;
pub mod survey;

pub use crate::playtest::{Flag, Group};
pub use candidate::{Assessment, Basis, Candidate, Contribution, Origin, Verdict, signed};
pub use catalogue::{Catalogue, Entry, Filter, List, Query, Shelf, Sort, Standing};
pub use content::{Content, EditedLevel, Enemy, Pair, ProvenSprint, RunnerLevel};
pub(crate) use judge::{Judge, observe_profile};
pub use opinion::{Decision, Mark, Opinions, Question, Rating};
pub use report::{Action, AuditTally, ExperimentKind, Measures, Point, Report, RunId, Settings, Stage};

/// Seconds since 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// Such a time as the user's clock shows it: "4 Jan 2027, 14:05".
pub fn local_time(seconds: i64) -> String {
    let time = jiff::Timestamp::from_second(seconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%-d %b %Y, %H:%M").to_string()
}
