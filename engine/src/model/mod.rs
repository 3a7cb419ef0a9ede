//! Talks to an OpenAI-compatible server. Nothing else in Tinker sends anything anywhere.

mod proxy;
mod response;
mod server;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::json;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

pub use server::Server;

use crate::playtest::{Control, Interrupt};
use crate::propose::prompts::{Message, Prompt};
use crate::{Problem, Result};
use response::{Meaning, Response};

const MAX_TOKENS: u32 = 600;
/// A reasoning model's thoughts count against its cap.
const MAX_REASONING_TOKENS: u32 = 8_000;
const MAX_BODY_BYTES: u64 = 4 << 20;
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// How long to wait before each new try of a busy server, unless it says.
const BACK_OFF_SECS: [f64; 4] = [0.25, 1.0, 3.0, 6.0];
const MAX_WAIT_SECS: f64 = 20.0;
/// How often a waiting thread looks whether it has been cancelled.
const GLANCE: Duration = Duration::from_millis(20);

/// What a model answered.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Whole(String),
    /// It reached the cap on its length.
    CutShort(String),
    /// The model or the server's filter would not answer, for this reason.
    Withheld(String),
    PromptTooLong,
}

/// The settings that this server has not refused yet.
#[derive(Clone, Copy, PartialEq)]
struct Dialect {
    grammar: bool,
    max_tokens: bool,
    temperature: bool,
    /// Whether the model has been seen to think before it answers.
    thinks: bool,
}

/// A client for one model on one server.
pub struct Model {
    server: Server,
    endpoint: Uri,
    agent: Agent,
    dialect: Mutex<Dialect>,
}

impl Model {
    /// Sends nothing. It fails if no server has been chosen.
    pub fn new(server: Server) -> Result<Self> {
        let endpoint = server.endpoint()?;
        let timeout = Some(server.timeout_secs).filter(|seconds| (0.01..=3_600.0).contains(seconds));
        let timeout = timeout.ok_or_else(|| Problem::new("a model's time-out must be from 0.01 to 3600 seconds"))?;
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(proxy::find_proxy(&endpoint)?)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .max_idle_connections(0)
            .timeout_connect(Some(CONNECT_PATIENCE))
            .timeout_global(Some(Duration::from_secs_f64(timeout)));
        let agent = config.build().into();
        let dialect = Dialect { grammar: server.grammar, max_tokens: true, temperature: true, thinks: false }.into();
        Ok(Self { server, endpoint, agent, dialect })
    }

    pub fn name(&self) -> &str {
        Some(self.server.model.trim()).filter(|name| !name.is_empty()).unwrap_or("an unnamed model")
    }

    /// Says in words whether the server answers, and whether it honours a grammar.
    pub fn test(&self, control: &Control) -> Result<String, Interrupt> {
        let (began, word) = (Instant::now(), "tinkering");
        let messages = vec![Message { role: "user", content: "Say hello, in one word.".into() }];
        let prompt = Prompt { messages, grammar: Some(format!("root ::= \"{word}\"")), temperature: 0.0 };
        let grammar = match self.complete(&prompt, control)? {
            _ if !self.server.grammar => "",
            Reply::Whole(text) if text.trim() == word => " The server honours grammars.",
            _ => " The server does not use grammars, so more replies will need a second try.",
        };
        Ok(format!("It answered in {:.1} s.{grammar}", began.elapsed().as_secs_f64()))
    }

    /// Waits out a busy server, and drops the settings that it refuses.
    pub fn complete(&self, prompt: &Prompt, control: &Control) -> Result<Reply, Interrupt> {
        let mut pauses = BACK_OFF_SECS.into_iter();
        loop {
            let dialect = *self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
            let response = self.post(self.body(prompt, dialect), control)?;
            match response.meaning(prompt.messages.iter().map(|message| message.content.len()).sum()) {
                Meaning::Reply(reply) => return Ok(reply),
                Meaning::CutWhileThinking(text) if dialect.thinks || !dialect.max_tokens => {
                    return Ok(Reply::CutShort(text));
                }
                Meaning::CutWhileThinking(_) => {
                    *self.dialect.lock().unwrap_or_else(PoisonError::into_inner) = Dialect { thinks: true, ..dialect };
                }
                Meaning::Busy(asked, problem) => {
                    let pause =
                        pauses.next().map(|pause| asked.unwrap_or(pause)).filter(|pause| *pause <= MAX_WAIT_SECS);
                    let until = Instant::now() + Duration::from_secs_f64(pause.ok_or(problem)?);
                    while let Some(left) = until.checked_duration_since(Instant::now()) {
                        control.proceed()?;
                        std::thread::sleep(left.min(GLANCE));
                    }
                }
                Meaning::BadRequest(problem) => {
                    let names = |setting| problem.message.contains(setting);
                    let (max_tokens, temperature) = (names("max_tokens"), names("temperature"));
                    // A grammar is no part of the standard, so it is the first suspect when nothing is named.
                    let plainer = Dialect {
                        max_tokens: dialect.max_tokens && !max_tokens,
                        temperature: dialect.temperature && !temperature,
                        grammar: dialect.grammar && (max_tokens || temperature) && !names("grammar"),
                        ..dialect
                    };
                    if plainer == dialect {
                        return Err(problem.into());
                    }
                    *self.dialect.lock().unwrap_or_else(PoisonError::into_inner) = plainer;
                }
                Meaning::Failure(problem) => return Err(problem.into()),
            }
        }
    }

    fn body(&self, prompt: &Prompt, dialect: Dialect) -> String {
        let mut body = json!({ "messages": prompt.messages, "stream": false });
        let cap_name = if dialect.max_tokens { "max_tokens" } else { "max_completion_tokens" };
        body[cap_name] = if dialect.max_tokens && !dialect.thinks { MAX_TOKENS } else { MAX_REASONING_TOKENS }.into();
        if !self.server.model.trim().is_empty() {
            body["model"] = self.server.model.trim().into();
        }
        if dialect.temperature {
            body["temperature"] = prompt.temperature.into();
        }
        if let Some(grammar) = prompt.grammar.as_ref().filter(|_| dialect.grammar) {
            body["grammar"] = grammar.as_str().into();
        }
        body.to_string()
    }

    /// A cancelled request is left to a thread of its own, which ends with the reply or the time-out.
    fn post(&self, body: String, control: &Control) -> Result<Response, Interrupt> {
        control.proceed()?;
        let (key, (sender, result)) = (self.server.key.trim(), channel());
        let mut request = self.agent.post(&self.endpoint).content_type("application/json");
        if !key.is_empty() {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        std::thread::spawn(move || {
            let _ = sender.send(request.send(body).and_then(|mut response| {
                let retry_after =
                    response.headers().get("retry-after").and_then(|text| text.to_str().ok()?.parse().ok());
                let body = response.body_mut().with_config().limit(MAX_BODY_BYTES).lossy_utf8(true).read_to_string()?;
                Ok(Response { status: response.status().as_u16(), retry_after, body })
            }));
        });
        loop {
            match result.recv_timeout(GLANCE) {
                Ok(response) => return Ok(response.map_err(|error| self.explain(&error))?.without(key)),
                Err(RecvTimeoutError::Timeout) => control.proceed()?,
                Err(RecvTimeoutError::Disconnected) => return Err(Problem::new("the request crashed").into()),
            }
        }
    }

    fn explain(&self, error: &ureq::Error) -> Problem {
        let host = self.endpoint.authority().map_or("", |host| host.as_str());
        match error {
            ureq::Error::Timeout(_) => Problem::new(format!("the model server at {host} did not answer in time"))
                .help("try a smaller model, or allow longer under Model or with TINKER_LLM_TIMEOUT"),
            ureq::Error::Http(_) => Problem::new("the key has a character that cannot be sent").help("paste it again"),
            error => Problem::new(format!("could not talk to the model server at {host}: {error}"))
                .help("check that it is running, and its address"),
        }
    }
}
