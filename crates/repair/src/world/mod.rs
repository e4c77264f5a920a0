//! Puts a sensor's points in the world: in metres, level, on the floor and facing +Z.
//!
//! There are two stages. Before repair, a [`Space`] undoes the sensor's unit, axes and tilt. After it, on a body whose
//! feet can be believed, [`ground`] removes the floor's drift and gives back travel that the sensor left out.

mod floor;
mod gravity;
pub(crate) mod ground;
mod handedness;
mod image;
mod live;
mod parts;
mod size;
mod space;
mod support;
mod travel;
mod upright;

pub(crate) use live::LivePlacement;
pub(crate) use space::Space;
pub(crate) use support::Stance;

use glam::Vec3;
use posewright_core::{Frame, Landmark, Points, Transform};

/// The way from a sensor's numbers to the world in one frame: a scale along each axis, then a rigid transform.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    /// Negative along X for a left-handed sensor.
    scale: Vec3,
    transform: Transform,
    /// Whether the numbers are an image's, in which the depths of a hand are measured from its wrist.
    is_image: bool,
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

/// The middle of the hips, or else of the shoulders; NaN if there is neither.
fn centre(points: &Points) -> Vec3 {
    let centres =
        [points.middle(Landmark::LeftUpperLeg), points[Landmark::Hips], points.middle(Landmark::LeftUpperArm)];
    centres.into_iter().find(|centre| centre.is_finite()).unwrap_or(Vec3::NAN)
}

/// Whether there is enough of a torso to learn about the space from.
pub(crate) fn shows_body(frame: &Frame) -> bool {
    let apart = |left: Landmark| frame.points[left].distance_squared(frame.points[left.mirrored()]) > 0.0;
    apart(Landmark::LeftUpperArm) || apart(Landmark::LeftUpperLeg)
}
