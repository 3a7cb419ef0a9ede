//! Tries a behaviour where it can do no harm, beside the same game without it.

use std::sync::Arc;

use crate::Problem;
use crate::game::{Change, Input, Metrics, Steppable};
use crate::mechanic::{Mechanic, Stmt};
use crate::playtest::{Control, Interrupt, Take};
use crate::project::{Experiment, Project, Task};
use crate::propose::prompts::Asking;
use crate::record::{Candidate, Verdict};
use crate::run::Bench;
use crate::sims::script::Snapshot;

/// A behaviour on trial takes the place of the one in hand, or else stands beside the others.
pub(super) const IN_HAND: u32 = u32::MAX;
/// The two copies are compared once in this many ticks.
const STRIDE: u32 = 6;

pub(super) enum Finding {
    Effect,
    /// Nothing changed, but some of the code may not have had its turn.
    Unseen,
    NoEffect,
    Fault(Problem),
}

/// For a behaviour that changed nothing. `fired` says whether the game called a hook.
fn without_effect(mechanic: &Mechanic, fired: impl Fn(&str) -> bool) -> Finding {
    let waits = |stmt: &Stmt| matches!(stmt, Stmt::If { .. } | Stmt::ForEach { near: Some(_), .. });
    let has_run = mechanic.handlers.iter().all(|handler| fired(&Metrics::fired(&handler.hook)))
        && !mechanic.lines().iter().any(|line| waits(&line.stmt));
    if has_run || mechanic.touches().is_empty() { Finding::NoEffect } else { Finding::Unseen }
}

/// The experiment's first player takes the controls of two copies of live play.
pub(super) fn in_copy(
    project: &Project,
    experiment: &Experiment,
    present: &Snapshot,
    mechanic: &Arc<Mechanic>,
    control: &Control,
) -> Result<Finding, Interrupt> {
    let (Some(source), Task::Prompts(task)) = (project.script(), &experiment.task) else { return Ok(Finding::Unseen) };
    let (mut game, ticks) = (source.open_script()?, (task.trial_secs / project.reflection.step_secs).ceil() as u32);
    let mut play = |mechanic: Option<&Arc<Mechanic>>| {
        game.restore(present);
        let (before, mut digests) = (game.outcome(), vec![]);
        game.hand_over(&experiment.protocol.players[0].1)?;
        if mechanic.is_some() || experiment.prompting.asking == Asking::Mixes {
            game.change(&Change { id: IN_HAND, mechanic: mechanic.cloned().unwrap_or_default() });
        }
        for tick in 0..ticks {
            let goes_on = game.step(Input::default());
            if tick % STRIDE == 0 || !goes_on {
                digests.push(control.proceed().map(|()| game.digest())?);
            }
            if !goes_on {
                break;
            }
        }
        Ok::<_, Interrupt>((before, game.outcome(), digests))
    };
    let (before, after, digests) = play(Some(mechanic))?;
    let (_, plain, plain_digests) = play(None)?;
    // An older behaviour may be about to break a rule by itself. Live play will take that one back.
    let is_to_blame = |fault: &Problem| plain.fault.as_ref() != Some(fault) || after.ticks < plain.ticks;
    Ok(match after.fault.clone().filter(is_to_blame) {
        Some(fault) => Finding::Fault(fault),
        None if digests != plain_digests => Finding::Effect,
        None => without_effect(mechanic, |count| after.metrics.get(count) > before.metrics.get(count)),
    })
}

/// At design time the playouts that score a behaviour are its trial.
pub(super) fn in_playouts(bench: &Bench, scored: &Candidate, mechanic: &Arc<Mechanic>) -> Result<Finding, Interrupt> {
    if let Some(fault) = scored.problem.clone().filter(|_| scored.verdict == Verdict::Fault) {
        return Ok(Finding::Fault(fault));
    }
    // A new colour, say, changes no metric.
    let shows = || {
        let (seed, with) =
            (scored.seeds.first().copied().unwrap_or(0), Take { mechanic: mechanic.clone(), ..<_>::default() });
        let [plain, with] = [Take::default(), with].map(|take| bench.show(&take, seed, 0, STRIDE));
        let (plain, with) = (plain?.replay, with?.replay);
        Ok::<_, Interrupt>(plain.outcome.trace != with.outcome.trace || plain.divergence(&with).is_some())
    };
    Ok(match scored.means != scored.plain_means || shows()? {
        true => Finding::Effect,
        false => without_effect(mechanic, |count| scored.basis.overall(&scored.means, count) > Some(0.0)),
    })
}
