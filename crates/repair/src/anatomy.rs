//! What a human body cannot do: turn a joint past its range, or put a limb inside the trunk.

use glam::{FloatExt, Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Points, Segment, rotation};

use crate::solve::{HingeReading, read_hinge};

/// The ranges of one limb's joints, in radians.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// How far the upper bone swings from the middle of its range.
    pub swing: f32,
    /// The upper bone's twist about its natural one, inwards and outwards.
    pub twist: (f32, f32),
    /// The most that the elbow or knee bends.
    pub bend: f32,
    /// How far the lower bone may lie from where `twist` allows, as when a knee locks past straight.
    pub slack: f32,
    /// The angle between the shin's line and the foot's.
    pub ankle: f32,
}

/// What people ordinarily do: each range holds about 999 in 1,000 frames of the CMU and ACCAD clips, or more.
const ORDINARY_ARM: Limits = Limits { swing: 2.35, twist: (-2.1, 2.2), bend: 2.8, slack: 0.15, ankle: 0.0 };
const ORDINARY_LEG: Limits = Limits { swing: 2.0, twist: (-1.3, 1.7), bend: 2.8, slack: 0.15, ankle: 2.3 };
/// What a gymnast can do, as a sensor sees it. A Kinect shows straight knees bent backwards by up to the slack.
const UTMOST_ARM: Limits = Limits { swing: 2.6, twist: (-2.1, 2.4), bend: 3.05, slack: 0.6, ankle: 0.0 };
const UTMOST_LEG: Limits = Limits { swing: 2.7, twist: (-1.3, 1.9), bend: 2.95, slack: 0.6, ankle: 2.8 };
/// The angle between the trunk's line and the neck's, in radians: the utmost, and the ordinary.
pub(crate) const NECK: (f32, f32) = (2.0, 1.4);
/// An ordinary trunk's girth over that of [`Trunk`]. In the same clips about 1 wrist in 1,000 comes nearer.
pub(crate) const ORDINARY_GIRTH: f32 = 1.4;

impl Limits {
    /// From the utmost at a `strictness` of 0 to the ordinary at 1.
    pub fn of(limb: Limb, strictness: f32) -> Self {
        let (a, b) = if limb.is_leg() { (UTMOST_LEG, ORDINARY_LEG) } else { (UTMOST_ARM, ORDINARY_ARM) };
        let mix = |utmost: f32, ordinary: f32| utmost.lerp(ordinary, strictness);
        Self {
            swing: mix(a.swing, b.swing),
            twist: (mix(a.twist.0, b.twist.0), mix(a.twist.1, b.twist.1)),
            bend: mix(a.bend, b.bend),
            slack: mix(a.slack, b.slack),
            ankle: mix(a.ankle, b.ankle),
        }
    }
}

/// The middle of the upper bone's range, in the frame of the part that carries it.
pub(crate) fn swing_middle(limb: Limb) -> Vec3 {
    let sign = limb.side().sign();
    if limb.is_leg() { Vec3::new(0.3 * sign, -0.7, 0.65) } else { Vec3::new(0.85 * sign, -0.1, 0.5) }
}

/// How far each of a limb's `bones` is past its ordinary range, in radians, under a torso turned by `base`. A NaN bone
/// gives 0.
pub(crate) fn limit_excess(limb: Limb, base: Quat, bones: [Vec3; 3]) -> [f32; 3] {
    let outside = |angle: f32, (low, high): (f32, f32)| (angle - high).max(low - angle).max(0.0);
    let limits = Limits::of(limb, 1.0);
    let hinge = if bones[0].is_finite() && bones[1].is_finite() {
        let HingeReading { bend, twist } = read_hinge(limb, base, [bones[0], bones[1]]);
        // An impossible twist may as well be a bend the wrong way, whichever is the smaller error.
        let twisted = outside(twist, limits.twist).min((bend - 0.3).max(0.0));
        twisted * smoothstep(0.2, 0.5, bend) + outside(bend, (0.0, limits.bend))
    } else {
        0.0
    };
    let upper = outside(rotation::angle_between(base * swing_middle(limb), bones[0]), (0.0, limits.swing));
    [upper, hinge, outside(rotation::angle_between(bones[1], bones[2]), (0.0, ORDINARY_LEG.ankle))]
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

    /// The column's rotation beside `point`, and the way to the point from the centre line, in the column's radii.
    fn locate(&self, point: Vec3) -> (Quat, Vec3) {
        let along = (point - self.bottom).dot(self.axis) / self.axis.length_squared();
        let height = along.clamp(0.15, 0.85);
        let turn = self.pelvis.lerp(self.chest, height);
        (turn, turn.conjugate() * (point - self.bottom - self.axis * height) / self.extent())
    }

    fn extent(&self) -> Vec3 {
        Vec3::new(self.radii.0, 0.15 * self.axis.length(), self.radii.1)
    }

    /// How deep `point` lies inside: 0 on the surface or outside, 1 on the centre line.
    pub fn depth(&self, point: Vec3) -> f32 {
        (1.0 - self.locate(point).1.length()).max(0.0)
    }

    /// The move that takes `point` straight out of a trunk `girth` times as large. None if it is outside.
    pub fn way_out(&self, point: Vec3, girth: f32) -> Option<Vec3> {
        let from_line = (point - self.bottom).reject_from(self.axis);
        if from_line.length_squared() >= (girth * self.radii.0).powi(2) {
            return None;
        }
        let (turn, place) = self.locate(point);
        let (depth, slope) = (girth - place.length(), place.normalize_or(Vec3::Z) / self.extent());
        (depth > 0.0).then(|| turn * slope * (depth / slope.length_squared()))
    }
}
