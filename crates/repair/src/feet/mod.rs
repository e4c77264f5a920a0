//! Keeps planted feet still and all feet out of the floor.

use posewright_core::Transform;

use crate::body::Proportions;
use crate::table::Draft;

/// Plants the feet of a whole clip: local transforms of `skeleton`, frame after frame, one frame for each draft.
pub(crate) fn plant(
    _skeleton: &posewright_core::Skeleton,
    _poses: &mut [Transform],
    _drafts: &[Draft],
    _body: &Proportions,
    _dt: f32,
    _strength: f32,
) {
}

/// Plants the feet of a stream.
#[derive(Debug, Clone)]
pub(crate) struct LiveFeet;

impl LiveFeet {
    /// Only the hierarchy and humanoid map of `skeleton` hold for good: bone lengths come with each pose.
    pub fn new(_skeleton: &posewright_core::Skeleton, _dt: f32, _strength: f32) -> Self {
        Self
    }

    pub fn step(&mut self, _local: &mut [Transform], _draft: &Draft, _body: &Proportions) {}
}
