//! Measures a track's noise by its sixth differences, which human motion barely reaches.

use std::f32::consts::SQRT_2;

use glam::Vec3;
use posewright_core::Landmark;
use posewright_core::stats::{median, smoothstep};
use posewright_motion::smooth::blur;

use crate::body::Proportions;

/// The frame time, in seconds, for which the constants here are stated. They were tuned on CMU clips with added noise.
pub(super) const TICK: f32 = 1.0 / 30.0;
/// A bone whose length varies by this much, in metres, is surely not from a rig or an optical system.
const LOOSE_BONE: f32 = 0.002;
/// The share of a bone's variation in length that counts as jitter. Trackers filter their output, which hides much of
/// their noise from differences between frames; the bones still show it.
const JITTER_IN_SPREAD: f32 = 0.3;
const SIXTH: [f32; 7] = [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0];
/// The deviations of the second and the sixth difference of unit white noise: √6 and √924.
const SECOND_GAIN: f32 = 2.449;
const SIXTH_GAIN: f32 = 30.4;
/// The median size of a unit normal variable.
const MEDIAN_SIZE: f32 = 0.6745;
/// Less noise than this, in metres, is taken as this, which keeps ratios finite.
pub(super) const NO_NOISE: f32 = 1e-6;
/// The steady noise is measured this often, in seconds, over twice as long.
const STEADY_SECONDS: f32 = 2.0;
/// A median of fewer differences than this is not believed.
const FEWEST_DIFFERENCES: usize = 20;
/// A burst of noise is measured over about this many seconds each way.
const BURST_SECONDS: f32 = 0.07;
/// The power of the sixth difference over that of the second, each scaled to white noise, below which a track's
/// roughness is motion and above which it is noise. A punch gives under 0.1, a step 0.8 and a spike 1.
const WHITENESS: (f32, f32) = (0.15, 0.5);
/// A stream's noise estimate changes by at most this share in a tick, once it has settled.
const SETTLED_RATE: f32 = 0.04;

/// What is known of a sensor apart from the track at hand.
#[derive(Debug, Clone, Copy)]
pub(super) struct NoisePrior {
    /// The noise is at least this, in metres.
    pub least_noise: f32,
    /// How far a short rough stretch is blamed on the sensor and not on an impact, from 0 to 1.
    pub bursts: f32,
}

/// By how much the measured noise is multiplied at this strength.
pub(super) fn noise_gain(strength: f32) -> f32 {
    strength * strength.sqrt()
}

/// What the bones tell of the sensor at `landmark`.
pub(super) fn noise_prior(landmark: Landmark, body: &Proportions) -> NoisePrior {
    let loosest = Landmark::BODY.iter().map(|&joint| body.spread[joint]).fold(0.0, f32::max);
    NoisePrior { least_noise: JITTER_IN_SPREAD * body.spread[landmark], bursts: smoothstep(0.0, LOOSE_BONE, loosest) }
}

/// How many frames apart differences are taken, so that every frame rate measures the same band.
pub(super) fn stride(dt: f32) -> usize {
    ((TICK / dt).round() as usize).max(1)
}

/// The second and the sixth difference about the middle of seven samples, scaled to the deviation of white noise.
fn differences(window: [Vec3; 7]) -> (Vec3, Vec3) {
    let sixth: Vec3 = window.iter().zip(SIXTH).map(|(&sample, factor)| (sample - window[3]) * factor).sum();
    ((window[2] - 2.0 * window[3] + window[4]) / SECOND_GAIN, sixth / SIXTH_GAIN)
}

/// The share of roughness with these powers that is noise.
fn whiteness(second: Vec3, sixth: Vec3) -> f32 {
    smoothstep(WHITENESS.0, WHITENESS.1, sixth.element_sum() / (second.element_sum() + NO_NOISE * NO_NOISE))
}

/// The deviation that the finite ones of these sixth differences show, if there are at least `fewest`.
fn deviation(sixths: &[Vec3], fewest: usize) -> Option<Vec3> {
    let mut sizes = Vec::with_capacity(sixths.len());
    let mut deviation = Vec3::ZERO;
    for axis in 0..3 {
        sizes.clear();
        sizes.extend(sixths.iter().map(|sixth| sixth[axis].abs()).filter(|size| size.is_finite()));
        deviation[axis] = median(&mut sizes).filter(|_| sizes.len() >= fewest)? / MEDIAN_SIZE;
    }
    Some(deviation)
}

/// The roughness of a whole track.
pub(super) struct Roughness {
    seconds: Vec<Vec3>,
    sixths: Vec<Vec3>,
    dt: f32,
}

impl Roughness {
    /// Of `samples`, which are NaN where they are no evidence.
    pub fn of(samples: &[Vec3], dt: f32) -> Self {
        let stride = stride(dt);
        let about = |i: usize| {
            if i < 3 * stride || i + 3 * stride >= samples.len() {
                return (Vec3::NAN, Vec3::NAN);
            }
            differences(std::array::from_fn(|tap| samples[i + tap * stride - 3 * stride]))
        };
        let (seconds, sixths) = (0..samples.len()).map(about).unzip();
        Self { seconds, sixths, dt }
    }

    /// The noise's usual deviation over the whole track.
    pub fn usual(&self) -> Vec3 {
        deviation(&self.sixths, 1).unwrap_or_default()
    }

    /// The noise's variance in each frame: the median of the seconds around it, or more within a burst.
    pub fn variances(self, sensor: NoisePrior) -> Vec<Vec3> {
        let (count, hop) = (self.sixths.len(), ((STEADY_SECONDS / self.dt) as usize).max(FEWEST_DIFFERENCES));
        let usual = self.usual();
        let knot = |index: usize| {
            let start = (index * hop).saturating_sub(hop).min(count.saturating_sub(2 * hop));
            let local = deviation(&self.sixths[start..(start + 2 * hop).min(count)], FEWEST_DIFFERENCES);
            local.unwrap_or(usual).max(Vec3::splat(sensor.least_noise.max(NO_NOISE)))
        };
        let knots: Vec<Vec3> = (0..count / hop + 2).map(knot).collect();
        let [seconds, sixths] = [self.seconds, self.sixths].map(|mut values| {
            values.iter_mut().for_each(|value| *value = if value.is_finite() { *value * *value } else { Vec3::ZERO });
            blur(&mut values, SQRT_2 * BURST_SECONDS / self.dt);
            values
        });
        let variance = |i: usize| {
            let steady = knots[i / hop].lerp(knots[i / hop + 1], (i % hop) as f32 / hop as f32);
            (steady * steady).max(sixths[i] * (sensor.bursts * whiteness(seconds[i], sixths[i])))
        };
        (0..count).map(variance).collect()
    }
}

/// Follows the noise of a stream's track.
#[derive(Debug, Clone, Copy)]
pub(super) struct NoiseMeter {
    window: [Vec3; 7],
    readings: u16,
    /// A running median, as a deviation.
    steady: Vec3,
    /// The recent powers of the second and the sixth difference.
    powers: (Vec3, Vec3),
}

impl NoiseMeter {
    pub const NEW: Self =
        Self { window: [Vec3::NAN; 7], readings: 0, steady: Vec3::ZERO, powers: (Vec3::ZERO, Vec3::ZERO) };

    /// Takes one sample in each [`stride`]; NaN if it is no evidence.
    pub fn read(&mut self, sample: Vec3) {
        self.window.copy_within(1.., 0);
        self.window[6] = sample;
        let (second, sixth) = differences(self.window);
        let kept = (-TICK / BURST_SECONDS).exp();
        self.powers = (self.powers.0 * kept, self.powers.1 * kept);
        if !sixth.is_finite() {
            return;
        }
        self.powers.0 += second * second * (1.0 - kept);
        self.powers.1 += sixth * sixth * (1.0 - kept);
        self.readings = self.readings.saturating_add(1);
        let size = sixth.abs() / MEDIAN_SIZE;
        if self.readings == 1 {
            self.steady = Vec3::splat(size.element_sum() / 3.0);
        }
        let step = 1.0 + (1.5 / f32::from(self.readings)).max(SETTLED_RATE);
        // After a still or frozen stretch the estimate must not have to climb from nothing.
        let least = (size * 0.02).min(Vec3::splat(2e-4));
        self.steady = size.clamp(self.steady / step, self.steady * step).max(least);
    }

    /// The noise's variance now.
    pub fn variance(&self, sensor: NoisePrior) -> Vec3 {
        let steady = self.steady.max(Vec3::splat(sensor.least_noise.max(NO_NOISE)));
        // So short a mean is rough: only what stands well above the steady noise is a burst.
        (steady * steady).max(self.powers.1 * (0.5 * sensor.bursts * whiteness(self.powers.0, self.powers.1)))
    }
}
