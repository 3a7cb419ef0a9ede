//! Times each feature through the library and the command line, on a usual input and on one ten times the size.

use std::sync::Arc;
use std::time::Instant;

use tinker_engine::export::{Export, Format};
use tinker_engine::playtest::Control;
use tinker_engine::propose::prompts::Wish;
use tinker_engine::record::{Settings, sheet};
use tinker_engine::run::ask::{Asker, Question, Session};
use tinker_engine::store::Store;
use tinker_tests::*;

const GROW: &str = "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }";

/// The median of three.
fn milliseconds(mut work: impl FnMut()) -> f64 {
    let mut times = [(); 3].map(|()| {
        let began = Instant::now();
        work();
        began.elapsed().as_secs_f64() * 1e3
    });
    times.sort_by(f64::total_cmp);
    times[1]
}

/// `time` prepares a copy of a bundled project for a size, and gives the library's time and the command's words.
fn row(what: &str, project: &str, usual: usize, time: impl Fn(&Home, usize) -> (f64, Vec<String>)) {
    let [[library, command], [large_library, large_command]] = [usual, 10 * usual].map(|size| {
        let home = Home::with(project);
        let (library, words) = time(&home, size);
        let words = Vec::from_iter(words.iter().map(String::as_str));
        [Some(library), (!words.is_empty()).then(|| milliseconds(|| drop(home.json(&words))))]
    });
    let shown = |time: Option<f64>| time.map_or(String::new(), |time| format!("{time:.*}", usize::from(time < 10.0)));
    let growth = large_library.unwrap() / library.unwrap();
    let cells = [library, command, large_library, large_command].map(shown).join(" | ");
    println!("| {} | {cells} | {growth:.1}x |", what.replace('@', &usual.to_string()));
}

fn words(command: &str) -> Vec<String> {
    command.split(' ').map(str::to_owned).collect()
}

fn run(home: &Home, experiment: &str, settings: &Settings) -> f64 {
    milliseconds(|| {
        let project = home.project();
        search(&project, project.experiment(experiment).unwrap(), settings, &Store::in_memory().unwrap());
    })
}

fn with_count(home: &Home, experiment: &str, count: usize) -> (f64, Vec<String>) {
    let table = format!("[experiments.{experiment}]");
    home.change("game/tinker.toml", &table, &format!("{table}\ncount = {count}"));
    (run(home, experiment, &Settings::default()), words(&format!("run game {experiment} --no-store")))
}

pub fn measure() {
    println!(
        "| In milliseconds | Library | Command | 10x: library | 10x: command | Growth |\n|---|---|---|---|---|---|"
    );
    row("Check a project of @ mechanic files", "breakout", 20, |home, size| {
        (0..size).for_each(|at| home.write(&format!("game/mechanics/{at}.rhai"), GROW));
        (milliseconds(|| drop(home.project().check().unwrap())), words("check game"))
    });
    row("Score a mechanic on @ seeds", "breakout", 100, |home, size| {
        home.write("m.rhai", GROW);
        let play = || {
            let project = home.project();
            let mechanic = Arc::new(read(&project, GROW));
            tinker_engine::run::play(first(&project), &mechanic, 0..size as u64, &pool(&project, 2), &mut |_| {})
                .unwrap();
        };
        (milliseconds(play), words(&format!("play game more-score --mechanic m.rhai --seeds 0..{size}")))
    });
    row("Read, simplify and describe @ lines", "breakout", 39, |home, size| {
        let (project, code) = (
            home.project(),
            format!("fn ball_hit_wall(ball) {{ {} }}", "ball.radius = ball.radius * 1.1;\n".repeat(size)),
        );
        (milliseconds(|| drop(read(&project, &code).simplified(&project.scope).describe(&project.scope))), vec![])
    });
    row("Search with @ playouts", "dodgeball", 1_000, |home, size| {
        (
            run(home, "keep-moving", &budget(size as u64, 0)),
            words(&format!("run game keep-moving --no-store --budget {size}")),
        )
    });
    row("Make and audit @ enemies", "platformer", 2, |home, size| with_count(home, "gate-double-jump", size));
    row("Make and prove @ runner levels", "runner", 3, |home, size| with_count(home, "jog", size));
    row("Export a GIF of a @ s playout", "breakout", 2, |home, size| {
        home.change("game/tinker.toml", "seconds = 30", &format!("seconds = {size}"));
        let project = home.project();
        let candidate = confirm(&project, GROW);
        home.store().keep_own("more-score", candidate.clone(), None).unwrap();
        let export = || {
            Export::new(&project, first(&project), pool(&project, 2), &candidate, &[])
                .unwrap()
                .render(Format::Gif)
                .unwrap()
        };
        (milliseconds(|| drop(export())), words(&format!("export game {} --out a.gif --force", candidate.id)))
    });
    row("Import @ ratings", "breakout", 1_000, |home, size| {
        let project = home.project();
        let candidate = confirm(&project, GROW);
        home.store().keep_own("more-score", candidate.clone(), None).unwrap();
        let rows: String = (0..size).map(|at| format!("more-score,{},rater {at},1,2,3,4,5\n", candidate.id)).collect();
        home.write("r.csv", &format!("experiment,id,rater,surprising,successful,clear,usable,improvable\n{rows}"));
        let import = || _ = home.store().import(&project, sheet::read(&home.path("r.csv")).unwrap()).unwrap();
        (milliseconds(import), words("ratings game --import r.csv"))
    });
    let mock = Mock::new([Canned::code(GROW)]);
    row("Ask at design time, with a @ s playout and no wait for the model", "breakout", 3, |home, size| {
        home.change("game/tinker.toml", "seconds = 30", &format!("seconds = {size}"));
        tinker::library::Library { folder: home.path(".local/share/tinker") }.set_server(&mock.settings()).unwrap();
        let ask = || {
            let (project, model) = (home.project(), mock.model());
            let asker = Asker {
                project: &project,
                experiment: first(&project),
                model: &model,
                pool: pool(&project, 2),
                control: Control::default(),
            };
            asker.ask(&Question::new(&project, first(&project), Wish::Words("grow".into())).unwrap(), &|_| {}).unwrap();
        };
        (milliseconds(ask), words("ask game grow"))
    });
    mock.will_say([Canned::code("fn once() { game.sun.size *= 2; }")]);
    row("Ask during play, among @ more objects", "sandbox", 30, |home, size| {
        home.change(
            "game/game.rhai",
            "    game.spawn(\"Ball\",",
            &format!("    for i in 0..{size} {{ game.spawn(\"Cloud\"); }}\n    game.spawn(\"Ball\","),
        );
        let (project, store, model) = (home.project(), home.store(), mock.model());
        let session = Session::new(&project, first(&project), &store, 0).unwrap();
        let asker = Asker {
            project: &project,
            experiment: first(&project),
            model: &model,
            pool: pool(&project, 2),
            control: Control::default(),
        };
        (
            milliseconds(|| {
                drop(asker.ask(&session.question(Wish::Words("a sun among clouds".into())), &|_| {}).unwrap())
            }),
            vec![],
        )
    });
}
