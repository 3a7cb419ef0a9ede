//! Kills the program at random moments, and looks whether anything that it had called saved is gone.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use tinker_engine::game::Random;

use crate::{Home, first};

/// Goes on until `kills` commands have died part way. Returns how many others finished.
pub fn kill_at_random(kills: usize, seed: u64) -> usize {
    let (home, random) = (Home::with("breakout"), &mut Random::seed_from_u64(seed));
    let found = home.json(&["run", "game", "less-score", "--budget", "300"]);
    let id = found["candidates"][0]["id"].as_str().unwrap();
    let export = ["export", "game", id, "--as", "lua", "--out", "kept.lua", "--force"];
    let began = Instant::now();
    home.json(&export);
    let (short, whole, project) = (began.elapsed(), home.text("kept.lua"), home.project());
    let (mut killed, mut finished, mut raters, mut stored) = (0, 0, vec![], 0);
    for round in 0.. {
        let rater = format!("rater {round}");
        let (args, patience): (&[&str], _) = match round % 3 {
            0 => (&["run", "game", "more-score", "--budget", "40000", "--resume"], Duration::from_millis(700)),
            1 => (&["rate", "game", id, "--rater", &rater, "--clear", "4"], short * 2),
            _ => (&export, short * 2),
        };
        let mut child = home.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(patience.mul_f64(random.random()));
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.code().is_none_or(|code| code == 0),
            "{args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        (killed, finished) = if output.status.success() { (killed, finished + 1) } else { (killed + 1, finished) };
        raters.extend((round % 3 == 1 && !output.stdout.is_empty()).then_some(rater.clone()));

        let store = home.store();
        let opinions = store.opinions("less-score");
        assert!(
            raters.iter().all(|rater| opinions.of(id).iter().any(|rating| rating.rater == *rater)),
            "a rating is lost"
        );
        assert_eq!(home.text("kept.lua"), whole);
        let runs = store.runs(Some("more-score")).unwrap();
        let mut shown = runs.iter().flat_map(|run| run.report.ids());
        let catalogue = store.catalogue(&project, first(&project)).unwrap();
        assert!(shown.all(|id| catalogue.get(&id).is_some()), "a candidate is lost");
        assert!(std::mem::replace(&mut stored, catalogue.entries().len()) <= stored, "a run went backwards");
        assert_eq!(store.run(1).unwrap().report.candidates[0].id, id);
        if killed == kills {
            break;
        }
    }
    finished
}
