//! Finds the numbers that are rules of play, by nudging each and seeing whether play changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use heck::ToSnakeCase;
use serde::Serialize;

use super::entities::EntityKind;
use super::explorer::{Explorer, Probe};
use super::names::{DECORATION, HEALTH, LIBRARY, WordList, create_free_name, join_words, split_words};
use super::paths::{PathId, PathTable};
use super::positions::find_positions;
use super::screens::is_input_state;
use super::trace::{Trace, is_singular};
use crate::auto_player::PlayerGoal;
use crate::external::metrics::BUILT_IN;
use crate::external::protocol::Nudge;
use crate::game::{Outcome, Player};
use crate::mechanic::significant;
use crate::mechanic::{Language, Name, Paths, Scope};
use crate::playtest::{Interrupt, stats};

const MAX_CANDIDATE_COUNT: usize = 160;
const MAX_MEASURED_COUNT: usize = 18;
const MAX_ENABLED_COUNT: usize = 10;
/// Positions are offered only to a game with fewer rules than this.
const MIN_RULE_COUNT: usize = 3;
/// These many of the likeliest candidates are nudged alone, and the rest in groups.
const SOLO_COUNT: usize = 12;
const GROUP_SIZE: usize = 8;
/// Neither turns one small whole number into another, so an enum or an id breaks alike under both.
const FACTORS: [f64; 2] = [0.55, 1.85];
/// A mechanic may make a number this many times larger or smaller.
const CLAMP_RATIO: f64 = 3.0;

const RULE_WORDS: WordList = WordList(
    "speed gravity jump rate interval delay cooldown damage radius size width height force accel acceleration friction \
     spawn gap wait range power dx dy vx vy velocity vel thrust reload duration chance drag mass impulse strength \
     velocidad velocidade",
);
const OTHER_WORDS: WordList = WordList(
    "screen window win display virtual tile color colour font volume id index idx layer state type version alpha opacity sprite \
     frame anim animation cam camera high highscore hiscore best fps offset margin padding ox oy quad seed pitch \
     mask last",
);

/// A number that mechanics could change.
#[derive(Clone, Debug, Serialize)]
pub struct FoundNumber {
    /// `None` for one of the game's own.
    pub kind: Option<Name>,
    pub name: Name,
    /// For one of the game's own.
    pub path: Option<String>,
    pub is_vector: bool,
    /// Its usual size.
    pub value: f64,
    pub clamp: [f64; 2],
    /// The goal's relative change when the number is about halved, and about doubled.
    pub effect: Option<[f64; 2]>,
    pub is_enabled: bool,
}

impl FoundNumber {
    /// "horizontal speed"
    pub fn get_noun(&self) -> String {
        let expand = |word| match word {
            "dx" | "vx" => "horizontal speed",
            "dy" | "vy" => "vertical speed",
            "w" => "width",
            "h" => "height",
            "vel" => "velocity",
            "hp" => "health",
            word => word,
        };
        Scope::words(&self.name).split(' ').map(expand).collect::<Vec<_>>().join(" ")
    }

    /// "ball speed"
    pub fn get_label(&self) -> String {
        let words = self.get_noun();
        self.kind.as_ref().map_or_else(
            || words.clone(),
            |kind| {
                let kind = Scope::words(kind);
                if format!("{words} ").starts_with(&format!("{kind} ")) {
                    words.clone()
                } else {
                    format!("{kind} {words}")
                }
            },
        )
    }
}

struct Candidate {
    number: FoundNumber,
    /// With a factor of 1.
    nudges: Vec<Nudge>,
    rating: f64,
    is_position: bool,
}

/// What nudging found.
pub(super) struct NumberReport {
    pub numbers: Vec<FoundNumber>,
    /// Whether more of the nudges that clearly changed the goal improved it than worsened it.
    pub has_room_to_improve: bool,
}

/// The playouts that nudges are tried in.
pub(super) struct NudgeTest<'a> {
    pub player: Arc<Player>,
    pub tick_count: u32,
    pub goal: &'a PlayerGoal,
    pub seed_count: u64,
    /// In a game that does not repeat, any two playouts differ, so names must stand in for the first test.
    pub repeats: bool,
}

/// `values` are all that the number was seen to have.
fn create_candidate(
    kind: Option<&Name>,
    name: Name,
    words: &[String],
    values: &[f64],
    nudges: Vec<Nudge>,
) -> Option<Candidate> {
    let (low, high) = values
        .iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(*value), high.max(*value)));
    let largest = low.abs().max(high.abs());
    if !(largest > 0.0 && largest < 1e7) || OTHER_WORDS.matches_any(words) {
        return None;
    }
    let clamp = match () {
        () if low > 0.0 => [low / CLAMP_RATIO, high * CLAMP_RATIO],
        () if high < 0.0 => [low * CLAMP_RATIO, high / CLAMP_RATIO],
        () if low == 0.0 => [0.0, high * CLAMP_RATIO],
        () => [-largest * CLAMP_RATIO, largest * CLAMP_RATIO],
    };
    let is_velocity = WordList("dx dy vx vy velocity vel").matches_any(words);
    let rating = 3.0 * f64::from(RULE_WORDS.matches_any(words))
        + 2.0 * f64::from(HEALTH.matches_any(words))
        + 1.5 * f64::from(low == high || is_velocity)
        + f64::from(kind.is_some());
    let value = significant(values.iter().copied().find(|value| *value != 0.0).unwrap_or(largest), 3);
    let number = FoundNumber {
        kind: kind.cloned(),
        name,
        path: None,
        is_vector: nudges.len() > 1,
        value,
        clamp: clamp.map(|limit| significant(limit, 2)),
        effect: None,
        is_enabled: false,
    };
    Some(Candidate { number, nudges, rating, is_position: false })
}

/// The direct fields of `kind`'s members. A vector counts as one, and is nudged as a whole.
fn list_kind_candidates(
    paths: &PathTable,
    traces: &[Trace],
    index: usize,
    kind: &EntityKind,
    language: Language,
) -> Vec<Candidate> {
    let mut by_name: BTreeMap<String, (std::collections::BTreeSet<String>, Vec<f64>)> = BTreeMap::new();
    for (trace, sample) in
        traces.iter().flat_map(|trace| (0..trace.get_sample_count()).step_by(2).map(move |sample| (trace, sample)))
    {
        for member in kind.list_members(paths, trace, sample).into_iter().take(6) {
            let is_vector = |field: &&PathId| {
                let keys = paths[**field].children.iter().map(|child| paths[*child].key.get_text());
                keys.filter(|key| !key.starts_with('@')).eq([".x", ".y"])
            };
            let components =
                paths[member].children.iter().filter(is_vector).flat_map(|vector| &paths[*vector].children);
            for field in paths[member].children.iter().chain(components) {
                let suffix = paths.get_suffix(member, *field).replace("global_position", "position");
                let name = suffix
                    .strip_prefix('.')
                    .and_then(|suffix| suffix.split('.').next())
                    .filter(|name| Scope::is_free_name(name) && *name != "global_transform");
                if let Some((name, value)) = name.zip(trace.get_number(*field, sample)) {
                    let (suffixes, values) = by_name.entry(name.to_owned()).or_default();
                    values.push(value);
                    suffixes.insert(suffix);
                }
            }
        }
    }
    // A node's scale is its size, also for collisions. A lone node that never moves is more likely a container.
    let has_several_positions =
        |values: &[f64]| values.iter().any(|value| !values.iter().take(2).any(|first| first == value));
    if language == Language::GdScript
        && by_name.get("position").is_some_and(|(_, values)| has_several_positions(values))
    {
        by_name.insert("scale".into(), ([".scale.x".into(), ".scale.y".into()].into(), vec![1.0]));
    }
    // The manifest gives these keys of a scope table meanings of their own.
    by_name.retain(|name, _| !["prefab", "each", "called", "about", "like"].contains(&&*name.to_lowercase()));
    let create = |(name, (suffixes, values)): (String, (std::collections::BTreeSet<String>, Vec<f64>))| {
        let nudges = suffixes.into_iter().map(|path| Nudge { kind: Some(index), path, factor: 1.0 }).collect();
        let is_position = ["x", "y", "pos", "position", "rotation"].contains(&&*name);
        let candidate =
            create_candidate(Some(kind.get_name()), name.as_str().into(), &split_words(&name), &values, nudges)?;
        Some(Candidate { is_position, ..candidate })
    };
    by_name.into_iter().filter_map(create).collect()
}

fn list_candidates(explorer: &Explorer, traces: &[Trace], kinds: &[EntityKind]) -> Vec<Candidate> {
    let (paths, setup) = (&explorer.paths, &explorer.source.setup);
    let of_kind = |(index, kind)| list_kind_candidates(paths, traces, index, kind, explorer.get_language());
    let mut candidates: Vec<Candidate> = kinds.iter().enumerate().flat_map(of_kind).collect();
    let positions = find_positions(paths, &traces.iter().collect::<Vec<_>>());
    let coordinates: rustc_hash::FxHashSet<PathId> =
        positions.iter().flat_map(|position| position.coordinates).flatten().collect();
    let is_kinds_own = |path: PathId| {
        kinds.iter().any(|kind| {
            kind.path.is_some()
                && !kind.declaration.many
                && kind.path == paths[path].parent
                && paths[path].key.get_text().starts_with('.')
        })
    };
    let is_loose_coordinate = |path: PathId| {
        kinds.iter().any(|kind| {
            kind.path.is_none() && [&kind.declaration.x, &kind.declaration.y].contains(&&Some(paths[path].text.clone()))
        })
    };
    // A variable may be left pointing at whichever member of a list was made last.
    let lists = kinds.iter().filter(|kind| kind.declaration.many);
    let member_ids: Vec<u64> =
        lists.flat_map(|kind| traces.iter().take(1).flat_map(|trace| kind.list_object_ids(paths, trace))).collect();
    let is_of_member = |path: PathId| {
        paths[path]
            .parent
            .and_then(|parent| traces[0].get_value(parent, 0).get_object())
            .is_some_and(|id| member_ids.contains(&id))
    };
    for path in traces.iter().take(1).flat_map(Trace::list_paths) {
        let (node, all_words) = (&paths[path], paths.list_all_words(path));
        let is_usable = traces.iter().all(|trace| trace.get_number(path, 0).is_some())
            && traces[0].is_primary(path)
            && node.element != Some(path)
            && paths.is_expression(path)
            && Paths::is_place(&node.text)
            && is_singular(paths, traces, path)
            && !is_kinds_own(path)
            && !is_of_member(path)
            && !node.element.is_some_and(|element| {
                kinds.iter().any(|kind| kind.path.is_some() && kind.path == paths[element].parent)
            })
            && (!coordinates.contains(&path) || is_loose_coordinate(path))
            && !is_input_state(paths, path)
            && !LIBRARY.matches_any(&all_words);
        if !is_usable {
            continue;
        }
        let holder = node.parent.filter(|parent| {
            !WordList("game current self config conf setting constant global var data")
                .matches_any(&paths[*parent].words)
        });
        let own_words = split_words(node.key.get_text().rsplit("\").").next().unwrap_or_default());
        let file_words = node
            .text
            .strip_prefix("locals(")
            .and_then(|text| text.split(".lua").next()?.rsplit(['/', '"']).next())
            .map(split_words);
        let holder_words = holder
            .map(|holder| paths[holder].words.clone())
            .or(file_words.filter(|_| node.depth == 1))
            .unwrap_or_default();
        let words: Vec<String> = holder_words
            .into_iter()
            .filter(|word| !own_words.contains(word) && word != "main")
            .chain(own_words.clone())
            .collect();
        let values: Vec<f64> = traces.iter().flat_map(|trace| trace.list_numbers(path)).collect();
        // A game's copy of its window's size is no rule of play.
        let is_window_side = WordList("width height w h").matches_any(&words)
            && values.iter().all(|value| explorer.source.geometry.window.contains(value));
        if is_window_side {
            continue;
        }
        let nudges = vec![Nudge { kind: None, path: node.text.clone(), factor: 1.0 }];
        let Some(mut candidate) = create_candidate(None, join_words(&words).into(), &words, &values, nudges) else {
            continue;
        };
        candidate.number.path = Some(node.text.clone());
        candidate.is_position = coordinates.contains(&path);
        let is_decoration =
            paths.list_near_words(path).iter().any(|word| DECORATION.contains(word) && !word.starts_with("timer"));
        candidate.rating -= 0.2 * f64::from(node.depth) + 3.0 * f64::from(is_decoration);
        candidates.push(candidate);
    }
    // What is measured must not be nudged: the goal's own change would look like a change of play.
    let is_measured = |candidate: &Candidate| {
        let nudge = &candidate.nudges[0];
        let path = format!("{}{}", nudge.kind.map_or("", |index| &setup.kinds[index].path), nudge.path);
        setup.fields.iter().any(|field| field.path == path)
    };
    candidates.retain(|candidate| !is_measured(candidate));
    candidates
        .sort_by(|left, right| (left.is_position.cmp(&right.is_position)).then(right.rating.total_cmp(&left.rating)));
    let (positions, mut rules): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|candidate| candidate.is_position);
    rules.truncate(MAX_CANDIDATE_COUNT);
    rules.into_iter().chain(positions).collect()
}

impl NudgeTest<'_> {
    fn create_probe(&self, seed: u64, candidates: &[&Candidate], factor: f64) -> Probe {
        let nudges = candidates
            .iter()
            .flat_map(|candidate| &candidate.nudges)
            .map(|nudge| Nudge { factor, ..nudge.clone() })
            .collect();
        Probe { player: self.player.clone(), seed, tick_count: self.tick_count, nudges, ..Probe::new(&[]) }
    }

    /// Those of `candidates` whose nudge changes a playout. A group that changes nothing is dismissed at once.
    fn screen<'c>(
        &self,
        explorer: &mut Explorer,
        candidates: &[&'c Candidate],
        baseline: &[Outcome],
    ) -> Result<Vec<&'c Candidate>, Interrupt> {
        let (solo, rest) = candidates.split_at(SOLO_COUNT.min(candidates.len()));
        let mut groups: Vec<&[&Candidate]> = solo.chunks(1).chain(rest.chunks(GROUP_SIZE)).collect();
        let mut effective = vec![];
        while !groups.is_empty() && effective.len() < MAX_MEASURED_COUNT {
            // The two seeds take one factor each.
            let probes: Vec<Probe> = groups
                .iter()
                .flat_map(|group| [0, 1].map(|seed| self.create_probe(seed, group, FACTORS[seed as usize])))
                .collect();
            let outcomes = explorer.play_probes(&probes)?;
            let changes_play = |pair: &[Outcome]| {
                pair.iter().zip(baseline).any(|(nudged, plain)| nudged.fault.is_some() || nudged.trace != plain.trace)
            };
            let changed: Vec<_> = groups
                .iter()
                .zip(outcomes.chunks(2))
                .filter(|(_, pair)| changes_play(pair))
                .map(|(group, _)| *group)
                .collect();
            effective.extend(changed.iter().filter(|group| group.len() == 1).map(|group| group[0]));
            groups = changed
                .into_iter()
                .filter(|group| group.len() > 1)
                .flat_map(|group| group.chunks(group.len().div_ceil(3)))
                .collect();
        }
        effective.truncate(MAX_MEASURED_COUNT);
        Ok(effective)
    }

    /// Each of `candidates` that changes play by degrees, with the t-statistic of each factor's effect on the goal.
    fn measure(
        &self,
        explorer: &mut Explorer,
        candidates: &[&Candidate],
        baseline: &[Outcome],
    ) -> Result<Vec<(f64, FoundNumber, [f64; 2])>, Interrupt> {
        let screened = match self.repeats {
            true => self.screen(explorer, candidates, baseline)?,
            false => candidates
                .iter()
                .copied()
                .filter(|candidate| candidate.rating >= 2.0 || candidate.is_position)
                .take(MAX_ENABLED_COUNT)
                .collect(),
        };
        let create_probes = |candidate: &&Candidate| {
            FACTORS
                .map(|factor| {
                    (0..self.seed_count).map(|seed| self.create_probe(seed, &[candidate], factor)).collect::<Vec<_>>()
                })
                .concat()
        };
        let outcomes = explorer.play_probes(&screened.iter().flat_map(create_probes).collect::<Vec<_>>())?;
        let list_values =
            |outcomes: &[Outcome]| outcomes.iter().map(|outcome| self.goal.measure(outcome)).collect::<Vec<_>>();
        let baseline_values = list_values(baseline);
        let mut measured = vec![];
        for (candidate, outcomes) in screened.iter().zip(outcomes.chunks(2 * self.seed_count as usize)) {
            let (smaller, larger) = outcomes.split_at(self.seed_count as usize);
            let is_graded = smaller.iter().zip(larger).any(|(smaller, larger)| smaller.trace != larger.trace);
            if !is_graded || outcomes.iter().any(|outcome| outcome.fault.is_some()) {
                continue;
            }
            let differences =
                [smaller, larger].map(|outcomes| stats::differences(&list_values(outcomes), &baseline_values));
            let scale = stats::mean(&baseline_values).abs();
            let get_statistic = |differences: &Vec<f64>| {
                self.goal.get_sign() * stats::mean(differences)
                    / (stats::standard_error(differences) + 0.02 * scale + 1e-9)
            };
            let statistics = differences.each_ref().map(get_statistic);
            let effect = (scale > 0.0).then(|| {
                differences.each_ref().map(|differences| (stats::mean(differences) / scale * 100.0).round() / 100.0)
            });
            let rating = candidate.rating + statistics[0].abs().max(statistics[1].abs()).min(4.0);
            measured.push((rating, FoundNumber { effect, ..candidate.number.clone() }, statistics));
        }
        Ok(measured)
    }

    /// The explorer's setup must have `kinds`, in order.
    pub fn find_numbers(
        &self,
        explorer: &mut Explorer,
        traces: &[Trace],
        kinds: &[EntityKind],
    ) -> Result<NumberReport, Interrupt> {
        let candidates = list_candidates(explorer, traces, kinds);
        let baseline = explorer
            .play_probes(&(0..self.seed_count).map(|seed| self.create_probe(seed, &[], 1.0)).collect::<Vec<_>>())?;
        let (positions, rules): (Vec<&Candidate>, Vec<&Candidate>) =
            candidates.iter().partition(|candidate| candidate.is_position);
        let mut measured = self.measure(explorer, &rules, &baseline)?;
        measured.sort_by(|left, right| right.0.total_cmp(&left.0));
        let is_clear = |statistic: &f64| statistic.abs() >= 2.0;
        if measured.len() < MIN_RULE_COUNT && !measured.iter().flat_map(|(.., statistics)| statistics).any(is_clear) {
            let changes_goal = |(.., statistics): &(f64, FoundNumber, [f64; 2])| *statistics != [0.0; 2];
            measured.extend(self.measure(explorer, &positions, &baseline)?.into_iter().filter(changes_goal));
        }
        let clear: Vec<f64> =
            measured.iter().take(MAX_ENABLED_COUNT).flat_map(|(.., statistics)| *statistics).filter(is_clear).collect();
        let improving_count = clear.iter().filter(|statistic| **statistic > 0.0).count();
        let is_at_floor = baseline.iter().all(|outcome| self.goal.measure(outcome) == 0.0);

        let setup = &explorer.source.setup;
        let mut numbers: Vec<FoundNumber> = vec![];
        for (index, (_, mut number, _)) in measured.into_iter().enumerate() {
            let is_taken = |name: &str| {
                BUILT_IN.contains(&name)
                    || ["prefab", "each", "called", "about", "like"].contains(&name)
                    || setup.fields.iter().any(|field| *field.name == *name)
                    || kinds.iter().any(|kind| kind.get_name().to_snake_case() == name)
                    || numbers.iter().any(|known| known.kind.is_none() && *known.name == *name)
            };
            if number.kind.is_none() {
                number.name = create_free_name(&number.name, is_taken);
            }
            numbers.push(FoundNumber { is_enabled: index < MAX_ENABLED_COUNT, ..number });
        }
        Ok(NumberReport {
            numbers,
            has_room_to_improve: is_at_floor || improving_count > 0 && 2 * improving_count >= clear.len(),
        })
    }
}
