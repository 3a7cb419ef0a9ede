//! `tinker attach`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tinker_engine::external::discovery::{DiscoveryHints, DiscoveryProgress, StageReport};
use tinker_engine::external::unpack_love_archive;
use tinker_engine::files::Existing;
use tinker_engine::playtest::Control;
use tinker_engine::project::{Attachment, MANIFEST};
use tinker_engine::{Problem, Result};

use super::output::{Output, create_percent_bar, table};
use super::{ask_for_trust, shell_word};
use crate::library::Library;

#[derive(Args)]
pub(super) struct Attach {
    /// The folder with the game's main.lua or project.godot, or a .love file
    game_dir: PathBuf,
    /// Open the game, and learn from your own play until you close it
    #[arg(long)]
    demonstrate: bool,
    /// Code in the game's language that gets past its menu [default: found by trying]
    #[arg(long, value_name = "CODE")]
    start: Option<String>,
    /// In Godot, the scene to play, such as res://Level.tscn [default: found by trying]
    #[arg(long, value_name = "FILE")]
    scene: Option<String>,
    /// An expression that is true once the game is lost [default: found by playing]
    #[arg(long, value_name = "CODE")]
    lost: Option<String>,
    /// Attach again, and keep the old manifest as a backup
    #[arg(long)]
    force: bool,
    #[arg(from_global)]
    trust: bool,
}

impl Attach {
    pub fn execute(self) -> Result<Output> {
        let directory = unpack_love_archive(&self.game_dir)?;
        let existing = if self.force { Existing::Replace } else { Existing::Keep };
        let (library, program) = (Library::of_user()?, Attachment::detect_program(&directory, existing)?.describe());
        ask_for_trust(&library, &directory, &program, self.trust)?;
        if !library.trusts(&directory, &program) {
            let problem = Problem::new(format!("attaching runs {program}, which you have not trusted"));
            return Err(problem.help("it can do anything that you can. To allow it, add `--trust`"));
        }
        let mut hints =
            DiscoveryHints { scene: self.scene, start: self.start, lost: self.lost, ..DiscoveryHints::default() };
        if self.demonstrate {
            super::output::print_diagnostic(
                "Go through the menus, play for about a minute, and then close the game's window.",
            );
            hints.demonstration = Some(Attachment::record_demonstration(&directory, &|| true)?);
        }
        let bar = create_percent_bar();
        let show_progress = |progress: DiscoveryProgress| {
            bar.set_position((progress.fraction * 100.0) as u64);
            bar.set_message(progress.stage.get_activity());
        };
        let attachment = Attachment::discover(&directory, &hints, &Control::default(), &show_progress)?;
        let project = attachment.save(existing)?;
        bar.finish_and_clear();

        let stages = &attachment.found.stages;
        let create_row = |report: &StageReport| {
            [report.stage.get_label(), report.status.get_label(), &report.summary].map(String::from)
        };
        let create_warning = |report: &StageReport| {
            Some(
                Problem::new(format!("{}: {}", report.stage.get_label().to_lowercase(), report.summary))
                    .help(report.next_step?),
            )
        };
        let warnings: Vec<Problem> = stages.iter().filter_map(create_warning).chain(project.noise()).collect();
        let mut lines = vec![table(["Stage", "Result", "What Tinker found"], &[], stages.iter().map(create_row))];
        lines.extend(
            stages.iter().filter_map(|report| Some(format!("{}: {}.", report.stage.get_label(), report.next_step?))),
        );
        lines.extend(project.noise().map(|warning| format!("warning: {warning}")));
        let (shown, experiment) = (shell_word(&directory.to_string_lossy()), &project.experiments[0]);
        lines.push(format!(
            "Wrote {}, whose first experiment is to {}. What was left out is there as comments. Next:\n  \
             tinker {shown}    opens it in the window\n  tinker run {shown} {}    searches from here",
            directory.join(MANIFEST).display(),
            experiment.objective.describe(),
            experiment.name
        ));
        if !self.demonstrate
            && stages.iter().any(|report| report.next_step.is_some_and(|step| step.starts_with("play it")))
        {
            lines.push(format!("  tinker attach {shown} --force --demonstrate    lets you play it once for Tinker"));
        }
        let json = json!({
            "manifest": project.folder.join(MANIFEST),
            "experiments": project.experiments.keys().collect::<Vec<_>>(),
            "repeats": !project.reflection.is_noisy,
            "warnings": warnings,
            "stages": stages,
            "found": attachment,
        });
        Ok(Output::done(lines.join("\n"), json))
    }
}
