//! Ratings as CSV, and the survey's statistics.

use tinker_engine::record::{Candidate, Decision, Opinions, Question, Rating, sheet, survey};
use tinker_tests::*;

fn rating(factor: u32, rater: &str, answer: u8) -> Rating {
    let code = format!("fn ball_hit_wall(ball) {{\n    ball.radius *= {factor}.0;\n}}\n");
    Rating {
        experiment: "more-score".into(),
        id: Candidate::id_of(&code),
        rater: rater.into(),
        answers: [Some(answer), None, None, None, None],
        summary: "It grows.".into(),
        code,
        ..Rating::default()
    }
}

fn exported(ratings: &[Rating]) -> String {
    String::from_utf8(sheet::write(ratings, false).unwrap()).unwrap()
}

fn imported(text: &str) -> tinker_engine::Result<Vec<Rating>> {
    let home = Home::default();
    home.write("ratings.csv", text);
    Ok(sheet::read(&home.path("ratings.csv"))?.ratings)
}

#[test]
fn notes_stay_text_in_a_spreadsheet_and_come_back_unchanged() {
    for note in ["=1+1", "+1", "-2", "@SUM(A1)", "\t=1", "007", "3/4", "TRUE", "Mar 5", "'quoted"] {
        let ratings = [Rating { note: note.into(), ..rating(2, "rater 1", 4) }];
        assert_says(exported(&ratings), &[&format!(",'{note},")]);
        assert_eq!(imported(&exported(&ratings)).unwrap(), ratings);
    }
    let ratings = [Rating { note: "Zwei \"Zeilen\", é;\nund mehr".into(), ..rating(2, "rater 1", 4) }];
    assert_eq!(imported(&exported(&ratings)).unwrap(), ratings);
}

#[test]
fn a_file_that_a_spreadsheet_saved_again_imports() {
    let ratings = [Rating { decision: Some(Decision::Accept), ..rating(2, "rater 1", 4) }];
    let clean = exported(&ratings);
    for saved in [
        clean.replace('\u{feff}', ""),
        clean.replace('\n', "\r\n"),
        clean.replace(',', ";").replace(";4;", ";4,0;"),
        clean.replace(',', "\t"),
        clean.replace(",4,", ",4.0,").replace("accept", "Accept").replace("surprising", " Surprising"),
        format!("{clean}\n,,,,,\n"),
        format!("sep=;\nTable 1\n\n{}", clean.replace('\u{feff}', "").replace(',', ";")),
    ] {
        assert_eq!(imported(&saved).unwrap(), ratings, "{saved}");
    }
    assert_says(imported(&clean.replace(",4,", ",6,")).unwrap_err(), &["ratings.csv:2", "`6`", "1 to 5"]);
    assert_says(imported(&clean.replace("rater,", "")).unwrap_err(), &["ratings.csv:1", "`rater` column"]);
}

#[test]
fn ratings_travel_to_another_machine_and_an_old_file_loses_nothing() {
    let (here, there) = (Home::with("breakout"), Home::with("breakout"));
    let report = here.json(&["run", "game", "more-score", "--budget", "600"]);
    let id = report["candidates"][0]["id"].as_str().unwrap();
    here.json(&["rate", "game", id, "--surprising", "2", "--accept"]);
    here.json(&["ratings", "game", "--export", "out.csv"]);
    there.write("in.csv", &here.text("out.csv"));
    assert_eq!(there.json(&["ratings", "game", "--import", "in.csv"])["saved"], 1);
    assert_eq!(there.json(&["ratings", "game"]), here.json(&["ratings", "game"]));

    here.json(&["rate", "game", id, "--surprising", "5"]);
    assert_eq!(here.json(&["ratings", "game", "--import", "out.csv"])["outdated"], 1);
    let kept = here.store().opinions("more-score").of(id)[0].clone();
    assert_eq!((kept.answers[0], kept.decision), (Some(5), Some(Decision::Accept)));

    here.json(&["rate", "game", id, "--note", "keep me"]);
    let columns = "experiment,id,rater,surprising,successful,clear,usable,improvable";
    here.write("few.csv", &format!("{columns}\nmore-score,{id},{},3,,,,\n", kept.rater));
    assert_eq!(here.json(&["ratings", "game", "--import", "few.csv"])["saved"], 1);
    let kept = here.store().opinions("more-score").of(id)[0].clone();
    assert_eq!((kept.answers[0], kept.decision, &*kept.note), (Some(3), Some(Decision::Accept), "keep me"));
}

#[test]
fn results_give_means_deviations_and_corrected_comparisons() {
    let mut opinions = Opinions::default();
    let answers = [[1, 2, 1, 2, 1, 2, 1, 2], [4, 4, 5, 5, 4, 4, 5, 5], [2, 1, 2, 1, 2, 1, 2, 1]];
    for (mechanic, answers) in (2..).zip(answers) {
        for (rater, answer) in answers.into_iter().enumerate() {
            let rating = Rating { authored: mechanic == 2, ..rating(mechanic, &format!("rater {rater}"), answer) };
            opinions.ratings.entry(rating.id.clone()).or_default().push(rating);
        }
    }
    let results = survey::results(&opinions);
    let rows = Vec::from_iter(results.rows.iter().map(|row| format!("{} {}", row.label, row.cells()[0])));
    assert_eq!(rows, ["A1 1.50 (0.53)", "G1 4.50 (0.53)", "G2 1.50 (0.53)"]);
    let [clear, none] = &results.comparisons[..] else { panic!("{results:?}") };
    // All eight agree: 2 of the 256 ways to flip signs are as extreme, and there are two comparisons.
    assert_eq!((clear.question, clear.difference, none.p), (Question::Surprising, 3.0, 1.0));
    assert!((clear.p - 2.0 * 2.0 / 256.0).abs() < 1e-12);
}

#[test]
fn each_rater_keeps_an_order_of_their_own() {
    let order = |rater| {
        let mut items = Vec::from_iter(0..12);
        survey::shuffle(&mut items, rater);
        items
    };
    assert!(order("rater 1") == order(" Rater 1") && order("rater 1") != order("rater 2"));
}
