//! What the estimates say of the hips' path, and how firmly. The offline fit and the live filter weigh the same things.
//!
//! Errors last for some time, so a frame counts for its share of that time, whatever the frame rate.

use glam::{Mat3, Vec3};
use posewright_core::stats::smoothstep;
use posewright_motion::contact::HoldTimes;

use crate::body::FEET;
use crate::estimate::Estimate;
use crate::matrix::about;

/// The seconds for which an error lasts: of the hips' velocity, and of a still foot's motion against the hips.
const LASTS: (f32, f32) = (0.2, 0.1);
/// The error of a still foot's velocity against the hips, across the picture and in depth, in metres a second.
const FOOT_DRIFT: (f32, f32) = (0.08, 0.16);
/// Between these probabilities of stillness a foot comes to be held.
const HELD: (f32, f32) = (0.3, 0.85);
/// A tracker's errors are slow, so a still foot is held for long.
pub(crate) const HOLD: HoldTimes = HoldTimes { free: 0.06, planted: 1.5 };

/// A vector, and the inverse of its covariance.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Evidence {
    pub value: Vec3,
    pub weight: Mat3,
}

/// How firmly one of [`FEET`] is held from one frame to the next, from 0 to 1.
fn firmness(from: &Estimate, to: &Estimate, foot: usize) -> f32 {
    smoothstep(HELD.0, HELD.1, from.still[foot].midpoint(to.still[foot]))
}

/// How firmly one of [`FEET`] is held from one frame to the next, and how far it moves while the hips go by `travel`.
pub(crate) fn slip(from: &Estimate, to: &Estimate, foot: usize, travel: Vec3) -> (f32, Vec3) {
    (firmness(from, to, foot), travel + to.points[FEET[foot]] - from.points[FEET[foot]])
}

/// Where the picture puts the hips.
pub(crate) fn place(now: &Estimate, dt: f32) -> Evidence {
    Evidence { value: now.hips, weight: now.weight * dt }
}

/// How far the body itself says that the hips moved in a frame: by its gait, and by the feet that stood still.
pub(crate) fn stride(from: &Estimate, to: &Estimate, dt: f32) -> Evidence {
    let gait = 3.0 / (LASTS.0 * dt * to.velocity_error.powi(2));
    let (mut held, mut pushed) = (0.0, Vec3::ZERO);
    for (foot, point) in FEET.into_iter().enumerate() {
        let firm = firmness(from, to, foot).powi(2);
        held += firm;
        pushed += (from.points[point] - to.points[point]) * firm;
    }
    let feet = about(to.sight, FOOT_DRIFT.0.powi(-2), FOOT_DRIFT.1.powi(-2)) / (LASTS.1 * dt);
    let weight = Mat3::from_diagonal(Vec3::splat(gait)) + feet * held;
    // Inverted near one, as the determinant would pass what a float holds.
    let value = (weight / gait).inverse() * (from.velocity.midpoint(to.velocity) * dt + feet * pushed / gait);
    Evidence { value, weight }
}
