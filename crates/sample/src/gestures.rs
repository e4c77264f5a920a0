//! Actions with both feet planted.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use posewright_core::Side;

use crate::body::{ArmAngles, Controls, FootPose};
use crate::curves::{cycle, drift, eased};

pub(crate) fn wave(time: f32) -> Controls {
    let raised = eased(cycle(time, 4.0).1, &[(0.1, 0.0), (0.9, 1.0), (3.1, 1.0), (4.0, 0.0)]);
    let flap = (TAU * 1.9 * time).sin() * (1.0 + 0.15 * drift(time, 12.0));
    let mut body = Controls::at_ease(time);
    body.arms[1] = body.arms[1].towards(ArmAngles::new(1.3 + 0.06 * flap, 0.1, 1.2, 1.5 + 0.4 * flap), raised);
    body.hips.translation.x += 0.015 * raised;
    body.trunk.z -= (0.06 + 0.006 * flap) * raised;
    body.head.z += 0.1 * raised;
    body
}

pub(crate) fn squat(time: f32) -> Controls {
    let (count, now) = cycle(time, 3.0);
    let depth = eased(now, &[(0.2, 0.0), (1.4, 1.0), (1.55, 1.0), (2.7, 0.0)]) * (1.0 + 0.05 * drift(count, 12.0));
    let mut body = Controls::at_ease(time);
    body.hips.translation.y -= 0.005;
    body.feet = Side::BOTH.map(|side| FootPose::flat(Vec3::X * 0.17 * side.sign(), 0.25 * side.sign()));
    crouch(&mut body, 0.4 * depth);
    body.arms = body.arms.map(|arm| arm.towards(ArmAngles::new(0.12, 2.05, -0.2, 0.2), 0.95 * depth));
    body
}

/// Lowers the hips by `depth` metres, with them back and the chest forward to keep the weight over the feet.
pub(crate) fn crouch(body: &mut Controls, depth: f32) {
    body.hips.translation -= vec3(0.0, depth, 0.45 * depth);
    body.turn_hips(Vec3::X * 1.2 * depth);
    body.trunk.x += 0.6 * depth;
    body.head.x -= 1.1 * depth;
}

pub(crate) fn punch(time: f32) -> Controls {
    const GUARD: ArmAngles = ArmAngles::new(0.2, 0.5, -0.3, 2.15);
    let (count, now) = cycle(time, 0.8);
    let side = if count % 2.0 == 0.0 { Side::Right } else { Side::Left };
    let thrown = eased(now, &[(0.27, 0.0), (0.375, 1.0), (0.4, 1.0), (0.7, 0.0)]);
    // The hips lead the fist.
    let drive = eased(now, &[(0.15, 0.0), (0.38, 1.0), (0.8, 0.0)]) * (1.0 + 0.1 * drift(count, 12.0));
    let mut body = Controls::at_ease(time);
    body.feet = [FootPose::flat(vec3(0.16, 0.0, 0.15), 0.0), FootPose::flat(vec3(-0.17, 0.0, -0.17), -0.45)];
    body.hips.translation += vec3(0.0, -0.06 + 0.008 * (TAU * 1.25 * time).sin(), 0.05 * drive);
    body.turn_hips(vec3(0.06, -0.25 * side.sign() * drive, 0.0));
    body.trunk += vec3(0.08, -0.35 * side.sign() * drive, 0.0);
    body.head.y += 0.5 * side.sign() * drive;
    body.arms = body.arms.map(|arm| arm.towards(GUARD, 0.97));
    body.arms[side as usize] = body.arms[side as usize].towards(ArmAngles::new(0.45, 1.7, -0.9, 0.2), thrown);
    body
}
