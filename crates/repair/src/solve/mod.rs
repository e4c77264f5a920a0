//! Turns joint positions into the rotations of a rigid skeleton.
//!
//! This is Adult2Child's joint-angle computation, root to leaf on averaged bone lengths, with three additions: the
//! bones are fitted to all points at once, the hips and chest take a best-fit rotation, and elbows and knees are
//! hinges whose plane gives the twist of the bone above.

mod angle_filter;
mod fingers;
mod fit;
mod foot;
mod head;
mod hinge;
mod joints;
mod wrist;

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Limb, Points, Side, Transform, rotation};
use posewright_motion::support::TOE_HEIGHT;

use crate::body::{Palm, Proportions, carrier};
use crate::table::{ByLandmark, Draft};
use fingers::Fingers;
use foot::{FootSolver, foot_line};
use head::Gaze;
use hinge::{End, Hinge};
pub(crate) use joints::{JointSet, skeleton};
use wrist::Wrist;

/// Solves frame after frame, carrying on each twist that the points leave open.
#[derive(Debug, Clone, Default)]
pub(crate) struct Solver {
    joints: JointSet,
    frame_time: f32,
    gaze: Gaze,
    hinges: [Hinge; 4],
    wrists: [Wrist; 2],
    fingers: [Fingers; 2],
    feet: [FootSolver; 2],
}

impl Solver {
    pub fn new(joints: JointSet, frame_time: f32) -> Self {
        Self { joints, frame_time, ..Self::default() }
    }

    /// Fills `local` from the `draft`, which must hold the body's joints but for the clavicles and toes, and judges its fingers.
    pub fn step(&mut self, draft: &mut Draft, body: &Proportions, local: &mut [Transform]) {
        let points = &draft.points;
        let (fitted, dt) = (fit::fit(points, body), self.frame_time);
        let mut world = ByLandmark::all(Quat::IDENTITY);
        let aimed =
            |from: Quat, child: Landmark| rotation::between(from * body.offsets[child], fitted.bones[child]) * from;
        world[Hips] = fitted.pelvis;
        world[Chest] = fitted.chest;
        world[Spine] = aimed(fitted.pelvis.slerp(fitted.chest, 0.5), Chest);
        let neck = [body.offsets[Head], fitted.bones[Head]];
        [world[Neck], world[Head]] = self.gaze.step(fitted.chest, neck, points, body, dt);
        let mut palms = [None; 2];
        for limb in Limb::ALL {
            let ([root, middle, end, tip], side) = (limb.joints(), limb.side());
            let bones = [fitted.bones[middle], fitted.bones[end]];
            let noise = body.spread[middle].max(body.spread[end]) / body.length(end);
            let hinge = &mut self.hinges[limb as usize];
            if limb.is_leg() {
                let line = foot_line(limb, &fitted, points, body);
                [world[root], world[middle]] = hinge.step(limb, fitted.pelvis, bones, End::Foot(line), noise, dt);
                [world[end], world[tip]] = self.feet[side as usize].step(limb, world[middle], line, points, body, dt);
            } else {
                let (wrist, palm) = (&mut self.wrists[side as usize], Palm::of(points, side, body.size));
                let arm = hinge.step(limb, fitted.chest, bones, End::Hand(wrist.surplus()), noise, dt);
                world[side.of(LeftShoulder)] = aimed(fitted.chest, root);
                [world[root], world[middle], world[end]] = [arm[0], arm[1], wrist.step(side, arm, palm, body, dt)];
                palms[side as usize] = palm;
            }
        }
        let mut turns = ByLandmark::all(Quat::IDENTITY);
        if self.joints.fingers {
            for side in Side::BOTH {
                self.fingers[side as usize].step(side, palms[side as usize], draft, body, dt, &mut turns);
            }
        }
        for &joint in Landmark::BODY {
            turns[joint] =
                carrier(joint).map_or(world[joint], |parent| (world[parent].conjugate() * world[joint]).normalize());
        }
        for (slot, landmark) in local.iter_mut().zip(self.joints.landmarks()) {
            *slot = Transform::new(turns[landmark], self.joints.offset(landmark, body));
        }
        local[Hips.index()].translation = fitted.root;
    }
}

/// Fills `local` with this body in a T-pose, standing on the floor.
pub(crate) fn stand(joints: JointSet, body: &Proportions, local: &mut [Transform]) {
    for (slot, landmark) in local.iter_mut().zip(joints.landmarks()) {
        *slot = Transform::from_translation(joints.offset(landmark, body));
    }
    let leg: Vec3 = Limb::LeftLeg.joints().into_iter().map(|joint| body.offsets[joint]).sum();
    local[Hips.index()].translation = Vec3::Y * (TOE_HEIGHT * body.size - leg.y);
}

/// Where the joints of a solved skeleton's pose are.
pub(crate) fn points(local: &[Transform]) -> Points {
    let (mut world, mut points) = ([Transform::IDENTITY; Landmark::BODY.len()], Points::MISSING);
    for (&joint, &local) in Landmark::BODY.iter().zip(local) {
        world[joint.index()] = carrier(joint).map_or(local, |parent| world[parent.index()] * local);
        points[joint] = world[joint.index()].translation;
    }
    points
}
