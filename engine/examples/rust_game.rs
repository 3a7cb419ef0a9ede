//! A game written in Rust, searched by Tinker: a frog hops until it is tired, and the goal is to get further.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rhai::{Dynamic, Engine, Map};
use tinker_engine::game::{Change, FieldInfo, Game, GameSource, Outcome, Random, Reflection, Replay, Request};
use tinker_engine::mechanic::{GAME, Scope, Type};
use tinker_engine::playtest::Pool;
use tinker_engine::project::Project;
use tinker_engine::record::Report;
use tinker_engine::run::Run;
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

const MANIFEST: &str = r#"
    scope.Frog = { stride = { clamp = [0.5, 3] }, effort = { clamp = [2, 10] } }
    hooks.landed = { args = ["frog: Frog"], when = "the frog lands" }
    players.idle = {}
    experiments.further = { players = ["idle"], maximise = "hopped", budget = 1000 }"#;

struct Source(Arc<Scope>);

/// Each thread has one.
struct Pond {
    scope: Arc<Scope>,
    rhai: Engine,
}

impl GameSource for Source {
    fn open(&self) -> Result<Box<dyn Game>> {
        let mut rhai = Engine::new();
        rhai.set_max_operations(10_000).register_fn("clamp", f64::clamp);
        Ok(Box::new(Pond { scope: self.0.clone(), rhai }))
    }
}

impl Pond {
    fn hop(&self, request: &Request) -> Result<Outcome, Box<rhai::EvalAltResult>> {
        let mut mechanics = vec![];
        for (_, Change { mechanic, .. }) in &request.changes {
            mechanics.push(self.rhai.compile(mechanic.with_clamps(&self.scope).to_string())?);
        }
        // A shared value, so that the mechanic changes this frog and not a copy.
        let frog =
            Dynamic::from(Map::from([("stride".into(), 1.0.into()), ("effort".into(), 5.0.into())])).into_shared();
        let field = |name: &str| {
            frog.read_lock::<Map>()
                .and_then(|frog| frog[name].as_float().ok())
                .filter(|value| value.is_finite())
                .ok_or("a field is not a finite number")
        };
        let (mut random, mut energy, mut hopped, mut ticks) = (Random::seed_from_u64(request.seed), 100.0, 0.0, 0);
        while energy > 0.0 {
            (hopped, energy, ticks) =
                (hopped + field("stride")? * random.random::<f64>(), energy - field("effort")?, ticks + 1);
            for mechanic in &mechanics {
                let _: Dynamic = self.rhai.call_fn(&mut rhai::Scope::new(), mechanic, "landed", (frog.clone(),))?;
            }
        }
        let metrics = [("hopped".into(), hopped), ("fired_landed".into(), f64::from(ticks))].into_iter().collect();
        Ok(Outcome { metrics, ticks, trace: hopped.to_bits(), ..Outcome::default() })
    }
}

impl Game for Pond {
    fn play(&mut self, request: &Request) -> Outcome {
        self.hop(request)
            .unwrap_or_else(|error| Outcome { fault: Some(Problem::new(error.to_string())), ..Outcome::default() })
    }

    fn replay(&mut self, request: &Request, _stride: u32) -> Replay {
        Replay { outcome: self.play(request), step_secs: 1.0, ..Replay::default() }
    }
}

fn search() -> Result<Report> {
    let frog = [("stride", 1.0), ("effort", 5.0)].map(|(name, value)| FieldInfo::own(name, Type::Number, value));
    let owners = [("Frog".into(), frog.into()), (GAME.into(), <_>::default())].into();
    let reflection = Reflection { owners, metrics: vec!["hopped".into()], step_secs: 1.0, ..Reflection::default() };
    let project = &Project::of_rust_game(MANIFEST, reflection, |scope| Arc::new(Source(scope)))?;
    let (experiment, pool, store) =
        (project.experiment("further")?, Pool::new(project.game(), None)?.into(), &Store::in_memory()?);
    Run { project, experiment, pool, store, control: <_>::default(), actions: None, publish: &mut |_| {} }
        .start(&<_>::default())
}

fn main() -> Result<()> {
    for idea in search()?.candidates {
        println!("{:+.1}  {}", idea.gain.unwrap_or_default(), idea.summary);
    }
    Ok(())
}

#[test]
fn both_ways_to_get_further_are_confirmed() {
    let found = search().unwrap().candidates;
    for touch in ["landed: frog.stride", "landed: frog.effort"] {
        assert!(found.iter().any(|idea| idea.confirmed && idea.touches == [touch]), "{found:?}");
    }
}
