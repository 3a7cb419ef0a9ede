//! Puts what discovery found into words.

use super::controls::Controls;
use super::goals::CONFIDENT_RATING;
use super::screens::Liveliness;
use super::{Discovery, DiscoveryStage, StageReport, StageStatus};
use crate::external::{ARROWS, MenuStep, Program};
use crate::mechanic::{Scope, figure};

fn describe_step(step: &MenuStep) -> String {
    match step {
        MenuStep::Key(key) => format!("press {key}"),
        MenuStep::Click([x, y]) => format!("click at {x}, {y}"),
        MenuStep::Run(code) => format!(
            "click {}",
            code.split("get_node(\"")
                .last()
                .and_then(|rest| rest.split('"').next()?.rsplit('/').next())
                .unwrap_or(code)
        ),
        MenuStep::Wait(seconds) => format!("wait {} s", figure(*seconds)),
    }
}

fn list_some(names: Vec<String>) -> String {
    const SHOWN_COUNT: usize = 6;
    let rest =
        if names.len() > SHOWN_COUNT { format!(", and {} more", names.len() - SHOWN_COUNT) } else { String::new() };
    names[..names.len().min(SHOWN_COUNT)].join(", ") + rest.as_str()
}

impl Discovery {
    /// Whether numbers change play, but none changes the goal, as when a playout is too short for another lap.
    fn is_goal_unmoved(&self) -> bool {
        !self.numbers.is_empty() && self.numbers.iter().all(|number| number.effect == Some([0.0; 2]))
    }

    pub(super) fn build_reports(
        &self,
        liveliness: Liveliness,
        controls: &Controls,
        has_seen_ending: bool,
        is_lost_certain: bool,
    ) -> Vec<StageReport> {
        use StageStatus::{Doubtful, Found, Missing};
        let scores = &self.player.scores;
        let beats_baselines = scores.beats_baselines;
        let describe = |stage| match stage {
            DiscoveryStage::Menu => {
                let steps: Vec<String> = self.setup.menu.iter().map(describe_step).collect();
                let way = if !steps.is_empty() {
                    steps.join(", ")
                } else if self.setup.start.is_some() {
                    "the code that was given".into()
                } else {
                    "play starts at once".into()
                };
                let has_scored = self.goals[self.goal_index].id.is_some() && scores.random != scores.idle;
                let is_in_play = liveliness.has_avatar || controls.avatar.is_some() || beats_baselines || has_scored;
                match (is_in_play, liveliness.is_active) {
                    (true, _) => (Found, way),
                    (false, true) => {
                        (Doubtful, format!("{way}. Nothing is steered there, so the game may have stayed in a menu"))
                    }
                    (false, false) => (Missing, "nothing happened, so the game may have stayed in a menu".into()),
                }
            }
            DiscoveryStage::Controls => {
                let arrows = controls
                    .keys
                    .values()
                    .take(ARROWS.len())
                    .enumerate()
                    .filter(|(index, _)| controls.has_axis[index / 2]);
                let describe_button = |(name, key): (&crate::mechanic::Name, &String)| {
                    if key.to_lowercase().ends_with(&**name) { key.clone() } else { format!("{key} ({name})") }
                };
                let mut used: Vec<String> = arrows
                    .map(|(_, key)| key.clone())
                    .chain(controls.keys.iter().skip(ARROWS.len()).map(describe_button))
                    .collect();
                used.extend(controls.pointer.as_ref().map(|_| "the mouse".to_owned()));
                let excluded: Vec<String> =
                    controls.excluded.iter().map(|(key, reason)| format!("{key} {reason}")).collect();
                let note =
                    if excluded.is_empty() { String::new() } else { format!(". Left out: {}", list_some(excluded)) };
                if used.is_empty() {
                    (Missing, format!("no key changes play{note}"))
                } else {
                    (Found, used.join(", ") + note.as_str())
                }
            }
            DiscoveryStage::Entities => {
                let describe_kind = |kind: &crate::mechanic::KindPath| {
                    format!(
                        "{}{}",
                        Scope::words(&kind.name),
                        if Some(&kind.name) == self.setup.avatar.as_ref() { " (the avatar)" } else { "" }
                    )
                };
                let names = list_some(self.setup.kinds.iter().map(describe_kind).collect());
                match self.setup.avatar {
                    _ if names.is_empty() => (Missing, "nothing has a position".into()),
                    None if controls.pointer.is_none() => (Doubtful, format!("{names}. No key moves any of them")),
                    _ => (Found, names),
                }
            }
            DiscoveryStage::Ending => match (&self.setup.lost, self.setup.reset_field) {
                (Some(lost), _) if is_lost_certain => (Found, format!("lost when `{lost}`")),
                (_, Some(_)) => (Found, "lost when the game starts over".into()),
                _ if has_seen_ending && self.program == Program::Godot => {
                    (Found, "lost when the game leaves its scene".into())
                }
                (None, _) if has_seen_ending => (Found, "lost when the game quits".into()),
                (Some(lost), _) => (if has_seen_ending { Found } else { Doubtful }, format!("lost when `{lost}`")),
                _ => (Missing, "no playout was seen to end, so each runs its full length".into()),
            },
            DiscoveryStage::Goal => {
                let goal = &self.goals[self.goal_index];
                let summary = format!(
                    "{} {}",
                    goal.goal.get_verb(),
                    goal.path.as_ref().map_or(goal.get_label(), |path| format!("`{path}`"))
                );
                match goal.rating {
                    _ if goal.path.is_some() && [scores.player, scores.idle, scores.random] == [0.0; 3] => {
                        (Doubtful, format!("{summary}. No player has raised it"))
                    }
                    _ if beats_baselines && self.is_goal_unmoved() => (
                        Doubtful,
                        format!(
                            "{summary}. No nudge changed it in {} s, so a search may find nothing",
                            self.playout_secs
                        ),
                    ),
                    CONFIDENT_RATING.. => (Found, summary),
                    ..=0.0 => (Missing, "no number measures progress".into()),
                    _ => (Doubtful, summary),
                }
            }
            DiscoveryStage::Player => {
                let summary = format!("{}: {}", self.player.description, self.player.describe_scores());
                if beats_baselines {
                    (Found, summary)
                } else {
                    (Doubtful, format!("{summary}. That is not clearly better"))
                }
            }
            DiscoveryStage::Numbers => match list_some(
                self.numbers.iter().filter(|number| number.is_enabled).map(|number| number.get_label()).collect(),
            ) {
                labels if labels.is_empty() => (Missing, "nudging no number changed play".into()),
                labels if !self.repeats => {
                    (Doubtful, format!("{labels}. The game does not repeat, so these are chosen by name"))
                }
                labels => (Found, labels),
            },
            DiscoveryStage::Events => {
                let events = self.hooks.iter().filter(|hook| hook.is_enabled);
                let status = if events.clone().any(|hook| hook.site.every_ticks.is_none()) { Found } else { Doubtful };
                (status, list_some(events.map(|hook| hook.when.clone()).collect()))
            }
        };
        let create_report = |stage| {
            let (status, summary) = describe(stage);
            StageReport::new(stage, status, summary)
        };
        DiscoveryStage::ALL.map(create_report).into()
    }
}
