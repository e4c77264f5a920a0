//! The places on a human body that Posewright knows by name.

use std::ops::{Index, IndexMut};

use glam::Vec3;

macro_rules! landmarks {
    ($($name:ident: $parent:ident, $mirror:ident;)*) => {
        /// A humanoid joint, under Unity's name, or a point on the body's surface that sensors report.
        ///
        /// A joint stands for the place where its bone starts: `LeftLowerArm` is the elbow and `LeftHand` the wrist.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Landmark { $($name),* }

        const ALL: &[Landmark] = &[$(Landmark::$name),*];
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        const PARENTS: &[Landmark] = &[$(Landmark::$parent),*];
        const MIRRORS: &[Landmark] = &[$(Landmark::$mirror),*];
    };
}

// Name: parent, mirror image. The joints of every solved body come first, then optional joints, then surface points.
landmarks! {
    Hips: Hips, Hips;
    Spine: Hips, Spine;
    Chest: Spine, Chest;
    Neck: UpperChest, Neck;
    Head: Neck, Head;
    LeftShoulder: UpperChest, RightShoulder;
    LeftUpperArm: LeftShoulder, RightUpperArm;
    LeftLowerArm: LeftUpperArm, RightLowerArm;
    LeftHand: LeftLowerArm, RightHand;
    RightShoulder: UpperChest, LeftShoulder;
    RightUpperArm: RightShoulder, LeftUpperArm;
    RightLowerArm: RightUpperArm, LeftLowerArm;
    RightHand: RightLowerArm, LeftHand;
    LeftUpperLeg: Hips, RightUpperLeg;
    LeftLowerLeg: LeftUpperLeg, RightLowerLeg;
    LeftFoot: LeftLowerLeg, RightFoot;
    LeftToes: LeftFoot, RightToes;
    RightUpperLeg: Hips, LeftUpperLeg;
    RightLowerLeg: RightUpperLeg, LeftLowerLeg;
    RightFoot: RightLowerLeg, LeftFoot;
    RightToes: RightFoot, LeftToes;
    UpperChest: Chest, UpperChest;
    Jaw: Head, Jaw;
    LeftEye: Head, RightEye;
    RightEye: Head, LeftEye;
    LeftThumbProximal: LeftHand, RightThumbProximal;
    LeftThumbIntermediate: LeftThumbProximal, RightThumbIntermediate;
    LeftThumbDistal: LeftThumbIntermediate, RightThumbDistal;
    LeftIndexProximal: LeftHand, RightIndexProximal;
    LeftIndexIntermediate: LeftIndexProximal, RightIndexIntermediate;
    LeftIndexDistal: LeftIndexIntermediate, RightIndexDistal;
    LeftMiddleProximal: LeftHand, RightMiddleProximal;
    LeftMiddleIntermediate: LeftMiddleProximal, RightMiddleIntermediate;
    LeftMiddleDistal: LeftMiddleIntermediate, RightMiddleDistal;
    LeftRingProximal: LeftHand, RightRingProximal;
    LeftRingIntermediate: LeftRingProximal, RightRingIntermediate;
    LeftRingDistal: LeftRingIntermediate, RightRingDistal;
    LeftLittleProximal: LeftHand, RightLittleProximal;
    LeftLittleIntermediate: LeftLittleProximal, RightLittleIntermediate;
    LeftLittleDistal: LeftLittleIntermediate, RightLittleDistal;
    RightThumbProximal: RightHand, LeftThumbProximal;
    RightThumbIntermediate: RightThumbProximal, LeftThumbIntermediate;
    RightThumbDistal: RightThumbIntermediate, LeftThumbDistal;
    RightIndexProximal: RightHand, LeftIndexProximal;
    RightIndexIntermediate: RightIndexProximal, LeftIndexIntermediate;
    RightIndexDistal: RightIndexIntermediate, LeftIndexDistal;
    RightMiddleProximal: RightHand, LeftMiddleProximal;
    RightMiddleIntermediate: RightMiddleProximal, LeftMiddleIntermediate;
    RightMiddleDistal: RightMiddleIntermediate, LeftMiddleDistal;
    RightRingProximal: RightHand, LeftRingProximal;
    RightRingIntermediate: RightRingProximal, LeftRingIntermediate;
    RightRingDistal: RightRingIntermediate, LeftRingDistal;
    RightLittleProximal: RightHand, LeftLittleProximal;
    RightLittleIntermediate: RightLittleProximal, LeftLittleIntermediate;
    RightLittleDistal: RightLittleIntermediate, LeftLittleDistal;
    LeftThumbTip: LeftThumbDistal, RightThumbTip;
    LeftIndexTip: LeftIndexDistal, RightIndexTip;
    LeftMiddleTip: LeftMiddleDistal, RightMiddleTip;
    LeftRingTip: LeftRingDistal, RightRingTip;
    LeftLittleTip: LeftLittleDistal, RightLittleTip;
    RightThumbTip: RightThumbDistal, LeftThumbTip;
    RightIndexTip: RightIndexDistal, LeftIndexTip;
    RightMiddleTip: RightMiddleDistal, LeftMiddleTip;
    RightRingTip: RightRingDistal, LeftRingTip;
    RightLittleTip: RightLittleDistal, LeftLittleTip;
    HeadTop: Head, HeadTop;
    Nose: Head, Nose;
    LeftEar: Head, RightEar;
    RightEar: Head, LeftEar;
    LeftHeel: LeftFoot, RightHeel;
    RightHeel: RightFoot, LeftHeel;
    LeftToeTip: LeftToes, RightToeTip;
    RightToeTip: RightToes, LeftToeTip;
}

impl Landmark {
    /// Every landmark. Later releases may add more at the end.
    pub const ALL: &[Self] = ALL;
    /// The joints that every solved skeleton has, parents first.
    pub const BODY: &[Self] = ALL.split_at(Self::UpperChest as usize).0;

    /// Its place in [`Self::ALL`].
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// Its name, spelled as the variant is.
    pub const fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    /// The names of `landmarks`, with commas between them.
    pub fn listed(landmarks: &[Self]) -> String {
        landmarks.iter().map(|landmark| landmark.name()).collect::<Vec<_>>().join(", ")
    }

    /// The landmark with this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        ALL.iter().copied().find(|landmark| landmark.name().eq_ignore_ascii_case(name))
    }

    /// The joint that carries it on a body with every optional joint. The hips have none.
    #[inline]
    pub const fn parent(self) -> Option<Self> {
        if matches!(self, Self::Hips) { None } else { Some(PARENTS[self.index()]) }
    }

    /// Its parent, that one's parent, and so on up to the hips.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |landmark| landmark.parent())
    }

    /// The same landmark on the other side; itself on the midline.
    #[inline]
    pub const fn mirrored(self) -> Self {
        MIRRORS[self.index()]
    }

    /// For a part of a finger, the wrist of its hand.
    pub fn wrist(self) -> Option<Self> {
        self.ancestors().find(|above| matches!(above, Self::LeftHand | Self::RightHand))
    }

    /// The side that it is on, if not on the midline.
    pub fn side(self) -> Option<Side> {
        (self.mirrored() != self).then(|| if self < self.mirrored() { Side::Left } else { Side::Right })
    }

    /// Whether it is one of Unity's humanoid bones, not a surface point.
    pub const fn is_joint(self) -> bool {
        self.index() < Self::LeftThumbTip.index()
    }
}

impl std::fmt::Display for Landmark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// The body's own left or right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of X on this side of a body at rest.
    pub const fn sign(self) -> f32 {
        match self {
            Self::Left => 1.0,
            Self::Right => -1.0,
        }
    }

    /// This side's counterpart of a landmark on the left.
    pub const fn of(self, left: Landmark) -> Landmark {
        match self {
            Self::Left => left,
            Self::Right => left.mirrored(),
        }
    }
}

/// An arm or a leg: two bones about a hinge, and what they carry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Limb {
    LeftArm,
    RightArm,
    LeftLeg,
    RightLeg,
}

impl Limb {
    /// In the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::LeftArm, Self::RightArm, Self::LeftLeg, Self::RightLeg];
    /// Left, then right.
    pub const ARMS: [Self; 2] = [Self::LeftArm, Self::RightArm];
    /// Left, then right.
    pub const LEGS: [Self; 2] = [Self::LeftLeg, Self::RightLeg];

    /// Whether it is a leg.
    pub const fn is_leg(self) -> bool {
        matches!(self, Self::LeftLeg | Self::RightLeg)
    }

    /// The side that it is on.
    pub const fn side(self) -> Side {
        if matches!(self, Self::LeftArm | Self::LeftLeg) { Side::Left } else { Side::Right }
    }

    /// The same limb on the other side.
    pub const fn mirrored(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// Shoulder, elbow, wrist and middle knuckle; or hip, knee, ankle and the ball of the foot.
    pub const fn joints(self) -> [Landmark; 4] {
        use Landmark::*;
        match self {
            Self::LeftArm => [LeftUpperArm, LeftLowerArm, LeftHand, LeftMiddleProximal],
            Self::RightArm => [RightUpperArm, RightLowerArm, RightHand, RightMiddleProximal],
            Self::LeftLeg => [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes],
            Self::RightLeg => [RightUpperLeg, RightLowerLeg, RightFoot, RightToes],
        }
    }
}

/// A position for each landmark, in metres. One that is not known is NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Points([Vec3; ALL.len()]);

impl Points {
    /// No landmark is known.
    pub const MISSING: Self = Self([Vec3::NAN; ALL.len()]);

    /// The landmark's position, if it is known.
    #[inline]
    pub fn get(&self, landmark: Landmark) -> Option<Vec3> {
        Some(self[landmark]).filter(|point| point.is_finite())
    }

    /// Whether the landmark's position is known.
    #[inline]
    pub fn has(&self, landmark: Landmark) -> bool {
        self[landmark].is_finite()
    }

    /// Halfway between a landmark and its mirror image; NaN unless both are known.
    #[inline]
    pub fn middle(&self, landmark: Landmark) -> Vec3 {
        self[landmark].midpoint(self[landmark.mirrored()])
    }

    /// Every known position passed through `change`.
    #[inline]
    pub fn map(&self, change: impl FnMut(Vec3) -> Vec3) -> Self {
        let mut changed = *self;
        changed.change(change);
        changed
    }

    /// As [`Self::map`], in place.
    #[inline]
    pub fn change(&mut self, mut change: impl FnMut(Vec3) -> Vec3) {
        for point in &mut self.0 {
            *point = if point.is_finite() { change(*point) } else { Vec3::NAN };
        }
    }
}

impl Default for Points {
    fn default() -> Self {
        Self::MISSING
    }
}

impl Index<Landmark> for Points {
    type Output = Vec3;

    #[inline]
    fn index(&self, landmark: Landmark) -> &Vec3 {
        &self.0[landmark.index()]
    }
}

impl IndexMut<Landmark> for Points {
    #[inline]
    fn index_mut(&mut self, landmark: Landmark) -> &mut Vec3 {
        &mut self.0[landmark.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_symmetric_and_rooted_at_the_hips() {
        for &landmark in Landmark::ALL {
            assert_eq!(landmark.mirrored().mirrored(), landmark);
            assert_eq!(landmark.mirrored().parent(), landmark.parent().map(Landmark::mirrored));
            assert_eq!(landmark.ancestors().last().unwrap_or(landmark), Landmark::Hips);
            assert_eq!(landmark.side() == Some(Side::Left), landmark.name().starts_with("Left"));
            assert_eq!(Landmark::from_name(&landmark.name().to_lowercase()), Some(landmark));
        }
        assert_eq!(Landmark::ALL.iter().filter(|landmark| landmark.is_joint()).count(), 55);
    }
}
