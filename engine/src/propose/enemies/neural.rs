//! A small network that says what each cell should become, from what happened at it.

use rand::RngExt;

use crate::game::Random;

/// A cell's type (three), its place (two), and for each player how often it was touched, and whether ever (four).
pub const FEATURES: usize = 9;
const HIDDEN: usize = 12;
const RATE: f32 = 0.05;

/// Each unit's weights end with its bias.
pub struct Network {
    hidden: [[f32; FEATURES + 1]; HIDDEN],
    output: [[f32; HIDDEN + 1]; 3],
}

fn weigh(weights: &[f32], inputs: &[f32]) -> f32 {
    weights.iter().zip(inputs.iter().chain(&[1.0])).map(|(weight, input)| weight * input).sum()
}

fn descend(weights: &mut [f32], inputs: &[f32], error: f32) {
    weights.iter_mut().zip(inputs.iter().chain(&[1.0])).for_each(|(weight, input)| *weight -= RATE * error * input);
}

impl Network {
    pub fn new(random: &mut Random) -> Self {
        let mut weight = |_| random.random_range(-0.5..0.5);
        Self {
            hidden: std::array::from_fn(|_| std::array::from_fn(&mut weight)),
            output: std::array::from_fn(|_| std::array::from_fn(&mut weight)),
        }
    }

    fn forward(&self, features: &[f32; FEATURES]) -> ([f32; HIDDEN], [f32; 3]) {
        let hidden = self.hidden.map(|weights| libm::tanhf(weigh(&weights, features)));
        let odds = self.output.map(|weights| libm::expf(weigh(&weights, &hidden).min(30.0)));
        (hidden, odds.map(|own| own / odds.iter().sum::<f32>()))
    }

    /// One step of gradient descent on the cross-entropy.
    pub(crate) fn train(&mut self, features: &[f32; FEATURES], part: usize) {
        let (hidden, mut errors) = self.forward(features);
        errors[part] -= 1.0;
        for (unit, weights) in self.hidden.iter_mut().enumerate() {
            let blame: f32 = self.output.iter().zip(errors).map(|(weights, error)| weights[unit] * error).sum();
            descend(weights, features, blame * (1.0 - hidden[unit] * hidden[unit]));
        }
        self.output.iter_mut().zip(errors).for_each(|(weights, error)| descend(weights, &hidden, error));
    }

    /// A part, drawn by the chances that the network gives.
    pub fn choose(&self, features: &[f32; FEATURES], random: &mut Random) -> usize {
        let ((_, chances), draw) = (self.forward(features), random.random::<f32>());
        usize::from(draw >= chances[0]) + usize::from(draw >= chances[0] + chances[1])
    }
}
