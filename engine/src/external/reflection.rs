//! What an external game has, found by playing it with keys pressed at random.

use std::sync::Arc;

use heck::ToSnakeCase;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ExternalSource;
use super::adapters::WorkerMode;
use super::isolation::{IsolatedRunner, digest_reply};
use super::job::{Geometry, KindSize};
use super::metrics::BUILT_IN;
use super::protocol::{ReflectedField, ReflectedOwner, ReflectionMessage};
use crate::files::{Existing, write_whole};
use crate::game::{Button, FieldInfo, Player, Reflection, Request, Scenario};
use crate::mechanic::{GAME, Language, Name, Paths, Scope, Type};
use crate::{Problem, Result};

const WATCHED_SECS: f64 = 20.0;

/// It is kept beside the staged game, so that editing an objective starts no program.
#[derive(Serialize, Deserialize)]
struct CachedReflection {
    message: ReflectionMessage,
    language: Language,
    window: Option<[f64; 2]>,
    /// Whether two fresh processes played one seed alike.
    repeats: bool,
    has_leak: bool,
}

impl ExternalSource {
    /// A playout in which every control is pressed at random.
    pub(crate) fn create_random_request(&self) -> Request {
        let buttons = Vec::from_iter(self.setup.list_buttons().cloned());
        let player = Player::create_random(&buttons, WATCHED_SECS, 0.0);
        Request::new(&Arc::default(), player.into(), 0, Scenario::lasting(WATCHED_SECS))
    }

    fn watch_game(&self) -> Result<CachedReflection> {
        // A mismatch here may only mean that the game does not repeat, so it is judged before it is shared.
        let source = Self { isolation: Arc::default(), ..self.clone() };
        let (mut runner, request) =
            (IsolatedRunner::start(source.clone(), WorkerMode::Search)?, self.create_random_request());
        let mut job = source.create_job(&request, runner.language)?;
        let first = runner.run_batch(&mut std::iter::once(job.clone()))?.remove(0);
        if let Some(fault) = source.convert_to_outcome(&request, &first).fault {
            return Err(fault);
        }
        let (first, baseline) = (first?, job.clone());
        job.message["do"] = "reflect".into();
        let reflected = runner.run_batch(&mut std::iter::once(job))?.remove(0)?;
        let message = match (reflected.reflection, reflected.outcome.fault) {
            (_, Some(fault)) => return Err(self.locate_error(&fault)),
            (Some(message), None) => message,
            (None, None) => return Err(Problem::new("the adapter must answer `reflect` with a `reflection`")),
        };
        let repeats = digest_reply(&runner.run_in_fresh_process(&baseline, None)??) == digest_reply(&first);
        let has_leak = repeats && source.isolation.has_leak();
        Ok(CachedReflection { message, language: runner.language, window: first.outcome.window, repeats, has_leak })
    }

    fn load_or_watch_game(&self) -> Result<CachedReflection> {
        let file = self.staging.scratch_directory.join(format!("{:016x}.json", crate::digest(&self.get_identity())));
        if let Some(cached) = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(cached);
        }
        let watched = self.watch_game()?;
        write_whole(&file, serde_json::json!(watched).to_string().as_bytes(), Existing::Replace)?;
        Ok(watched)
    }

    pub(super) fn list_buttons(&self) -> Vec<Button> {
        self.setup
            .list_buttons()
            .map(|name| Button { name: name.clone(), key: self.setup.keys[name].clone() })
            .collect()
    }

    /// Also takes in what workers and players need to know about the game.
    pub(crate) fn reflect(&mut self) -> Result<Reflection> {
        let CachedReflection { message, language, window, repeats, has_leak } = self.load_or_watch_game()?;
        if has_leak {
            self.isolation.note_leak();
        } else if !repeats {
            self.isolation.note_unverifiable();
        }
        let (setup, mut owners, mut functions, mut sizes) = (&self.setup, IndexMap::new(), vec![], vec![]);
        let mut game = convert_fields(&message.game.fields);
        for field in &setup.fields {
            game.entry(field.name.clone()).and_modify(|info| info.writable = Paths::is_place(&field.path));
        }
        functions.extend(message.game.methods.iter().map(|method| (Name::from(&*method.name), method.values + 1)));
        let nothing = ReflectedOwner::default();
        for kind in &setup.kinds {
            let reflected = message.kinds.iter().find(|reflected| *reflected.name == *kind.name).unwrap_or(&nothing);
            let find_number =
                |name: &str| reflected.fields.iter().find(|field| field.name == name).map(|field| field.value);
            sizes.push(KindSize::measure(find_number));
            owners.insert(kind.name.clone(), convert_fields(&reflected.fields));
            functions.extend(reflected.methods.iter().map(|method| (Name::from(&*method.name), method.values + 2)));
            if !kind.many && !kind.path.is_empty() {
                game.extend([FieldInfo::own(&kind.name.to_snake_case(), Type::Object(kind.name.clone()), 0.0)]);
            }
        }
        functions.retain(|(name, _)| Scope::is_free_name(name));
        let measurable = game.iter().filter(|(_, info)| matches!(info.ty, Some(Type::Number | Type::Bool)));
        let metrics: indexmap::IndexSet<Name> =
            measurable.map(|(name, _)| name.clone()).chain(BUILT_IN.map(Name::from)).collect();
        owners.insert(GAME.into(), game);
        self.geometry = Geometry { window: window.unwrap_or(self.geometry.window), sizes };
        Ok(Reflection {
            owners,
            functions,
            buttons: self.list_buttons(),
            steered: self.setup.avatar.clone(),
            bounces: vec![],
            metrics: metrics.into_iter().collect(),
            step_secs: 1.0 / self.setup.tick_rate,
            language: Some(language),
            is_noisy: !repeats,
        })
    }
}

fn convert_fields(fields: &[ReflectedField]) -> IndexMap<Name, FieldInfo> {
    let usable = fields.iter().filter(|field| Scope::is_free_name(&field.name));
    usable.map(|field| FieldInfo::own(&field.name, field.ty.into(), field.value)).collect()
}
