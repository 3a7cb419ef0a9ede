//! The manifest's `[sim]`, for a game that runs in another program.

use std::path::{Component, Path};
use std::sync::Arc;

use heck::ToSnakeCase;

use super::scope::identifier;
use super::table::Node;
use crate::external::{ExternalSource, FieldPath, HookSite, MenuStep, Program, Setup};
use crate::files::Files;
use crate::game::{FieldInfo, Reflection};
use crate::mechanic::{GAME, KindPath, Name, Paths, Scope, Type};
use crate::{Problem, Result};

const KEYS: [&str; 16] = [
    "engine",
    "command",
    "folder",
    "tick_rate",
    "scene",
    "start",
    "menu",
    "won",
    "lost",
    "lost_on_reset",
    "avatar",
    "fields",
    "kinds",
    "keys",
    "known_errors",
    "reuse_workers",
];
/// The keys that say where a hook fires. A hook has at most one.
pub(super) const SITE_KEYS: [&str; 7] = ["before", "after", "signal", "rises", "falls", "appears", "every"];
const MAX_MENU_SECS: f64 = 120.0;

/// What `[sim]` starts, if it starts anything.
pub(super) fn program(sim: &Node) -> Result<Option<Program>> {
    match (sim.get("engine"), sim.get("command")) {
        (Some(_), Some(command)) => Err(command.problem("`engine` and `command` are both given").help("keep one")),
        (Some(engine), _) => {
            let is_godot =
                engine.text()?.to_lowercase() != "löve" && engine.one_of("engine", ["love", "godot"])? == "godot";
            Ok(Some(if is_godot { Program::Godot } else { Program::Love }))
        }
        (_, Some(command)) => match sim.each("command", |word| word.text().map(str::to_owned))? {
            words if words.is_empty() => {
                Err(command.problem("`command` is empty").help("write it like [\"./game\", \"--headless\"]"))
            }
            words => Ok(Some(Program::Command(words))),
        },
        _ => Ok(None),
    }
}

/// Starts the game, unless it is known already, and reads the scope against what it has.
pub(super) fn read(
    root: &Node,
    sim: &Node,
    program: Program,
    folder: &Path,
    files: &Arc<Files>,
) -> Result<(ExternalSource, Reflection)> {
    sim.only(&KEYS)?;
    let inside = sim.text_or("folder", "")?;
    if let Some(entry) = sim.get("folder").filter(|_| {
        Path::new(&inside).components().any(|part| !matches!(part, Component::Normal(_) | Component::CurDir))
    }) {
        return Err(entry
            .problem("`folder` must be inside the project")
            .help("put tinker.toml beside the game, or above it"));
    }
    let setup = setup(root, sim, &program)?;
    let mut source = ExternalSource::new(program, setup, folder, Path::new(&inside), files.clone())?;
    let mut reflection = source.reflect().map_err(|problem| sim.place(problem))?;
    for (name, path) in sim.tables("fields")? {
        if !reflection.owners[GAME].contains_key(name.text()?) {
            return Err(path
                .problem(format!("`{}` held no number, vector or truth value while the game played", path.text()?))
                .help("check the path, and that `start` gets the game past its menu"));
        }
    }
    for (name, entry) in sim.tables("kinds")? {
        let fields = &mut reflection.owners[name.text()?];
        // The size of a number that was never seen is unknown, so it is not taken to be zero.
        for (name, info) in
            entry.each("numbers", |field| Ok(FieldInfo::own(&identifier(field, field.text()?)?, Type::Number, 1.0)))?
        {
            fields.entry(name).or_insert(info);
        }
        let is_position_only = entry.is_table() && entry.get("all").or(entry.get("one")).is_none();
        if fields.is_empty() && entry.get("numbers").is_none() && !is_position_only {
            return Err(entry
                .problem(format!("no {} appeared while the game played", name.text()?))
                .help("check the path and `start`, or name its fields with `numbers = [\"speed\"]`"));
        }
    }
    source.scope = scope(root, &source, &reflection)?.into();
    Ok((source, reflection))
}

/// In Godot, `$Player` is short for `game.get_node("Player")`.
pub(super) fn expand(code: &str, program: &Program) -> String {
    let mut parts = code.trim().split(|c| c == '$' && *program == Program::Godot);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |code, part| {
        let (node, rest) =
            part.split_at(part.find(|c: char| !c.is_alphanumeric() && !"_/".contains(c)).unwrap_or(part.len()));
        if node.is_empty() { format!("{code}${rest}") } else { format!("{code}game.get_node(\"{node}\"){rest}") }
    })
}

fn setup(root: &Node, sim: &Node, program: &Program) -> Result<Setup> {
    let code = |node: &Node| node.text().map(|text| expand(text, program));
    let optional = |table: &Node, key| table.get(key).as_ref().map(code).transpose();
    let mut setup = Setup {
        start: optional(sim, "start")?,
        won: optional(sim, "won")?,
        lost: optional(sim, "lost")?,
        ..Setup::new(program)
    };
    setup.scene = optional(sim, "scene")?;
    setup.tick_rate = sim.whole_or("tick_rate", 60, 1..=500)? as f64;
    for (name, path) in sim.tables("fields")? {
        setup.fields.push(FieldPath { name: identifier(&name, name.text()?)?, path: code(&path)? });
    }
    setup.menu = sim.each("menu", |step| read_menu_step(step, program))?;
    setup.known_errors = sim.each("known_errors", |error| error.text().map(str::to_owned))?;
    setup.reuse_workers = sim.get("reuse_workers").map(|flag| flag.flag()).transpose()?.unwrap_or(false);
    if let Some(entry) = sim.get("lost_on_reset") {
        let name = entry.one_of("field", setup.fields.iter().map(|field| &field.name))?;
        setup.reset_field = setup.fields.iter().position(|field| field.name == *name);
    }
    for (name, entry) in sim.tables("kinds")? {
        setup.kinds.push(read_kind(identifier(&name, name.text()?)?, &entry, program)?);
    }
    setup.avatar = sim
        .get("avatar")
        .map(|name| name.one_of("kind", setup.kinds.iter().map(|kind| &kind.name)).cloned())
        .transpose()?;
    for (name, key) in sim.tables("keys")? {
        setup.keys.insert(identifier(&name, &name.text()?.to_lowercase())?, key.text()?.to_owned());
    }
    if setup.list_buttons().count() > 32 {
        return Err(sim.problem("a game may have up to 32 buttons"));
    }
    for (name, table) in root.tables("hooks")? {
        setup.hooks.push(read_hook(identifier(&name, name.text()?)?, &table, &setup, program)?);
    }
    Ok(setup)
}

fn read_code(table: &Node, key: &str, program: &Program) -> Result<Option<String>> {
    table.get(key).map(|entry| Ok(expand(entry.text()?, program))).transpose()
}

fn read_menu_step(step: &Node, program: &Program) -> Result<MenuStep> {
    let usage = "write `{ key = \"return\" }`, `{ click = [400, 300] }`, `{ wait = 2 }` or `{ run = \"code\" }`";
    if !step.is_table() || step.entries()?.len() != 1 {
        return Err(step.problem("a step of `menu` is a table with one key").help(usage));
    }
    step.only(&["key", "click", "wait", "run"])?;
    Ok(match (step.get("key"), step.get("click"), step.get("wait")) {
        (Some(key), ..) => MenuStep::Key(key.text()?.to_owned()),
        (_, Some(point), _) => MenuStep::Click(point.point()?),
        (.., Some(seconds)) => MenuStep::Wait(seconds.within(0.0..=MAX_MENU_SECS)?),
        _ => MenuStep::Run(read_code(step, "run", program)?.unwrap_or_default()),
    })
}

fn read_kind(name: Name, entry: &Node, program: &Program) -> Result<KindPath> {
    let mut kind = KindPath { name, ..KindPath::default() };
    if entry.is_table() {
        entry.only(&["all", "one", "spawn", "numbers", "x", "y", "angle", "where"])?;
        let read = |key| read_code(entry, key, program);
        kind = KindPath {
            spawn: read("spawn")?,
            x: read("x")?,
            y: read("y")?,
            angle: read("angle")?,
            filter: read("where")?,
            ..kind
        };
        match (read("all")?, read("one")?) {
            (Some(_), Some(_)) => return Err(entry.problem("`all` and `one` are both given").help("keep one of them")),
            (None, None) if kind.x.is_none() && kind.y.is_none() => _ = entry.need("all", "all = \"enemies\"")?,
            (all, one) => {
                kind.many = all.is_some();
                kind.path = all.or(one).unwrap_or_default();
            }
        }
    } else {
        kind.path = expand(entry.text()?, program);
    }
    if Paths::is_scene(&kind.path) {
        kind.many = true;
        kind.spawn = kind.spawn.or(Some(kind.path.clone()).filter(|path| !path.ends_with(".gd")));
    }
    Ok(kind)
}

fn read_hook(name: Name, table: &Node, setup: &Setup, program: &Program) -> Result<HookSite> {
    let sites = SITE_KEYS.into_iter().filter_map(|key| Some((key, table.get(key)?)));
    for (index, (key, site)) in sites.enumerate() {
        match (program, key) {
            _ if index > 0 => return Err(site.problem(format!("a hook has only one of `{}`", SITE_KEYS.join("`, `")))),
            (Program::Love, "signal") => {
                return Err(site.problem("LÖVE has no signals").help("wrap a function, with `after`"));
            }
            (Program::Godot, "before" | "after" | "signal") if key != "signal" || !site.text()?.contains('.') => {
                return Err(site
                    .problem("in Godot a hook listens to a signal")
                    .help("write it like `signal = \"$Timer.timeout\"`"));
            }
            _ => {}
        }
    }
    let read = |key| read_code(table, key, program);
    let appears =
        table.get("appears").map(|kind| kind.one_of("kind", setup.kinds.iter().map(|kind| &kind.name)).cloned());
    let every_secs = table.get("every").map(|seconds| seconds.within(0.01..=crate::game::Scenario::MAX_SECONDS));
    let mut hook = HookSite {
        name,
        before: read("before")?,
        after: read("after")?,
        signal: read("signal")?,
        values: table.each("values", |value| Ok(expand(value.text()?, program)))?,
        rises: read("rises")?,
        falls: read("falls")?,
        appears: appears.transpose()?,
        every_ticks: every_secs.transpose()?.map(|seconds| setup.count_ticks(seconds).max(1)),
    };
    let argument_count = table.get("args").map_or(0, |args| args.list().len());
    let is_watched =
        hook.rises.is_some() || hook.falls.is_some() || hook.every_ticks.is_some() || hook.appears.is_some();
    match table.get("values") {
        given if is_watched && (given.is_some() || argument_count != usize::from(hook.appears.is_some())) => {
            return Err(table
                .problem(
                    "a hook with `appears` has its entity in `args`, and one with `rises`, `falls` or `every` has none",
                )
                .help("none of them has `values`"));
        }
        Some(given) if hook.values.len() != argument_count => {
            return Err(given.problem("`values` needs one expression for each of `args`"));
        }
        Some(_) => {}
        None => {
            let source = (*program == Program::Godot).then(|| "source".to_owned());
            hook.values =
                source.into_iter().chain((1..).map(|index| format!("arg{index}"))).take(argument_count).collect();
        }
    }
    Ok(hook)
}

fn scope(root: &Node, source: &ExternalSource, reflection: &Reflection) -> Result<Scope> {
    let (mut scope, setup) = (super::scope::read(root, reflection, false)?, &source.setup);
    for (name, table) in root.tables("scope")? {
        let kind = name.one_of("kind", scope.owners.keys())?;
        let (owner, path) = (&scope.owners[kind], setup.kinds.iter().find(|known| known.name == *kind));
        let is_native = |name: &str| owner.methods.get(name).is_some_and(|method| !method.scripted);
        let problem = match path {
            _ if owner.fields.values().any(|field| field.getter.is_some()) || is_native("win") || is_native("lose") => {
                Problem::new("properties, `win` and `lose` are for script games")
                    .help("grant one of the game's own fields or functions")
            }
            Some(KindPath { many: false, .. }) if owner.prefab || owner.each || is_native("destroy") => {
                Problem::new(format!("there is only one {kind}, so it cannot be spawned, looped over or destroyed"))
            }
            Some(KindPath { filter: Some(_), .. }) if owner.each => {
                Problem::new(format!("{kind} has `where`, so mechanics cannot loop over it")).help("remove `each`")
            }
            Some(KindPath { spawn: None, .. }) if owner.prefab && source.program.get_language().is_some() => {
                Problem::new(format!("Tinker does not know how to make a {kind}"))
                    .help("give it `spawn = \"code\"` under [sim.kinds]")
            }
            _ => continue,
        };
        return Err(table.place(problem));
    }
    // The one entity of a kind is always within reach, as a field of the game.
    let singles = || {
        setup
            .kinds
            .iter()
            .filter(|kind| !kind.many && !kind.path.is_empty())
            .map(|kind| (Name::from(kind.name.to_snake_case()), kind))
    };
    for (name, kind) in singles() {
        if scope.owners.contains_key(&kind.name) {
            let field = reflection.owners[GAME][&name]
                .granted(&name)
                .map(|field| (name, crate::mechanic::Field { writable: false, ..field }));
            scope.owners.entry(GAME.into()).or_default().fields.extend(field);
        }
    }
    let fields = setup.fields.iter().map(|field| (field.name.clone(), field.path.clone()));
    scope.paths = source.program.get_language().map(|language| Paths {
        language,
        fields: fields.chain(singles().map(|(name, kind)| (name, kind.path.clone()))).collect(),
        kinds: setup.kinds.iter().map(|kind| (kind.name.clone(), kind.clone())).collect(),
        sites: setup.hooks.iter().map(|hook| (hook.name.clone(), site(hook, setup))).collect(),
    });
    Ok(scope)
}

fn site(hook: &HookSite, setup: &Setup) -> String {
    if let Some(kind) = &hook.appears {
        return format!("Call this once for each new {kind}, at the end of the frame in which it is made.");
    } else if let Some(ticks) = hook.every_ticks {
        return format!(
            "Call this every {} seconds of play.",
            crate::mechanic::figure(f64::from(ticks) / setup.tick_rate)
        );
    } else if let Some(number) = hook.rises.as_ref().or(hook.falls.as_ref()) {
        return format!(
            "Call this at the end of each frame in which {number} {}.",
            if hook.rises.is_some() { "rose" } else { "fell" }
        );
    }
    let plainly = |value: &String| match (&**value, value.strip_prefix("arg").and_then(|at| at.parse::<u8>().ok())) {
        ("result", _) => "its result".into(),
        ("source", _) => "the node that sends it".into(),
        (_, Some(at)) => format!("its argument {at}"),
        _ => value.clone(),
    };
    let with = if hook.values.is_empty() {
        String::new()
    } else {
        format!(", with {}", hook.values.iter().map(plainly).collect::<Vec<_>>().join(" and "))
    };
    match (&hook.before, &hook.after, &hook.signal) {
        (Some(function), ..) => format!("Call this at the start of {function}{with}."),
        (_, Some(function), _) => format!("Call this at the end of {function}{with}."),
        (.., Some(signal)) => format!("Call this through call_deferred from a handler of {signal}{with}."),
        _ => "Call this where your game calls the hook.".into(),
    }
}
