//! Finds a player for a game by playing it: a portfolio of simple strategies, then training.

mod description;
mod layout;
mod mutation;
mod portfolio;
mod training;

use serde::{Deserialize, Serialize};

pub(crate) use layout::{AvatarLayout, GameLayout, KindLayout, PointerLayout};
pub(crate) use training::Trainer;

use crate::files::{AUTO_PLAYER_EXTENSION, PLAYERS_DIRECTORY};
use crate::game::Outcome;
use crate::game::players::Strategy;
use crate::mechanic::{Name, figure};
use crate::{Location, Problem, Result};

const FILE_FORMAT: u32 = 1;

/// The metric that a player tries to raise or lower.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlayerGoal {
    Maximise(Name),
    Minimise(Name),
}

impl PlayerGoal {
    pub fn get_metric(&self) -> &Name {
        let (PlayerGoal::Maximise(metric) | PlayerGoal::Minimise(metric)) = self;
        metric
    }

    pub(crate) fn get_verb(&self) -> &'static str {
        match self {
            PlayerGoal::Maximise(_) => "maximise",
            PlayerGoal::Minimise(_) => "minimise",
        }
    }

    /// 1 if more of the metric is better, and otherwise -1.
    pub(crate) fn get_sign(&self) -> f64 {
        if matches!(self, PlayerGoal::Maximise(_)) { 1.0 } else { -1.0 }
    }

    pub(crate) fn measure(&self, outcome: &Outcome) -> f64 {
        outcome.metrics.get(self.get_metric()).unwrap_or(0.0)
    }

    /// The project file of the player for this goal. Players with the same goal share it.
    pub fn get_file_path(&self) -> String {
        format!("{PLAYERS_DIRECTORY}/{}-{}{AUTO_PLAYER_EXTENSION}", self.get_verb(), self.get_metric())
    }
}

/// Means of the goal's metric, on seeds that training never saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlayerScores {
    pub player: f64,
    pub idle: f64,
    pub random: f64,
    pub seed_count: u32,
    /// Whether the player is better than both, each by a one-sided paired t-test at 5%.
    pub beats_baselines: bool,
}

/// What an automatic player learned. It is the format of `players/*.auto.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnedPlayer {
    format: u32,
    /// The strategy in words: "follows the ball, and taps Enter to serve".
    pub description: String,
    pub goal: PlayerGoal,
    #[serde(default)]
    pub scores: PlayerScores,
    pub strategy: Strategy,
}

impl LearnedPlayer {
    /// # Errors
    /// If `text`, from the file at `path`, is not such a file.
    pub(crate) fn parse(path: &str, text: &str) -> Result<Self> {
        let locate = |message: &str, offset| {
            Problem::new(message.trim())
                .at(Location::at_byte(path, text, offset))
                .help("correct it, or delete the file to learn again")
        };
        let learned: Self = toml_edit::de::from_str(text)
            .map_err(|error| locate(error.message(), error.span().map_or(0, |span| span.start)))?;
        let is_finite = |value: &f64| value.abs() < 1e15;
        if learned.format != FILE_FORMAT {
            return Err(locate(&format!("this version of Tinker reads format {FILE_FORMAT} only"), 0));
        } else if !is_finite(&learned.strategy.think_secs)
            || !mutation::list_numbers(&learned.strategy).iter().all(is_finite)
        {
            return Err(locate("every number of the strategy must be finite", 0));
        }
        Ok(learned)
    }

    pub fn format_file(&self) -> String {
        let body = toml_edit::ser::to_string_pretty(self).unwrap_or_default();
        // A pair of numbers reads best on one line.
        let body = body.replace("[\n    ", "[").replace(",\n    ", ", ").replace(",\n]", "]");
        format!("# What Tinker's automatic player learned. Edit it, or delete it to learn again.\n{body}")
    }

    /// "score 12.5, against 0 idle and 1.2 at random"
    pub fn describe_scores(&self) -> String {
        let PlayerScores { player, idle, random, .. } = self.scores;
        format!(
            "{} {}, against {} idle and {} at random",
            self.goal.get_metric(),
            figure(player),
            figure(idle),
            figure(random)
        )
    }
}
