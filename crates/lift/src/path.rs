//! The path of the hips that best fits the picture, the gait, the still feet and free fall.

use glam::{Mat3, Vec3};
use posewright_core::stats::smoothstep;
use posewright_motion::banded::Banded;
use posewright_motion::flight::GRAVITY;
use posewright_motion::smooth::decay;

use crate::estimate::Estimate;
use crate::evidence::{self, Evidence};
use crate::matrix::inverse;

/// The hips' acceleration, in metres a second squared, and the seconds for which it lasts.
const ACCELERATION: (f32, f32) = (5.0, 0.05);
/// How far that is from free fall in flight: along the floor, and up, where a child's differs from an adult's.
const FALLING: Vec3 = Vec3::new(1.5, 3.5, 1.5);
/// While nobody is seen, they are taken to go no faster than about this, in metres a second.
const UNSEEN_SPEED: f32 = 1.0;
/// Keeps a path that the picture does not place from being free to lie anywhere.
const ANCHOR: f32 = 1e-3;
/// A picture that is this many standard deviations from the path shows a cut, or someone else.
const SURPRISE: f32 = 12.0;
/// What a moving camera or a change of lens has added to the picture's place fades with this half-life, in seconds.
const RETURNING: f32 = 60.0;

/// A sum of squares in three unknowns a frame, each of which ties at most three frames together.
struct NormalEquations {
    matrix: Banded<f64>,
    right: Vec<f64>,
}

impl NormalEquations {
    /// Asks that the frames from `first` on, times `factors`, add up to the evidence.
    fn add(&mut self, first: usize, factors: &[f64], Evidence { value, weight }: Evidence) {
        let weight = weight.as_dmat3();
        let pull = weight * value.as_dvec3();
        let unknowns = || (first..).zip(factors).flat_map(|(frame, &by)| (0..3).map(move |axis| (frame, axis, by)));
        for (frame, axis, by) in unknowns() {
            self.right[3 * frame + axis] += by * pull[axis];
            for (other, across, times) in unknowns().take_while(|other| (other.0, other.1) <= (frame, axis)) {
                self.matrix.add(3 * frame + axis, 3 * other + across, by * times * weight.col(axis)[across]);
            }
        }
    }
}

/// For a whole take, whose estimates are level. Unless the camera `is_steady`, the picture says nothing of the path.
pub(crate) fn of_take(estimates: &[Option<Estimate>], dt: f32, is_steady: bool) -> Vec<Vec3> {
    let unknowns = 3 * estimates.len();
    let matrix = Banded::new((0..unknowns).map(|row| (row / 3).saturating_sub(2) * 3));
    let mut fit = NormalEquations { matrix, right: vec![0.0; unknowns] };
    let towards = |value: Vec3, weights: Vec3| Evidence { value, weight: Mat3::from_diagonal(weights) };
    fit.add(0, &[1.0], towards(Vec3::ZERO, Vec3::splat(if is_steady { ANCHOR } else { ANCHOR.recip() })));
    for (frame, now) in estimates.iter().enumerate() {
        if let Some(now) = now.as_ref().filter(|_| is_steady) {
            fit.add(frame, &[1.0], evidence::place(now, dt));
        }
        let Some(next) = estimates.get(frame + 1) else { break };
        let stride = now.as_ref().zip(next.as_ref()).map(|(now, next)| evidence::stride(now, next, dt));
        let unseen = towards(Vec3::ZERO, Vec3::splat((UNSEEN_SPEED.powi(2) * dt).recip()));
        fit.add(frame, &[-1.0, 1.0], stride.unwrap_or(unseen));
        if frame > 0 {
            let flying = now.as_ref().map_or(0.0, |now| smoothstep(0.4, 0.8, now.flying));
            let spread = Vec3::splat(ACCELERATION.0).lerp(FALLING, flying);
            let weights = (spread * spread * ACCELERATION.1 * dt.powi(3)).recip();
            fit.add(frame - 1, &[1.0, -2.0, 1.0], towards(Vec3::NEG_Y * flying * GRAVITY * dt * dt, weights));
        }
    }
    fit.matrix.solve(&mut fit.right);
    fit.right.as_chunks().0.iter().map(|place: &[f64; 3]| Vec3::from(place.map(|value| value as f32))).collect()
}

/// The same for a stream: a Kalman filter, in the camera's axes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LivePath {
    /// From where the hips were first seen.
    pub hips: Vec3,
    covariance: Mat3,
    /// From the picture's place to the path's, and what that was at first.
    shift: Vec3,
    first_shift: Vec3,
}

impl LivePath {
    pub fn new(first: &Estimate, dt: f32) -> Self {
        let Evidence { value, weight } = evidence::place(first, dt);
        Self { hips: Vec3::ZERO, covariance: inverse(weight), shift: -value, first_shift: -value }
    }

    /// Keeps the path where it is when the focal length is multiplied by `change`, which moves the picture's `hips`.
    pub fn refocus(&mut self, hips: Vec3, change: f32) {
        self.shift.z -= hips.z * (change - 1.0);
        self.first_shift.z *= change;
    }

    /// `before` is the estimate of the frame before, if it showed anyone.
    pub fn step(&mut self, before: Option<&Estimate>, now: &Estimate, dt: f32, is_steady: bool) {
        let stride = before.map(|before| evidence::stride(before, now, dt));
        self.hips += stride.map_or(Vec3::ZERO, |stride| stride.value);
        let Evidence { value, weight } = evidence::place(now, dt);
        if !is_steady {
            self.shift = self.hips - value;
            return;
        }
        self.shift = self.first_shift.lerp(self.shift, decay(dt, RETURNING));
        let (miss, noise) = (value + self.shift - self.hips, inverse(weight));
        // A frame's weight is its share of a second or so.
        let is_lost = stride.is_none() || miss.dot(weight * miss) > SURPRISE.powi(2) * dt;
        self.covariance += stride.filter(|_| !is_lost).map_or(noise * dt.sqrt(), |stride| inverse(stride.weight));
        let gain = self.covariance * inverse(self.covariance + noise);
        self.hips += gain * miss;
        self.covariance = (Mat3::IDENTITY - gain) * self.covariance;
    }
}
