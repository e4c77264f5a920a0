//! What a human body cannot do: turn a joint past its range, or put a limb inside the trunk.

use glam::{Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Points, Segment, rotation};

use crate::solve::{HingeReading, read_hinge};

/// The most that an elbow or a knee bends, in radians.
const FULL_BEND: f32 = 2.8;
/// The range of an upper bone's twist about its natural one, inwards and outwards, in radians.
const ARM_TWIST: (f32, f32) = (-2.1, 2.2);
const LEG_TWIST: (f32, f32) = (-1.3, 1.7);
/// How far an upper bone swings from the middle of its range, in radians.
const ARM_SWING: f32 = 2.35;
const LEG_SWING: f32 = 2.0;
/// The range of the angle between a shin's line and its foot's, in radians.
const ANKLE: (f32, f32) = (0.0, 2.3);

/// How far each of a limb's `bones` is past its range, in radians, under a torso turned by `base`. A NaN bone gives 0.
pub(crate) fn limit_excess(limb: Limb, base: Quat, bones: [Vec3; 3]) -> [f32; 3] {
    let outside = |angle: f32, (low, high): (f32, f32)| (angle - high).max(low - angle).max(0.0);
    let sign = limb.side().sign();
    let (middle, swing, twist) = if limb.is_leg() {
        (Vec3::new(0.3 * sign, -0.7, 0.65), LEG_SWING, LEG_TWIST)
    } else {
        (Vec3::new(0.85 * sign, -0.1, 0.5), ARM_SWING, ARM_TWIST)
    };
    let hinge = if bones[0].is_finite() && bones[1].is_finite() {
        let HingeReading { bend, twist: seen } = read_hinge(limb, base, [bones[0], bones[1]]);
        // An impossible twist may as well be a bend the wrong way, whichever is the smaller error.
        outside(seen, twist).min((bend - 0.3).max(0.0)) * smoothstep(0.2, 0.5, bend) + outside(bend, (0.0, FULL_BEND))
    } else {
        0.0
    };
    let upper = outside(rotation::angle_between(base * middle, bones[0]), (0.0, swing));
    [upper, hinge, outside(rotation::angle_between(bones[1], bones[2]), ANKLE)]
}

/// The trunk as a solid: an elliptic column from the hips to the shoulders, slimmer than any real one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Trunk {
    bottom: Vec3,
    axis: Vec3,
    pelvis: Quat,
    chest: Quat,
    /// Half its width and half its depth, in metres.
    radii: (f32, f32),
}

impl Trunk {
    /// From points whose torso is complete.
    pub fn of(points: &Points) -> Self {
        let axis = Segment::Trunk.vector(points);
        let turned = |across: Segment| rotation::from_up_left(axis, across.vector(points)).unwrap_or_default();
        let half_width = 0.33 * Segment::Shoulders.vector(points).length().min(0.8 * axis.length());
        Self {
            bottom: points.middle(LeftUpperLeg),
            axis,
            pelvis: turned(Segment::Pelvis),
            chest: turned(Segment::Shoulders),
            radii: (half_width, 0.6 * half_width),
        }
    }

    /// The rotation of the part that carries `limb`.
    pub fn base(&self, limb: Limb) -> Quat {
        if limb.is_leg() { self.pelvis } else { self.chest }
    }

    /// How deep `point` lies inside: 0 on the surface or outside, 1 on the centre line.
    pub fn depth(&self, point: Vec3) -> f32 {
        let along = (point - self.bottom).dot(self.axis) / self.axis.length_squared();
        let height = along.clamp(0.15, 0.85);
        let local = self.pelvis.slerp(self.chest, height).conjugate() * (point - self.bottom - self.axis * height);
        (1.0 - (local / Vec3::new(self.radii.0, 0.15 * self.axis.length(), self.radii.1)).length()).max(0.0)
    }
}
