//! Fourier transforms of curves that do not repeat.

use std::f64::consts::PI;

use posewright_motion::fourier::{Complex, Fft};

use super::predict::{continuation, detrended, line};

/// `values` with each wave multiplied by `gain` of its cycles per value, and not shifted. The mean stays.
///
/// The curve is continued by `margin` values at each end, which should be as far as the filter reaches.
pub fn filtered(fft: &mut Fft, values: &[f64], margin: usize, gain: &dyn Fn(f64) -> f64) -> Vec<f64> {
    let margin = margin.min(values.len()).max(8);
    let (count, (mean, slope)) = (values.len(), line(values));
    let waves = detrended(values);
    let reversed: Vec<f64> = waves.iter().rev().copied().collect();
    let length = (count + 4 * margin).next_power_of_two();
    let mut padded = waves.clone();
    padded.resize(length, 0.0);
    let ends = continuation(&waves, 2 * margin).into_iter().zip(continuation(&reversed, 2 * margin));
    for (step, (after, before)) in ends.enumerate() {
        let fade = 0.5 + 0.5 * (PI * step.saturating_sub(margin) as f64 / margin as f64).cos();
        (padded[count + step], padded[length - 1 - step]) = (after * fade, before * fade);
    }

    let mut coefficients = fft.forward(padded);
    for (cycles, coefficient) in coefficients.iter_mut().enumerate() {
        *coefficient *= gain(cycles as f64 / length as f64) / length as f64;
    }
    let result = fft.inverse(coefficients, length);
    let (middle, slope) = ((count as f64 - 1.0) / 2.0, slope * gain(0.0));
    (0..count).map(|index| result[index] + mean + slope * (index as f64 - middle)).collect()
}

/// The power of `values` under a Hann window, at `length / 2 + 1` frequencies, for finding peaks between bins.
pub fn fine_power(fft: &mut Fft, values: &[f64], length: usize) -> Vec<f64> {
    let window = |index: usize| (PI * (index as f64 + 0.5) / values.len() as f64).sin().powi(2);
    let mut padded: Vec<f64> = detrended(values).iter().enumerate().map(|(at, value)| value * window(at)).collect();
    padded.resize(length, 0.0);
    fft.forward(padded).iter().map(Complex::norm_sqr).collect()
}
