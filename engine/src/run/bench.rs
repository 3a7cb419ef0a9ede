//! Measures and replays single mechanics, outside any run.

use std::sync::Arc;

use super::finish::{ALPHA, contributions};
use super::plan::{STAGE_SEEDS, Seeds};
use crate::game::Replay;
use crate::mechanic::{Draft, Mechanic, Scope};
use crate::playtest::{Control, Evidence, Interrupt, Job, Lab, Pool, ProbeBudget, Take, Trial};
use crate::project::{Experiment, Project};
use crate::record::{Candidate, Judge, Origin, observe_profile};

/// The playouts of a quick look, and of a confirmation.
const QUICK_PLAYOUTS: u64 = 16;
const FULL_PLAYOUTS: u64 = 64;
/// The share of its gain that a mechanic keeps when a cap, a chance or a duration is first added.
const KEPT_GAIN_SHARE: f64 = 0.5;

/// Measures and replays single candidates, outside any run.
pub struct Bench<'a> {
    scope: &'a Scope,
    pool: Arc<Pool>,
    control: Control,
    lab: Lab,
    judge: Judge,
    /// For a gain that is the same on every seed.
    max_extra_playouts: u64,
}

/// One playout to watch.
#[derive(Clone, Debug)]
pub struct Showing {
    pub replay: Replay,
    /// Of the whole trial that the playout is part of. `None` if the objective has no meaning for one seed.
    pub score: Option<f64>,
}

impl<'a> Bench<'a> {
    pub fn new(
        project: &'a Project,
        experiment: &Experiment,
        pool: Arc<Pool>,
        control: Control,
    ) -> crate::Result<Self> {
        let lab = Lab::new(
            pool.clone(),
            experiment.protocol.clone(),
            &project.reflection.buttons,
            &experiment.objective,
            control.clone(),
        )?;
        let judge = Judge::new(project, experiment, observe_profile(project, experiment, &pool)?, lab.scorer());
        Ok(Self { scope: &project.scope, pool, control, judge, lab, max_extra_playouts: experiment.budget / 4 })
    }

    fn quick_job(&self, mechanic: Mechanic) -> Job {
        Job::new(mechanic, Seeds(0).previewing((QUICK_PLAYOUTS / self.lab.protocol.playouts_per_trial()).max(4)))
    }

    /// A first look, on a few seeds.
    pub fn preview(&mut self, mechanic: &Mechanic, origin: Origin) -> Result<Candidate, Interrupt> {
        let evidence = self.lab.evaluate_job(self.quick_job(mechanic.clone()))?;
        Ok(Candidate { origin, ..self.judge.candidate(&evidence, self.lab.scorer(), None) })
    }

    /// Confirms and explains one of `together` mechanics, on seeds that neither search nor previews use.
    pub fn confirm(&mut self, mechanic: &Mechanic, origin: Origin, together: usize) -> Result<Candidate, Interrupt> {
        let seeds = Seeds(0).checking((FULL_PLAYOUTS / self.lab.protocol.playouts_per_trial()).max(32));
        let evidence = self.lab.evaluate_job(Job::new(mechanic.clone(), seeds))?;
        let limit = self.lab.playouts + self.max_extra_playouts;
        let evidence =
            self.lab.extend_evidence(evidence, Seeds(0).checking(STAGE_SEEDS), limit, Evidence::lacks_spread)?;
        let mut candidate = self.judge.candidate(&evidence, self.lab.scorer(), Some(ALPHA / together.max(1) as f64));
        if candidate.confirmed {
            let budget = ProbeBudget {
                seeds: Seeds(0).checking(STAGE_SEEDS),
                trial_count: FULL_PLAYOUTS as usize,
                max_playout_count: u64::MAX,
                max_repeat_playout_count: u64::MAX,
            };
            self.judge.probe_candidate(&mut candidate, &evidence, &mut self.lab, budget)?;
        }
        let contributions = contributions(&mut self.lab, self.scope, &candidate, u64::MAX)?;
        Ok(Candidate { origin, contributions, ..candidate })
    }

    /// The first of `forms` that keeps most of the gain of `original`, or else the one that gains most.
    pub fn choose_form(&mut self, original: &Mechanic, forms: Vec<Draft>) -> Result<Option<Draft>, Interrupt> {
        let seeds = Seeds(0).previewing((2 * QUICK_PLAYOUTS / self.lab.protocol.playouts_per_trial()).max(8));
        let mut measure = |mechanic| -> Result<f64, Interrupt> {
            Ok(self.lab.evaluate_job(Job::new(mechanic, seeds.clone()))?.fitness())
        };
        let (original_gain, mut best) = (measure(original.clone())?, None);
        for form in forms {
            let gain = measure(form.playable())?;
            if original_gain > 0.0 && gain >= KEPT_GAIN_SHARE * original_gain {
                return Ok(Some(form));
            } else if best.as_ref().is_none_or(|(best_gain, _)| gain > *best_gain) {
                best = Some((gain, form));
            }
        }
        Ok(best.map(|(_, form)| form))
    }

    /// The preview's score alone. Nothing for a mechanic that has a fault.
    pub fn score(&mut self, mechanic: Mechanic) -> Result<Option<f64>, Interrupt> {
        Ok(self.lab.evaluate_job(self.quick_job(mechanic))?.score)
    }

    /// Replays one of the playouts of a trial, keeping one frame in `stride` ticks.
    pub fn show(&self, take: &Take, seed: u64, playout: usize, stride: u32) -> Result<Showing, Interrupt> {
        self.control.proceed()?;
        let mut requests = self.lab.protocol.requests_of(take, seed);
        let playout = playout.min(requests.len() - 1);
        let shown = requests.remove(playout);
        let replay = self.pool.borrow(|game| game.replay(&shown, stride))?;
        let mut trial = Trial(self.pool.play(&requests, &self.control)?);
        trial.0.insert(playout, replay.outcome.clone());
        let scorer = self.lab.scorer();
        let score = scorer.score(&trial).ok().filter(|_| trial.fault().is_none() && scorer.is_mean_of_trials());
        Ok(Showing { score, replay })
    }
}
