//! Smooths a stream: an adaptive Kalman filter for each point, which shares its surprises with those that it carries.
//!
//! Time is counted in ticks. The constants were fitted together, for the least error of place and acceleration.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_motion::smooth::Inertializer;

use super::noise::{NoiseMeter, NoisePrior, TICK, noise_gain, noise_prior, stride};
use crate::body::Proportions;
use crate::confidence::torso::TORSO;
use crate::table::{ByLandmark, Draft, mount};

/// The share of the torso's surprise that is always believed, and its square, in variances, at which half the rest is.
const TORSO_BELIEF: (f32, f32) = (0.33, 45.0);
/// The share of its parent's correction that a limb's joint takes, and that a finger or a point of the face takes.
const LIMB_SHARE: f32 = 0.3;
const MOUNTED_SHARE: f32 = 0.8;
/// The share of such a correction that goes into the velocity.
const SHARED_VELOCITY: f32 = 0.74;
/// Surprises that keep their sign are motion. This much of their mean is kept from tick to tick.
const DRIFT_MEMORY: f32 = 0.71;
/// The squared mean surprise, in variances of the noise, above which it counts in full as acceleration.
const CLEAR_DRIFT: f32 = 45.0;
/// The variance of the acceleration: as a share of the noise's at rest, and of the squared speed about the hips.
const RESTING_PROCESS_NOISE: f32 = 3e-4;
const MOVING_PROCESS_NOISE: f32 = 0.05;
/// How far an unforeseen acceleration moves the place and the velocity together.
const COUPLING: f32 = 0.74;
/// The share of a change of velocity that is expected again in the next tick.
const MOMENTUM: f32 = 0.38;
/// Limbs swing back: the share of the speed about the hips that is expected to be lost in a tick.
const DRAG: f32 = 0.28;
/// The roughness of invented points, in metres.
const INVENTED_NOISE: f32 = 0.012;
/// A bone's recent length keeps this share of itself from tick to tick.
const LENGTH_MEMORY: f32 = 0.7;
/// A change of a bone's length is a spike beyond this many deviations of the noise, plus this many metres.
const STRETCH_SLACK: (f32, f32) = (2.5, 0.01);
/// A spike's size over the change of length that it causes.
const SPIKE_PER_STRETCH: f32 = 3.0;
/// The half-life, in seconds, with which a hidden step is let out. A fiftieth of it is left after 0.14 s.
const EASING: f32 = 0.033;

/// The filter of one point. Each axis has its own variances.
#[derive(Debug, Clone, Copy)]
struct PointFilter {
    /// NaN while the point is absent.
    place: Vec3,
    velocity: Vec3,
    acceleration: Vec3,
    /// The variance of the place, its covariance with the velocity, and the variance of that.
    covariance: [Vec3; 3],
    drift: Vec3,
    /// How far this frame's samples moved the place from its prediction.
    correction: Vec3,
    /// The recent distance from its parent.
    length: f32,
    trusted: bool,
    spiked: bool,
    ease: Inertializer,
}

impl PointFilter {
    fn at(place: Vec3, trusted: bool) -> Self {
        Self {
            place,
            velocity: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            covariance: [Vec3::splat(1e-4), Vec3::ZERO, Vec3::splat(1e-3)],
            drift: Vec3::ZERO,
            correction: Vec3::ZERO,
            length: f32::NAN,
            trusted,
            spiked: false,
            ease: Inertializer::default(),
        }
    }

    fn predict(&mut self, hips_velocity: Vec3, ticks: f32) {
        let drag = (self.velocity - hips_velocity) * (1.0 - (1.0 - DRAG).powf(ticks));
        self.velocity += self.acceleration * ticks.min(1.0) - drag;
        self.place += self.velocity * ticks;
    }

    /// Moves towards `sample`, whose noise has this `variance`, after the correction `shared` from what carries it.
    fn correct(&mut self, sample: Vec3, variance: Vec3, shared: Vec3, hips_velocity: Vec3, ticks: f32) {
        let surprise = sample - self.place - shared;
        self.drift = surprise.lerp(self.drift, DRIFT_MEMORY.powf(ticks));
        let drift = 0.8 * self.drift * self.drift + 0.2 * self.drift.length_squared() / 3.0;
        let process_noise = variance * RESTING_PROCESS_NOISE
            + drift * drift / (drift + variance * (CLEAR_DRIFT * ticks.min(1.0)))
            + MOVING_PROCESS_NOISE * self.velocity.distance_squared(hips_velocity) / 3.0;
        let ([place, both, velocity], added) = (self.covariance, process_noise * ticks);
        let place = place + (2.0 * both + (velocity + added) * ticks) * ticks;
        let both = both + (velocity + added * COUPLING) * ticks;
        let total = place + variance;
        let (gain, velocity_gain, left) = (place / total, both / total, variance / total);
        self.covariance = [place * left, both * left, (velocity + added - velocity_gain * both).max(Vec3::ZERO)];

        self.correction = shared + gain * surprise;
        self.place += self.correction;
        let change = shared * (SHARED_VELOCITY / ticks.max(1.0)) + velocity_gain * surprise;
        self.velocity += change;
        self.acceleration = self.acceleration * (1.0 - ticks).max(0.0) + change * MOMENTUM;
    }

    /// Goes along with a `step` that is no motion, and lets the output follow gently.
    fn jump(&mut self, step: Vec3) {
        self.ease.offset -= step;
        self.place += step;
        (self.length, self.drift) = (f32::NAN, Vec3::ZERO);
    }

    /// `sample`, drawn in if it stretches its bone to `length`. No motion does that, so it needs no second look.
    fn screened(&mut self, sample: Vec3, length: f32, variance: Vec3, ticks: f32) -> Vec3 {
        let slack = STRETCH_SLACK.0 * variance.max_element().sqrt() + STRETCH_SLACK.1;
        let stretch = (length - self.length).abs() - slack;
        let spiked_before = std::mem::replace(&mut self.spiked, stretch > 0.0);
        if !self.spiked {
            let kept = (self.length - length) * LENGTH_MEMORY.powf(ticks);
            self.length = length + if kept.is_finite() { kept } else { 0.0 };
            return sample;
        }
        let false_part = (sample - self.place).clamp_length_max(SPIKE_PER_STRETCH * stretch);
        if spiked_before {
            // What lasts a second frame is where the sensor now has the joint.
            self.jump(false_part);
            return sample;
        }
        sample - false_part
    }
}

/// Smooths the points of a stream, and eases each joint over the step where a fault begins or ends.
#[derive(Debug, Clone)]
pub(crate) struct LiveSmoother {
    dt: f32,
    strength: f32,
    /// Frames until the noise is next read.
    countdown: usize,
    filters: Box<ByLandmark<PointFilter>>,
    meters: Box<ByLandmark<NoiseMeter>>,
}

impl LiveSmoother {
    pub fn new(dt: f32, strength: f32) -> Self {
        let filters = Box::new(ByLandmark::all(PointFilter::at(Vec3::NAN, false)));
        Self { dt, strength, countdown: 0, filters, meters: Box::new(ByLandmark::all(NoiseMeter::NEW)) }
    }

    pub fn step(&mut self, draft: &mut Draft, body: &Proportions) {
        if self.strength <= 0.0 {
            return;
        }
        let ticks = self.dt / TICK;
        let variances = self.measure(draft, body);
        let hips_velocity = self.filters[Hips].velocity;
        for &landmark in Landmark::ALL {
            let (filter, sample) = (&mut self.filters[landmark], draft.points[landmark]);
            let trusted = draft.trusts(landmark);
            if !(sample.is_finite() && filter.place.is_finite()) {
                *filter = PointFilter::at(Vec3::NAN, trusted);
                continue;
            }
            filter.predict(hips_velocity, ticks);
            if filter.trusted != trusted {
                // The source has changed. What noise explains of the step is left to the filter.
                let step = sample - filter.place;
                let size = step.length_squared();
                filter.jump(step * (size / (size + 4.0 * variances[landmark].element_sum())));
                filter.trusted = trusted;
            }
        }
        let torso = self.torso_surprise(draft, &variances, ticks);
        for &landmark in Landmark::ALL {
            let sample = draft.points[landmark];
            if !self.filters[landmark].place.is_finite() {
                self.filters[landmark].place = sample;
                continue;
            }
            let parent = mount(landmark).or(landmark.parent()).map(|parent| &self.filters[parent]);
            let (shared, length) = match parent {
                Some(parent) if mount(landmark).is_some() => (parent.correction * MOUNTED_SHARE, f32::NAN),
                Some(parent) if !TORSO.contains(&landmark) => {
                    (parent.correction * LIMB_SHARE, sample.distance(parent.place))
                }
                _ => (torso, f32::NAN),
            };
            let filter = &mut self.filters[landmark];
            let length = if filter.trusted { length } else { f32::NAN };
            let sample = filter.screened(sample, length, variances[landmark], ticks);
            filter.correct(sample, variances[landmark], shared, hips_velocity, ticks);
            let eased = filter.place + filter.ease.step(self.dt, EASING);
            if !draft.protected[landmark] && eased.is_finite() {
                draft.points[landmark] = eased;
            }
        }
    }

    /// The variance of each point's noise in this frame.
    fn measure(&mut self, draft: &Draft, body: &Proportions) -> ByLandmark<Vec3> {
        let due = self.countdown == 0;
        self.countdown = if due { stride(self.dt) } else { self.countdown } - 1;
        let scale = noise_gain(self.strength).powi(2);
        ByLandmark::from_fn(|landmark| {
            let (meter, trusted) = (&mut self.meters[landmark], draft.trusts(landmark));
            if due {
                meter.read(if trusted { draft.points[landmark] } else { Vec3::NAN });
            }
            if !draft.points.has(landmark) {
                return Vec3::ONE;
            }
            let sensor = noise_prior(landmark, body);
            let sensor = if trusted { sensor } else { NoisePrior { least_noise: INVENTED_NOISE, ..sensor } };
            (meter.variance(sensor) * scale).max(Vec3::splat(1e-12))
        })
    }

    /// How far the whole torso is from where it was expected, less what noise explains.
    fn torso_surprise(&self, draft: &Draft, variances: &ByLandmark<Vec3>, ticks: f32) -> Vec3 {
        let (mut sum, mut weight) = (Vec3::ZERO, Vec3::splat(1e-6));
        for joint in TORSO {
            let surprise = draft.points[joint] - self.filters[joint].place;
            if surprise.is_finite() {
                (sum, weight) = (sum + surprise / variances[joint], weight + variances[joint].recip());
            }
        }
        let mean = sum / weight;
        let clarity = mean * mean * weight;
        let belief = (clarity + TORSO_BELIEF.0 * TORSO_BELIEF.1) / (clarity + TORSO_BELIEF.1);
        mean * (1.0 - (1.0 - belief).max(Vec3::ZERO).powf(ticks))
    }
}
