//! Holds a playout to its guardrails. A breach is a fault like any other.

use rhai::{AST, Dynamic, Engine};

use super::host::{GameRef, Host, PLAYER_CHANGES, TICK_OPERATIONS};
use super::state::{Actor, State};
use crate::files::MANIFEST;
use crate::mechanic::{GAME, Guardrails, Protected, figure};
use crate::sims::world::{EntityId, FieldKey, KindId, Value};
use crate::{Location, Problem, Result, sandbox};

impl Host {
    pub fn compile_rules(&self, engine: &Engine) -> Result<Vec<AST>> {
        self.source.scope.guardrails.rules.iter().map(|rule| compile(engine, &rule.holds)).collect()
    }

    /// Refuses a change that the running mechanic is about to make, directly or through one of the game's methods.
    pub fn refuse_protected(&self, state: &State, owner: Option<EntityId>, member: &str) -> Result<()> {
        let scope = &self.source.scope;
        // A game's `on_spawn` function may set up what a mechanic has just made.
        if scope.guardrails.protected.is_empty() || owner.is_some() && owner == state.mechanics.newborn {
            return Ok(());
        }
        let kind = match owner.map(|id| state.world.entity(id)) {
            Some(Some(entity)) => &*state.world.rules.kinds[entity.kind].name,
            Some(None) => return Ok(()),
            None => GAME,
        };
        let is_it = |name: &str| state.get(None, &FieldKey::new(name)) == Ok(Value::Entity(owner));
        let applies =
            |protected: &&Protected| protected.covers(kind, member) && protected.object.as_deref().is_none_or(is_it);
        scope.guardrails.protected.iter().find(applies).map_or(Ok(()), |protected| Err(protected.refusal(scope)))
    }

    /// Call this when a mechanic has spawned one of a kind.
    pub fn refuse_crowd(&self, state: &State, kind: KindId) -> Result<()> {
        let (scope, name) = (&self.source.scope, &state.world.rules.kinds[kind].name);
        match scope.guardrails.most.iter().find(|(known, most)| known == name && state.world.count(kind) > *most) {
            Some((_, most)) => Err(Guardrails::breach(&Guardrails::says_most(scope, name, *most))),
            None => Ok(()),
        }
    }

    /// Call this at the end of a tick, with the result of [`Self::compile_rules`].
    pub fn check_rules(&self, engine: &Engine, compiled: &[AST]) -> Result<()> {
        let scope = &self.source.scope;
        for name in &scope.guardrails.inside {
            let world = &self.state.borrow().world;
            let Some(arena) = world.rules.arena else { break };
            if world.all(world.rules.kind(name)?).any(|entity| entity.position.abs().cmpgt(arena).any()) {
                return Err(self.broken(&Guardrails::says_inside(scope, name), "keep_inside"));
            }
        }
        for (rule, ast) in scope.guardrails.rules.iter().zip(compiled) {
            let truth = |value: Dynamic| value.as_bool().map_err(|_| Problem::new("it must give true or false"));
            let unclear = |problem: Problem| {
                let problem = match problem.message == PLAYER_CHANGES {
                    true => Problem::new("it changes the game").help("compare with `==`"),
                    false => problem,
                };
                let message = format!("the guardrail \"{}\" cannot be checked: {}", rule.says, problem.message);
                self.in_manifest(Problem { message, ..problem }, &rule.says)
            };
            if !self.look_up(engine, ast).and_then(truth).map_err(unclear)? {
                return Err(self.broken(&rule.says, &rule.says));
            }
        }
        Ok(())
    }

    /// With no mechanic to blame, the guardrail itself is wrong. It stands at `key` in the manifest.
    fn broken(&self, says: &str, key: &str) -> Problem {
        let state = self.state.borrow();
        if !state.mechanics.is_empty() {
            return Guardrails::breach(says);
        }
        let message =
            format!("the plain game {} after {} seconds: {says}", Guardrails::BREACH, figure(state.seconds()));
        self.in_manifest(Problem::new(message).help("a guardrail must hold with no mechanic too"), key)
    }

    fn in_manifest(&self, problem: Problem, key: &str) -> Problem {
        let Ok(text) = self.source.files.get(MANIFEST) else { return problem };
        let table = text.find("guardrails").unwrap_or(0);
        problem.at(Location::at_byte(MANIFEST, text, table + text[table..].find(key).unwrap_or(0)))
    }

    /// Runs code that can read the game, but not change it.
    pub fn look_up(&self, engine: &Engine, ast: &AST) -> Result<Dynamic> {
        let mut scope = rhai::Scope::new();
        scope.push(GAME, GameRef);
        self.fuel.set(TICK_OPERATIONS);
        let outer = self.actor.replace(Actor::Player);
        let result = engine.eval_ast_with_scope(&mut scope, ast).map_err(|error| self.explain(*error, ast, ""));
        self.actor.set(outer);
        result
    }
}

pub(super) fn compile(engine: &Engine, code: &str) -> Result<AST> {
    engine.compile(code).map_err(|error| Problem { location: None, ..sandbox::syntax_problem("", code, &error) })
}
