//! Moves an experiment's feedback and runs to its new name.

use std::collections::{BTreeMap, BTreeSet};

use super::Store;
use super::cache::query_all;
use super::candidates::read_questions;
use super::feedback_file::FeedbackFile;
use crate::Result;
use crate::project::Project;
use crate::record::Basis;

impl Store {
    /// Takes what is stored under a name that `project` no longer has to the experiment with the same objective and
    /// players, if there is one. Where the project is not writable, it stays under the old name.
    pub fn follow_renames(&self, project: &Project) -> Result<()> {
        let get_question = |experiment| Basis::of(experiment, &experiment.objective).describe_question();
        let questions: indexmap::IndexMap<String, String> =
            project.experiments.iter().map(|(name, experiment)| (name.clone(), get_question(experiment))).collect();
        self.lock_questions().clone_from(&questions);
        if self.get_write_problem().is_some() {
            return Ok(());
        }
        let mut used_names: BTreeSet<String> = self
            .read(|db| query_all(db, "SELECT DISTINCT experiment FROM lists", [], |row| row.get(0)))?
            .into_iter()
            .collect();
        let mut files_by_name = BTreeMap::<String, Vec<FeedbackFile>>::new();
        for file in self.feedback.list_files(None).files {
            used_names.insert(file.experiment.clone());
            files_by_name.entry(file.experiment.clone()).or_default().push(file);
        }
        for old_name in used_names.iter().filter(|name| !questions.contains_key(*name)) {
            let files = files_by_name.remove(old_name).unwrap_or_default();
            let mut old_questions = self.read(|db| read_questions(db, old_name))?;
            old_questions.extend(files.iter().map(|file| file.question.clone()));
            let matches = questions
                .iter()
                .filter(|(name, question)| old_questions.contains(question) || name.eq_ignore_ascii_case(old_name));
            if let Some((new_name, _)) = matches.min_by_key(|(name, _)| used_names.contains(*name)) {
                self.rename_experiment(old_name, new_name, &files)?;
            }
        }
        Ok(())
    }

    /// No file is deleted until all have their new copies.
    fn rename_experiment(&self, old_name: &str, new_name: &str, files: &[FeedbackFile]) -> Result<()> {
        let rename = |file: &FeedbackFile| {
            let mut renamed = file.clone();
            renamed.experiment = new_name.into();
            renamed
        };
        self.feedback.merge_files(&files.iter().map(rename).collect::<Vec<_>>())?;
        for id in files.iter().map(FeedbackFile::get_id) {
            if let Some(level) = self.feedback.read_level(old_name, &id) {
                self.feedback.save_level(new_name, &level)?;
                self.feedback.delete_level(old_name, &id)?;
            }
        }
        files.iter().try_for_each(|file| self.feedback.delete_file(file))?;
        self.write(|db| {
            let sql =
                "UPDATE runs SET experiment = ?2, report = json_set(report, '$.experiment', ?2) WHERE experiment = ?1";
            db.execute(sql, [old_name, new_name])?;
            for table in ["candidates", "lists"] {
                db.execute(
                    &format!("UPDATE OR IGNORE {table} SET experiment = ?2 WHERE experiment = ?1"),
                    [old_name, new_name],
                )?;
                db.execute(&format!("DELETE FROM {table} WHERE experiment = ?"), [old_name])?;
            }
            let sql = "UPDATE OR IGNORE drafts SET name = ?3 || ?2 WHERE name = ?3 || ?1";
            ["arena of ", "last play of "]
                .iter()
                .try_for_each(|prefix| db.execute(sql, [old_name, new_name, prefix]).map(drop))
        })
    }
}
