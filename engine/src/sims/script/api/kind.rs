//! The settings of `game.kind`, and the shapes that go in them.

use std::sync::Arc;

use rhai::{Array, Dynamic, Engine, Map};

use super::{expected, finite, map, one_or_many, only_keys, text, value, vector};
use crate::files::{Files, MANIFEST};
use crate::game::{Axes, Look, Part};
use crate::sandbox::raise;
use crate::sims::script::state::Wiring;
use crate::sims::world::{Chase, Dial, FieldKey, Kind, KindSet, Native, Response, Rules, Shape, Value, Vec2};
use crate::{Problem, Result};

const SETTINGS: [&str; 19] = [
    "shape",
    "solid",
    "bounce",
    "slide",
    "merged",
    "steer",
    "chase",
    "patrol",
    "limit",
    "separate",
    "parts",
    "rounding",
    "glow",
    "layer",
    "trail",
    "burst",
    "face",
    "platformer",
    "tiled",
];
/// What other engines take as settings, and a kind here does not.
const OTHER_ENGINES_SETTINGS: &str = "sprite image texture animation sound font scale size rotation opacity alpha visible \
    hidden z z_index mass density restitution elasticity damping gravity static kinematic dynamic sensor trigger collider \
    collision hitbox physics acceleration max_speed anchor origin flip wrap";

pub(super) fn register(engine: &mut Engine) {
    let size = |number: &Dynamic| {
        Some(finite(number)?)
            .filter(|size| (0.0..=1e9).contains(size) && *size > 0.0)
            .ok_or_else(|| Problem::new("a size must be more than 0, and at most a billion"))
    };
    engine.register_type_with_name::<Shape>("shape");
    engine.register_fn("circle", move |radius: Dynamic| raise(size(&radius).map(Shape::circle)));
    engine.register_fn("rect", move |width: Dynamic, height: Dynamic| {
        raise(size(&width).and_then(|width| Ok(Shape::rect(Vec2::new(width, size(&height)?)))))
    });
    engine.register_fn("polygon", move |corners: Array| {
        raise(corners.iter().map(vector).collect::<Result<Vec<_>>>().and_then(|corners| Shape::polygon(&corners)))
    });
}

pub(super) fn shape(dynamic: &Dynamic) -> Result<Shape> {
    dynamic.clone().try_cast().ok_or_else(|| {
        expected("a shape", dynamic).help("use `circle(radius)`, `rect(width, height)` or `polygon([[x, y], ...])`")
    })
}

/// Anything in `settings` that is neither a setting nor a native field becomes one of the designer's own fields.
pub(super) fn read(name: &str, settings: Map, rules: &Rules, wiring: &Wiring, files: &Files) -> Result<Kind> {
    if !rhai::is_valid_identifier(name) {
        return Err(
            Problem::new(format!("`{name}` cannot name a kind")).help("use letters and digits, like `TennisBall`")
        );
    }
    let mut kind = Kind { name: name.into(), ..Kind::default() };
    let mut look = Looks::default();
    kind.template.shape = settings.get("shape").map_or(Ok(Shape::circle(0.5)), shape)?;
    let (mut own, mut native) = (vec![], vec![]);
    for (key, setting) in &settings {
        let in_key = |problem: Problem| Problem { message: format!("in `{key}`, {}", problem.message), ..problem };
        if key == "platformer" {
            platformer(&mut kind, setting, wiring).map_err(in_key)?;
        } else if SETTINGS.contains(&key.as_str()) {
            configure(&mut kind, &mut look, key, setting, rules).map_err(in_key)?;
        } else {
            let field = (FieldKey::new(key), value(setting).map_err(in_key)?);
            if field.0.native.is_some() { &mut native } else { &mut own }.push(field);
        }
    }
    kind.template.dials[Dial::GravityScale as usize] = f64::from(kind.response.is_some());
    native.sort_by_key(|(key, _)| key.native == Some(Native::Speed));
    for (key, value) in native {
        kind.template.set(rules, &key, value)?;
    }
    for (key, value) in own {
        refuse_unknown_setting(&key.name, &value, files)?;
        kind.template.fields.push(value.clone().fit(&value, &key.name)?);
        kind.field_names.push(key.name);
    }
    kind.look = Arc::new(look.finish(&kind.template.shape, rules)?);
    Ok(kind)
}

/// A field that nothing uses has no effect. If it looks like a setting, the designer expects one.
fn refuse_unknown_setting(name: &str, value: &Value, files: &Files) -> Result<()> {
    let is_word_end = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let has_word = |text: &str, word: &str| text.split(word).skip(1).any(is_word_end);
    let is_used = || {
        files.iter().any(|(path, text)| match path {
            MANIFEST => has_word(text, name),
            _ => {
                path.ends_with(".rhai")
                    && (has_word(text, &format!(".{name}")) || text.contains(&format!("[\"{name}\"]")))
            }
        })
    };
    let known = SETTINGS.into_iter().chain(Native::ALL.map(|(name, _)| name));
    let help = match crate::problem::closest(name, known).filter(|_| name.len() > 3) {
        Some(near) => format!("did you mean `{near}`?"),
        None if matches!(value, Value::Text(_)) || OTHER_ENGINES_SETTINGS.split(' ').any(|known| known == name) => {
            "remove it. A kind is drawn from `shape`, `color` and `parts`, and collides by `solid`, `bounce` and `slide`".into()
        }
        None => return Ok(()),
    };
    let problem = Problem::new(format!("`{name}` is not a setting, and nothing uses it as a field")).help(help);
    if is_used() { Ok(()) } else { Err(problem) }
}

fn configure(kind: &mut Kind, look: &mut Looks, key: &str, setting: &Dynamic, rules: &Rules) -> Result<()> {
    let on = || setting.as_bool().map_err(|_| expected("true or false", setting));
    let own_name = kind.name.clone();
    let named = |name: &Dynamic| {
        text(name).and_then(|name| if *name == *own_name { Ok(rules.kinds.len()) } else { rules.kind(&name) })
    };
    match key {
        "solid" => kind.solid = on()?,
        "merged" => kind.merged = on()?,
        "separate" => kind.separate = on()?,
        "tiled" => kind.tiled = on()?,
        "burst" => kind.burst = on()?,
        "face" => kind.face = on()?,
        "glow" => look.glow = on()?,
        "layer" => kind.layer = finite(setting)?,
        "trail" => kind.trail_secs = finite(setting)?,
        "rounding" => look.rounding = finite(setting)?.clamp(0.0, 1.0),
        "parts" => look.parts = one_or_many(setting),
        "bounce" | "slide" if setting.as_bool() != Ok(false) => {
            if kind.response.replace(if key == "bounce" { Response::Bounce } else { Response::Slide }).is_some() {
                return Err(Problem::new("a kind cannot both bounce and slide"));
            }
            kind.named_blockers = on()
                .is_err()
                .then(|| one_or_many(setting).iter().map(named).collect::<Result<KindSet>>())
                .transpose()?;
        }
        "limit" => match one_or_many(setting).iter().map(finite).collect::<Result<Vec<_>>>()?[..] {
            [left, bottom, right, top] if left <= right && bottom <= top => {
                kind.limit = Some([Vec2::new(left, bottom), Vec2::new(right, top)])
            }
            _ => return Err(Problem::new("four numbers are needed").help("write `[left, bottom, right, top]`")),
        },
        "steer" => {
            let steer = movement(kind, setting, &["axis", "speed", "agility"])?;
            let axes = match steer.get("axis").map(text).transpose()?.map(|axis| axis.to_lowercase()).as_deref() {
                Some("x") => Axes::X,
                Some("y") => Axes::Y,
                Some("xy") | None => Axes::Xy,
                Some(other) => return Err(Problem::unknown("axis", other, ["x", "y", "xy"])),
            };
            kind.steer = Some(axes.mask().into());
        }
        "chase" => {
            let chase = movement(kind, setting, &["kind", "within", "speed", "agility"])?;
            kind.chase = Some(Chase {
                target: named(required(&chase, "kind")?)?,
                within: chase.get("within").map_or(Ok(f64::INFINITY), finite)?,
            });
        }
        "patrol" => {
            kind.patrol = one_or_many(required(&movement(kind, setting, &["points", "speed"])?, "points")?)
                .iter()
                .map(vector)
                .collect::<Result<_>>()?
        }
        _ => {}
    }
    Ok(())
}

/// It slides along solids, and is steered left and right.
fn platformer(kind: &mut Kind, setting: &Dynamic, wiring: &Wiring) -> Result<()> {
    let settings = movement(kind, setting, &["speed", "agility", "jump_speed", "fall_speed", "button", "runs"])?;
    kind.jump_button = wiring.button(&text(required(&settings, "button")?)?)?;
    kind.runs =
        settings.get("runs").map_or(Ok(false), |runs| runs.as_bool().map_err(|_| expected("true or false", runs)))?;
    kind.template.dials[Dial::JumpSpeed as usize] = finite(required(&settings, "jump_speed")?)?.clamp(-1e9, 1e9);
    kind.template.dials[Dial::FallSpeed as usize] = settings.get("fall_speed").map_or(Ok(1e6), finite)?.abs();
    kind.steer = Some(Vec2::X);
    kind.response.get_or_insert(Response::Slide);
    Ok(())
}

/// Reads the speed and agility that every way of moving has.
fn movement(kind: &mut Kind, setting: &Dynamic, keys: &[&str]) -> Result<Map> {
    let settings = map(setting)?;
    only_keys(&settings, "setting", keys)?;
    kind.template.dials[Dial::MoveSpeed as usize] = finite(required(&settings, "speed")?)?.clamp(-1e9, 1e9);
    kind.template.dials[Dial::Agility as usize] = settings.get("agility").map_or(Ok(0.0), finite)?;
    Ok(settings)
}

fn required<'a>(map: &'a Map, key: &str) -> Result<&'a Dynamic> {
    map.get(key).ok_or_else(|| Problem::new(format!("`{key}` is missing")))
}

/// The look of something in a grid, from `shape`, `rounding` and `parts`. A cell is one unit wide.
pub(in crate::sims::script) fn cell_look(settings: &Map) -> Result<Look> {
    let cell = Shape::rect(Vec2::ONE);
    let (body, rounding) =
        (settings.get("shape").map_or(Ok(cell.clone()), shape)?, settings.get("rounding").map_or(Ok(0.0), finite)?);
    let parts = settings.get("parts").map(one_or_many).unwrap_or_default();
    let mut look = Looks { parts, ..Looks::default() }.finish(&cell, &Rules::default())?;
    look.parts[0].figure = body.figure(rounding.clamp(0.0, 1.0));
    look.parts[0].half = (body.half() / cell.half()).as_vec2().to_array();
    Ok(look)
}

#[derive(Default)]
struct Looks {
    rounding: f64,
    glow: bool,
    parts: Array,
}

impl Looks {
    /// The body first, and then the parts on top, measured against the body so that they grow with it.
    fn finish(self, body: &Shape, rules: &Rules) -> Result<Look> {
        let relative = |size: Vec2| (size / body.half()).as_vec2().to_array();
        let mut parts =
            vec![Part { figure: body.figure(self.rounding), centre: [0.0; 2], half: [1.0; 2], color: None }];
        for part in self.parts.iter().take(64) {
            let part = map(part)?;
            only_keys(&part, "setting of a part", &["shape", "at", "color", "rounding"])?;
            let outline = shape(required(&part, "shape")?)?;
            parts.push(Part {
                figure: outline.figure(part.get("rounding").map_or(Ok(0.0), finite)?.clamp(0.0, 1.0)),
                centre: relative(part.get("at").map_or(Ok(Vec2::ZERO), vector)?),
                half: relative(outline.half()),
                color: part.get("color").map(|color| rules.color(&text(color)?)).transpose()?,
            });
        }
        Ok(Look { parts, glow: self.glow })
    }
}
