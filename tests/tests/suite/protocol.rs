//! Any program that speaks the protocol, and what happens when it misbehaves.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tinker_tests::*;

#[test]
fn a_command_runs_only_once_it_is_trusted_and_again_only_if_it_is_the_same() {
    let home = Home::with_fixture("adapter");
    assert_says(home.complaint(1, &["check", "game"]), &["python3", "--trust"]);
    assert!(!home.path("game/.tinker").exists());
    assert_eq!(home.json(&["check", "game", "--trust"])["ok"], true);
    let best = &home.json(&["run", "game", "more", "--budget", "400"])["candidates"][0];
    assert!(best["confirmed"] == true && best["score"] == 25.0, "{best}");
    home.change("game/tinker.toml", "\"python3\"", "\"python3\", \"-u\"");
    assert_says(home.complaint(1, &["check", "game"]), &["-u", "--trust"]);
}

#[test]
fn a_crash_a_hang_or_nonsense_faults_one_playout_and_the_next_is_sound() {
    let home = Home::with_fixture("adapter");
    let project = home.project();
    let mut game = project.game().open().unwrap();
    let mut play = |size: u32| {
        let mechanic = read(&project, &format!("fn second_passed() {{ game.size = {size}; }}"));
        game.play(&first(&project).protocol.requests(&mechanic.into(), 0).next().unwrap())
    };
    for (size, words) in
        [(101, ["crashed", "out of memory"]), (102, ["hung", "10 seconds"]), (103, ["outside", "protocol"])]
    {
        assert_says(play(size).fault.unwrap(), &words);
        assert_eq!(play(2).metrics.get("score"), Some(10.0));
    }
}

#[test]
fn check_finds_an_adapter_that_breaks_the_protocol() {
    for (right, wrong, words) in [
        ("\"protocol\": 1", "\"protocol\": 2", "speaks protocol 2"),
        ("os.environ[\"TINKER_TOKEN\"]", "\"a guess\"", "ended before it connected"),
        ("\"fired\": [seconds]", "\"fired\": []", "each hook"),
        ("{\"ticks\": ticks,", "{\"ticks\": ticks - 1,", "the ticks asked for"),
        ("game.score += min(game.size, 5)", "game.score += len(mechanics)", "a mechanic that does nothing"),
    ] {
        let home = Home::with_fixture("adapter");
        home.change("game/adapter.py", right, wrong);
        assert_says(home.complaint(1, &["check", "game", "--trust"]), &[words]);
    }
}

#[cfg(unix)]
#[test]
fn no_worker_outlives_tinker_even_when_it_hangs_and_tinker_is_killed() {
    let home = Home::with_fixture("adapter");
    let mark = format!("worker-of-test-{}", std::process::id());
    home.change("game/tinker.toml", "\"adapter.py\"", &format!("\"adapter.py\", \"{mark}\""));
    home.change("game/adapter.py", "time.sleep(600)", "open('hung', 'w'), time.sleep(600)");
    home.write("hang.rhai", "fn second_passed() { game.size = 102; }");
    let mut tinker = home
        .command(&["play", "game", "more", "--mechanic", "hang.rhai", "--trust"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let is_alive = || Command::new("pgrep").args(["-f", &mark]).output().unwrap().status.success();
    let until = |done: &dyn Fn() -> bool| {
        let began = Instant::now();
        while !done() {
            assert!(began.elapsed() < Duration::from_secs(60));
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    until(&|| home.path("game/hung").exists());
    assert!(is_alive());
    tinker.kill().unwrap();
    tinker.wait().unwrap();
    until(&|| !is_alive());
}

#[test]
fn a_game_that_cannot_start_says_why() {
    let home = Home::with_fixture("adapter");
    home.change("game/adapter.py", "import json", "import jsno");
    assert_says(home.complaint(1, &["check", "game", "--trust"]), &["before it connected", "jsno"]);
    home.change("game/tinker.toml", "python3", "pyhton3");
    assert_says(home.complaint(1, &["check", "game", "--trust"]), &["no program `pyhton3`"]);
}
