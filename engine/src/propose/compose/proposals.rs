//! The designs that screening has made worth fitting, and which of them comes next.

use std::rc::Rc;

use indexmap::IndexMap;
use rand::RngExt;

use super::appeal::AppealModel;
use super::composition::{Composition, Relation};
use super::design::Design;
use super::effect::{Effect, Persistence};
use super::fit::{Fit, FitState};
use super::ranking::{Proposal, Ranking};
use super::screen::Screen;
use super::triggers::{TriggerFamily, list_trigger_families};
use crate::game::Random;
use crate::mechanic::{EffectClass, Name, SideEffect, Traits, TriggerKind};
use crate::playtest::Health;
use crate::propose::TasteModel;
use crate::propose::taste::Weights;

/// Each design's appeal varies by up to this with the run's seed.
const APPEAL_JITTER: f64 = 0.35;
/// For an effect whose gain depends on the experiment's very players.
const FRAGILITY_PENALTY: f64 = 8.0;
/// For each fit of the same effect that missed its target.
const MISS_PENALTY: f64 = 0.8;
/// The share of an effect's gain that is assumed to be left after its cost.
const GAIN_SHARE_AFTER_COST: f64 = 0.8;
/// How much one fit counts against all that was known of an effect's slope. Its trigger accounts for the rest.
const SLOPE_REVISION_WEIGHT: f64 = 0.4;
/// A lasting spawn needs a trigger in a hook that fires more often than this in a playout.
const MAX_UNGATED_SPAWN_COUNT: f64 = 4.0;
/// How many costs are offered in one hook.
const MAX_COST_COUNT: usize = 2;

struct PoolEntry {
    proposal: Proposal,
    screen_index: usize,
    /// [`Proposal::score_reach`] and the taste together. `None` until it is needed, and again once the taste changes.
    cached_score: Option<f64>,
}

pub(super) struct ProposalPool {
    entries: Vec<PoolEntry>,
    /// By hook.
    trigger_families: IndexMap<Name, Vec<Rc<TriggerFamily>>>,
    /// Effects that work against the objective, each with its name.
    costs: Vec<(Rc<Effect>, String)>,
    weights: Weights,
    random: Random,
}

/// Whether any side effect of `design` passes `test`.
fn has_side_effect(design: &Design, health: &Health, test: fn(&Health, &SideEffect) -> bool) -> bool {
    let mechanic = design.build_mechanic(0, &health.scope).unwrap_or_default();
    mechanic.list_side_effects(&health.scope).iter().any(|effect| test(health, effect))
}

impl ProposalPool {
    pub fn new(random: Random) -> Self {
        Self { entries: vec![], trigger_families: IndexMap::new(), costs: vec![], weights: Weights::default(), random }
    }

    pub fn set_taste(&mut self, taste: &TasteModel) {
        self.weights = taste.compute_weights();
        self.entries.iter_mut().for_each(|entry| entry.cached_score = None);
    }

    pub fn create_ranking(&self, composition: &Composition) -> Ranking<'_> {
        let is_near_parent = matches!(composition.relation, Relation::Similar(_) | Relation::Tamed);
        Ranking { weights: &self.weights, variety: if is_near_parent { 0.4 } else { 1.0 } }
    }

    fn get_trigger_families(&mut self, hook: &Name, composition: &Composition) -> Vec<Rc<TriggerFamily>> {
        let list = || {
            let mut families = list_trigger_families(&composition.health.scope, hook, &composition.baseline);
            // Fixed input and a planner would both turn a count or a chance into a certainty.
            families.retain(|family| {
                !composition.is_scripted
                    || matches!(family[0].trigger.get_kind(), TriggerKind::Always | TriggerKind::Cooldown)
            });
            families.into_iter().map(Rc::new).collect()
        };
        self.trigger_families.entry(hook.clone()).or_insert_with(list).clone()
    }

    /// `effect` on the plainest trigger of its hook, with its traits. `None` if it cannot be proposed.
    fn create_plain_design(&mut self, effect: &Rc<Effect>, composition: &Composition) -> Option<(Design, Traits)> {
        let (families, scope) = (self.get_trigger_families(&effect.hook, composition), &composition.health.scope);
        let playout_secs = composition.baseline.duration_secs;
        // An instant effect has few sizes, so its ladder goes on down through rarer triggers.
        let is_rarer = |family: &&Rc<TriggerFamily>| {
            effect.persistence == Persistence::Instant && family[0].trigger.get_kind() == TriggerKind::Every
        };
        let options = families
            .first()
            .into_iter()
            .chain(families.iter().filter(is_rarer))
            .flat_map(|family| family.iter().cloned());
        let design = Design::create_probe(effect, &Rc::new(options.collect()), playout_secs)?;
        let mechanic = design.build_mechanic(design.levels.len() - 1, scope)?;
        let traits = mechanic.read_traits(scope)?;
        let writes_objective =
            mechanic.list_side_effects(scope).iter().any(|effect| composition.health.writes_objective(effect));
        (!writes_objective && !composition.taste.bans(&mechanic)).then_some((design, traits))
    }

    /// The strongest ladder among the effects of `screen` that are not stacked or constant.
    pub fn create_probe(&mut self, screen: &Screen, composition: &Composition) -> Option<Design> {
        let is_plain =
            |effect: &&Rc<Effect>| !matches!(effect.persistence, Persistence::Stacked | Persistence::Constant);
        let designs =
            screen.effects.iter().filter(is_plain).filter_map(|effect| self.create_plain_design(effect, composition));
        let get_strength = |design: &Design| design.levels[design.levels.len() - 1].intensity;
        designs.take(3).map(|(design, _)| design).max_by(|a, b| get_strength(a).total_cmp(&get_strength(b)))
    }

    /// Adds each effect of `screen`, which has found a gain, on each trigger.
    pub fn add_designs(&mut self, screen_index: usize, screen: &Screen, composition: &Composition) {
        let first_index = self.entries.len();
        let appeal_model = AppealModel { scope: &composition.health.scope, baseline: &composition.baseline };
        // With no band, nothing else says that one effect does more than another.
        let size_bonus = if composition.band.is_none() { 2.0 * libm::log(screen.estimate.gain) } else { 0.0 };
        for effect in &screen.effects {
            let Some((plain, traits)) = self.create_plain_design(effect, composition) else { continue };
            let is_fragile = has_side_effect(&plain, &composition.health, Health::may_exploit_delay);
            for family in self.get_trigger_families(&effect.hook, composition) {
                let Some(design) =
                    Design::new(effect, &family, composition.baseline.duration_secs, composition.band.is_none())
                else {
                    continue;
                };
                let traits = Traits { trigger: design.get_trigger_kind(), ..traits.clone() };
                let is_unbounded_spawn = traits.effect_class == EffectClass::Spawn
                    && (effect.persistence, traits.trigger) == (Persistence::Instant, TriggerKind::Always)
                    && composition.baseline.get_firing_count(&effect.hook) > MAX_UNGATED_SPAWN_COUNT;
                if is_unbounded_spawn && !composition.is_scripted {
                    continue;
                }
                // A button's move needs no trigger.
                let is_move = composition.is_scripted
                    && effect.persistence == Persistence::Instant
                    && traits.trigger == TriggerKind::Always;
                let bonus = size_bonus + f64::from(is_move) - FRAGILITY_PENALTY * f64::from(is_fragile)
                    + self.random.random_range(-APPEAL_JITTER..APPEAL_JITTER);
                let appeal = appeal_model.score_design(&design) + bonus;
                let proposal = Proposal { design, traits, slope: screen.slope, appeal };
                self.entries.push(PoolEntry { proposal, screen_index, cached_score: None });
            }
        }
        self.combine_with_costs(first_index, 0);
    }

    /// Offers the effects of `screen`, which work against the objective, as the costs of others.
    pub fn add_costs(&mut self, screen: &Screen, composition: &Composition) {
        let first_index = self.costs.len();
        // Where the objective compares players, a loss in it is no cost to either of them.
        let takes_costs = !matches!(composition.relation, Relation::Tamed) && !composition.health.compares_players;
        for effect in screen.effects.iter().filter(|effect| takes_costs && effect.can_be_cost && effect.prior >= 0.0) {
            if self.costs.iter().filter(|(cost, _)| cost.hook == effect.hook).count() < MAX_COST_COUNT
                && let Some((design, traits)) = self.create_plain_design(effect, composition)
                && !has_side_effect(&design, &composition.health, Health::speeds_up_avatar)
            {
                self.costs.push((effect.clone(), traits.effect_name));
            }
        }
        self.combine_with_costs(0, first_index);
    }

    /// Pairs the entries from `first_entry_index` with the costs from `first_cost_index`.
    fn combine_with_costs(&mut self, first_entry_index: usize, first_cost_index: usize) {
        let mut added = vec![];
        for PoolEntry { proposal, screen_index, .. } in &self.entries[first_entry_index..] {
            let Proposal { design, traits, slope, appeal } = proposal;
            // With a counter as well, an idea has too many parts to follow.
            let has_counter =
                matches!(design.get_trigger_kind(), TriggerKind::Streak | TriggerKind::Meter | TriggerKind::Charges);
            let can_have_cost = design.cost.is_none()
                && !has_counter
                && traits.second_effect_name.is_none()
                && match design.effect.persistence {
                    Persistence::Instant => design.get_trigger_kind() != TriggerKind::Always,
                    Persistence::Timed | Persistence::Temporary => true,
                    Persistence::Stacked | Persistence::Constant => false,
                };
            for (cost, name) in self.costs[first_cost_index..].iter().filter(|_| can_have_cost) {
                if cost.hook == design.effect.hook && cost.path != design.effect.path {
                    let proposal = Proposal {
                        design: Design { cost: Some(cost.clone()), ..design.clone() },
                        traits: Traits { second_effect_name: Some(name.clone()), ..traits.clone() },
                        slope: slope * GAIN_SHARE_AFTER_COST,
                        appeal: appeal + self.random.random_range(-APPEAL_JITTER..APPEAL_JITTER),
                    };
                    added.push(PoolEntry { proposal, screen_index: *screen_index, cached_score: None });
                }
            }
        }
        self.entries.extend(added);
    }

    /// Moves the slopes of the effects with `screen_key` toward `ratio` times what they were, which a fit has measured.
    pub fn revise_slopes(&mut self, screen_key: &str, ratio: f64) {
        for entry in self.entries.iter_mut().filter(|entry| entry.proposal.design.effect.screen_key == screen_key) {
            entry.proposal.slope *= libm::pow(ratio.clamp(0.25, 4.0), SLOPE_REVISION_WEIGHT);
            entry.cached_score = None;
        }
    }

    pub fn demote_screen(&mut self, screen_index: usize) {
        for entry in self.entries.iter_mut().filter(|entry| entry.screen_index == screen_index) {
            entry.proposal.appeal -= FRAGILITY_PENALTY;
        }
    }

    /// The design that adds most to `fits`. It is a tweak if `takes_tweak`, and otherwise a mechanic.
    pub fn take_best(&mut self, fits: &[Fit], composition: &Composition, takes_tweak: bool) -> Option<Proposal> {
        let mut entries = std::mem::take(&mut self.entries);
        let ranking = self.create_ranking(composition);
        let (kept, missed): (Vec<&Fit>, Vec<&Fit>) =
            fits.iter().partition(|fit| matches!(fit.state, FitState::OnTarget | FitState::Running));
        let earlier: Vec<&Traits> = kept.iter().map(|fit| &fit.proposal.traits).collect();
        let is_tweak = |proposal: &Proposal| proposal.design.effect.persistence == Persistence::Constant;
        let is_taken = |proposal: &Proposal| {
            let is_same = |fit: &Fit| {
                fit.proposal.traits.is_same_idea(&proposal.traits) && is_tweak(&fit.proposal) == is_tweak(proposal)
            };
            fits.iter().any(|fit| fit.state != FitState::Failed && is_same(fit))
        };
        let mut best: Option<(usize, f64)> = None;
        for (index, PoolEntry { proposal, cached_score, .. }) in entries.iter_mut().enumerate() {
            let Proposal { traits, design, .. } = &*proposal;
            let own_score = *cached_score.get_or_insert_with(|| match composition.score_relation(traits) {
                Some(bonus) if !composition.taste.rejects_idea(traits) => {
                    bonus + ranking.score_taste(traits) + proposal.score_reach(composition.get_band(&traits.effect_key))
                }
                _ => f64::NEG_INFINITY,
            }) + proposal.appeal;
            // Everything else only lowers a score.
            if own_score <= best.map_or(f64::NEG_INFINITY, |(_, score)| score)
                || is_tweak(proposal) != takes_tweak
                || is_taken(proposal)
            {
                continue;
            }
            let count_misses = |fit: &&Fit| match &fit.proposal {
                other if other.design.effect.screen_key == design.effect.screen_key => 1.0,
                other if other.traits.trigger == traits.trigger => 0.3,
                _ => 0.0,
            };
            let score = own_score
                - ranking.compute_repetition(traits, &earlier)
                - MISS_PENALTY * missed.iter().map(count_misses).sum::<f64>();
            if best.is_none_or(|(_, best_score)| score > best_score) {
                best = Some((index, score));
            }
        }
        let taken = best.map(|(index, _)| entries.swap_remove(index).proposal);
        self.entries = entries;
        taken
    }
}
