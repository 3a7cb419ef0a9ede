//! Requests in words, each with a check that can be run.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use tinker_engine::game::{Input, Steppable};
use tinker_engine::mechanic::Mechanic;
use tinker_engine::playtest::stats;
use tinker_engine::project::{Experiment, Project};
use tinker_engine::propose::prompts::{Pointed, Wish};

/// How long a scene that is only watched goes on, and one that is played.
const WATCHED_SECS: f64 = 5.0;
const PLAYED_SECS: f64 = 15.0;

#[derive(Deserialize)]
pub struct Asked {
    /// `project/experiment`
    pub scene: String,
    pub ask: String,
    #[serde(default)]
    point: Vec<String>,
    watch: String,
    check: String,
    pub reference: String,
}

impl Asked {
    pub fn read_all(path: &Path) -> Vec<Self> {
        #[derive(Deserialize)]
        struct File {
            requests: Vec<Asked>,
        }
        toml::from_str::<File>(&std::fs::read_to_string(path).unwrap()).unwrap().requests
    }

    pub fn project(&self) -> Project {
        crate::bundled(self.scene.split_once('/').unwrap().0)
    }

    pub fn experiment<'a>(&self, project: &'a Project) -> &'a Experiment {
        project.experiment(self.scene.split_once('/').unwrap().1).unwrap()
    }

    pub fn wish(&self) -> Wish {
        let pointed = self.point.iter().map(|name| Pointed { object: Some(name.as_str().into()), at: [0.0; 2] });
        Wish::words(&self.ask, &Vec::from_iter(pointed)).unwrap()
    }

    /// It must pass the check, and change no kind of thing that the reference leaves alone.
    /// Where every hook is an event, it must also be on the reference's.
    pub fn is_met_by(&self, project: &Project, mechanic: &Mechanic) -> bool {
        let is_live = self.experiment(project).takes_requests();
        let subjects = |mechanic: &Mechanic| -> BTreeSet<String> {
            let subject = |target: &str| {
                let owner = target.trim_start_matches("game.").rsplit(' ').next().unwrap().split('.').next().unwrap();
                owner.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()).to_lowercase()
            };
            let touches = mechanic.touches().into_iter();
            touches
                .map(|touch| format!("{} {}", if is_live { "" } else { &touch.hook }, subject(&touch.target)))
                .collect()
        };
        subjects(mechanic).is_subset(&subjects(&crate::read(project, &self.reference)))
            && self.passes(project, mechanic)
    }

    pub fn passes(&self, project: &Project, mechanic: &Mechanic) -> bool {
        let (experiment, mut game) = (self.experiment(project), project.script().unwrap().open_script().unwrap());
        let mut watch = |mechanic: &Mechanic| {
            let mut request = experiment.protocol.requests(&Arc::new(mechanic.clone()), 0).next().unwrap();
            request.scenario.seconds = if experiment.takes_requests() { WATCHED_SECS } else { PLAYED_SECS };
            game.start(&request);
            let (stride, mut series) = ((0.1 / project.reflection.step_secs).round() as u32, vec![]);
            while game.step(Input::default()) {
                series.extend(game.ticks().is_multiple_of(stride).then(|| game.measure(&self.watch).ok()).flatten());
            }
            Some(series).filter(|series| !series.is_empty() && game.outcome().fault.is_none())
        };
        let Some((series, plain)) = watch(mechanic).zip(watch(&Mechanic::default())) else { return false };
        let moves = Vec::from_iter(series.windows(2).filter(|two| two[0] != two[1]).map(|two| two[1] > two[0]));
        let values = [
            ("first", series[0]),
            ("now", series[series.len() - 1]),
            ("low", series.iter().copied().fold(f64::INFINITY, f64::min)),
            ("high", series.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
            ("mean", stats::mean(&series)),
            ("turns", moves.windows(2).filter(|two| two[0] != two[1]).count() as f64),
            ("plain", plain[plain.len() - 1]),
            ("plain_mean", stats::mean(&plain)),
        ];
        let known: String = values.iter().map(|(name, value)| format!("let {name} = {value:.9}; ")).collect();
        game.measure(&format!("{known}{}", self.check)).unwrap() == 1.0
    }
}
