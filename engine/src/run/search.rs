//! One run, from its first playout to its confirmed results.

use std::ops::Range;
use std::sync::Arc;

use super::finish::{Finisher, MAX_FINALISTS, is_on_target};
use super::plan::{Plan, Seeds};
use super::scribe::Scribe;
use crate::game::{Metrics, Player, Profile};
use crate::mechanic::{Mechanic, Name};
use crate::playtest::{Evidence, Interrupt, Job, Lab, PlayerVariant, Status, Strength, stats};
use crate::project::{Experiment, Project};
use crate::propose::{Brief, CompositionRequest, Proposer, TasteModel};
use crate::record::{Action, Candidate, Group, Judge, Origin, Point, Settings, Stage};

/// A run with fewer healthy mechanics on target than this says why.
const EXPECTED_IDEA_COUNT: usize = 10;
/// A batch that was all played before costs nothing. After this many in a row, the search has run dry.
const MAX_IDLE_BATCHES: u32 = 50;
/// After this many mechanics, a run stores only its leaders, so that a long one takes no more room as it goes.
const MAX_STORED: u64 = 20_000;
const LEADERS_SHOWN: usize = 30;
const POINTS_PLOTTED: u64 = 150;

pub(super) struct Search<'a, 'b> {
    project: &'a Project,
    experiment: &'a Experiment,
    lab: &'a mut Lab,
    scribe: &'a mut Scribe<'b>,
    settings: &'a Settings,
    judge: Judge,
    proposer: Box<dyn Proposer>,
    plan: Plan,
    seeds: Seeds,
    search_seeds: Range<u64>,
    /// The ideas confirmed while search was still going.
    confirmed: Vec<Candidate>,
    taste: TasteModel,
    /// Digests of the code of everything tried.
    seen: rustc_hash::FxHashSet<u64>,
    /// The gains of the mechanics first tried since the last point was plotted.
    recent: Vec<f64>,
}

/// What [`create_proposer`] works from.
struct ProposerInputs<'a> {
    project: &'a Project,
    experiment: &'a Experiment,
    settings: &'a Settings,
    plan: &'a Plan,
    judge: &'a Judge,
    seeds: Range<u64>,
}

/// Plays the plain game, to learn which hooks it calls, and reports its score.
fn create_proposer(inputs: ProposerInputs, lab: &mut Lab, scribe: &mut Scribe) -> Result<Box<dyn Proposer>, Interrupt> {
    let ProposerInputs { project, experiment, settings, plan, judge, seeds } = inputs;
    let plain = lab.evaluate_job(Job::new(Mechanic::default(), seeds.clone()))?;
    (scribe.report.baseline, scribe.report.baseline_targets) = (plain.score, plain.measure_targets(lab.scorer()));
    let fires =
        |hook: &&Name| plain.compare(|outcome| outcome.metrics.get(&Metrics::fired(hook)).unwrap_or(0.0))[0] > 0.0;
    let live_hooks: Vec<_> = experiment.hooks.iter().filter(fires).cloned().collect();
    experiment.check_searchable(&project.scope, &live_hooks)?;
    let start = settings.start.clone().or(experiment.start.clone());
    let mut request = None;
    if let Some(shares) = plan.strength.and_then(Strength::get_band) {
        let parent_jobs = start.iter().map(|start| Job::new(start.clone(), seeds.clone())).collect();
        let is_scripted = |player: &Player| matches!(player, Player::Flashtest(_) | Player::Planner(_));
        request = Some(CompositionRequest {
            roles: lab.measure_hook_roles(&plain, &live_hooks, &judge.health)?,
            health: judge.health.clone(),
            parent: lab.evaluate(parent_jobs)?.pop(),
            shares,
            scale: plain.get_baseline_scale(lab.scorer()),
            is_scripted: experiment.protocol.players.iter().any(|(_, player)| is_scripted(player)),
            finishing_trial_count: plan.finishing / plan.per_trial,
            plain,
            keeps_parent_strength: settings.strength.is_none(),
            is_taming: settings.is_taming,
            max_secs: experiment.protocol.scenario.seconds,
        });
    }
    let spent_playouts = if request.is_some() { lab.playouts } else { 0 };
    let brief = Brief {
        scope: project.scope.clone(),
        hooks: experiment.hooks.clone(),
        live_hooks,
        seed: settings.seed,
        seeds,
        trials: plan.open_ended.then_some(plan.search().saturating_sub(spent_playouts) / plan.per_trial),
        evolution: experiment.evolution,
        start,
    };
    Ok(scribe.report.method.proposer(brief, request))
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(
        project: &'a Project,
        experiment: &'a Experiment,
        settings: &'a Settings,
        plan: Plan,
        profile: Arc<Profile>,
        lab: &'a mut Lab,
        scribe: &'a mut Scribe<'b>,
    ) -> Result<Self, Interrupt> {
        let (seeds, judge) = (Seeds(settings.seed), Judge::new(project, experiment, profile, lab.scorer()));
        let search_seeds = seeds.search(plan.count_search_seeds());
        let inputs =
            ProposerInputs { project, experiment, settings, plan: &plan, judge: &judge, seeds: search_seeds.clone() };
        let (proposer, (confirmed, taste, seen, recent)) = (create_proposer(inputs, lab, scribe)?, <_>::default());
        Ok(Self {
            project,
            experiment,
            lab,
            scribe,
            settings,
            judge,
            proposer,
            plan,
            seeds,
            search_seeds,
            confirmed,
            taste,
            seen,
            recent,
        })
    }

    pub fn run(mut self) -> Result<(), Interrupt> {
        self.explore()?;
        let (scope, start) = (&self.project.scope, self.settings.start.as_ref().or(self.experiment.start.as_ref()));
        let early = self.confirmed.iter().filter_map(|candidate| candidate.mechanic(scope).ok());
        let early = early.filter(|mechanic| !self.taste.excludes(mechanic, scope)).map(Arc::new).collect();
        let leaders = self.leaders(MAX_FINALISTS);
        let anchors = start.map(|start| &**start).into_iter().chain(self.taste.list_liked()).map(Mechanic::touches);
        let anchors = anchors.filter(|touches| !touches.is_empty()).collect();
        let tamed = start.filter(|_| self.settings.is_taming).map(|start| (Origin::Generated, start.clone()));
        let limit = self.plan.budget.min(self.lab.playouts + 2 * self.plan.finishing);
        let Self { project, lab, scribe, settings, judge, proposer, plan, seeds, .. } = self;
        let finisher = Finisher {
            project,
            lab,
            judge: &judge,
            proposer: &*proposer,
            is_grouped: plan.is_grouped,
            seeds,
            anchors,
            limit,
        };
        let finished = finisher.last_round(leaders, early, tamed, &mut |stage, lab| {
            scribe.report.stage = stage;
            scribe.save_if_due(lab)
        })?;
        let is_expected = |candidate: &&Candidate| {
            candidate.confirmed
                && candidate.get_group() == Group::Mechanic
                && is_on_target(candidate, &*proposer, scope)
        };
        if finished.candidates.iter().filter(is_expected).count()
            < if settings.is_taming { 1 } else { EXPECTED_IDEA_COUNT }
        {
            scribe.report.reason = proposer.explain_shortfall();
        }
        scribe.show(finished.candidates);
        finished.comparisons.iter().for_each(|comparison| {
            // A file that search also found keeps the run's own evidence.
            let found = scribe.report.candidates.iter().find(|found| found.id == comparison.id).cloned();
            scribe.note(Candidate { origin: comparison.origin.clone(), ..found.unwrap_or_else(|| comparison.clone()) });
        });
        scribe.report.comparisons = finished.comparisons;
        if let Some(baseline) = finished.baseline {
            (scribe.report.baseline, scribe.report.baseline_targets) = (baseline.score, baseline.targets);
        }
        scribe.report.stage = Stage::Done;
        Ok(())
    }

    /// Whether the enabled mechanics alone would end a playout early. That would then say nothing about a candidate.
    fn is_plain_game_cut_short(&mut self) -> Result<bool, Interrupt> {
        let plain = self.lab.evaluate_job(Job::new(Mechanic::default(), self.search_seeds.clone()))?;
        // A flood can be over by the end of a playout, so its rate is not considered.
        Ok(plain.compare(|outcome| (outcome.signs.has_runaway_growth() || outcome.signs.is_flood(0.0)).into())[0] > 0.0)
    }

    fn explore(&mut self) -> Result<(), Interrupt> {
        let ends_broken_playouts = self.plan.strength.is_some() && !self.is_plain_game_cut_short()?;
        let (early_playouts, mut early_round_count) = self.plan.schedule_early_rounds();
        let mut early_codes = vec![];
        let (mut limit, mut idle, mut next_point) = (self.plan.search(), 0, 0);
        for batch in 0.. {
            let mut has_acted = false;
            while let Some(action) = self.scribe.next_action(batch)? {
                self.apply(action)?;
                has_acted = true;
            }
            if has_acted {
                self.proposer.advise(&self.taste);
            }
            let (jobs, before) = (self.proposer.ask(), self.lab.playouts);
            let asked = jobs.len();
            self.lab.ends_broken_playouts = ends_broken_playouts;
            let results = self.lab.evaluate_within(jobs, limit)?;
            self.lab.ends_broken_playouts = false;
            idle = if self.lab.playouts == before { idle + 1 } else { 0 };
            let last = results.len() < asked || asked == 0 || idle == MAX_IDLE_BATCHES;
            for evidence in results.iter().filter(|evidence| evidence.variant == PlayerVariant::Declared) {
                self.count(evidence);
            }
            self.proposer.tell(results);
            let is_due = self.lab.playouts >= early_playouts && early_codes.len() < early_round_count;
            if is_due && self.proposer.count_settled_leaders() > early_codes.len() {
                limit += self.confirm_early(&mut early_codes)?;
                if !self.confirmed.is_empty() {
                    early_round_count = 0;
                }
                self.show();
                self.scribe.save(self.lab)?;
            } else if last || self.lab.playouts >= next_point {
                // A long run still shows its leaders often at first.
                let stride = (self.plan.search() / POINTS_PLOTTED).min(self.lab.playouts.max(5_000) / 25);
                next_point = self.lab.playouts + stride;
                self.show();
            }
            self.scribe.save_if_due(self.lab)?;
            if last {
                break;
            }
        }
        Ok(())
    }

    fn apply(&mut self, action: Action) -> Result<(), Interrupt> {
        match action {
            // Code that the scope no longer allows cannot be bred from, and will not be proposed.
            Action::Advice(code, taste) => {
                if let Ok(mechanic) = Mechanic::read("advice", &code, &self.project.scope) {
                    self.taste.set_taste(&mechanic, taste, &self.project.scope);
                    self.scribe.report.advice = self.taste.count_rated();
                }
            }
            Action::Gain(code, relative_gain) => self.taste.set_relative_gain(&code, relative_gain),
            Action::Objective(objective) if objective.describe() == self.scribe.report.objective => {}
            Action::Objective(objective) => {
                self.lab.set_objective(&objective)?;
                let Self { project, experiment, settings, .. } = *self;
                self.judge = Judge::new(project, experiment, self.judge.health.profile.clone(), self.lab.scorer());
                let (plan, judge, seeds) = (&self.plan, &self.judge, self.search_seeds.clone());
                let proposer = create_proposer(
                    ProposerInputs { project, experiment, settings, plan, judge, seeds },
                    self.lab,
                    self.scribe,
                )?;
                let report = &mut self.scribe.report;
                (report.objective, report.direction) = (objective.describe(), objective.direction());
                (report.is_distance, report.history) = (objective.is_distance(), vec![]);
                (self.confirmed, self.recent) = (vec![], vec![]);
                match self.plan.strength {
                    Some(_) => self.proposer = proposer,
                    None => self.proposer.reconsider(self.lab.all_evidence(&self.search_seeds)?),
                }
            }
        }
        Ok(())
    }

    fn leaders(&self, most: usize) -> Vec<Evidence> {
        let mut leaders = self.proposer.leaders(most);
        leaders.retain(|evidence| !self.taste.excludes(&evidence.mechanic, &self.project.scope));
        leaders
    }

    /// Tries leaders that are not in `tried_codes`, and adds one entry to that. Returns the playouts that it spent, which
    /// come out of finishing's share.
    fn confirm_early(&mut self, tried_codes: &mut Vec<String>) -> Result<u64, Interrupt> {
        let before = self.lab.playouts;
        let mut leaders = self.leaders(3 + tried_codes.len());
        leaders.retain(|leader| !tried_codes.contains(&leader.mechanic.to_string()));
        leaders.truncate(if self.proposer.is_composing() { 1 } else { 3 });
        tried_codes.push(leaders.first().map(|leader| leader.mechanic.to_string()).unwrap_or_default());
        let share = if self.proposer.is_composing() { 4 } else { 6 };
        let limit = before + (self.plan.finishing / share).min(250 * self.plan.per_trial);
        let (project, judge, proposer, seeds) = (self.project, &self.judge, &*self.proposer, self.seeds);
        let is_grouped = self.plan.is_grouped;
        self.confirmed =
            Finisher { project, lab: self.lab, judge, proposer, is_grouped, seeds, anchors: vec![], limit }
                .early_round(leaders)?;
        Ok(self.lab.playouts - before)
    }

    fn count(&mut self, evidence: &Evidence) {
        let is_stored = !evidence.is_inert() && self.scribe.report.tried < MAX_STORED;
        let candidate = is_stored.then(|| self.judge.candidate(evidence, self.lab.scorer(), None));
        candidate.into_iter().for_each(|candidate| self.scribe.note(candidate));
        if !self.seen.insert(crate::digest(&evidence.mechanic.to_string())) {
            return;
        }
        let report = &mut self.scribe.report;
        report.tried += 1;
        report.disallowed += u64::from(evidence.status == Status::Disallowed);
        match &evidence.status {
            Status::Fault(problem) => {
                report.faults += 1;
                report.first_fault.get_or_insert_with(|| problem.clone());
            }
            Status::Unscored(problem) => {
                report.unscored += 1;
                report.objective_problem.get_or_insert_with(|| problem.clone());
            }
            Status::Scored | Status::Disallowed => self.recent.push(stats::mean(&evidence.gains)),
        }
    }

    /// Reports the leaders as they stand, after any that are already confirmed.
    fn show(&mut self) {
        let leaders = self.leaders(LEADERS_SHOWN);
        let provisional: Vec<Candidate> =
            leaders.iter().map(|evidence| self.judge.provisional(evidence, self.lab.scorer())).collect();
        let report = &mut self.scribe.report;
        let (plain, sign) = (report.baseline.unwrap_or_default(), report.direction.sign());
        if !self.recent.is_empty() {
            let is_shown = |best: &&Candidate| {
                best.gain > Some(0.0) && !(self.plan.is_grouped && best.get_group() == Group::Broken)
            };
            let best = provisional.first().filter(is_shown);
            report.history.push(Point {
                playouts: self.lab.playouts,
                best: plain + best.and_then(|best| best.gain).unwrap_or(0.0) * sign,
                leader: best.map(|best| best.id.clone()),
                median: plain + stats::median(&std::mem::take(&mut self.recent)) * sign,
                plain,
            });
        }
        let is_composing = self.proposer.is_composing();
        let is_same_idea =
            |a: &Candidate, b: &Candidate| if is_composing { a.id == b.id } else { a.touches == b.touches };
        let fresh = provisional
            .into_iter()
            .filter(|leader| self.confirmed.iter().all(|confirmed| !is_same_idea(confirmed, leader)));
        self.scribe.show(self.confirmed.iter().cloned().chain(fresh).collect());
    }
}
