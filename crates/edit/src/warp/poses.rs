//! The frames that are being warped.

use glam::Quat;
use posewright_core::{Skeleton, Transform};
use posewright_motion::ik::{parent_world, world_of};

#[derive(Clone)]
pub(super) struct Poses<'a> {
    pub skeleton: &'a Skeleton,
    pub frame_time: f64,
    /// Frame after frame, local to the parents.
    pub local: Vec<Transform>,
}

impl Poses<'_> {
    pub fn count(&self) -> usize {
        self.local.len() / self.skeleton.joint_count()
    }

    pub fn frame(&self, frame: usize) -> &[Transform] {
        let joints = self.skeleton.joint_count();
        &self.local[frame * joints..][..joints]
    }

    pub fn frame_mut(&mut self, frame: usize) -> &mut [Transform] {
        let joints = self.skeleton.joint_count();
        &mut self.local[frame * joints..][..joints]
    }

    pub fn world(&self, frame: usize, joint: usize) -> Transform {
        world_of(self.skeleton, self.frame(frame), joint)
    }

    /// The world transform of the joint's parent.
    pub fn parent(&self, frame: usize, joint: usize) -> Transform {
        parent_world(self.skeleton, self.frame(frame), joint)
    }

    /// Gives the joint this `rotation` in the world.
    pub fn orient(&mut self, frame: usize, joint: usize, rotation: Quat) {
        self.frame_mut(frame)[joint].rotation = (self.parent(frame, joint).rotation.conjugate() * rotation).normalize();
    }
}
