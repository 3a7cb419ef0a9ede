//! Everything that changes during a playout. It holds no Rhai value, so it can be cloned and sent.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::SeedableRng;

use super::bots::Bot;
use super::gauges::Gauges;
use super::hooks::Mechanics;
use crate::game::{Button, Metrics, Random, Request};
use crate::mechanic::Name;
use crate::sims::world::{EntityId, FieldKey, KindId, Value, Vec2, World};
use crate::{Problem, Result};

const MAX_TIMERS: usize = 100_000;

/// Whose code is running. Each has its own stream of random numbers, so that none disturbs another's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Actor {
    Game,
    Player,
    Mechanic,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    Won,
    Lost,
    TimeUp,
    /// A mechanic has plainly broken the game.
    Broken,
    Fault(Problem),
}

#[derive(Clone)]
pub(super) struct Timer {
    pub function: Name,
    /// Passed to the function. The timer ends with it.
    pub entity: Option<EntityId>,
    pub repeat_ticks: Option<u32>,
}

/// What `setup` declares beyond the world's own rules.
#[derive(Clone, Default)]
pub(super) struct Wiring {
    pub buttons: Vec<Button>,
    /// A button's bit and a function.
    pub on_press: Vec<(u32, Name)>,
    pub on_spawn: Vec<(KindId, Name)>,
    pub field_names: Vec<Name>,
    pub levels: Option<Arc<super::levels::Levels>>,
    /// For a runner, the functions to call when a sprint begins and when a piece is laid.
    pub track: Option<[Name; 2]>,
}

impl Wiring {
    pub fn on_spawn(&self, kind: KindId) -> Option<&Name> {
        self.on_spawn.iter().find(|(known, _)| *known == kind).map(|(_, function)| function)
    }

    pub fn button(&self, name: &str) -> Result<u32> {
        Button::bit(name, self.buttons.iter().map(|button| &button.name))
    }
}

#[derive(Clone)]
pub(super) struct State {
    pub world: World,
    pub wiring: Arc<Wiring>,
    /// The game's own fields, in the order of the wiring's names.
    pub fields: Vec<Value>,
    /// By the tick that they are due, and then in the order that they were set.
    pub timers: BTreeMap<(u32, u64), Timer>,
    timers_set: u64,
    pub random: [Random; 3],
    /// As the playout began.
    pub initial_random: [Random; 3],
    pub mechanics: Mechanics,
    pub bot: Bot,
    pub recorded: Metrics,
    pub gauges: Gauges,
    pub ending: Option<Ending>,
    pub request: Option<Arc<Request>>,
    pub last_tick: u32,
    /// In cells. It is zero if no level is being played.
    pub level_size: Vec2,
    pub laying: Option<super::track::Laying>,
    /// How many of the request's changes have been applied.
    /// Whether a script has read `game.time` or an `age`, on which no search tells states apart.
    pub has_read_clock: std::cell::Cell<bool>,
    pub changes_applied: usize,
    /// Two entities that the game wants an interaction for, until someone takes the question.
    pub asked: Option<[EntityId; 2]>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            world: World::default(),
            wiring: Arc::default(),
            fields: vec![],
            timers: BTreeMap::new(),
            timers_set: 0,
            random: Self::streams(0, 0),
            initial_random: Self::streams(0, 0),
            mechanics: Mechanics::default(),
            bot: Bot::default(),
            recorded: Metrics::default(),
            gauges: Gauges::default(),
            ending: None,
            request: None,
            last_tick: 0,
            level_size: Vec2::ZERO,
            laying: None,
            changes_applied: 0,
            has_read_clock: false.into(),
            asked: None,
        }
    }
}

/// The fields that every game has. Only `gravity` can be written.
pub(super) const GAME_FIELDS: [&str; 4] = ["gravity", "time", "dt", "input"];

impl State {
    /// One generator for each [`Actor`].
    pub fn streams(game_seed: u64, seed: u64) -> [Random; 3] {
        crate::game::stream_seeds(game_seed, seed).map(Random::seed_from_u64)
    }

    /// The first ending stands.
    pub fn end(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }

    pub fn seconds(&self) -> f64 {
        f64::from(self.world.tick) * self.world.rules.step_secs
    }

    /// A field of an entity, or of the game.
    pub fn get(&self, owner: Option<EntityId>, key: &FieldKey) -> Result<Value> {
        if matches!((owner, &*key.name), (None, "time") | (Some(_), "age")) {
            self.has_read_clock.set(true);
        }
        match (owner, &*key.name) {
            (Some(id), _) => self.world.get(id, key),
            (None, "gravity") => Ok(Value::Vector(self.world.gravity)),
            (None, "time") => Ok(Value::Number(self.seconds())),
            (None, "dt") => Ok(Value::Number(self.world.rules.step_secs)),
            (None, "input") => Ok(Value::Vector(Vec2::new(self.world.input.x, self.world.input.y))),
            (None, name) => match self.wiring.field_names.iter().position(|known| &**known == name) {
                Some(slot) => Ok(self.fields[slot].clone()),
                None => self.world.named(name).map(|id| Value::Entity(Some(id))).ok_or_else(|| self.no_field(name)),
            },
        }
    }

    /// Returns the old value, unless it was the same.
    pub fn set(&mut self, owner: Option<EntityId>, key: &FieldKey, value: Value) -> Result<Option<Value>> {
        if let Some(id) = owner {
            return self.world.set(id, key, value);
        }
        let old = self.get(None, key)?;
        match (&*key.name, value.fit(&old, &key.name)?) {
            (_, same) if same == old => return Ok(None),
            ("gravity", Value::Vector(gravity)) if gravity.length() <= 1e9 => self.world.gravity = gravity,
            ("gravity", _) => return Err(Problem::new("`gravity` would grow past a billion")),
            (name, _) if GAME_FIELDS.contains(&name) => return Err(Problem::new(format!("`{name}` can only be read"))),
            (name, value) => {
                let slot = self.slot(name)?;
                self.fields[slot] = value;
            }
        }
        Ok(Some(old))
    }

    /// Adds a game field, unless there is one by this name.
    pub fn declare(&mut self, name: &Name, default: &Value) {
        if self.slot(name).is_err() && !GAME_FIELDS.contains(&&**name) {
            Arc::make_mut(&mut self.wiring).field_names.push(name.clone());
            self.fields.push(default.clone());
        }
    }

    fn slot(&self, name: &str) -> Result<usize> {
        self.wiring.field_names.iter().position(|known| &**known == name).ok_or_else(|| self.no_field(name))
    }

    fn no_field(&self, name: &str) -> Problem {
        let known = self.wiring.field_names.iter().map(|name| &**name).chain(GAME_FIELDS);
        let help = match crate::problem::closest(name, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("give it a first value in `setup`: `game.{name} = 0;`"),
        };
        Problem::new(format!("the game has no field called `{name}`")).help(help)
    }

    pub fn schedule(&mut self, in_ticks: u32, timer: Timer) -> Result<()> {
        if self.timers.len() >= MAX_TIMERS {
            return Err(Problem::new(format!("the game has reached the limit of {MAX_TIMERS} timers"))
                .help("`game.every` only needs calling once"));
        }
        self.timers_set += 1;
        self.timers.insert((self.world.tick.saturating_add(in_ticks.max(1)), self.timers_set), timer);
        Ok(())
    }

    /// Takes the next timer that is due.
    #[inline]
    pub fn due_timer(&mut self) -> Option<Timer> {
        self.timers.first_entry().filter(|entry| entry.key().0 <= self.world.tick).map(|entry| entry.remove())
    }
}
