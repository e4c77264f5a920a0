//! The parts on which a body can rest.

use posewright_core::Landmark::{self, *};
use posewright_core::Points;

/// The height of the ball of a flat foot over the floor, in an adult's metres.
pub const TOE_HEIGHT: f32 = 0.02;

/// The joints that can bear the body, each with its height over what it rests on, in an adult's metres.
pub const SUPPORTS: [(Landmark, f32); 12] = [
    (LeftToes, TOE_HEIGHT),
    (RightToes, TOE_HEIGHT),
    (LeftFoot, 0.06),
    (RightFoot, 0.06),
    (LeftLowerLeg, 0.05),
    (RightLowerLeg, 0.05),
    (LeftHand, 0.03),
    (RightHand, 0.03),
    (LeftUpperLeg, 0.08),
    (RightUpperLeg, 0.08),
    (LeftUpperArm, 0.06),
    (RightUpperArm, 0.06),
];

/// The height of the body's lowest part, in a level space.
pub fn lowest(points: &Points, size: f32) -> Option<f32> {
    SUPPORTS.iter().filter_map(|&(joint, height)| Some(points.get(joint)?.y - height * size)).reduce(f32::min)
}
