//! A mechanic named on the command line: a path, the name of a project's file, or a stored candidate's id.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tinker_engine::files::{FEEDBACK_DIRECTORY, STORE_FOLDER, read_text};
use tinker_engine::mechanic::Mechanic;
use tinker_engine::project::{MECHANICS, Project};
use tinker_engine::record::{Candidate, Origin};
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

fn find_file(path: &Path, project: &Project) -> Option<PathBuf> {
    let inside = project.folder.join(MECHANICS).join(path);
    let paths = [path.to_owned(), project.folder.join(path), inside.with_added_extension("rhai"), inside];
    paths.into_iter().find(|path| path.is_file())
}

/// The mechanic file `name` as a candidate with no evidence, in each experiment on mechanics. `None` if there is no such file.
pub(super) fn find_file_candidates(name: &str, project: &Project) -> Result<Option<Vec<(String, Candidate)>>> {
    let Some(path) = find_file(Path::new(name), project) else { return Ok(None) };
    let mechanic = Mechanic::read(name, &read_text(&path)?, &project.scope)?;
    let candidate = Candidate {
        origin: Origin::File(path.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
        ..Candidate::create_unmeasured(mechanic.to_string(), mechanic.describe(&project.scope))
    };
    let experiments = project.experiments.values().filter(|experiment| experiment.seeks_mechanics());
    Ok(Some(experiments.map(|experiment| (experiment.name.clone(), candidate.clone())).collect()))
}

/// The outer error is a file that cannot be read. The inner one is a mechanic that is refused.
pub(super) fn read_mechanic(path: &Path, project: &Project) -> Result<Result<Arc<Mechanic>>> {
    let name = path.to_string_lossy();
    let is_id = name.strip_prefix(['m', 'M']).is_some_and(|rest| rest.chars().all(|digit| digit.is_ascii_hexdigit()));
    let text = match find_file(path, project) {
        Some(file) => read_text(&file)?,
        None if is_id && [STORE_FOLDER, FEEDBACK_DIRECTORY].iter().any(|name| project.folder.join(name).is_dir()) => {
            let (_, found) = Store::open(&project.folder)?.find(&name)?.remove(0);
            found.content.is_none().then_some(found.code).ok_or_else(|| Problem::new(format!("`{name}` is a level")))?
        }
        None => {
            let names = project.mechanics.iter().map(|file| &file.name);
            return Err(Problem::unknown("mechanic file or stored mechanic", &name, names));
        }
    };
    Ok(Mechanic::read(&name, &text, &project.scope).map(Arc::new))
}
