//! A play with behaviours in it, kept so that it can be played again with no model.

use serde::{Deserialize, Serialize};

use crate::game::{Change, Flashtest, Input, Player, Request, Scenario};
use crate::mechanic::Mechanic;
use crate::project::{Experiment, Project};
use crate::store::Store;
use crate::{Problem, Result};

/// A session's inputs and behaviours, from which it plays again with no model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    fingerprint: u64,
    seed: u64,
    seconds: f64,
    inputs: Flashtest,
    /// The tick of each use of a behaviour, its id and its code.
    uses: Vec<(u32, u32, String)>,
}

impl Recording {
    pub(super) fn new(
        project: &Project,
        experiment: &Experiment,
        seed: u64,
        inputs: &[Input],
        uses: Vec<(u32, u32, String)>,
    ) -> Self {
        let game = &project.reflection;
        let test = Flashtest::recorded(inputs, &game.buttons, game.step_secs, seed);
        let seconds = inputs.len() as f64 * game.step_secs;
        Self {
            fingerprint: experiment.fingerprint,
            seed,
            seconds,
            inputs: Flashtest { jitter_secs: 0.0, ..test },
            uses,
        }
    }

    fn name(experiment: &Experiment) -> String {
        format!("last play of {}", experiment.name)
    }

    /// In place of the one before.
    pub fn keep(&self, store: &Store, experiment: &Experiment) -> Result<()> {
        store.keep_draft(&Self::name(experiment), self)
    }

    /// The last one that was kept, as an ordinary playout.
    pub fn last(store: &Store, project: &Project, experiment: &Experiment) -> Result<Request> {
        let kept: Option<Self> = store.draft(&Self::name(experiment))?;
        let kept = kept.ok_or_else(|| Problem::new("no play has been kept yet").help("press Play first"))?;
        if kept.fingerprint != experiment.fingerprint {
            return Err(Problem::new("the game has changed since the last play, so it would not go the same way"));
        }
        let mut request =
            experiment.protocol.request(&<_>::default(), &Player::Flashtest(kept.inputs).into(), kept.seed);
        request.scenario = Scenario { seconds: kept.seconds, ..request.scenario };
        for (tick, id, code) in kept.uses {
            let mechanic = Mechanic::read("a behaviour", &code, &project.scope)?.into();
            request.changes.push((tick, Change { id, mechanic }));
        }
        Ok(request)
    }
}
