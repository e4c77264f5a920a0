//! Smooths one whole track, looking both ways.

use glam::Vec3;
use posewright_core::stats::runs;
use posewright_motion::smooth::{blur, fit};

use super::noise::{NoisePrior, Roughness, TICK, noise_gain};

/// Rounds in which the motion's acceleration is measured on the last curve, and the curve fitted again.
const ROUNDS: usize = 3;
/// The stiffness of the first curve, which passes what is below 5 Hz.
const FIRST_STIFFNESS: f32 = 1.0;
/// The stiffness at rest, which passes what is below 1.5 Hz.
const MOST_STIFFNESS: f32 = 100.0;
/// Enough stiffness to carry the curve across a gap, and too little to move a sample.
const LEAST_STIFFNESS: f32 = 1e-4;
/// The motion's acceleration is averaged by a blur of this many seconds.
const ACTIVITY_SECONDS: f32 = 0.0694;
/// The variance of the motion's acceleration over that of the curve's, which has lost some.
const ACTIVITY_GAIN: f32 = 1.3;
/// The curve is stiffened, in up to this many rounds, wherever it accelerates harder than this, in metres a second
/// squared; but not where the noise is under `EXACT` metres, as such a sensor is believed.
const TAMING_ROUNDS: usize = 6;
const HARDEST_ACCELERATION: f32 = 110.0;
const EXACT: f32 = 0.003;
/// The stiffness of invented stretches, which passes what is below 4 Hz.
const INVENTED_STIFFNESS: f32 = 2.0;
/// Within this many seconds of a seen sample, an invented one gives way to the motion that was seen.
const EDGE_SECONDS: f32 = 0.1;
/// The weights of a sample that has no say, and of one that must not move.
const IGNORED: f32 = 1e-9;
const PINNED: f32 = 1e9;
/// A spike stands at least this far off, in metres, and in deviations of the usual noise.
const SPIKE_METRES: f32 = 0.015;
const SPIKE_DEVIATIONS: f32 = 4.0;
/// Removing a spike leaves at most this share of the acceleration's power about it. A sharp rebound leaves a third.
const SPIKE_REMAINDER: f32 = 0.12;
/// With frames further apart than this, in seconds, a whole gesture may look like a spike.
const SPIKE_FRAME_TIME: f32 = 0.055;

/// Evenly timed samples in metres, NaN where there is none.
pub(super) struct Series {
    samples: Vec<Vec3>,
    /// False for a sample that was invented.
    is_seen: Vec<bool>,
    dt: f32,
}

impl Series {
    pub fn new(samples: impl Iterator<Item = (Vec3, bool)>, dt: f32) -> Self {
        let (samples, is_seen) = samples.unzip();
        Self { samples, is_seen, dt }
    }

    pub fn samples(&self) -> &[Vec3] {
        &self.samples
    }

    /// The usual deviation of the noise along each axis.
    pub fn noise(&self) -> Vec3 {
        Roughness::of(&self.evidence(), self.dt).usual()
    }

    /// The track without its jitter, whose measured size is multiplied by `gain`; NaN where it was NaN.
    pub fn smoothed(&self, sensor: NoisePrior, gain: f32, strength: f32) -> Vec<Vec3> {
        let mut evidence = self.evidence();
        let mut roughness = Roughness::of(&evidence, self.dt);
        let limit = SPIKE_METRES.max(SPIKE_DEVIATIONS * roughness.usual().length()) / strength;
        if self.dt < SPIKE_FRAME_TIME && drop_spikes(&mut evidence, limit) {
            roughness = Roughness::of(&evidence, self.dt);
        }
        let mut curve = held(&self.samples);
        let seen_curve = self.fit_seen(&evidence, &curve, &roughness.variances(sensor), gain);
        for ((point, seen), &is_seen) in curve.iter_mut().zip(seen_curve).zip(&self.is_seen) {
            if is_seen {
                *point = seen;
            }
        }
        self.fit_invented(&mut curve, strength);
        curve.iter().zip(&self.samples).map(|(&point, was)| if was.is_finite() { point } else { Vec3::NAN }).collect()
    }

    fn evidence(&self) -> Vec<Vec3> {
        let seen = |(&sample, &is_seen): (&Vec3, &bool)| if is_seen { sample } else { Vec3::NAN };
        self.samples.iter().zip(&self.is_seen).map(seen).collect()
    }

    /// What turns a stiffness for ticks into one with the same cut-off at this frame rate.
    fn rate_scale(&self) -> f32 {
        (TICK / self.dt).powi(4)
    }

    fn fit_seen(&self, evidence: &[Vec3], samples: &[Vec3], variances: &[Vec3], gain: f32) -> Vec<Vec3> {
        let weights: Vec<f32> = evidence.iter().map(|point| if point.is_finite() { 1.0 } else { IGNORED }).collect();
        let (scale, power) = (self.rate_scale(), gain * gain);
        let first = (FIRST_STIFFNESS * scale * power).max(LEAST_STIFFNESS);
        let mut stiffness = vec![Vec3::splat(first); samples.len()];
        for _ in 0..ROUNDS {
            let mut activity = accelerations(&fit(samples, &weights, &stiffness));
            blur(&mut activity, ACTIVITY_SECONDS / self.dt);
            for ((stiffness, activity), variance) in stiffness.iter_mut().zip(activity).zip(variances) {
                // A joint that is busy along one axis is seldom quiet along the others.
                let motion = (activity + activity.element_sum() / 3.0) * (0.5 * ACTIVITY_GAIN * scale);
                *stiffness =
                    (power * scale / (motion / *variance + 1.0 / MOST_STIFFNESS)).max(Vec3::splat(LEAST_STIFFNESS));
            }
        }
        let mut curve = fit(samples, &weights, &stiffness);
        // The estimate of activity feeds on itself, so a noisy sensor's own lurches would pass as violent motion.
        let most = (HARDEST_ACCELERATION * self.dt * self.dt / gain.max(0.1)).powi(2);
        for _ in 0..TAMING_ROUNDS {
            let squares = accelerations(&curve);
            let is_lurch = |&i: &usize| squares[i].element_sum() > most && variances[i].element_sum() > EXACT.powi(2);
            let lurches: Vec<usize> = (0..curve.len()).filter(is_lurch).collect();
            if lurches.is_empty() {
                break;
            }
            lurches.into_iter().for_each(|i| stiffness[i] = stiffness[i] * 1.5 + 0.03 * scale);
            curve = fit(samples, &weights, &stiffness);
        }
        curve
    }

    /// Smooths the invented stretches of `curve` into the rest, which stays.
    fn fit_invented(&self, curve: &mut [Vec3], strength: f32) {
        let count = curve.len();
        let invented = |i: usize| !self.is_seen[i] && self.samples[i].is_finite();
        let stretches = runs(count, invented);
        if stretches.is_empty() {
            return;
        }
        let mut weights: Vec<f32> = self.samples.iter().map(|s| if s.is_finite() { PINNED } else { IGNORED }).collect();
        for run in &stretches {
            for i in run.clone() {
                let before = if run.start > 0 { i + 1 - run.start } else { count };
                let after = if run.end < count { run.end - i } else { count };
                weights[i] = (before.min(after) as f32 * self.dt / EDGE_SECONDS).min(1.0).powi(2);
            }
        }
        let stiffness = INVENTED_STIFFNESS * self.rate_scale() * noise_gain(strength).powi(2);
        let smooth = fit(curve, &weights, &vec![Vec3::splat(stiffness); count]);
        stretches.into_iter().for_each(|run| curve[run.clone()].copy_from_slice(&smooth[run]));
    }
}

/// `samples` with each NaN replaced by the last value before it, or else the first after it.
fn held(samples: &[Vec3]) -> Vec<Vec3> {
    let mut last = samples.iter().copied().find(|sample| sample.is_finite()).unwrap_or_default();
    let hold = |&sample: &Vec3| {
        last = if sample.is_finite() { sample } else { last };
        last
    };
    samples.iter().map(hold).collect()
}

/// The squared second difference about each point; at each end, that of the point beside it.
fn accelerations(curve: &[Vec3]) -> Vec<Vec3> {
    let about = |i: usize| {
        let i = i.clamp(1, curve.len() - 2);
        let change = (curve[i + 1] - curve[i]) - (curve[i] - curve[i - 1]);
        change * change
    };
    if curve.len() < 3 { vec![Vec3::ZERO; curve.len()] } else { (0..curve.len()).map(about).collect() }
}

/// Makes NaN each sample that alone stands over `limit` off the path of its neighbours. True if there was one.
fn drop_spikes(samples: &mut [Vec3], limit: f32) -> bool {
    let mut found = false;
    for i in 2..samples.len().saturating_sub(2) {
        let [a, b, c] = [i - 1, i, i + 1].map(|at| samples[at - 1] - 2.0 * samples[at] + samples[at + 1]);
        let off = (a - 2.0 * b + c) / 6.0;
        let power = a.length_squared() + b.length_squared() + c.length_squared();
        if off.length() > limit && power - 6.0 * off.length_squared() < SPIKE_REMAINDER * power {
            (samples[i], found) = (Vec3::NAN, true);
        }
    }
    found
}
