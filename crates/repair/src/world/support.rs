//! Where a body is: its centre, the parts that can bear its weight, and how high they are.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Frame, Points};

use crate::body::{Proportions, TOE_HEIGHT};
use crate::table::Draft;

/// The joints that can bear the body, each with its height over what it rests on, in an adult's metres.
pub(super) const SUPPORTS: [(Landmark, f32); 12] = [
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
pub(super) fn lowest(points: &Points, size: f32) -> Option<f32> {
    SUPPORTS.iter().filter_map(|&(joint, height)| Some(points.get(joint)?.y - height * size)).reduce(f32::min)
}

/// What of a solved frame matters to the ground.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stance {
    pub(super) hips: Vec3,
    /// The underside of each of [`SUPPORTS`], and the height of the lowest.
    pub(super) parts: [Vec3; SUPPORTS.len()],
    pub(super) low: f32,
    /// Whether the lower ankle was really seen, and whether anything was.
    pub(super) feet_seen: bool,
    pub(super) body_seen: bool,
}

impl Stance {
    /// Of the solved `points` of `draft`.
    pub fn new(points: &Points, draft: &Draft, body: &Proportions) -> Self {
        let ankle = if points[LeftFoot].y < points[RightFoot].y { LeftFoot } else { RightFoot };
        let level_with = |other: Landmark| points[other].y < points[ankle].y + 0.05 * body.size;
        Self {
            hips: points[Hips],
            parts: SUPPORTS.map(|(joint, height)| points[joint] - Vec3::Y * height * body.size),
            low: lowest(points, body.size).unwrap_or(0.0),
            feet_seen: [LeftFoot, RightFoot].into_iter().any(|ankle| draft.trusts(ankle) && level_with(ankle)),
            body_seen: shows_body(&draft.seen),
        }
    }
}

/// The middle of the hips, or else of the shoulders; NaN if there is neither.
pub(super) fn centre(points: &Points) -> Vec3 {
    let centres =
        [points.middle(Landmark::LeftUpperLeg), points[Landmark::Hips], points.middle(Landmark::LeftUpperArm)];
    centres.into_iter().find(|centre| centre.is_finite()).unwrap_or(Vec3::NAN)
}

/// Whether there is enough of a torso to learn about the space from.
pub(crate) fn shows_body(frame: &Frame) -> bool {
    let apart = |left: Landmark| frame.points[left].distance_squared(frame.points[left.mirrored()]) > 0.0;
    apart(Landmark::LeftUpperArm) || apart(Landmark::LeftUpperLeg)
}
