//! Where a body is: its centre, the parts that can bear its weight, and how high they are.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Frame, Points};
use posewright_motion::support::{SUPPORTS, lowest};

use crate::body::Proportions;
use crate::table::Draft;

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
