//! Goes past the stated limits, in the real program with its memory capped.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::Home;

/// In KiB of writable memory, which counts each thread's whole stack.
const MEMORY_CAP: u64 = 1 << 20;

/// A bundled project or the starter, what to write in it, the command, and words of the refusal.
type Case = (&'static str, Box<dyn Fn(&Home)>, &'static str, &'static str);

fn in_setup(code: impl ToString, words: &'static str) -> Case {
    let code = format!("    game.score = 0;\n{}", code.to_string());
    ("", Box::new(move |home| home.change("game/game.rhai", "    game.score = 0;", &code)), "check game", words)
}

fn in_manifest(project: &'static str, old: &'static str, new: impl ToString, words: &'static str) -> Case {
    let new = new.to_string();
    (project, Box::new(move |home| home.change("game/tinker.toml", old, &new)), "check game", words)
}

fn in_file(
    project: &'static str,
    file: &'static str,
    text: String,
    command: &'static str,
    words: &'static str,
) -> Case {
    (project, Box::new(move |home| home.write(file, &text)), command, words)
}

fn in_mechanic(body: impl ToString, words: &'static str) -> Case {
    let text = format!("fn ball_hit_wall(ball) {{ {} }}", body.to_string());
    in_file("breakout", "m.rhai", text, "play game more-score --mechanic m.rhai", words)
}

fn rows(row: &str, width: usize, height: usize) -> String {
    format!("{}\n", row.repeat(width)).repeat(height)
}

fn cases() -> Vec<Case> {
    let numbered =
        |pattern: &str, count| String::from_iter((0..count).map(|at: usize| pattern.replace('@', &at.to_string())));
    let many_files = |home: &Home| (0..2_001).for_each(|at| home.write(&format!("game/notes/{at}.txt"), ""));
    vec![
        ("", Box::new(many_files), "check game", "more than 2000"),
        in_file("", "game/game.rhai", " ".repeat(2 << 20), "check game", "larger than 1 MiB"),
        in_setup("loop { game.spawn(\"Star\"); }", "20000 entities"),
        in_setup(
            "game.on_contact(\"Star\", \"Star\", \"catch_star\"); for i in 0..5000 { game.spawn(\"Star\"); }",
            "touching",
        ),
        in_setup("for i in 0..40 { game.kind(`K${i}`, #{}); }", "32 kinds"),
        in_setup("for i in 0..40 { game.button(`b${i}`, \"A\"); }", "32 buttons"),
        in_setup("game.spawn(\"Star\", 1e10, 0);", "billion"),
        in_setup("loop { game.after(1, \"drop_star\"); }", "100000 timers"),
        in_setup("for i in 0..300 { game.record(`m${i}`, 1); }", "256"),
        in_setup("loop { }", "too much work"),
        in_setup("setup_again(); } fn setup_again() { setup_again(); } fn rest(game) {", "32 deep"),
        in_setup("let text = \"ab\"; loop { text += text; }", "too large"),
        in_setup("let list = [1]; loop { list += list; }", "too large"),
        in_setup("game.tick_rate(501);", "1 to 500"),
        in_manifest("", "seconds = 30", "seconds = 3601", "3600"),
        in_manifest("", "seconds = 30", "playouts = 101", "100"),
        in_manifest("", "seconds = 30", "budget = 1e9", "100000000"),
        in_manifest("", "[\"catcher\"]", format!("[{}]", "\"catcher\",".repeat(17)), "16 players"),
        in_manifest("", "[\"star: Star\"]", format!("[{}]", numbered("\"a@: number\",", 9)), "8 arguments"),
        in_manifest("", "maximise = \"score\"", format!("maximise = \"{}score\"", "score+".repeat(700)), "4,000"),
        in_manifest(
            "sandbox",
            "[guardrails.rules]",
            format!("[guardrails.rules]\n{}", numbered("r@ = 'true'\n", 65)),
            "64 rules",
        ),
        in_manifest(
            "sandbox",
            "[experiments.blocks.examples]",
            format!("[experiments.blocks.examples]\n{}", numbered("r@ = ''\n", 25)),
            "24 examples",
        ),
        in_manifest("sandbox", "hint = \"", format!("hint = \"{}", "a".repeat(2_001)), "2000 characters"),
        in_manifest("platformer", "\nat = ", "\nsize = [9, 8]\nat = ", "64 cells"),
        in_manifest("runner", "pace = \"jog\"", "pace = \"jog\"\nsprints = 61", "60"),
        in_mechanic(" ".repeat(70_000), "64 KiB"),
        in_mechanic("ball.radius += 1;".repeat(401), "400"),
        in_mechanic("for i in 0..1001 { ball.radius += 1; }", "1000"),
        in_mechanic("for i in 0..999 { for j in 0..999 { ball.radius += 1; } }", "too much work"),
        in_mechanic("for i in 0..999 { game.spawn(\"Ball\"); }", "spawns"),
        in_file(
            "snakebird",
            "l.map",
            format!("snake900x900\n{}", rows(".", 900, 900)),
            "solve game --level l.map",
            "64",
        ),
        in_file("sokoban", "l.xsb", rows("#", 900, 900), "solve game --level l.xsb", "128"),
        in_file("platformer", "l.txt", rows("#", 900, 900), "gate game gate-speed --level l.txt", "262144"),
        in_file(
            "runner",
            "game/chunks/flat/wide.txt",
            format!("; cost 0\n{}{}", rows(".", 300, 1), rows("#", 300, 2)),
            "check game",
            "256",
        ),
        in_file("", "r.csv", " ".repeat(33 << 20), "ratings game --import r.csv", "32 MiB"),
    ]
}

/// Returns the words of each refusal, with how long it took.
pub fn pass_every_limit() -> Vec<(&'static str, Duration)> {
    let mut wrong = vec![];
    let pass = |(project, prepare, command, words): Case| {
        let home = Home::default();
        tinker::library::create(&home.path("game"), Some(project).filter(|name| !name.is_empty())).unwrap();
        prepare(&home);
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("ulimit -d {MEMORY_CAP}; exec \"$0\" {command}")])
            .arg(home.command(&[]).get_program());
        let began = Instant::now();
        let output =
            shell.current_dir(home.path("")).env("HOME", home.path("")).env("RAYON_NUM_THREADS", "2").output().unwrap();
        let said: String =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).chars().take(600).collect();
        wrong.extend((!said.contains(words) || output.status.code().is_none()).then(|| format!("{words}: {said}")));
        (words, began.elapsed())
    };
    let times = cases().into_iter().map(pass).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    times
}
