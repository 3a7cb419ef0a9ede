//! Players that run inside the playout.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

use rand::RngExt;

use super::state::Wiring;
use crate::Result;
use crate::game::players::{Backend, ControlContext, Controller, Decision, MEMORY_SLOT_COUNT, NameResolver, Vector};
use crate::game::{Input, Metrics, Player, Random};
use crate::mechanic::Name;
use crate::sims::world::{Dial, Entity, KindSet, Rules, Vec2, World};

#[derive(Clone, Default)]
pub(super) struct Bot {
    source: InputSource,
    /// What a script player last chose, or the last decision of any other.
    pub choice: Input,
    /// A script player's `state`.
    pub memory: Metrics,
    /// The ticks between calls of a script player's `play`.
    pub script_think_ticks: Option<u32>,
    slots: [f64; MEMORY_SLOT_COUNT],
    /// Decisions on their way to the controls.
    delayed: VecDeque<Input>,
}

#[derive(Clone, Default)]
enum InputSource {
    #[default]
    Person,
    /// With the ticks between its decisions.
    Controller(Arc<Controller<KindSet>>, u32),
    /// What happens on which tick, last first.
    Timetable(Vec<(u32, Input)>),
}

struct GameNames<'a> {
    rules: &'a Rules,
    wiring: &'a Wiring,
}

impl NameResolver for GameNames<'_> {
    type Kinds = KindSet;

    fn resolve_kinds(&self, names: &[Name]) -> Result<KindSet> {
        names.iter().map(|name| self.rules.kind(name)).collect()
    }

    fn resolve_button(&self, name: &Name) -> Result<u32> {
        self.wiring.button(name)
    }
}

impl Bot {
    pub fn new(player: &Player, rules: &Rules, wiring: &Wiring, seed: u64, random: &mut Random) -> Result<Self> {
        let context = ControlContext {
            step_secs: rules.step_secs,
            steering_think_ticks: 1,
            unit: 1.0,
            arena_centre: [0.0; 2],
            arena_half_size: rules.arena.unwrap_or(rules.view / 2.0).into(),
        };
        if let Some(controller) = Controller::compile(player, context, &GameNames { rules, wiring })? {
            // A script chooses at its own rate, and its aiming error is applied on every tick.
            let script_think_ticks = controller.runs_script().then_some(controller.think_ticks);
            let think_ticks = if controller.runs_script() { 1 } else { controller.think_ticks };
            return Ok(Self {
                script_think_ticks,
                delayed: vec![Input::default(); controller.delay_ticks as usize].into(),
                source: InputSource::Controller(controller.into(), think_ticks),
                ..Self::default()
            });
        }
        let mut timetable = match player {
            Player::Route(route) => route.timetable(),
            Player::Flashtest(test) => {
                let buttons = Vec::from_iter(wiring.buttons.iter().map(|button| button.name.clone()));
                let inputs = test.schedule_inputs(rules.step_secs, &buttons, (seed != 0).then_some(random))?;
                inputs.into_iter().map(|timed| (timed.tick, timed.input)).collect()
            }
            _ => return Ok(Self::default()),
        };
        timetable.reverse();
        Ok(Self { source: InputSource::Timetable(timetable), ..Self::default() })
    }

    /// The controls for this tick. `person` is used only if the player is one.
    #[inline]
    pub fn input(&mut self, world: &World, person: Input, random: &mut Random) -> Input {
        let decision = match &mut self.source {
            InputSource::Person => Input { x: person.x.clamp(-1.0, 1.0), y: person.y.clamp(-1.0, 1.0), ..person },
            InputSource::Controller(_, think_ticks) if *think_ticks > 1 && !world.tick.is_multiple_of(*think_ticks) => {
                self.choice
            }
            InputSource::Controller(controller, think_ticks) => {
                let backend = WorldBackend {
                    world,
                    avatar: world.avatar.and_then(|id| world.entity(id)),
                    random: RefCell::new(random),
                    slots: Cell::from_mut(&mut self.slots).as_array_of_cells(),
                    delayed: &self.delayed,
                    script_choice: self.choice,
                };
                let Decision { direction: Vector { x, y }, buttons, .. } = controller.decide(&backend);
                let decision = Input { x, y, buttons: buttons as u32 };
                if *think_ticks > 1 {
                    self.choice = decision;
                }
                decision
            }
            InputSource::Timetable(inputs) => {
                while let Some((_, input)) = inputs.pop_if(|(tick, _)| *tick <= world.tick) {
                    self.choice = input;
                }
                self.choice
            }
        };
        self.delayed.pop_front().inspect(|_| self.delayed.push_back(decision)).unwrap_or(decision)
    }
}

/// The world as a controller sees it, for one decision.
struct WorldBackend<'a> {
    world: &'a World,
    avatar: Option<&'a Entity>,
    random: RefCell<&'a mut Random>,
    slots: &'a [Cell<f64>; MEMORY_SLOT_COUNT],
    delayed: &'a VecDeque<Input>,
    script_choice: Input,
}

#[inline]
fn convert_vector(Vec2 { x, y }: Vec2) -> Vector<f64> {
    Vector { x, y }
}

impl<'a> Backend for WorldBackend<'a> {
    type Number = f64;
    type Entity = &'a Entity;
    type Kinds = KindSet;

    #[inline]
    fn constant(&self, value: f64) -> f64 {
        value
    }

    #[inline]
    fn get_tick(&self) -> f64 {
        self.world.tick.into()
    }

    fn draw_random(&self) -> f64 {
        self.random.borrow_mut().random_range(-1.0..1.0)
    }

    #[inline]
    fn load(&self, slot: usize) -> f64 {
        self.slots[slot].get()
    }

    #[inline]
    fn store(&self, slot: usize, value: f64) {
        self.slots[slot].set(value);
    }

    #[inline]
    fn run_if(&self, condition: f64, body: impl FnOnce() -> Vector<f64>) -> Vector<f64> {
        if condition != 0.0 { body() } else { Vector::default() }
    }

    #[inline]
    fn with_avatar(&self, body: impl FnOnce(&'a Entity) -> Vector<f64>) -> Vector<f64> {
        self.avatar.map(body).unwrap_or_default()
    }

    #[inline]
    fn with_nearest(
        &self,
        kinds: &KindSet,
        point: Vector<f64>,
        body: impl FnOnce(&'a Entity) -> Vector<f64>,
    ) -> Vector<f64> {
        let nearest = self.world.nearest(*kinds, Vec2::new(point.x, point.y), self.world.avatar);
        nearest.map(body).unwrap_or_default()
    }

    #[inline]
    fn sum_over(&self, kinds: &KindSet, initial: Vector<f64>, term: impl Fn(&'a Entity) -> Vector<f64>) -> Vector<f64> {
        let others = kinds.flat_map(|kind| self.world.all(kind)).filter(|entity| Some(entity.id) != self.world.avatar);
        others.fold(initial, |sum, entity| sum + term(entity))
    }

    /// The broad phase answers this without visiting every entity.
    fn is_any_within(&self, kinds: &KindSet, point: Vector<f64>, distance: f64) -> f64 {
        self.world.near(*kinds, Vec2::new(point.x, point.y), distance).any(|id| Some(id) != self.world.avatar).into()
    }

    #[inline]
    fn get_position(&self, entity: &Entity) -> Vector<f64> {
        convert_vector(entity.position)
    }

    #[inline]
    fn get_velocity(&self, entity: &Entity) -> Vector<f64> {
        convert_vector(entity.velocity)
    }

    #[inline]
    fn get_half_size(&self, entity: &Entity) -> Vector<f64> {
        convert_vector(entity.shape.half())
    }

    fn get_heading(&self, avatar: &Entity) -> f64 {
        -avatar.angle_degrees.to_radians()
    }

    #[inline]
    fn get_stride(&self, avatar: &Entity) -> f64 {
        avatar[Dial::MoveSpeed] * self.world.rules.step_secs
    }

    #[inline]
    fn get_pending_direction(&self) -> Vector<f64> {
        convert_vector(self.delayed.iter().map(|input| Vec2::new(input.x, input.y)).sum())
    }

    fn run_script(&self) -> Decision<f64> {
        let Input { x, y, buttons } = self.script_choice;
        Decision { direction: Vector { x, y }, buttons: buttons.into(), pointer: None }
    }

    /// A script game has no pointer.
    fn project_to_window(&self, position: Vector<f64>) -> Vector<f64> {
        position
    }
}
