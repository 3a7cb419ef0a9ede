//! A model server on the loopback address, which answers from a script.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tinker_engine::model::{Model, Server};

#[derive(Clone, Default)]
pub struct Canned {
    pub status: u16,
    pub header: Option<String>,
    pub body: String,
    pub delay: Duration,
}

impl Canned {
    pub fn raw(status: u16, body: impl ToString) -> Self {
        Self { status, body: body.to_string(), ..Self::default() }
    }

    pub fn finished(text: &str, reason: &str) -> Self {
        Self::raw(
            200,
            json!({ "choices": [{ "message": { "role": "assistant", "content": text }, "finish_reason": reason }] }),
        )
    }

    pub fn says(text: &str) -> Self {
        Self::finished(text, "stop")
    }

    /// In a fence, under a description.
    pub fn code(code: &str) -> Self {
        Self::says(&format!("```rhai\n// As you wish.\n{code}\n```"))
    }
}

/// What the server was sent.
#[derive(Clone)]
pub struct Heard {
    pub path: String,
    pub authorization: Option<String>,
    pub body: Value,
}

impl Heard {
    pub fn text(&self) -> String {
        self.body["messages"].as_array().unwrap().iter().map(|message| message["content"].as_str().unwrap()).collect()
    }
}

/// The last answer of the script is given from then on.
pub struct Mock {
    server: Arc<tiny_http::Server>,
    script: Arc<Mutex<VecDeque<Canned>>>,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl Mock {
    pub fn new(script: impl IntoIterator<Item = Canned>) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let mock = Self { server: server.clone(), script: Arc::default(), heard: Arc::default() };
        mock.will_say(script);
        let (script, heard) = (mock.script.clone(), mock.heard.clone());
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let key = request.headers().iter().find(|header| header.field.equiv("Authorization"));
                let (path, authorization) = (request.url().to_owned(), key.map(|header| header.value.to_string()));
                let body = serde_json::from_reader(request.as_reader()).unwrap();
                heard.lock().unwrap().push(Heard { path, authorization, body });
                let script = &mut *script.lock().unwrap();
                let next = if script.len() > 1 { script.pop_front().unwrap() } else { script[0].clone() };
                std::thread::spawn(move || {
                    std::thread::sleep(next.delay);
                    let mut response = tiny_http::Response::from_string(next.body).with_status_code(next.status);
                    next.header
                        .iter()
                        .for_each(|header| response.add_header(header.parse::<tiny_http::Header>().unwrap()));
                    // The client may have given up.
                    let _ = request.respond(response);
                });
            }
        });
        mock
    }

    /// Also forgets what was heard.
    pub fn will_say(&self, script: impl IntoIterator<Item = Canned>) {
        *self.script.lock().unwrap() = script.into_iter().collect();
        self.heard.lock().unwrap().clear();
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    pub fn settings(&self) -> Server {
        Server { url: self.url(), model: "mock".into(), ..Server::default() }
    }

    pub fn model(&self) -> Model {
        Model::new(self.settings()).unwrap()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
