//! What a script can ask and do during play.

use std::rc::Rc;

use rand::RngExt;
use rhai::{Array, Dynamic, Engine};

use super::Param::{self, Any, Entity, Game, Number, Text};
use super::{Call, Native, finite};
use crate::mechanic::TIMED_SYNTAX;
use crate::sims::script::hooks::Site;
use crate::sims::script::host::Host;
use crate::sims::script::state::{Actor, Ending, State, Timer};
use crate::sims::world::{EntityId, Vec2};
use crate::{Problem, Result};

pub(super) const NATIVES: &[Native] = &[
    Native {
        usage: "entity.destroy()",
        params: &[Entity],
        run: |call| {
            let id = call.entity(0)?;
            if call.host.actor.get() == Actor::Mechanic {
                call.host.refuse_protected(&call.host.state.borrow(), Some(id), "destroy")?;
            }
            call.change(|state| state.world.destroy(id))
        },
    },
    Native {
        usage: "game.all(kind)",
        params: &[Game, Any],
        run: |call| {
            let (kinds, world) = (call.kinds(1)?, &call.host.state.borrow().world);
            Ok(call.list(kinds.flat_map(|kind| world.all(kind)).map(|entity| entity.id)))
        },
    },
    Native {
        usage: "game.count(kind)",
        params: &[Game, Any],
        run: |call| {
            Ok((call.kinds(1)?.map(|kind| call.host.state.borrow().world.count(kind)).sum::<usize>() as i64).into())
        },
    },
    Native {
        usage: "game.near(kind, place, distance)",
        params: &[Game, Any, Any, Number],
        run: |call| {
            let (kinds, point, distance) = (call.kinds(1)?, call.point(2)?, call.number(3)?);
            Ok(call.list(
                call.host.state.borrow().world.near(kinds, point, distance).filter(|id| Some(*id) != call.owner(2)),
            ))
        },
    },
    Native {
        usage: "game.nearest(kind, place)",
        params: &[Game, Any, Any],
        run: |call| {
            let (kinds, point, world) = (call.kinds(1)?, call.point(2)?, &call.host.state.borrow().world);
            call.host.charge(kinds.map(|kind| world.count(kind)).sum::<usize>() / 16);
            Ok(world.nearest(kinds, point, call.owner(2)).map_or(Dynamic::UNIT, |entity| Dynamic::from(entity.id)))
        },
    },
    Native {
        usage: "distance(place, other_place)",
        params: &[Any, Any],
        run: |call| Ok(call.point(0)?.distance(call.point(1)?).into()),
    },
    Native {
        usage: "toward(place, other_place)",
        params: &[Any, Any],
        run: |call| Ok(Dynamic::from((call.point(1)? - call.point(0)?).normalize_or_zero())),
    },
    Native { usage: "game.after(seconds, function)", params: &[Game, Number, Any], run: |call| timer(call, false) },
    Native {
        usage: "game.after(seconds, function, entity)",
        params: &[Game, Number, Any, Entity],
        run: |call| timer(call, false),
    },
    Native { usage: "game.every(seconds, function)", params: &[Game, Number, Any], run: |call| timer(call, true) },
    Native {
        usage: "game.every(seconds, function, entity)",
        params: &[Game, Number, Any, Entity],
        run: |call| timer(call, true),
    },
    Native { usage: "game.random(low, high)", params: &[Game, Number, Number], run: random },
    Native { usage: "random(low, high)", params: &[Number, Number], run: random },
    Native {
        usage: "game.chance(share)",
        params: &[Game, Number],
        run: |call| Ok((call.draw() < call.number(1)?).into()),
    },
    Native { usage: "chance(share)", params: &[Number], run: |call| Ok((call.draw() < call.number(0)?).into()) },
    Native {
        usage: "game.random_direction()",
        params: &[Game],
        run: |call| Ok(Dynamic::from(Vec2::from_angle(call.draw() * std::f64::consts::TAU))),
    },
    Native {
        usage: "game.pick(list)",
        params: &[Game, Param::Array],
        run: |call| {
            let list = call.args[1]
                .read_lock::<Array>()
                .filter(|list| !list.is_empty())
                .ok_or_else(|| Problem::new("there is nothing to pick from"))?;
            Ok(list[(call.draw() * list.len() as f64) as usize].clone())
        },
    },
    Native {
        usage: "game.held(button)",
        params: &[Game, Text],
        run: |call| {
            let state = call.host.state.borrow();
            Ok((state.world.input.buttons & state.wiring.button(&call.text(1)?)? != 0).into())
        },
    },
    Native { usage: "game.hook(name)", params: &[Game, Text], run: hook },
    Native { usage: "game.hook(name, [values])", params: &[Game, Text, Param::Array], run: hook },
    Native {
        usage: "game.ask(entity, other)",
        params: &[Game, Entity, Entity],
        run: |call| {
            let pair = [call.entity(1)?, call.entity(2)?];
            call.change(|state| state.asked = Some(pair))
        },
    },
    Native {
        usage: "game.record(name, number)",
        params: &[Game, Text, Number],
        run: |call| {
            let (name, number) = (call.text(1)?, call.number(2)?);
            if call.host.state.borrow().recorded.iter().len() > 256 {
                return Err(Problem::new("a game may record up to 256 different metrics"));
            }
            call.change(|state| state.recorded.set(&name.as_str().into(), number))
        },
    },
    Native { usage: "game.win()", params: &[Game], run: |call| call.change(|state| state.end(Ending::Won)) },
    Native { usage: "game.lose()", params: &[Game], run: |call| call.change(|state| state.end(Ending::Lost)) },
    Native {
        usage: "game.follow(entity)",
        params: &[Game, Entity],
        run: |call| call.change(|state| state.world.camera = call.owner(1)),
    },
    Native {
        usage: "game.follow(entity, offset, zoom)",
        params: &[Game, Entity, Any, Number],
        run: |call| {
            let (offset, zoom) = (super::vector(call.args[2])?, call.positive(3)?.clamp(0.1, 10.0));
            call.change(|state| state.world.glide_after(call.owner(1), offset, zoom))
        },
    },
    Native {
        usage: "game.play_as(entity)",
        params: &[Game, Entity],
        run: |call| call.change(|state| state.world.avatar = call.owner(1)),
    },
    Native {
        usage: "steer(x, y)",
        params: &[Number, Number],
        run: |call| {
            let (x, y) = (call.number(0)?, call.number(1)?);
            call.only_for(Actor::Player, |state| Ok((state.bot.choice.x, state.bot.choice.y) = (x, y)))
        },
    },
    Native {
        usage: "press(button)",
        params: &[Text],
        run: |call| {
            call.only_for(Actor::Player, |state| {
                state.wiring.button(&call.text(0)?).map(|bit| state.bot.choice.buttons |= bit)
            })
        },
    },
    Native {
        usage: "cooldown(seconds)",
        params: &[Number],
        run: |call| {
            call.only_for(Actor::Mechanic, |state| {
                let (now, wait) = (f64::from(state.world.tick), f64::from(state.world.rules.ticks(call.number(0)?)));
                let ready =
                    state.mechanics.site(call.context.call_position(), Site::Time).filter(|ready_at| now >= **ready_at);
                Ok(ready.map(|ready_at| *ready_at = now + wait).is_some())
            })
        },
    },
    Native {
        usage: "every(times)",
        params: &[Number],
        run: |call| {
            call.only_for(Actor::Mechanic, |state| {
                let times = call.number(0)?.round().max(1.0);
                Ok(state.mechanics.site(call.context.call_position(), Site::Count).is_some_and(|count| {
                    *count = (*count + 1.0) % times;
                    *count == 0.0
                }))
            })
        },
    },
];

impl Call<'_> {
    fn change(&self, change: impl FnOnce(&mut State)) -> Result<Dynamic> {
        self.host.refuse_player()?;
        change(&mut self.host.state.borrow_mut());
        Ok(Dynamic::UNIT)
    }

    fn only_for<T: Into<Dynamic>>(&self, actor: Actor, act: impl FnOnce(&mut State) -> Result<T>) -> Result<Dynamic> {
        if self.host.actor.get() != actor {
            let who = if actor == Actor::Player { "a script player" } else { "a mechanic" };
            return Err(Problem::new(format!("only {who} can use `{}`", self.context.fn_name())));
        }
        act(&mut self.host.state.borrow_mut()).map(Into::into)
    }

    /// A number from 0 up to 1, from the stream of whoever is running.
    fn draw(&self) -> f64 {
        self.host.varied.set(true);
        self.host.seeded.update(|seeded| seeded || self.host.actor.get() == Actor::Game);
        self.host.state.borrow_mut().random[self.host.actor.get() as usize].random()
    }

    fn list(&self, entities: impl Iterator<Item = EntityId>) -> Dynamic {
        let list: Array = entities.map(Dynamic::from).collect();
        self.host.charge(list.len() + 10);
        list.into()
    }
}

fn random(call: &Call) -> Result<Dynamic> {
    let (low, high) = (call.number(call.args.len() - 2)?, call.number(call.args.len() - 1)?);
    Ok((low + (high - low) * call.draw()).into())
}

fn hook(call: &Call) -> Result<Dynamic> {
    call.host.refuse_player()?;
    let args = call.args.get(2).and_then(|args| args.read_lock::<Array>());
    call.host.call_hook(call.context.engine(), &call.text(1)?, args.as_deref().map_or(&[], Vec::as_slice))?;
    Ok(Dynamic::UNIT)
}

fn timer(call: &Call, repeats: bool) -> Result<Dynamic> {
    call.host.refuse_player()?;
    let entity = (call.args.len() > 3).then(|| call.entity(3)).transpose()?;
    let function = call.function(2, if entity.is_some() { &["game", "entity"] } else { &["game"] })?;
    let state = &mut *call.host.state.borrow_mut();
    let ticks = state.world.rules.ticks(call.number(1)?);
    state.schedule(ticks, Timer { function, entity, repeat_ticks: repeats.then_some(ticks) })?;
    Ok(Dynamic::UNIT)
}

/// `for_seconds(2.0) { ... }`
pub(super) fn register_timed_blocks(engine: &mut Engine, host: &Rc<Host>) {
    let host = host.clone();
    let registered = engine.register_custom_syntax(TIMED_SYNTAX, false, move |context, inputs| {
        let seconds = finite(&context.eval_expression_tree(&inputs[0])?)?;
        if host.actor.get() != Actor::Mechanic {
            let problem =
                Problem::new("only a mechanic can use `for_seconds`").help("use `game.after` to undo a change later");
            return Err(host.locate(problem, context.source(), inputs[0].position()).into());
        }
        {
            let state = &mut *host.state.borrow_mut();
            state.mechanics.begin_timed(state.world.tick.saturating_add(state.world.rules.ticks(seconds).max(1)));
        }
        let result = context.eval_expression_tree(&inputs[1]);
        host.state.borrow_mut().mechanics.end_timed();
        result
    });
    registered.expect("the syntax is well formed");
}
