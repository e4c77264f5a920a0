//! One frame of a puppet.

use posewright_core::{Skeleton, Transform};

/// The least and the most that a part is scaled or stretched by, however far a spring overshoots.
pub(super) const FACTORS: (f32, f32) = (0.01, 100.0);

/// A character in one frame of a performance.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PuppetPose {
    /// For each joint, its transform local to its parent, before any scale.
    pub local: Vec<Transform>,
    /// For each joint, the factor that scales it and all that hangs from it.
    pub scales: Vec<f32>,
    /// For each of the character's morph targets, its weight.
    pub morphs: Vec<f32>,
}

impl PuppetPose {
    pub(super) fn at_rest(skeleton: &Skeleton, morphs: usize) -> Self {
        Self { local: skeleton.rest_local(), scales: vec![1.0; skeleton.joint_count()], morphs: vec![0.0; morphs] }
    }

    /// Moves this `share` of the way to `other`.
    pub(super) fn blend(&mut self, other: &Self, share: f32) {
        self.local.iter_mut().zip(&other.local).for_each(|(own, &other)| *own = own.lerp(other, share));
        let values = self.scales.iter_mut().zip(&other.scales).chain(self.morphs.iter_mut().zip(&other.morphs));
        values.for_each(|(own, other)| *own += (other - *own) * share);
    }

    /// The factor by which the scales above `joint` lengthen its offset, as they do in a clip's poses.
    pub(super) fn scale_above(&self, skeleton: &Skeleton, joint: usize) -> f32 {
        skeleton.ancestors(joint).map(|above| self.scales[above]).product()
    }
}
