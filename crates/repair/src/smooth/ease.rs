//! Hides a step in a stream, and lets it out over the next frames.

use glam::Vec3;

/// The rate of the critically damped return, per second: a quarter is left after 65 ms, and a fiftieth after 140.
const RETURN_RATE: f32 = 42.0;

/// What is still to be added to a track since its last step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Ease {
    offset: Vec3,
    velocity: Vec3,
}

impl Ease {
    /// The track has just jumped by `step`.
    pub fn absorb(&mut self, step: Vec3) {
        self.offset -= step;
    }

    /// Moves on by `dt` seconds, and gives the offset.
    pub fn advance(&mut self, dt: f32) -> Vec3 {
        if self.offset.length_squared() + self.velocity.length_squared() < 1e-12 {
            *self = Self::default();
        } else {
            let (pull, left) = (self.velocity + self.offset * RETURN_RATE, (-RETURN_RATE * dt).exp());
            self.offset = (self.offset + pull * dt) * left;
            self.velocity = (self.velocity - pull * (RETURN_RATE * dt)) * left;
        }
        self.offset
    }
}
