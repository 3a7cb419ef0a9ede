//! The default search: finds effects that move the objective, gives them triggers, durations and costs, and fits
//! their numbers to the strength that was asked for.

mod appeal;
mod baseline;
mod composition;
mod design;
mod effect;
mod fit;
mod library;
mod parent;
mod proposals;
mod ranking;
mod results;
mod screen;
mod triggers;
mod writes;

use std::rc::Rc;

use indexmap::IndexMap;

pub(crate) use composition::CompositionRequest;

use super::archive::Archive;
use super::{Brief, Proposer, TasteModel};
use crate::mechanic::Mechanic;
use crate::playtest::{Evidence, Flag, Job};
use composition::{Composition, Relation};
use effect::{Effect, Persistence};
use fit::{Fit, FitState};
use proposals::ProposalPool;
use screen::{Finding, Screen};

/// Screening has the search to itself for this share of the trials, if it has that much to try.
const SCREENING_SHARE: f64 = 0.34;
const MAX_RUNNING_SCREEN_COUNT: usize = 10;
const MAX_RUNNING_FIT_COUNT: usize = 6;
/// Search ends once this many mechanics are on target, which leaves some to spare for the first ten.
const MECHANIC_QUOTA: usize = 18;
/// A budget that can confirm [`MIN_QUOTA`] mechanics looks for this many, though it may not confirm them all.
const LIST_QUOTA: usize = 11;
/// What a mechanic on target costs for each of its seeds, with the levels and the fits that fail.
const TRIALS_PER_FITTED_SEED: usize = 3;
const TAMED_QUOTA: usize = 6;
/// A small budget lowers a quota to what it can confirm, but not below this.
const MIN_QUOTA: usize = 5;
/// How many screens run at once until the first mechanic has been fitted.
const FIRST_SCREEN_COUNT: usize = 4;
/// How many tweaks are fitted, and how many broken candidates are shown.
const SIDE_QUOTA: usize = 2;
/// With fewer search seeds than this, other players are tried only at the end.
const MIN_PROBING_SEED_COUNT: usize = 40;

/// Who asked for a job.
enum Requester {
    Screen(usize),
    /// One of the jobs that try a screened effect with other players.
    Probe(usize),
    Fit(usize),
}

pub(super) struct Composer {
    brief: Brief,
    composition: Composition,
    /// The most promising first.
    screens: Vec<Screen>,
    pool: ProposalPool,
    fits: Vec<Fit>,
    /// The screens that have just found a gain, and are yet to be tried with other players.
    unprobed_indices: Vec<usize>,
    /// For each job of the last batch.
    requesters: Vec<Requester>,
    trial_count: usize,
    /// Takes over where no composed mechanic gains.
    fallback: Option<Archive>,
}

/// One screen for each key, taking turns between fields so that a short search misses none of them.
fn create_screens(effects: Vec<Effect>) -> Vec<Screen> {
    let mut siblings = IndexMap::<String, Vec<Rc<Effect>>>::new();
    for effect in effects {
        siblings.entry(effect.screen_key.clone()).or_default().push(effect.into());
    }
    let mut screens: Vec<Screen> = siblings.into_values().map(Screen::new).collect();
    screens.sort_by(|a, b| b.get_prior().total_cmp(&a.get_prior()));
    let mut counts = IndexMap::<String, f64>::new();
    let compute_priority = |screen: Screen| {
        let count = counts.entry(screen.effects[0].path.clone()).or_default();
        *count += 1.0;
        (screen.get_prior() - 0.3 * *count, screen)
    };
    let mut screens: Vec<(f64, Screen)> = screens.into_iter().map(compute_priority).collect();
    screens.sort_by(|a, b| b.0.total_cmp(&a.0));
    screens.into_iter().map(|(_, screen)| screen).collect()
}

impl Composer {
    pub fn new(brief: Brief, request: CompositionRequest) -> Self {
        let composition = Composition::new(&brief, request);
        let mut effects = library::list_effects(&brief.scope, &composition.baseline);
        if let Some(parent) = brief.start.as_ref().filter(|_| !matches!(composition.relation, Relation::Extended(_))) {
            let paths = Vec::from_iter(parent.list_side_effects(&brief.scope).iter().map(|effect| effect.get_path()));
            let is_locked = parent.lines().iter().any(|line| line.locked);
            for effect in effects.iter_mut().filter(|effect| paths.contains(&effect.path)) {
                effect.prior = 1.5 + f64::from(parent.handlers.iter().any(|handler| handler.hook == effect.hook));
            }
            if matches!(composition.relation, Relation::Tamed) {
                effects.retain(|effect| !is_locked && paths.contains(&effect.path));
            }
            effects.extend(parent::create_parent_effect(parent, &composition.health, &composition.baseline));
        }
        let (fits, unprobed_indices, requesters, trial_count, fallback) = <_>::default();
        let (screens, pool) = (create_screens(effects), ProposalPool::new(brief.random()));
        Self { brief, composition, screens, pool, fits, unprobed_indices, requesters, trial_count, fallback }
    }

    fn count_trials_left(&self) -> usize {
        (self.brief.trials.unwrap_or(u64::MAX) as usize).saturating_sub(self.trial_count)
    }

    fn count_screens(&self, finding: Finding) -> usize {
        self.screens.iter().filter(|screen| screen.finding == finding).count()
    }

    fn count_fits(&self, state: FitState, is_tweak: bool) -> usize {
        self.fits.iter().filter(|fit| fit.state == state && is_tweak_fit(fit) == is_tweak).count()
    }

    /// Until then, one design at a time is fitted ahead of the screening.
    fn awaits_first_idea(&self) -> bool {
        self.count_fits(FitState::OnTarget, false) == 0
            && self.fits.iter().filter(|fit| fit.state != FitState::Running).count() < 3
    }

    fn start_screens(&mut self) {
        let mut running_count = self.count_screens(Finding::Running);
        let max_count = if self.awaits_first_idea() { FIRST_SCREEN_COUNT } else { MAX_RUNNING_SCREEN_COUNT };
        for screen in self.screens.iter_mut().filter(|screen| screen.finding == Finding::Waiting) {
            if running_count >= max_count {
                break;
            }
            match self.pool.create_probe(screen, &self.composition) {
                Some(design) => {
                    screen.start(design, &self.composition);
                    running_count += 1;
                }
                None => screen.finding = Finding::Nothing,
            }
        }
    }

    /// How many mechanics on target end the search.
    fn choose_quota(&self) -> usize {
        if matches!(self.composition.relation, Relation::Tamed) {
            return self.composition.count_affordable_finalists(self.count_trials_left()).clamp(MIN_QUOTA, TAMED_QUOTA);
        }
        let can_fill_list = self.composition.count_affordable_finalists(0) >= MIN_QUOTA;
        let min_quota = if can_fill_list { LIST_QUOTA } else { MIN_QUOTA };
        self.composition.count_affordable_finalists(self.count_trials_left()).clamp(min_quota, MECHANIC_QUOTA)
    }

    /// Fewer than all of the search seeds, where fits of that size would use up the trials before the list is full.
    fn choose_fit_seed_count(&self) -> usize {
        let missing_count =
            self.choose_quota().min(LIST_QUOTA).saturating_sub(self.count_fits(FitState::OnTarget, false));
        let affordable_count = self.count_trials_left() / (TRIALS_PER_FITTED_SEED * missing_count.max(1));
        affordable_count.clamp(self.composition.seed_count.div_ceil(2), self.composition.seed_count)
    }

    /// Up to `max_running_count` at once. Returns whether more mechanics are needed than there are designs for.
    fn start_fits(&mut self, max_running_count: usize) -> bool {
        let quota = self.choose_quota();
        while self.fits.iter().filter(|fit| fit.state == FitState::Running).count() < max_running_count {
            let needs_mechanics =
                self.count_fits(FitState::OnTarget, false) + self.count_fits(FitState::Running, false) < quota;
            let needs_tweaks =
                quota > MIN_QUOTA && self.fits.iter().filter(|fit| is_tweak_fit(fit)).count() < SIDE_QUOTA;
            // Tweaks get only the trials that mechanics have no use for.
            let is_screened = self.count_screens(Finding::Running) + self.count_screens(Finding::Waiting) == 0;
            let mut take_best = |is_tweak| self.pool.take_best(&self.fits, &self.composition, is_tweak);
            let mut proposal = if needs_mechanics { take_best(false) } else { None };
            if proposal.is_none() && needs_tweaks && (is_screened || !needs_mechanics) {
                proposal = take_best(true);
            }
            match proposal {
                Some(proposal) => self.fits.push(Fit::new(proposal, self.choose_fit_seed_count(), &self.composition)),
                None => return needs_mechanics,
            }
        }
        false
    }

    fn create_jobs(&mut self) -> Vec<Job> {
        let (mut jobs, composition, is_urgent) = (vec![], &self.composition, self.awaits_first_idea());
        let mut add_job = |requester, (job, new_trial_count): (Job, usize)| {
            self.requesters.push(requester);
            self.trial_count += new_trial_count;
            jobs.push(job);
        };
        for (index, fit) in self.fits.iter_mut().enumerate() {
            if let Some(job) = fit.create_job(composition) {
                add_job(Requester::Fit(index), job);
            }
        }
        if is_urgent && self.fits.iter().any(|fit| fit.state == FitState::Running) {
            return jobs;
        }
        for index in self.unprobed_indices.drain(..) {
            let Some(evidence) = &self.screens[index].evidence else { continue };
            for job in
                composition.health.create_probe_jobs(evidence, composition.get_seeds(), composition.seed_count / 4)
            {
                let seed_count = job.seeds.len();
                add_job(Requester::Probe(index), (job, seed_count));
            }
        }
        for (index, screen) in self.screens.iter_mut().enumerate() {
            if let Some(job) = screen.create_job(composition) {
                add_job(Requester::Screen(index), job);
            }
        }
        jobs
    }

    /// Whether an effect that was found earlier gave the very same playouts.
    fn plays_like_another(&self, index: usize) -> bool {
        let Some(own) = &self.screens[index].evidence else { return false };
        let others = self
            .screens
            .iter()
            .enumerate()
            .filter(|(other, screen)| *other != index && screen.finding == Finding::Helps);
        others.filter_map(|(_, screen)| screen.evidence.as_ref()).any(|other| plays_alike(own, other))
    }

    fn accept_screening(&mut self, index: usize, evidence: Evidence) {
        self.screens[index].accept_evidence(evidence, &self.composition);
        match self.screens[index].finding {
            Finding::Helps if self.plays_like_another(index) => self.screens[index].finding = Finding::Nothing,
            Finding::Helps => {
                self.pool.add_designs(index, &self.screens[index], &self.composition);
                if self.composition.seed_count >= MIN_PROBING_SEED_COUNT {
                    self.unprobed_indices.push(index);
                }
            }
            Finding::Hinders => self.pool.add_costs(&self.screens[index], &self.composition),
            Finding::Waiting | Finding::Running | Finding::Nothing => {}
        }
    }
}

/// On the seeds that both have.
fn plays_alike(first: &Evidence, second: &Evidence) -> bool {
    first.trials.iter().zip(&second.trials).all(|(a, b)| a.went_like(b))
}

fn is_tweak_fit(fit: &Fit) -> bool {
    fit.proposal.design.effect.persistence == Persistence::Constant
}

impl Proposer for Composer {
    fn ask(&mut self) -> Vec<Job> {
        if let Some(fallback) = &mut self.fallback {
            return fallback.ask();
        }
        self.requesters.clear();
        loop {
            let is_early =
                (self.trial_count as f64) < SCREENING_SHARE * (self.trial_count + self.count_trials_left()) as f64;
            if is_early {
                self.start_screens();
            }

            let max_running_count = match self.count_screens(Finding::Running) {
                0 => (self.count_trials_left() / (2 * self.composition.seed_count)).clamp(1, MAX_RUNNING_FIT_COUNT),
                _ => usize::from(self.awaits_first_idea()),
            };
            let fit_count = self.fits.len();
            let lacks_designs = self.start_fits(max_running_count);
            if lacks_designs {
                self.start_screens();
            }
            let jobs = self.create_jobs();
            let may_go_on = self.fits.len() > fit_count || lacks_designs && self.count_screens(Finding::Waiting) > 0;
            if !jobs.is_empty() {
                return jobs;
            } else if !may_go_on {
                break;
            }
        }
        if self.fits.iter().any(|fit| fit.state != FitState::Failed)
            || matches!(self.composition.relation, Relation::Tamed)
        {
            return vec![];
        }
        let mut archive = Archive::new(Brief { trials: Some(self.count_trials_left() as u64), ..self.brief.clone() });
        archive.advise(&self.composition.taste);
        self.fallback.insert(archive).ask()
    }

    fn tell(&mut self, results: Vec<Evidence>) {
        if let Some(fallback) = &mut self.fallback {
            return fallback.tell(results);
        }
        let mut probes = IndexMap::<usize, Vec<Evidence>>::new();
        for (requester, evidence) in std::mem::take(&mut self.requesters).into_iter().zip(results) {
            match requester {
                Requester::Screen(index) => self.accept_screening(index, evidence),
                Requester::Probe(index) => probes.entry(index).or_default().push(evidence),
                Requester::Fit(index) => {
                    let fit = &mut self.fits[index];
                    fit.accept_evidence(evidence, &self.composition);
                    if let Some(ratio) = fit.compute_slope_ratio() {
                        self.pool.revise_slopes(&fit.proposal.design.effect.screen_key, ratio);
                    }
                }
            }
        }
        for (index, probes) in probes {
            let screen = &mut self.screens[index];
            let list_flags = |evidence| self.composition.health.list_probe_flags(evidence, &probes);
            // A probe is stronger than any fitted form, so that it trivialises the game says little.
            if screen.evidence.as_ref().is_some_and(|evidence| list_flags(evidence).contains(&Flag::OneBotOnly)) {
                screen.is_fragile = true;
                self.pool.demote_screen(index);
            }
        }
    }

    fn leaders(&self, most: usize) -> Vec<Evidence> {
        let fallback_leaders = self.fallback.as_ref().map(|fallback| fallback.leaders(most));
        if let Some(leaders) = fallback_leaders.filter(|leaders| !leaders.is_empty()) {
            return leaders;
        }
        self.list_leaders(most)
    }

    fn advise(&mut self, taste: &TasteModel) {
        self.composition.taste = taste.clone();
        self.pool.set_taste(taste);
        if let Some(fallback) = &mut self.fallback {
            fallback.advise(taste);
        }
    }

    fn is_composing(&self) -> bool {
        self.fallback.is_none()
    }

    fn has_band(&self) -> bool {
        self.is_composing() && self.composition.band.is_some()
    }

    fn count_settled_leaders(&self) -> usize {
        self.fallback.as_ref().map_or(self.count_fits(FitState::OnTarget, false), Archive::count_settled_leaders)
    }

    fn is_on_target(&self, mechanic: &Mechanic, gain: f64) -> bool {
        self.composition.is_on_target(mechanic, gain)
    }

    fn list_probed_flags(&self, mechanic: &Mechanic) -> Vec<Flag> {
        let mut fragile =
            self.screens.iter().filter(|screen| screen.is_fragile).filter_map(|screen| screen.evidence.as_ref());
        if fragile.any(|evidence| *evidence.mechanic == *mechanic) { vec![Flag::OneBotOnly] } else { vec![] }
    }

    fn explain_shortfall(&self) -> Option<String> {
        Some(self.describe_shortfall())
    }
}
