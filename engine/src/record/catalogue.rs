//! All of an experiment's candidates, ranked by the objective as it is now.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Candidate, Decision, Opinions, RunId, Verdict};
use crate::mechanic::extends_to;
use crate::playtest::Scorer;
use crate::project::{Experiment, Project};
use crate::propose::Taste;

/// How many candidates share one compiled objective when they are ranked in parallel.
const CHUNK: usize = 4_096;

/// A list of the candidates that are worth showing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    /// The best under a changed objective.
    Reranked,
    /// The designer's edits.
    Own,
    /// A run's leaders, and in the end its results.
    Run(RunId),
}

/// A candidate, and how it stands under the objective as it is now.
#[derive(Clone, Debug)]
pub struct Entry {
    pub candidate: Arc<Candidate>,
    pub standing: Standing,
}

/// How a candidate does under the present objective.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    pub score: Option<f64>,
    pub gain: Option<f64>,
    pub verdict: Verdict,
    /// Worked out from metrics that were gathered under another objective.
    pub estimated: bool,
    /// Measured on another version of the game.
    pub stale: bool,
}

/// Which candidates a [`Query`] starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shelf {
    /// The best form of each idea, and all that the designer has made or marked.
    #[default]
    Ideas,
    Everything,
    Run(RunId),
}

/// The order of a listing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sort {
    #[default]
    Best,
    Shortest,
    Newest,
    Rating,
}

/// Which candidates a listing keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Filter {
    #[default]
    Any,
    Confirmed,
    Unflagged,
    Pinned,
    Accepted,
    Unrated,
    Stale,
    Faulty,
    Banned,
}

/// What to list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub shelf: Shelf,
    pub sort: Sort,
    pub filter: Filter,
    /// Words that the sentence or the code must all contain.
    pub words: String,
}

/// Everything that is known in one experiment, ranked.
pub struct Catalogue {
    experiment: Experiment,
    /// The ids of the project's mechanic files.
    files: Vec<String>,
    /// Oldest first.
    entries: IndexMap<String, Entry>,
    pub lists: BTreeMap<List, Vec<String>>,
    pub opinions: Opinions,
}

impl Standing {
    /// As it was measured.
    pub fn of(candidate: &Candidate) -> Self {
        let Candidate { score, gain, verdict, .. } = *candidate;
        Self { score, gain, verdict, estimated: false, stale: false }
    }

    /// Whether measuring again would change nothing.
    pub fn is_current(&self) -> bool {
        !self.stale && !self.estimated
    }
}

impl Entry {
    /// Confirmed ones first, then those that might be, then the rest. Within each, by gain and then by length.
    fn rank(&self, other: &Self) -> Ordering {
        let key = |entry: &Self| (entry.standing.stale, entry.standing.verdict);
        // Edits to an unsolvable level have no gain, and stay in the order of their run.
        let gain = |entry: &Self| entry.standing.gain.unwrap_or(f64::NEG_INFINITY);
        let by_length = || self.candidate.code.len().cmp(&other.candidate.code.len());
        key(self).cmp(&key(other)).then(gain(other).total_cmp(&gain(self))).then_with(by_length)
    }
}

impl Catalogue {
    pub fn new(project: &Project, experiment: &Experiment) -> Self {
        let (entries, lists, opinions) = Default::default();
        let mut catalogue = Self { experiment: experiment.clone(), files: vec![], entries, lists, opinions };
        catalogue.rerank(project, experiment);
        catalogue
    }

    pub fn experiment(&self) -> &Experiment {
        &self.experiment
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.entries.get(id)
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn add(&mut self, candidates: Vec<Candidate>) {
        let entry = |candidate| Entry { standing: Standing::of(&candidate), candidate: Arc::new(candidate) };
        let mut added: Vec<Entry> = candidates.into_iter().map(entry).collect();
        stand(&self.experiment, added.iter_mut().collect());
        self.entries.extend(added.into_iter().map(|entry| (entry.candidate.id.clone(), entry)));
    }

    /// Takes on a new version of the experiment. Nothing is played.
    pub fn rerank(&mut self, project: &Project, experiment: &Experiment) {
        let files =
            project.mechanics.iter().filter(|file| !file.enabled).filter_map(|file| file.mechanic.as_ref().ok());
        self.files = files.map(|mechanic| Candidate::id_of(&mechanic.to_string())).collect();
        self.experiment = experiment.clone();
        stand(experiment, self.entries.values_mut().collect());
    }

    /// Pinned candidates come first.
    pub fn select(&self, query: &Query) -> Vec<&Entry> {
        let mut found: Vec<&Entry> = match (query.filter, query.shelf) {
            (Filter::Faulty | Filter::Banned, _) | (_, Shelf::Everything) => self.entries.values().collect(),
            (_, Shelf::Run(run)) => self.listed(|list| list == List::Run(run)).collect(),
            (_, Shelf::Ideas) => self.ideas(),
        };
        let words: Vec<String> = query.words.split_whitespace().map(str::to_lowercase).collect();
        let banned = self.opinions.marks.iter().filter(|(_, mark)| mark.taste == Taste::Never);
        let banned: Vec<&Vec<String>> = banned.filter_map(|(id, _)| Some(&self.get(id)?.candidate.touches)).collect();
        found.retain(|entry| {
            let Candidate { id, summary, code, touches, .. } = &*entry.candidate;
            let texts = [summary.as_str(), self.opinions.get_name(&entry.candidate).unwrap_or_default()];
            let has = |word: &String| {
                texts.iter().any(|text| text.to_lowercase().contains(word)) || code.contains(word) || id == word
            };
            let is_banned = banned.iter().any(|ban| extends_to(*ban, touches));
            (query.filter == Filter::Banned || !is_banned) && self.passes(entry, query.filter) && words.iter().all(has)
        });
        let place = |entry: &Entry| self.entries.get_index_of(&entry.candidate.id);
        let approval = |entry: &Entry| (self.opinions.approval(&entry.candidate.id).unwrap_or(0.0) * 1000.0) as i64;
        self.sort_best_first(&mut found);
        match query.sort {
            Sort::Best => {}
            Sort::Shortest => found.sort_by_cached_key(|entry| entry.candidate.size),
            Sort::Newest => found.sort_by_cached_key(|entry| Reverse(place(entry))),
            Sort::Rating => found.sort_by_cached_key(|entry| -approval(entry)),
        }
        if !self.opinions.marks.is_empty() {
            found.sort_by_cached_key(|entry| !self.opinions.is_pinned(&entry.candidate.id));
        }
        found
    }

    /// Of the `most` different ideas that look best under the present objective, those measured under another.
    pub fn promising(&self, most: usize) -> Vec<&Entry> {
        let hopeful = |Entry { standing, .. }: &&Entry| {
            !standing.stale && standing.gain > Some(0.0) && standing.verdict <= Verdict::NoClearEffect
        };
        let mut found: Vec<&Entry> = self.entries.values().filter(hopeful).collect();
        if !found.iter().any(|entry| entry.standing.estimated) {
            return vec![];
        }
        // Small before large. An idea that has been confirmed again keeps its place, so that this comes to an end.
        let settled: HashSet<_> = self
            .entries
            .values()
            .filter(|entry| entry.standing.is_current() && entry.candidate.has_fresh_evidence())
            .map(|entry| &entry.candidate.touches)
            .collect();
        let gain = |entry: &Entry| entry.standing.gain.unwrap_or(0.0);
        // Every gain here is positive, so its bits are in the same order.
        found.sort_by_cached_key(|entry| {
            (entry.candidate.statements, Reverse(gain(entry).to_bits()), entry.candidate.size)
        });
        let mut seen = HashSet::new();
        let best = found.into_iter().filter(|entry| seen.insert(&entry.candidate.touches)).take(most);
        best.filter(|entry| entry.standing.estimated && !settled.contains(&entry.candidate.touches)).collect()
    }

    /// Where mechanics are fitted to a strength, a larger gain is no better, so they keep the order of their runs.
    fn sort_best_first(&self, entries: &mut [&Entry]) {
        entries.sort_by(|a, b| a.rank(b));
        if !self.experiment.composes_mechanics() {
            return;
        }
        let mut positions = rustc_hash::FxHashMap::default();
        for id in self.lists.iter().rev().filter(|(list, _)| matches!(list, List::Run(_))).flat_map(|(_, ids)| ids) {
            let position = positions.len();
            positions.entry(id).or_insert(position);
        }
        entries.sort_by_cached_key(|Entry { candidate, standing }| {
            let is_rejected = self.opinions.taste(&candidate.id) == Taste::Dislike;
            let position = positions.get(&candidate.id).copied().filter(|_| !standing.estimated).unwrap_or(usize::MAX);
            (standing.stale, is_rejected, candidate.get_group(), standing.verdict, position)
        });
    }

    fn listed(&self, wanted: impl Fn(List) -> bool) -> impl Iterator<Item = &Entry> {
        self.lists.iter().filter(move |(list, _)| wanted(**list)).flat_map(|(_, ids)| ids).filter_map(|id| self.get(id))
    }

    fn ideas(&self) -> Vec<&Entry> {
        // Each run of mechanics adds to the last. A run of levels is about other ones.
        let latest = self.lists.keys().rfind(|list| **list != List::Own).filter(|_| !self.experiment.seeks_mechanics());
        let mut found: Vec<&Entry> =
            self.listed(|list| latest.map_or(list != List::Own, |latest| list == *latest)).collect();
        self.sort_best_first(&mut found);
        let (mut ideas, mut ids) = (HashSet::new(), HashSet::new());
        // Composed ideas can touch the same things on different triggers.
        let is_composed = self.experiment.composes_mechanics();
        found.retain(|Entry { candidate, .. }| {
            ideas.insert((&candidate.touches, candidate.get_name().filter(|_| is_composed)))
        });
        let kept = self.opinions.subjects().into_keys().chain(self.files.iter().map(String::as_str));
        found.extend(kept.filter_map(|id| self.get(id)).chain(self.listed(|list| list == List::Own)));
        found.retain(|entry| ids.insert(&entry.candidate.id));
        found
    }

    fn passes(&self, Entry { candidate, standing }: &Entry, filter: Filter) -> bool {
        let ratings = || self.opinions.of(&candidate.id).iter();
        match filter {
            Filter::Any => true,
            Filter::Confirmed => standing.verdict == Verdict::Confirmed,
            Filter::Unflagged => candidate.flags.is_empty() && standing.gain.is_some(),
            Filter::Pinned => self.opinions.is_pinned(&candidate.id),
            Filter::Accepted => ratings().any(|rating| rating.decision == Some(Decision::Accept)),
            Filter::Unrated => ratings().all(super::Rating::is_blank),
            Filter::Stale => standing.stale,
            Filter::Faulty => standing.verdict == Verdict::Fault,
            Filter::Banned => self.opinions.taste(&candidate.id) == Taste::Never,
        }
    }
}

/// Brings standings up to date from stored metrics.
fn stand(experiment: &Experiment, mut entries: Vec<&mut Entry>) {
    let (objective, direction) = (experiment.objective.describe(), experiment.objective.direction());
    entries.par_chunks_mut(CHUNK).for_each(|chunk| {
        let scorer = std::cell::LazyCell::new(|| Scorer::new(&experiment.objective, &experiment.protocol).ok());
        // Many candidates were played on the same seeds, and so share the plain game's score.
        let mut plain_scores = rustc_hash::FxHashMap::default();
        for Entry { candidate, standing } in chunk {
            let stale = candidate.basis.fingerprint != experiment.fingerprint;
            *standing = Standing { stale, ..Standing::of(candidate) };
            if candidate.basis.objective == objective || candidate.verdict == Verdict::Fault {
                continue;
            }
            if candidate.content.is_none() && scorer.as_ref().is_some_and(|scorer| !scorer.can_estimate()) {
                *standing = Standing { score: None, gain: None, verdict: Verdict::Unconfirmed, estimated: true, stale };
                continue;
            }
            let estimate =
                |means| scorer.as_ref()?.estimate(|player, metric| candidate.basis.mean(means, player, metric)).ok();
            let plain: Vec<u64> = candidate.plain_means.iter().map(|mean| mean.to_bits()).collect();
            let plain = *plain_scores
                .entry((Arc::as_ptr(&candidate.basis), plain))
                .or_insert_with(|| estimate(&candidate.plain_means));
            let (score, gain, verdict) = match (estimate(&candidate.means), plain) {
                (Some((score, allowed)), plain) if let Some(content) = &candidate.content => {
                    let (gain, verdict) = content.judge(score, plain.map(|(plain, _)| plain), direction, allowed);
                    (Some(score), gain, verdict)
                }
                (Some((score, allowed)), Some((plain, _))) => {
                    let verdict = if allowed { Verdict::Unconfirmed } else { Verdict::BreaksRequirement };
                    (Some(score), Some(direction.gain(score, plain)), verdict)
                }
                _ => (None, None, Verdict::Unscored),
            };
            *standing = Standing { score, gain, verdict, estimated: candidate.content.is_none(), stale };
        }
    });
}
