//! Scores mechanics against the plain game on common seeds, and remembers trials so as not to play them twice.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::roles::{RoleEvidence, RoleSample};
use super::{Control, Evidence, Health, HookRole, Interrupt, Objective, PlayerVariant, Pool, Protocol, Scorer, Trial};
use crate::Result;
use crate::game::{Button, Outcome, Request};
use crate::mechanic::{Mechanic, Name};

/// When it remembers more playouts than this, it forgets half. No bundled experiment's own budget comes near.
const MAX_REMEMBERED_PLAYOUTS: u64 = 40_000;

/// A resumed run plays the ones after these again, so that a long run does not fill the disk.
const MAX_JOURNALLED_PLAYOUTS: u64 = 200_000;

/// The roles of hooks are measured on a few of the seeds that the plain game was played on.
const SEEDS_PER_ROLE_SEED: usize = 8;
const MAX_ROLE_SEED_COUNT: usize = 8;

/// A mechanic to play, and the seeds of the trials.
#[derive(Clone, Debug)]
pub struct Job {
    pub mechanic: Arc<Mechanic>,
    pub seeds: Vec<u64>,
    pub variant: PlayerVariant,
}

impl Job {
    pub fn new(mechanic: impl Into<Arc<Mechanic>>, seeds: impl IntoIterator<Item = u64>) -> Self {
        Self { mechanic: mechanic.into(), seeds: seeds.into_iter().collect(), variant: PlayerVariant::Declared }
    }

    fn create_record_key(&self) -> String {
        match self.variant {
            PlayerVariant::Declared => self.mechanic.to_string(),
            variant => format!("{variant:?} {}", self.mechanic),
        }
    }
}

/// A trial that was played. With these, a resumed run retraces its steps without playing them again.
#[derive(Serialize, Deserialize)]
pub struct Played {
    /// A digest of the record's key.
    code: u64,
    seed: u64,
    trial: Arc<Trial>,
}

#[derive(Default)]
struct Journal {
    earlier: rustc_hash::FxHashMap<(u64, u64), Arc<Trial>>,
    unsaved: Vec<Played>,
}

struct Record {
    mechanic: Arc<Mechanic>,
    variant: PlayerVariant,
    trials: IndexMap<u64, Arc<Trial>, rustc_hash::FxBuildHasher>,
}

impl Record {
    fn new(Job { mechanic, variant, .. }: &Job) -> Self {
        Self { mechanic: mechanic.clone(), variant: *variant, trials: IndexMap::default() }
    }
}

pub struct Lab {
    pool: Arc<Pool>,
    pub protocol: Protocol,
    /// In the order of [`PlayerVariant::ALL`].
    variant_protocols: [Protocol; PlayerVariant::ALL.len()],
    /// Sets [`Scenario::ends_when_broken`](crate::game::Scenario::ends_when_broken) in what is played from now on.
    pub ends_broken_playouts: bool,
    scorer: Scorer,
    control: Control,
    /// By variant and code. The plain game's come first, in the order of [`PlayerVariant::ALL`].
    records: IndexMap<String, Record>,
    journal: Option<Journal>,
    remembered_playouts: u64,
    /// Playouts so far.
    pub playouts: u64,
    pub ticks: u64,
}

impl Lab {
    /// `buttons` are the game's.
    pub fn new(
        pool: Arc<Pool>,
        protocol: Protocol,
        buttons: &[Button],
        objective: &Objective,
        control: Control,
    ) -> Result<Self> {
        let plain_jobs = PlayerVariant::ALL.map(|variant| Job { variant, ..Job::new(Mechanic::default(), []) });
        let records = plain_jobs.iter().map(|job| (job.create_record_key(), Record::new(job))).collect();
        let (scorer, buttons) = (
            Scorer::new(objective, &protocol)?,
            Vec::<Name>::from_iter(buttons.iter().map(|button| button.name.clone())),
        );
        Ok(Self {
            pool,
            variant_protocols: PlayerVariant::ALL.map(|variant| protocol.create_variant(variant, &buttons)),
            ends_broken_playouts: false,
            protocol,
            scorer,
            control,
            records,
            journal: None,
            remembered_playouts: 0,
            playouts: 0,
            ticks: 0,
        })
    }

    pub fn scorer(&self) -> &Scorer {
        &self.scorer
    }

    pub(crate) fn set_objective(&mut self, objective: &Objective) -> Result<()> {
        self.scorer = Scorer::new(objective, &self.protocol)?;
        Ok(())
    }

    /// Notes each trial that is played from now on, and takes `earlier` ones in place of playing them.
    pub(crate) fn keep_journal(&mut self, earlier: Vec<Played>) {
        let earlier = earlier.into_iter().map(|played| ((played.code, played.seed), played.trial)).collect();
        self.journal = Some(Journal { earlier, unsaved: vec![] });
    }

    /// The trials played since the last call.
    pub(crate) fn take_journal(&mut self) -> Vec<Played> {
        self.journal.as_mut().map(|journal| std::mem::take(&mut journal.unsaved)).unwrap_or_default()
    }

    /// Everything played on any of `seeds`, scored by the present objective.
    pub(crate) fn all_evidence(&self, seeds: &std::ops::Range<u64>) -> Result<Vec<Evidence>> {
        let job = |record: &Record| {
            Job::new(record.mechanic.clone(), record.trials.keys().copied().filter(|seed| seeds.contains(seed)))
        };
        let records = self.records.values().enumerate().skip(1);
        let declared = records.filter(|(_, record)| record.variant == PlayerVariant::Declared);
        let jobs: Vec<_> = declared.map(|(index, record)| (index, job(record))).collect();
        jobs.into_iter().filter(|(_, job)| !job.seeds.is_empty()).map(|(at, job)| self.evidence(at, job)).collect()
    }

    /// Plays what has not been played, and scores each job. The plain game failing is an error, and a mechanic failing is not.
    pub(crate) fn evaluate(&mut self, jobs: Vec<Job>) -> Result<Vec<Evidence>, Interrupt> {
        self.evaluate_within(jobs, u64::MAX)
    }

    /// [`Self::evaluate`] for one job.
    pub(crate) fn evaluate_job(&mut self, job: Job) -> Result<Evidence, Interrupt> {
        Ok(self.evaluate(vec![job])?.remove(0))
    }

    /// `plain` is the plain game's evidence. A few of its seeds are played again, with unskilled players too.
    pub(crate) fn measure_hook_roles(
        &mut self,
        plain: &Evidence,
        hooks: &[Name],
        health: &Health,
    ) -> Result<IndexMap<Name, HookRole>, Interrupt> {
        let seeds = &plain.seeds[..(plain.seeds.len() / SEEDS_PER_ROLE_SEED).min(MAX_ROLE_SEED_COUNT)];
        if seeds.is_empty() || !self.protocol.players.iter().all(|(_, player)| player.is_reactive()) {
            return Ok(IndexMap::new());
        }
        let (idle_evidence, idle) = self.sample_variant(PlayerVariant::Idle, seeds)?;
        let (_, random) = self.sample_variant(PlayerVariant::Random, seeds)?;
        let skill_sign = (plain.signed_baseline - idle_evidence.signed_baseline).signum();
        let avatar_kind = health.profile.avatar_kind.as_ref();
        Ok(RoleEvidence { idle, random, plain, skill_sign, avatar_kind }.classify_hooks(hooks, &health.scope))
    }

    /// The plain game on `seeds` under `variant`, and the first declared player's playouts of the same lengths.
    fn sample_variant(&mut self, variant: PlayerVariant, seeds: &[u64]) -> Result<(Evidence, RoleSample), Interrupt> {
        let evidence = self.evaluate_job(Job { variant, ..Job::new(Mechanic::default(), seeds.iter().copied()) })?;
        let unskilled = Vec::from_iter(evidence.trials.iter().map(|trial| trial.0[0].clone()));
        // Most games grow busier with time, so rates are comparable only over the same length.
        let create_request = |(seed, outcome): (&u64, &Outcome)| {
            let mut request = self.protocol.request(&Arc::default(), &self.protocol.players[0].1, *seed);
            let unskilled_secs = outcome.metrics.get("seconds").unwrap_or(f64::INFINITY);
            request.scenario.seconds = request.scenario.seconds.min(unskilled_secs.max(1.0));
            request
        };
        let requests = Vec::from_iter(seeds.iter().zip(&unskilled).map(create_request));
        let skilled = self.pool.play(&requests, &self.control)?;
        self.playouts += skilled.len() as u64;
        self.ticks += skilled.iter().map(|outcome| u64::from(outcome.ticks)).sum::<u64>();
        Ok((evidence, RoleSample { unskilled, skilled }))
    }

    /// Like [`Self::evaluate`], but leaves out the jobs from the first that would take the total past `limit` playouts.
    pub(crate) fn evaluate_within(&mut self, jobs: Vec<Job>, limit: u64) -> Result<Vec<Evidence>, Interrupt> {
        self.control.proceed()?;
        if self.remembered_playouts > MAX_REMEMBERED_PLAYOUTS {
            self.forget();
        }
        let affordable = limit.saturating_sub(self.playouts) / self.protocol.playouts_per_trial();
        let mut missing = indexmap::IndexSet::<(usize, u64), rustc_hash::FxBuildHasher>::default();
        let mut taken = vec![];
        for job in jobs {
            let entry = self.records.entry(job.create_record_key());
            let (record, before) = (entry.index(), missing.len());
            entry.or_insert_with(|| Record::new(&job));
            let needed = [job.variant as usize, record]
                .into_iter()
                .flat_map(|record| job.seeds.iter().map(move |seed| (record, *seed)));
            missing.extend(needed.filter(|(record, seed)| !self.records[*record].trials.contains_key(seed)));
            if missing.len() as u64 > affordable {
                missing.truncate(before);
                break;
            }
            taken.push((record, job));
        }
        self.play(&missing.into_iter().collect::<Vec<_>>())?;
        taken.into_iter().map(|(record, job)| Ok(self.evidence(record, job)?)).collect()
    }

    /// `evidence` on more of `seeds`, while it gains and `needs_more` holds, up to `limit` playouts in all. `seeds` must
    /// begin with the evidence's own.
    pub(crate) fn extend_evidence(
        &mut self,
        mut evidence: Evidence,
        seeds: std::ops::Range<u64>,
        limit: u64,
        needs_more: fn(&Evidence) -> bool,
    ) -> Result<Evidence, Interrupt> {
        let is_bounded = self.scorer.compute_score_range().is_finite();
        while !is_bounded && evidence.fitness() > 0.0 && needs_more(&evidence) {
            let job = Job::new(evidence.mechanic.clone(), seeds.clone().take(2 * evidence.seeds.len()));
            match self.evaluate_within(vec![job], limit)?.pop() {
                Some(extended) if extended.seeds.len() > evidence.seeds.len() => evidence = extended,
                _ => break,
            }
        }
        Ok(evidence)
    }

    /// Keeps the plain game, and then the mechanics that were played most, the latest first.
    fn forget(&mut self) {
        let per_trial = self.protocol.playouts_per_trial();
        let mut order = Vec::from_iter(PlayerVariant::ALL.len()..self.records.len());
        order.sort_by_key(|at| std::cmp::Reverse((self.records[*at].trials.len(), *at)));
        let mut is_kept = vec![true; self.records.len()];
        self.remembered_playouts = 0;
        for at in order {
            let total = self.remembered_playouts + self.records[at].trials.len() as u64 * per_trial;
            is_kept[at] = total <= MAX_REMEMBERED_PLAYOUTS / 2 && total > self.remembered_playouts;
            self.remembered_playouts = if is_kept[at] { total } else { self.remembered_playouts };
        }
        let mut is_kept = is_kept.into_iter();
        self.records.retain(|_, _| is_kept.next() == Some(true));
    }

    fn play(&mut self, missing: &[(usize, u64)]) -> Result<(), Interrupt> {
        let code =
            |records: &IndexMap<String, Record>, at| records.get_index(at).map_or(0, |(code, _)| crate::digest(code));
        let earlier = |&(record, seed): &(usize, u64)| {
            self.journal.as_mut()?.earlier.remove(&(code(&self.records, record), seed))
        };
        let earlier: Vec<Option<Arc<Trial>>> = missing.iter().map(earlier).collect();
        let requests: Vec<_> = missing
            .iter()
            .zip(&earlier)
            .filter(|(_, earlier)| earlier.is_none())
            .flat_map(|((record, seed), _)| self.create_requests(&self.records[*record], *seed))
            .collect();
        let mut outcomes = self.pool.play(&requests, &self.control)?.into_iter();
        for (&(record, seed), earlier) in missing.iter().zip(earlier) {
            let trial = earlier.unwrap_or_else(|| {
                let trial =
                    Arc::new(Trial(outcomes.by_ref().take(self.protocol.playouts_per_trial() as usize).collect()));
                if let Some(journal) = self.journal.as_mut().filter(|_| self.playouts < MAX_JOURNALLED_PLAYOUTS) {
                    journal.unsaved.push(Played { code: code(&self.records, record), seed, trial: trial.clone() });
                }
                trial
            });
            if let Some(fault) = trial.fault().filter(|_| record == 0) {
                return Err(fault.clone().into());
            }
            self.playouts += trial.0.len() as u64;
            self.remembered_playouts += trial.0.len() as u64;
            self.ticks += trial.0.iter().map(|outcome| u64::from(outcome.ticks)).sum::<u64>();
            self.records[record].trials.insert(seed, trial);
        }
        Ok(())
    }

    fn create_requests(&self, record: &Record, seed: u64) -> impl Iterator<Item = Request> {
        let ends_when_broken = self.ends_broken_playouts && !record.mechanic.handlers.is_empty();
        let requests = self.variant_protocols[record.variant as usize].requests(&record.mechanic, seed);
        requests.map(move |mut request| {
            request.scenario.ends_when_broken = ends_when_broken;
            request
        })
    }

    fn evidence(&self, record: usize, job: Job) -> Result<Evidence> {
        let [trials, plain_trials] = [record, job.variant as usize]
            .map(|record| job.seeds.iter().map(|seed| self.records[record].trials[seed].clone()).collect::<Vec<_>>());
        Evidence::new(job, trials, plain_trials, &self.scorer)
    }
}
