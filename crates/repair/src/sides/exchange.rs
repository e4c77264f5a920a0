//! The ways in which a sensor exchanges left and right.

use posewright_core::Landmark::{self, *};
use posewright_core::{Frame, Side};

/// The pairs of landmarks that are watched, by their left one. Each limb's run from its root outwards.
pub(super) const PAIRS: [Landmark; 8] =
    [LeftUpperArm, LeftLowerArm, LeftHand, LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes, LeftEar];
/// Places in [`PAIRS`].
pub(super) const SHOULDERS: usize = 0;
pub(super) const ELBOWS: usize = 1;
pub(super) const WRISTS: usize = 2;
pub(super) const HIPS: usize = 3;
pub(super) const KNEES: usize = 4;
pub(super) const ANKLES: usize = 5;
pub(super) const TOES: usize = 6;

/// Which of a frame's landmarks carry the other side's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Exchange {
    /// How many of each limb's three joints, counted from its end. What a joint carries goes with it.
    arms: u8,
    legs: u8,
}

impl Exchange {
    pub(super) const COUNT: usize = 16;
    const WHOLE: Self = Self { arms: 3, legs: 3 };

    /// Number 0 exchanges nothing.
    pub(super) const fn numbered(number: usize) -> Self {
        Self { arms: (number / 4) as u8, legs: (number % 4) as u8 }
    }

    /// How many separate mistakes of the sensor's lead from this exchange to `other`.
    pub(super) fn mistakes_to(self, other: Self) -> u8 {
        let turned_round = self.arms ^ other.arms == 3 && self.legs ^ other.legs == 3 && self.arms == self.legs;
        if turned_round { 1 } else { u8::from(self.arms != other.arms) + u8::from(self.legs != other.legs) }
    }

    /// Whether it exchanges this one of [`PAIRS`].
    #[inline]
    pub(super) fn flips(self, pair: usize) -> bool {
        match pair {
            SHOULDERS..=WRISTS => usize::from(self.arms) > WRISTS - pair,
            HIPS..=TOES => usize::from(self.legs) > ANKLES.saturating_sub(pair),
            _ => self == Self::WHOLE,
        }
    }

    #[inline]
    pub fn moves(self, landmark: Landmark) -> bool {
        if self == Self::default() || landmark.side().is_none() {
            return false;
        }
        let left = landmark.min(landmark.mirrored());
        // A clavicle goes with its arm. The face hangs on no pair, and goes with the whole body.
        let start = if left == LeftShoulder { LeftUpperArm } else { left };
        let mut carriers = std::iter::once(start).chain(start.ancestors());
        let pair = carriers.find_map(|joint| PAIRS.iter().position(|&pair| pair == joint));
        pair.map_or(self == Self::WHOLE, |pair| self.flips(pair))
    }

    /// The frame with those landmarks, and their confidences, exchanged. Doing so twice changes nothing.
    pub fn apply(self, frame: &Frame) -> Frame {
        let mut restored = *frame;
        for &left in Landmark::ALL.iter().filter(|&&joint| self.moves(joint) && joint.side() == Some(Side::Left)) {
            for (to, from) in [(left, left.mirrored()), (left.mirrored(), left)] {
                restored.set(to, frame.points[from], frame.confidence(from));
            }
        }
        restored
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_joint_takes_along_what_it_carries() {
        let (knees, wrists) = (Exchange { arms: 0, legs: 2 }, Exchange { arms: 1, legs: 0 });
        assert!(knees.moves(RightLowerLeg) && knees.moves(LeftHeel) && knees.moves(RightToeTip));
        assert!(!knees.moves(LeftUpperLeg) && !knees.moves(LeftHand) && !knees.moves(LeftEye));
        assert!(wrists.moves(RightThumbTip) && !wrists.moves(RightLowerArm) && !wrists.moves(LeftShoulder));
        assert!(Landmark::ALL.iter().all(|&joint| Exchange::WHOLE.moves(joint) == joint.side().is_some()));

        let mut frame = Frame::default();
        frame.set(LeftHeel, Vec3::X, 0.25);
        let restored = knees.apply(&frame);
        assert_eq!((restored.points.get(RightHeel), restored.confidence(RightHeel)), (Some(Vec3::X), 0.25));
        assert!(!restored.points.has(LeftHeel));
    }
}
