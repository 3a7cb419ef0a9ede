//! What a server's response means. llama.cpp, Ollama, LM Studio and OpenAI each say things their own way.

use serde_json::Value;

use super::Reply;
use crate::Problem;

const MAX_MESSAGE_CHARS: usize = 300;
/// Local servers take any key, and people type one such as `x`. Hiding that would spoil the reply.
const MIN_SECRET_BYTES: usize = 8;
const HIDDEN: &str = "[key]";
/// "Context" alone is no clue: Go's servers say "context deadline exceeded" for a timeout.
const LONG_PROMPT_CLUES: [&str; 11] = [
    "context length",
    "context_length",
    "context size",
    "context_size",
    "context window",
    "context overflow",
    "n_ctx",
    "prompt too long",
    "prompt is too long",
    "input is too long",
    "too large",
];

pub(super) struct Response {
    pub status: u16,
    pub retry_after: Option<f64>,
    pub body: String,
}

pub(super) enum Meaning {
    Reply(Reply),
    /// The cap on the reply's length ran out on a model that thinks. This is as much of the answer as there is.
    CutWhileThinking(String),
    /// With the seconds that it asks to be left alone for, and what to say if it stays so.
    Busy(Option<f64>, Problem),
    /// Leaving out a setting may help.
    BadRequest(Problem),
    Failure(Problem),
}

impl Response {
    /// A server may quote the key back, in an error or anywhere else, and JSON has several ways to spell it.
    pub fn without(self, key: &str) -> Self {
        if key.len() < MIN_SECRET_BYTES {
            return self;
        }
        let body = serde_json::from_str::<Value>(&self.body).map_or(self.body, |json| json.to_string());
        let escaped = Value::from(key).to_string();
        Self { body: body.replace(escaped.trim_matches('"'), HIDDEN).replace(key, HIDDEN), ..self }
    }

    pub fn meaning(&self, prompt_bytes: usize) -> Meaning {
        let json: Value = serde_json::from_str(&self.body).unwrap_or_default();
        if let Some(choice) = json["choices"].get(0).filter(|_| self.status == 200) {
            return match reply(choice, &json["usage"], prompt_bytes) {
                Reply::CutShort(text) if get_thoughts(&choice["message"]).is_some() || text.contains("<think>") => {
                    Meaning::CutWhileThinking(text)
                }
                reply => Meaning::Reply(reply),
            };
        }
        let error = &json["error"];
        let said =
            [&error["message"], error, &json["message"]].into_iter().find_map(Value::as_str).unwrap_or(&self.body);
        let clues = format!("{said} {} {}", error["code"], error["type"]).to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| clues.contains(word));
        let said: String =
            said.trim().chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_MESSAGE_CHARS).collect();
        let problem = Problem::new(format!("the model server answered {}: {said}", self.status));
        match self.status {
            // A limit on the rate may mention billing or a quota too, so only these mean that waiting will not help.
            status if status == 402 || has(&["insufficient_quota"]) => {
                Meaning::Failure(problem.help("check your plan with the provider"))
            }
            200 | 400 | 413 | 500 if has(&LONG_PROMPT_CLUES) => Meaning::Reply(Reply::PromptTooLong),
            408 | 429 | 500 | 502..=504 => {
                Meaning::Busy(self.retry_after.filter(|seconds| *seconds >= 0.0), problem.help("try again later"))
            }
            401 | 403 => Meaning::Failure(problem.help("check the key")),
            400 | 422 => Meaning::BadRequest(problem.help("check the model's name")),
            404 if has(&["model"]) => Meaning::Failure(problem.help("check the model's name")),
            _ => Meaning::Failure(problem.help("check the address, which usually ends in /v1")),
        }
    }
}

fn get_thoughts(message: &Value) -> Option<&str> {
    ["reasoning_content", "reasoning", "thinking"]
        .into_iter()
        .find_map(|key| message[key].as_str().filter(|text| !text.is_empty()))
}

fn reply(choice: &Value, usage: &Value, prompt_bytes: usize) -> Reply {
    let message = &choice["message"];
    let text = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    // Ollama silently cuts a prompt to its context. That shows as a round count, too low for what was sent.
    let was_cut = usage["prompt_tokens"].as_u64().is_some_and(|tokens| {
        tokens >= 500
            && tokens.checked_next_power_of_two().is_some_and(|size| size - tokens <= 4)
            && tokens < prompt_bytes as u64 / 4
    });
    match (message["refusal"].as_str().filter(|reason| !reason.is_empty()), choice["finish_reason"].as_str()) {
        _ if was_cut => Reply::PromptTooLong,
        (Some(reason), _) => Reply::Withheld(reason.chars().take(MAX_MESSAGE_CHARS).collect()),
        (_, Some("content_filter")) => Reply::Withheld("the server's content filter stopped it".into()),
        (_, Some("length")) => Reply::CutShort(text),
        // With a grammar and a thinking template, llama.cpp files the whole answer as thoughts.
        _ if text.trim().is_empty() => Reply::Whole(get_thoughts(message).unwrap_or_default().into()),
        _ => Reply::Whole(text.rsplit("</think>").next().unwrap_or_default().into()),
    }
}
