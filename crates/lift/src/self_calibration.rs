//! Holds the travel that the picture shows against the travel that the body shows.
//!
//! Under a steady camera they agree across the picture, and in depth they differ by the error of the focal length.

use glam::{Vec3, Vec3Swizzles};
use posewright_motion::smooth::decay;

use crate::estimate::Estimate;
use crate::evidence;
use crate::lens::USUAL_FOCAL;

/// The seconds over which the two are compared: long enough for a step or two.
const WINDOW: f32 = 0.8;
/// They agree to within these metres, this share of the travel, and this many times the velocity's expected error.
const AGREEMENT: (f32, f32, f32) = (0.06, 0.3, 1.0);
/// A camera moves if they disagree for more than this share of the time, and stops when that falls to the second.
const MOVING: (f32, f32) = (0.45, 0.2);
/// So many windows of agreement are assumed beforehand, so that one cut or one lost frame is no moving camera.
const BENEFIT: f32 = 3.0;
/// Less travel in depth than this, in a window, shows nothing of the lens.
const LEAST_TRAVEL: f32 = 0.25;
/// Lenses lie about the usual one with this standard deviation of their logarithm.
pub(crate) const LENSES: f32 = 0.25;
/// The error of the logarithm that is measured: of a window's picture, in metres, and of the body's stride at best.
const MEASURING: (f32, f32) = (0.2, 0.2);
/// A picture that shows less than this share of the travel in depth was taken by a camera that follows.
const FOLLOWING: f32 = 0.25;

#[derive(Debug, Clone, Copy)]
struct TravelWindow {
    start: Vec3,
    seconds: f32,
    travel: Vec3,
    error: f32,
    has_flight: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SelfCalibration {
    last: Option<(Estimate, TravelWindow)>,
    windows: f32,
    disagreements: f32,
    is_moving: bool,
    /// The sums of the body's travel in depth times itself, and times the picture's under a focal length of one.
    depth: (f32, f32),
}

impl SelfCalibration {
    /// Takes the next frame's estimate, made under `focal` and with no trust in the camera. What was seen of the camera's
    /// moving fades with the half-life `memory`.
    pub fn step(&mut self, estimate: Option<&Estimate>, focal: f32, dt: f32, memory: f32) {
        let Some((now, (before, mut window))) = estimate.zip(self.last.take()) else {
            return self.restart(estimate);
        };
        window.seconds += dt;
        window.travel += evidence::stride(&before, now, dt).value;
        window.error += now.velocity_error * dt;
        window.has_flight |= now.flying > 0.5;
        self.last = Some((*now, window));
        if window.seconds < WINDOW {
            return;
        }
        let (pictured, travel) = (now.hips - window.start, window.travel);
        // Across the line of sight, where neither the lens nor the distance matters.
        let miss = (pictured - travel).xy() - (pictured - travel).z * now.hips.xy() / now.hips.z.max(0.1);
        let allowed = AGREEMENT.0 + AGREEMENT.1 * travel.length() + AGREEMENT.2 * window.error;
        let follows = travel.z.abs() > 2.0 * LEAST_TRAVEL && pictured.z / travel.z < FOLLOWING;
        let kept = decay(WINDOW, memory);
        self.windows = self.windows * kept + 1.0;
        self.disagreements = self.disagreements * kept + f32::from(follows || miss.length() > allowed);
        self.is_moving = self.disagreement() > if self.is_moving { MOVING.1 } else { MOVING.0 };
        // Nothing but its length shows how far a leap goes.
        if !window.has_flight && travel.z.abs() > LEAST_TRAVEL && pictured.z / travel.z > FOLLOWING {
            self.depth = (self.depth.0 + travel.z * travel.z, self.depth.1 + travel.z * pictured.z / focal);
        }
        self.restart(estimate);
    }

    fn restart(&mut self, now: Option<&Estimate>) {
        self.last = now.map(|now| {
            (*now, TravelWindow { start: now.hips, seconds: 0.0, travel: Vec3::ZERO, error: 0.0, has_flight: false })
        });
    }

    fn disagreement(&self) -> f32 {
        self.disagreements / (self.windows + BENEFIT)
    }

    /// Whether the camera moves now.
    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// Whether it has moved for much of the time.
    pub fn has_moved(&self) -> bool {
        self.disagreement() > MOVING.0.midpoint(MOVING.1)
    }

    /// The likeliest focal length, if anyone has travelled in depth.
    pub fn focal(&self) -> Option<f32> {
        let (body, picture) = self.depth;
        let variance = MEASURING.0.powi(2) / body + MEASURING.1.powi(2);
        let believed = LENSES.powi(2) / (LENSES.powi(2) + variance);
        (body > 0.0).then(|| USUAL_FOCAL * (body / picture / USUAL_FOCAL).powf(believed))
    }
}
