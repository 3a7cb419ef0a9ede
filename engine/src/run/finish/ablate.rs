//! Ablation: drops whatever does not matter to the score, and rounds the constants.

use std::collections::HashSet;

use super::selection::Finalist;
use crate::mechanic::significant;
use crate::mechanic::{Expr, Line, Mechanic, Op, Scope, Stmt, Type};
use crate::playtest::{Evidence, Interrupt, Job, Lab, stats};

/// A simpler mechanic may lose this share of the gain, or the noise in measuring the loss if that is more.
const TOLERANCE: f64 = 0.08;
/// A cut is first tried on this many seeds, which is enough to see that it destroys the idea.
const QUICK_SEEDS: usize = 3;

/// About how many trials it takes to simplify `mechanic`.
pub(super) fn expected_trials(mechanic: &Mechanic) -> u64 {
    (mechanic.size().saturating_sub(3) as u64 * 4).min(120)
}

/// Whether `simpler` gains about as much as `reference`, on the same seeds.
pub(super) fn is_as_good(simpler: &Evidence, reference: &Evidence) -> bool {
    let loss = stats::differences(&reference.gains, &simpler.gains);
    let noise = stats::standard_error(&loss).min(reference.fitness().abs() / 3.0);
    simpler.fitness().is_finite() && stats::mean(&loss) <= noise.max(TOLERANCE * reference.fitness().abs())
}

struct Progress {
    /// The best form so far. Losses are measured from it, so that small ones cannot add up.
    reference: Evidence,
    /// Last first.
    untried: Vec<Mechanic>,
    rejected: HashSet<String>,
}

/// Simplifies all the finalists in step, one cut each at a time, until none is left or the lab reaches `limit`.
pub(super) fn simplify(
    lab: &mut Lab,
    scope: &Scope,
    finalists: &mut [Finalist],
    limit: u64,
    report: &mut dyn FnMut(&mut Lab) -> crate::Result<()>,
) -> Result<(), Interrupt> {
    let start = |finalist: &Finalist| Progress {
        reference: finalist.evidence.clone(),
        untried: cuts(&finalist.evidence.mechanic, scope),
        rejected: HashSet::new(),
    };
    let mut progress: Vec<Progress> = finalists.iter().map(start).collect();
    loop {
        let (mut owners, mut jobs) = (vec![], vec![]);
        for (at, Progress { reference, untried, rejected }) in progress.iter_mut().enumerate() {
            if let Some(cut) = std::iter::from_fn(|| untried.pop()).find(|cut| rejected.insert(cut.to_string())) {
                owners.push(at);
                jobs.push(Job::new(cut, reference.seeds.iter().copied().take(QUICK_SEEDS)));
            }
        }
        let quick = lab.evaluate_within(jobs, limit)?;
        if quick.is_empty() {
            return Ok(());
        }
        let hopeful = |(at, quick): &(usize, Evidence)| {
            let reference = &progress[*at].reference;
            !quick.is_inert()
                && quick.fitness()
                    >= stats::mean(&reference.gains[..quick.seeds.len()]).min(reference.fitness())
                        - reference.fitness().abs() * 0.6
        };
        let hopeful: Vec<(usize, Evidence)> = owners.into_iter().zip(quick).filter(hopeful).collect();
        let jobs = hopeful
            .iter()
            .map(|(at, quick)| Job::new(quick.mechanic.clone(), progress[*at].reference.seeds.clone()))
            .collect();
        for ((at, _), full) in hopeful.iter().zip(lab.evaluate_within(jobs, limit)?) {
            let Progress { reference, untried, .. } = &mut progress[*at];
            if is_as_good(&full, reference) {
                if full.fitness() > reference.fitness() {
                    *reference = full.clone();
                }
                *untried = cuts(&full.mechanic, scope);
                finalists[*at].evidence = full;
            }
        }
        report(lab)?;
    }
}

/// Every simpler form that is one step away, with the biggest cuts last.
fn cuts(mechanic: &Mechanic, scope: &Scope) -> Vec<Mechanic> {
    let mut found = vec![];
    for (at, handler) in mechanic.handlers.iter().enumerate() {
        let length = handler.body.len();
        for part in [0..length, 0..length / 2, length / 2..length]
            .into_iter()
            .filter(|part| !handler.body[part.clone()].iter().any(Line::holds_lock))
        {
            let mut cut = mechanic.clone();
            cut.handlers[at].body.drain(part);
            found.push(cut);
        }
    }
    let lines = mechanic.lines();
    for index in mechanic.unlocked_lines() {
        found.push(mechanic.without_line(index));
        if !lines[index].holds_lock() {
            found.push(mechanic.with_line(index, |_| vec![]));
        }
        if let Stmt::Spawn { name, kind, fields } = &lines[index].stmt {
            let without = |at| Stmt::Spawn {
                name: name.clone(),
                kind: kind.clone(),
                fields: [&fields[..at], &fields[at + 1..]].concat(),
            };
            found.extend((0..fields.len()).map(|at| mechanic.with_line(index, |_| vec![without(at).into()])));
        }
        for whole in lines[index]
            .stmt
            .subtrees()
            .iter()
            .filter(|whole| matches!(whole, Expr::Binary(..) | Expr::Function(..) | Expr::Negate(_)))
        {
            found.extend(whole.children().into_iter().map(|part| mechanic.with_subtree(index, whole, part)));
        }
    }
    let mut found: Vec<Mechanic> =
        found.into_iter().filter(|cut| cut.check(scope).is_ok()).map(|cut| cut.simplified(scope)).collect();
    found.retain(|cut| cut.size() < mechanic.size() && !cut.touches().is_empty());
    found.sort_by_key(Mechanic::size);
    // Reversing a number that its clamp keeps positive only sets it to its minimum, so say that.
    for (index, (line, context)) in
        mechanic.contexts(scope).into_iter().enumerate().filter(|(index, _)| mechanic.unlocked_lines().contains(index))
    {
        if let Stmt::Assign { place, op: Some(Op::Multiply), value: Expr::Number(..0.0) } = &line.stmt
            && let Some([low, _]) =
                context.granted(place).filter(|field| field.ty == Type::Number).and_then(|field| field.clamp)
            && low >= 0.0
        {
            found
                .push(mechanic.with_line(index, |_| vec![Stmt::assign(place.clone(), None, Expr::Number(low)).into()]));
        }
    }
    let constants = mechanic.constants();
    for (which, value) in mechanic.unlocked_constants() {
        // What matters in a rate such as 1.0437 is its distance from 1.
        let scales = matches!(lines[constants[which].0].stmt, Stmt::Assign { op: Some(Op::Multiply), .. })
            && (0.5..2.0).contains(&value);
        let origin = f64::from(scales);
        let rounder = [1, 2].map(|digits| significant(origin + significant(value - origin, digits), 12));
        found.extend(
            rounder
                .into_iter()
                .filter(|rounder| rounder.to_string().len() < value.to_string().len())
                .map(|rounder| mechanic.with_constant(which, rounder).simplified(scope)),
        );
    }
    found.reverse();
    found
}
