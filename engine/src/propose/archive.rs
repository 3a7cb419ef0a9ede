//! The search for the largest gains: small before large, with an archive of different ideas.
//!
//! It first sweeps the one-statement mechanics, and then varies the best of each cell. A cell is a set of touches
//! and a way of playing out. A challenger starts on two seeds, and gets twice as many each time that it keeps up.

use std::collections::{BTreeSet, HashSet, VecDeque};

use indexmap::IndexMap;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Brief, Grower, Proposer, Taste, TasteModel, singles, vary};
use crate::game::Random;
use crate::mechanic::{Mechanic, Touch};
use crate::playtest::{Evidence, Job, stats};

/// The most seeds that a mechanic is raced on.
pub(crate) const MAX_SEED_COUNT: u64 = 16;
const BATCH: usize = 32;
const FIRST_SEEDS: usize = 2;
/// The sweep of one-statement mechanics has the search to itself for this share of the budget.
const SWEEP_SHARE: f64 = 0.55;
/// After the sweep, this share of challengers try to beat the best mechanic of all.
const CLIMB_SHARE: f64 = 0.35;
/// An idea that the sweep left with no leader may have been unlucky. This many of its forms get every seed.
const SECOND_CHANCES: usize = 3;
/// From this share of the budget on, the best of each idea have their constants tuned.
const TUNE_FROM: f64 = 0.85;
const MAX_STATEMENTS: usize = 5;
/// A longer mechanic must gain this share more than a shorter one to replace it.
const PRICE_OF_LENGTH: f64 = 0.1;
/// How many leaders may be a simpler leader with more added.
const MAX_EXTENSIONS: usize = 3;

type Touches = BTreeSet<Touch>;

/// How playouts compare with the plain game's in length and in activity: less, alike or more.
type Behaviour = [std::cmp::Ordering; 2];

pub(super) struct Archive {
    brief: Brief,
    random: Random,
    /// For each idea, the best mechanic with each behaviour. All have been played on every search seed.
    cells: IndexMap<Touches, Vec<(Behaviour, Evidence)>>,
    sweep: VecDeque<Mechanic>,
    /// Challengers that have earned more seeds.
    racing: VecDeque<Job>,
    /// The best one-statement losers of each idea, until they have had their second chance.
    near_misses: Option<IndexMap<Touches, Vec<Evidence>>>,
    tuning: VecDeque<Mechanic>,
    tuned: HashSet<String>,
    /// Digests of the code of everything proposed.
    seen: HashSet<u64>,
    taste: TasteModel,
    trials: u64,
}

impl Archive {
    pub fn new(mut brief: Brief) -> Self {
        // Code on a hook that is never called cannot matter.
        brief.hooks.retain(|hook| brief.live_hooks.contains(hook));
        brief.seeds.end = brief.seeds.end.min(brief.seeds.start + MAX_SEED_COUNT);
        let mut sweep = VecDeque::from(singles::all(&brief.scope, &brief.hooks));
        let mut racing = VecDeque::new();
        if let Some(start) = &brief.start {
            sweep = sweep.iter().map(|single| start.combined_with(single).simplified(&brief.scope)).collect();
            racing.push_back(Job::new(start.simplified(&brief.scope), brief.seeds.clone()));
        }
        Self {
            random: brief.random(),
            brief,
            cells: IndexMap::new(),
            sweep,
            racing,
            near_misses: Some(IndexMap::new()),
            tuning: VecDeque::new(),
            tuned: HashSet::new(),
            seen: HashSet::new(),
            taste: TasteModel::default(),
            trials: 0,
        }
    }

    fn progress(&self) -> f64 {
        self.trials as f64 / self.brief.trials.unwrap_or(u64::MAX) as f64
    }

    fn best_of(&self, touches: &Touches) -> Option<&Evidence> {
        self.cells
            .get(touches)?
            .iter()
            .map(|(_, evidence)| evidence)
            .reduce(|best, other| if beats(other, best) { other } else { best })
    }

    /// The best of each simpler idea that this one contains.
    fn parts_of<'a>(&'a self, touches: &'a Touches) -> impl Iterator<Item = &'a Evidence> {
        self.cells
            .keys()
            .filter(move |part| part.len() < touches.len() && part.is_subset(touches))
            .filter_map(|part| self.best_of(part))
    }

    fn is_passed_over(&mut self, mechanic: &Mechanic) -> bool {
        let touches = if self.taste.count_rated() == 0 { return false } else { mechanic.touches() };
        // A designer who rejects a mechanic and likes their own fix of it wants more of that idea.
        self.taste.covers(&touches, Taste::Never)
            || self.taste.covers(&touches, Taste::Dislike)
                && !self.taste.covers(&touches, Taste::Like)
                && self.random.random_bool(0.9)
    }

    fn next_challenger(&mut self) -> Option<Mechanic> {
        let liked: Vec<_> = self.taste.list_liked().collect();
        if let Some(parent) = liked.choose(&mut self.random).filter(|_| self.random.random_bool(0.5)) {
            return Grower { scope: &self.brief.scope, random: &mut self.random }.mutate(parent, &self.brief.hooks);
        }
        if self.progress() >= TUNE_FROM {
            if self.tuning.is_empty() {
                self.queue_tuning();
            }
            if let Some(tuned) = self.tuning.pop_front() {
                return Some(tuned);
            }
        }
        let sweep_share = match self.progress() < SWEEP_SHARE {
            true if self.brief.start.is_none() => 1.0,
            _ => 0.3,
        };
        if !self.sweep.is_empty() && self.random.random_bool(sweep_share) {
            return self.sweep.pop_front();
        }
        if self.brief.start.is_none() && self.random.random_bool(CLIMB_SHARE) {
            return self.climb();
        }
        let (first, second) = (self.parent(), self.parent());
        let (hooks, roll) = (&self.brief.hooks, self.random.random_range(0..10));
        let mut grower = Grower { scope: &self.brief.scope, random: &mut self.random };
        match (roll, first, second) {
            (0..6, Some(parent), _) => grower.mutate(&parent, hooks),
            (6, Some(first), Some(second)) if self.brief.start.is_none() => grower.cross(&first, &second),
            (_, Some(parent), _) if self.brief.start.is_some() => grower.mutate(&parent, hooks),
            // Two statements can do together what neither does alone.
            (7, ..) => Some(
                grower.one_statement(hooks)?.combined_with(&grower.one_statement(hooks)?).simplified(&self.brief.scope),
            ),
            _ => grower.one_statement(hooks),
        }
    }

    /// The best mechanic with a good one added, or with one change.
    fn climb(&mut self) -> Option<Mechanic> {
        let mut ranked: Vec<&Evidence> = self.cells.values().flatten().map(|(_, evidence)| evidence).collect();
        ranked.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        let best = ranked.first()?.mechanic.clone();
        ranked.retain(|evidence| evidence.mechanic.statements() == 1);
        let added = ranked.choose_weighted(&mut self.random, |evidence| evidence.fitness().max(0.0)).ok();
        match added.filter(|_| self.random.random_bool(0.5)) {
            Some(added) => Some(best.combined_with(&added.mechanic).simplified(&self.brief.scope)),
            None => Grower { scope: &self.brief.scope, random: &mut self.random }.mutate(&best, &self.brief.hooks),
        }
    }

    fn give_second_chances(&mut self) {
        let leaderless =
            self.near_misses.take().into_iter().flatten().filter(|(idea, _)| !self.cells.contains_key(idea));
        let mut losers: Vec<Evidence> = leaderless.flat_map(|(_, losers)| losers).collect();
        losers.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        let affordable = self.brief.trials.unwrap_or(u64::MAX) / 6 / self.brief.seeds.clone().count() as u64;
        let jobs = losers
            .into_iter()
            .take(affordable as usize)
            .map(|loser| Job::new(loser.mechanic, self.brief.seeds.clone()));
        self.racing.extend(jobs);
    }

    /// Any idea is as likely as any other of its size, however well it scores, and small ones are likelier.
    fn parent(&mut self) -> Option<Mechanic> {
        if let Some(start) = self.brief.start.as_ref().filter(|_| self.cells.is_empty() || self.random.random_bool(0.4))
        {
            return Some(Mechanic::clone(start));
        }
        let ideas: Vec<_> = self.cells.iter().collect();
        let (_, cells) =
            ideas.choose_weighted(&mut self.random, |(touches, _)| 1.0 / (touches.len().max(1) as f64).powi(2)).ok()?;
        cells.choose(&mut self.random).map(|(_, evidence)| Mechanic::clone(&evidence.mechanic))
    }

    /// Tries each constant of each leader a little higher and a little lower. A leader that improves is tuned again.
    fn queue_tuning(&mut self) {
        for leader in self.leaders(usize::MAX).into_iter().map(|evidence| evidence.mechanic) {
            if self.tuned.insert(leader.to_string()) {
                for (which, value) in leader.unlocked_constants() {
                    self.tuning.extend(
                        vary::neighbours(value)
                            .into_iter()
                            .take(2)
                            .map(|near| leader.with_constant(which, near).simplified(&self.brief.scope)),
                    );
                }
            }
        }
    }

    fn judge(&mut self, evidence: Evidence) {
        if evidence.is_inert() || !evidence.fitness().is_finite() {
            return;
        }
        let (touches, behaviour) = (evidence.mechanic.touches(), behaviour(&evidence));
        let holder = self.cells.get(&touches).and_then(|cells| cells.iter().find(|(known, _)| *known == behaviour));
        let mut rivals = holder.map(|(_, evidence)| evidence).into_iter().chain(self.parts_of(&touches));
        // Luck counts for less as seeds are added, so the lead over the plain game must grow.
        let (seeds, all_seeds) = (evidence.seeds.len(), self.brief.seeds.clone().count());
        let lead_needed = (seeds as f64 / FIRST_SEEDS as f64).log2() * 0.4 * stats::standard_error(&evidence.gains);
        let promising = evidence.fitness() > lead_needed && rivals.all(|rival| beats(&evidence, rival));
        drop(rivals);
        if promising && seeds < all_seeds {
            let mut unplayed: Vec<u64> =
                self.brief.seeds.clone().filter(|seed| !evidence.seeds.contains(seed)).collect();
            unplayed.shuffle(&mut self.random);
            self.racing.push_back(Job::new(
                evidence.mechanic,
                evidence.seeds.iter().copied().chain(unplayed.into_iter().take(seeds)),
            ));
        } else if promising {
            let cells = self.cells.entry(touches).or_default();
            cells.retain(|(known, _)| *known != behaviour);
            cells.push((behaviour, evidence));
        } else if let Some(near_misses) =
            self.near_misses.as_mut().filter(|_| evidence.mechanic.statements() == 1 && seeds < all_seeds)
        {
            let losers = near_misses.entry(touches).or_default();
            losers.insert(losers.partition_point(|loser| loser.fitness() >= evidence.fitness()), evidence);
            losers.truncate(SECOND_CHANCES);
        }
    }
}

/// Whether `challenger` does better than `rival` on the challenger's seeds, by enough to pay for any extra length.
fn beats(challenger: &Evidence, rival: &Evidence) -> bool {
    let on_same_seeds: Vec<f64> = challenger
        .seeds
        .iter()
        .filter_map(|seed| Some(rival.gains[rival.seeds.iter().position(|known| known == seed)?]))
        .collect();
    let lead = stats::differences(&challenger.gains, &on_same_seeds);
    let price = PRICE_OF_LENGTH * rival.fitness().abs()
        + stats::standard_error(&lead) * (challenger.seeds.len() as f64 / rival.seeds.len() as f64);
    match challenger.mechanic.size().cmp(&rival.mechanic.size()) {
        std::cmp::Ordering::Greater => stats::mean(&lead) > price,
        std::cmp::Ordering::Equal => stats::mean(&lead) > 0.0,
        std::cmp::Ordering::Less => stats::mean(&lead) >= -price,
    }
}

fn behaviour(evidence: &Evidence) -> Behaviour {
    [evidence.compare(|outcome| outcome.ticks.into()), evidence.compare(|outcome| outcome.signs.activity)]
        .map(|[with, plain]| (with > plain * 2.0).cmp(&(with < plain / 2.0)))
}

impl Proposer for Archive {
    fn ask(&mut self) -> Vec<Job> {
        if self.sweep.is_empty() || self.progress() >= SWEEP_SHARE {
            self.give_second_chances();
        }
        let mut jobs: Vec<Job> = self.racing.drain(..self.racing.len().min(BATCH)).collect();
        self.trials += jobs.iter().map(|job| job.seeds.len() as u64 / 2).sum::<u64>();
        // Small budgets take small batches, so that what is learned gets used.
        let batch = (self.brief.trials.unwrap_or(u64::MAX) / 40).clamp(4, BATCH as u64) as usize;
        for _ in 0..BATCH * 50 {
            if jobs.len() >= batch {
                break;
            }
            let Some(mechanic) = self.next_challenger().filter(|mechanic| !mechanic.handlers.is_empty()) else {
                continue;
            };
            let most = MAX_STATEMENTS + self.brief.start.as_ref().map_or(0, |start| start.statements());
            if mechanic.statements() <= most
                && mechanic.size() <= 20 * most
                && self.seen.insert(crate::digest(&mechanic.to_string()))
                && (self.brief.start.is_some() || !mechanic.mixes_dimensions(&self.brief.scope))
                && !self.is_passed_over(&mechanic)
            {
                // Each starts on seeds of its own, so that one lucky plain playout does not count against them all.
                let seeds: Vec<u64> = self.brief.seeds.clone().collect();
                jobs.push(Job::new(mechanic, seeds.sample(&mut self.random, FIRST_SEEDS).copied()));
                self.trials += FIRST_SEEDS as u64;
            }
        }
        jobs
    }

    fn tell(&mut self, results: Vec<Evidence>) {
        results.into_iter().for_each(|evidence| self.judge(evidence));
    }

    /// The best two of each idea enter the race again.
    fn reconsider(&mut self, mut results: Vec<Evidence>) {
        self.cells.clear();
        self.racing.clear();
        self.near_misses.iter_mut().for_each(IndexMap::clear);
        results.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        let mut entered = IndexMap::<Touches, usize>::new();
        results.retain(|evidence| {
            let count = entered.entry(evidence.mechanic.touches()).or_default();
            *count += 1;
            *count <= 2
        });
        results.sort_by_key(|evidence| evidence.mechanic.statements());
        results.truncate(8 * BATCH);
        self.tell(results);
    }

    fn advise(&mut self, taste: &TasteModel) {
        self.taste = taste.clone();
    }

    fn leaders(&self, most: usize) -> Vec<Evidence> {
        let mut ideas: Vec<(&Touches, &Evidence)> =
            self.cells.keys().filter_map(|touches| Some((touches, self.best_of(touches)?))).collect();
        ideas.retain(|(touches, _)| !self.taste.covers(touches, Taste::Never));
        ideas.sort_by(|a, b| b.1.fitness().total_cmp(&a.1.fitness()));
        let mut extensions = 0;
        let earns_place = |(touches, best): &(&Touches, &Evidence)| {
            if self.parts_of(touches).next().is_none()
                || self.brief.start.is_some()
                || self.taste.covers(touches, Taste::Like)
            {
                return true;
            }
            let earned = extensions < MAX_EXTENSIONS && self.parts_of(touches).all(|part| beats(best, part));
            extensions += usize::from(earned);
            earned
        };
        ideas.into_iter().filter(earns_place).take(most).map(|(_, evidence)| evidence.clone()).collect()
    }
}
