//! What the native functions of one engine share.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rhai::{Dynamic, Engine, FuncArgs};

use super::ScriptSource;
use super::hooks::Compiled;
use super::modules::Modules;
use super::program::Program;
use super::state::{Actor, State};
use crate::mechanic::Name;
use crate::sims::world::{EntityId, FieldKey, Value};
use crate::{Problem, Result};

/// The Rhai operations that the game's script may use in one tick.
pub(super) const TICK_OPERATIONS: i64 = 2_000_000;

pub(super) const PLAYER_CHANGES: &str = "a player can look at the game but not change it";
const MAX_DEPTH: u32 = 6;

/// `game` in a script.
#[derive(Clone, Copy)]
pub(super) struct GameRef;

/// `state` in a mechanic or a script player: numbers kept between calls. A mechanic's has its id.
#[derive(Clone, Copy)]
pub(super) struct MemoryRef(pub Option<u32>);

pub(super) struct Host {
    pub source: ScriptSource,
    pub state: RefCell<State>,
    pub script: OnceCell<Program>,
    pub modules: Modules,
    /// The operations left to whoever is running.
    pub fuel: Cell<i64>,
    pub actor: Cell<Actor>,
    /// Whether `setup` is running, which is when things can be declared.
    pub declaring: Cell<bool>,
    /// Set by whatever differs between playouts: random numbers and hooks.
    pub varied: Cell<bool>,
    /// Whether the game itself has drawn a random number in this playout.
    pub seeded: Cell<bool>,
    /// How many calls from native functions into scripts are running inside one another.
    depth: Cell<u32>,
    pub compiled: RefCell<Vec<Rc<Compiled>>>,
    /// The names given to `game.record` anywhere in the scripts.
    pub recordable: RefCell<Vec<Name>>,
    /// What the script printed, if anyone is listening.
    pub printed: RefCell<Option<Vec<String>>>,
    /// The tick of each hook call, if anyone is listening.
    pub firings: RefCell<Option<Vec<(u32, Name)>>>,
}

impl Host {
    pub fn new(source: ScriptSource) -> Self {
        Self {
            source,
            state: RefCell::default(),
            script: OnceCell::new(),
            modules: Modules::default(),
            fuel: Cell::new(TICK_OPERATIONS),
            actor: Cell::new(Actor::Game),
            declaring: Cell::new(false),
            varied: Cell::new(false),
            seeded: Cell::new(false),
            depth: Cell::new(0),
            compiled: RefCell::default(),
            recordable: RefCell::default(),
            printed: RefCell::default(),
            firings: RefCell::default(),
        }
    }

    /// Calls one of the game's own functions. The state must not be borrowed.
    pub fn call(&self, engine: &Engine, function: &str, args: impl FuncArgs) -> Result<Dynamic> {
        if let Some((program, function)) = self.modules.find_function(function) {
            return self.call_in(engine, &program, &mut rhai::Scope::new(), function, args);
        }
        let script = self
            .script
            .get()
            .ok_or_else(|| Problem::new("the game's functions cannot run until its script has loaded"))?;
        self.call_in(engine, script, &mut rhai::Scope::new(), function, args)
    }

    pub fn call_in(
        &self,
        engine: &Engine,
        program: &Program,
        scope: &mut rhai::Scope,
        function: &str,
        args: impl FuncArgs,
    ) -> Result<Dynamic> {
        program.call(engine, scope, function, args).map_err(|error| self.explain(*error, &program.ast, function))
    }

    /// Runs script code from inside a native function. Rhai's own depth limit starts afresh there.
    pub fn nested<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.depth.get();
        if depth == MAX_DEPTH {
            return Err(Problem::new("hooks, methods and spawns keep setting one another off")
                .help("look for one that leads back to itself"));
        }
        self.depth.set(depth + 1);
        let result = body();
        self.depth.set(depth);
        result
    }

    /// The game's own functions, with how many arguments each takes.
    pub fn functions(&self) -> impl Iterator<Item = (&str, usize)> {
        self.script
            .get()
            .into_iter()
            .flat_map(|script| script.ast.iter_fn_def())
            .map(|function| (function.name.as_str(), function.params.len()))
    }

    pub fn has_function(&self, name: &str, params: usize) -> bool {
        match self.modules.find_function(name) {
            Some((program, function)) => program.has_function(function, params),
            None => self.script.get().is_some_and(|script| script.has_function(name, params)),
        }
    }

    /// Counts work done natively against whoever asked for it.
    pub fn charge(&self, operations: usize) {
        self.fuel.set(self.fuel.get() - operations as i64);
    }

    pub fn refuse_player(&self) -> Result<()> {
        match self.actor.get() {
            Actor::Player => Err(Problem::new(PLAYER_CHANGES).help("use `steer(x, y)` and `press(\"button\")`")),
            _ => Ok(()),
        }
    }

    /// Writes a field of an entity, or of the game, for whoever is running.
    pub fn write(&self, owner: Option<EntityId>, key: &FieldKey, value: Value) -> Result<()> {
        let state = &mut *self.state.borrow_mut();
        match self.actor.get() {
            Actor::Game => {
                if owner.is_none() && self.declaring.get() {
                    state.declare(&key.name, &value);
                }
                state.set(owner, key, value).map(drop)
            }
            Actor::Mechanic => match self.refuse_protected(state, owner, &key.name) {
                Err(refusal) if state.get(owner, key)? != value => Err(refusal),
                _ => {
                    let is_game_grant = || self.source.scope.game_field(&key.name).is_some_and(|field| field.writable);
                    state.set_by_mechanic(owner, key, value, owner.is_some() || is_game_grant())
                }
            },
            // Rhai writes `game.ball` back unchanged after a method call on it.
            Actor::Player if state.get(owner, key)? == value => Ok(()),
            Actor::Player => self.refuse_player(),
        }
    }
}
