//! Players with `auto = true`: their goals, their files, and training those that have no file yet.

use std::sync::Arc;

use super::table::Node;
use super::{Project, Sim};
use crate::auto_player::{LearnedPlayer, PlayerGoal, Trainer};
use crate::files::Files;
use crate::game::{Player, Reflection, Request, Scenario};
use crate::mechanic::Name;
use crate::playtest::{Control, Pool, Protocol};
use crate::{Problem, Result};

/// The playouts for choosing a strategy.
const SCRIPT_BUDGET: u64 = 3000;
const EXTERNAL_BUDGET: u64 = 700;
const DEFAULT_SECONDS: f64 = 30.0;

/// A manifest's automatic player.
#[derive(Clone, Debug)]
pub struct AutoPlayerEntry {
    pub name: Name,
    pub goal: PlayerGoal,
    /// `None` only while the project is being loaded, before it is trained.
    pub learned: Option<LearnedPlayer>,
}

/// What the player in `table` plays for.
/// An experiment may seek a harder game, so its objective is only the last resort.
pub(super) fn read_goal(table: &Node, root: &Node, game: &Reflection) -> Result<PlayerGoal> {
    let read_metric = |key| table.get(key).map(|metric| metric.one_of("metric", &game.metrics).cloned()).transpose();
    let find_metric = |name: &str| game.metrics.iter().find(|metric| metric.eq_ignore_ascii_case(name.trim())).cloned();
    let find_objective = || {
        let experiments = root.tables("experiments").unwrap_or_default();
        experiments.iter().find_map(|(_, experiment)| find_metric(experiment.get("maximise")?.text().ok()?))
    };
    Ok(match (read_metric("maximise")?, read_metric("minimise")?) {
        (Some(_), Some(_)) => return Err(table.problem("`maximise` and `minimise` are both given").help("keep one")),
        (None, Some(metric)) => PlayerGoal::Minimise(metric),
        (metric, None) => PlayerGoal::Maximise(
            metric
                .or_else(|| find_metric("score"))
                .or_else(|| find_metric("points"))
                .or_else(find_objective)
                .unwrap_or("survival".into()),
        ),
    })
}

impl AutoPlayerEntry {
    pub(super) fn read(name: Name, table: &Node, root: &Node, game: &Reflection, files: &Files) -> Result<Self> {
        let goal = read_goal(table, root, game)?;
        let path = goal.get_file_path();
        let has_file = files.paths().any(|known| known == path);
        let learned = if has_file { Some(LearnedPlayer::parse(&path, files.get(&path)?)?) } else { None };
        if let Some(learned) = &learned {
            let check = |what, name: &Name, is_known: bool| match is_known {
                true => Ok(()),
                false => Err(table
                    .problem(format!("{path} names the {what} `{name}`, which the game does not have"))
                    .help("delete that file to learn again")),
            };
            learned.strategy.resolve_kinds(|kind| check("kind", kind, game.owners.contains_key(kind)))?;
            for press in &learned.strategy.presses {
                check("button", &press.button, game.buttons.iter().any(|button| button.name == press.button))?;
            }
        }
        Ok(Self { name, goal, learned })
    }
}

impl Project {
    /// That of the first experiment that has `player`, or else of the first that has players at all.
    pub(super) fn find_protocol_for(&self, player: &Name) -> Option<&Protocol> {
        let protocols = || {
            self.experiments
                .values()
                .filter(|experiment| experiment.seeks_mechanics())
                .map(|experiment| &experiment.protocol)
        };
        protocols().find(|protocol| protocol.players.iter().any(|(name, _)| name == player)).or(protocols().next())
    }

    /// Finds a strategy for `entry` by playing, in the scenario of the first experiment that uses it.
    ///
    /// # Errors
    /// If the game cannot have an automatic player, or fails with no input.
    pub(super) fn train_player(&self, entry: &AutoPlayerEntry) -> Result<LearnedPlayer> {
        let idle = Arc::new(Player::Person);
        let template = match self.find_protocol_for(&entry.name) {
            Some(protocol) => protocol.request(&Arc::default(), &idle, 0),
            None => Request::new(&Arc::default(), idle, 0, Scenario::lasting(DEFAULT_SECONDS)),
        };
        let (layout, budget) = match &self.sim {
            Sim::Script(source) => (source.measure_layout(&template)?, SCRIPT_BUDGET),
            Sim::External(source) if source.program.get_language().is_some() => {
                (source.measure_layout(&template)?, EXTERNAL_BUDGET)
            }
            _ => {
                return Err(Problem::new(format!(
                    "`{}` has `auto = true`, which needs a script, LÖVE or Godot game",
                    entry.name
                )));
            }
        };
        let pool = Pool::new(self.game(), None)?;
        let play_batch = &mut |requests: &[Request]| pool.play(requests, &Control::default());
        Ok(Trainer::new(&layout, template, budget, vec![], play_batch).train(&entry.goal)?)
    }
}
