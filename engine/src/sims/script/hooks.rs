//! Runs mechanics when the game calls a hook, within limits that are counted and never timed.

use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use rhai::{Dynamic, Engine};

use super::host::{GameRef, Host, MemoryRef};
use super::program::Program;
use super::state::{Actor, Ending, State};
use crate::game::{Change, Metrics};
use crate::mechanic::{GAME, Hook, Mechanic, ONCE, Type};
use crate::sims::world::{EntityId, FieldKey, Rounder, Value, Vec2};
use crate::{Problem, Result, sandbox};

/// Mechanics share a store of operations that starts this full, and never holds more.
const OPERATIONS: i64 = 150_000;
const OPERATIONS_PER_TICK: i64 = 1_000;
const SPAWNS: f64 = 200.0;
const SPAWNS_PER_SECOND: f64 = 20.0;
const COMPILED_KEPT: usize = 16;

/// The installed mechanics and all that they remember.
#[derive(Clone, Default)]
pub(super) struct Mechanics {
    installed: Vec<Installed>,
    /// The one that is running.
    running: usize,
    operations_owed: i64,
    paid_until_tick: u32,
    /// Inside `for_seconds`: when it ends, and which run of such a block this is.
    timed: Option<(u32, u64)>,
    timed_runs: u64,
    undo: Vec<Undo>,
    /// Whether the hook [`ONCE`] is due.
    pub starting: bool,
    /// What the running mechanic spawned last.
    pub newborn: Option<EntityId>,
}

#[derive(Clone)]
struct Installed {
    id: u32,
    mechanic: Arc<Mechanic>,
    has_started: bool,
    memory: Metrics,
    /// For each `cooldown` and `every`, by its place in the code: a time or a count.
    sites: Vec<(rhai::Position, Site, f64)>,
}

/// What is kept for a call: the tick on which it is next ready, or how often it has been made.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    Time,
    Count,
}

#[derive(Clone)]
struct Undo {
    due: u32,
    run: u64,
    owner: Option<EntityId>,
    /// The field and its old value, or nothing to destroy `owner`.
    restore: Option<(FieldKey, Value)>,
}

pub(super) struct Compiled {
    mechanic: Arc<Mechanic>,
    program: Program,
    uses_game: bool,
    uses_state: bool,
    /// By handler, the objects that it is attached to.
    objects: Vec<Vec<FieldKey>>,
}

impl Mechanics {
    pub fn is_empty(&self) -> bool {
        self.installed.is_empty()
    }

    pub fn memory(&mut self, id: u32) -> Option<&mut Metrics> {
        self.installed.iter_mut().find(|installed| installed.id == id).map(|installed| &mut installed.memory)
    }

    /// What the running mechanic keeps for the call at `position`.
    pub fn site(&mut self, position: rhai::Position, kind: Site) -> Option<&mut f64> {
        let sites = &mut self.installed.get_mut(self.running)?.sites;
        let at = sites.iter().position(|(known, ..)| *known == position).unwrap_or_else(|| {
            sites.push((position, kind, 0.0));
            sites.len() - 1
        });
        Some(&mut sites[at].2)
    }

    /// Adds what they remember to a state's key, with times counted from `tick`.
    pub fn round(&self, tick: u32, rounder: &mut Rounder) {
        for Installed { memory, sites, .. } in &self.installed {
            memory.iter().for_each(|(_, number)| rounder.number(number));
            let left =
                sites.iter().map(|(_, kind, kept)| if *kind == Site::Time { kept - f64::from(tick) } else { *kept });
            left.enumerate()
                .filter(|(_, left)| *left > 0.0)
                .for_each(|(at, left)| (at, left as u32).hash(&mut rounder.hasher));
        }
        for Undo { due, owner, restore, .. } in &self.undo {
            (due.saturating_sub(tick), owner).hash(&mut rounder.hasher);
            restore.iter().for_each(|(_, old)| rounder.value(old));
        }
    }

    pub fn begin_timed(&mut self, due: u32) {
        self.timed_runs += 1;
        self.timed = Some((due, self.timed_runs));
    }

    pub fn end_timed(&mut self) {
        self.timed = None;
    }
}

impl State {
    pub fn apply(&mut self, Change { id, mechanic }: &Change) {
        self.mechanics.installed.retain(|installed| installed.id != *id);
        self.mechanics.starting = true;
        self.mechanics.installed.push(Installed {
            id: *id,
            mechanic: mechanic.clone(),
            has_started: false,
            memory: Metrics::default(),
            sites: vec![],
        });
    }

    /// Unless `is_granted`, the write comes from one of the game's own methods, which the mechanic has called.
    pub fn set_by_mechanic(
        &mut self,
        owner: Option<EntityId>,
        key: &FieldKey,
        value: Value,
        is_granted: bool,
    ) -> Result<()> {
        if let Some((due, run)) = self.mechanics.timed {
            self.world.add_marker(owner, Some(due));
            let covers =
                |undo: &&mut Undo| undo.owner == owner && undo.restore.as_ref().is_some_and(|(known, _)| known == key);
            // An effect that is still on has its clock restarted, and does not stack.
            if let Some(undo) = self.mechanics.undo.iter_mut().find(covers).filter(|undo| undo.run != run) {
                undo.due = undo.due.max(due);
                return Ok(());
            }
        }
        let Some(old) = self.set(owner, key, value.clone())? else { return Ok(()) };
        if is_granted {
            self.gauges.written(&key.name, &old, &value);
            self.world.add_marker(owner, None);
            self.end_if_broken();
        }
        if let (Some(entity), Some(arena)) = (owner.and_then(|id| self.world.entity(id)), self.world.rules.arena) {
            let moved = matches!(&*key.name, "position" | "x" | "y");
            self.world.escapes += u32::from(moved && entity.position.abs().cmpgt(arena).any());
        }
        if let Some((due, run)) = self.mechanics.timed {
            let noted = self
                .mechanics
                .undo
                .iter()
                .any(|undo| undo.owner == owner && undo.restore.as_ref().is_some_and(|(known, _)| known == key));
            if !noted {
                self.mechanics.undo.push(Undo { due, run, owner, restore: Some((key.clone(), old)) });
            }
        }
        Ok(())
    }

    pub fn spawned_by_mechanic(&mut self, id: EntityId) -> Result<()> {
        (self.gauges.spawns, self.mechanics.newborn) = (self.gauges.spawns + 1, Some(id));
        if f64::from(self.gauges.spawns) > SPAWNS + SPAWNS_PER_SECOND * self.seconds() {
            let limit =
                format!("a mechanic may spawn {SPAWNS} entities, and {SPAWNS_PER_SECOND} more for each second of play");
            return Err(Problem::new("the mechanic floods the game with spawns").help(limit));
        }
        if let Some((due, run)) = self.mechanics.timed {
            self.mechanics.undo.push(Undo { due, run, owner: Some(id), restore: None });
        }
        self.world.add_marker(Some(id), self.mechanics.timed.map(|(due, _)| due));
        self.end_if_broken();
        Ok(())
    }

    fn end_if_broken(&mut self) {
        if self.request.as_ref().is_some_and(|request| request.scenario.ends_when_broken) {
            let signs = self.gauges.read_mechanic_signs();
            if signs.has_runaway_growth() || signs.is_flood(self.seconds()) {
                self.end(Ending::Broken);
            }
        }
    }

    /// Undoes the timed effects whose time is up.
    #[inline]
    pub fn end_timed_effects(&mut self) -> Result<()> {
        while let Some(at) = self.mechanics.undo.iter().rposition(|undo| undo.due <= self.world.tick) {
            match self.mechanics.undo.remove(at) {
                Undo { owner: Some(id), .. } if !self.world.is_alive(id) => {}
                Undo { owner, restore: Some((key, old)), .. } => drop(self.set(owner, &key, old)?),
                Undo { owner, .. } => owner.into_iter().for_each(|id| self.world.destroy(id)),
            }
        }
        Ok(())
    }

    /// The native work that a write inside `for_seconds` can take.
    pub fn timed_effects(&self) -> usize {
        self.mechanics.undo.len()
    }
}

impl Host {
    /// `game.hook(name, args)`. A hook that the manifest does not declare is ignored.
    pub fn call_hook(&self, engine: &Engine, name: &str, args: &[Dynamic]) -> Result<()> {
        self.varied.set(true);
        let Some((index, name, hook)) = self.source.scope.hooks.get_full(name) else { return Ok(()) };
        self.check_arguments(name, hook, args)?;
        let installed = {
            let state = &mut *self.state.borrow_mut();
            state.gauges.fired(index);
            self.firings.borrow_mut().iter_mut().for_each(|firings| firings.push((state.world.tick, name.clone())));
            state.mechanics.installed.len()
        };
        for at in 0..installed {
            let (id, compiled) = {
                let state = &mut *self.state.borrow_mut();
                let (count, installed) = (state.mechanics.installed.len(), &mut state.mechanics.installed[at]);
                let Some(handler) = installed.mechanic.handlers.iter().position(|handler| handler.hook == *name) else {
                    continue;
                };
                if &**name == ONCE && std::mem::replace(&mut installed.has_started, true) {
                    continue;
                }
                let (id, compiled) = (installed.id, self.compiled(engine, &installed.mechanic, count)?);
                let lives =
                    |key| matches!(state.get(None, key), Ok(Value::Entity(Some(id))) if state.world.is_alive(id));
                if !compiled.objects[handler].iter().all(lives) {
                    continue;
                }
                (id, compiled)
            };
            let mut scope = rhai::Scope::new();
            if compiled.uses_game {
                scope.push(GAME, GameRef);
            }
            if compiled.uses_state {
                scope.push("state", MemoryRef(Some(id)));
            }
            self.as_mechanic(at, || self.call_in(engine, &compiled.program, &mut scope, name, args.to_vec())).map_err(
                |mut problem| {
                    if !problem.message.starts_with("in `") {
                        problem.message = format!("in `{name}`, {}", problem.message);
                    }
                    problem
                },
            )?;
        }
        Ok(())
    }

    /// Runs `body` on the mechanics' account.
    fn as_mechanic(&self, at: usize, body: impl FnOnce() -> Result<Dynamic>) -> Result<()> {
        let (outer_actor, outer_fuel) = (self.actor.replace(Actor::Mechanic), self.fuel.get());
        let outer_mechanic = {
            let State { mechanics, world, .. } = &mut *self.state.borrow_mut();
            if outer_actor != Actor::Mechanic {
                let earned = i64::from(world.tick - std::mem::replace(&mut mechanics.paid_until_tick, world.tick))
                    * OPERATIONS_PER_TICK;
                self.fuel.set(OPERATIONS - (mechanics.operations_owed - earned).max(0));
            }
            std::mem::replace(&mut mechanics.running, at)
        };
        let result = self.nested(body);
        self.actor.set(outer_actor);
        let mechanics = &mut self.state.borrow_mut().mechanics;
        (mechanics.running, mechanics.newborn) = (outer_mechanic, None);
        if outer_actor != Actor::Mechanic {
            mechanics.operations_owed = OPERATIONS - self.fuel.replace(outer_fuel);
        }
        result.map(drop)
    }

    /// Checks a mechanic, and compiles it with its clamps written in. It is one of `together` that are in use.
    pub fn compiled(&self, engine: &Engine, mechanic: &Arc<Mechanic>, together: usize) -> Result<Rc<Compiled>> {
        let cache = &mut *self.compiled.borrow_mut();
        if let Some(found) = cache.iter().rfind(|compiled| Arc::ptr_eq(&compiled.mechanic, mechanic)) {
            return Ok(found.clone());
        }
        mechanic.check(&self.source.scope)?;
        let text = mechanic.with_clamps(&self.source.scope).to_string();
        let ast = engine.compile(&text).map_err(|error| sandbox::syntax_problem("mechanic", &text, &error))?;
        if cache.len() >= COMPILED_KEPT + together {
            cache.remove(0);
        }
        let compiled = Rc::new(Compiled {
            mechanic: mechanic.clone(),
            program: ast.into(),
            uses_game: text.contains(GAME),
            uses_state: text.contains("state."),
            objects: (mechanic.handlers.iter())
                .map(|handler| handler.objects(&self.source.scope).iter().map(|name| FieldKey::new(name)).collect())
                .collect(),
        });
        cache.push(compiled.clone());
        Ok(compiled)
    }

    fn check_arguments(&self, name: &str, hook: &Hook, args: &[Dynamic]) -> Result<()> {
        let help = || format!("make the call match `args` under [hooks.{name}] in tinker.toml");
        if args.len() != hook.params.len() {
            return Err(Problem::new(format!(
                "the hook `{name}` takes {} values, not {}",
                hook.params.len(),
                args.len()
            ))
            .help(help()));
        }
        match hook.params.iter().zip(args).find(|((_, ty), arg)| !self.is_a(arg, ty)) {
            Some(((param, ty), _)) => {
                Err(Problem::new(format!("`{param}` in the hook `{name}` must be {ty}")).help(help()))
            }
            None => Ok(()),
        }
    }

    pub fn is_a(&self, value: &Dynamic, ty: &Type) -> bool {
        match ty {
            Type::Number => sandbox::number(value).is_some(),
            Type::Bool => value.is_bool(),
            Type::Vector => value.is::<Vec2>(),
            Type::Color => value.is_string(),
            Type::Object(kind) if &**kind == GAME => value.is::<GameRef>(),
            Type::Object(kind) => {
                let world = &self.state.borrow().world;
                value
                    .read_lock::<EntityId>()
                    .and_then(|id| world.entity(*id))
                    .is_some_and(|entity| world.rules.kinds[entity.kind].name == *kind)
            }
        }
    }
}
