//! Runs: what they find, and how far their results can be trusted.

use std::collections::HashSet;
use std::sync::Arc;

use tinker_engine::playtest::{Control, Goal, Objective};
use tinker_engine::project::Project;
use tinker_engine::propose::{Method, Taste};
use tinker_engine::record::{Action, Decision, Mark, Rating, Report, Settings, Stage, Verdict};
use tinker_engine::run::{self, Run};
use tinker_engine::store::Store;
use tinker_tests::*;

fn unstored(project: &Project, settings: &Settings) -> Report {
    search(project, first(project), settings, &Store::in_memory().unwrap())
}

#[test]
fn with_no_limit_on_strength_every_experiment_finds_a_mechanic_that_beats_the_plain_game() {
    for project in BUNDLED.map(bundled) {
        for experiment in project.experiments.values() {
            let report =
                search(&project, experiment, &unlimited(experiment.budget / 4, 1), &Store::in_memory().unwrap());
            let best = &report.candidates[0];
            assert!(best.confirmed && best.gain > Some(0.0), "{}: {best:?}", experiment.name);
            assert!(report.playouts <= report.budget);
            let ideas: HashSet<_> = report.candidates.iter().map(|candidate| &candidate.touches).collect();
            assert_eq!(ideas.len(), report.candidates.len(), "results differ in what they touch");
            // The score that is shown is the shown code's own.
            let (mechanic, seeds) =
                (Arc::new(read(&project, &best.code)), best.seeds[0]..best.seeds[best.seeds.len() - 1] + 1);
            let again = run::play(experiment, &mechanic, seeds, &pool(&project, 2), &mut |_| {}).unwrap();
            assert!((again.score.unwrap() - best.score.unwrap()).abs() < 1e-9);
        }
    }
}

#[test]
fn every_method_gives_the_same_result_on_any_number_of_threads() {
    let project = bundled("breakout");
    for method in Method::FOR_MECHANICS {
        let [one, three] = [1, 3].map(|threads| {
            let (pool, store, control) = (pool(&project, threads), &Store::in_memory().unwrap(), Control::default());
            let run = Run {
                project: &project,
                experiment: first(&project),
                pool,
                store,
                control,
                actions: None,
                publish: &mut |_| {},
            };
            run.start(&Settings { method: Some(method), ..budget(700, 4) }).unwrap()
        });
        assert_eq!(one, three);
        assert!(!one.candidates.is_empty());
    }
}

#[test]
fn the_papers_run_has_ten_generations_of_twenty() {
    let report = unstored(&bundled("breakout"), &Settings { method: Some(Method::Pixie), ..Settings::default() });
    // Four of each generation after the first are elites, which are not tried again.
    assert!((155..=20 + 9 * 16).contains(&report.tried), "{}", report.tried);
    assert!(report.history.windows(2).all(|pair| pair[0].best <= pair[1].best));
    assert!(report.candidates[0].original.as_ref().is_some_and(|raw| raw.len() > report.candidates[0].code.len()));
}

/// Any change to the dot reshuffles the score, and none makes it better.
const NOISE: &str = r#"
    fn setup(game) { game.kind("Dot", #{ a: 1.3, b: 2.7, c: 0.4, d: 5.1 }); game.dot = game.spawn("Dot"); game.luck = 0; }
    fn start(game) {
        let dot = game.dot;
        game.hook("begin", [dot]);
        let mix = sin(dot.a * 12.9 + dot.b * 78.2 + dot.c * 37.7 + dot.d * 4.1) * 0.5 + 0.5;
        game.luck = (game.random(0, 1) * (1000.0 + (mix * 1000.0).floor())) % 1.0;
    }"#;

const NOISE_MANIFEST: &str = r#"
    scope.Dot = { a = true, b = true, c = true, d = true }
    hooks.begin.args = ["dot: Dot"]
    players.idle = {}
    experiments.luck = { players = ["idle"], seconds = 0.02, maximise = "luck" }"#;

#[test]
fn pure_noise_confirms_a_winner_in_at_most_one_run_in_twenty() {
    let project = inline(NOISE, NOISE_MANIFEST).unwrap();
    for create_settings in [budget, unlimited] {
        let reports: Vec<Report> = (0..200).map(|seed| unstored(&project, &create_settings(1_500, seed))).collect();
        assert!(
            reports.iter().filter(|report| !report.candidates.is_empty()).count() > 150,
            "search is fooled, as it should be"
        );
        assert!(reports.iter().filter(|report| report.confirmed() > 0).count() <= 10);
    }
}

#[test]
fn an_objective_that_fails_is_blamed_and_not_the_candidates() {
    let with = |objective: &str| {
        altered("breakout", "tinker.toml", "maximise = \"score\"", &format!("maximise = \"{objective}\""))
    };
    let report = unstored(&with("sqrt(190 - score)").unwrap(), &unlimited(600, 0));
    assert!(report.unscored > 0);
    assert_says(report.objective_problem.unwrap(), &["tinker.toml:", "in the objective"]);
    assert_says(&with("score / won").unwrap().check().unwrap().problems[0], &["in the objective"]);
}

#[test]
fn goals_weights_ranges_and_requirements_score_as_documented() {
    let scored =
        |objective: &str| confirm(&altered("breakout", "tinker.toml", "maximise = \"score\"", objective).unwrap(), "");
    let score = scored("maximise = \"score\"").score.unwrap();
    let near =
        |objective: &str, wanted: f64| assert!((scored(objective).score.unwrap() - wanted).abs() < 1e-9, "{objective}");
    near("goals = [{ maximise = \"score\", weight = 2 }, { minimise = \"seconds\" }]", 2.0 * score - 30.0);
    near("aim = \"score\"\nrange = [1000, 2000]", 1000.0 - score);
    near("objective = \"gap(tracker.score, 500) / 2\"", (500.0 - score) / 2.0);
    assert_eq!(scored("maximise = \"score\"\nrequire = \"mean(score) > 1000\"").verdict, Verdict::BreaksRequirement);
}

#[test]
fn search_from_a_designers_mechanic_leaves_its_locked_line_alone() {
    let project = bundled("breakout");
    let start = read(&project, "fn ball_hit_wall(ball) {\n    ball.radius *= 1.0123; // locked\n}");
    let report = unstored(&project, &Settings { start: Some(start.into()), ..budget(1_500, 0) });
    assert!(report.candidates.len() > 2);
    report.candidates.iter().for_each(|found| assert_says(&found.code, &["ball.radius *= 1.0123; // locked"]));
}

#[test]
fn with_no_limit_on_strength_ratings_change_what_is_bred() {
    let share_tried = |opine: &dyn Fn(&Store, Rating)| {
        let home = Home::with("breakout");
        let (project, store) = (home.project(), home.store());
        let subject = confirm(&project, "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }");
        opine(&store, Rating::blank("more-score", &subject, "Me"));
        search(&project, first(&project), &unlimited(2_000, 0), &store);
        let catalogue = store.catalogue(&project, first(&project)).unwrap();
        let alike = catalogue.entries().filter(|entry| entry.candidate.touches.contains(&subject.touches[0]));
        alike.count() as f64 / catalogue.entries().len() as f64
    };
    let unrated = share_tried(&|_, _| {});
    let liked = share_tried(&|store, blank| store.rate(&Rating { answers: [Some(5); 5], ..blank }).unwrap());
    let rejected =
        share_tried(&|store, blank| store.rate(&Rating { decision: Some(Decision::Reject), ..blank }).unwrap());
    let banned = share_tried(&|store, blank| {
        store.mark("more-score", &Mark { code: blank.code, taste: Taste::Never, ..Mark::default() }).unwrap()
    });
    assert!(
        liked > 3.0 * unrated && rejected < unrated / 2.0 && banned == 0.0,
        "{liked} {unrated} {rejected} {banned}"
    );
}

#[test]
fn a_new_objective_steers_a_running_search_and_survives_a_stop() {
    let home = Home::with("breakout");
    let (project, store, control) = (&home.project(), &home.store(), Control::default());
    let (experiment, (sender, actions)) = (first(project), std::sync::mpsc::channel());
    let mut steer = |update: run::Update| match update.report.objective.as_str() {
        "maximise score" => drop(sender.send(Action::Objective(Objective::of(Goal::Minimise("score".into()))))),
        _ => control.stop(),
    };
    let run = Run {
        project,
        experiment,
        pool: pool(project, 2),
        store,
        control: control.clone(),
        actions: Some(actions),
        publish: &mut steer,
    };
    assert_ne!(run.start(&budget(6_000, 0)).unwrap().stage, Stage::Done);
    let run = Run {
        project,
        experiment,
        pool: pool(project, 2),
        store,
        control: <_>::default(),
        actions: None,
        publish: &mut |_| {},
    };
    let report = run.resume(&store.run(1).unwrap()).unwrap();
    assert_eq!((report.stage, report.objective.as_str()), (Stage::Done, "minimise score"));
    assert!(report.confirmed() > 3 && report.candidates[0].score < report.baseline.map(|score| score * 0.9));
}

#[test]
fn a_mechanic_that_is_part_of_the_game_is_not_applied_twice() {
    let project =
        altered("breakout", "tinker.toml", "[mechanics]", "[mechanics]\nenabled = [\"pass-through\"]").unwrap();
    let code = project.files.get("mechanics/pass-through.rhai").unwrap();
    let again = confirm(&project, code);
    assert_eq!((again.gain, again.score), (Some(0.0), confirm(&bundled("breakout"), code).score));
}
