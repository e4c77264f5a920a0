//! Actions with both feet planted.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use posewright_core::Side;

use crate::body::{Arm, Figure, Foot};
use crate::curves::{cycle, drift, eased};

pub(crate) fn wave(time: f32) -> Figure {
    let raised = eased(cycle(time, 4.0).1, &[(0.1, 0.0), (0.9, 1.0), (3.1, 1.0), (4.0, 0.0)]);
    let flap = (TAU * 1.9 * time).sin() * (1.0 + 0.15 * drift(time, 12.0));
    let mut figure = Figure::at_ease(time);
    figure.arms[1] = figure.arms[1].towards(Arm::new(1.3 + 0.06 * flap, 0.1, 1.2, 1.5 + 0.4 * flap), raised);
    figure.hips.translation.x += 0.015 * raised;
    figure.trunk.z -= (0.06 + 0.006 * flap) * raised;
    figure.head.z += 0.1 * raised;
    figure
}

pub(crate) fn squat(time: f32) -> Figure {
    let (count, now) = cycle(time, 3.0);
    let depth = eased(now, &[(0.2, 0.0), (1.4, 1.0), (1.55, 1.0), (2.7, 0.0)]) * (1.0 + 0.05 * drift(count, 12.0));
    let mut figure = Figure::at_ease(time);
    figure.hips.translation.y -= 0.005;
    figure.feet = Side::BOTH.map(|side| Foot::flat(Vec3::X * 0.17 * side.sign(), 0.25 * side.sign()));
    crouch(&mut figure, 0.4 * depth);
    figure.arms = figure.arms.map(|arm| arm.towards(Arm::new(0.12, 2.05, -0.2, 0.2), 0.95 * depth));
    figure
}

/// Lowers the hips by `depth` metres, with them back and the chest forward to keep the weight over the feet.
pub(crate) fn crouch(figure: &mut Figure, depth: f32) {
    figure.hips.translation -= vec3(0.0, depth, 0.45 * depth);
    figure.turn_hips(Vec3::X * 1.2 * depth);
    figure.trunk.x += 0.6 * depth;
    figure.head.x -= 1.1 * depth;
}

pub(crate) fn punch(time: f32) -> Figure {
    const GUARD: Arm = Arm::new(0.2, 0.5, -0.3, 2.15);
    let (count, now) = cycle(time, 0.8);
    let side = if count % 2.0 == 0.0 { Side::Right } else { Side::Left };
    let thrown = eased(now, &[(0.27, 0.0), (0.375, 1.0), (0.4, 1.0), (0.7, 0.0)]);
    // The hips lead the fist.
    let drive = eased(now, &[(0.15, 0.0), (0.38, 1.0), (0.8, 0.0)]) * (1.0 + 0.1 * drift(count, 12.0));
    let mut figure = Figure::at_ease(time);
    figure.feet = [Foot::flat(vec3(0.16, 0.0, 0.15), 0.0), Foot::flat(vec3(-0.17, 0.0, -0.17), -0.45)];
    figure.hips.translation += vec3(0.0, -0.06 + 0.008 * (TAU * 1.25 * time).sin(), 0.05 * drive);
    figure.turn_hips(vec3(0.06, -0.25 * side.sign() * drive, 0.0));
    figure.trunk += vec3(0.08, -0.35 * side.sign() * drive, 0.0);
    figure.head.y += 0.5 * side.sign() * drive;
    figure.arms = figure.arms.map(|arm| arm.towards(GUARD, 0.97));
    figure.arms[side as usize] = figure.arms[side as usize].towards(Arm::new(0.45, 1.7, -0.9, 0.2), thrown);
    figure
}
