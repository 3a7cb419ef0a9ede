//! Times the window's own work on Breakout with 50,000 stored candidates. Nothing is sent to a graphics card.

use std::time::{Duration, Instant};

use eframe::egui::{Key, Modifiers};
use tinker_engine::project::Task;
use tinker_engine::record::Candidate;
use tinker_tests::*;

const CANDIDATES: usize = 50_000;
const FRAME: Duration = Duration::from_micros(16_667);

/// A real run's candidates, copied under new ids.
fn fill(home: &Home) {
    let (project, store) = (home.project(), home.store());
    search(&project, first(&project), &budget(3_000, 0), &store);
    let catalogue = store.catalogue(&project, first(&project)).unwrap();
    for round in 0..CANDIDATES / catalogue.entries().len() {
        let copy = |real: &Candidate| {
            let code = format!("// {round}\n{}", real.code);
            Candidate { id: Candidate::id_of(&code), code, ..real.clone() }
        };
        store.keep("more-score", catalogue.entries().map(|entry| copy(&entry.candidate)).collect()).unwrap();
    }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

fn report(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let [median, slow] = [0.5, 0.99].map(|share| times[(times.len() as f64 * share) as usize]);
    println!("| {what} | {} | {median:.1} ms | {slow:.1} ms |", times.len());
}

/// Makes each cell of the enemy weak in turn, in every arena.
fn time_verdicts() {
    let (home, mut times) = (Home::with("platformer"), vec![]);
    let (project, mut window) = (home.project(), Window::on(&home, "game"));
    for experiment in project.experiments.values() {
        let Task::Enemies(task) = &experiment.task else { continue };
        window.see("A gate");
        window.choose("Choose an experiment", &experiment.name);
        window.wait(Duration::from_secs(1));
        for cell in task.slot.cells().filter(|cell| task.level.level[*cell] != task.slot.weak) {
            times.push(milliseconds(|| {
                window.stroke(task.level.level.width, &[(cell.x, cell.y)]);
                window.until("there is a verdict", |window| window.find("Solving…").is_none());
            }));
            window.click("Undo");
            window.see("A gate");
        }
    }
    report("In `platformer`: a stroke, until its verdict shows", times);
}

fn time_ranges() {
    let (home, mut times) = (Home::with("runner"), vec![]);
    let mut window = Window::on(&home, "game");
    window.see_part("Cell: ");
    for start in 6..16 {
        let before = window.names("Cell: ");
        window.find("Actions: start").unwrap().set_value_accesskit(f64::from(start));
        times.push(milliseconds(|| window.until("the map changes", |window| window.names("Cell: ") != before)));
    }
    report("In `runner`: a moved slider, until the heat map shows", times);
}

pub fn measure() {
    let home = Home::default();
    tinker::library::create(&home.path("game"), Some("breakout")).unwrap();
    fill(&home);
    println!("| With {CANDIDATES} stored candidates | Times | Median | 99th percentile |\n|---|---|---|---|");
    let open = || {
        let mut window = Window::on(&home, "game");
        window.see_part("Idea: ");
        window
    };
    let mut opened = None;
    report("Opening, until ideas show", vec![milliseconds(|| opened = Some(open()))]);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mut window = opened.unwrap();

    window.click("Run");
    let mut frames = vec![];
    while window.find("Stop").is_some() {
        let time = milliseconds(|| {
            window.0.step();
            window.0.ctx.tessellate(window.0.output().shapes.clone(), 1.0);
        });
        frames.push(time);
        std::thread::sleep(FRAME.saturating_sub(Duration::from_secs_f64(time / 1e3)));
    }
    report("A frame, during a search", frames);

    let shown =
        |window: &Window| Vec::from_iter(window.names("").into_iter().filter(|name| name.contains(" seeds · ")));
    let mut rankings = vec![];
    for factor in 2..12 {
        window.replace_text("Metric or expression", &format!("score * {factor} - contacts"));
        let before = shown(&window);
        rankings.push(milliseconds(|| {
            window.press(Modifiers::NONE, Key::Enter);
            window.until("the ranking changes", |window| shown(window) != before);
        }));
        window.wait(Duration::from_secs(2));
    }
    report("A new objective, until the new ranking shows", rankings);

    window.click("Write my own");
    window.replace_text("Mechanic code", "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }");
    window.click("Edit code");
    let mut drags = vec![];
    for step in 1..=20 {
        window.wait(Duration::from_millis(200));
        window.find("Number 1").unwrap().set_value_accesskit(1.1 + f64::from(step) / 100.0);
        drags.push(milliseconds(|| window.see_part(&format!("it grows by {}%", 10 + step))));
    }
    report("A changed number, until its score shows", drags);
    drop(window);
    time_verdicts();
    time_ranges();
    status
        .lines()
        .filter(|line| line.starts_with("VmHWM"))
        .for_each(|line| println!("\nPeak memory once open: {}", line[6..].trim()));
}
