//! Which way a skeleton's bones point, whatever axes its author gave the joints.

use glam::{Quat, Vec3};
use posewright_core::stats::bounds;
use posewright_core::{Landmark, Skeleton, Transform, humanoid};

/// A bone is upright if the sine of its slope is above this: within 30 degrees of the vertical.
const UPRIGHT: f32 = 0.866;
/// A bone shorter than this share of the skeleton has no direction.
const SHORTEST: f32 = 1e-4;

/// A skeleton at rest, in the world.
pub(super) struct RestPose<'a> {
    pub skeleton: &'a Skeleton,
    pub rest: Vec<Transform>,
    /// Turns +Z to the way that the character faces.
    pub heading: Quat,
    /// The diagonal of the box round its joints, in metres.
    pub size: f32,
}

impl<'a> RestPose<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let rest = skeleton.rest_world();
        let (low, high) = bounds(rest.iter().map(|joint| joint.translation));
        let size = high.distance(low);
        Self { skeleton, rest, heading: humanoid::rest_heading(skeleton), size }
    }

    pub fn place(&self, joint: usize) -> Vec3 {
        self.rest[joint].translation
    }

    pub fn parent_rotation(&self, joint: usize) -> Quat {
        self.skeleton.joints()[joint].parent.map_or(Quat::IDENTITY, |parent| self.rest[parent].rotation)
    }

    /// The unit direction of a joint's bone: towards its children, or else onward from its parent.
    pub fn direction(&self, joint: usize) -> Vec3 {
        let map = self.skeleton.humanoid();
        // Eyes, hair and legs would lead a person's trunk astray.
        let is_trunk = matches!(map.landmark_of(joint), Some(Landmark::Hips | Landmark::Head));
        if is_trunk && map.missing().is_empty() {
            return Vec3::Y;
        }
        let onward: Vec3 = self.skeleton.children(joint).map(|child| self.place(child) - self.place(joint)).sum();
        let inward = self.skeleton.ancestors(joint).map(|above| self.place(joint) - self.place(above));
        self.first_direction(std::iter::once(onward).chain(inward))
    }

    /// The direction of a chain as a whole, so that all its joints bend in one plane.
    pub fn chain_direction(&self, first: usize, last: usize) -> Vec3 {
        self.first_direction([self.place(last) - self.place(first), self.direction(first) * self.size].into_iter())
    }

    fn first_direction(&self, mut candidates: impl Iterator<Item = Vec3>) -> Vec3 {
        candidates.find(|bone| bone.length() > SHORTEST * self.size).map_or(Vec3::Y, |bone| bone.normalize_or(Vec3::Y))
    }

    /// The axes of latitude and of longitude for a bone along `direction`. None if it points at the `pole`.
    pub fn swing_axes(&self, direction: Vec3, pole: Option<[f32; 3]>) -> Option<[Vec3; 2]> {
        let usual = if direction.y.abs() > UPRIGHT { Vec3::Z } else { Vec3::Y };
        let across = direction.cross(self.heading * pole.map_or(usual, Vec3::from_array));
        let latitude = (across.length() > 0.02).then(|| across.normalize())?;
        Some([latitude, latitude.cross(direction)])
    }
}
