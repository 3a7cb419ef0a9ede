//! Ratings and marks.

use std::collections::{BTreeSet, HashMap};

use super::Store;
use super::feedback::Listing;
use super::feedback_file::{Body, FeedbackFile};
use crate::project::Project;
use crate::record::pairs::PairQuestion;
use crate::record::sheet::Sheet;
use crate::record::{Mark, Opinions, Rating, now};
use crate::{Problem, Result};

/// What became of the rows of an import.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Imported {
    pub saved: usize,
    /// Rows with no rater and no answers: mechanics that someone wants rated.
    pub to_rate: usize,
    pub unchanged: usize,
    /// Rows whose rating was changed here after the file was exported. The newer one stays.
    pub outdated: usize,
}

impl std::fmt::Display for Imported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Ratings imported: {}.", self.saved)?;
        let rest = [
            (self.to_rate, "Ideas to rate"),
            (self.unchanged, "Already here"),
            (self.outdated, "Left out, because the rating here is newer"),
        ];
        rest.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, what)| write!(f, " {what}: {count}."))
    }
}

impl Store {
    /// A file that does not parse is left out, and is among the result's `problems`.
    pub fn opinions(&self, experiment: &str) -> Opinions {
        let Listing { files, problems } = self.feedback.list_files(Some(experiment));
        let mut opinions = Opinions { problems, ..Opinions::default() };
        for file in files {
            let id = file.get_id();
            match file.body {
                Body::Rating(_) => opinions.ratings.entry(id).or_default().extend(file.to_rating()),
                Body::Mark { pinned, taste, name } => {
                    _ = opinions.marks.insert(id, Mark { code: file.code, pinned, taste, name })
                }
                Body::Edit { .. } => _ = opinions.edits.insert(id, file.to_candidate()),
                Body::Behaviour(_) => {}
            }
        }
        opinions
    }

    /// The experiments of `project`, and then any other name that has feedback.
    pub fn list_experiments(&self, project: &Project) -> indexmap::IndexSet<String> {
        let stored: BTreeSet<String> =
            self.feedback.list_files(None).files.into_iter().map(|file| file.experiment).collect();
        project.experiments.keys().cloned().chain(stored).collect()
    }

    /// Why each feedback file that does not parse does not.
    pub fn list_feedback_problems(&self) -> Vec<Problem> {
        self.feedback.list_files(None).problems
    }

    fn find_rating(&self, rating: &Rating) -> Result<Option<Rating>> {
        Ok(self.feedback.find_stored(&FeedbackFile::from_rating(rating))?.and_then(|file| file.to_rating()))
    }

    pub fn rate(&self, rating: &Rating) -> Result<()> {
        let (best, mut changed) = (PairQuestion::Best as usize, vec![]);
        // A rater has one best level.
        if rating.picks[best].is_some() {
            let stored = self.opinions(&rating.experiment).ratings.into_values().flatten();
            for mut old in
                stored.filter(|old| old.picks[best].is_some() && old.is_by(&rating.rater) && old.id != rating.id)
            {
                old.picks[best] = None;
                changed.push(old);
            }
        }
        changed.push(rating.clone());
        for rating in &mut changed {
            // An import tells versions apart by their times, so no two may share one.
            rating.changed = now().max(self.find_rating(rating)?.map_or(0, |old| old.changed + 1));
        }
        self.save_feedback(changed.iter().map(FeedbackFile::from_rating).collect())
    }

    pub fn mark(&self, experiment: &str, Mark { code, pinned, taste, name }: &Mark) -> Result<()> {
        let mut file =
            FeedbackFile::new(experiment, "", code, Body::Mark { pinned: *pinned, taste: *taste, name: name.clone() });
        if !pinned && name.is_none() && *taste == <_>::default() {
            return self.feedback.delete_file(&file);
        }
        file.summary = self.find_cached(experiment, &file.get_id())?.map(|found| found.summary).unwrap_or_default();
        self.save_feedback(vec![file])
    }

    /// Imports all of the rows, or none if one of them does not belong to this project.
    pub fn import(&self, project: &Project, mut sheet: Sheet) -> Result<Imported> {
        let (mut imported, mut files) = (Imported::default(), vec![]);
        let (experiments, mut ideas) = (self.list_experiments(project), HashMap::new());
        for (index, mut new) in (0..).zip(std::mem::take(&mut sheet.ratings)) {
            if !experiments.contains(&new.experiment) {
                new.experiment = project.experiment(&new.experiment)?.name.clone();
            }
            if new.code.is_empty() {
                if !ideas.contains_key(&new.id) {
                    let found = self
                        .find(&new.id)
                        .ok()
                        .and_then(|found| found.into_iter().find(|(_, known)| known.id == new.id));
                    let unknown = || Problem::new(format!("there is no candidate `{}` in this project", new.id));
                    let (_, known) = found.ok_or_else(|| unknown().help("keep the `code` column in the file"))?;
                    ideas.insert(new.id.clone(), Rating::blank("", &known, ""));
                }
                let Rating { authored, summary, code, .. } = ideas[&new.id].clone();
                new = Rating { authored, summary, code, ..new };
            }
            let (old, is_blank) = (self.find_rating(&new)?, new.is_blank());
            let new = old.iter().fold(new, |new, old| sheet.over(new, old));
            match old {
                Some(old) if old.has_same_verdict(&new) || is_blank => imported.unchanged += 1,
                Some(old) if (1..old.changed).contains(&new.changed) => imported.outdated += 1,
                old => {
                    *if is_blank { &mut imported.to_rate } else { &mut imported.saved } += 1;
                    // A row that was changed in a spreadsheet still has the time of its export.
                    let is_edited = old.is_some_and(|old| new.changed <= old.changed);
                    let changed = if is_edited { now().max(new.changed + 1) } else { new.changed };
                    let mut file = FeedbackFile::from_rating(&Rating { changed, ..new });
                    file.created += index;
                    files.push(file);
                }
            }
        }
        self.save_feedback(files).map(|()| imported)
    }
}
