//! From a sensor's numbers to the world, and back.

use glam::Vec3;
use posewright_core::{Frame, Transform};

/// The way from a sensor's numbers to the world in one frame: a scale along each axis, then a rigid transform.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    /// Negative along X for a left-handed sensor.
    pub scale: Vec3,
    pub transform: Transform,
}

impl Placement {
    pub const IDENTITY: Self = Self { scale: Vec3::ONE, transform: Transform::IDENTITY };

    pub fn apply(&self, frame: &Frame) -> Frame {
        let mut placed = *frame;
        placed.points.change(|point| self.transform.apply(point * self.scale));
        placed
    }

    /// This placement, and then `next`.
    pub fn then(self, next: Transform) -> Self {
        Self { transform: next * self.transform, ..self }
    }

    pub fn to_sensor(self, point: Vec3) -> Vec3 {
        self.transform.inverse().apply(point) / self.scale
    }
}
