//! Elbows and knees: the plane of the bend gives the twist of the bone above.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, rotation};
use posewright_motion::range::{HINGE, outwards, read_against, rest_axes, untwisted};
use posewright_motion::smooth::decay;

/// The fastest twist of an upper arm or a thigh, in radians a second. Noise near a straight limb asks for far more.
const FASTEST_TWIST: f32 = 18.0;
/// While a limb is straight its twist returns to the natural one with this half-life, in seconds.
const RELAXING: f32 = 0.4;
/// The twist follows its reading with a half-life of this many seconds, times the noise over the squared bend.
const TWIST_LAG: f32 = 0.2;
/// That half-life is at most this, in seconds.
const LONGEST_LAG: f32 = 0.12;
/// A straight arm takes over its forearm's surplus twist with this half-life, in seconds, up to this many radians.
const TAKING_OVER: (f32, f32) = (0.03, 1.9);

/// How far a thigh twists under a straight knee, in radians.
const KNEE_OUT: f32 = 0.5;
/// Between these bends, in radians, a limb comes to be folded.
const FOLDED: (f32, f32) = (1.9, 2.6);

/// What the end of a limb says of its twist while it is straight.
#[derive(Debug, Clone, Copy)]
pub(super) enum End {
    /// The line from ankle to toes, which may be NaN.
    Foot(Vec3),
    /// The outward twist, in radians, that is too much for the forearm.
    Hand(f32),
}

/// One limb's twist, carried from frame to frame.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hinge {
    twist: Option<f32>,
}

impl Hinge {
    /// The world rotations of the upper and the lower bone. `noise` is the bones' angular noise.
    pub fn step(&mut self, limb: Limb, base: Quat, bones: [Vec3; 2], end: End, noise: f32, dt: f32) -> [Quat; 2] {
        let (along, axis) = rest_axes(limb);
        let (natural, direction) = (untwisted(limb, base, bones[0]), bones[0].normalize_or(along));
        let reading = read_against(limb, natural, bones);

        let (foot, surplus) = match end {
            End::Foot(line) => (line, 0.0),
            End::Hand(surplus) => (Vec3::NAN, surplus * (1.0 - decay(dt, TAKING_OVER.0))),
        };
        // A straight leg turns as its foot does.
        let toes_out = rotation::signed_angle(natural * Vec3::Z, foot, direction) * outwards(limb);
        let clear = smoothstep(0.25, 0.6, foot.normalize_or_zero().cross(direction).length());
        let resting = if toes_out.abs() < 1.7 { (toes_out * clear).clamp(-0.7, 0.9) } else { 0.0 };
        let last = self.twist.unwrap_or(resting);

        let blur = 0.02 + 2.0 * noise.min(0.09);
        let mut trust = smoothstep(blur, 3.0 * blur + 0.05, reading.bend);
        // A slight bend against the joint is a limb locked past straight, not half a turn of twist.
        let against = smoothstep(1.6, 2.4, rotation::wrap(reading.twist - resting).abs());
        trust *= 1.0 - against * smoothstep(0.9, 0.45, reading.bend);
        // The way to the new twist passes through the natural one, never round the back.
        let relaxed = resting + (last - resting) * decay(dt, RELAXING);
        let straight = (relaxed + surplus).clamp(relaxed.min(-TAKING_OVER.1), relaxed.max(TAKING_OVER.1));
        // Noise can put a slightly bent knee anywhere round the leg, and real ones point nearly ahead.
        let most =
            if limb.is_leg() { KNEE_OUT + reading.bend + 3.0 * smoothstep(0.02, 0.005, noise) } else { f32::INFINITY };
        let wanted = reading.twist.clamp(-most, most) * trust + straight * (1.0 - trust);
        let reach = if self.twist.is_some() { FASTEST_TWIST * dt } else { f32::INFINITY };
        let step = if wanted.abs() > 2.6 && last.abs() > 2.0 { rotation::wrap(wanted - last) } else { wanted - last };
        // The straighter the limb, the more its noise turns the plane of the bend, and the less a late twist shows.
        let lag = TWIST_LAG * noise.min(0.15) / reading.bend.clamp(0.1, 1.5).powi(2);
        let step = if self.twist.is_some() { step * (1.0 - decay(dt, lag.min(LONGEST_LAG))) } else { step };
        let twist = (last + step.clamp(-reach, reach)).clamp(-3.6, 3.6);
        self.twist = Some(twist);

        let upper = Quat::from_axis_angle(direction, twist * outwards(limb)) * natural;
        // A clear bend keeps its size while the twist catches up, so that the limb still reaches its end.
        let in_plane = rotation::signed_angle(bones[0], bones[1], upper * axis);
        let bend = (in_plane + (reading.bend - in_plane) * trust).clamp(HINGE.0, HINGE.1);
        let lower = upper * Quat::from_axis_angle(axis, bend);
        let end = upper * along * bones[0].length() + lower * along * bones[1].length();
        // The end of a folded limb is too near its root to aim by.
        let aim =
            Quat::IDENTITY.slerp(rotation::between(end, bones[0] + bones[1]), smoothstep(FOLDED.1, FOLDED.0, bend));
        [aim * upper, aim * lower]
    }
}
