//! Making entities, one at a time or from a map drawn in text.

use rhai::{Dynamic, Map};

use super::Param::{self, Any, Game, Number, Text, Vector};
use super::{Call, Native, map, one_or_many, only_keys, text, value, vector};
use crate::sims::script::host::GameRef;
use crate::sims::script::state::Actor;
use crate::sims::world::{self, EntityId, FieldKey, KindId, Value, Vec2};
use crate::{Problem, Result};

pub(super) const NATIVES: &[Native] = &[
    Native { usage: "game.spawn(kind)", params: &[Game, Text], run: |call| spawn(call, None, &Map::new()) },
    Native {
        usage: "game.spawn(kind, x, y)",
        params: &[Game, Text, Number, Number],
        run: |call| spawn(call, Some(Vec2::new(call.number(2)?, call.number(3)?)), &Map::new()),
    },
    Native {
        usage: "game.spawn(kind, position)",
        params: &[Game, Text, Vector],
        run: |call| spawn(call, Some(call.point(2)?), &Map::new()),
    },
    Native {
        usage: "game.spawn(kind, fields)",
        params: &[Game, Text, Param::Map],
        run: |call| spawn(call, None, &map(call.args[2])?),
    },
    Native { usage: "game.tiles(rows, legend, settings)", params: &[Game, Any, Param::Map, Param::Map], run: tiles },
    Native {
        usage: "game.read(file)",
        params: &[Game, Text],
        run: |call| Ok((&**call.host.source.files.get(&call.text(1)?)?).into()),
    },
];

fn spawn(call: &Call, position: Option<Vec2>, fields: &Map) -> Result<Dynamic> {
    create(call, call.kind(1)?, position, fields).map(Dynamic::from)
}

/// The entity is placed, then its `on_spawn` function runs, and then the other fields are set, with `speed` last.
fn create(call: &Call, kind: KindId, position: Option<Vec2>, fields: &Map) -> Result<EntityId> {
    use world::Native::{Position, Speed, X, Y};
    let host = call.host;
    host.refuse_player()?;
    host.charge(10);
    let mut fields =
        fields.iter().map(|(name, field)| Ok((FieldKey::new(name), value(field)?))).collect::<Result<Vec<_>>>()?;
    fields.extend(position.map(|position| (FieldKey::new("position"), Value::Vector(position))));
    let places = |key: &FieldKey| matches!(key.native, Some(Position | X | Y));
    fields.sort_by_key(|(key, _)| (!places(key), key.native == Some(Speed)));
    let rest = fields.split_off(fields.partition_point(|(key, _)| places(key)));

    let id = host.state.borrow_mut().world.spawn(kind)?;
    if host.actor.get() == Actor::Mechanic {
        host.state.borrow_mut().spawned_by_mechanic(id)?;
        host.refuse_crowd(&host.state.borrow(), kind)?;
    }
    let set = |(key, value)| host.state.borrow_mut().world.set(id, &key, value).map(drop);
    fields.into_iter().try_for_each(set)?;
    let on_spawn = host.state.borrow().wiring.on_spawn(kind).cloned();
    if let Some(function) = on_spawn {
        host.nested(|| host.call(call.context.engine(), &function, (GameRef, id)).map(drop))?;
    }
    rest.into_iter().try_for_each(set)?;
    Ok(id)
}

/// Spawns one entity for each character that the legend knows, with the whole map centred on `at`.
fn tiles(call: &Call) -> Result<Dynamic> {
    let drawing =
        one_or_many(call.args[1]).iter().map(|row| Ok(text(row)?.to_string())).collect::<Result<Vec<_>>>()?.join("\n");
    let rows: Vec<&str> = drawing.trim_end().lines().map(str::trim_end).skip_while(|row| row.is_empty()).collect();
    let (legend, settings) = (map(call.args[2])?, map(call.args[3])?);
    only_keys(&settings, "setting", &["cell", "at"])?;
    let cell = settings.get("cell").map_or(Ok(Vec2::ONE), vector)?;
    let size = Vec2::new(rows.iter().map(|row| row.chars().count()).max().unwrap_or(0) as f64, rows.len() as f64);
    let centre = settings.get("at").map_or(Ok(Vec2::ZERO), vector)?;
    let mut spawned = vec![];
    for (y, row) in rows.iter().enumerate() {
        for (x, symbol) in row.chars().enumerate() {
            let mut fields = match legend.get(symbol.to_string().as_str()) {
                Some(entry) if entry.is_string() => Map::from([("kind".into(), entry.clone())]),
                Some(entry) => map(entry)?,
                None if symbol == '.' || symbol == ' ' => continue,
                None => {
                    let problem = Problem::new(format!(
                        "the legend has no `{symbol}`, which is in row {}, column {} of the map",
                        y + 1,
                        x + 1
                    ));
                    return Err(problem.help("add it to the legend, or use `.` for an empty cell"));
                }
            };
            let kind =
                fields.remove("kind").ok_or_else(|| Problem::new(format!("the legend's `{symbol}` needs a `kind`")))?;
            let kind = call.host.state.borrow().world.rules.kind(&text(&kind)?)?;
            let offset = Vec2::new(x as f64 - (size.x - 1.0) / 2.0, (size.y - 1.0) / 2.0 - y as f64);
            spawned.push(Dynamic::from(create(call, kind, Some(centre + offset * cell), &fields)?));
        }
    }
    Ok(spawned.into())
}
