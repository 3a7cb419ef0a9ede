//! A run of the `edits` proposer: one sweep, or several that each start from the best of the last.

use super::appraise::{Appraisal, Appraiser};
use super::scribe::Scribe;
use crate::Problem;
use crate::game::grid::{Edit, Level};
use crate::playtest::{Answer, Control, Interrupt, Pool, PuzzleSource, moves_text};
use crate::project::{EditTask, Experiment, Project};
use crate::record::{Basis, Candidate, Content, EditedLevel, Point, Settings, Stage, Verdict};

pub(super) struct EditRun<'a> {
    pub project: &'a Project,
    pub experiment: &'a Experiment,
    pub task: &'a EditTask,
    pub settings: &'a Settings,
    pub pool: &'a Pool,
    pub control: &'a Control,
}

/// The level that a run began with, and the edits that have been made to it.
struct Trail<'a> {
    source: &'a PuzzleSource,
    basis: std::sync::Arc<Basis>,
    direction: crate::playtest::Direction,
    first: (String, Appraisal),
    /// As it began, and as it is.
    levels: [Level; 2],
    made: Vec<String>,
}

impl EditRun<'_> {
    pub fn run(&self, scribe: &mut Scribe) -> Result<(), Interrupt> {
        let source = self.project.puzzle().ok_or_else(|| Problem::new("only a puzzle has edits"))?;
        let text = self.settings.level.as_ref().unwrap_or(&self.task.level.text);
        let mut level = source.puzzle.read("level", text)?.remove(0);
        let allowed = self.settings.edits.as_ref().unwrap_or(&self.task.edits);
        let (mut trail, steps) = (None::<Trail>, self.settings.steps.max(1));
        for step in 0..steps {
            let appraiser =
                Appraiser::new(source, self.experiment, self.pool, &level, self.settings.complete, self.control)?;
            let trail = trail.get_or_insert_with(|| Trail {
                source,
                basis: Basis::of(self.experiment, &self.experiment.objective).into(),
                direction: self.experiment.objective.direction(),
                first: (source.puzzle.write(&level), appraiser.plain.clone()),
                levels: [level.clone(), level.clone()],
                made: vec![],
            });
            let (edits, mut found) = (appraiser.edits(allowed), vec![]);
            scribe.report.baseline = trail.first.1.score;
            scribe.report.budget = scribe.report.playouts + edits.len() as u64 * u64::from(steps - step);
            appraiser.sweep(&edits, &mut |at, appraisal| {
                scribe.report.playouts += 1;
                scribe.report.tried += 1;
                found.extend(appraisal.map(|appraisal| (at, appraisal)));
                if scribe.is_due() { scribe.keep(vec![]) } else { Ok(()) }
            })?;
            found.sort_by(|(at, a), (other_at, b)| b.merit.total_cmp(&a.merit).then(at.cmp(other_at)));
            let described = |answer: Answer<_>| {
                let alike = found.iter().filter(move |(_, appraisal)| appraisal.solution.answer == answer);
                alike.map(|(at, _)| edits[*at].describe(&level, source.puzzle.legend()))
            };
            scribe.report.undecided.extend(described(Answer::GaveUp));
            let gains = |appraisal: &Appraisal| appraisal.merit > appraiser.plain.merit;
            let best = found.first().filter(|(_, best)| gains(best));
            if best.is_some() || step == 0 {
                let is_listed =
                    |appraisal: &Appraisal| gains(appraisal) || self.settings.complete && appraisal.score.is_some();
                let listed = found.iter().filter(|(_, appraisal)| is_listed(appraisal));
                scribe.show(listed.map(|(at, appraisal)| trail.candidate(edits[*at], appraisal)).collect());
                scribe.report.unsolvable = described(Answer::Unsolvable).filter(|_| self.settings.complete).collect();
            }
            let Some((at, Appraisal { score: Some(score), .. })) = best else { break };
            let (plain, leader) = (trail.first.1.score.unwrap_or(0.0), scribe.report.ids().into_iter().next());
            scribe.report.history.push(Point {
                playouts: scribe.report.playouts,
                best: *score,
                leader,
                median: plain,
                plain,
            });
            trail.made.push(edits[*at].describe(&level, source.puzzle.legend()));
            level = level.with(edits[*at]);
            trail.levels[1] = level.clone();
        }
        scribe.report.stage = Stage::Done;
        Ok(())
    }
}

impl Trail<'_> {
    fn candidate(&self, edit: Edit, appraisal: &Appraisal) -> Candidate {
        let (puzzle, (before, plain)) = (&self.source.puzzle, &self.first);
        let moves = appraisal.solution.answer.steps().unwrap_or_default().to_vec();
        let edits = [&self.made[..], &[edit.describe(&self.levels[1], puzzle.legend())]].concat();
        let from = plain.solution.length().map_or("unsolvable".into(), |length| length.to_string());
        let earlier = if self.made.is_empty() { String::new() } else { format!(", as edit {}", edits.len()) };
        let summary = format!("{}{earlier}: {from} to {}.", edits[edits.len() - 1], moves_text(moves.len()));
        let gain = appraisal.score.zip(plain.score).map(|(score, plain)| self.direction.gain(score, plain));
        let verdict = Verdict::exact(gain, appraisal.allowed);
        let means = |appraisal: &Appraisal| appraisal.solution.metrics.iter().map(|(_, value)| value).collect();
        let after = self.levels[1].with(edit);
        let content = EditedLevel {
            cells: after.cells().filter(|cell| after[*cell] != self.levels[0][*cell]).collect(),
            length: moves.len(),
            x: edit.cell.x,
            y: edit.cell.y,
            tile: puzzle.legend().tile(edit.tile).name.to_string(),
            from: edit.from,
            edits: edits.clone(),
            moves,
            before: before.clone(),
            moves_before: plain.solution.answer.steps().map(<[_]>::to_vec),
        };
        Candidate {
            statements: edits.len(),
            size: edits.len(),
            touches: edits,
            score: appraisal.score,
            targets: appraisal.targets.clone(),
            gain,
            basis: self.basis.clone(),
            means: means(appraisal),
            plain_means: means(plain),
            ..Candidate::of_level(puzzle.write(&after), summary, verdict, Content::Edit(content))
        }
    }
}
