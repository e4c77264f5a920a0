//! Bends and twists a hand on its forearm. The hand carries all of the forearm's twist, so elbows stay hinges.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Side, rotation};

use super::angle_filter::AngleFilter;
use crate::body::{Palm, PalmSource, Proportions};

/// How far a wrist bends, in radians: by a hand tracker's points, and by a body tracker's, which overshoot.
const SWING: (f32, f32) = (1.3, 0.9);
/// A hand that is bent farther than this, in radians, points back up the arm: a tracking error.
const IMPOSSIBLE_SWING: f32 = 2.0;
/// How far a forearm twists each way from thumb-up, in radians.
const TWIST: f32 = 1.65;
/// Twist beyond this, in radians, passes to the shoulder while the elbow is straight.
const EASY_TWIST: f32 = 1.1;
/// Twists are read within half a turn of this, in radians: a straight arm turns farther out than in.
const TWIST_CENTRE: f32 = 0.5;
/// A hand at ease on a bent elbow turns its palm down by this, in radians.
const RELAXED_TWIST: f32 = -0.45;
/// A twist that jumps by this, in radians, is taken for a flip until it has stood for this many seconds.
const FLIP: (f32, f32) = (1.7, 0.4);
/// The fastest turn of a hand, in radians a second; and of one whose twist only a thumb shows.
const FASTEST: (f32, f32) = (14.0, 5.0);
/// The least noise, in radians, of a body tracker's hand and of a twist read from a thumb. Their lengths do not show it.
const LEAST_NOISE: (f32, f32) = (0.12, 0.35);
/// Half of a thumb's twist is believed at this noise, in radians: depth cameras draw it to the hand's outline.
const THUMB_NOISE: f32 = 0.3;
/// Points closer than this to the hand's axis, in metres, say nothing of its twist.
const SHORTEST_LEVER: f32 = 0.012;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Wrist {
    swing: AngleFilter,
    /// Outwards, in X.
    twist: AngleFilter,
    /// Seconds for which the twist has read as a flip.
    flipped: f32,
}

impl Wrist {
    /// The outward twist that the forearm would rather leave to the upper arm, in radians.
    pub fn surplus(&self) -> f32 {
        let twist = self.twist.last().unwrap_or_default().x;
        twist - twist.clamp(-EASY_TWIST, EASY_TWIST)
    }

    /// The hand's world rotation, given those of the upper arm and the forearm.
    pub fn step(&mut self, side: Side, arm: [Quat; 2], palm: Option<Palm>, body: &Proportions, dt: f32) -> Quat {
        let (axis, to_forearm) = (Vec3::X * side.sign(), arm[1].conjugate());
        let bent = smoothstep(0.2, 1.2, rotation::distance(arm[0], arm[1]));
        let swing_of = |palm: &Palm| rotation::between(axis, to_forearm * palm.along);
        let palm = palm.filter(|palm| rotation::angle_between(axis, to_forearm * palm.along) < IMPOSSIBLE_SWING);
        let (range, swing_noise, twist_noise, fastest_twist) = match palm.map(|palm| palm.source) {
            Some(PalmSource::Fingers) => (SWING.0, body.palm_noise, body.palm_noise, FASTEST.0),
            Some(PalmSource::Knuckles) => (SWING.1, LEAST_NOISE.0, body.palm_noise.max(LEAST_NOISE.0), FASTEST.0),
            Some(PalmSource::Thumb) | None => (SWING.1, LEAST_NOISE.0, LEAST_NOISE.1, FASTEST.1),
        };
        let swing = palm.map(|palm| rotation::log(swing_of(&palm)).clamp_length_max(range));
        let swing = self.swing.step(swing, Vec3::ZERO, swing_noise, FASTEST.0, dt);

        let twist = palm.filter(|palm| palm.across.length() > SHORTEST_LEVER * body.size).and_then(|palm| {
            let across = swing_of(&palm).conjugate() * (to_forearm * palm.across);
            let twist = TWIST_CENTRE + rotation::wrap(across.y.atan2(across.z) - TWIST_CENTRE);
            // Only a straight arm can turn a palm far beyond the forearm's range, and only good points can show it.
            let may_exceed = bent < 0.5 && palm.source != PalmSource::Thumb;
            (may_exceed || twist.abs() < TWIST + 0.7).then_some(twist)
        });
        let by_thumb = palm.is_some_and(|palm| palm.source == PalmSource::Thumb);
        let belief = if by_thumb { 1.0 / (1.0 + (body.palm_noise / THUMB_NOISE).powi(2)) } else { 1.0 };
        let relaxed = Vec3::X * (RELAXED_TWIST * bent);
        let twist = self.unflipped(twist, dt).map(|twist| relaxed.lerp(Vec3::X * twist.clamp(-TWIST, TWIST), belief));
        let twist = self.twist.step(twist, relaxed, twist_noise, fastest_twist, dt).x;
        arm[1] * rotation::exp(swing) * Quat::from_rotation_x(-twist)
    }

    fn unflipped(&mut self, twist: Option<f32>, dt: f32) -> Option<f32> {
        let twist = twist?;
        let jumped = self.twist.last().is_some_and(|last| (twist - last.x).abs() > FLIP.0);
        self.flipped = if jumped { self.flipped + dt } else { 0.0 };
        (!jumped || self.flipped > FLIP.1).then_some(twist)
    }
}
