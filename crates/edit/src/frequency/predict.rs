//! Continues a curve past its end, so that a filter meets no edge there.

/// The most earlier values from which the next is predicted.
const ORDER: usize = 24;
/// The prediction is fitted to this many of the last values.
const HISTORY: usize = 480;
/// A fit that leaves less than this share of the energy is exact to rounding, and a higher order would fit the rounding.
const EXACT: f64 = 1e-11;

/// The least-squares line through `values`: its value at the middle, and its rise from one value to the next.
pub(super) fn line(values: &[f64]) -> (f64, f64) {
    let (count, middle) = (values.len() as f64, (values.len() as f64 - 1.0) / 2.0);
    let moment: f64 = values.iter().enumerate().map(|(index, value)| (index as f64 - middle) * value).sum();
    (
        values.iter().sum::<f64>() / count,
        if count > 1.0 { 12.0 * moment / (count * (count * count - 1.0)) } else { 0.0 },
    )
}

/// `values` less that line.
pub(super) fn detrended(values: &[f64]) -> Vec<f64> {
    let ((mean, slope), middle) = (line(values), (values.len() as f64 - 1.0) / 2.0);
    values.iter().enumerate().map(|(index, value)| value - mean - slope * (index as f64 - middle)).collect()
}

/// The `count` values that follow `values`. Waves go on, and noise dies away.
pub(super) fn continuation(values: &[f64], count: usize) -> Vec<f64> {
    // Steps are predicted, not values, so that an offset or a steady rise goes on too.
    let recent = &values[values.len().saturating_sub(HISTORY)..];
    let mut steps: Vec<f64> = recent.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (weights, mut value) = (burg(&steps), values.last().copied().unwrap_or_default());
    let next = |_| {
        let step: f64 = weights.iter().zip(steps.iter().rev()).map(|(weight, step)| weight * step).sum();
        steps.push(step);
        value += step;
        value
    };
    (0..count).map(next).collect()
}

/// Burg's linear predictor, nearest value first. Its predictions never grow without bound.
fn burg(values: &[f64]) -> Vec<f64> {
    let (mut forward, mut backward, mut weights) = (values.to_vec(), values.to_vec(), Vec::<f64>::new());
    let whole: f64 = values.iter().map(|value| value * value).sum();
    for order in 1..=ORDER.min(values.len() / 3) {
        let pairs = || forward[order..].iter().zip(&backward);
        let energy: f64 = pairs().map(|(ahead, behind)| ahead * ahead + behind * behind).sum();
        if energy <= EXACT * whole {
            break;
        }
        let reflection = 2.0 * pairs().map(|(ahead, behind)| ahead * behind).sum::<f64>() / energy;
        for (ahead, behind) in forward[order..].iter_mut().zip(&mut backward) {
            (*ahead, *behind) = (*ahead - reflection * *behind, *behind - reflection * *ahead);
        }
        let shorter = weights.iter().zip(weights.iter().rev());
        weights = shorter.map(|(weight, opposite)| weight - reflection * opposite).chain([reflection]).collect();
    }
    weights
}
