//! Turns evidence into candidates.

use std::sync::Arc;

use super::{Assessment, Basis, Candidate, Group, Origin, Verdict};
use crate::game::{Profile, Request};
use crate::playtest::{Evidence, Flag, Health, Interrupt, Lab, Pool, ProbeBudget, Scorer, Status, stats};
use crate::project::{Experiment, Project};

/// How many plain playouts a profile is sampled from.
const PROFILE_SEED_COUNT: u64 = 3;

/// Samples the plain game, if it is a script game.
pub(crate) fn observe_profile(project: &Project, experiment: &Experiment, pool: &Pool) -> crate::Result<Arc<Profile>> {
    let create_request = |seed| experiment.protocol.requests(&Arc::default(), seed).next();
    let requests: Vec<Request> = (1..=PROFILE_SEED_COUNT).filter_map(create_request).collect();
    let profile = match project.external() {
        Some(_) => Profile::default(),
        None => pool.borrow(|game| game.observe_profile(&requests))?,
    };
    Ok(Profile { avatar_kind: project.reflection.steered.clone(), ..profile }.into())
}

pub(crate) struct Judge {
    pub health: Health,
    basis: Arc<Basis>,
}

impl Judge {
    pub fn new(project: &Project, experiment: &Experiment, profile: Arc<Profile>, scorer: &Scorer) -> Self {
        let health = Health::new(project.scope.clone(), profile, &experiment.protocol, scorer);
        Self { health, basis: Basis::of(experiment, &scorer.objective).into() }
    }

    /// Adds what other players show to the `candidate` that was made from `evidence`.
    pub fn probe_candidate(
        &self,
        candidate: &mut Candidate,
        evidence: &Evidence,
        lab: &mut Lab,
        budget: ProbeBudget,
    ) -> Result<(), Interrupt> {
        self.add_flags(candidate, evidence, self.health.run_probes(lab, evidence, budget)?);
        Ok(())
    }

    /// Adds `flags` to the `candidate` that was made from `evidence`, and puts it in the group that follows.
    pub fn add_flags(&self, candidate: &mut Candidate, evidence: &Evidence, flags: Vec<Flag>) {
        candidate.flags.extend(flags);
        if let Some(assessment) = &mut candidate.assessment {
            assessment.group = self.health.classify(evidence, &candidate.flags);
        }
    }

    /// A leader during search, with the score that search gave it.
    pub fn provisional(&self, evidence: &Evidence, scorer: &Scorer) -> Candidate {
        let mechanic = Arc::new(evidence.mechanic.simplified(&self.health.scope));
        self.candidate(&Evidence { mechanic, ..evidence.clone() }, scorer, None)
    }

    /// With `alpha`, the seeds are taken to be fresh, and the interval misses the true gain that often.
    pub fn candidate(&self, evidence: &Evidence, scorer: &Scorer, alpha: Option<f64>) -> Candidate {
        let mechanic = &evidence.mechanic;
        let interval = alpha.and_then(|alpha| evidence.estimate_interval(scorer, alpha));
        let (verdict, problem) = match (&evidence.status, interval) {
            (Status::Fault(problem), _) => (Verdict::Fault, Some(problem.clone())),
            (Status::Unscored(problem), _) => (Verdict::Unscored, Some(problem.clone())),
            (Status::Disallowed, _) => (Verdict::BreaksRequirement, None),
            (Status::Scored, Some([low, _])) if low > 0.0 => (Verdict::Confirmed, None),
            (Status::Scored, Some([_, high])) if high < 0.0 => (Verdict::Worse, None),
            (Status::Scored, Some(_)) => (Verdict::NoClearEffect, None),
            (Status::Scored, None) if alpha.is_some() && evidence.gains.len() > 1 => {
                let is_unproven = evidence.lacks_spread() && evidence.fitness() != 0.0;
                (if is_unproven { Verdict::Unproven } else { Verdict::NoClearEffect }, None)
            }
            (Status::Scored, None) => (Verdict::Unconfirmed, None),
        };
        let (code, scored) = (mechanic.to_string(), evidence.score.is_some());
        let (flags, gain) = (self.health.list_flags(evidence), scored.then(|| stats::mean(&evidence.gains)));
        Candidate {
            assessment: Some(Assessment {
                name: mechanic.create_name(&self.health.scope),
                group: if verdict == Verdict::Fault { Group::Broken } else { self.health.classify(evidence, &flags) },
                relative_gain: gain.zip(evidence.get_baseline_scale(scorer)).map(|(gain, scale)| gain / scale),
            }),
            id: Candidate::id_of(&code),
            summary: mechanic.describe(&self.health.scope),
            code,
            original: None,
            origin: Origin::Generated,
            note: None,
            statements: mechanic.statements(),
            size: mechanic.size(),
            touches: mechanic.touches().iter().map(ToString::to_string).collect(),
            score: evidence.score,
            gain,
            interval,
            targets: evidence.measure_targets(scorer),
            verdict,
            confirmed: verdict == Verdict::Confirmed,
            flags,
            contributions: vec![],
            seeds: evidence.seeds.clone(),
            problem,
            content: None,
            basis: self.basis.clone(),
            means: if scored { self.basis.means_of(&evidence.trials) } else { vec![] },
            plain_means: self.basis.means_of(&evidence.plain_trials),
        }
    }
}
