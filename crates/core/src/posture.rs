//! A body's pose with its size, place and heading taken out, so that any two bodies can be compared.

use std::ops::{Index, IndexMut};

use glam::{Quat, Vec3};

use crate::{Landmark, Limb, Points, rotation};

/// A line between landmarks that every sensor and rig places alike. Spine joints are not among those.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Segment {
    /// From the right hip to the left.
    Pelvis,
    /// From between the hips to between the shoulders.
    Trunk,
    /// From the right shoulder to the left.
    Shoulders,
    /// From between the shoulders to the head.
    Head,
    LeftUpperArm,
    LeftForearm,
    RightUpperArm,
    RightForearm,
    LeftThigh,
    LeftShin,
    LeftFoot,
    RightThigh,
    RightShin,
    RightFoot,
}

impl Segment {
    /// How many there are.
    pub const COUNT: usize = 14;
    /// In the order of their discriminants, which library files depend on.
    pub const ALL: [Self; Self::COUNT] = {
        use Segment::*;
        [
            Pelvis,
            Trunk,
            Shoulders,
            Head,
            LeftUpperArm,
            LeftForearm,
            RightUpperArm,
            RightForearm,
            LeftThigh,
            LeftShin,
            LeftFoot,
            RightThigh,
            RightShin,
            RightFoot,
        ]
    };

    /// A limb's segments from the body outwards: two for an arm, three for a leg.
    pub fn of(limb: Limb) -> &'static [Self] {
        &Self::ALL[[4..6, 6..8, 8..11, 11..14][limb as usize].clone()]
    }

    /// The same segment on the other side.
    pub fn mirrored(self) -> Self {
        Self::ALL[[0, 1, 2, 3, 6, 7, 4, 5, 11, 12, 13, 8, 9, 10][self as usize]]
    }

    /// From its start to its end; NaN if a landmark is missing.
    #[inline(always)]
    pub fn vector(self, points: &Points) -> Vec3 {
        use Landmark as L;
        let line = |from, to| points[to] - points[from];
        match self {
            Self::Pelvis => line(L::RightUpperLeg, L::LeftUpperLeg),
            Self::Trunk => points.middle(L::LeftUpperArm) - points.middle(L::LeftUpperLeg),
            Self::Shoulders => line(L::RightUpperArm, L::LeftUpperArm),
            Self::Head => points[L::Head] - points.middle(L::LeftUpperArm),
            Self::LeftUpperArm => line(L::LeftUpperArm, L::LeftLowerArm),
            Self::LeftForearm => line(L::LeftLowerArm, L::LeftHand),
            Self::RightUpperArm => line(L::RightUpperArm, L::RightLowerArm),
            Self::RightForearm => line(L::RightLowerArm, L::RightHand),
            Self::LeftThigh => line(L::LeftUpperLeg, L::LeftLowerLeg),
            Self::LeftShin => line(L::LeftLowerLeg, L::LeftFoot),
            Self::LeftFoot => line(L::LeftFoot, L::LeftToes),
            Self::RightThigh => line(L::RightUpperLeg, L::RightLowerLeg),
            Self::RightShin => line(L::RightLowerLeg, L::RightFoot),
            Self::RightFoot => line(L::RightFoot, L::RightToes),
        }
    }
}

/// The unit direction of every segment; NaN where it is not known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Posture(pub [Vec3; Segment::COUNT]);

impl Posture {
    /// Upright and facing +Z, with the arms hanging.
    pub const STANDING: Self = {
        const FOOT: Vec3 = Vec3::new(0.0, -0.352, 0.936);
        const FOREARM: Vec3 = Vec3::new(0.0, -0.96, 0.28);
        const DOWN: Vec3 = Vec3::NEG_Y;
        let (left_arm, right_arm) = (Vec3::new(0.16, -0.987_117, 0.0), Vec3::new(-0.16, -0.987_117, 0.0));
        Self([
            Vec3::X,
            Vec3::Y,
            Vec3::X,
            Vec3::Y,
            left_arm,
            FOREARM,
            right_arm,
            FOREARM,
            DOWN,
            DOWN,
            FOOT,
            DOWN,
            DOWN,
            FOOT,
        ])
    };

    /// The directions in the space of `points`.
    pub fn of(points: &Points) -> Self {
        Self(Segment::ALL.map(|segment| segment.vector(points).normalize_or(Vec3::NAN)))
    }

    /// The rotation of the torso from upright and facing +Z, if the trunk and the hips or shoulders are known.
    pub fn torso(&self) -> Option<Quat> {
        let known = |segment: Segment| self[segment].normalize_or_zero();
        rotation::from_up_left(self[Segment::Trunk], known(Segment::Pelvis) + known(Segment::Shoulders))
    }

    /// The torso's turn about Y, in radians from +Z towards +X. It is smooth everywhere but exactly upside down.
    pub fn heading(&self) -> Option<f32> {
        Some(rotation::twist_angle(self.torso()?, Vec3::Y))
    }

    /// Every direction rotated.
    pub fn rotated(&self, rotation: Quat) -> Self {
        let matrix = glam::Mat3::from_quat(rotation);
        Self(self.0.map(|direction| matrix * direction))
    }

    /// Turned about Y to face +Z, with the heading that it had.
    pub fn facing_forward(&self) -> Option<(Self, f32)> {
        let heading = self.heading()?;
        Some((self.rotated(Quat::from_rotation_y(-heading)), heading))
    }

    /// Reflected in the plane X = 0, with left and right exchanged.
    pub fn mirrored(&self) -> Self {
        Self(Segment::ALL.map(|segment| {
            let reflected = self[segment.mirrored()] * Vec3::new(-1.0, 1.0, 1.0);
            if matches!(segment, Segment::Pelvis | Segment::Shoulders) { -reflected } else { reflected }
        }))
    }

    /// Fills in a missing head or foot from the segment that carries it. False if anything else is missing.
    pub fn complete(&mut self) -> bool {
        use Segment::*;
        let Some(torso) = self.torso() else { return false };
        if self[Head].is_nan() {
            self[Head] = self[Trunk];
        }
        for (shin, foot) in [(LeftShin, LeftFoot), (RightShin, RightFoot)] {
            if self[foot].is_nan() {
                self[foot] = rotation::between(torso * Vec3::NEG_Y, self[shin]) * torso * Self::STANDING[foot];
            }
        }
        self.0.iter().all(|direction| direction.is_finite())
    }
}

impl Index<Segment> for Posture {
    type Output = Vec3;

    #[inline]
    fn index(&self, segment: Segment) -> &Vec3 {
        &self.0[segment as usize]
    }
}

impl IndexMut<Segment> for Posture {
    #[inline]
    fn index_mut(&mut self, segment: Segment) -> &mut Vec3 {
        &mut self.0[segment as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heading_survives_a_deep_bow_and_mirroring_negates_it() {
        let bowed = Posture::STANDING.rotated(Quat::from_rotation_y(2.0) * Quat::from_rotation_x(1.9));
        assert!((bowed.heading().unwrap() - 2.0).abs() < 1e-4);
        assert!((bowed.mirrored().heading().unwrap() + 2.0).abs() < 1e-4);
        assert_eq!(Posture::STANDING.mirrored(), Posture::STANDING);
    }
}
