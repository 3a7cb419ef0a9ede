//! `tinker solve`

use clap::Args;
use serde_json::json;
use tinker_engine::playtest::{Answer, Control};
use tinker_engine::{Problem, Result};

use super::output::Output;
use super::{ProjectArg, Threads};

#[derive(Args)]
pub(super) struct Solve {
    #[command(flatten)]
    project: ProjectArg,
    /// A level file, or the name of one in the project. FILE#2 is the second level in a file
    #[arg(long, value_name = "FILE")]
    level: String,
    #[command(flatten)]
    threads: Threads,
}

impl Solve {
    pub fn execute(self) -> Result<Output> {
        let project = self.project.load()?;
        let source = project.puzzle().ok_or_else(|| Problem::new(format!("{} is not a puzzle", project.name)))?;
        let level = project.level_at(&self.level)?.level;
        let solution = source.solve(&level, &Control::default())?;
        let moves = solution.answer.steps();
        let text = match &solution.answer {
            Answer::Solved(moves) => {
                let listed = Vec::from_iter(moves.iter().copied().map(String::from)).join(", ");
                format!(
                    "The shortest solution has {}, found among {} states.\n{listed}",
                    solution.describe(),
                    solution.states
                )
            }
            Answer::Unsolvable => {
                let stray_piece = project.level_format()?.legend().describe_stray_piece(&level);
                let note = stray_piece.map(|text| format!("\nnote: {text}")).unwrap_or_default();
                format!("Unsolvable: none of its {} states leads to a win.{note}", solution.states)
            }
            Answer::GaveUp => String::new(),
        };
        let metrics: serde_json::Map<_, _> =
            solution.metrics.iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
        let mut output = Output::done(
            text,
            json!({ "answer": solution.answer.key(), "length": solution.length(), "moves": moves.unwrap_or_default(), "states": solution.states, "bytes": solution.bytes, "metrics": metrics }),
        );
        output.problems.extend((solution.answer == Answer::GaveUp).then(|| source.gave_up()));
        Ok(output)
    }
}
