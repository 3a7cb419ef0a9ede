//! What the clerk hands the window. It is ready to draw, however many candidates there are.

use std::collections::BTreeMap;
use std::sync::Arc;

use tinker_engine::mechanic::Mechanic;
use tinker_engine::record::{Candidate, Catalogue, Entry, List, Opinions, Origin, Query, Shelf, Verdict, survey};
use tinker_engine::store::StoredRun;

use super::Study;

/// How many ideas are confirmed again when the objective changes.
const RECONFIRMED: usize = 12;
/// Of the points that would share a pixel or two, one is drawn.
const SCATTER_CELLS: [usize; 2] = [50, 50];
pub const HEAT_CELLS: [usize; 2] = [14, 6];

/// What the heat map spreads candidates by: `size`, or a metric.
#[derive(Clone, PartialEq)]
pub struct Axes(pub [String; 2]);

impl Default for Axes {
    fn default() -> Self {
        Self(["size".into(), "contacts".into()])
    }
}

#[derive(Default)]
pub struct View {
    /// Nothing before the first view arrives.
    pub study: Option<Study>,
    pub listed: Vec<Entry>,
    pub total: usize,
    pub selected: Option<Entry>,
    /// Its place in `listed`.
    pub selected_at: Option<usize>,
    pub ideas: Vec<Entry>,
    pub opinions: Opinions,
    pub results: survey::Results,
    pub runs: Vec<StoredRun>,
    /// Mechanic files and rated code that have no evidence yet, and the best guesses under a changed objective.
    pub to_measure: Vec<Wanted>,
    /// By size and gain.
    pub scatter: Vec<Entry>,
    pub heat: Grid,
}

#[derive(Clone)]
pub struct Wanted {
    pub code: String,
    pub origin: Origin,
    pub list: Option<List>,
}

/// The best candidate in each cell.
#[derive(Default)]
pub struct Grid {
    pub ranges: [[f64; 2]; 2],
    pub cells: BTreeMap<[usize; 2], Entry>,
}

impl Wanted {
    pub fn again(entry: &Entry, list: Option<List>) -> Self {
        Self { code: entry.candidate.code.clone(), origin: entry.candidate.origin.clone(), list }
    }
}

impl View {
    pub fn new(
        study: &Study,
        catalogue: &Catalogue,
        runs: &[StoredRun],
        query: &Query,
        axes: &Axes,
        selected: Option<&str>,
    ) -> Self {
        let owned = |entries: Vec<&Entry>| entries.into_iter().cloned().collect::<Vec<_>>();
        let ideas = owned(catalogue.select(&Query { shelf: Shelf::Ideas, ..Query::default() }));
        let scored: Vec<&Entry> =
            catalogue.entries().filter(|entry| entry.standing.gain.is_some() && !entry.standing.stale).collect();
        let measure = |Entry { candidate, .. }: &Entry, axis: &str| match axis {
            "size" => Some(candidate.size as f64),
            metric => candidate.basis.overall(&candidate.means, metric),
        };
        let (scatter, heat, to_measure) = std::thread::scope(|threads| {
            let place = |entry: &Entry| Some([measure(entry, &axes.0[0])?, measure(entry, &axes.0[1])?]);
            let scored = &scored;
            let heat = threads.spawn(move || Grid::new(scored, HEAT_CELLS, 0.01, place));
            let place = |entry: &Entry| Some([entry.candidate.size as f64, entry.standing.gain?]);
            let (scatter, wanted) =
                (Grid::new(scored, SCATTER_CELLS, 0.0, place), to_measure(study, catalogue, &ideas));
            (scatter, heat.join().unwrap_or_default(), wanted)
        });
        let confirmed =
            ideas.iter().filter(|entry| entry.standing.verdict == Verdict::Confirmed && !entry.standing.stale);
        let listed = owned(catalogue.select(query));
        Self {
            study: Some(study.clone()),
            selected_at: listed.iter().position(|entry| Some(&*entry.candidate.id) == selected),
            listed,
            total: catalogue.entries().len(),
            selected: selected.and_then(|id| catalogue.get(id)).cloned(),
            opinions: catalogue.opinions.clone(),
            results: survey::results(&catalogue.opinions),
            runs: runs.to_vec(),
            to_measure,
            scatter: scatter.cells.into_values().chain(confirmed.cloned()).collect(),
            heat,
            ideas,
        }
    }
}

fn to_measure(study: &Study, catalogue: &Catalogue, ideas: &[Entry]) -> Vec<Wanted> {
    if !study.experiment().seeks_mechanics() {
        return vec![];
    }
    let files = study.project.mechanics.iter().filter(|file| !file.enabled);
    let files =
        files.filter_map(|file| Some((file.mechanic.as_deref().ok().map(Mechanic::to_string)?, Origin::of(file))));
    let rated = catalogue.opinions.ratings.values().flatten().map(|rating| {
        (rating.code.clone(), if rating.authored { Origin::File("imported".into()) } else { Origin::Generated })
    });
    let edited = catalogue.opinions.edits.values().map(|edit| (edit.code.clone(), edit.origin.clone()));
    let marked = catalogue.opinions.marks.values().map(|mark| (mark.code.clone(), Origin::Generated));
    let known = files.chain(edited).chain(rated).chain(marked);
    let unmeasured = known.filter(|(code, _)| catalogue.get(&Candidate::id_of(code)).is_none());
    let mut wanted: Vec<Wanted> = unmeasured.map(|(code, origin)| Wanted { code, origin, list: None }).collect();
    let is_kept = |entry: &&Entry| {
        entry.candidate.origin != Origin::Generated || catalogue.opinions.subjects().contains_key(&*entry.candidate.id)
    };
    wanted.extend(catalogue.promising(RECONFIRMED).into_iter().map(|entry| Wanted::again(entry, Some(List::Reranked))));
    let estimated = ideas.iter().filter(|entry| entry.standing.estimated && !entry.standing.stale);
    wanted.extend(estimated.filter(is_kept).map(|entry| Wanted::again(entry, None)));
    wanted
}

impl Grid {
    /// The `trim` share of places at each end goes into the outer cells, so that a few outliers cannot flatten the rest.
    fn new(entries: &[&Entry], cells: [usize; 2], trim: f64, place: impl Fn(&Entry) -> Option<[f64; 2]>) -> Self {
        let placed: Vec<(&Entry, [f64; 2])> =
            entries.iter().filter_map(|entry| Some((*entry, place(entry)?))).collect();
        let Some(last) = placed.len().checked_sub(1) else { return Self::default() };
        let ranges = [0, 1].map(|axis| {
            let (mut values, skip) =
                (Vec::from_iter(placed.iter().map(|(_, at)| at[axis])), (last as f64 * trim) as usize);
            [skip, last - skip].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
        });
        let mut best: Vec<Option<([usize; 2], &Entry)>> = vec![None; cells[0] * cells[1]];
        for (entry, at) in placed {
            let cell = [0, 1].map(|axis| {
                let [low, high] = ranges[axis];
                (((at[axis] - low) / (high - low).max(1e-12) * cells[axis] as f64) as usize).min(cells[axis] - 1)
            });
            let (_, holder) = best[cell[0] * cells[1] + cell[1]].get_or_insert((cell, entry));
            *holder = if entry.standing.gain > holder.standing.gain { entry } else { holder };
        }
        Self { ranges, cells: best.into_iter().flatten().map(|(cell, entry)| (cell, entry.clone())).collect() }
    }
}

/// A measurement that is not in the catalogue yet.
pub fn fresh(candidate: Candidate) -> Entry {
    Entry { standing: tinker_engine::record::Standing::of(&candidate), candidate: Arc::new(candidate) }
}
