//! Turns a [`Request`] into the messages that an adapter gets.

use rand::SeedableRng;
use serde_json::{Value, json};

use super::ExternalSource;
use super::adapters::WorkerMode;
use super::protocol::{FrameMessage, InputRow};
use crate::game::players::{
    ControlContext, Controller, KindInfo, NameResolver, ProgramLanguage, SizeField, TimedInput, print_program,
};
use crate::game::{Button, Change, Flashtest, Player, Random, Request, stream_seeds};
use crate::mechanic::{GAME, Language, Name};
use crate::{Problem, Result};

/// The longer side of a replay's pictures, in pixels.
const PICTURE_SIDE: u32 = 560;
/// A replay with more than this keeps fewer pictures.
const MAX_REPLAY_BYTES: usize = 48 << 20;
/// The time between a steering player's decisions.
const STEERING_THINK_SECS: f64 = 0.1;
/// `avoid` measures gaps in this share of the window's height.
const UNIT_SHARE: f64 = 0.1;

/// The sizes that players need. They are known once the game has been reflected.
#[derive(Clone, Debug)]
pub(super) struct Geometry {
    pub window: [f64; 2],
    /// By kind.
    pub sizes: Vec<KindSize>,
}

/// For a kind's width and its height: the field that holds it, and half of its usual value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct KindSize {
    pub fields: [Option<SizeField>; 2],
    /// Zero for a kind that has no size.
    pub half_size: [f64; 2],
}

impl KindSize {
    /// From the fields that `find_number` knows.
    pub fn measure(find_number: impl Fn(&str) -> Option<f64>) -> Self {
        let fields = [["radius", "width", "w", "size"], ["radius", "height", "h", "size"]].map(|names| {
            let name = names.into_iter().find(|name| find_number(name).is_some())?;
            Some(SizeField { name, factor: if name == "radius" { 1.0 } else { 0.5 } })
        });
        let get_half = |field: SizeField| Some(find_number(field.name)?.abs() * field.factor);
        Self { fields, half_size: fields.map(|field| field.and_then(get_half).unwrap_or(0.0)) }
    }
}

impl Default for Geometry {
    fn default() -> Self {
        Self { window: [800.0, 600.0], sizes: vec![] }
    }
}

/// One playout, ready to send.
#[derive(Clone)]
pub(super) struct Job {
    pub mode: WorkerMode,
    pub install: Value,
    /// The `play` or `reflect` message.
    pub message: Value,
    /// How long a person would take to play it.
    pub duration_secs: f64,
}

impl Job {
    /// The same playout of the unchanged game, with nothing recorded.
    pub fn create_baseline(&self) -> Self {
        let mut baseline = Self { install: create_install_message(vec![], vec![]), ..self.clone() };
        baseline.message["do"] = "play".into();
        baseline.message["stride"] = Value::Null;
        if let Some(message) = baseline.message.as_object_mut() {
            message.shift_remove("nudges");
            message.shift_remove("snapshot_ticks");
        }
        baseline
    }

    /// Adds `frame` to `frames`, and drops every other one if they have become too large.
    pub fn keep_frame(&self, frames: &mut Vec<FrameMessage>, frame: FrameMessage) {
        let interval = if let [first, second, ..] = &frames[..] { second.tick.saturating_sub(first.tick) } else { 0 };
        let is_thinned = u64::from(interval) > self.message["stride"].as_u64().unwrap_or(0);
        if is_thinned && frames.last().is_some_and(|last| frame.tick.saturating_sub(last.tick) < interval) {
            return;
        }
        frames.push(frame);
        // Base64 takes four bytes for three.
        if frames.iter().map(|frame| frame.pixels.len()).sum::<usize>() / 4 * 3 > MAX_REPLAY_BYTES {
            *frames = std::mem::take(frames).into_iter().step_by(2).collect();
        }
    }
}

fn create_install_message(mechanics: Vec<String>, writes: Vec<Value>) -> Value {
    json!({ "do": "install", "mechanics": mechanics, "writes": writes })
}

impl NameResolver for ExternalSource {
    type Kinds = Vec<usize>;

    fn resolve_kinds(&self, names: &[Name]) -> Result<Vec<usize>> {
        let known = || self.setup.kinds.iter().map(|kind| &kind.name);
        let find =
            |name: &Name| known().position(|kind| kind == name).ok_or_else(|| Problem::unknown("kind", name, known()));
        names.iter().map(find).collect()
    }

    fn resolve_button(&self, name: &Name) -> Result<u32> {
        Button::bit(name, self.setup.list_buttons())
    }
}

impl ExternalSource {
    /// # Errors
    /// If a mechanic does not fit the scope, or the adapter cannot run the player.
    pub(super) fn create_job(&self, request: &Request, language: Language) -> Result<Job> {
        let Request { player, seed, scenario, .. } = request;
        let game_seed = if let Player::Flashtest(test) = &**player { test.game_seed } else { None };
        // Every language holds 31 bits exactly.
        let [game, player_seed, mechanic] = stream_seeds(game_seed.unwrap_or(*seed), *seed).map(|seed| seed >> 33);
        let mut jitter = (*seed != 0).then(|| Random::seed_from_u64(player_seed));
        let inputs = match &**player {
            Player::Flashtest(test) => self.schedule_flashtest(test, jitter.as_mut())?,
            _ => vec![],
        };
        let menu = self.setup.build_timeline(&self.setup.menu);
        let duration_secs = scenario.seconds + f64::from(menu.ticks) / self.setup.tick_rate;
        let mut message = json!({
            "do": "play", "ticks": self.setup.count_ticks(scenario.seconds).max(1),
            "seeds": { "game": game, "player": player_seed, "mechanic": mechanic },
            "before": scenario.before, "after": scenario.after, "stride": null, "picture_side": PICTURE_SIDE, "live": false,
        });
        if self.program.get_language().is_some() {
            message["player"] = self.print_player(player, &inputs, language)?;
            message["menu"] = json!(menu);
        } else {
            message["player"] = self.describe_player(player, &inputs)?;
        }
        Ok(Job { mode: WorkerMode::Search, install: self.print_mechanics(request, language)?, message, duration_secs })
    }

    fn print_mechanics(&self, request: &Request, language: Language) -> Result<Value> {
        let (scope, mut mechanics, mut writes) = (&self.scope, vec![], vec![]);
        for (tick, Change { mechanic, .. }) in &request.changes {
            if *tick > 0 {
                return Err(Problem::new("an external game takes mechanics only at the start of a playout"));
            }
            mechanic.check(scope)?;
            mechanics.push(mechanic.for_adapter(scope, language));
            for touch in mechanic.touches() {
                if !touch.target.contains('.') || touch.target.ends_with(')') {
                    continue;
                }
                let parts: Vec<&str> = touch.target.split('.').collect();
                let path =
                    scope.paths.as_ref().filter(|_| parts[0] == GAME).and_then(|paths| paths.fields.get(parts[1]));
                writes.push(match (path, parts.get(2)) {
                    (Some(path), Some(field)) => json!({ "name": field, "path": format!("{path}.{field}") }),
                    _ => json!({ "name": parts[1], "path": path }),
                });
            }
        }
        Ok(create_install_message(mechanics, writes))
    }

    fn schedule_flashtest(&self, test: &Flashtest, jitter: Option<&mut Random>) -> Result<Vec<TimedInput>> {
        let buttons: Vec<Name> = self.setup.list_buttons().cloned().collect();
        test.schedule_inputs(1.0 / self.setup.tick_rate, &buttons, jitter)
    }

    /// `player` as a built-in adapter takes it: rows of keys, or a program.
    fn print_player(&self, player: &Player, inputs: &[TimedInput], language: Language) -> Result<Value> {
        let Geometry { window: [width, height], ref sizes } = self.geometry;
        let context = ControlContext {
            step_secs: 1.0 / self.setup.tick_rate,
            steering_think_ticks: self.setup.count_ticks(STEERING_THINK_SECS).max(1),
            unit: height * UNIT_SHARE,
            arena_centre: [width / 2.0, -height / 2.0],
            arena_half_size: [width / 2.0, height / 2.0],
        };
        let Some(controller) = Controller::compile(player, context, self)? else {
            let convert = |&TimedInput { tick, input, pointer }: &TimedInput| {
                let (mask, keys) = (input.convert_to_keys(), self.setup.keys.values().enumerate());
                let keys = keys.filter(|(bit, _)| mask >> bit & 1 == 1).map(|(_, key)| key.clone()).collect();
                InputRow { tick, keys, pointer, code: None }
            };
            return Ok(json!({ "rows": inputs.iter().map(convert).collect::<Vec<_>>() }));
        };
        let describe_kind = |(index, kind): (usize, &crate::mechanic::KindPath)| KindInfo {
            x: kind.x.clone(),
            y: kind.y.clone(),
            angle: kind.angle.clone(),
            size_fields: sizes.get(index).copied().unwrap_or_default().fields,
            is_placeholder: kind.path.is_empty(),
        };
        let kinds: Vec<KindInfo> = self.setup.kinds.iter().enumerate().map(describe_kind).collect();
        let avatar_kind = self.setup.kinds.iter().position(|kind| Some(&kind.name) == self.setup.avatar.as_ref());
        let language = if language == Language::Lua { ProgramLanguage::Lua } else { ProgramLanguage::GdScript };
        let mut message = json!({
            "program": print_program(&controller, context, language, &kinds, avatar_kind),
            "think_ticks": controller.think_ticks, "delay_ticks": controller.delay_ticks,
        });
        if let Player::Script { file, .. } = player {
            message["file"] = json!(file);
            message["script"] = json!(self.files.get(file)?);
        }
        Ok(message)
    }

    /// `player` as protocol 1 describes it, for an adapter that implements players itself.
    fn describe_player(&self, player: &Player, inputs: &[TimedInput]) -> Result<Value> {
        let setup = &self.setup;
        Ok(match player {
            Player::Steering(steering) => json!({
                "steering": steering, "noise": steering.noise, "delay_ticks": setup.count_ticks(steering.delay_secs),
                "lapse": steering.lapse,
            }),
            Player::Script { file, think_secs, delay_secs, noise, lapse } => json!({
                "file": file, "script": self.files.get(file)?, "think_ticks": setup.count_ticks(*think_secs).max(1),
                "noise": noise, "delay_ticks": setup.count_ticks(*delay_secs), "lapse": lapse,
            }),
            Player::Auto(_) => return Err(Problem::new("an automatic player needs a script, LÖVE or Godot game")),
            Player::Person
            | Player::Flashtest(_)
            | Player::Planner(_)
            | Player::Route(_)
            | Player::Solver
            | Player::Moves(_) => {
                let describe_input = |TimedInput { tick, input, .. }: &TimedInput| {
                    let pressed = setup.list_buttons().enumerate().filter(|(bit, _)| input.buttons >> bit & 1 == 1);
                    let buttons: Vec<&Name> = pressed.map(|(_, name)| name).collect();
                    json!({ "tick": tick, "x": input.x, "y": input.y, "buttons": buttons })
                };
                json!({ "inputs": inputs.iter().map(describe_input).collect::<Vec<_>>() })
            }
        })
    }
}
