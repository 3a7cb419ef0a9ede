//! The long stress runs. Arguments: any of `readers`, `protocol`, `kills`, `limits`, `mechanics` and `memory`, each
//! with an optional `=COUNT`. All by default. `memory` counts minutes, and needs Linux.

use std::time::{Duration, Instant};

use tinker_tests::stress::*;
use tinker_tests::*;

fn resident_mb() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let row = status.lines().find(|row| row.starts_with("VmRSS")).unwrap();
    row.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1024
}

/// The window draws ten frames a second while Breakout is searched.
fn watch_memory(minutes: u64) {
    let home = Home::default();
    tinker::library::create(&home.path("game"), Some("breakout")).unwrap();
    home.change("game/tinker.toml", "budget = 14000", "budget = 100000000");
    let (mut window, store) = (Window::on(&home, "game"), home.store());
    window.click("Run");
    let began = Instant::now();
    for minute in 1..=minutes {
        while began.elapsed().as_secs() < 60 * minute {
            window.0.step();
            std::thread::sleep(Duration::from_millis(100));
        }
        assert!(window.find("Stop").is_some(), "the search has ended");
        let disk_mb = home.path("game/.tinker/tinker.db").metadata().unwrap().len() >> 20;
        let report = store.runs(None).unwrap().remove(0).report;
        println!(
            "minute {minute}: {} MB, {disk_mb} MB on disk, {} playouts, {} mechanics",
            resident_mb(),
            report.playouts,
            report.tried
        );
    }
}

pub fn measure(args: Vec<String>) {
    let all = ["readers", "protocol", "kills", "limits", "mechanics", "memory"].map(String::from).into();
    for arg in if args.is_empty() { all } else { args } {
        let (name, count) = arg.split_once('=').map_or((&*arg, None), |(name, count)| (name, count.parse().ok()));
        let (count, began) = (|usual: usize| count.unwrap_or(usual), Instant::now());
        match name {
            "readers" => assert_eq!(fuzz_readers(count(60_000), 2), [""; 0]),
            "protocol" => fuzz_protocol(count(1_000) as u64),
            "kills" => println!("{} other commands finished", kill_at_random(count(200), 2)),
            "limits" => println!(
                "the slowest refusal: {:?}",
                pass_every_limit().into_iter().max_by_key(|(_, time)| *time).unwrap()
            ),
            "mechanics" => println!("{} had a fault", try_mechanics(count(1_000_000), 2)),
            "memory" => watch_memory(count(20) as u64),
            other => panic!("there is no stress run called `{other}`"),
        }
        println!("{arg}: passed in {:.0?}", began.elapsed());
    }
}
