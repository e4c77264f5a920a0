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
/// A tracker finds legs in whatever is held up at a desk. So those that were hidden for this many seconds are believed
/// again only once their visibility over the second figure has added up to the third, which takes a second if it is full.
const PROOF: (f32, f32, f32) = (3.0, 0.8, 0.2);

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct HiddenLegs {
    /// None before the first frame.
    seconds: Option<f32>,
    /// The seconds for which they have not been believed, and the evidence for them since.
    doubted: f32,
    evidence: f32,
    /// The legs as they were last seen, if seated, for hips that face +Z.
    seated: Option<[Vec3; LEGS.end - LEGS.start]>,
}

impl HiddenLegs {
    /// `level` turns the estimate's axes to the world's, and `sight` is the tracker's visibility of the legs.
    pub fn step(&mut self, estimate: &mut Estimate, level: Quat, sight: f32, dt: f32) {
        self.evidence = (self.evidence + (sight - PROOF.1) * dt).clamp(0.0, PROOF.2);
        let are_seen = sight > 0.0 && (self.doubted < PROOF.0 || self.evidence == PROOF.2);
        let left = level * (estimate.points[HIP] - estimate.points[HIP + 1]);
        let facing = level.conjugate() * Quat::from_rotation_y((-left.z).atan2(left.x));
        // Such legs throw the hips about too, which is no walk.
        let is_misled = sight > 0.0 && self.seconds.is_some_and(|seconds| seconds > GIVING_WAY.0);
        let is_hidden = !are_seen && (is_misled || estimate.velocity.length() < WALKING);
        self.doubted = if are_seen { 0.0 } else { self.doubted + dt };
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
