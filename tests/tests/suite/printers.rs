//! Exported code does in the real LuaJIT, Godot and Mono what the mechanic does in Rhai.

use std::process::Command;
use std::sync::{Arc, LazyLock};

use rand::{RngExt, SeedableRng};
use tinker_engine::files::Files;
use tinker_engine::game::{Random, derive_seed};
use tinker_engine::mechanic::{Function, Language, Mechanic};
use tinker_engine::project::Project;
use tinker_tests::*;

/// The game's state after each call of a hook.
type Trace = Vec<Vec<f64>>;

const CALLS: usize = 12;
/// Godot's vectors and C#'s numbers have 32 bits.
const SINGLE_PRECISION: f64 = 1e-3;

fn numbers(row: &str) -> Vec<f64> {
    row.split_whitespace().map(|word| word.parse().unwrap_or(f64::NAN)).collect()
}

fn agree(one: &[Vec<f64>], other: &[Vec<f64>], tolerance: f64) -> bool {
    let (one, other) = (one.concat(), other.concat());
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| (a - b).abs() <= tolerance * a.abs().max(1.0))
}

fn trace(project: &Project, mechanic: &Mechanic) -> Option<Trace> {
    let request = first(project).protocol.requests(&Arc::new(mechanic.clone()), 0).next().unwrap();
    let (outcome, printed) = project.game().open().unwrap().play_aloud(&request);
    outcome.fault.is_none().then(|| printed.iter().map(|row| numbers(row)).collect())
}

/// The authored mechanics, and the generated ones that change something without magnifying rounding errors.
fn cases(project: &Project) -> Vec<(Mechanic, Trace)> {
    let nudged = [3.0, -3.0, 1.7, -1.3, 2.3, -0.7, 0.9, -2.1].map(|step| {
        let nudge = 1.0 + step * 1e-7;
        let script = project.files.get("game.rhai").unwrap().replace("NUDGE = 1.0", &format!("NUDGE = {nudge}"));
        Project::from_files(&project.folder, Files::clone(&project.files).with("game.rhai", &script)).unwrap()
    });
    let plain = trace(project, &Mechanic::default()).unwrap();
    let is_fair = |(mechanic, wanted): &(Mechanic, Trace)| {
        let steady = |nudged| trace(nudged, mechanic).is_some_and(|near| agree(wanted, &near, SINGLE_PRECISION / 20.0));
        *wanted != plain && wanted.concat().iter().all(|number| number.abs() < 1e6) && nudged.iter().all(steady)
    };
    let traced = |mechanic: Mechanic| Some((mechanic.clone(), trace(project, &mechanic)?));
    let authored = project.mechanics.iter().map(|file| Mechanic::clone(file.mechanic.as_ref().unwrap()));
    let generated = random_mechanics(project, 1, 600).into_iter().filter_map(traced).filter(is_fair);
    authored.map(|mechanic| traced(mechanic).unwrap()).chain(generated).collect()
}

/// A language's interpreter or compiler.
struct Host {
    language: Language,
    extension: &'static str,
    /// They run in a folder with the hosts and the exports. The last is also given the number of cases.
    commands: &'static [&'static [&'static str]],
}

const LUA: Host = Host { language: Language::Lua, extension: "lua", commands: &[&["luajit", "host.lua"]] };
const GODOT: Host = Host {
    language: Language::GdScript,
    extension: "gd",
    commands: &[&["godot3-server", "--path", ".", "--script", "host.gd"]],
};
const MONO: Host = Host {
    language: Language::CSharp,
    extension: "cs",
    // Mechanics that have not been simplified have unused locals and assign things to themselves.
    commands: &[
        &["mcs", "-warnaserror", "-nowarn:219,1717", "-r:System.Numerics", "-out:host.exe", "-recurse:*.cs"],
        &["mono", "host.exe"],
    ],
};

fn load_project() -> Project {
    Project::load(&root().join("tests/fixtures/printers")).unwrap()
}

impl Host {
    /// Returns the rows that were printed, and the errors if there were any.
    fn run_exports(&self, project: &Project, exports: &[String]) -> (Trace, Option<String>) {
        let home = Home::default();
        for host in ["host.lua", "host.gd", "Host.cs"] {
            std::fs::copy(project.folder.join(host), home.path(host)).unwrap();
        }
        // The hosts draw what a mechanic's own stream gives on seed 0.
        let draws = Random::seed_from_u64(derive_seed(0, 2)).random_iter::<f64>().take(20_000);
        home.write("draws.txt", &draws.map(|draw| format!("{draw}\n")).collect::<String>());
        home.write("project.godot", "");
        for (index, code) in exports.iter().enumerate() {
            let code =
                if self.language == Language::CSharp { &format!("namespace Case{index} {{\n{code}}}") } else { code };
            home.write(&format!("case{index}.{}", self.extension), code);
        }
        let mut rows = vec![];
        for (index, words) in self.commands.iter().enumerate() {
            let mut command = Command::new(words[0]);
            command.args(&words[1..]).args((index + 1 == self.commands.len()).then(|| exports.len().to_string()));
            let output = command.current_dir(home.path("")).env("HOME", home.path("")).output();
            let output = output.unwrap_or_else(|error| panic!("{}: {error}. `tests/run` installs it", words[0]));
            let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
            rows = printed.lines().filter_map(|line| line.strip_prefix("row")).map(numbers).collect();
            if !output.status.success() || errors.contains("SCRIPT ERROR") {
                let culprit = (0..exports.len()).find(|index| errors.contains(&format!("case{index}.")));
                return (rows, Some(format!("{errors}\n{}", culprit.map_or("", |index| &exports[index]))));
            }
        }
        (rows, None)
    }

    fn compare_with_rhai(&self, tolerance: f64) {
        static CASES: LazyLock<Vec<(Mechanic, Trace)>> = LazyLock::new(|| cases(&load_project()));
        let (project, cases) = (load_project(), &*CASES);
        let all_code: String = cases.iter().map(|(mechanic, _)| mechanic.to_string()).collect();
        assert!(cases.len() > 300, "{}", cases.len());
        assert_says(&all_code, &Function::ALL.map(Function::name));
        assert_says(&all_code, &["for_seconds", "game.near", "game.all", "game.spawn", "state.", "weigh", "warm"]);

        let exports =
            Vec::from_iter(cases.iter().map(|(mechanic, _)| mechanic.translate(&project.scope, self.language)));
        let (rows, errors) = self.run_exports(&project, &exports);
        errors.inspect(|errors| panic!("{errors}"));
        assert_eq!(rows.len(), cases.len() * CALLS);
        for (((mechanic, expected), found), code) in cases.iter().zip(rows.chunks(CALLS)).zip(&exports) {
            assert!(agree(expected, found, tolerance), "{mechanic}\n{code}\n{expected:?}\n{found:?}");
        }
    }
}

#[test]
fn lua_does_what_rhai_does() {
    LUA.compare_with_rhai(1e-9);
}

#[test]
fn gdscript_does_what_rhai_does() {
    GODOT.compare_with_rhai(SINGLE_PRECISION);
}

#[test]
fn csharp_does_what_rhai_does() {
    MONO.compare_with_rhai(SINGLE_PRECISION);
}

#[test]
fn exports_stop_where_rhai_faults_on_nan_or_infinity() {
    let project = load_project();
    for statement in [
        "orb.size = (amount - amount) / (amount - amount);",
        "orb.end = max(3.0, sqrt(amount));",
        "let far = 1.0 / (amount - amount); orb.drift = vec(far, 0.0);",
        "game.warm(sqrt(amount));",
        "state.total += 1.0 / (amount - amount);",
        "if chance(sqrt(amount)) { orb.lit = true; }",
        "game.spawn(\"Orb\", #{ end: sqrt(amount) });",
    ] {
        let mechanic = read(&project, &format!("fn ring(orb, amount) {{ {statement} }}"));
        assert_eq!(trace(&project, &mechanic), None, "{statement}");
        for host in [LUA, GODOT, MONO] {
            let (rows, errors) = host.run_exports(&project, &[mechanic.translate(&project.scope, host.language)]);
            assert!(
                errors.as_ref().is_some_and(|errors| errors.contains("NaN or infinite")),
                "{statement}: {errors:?}"
            );
            assert!(rows.concat().iter().all(|number| number.is_finite()), "{statement}");
        }
    }
}

#[test]
fn exports_round_just_under_a_half_down() {
    let project = load_project();
    let mechanic = read(&project, "fn ring(orb, amount) { game.heat = round(0.49999999999999994 + 0.0 * amount); }");
    for host in [LUA, GODOT] {
        let (rows, _) = host.run_exports(&project, &[mechanic.translate(&project.scope, host.language)]);
        assert_eq!((rows[0][0], trace(&project, &mechanic).unwrap()[0][0]), (0.0, 0.0));
    }
}
