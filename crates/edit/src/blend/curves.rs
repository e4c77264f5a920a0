//! Small tools for evenly sampled curves.

use std::ops::{Add, Mul, Sub};

use posewright_core::rotation::wrap;

/// A number or a vector.
pub(super) trait Value: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}
impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Value for T {}

/// The value at a fractional `index`, which is clamped to the curve.
pub(super) fn at<T: Value>(curve: &[T], index: f64) -> T {
    let index = index.clamp(0.0, (curve.len() - 1) as f64);
    let (before, after) = (curve[index as usize], curve[(index as usize + 1).min(curve.len() - 1)]);
    before + (after - before) * index.fract() as f32
}

/// A Gaussian blur of `width` samples. It keeps both ends and any straight line, and makes no slope that is outside
/// the range of those that it was given.
pub(super) fn smoothed<T: Value>(curve: &[T], width: f32) -> Vec<T> {
    let last = curve.len().saturating_sub(1);
    let radius = ((3.0 * width) as usize).min(last);
    let kernel: Vec<f32> = (1..=radius).map(|away| (-0.5 * (away as f32 / width).powi(2)).exp()).collect();
    let total = 1.0 + 2.0 * kernel.iter().sum::<f32>();
    let blur = |index: usize| {
        let here = curve[index];
        kernel.iter().zip(1..).fold(here, |sum, (weight, away)| {
            // Past an end, the curve goes on as its own reflection through that end.
            let before = if away <= index { curve[index - away] } else { curve[0] * 2.0 - curve[away - index] };
            let ahead = index + away;
            let after = if ahead <= last { curve[ahead] } else { curve[last] * 2.0 - curve[2 * last - ahead] };
            sum + ((before - here) + (after - here)) * (weight / total)
        })
    };
    (0..curve.len()).map(blur).collect()
}

/// The same angles, with whole turns added so that they do not jump.
pub(super) fn unwrapped(angles: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let mut last = 0.0;
    let follow = |angle: f32| {
        last += wrap(angle - last);
        last
    };
    angles.into_iter().map(follow).collect()
}

/// The whole number of frames nearest to `seconds`.
pub(super) fn frames(seconds: f64, frame_time: f64) -> usize {
    (seconds / frame_time).round() as usize
}
