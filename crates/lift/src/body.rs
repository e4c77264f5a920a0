//! The points that the network reads and gives, in the order of `train/body.py`.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::Points;

pub(crate) const COUNT: usize = 23;
pub(crate) type PerPoint<T> = [T; COUNT];

/// Each left point is followed by its right one.
#[rustfmt::skip]
pub(crate) const POINTS: PerPoint<Landmark> = [
    LeftUpperArm, RightUpperArm, LeftLowerArm, RightLowerArm, LeftHand, RightHand,
    LeftUpperLeg, RightUpperLeg, LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot,
    LeftHeel, RightHeel, LeftToes, RightToes,
    LeftIndexProximal, RightIndexProximal, LeftLittleProximal, RightLittleProximal, LeftEar, RightEar, Nose,
];
// The places in `POINTS` of the left of each pair.
pub(crate) const SHOULDER: usize = 0;
pub(crate) const ELBOW: usize = 2;
pub(crate) const WRIST: usize = 4;
pub(crate) const HIP: usize = 6;
pub(crate) const KNEE: usize = 8;
pub(crate) const ANKLE: usize = 10;
pub(crate) const HEEL: usize = 12;
pub(crate) const TOES: usize = 14;
pub(crate) const INDEX: usize = 16;
pub(crate) const LITTLE: usize = 18;
pub(crate) const NOSE: usize = 22;

/// The points whose stillness the network judges.
pub(crate) const FEET: [usize; 4] = [ANKLE, ANKLE + 1, TOES, TOES + 1];
/// The stature of the adult whose size every body is given, in metres.
pub(crate) const STATURE: f32 = 1.75;

/// The same point on the other side.
pub(crate) const fn mirrored(point: usize) -> usize {
    if point == NOSE { NOSE } else { point ^ 1 }
}

/// What a tracker gives in the place of `point`. It sees the tips of the toes, and not the ball of the foot.
pub(crate) const fn tracked_as(point: usize) -> Landmark {
    match POINTS[point] {
        LeftToes => LeftToeTip,
        RightToes => RightToeTip,
        same => same,
    }
}

pub(crate) fn as_points(places: &PerPoint<Vec3>) -> Points {
    let mut points = Points::MISSING;
    POINTS.iter().zip(places).for_each(|(&landmark, &place)| points[landmark] = place);
    points
}
