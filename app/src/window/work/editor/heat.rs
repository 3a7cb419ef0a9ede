//! The level's solution and the effect of every edit, worked out in the background as the designer draws.

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::{Align2, Color32, Context, Rect, Ui, vec2};
use tinker_engine::game::grid::{Cell, Edit, Level, Tile};
use tinker_engine::mechanic::figure;
use tinker_engine::playtest::{Answer, Interrupt, Pool};
use tinker_engine::propose::Edits;
use tinker_engine::record::signed;
use tinker_engine::run::{Appraisal, Appraiser};
use tinker_engine::{Problem, Result};

use super::Sheet;
use crate::window::task::{Post, Task};
use crate::window::work::Study;
use crate::window::{theme, widgets};

enum News {
    /// With how many edits will follow.
    Plain(Result<Appraisal>, usize),
    Effect(Edit, Appraisal),
}

/// What the designer has chosen about the sweep.
#[derive(Clone)]
pub struct Sweep {
    /// The experiment's own, and as the designer has ticked them. Locks are in the sheet.
    pub edits: [Edits; 2],
    pub steps: u32,
}

impl Sweep {
    pub fn allowed(&self, sheet: &Sheet) -> Edits {
        Edits { locked: sheet.locked.clone(), ..self.edits[1].clone() }
    }
}

#[derive(Default)]
pub struct Heat {
    asked: Option<(Study, Level, Edits)>,
    work: Task<News>,
    /// Its own, so that replays never queue behind a sweep.
    pool: Option<Arc<Pool>>,
    /// Or why the level cannot be solved or played.
    pub plain: Option<Result<Appraisal>>,
    effects: HashMap<Cell, Vec<(Edit, Appraisal)>>,
    /// The edits that are settled, and all of them.
    progress: [usize; 2],
}

impl Heat {
    /// Work on any other level is dropped at once.
    pub fn follow(&mut self, ctx: &Context, study: &Study, level: &Level, edits: Edits) {
        if self.asked.as_ref().is_none_or(|asked| (&asked.0, &asked.1, &asked.2) != (study, level, &edits)) {
            let pool = self.pool.take().filter(|_| self.asked.as_ref().is_some_and(|asked| asked.0 == *study));
            *self = Self { asked: Some((study.clone(), level.clone(), edits.clone())), ..Self::default() };
            match pool.map_or_else(|| Pool::new(study.project.game(), None).map(Arc::new), Ok) {
                Ok(pool) => {
                    let (study, level, pool) = (study.clone(), level.clone(), self.pool.insert(pool).clone());
                    self.work = Task::start(ctx, move |post| {
                        if let Err(Interrupt::Failed(problem)) = appraise(&study, &pool, &level, &edits, post) {
                            post.send(News::Plain(Err(problem), 0));
                        }
                    });
                }
                Err(problem) => self.plain = Some(Err(problem)),
            }
        }
        while let Some(news) = self.work.take() {
            match news {
                News::Plain(plain, count) => (self.plain, self.progress) = (Some(plain), [0, count]),
                News::Effect(edit, appraisal) => {
                    let effects = self.effects.entry(edit.cell).or_default();
                    effects.push((edit, appraisal));
                    effects.sort_by_key(|(edit, _)| (edit.tile, edit.from));
                    self.progress[0] += 1;
                }
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.work.is_busy()
    }

    pub fn title(&self, ui: &Ui) -> (String, Color32) {
        let palette = theme::of(ui);
        match self.plain.as_ref().map(|plain| plain.as_ref().map(|plain| &plain.solution)) {
            None => ("Solving…".into(), palette.weak),
            Some(Err(_)) => ("No answer".into(), palette.warning),
            Some(Ok(found)) if found.answer == Answer::Unsolvable => ("Unsolvable".into(), palette.bad),
            Some(Ok(found)) => (widgets::sentence(&found.describe()), palette.text),
        }
    }

    /// What is still under way.
    pub fn activity(&self) -> Option<String> {
        let [done, all] = self.progress;
        (all > 0 && self.is_busy()).then(|| format!("{done} of {all} edits"))
    }

    pub fn at(&self, cell: Cell) -> &[(Edit, Appraisal)] {
        self.effects.get(&cell).map_or(&[], Vec::as_slice)
    }

    fn gains(&self, appraisal: &Appraisal) -> bool {
        self.plain.iter().flatten().any(|plain| appraisal.merit > plain.merit)
    }

    /// The edit that a cell shows, of those with `tile` if one is given: the best if it gains, and else one that matters.
    pub fn shown(&self, cell: Cell, tile: Option<Tile>) -> Option<&(Edit, Appraisal)> {
        let plain = self.plain.as_ref()?.as_ref().ok()?;
        let matters = |appraisal: &Appraisal| {
            (appraisal.score, appraisal.allowed) != (plain.score, plain.allowed)
                || appraisal.solution.answer == Answer::GaveUp
        };
        let effects =
            self.at(cell).iter().filter(|(edit, effect)| tile.is_none_or(|tile| edit.tile == tile) && matters(effect));
        effects.min_by(|a, b| b.1.merit.total_cmp(&a.1.merit))
    }

    /// Once every edit is settled. Of equals it is the one that a run lists first.
    pub fn best(&self) -> Option<Edit> {
        let gaining = self.effects.values().flatten().filter(|(_, effect)| !self.is_busy() && self.gains(effect));
        let order = |edit: &Edit| (edit.cell.x, edit.cell.y, edit.tile);
        gaining
            .min_by(|a, b| b.1.merit.total_cmp(&a.1.merit).then(order(&a.0).cmp(&order(&b.0))))
            .map(|(edit, _)| *edit)
    }

    /// A badge on each cell whose edit matters, and that `place` has room for.
    pub fn paint(&self, ui: &Ui, tile: Option<Tile>, place: impl Fn(Cell) -> Option<Rect>) {
        let Some(Ok(plain)) = &self.plain else { return };
        let shown = Vec::from_iter(self.effects.keys().filter_map(|cell| self.shown(*cell, tile)));
        let widest =
            shown.iter().filter_map(|(_, effect)| effect.gain).fold(1e-9, |widest, gain| gain.abs().max(widest));
        for (edit, effect) in shown {
            let Some(cell) = place(edit.cell) else { continue };
            let strength = effect.gain.map_or(1.0, |gain| (gain.abs() / widest) as f32);
            let (text, fill) = match (effect.score, plain.score) {
                (None, _) if effect.solution.answer == Answer::GaveUp => ("?".to_owned(), theme::UNKNOWN),
                (None, _) => ("×".into(), theme::DEAD_END),
                (Some(score), plain) => {
                    let [faint, strong] = if self.gains(effect) { theme::GAIN } else { theme::LOSS };
                    (
                        plain.map_or_else(|| figure(score), |plain| signed(score - plain)),
                        faint.lerp_to_gamma(strong, strength),
                    )
                }
            };
            let size = if effect.score.is_some() { vec2(0.86, 0.56) } else { vec2(0.4, 0.4) } * cell.width();
            let badge = Rect::from_center_size(cell.center(), size);
            ui.painter().rect_filled(badge, size.y / 2.0, fill);
            if cell.width() >= 18.0 {
                let font = theme::bold((cell.width() * 0.38).clamp(8.0, 15.0).round());
                ui.painter().text(badge.center(), Align2::CENTER_CENTER, text, font, theme::ON_SCRIM);
            }
        }
    }
}

fn appraise(study: &Study, pool: &Pool, level: &Level, edits: &Edits, post: &Post<News>) -> Result<(), Interrupt> {
    let source = study.project.puzzle().ok_or_else(|| Problem::new("this game is not a puzzle"))?;
    source.puzzle.check(level)?;
    let appraiser = Appraiser::new(source, study.experiment(), pool, level, true, &post.control)?;
    let edits = appraiser.edits(edits);
    post.send(News::Plain(Ok(appraiser.plain.clone()), edits.len()));
    appraiser.sweep(&edits, &mut |at, effect| {
        effect.into_iter().for_each(|effect| post.send(News::Effect(edits[at], effect)));
        Ok(())
    })
}
