//! A run of the `enemies` proposer: shape them, check each in the real game, and then audit it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use rand::SeedableRng;

use super::scribe::Scribe;
use crate::game::grid::{Level, LevelFormat};
use crate::game::{Body, Game, Random, derive_seed};
use crate::playtest::gate::{AUDIT_ATTEMPTS, Finding, Rivals, Ruling, Scrutiny, Side, Trialist};
use crate::playtest::pilot::{JITTER_TICKS, Observer};
use crate::playtest::{Answer, Control, Interrupt, Pool, Scorer, stats};
use crate::project::{EnemyTask, Experiment, Project};
use crate::propose::Method;
use crate::propose::enemies::{Cells, Chart, Charts, Descent, Shape, Slot, from_traces, most_varied};
use crate::record::{AuditTally, Basis, Candidate, Content, Enemy, Flag, Measures, Settings, Stage};
use crate::{Problem, Result};

const EPISODES: u32 = 500;
/// How many times gates that fail a check, or are too exacting, are replaced by others.
const REPLACEMENTS: usize = 6;

pub(super) struct EnemyRun<'a> {
    experiment: &'a Experiment,
    task: &'a EnemyTask,
    rivals: Rivals,
    format: Arc<dyn LevelFormat>,
    /// With no enemy in it.
    arena: Level,
    pool: &'a Pool,
    control: &'a Control,
    seed: u64,
    /// The learner's episodes, the plays that timed routes and the audits' attempts.
    playout_count: AtomicU64,
}

type Checked = (Descent, Finding);

/// How many ticks a player has spent in each of the enemy's cells, and in all.
struct Visits<'a>(&'a Slot, Vec<f32>, f32);

impl Observer for Visits<'_> {
    fn ticked(&mut self, body: Body) {
        let cells = self.0.under(body);
        self.2 += 1.0;
        self.1.iter_mut().enumerate().filter(|(at, _)| cells >> at & 1 == 1).for_each(|(_, count)| *count += 1.0);
    }
}

fn is_forgiving(finding: &Finding) -> bool {
    finding.timings[0].as_ref().is_some_and(|timing| timing.slack >= JITTER_TICKS)
}

impl<'a> EnemyRun<'a> {
    pub fn new(
        project: &Project,
        experiment: &'a Experiment,
        task: &'a EnemyTask,
        settings: &Settings,
        pool: &'a Pool,
        control: &'a Control,
    ) -> Result<Self> {
        let format = project.level_format()?;
        let level = format.read("level", settings.level.as_ref().unwrap_or(&task.level.text))?.remove(0);
        if !task.slot.fits(&level) || task.slot.cells().any(|cell| level.piece_at(cell).is_some()) {
            return Err(Problem::new(format!("this level has no room for an enemy at {}", task.slot.corner))
                .help("change `at` in tinker.toml"));
        }
        let rivals =
            Rivals { ability: settings.start.clone().unwrap_or(task.rivals.ability.clone()), ..task.rivals.clone() };
        Ok(Self {
            experiment,
            task,
            rivals,
            format,
            arena: task.slot.placed(Shape::default(), &level),
            pool,
            control,
            seed: settings.seed,
            playout_count: AtomicU64::new(0),
        })
    }

    fn trialist(&self, shape: Shape) -> Trialist<'_> {
        let level = self.format.write(&self.task.slot.placed(shape, &self.arena)).into();
        Trialist { protocol: &self.experiment.protocol, rivals: &self.rivals, level, control: self.control }
    }

    fn dice(&self, purpose: u64) -> Random {
        Random::seed_from_u64(derive_seed(self.seed, purpose))
    }

    fn charts(&self) -> Result<Charts, Interrupt> {
        let chart = |game: &mut dyn Game, side: &Side| {
            let mut chart = Chart::new(self.task.slot);
            let trialist = self.trialist(Shape::default());
            let answer = match side {
                Side::Able => trialist.explore_within_time(game, &mut chart),
                Side::Lesser => trialist.explore(game, *side, &mut chart),
            };
            match answer? {
                Answer::Solved(_) => Err(Problem::new("this arena can be won with no enemy in it")
                    .help("take out any exit or weak cell outside the enemy's frame, or check it whole with `tinker gate`")
                    .into()),
                Answer::GaveUp if self.rivals.is_basic(*side) => Err(Problem::new("the solver gave up on this arena")
                    .help("make it smaller, and use timers in place of `game.time`, `age` or a field that counts time")
                    .into()),
                _ => Ok(chart.finished()),
            }
        };
        let mut charts = self.pool.map(&[Side::Able, Side::Lesser], chart)?;
        Ok(Charts([charts.remove(0), charts.remove(0)]))
    }

    /// How many of the enemy's cells the able player alone can get to.
    pub fn promise(&self) -> Result<u32, Interrupt> {
        let [able, lesser] = self.charts()?.touched(Shape::default());
        Ok((able & !lesser).count_ones())
    }

    pub(super) fn run(&self, method: Method, scribe: &mut Scribe) -> Result<(), Interrupt> {
        let (began, slot, count, random) = (Instant::now(), &self.task.slot, self.task.count, &mut self.dice(0));
        let (origins, charts) = (Vec::from_iter((0..count).map(|_| slot.random_shape(random))), self.charts()?);
        let mut pool = match method {
            Method::Genetic | Method::GeneticGap => {
                charts.evolved(&origins, slot, method == Method::GeneticGap, random)
            }
            Method::Learned | Method::Neural => {
                from_traces(&origins, slot, method == Method::Neural, random, |shapes| self.traces(shapes))?
            }
            _ => {
                let gates = |_: &mut dyn Game, (at, origin): &(u64, Shape)| {
                    Ok(charts.gates_from(*origin, slot, &mut self.dice(*at)))
                };
                self.pool.map(&Vec::from_iter((1..).zip(origins)), gates)?.concat()
            }
        };
        scribe.report.tried = pool.len() as u64;
        let (mut kept, mut checked_secs, mut audit) = (Vec::<Checked>::new(), None, AuditTally::default());
        // A gate that the audit breaks is replaced too.
        for _ in 0..if method == Method::Reach { REPLACEMENTS } else { 1 } {
            match method {
                Method::Reach => self.fill(&mut kept, &mut pool)?,
                _ => kept = self.check(&pool)?,
            }
            checked_secs.get_or_insert(began.elapsed().as_secs_f64());
            let unaudited = Vec::from_iter(
                kept.iter()
                    .map(|(_, finding)| finding.scrutiny < Scrutiny::Audited && finding.ruling() == Ruling::Gate),
            );
            let (report, played) = (&mut scribe.report, self.playout_count.load(Ordering::Relaxed));
            let planned = unaudited.iter().filter(|is_due| **is_due).count() as u64 * u64::from(AUDIT_ATTEMPTS);
            (report.stage, report.playouts, report.budget) = (Stage::Confirming, played, played + planned);
            scribe.show(self.candidates(&kept)?);
            scribe.keep(vec![])?;
            kept = self.pool.map(&kept, |game, (descent, finding)| {
                let (trialist, mut finding) = (self.trialist(descent.shape), finding.clone());
                if finding.scrutiny < Scrutiny::Audited {
                    let count_before = finding.playout_count;
                    trialist.search_finely(game, &mut finding)?;
                    trialist.audit(game, &mut finding)?;
                    self.playout_count.fetch_add(finding.playout_count - count_before, Ordering::Relaxed);
                }
                Ok((*descent, finding))
            })?;
            for ((_, finding), _) in kept.iter().zip(unaudited).filter(|(_, was_unaudited)| *was_unaudited) {
                audit.checked += 1;
                audit.beaten += u64::from(finding.ruling() == Ruling::Open);
            }
            let before = kept.len();
            kept.retain(|(_, finding)| method != Method::Reach || finding.ruling() == Ruling::Gate);
            scribe.report.disallowed += (before - kept.len()) as u64;
            if kept.len() == before {
                break;
            }
        }
        let touchable = charts.touched(Shape::default());
        scribe.show(self.candidates(&kept)?);
        let report = &mut scribe.report;
        report.measures =
            Some(self.measures(&kept, touchable[0] | touchable[1], checked_secs.unwrap_or_default(), audit));
        report.reason = (report.confirmed() == 0).then(|| self.reason(touchable, report.disallowed));
        let played = self.playout_count.load(Ordering::Relaxed);
        (report.stage, report.playouts, report.budget) = (Stage::Done, played, played);
        Ok(())
    }

    fn traces(&self, shapes: &[Shape]) -> Result<Vec<[Vec<f32>; 2]>, Interrupt> {
        self.pool.map(shapes, |game, shape| {
            let (trialist, slot) = (self.trialist(*shape), &self.task.slot);
            let mut trace = |side: Side| -> Result<Vec<f32>, Interrupt> {
                let mut visits = Visits(slot, vec![0.0; slot.count()], 0.0);
                let mut pilot = trialist.pilot(game, side)?;
                pilot.learn(EPISODES, &mut visits, &mut self.dice(shape.weak ^ shape.lethal << 20))?;
                self.playout_count.fetch_add(pilot.flight_count, Ordering::Relaxed);
                Ok(visits.1.iter().map(|ticks| ticks / visits.2).collect())
            };
            Ok([trace(Side::Able)?, trace(Side::Lesser)?])
        })
    }

    fn check(&self, shapes: &[Descent]) -> Result<Vec<Checked>, Interrupt> {
        self.pool.map(shapes, |game, descent| {
            let trialist = self.trialist(descent.shape);
            let mut finding = trialist.glance(game)?;
            trialist.time(game, &mut finding)?;
            self.playout_count.fetch_add(finding.playout_count, Ordering::Relaxed);
            Ok((*descent, finding))
        })
    }

    /// Tops up with the most varied gates of the pool. One that needs exact timing is kept only for want of others.
    fn fill(&self, kept: &mut Vec<Checked>, pool: &mut Vec<Descent>) -> Result<(), Interrupt> {
        let mut exacting = vec![];
        for _ in 0..REPLACEMENTS {
            let chosen = Vec::from_iter(kept.iter().map(|(descent, _)| descent.shape));
            let picked = most_varied(pool, &chosen, self.task.count);
            for checked in self.check(&picked)?.into_iter().filter(|(_, finding)| finding.ruling() == Ruling::Gate) {
                if is_forgiving(&checked.1) { &mut *kept } else { &mut exacting }.push(checked);
            }
        }
        exacting.sort_by(|a, b| b.1.win_rate(Side::Able).total_cmp(&a.1.win_rate(Side::Able)));
        kept.extend(exacting.into_iter().take(self.task.count - kept.len()));
        Ok(())
    }

    fn measures(&self, kept: &[Checked], touchable: Cells, seconds: f64, audit: AuditTally) -> Measures {
        let (count, shapes) = (self.task.slot.count(), Vec::from_iter(kept.iter().map(|(descent, _)| descent.shape)));
        let mean = |measure: &dyn Fn(&Checked) -> f64| stats::mean(&Vec::from_iter(kept.iter().map(measure)));
        Measures {
            win_rate_with: mean(&|(_, finding)| finding.win_rate(Side::Able)),
            win_rate_without: mean(&|(_, finding)| finding.win_rate(Side::Lesser)),
            diversity: Slot::diversity(&shapes, Cells::MAX >> (Slot::MAX_CELLS - count)),
            touchable_diversity: Slot::diversity(&shapes, touchable),
            change: mean(&|(Descent { shape, origin }, _)| {
                f64::from(shape.differences(*origin).count_ones()) / count as f64
            }),
            seconds,
            audit: Some(audit),
        }
    }

    fn reason(&self, [able, lesser]: [Cells; 2], broken: u64) -> String {
        let other = self.task.lesser_name();
        match (able, able & !lesser) {
            (0, _) => "No gate can exist here: even with the ability, the player cannot get to any of the enemy's cells. Move the enemy closer, or allow more `seconds`.".into(),
            (_, 0) => format!("No gate was found: {other} gets to every cell that the ability does, and no shape that was tried shuts it out. Move the enemy farther away."),
            _ if broken > 0 => format!("No gate held: with exact timing, {other} beat each of the {broken} that were checked."),
            _ => "None of these shapes is a gate, though only the ability gets to some of the enemy's cells. Try another method, or another seed.".into(),
        }
    }

    /// Gates first, and then by the objective.
    fn candidates(&self, kept: &[Checked]) -> Result<Vec<Candidate>> {
        let scorer = Scorer::new(&self.experiment.objective, &self.experiment.protocol)?;
        let basis = Arc::new(Basis::of(self.experiment, &self.experiment.objective));
        let mut found = kept
            .iter()
            .map(|(descent, finding)| self.candidate(descent.shape, finding, &scorer, &basis))
            .collect::<Result<Vec<_>>>()?;
        found.sort_by(Candidate::rank);
        let mut seen = std::collections::HashSet::new();
        found.retain(|candidate| seen.insert(candidate.id.clone()));
        Ok(found)
    }

    fn candidate(&self, shape: Shape, finding: &Finding, scorer: &Scorer, basis: &Arc<Basis>) -> Result<Candidate> {
        let (slot, timing, ruling) = (&self.task.slot, finding.timings[0].as_ref(), finding.ruling());
        let enemy = Enemy {
            cells: slot.rows(shape),
            x: slot.corner.x,
            y: slot.corner.y,
            win_rate_with: finding.win_rate(Side::Able),
            win_rate_without: finding.win_rate(Side::Lesser),
            slack: timing.map(|timing| timing.slack),
            is_gate: ruling == Ruling::Gate,
            audited: finding.scrutiny == Scrutiny::Audited,
            route: finding.route(Side::Able).cloned(),
            exploit: finding.route(Side::Lesser).cloned(),
            route_seconds: finding.route_seconds,
            ability: self.rivals.ability.to_string(),
            lesser: self.rivals.lesser.to_string(),
        };
        let (ticks, acts) = timing.map_or((0, 0), |timing| (timing.ticks, timing.route.0.len() as u32));
        let [slack, ticks, acts, weak, lethal] =
            [enemy.slack.unwrap_or(0), ticks, acts, shape.weak.count_ones(), shape.lethal.count_ones()].map(f64::from);
        let means = vec![slack, enemy.win_rate_with, enemy.win_rate_without, ticks, acts, weak, lethal];
        let flags =
            [(ruling == Ruling::Open, Flag::Exploit), (enemy.is_gate && enemy.slack == Some(0), Flag::FramePerfect)];
        let summary = format!("{weak} weak and {lethal} lethal. {}", self.task.describe(finding));
        Candidate {
            touches: vec![enemy.cells.join("/")],
            size: shape.filled().count_ones() as usize,
            flags: flags.into_iter().filter(|(raised, _)| *raised).map(|(_, flag)| flag).collect(),
            ..Candidate::of_level(
                self.trialist(shape).level.to_string(),
                summary,
                enemy.verdict(true),
                Content::Enemy(enemy),
            )
        }
        .measured(means, scorer, basis)
    }
}
