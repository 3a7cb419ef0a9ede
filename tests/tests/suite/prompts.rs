//! Behaviours from words: the prompt, the reply, the four guardrails, and play.

use eframe::egui::{Key, Modifiers};
use tinker_engine::game::{Input, Steppable};
use tinker_engine::playtest::Control;
use tinker_engine::project::{Experiment, Project};
use tinker_engine::propose::prompts::{ATTEMPTS, Barrier, Behaviour, Pointed, Wish};
use tinker_engine::record::Origin;
use tinker_engine::run::ask::{Answer, Asker, Question, Recording, Session, Standing};
use tinker_engine::store::Store;
use tinker_tests::*;

fn once(code: &str) -> String {
    format!("fn once() {{ {code} }}")
}

fn words(request: &str) -> Wish {
    Wish::words(request, &[]).unwrap()
}

fn answer(project: &Project, experiment: &Experiment, mock: &Mock, question: &Question) -> Answer {
    let asker =
        Asker { project, experiment, model: &mock.model(), pool: pool(project, 2), control: Control::default() };
    asker.ask(question, &|_| {}).unwrap()
}

/// Goes through a model that gives this code, and returns the behaviour's place.
#[track_caller]
fn grant(project: &Project, session: &mut Session, wish: &Wish, reply: Canned) -> usize {
    let answer = answer(project, first(project), &Mock::new([reply]), &session.question(wish.clone()));
    session.adopt(wish, answer.behaviour.unwrap_or_else(|| panic!("{:?}", answer.refusals))).unwrap()
}

fn play(session: &mut Session, input: Input, ticks: u32) {
    (0..ticks).for_each(|_| _ = session.step(input).unwrap());
}

#[track_caller]
fn holds(session: &Session, claim: &str) {
    assert_eq!(session.game().measure(claim), Ok(1.0), "{claim}");
}

fn walk_to(session: &mut Session, walker: &str, [x, y]: [f64; 2]) {
    for _ in 0..600 {
        let gap = |axis: &str, to: f64| to - session.game().measure(&format!("game.{walker}.{axis}")).unwrap();
        let (x, y) = (gap("x", x), gap("y", y));
        if x.hypot(y) < 0.2
            || !session
                .step(Input { x: (x * 3.0).clamp(-1.0, 1.0), y: (y * 3.0).clamp(-1.0, 1.0), buttons: 0 })
                .unwrap()
        {
            return;
        }
    }
    panic!("the {walker} did not get to ({x}, {y})");
}

fn tap(session: &mut Session, buttons: u32) {
    play(session, Input { buttons, ..Input::default() }, 1);
    play(session, Input::default(), 20);
}

#[test]
fn no_bad_reply_changes_the_game() {
    use Barrier::*;
    let (code, does) = (Canned::code, |code: &str| Canned::code(&once(code)));
    let in_the_sandbox = [
        (Canned::says("I would make the apple spin by giving it a spin."), Reply, "no code"),
        (Canned::says(""), Reply, "no code"),
        (Canned::says("<think>fn once() { game.sun.destroy(); }</think>Hmm."), Reply, "no code"),
        (Canned::says(r#"{"action": "spin"}"#), Reply, "no code"),
        (Canned::says(&"fn once() { } ".repeat(5_000)), Reply, "too long"),
        (Canned::finished("```rhai\nfn once() { game.sun.destroy(); }", "length"), Reply, "cut short"),
        (Canned::finished("```rhai\nfn once() { game.sun.destroy(); }\n```\nAlso", "length"), Reply, "cut short"),
        (Canned::says("```rhai\nfn once() { game.sun.destroy(); game.ap"), Check, "Expecting"),
        (Canned::says("```python\ndef once():\n    apple.spin = 5\n```"), Check, ""),
        (code("\u{0}\u{202e}é ☃ {{{{"), Check, ""),
        (code(&once(&format!("game.sun.spin = {}1{};", "(".repeat(900), ")".repeat(900)))), Check, "complexity"),
        (does("game.bounces = 99;"), Check, "outside the scope"),
        (does("game.apple.ghost = true;"), Check, "outside the scope"),
        (does("game.dragon.destroy();"), Check, "outside the scope"),
        (does("game.win();"), Check, "outside the scope"),
        (does("if false { game.trips = 1; }"), Check, "outside the scope"),
        (does("game.spawn(\"Sun\");"), Check, "spawn"),
        (does("for park in game.all(\"Park\") { park.destroy(); }"), Check, "loop over"),
        (does("game.time = 0;"), Check, "cannot be changed"),
        (does("game.apple.color = \"\\\"; game.win(); \\\"\";"), Check, "not a colour"),
        (does("game.apple.size = \"big\";"), Check, "not a colour"),
        (does("game.apple.position = 3;"), Check, "a vector is needed"),
        (does("while true { game.apple.spin += 1; }"), Check, "forever"),
        (does("loop { }"), Check, "forever"),
        (does("for i in 0..99999999 { game.apple.spin += 1; }"), Check, "at most"),
        (does("once();"), Check, "cannot call"),
        (does("eval(\"game.win()\");"), Check, "eval"),
        (does("print(game.read(\"tinker.toml\"));"), Check, "cannot call"),
        (does("import \"kinds\" as k;"), Check, "import"),
        (code("fn update(game) { game.sun.destroy(); }"), Check, "no hook"),
        (code("fn lights_changed(light) { light.period = 1; }"), Check, "no hook in this experiment"),
        (does("game.ground.destroy();"), Check, "guardrail: the ground cannot be destroyed"),
        (does("let floor = game.ground; floor.destroy();"), Check, "guardrail"),
        (
            does("for i in 0..1000 { for j in 0..1000 { state.n += 1; } } game.sun.spin = state.n;"),
            Trial,
            "too much work",
        ),
        (does("game.sun.destroy(); game.apple.spin = 0 / 0;"), Trial, "NaN"),
        (does("for i in 0..100 { game.spawn(\"Ball\"); }"), Trial, "at most 30 balls"),
        (code("fn always() { game.spawn(\"Apple\"); }"), Trial, "at most 30 apples"),
        (does("game.house.destroy();"), Trial, "somewhere to live"),
        (code("fn always() { if game.time > 3 { game.house.destroy(); } }"), Trial, "somewhere to live"),
        (does("game.house.velocity.x = -2;"), Trial, "no house leaves"),
        (does("game.apple.color = \"red\";"), NoEffect, "changed nothing"),
        (does("game.car.color = \"red\";"), NoEffect, "no `game.car` in this scene"),
        (Canned::says("fn once() { game.sun.spin = 9; }\ngame.house.destroy();"), Check, "outside any hook"),
        (
            Canned::says("Not ```fn once() { game.sun.spin = 9; }``` but ```fn once() { game.sun.spin = 5; }```"),
            Check,
            "once",
        ),
        (does("let size = game.apple.size;"), NoEffect, "does nothing"),
    ];
    let in_the_room = [
        (does("game.key.destroy();"), Check, "the key cannot be destroyed"),
        (does("game.door.position.x += 1;"), Check, "the door's position is protected"),
        (does("game.door.open = true;"), Trial, "only with the key"),
        (does("game.door.burn();"), Trial, "the door stays standing"),
    ];
    for (name, replies) in [("sandbox", &in_the_sandbox[..]), ("escape-room", &in_the_room)] {
        let (project, store) = (bundled(name), Store::in_memory().unwrap());
        let [mut session, mut untouched] =
            [0, 0].map(|seed| Session::new(&project, first(&project), &store, seed).unwrap());
        for (reply, barrier, said) in replies {
            let mock = Mock::new([reply.clone()]);
            let answer = answer(&project, first(&project), &mock, &session.question(words("do it")));
            let reason = answer.reason().unwrap_or_else(|| panic!("this was accepted: {}", reply.body));
            assert_eq!((reason.barrier, mock.heard().len()), (*barrier, ATTEMPTS), "{reason:?}");
            assert_says(&reason.problem.message, &[said]);
            assert_says(mock.heard()[1].text(), &["That was refused", &reason.problem.message]);
            [&mut session, &mut untouched].into_iter().for_each(|each| play(each, Input::default(), 1));
            assert_eq!(session.game().digest(), untouched.game().digest());
        }
    }
}

#[test]
fn common_slips_are_mended_with_no_second_request() {
    let (project, store) = (bundled("sandbox"), Store::in_memory().unwrap());
    let session = Session::new(&project, first(&project), &store, 0).unwrap();
    let meant = read(&project, &once("game.apple.color = \"blue\"; game.spawn(\"Ball\", #{ position: vec(1, 2.5) });"));
    for reply in [
        "It turns blue:\r\n```rust\r\npub fn once(game: Game) -> () {\r\n apple.colour = 'Blue'\r\n game.spawn(\"Ball\", { position: Vec2::new(1f32, 2.5) })\r\n}\r\n```",
        "```\n// It turns blue\nApple.color = “blue”;\ngame.spawn(\"Ball\", #{ position: vec(1, 2.5), position: vec(0, 0) });\n```",
        "It turns blue\nfunction once() { game.apple.color = \"blue\"; game.spawn(\"Ball\", #{ position: new Vector2(1, 2.5) }); } Enjoy!",
        r##"{"description": "It turns blue", "code": "fn once() { game.apple.color = \"blue\"; game.spawn(\"Ball\", #{ position: vec(1, 2.5) }); }"}"##,
        "<think>```fn no() {}```</think>```rhai\n// Description: It turns blue\nfn once() { var shade = \"blue\"; game.apple.color = shade; game.spawn(\"Ball\", #{ position: vec(1, 2.5) }); }",
    ] {
        let answer =
            answer(&project, first(&project), &Mock::new([Canned::says(reply)]), &session.question(words("do it")));
        assert_eq!(answer.refusals, [], "{reply}");
        let Behaviour { note, mechanic } = answer.behaviour.unwrap();
        assert_eq!((&*note.description, &*mechanic), ("It turns blue", &meant));
    }
}

#[test]
fn the_prompt_has_the_scope_the_rules_and_a_current_bounded_scene() {
    let (project, store) = (bundled("sandbox"), Store::in_memory().unwrap());
    let (mut session, mock) = (
        Session::new(&project, first(&project), &store, 0).unwrap(),
        Mock::new([Canned::code(&once("game.sun.spin = 9;"))]),
    );
    let prompt = |session: &Session, wish| {
        answer(&project, first(&project), &mock, &session.question(wish));
        mock.heard().pop().unwrap()
    };
    let pointed = [Pointed { object: Some("apple".into()), at: [0.0; 2] }, Pointed { object: None, at: [1.04, -2.0] }];
    let heard = prompt(&session, Wish::words("Put THIS, gently, there!", &pointed).unwrap());
    assert_says(
        heard.text(),
        &[
            "Request: Put apple, gently, at vec(1, -2)!",
            "fn ball_bounced(ball: Ball) runs when a ball bounces",
            ".size (number, 0.1 to 8)",
            "Never break these rules: there is always somewhere to live;",
            "- game.house: white House at (-5, -1.9), 4 by 3.2\n  - game.apple: red Apple at (-5.5, -2.4), 0.4 by 0.4, a fruit",
        ],
    );
    let grammar = heard.body["grammar"].as_str().unwrap();
    assert!(grammar.contains("\"game.apple\"") && !grammar.contains("game.car"));
    assert!(grammar.lines().all(|rule| rule.split(" ::= ").next().unwrap().chars().all(char::is_alphanumeric)));

    grant(
        &project,
        &mut session,
        &words("more"),
        Canned::code(&once("game.apple.position = vec(3, 3); for i in 0..28 { game.spawn(\"Apple\"); }")),
    );
    grant(&project, &mut session, &words("turn"), Canned::code("fn always() { game.apple.angle += 5; }"));
    play(&mut session, Input::default(), 1);
    let text = prompt(&session, words("apple_1 and the other apples")).text();
    assert_says(&text, &["\n- game.apple_1: red Apple at (3, 3)", "Already: As you wish.", " to apple_29"]);
    assert!(text.matches("red Apple").count() <= 10);
}

#[test]
fn a_rule_that_breaks_after_the_trial_rolls_back_its_cause_alone() {
    let (project, store) = (bundled("sandbox"), Store::in_memory().unwrap());
    let mut session = Session::new(&project, first(&project), &store, 0).unwrap();
    grant(&project, &mut session, &words("blue"), Canned::code(&once("game.sun.color = \"blue\";")));
    play(&mut session, Input::default(), 30);
    let drift =
        grant(&project, &mut session, &words("drift"), Canned::code("fn always() { game.house.position.x -= 0.02; }"));
    play(&mut session, Input::default(), 200);
    holds(&session, "game.house.x < -6");
    grant(&project, &mut session, &words("rain"), Canned::code(&once("for i in 0..3 { game.spawn(\"Ball\"); }")));
    play(&mut session, Input::default(), 400);
    let standings = Vec::from_iter(session.held().iter().map(|held| held.standing.clone()));
    assert!(
        matches!(&standings[..], [Standing::Used, Standing::RolledBack(why), Standing::Used] if why.message.contains("no house leaves"))
    );
    holds(&session, "game.house.x == -5 && game.count(\"Ball\") == 4 && game.sun.color == \"#3f74e6ff\"");
    assert_eq!((session.game().ticks(), drift), (630, 1));

    session.undo(0).unwrap();
    holds(&session, "game.count(\"Ball\") == 4 && game.sun.color == \"#f7d648ff\"");
    session.recording().keep(&store, first(&project)).unwrap();
    let mut again = script(&project).open_script().unwrap();
    again.start(&Recording::last(&store, &project, first(&project)).unwrap());
    while again.step(Input::default()) {}
    assert_eq!(again.digest(), session.game().digest());
}

#[test]
fn a_behaviour_leaves_with_the_object_that_it_is_attached_to() {
    let (project, store) = (bundled("sandbox"), Store::in_memory().unwrap());
    let mut session = Session::new(&project, first(&project), &store, 0).unwrap();
    grant(&project, &mut session, &words("a"), Canned::code("fn always() { game.block_2.angle += 1; }"));
    grant(
        &project,
        &mut session,
        &words("b"),
        Canned::code(&once("game.block_1.destroy(); for_seconds(1) { game.sun.color = \"red\"; }")),
    );
    play(&mut session, Input::default(), 70);
    holds(&session, "game.block_2.angle > 20 && game.block_3.angle == 0 && game.sun.color == \"#f7d648ff\"");
    grant(&project, &mut session, &words("c"), Canned::code(&once("game.block_2.destroy();")));
    play(&mut session, Input::default(), 30);
    assert!(session.held().iter().all(|held| held.standing == Standing::Used));
}

#[test]
fn guardrails_hold_for_search_and_through_other_names() {
    let guarded =
        |rails: &str| altered("sandbox", "tinker.toml", "protect = [\"Ground.destroy\", \"Road.destroy\"]", rails);
    let project = guarded("protect = [\"game.block_2\", \"Tree.radius\", \"game.gravity\"]").unwrap();
    for code in [
        "for block in game.all(\"Block\") { block.spin = 9; }",
        "let it = game.block_2; it.destroy();",
        "game.tree.size = 5;",
    ] {
        assert_says(outcome(&project, &read(&project, &once(code)), 0).fault.unwrap(), &["is protected"]);
    }
    assert_eq!(
        outcome(&project, &read(&project, &once("game.block_1.position = game.block_2.position;")), 0).fault,
        None
    );
    for mechanic in random_mechanics(&project, 1, 150) {
        assert_eq!(read(&project, &mechanic.to_string()).to_string(), mechanic.to_string());
        assert!(
            mechanic
                .touches()
                .iter()
                .all(|touch| !touch.target.contains("gravity.") && !touch.target.contains("Tree.width"))
        );
    }
    assert_says(guarded("protect = \"Grond\"").err().unwrap(), &["tinker.toml:", "did you mean `Ground`"]);
    let broken = altered("sandbox", "tinker.toml", "]) > 0'", "]) > 7'").unwrap();
    assert_says(&broken.check().unwrap().problems[0], &["tinker.toml:", "the plain game breaks", "somewhere to live"]);
    let writes = altered("sandbox", "tinker.toml", "'game.count(", "'game.trips = 1; game.count(").unwrap();
    assert_says(&writes.check().unwrap().problems[0], &["tinker.toml:", "compare with `==`"]);
    let still = guarded("protect = \"Sun.position\"").unwrap();
    let moves = tinker_engine::mechanic::Mechanic::read("m", &once("game.sun.velocity.x = 1;"), &still.scope);
    assert_says(moves.unwrap_err(), &["the sun's position is protected"]);
}

#[test]
fn the_room_is_escaped_by_the_book_or_by_a_kept_interaction() {
    let (project, store) = (bundled("escape-room"), Store::in_memory().unwrap());
    assert_eq!(project.scope.objects.len(), 15);
    for by_fire in [false, true, true] {
        let mut session = Session::new(&project, first(&project), &store, 0).unwrap();
        let is_known = !session.held().is_empty();
        if by_fire {
            walk_to(&mut session, "player", [-1.0, 1.7]);
            tap(&mut session, 1);
            walk_to(&mut session, "player", [-5.6, 1.8]);
            tap(&mut session, 1);
            let wish = session.take_wish().unwrap();
            assert_eq!(wish, (!is_known).then(|| Wish::pair(["torch".into(), "bookshelf".into()])));
            wish.iter().for_each(|wish| {
                _ = grant(&project, &mut session, wish, Canned::code(&once("game.bookshelf.burn();")))
            });
            play(&mut session, Input::default(), 150);
        } else {
            walk_to(&mut session, "player", [-4.0, 1.7]);
            tap(&mut session, 1);
            walk_to(&mut session, "player", [-2.0, 0.5]);
        }
        tap(&mut session, 2);
        holds(&session, "game.key_shown");
        walk_to(&mut session, "player", [-5.0, 1.0]);
        tap(&mut session, 1);
        walk_to(&mut session, "player", [4.8, 1.2]);
        tap(&mut session, 1);
        play(&mut session, Input { y: 1.0, ..Input::default() }, 60);
        assert_eq!(session.game().outcome().metrics.get("won"), Some(1.0));
    }
}

#[test]
fn spells_mix_and_mix_again_and_one_that_skips_the_door_is_taken_back() {
    let (project, store) = (bundled("spells"), Store::in_memory().unwrap());
    let mut session = Session::new(&project, first(&project), &store, 0).unwrap();
    let mix = |session: &Session, a: usize, b: usize| Wish::mix([a, b].map(|at| session.held()[at].behaviour.clone()));
    let spell = |code| {
        Canned::says(&format!("```rhai\n// name: Steam\n// icon: clouds\n// Hot.\nfn cast(wizard) {{ {code} }}\n```"))
    };
    let wish = mix(&session, 1, 0);
    let steam =
        grant(&project, &mut session, &wish, spell("game.spawn(\"Bolt\", #{ color: \"white\", burn: 1, chill: 1 });"));
    let wish = mix(&session, steam, 7);
    let blink =
        grant(&project, &mut session, &wish, spell("wizard.heal(1); if every(14) { wizard.position = vec(6, 0); }"));
    let note = &session.held()[blink].behaviour.note;
    assert_eq!(
        (&*note.request, note.name.as_deref(), note.icon.as_deref()),
        ("Rush + Steam", Some("Steam 2"), Some("cloud"))
    );
    while session.held()[blink].is_available() {
        assert!(session.step(Input { buttons: 1, ..Input::default() }).unwrap());
        holds(&session, "game.wizard.x < 4");
    }
    assert_eq!(session.latest(), Some(steam));

    let mut session = Session::new(&project, first(&project), &store, 0).unwrap();
    assert_eq!(session.held().len(), 9);
    assert!(session.recall(&mix(&session, 0, 1)).unwrap());
    // The dungeon can be finished: the switch, the key, the door and the stairs.
    let fight = |session: &mut Session| play(session, Input { buttons: 1, ..Input::default() }, 240);
    for place in [[-8.0, -1.0], [-5.0, -0.5], [-2.0, 0.0], [2.0, 1.0], [2.5, -1.5], [5.5, -1.5]] {
        walk_to(&mut session, "wizard", place);
        if place[0] == -8.0 {
            play(&mut session, Input { y: -1.0, buttons: 1, ..Input::default() }, 60);
        }
        fight(&mut session);
    }
    walk_to(&mut session, "wizard", [8.0, -1.0]);
    assert_eq!(session.game().outcome().metrics.get("won"), Some(1.0));
}

#[test]
fn an_answer_at_design_time_is_a_candidate_like_any_other() {
    let home = Home::with("breakout");
    let grow = "fn ball_hit_brick(ball) { let by = 1 + 0.1; ball.radius = ball.radius * by; }";
    let mock = Mock::new([Canned::code("fn ball_hit_brick(ball, brick) { game.score += 9; }"), Canned::code(grow)]);
    let ask = |args: &[&str]| {
        let output =
            home.command(&[&["ask"], args, &["--json"]].concat()).env("TINKER_LLM_URL", mock.url()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let answer = ask(&["game", "bricks grow the ball"]);
    assert_eq!(answer["code"], "fn ball_hit_brick(ball, brick) {\n    ball.radius *= 1.1;\n}\n");
    assert!(answer["accepted"] == true && answer["reason"].is_null() && answer["candidate"]["confirmed"] == true);
    assert_eq!((&answer["description"], &answer["refusals"][0]["barrier"]), (&"As you wish.".into(), &"check".into()));
    let (project, id) = (home.project(), answer["candidate"]["id"].as_str().unwrap());
    let catalogue = home.store().catalogue(&project, first(&project)).unwrap();
    assert_eq!(catalogue.select(&<_>::default())[0].candidate.origin, Origin::Asked);
    assert!(home.json(&["run", "game", "more-score", "--start", id, "--budget", "600"])["candidates"][0].is_object());

    mock.will_say([Canned::code("fn ball_hit_brick(ball, brick) { if ball.radius > 9 { ball.radius = 1; } }")]);
    assert_eq!(ask(&["game", "later"])["candidate"]["flags"][0], "no-effect");
    mock.will_say([Canned::says("Sorry.")]);
    let refused = ask(&["game", "anything"]);
    assert!(
        refused["accepted"] == false && refused["code"].is_null() && refused["reason"] == "the reply has no code block"
    );
    assert_says(&ask(&["sokoban", "anything"])["reason"], &["no hooks"]);

    mock.will_say([Canned::says("Nothing happens.")]);
    assert_eq!(ask(&["escape-room", "--pair", "Sword", "map"])["summary"], "Nothing changes.");
    assert_eq!(home.json(&["ask", "escape-room", "--pair", "map", "sword"])["description"], "Nothing happens.");
    assert_eq!(mock.heard().len(), 1);
}

#[test]
fn each_check_of_the_evaluation_tells_right_from_nothing_and_no_request_is_an_example() {
    let requests = Asked::read_all(&root().join("benchmarks/prompts/requests.toml"));
    assert_eq!(requests.len(), 60);
    let is_sound = |asked: &&Asked| {
        let project = asked.project();
        let (right, examples) = (read(&project, &asked.reference), &asked.experiment(&project).prompting.examples);
        let is_example = examples.iter().any(|example| {
            example.wish.title().eq_ignore_ascii_case(&asked.ask)
                || read(&project, &example.text).touches() == right.touches()
        });
        asked.is_met_by(&project, &right) && !asked.passes(&project, &<_>::default()) && !is_example
    };
    assert_eq!(Vec::from_iter(requests.iter().filter(|asked| !is_sound(asked)).map(|asked| &asked.ask)), [""; 0]);
}

#[test]
fn the_window_connects_a_model_asks_in_play_undoes_and_keeps_the_answer() {
    let (home, mock) = (Home::with("sandbox"), Mock::new([Canned::says("tinkering")]));
    let mut window = Window::on(&home, "game");
    window.click("Connect a model");
    window.replace_text("Address", &mock.url());
    window.click("Test the connection");
    window.see_part("honours grammars");
    window.click("Save");
    mock.will_say([Canned::code(&once("game.ground.destroy();")), Canned::code(&once("game.sun.size *= 2;"))]);
    window.replace_text("Request", "a bigger sun");
    window.click("Ask");
    window.see("The code says: At once, the sun's size doubles.");
    window.see("The model says: As you wish.");
    window.click("1 try was refused");
    window.see_part("Refused unrun: it breaks a guardrail");
    window.click("Undo a bigger sun");
    window.see("Undone.");
    window.click("Review in the gallery");
    window.click("Idea: At once, the sun's size doubles.");
    window.see("Asked for: a bigger sun");

    mock.will_say([Canned::code(&once("game.tree.destroy();"))]);
    window.replace_text("Request", "no tree");
    window.press(Modifiers::NONE, Key::Enter);
    window.see("Asked for: no tree");
}

#[test]
fn a_fault_of_the_game_itself_costs_no_spell() {
    let failing = "fn tend(game) { if game.input.x == 0.125 { throw \"the game's own fault\"; }";
    let project = altered("spells", "game.rhai", "fn tend(game) {", failing).unwrap();
    let store = Store::in_memory().unwrap();
    let mut session = Session::new(&project, first(&project), &store, 0).unwrap();
    let wish = Wish::mix([1, 0].map(|index| session.held()[index].behaviour.clone()));
    let reply = "```rhai\n// name: Mend\n// Heals.\nfn cast(wizard) { wizard.heal(1); }\n```";
    let spell = grant(&project, &mut session, &wish, Canned::says(reply));
    play(&mut session, Input { buttons: 1, ..Input::default() }, 60);
    let fault = (0..60).find_map(|_| session.step(Input { x: 0.125, ..Input::default() }).err());
    assert_says(fault.unwrap(), &["the game's own fault"]);
    assert!(session.held()[spell].is_available());
    assert!(store.behaviours(&project, first(&project)).unwrap().iter().any(|kept| kept.title() == "Mend"));
}
