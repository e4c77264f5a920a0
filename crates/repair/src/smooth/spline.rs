//! Whittaker's smoother, with a stiffness that varies along the track.

use glam::{DVec3, Vec3};

/// The curve `x` that minimises `Σ weights·(x - samples)² + Σ stiffness·(second difference of x)²`, axis by axis.
///
/// Weights are positive. `stiffness[i]` belongs to the difference centred on `i`; its first and last are not read.
pub(super) fn fit(samples: &[Vec3], weights: &[f32], stiffness: &[Vec3]) -> Vec<Vec3> {
    let count = samples.len();
    let stiff = |i: usize| if i >= 1 && i + 1 < count { stiffness[i].as_dvec3() } else { DVec3::ZERO };
    // LDLᵀ of five bands, in doubles: stiffness grows with the fourth power of the frame rate.
    let mut rows: Vec<Row> = Vec::with_capacity(count);
    let (mut last, mut older, mut behind) = (Row::default(), Row::default(), DVec3::ZERO);
    for (i, (sample, &weight)) in samples.iter().zip(weights).enumerate() {
        let (here, ahead, weight) = (stiff(i), stiff(i + 1), f64::from(weight));
        let taken = last.next * last.next * last.pivot + older.second * older.second * older.pivot;
        let pivot = (behind + 4.0 * here + ahead + weight - taken).max(DVec3::splat(weight));
        let inverse = pivot.recip();
        let row = Row {
            pivot,
            next: (-2.0 * (here + ahead) - last.next * last.second * last.pivot) * inverse,
            second: ahead * inverse,
            value: sample.as_dvec3() * weight - last.next * last.value - older.second * older.value,
        };
        rows.push(row);
        (older, last, behind) = (last, row, here);
    }
    let mut curve = vec![Vec3::ZERO; count];
    let (mut next, mut second) = (DVec3::ZERO, DVec3::ZERO);
    for (point, row) in curve.iter_mut().zip(&rows).rev() {
        (next, second) = (row.value / row.pivot - row.next * next - row.second * second, next);
        *point = next.as_vec3();
    }
    curve
}

/// One step of the elimination: the diagonal, the two factors below it, and the right-hand side.
#[derive(Clone, Copy, Default)]
struct Row {
    pivot: DVec3,
    next: DVec3,
    second: DVec3,
    value: DVec3,
}

/// Replaces `values` by their local means, with weights that fall off both ways over about `reach` frames.
pub(super) fn blur(values: &mut [Vec3], reach: f32) {
    let gain = 1.0 - (-1.0 / reach).exp();
    let follow = |mean: &mut Option<Vec3>, value: &mut Vec3| {
        *value = *mean.insert(mean.map_or(*value, |mean| mean + (*value - mean) * gain));
    };
    let mut mean = None;
    values.iter_mut().for_each(|value| follow(&mut mean, value));
    values.iter_mut().rev().for_each(|value| follow(&mut mean, value));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_is_where_the_cost_is_level() {
        let wave = |rate: f32| (0..40).map(move |i| (i as f32 * rate).sin());
        let samples: Vec<Vec3> = wave(1.7).map(Vec3::splat).collect();
        let weights: Vec<f32> = wave(0.9).map(|w| w + 1.01).collect();
        let stiffness: Vec<Vec3> = wave(0.4).map(|s| Vec3::new(0.1, 1.0, 9.0) * (s + 1.1)).collect();
        let curve = fit(&samples, &weights, &stiffness);
        let mut slope: Vec<Vec3> = (0..40).map(|i| (curve[i] - samples[i]) * weights[i]).collect();
        for i in 1..39 {
            let force = (curve[i - 1] - 2.0 * curve[i] + curve[i + 1]) * stiffness[i];
            (slope[i - 1], slope[i], slope[i + 1]) =
                (slope[i - 1] + force, slope[i] - 2.0 * force, slope[i + 1] + force);
        }
        assert!(slope.iter().all(|slope| slope.length() < 1e-4));
    }
}
