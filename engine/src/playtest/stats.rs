//! The statistics behind "confirmed".

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Zero for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// Zero for no values.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    if sorted.is_empty() { 0.0 } else { (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0 }
}

/// The sample standard deviation. Zero for fewer than two values.
pub(crate) fn sd(values: &[f64]) -> f64 {
    let mean = mean(values);
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64).sqrt()
}

pub(crate) fn standard_error(values: &[f64]) -> f64 {
    sd(values) / (values.len().max(1) as f64).sqrt()
}

/// Each of `a` less its partner in `b`.
pub(crate) fn differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Student's interval for the mean, which misses it in a share `alpha` of samples. It needs two values.
pub fn interval(values: &[f64], alpha: f64) -> Option<[f64; 2]> {
    let t = StudentsT::new(0.0, 1.0, values.len() as f64 - 1.0).ok()?.inverse_cdf(1.0 - alpha / 2.0);
    Some([-t, t].map(|t| mean(values) + t * standard_error(values)))
}

/// The exact two-sided p-value for small whole differences: the share of all ways to flip their signs that
/// gives a total at least as far from zero. It stays honest with few raters who all agree, where a t-test does not.
pub(crate) fn sign_flip_p(differences: &[i8]) -> f64 {
    let reach: usize = differences.iter().map(|difference| usize::from(difference.unsigned_abs())).sum();
    // By how much of `reach` counts as positive.
    let mut shares = vec![0.0; reach + 1];
    shares[0] = 1.0;
    for step in differences.iter().map(|difference| usize::from(difference.unsigned_abs())) {
        for at in (0..=reach).rev() {
            shares[at] = (shares[at] + at.checked_sub(step).map_or(0.0, |from| shares[from])) / 2.0;
        }
    }
    let seen = differences.iter().map(|difference| isize::from(*difference)).sum::<isize>().unsigned_abs();
    (0..=reach).filter(|at| (2 * at).abs_diff(reach) >= seen).map(|at| shares[at]).sum()
}

/// Pearson's coefficient. It is 0 if either sample is constant, or if their lengths differ.
pub(crate) fn compute_correlation(first: &[f64], second: &[f64]) -> f64 {
    let (first_mean, second_mean, scale) = (mean(first), mean(second), sd(first) * sd(second));
    if first.len() != second.len() || !scale.is_normal() {
        return 0.0;
    }
    let sum_of_products: f64 = first.iter().zip(second).map(|(a, b)| (a - first_mean) * (b - second_mean)).sum();
    sum_of_products / (first.len() - 1) as f64 / scale
}
