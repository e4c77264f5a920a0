//! Hands and feet, whose points are the noisiest and the first to go missing.

use glam::{Quat, Vec3};
use posewright_core::{Limb, Points, rotation};

use crate::body::Proportions;
use crate::table::decay;

/// How far a wrist bends, in radians.
const WRIST_SWING: f32 = 1.0;
/// A hand is short and its points shake, so its rotation follows them with this half-life, in seconds.
const WRIST_FOLLOW: f32 = 0.06;
/// An unseen hand or foot returns to rest with this half-life, in seconds.
const RELAXING: f32 = 0.3;
/// The fastest turn of an ankle, in radians a second.
const FASTEST_ANKLE: f32 = 25.0;
/// A foot's roll follows with a half-life of this many seconds for each radian of its noise.
const ROLL_LAG: f32 = 0.5;

/// The local rotation of each hand and foot in the last frame.
#[derive(Debug, Clone, Default)]
pub(super) struct Ends {
    local: [Option<Quat>; 4],
}

impl Ends {
    /// The hand's world rotation.
    pub fn hand(&mut self, arm: Limb, forearm: Quat, points: &Points, dt: f32) -> Quat {
        let [_, _, wrist, knuckle] = arm.joints();
        let seen = (forearm.conjugate() * (points[knuckle] - points[wrist])).try_normalize();
        let swing = |to: Vec3| rotation::log(rotation::between(Vec3::X * arm.side().sign(), to));
        // A hand that points back up the arm is a tracking error.
        let wanted = seen.map(swing).filter(|swing| swing.length() < 2.0 * WRIST_SWING);
        let half_life = if wanted.is_some() { WRIST_FOLLOW } else { RELAXING };
        let wanted = rotation::exp(wanted.unwrap_or_default().clamp_length_max(WRIST_SWING));
        let local = &mut self.local[arm as usize];
        forearm * *local.insert(local.map_or(wanted, |last| wanted.slerp(last, decay(dt, half_life))))
    }

    /// The foot's world rotation, given the line from ankle to toes, which may be NaN.
    pub fn foot(&mut self, leg: Limb, shin: Quat, foot: Vec3, body: &Proportions, dt: f32) -> Quat {
        let local = &mut self.local[leg as usize];
        let next = if foot.is_finite() {
            // Pitch first: a foot that points along the shin then needs no turn about it.
            let (rest, seen) = (body.offsets[leg.joints()[3]], shin.conjugate() * foot);
            let pitch = Quat::from_rotation_x(rotation::signed_angle(rest, seen, Vec3::X));
            let level = rotation::from_up_left(Vec3::Y, Vec3::Y.cross(seen)).unwrap_or_default();
            let flat = posewright_core::stats::smoothstep(0.2, 0.6, seen.normalize_or_zero().z);
            // A foot near the level turns out about the shin, which keeps its sole flat.
            let start = pitch.slerp(level, flat);
            let wanted = rotation::between(start * rest, seen) * start;
            // The roll about the foot's own line is a guess that noise throws about, and it moves no joint.
            let noise = body.spread[leg.joints()[3]] / rest.length();
            let kept = decay(dt, ROLL_LAG * noise.min(0.15));
            local.map_or(wanted, |last| {
                let unrolled = rotation::between(last * rest, seen) * last;
                last.rotate_towards(wanted.slerp(unrolled, kept), FASTEST_ANKLE * dt)
            })
        } else {
            Quat::IDENTITY.slerp(local.unwrap_or_default(), decay(dt, RELAXING))
        };
        shin * *local.insert(next.normalize())
    }
}
