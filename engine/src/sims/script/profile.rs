//! Samples the granted fields during plain play.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::play::ScriptGame;
use super::state::State;
use crate::game::{FieldRange, Input, Profile, Request, Steppable};
use crate::mechanic::{GAME, Name, Scope};
use crate::sims::world::{Dial, EntityId, FieldKey, Kind, Value, Vec2};

/// About how many times a playout is sampled.
const SAMPLE_COUNT: u32 = 100;
/// Of each kind, at each sample.
const MAX_ENTITY_COUNT: usize = 6;

#[derive(Default)]
struct Series {
    values: Vec<f64>,
    last_values: FxHashMap<Option<EntityId>, Vec2>,
    change_count: usize,
}

impl Series {
    /// `exact` tells vectors of the same length apart.
    fn add_value(&mut self, owner: Option<EntityId>, value: f64, exact: Vec2) {
        self.values.push(value);
        self.change_count +=
            usize::from(self.last_values.insert(owner, exact).is_some_and(|last| !last.abs_diff_eq(exact, 1e-9)));
    }

    fn summarize(mut self) -> FieldRange {
        let (first, count) = (self.values[0], self.values.len());
        self.values.sort_by(f64::total_cmp);
        let [low, typical, high] = [0, count / 2, count - 1].map(|index| self.values[index]);
        FieldRange { first, low, high, typical, change_share: self.change_count as f64 / count as f64 }
    }
}

fn sample_fields(state: &State, scope: &Scope, series: &mut IndexMap<String, Series>) {
    for (kind, owner) in &scope.owners {
        let entities: Vec<Option<EntityId>> = match state.world.rules.kind(kind) {
            _ if &**kind == GAME => vec![None],
            Ok(kind) => state.world.all(kind).take(MAX_ENTITY_COUNT).map(|entity| Some(entity.id)).collect(),
            Err(_) => vec![],
        };
        for (name, field) in owner.fields.iter().filter(|(_, field)| field.getter.is_none()) {
            let (key, path) = (FieldKey::new(name), format!("{kind}.{name}"));
            for entity in &entities {
                let mut add =
                    |path: String, value, exact| series.entry(path).or_default().add_value(*entity, value, exact);
                match state.get(*entity, &key) {
                    Ok(Value::Number(number)) => add(path.clone(), number, Vec2::splat(number)),
                    Ok(Value::Vector(vector)) => {
                        add(path.clone(), vector.length(), vector);
                        for axis in &field.components {
                            let component = if &**axis == "x" { vector.x } else { vector.y };
                            add(format!("{path}.{axis}"), component, Vec2::splat(component));
                        }
                    }
                    _ => {}
                }
            }
        }
    }
}

impl ScriptGame {
    pub(super) fn sample_playouts(&mut self, requests: &[Request]) -> Profile {
        let (mut series, mut spawn_counts) = (IndexMap::<String, Series>::new(), IndexMap::<Name, f64>::new());
        // By kind, the sum of its entities' lifetimes in a mean playout.
        let mut entity_secs = IndexMap::<Name, f64>::new();
        for request in requests {
            self.start_playout(request, false);
            let stride = (self.host.state.borrow().last_tick / SAMPLE_COUNT).max(1);
            for tick in 0.. {
                if tick % stride == 0 {
                    let state = self.host.state.borrow();
                    sample_fields(&state, &self.host.source.scope, &mut series);
                    let sample_secs = f64::from(stride) * state.world.rules.step_secs / requests.len() as f64;
                    for (index, kind) in state.world.rules.kinds.iter().enumerate() {
                        *entity_secs.entry(kind.name.clone()).or_default() +=
                            state.world.all(index).count() as f64 * sample_secs;
                    }
                }
                if !self.step(Input::default()) {
                    break;
                }
            }
            let world = &self.host.state.borrow().world;
            for (index, kind) in world.rules.kinds.iter().enumerate() {
                *spawn_counts.entry(kind.name.clone()).or_default() +=
                    f64::from(world.count_spawned(index)) / requests.len() as f64;
            }
            series.values_mut().for_each(|series| series.last_values.clear());
        }
        let ranges = series.into_iter().map(|(path, series)| (path, series.summarize())).collect();
        let get_lifetime = |kind: &Kind| {
            let secs = match spawn_counts.get(&kind.name)? {
                0.0 => kind.template[Dial::Lifetime],
                count => entity_secs[&kind.name] / count,
            };
            (secs > 0.0).then(|| (kind.name.clone(), secs))
        };
        let lifetimes_secs = self.rules().kinds.iter().filter_map(get_lifetime).collect();
        Profile {
            ranges,
            spawn_counts,
            lifetimes_secs,
            extent: Some(self.rules().view.min_element()),
            avatar_kind: None,
        }
    }
}
