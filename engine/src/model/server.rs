//! Which server to ask. It is the user's choice, and never a project's.

use std::fmt;

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use crate::{KEY_VARIABLE, Problem, Result};

const URL_VARIABLE: &str = "TINKER_LLM_URL";

/// Where a model is, as the user set it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Server {
    /// The base, which ends in `/v1`.
    pub url: String,
    /// A server that holds one model needs no name.
    pub model: String,
    pub key: String,
    /// Whether to send a grammar. It helps a small model, and keeps a large one from using `let`.
    pub grammar: bool,
    /// How long to wait for one reply.
    pub timeout_secs: f64,
}

impl Default for Server {
    fn default() -> Self {
        Self { url: String::new(), model: String::new(), key: String::new(), grammar: true, timeout_secs: 180.0 }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("model", &self.model).finish_non_exhaustive()
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

impl Server {
    /// Whether the environment names a server, which then takes the place of the saved one.
    pub fn is_set_by_environment() -> bool {
        variable(URL_VARIABLE).is_some()
    }

    /// These settings under the environment's. A key goes only to the server that it was given with.
    pub fn with_environment(self) -> Result<Self> {
        let base = match variable(URL_VARIABLE) {
            Some(url) if url != self.url => Self { url, ..Self::default() },
            _ => self,
        };
        let not_seconds = |_| Problem::new("TINKER_LLM_TIMEOUT must be a number of seconds");
        let is_on = |text: String| !["off", "no", "false", "0"].contains(&&*text.to_lowercase());
        Ok(Self {
            model: variable("TINKER_LLM_MODEL").unwrap_or(base.model),
            key: variable(KEY_VARIABLE).filter(|_| Self::is_set_by_environment()).unwrap_or(base.key),
            grammar: variable("TINKER_LLM_GRAMMAR").map_or(base.grammar, is_on),
            timeout_secs: variable("TINKER_LLM_TIMEOUT")
                .map_or(Ok(base.timeout_secs), |text| text.parse())
                .map_err(not_seconds)?,
            url: base.url,
        })
    }

    /// The scheme, host and port that a key is bound to. `None` if the address is not valid.
    pub fn get_origin(&self) -> Option<String> {
        let endpoint = self.endpoint().ok()?;
        Some(format!("{}://{}", endpoint.scheme_str()?, endpoint.authority()?).to_lowercase())
    }

    /// Where requests go.
    pub(super) fn endpoint(&self) -> Result<Uri> {
        let base = self.url.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
        if base.is_empty() {
            return Err(Problem::new("no language model is connected").help(format!(
                "set {URL_VARIABLE} to an OpenAI-compatible server, such as http://localhost:11434/v1, or choose one \
                 under Model in the window"
            )));
        }
        let uri = format!("{base}/chat/completions").parse::<Uri>().ok();
        let is_plain =
            |uri: &Uri| uri.authority().is_some_and(|host| !host.as_str().contains('@')) && uri.query().is_none();
        uri.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")) && is_plain(uri)).ok_or_else(|| {
            Problem::new("the model server's address is not a plain http or https one")
                .help("write it like http://localhost:11434/v1, and give any key on its own")
        })
    }
}
