//! Strategies that differ a little from a given one.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::GameLayout;
use super::portfolio::{FAST_THINK_SECS, THINK_SECS};
use crate::game::Random;
use crate::game::players::{Movement, PointerRule, Strategy, Trigger};
use crate::mechanic::significant;

const MAX_MOVE_COUNT: usize = 5;
const MAX_LEAD_SECS: f64 = 1.5;

/// How one of a strategy's numbers is varied.
#[derive(Clone, Copy)]
enum Variation {
    /// By a share of the arena's size.
    Shift,
    /// By a factor.
    Scale,
    /// By a fraction of a second.
    Lead,
    Fixed,
}

fn list_parameters(strategy: &mut Strategy) -> Vec<(&mut f64, Variation)> {
    use Variation::{Fixed, Lead, Scale, Shift};
    let mut parameters = vec![];
    for movement in &mut strategy.moves {
        match movement {
            Movement::Follow { offset, axis, lead_secs, dead_zone, .. } => {
                let variations = axis.mask().map(|part| if part == 0.0 { Fixed } else { Shift });
                parameters.extend(offset.iter_mut().zip(variations).chain([(lead_secs, Lead), (dead_zone, Scale)]));
            }
            Movement::Seek { lead_secs, .. } => parameters.push((lead_secs, Lead)),
            Movement::Face { lead_secs, forward_degrees, .. } => {
                parameters.extend([(lead_secs, Lead), (forward_degrees, Fixed)])
            }
            Movement::Avoid { within, lead_secs, .. } => parameters.extend([(within, Scale), (lead_secs, Lead)]),
            Movement::Return { point: [x, y], reach } => parameters.extend([(x, Shift), (y, Shift), (reach, Scale)]),
            Movement::Hold { direction: [x, y] } => parameters.extend([(x, Fixed), (y, Fixed)]),
            Movement::Sweep { period_secs, .. } | Movement::Wander { period_secs } => {
                parameters.push((period_secs, Scale))
            }
        }
    }
    for press in &mut strategy.presses {
        let variation = if &*press.button == GameLayout::SERVE_BUTTON { Fixed } else { Scale };
        match &mut press.when {
            Trigger::Always | Trigger::Blocked => {}
            Trigger::Periodic { period_secs, on_secs } => {
                parameters.extend([(period_secs, variation), (on_secs, if press.hold { Scale } else { Fixed })]);
            }
            Trigger::Random { probability } => parameters.push((probability, variation)),
            Trigger::InBox { min, max, .. } => parameters.extend(min.iter_mut().chain(max).map(|side| (side, Shift))),
            Trigger::Below { height, lead_secs } => parameters.extend([(height, Shift), (lead_secs, Lead)]),
            Trigger::BelowEntity { offset, ahead, height, lead_secs, .. } => {
                parameters.extend([(offset, Shift), (ahead, Shift), (height, Fixed), (lead_secs, Lead)]);
            }
        }
    }
    match &mut strategy.pointer {
        None => {}
        Some(PointerRule::Fixed { point: [x, y] }) => parameters.extend([(x, Shift), (y, Shift)]),
        Some(PointerRule::Random { period_secs, size: [x, y] }) => {
            parameters.extend([(period_secs, Scale), (x, Fixed), (y, Fixed)])
        }
        Some(PointerRule::Track { offset: [x, y], lead_secs, scale, .. }) => {
            parameters.extend([(x, Shift), (y, Shift), (lead_secs, Lead), (scale, Fixed)]);
        }
        Some(PointerRule::Aim { lead_secs, centre: [x, y], .. }) => {
            parameters.extend([(lead_secs, Lead), (x, Fixed), (y, Fixed)])
        }
        Some(PointerRule::Lead { reach, scale }) => parameters.extend([(reach, Scale), (scale, Fixed)]),
    }
    parameters
}

pub(super) fn list_numbers(strategy: &Strategy) -> Vec<f64> {
    list_parameters(&mut strategy.clone()).into_iter().map(|(value, _)| *value).collect()
}

/// To four significant digits, so that the saved file is readable.
pub(super) fn round_numbers(mut strategy: Strategy) -> Strategy {
    for (value, _) in list_parameters(&mut strategy) {
        *value = significant(*value, 4) + 0.0;
    }
    strategy
}

/// `parent` without each of its rules in turn.
pub(super) fn list_simplifications(parent: &Strategy) -> Vec<Strategy> {
    let without_move = (0..parent.moves.len()).map(|index| {
        let mut child = parent.clone();
        child.moves.remove(index);
        child
    });
    let without_press = (0..parent.presses.len()).map(|index| {
        let mut child = parent.clone();
        child.presses.remove(index);
        child
    });
    let without_pointer = parent.pointer.as_ref().map(|_| Strategy { pointer: None, ..parent.clone() });
    without_move.chain(without_press).chain(without_pointer).collect()
}

/// `parent` with one rule added, or replaced by another from the portfolio.
pub(super) fn list_recombinations(parent: &Strategy, layout: &GameLayout) -> Vec<Strategy> {
    let mut children = vec![];
    for moves in layout.list_movements().into_iter().filter(|moves| !moves.is_empty()) {
        let pointer = layout.create_strategy(moves.clone(), vec![]).pointer.or(parent.pointer.clone());
        let mut combined = parent.moves.clone();
        combined.extend(moves.iter().filter(|movement| !parent.moves.contains(movement)).take(1).cloned());
        for moves in [combined, moves].into_iter().filter(|moves| moves.len() <= MAX_MOVE_COUNT) {
            children.push(Strategy { moves, pointer: pointer.clone(), ..parent.clone() });
        }
    }
    for button in layout.list_action_buttons() {
        for rule in layout.list_button_rules(button) {
            let think_secs = layout.create_strategy(vec![], vec![rule.clone()]).think_secs.min(parent.think_secs);
            let mut child = Strategy { think_secs, ..parent.clone() };
            child.presses.retain(|press| press.button != *button);
            child.presses.insert(0, rule);
            children.push(child);
        }
    }
    children
        .extend(layout.list_pointer_rules().into_iter().map(|rule| Strategy { pointer: Some(rule), ..parent.clone() }));
    children
}

/// `parent` with one or two of its numbers changed, or with another rate of decisions.
pub(super) fn mutate_numbers(parent: &Strategy, layout: &GameLayout, random: &mut Random) -> Strategy {
    let mut child = parent.clone();
    let mut parameters = list_parameters(&mut child);
    parameters.retain(|(_, variation)| !matches!(variation, Variation::Fixed));
    for _ in 0..if parameters.is_empty() { 0 } else { random.random_range(1..=2) } {
        let index = random.random_range(0..parameters.len());
        let step = random.random_range(-1.0..1.0) * [0.3, 1.0].choose(random).unwrap_or(&1.0);
        let (value, variation) = &mut parameters[index];
        **value = match variation {
            Variation::Shift => **value + step * layout.get_scale() * 0.12,
            Variation::Scale => **value * libm::exp2(step * 1.3),
            Variation::Lead => (**value + step * 0.3).clamp(0.0, MAX_LEAD_SECS),
            Variation::Fixed => **value,
        };
    }
    if random.random_bool(0.15) {
        child.think_secs = if parent.think_secs == THINK_SECS { FAST_THINK_SECS } else { THINK_SECS };
    }
    child
}
