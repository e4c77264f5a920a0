//! Turns joint positions into the rotations of a rigid skeleton.
//!
//! This is Adult2Child's joint-angle computation, root to leaf on averaged bone lengths, with three additions: the
//! bones are fitted to all points at once, the hips and chest take a best-fit rotation, and elbows and knees are
//! hinges whose plane gives the twist of the bone above.

mod ends;
mod fit;
mod hinge;

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Joint, Limb, ModelError, Points, Side, Skeleton, Transform, rotation};

use crate::body::{Proportions, TOE_HEIGHT, carrier};
use crate::table::ByLandmark;
use ends::Ends;
use hinge::Hinge;
pub(crate) use hinge::{HingeReading, read_hinge};

/// The bone ends of a solved skeleton, each with the joint that carries it. They follow the joints.
const BONE_ENDS: [(Landmark, Landmark); 5] = [
    (HeadTop, Head),
    (LeftMiddleTip, LeftHand),
    (RightMiddleTip, RightHand),
    (LeftToeTip, LeftToes),
    (RightToeTip, RightToes),
];

/// Which optional joints a solved skeleton has. The body's joints always come first, in the order of `Landmark::BODY`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Rig {
    pub fingers: bool,
}

impl Rig {
    /// The rig for a sensor that reports these landmarks.
    pub fn of(mut landmarks: impl Iterator<Item = Landmark>) -> Self {
        Self { fingers: landmarks.any(|landmark| matches!(landmark, LeftIndexIntermediate | RightIndexIntermediate)) }
    }

    /// The number of joints, bone ends included.
    pub fn joint_count(self) -> usize {
        Landmark::BODY.len() + BONE_ENDS.len()
    }
}

fn end_offset(end: Landmark, body: &Proportions) -> Vec3 {
    body.size
        * match end {
            // Sensors put the head anywhere from the skull's base to its centre, so measure from the shoulders.
            HeadTop => {
                let risen = (body.offsets[Neck] + body.offsets[Head] - body.offsets[LeftShoulder]).y / body.size;
                Vec3::Y * (0.33 - risen).clamp(0.07, 0.2)
            }
            LeftToeTip | RightToeTip => Vec3::Z * (0.19 - body.offsets[LeftToes].z / body.size).clamp(0.04, 0.1),
            _ => Vec3::X * end.side().map_or(0.0, Side::sign) * 0.17,
        }
}

/// The skeleton of this body in a T-pose, with its root at the origin.
pub(crate) fn skeleton(_rig: Rig, body: &Proportions) -> Result<Skeleton, ModelError> {
    let joint = |&landmark: &Landmark| {
        let rest = Transform::from_translation(body.offsets[landmark]);
        Joint::new(landmark.name(), carrier(landmark).map(Landmark::index), rest)
    };
    let end = |(end, parent): (Landmark, Landmark)| Joint::end(parent.name(), parent.index(), end_offset(end, body));
    let joints = Landmark::BODY.iter().map(joint).chain(BONE_ENDS.map(end)).collect();
    let landmarks = Landmark::BODY.iter().copied().chain(BONE_ENDS.map(|(end, _)| end));
    Ok(Skeleton::new(joints)?.with_humanoid(&landmarks.zip(0..).collect()))
}

/// Solves frame after frame, carrying on each twist that the points leave open.
#[derive(Debug, Clone)]
pub(crate) struct Solver {
    frame_time: f32,
    hinges: [Hinge; 4],
    ends: Ends,
}

impl Solver {
    pub fn new(_rig: Rig, frame_time: f32) -> Self {
        Self { frame_time, hinges: Default::default(), ends: Ends::default() }
    }

    /// Fills `local` from `points`, which must hold the body's joints but for the clavicles and toes.
    pub fn step(&mut self, points: &Points, body: &Proportions, local: &mut [Transform]) {
        let fitted = fit::fit(points, body);
        let mut world = ByLandmark::all(Quat::IDENTITY);
        let aimed =
            |from: Quat, child: Landmark| rotation::between(from * body.offsets[child], fitted.bones[child]) * from;
        world[Hips] = fitted.pelvis;
        world[Chest] = fitted.chest;
        world[Spine] = aimed(fitted.pelvis.slerp(fitted.chest, 0.5), Chest);
        world[Neck] = aimed(fitted.chest, Head);
        world[Head] = world[Neck];
        for limb in Limb::ALL {
            let [root, middle, end, tip] = limb.joints();
            let base = if limb.is_leg() { fitted.pelvis } else { fitted.chest };
            let bones = [fitted.bones[middle], fitted.bones[end]];
            let foot = if limb.is_leg() && points.has(tip) { fitted.bones[tip] } else { Vec3::NAN };
            let noise = body.spread[middle].max(body.spread[end]) / body.length(end);
            [world[root], world[middle]] =
                self.hinges[limb as usize].step(limb, base, bones, foot, noise, self.frame_time);
            if limb.is_leg() {
                world[end] = self.ends.foot(limb, world[middle], foot, body, self.frame_time);
                world[tip] = world[end];
            } else {
                world[limb.side().of(LeftShoulder)] = aimed(fitted.chest, root);
                world[end] = self.ends.hand(limb, world[middle], points, self.frame_time);
            }
        }
        for &joint in Landmark::BODY {
            local[joint.index()] = match carrier(joint) {
                Some(parent) => {
                    Transform::new((world[parent].conjugate() * world[joint]).normalize(), body.offsets[joint])
                }
                None => Transform::new(world[joint], fitted.root),
            };
        }
        for (slot, (end, _)) in local[Landmark::BODY.len()..].iter_mut().zip(BONE_ENDS) {
            *slot = Transform::from_translation(end_offset(end, body));
        }
    }
}

/// Fills `local` with this body in a T-pose, standing on the floor.
pub(crate) fn stand(rig: Rig, body: &Proportions, local: &mut [Transform]) {
    let mut points = Points::MISSING;
    let leg: Vec3 = Limb::LeftLeg.joints().into_iter().map(|joint| body.offsets[joint]).sum();
    for &joint in Landmark::BODY {
        let standing = Vec3::Y * (TOE_HEIGHT * body.size - leg.y);
        points[joint] = carrier(joint).map_or(standing, |parent| points[parent] + body.offsets[joint]);
    }
    Solver::new(rig, 1.0).step(&points, body, local);
}
