//! Plays a project once, to find what loading it cannot.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::{LevelTask, Project, SkillLadder, Task};
use crate::game::{Change, Frame, Game, Metrics, Player, Request, Scenario, Steering};
use crate::mechanic::{Handler, Mechanic, Name};
use crate::playtest::gate::Trialist;
use crate::playtest::{Control, PuzzleSource, Scorer, Trial};
use crate::propose::levels::Circuit;
use crate::{Problem, Result};

const CONFORMANCE_SECS: f64 = 5.0;

/// What [`Project::check`] found.
#[derive(Debug, Default, Serialize)]
pub struct Checkup {
    /// Each experiment with the plain game's score on one seed.
    pub scores: Vec<(String, f64)>,
    /// Each of a puzzle's levels and each arena, with the solver's answer in words.
    pub levels: Vec<(String, String)>,
    /// For an external game that repeats: whether pressing its controls changed play.
    pub input_arrives: Option<bool>,
    pub skills: Vec<SkillLadder>,
    pub problems: Vec<Problem>,
    /// Things that are allowed, but probably not meant.
    pub warnings: Vec<Problem>,
    /// What the script printed in the first playout.
    pub printed: Vec<String>,
}

impl Project {
    pub fn check(&self) -> Result<Checkup> {
        if let Some(source) = self.puzzle() {
            return self.check_levels(source);
        }
        let mut game = self.game().open()?;
        let mut checkup = Checkup::default();
        let idle = Request::new(&Arc::default(), Arc::new(Player::Person), 0, Scenario::lasting(10.0));
        let first = self
            .experiments
            .values()
            .find_map(|experiment| experiment.protocol.requests(&Arc::default(), 0).next())
            .unwrap_or(idle);
        let (outcome, printed) = game.play_aloud(&first);
        checkup.printed = printed;
        checkup.problems.extend(outcome.fault);
        let mut fired: Vec<Name> = vec![];
        checkup.problems.extend(self.levels().filter_map(|(_, level)| level.err()));
        for experiment in self.experiments.values().filter(|experiment| experiment.seeks_mechanics()) {
            let trial =
                Trial(experiment.protocol.requests(&Arc::default(), 0).map(|request| game.play(&request)).collect());
            let fires =
                |hook: &&Name| trial.0.iter().any(|outcome| outcome.metrics.get(&Metrics::fired(hook)) > Some(0.0));
            let live: Vec<Name> = experiment.hooks.iter().filter(fires).cloned().collect();
            let scorer = Scorer::new(&experiment.objective, &experiment.protocol)?;
            match trial.fault().cloned().map_or_else(|| scorer.score(&trial), Err) {
                Ok(score) => {
                    checkup.scores.push((experiment.name.clone(), score));
                    checkup.warnings.extend(experiment.check_searchable(&self.scope, &live).err());
                }
                Err(problem) if checkup.problems.contains(&problem) => {}
                Err(problem) => checkup.problems.push(problem),
            }
            fired.extend(live);
            checkup.warnings.extend(experiment.prompting.stale.clone());
        }
        checkup.problems.extend(self.mechanics.iter().filter_map(|file| file.mechanic.clone().err()));
        let mut left_out = indexmap::IndexMap::<String, Vec<&str>>::new();
        for experiment in self.experiments.values().filter(|_| checkup.problems.is_empty()) {
            if let Task::Enemies(task) = &experiment.task {
                let (protocol, level, control) =
                    (&experiment.protocol, task.level.text.as_str().into(), &Control::default());
                let finding = Trialist { protocol, rivals: &task.rivals, level, control }.glance(&mut *game)?;
                checkup.levels.push((format!("{} in {}", task.level.name, experiment.name), task.describe(&finding)));
            } else if let Task::Levels(task) = &experiment.task {
                let (mechanic, control) = (&experiment.start.clone().unwrap_or_default(), &Control::default());
                let circuit =
                    Circuit { course: &task.course, mix: &task.mix, protocol: &experiment.protocol, mechanic, control };
                let warning = LevelTask::left_out(&circuit.impossible_chunks(&mut *game)?);
                warning.into_iter().for_each(|warning| left_out.entry(warning).or_default().push(&experiment.name));
            }
        }
        checkup
            .warnings
            .extend(left_out.iter().map(|(warning, names)| Problem::new(format!("{}: {warning}", names.join(", ")))));
        let silent = self.scope.hooks.keys().filter(|hook| !fired.contains(hook));
        if self.external().is_none() {
            checkup.warnings.extend(silent.filter_map(|hook| self.unmentioned(hook)));
        } else if checkup.problems.is_empty() {
            checkup
                .warnings
                .extend(silent.map(|hook| Problem::new(format!("the hook `{hook}` was not called on seed 0"))));
            self.check_adapter(&mut *game, first, &mut checkup);
        }
        if checkup.problems.is_empty() {
            checkup.warnings.extend(self.list_idle_warnings()?);
            checkup.skills = self.measure_skill_ladders()?;
            checkup.warnings.extend(checkup.skills.iter().filter_map(SkillLadder::create_warning));
        }
        checkup.warnings.extend(self.external().map(|source| source.list_warnings()).unwrap_or_default());
        checkup.warnings.extend(self.nothing_to_steer().into_iter().chain(self.unread_dials()));
        Ok(checkup)
    }

    /// Solves every level.
    fn check_levels(&self, source: &PuzzleSource) -> Result<Checkup> {
        let mut checkup = Checkup::default();
        for (name, level) in self.levels() {
            match level.and_then(|level| Ok(source.solve(&level, &Control::default())?)) {
                Ok(solution) => checkup.levels.push((name, solution.describe())),
                Err(problem) if checkup.problems.contains(&problem) => {}
                Err(problem) => checkup.problems.push(problem),
            }
        }
        Ok(checkup)
    }

    /// The protocol's conformance test, beyond what loading and playing have shown.
    fn check_adapter(&self, game: &mut dyn Game, mut request: Request, checkup: &mut Checkup) {
        request.scenario.seconds = request.scenario.seconds.min(CONFORMANCE_SECS);
        let plain = game.play(&request);
        let mut demand = |holds: bool, what: &str| {
            checkup.problems.extend((!holds).then(|| Problem::new(format!("the adapter must {what}"))))
        };
        let (asked, has_ended) = (
            (request.scenario.seconds / self.reflection.step_secs).round().max(1.0) as u32,
            ["won", "lost"].iter().any(|ending| plain.metrics.get(ending) == Some(1.0)),
        );
        demand(
            plain.ticks == asked || plain.ticks < asked && has_ended,
            "play the ticks asked for, or give an `ending`",
        );

        let empty = |hook| Handler::new(&self.scope, hook, vec![]);
        let mut idle = request.clone();
        idle.changes.push((
            0,
            Change { id: 0, mechanic: Mechanic { handlers: self.scope.hooks.keys().map(empty).collect() }.into() },
        ));
        let (idle, is_noisy) = (game.play(&idle), self.reflection.is_noisy);
        demand(
            idle.fault.is_some() || is_noisy || idle.trace == plain.trace,
            "play the same under a mechanic that does nothing",
        );

        let replay = game.replay(&request, 30);
        let is_drawn = |frame: &Frame| frame.picture.as_ref().is_some_and(|picture| picture.rgba().is_some());
        demand(
            replay.frames.iter().all(is_drawn),
            "send `pixels` as RGBA through zlib and Base64, of the size that it states",
        );
        let is_blank = |frame: &Frame| {
            let pixels = frame.picture.as_ref().and_then(|picture| picture.rgba()).unwrap_or_default();
            pixels.chunks(4).all(|pixel| pixel == &pixels[..4])
        };
        checkup.problems.extend(idle.fault);
        self.check_input(game, checkup);
        checkup.warnings.extend(self.noise());
        checkup.warnings.extend(match replay.outcome.fault {
            Some(fault) => Some(Problem { message: format!("replays do not work here: {}", fault.message), ..fault }),
            None if !replay.frames.is_empty() && replay.frames.iter().all(is_blank) => {
                Some(Problem::new("every frame of a replay is blank"))
            }
            None if replay.frames.is_empty() => {
                Some(Problem::new("the adapter sends no frames, so there are no replays"))
            }
            None => (!is_noisy && replay.outcome.trace != plain.trace).then(|| {
                Problem::new("the game plays differently while it is drawn, so each replay shows its own score")
            }),
        });
    }

    /// Plays one seed with every control pressed at random, and with none.
    fn check_input(&self, game: &mut dyn Game, checkup: &mut Checkup) {
        let Some(source) = self.external() else { return };
        let random = source.create_random_request();
        let [pressed, idle] = [random.player.clone(), Player::Person.into()]
            .map(|player| game.play(&Request { player, ..random.clone() }));
        checkup.input_arrives =
            (!self.reflection.is_noisy).then(|| pressed.fault.is_none() && pressed.trace != idle.trace);
        let has_active_player = self.players.values().any(|player| **player != Player::Steering(Steering::default()));
        if let Some(fault) = pressed.fault {
            checkup.problems.push(fault);
        } else if checkup.input_arrives == Some(false) && has_active_player {
            let problem = Problem::new("no key changes any field, hook or position, so players have no effect");
            checkup.warnings.push(problem.help("check `keys` under [sim], and that `menu` or `start` reaches play"));
        }
    }

    fn nothing_to_steer(&self) -> Option<Problem> {
        let has_urges = |player: &Player| matches!(player, Player::Steering(urges) if *urges != <_>::default());
        let (name, _) = self.players.iter().find(|(_, player)| has_urges(player))?;
        let has_avatar = self.reflection.steered.is_some()
            || self.course.is_some()
            || self.files.iter().any(|(_, text)| text.contains(".play_as("));
        (!has_avatar).then(|| {
            Problem::new(format!("the player `{name}` has nothing to control")).help(if self.external().is_some() {
                "set `avatar` under [sim]"
            } else {
                "give a kind `steer: #{ speed: 5 }`, or call `game.play_as(entity)`"
            })
        })
    }

    /// A warning for each setting of a pace or a sector that no script names.
    fn unread_dials(&self) -> Vec<Problem> {
        let (Some(course), Ok(manifest)) = (&self.course, self.files.get(super::MANIFEST)) else { return vec![] };
        let words = BTreeSet::from_iter(self.files.script_words());
        let of_paces = course.paces.values().flat_map(|pace| [&pace.movement, &pace.chaser, &pace.boss]);
        let names = BTreeSet::from_iter(of_paces.chain(course.sectors.values()).flat_map(|dials| dials.keys()));
        let warn = |name: &Name| {
            let at = manifest.to_ascii_lowercase().find(&format!("{name} =")).unwrap_or(0);
            let problem = Problem::new(format!("no script reads the setting `{name}`")).suggest(name, &words);
            problem.at(crate::Location::at_byte(super::MANIFEST, manifest, at))
        };
        names.into_iter().filter(|name| !words.contains(&***name)).map(warn).collect()
    }

    /// A warning for a declared hook whose name is in no script.
    fn unmentioned(&self, hook: &str) -> Option<Problem> {
        let scripts = || self.files.iter().filter(|(path, _)| path.ends_with(".rhai")).map(|(_, text)| text);
        let called = scripts().flat_map(|text| text.split("hook(\"").skip(1)).filter_map(|rest| rest.split('"').next());
        let manifest = self.files.get(super::MANIFEST).ok()?;
        let at = crate::Location::at_byte(
            super::MANIFEST,
            manifest,
            manifest.find(&format!("hooks.{hook}")).map_or(0, |at| at + "hooks.".len()),
        );
        let absent = !scripts().any(|text| text.contains(&format!("\"{hook}\"")));
        absent.then(|| Problem::new(format!("no script calls the hook `{hook}`")).suggest(hook, called).at(at))
    }
}
