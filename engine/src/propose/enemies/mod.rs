//! Shapes for enemies that one player can beat and another cannot, after Jara Gonzalez and Guzdial.
//!
//! Every method starts from random shapes, and takes turns to play against them and to rewrite them.

mod chart;
mod neural;
mod shape;

use indexmap::IndexMap;
use rand::RngExt;
use rand::seq::IndexedRandom;

pub(crate) use chart::Chart;
pub use shape::{Cells, Shape, Slot};

use crate::game::Random;
use crate::playtest::Interrupt;
use neural::{FEATURES, Network};

/// The rule is applied this many times at most, if no shape has come round again.
const MAX_REWRITES: usize = 12;
/// Rounds of play for the methods that need a learner.
const LEARNING_ROUNDS: usize = 4;
const EPOCHS: usize = 40;
const GENERATIONS: usize = 30;
/// How many changes are tried on each shape in varying it.
const VARIATIONS: usize = 120;

/// A shape, with the random one that it came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Descent {
    pub shape: Shape,
    pub origin: Shape,
}

/// The paper's rule: lethal where the lesser player gets to, weak where only the able one does, and else empty.
fn rule([able, lesser]: [Cells; 2]) -> Shape {
    Shape { weak: able & !lesser, lethal: lesser }
}

/// The charts of the able player and of the lesser.
pub(crate) struct Charts(pub [Chart; 2]);

impl Charts {
    pub(crate) fn touched(&self, shape: Shape) -> [Cells; 2] {
        self.0.each_ref().map(|chart| chart.against(shape).touched)
    }

    /// The shape without the cells that nobody can touch, if it is a gate.
    fn as_gate(&self, shape: Shape) -> Option<Shape> {
        let lesser = Some(self.0[1].against(shape)).filter(|lesser| !lesser.wins)?;
        let able = Some(self.0[0].against(shape)).filter(|able| able.wins)?;
        Some(shape.within(able.touched | lesser.touched))
    }

    /// `reach`: the rule until a shape repeats, since lethal cells block routes. Then a walk from gate to gate.
    pub(crate) fn gates_from(&self, origin: Shape, slot: &Slot, random: &mut Random) -> Vec<Descent> {
        let mut rewrites = vec![origin];
        while let Some(next) = Some(rule(self.touched(rewrites[rewrites.len() - 1])))
            .filter(|next| !rewrites.contains(next) && rewrites.len() < MAX_REWRITES)
        {
            rewrites.push(next);
        }
        let settled = rewrites.iter().rev().copied().chain([rule(self.touched(Shape::default()))]);
        let mut gate = settled.into_iter().find_map(|shape| self.as_gate(shape));
        let mut gates = Vec::from_iter(gate);
        for _ in 0..VARIATIONS {
            // With no gate to walk from, one may still be found where lethal cells shield a weak one.
            let changed = gate.map_or(slot.random_shape(random), |gate| mutated(gate, slot, 3, random));
            gate = self.as_gate(changed).inspect(|found| gates.push(*found)).or(gate);
        }
        gates.into_iter().map(|shape| Descent { shape, origin }).collect()
    }

    /// `genetic` rewards the able player's win. With `gap`, it also punishes the lesser player's.
    pub(crate) fn evolved(&self, origins: &[Shape], slot: &Slot, gap: bool, random: &mut Random) -> Vec<Descent> {
        let fitness =
            |shape| i32::from(self.0[0].against(shape).wins) - i32::from(gap && self.0[1].against(shape).wins);
        let mut people =
            Vec::from_iter(origins.iter().map(|shape| (fitness(*shape), Descent { shape: *shape, origin: *shape })));
        for _ in 0..GENERATIONS {
            for _ in origins {
                let [mother, father] = [(); 2]
                    .map(|()| people.sample(random, 2).max_by_key(|(fitness, _)| *fitness).map(|(_, parent)| *parent));
                let (Some((mother, father)), cut) = (mother.zip(father), random.random::<Cells>()) else { break };
                let [a, b] = [mother.shape.within(cut), father.shape.within(!cut)];
                let shape = mutated(Shape { weak: a.weak | b.weak, lethal: a.lethal | b.lethal }, slot, 2, random);
                if people.iter().all(|(_, other)| other.shape != shape) {
                    people.insert(0, (fitness(shape), Descent { shape, ..mother }));
                }
            }
            people.sort_by_key(|(fitness, _)| -fitness);
            people.truncate(origins.len());
        }
        people.into_iter().map(|(_, descent)| descent).collect()
    }
}

fn mutated(shape: Shape, slot: &Slot, changes: usize, random: &mut Random) -> Shape {
    (0..changes).fold(shape, |shape, _| shape.with(random.random_range(0..slot.count()), random.random_range(0..3)))
}

/// Adds to `chosen` from `pool`, each time the gate that differs most from those before it, until there are `count`.
pub(crate) fn most_varied(pool: &mut Vec<Descent>, chosen: &[Shape], count: usize) -> Vec<Descent> {
    let mut picked: Vec<Descent> = vec![];
    while chosen.len() + picked.len() < count {
        let others = || chosen.iter().copied().chain(picked.iter().map(|other| other.shape));
        pool.retain(|gate| others().all(|other| other != gate.shape));
        let novelty = |gate: &Descent| {
            (
                others().map(|other| other.differences(gate.shape).count_ones()).sum::<u32>(),
                gate.shape.filled().count_ones(),
            )
        };
        let Some(best) = (0..pool.len()).max_by_key(|at| novelty(&pool[*at])) else { break };
        picked.push(pool.swap_remove(best));
    }
    picked
}

/// For each player, the share of its ticks that it spent in each cell while it learned to play against a shape.
pub(crate) type Traces = [Vec<f32>; 2];

/// `learned` applies the rule to a learner's traces. `neural` trains a network on them, and lets that rewrite.
///
/// The network's lesson for a cell is the rule over all that learners have done so far, against any shape.
pub(crate) fn from_traces(
    origins: &[Shape],
    slot: &Slot,
    neural: bool,
    random: &mut Random,
    play: impl Fn(&[Shape]) -> Result<Vec<Traces>, Interrupt>,
) -> Result<Vec<Descent>, Interrupt> {
    let (mut shapes, mut network, mut ever) = (origins.to_vec(), Network::new(random), [0; 2]);
    let mut known = IndexMap::<Shape, Traces>::new();
    let touched = |traces: &Traces| {
        traces
            .each_ref()
            .map(|shares| shares.iter().enumerate().map(|(at, share)| Cells::from(*share > 0.0) << at).sum())
    };
    let features = |shape: Shape, traces: &Traces, cell: usize| -> [f32; FEATURES] {
        let ([width, height], is) = (slot.size.map(usize::from), |part| f32::from(shape.part(cell) == part));
        let ([able, lesser], x, y) =
            (traces.each_ref().map(|shares| shares[cell]), (cell % width) as f32, (cell / width) as f32);
        [
            is(0),
            is(1),
            is(2),
            x / width as f32,
            y / height as f32,
            able.sqrt(),
            lesser.sqrt(),
            (able > 0.0).into(),
            (lesser > 0.0).into(),
        ]
    };
    for _ in 0..LEARNING_ROUNDS {
        let new = Vec::from_iter(indexmap::IndexSet::<Shape>::from_iter(
            shapes.iter().copied().filter(|shape| !known.contains_key(shape)),
        ));
        known.extend(new.iter().copied().zip(play(&new)?));
        ever = known.values().map(touched).fold(ever, |all, cells: [Cells; 2]| [all[0] | cells[0], all[1] | cells[1]]);
        for (shape, traces) in (0..EPOCHS).filter(|_| neural).flat_map(|_| &known) {
            (0..slot.count()).for_each(|cell| network.train(&features(*shape, traces, cell), rule(ever).part(cell)));
        }
        for shape in &mut shapes {
            let (old, traces) = (*shape, &known[&*shape]);
            *shape = match neural {
                true => (0..slot.count())
                    .fold(old, |new, cell| new.with(cell, network.choose(&features(old, traces, cell), random))),
                false => rule(touched(traces)),
            };
        }
    }
    Ok(shapes.into_iter().zip(origins).map(|(shape, origin)| Descent { shape, origin: *origin }).collect())
}
