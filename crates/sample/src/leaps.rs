//! Actions that take both feet off the floor.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Side, Transform};

use crate::body::{ArmAngles, Controls, FootPose, HIP, STANDING};
use crate::curves::{bump, cycle, drift, eased, hermite};
use crate::gestures::crouch;

/// In metres a second squared.
const GRAVITY: f32 = 9.81;
/// The seconds in which feet catch up with the hips after take-off, and slow down before they land.
const FOOT_LAG: f32 = 0.08;

/// How far the hips and the feet have risen `time` seconds into a flight of `flight` seconds. Zero outside it.
fn risen(time: f32, flight: f32) -> (f32, f32) {
    let hips = (0.5 * GRAVITY * time * (flight - time)).max(0.0);
    (hips, hips * smoothstep(0.0, FOOT_LAG, time.min(flight - time)))
}

pub(crate) fn jump(time: f32) -> Controls {
    const HEIGHT: f32 = 0.3;
    const TAKE_OFF: f32 = 0.9;
    let speed = (2.0 * GRAVITY * HEIGHT).sqrt();
    let flight = 2.0 * speed / GRAVITY;
    let (count, now) = cycle(time, 2.4);
    let (now, vigour) = (now - TAKE_OFF, 1.0 + 0.06 * drift(count, 12.0));
    let (hips, feet) = risen(now, flight);
    let before = hermite(now, &[(-0.75, 0.0, 0.0), (-0.23, 0.27 * vigour, 0.0), (0.0, 0.0, -speed)]);
    let after = hermite(now - flight, &[(0.0, 0.0, speed), (0.2, 0.23 * vigour, 0.0), (0.8, 0.0, 0.0)]);
    // The lean has a curve of its own, which comes to rest in the air where the height does not.
    let lean = eased(now, &[(-0.75, 0.0), (-0.25, 0.27), (0.0, 0.0), (flight, 0.0), (flight + 0.25, 0.2), (1.35, 0.0)]);

    let mut body = Controls::at_ease(time);
    crouch(&mut body, lean);
    body.hips.translation.y = STANDING + hips - before - after;
    let heel_up = eased(now, &[(-0.12, 0.0), (0.03, 0.85), (flight - 0.04, 0.75), (flight + 0.1, 0.0)]);
    body.feet =
        Side::BOTH.map(|side| FootPose::rolled(vec3(0.11 * side.sign(), feet, 0.0), 0.12 * side.sign(), heel_up, 0.0));
    let swing = eased(now, &[(-0.8, 0.0), (-0.3, -0.8), (0.15, 2.1), (flight + 0.2, 0.7), (1.45, 0.0)]);
    for (arm, share) in body.arms.iter_mut().zip([1.0, 0.94]) {
        arm.swing += swing * vigour * share;
        arm.raise += 0.12 * bump(now, -0.8, 1.45);
        arm.elbow += 0.6 * bump(now, -0.3, 1.45);
    }
    body
}

pub(crate) fn jumping_jacks(time: f32) -> Controls {
    const FLIGHT: f32 = 0.24;
    const CONTACT: f32 = 0.31;
    const HOP: f32 = FLIGHT + CONTACT;
    // Each hop starts at take-off, and time zero is the bottom of the first crouch.
    let (hops, now) = cycle(time - CONTACT / 2.0, HOP);
    let (hips, feet) = risen(now, FLIGHT);
    let dip = 0.5 * GRAVITY * FLIGHT * CONTACT / PI * (PI * (now - FLIGHT).max(0.0) / CONTACT).sin();
    let heel_up = 0.55 - eased(now - FLIGHT, &[(-0.02, 0.0), (0.1, 0.55), (CONTACT - 0.11, 0.55), (CONTACT, 0.0)]);
    let open = |lag: f32| 0.5 - 0.5 * (PI * (time - lag) / HOP).cos();

    let mut body = Controls::at_ease(time);
    body.hips.translation.y = 0.935 + hips - dip;
    let give = bump(now, FLIGHT, HOP);
    body.turn_hips(Vec3::X * 0.06 * give);
    body.trunk.x += 0.05 - 0.1 * open(0.0);
    body.feet = Side::BOTH.map(|side| {
        let landing = |hop: f32| {
            let stray = |strand: f32| 0.012 * drift(hop, strand + side.sign());
            vec3(side.sign() * if hop % 2.0 == 0.0 { 0.34 } else { 0.1 } + stray(13.0), 0.0, stray(16.0) - 0.03)
        };
        let place = landing(hops - 1.0).lerp(landing(hops), smoothstep(0.0, FLIGHT, now));
        FootPose::rolled(place.with_y(feet), 0.9 * place.x, heel_up, 0.0)
    });
    body.arms = Side::BOTH.map(|side| {
        let (open, top) = (open(0.01 * side.sign()), 2.7 + 0.08 * drift(time, 19.0 + side.sign()));
        ArmAngles::new(0.2 + (top - 0.2) * open, 0.08 - 0.2 * open, 1.3 * open, 0.25 + 0.25 * open * open)
    });
    body
}

pub(crate) fn cartwheel(time: f32) -> Controls {
    /// Metres along +X for one wheel.
    const TRAVEL: f32 = 2.3;
    const STANCE: f32 = 0.3;
    let (count, now) = cycle(time, 3.0);
    let wheel = hermite(now, &[(0.4, 0.0, 0.0), (0.9, 0.17, 0.68), (1.87, 0.83, 0.68), (2.37, 1.0, 0.0)]);
    let middle = TRAVEL * (count + 0.5);
    let height = eased(wheel.min(1.0 - wheel), &[(0.0, 0.9), (0.1, 0.91), (0.25, 0.88), (0.42, 1.03)]);

    let mut body = Controls::at_ease(time);
    body.hips = Transform::new(Quat::from_rotation_z(-TAU * wheel), vec3(TRAVEL * (count + wheel), height, 0.0));
    body.trunk.z -= 0.55 * (TAU * wheel).sin();
    body.head.x -= 0.4 * bump(wheel, 0.0, 1.0);
    for side in Side::BOTH {
        // The second half is the first played backward with the sides exchanged, so the left's timing serves both.
        let (sign, own) = (side.sign(), if side == Side::Left { wheel } else { 1.0 - wheel });
        let on_hand = eased(own, &[(0.14, 0.0), (0.28, 1.0), (0.52, 1.0), (0.64, 0.0)]);
        let palm = vec3(middle - 0.2 * sign, 0.04 + 0.4 * (1.0 - on_hand), -0.03);
        body.arms[side as usize] = ArmAngles { plant: Some((palm, on_hand)), ..ArmAngles::new(2.7, -0.1, 1.4, 0.45) };

        let end = if own < 0.6 { -0.5 } else { 0.5 };
        let planted = FootPose::flat(Vec3::X * (middle + sign * (end * TRAVEL + STANCE)), 0.2 * sign).ankle;
        let straddle = Quat::from_rotation_z(sign * eased(own, &[(0.3, 0.9), (0.5, 0.65), (0.8, 0.65), (1.0, 0.25)]));
        let spoke = Transform::new(straddle, HIP.with_x(sign * HIP.x));
        let free = body.hips * spoke * Transform::new(Quat::from_rotation_x(0.5), Vec3::NEG_Y * 0.81);
        let aloft = eased(own, &[(0.23, 0.0), (0.36, 1.0), (0.88, 1.0), (0.99, 0.0)]);
        let mut ankle = planted.lerp(free, aloft);
        // Clears the pointed toes over the floor.
        ankle.translation.y += 0.4 * aloft * (1.0 - aloft);
        body.feet[side as usize] = FootPose { ankle, toes: 0.0 };
    }
    body
}
