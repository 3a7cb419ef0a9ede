//! What a playout measures.

use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::mechanic::Name;

/// The result of one playout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub metrics: Metrics,
    pub ticks: u32,
    /// Why the playout was cut short, if something broke.
    pub fault: Option<Problem>,
    pub signs: Signs,
    /// A digest of the course of play. Two playouts with the same trace went the same way.
    pub trace: u64,
}

/// Named numbers, in the order that the game gives them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics(Vec<(Name, f64)>);

impl Metrics {
    /// The name of the metric that counts calls of a hook.
    pub fn fired(hook: &str) -> Name {
        format!("fired_{hook}").into()
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(known, _)| &**known == name).map(|(_, value)| *value)
    }

    pub fn set(&mut self, name: &Name, value: f64) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value,
            None => self.0.push((name.clone(), value)),
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, f64)> {
        self.0.iter().map(|(name, value)| (name, *value))
    }
}

/// Names must not repeat.
impl FromIterator<(Name, f64)> for Metrics {
    fn from_iter<I: IntoIterator<Item = (Name, f64)>>(metrics: I) -> Self {
        Self(metrics.into_iter().collect())
    }
}

/// Signs of a degenerate playout. Health checks raise flags from them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signs {
    /// The most that repeated writes by a mechanic multiplied a number.
    pub growth: f64,
    /// Times that something was outside the arena when the game had no rule for that.
    pub escapes: u32,
    /// Entities that mechanics spawned.
    pub spawns: u32,
    /// The longest stretch without a contact event, as a share of the playout.
    pub lull: f64,
    /// Contact events a second.
    pub activity: f64,
    /// Whether the game, a mechanic or the player drew a random number.
    #[serde(default)]
    pub drew_random: bool,
    /// Whether [`Scenario::ends_when_broken`](super::Scenario::ends_when_broken) stopped it.
    #[serde(default)]
    pub is_cut_short: bool,
}

impl Signs {
    pub fn has_runaway_growth(&self) -> bool {
        self.growth >= 8.0
    }

    /// For a playout of `duration_secs`.
    pub fn is_flood(&self, duration_secs: f64) -> bool {
        self.spawns > 25 && f64::from(self.spawns) > 3.0 * duration_secs
    }
}
