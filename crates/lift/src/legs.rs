//! Calm legs for a body whose legs stay out of the picture, as at a desk.
//!
//! Nothing then shows whether it sits or stands, and the network's guess would come and go.

use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;

use crate::body::{ANKLE, HIP, INDEX, KNEE};
use crate::estimate::Estimate;

const LEGS: Range<usize> = KNEE..INDEX;
/// The left knee, ankle, heel and ball of someone who stands at ease, from between the hips.
const STANDING: [Vec3; 4] = [
    Vec3::new(0.1, -0.43, 0.025),
    Vec3::new(0.11, -0.85, 0.0),
    Vec3::new(0.105, -0.9, -0.04),
    Vec3::new(0.13, -0.91, 0.13),
];
/// Hips that are less than this over the ankles sit or kneel, and stay so once the legs are hidden. In metres.
const SEATED: f32 = 0.6;
/// Between these many seconds out of sight the guess gives way. It returns `RETURNING` times as fast.
const GIVING_WAY: (f32, f32) = (0.5, 1.3);
const RETURNING: f32 = 2.0;
/// Faster hips than this walk, which the network can tell from the trunk. In metres a second.
const WALKING: f32 = 0.45;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct HiddenLegs {
    /// None before the first frame.
    seconds: Option<f32>,
    /// The legs as they were last seen, if seated, for hips that face +Z.
    seated: Option<[Vec3; LEGS.end - LEGS.start]>,
}

impl HiddenLegs {
    /// `level` turns the estimate's axes to the world's.
    pub fn step(&mut self, estimate: &mut Estimate, level: Quat, are_seen: bool, dt: f32) {
        let left = level * (estimate.points[HIP] - estimate.points[HIP + 1]);
        let facing = level.conjugate() * Quat::from_rotation_y((-left.z).atan2(left.x));
        let is_hidden = !are_seen && estimate.velocity.length() < WALKING;
        let change = if is_hidden { dt } else { -RETURNING * dt };
        let seconds = self.seconds.map_or(f32::from(is_hidden) * GIVING_WAY.1, |seconds| seconds + change);
        let share = smoothstep(GIVING_WAY.0, GIVING_WAY.1, *self.seconds.insert(seconds.clamp(0.0, GIVING_WAY.1)));
        if share == 0.0 && !is_hidden {
            let legs = std::array::from_fn(|at| facing.conjugate() * estimate.points[LEGS.start + at]);
            self.seated = Some(legs).filter(|legs| legs[ANKLE - LEGS.start].y > -SEATED);
        }
        for (at, point) in estimate.points[LEGS].iter_mut().enumerate() {
            let standing = STANDING[at / 2] * Vec3::ONE.with_x([1.0, -1.0][at % 2]);
            *point = point.lerp(facing * self.seated.map_or(standing, |legs| legs[at]), share);
        }
        estimate.flying *= 1.0 - share;
        estimate.still = estimate.still.map(|still| still.max(share));
    }
}
