//! The rigid skeleton of one performer.

use glam::Vec3;
use posewright_core::{Landmark, Limb};

use super::face::FaceModel;
use crate::table::ByLandmark;

/// An adult's trunk, from between the hip joints to between the shoulder joints, and the width of those, in metres.
pub(crate) const ADULT_TRUNK: f32 = 0.48;
pub(crate) const ADULT_SHOULDERS: f32 = 0.35;

/// The rigid skeleton of one performer.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Proportions {
    /// From each joint's parent to the joint, in the T-pose.
    pub offsets: ByLandmark<Vec3>,
    /// How much the sensor's length of the bone that ends at each joint varies: a robust deviation, in metres.
    pub spread: ByLandmark<f32>,
    /// The body's size over an adult's.
    pub size: f32,
    pub face: FaceModel,
    /// The angular noise of the line across the palm, in radians.
    pub palm_noise: f32,
    /// How far the sensor's toes show where a foot points: 0 if it has none, or a depth camera's, and 1 if they are exact.
    pub toe_belief: f32,
    /// How much the lengths of the limbs' bones usually vary, in metres.
    pub noise: f32,
    /// How far the sensor's line from the toes to their tip runs down on a flat foot, in radians.
    pub toe_pitch: f32,
}

/// Between these variations of the bones' lengths, in metres, a sensor stops being believed in whatever it shows.
const EXACT: (f32, f32) = (0.001, 0.0025);

impl Proportions {
    /// 0 for exact points, and 1 for those of any camera.
    pub fn noisiness(&self) -> f32 {
        posewright_core::stats::smoothstep(EXACT.0, EXACT.1, self.noise)
    }

    /// The length of the bone that ends at `joint`.
    pub fn length(&self, joint: Landmark) -> f32 {
        self.offsets[joint].length()
    }

    /// From the left hip to its ankle.
    pub fn leg_length(&self) -> f32 {
        self.limb_lengths(Limb::LeftLeg).iter().sum()
    }

    /// The lengths of the two bones about the limb's hinge.
    pub fn limb_lengths(&self, limb: Limb) -> [f32; 2] {
        let [_, middle, end, _] = limb.joints();
        [self.length(middle), self.length(end)]
    }
}

/// The joint that carries `joint` in a solved skeleton, which has no upper chest.
pub(crate) const fn carrier(joint: Landmark) -> Option<Landmark> {
    match joint.parent() {
        Some(Landmark::UpperChest) => Landmark::UpperChest.parent(),
        parent => parent,
    }
}
