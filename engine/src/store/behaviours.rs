//! The answers to pairs and mixes, which are asked for once and then kept.

use super::Store;
use super::feedback_file::{Body, FeedbackFile};
use crate::Result;
use crate::mechanic::Mechanic;
use crate::project::{Experiment, Project, Task};
use crate::propose::prompts::{Behaviour, Wish};

impl Store {
    /// The experiment's own book, and then the kept answers, oldest first. One that the scope no longer allows is left out.
    pub fn behaviours(&self, project: &Project, experiment: &Experiment) -> Result<Vec<Behaviour>> {
        let kept = self.feedback.list_files(Some(&experiment.name)).files;
        let read = |file: FeedbackFile| {
            let Body::Behaviour(note) = file.body else { return None };
            Some(Behaviour { note, mechanic: Mechanic::read("a behaviour", &file.code, &project.scope).ok()?.into() })
        };
        let book = if let Task::Prompts(task) = &experiment.task { &task.book[..] } else { &[] };
        Ok(book.iter().cloned().chain(kept.into_iter().filter_map(read)).collect())
    }

    /// Returns it with a name that no other has. The answer to a request in words is not kept here, but as a candidate.
    pub(crate) fn keep_behaviour(
        &self,
        project: &Project,
        experiment: &Experiment,
        wish: &Wish,
        mut behaviour: Behaviour,
    ) -> Result<Behaviour> {
        if let Some(name) = behaviour.note.name.clone() {
            let others = self.behaviours(project, experiment)?;
            let mut names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
            behaviour.note.name =
                names.find(|name| others.iter().all(|other| !other.title().eq_ignore_ascii_case(name)));
        }
        let file = create_behaviour_file(experiment, &behaviour);
        match wish {
            Wish::Words(_) => {}
            _ if self.feedback.is_on_disk() => self.save_feedback(vec![file])?,
            _ => self.feedback.lock_transient().push(file),
        }
        Ok(behaviour)
    }

    pub(crate) fn forget_behaviour(&self, experiment: &Experiment, behaviour: &Behaviour) -> Result<()> {
        let file = create_behaviour_file(experiment, behaviour);
        self.feedback.lock_transient().retain(|kept| kept.get_path() != file.get_path());
        if self.feedback.is_on_disk() { self.feedback.delete_file(&file) } else { Ok(()) }
    }
}

fn create_behaviour_file(experiment: &Experiment, Behaviour { note, mechanic }: &Behaviour) -> FeedbackFile {
    FeedbackFile::new(&experiment.name, "", &mechanic.to_string(), Body::Behaviour(note.clone()))
}
