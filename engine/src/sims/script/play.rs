//! The tick loop of a script game. Search, replays and live play all go through it.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use rhai::{AST, Engine, FuncArgs};

use super::bots::Bot;
use super::host::{GameRef, Host, MemoryRef, TICK_OPERATIONS};
use super::program::Program;
use super::state::{Actor, Ending, State};
use super::{ScriptSource, load};
use crate::game::{
    Change, Frame, Game, Input, Metrics, Navigable, Outcome, Player, Profile, Reflection, Replay, Request, Scenario,
    Steppable,
};
use crate::mechanic::{Name, ONCE};
use crate::sims::world::{Event, Rules};
use crate::{Location, Problem, Result};

/// `setup` may do this many ticks' work.
const SETUP_ALLOWANCE: i64 = 5;
/// A replay with more sprites than this keeps fewer frames.
const MAX_REPLAY_SPRITES: usize = 1_500_000;

/// One thread's copy of a script game.
pub struct ScriptGame {
    pub(super) engine: Engine,
    pub(super) host: Rc<Host>,
    /// The state after `setup`, if that is the same for every playout.
    prepared: Option<State>,
    has_update: bool,
    has_once: bool,
    /// The guardrails' rules. Nothing if no guardrail needs a look at each tick.
    rules: Option<Vec<AST>>,
    fired_names: Vec<Name>,
    player_scripts: HashMap<String, Program>,
}

/// A playout at one moment. Any copy of the same game, on any thread, can go on from it.
#[derive(Clone)]
pub struct Snapshot(State);

impl ScriptGame {
    pub(super) fn open(source: &ScriptSource) -> Result<Self> {
        let host = Rc::new(Host::new(source.clone()));
        let engine = load::engine(&host)?;
        if !host.has_function("setup", 1) {
            let problem = Problem::new(format!("{} has no `fn setup(game)`", source.entry))
                .help("a game declares its kinds and builds its level there");
            return Err(problem.at(Location::at_line(&source.entry, source.files.get(&source.entry)?, 1, 1)));
        }
        let fired_names = source.scope.hooks.keys().map(|hook| Metrics::fired(hook)).collect();
        let (guardrails, rules) = (&source.scope.guardrails, host.compile_rules(&engine)?);
        let mut game = Self {
            rules: Some(rules).filter(|rules| !rules.is_empty() || !guardrails.inside.is_empty()),
            has_once: source.scope.hooks.contains_key(ONCE),
            engine,
            has_update: host.has_function("update", 1),
            host,
            prepared: None,
            fired_names,
            player_scripts: HashMap::new(),
        };
        game.setup()?;
        game.prepared = (!game.host.varied.get()).then(|| game.host.state.borrow().clone());
        Ok(game)
    }

    pub(super) fn reflect(&self) -> Reflection {
        self.host.reflect()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.host.state.borrow().clone())
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.host.state.replace(snapshot.0.clone());
    }

    fn call(&self, function: &str, args: impl FuncArgs) -> Result<()> {
        self.host.call(&self.engine, function, args).map(drop)
    }

    fn setup(&self) -> Result<()> {
        self.host.fuel.set(TICK_OPERATIONS * SETUP_ALLOWANCE);
        self.host.declaring.set(true);
        let result = self.call("setup", (GameRef,));
        self.host.declaring.set(false);
        result?;
        self.host.check_hud()
    }

    fn begin(&mut self, request: &Request, watched: bool) -> Result<()> {
        let game_seed = if let Player::Flashtest(test) = &*request.player { test.game_seed } else { None };
        let mut state = self.prepared.clone().unwrap_or_default();
        state.random = State::streams(game_seed.unwrap_or(request.seed), request.seed);
        state.initial_random = state.random.clone();
        state.request = Some(Arc::new(request.clone()));
        state.apply_due_changes();
        state.mechanics.starting = true;
        self.host.state.replace(state);
        self.host.actor.set(Actor::Game);
        self.host.seeded.set(false);
        for (_, Change { mechanic, .. }) in &request.changes {
            self.host.compiled(&self.engine, mechanic, request.changes.len())?;
        }
        if self.prepared.is_none() {
            self.setup()?;
        }
        self.host.fuel.set(TICK_OPERATIONS * SETUP_ALLOWANCE);
        let track = request.level.as_ref().zip(self.host.source.chunks.as_ref());
        request
            .level
            .iter()
            .filter(|_| track.is_none())
            .try_for_each(|level| self.host.build_level(&self.engine, level))?;
        {
            let State { world, wiring, random, bot, last_tick, .. } = &mut *self.host.state.borrow_mut();
            *bot = Bot::new(&request.player, &world.rules, wiring, request.seed, &mut random[Actor::Player as usize])?;
            *last_tick = world.rules.ticks(request.scenario.seconds.min(Scenario::MAX_SECONDS)).max(1);
            if watched {
                world.watch();
            }
        }
        self.host.fuel.set(TICK_OPERATIONS * SETUP_ALLOWANCE);
        let start = self.host.has_function("start", 1).then_some("start");
        start
            .into_iter()
            .chain(request.scenario.before.as_deref())
            .try_for_each(|function| self.call(function, (GameRef,)))?;
        track.map_or(Ok(()), |(text, chunks)| self.host.begin_track(&self.engine, chunks, text))
    }

    pub(super) fn start_playout(&mut self, request: &Request, watched: bool) {
        let begun = self.begin(request, watched);
        self.conclude(begun);
    }

    pub(super) fn rules(&self) -> Arc<Rules> {
        self.host.state.borrow().world.rules.clone()
    }

    pub fn is_playing(&self) -> bool {
        let state = self.host.state.borrow();
        state.ending.is_none() && state.request.is_some()
    }

    /// Plays one tick of a playout that has not ended. False if that ends it.
    #[inline]
    fn advance(&mut self, rules: &Rules, person: Input) -> bool {
        let played = self.tick(rules, person);
        (played.is_ok() && self.is_playing()) || self.conclude(played)
    }

    /// Records a fault, or runs the tear-down if play is over. True if play goes on.
    fn conclude(&mut self, played: Result<()>) -> bool {
        let after = self.host.state.borrow().request.as_ref().and_then(|request| request.scenario.after.clone());
        let torn_down = played.and_then(|()| {
            after.filter(|_| !self.is_playing()).map_or(Ok(()), |function| self.call(&function, (GameRef,)))
        });
        if let Err(problem) = torn_down {
            self.host.state.borrow_mut().ending = Some(Ending::Fault(problem));
        }
        self.is_playing()
    }

    #[inline]
    pub(super) fn tick(&mut self, rules: &Rules, person: Input) -> Result<()> {
        self.host.fuel.set(TICK_OPERATIONS);
        let thinks = {
            let state = self.host.state.borrow();
            state.bot.script_think_ticks.is_some_and(|think_ticks| state.world.tick.is_multiple_of(think_ticks))
        };
        if thinks {
            self.think()?;
        }
        let mut state = self.host.state.borrow_mut();
        state.apply_due_changes();
        state.end_timed_effects()?;
        if self.has_once && std::mem::take(&mut state.mechanics.starting) {
            drop(state);
            self.host.call_hook(&self.engine, ONCE, &[])?;
            state = self.host.state.borrow_mut();
        }
        let State { world, bot, random, timers, wiring, .. } = &mut *state;
        let input = bot.input(world, person, &mut random[Actor::Player as usize]);
        let pressed = input.buttons & !world.input.buttons;
        (world.input, world.pressed) = (input, pressed);
        let wired = if pressed == 0 { 0 } else { wiring.on_press.iter().fold(0, |all, (bit, _)| all | bit) };
        if pressed & wired != 0
            || self.has_update
            || timers.first_key_value().is_some_and(|((due, _), _)| *due <= world.tick)
        {
            drop(state);
            self.before_motion(pressed)?;
            state = self.host.state.borrow_mut();
        }
        let State { world, gauges, .. } = &mut *state;
        world.step(rules)?;
        gauges.observe(world);
        if !world.events.is_empty() {
            drop(state);
            self.answer_events(rules)?;
            state = self.host.state.borrow_mut();
        }
        if let Some(laying) = &state.laying
            && let Some(at) = state.world.avatar.and_then(|id| state.world.entity(id)).map(|avatar| avatar.position)
            && (at.x >= laying.span[0] || laying.has_fallen(at))
        {
            if laying.has_fallen(at) {
                state.end(Ending::Lost);
                return Ok(());
            }
            drop(state);
            self.host.begin_sprint(&self.engine)?;
            state = self.host.state.borrow_mut();
        }
        if state.ending.is_none() {
            state.world.reap();
            if state.world.tick >= state.last_tick {
                state.ending = Some(Ending::TimeUp);
            }
        }
        drop(state);
        self.rules.as_ref().map_or(Ok(()), |rules| self.host.check_rules(&self.engine, rules))
    }

    /// Lets a script player choose.
    fn think(&mut self) -> Result<()> {
        let player = self.host.state.borrow().request.as_ref().map(|request| request.player.clone());
        let Some(Player::Script { file, .. }) = player.as_deref() else { return Ok(()) };
        if !self.player_scripts.contains_key(file) {
            self.player_scripts.insert(file.clone(), self.host.compile(&self.engine, file)?.into());
        }
        let program = &self.player_scripts[file];
        let mut scope = rhai::Scope::new();
        scope.push("state", MemoryRef(None));
        for (name, _, value) in program.ast.iter_literal_variables(true, false) {
            scope.push_constant_dynamic(name, value);
        }
        self.host.state.borrow_mut().bot.choice = Input::default();
        self.host.actor.set(Actor::Player);
        let result = self.host.call_in(&self.engine, program, &mut scope, "play", (GameRef,));
        self.host.actor.set(Actor::Game);
        result.map(drop)
    }

    fn before_motion(&self, pressed: u32) -> Result<()> {
        if pressed != 0 {
            let wiring = self.host.state.borrow().wiring.clone();
            wiring
                .on_press
                .iter()
                .filter(|(bit, _)| pressed & bit != 0)
                .try_for_each(|(_, function)| self.call(function, (GameRef,)))?;
        }
        loop {
            let mut state = self.host.state.borrow_mut();
            let Some(timer) = state.due_timer() else { break };
            if timer.entity.is_some_and(|id| !state.world.is_alive(id)) {
                continue;
            } else if let Some(ticks) = timer.repeat_ticks {
                state.schedule(ticks, timer.clone())?;
            }
            drop(state);
            match timer.entity {
                Some(entity) => self.call(&timer.function, (GameRef, entity))?,
                None => self.call(&timer.function, (GameRef,))?,
            }
        }
        if self.has_update { self.call("update", (GameRef,)) } else { Ok(()) }
    }

    fn answer_events(&self, rules: &Rules) -> Result<()> {
        for at in 0.. {
            let state = self.host.state.borrow();
            let Some(&event) = state.world.events.get(at).filter(|_| state.ending.is_none()) else { break };
            let alive = |id| state.world.entity(id).filter(|entity| entity.alive).map(|entity| entity.kind);
            match event {
                Event::Contact { rule, first, second, .. } if alive(first).and(alive(second)).is_some() => {
                    drop(state);
                    self.call(&rules.contact_rules[rule].function, (GameRef, first, second))?;
                }
                Event::Left(entity)
                    if let Some(function) = alive(entity).and_then(|kind| rules.kinds[kind].on_leave.as_ref()) =>
                {
                    drop(state);
                    self.call(function, (GameRef, entity))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn draw(&self, last: Option<&Frame>) -> Frame {
        let state = self.host.state.borrow();
        // The HUD was checked after `setup`. Only a path through an entity of another kind can fail now.
        let hud = state.hud().unwrap_or_default();
        let hud = last.map(|last| last.hud.clone()).filter(|old| **old == hud).unwrap_or_else(|| Arc::new(hud));
        Frame { hud, ..state.world.frame(last) }
    }
}

impl Host {
    /// Checks that the HUD's templates name real fields, and points at the one that does not.
    fn check_hud(&self) -> Result<()> {
        let Err(problem) = self.state.borrow().hud() else { return Ok(()) };
        let (file, text) = (&self.source.entry, self.source.files.get(&self.source.entry)?);
        let name = problem.message.rsplit('`').nth(1).unwrap_or_default();
        let is_culprit = |line: &str| (line.contains("hud(") || line.contains("bar(")) && line.contains(name);
        Err(problem.clone().at(Location::at_line(file, text, text.lines().position(is_culprit).unwrap_or(0) + 1, 1)))
    }
}

impl State {
    #[inline(always)]
    fn apply_due_changes(&mut self) {
        while let Some((_, change)) = self
            .request
            .as_ref()
            .and_then(|request| request.changes.get(self.changes_applied))
            .filter(|(tick, _)| *tick <= self.world.tick)
        {
            self.apply(&change.clone());
            self.changes_applied += 1;
        }
    }
}

impl Game for ScriptGame {
    fn play(&mut self, request: &Request) -> Outcome {
        self.start_playout(request, false);
        let rules = self.rules();
        if self.is_playing() {
            while self.advance(&rules, Input::default()) {}
        }
        self.outcome()
    }

    fn observe_profile(&mut self, requests: &[Request]) -> Profile {
        self.sample_playouts(requests)
    }

    fn play_aloud(&mut self, request: &Request) -> (Outcome, Vec<String>) {
        self.host.printed.replace(Some(vec![]));
        let prepared = self.prepared.take();
        let outcome = self.play(request);
        self.prepared = prepared;
        (outcome, self.host.printed.take().unwrap_or_default())
    }

    fn replay(&mut self, request: &Request, mut stride: u32) -> Replay {
        self.host.firings.replace(Some(vec![]));
        self.start(request);
        let (mut frames, mut sprites) = (vec![self.draw(None)], 0);
        stride = stride.max(1);
        while self.is_playing() {
            let ended = !self.step(Input::default());
            if ended || self.host.state.borrow().world.tick.is_multiple_of(stride) {
                let frame = self.draw(frames.last());
                sprites += frame
                    .layers
                    .iter()
                    .filter(|layer| Arc::strong_count(layer) == 1)
                    .map(|layer| layer.sprites.len() + 1)
                    .sum::<usize>();
                if sprites > MAX_REPLAY_SPRITES {
                    (stride, sprites) = (stride * 2, sprites / 2);
                    frames.retain(|frame| frame.tick.is_multiple_of(stride));
                }
                frames.push(frame);
            }
        }
        Replay {
            frames,
            firings: self.host.firings.take().unwrap_or_default(),
            step_secs: self.rules().step_secs,
            outcome: self.outcome(),
        }
    }

    fn steppable(&mut self) -> Option<&mut dyn Steppable> {
        Some(self)
    }

    fn navigable(&mut self) -> Option<&mut dyn Navigable> {
        Some(self)
    }
}

impl Steppable for ScriptGame {
    fn start(&mut self, request: &Request) {
        self.start_playout(request, true);
    }

    fn step(&mut self, input: Input) -> bool {
        self.is_playing() && self.advance(&self.rules(), input)
    }

    fn frame(&self) -> Frame {
        self.draw(None)
    }

    fn outcome(&self) -> Outcome {
        self.host.outcome(&self.fired_names)
    }

    fn sprints_waiting(&self) -> usize {
        self.host.state.borrow().laying.as_ref().map_or(0, |laying| laying.waiting())
    }

    fn add_sprint(&mut self, sprint: crate::game::track::Sprint) {
        if let Some(laying) = &mut self.host.state.borrow_mut().laying {
            laying.extend(sprint);
        }
    }
}
