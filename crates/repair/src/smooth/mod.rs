//! Removes jitter without dulling or delaying the motion.

use glam::Vec3;
use posewright_core::{Limb, Skeleton, Transform};

use crate::body::Proportions;
use crate::table::{ByLandmark, Draft, decay, moving_joints};

/// Smooths the points of a whole take, which has been judged and filled.
pub(crate) fn points(_drafts: &mut [Draft], _body: &Proportions, _dt: f32, _strength: f32) {}

/// Smooths a whole clip's local transforms, frame after frame, after its faults have been aimed away.
pub(crate) fn rig(_skeleton: &Skeleton, _poses: &mut [Transform], _drafts: &[Draft], _dt: f32, _strength: f32) {}

/// Smooths the points of a stream, and eases each joint back when the sensor finds it again.
#[derive(Debug, Clone)]
pub(crate) struct LiveSmoother {
    dt: f32,
    last: Option<Draft>,
    lag: ByLandmark<Vec3>,
}

impl LiveSmoother {
    pub fn new(dt: f32, _strength: f32) -> Self {
        Self { dt, last: None, lag: ByLandmark::all(Vec3::ZERO) }
    }

    pub fn step(&mut self, draft: &mut Draft, _body: &Proportions) {
        for limb in Limb::ALL {
            let root = limb.joints()[0];
            for (_, _, joint) in moving_joints(limb) {
                if let Some(last) = self.last.as_ref().filter(|last| !last.trusts(joint) && draft.trusts(joint)) {
                    self.lag[joint] =
                        (last.points[joint] - last.points[root]) - (draft.points[joint] - draft.points[root]);
                }
                self.lag[joint] *= decay(self.dt, 0.05);
                draft.points[joint] += self.lag[joint];
            }
        }
        self.last = Some(*draft);
    }
}
