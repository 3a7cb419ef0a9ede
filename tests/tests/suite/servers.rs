//! Every way in which model servers differ, and where the key may go.

use std::time::Duration;

use serde_json::json;
use tinker_engine::model::{Model, Reply, Server};
use tinker_engine::playtest::{Control, Interrupt};
use tinker_engine::propose::prompts::{Message, Prompt};
use tinker_engine::{Problem, Result};
use tinker_tests::*;

const GROW: &str = "fn ball_hit_brick(ball, brick) { ball.radius *= 1.1; }";
const KEY: &str = "sk-very/secret-1234";

fn prompt() -> Prompt {
    let messages = vec![Message { role: "user", content: "word ".repeat(2_000) }];
    Prompt { messages, grammar: Some("root ::= \"yes\"".into()), temperature: 0.0 }
}

fn complete(model: &Model) -> Result<Reply> {
    model.complete(&prompt(), &Control::default()).map_err(Problem::from)
}

fn error(status: u16, message: &str, code: serde_json::Value) -> Canned {
    Canned::raw(status, json!({ "error": { "message": message, "code": code } }))
}

fn ask(home: &Home, mock: &Mock, args: &[&str]) -> std::process::Output {
    let mut command = home.command(&[&["ask"], args, &["--json"]].concat());
    command.env("TINKER_LLM_URL", mock.url()).env("TINKER_LLM_KEY", KEY).output().unwrap()
}

#[test]
fn settings_that_a_server_refuses_are_dropped_and_stay_dropped() {
    let mock = Mock::new([
        error(400, "Unrecognized request argument supplied: grammar", json!(null)),
        error(
            400,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            json!("unsupported_parameter"),
        ),
        error(400, "Unsupported value: 'temperature' does not support 0 with this model.", json!("unsupported_value")),
        Canned::says("yes"),
    ]);
    let model = mock.model();
    for _ in 0..2 {
        assert_eq!(complete(&model), Ok(Reply::Whole("yes".into())));
    }
    let has = |key| Vec::from_iter(mock.heard().iter().map(|heard| heard.body.get(key).is_some()));
    assert_eq!(has("grammar"), [true, false, false, false, false]);
    assert_eq!(has("max_completion_tokens"), [false, false, true, true, true]);
    assert_eq!(has("temperature"), [true, true, true, false, false]);
    assert_eq!((&*mock.heard()[0].path, &mock.heard()[0].authorization), ("/v1/chat/completions", &None));
}

#[test]
fn every_shape_of_error_is_told_and_tried_a_bounded_number_of_times() {
    let redirect = Canned { header: Some("Location: /elsewhere".into()), ..Canned::raw(307, "moved") };
    let patient = |seconds| Canned {
        header: Some(format!("Retry-After: {seconds}")),
        ..error(429, "slow down", json!("rate_limit"))
    };
    for (canned, words, tries) in [
        (error(401, "Invalid API Key", json!(401)), ["Invalid API Key", "check the key"], 1),
        (error(404, "model 'x' not found", json!(null)), ["not found", "model's name"], 1),
        (Canned::raw(404, "404 page not found"), ["page not found", "/v1"], 1),
        (Canned::raw(200, json!({ "error": "Unexpected endpoint or method." })), ["Unexpected endpoint", "/v1"], 1),
        (Canned::raw(200, "<html>a web page</html>"), ["a web page", "/v1"], 1),
        (Canned::raw(200, json!({ "choices": [] })), ["choices", "/v1"], 1),
        (Canned::raw(400, json!({ "error": "model is required" })), ["model is required", "model's name"], 2),
        (error(429, "You exceeded your current plan", json!("insufficient_quota")), ["exceeded", "plan"], 1),
        (patient(0), ["slow down", "later"], 5),
        (patient(600), ["slow down", "later"], 1),
        (redirect, ["307", "address"], 1),
        (Canned::raw(200, "x".repeat(5 << 20)), ["could not talk", "limit"], 1),
    ] {
        let mock = Mock::new([canned]);
        assert_says(complete(&mock.model()).unwrap_err(), &words);
        assert_eq!(mock.heard().len(), tries, "{words:?}");
    }
    let loading = Mock::new([error(503, "Loading model", json!(503)), Canned::says("yes")]);
    assert_eq!(complete(&loading.model()), Ok(Reply::Whole("yes".into())));
}

#[test]
fn every_shape_of_reply_is_understood() {
    let with = |message, usage| {
        Canned::raw(200, json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": usage } }))
    };
    for (canned, reply) in [
        (Canned::finished("fn", "length"), Reply::CutShort("fn".into())),
        (Canned::finished("", "content_filter"), Reply::Withheld("the server's content filter stopped it".into())),
        (with(json!({ "content": null, "refusal": "No." }), 9), Reply::Withheld("No.".into())),
        (with(json!({ "content": [{ "type": "text", "text": "yes" }] }), 2_600), Reply::Whole("yes".into())),
        (with(json!({ "content": "yes" }), 2_048), Reply::PromptTooLong),
        (error(400, "the request exceeds the available context size", json!(400)), Reply::PromptTooLong),
        (error(400, "Too many tokens", json!("context_length_exceeded")), Reply::PromptTooLong),
        (
            Canned::raw(200, json!({ "error": "Trying to keep 5000 tokens when context overflows" })),
            Reply::PromptTooLong,
        ),
    ] {
        assert_eq!(complete(&Mock::new([canned]).model()), Ok(reply));
    }
    let tested = |word| Mock::new([Canned::says(word)]).model().test(&Control::default()).unwrap();
    assert_says(tested("tinkering"), &["honours grammars"]);
    assert_says(tested("Hello!"), &["does not use grammars"]);
}

#[test]
fn a_silent_server_times_out_and_can_be_cancelled() {
    let mock = Mock::new([Canned { delay: Duration::from_secs(600), ..Canned::says("yes") }]);
    assert_says(
        complete(&Model::new(Server { timeout_secs: 0.2, ..mock.settings() }).unwrap()).unwrap_err(),
        &["in time"],
    );
    let (control, model) = (Control::default(), mock.model());
    std::thread::scope(|threads| {
        let waiting = threads.spawn(|| model.complete(&prompt(), &control));
        while mock.heard().len() < 2 {
            std::thread::sleep(Duration::from_millis(5));
        }
        control.stop();
        assert_eq!(waiting.join().unwrap(), Err(Interrupt::Stopped));
    });
}

#[test]
fn a_prompt_that_is_too_long_is_shortened() {
    let (home, too_long) = (Home::default(), error(400, "context size exceeded", json!(400)));
    let mock = Mock::new([too_long.clone(), Canned::code(GROW)]);
    assert!(ask(&home, &mock, &["breakout", "grow"]).status.success());
    assert!(mock.heard()[1].text().len() < mock.heard()[0].text().len());
    mock.will_say([too_long]);
    assert_says(String::from_utf8_lossy(&ask(&home, &mock, &["breakout", "grow"]).stderr), &["context is too small"]);
}

#[test]
fn nothing_is_sent_until_the_user_names_a_server_and_a_project_cannot() {
    let (home, mock) = (Home::with("breakout"), Mock::new([Canned::code(GROW)]));
    assert_says(home.complaint(1, &["ask", "game", "grow"]), &["no language model", "TINKER_LLM_URL"]);
    home.change("game/tinker.toml", "budget = 14000", &format!("url = \"{}\"", mock.url()));
    assert_says(home.complaint(1, &["ask", "game", "grow"]), &["`url` is not a setting"]);
    assert!(mock.heard().is_empty());
    for url in ["localhost:8080", "ftp://localhost/v1", "http://me:secret@localhost/v1"] {
        assert_says(Model::new(Server { url: url.into(), ..Server::default() }).err().unwrap(), &["not a plain"]);
    }
}

#[test]
fn the_key_goes_to_its_own_server_and_nowhere_else() {
    let home = Home::with("breakout");
    let echo = Canned::says(&format!("```rhai\n// With {KEY}.\n{GROW}\n```"));
    let mock = Mock::new([Canned { body: echo.body.replace("very/", "very\\/"), ..echo }]);
    let accepted = ask(&home, &mock, &["game", "grow"]);
    assert_eq!(mock.heard()[0].authorization, Some(format!("Bearer {KEY}")));
    let id = serde_json::from_slice::<serde_json::Value>(&accepted.stdout).unwrap()["candidate"]["id"].clone();
    let exported = home.json(&["export", "game", id.as_str().unwrap()]);
    assert_says(&exported["code"], &["With [key]."]);
    mock.will_say([error(401, &format!("Incorrect key: {KEY}"), json!("invalid_api_key"))]);
    let refused = ask(&home, &mock, &["game", "grow"]);
    let stored = home.path("game/.tinker").read_dir().unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    for bytes in [accepted.stdout, accepted.stderr, refused.stdout, refused.stderr].into_iter().chain(stored) {
        assert!(!String::from_utf8_lossy(&bytes).contains("secret"));
    }

    let library = tinker::library::Library { folder: home.path(".local/share/tinker") };
    library.set_server(&Server { key: KEY.into(), ..mock.settings() }).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&library.folder.join("model.json").metadata().unwrap()) & 0o077, 0);
    let other = Mock::new([Canned::code(GROW)]);
    assert!(
        home.command(&["ask", "game", "grow"]).env("TINKER_LLM_URL", other.url()).output().unwrap().status.success()
    );
    assert_eq!(other.heard()[0].authorization, None);
}

#[test]
fn a_program_that_a_project_starts_does_not_inherit_the_key() {
    let home = Home::with_fixture("adapter");
    home.write(
        "game/adapter.py",
        &format!("import os\nassert 'TINKER_LLM_KEY' not in os.environ\n{}", home.text("game/adapter.py")),
    );
    let checked = home.command(&["check", "game", "--trust"]).env("TINKER_LLM_KEY", KEY).output().unwrap();
    assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stderr));
}

#[test]
fn a_key_in_the_environment_goes_only_to_the_environments_server() {
    let (home, mock) = (Home::with("breakout"), Mock::new([Canned::code(GROW)]));
    tinker::library::Library { folder: home.path(".local/share/tinker") }.set_server(&mock.settings()).unwrap();
    assert!(home.command(&["ask", "game", "grow"]).env("TINKER_LLM_KEY", KEY).output().unwrap().status.success());
    assert_eq!(mock.heard()[0].authorization, None);
}

#[test]
fn a_thinking_model_is_given_room_to_think() {
    let message = json!({ "role": "assistant", "content": "", "reasoning": "The designer wants" });
    let cut_short = Canned::raw(200, json!({ "choices": [{ "message": message, "finish_reason": "length" }] }));
    let mock = Mock::new([cut_short, Canned::says("<think>Perhaps no.</think>yes")]);
    assert_eq!(complete(&mock.model()).unwrap(), Reply::Whole("yes".into()));
    let limits = Vec::from_iter(mock.heard().iter().map(|heard| heard.body["max_tokens"].as_u64().unwrap()));
    assert!(limits[1] > 2 * limits[0], "{limits:?}");
}

#[test]
fn a_rate_limit_that_mentions_billing_and_a_timeout_that_mentions_context_are_retried() {
    for refusal in [
        error(
            429,
            "Rate limit reached. Add a payment method under billing to raise your quota.",
            json!("rate_limit_exceeded"),
        ),
        error(500, "context deadline exceeded", json!(null)),
    ] {
        assert_eq!(complete(&Mock::new([refusal, Canned::says("yes")]).model()).unwrap(), Reply::Whole("yes".into()));
    }
}
