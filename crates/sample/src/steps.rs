//! Actions that move one foot at a time.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};
use posewright_core::Side;
use posewright_core::stats::smoothstep;

use crate::body::{ArmAngles, Controls, FootPose};
use crate::curves::{bump, cycle, drift, eased};

/// Two steps of an adult at 1.2 m/s, in metres and in seconds.
const STRIDE: f32 = 1.296;
const STRIDE_TIME: f32 = 1.08;
/// The share of a stride, from the heel's strike, at which the foot leaves the floor.
const TOE_OFF: f32 = 0.59;

pub(crate) fn walk(time: f32) -> Controls {
    // The left heel strikes at whole strides.
    let strides = time / STRIDE_TIME;
    let swing = |lag: f32| (TAU * (strides - lag)).cos();
    let bounce = (2.0 * TAU * (strides - 0.28)).cos();
    let mut body = Controls::at_ease(time);
    body.hips.translation = vec3(
        0.02 * swing(0.28) + 0.004 * drift(time, 0.0),
        0.938 + 0.016 * bounce,
        STRIDE * strides + 0.008 * (2.0 * TAU * strides).sin(),
    );
    body.turn_hips(vec3(0.03, -0.09 * swing(0.0), 0.045 * swing(0.15)));
    body.trunk += vec3(0.02 - 0.01 * bounce, 0.17 * swing(0.02), -0.06 * swing(0.17));
    body.head += vec3(-0.03 + 0.01 * bounce, -0.07 * swing(0.04), 0.015 * swing(0.2));
    body.feet = Side::BOTH.map(|side| walking_foot(strides, side));
    body.arms = Side::BOTH.map(|side| {
        let vigour = -side.sign() * (1.0 + 0.08 * side.sign() + 0.12 * drift(time, 13.0 + side.sign()));
        ArmAngles::new(0.15, -0.04 + 0.28 * vigour * swing(0.02), -0.15, 0.42 + 0.18 * vigour * swing(0.08))
    });
    body
}

fn walking_foot(strides: f32, side: Side) -> FootPose {
    let lead = if side == Side::Left { 0.0 } else { 0.5 };
    let (count, phase) = cycle(strides + lead, 1.0);
    let footprint = |count: f32| {
        let stray = |strand: f32| 0.01 * drift(2.0 * (count - lead), strand);
        vec3(0.075 * side.sign() + stray(15.0), 0.0, STRIDE * (count - lead) + 0.29 + stray(16.0))
    };
    let place = footprint(count).lerp(footprint(count + 1.0), smoothstep(TOE_OFF, 1.0, phase));
    let lift = eased(phase, &[(TOE_OFF, 0.0), (0.74, 0.045), (1.0, 0.0)]);
    let heel_up = eased(phase, &[(0.3, 0.0), (0.68, 1.0), (0.95, 0.0)]);
    let toes_up = eased(phase, &[(0.0, 0.3), (0.12, 0.0), (0.8, 0.0), (1.0, 0.3)]);
    FootPose::rolled(place.with_y(lift), 0.09 * side.sign(), heel_up, toes_up)
}

pub(crate) fn turn(time: f32) -> Controls {
    /// For each foot's two steps, when it starts and what share of the turn it makes.
    const STEPS: [[(f32, f32); 2]; 2] = [[(0.5, 0.42), (1.0, 0.58)], [(0.75, 0.55), (1.25, 0.45)]];
    const STEP_TIME: f32 = 0.25;
    let (count, now) = cycle(time, 2.5);
    let turned = |lead: f32| PI * smoothstep(0.45, 1.55, now + lead);
    let facing = Quat::from_rotation_y(PI * count + turned(0.0));
    let aloft = STEPS.map(|steps| steps.iter().map(|step| bump(now, step.0, step.0 + STEP_TIME)).sum::<f32>());
    let busy = bump(now, 0.2, 1.9);

    let mut body = Controls::at_ease(time);
    let over_support = -0.025 * busy * (TAU * (now - 0.5) / (2.0 * STEP_TIME)).sin();
    body.hips.translation = facing * (body.hips.translation + vec3(over_support, -0.004 - 0.025 * busy, 0.0));
    body.hips.rotation = facing * body.hips.rotation;
    // The eyes go first, then the chest.
    body.trunk.y += turned(0.06) - turned(0.0);
    body.head.y += turned(0.2) - turned(0.06);
    body.arms = body.arms.map(|arm| arm.towards(ArmAngles::new(0.35, 0.05, -0.2, 0.7), busy));
    body.feet = Side::BOTH.map(|side| {
        let made = |&(start, share): &(f32, f32)| share * smoothstep(start, start + STEP_TIME, now);
        let heading = PI * (count + STEPS[side as usize].iter().map(made).sum::<f32>());
        let place = Quat::from_rotation_y(heading) * Vec3::X * 0.13 * side.sign();
        let aloft = aloft[side as usize];
        FootPose::rolled(place.with_y(0.04 * aloft), heading + 0.12 * side.sign(), 0.2 * aloft, 0.0)
    });
    body
}
