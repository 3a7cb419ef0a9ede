//! What a game declares in `setup`.

use std::sync::Arc;

use heck::ToSnakeCase;
use rhai::Dynamic;

use super::Param::{Any, Game, Map, Number, Text};
use super::{Call, Native, kind, map, text};
use crate::game::Button;
use crate::mechanic::Name;
use crate::sims::script::levels::Levels;
use crate::sims::script::state::{State, Wiring};
use crate::sims::world::{ContactRule, HudPart, KindId, KindSet, Physics, Rules, Vec2};
use crate::{Problem, Result};

const NAMED_KEYS: [&str; 7] = ["Space", "Enter", "Shift", "Up", "Down", "Left", "Right"];

pub(super) const NATIVES: &[Native] = &[
    Native { usage: "game.kind(name, settings)", params: &[Game, Text, Map], run: declare_kind },
    Native { usage: "game.on_contact(kind, other_kind, function)", params: &[Game, Any, Any, Any], run: on_contact },
    Native {
        usage: "game.on_contact(kind, other_kind, function, repeat_seconds)",
        params: &[Game, Any, Any, Any, Number],
        run: on_contact,
    },
    Native {
        usage: "game.on_leave(kind, function)",
        params: &[Game, Any, Any],
        run: |call| {
            let (kinds, function) = (call.kinds(1)?, call.function(2, &["game", "entity"])?);
            call.only_one(kinds, |state, kind| state.world.rules.kinds[kind].on_leave.as_ref())?;
            call.rule(|rules| kinds.for_each(|kind| rules.kinds[kind].on_leave = Some(function.clone())))
        },
    },
    Native {
        usage: "game.on_spawn(kind, function)",
        params: &[Game, Any, Any],
        run: |call| {
            let (kinds, function) = (call.kinds(1)?, call.function(2, &["game", "entity"])?);
            call.only_one(kinds, |state, kind| state.wiring.on_spawn(kind))?;
            call.wire(|wiring| wiring.on_spawn.extend(kinds.map(|kind| (kind, function.clone()))))
        },
    },
    Native { usage: "game.button(name, key)", params: &[Game, Text, Text], run: button },
    Native {
        usage: "game.on_press(button, function)",
        params: &[Game, Text, Any],
        run: |call| {
            let pair = (call.host.state.borrow().wiring.button(&call.text(1)?)?, call.function(2, &["game"])?);
            call.wire(|wiring| wiring.on_press.push(pair))
        },
    },
    Native {
        usage: "game.physics(name)",
        params: &[Game, Text],
        run: |call| {
            let physics = match call.text(1)?.to_lowercase().as_str() {
                "arcade" => Physics::Arcade,
                "rigid" => Physics::Rigid,
                other => return Err(Problem::unknown("physics", other, ["arcade", "rigid"])),
            };
            call.rule(|rules| rules.physics = physics)
        },
    },
    Native {
        usage: "game.tick_rate(per_second)",
        params: &[Game, Number],
        run: |call| {
            let rate = Some(call.number(1)?).filter(|rate| (1.0..=500.0).contains(rate));
            let rate = rate.ok_or_else(|| Problem::new("a game has from 1 to 500 ticks a second"))?;
            if !call.host.state.borrow().timers.is_empty() {
                return Err(Problem::new("the tick rate cannot change after a timer is set")
                    .help("move this to the top of `setup`"));
            }
            call.rule(|rules| rules.step_secs = 1.0 / rate)
        },
    },
    Native {
        usage: "game.view(width, height)",
        params: &[Game, Number, Number],
        run: |call| {
            let size = Vec2::new(call.positive(1)?, call.positive(2)?);
            call.rule(|rules| {
                rules.arena = if rules.arena == Some(rules.view / 2.0) { Some(size / 2.0) } else { rules.arena };
                (rules.view, rules.has_own_view) = (size, true);
            })
        },
    },
    Native {
        usage: "game.arena(width, height)",
        params: &[Game, Number, Number],
        run: |call| {
            let size = Vec2::new(call.positive(1)?, call.positive(2)?);
            call.rule(|rules| rules.arena = Some(size / 2.0))
        },
    },
    Native {
        usage: "game.levels(letters)",
        params: &[Game, Map],
        run: |call| {
            let levels = Levels::new(&map(call.args[1])?, &call.host.state.borrow().world.rules)?;
            call.wire(|wiring| wiring.levels = Some(levels.into()))
        },
    },
    Native {
        usage: "game.track(began, laid)",
        params: &[Game, Any, Any],
        run: |call| {
            let functions = [call.function(1, &["game", "sprint"])?, call.function(2, &["game", "piece", "sprint"])?];
            call.wire(|wiring| wiring.track = Some(functions))
        },
    },
    Native { usage: "game.endless()", params: &[Game], run: |call| call.rule(|rules| rules.arena = None) },
    Native {
        usage: "game.palette(colors)",
        params: &[Game, Map],
        run: |call| {
            for (name, color) in map(call.args[1])? {
                let color = call.host.state.borrow().world.rules.color(&text(&color)?)?;
                drop(call.rule(|rules| rules.palette.insert(name.into(), color))?);
            }
            Ok(Dynamic::UNIT)
        },
    },
    Native {
        usage: "game.grid(spacing)",
        params: &[Game, Number],
        run: |call| {
            let spacing = call.positive(1)?;
            call.rule(|rules| rules.grid = Some(spacing))
        },
    },
    Native { usage: "game.hud(text)", params: &[Game, Text], run: |call| hud(call, "left") },
    Native { usage: "game.hud(text, place)", params: &[Game, Text, Text], run: |call| hud(call, &call.text(2)?) },
    Native {
        usage: "game.bar(field, full_field, color)",
        params: &[Game, Text, Text, Text],
        run: |call| {
            let color = call.host.state.borrow().world.rules.color(&call.text(3)?)?;
            let bar = HudPart::Bar(call.text(1)?.into(), call.text(2)?.into(), color);
            call.rule(|rules| rules.hud.push(bar))
        },
    },
];

impl Call<'_> {
    fn in_setup(&self) -> Result<()> {
        match self.host.declaring.get() {
            true => Ok(()),
            false => Err(Problem::new(format!("`{}` can only be used while `setup` runs", self.context.fn_name()))
                .help("move it into `fn setup(game)`")),
        }
    }

    /// Refuses a contact function whose arguments are named after the two kinds, but the other way round.
    fn refuse_swapped(&self, function: &str, kinds: [KindSet; 2]) -> Result<()> {
        let rules = &self.host.state.borrow().world.rules;
        let names = |param: &str, mut kinds: KindSet| kinds.any(|kind| rules.kinds[kind].name.to_snake_case() == param);
        let mut definitions = self.host.script.get().into_iter().flat_map(|script| script.ast.iter_functions());
        match definitions.find(|found| found.name == function).map(|found| found.params).as_deref() {
            Some(&[game, a, b]) if names(a, kinds[1]) && names(b, kinds[0]) && !names(a, kinds[0]) => {
                Err(Problem::new(format!("`{function}` names its entities in the other order"))
                    .help(format!("write `fn {function}({game}, {b}, {a})`, or swap the kinds here")))
            }
            _ => Ok(()),
        }
    }

    fn rule<T>(&self, change: impl FnOnce(&mut Rules) -> T) -> Result<Dynamic> {
        self.in_setup()?;
        change(Arc::make_mut(&mut self.host.state.borrow_mut().world.rules));
        Ok(Dynamic::UNIT)
    }

    /// Refuses a second function for an event that a kind can have only one for.
    fn only_one(&self, mut kinds: KindSet, given: fn(&State, KindId) -> Option<&Name>) -> Result<()> {
        let state = self.host.state.borrow();
        let Some((kind, function)) = kinds.find_map(|kind| Some((kind, given(&state, kind)?))) else { return Ok(()) };
        let name = &state.world.rules.kinds[kind].name;
        Err(Problem::new(format!("{name} already calls `{function}` for this")).help("do both things in one function"))
    }

    fn wire(&self, change: impl FnOnce(&mut Wiring)) -> Result<Dynamic> {
        self.in_setup()?;
        change(Arc::make_mut(&mut self.host.state.borrow_mut().wiring));
        Ok(Dynamic::UNIT)
    }
}

fn declare_kind(call: &Call) -> Result<Dynamic> {
    call.in_setup()?;
    let kind = {
        let state = call.host.state.borrow();
        kind::read(&call.text(1)?, map(call.args[2])?, &state.world.rules, &state.wiring, &call.host.source.files)?
    };
    call.host.state.borrow_mut().world.add_kind(kind)?;
    Ok(Dynamic::UNIT)
}

fn on_contact(call: &Call) -> Result<Dynamic> {
    call.in_setup()?;
    let (firsts, seconds, function) = (call.kinds(1)?, call.kinds(2)?, call.function(3, &["game", "entity", "other"])?);
    call.refuse_swapped(&function, [firsts, seconds])?;
    let repeat_secs = (call.args.len() > 4).then(|| call.positive(4)).transpose()?;
    let state = &mut *call.host.state.borrow_mut();
    for first in firsts {
        // Two lists that share kinds name some pairs both ways round.
        for second in seconds.filter(|second| *second >= first || !firsts.has(*second) || !seconds.has(first)) {
            Arc::make_mut(&mut state.world.rules).add_contact_rule(ContactRule {
                first,
                second,
                function: function.clone(),
                repeat_secs,
            })?;
        }
    }
    Ok(Dynamic::UNIT)
}

fn button(call: &Call) -> Result<Dynamic> {
    let (name, key) = (call.text(1)?, call.text(2)?);
    let key = match NAMED_KEYS.iter().find(|known| known.eq_ignore_ascii_case(&key)) {
        Some(named) => (*named).to_owned(),
        None if key.len() == 1 && key.chars().all(|c| c.is_ascii_alphanumeric()) => key.to_uppercase(),
        None => {
            return Err(Problem::new(format!("there is no key called `{key}`"))
                .help(format!("use a letter, a digit or one of {}", NAMED_KEYS.join(", "))));
        }
    };
    let wiring = call.host.state.borrow().wiring.clone();
    if wiring.button(&name).is_ok() || wiring.buttons.len() == 32 {
        return Err(Problem::new("a game may have up to 32 buttons, each with a name of its own"));
    }
    call.wire(|wiring| wiring.buttons.push(Button { name: name.as_str().into(), key }))
}

fn hud(call: &Call, place: &str) -> Result<Dynamic> {
    let place = match place.to_lowercase().as_str() {
        "left" => 0,
        "centre" | "center" => 1,
        "right" => 2,
        other => return Err(Problem::unknown("place", other, ["left", "centre", "right"])),
    };
    let text = Some(call.text(1)?)
        .filter(|text| text.len() <= 200)
        .ok_or_else(|| Problem::new("HUD text may be 200 characters at most"))?;
    call.rule(|rules| rules.hud.push(HudPart::Text(place, text.into())))
}
