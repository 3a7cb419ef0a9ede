//! The manifest's `[experiments]`.

use std::sync::Arc;

use super::table::{Node, resolve};
use super::{
    EditTask, EnemyTask, LevelFile, LevelTask, Project, PromptTask, course, enemies, fingerprint, prompts, puzzle,
    scope,
};
use crate::game::track::Track;
use crate::game::{Player, Scenario};
use crate::mechanic::{Context, Mechanic, Name, Scope};
use crate::playtest::{Goal, Objective, Protocol, Strength};
use crate::propose::levels::{Course, Generator, Mix};
use crate::propose::prompts::Prompting;
use crate::propose::{Evolution, Method};
use crate::{Location, Problem, Result};

/// The largest budget, in playouts.
pub const MAX_BUDGET: u64 = 100_000_000;
pub(crate) const MIN_BUDGET_TRIALS: u64 = 20;
const DEFAULT_BUDGET_TRIALS: u64 = 5_000;
/// The length of the track on which a runner's mechanics are scored.
const SKETCHED_SPRINTS: u32 = 6;
/// The keys that state an objective. An experiment has one of them.
pub(super) const OBJECTIVE_KEYS: [&str; 5] = ["maximise", "minimise", "objective", "aim", "goals"];

const MECHANIC_KEYS: [&str; 15] = [
    "level",
    "players",
    "playouts",
    "seconds",
    "before",
    "after",
    "hooks",
    "method",
    "strength",
    "budget",
    "start",
    "population",
    "generations",
    "lines",
    "depth",
];

/// What an experiment proposes, with what only that proposer needs.
#[derive(Clone, Debug)]
pub enum Task {
    Mechanics,
    /// Mechanics too, which a player also asks for during play.
    Prompts(PromptTask),
    Edits(EditTask),
    Enemies(EnemyTask),
    Levels(LevelTask),
}

impl Task {
    /// The first is the default.
    pub fn methods(&self) -> &'static [Method] {
        match self {
            Task::Mechanics | Task::Prompts(_) => &Method::FOR_MECHANICS,
            Task::Edits(_) => &[Method::Exhaustive],
            Task::Enemies(_) => &Method::FOR_ENEMIES,
            Task::Levels(_) => &[Method::Grammar],
        }
    }

    /// Refuses a method that is for another kind of experiment.
    pub(crate) fn method(&self, asked: Option<Method>) -> Result<Method> {
        let method = asked.unwrap_or(self.methods()[0]);
        let unknown = || {
            Problem::unknown(
                "method for this experiment",
                method.name(),
                self.methods().iter().map(|method| method.name()),
            )
        };
        self.methods().contains(&method).then_some(method).ok_or_else(unknown)
    }

    /// The level that its editor opens on.
    pub fn level(&self) -> Option<&LevelFile> {
        match self {
            Task::Mechanics | Task::Prompts(_) | Task::Levels(_) => None,
            Task::Edits(EditTask { level, .. }) | Task::Enemies(EnemyTask { level, .. }) => Some(level),
        }
    }
}

/// A named question.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub name: String,
    /// The question in the designer's words.
    pub about: String,
    pub task: Task,
    pub protocol: Protocol,
    pub objective: Objective,
    /// The hooks that search writes code for.
    pub hooks: Vec<Name>,
    pub prompting: Prompting,
    pub method: Method,
    pub strength: Strength,
    /// In playouts.
    pub budget: u64,
    pub evolution: Evolution,
    pub start: Option<Arc<Mechanic>>,
    /// Every metric that a playout reports.
    pub metrics: Vec<Name>,
    /// A digest of all that decides a playout: scripts, levels, players and clamps. Results under another are stale.
    pub fingerprint: u64,
    location: Location,
}

impl Experiment {
    pub fn seeks_mechanics(&self) -> bool {
        matches!(self.task, Task::Mechanics | Task::Prompts(_))
    }

    /// Whether its own settings ask for mechanics of a limited strength.
    pub fn composes_mechanics(&self) -> bool {
        self.seeks_mechanics() && self.method == Method::Archive && self.strength != Strength::Unlimited
    }

    pub fn takes_requests(&self) -> bool {
        matches!(self.task, Task::Prompts(_))
    }

    /// Says why a search could find nothing, given the hooks that the plain game calls.
    pub(crate) fn check_searchable(&self, scope: &Scope, live_hooks: &[Name]) -> Result<()> {
        let problem = if self.hooks.is_empty() {
            Problem::new("this experiment has no hooks to write code for")
                .help("add [hooks.name] to tinker.toml, and in a script game call `game.hook(\"name\", [...])`")
        } else if live_hooks.is_empty() {
            Problem::new(format!(
                "the game never calls {} while these players play",
                self.hooks.iter().map(|hook| format!("`{hook}`")).collect::<Vec<_>>().join(" or ")
            ))
            .help("check the hooks' names and places, or give the players more `seconds`")
        } else if !live_hooks.iter().filter_map(|hook| Context::new(scope, hook).ok()).any(|context| context.can_act())
        {
            Problem::new("the scope grants nothing that this experiment's hooks can change")
                .help("grant a field of a hook's argument, such as `radius = true` under [scope.ITS_KIND]")
        } else {
            return Ok(());
        };
        Err(problem.at(self.location.clone()))
    }
}

pub(super) fn read(name: &str, table: &Node, project: &Project, game: &str) -> Result<Experiment> {
    let allow =
        |own: &[&str]| table.only(&[&["about", "propose", "range", "require"], &OBJECTIVE_KEYS[..], own].concat());
    let proposers: &[&str] = match (project.puzzle(), &project.course) {
        (Some(_), _) => &["edits"],
        (_, Some(_)) => &["levels", "mechanics"],
        _ => &["mechanics", "enemies", "prompts"],
    };
    let proposer =
        table.get("propose").map(|proposer| proposer.one_of("proposer for this game", proposers.iter().copied()));
    let (task, protocol) = match proposer.unwrap_or(Ok(proposers[0]))? {
        "edits" => {
            allow(&puzzle::TASK_KEYS)?;
            let task = puzzle::task(table, project)?;
            let protocol = solver_protocol(&task.level.text, Scenario::MAX_SECONDS);
            (Task::Edits(task), protocol)
        }
        "enemies" => {
            allow(&enemies::TASK_KEYS)?;
            let task = enemies::task(table, project)?;
            let protocol =
                solver_protocol(&task.level.text, table.number_or("seconds", 6.0, 0.1..=Scenario::MAX_SECONDS)?);
            (Task::Enemies(task), Protocol { enabled: enabled(project)?, ..protocol })
        }
        "levels" => {
            allow(&course::TASK_KEYS)?;
            let task = course::task(table, project)?;
            let track = sketch(&task.course, &task.mix, 1).map_err(|problem| table.place(problem))?;
            let protocol = solver_protocol(&track, (120.0 * f64::from(task.sprints)).min(Scenario::MAX_SECONDS));
            (Task::Levels(task), Protocol { enabled: enabled(project)?, ..protocol })
        }
        "prompts" => {
            allow(&[&MECHANIC_KEYS[..], &prompts::PROMPTING_KEYS, &prompts::TASK_KEYS].concat())?;
            (Task::Prompts(prompts::task(table, project)?), protocol(table, project)?)
        }
        _ if let Some(entry) = prompts::TASK_KEYS.iter().find_map(|key| table.get(key)) => {
            return Err(entry.problem("this is for requests during play").help("add `propose = \"prompts\"`"));
        }
        _ => {
            allow(&[&MECHANIC_KEYS[..], &prompts::PROMPTING_KEYS].concat())?;
            (Task::Mechanics, protocol(table, project)?)
        }
    };
    let (objective, per_trial) = (objective(table)?, protocol.playouts_per_trial());
    let (metrics, own) = match &task {
        Task::Mechanics | Task::Prompts(_) => (project.metrics(), protocol.level.as_deref().map(str::to_owned)),
        Task::Edits(_) => (project.metrics(), None),
        // A level names its chunks and holds its own settings, so a new grammar makes none stale.
        Task::Levels(_) => (course::METRICS.map(Name::from).into(), None),
        Task::Enemies(task) => {
            (enemies::METRICS.map(Name::from).into(), Some(format!("{}{}", task.rivals.ability, task.rivals.lesser)))
        }
    };
    objective.check(&protocol, &metrics)?;
    let method = table.get("method").map(|name| {
        name.text()?.parse().and_then(|method| task.method(Some(method))).map_err(|problem| name.place(problem))
    });
    let hooks = match table.get("hooks") {
        Some(_) => table.each("hooks", |hook| hook.one_of("hook", project.scope.hooks.keys()).cloned())?,
        None => project.scope.hooks.keys().cloned().collect(),
    };
    let rules = [game, &own.unwrap_or_default(), &fingerprint::describe_player_files(project, &protocol)].concat();
    Ok(Experiment {
        name: name.to_owned(),
        about: table.text_or("about", "")?,
        hooks: project.scope.hooks.keys().filter(|hook| hooks.contains(hook)).cloned().collect(),
        prompting: prompts::prompting(table, project, if let Task::Prompts(task) = &task { &task.book } else { &[] })?,
        method: task.method(method.transpose()?)?,
        strength: table.get("strength").map(|entry| read_strength(&entry)).transpose()?.unwrap_or_default(),
        budget: table.whole_or(
            "budget",
            DEFAULT_BUDGET_TRIALS * per_trial,
            MIN_BUDGET_TRIALS * per_trial..=MAX_BUDGET,
        )?,
        evolution: evolution(table)?,
        start: table.get("start").map(|file| project.mechanic_named(&file)).transpose()?.map(|(_, start)| start),
        metrics,
        fingerprint: crate::digest(&serde_json::json!([rules, protocol]).to_string()),
        location: table.location(),
        task,
        protocol,
        objective,
    })
}

fn read_strength(entry: &Node) -> Result<Strength> {
    let strength = match entry.text() {
        Ok(name) => name.parse(),
        Err(_) => Strength::from_range(entry.range()?),
    };
    strength.map_err(|problem| entry.place(problem))
}

/// The text of a track that has not been proven.
fn sketch(course: &Course, mix: &Mix, sprints: u32) -> Result<String> {
    Ok(Track { sprints: Generator::new(course, mix, &[])?.sketch(0, sprints)?, ..Track::default() }.text())
}

fn solver_protocol(level: &str, seconds: f64) -> Protocol {
    let (players, scenario) = (vec![("solver".into(), Arc::new(Player::Solver))], Scenario::lasting(seconds));
    Protocol { players, playouts: 1, scenario, level: Some(level.into()), enabled: vec![] }
}

fn protocol(table: &Node, project: &Project) -> Result<Protocol> {
    let listed = table.need("players", "players = [\"name\"]")?;
    let players = table.each("players", |name| {
        let name = resolve("player", &name.text()?.replace('-', "_"), project.players.keys())
            .map_err(|problem| name.place(problem))?;
        Ok((name.clone(), project.players[name].clone()))
    })?;
    if !(1..=16).contains(&players.len()) {
        return Err(listed.problem("an experiment needs from 1 to 16 players"));
    }
    let function = |key| {
        let read = |entry: Node| match project.external() {
            Some(game) => Ok(super::external::expand(entry.text()?, &game.program).into()),
            None => scope::function(&entry, entry.text()?, "game", &project.reflection),
        };
        table.get(key).map(read).transpose()
    };
    Ok(Protocol {
        players,
        playouts: table.whole_or("playouts", 1, 1..=100)? as u32,
        scenario: Scenario {
            seconds: table.number_or("seconds", 30.0, 0.01..=Scenario::MAX_SECONDS)?,
            before: function("before")?,
            after: function("after")?,
            ends_when_broken: false,
        },
        level: match project.level_format() {
            _ if let Some(course) = &project.course => {
                let pace = table.need("level", "level = \"NAME_OF_A_PACE\"")?.one_of("pace", course.paces.keys())?;
                Some(sketch(course, &Mix::of(pace), SKETCHED_SPRINTS).map_err(|problem| table.place(problem))?.into())
            }
            Err(problem) => table.get("level").map_or(Ok(None), |entry| Err(entry.place(problem)))?,
            Ok(_) => {
                let entry = table.need("level", "level = \"levels/first.txt\"")?;
                Some(project.level(entry.text()?).map_err(|problem| entry.place(problem))?.text.into())
            }
        },
        enabled: enabled(project)?,
    })
}

fn enabled(project: &Project) -> Result<Vec<Arc<Mechanic>>> {
    project.mechanics.iter().filter(|file| file.enabled).map(|file| file.mechanic.clone()).collect()
}

/// The one key of `keys` that `table` has.
fn stated<'a>(table: &Node<'a>, keys: &[&'static str]) -> Result<(&'static str, Node<'a>)> {
    let mut stated = keys.iter().filter_map(|key| Some((*key, table.get(key)?)));
    match (stated.next(), stated.next()) {
        (Some(only), None) => Ok(only),
        (Some((first, _)), Some((second, node))) => Err(node
            .problem(format!("`{first}` and `{second}` are both given"))
            .help("keep one, or list them as `goals`")),
        (None, _) => Err(table
            .problem("a goal is missing")
            .help("add `maximise = \"score\"`, `minimise = \"...\"` or `aim = \"...\"`")),
    }
}

fn goal(table: &Node) -> Result<Goal> {
    let (key, subject) = stated(table, &OBJECTIVE_KEYS[..4])?;
    let subject = subject.text()?.trim().to_owned();
    Ok(match key {
        "minimise" => Goal::Minimise(subject),
        "aim" => Goal::Aim(subject, table.need("range", "range = [20, 30]")?.range()?),
        _ => Goal::Maximise(subject),
    })
}

fn objective(table: &Node) -> Result<Objective> {
    let (key, node) = stated(table, &OBJECTIVE_KEYS)?;
    let weighted = |entry: &Node| {
        entry.only(&["maximise", "minimise", "aim", "range", "weight"])?;
        Ok((goal(entry)?, entry.number_or("weight", 1.0, 0.0..=1e9)?))
    };
    let goals = if key == "goals" { table.each("goals", weighted)? } else { vec![(goal(table)?, 1.0)] };
    if goals.is_empty() {
        return Err(node.problem("`goals` is empty").help("add one, like `{ maximise = \"score\" }`"));
    }
    Ok(Objective {
        goals,
        requires: table.each("require", |text| text.text().map(str::to_owned))?,
        location: Some(node.location()),
        require_locations: table.each("require", |text| Ok(text.location()))?,
    })
}

fn evolution(table: &Node) -> Result<Evolution> {
    let paper = Evolution::default();
    let lines = table
        .get("lines")
        .map(|lines| lines.range().and_then(|_| table.each("lines", |count| count.whole(1..=40))))
        .transpose()?;
    Ok(Evolution {
        population: table.whole_or("population", paper.population as u64, 2..=10_000)? as usize,
        generations: table.whole_or("generations", paper.generations as u64, 1..=10_000)? as usize,
        lines: lines.map_or(paper.lines, |lines| [lines[0] as usize, lines[1] as usize]),
        depth: table.whole_or("depth", paper.depth as u64, 0..=4)? as usize,
    })
}
