//! `tinker export`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use tinker_engine::export::{self, Format};
use tinker_engine::playtest::Pool;
use tinker_engine::{Problem, Result};

use super::output::Output;
use super::{CandidateArg, Overwrite, is_standard_stream};

#[derive(Args)]
pub(super) struct Export {
    #[command(flatten)]
    candidate: CandidateArg,
    /// rhai, lua, gdscript or csharp for a mechanic; level, tiled, json or png for a level; gif or html [default: by the file's extension, or else the game's own]
    #[arg(long = "as", value_name = "FORMAT")]
    format: Option<Format>,
    /// The file to write, or - to print code [default: in the project's mechanics, levels or exports folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Export {
    pub fn execute(self) -> Result<Output> {
        let (project, store, name, candidate) = self.candidate.load()?;
        let opinions = store.opinions(&name);
        // Where the experiment has left the manifest, the first of the same kind stands in.
        let is_mechanic = candidate.mechanic(&project.scope).is_ok();
        let substitute = project.experiments.values().find(|other| other.seeks_mechanics() == is_mechanic);
        let experiment = project.experiment(&name).or_else(|problem| substitute.ok_or(problem))?;
        // A level that came in a CSV file has its text, and no evidence.
        let is_bare_level = candidate.content.is_none() && !experiment.seeks_mechanics();
        let usual = if is_bare_level { Format::Level } else { Format::usual(&project, &candidate) };
        let implied = || self.out.as_ref()?.extension()?.to_str()?.parse().ok();
        let format = self.format.or_else(implied).unwrap_or(usual);
        let (bytes, candidate) = match is_bare_level {
            true => (export::render_level(&project, &candidate.code, format)?, candidate),
            false => {
                let pool = Arc::new(Pool::new(project.game(), None)?);
                let export = export::Export::new(&project, experiment, pool, &candidate, opinions.of(&candidate.id))?;
                (export.render(format)?, export.candidate)
            }
        };
        let code = format.is_code().then(|| String::from_utf8_lossy(&bytes).into_owned());
        let (text, path) =
            match self.out.unwrap_or_else(|| project.folder.join(format.default_path(&project, &candidate))) {
                dash if is_standard_stream(&dash) => {
                    (code.clone().ok_or_else(|| Problem::new("only code can be printed").help("name a file"))?, None)
                }
                path => {
                    self.overwrite.write(&path, &bytes)?;
                    (format!("Wrote {}.", path.display()), Some(path))
                }
            };
        let (score, seeds) = (candidate.score, &candidate.seeds);
        Ok(Output::done(
            text,
            json!({ "id": candidate.id, "format": format.name(), "path": path, "code": code, "score": score, "seeds": seeds }),
        ))
    }
}
