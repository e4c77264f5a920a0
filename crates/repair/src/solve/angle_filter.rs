//! Follows noisy angles that come and go.

use glam::Vec3;
use posewright_motion::smooth::decay;

/// Angles follow their readings with a half-life of this many seconds for each radian of noise, up to the second value.
const LAG: (f32, f32) = (0.7, 0.2);
/// A miss of this many times the noise halves that half-life: it is motion.
const CLEAR_MISS: f32 = 2.5;
/// Unseen angles return to rest with this half-life, in seconds.
const RELAXING: f32 = 0.3;
/// Readings that return after a long gap are followed in full after this many seconds.
const RETURNING: f32 = 0.3;

/// Up to three angles, in radians. Exact readings pass unchanged.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct AngleFilter {
    value: Option<Vec3>,
    /// From 0 while readings come to 1 after a gap.
    absence: f32,
}

impl AngleFilter {
    pub fn last(&self) -> Option<Vec3> {
        self.value
    }

    /// Moves towards `reading`, or with none towards `rest`, by at most `fastest` radians a second.
    pub fn step(&mut self, reading: Option<Vec3>, rest: Vec3, noise: f32, fastest: f32, dt: f32) -> Vec3 {
        let reading = reading.filter(|reading| reading.is_finite());
        let last = self.value.unwrap_or(reading.unwrap_or(rest));
        let change = if reading.is_some() { -dt } else { dt };
        self.absence = (self.absence + change / RETURNING).clamp(0.0, 1.0);
        let step = match reading {
            Some(reading) => {
                let noise = noise.max(1e-4);
                let lag = (LAG.0 * noise).min(LAG.1) / (1.0 + (reading.distance(last) / (CLEAR_MISS * noise)).powi(2));
                (reading - last) * ((1.0 - decay(dt, lag)) * (1.0 - self.absence).powi(2))
            }
            // A gap of a frame or two barely shows.
            None => (rest - last) * ((1.0 - decay(dt, RELAXING)) * self.absence),
        };
        *self.value.insert(last + step.clamp_length_max(fastest * dt))
    }
}
