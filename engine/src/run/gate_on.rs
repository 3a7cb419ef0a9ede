//! From a move that search found to an experiment on the enemies that need it.

use std::sync::Arc;

use super::enemies::EnemyRun;
use crate::files::{EXPORTED_MARK, Existing, write_whole};
use crate::mechanic::comment;
use crate::playtest::{Control, Pool};
use crate::project::edit::Edit;
use crate::project::{MECHANICS, Project, Task};
use crate::record::{Candidate, Settings};
use crate::{Problem, Result};

/// Saves a mechanic as a file, and adds an experiment that gates enemies on it, in the arena where it reaches most
/// that the basic player cannot. Returns the project as it then is, and the experiment's name.
pub fn gate_on(project: &Project, mechanic: &Candidate, pool: &Pool, control: &Control) -> Result<(Project, String)> {
    let ability = Arc::new(mechanic.mechanic(&project.scope)?);
    let (settings, mut best) = (Settings { start: Some(ability.clone()), ..Settings::default() }, None);
    for experiment in project.experiments.values() {
        if let Task::Enemies(task) = &experiment.task {
            if task.rivals.ability == ability {
                return Ok((project.clone(), experiment.name.clone()));
            }
            let promise = EnemyRun::new(project, experiment, task, &settings, pool, control)?.promise()?;
            best = best.filter(|(most, _)| *most >= promise).or(Some((promise, experiment.name.clone())));
        }
    }
    let (_, like) = best.ok_or_else(|| {
        Problem::new("this project has no arena").help("add an experiment with `propose = \"enemies\"`")
    })?;
    let known = project.mechanics.iter().find(|file| file.mechanic.as_ref() == Ok(&ability));
    let stem = known.map_or_else(|| format!("move-{}", mechanic.id), |file| file.name.clone());
    let file = project.folder.join(MECHANICS).join(format!("{stem}.rhai"));
    if known.is_none() {
        let text = format!("{}// {EXPORTED_MARK}.\n{}", comment("//", &mechanic.summary), mechanic.code);
        write_whole(&file, text.as_bytes(), Existing::Keep)?;
    }
    let mut names =
        (1..).map(|number| if number == 1 { format!("gate-{stem}") } else { format!("gate-{stem}-{number}") });
    let name = names.find(|name| project.experiment(name).is_err()).unwrap_or_default();
    let about = format!("Which enemies need this move? {}", mechanic.summary);
    let edited = project.edit(&Edit::AddGate { name: name.clone(), like, ability: stem, about });
    (edited.is_err() && known.is_none()).then(|| std::fs::remove_file(file));
    Ok((edited?, name))
}
