//! Groups what has a position into kinds.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;
use rustc_hash::FxHashMap;

use super::controls::Controls;
use super::names::{DECORATION, LIBRARY, WordList, create_free_name, make_singular, split_words};
use super::paths::{CLASS_KEY, LENGTH_KEY, PathId, PathTable, UNORDERED_KEY};
use super::positions::{Position, find_positions};
use super::trace::{Trace, Value, is_singular};
use crate::external::job::KindSize;
use crate::mechanic::{KindPath, Language, Name};
use crate::playtest::stats;

const MAX_LIST_COUNT: usize = 9;
const MAX_SINGLE_COUNT: usize = 4;
const MAX_VARIANT_COUNT: usize = 5;
/// A Godot node that was never renamed has only these words.
const ENGINE_CLASS_WORDS: WordList = WordList("kinematic rigid body area node spatial animated sprite 2 3 d");

/// A list with such a name takes its holder's.
const CONTAINERS: WordList =
    WordList("sprite list item member all children instance array table active pool element draw data");
const GENERIC_NAMES: WordList = WordList("entity object thing actor");
const TARGETS: WordList = WordList("goal exit food apple fruit coin target door flag key ball gem");
const TYPE_FIELDS: [&str; 5] = [".type", ".kind", ".tag", ".class", ".name"];
const GONE_FLAGS: WordList = WordList("dead destroyed removed collected taken eaten broken");
const PRESENT_FLAGS: WordList = WordList("alive active play exist visible");

/// Which members of a list are of one kind.
#[derive(Clone, Debug, PartialEq)]
enum Variant {
    Any,
    /// A field's key, and its text.
    Tagged(&'static str, String),
    /// The path of a metatable.
    Class(PathId),
}

/// A kind, with where the traces have it.
#[derive(Clone, Debug)]
pub(super) struct EntityKind {
    pub declaration: KindPath,
    /// The list, or the one entity. `None` for a kind that is only a position.
    pub path: Option<PathId>,
    variant: Variant,
    pub is_unordered: bool,
    /// With y pointing down.
    pub points: Vec<[f64; 2]>,
    pub half_size: [f64; 2],
    /// Whether members are added during play.
    pub spawns: bool,
    /// The field that tells live members from dead ones that stay in the list, and its value in live ones.
    pub presence_flag: Option<(String, bool)>,
    rating: f64,
}

impl EntityKind {
    pub fn get_name(&self) -> &Name {
        &self.declaration.name
    }

    /// The paths of its members at one sample.
    pub fn list_members(&self, paths: &PathTable, trace: &Trace, sample: usize) -> Vec<PathId> {
        let Some(path) = self.path else { return vec![] };
        let candidates = if self.declaration.many { paths.list_elements(path).collect() } else { vec![path] };
        let get_field = |member, key| {
            paths.find_child(Some(member), key).map_or(&Value::Missing, |field| trace.get_value(field, sample))
        };
        let is_member = |member: &PathId| match &self.variant {
            _ if trace.get_value(*member, sample).get_object().is_none() => false,
            Variant::Any => true,
            Variant::Tagged(key, text) => matches!(get_field(*member, key), Value::Text(found) if **found == **text),
            Variant::Class(class) => get_field(*member, CLASS_KEY) == trace.get_value(*class, sample),
        };
        candidates.into_iter().filter(is_member).collect()
    }

    /// The ids of all that were ever its members.
    pub fn list_object_ids(&self, paths: &PathTable, trace: &Trace) -> BTreeSet<u64> {
        let list_ids = |sample| {
            self.list_members(paths, trace, sample)
                .into_iter()
                .filter_map(move |member| trace.get_value(member, sample).get_object())
        };
        (0..trace.get_sample_count()).flat_map(list_ids).collect()
    }

    pub fn get_mean_point(&self) -> [f64; 2] {
        [0, 1].map(|axis| stats::median(&self.points.iter().map(|point| point[axis]).collect::<Vec<_>>()))
    }
}

struct KindFinder<'a> {
    paths: &'a PathTable,
    traces: &'a [Trace],
    language: Language,
    positions: Vec<Position>,
    /// Indices into `positions`, by owner.
    by_owner: FxHashMap<PathId, usize>,
}

/// The kinds in `traces`. The avatar's, if there is one, is first.
pub(super) fn find_kinds(
    paths: &PathTable,
    traces: &[Trace],
    controls: &Controls,
    language: Language,
) -> Vec<EntityKind> {
    let positions = find_positions(paths, &traces.iter().collect::<Vec<_>>());
    let by_owner =
        positions.iter().enumerate().filter_map(|(index, position)| Some((position.owner?, index))).collect();
    let finder = KindFinder { paths, traces, language, positions, by_owner };
    let mut lists = finder.find_lists();
    let avatar = controls.avatar.as_ref().map(|position| finder.describe_avatar(position, controls));
    let list_ids =
        |kind: &EntityKind| traces.iter().map(|trace| kind.list_object_ids(paths, trace)).collect::<Vec<_>>();
    let is_subset = |part: &[BTreeSet<u64>], whole: &[BTreeSet<u64>]| {
        part.iter().zip(whole).all(|(part, whole)| part.is_subset(whole)) && part.iter().any(|part| !part.is_empty())
    };

    // The same entities may be in several lists, such as a group and the list of everything.
    let mut taken_ids: Vec<Vec<BTreeSet<u64>>> = avatar.iter().map(list_ids).collect();
    lists.sort_by(|left, right| right.rating.total_cmp(&left.rating));
    let mut singles = finder.find_singles(controls.avatar.as_ref());
    lists.retain(|kind| {
        let ids = list_ids(kind);
        let has_one_member = ids.iter().all(|ids| ids.len() <= 1);
        let is_taken = taken_ids.iter().any(|taken| is_subset(&ids, taken))
            || has_one_member && singles.iter().any(|single| is_subset(&ids, &list_ids(single)));
        if !is_taken {
            taken_ids.push(ids);
        }
        !is_taken
    });
    // A list in which nothing happens, named like a livelier one, is a stale copy or a room that is not in use.
    let mut names = BTreeSet::new();
    lists.retain(|kind| names.insert(kind.get_name().clone()) || kind.rating >= 2.0);
    lists.truncate(MAX_LIST_COUNT);
    singles.retain(|kind| !taken_ids.iter().any(|taken| is_subset(&list_ids(kind), taken)));
    singles.sort_by(|left, right| right.rating.total_cmp(&left.rating));
    singles.truncate(MAX_SINGLE_COUNT);

    let mut others = [singles, lists].concat();
    others.sort_by(|left, right| right.rating.total_cmp(&left.rating));
    let mut kinds: Vec<EntityKind> = vec![];
    for mut kind in avatar.into_iter().chain(others) {
        let is_taken = |name: &str| {
            name.eq_ignore_ascii_case("game") || kinds.iter().any(|known| known.get_name().eq_ignore_ascii_case(name))
        };
        // A snake's segments are in the list that its head is in.
        let is_avatars_list = kinds.first().is_some_and(|avatar| {
            avatar.path.is_some_and(|path| paths[path].parent.is_some() && paths[path].parent == kind.path)
        });
        let stem = kind.get_name().to_upper_camel_case();
        let name = create_free_name(&if is_avatars_list && is_taken(&stem) { stem + "Part" } else { stem }, is_taken);
        kind.declaration.name =
            if name.starts_with("the_") { create_free_name(&name.to_upper_camel_case(), is_taken) } else { name };
        kinds.push(kind);
    }
    kinds
}

impl KindFinder<'_> {
    fn get_position(&self, owner: PathId) -> Option<&Position> {
        self.by_owner.get(&owner).map(|index| &self.positions[*index])
    }

    fn count_moves(&self, position: &Position) -> usize {
        self.traces.iter().map(|trace| position.count_moves(trace, ..)).sum()
    }

    fn is_primary(&self, path: PathId) -> bool {
        self.traces.iter().any(|trace| trace.is_primary(path))
    }

    /// A kind whose members have their positions where `example` has.
    fn create_kind(&self, words: &[String], path: Option<PathId>, many: bool, example: &Position) -> EntityKind {
        let paths = self.paths;
        let express = |coordinate: PathId| match example.owner {
            Some(owner) => format!("entity{}", paths.get_suffix(owner, coordinate)),
            None => paths[coordinate].text.clone(),
        };
        let [x, y] = example.coordinates.map(|coordinate| coordinate.map(express));
        let has_child = |key| paths.find_child(example.owner, key).is_some();
        let is_default = match (self.language, x.as_deref().filter(|_| y.is_some())) {
            (Language::Lua, Some("entity.x")) => ![".body", ".position", ".pos"].into_iter().any(has_child),
            (Language::Lua, Some("entity.pos.x" | "entity.position.x")) => !has_child(".body"),
            (Language::Lua, Some("entity.body:getX()")) | (Language::GdScript, Some("entity.global_position.x")) => {
                true
            }
            _ => false,
        };
        let find_number = |name: &str| {
            let field = paths.find_child(example.owner.or(Some(example.get_path())), &format!(".{name}"))?;
            self.traces.iter().find_map(|trace| trace.list_numbers(field).next())
        };
        EntityKind {
            declaration: KindPath {
                name: words.join("_").trim_end_matches("_2_d").trim_end_matches("_3_d").into(),
                path: path.map(|path| paths[path].text.clone()).unwrap_or_default(),
                many,
                x: x.filter(|_| !is_default),
                y: y.filter(|_| !is_default),
                ..KindPath::default()
            },
            path,
            variant: Variant::Any,
            is_unordered: many && paths.find_child(path, UNORDERED_KEY).is_some(),
            points: vec![],
            half_size: KindSize::measure(find_number).half_size,
            spawns: false,
            presence_flag: None,
            rating: 0.0,
        }
    }

    fn create_single(&self, position: &Position) -> EntityKind {
        let list = position
            .owner
            .filter(|owner| self.paths[*owner].element == Some(*owner))
            .and_then(|owner| self.paths[owner].parent);
        let words = list.map_or_else(|| position.words.clone(), |list| self.name_members(list));
        let mut kind = self.create_kind(&words, position.owner, false, position);
        kind.points = self
            .traces
            .iter()
            .flat_map(|trace| (0..trace.get_sample_count()).filter_map(|sample| position.get_point(trace, sample)))
            .collect();
        kind
    }

    fn describe_avatar(&self, position: &Position, controls: &Controls) -> EntityKind {
        let mut kind = self.create_single(position);
        if position.words.iter().all(|word| ENGINE_CLASS_WORDS.contains(word)) {
            kind.declaration.name = "player".into();
        }
        // An entity with no name of its own is reached as the first of its list.
        if let Some(owner) = position.owner.filter(|owner| !self.paths.is_expression(*owner)) {
            let element = self.paths[owner].element.unwrap_or(owner);
            let relative = Position { owner: Some(element), ..position.clone() };
            let list = self.create_kind(
                &[make_singular(&self.paths[element].words.join("_"))],
                self.paths[element].parent,
                true,
                &relative,
            );
            kind = EntityKind { points: kind.points, ..list };
        }
        if let Some((angle, factor)) = controls.heading {
            let owner =
                position.owner.filter(|owner| self.paths.list_ancestry(angle).any(|ancestor| ancestor == *owner));
            let path = owner.map_or(self.paths[angle].text.clone(), |owner| {
                format!("entity{}", self.paths.get_suffix(owner, angle))
            });
            kind.declaration.angle = Some(if factor == 1.0 { path } else { format!("{path} * {factor:.6}") });
        }
        kind
    }

    fn find_singles(&self, avatar: Option<&Position>) -> Vec<EntityKind> {
        let (paths, mut kinds) = (self.paths, vec![]);
        for position in &self.positions {
            let (path, move_count) = (position.get_path(), self.count_moves(position));
            let is_part_of_another = paths.list_ancestry(position.owner.unwrap_or(path)).skip(1).any(|ancestor| {
                self.get_position(ancestor)
                    .is_some_and(|whole| 2 * self.count_moves(whole) > move_count && move_count > 0)
            });
            let is_avatar = avatar.is_some_and(|avatar| {
                avatar.get_path() == path || avatar.owner.is_some() && avatar.owner == position.owner
            });
            let is_target = TARGETS.matches_any(&position.words);
            if is_avatar
                || is_part_of_another
                || !(move_count > 0 || is_target)
                || paths[path].element.is_some_and(|element| Some(element) == position.owner)
                || !self.is_primary(path)
                || !paths.is_expression(path)
                || !is_singular(paths, self.traces, path)
                || position.owner.is_some_and(|owner| paths[owner].text == "game")
                || DECORATION.matches_any(&position.words)
                || LIBRARY.matches_any(&paths.list_all_words(path))
            {
                continue;
            }
            let mut kind = self.create_single(position);
            let sample_count: usize = self.traces.iter().map(Trace::get_sample_count).sum();
            kind.rating = 2.0 * f64::from(move_count > 0)
                + 2.0 * f64::from(is_target)
                + 1.5 * kind.points.len() as f64 / sample_count.max(1) as f64
                - 0.1 * f64::from(paths[path].depth)
                - 1.5 * f64::from(position.coordinates.contains(&None));
            kinds.push(kind);
        }
        kinds
    }

    /// What one member of `list` is called.
    fn name_members(&self, list: PathId) -> Vec<String> {
        let own_words = &self.paths[list].words;
        let is_vague = |holder: &&Vec<String>| match &own_words[..] {
            [word] => {
                CONTAINERS.contains(word)
                    || GENERIC_NAMES.contains(&make_singular(word))
                        && holder.last().is_some_and(|last| last.ends_with('s'))
            }
            _ => false,
        };
        let mut words = self.paths[list]
            .parent
            .map(|holder| &self.paths[holder].words)
            .filter(is_vague)
            .unwrap_or(own_words)
            .clone();
        if words.len() > 1 {
            words.retain(|word| !WordList("list of all table array entities").contains(word));
        }
        if let Some(last) = words.last_mut() {
            *last = make_singular(last);
        }
        words
    }

    fn find_lists(&self) -> Vec<EntityKind> {
        let (paths, mut kinds) = (self.paths, vec![]);
        for list in paths.list_ids().filter(|list| paths.find_child(Some(*list), LENGTH_KEY).is_some()) {
            let words = self.name_members(list);
            let is_reachable =
                paths[list].parent.is_none() || paths.is_expression(list) && is_singular(paths, self.traces, list);
            let is_decoration = words.last().is_some_and(|word| {
                DECORATION.contains(word) && !word.starts_with("star")
                    || WordList("point marker position spawner").contains(word) && words.len() > 1
                    || WordList("layer rect row").contains(word)
            }) || LIBRARY.matches_any(&paths.list_all_words(list));
            let positions = paths.list_elements(list).filter_map(|element| self.get_position(element));
            let example = positions
                .filter(|position| !position.coordinates.contains(&None) || self.count_moves(position) > 0)
                .max_by_key(|position| self.count_moves(position));
            let Some(example) = example.filter(|_| is_reachable && !is_decoration && self.is_primary(list)) else {
                continue;
            };
            let whole = self.create_kind(&words, Some(list), true, example);
            kinds.extend(self.split_variants(whole).into_iter().filter_map(|kind| self.measure_list(kind)));
        }
        kinds
    }

    /// One kind for each type of entity in a mixed list.
    fn split_variants(&self, whole: EntityKind) -> Vec<EntityKind> {
        let (paths, list) = (self.paths, whole.path.unwrap_or(PathId(0)));
        let list_fields =
            |key| paths.list_elements(list).filter_map(move |element| paths.find_child(Some(element), key));
        let create_variant = |name: &str, variant, filter: String| {
            let mut kind = EntityKind { variant, ..whole.clone() };
            kind.declaration.name = name.into();
            kind.declaration.filter = Some(filter);
            kind
        };
        for key in TYPE_FIELDS {
            let values =
                self.traces.iter().flat_map(|trace| list_fields(key).flat_map(|field| trace.get_changes(field)));
            let texts: BTreeSet<&str> = values
                .filter_map(|(_, value)| if let Value::Text(text) = value { Some(&**text) } else { None })
                .collect();
            if (2..=MAX_VARIANT_COUNT).contains(&texts.len())
                && texts
                    .iter()
                    .all(|text| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_- ".contains(&byte)))
            {
                return texts
                    .into_iter()
                    .map(|text| {
                        create_variant(text, Variant::Tagged(key, text.into()), format!("entity{key} == {text:?}"))
                    })
                    .collect();
            }
        }
        let mut classes: BTreeSet<PathId> = BTreeSet::new();
        for trace in self.traces {
            let ids: BTreeSet<u64> = list_fields(CLASS_KEY)
                .flat_map(|field| trace.get_changes(field))
                .filter_map(|(_, value)| value.get_object())
                .collect();
            let is_class = |path: &PathId| {
                matches!(trace.get_changes(*path), [(_, Value::Object(id))] if ids.contains(id))
                    && trace.is_primary(*path)
                    && paths.is_expression(*path)
            };
            classes.extend(trace.list_paths().filter(is_class));
        }
        let get_class_name = |class: PathId| {
            let named = paths.list_ancestry(class).find(|id| {
                !paths[*id].key.get_text().starts_with(".__")
                    && !WordList("mt meta metatable").matches_any(&paths[*id].words)
            });
            paths[named.unwrap_or(class)].words.join("_")
        };
        if !(2..=2 * MAX_VARIANT_COUNT).contains(&classes.len()) {
            let mut named = whole.clone();
            if let Some(class) =
                classes.first().filter(|_| classes.len() == 1 && GENERIC_NAMES.contains(whole.get_name()))
            {
                named.declaration.name = get_class_name(*class).into();
            }
            return vec![named];
        }
        let create_class = |class: PathId| {
            create_variant(
                &get_class_name(class),
                Variant::Class(class),
                format!("getmetatable(entity) == {}", paths[class].text),
            )
        };
        classes.into_iter().map(create_class).collect()
    }

    /// Fills in what the members of `kind` did. `None` if it had none with a position.
    fn measure_list(&self, mut kind: EntityKind) -> Option<EntityKind> {
        let paths = self.paths;
        let (mut moves, mut vanishes) = (false, false);
        let mut flags: BTreeMap<&str, BTreeSet<bool>> = BTreeMap::new();
        for trace in self.traces {
            let mut previous: FxHashMap<u64, [f64; 2]> = FxHashMap::default();
            for sample in 0..trace.get_sample_count() {
                let mut current = FxHashMap::default();
                for member in kind.list_members(paths, trace, sample) {
                    let point = self.get_position(member).and_then(|position| position.get_point(trace, sample));
                    let Some((id, point)) = trace.get_value(member, sample).get_object().zip(point) else { continue };
                    kind.spawns |= sample > 0 && !previous.contains_key(&id);
                    moves |= previous.get(&id).is_some_and(|before| *before != point);
                    kind.points.push(point);
                    current.insert(id, point);
                    for field in &paths[member].children {
                        if let Value::Bool(flag) = trace.get_value(*field, sample) {
                            flags.entry(paths[*field].key.get_text()).or_default().insert(*flag);
                        }
                    }
                }
                vanishes |= previous.keys().any(|id| !current.contains_key(id));
                previous = current;
            }
        }
        // Some games keep dead entities in their lists.
        let find_flag = |(key, values): (&&str, &BTreeSet<bool>)| {
            let words = split_words(key);
            match (GONE_FLAGS.matches_any(&words), PRESENT_FLAGS.matches_any(&words)) {
                (true, _) if values.contains(&true) => Some((key.to_string(), false)),
                (false, true) if values.len() == 2 => Some((key.to_string(), true)),
                _ => None,
            }
        };
        kind.presence_flag = flags.iter().filter(|_| !vanishes).find_map(find_flag);
        let presence = (kind.presence_flag.as_ref())
            .map(|(key, is_true_if_live)| format!("{}entity{key}", if *is_true_if_live { "" } else { "not " }));
        kind.declaration.filter = [kind.declaration.filter.take(), presence.clone()]
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first} and {second}"));
        let words = split_words(kind.get_name());
        kind.rating = 2.0 * f64::from(moves)
            + f64::from(kind.spawns)
            + f64::from(vanishes || presence.is_some())
            + f64::from(TARGETS.matches_any(&words))
            - 2.5 * f64::from(DECORATION.matches_any(&words))
            - 0.5 * f64::from(WordList("entity object bullet shot laser").matches_any(&words));
        (!kind.points.is_empty()).then_some(kind)
    }
}
