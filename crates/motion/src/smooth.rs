//! Smoothing of evenly sampled curves, in linear time: least-squares fits, a blur, envelopes, and their causal kin.

use std::f32::consts::{LN_2, SQRT_2};
use std::ops::{Add, Mul, Sub};

use glam::{DVec3, Vec3};

use crate::banded::Banded;

/// A number or a vector.
pub trait Linear: Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}
impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Linear for T {}

/// Whittaker's smoother: the curve `x` of least `Σ weights·(x - samples)² + Σ stiffness·(second difference of x)²`, axis
/// by axis.
///
/// Weights are positive. `stiffness[i]` belongs to the difference centred on `i`; its first and last are not read.
pub fn fit(samples: &[Vec3], weights: &[f32], stiffness: &[Vec3]) -> Vec<Vec3> {
    let inner = 1..samples.len().saturating_sub(1);
    let stiff = |at: usize| if inner.contains(&at) { stiffness[at].as_dvec3() } else { DVec3::ZERO };
    let matrix = Banded::from_rows(weights.iter().enumerate().map(|(at, &weight)| {
        let (behind, here, ahead) = (stiff(at.wrapping_sub(1)), stiff(at), stiff(at + 1));
        [behind, -2.0 * (behind + here), behind + 4.0 * here + ahead + f64::from(weight)]
    }));
    solved(matrix, samples.iter().zip(weights).map(|(sample, &weight)| sample.as_dvec3() * f64::from(weight)).collect())
}

/// The offsets `x` of least `Σ weights·|x|² + Σ stiffness·|next x - x - step|²`, where each link is a stiffness and a
/// step. There is one weight more than there are links, and all are positive.
pub fn fit_steps(weights: &[f32], links: &[(f32, Vec3)]) -> Vec<Vec3> {
    let link =
        |at: usize| links.get(at).map_or((0.0, DVec3::ZERO), |&(stiffness, step)| (stiffness.into(), step.into()));
    let rows = weights.iter().enumerate().map(|(at, &weight)| {
        let (behind, ahead) = (link(at.wrapping_sub(1)).0, link(at).0);
        [-behind, behind + ahead + f64::from(weight)].map(DVec3::splat)
    });
    let pull = |(stiffness, step): (f64, DVec3)| step * stiffness;
    solved(
        Banded::from_rows(rows),
        (0..weights.len()).map(|at| pull(link(at.wrapping_sub(1))) - pull(link(at))).collect(),
    )
}

fn solved(matrix: Banded<DVec3>, mut right: Vec<DVec3>) -> Vec<Vec3> {
    matrix.solve(&mut right);
    right.iter().map(|value| value.as_vec3()).collect()
}

/// Replaces `values` by their local means, under weights that fall off exponentially both ways with a standard
/// deviation of `width` samples. Past its ends the curve is mirrored. No mean leaves the range of the values.
pub fn blur<T: Linear>(values: &mut [T], width: f32) {
    // Such weights, with the ratio k from one to the next, have the variance 2k / (1 - k)².
    let gain = 2.0 / (1.0 + (1.0 + 2.0 * width * width).sqrt());
    let lead_in = &values[..values.len().min((10.0 * width) as usize + 1)];
    let Some(mut mean) = lead_in.iter().rev().copied().reduce(|mean, value| mean + (value - mean) * gain) else {
        return;
    };
    let mut follow = |value: &mut T| {
        mean = mean + (*value - mean) * gain;
        *value = mean;
    };
    values.iter_mut().for_each(&mut follow);
    values.iter_mut().rev().for_each(&mut follow);
}

/// The [`blur`] of `values` of which each counts by one of the positive `weights`.
pub fn blur_weighted(values: &[f32], weights: &[f32], width: f32) -> Vec<f32> {
    let mut sums: Vec<f32> = values.iter().zip(weights).map(|(value, weight)| value * weight).collect();
    let mut totals = weights.to_vec();
    blur(&mut sums, width);
    blur(&mut totals, width);
    sums.iter().zip(totals).map(|(sum, total)| sum / total).collect()
}

/// `start`, and its sum with each further one of `steps`.
pub fn running_sum<T: Copy + Add<Output = T>>(start: T, steps: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut sum = start;
    let add = |step: T| {
        sum = sum + step;
        sum
    };
    std::iter::once(start).chain(steps.into_iter().map(add)).collect()
}

/// A path whose steps are blurred. It keeps both ends and any straight line, and turns no corners.
pub fn blur_path<T: Linear>(path: &[T], width: f32) -> Vec<T> {
    let [first, .., last] = *path else { return path.to_vec() };
    let mut steps: Vec<T> = path.windows(2).map(|pair| pair[1] - pair[0]).collect();
    (0..2).for_each(|_| blur(&mut steps, width / SQRT_2));
    let mut blurred = running_sum(first, steps.iter().copied());
    // What rounding, or a path shorter than the blur, has lost on the way.
    let lost = last - blurred[steps.len()];
    blurred.iter_mut().enumerate().for_each(|(at, place)| *place = *place + lost * (at as f32 / steps.len() as f32));
    blurred[steps.len()] = last;
    blurred
}

/// For each of `values`, the `pick` of those within `radius` of it: with `f32::min` an erosion, with `f32::max` a dilation.
pub fn envelope(values: &[f32], radius: usize, pick: fn(f32, f32) -> f32) -> Vec<f32> {
    let about = |at: usize| &values[at.saturating_sub(radius)..values.len().min(at + radius + 1)];
    (0..values.len()).map(|at| about(at).iter().copied().fold(values[at], pick)).collect()
}

/// A smooth curve that is under neither `values` nor zero: the mean, over `radius` to either side, of their dilation.
pub fn cover(values: &[f32], radius: usize) -> Vec<f32> {
    let largest = envelope(values, radius, f32::max);
    let about = |at: usize| &largest[at.saturating_sub(radius)..values.len().min(at + radius + 1)];
    (0..values.len())
        .map(|at| about(at).iter().map(|value| value.max(0.0)).sum::<f32>() / about(at).len() as f32)
        .collect()
}

/// The share of a quantity that is left after `seconds`, if half is left after `half_life`.
#[inline]
pub fn decay(seconds: f32, half_life: f32) -> f32 {
    (-seconds / half_life).exp2()
}

/// An offset that dies away as a critically damped spring does, so that neither it nor its speed ever jumps.
#[derive(Debug, Clone, Copy, Default)]
pub struct Inertializer {
    /// What is still to be added.
    pub offset: Vec3,
    /// How fast that changes, a second.
    pub velocity: Vec3,
}

impl Inertializer {
    /// Moves on by `dt` seconds, and gives the offset. `half_life` is in seconds.
    #[inline]
    pub fn step(&mut self, dt: f32, half_life: f32) -> Vec3 {
        // What is left is soon denormal, which is slow.
        if self.offset.length_squared() + self.velocity.length_squared() < 1e-12 {
            *self = Self::default();
        } else {
            let rate = 2.0 * LN_2 / half_life;
            let (push, kept) = (self.velocity + self.offset * rate, (-rate * dt).exp());
            self.offset = (self.offset + push * dt) * kept;
            self.velocity = (self.velocity - push * (rate * dt)) * kept;
        }
        self.offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(rate: f32) -> impl Iterator<Item = f32> {
        (0..40).map(move |at| (at as f32 * rate).sin())
    }

    #[test]
    fn a_fit_is_where_its_cost_has_no_gradient() {
        let samples: Vec<Vec3> = wave(1.7).map(Vec3::splat).collect();
        let weights: Vec<f32> = wave(0.9).map(|weight| weight + 1.01).collect();
        let stiffness: Vec<Vec3> = wave(0.4).map(|share| Vec3::new(0.1, 1.0, 9.0) * (share + 1.1)).collect();
        let curve = fit(&samples, &weights, &stiffness);
        let mut gradient: Vec<Vec3> = (0..40).map(|at| (curve[at] - samples[at]) * weights[at]).collect();
        for at in 1..39 {
            let force = (curve[at - 1] - 2.0 * curve[at] + curve[at + 1]) * stiffness[at];
            [(at - 1, 1.0), (at, -2.0), (at + 1, 1.0)].iter().for_each(|&(at, share)| gradient[at] += force * share);
        }
        assert!(gradient.iter().all(|gradient| gradient.length() < 1e-4));
    }

    #[test]
    fn stiff_links_are_followed_about_the_heaviest_place() {
        let offsets = fit_steps(&[1e-3, 1e9, 1e-3], &[(1e3, Vec3::X), (1e3, Vec3::Y)]);
        assert!(offsets.iter().zip([-Vec3::X, Vec3::ZERO, Vec3::Y]).all(|(found, truth)| found.distance(truth) < 1e-4));
        assert!(fit_steps(&[], &[]).is_empty() && fit(&[], &[], &[]).is_empty());
    }

    #[test]
    fn a_blur_keeps_the_sum_and_has_its_width() {
        for (peak, width) in [(100, 3.0), (100, 0.7), (1, 3.0)] {
            let mut values = [0.0_f32; 201];
            values[peak] = 1.0;
            blur(&mut values, width);
            assert!((values.iter().sum::<f32>() - 1.0).abs() < 1e-4, "{peak}, {width}");
            let variance: f32 = values.iter().enumerate().map(|(at, share)| share * (at as f32 - 100.0).powi(2)).sum();
            assert!(peak != 100 || (variance.sqrt() - width).abs() < 1e-2, "{width}: {variance}");
        }
    }

    #[test]
    fn a_blurred_path_keeps_its_ends_and_its_direction() {
        let path: Vec<f32> = wave(1.0).enumerate().map(|(at, wobble)| at as f32 + 0.9 * wobble).collect();
        for width in [0.0, 2.0, 500.0] {
            let blurred = blur_path(&path, width);
            assert_eq!((blurred[0], blurred[39]), (path[0], path[39]));
            assert!(blurred.is_sorted(), "{width}");
        }
        assert!(blur_path(&path, 4.0)[10..30].windows(2).all(|pair| (pair[1] - pair[0] - 1.0).abs() < 0.05));
    }
}
