//! How large a gain an experiment asks for.

use serde::{Deserialize, Serialize};

use crate::{Problem, Result};

/// The gain to aim for, as a share of the baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    Subtle,
    #[default]
    Noticeable,
    Strong,
    /// The largest gain, whatever it does to the game.
    Unlimited,
    #[serde(untagged)]
    Range([f64; 2]),
}

impl Strength {
    pub const NAMED: [Self; 4] = [Self::Subtle, Self::Noticeable, Self::Strong, Self::Unlimited];
    const MAX_SHARE: f64 = 10.0;

    /// `None` for a range.
    pub fn get_name(self) -> Option<&'static str> {
        match self {
            Self::Subtle => Some("subtle"),
            Self::Noticeable => Some("noticeable"),
            Self::Strong => Some("strong"),
            Self::Unlimited => Some("unlimited"),
            Self::Range(_) => None,
        }
    }

    /// The lowest and the highest share. `None` if there is no limit.
    pub fn get_band(self) -> Option<[f64; 2]> {
        match self {
            Self::Subtle => Some([0.05, 0.15]),
            Self::Noticeable => Some([0.15, 0.4]),
            Self::Strong => Some([0.4, 1.0]),
            Self::Unlimited => None,
            Self::Range(band) => Some(band),
        }
    }

    /// # Errors
    /// Unless `low` and `high` are shares, with `low` the smaller.
    pub fn from_range([low, high]: [f64; 2]) -> Result<Self> {
        if low >= 0.0 && low < high && high <= Self::MAX_SHARE {
            return Ok(Self::Range([low, high]));
        }
        let problem = Problem::new(format!("a strength is two shares from 0 to {}, the lower first", Self::MAX_SHARE));
        Err(problem.help("for a gain of 10% to 30%, write 0.1 and 0.3"))
    }
}

/// "noticeable (15% to 40%)"
impl std::fmt::Display for Strength {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let percents = self.get_band().map(|[low, high]| format!("{:.0}% to {:.0}%", low * 100.0, high * 100.0));
        match (self.get_name(), percents) {
            (Some(name), Some(percents)) => write!(formatter, "{name} ({percents})"),
            (name, percents) => formatter.write_str(name.or(percents.as_deref()).unwrap_or_default()),
        }
    }
}

/// A name, or two shares as in `0.1..0.3`.
impl std::str::FromStr for Strength {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((low, high)) = text.split_once("..") {
            return Self::from_range([low, high].map(|share| share.trim().parse().unwrap_or(f64::NAN)));
        }
        let is_named = |strength: &Self| strength.get_name().is_some_and(|name| name.eq_ignore_ascii_case(text.trim()));
        let names = Self::NAMED.into_iter().filter_map(Self::get_name);
        Self::NAMED.into_iter().find(is_named).ok_or_else(|| Problem::unknown("strength", text, names))
    }
}
