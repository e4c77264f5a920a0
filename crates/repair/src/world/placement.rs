//! From a sensor's numbers to the world, and back.

use glam::Vec3;
use posewright_core::{Frame, Points, Transform};

use super::image;

/// The way from a sensor's numbers to the world in one frame: a scale along each axis, then a rigid transform.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    /// Negative along X for a left-handed sensor.
    pub scale: Vec3,
    pub transform: Transform,
    /// Whether the numbers are an image's, in which the depths of a hand are measured from its wrist.
    pub is_image: bool,
}

impl Placement {
    pub const IDENTITY: Self = Self { scale: Vec3::ONE, transform: Transform::IDENTITY, is_image: false };

    pub fn apply(&self, frame: &Frame) -> Frame {
        let mut placed = *frame;
        if self.is_image {
            image::change_hand_depths(&mut placed.points, |depth, wrist| wrist + depth * self.scale.x / self.scale.z);
        }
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

    /// Undoes [`Self::apply`].
    pub fn points_to_sensor(self, points: &Points) -> Points {
        let mut points = points.map(|point| self.to_sensor(point));
        if self.is_image {
            image::change_hand_depths(&mut points, |depth, wrist| (depth - wrist) * self.scale.z / self.scale.x);
        }
        points
    }
}
