//! An adult's skeleton, and the few controls that pose it.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec3, vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Joint, Landmark, Limb, Side, Skeleton, Transform, rotation};
use posewright_motion::ik;

use crate::curves::drift;

/// The height of the hips when standing at ease, in metres. With locked knees it would be 0.97.
pub(crate) const STANDING: f32 = 0.957;
/// From the hips to the left hip joint.
pub(crate) const HIP: Vec3 = vec3(0.09, -0.06, 0.0);
const ARM: [f32; 2] = [0.29, 0.25];
const LEG: [f32; 2] = [0.42, 0.41];
// From the floor under the ankle of a flat foot.
const ANKLE: Vec3 = vec3(0.0, 0.08, 0.0);
const BALL: Vec3 = vec3(0.0, 0.02, 0.13);
const HEEL: Vec3 = vec3(0.0, 0.0, -0.06);
/// Past this share of its length a limb eases towards straight, so that the hinge does not snap.
const EASY_REACH: f32 = 0.992;

pub(crate) fn skeleton() -> Skeleton {
    use Landmark::*;
    let mirrored = |landmark: Landmark, left: Vec3| left.with_x(left.x * landmark.side().map_or(1.0, Side::sign));
    let joint = |&landmark: &Landmark| {
        let offset = match landmark.min(landmark.mirrored()) {
            Spine => vec3(0.0, 0.10, 0.0),
            Chest => vec3(0.0, 0.15, 0.0),
            Neck => vec3(0.0, 0.25, 0.0),
            Head => vec3(0.0, 0.10, 0.0),
            LeftShoulder => vec3(0.03, 0.20, 0.0),
            LeftUpperArm => vec3(0.15, 0.0, 0.0),
            LeftLowerArm => Vec3::X * ARM[0],
            LeftHand => Vec3::X * ARM[1],
            LeftUpperLeg => HIP,
            LeftLowerLeg => Vec3::Y * -LEG[0],
            LeftFoot => Vec3::Y * -LEG[1],
            LeftToes => BALL - ANKLE,
            _ => Vec3::ZERO,
        };
        let parent = landmark.ancestors().find(|above| Landmark::BODY.contains(above)).map(Landmark::index);
        Joint::new(landmark.name(), parent, Transform::from_translation(mirrored(landmark, offset)))
    };
    let (crown, fingers, toes) = (Vec3::Y * 0.17, Vec3::X * 0.18, Vec3::Z * 0.06);
    let ends = [(Head, crown), (LeftHand, fingers), (RightHand, fingers), (LeftToes, toes), (RightToes, toes)];
    let ends = ends.map(|(landmark, offset)| Joint::end(landmark.name(), landmark.index(), mirrored(landmark, offset)));
    Skeleton::new(Landmark::BODY.iter().map(joint).chain(ends).collect()).expect("the body lists parents first")
}

/// An arm's angles from hanging straight down, in radians, alike for both sides.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ArmAngles {
    /// Out to the side.
    pub raise: f32,
    /// Forward.
    pub swing: f32,
    /// About its own length, outward.
    pub twist: f32,
    pub elbow: f32,
    /// A place in the world for the wrist, with the palm down, and how far the hand has gone there, from 0 to 1.
    pub plant: Option<(Vec3, f32)>,
}

impl ArmAngles {
    pub const fn new(raise: f32, swing: f32, twist: f32, elbow: f32) -> Self {
        Self { raise, swing, twist, elbow, plant: None }
    }

    /// Its angles, `share` of the way to those of `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        let mix = |angle: fn(Self) -> f32| angle(self) + (angle(other) - angle(self)) * share;
        Self::new(mix(|arm| arm.raise), mix(|arm| arm.swing), mix(|arm| arm.twist), mix(|arm| arm.elbow))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct FootPose {
    /// In the world.
    pub ankle: Transform,
    /// How far the toes bend up, in radians.
    pub toes: f32,
}

impl FootPose {
    /// A foot flat on the floor at `place`, turned left by `heading`.
    pub fn flat(place: Vec3, heading: f32) -> Self {
        Self::rolled(place, heading, 0.0, 0.0)
    }

    /// The same, rolled onto its ball by the angle `heel_up` and onto its heel by `toes_up`. `place` may be in the air.
    pub fn rolled(place: Vec3, heading: f32, heel_up: f32, toes_up: f32) -> Self {
        let about = |pivot: Vec3, angle: f32| {
            Transform::new(Quat::from_rotation_x(angle), pivot) * Transform::from_translation(-pivot)
        };
        let sole = Transform::new(Quat::from_rotation_y(heading), place) * about(HEEL, -toes_up) * about(BALL, heel_up);
        Self { ankle: sole * Transform::from_translation(ANKLE), toes: heel_up * smoothstep(0.1, 0.0, place.y) }
    }
}

/// One pose. Pairs are left, then right. Turns are axis times angle: X leans forward, Y turns left, Z leans right.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Controls {
    /// In the world.
    pub hips: Transform,
    /// The chest against the hips.
    pub trunk: Vec3,
    /// The head against the chest.
    pub head: Vec3,
    pub arms: [ArmAngles; 2],
    pub feet: [FootPose; 2],
}

impl Controls {
    /// Standing, with the small sway and breath from which every action starts.
    pub fn at_ease(time: f32) -> Self {
        let wander = |strand: f32| drift(time, strand);
        let place = vec3(0.008 * wander(0.0), STANDING, 0.015 + 0.005 * wander(1.0));
        let arm = |side: Side| {
            let own = wander(3.0 + side.sign());
            ArmAngles::new(0.15 + 0.015 * own, -0.03 + 0.02 * wander(7.0 + side.sign()), -0.2, 0.27 + 0.05 * own)
        };
        Self {
            hips: Transform::new(rotation::exp(vec3(0.02, 0.02 * wander(3.0), 0.01 * wander(0.0))), place),
            trunk: vec3(0.012 * (1.6 * time).sin(), 0.02 * wander(5.0), -0.012 * wander(0.0)),
            head: vec3(0.02 * wander(9.0), 0.06 * wander(10.0), 0.015 * wander(11.0)),
            arms: Side::BOTH.map(arm),
            feet: Side::BOTH.map(|side| FootPose::flat(vec3(0.11, 0.0, 0.0) * side.sign(), 0.12 * side.sign())),
        }
    }

    /// Turns the hips about the world's axes.
    pub fn turn_hips(&mut self, turn: Vec3) {
        self.hips.rotation = rotation::exp(turn) * self.hips.rotation;
    }

    /// The local transforms of the joints of [`skeleton`].
    pub fn pose(&self, skeleton: &Skeleton) -> Vec<Transform> {
        let mut local = skeleton.rest_local();
        local[Landmark::Hips.index()] = self.hips;
        for (joints, turn) in
            [([Landmark::Spine, Landmark::Chest], self.trunk), ([Landmark::Neck, Landmark::Head], self.head)]
        {
            joints.into_iter().for_each(|joint| local[joint.index()].rotation = rotation::exp(turn / 2.0));
        }
        for (side, arm) in Side::BOTH.into_iter().zip(self.arms) {
            // The collarbone follows an arm that rises past the shoulder.
            let lift = Quat::from_rotation_z(side.sign() * 0.3 * smoothstep(0.6, 3.2, arm.raise.hypot(arm.swing)));
            let upper = Quat::from_rotation_x(-arm.swing)
                * Quat::from_rotation_z(side.sign() * (arm.raise - FRAC_PI_2))
                * Quat::from_rotation_x(-arm.twist);
            local[side.of(Landmark::LeftShoulder).index()].rotation = lift;
            local[side.of(Landmark::LeftUpperArm).index()].rotation = lift.inverse() * upper;
            local[side.of(Landmark::LeftLowerArm).index()].rotation = Quat::from_rotation_y(-side.sign() * arm.elbow);
        }
        let mut world = local.clone();
        skeleton.to_world(&local, &mut world);
        let mut bend = |limb: Limb, carrier: Landmark, turns: [Quat; 3]| {
            let parents = [world[carrier.index()].rotation, turns[0], turns[1]];
            for ((joint, parent), turn) in limb.joints().into_iter().zip(parents).zip(turns) {
                local[joint.index()].rotation = (parent.inverse() * turn).normalize();
            }
        };
        for (limb, foot) in Limb::LEGS.into_iter().zip(self.feet) {
            let hinge = self.hips.rotation * Vec3::X + foot.ankle.rotation * Vec3::X * 2.0;
            let hip = world[limb.joints()[0].index()].translation;
            let [thigh, shin] = reach(hip, LEG, foot.ankle.translation, hinge);
            bend(limb, Landmark::Hips, [thigh, shin, foot.ankle.rotation]);
        }
        for (limb, arm) in Limb::ARMS.into_iter().zip(self.arms) {
            let Some((place, share)) = arm.plant else { continue };
            let ([shoulder, wrist], sign) = ([0, 2].map(|at| world[limb.joints()[at].index()]), limb.side().sign());
            // Takes an arm at rest to a leg at rest: along -Y, and bending backward about +X.
            let as_leg = Quat::from_rotation_y(PI) * Quat::from_rotation_z(-sign * FRAC_PI_2);
            let (goal, hinge) = (wrist.translation.lerp(place, share), shoulder.rotation * Vec3::Y * -sign);
            let [upper, lower] = reach(shoulder.translation, ARM, goal, hinge).map(|bone| bone * as_leg);
            let hand = lower.slerp(Quat::from_rotation_y(sign * FRAC_PI_2), smoothstep(0.0, 0.7, share));
            bend(limb, limb.side().of(Landmark::LeftShoulder), [upper, lower, hand]);
        }
        for (side, foot) in Side::BOTH.into_iter().zip(self.feet) {
            local[side.of(Landmark::LeftToes).index()].rotation = Quat::from_rotation_x(-foot.toes);
        }
        local
    }
}

/// The world rotations of two bones that hang along -Y at rest and reach for `goal`, bending about `hinge` alone.
fn reach(root: Vec3, lengths: [f32; 2], goal: Vec3, hinge: Vec3) -> [Quat; 2] {
    let (way, wanted) = (goal - root).normalize_and_length();
    let full = lengths[0] + lengths[1];
    let (easy, slack) = (EASY_REACH * full, (0.999 - EASY_REACH) * full);
    let span = wanted.min(easy) + slack * ((wanted - easy).max(0.0) / slack).tanh();
    let hinge = hinge.reject_from_normalized(way);
    let limb = ik::two_bone(root, lengths, root + way * span, way.cross(hinge));
    [root - limb.middle, limb.middle - limb.end].map(|up| rotation::from_up_left(up, hinge).unwrap_or_default())
}
