//! Which joints a solved skeleton has, and its rest pose.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Joint, ModelError, Side, Skeleton, Transform};

use crate::body::{FINGERS, Proportions, carrier};
use crate::table::ByLandmark;

/// A hand has fingers if all three joints of this many are reported. Body trackers give a point or two of each.
const FEWEST_FINGERS: usize = 2;
/// The thirty joints of the fingers, parents first, and their ten tips.
const FINGER_JOINTS: &[Landmark] = span(LeftThumbProximal, RightLittleDistal);
const FINGERTIPS: &[Landmark] = span(LeftThumbTip, RightLittleTip);

const fn span(first: Landmark, last: Landmark) -> &'static [Landmark] {
    Landmark::ALL.split_at(last.index() + 1).0.split_at(first.index()).1
}

/// Which optional joints a solved skeleton has. The body's joints always come first, in the order of `Landmark::BODY`;
/// then come the fingers, and last the bone ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct JointSet {
    pub fingers: bool,
}

impl JointSet {
    /// The joints for a sensor that reports these landmarks.
    pub fn of(landmarks: impl Iterator<Item = Landmark>) -> Self {
        let mut reported = ByLandmark::all(false);
        landmarks.for_each(|landmark| reported[landmark] = true);
        let has_fingers = |side: Side| {
            let is_whole = |finger: &&[Landmark; 4]| finger[..3].iter().all(|&left| reported[side.of(left)]);
            FINGERS.iter().filter(is_whole).count() >= FEWEST_FINGERS
        };
        Self { fingers: Side::BOTH.into_iter().any(has_fingers) }
    }

    /// The number of joints, bone ends included.
    pub fn joint_count(self) -> usize {
        self.landmarks().count()
    }

    /// The joints and bone ends, in the skeleton's order.
    pub(super) fn landmarks(self) -> impl Iterator<Item = Landmark> {
        let (fingers, tips): (&[Landmark], &[Landmark]) =
            if self.fingers { (FINGER_JOINTS, FINGERTIPS) } else { (&[], &[LeftMiddleTip, RightMiddleTip]) };
        Landmark::BODY.iter().chain(fingers).chain(&[HeadTop]).chain(tips).chain(&[LeftToeTip, RightToeTip]).copied()
    }

    /// From the landmark's parent to it, at rest.
    pub(super) fn offset(self, landmark: Landmark, body: &Proportions) -> Vec3 {
        let (offsets, size) = (&body.offsets, body.size);
        let toe_on = |ball: Landmark| Vec3::Z * (0.19 - offsets[ball].z / size).clamp(0.04, 0.1) * size;
        match landmark {
            // Sensors put the head anywhere from the skull's base to its centre, so measure from the shoulders.
            HeadTop => {
                let risen = (offsets[Neck] + offsets[Head] - offsets[LeftShoulder]).y / size;
                Vec3::Y * (0.33 - risen).clamp(0.07, 0.2) * size
            }
            LeftToeTip => toe_on(LeftToes),
            RightToeTip => toe_on(RightToes),
            LeftMiddleTip if !self.fingers => Vec3::X * 0.17 * size,
            RightMiddleTip if !self.fingers => Vec3::NEG_X * 0.17 * size,
            _ => offsets[landmark],
        }
    }
}

/// The skeleton of this body in a T-pose, with its root at the origin.
pub(crate) fn skeleton(joints: JointSet, body: &Proportions) -> Result<Skeleton, ModelError> {
    let joint = |landmark: Landmark| {
        let parent = std::iter::successors(carrier(landmark), |&above| carrier(above))
            .find_map(|above| Some((above, joints.landmarks().position(|joint| joint == above)?)));
        let offset = joints.offset(landmark, body);
        match parent {
            Some((parent, index)) if !landmark.is_joint() => Joint::end(parent.name(), index, offset),
            _ => Joint::new(landmark.name(), parent.map(|(_, index)| index), Transform::from_translation(offset)),
        }
    };
    Ok(Skeleton::new(joints.landmarks().map(joint).collect())?.with_humanoid(&joints.landmarks().zip(0..).collect()))
}
