//! `tinker untrust`

use std::path::Path;

use clap::Args;
use serde_json::json;
use tinker_engine::Result;

use super::output::Output;
use crate::library::Library;

#[derive(Args)]
pub(super) struct Untrust {
    /// A project's folder, or the name of a bundled project [default: list the trusted projects]
    project: Option<String>,
}

impl Untrust {
    pub fn execute(self) -> Result<Output> {
        let library = Library::of_user()?;
        let text = match &self.project {
            Some(project) => {
                let directory = library.find(project).unwrap_or_else(|_| Path::new(project).into());
                let state = if library.revoke_trust(&directory)? { "is no longer" } else { "was not" };
                format!("{} {state} trusted.", directory.display())
            }
            None => match library.list_trusted_directories().join("\n") {
                list if list.is_empty() => "No project is trusted.".into(),
                list => format!("These are trusted. `tinker untrust PROJECT` revokes that.\n{list}"),
            },
        };
        Ok(Output::done(text, json!({ "trusted": library.list_trusted_directories() })))
    }
}
