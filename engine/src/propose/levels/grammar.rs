//! An action generator: a lexicon with costs, rules on what may follow what, and a search that fills a budget.

use rand::seq::IteratorRandom;

use crate::game::Random;
use crate::{Problem, Result};

/// One bit for each of a course's actions.
type Actions = u32;

/// A grammar for the actions of a sprint.
#[derive(Clone, Debug, Default)]
pub struct Mood {
    /// Each action that it uses, with a cost of 1 or more.
    pub costs: Vec<(usize, u32)>,
    /// The first may never come straight after the second.
    pub never: Vec<[usize; 2]>,
}

impl Mood {
    pub(crate) const MAX_ACTIONS: usize = Actions::BITS as usize;

    fn after(&self, action: usize) -> Actions {
        self.never
            .iter()
            .filter(|[_, before]| *before == action)
            .fold(Actions::MAX, |all, [banned, _]| all & !(1 << banned))
    }

    /// Actions that spend as much of the budget as the rules allow, and what they cost. It never has to backtrack.
    pub(super) fn fill(&self, budget: u32, locked: Actions, random: &mut Random) -> Result<(Vec<usize>, u32)> {
        let open = self.costs.iter().filter(|(action, _)| locked >> action & 1 == 0);
        let open = Vec::from_iter(open.map(|(action, cost)| (*action, *cost as usize, self.after(*action))));
        // For each sum, the actions that can start a list which spends exactly that.
        let mut openers = vec![Actions::MAX; budget as usize + 1];
        for sum in 1..openers.len() {
            let fits =
                open.iter().filter(|(_, cost, next)| *cost == sum || *cost < sum && openers[sum - cost] & next != 0);
            openers[sum] = fits.fold(0, |all, (action, ..)| all | 1 << action);
        }
        let (spent, costs) =
            (openers.iter().rposition(|actions| *actions != 0).unwrap_or(0), || open.iter().map(|(_, cost, _)| *cost));
        match costs().min().zip(costs().max()) {
            None => Err(Problem::new("every action is still locked").help("unlock one, or add one to the mood")),
            Some((cheapest, _)) if spent == 0 => {
                Err(Problem::new(format!("a budget of {budget} is too small for any action"))
                    .help(format!("the cheapest that is unlocked costs {cheapest}")))
            }
            Some((_, dearest)) if spent + dearest <= budget as usize => Err(Problem::new(format!(
                "the `never` rules leave no way to spend more than {spent} of a budget of {budget}"
            ))
            .help("take out a rule, or add an action")),
            _ => Ok(()),
        }?;
        let (mut actions, mut left, mut allowed) = (vec![], spent, Actions::MAX);
        while let Some((action, cost, next)) =
            open.iter().filter(|(action, ..)| left > 0 && (openers[left] & allowed) >> action & 1 == 1).choose(random)
        {
            actions.push(*action);
            (left, allowed) = (left - cost, *next);
        }
        Ok((actions, spent as u32))
    }
}
