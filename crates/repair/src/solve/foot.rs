//! Turns a foot by its toes and heel, and bends the toes.

use glam::{FloatExt, Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Points, rotation};
use posewright_motion::smooth::decay;

use super::angle_filter::AngleFilter;
use super::fit::Fitted;
use crate::body::Proportions;

/// An unseen foot returns to rest with this half-life, in seconds.
const RELAXING: f32 = 0.3;
/// The fastest turn of an ankle, in radians a second.
const FASTEST_ANKLE: f32 = 20.0;
/// The same where the toes are noisy, which is a runner's.
const RUNNING_ANKLE: f32 = 13.0;
/// How far a foot turns up from square to its shin, and to either side, in radians: a gymnast's, and an ordinary one.
const RANGE: [(f32, f32); 2] = [(1.0, 1.1), (0.65, 0.65)];
/// A foot's roll follows with a half-life of this many seconds for each radian of its noise.
const ROLL_LAG: f32 = 0.5;
/// The most that a heel turns the foot from where its toes alone put it, in radians.
const HEEL_TURN: f32 = 0.6;
/// At this angular noise, in radians, half of that turn is believed.
const HEEL_NOISE: f32 = 0.2;
/// How far toes bend up and down, in radians.
const TOE_RANGE: (f32, f32) = (-1.2, 0.5);
/// No toe of an adult is longer than this, in metres.
const LONGEST_TOE: f32 = 0.15;
/// A standing foot turns out by about this, in radians.
const TOE_OUT: f32 = 0.1;
/// A foot in the air hangs by this from square to its shin, in radians.
const HANGING: f32 = 0.3;
/// Between these angles from where a foot would point, in radians, a noisy sensor's toes stop being believed.
const STRAY: (f32, f32) = (0.4, 1.3);
/// The furthest that a foot turns from the hips to follow its knee, in radians.
const FOLLOWING: f32 = 0.5;

/// The line from ankle to toes, or NaN. As far as the sensor does not show it, it is what feet do: one that bears weight
/// lies flat, and any other hangs from its shin.
pub(super) fn foot_line(leg: Limb, fitted: &Fitted, points: &Points, body: &Proportions) -> Vec3 {
    let [_, knee, ankle, toes] = leg.joints();
    let given = if points.has(toes) { fitted.bones[toes] } else { Vec3::NAN };
    if body.toe_belief >= 1.0 && body.noisiness() == 0.0 {
        return given;
    }
    let (thigh, shin) = (fitted.bones[knee].normalize_or_zero(), fitted.bones[ankle].normalize_or_zero());
    let lift = (points[ankle].y - points[ankle.mirrored()].y) / body.size;
    let standing = smoothstep(0.3, 0.8, -shin.y) * smoothstep(0.25, 0.03, lift);
    // The foot points as the hips do, and turns towards a knee that is well bent.
    let knee_axis = (thigh.cross(shin) * smoothstep(0.3, 0.9, rotation::angle_between(thigh, shin)))
        .reject_from(fitted.pelvis * Vec3::X);
    let left = fitted.pelvis * Quat::from_rotation_y(TOE_OUT * leg.side().sign()) * Vec3::X
        + knee_axis.clamp_length_max(FOLLOWING);
    let hanging = rotation::from_up_left(-shin, left).unwrap_or(fitted.pelvis) * Quat::from_rotation_x(HANGING);
    let natural =
        hanging.slerp(rotation::from_up_left(Vec3::Y, left).unwrap_or(hanging), standing) * body.offsets[toes];
    // The further a noisy sensor's toes lie to the side of that, or behind, the less they are believed.
    let (aside, ahead) = (given.dot(left.normalize_or_zero()).abs(), given.dot(natural.normalize_or_zero()));
    let stray = smoothstep(STRAY.0, STRAY.1, aside.atan2(ahead)) * body.noisiness();
    if given.is_finite() { natural.lerp(given, body.toe_belief * (1.0 - stray)) } else { natural }
}

/// A foot's `line` on its shin, within what an ankle allows. Beyond that it has no roll that it could keep to.
fn in_range(line: Vec3, rest: Vec3, strictness: f32) -> Vec3 {
    let (up, aside) = (RANGE[0].0.lerp(RANGE[1].0, strictness), RANGE[0].1.lerp(RANGE[1].1, strictness));
    let (pitch, yaw) = (rotation::signed_angle(rest, line, Vec3::X), line.normalize_or_zero().x.asin());
    if pitch >= -up && yaw.abs() <= aside {
        return line;
    }
    let (sin, cos) = yaw.clamp(-aside, aside).sin_cos();
    Quat::from_rotation_x(pitch.max(-up)) * rest * cos + Vec3::X * (sin * rest.length())
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct FootSolver {
    /// On the shin, by the toes alone.
    local: Option<Quat>,
    heel_turn: AngleFilter,
    toe_bend: AngleFilter,
}

impl FootSolver {
    /// The world rotations of the foot and the toes, given the line from ankle to toes, which may be NaN.
    pub fn step(
        &mut self,
        leg: Limb,
        shin: Quat,
        line: Vec3,
        points: &Points,
        body: &Proportions,
        dt: f32,
    ) -> [Quat; 2] {
        let ([_, _, ankle, toes], side) = (leg.joints(), leg.side());
        let aimed = self.aim(leg, shin, line, body, dt);

        let (rest, seen) = (body.offsets[side.of(LeftHeel)], points[side.of(LeftHeel)] - points[ankle]);
        let noise = body.spread[side.of(LeftHeel)] / rest.length().max(0.01);
        let turn = (0.5..1.6).contains(&(seen.length() / rest.length())).then(|| {
            let fit = rotation::best_fit([(body.offsets[toes], line), (rest, seen)], aimed);
            rotation::log(aimed.conjugate() * fit).clamp_length_max(HEEL_TURN) / (1.0 + (noise / HEEL_NOISE).powi(2))
        });
        let foot = aimed * rotation::exp(self.heel_turn.step(turn, Vec3::ZERO, noise, FASTEST_ANKLE, dt));

        let tip = foot.conjugate() * (points[side.of(LeftToeTip)] - points[toes]);
        let bend = (0.01..LONGEST_TOE).contains(&(tip.length() / body.size)).then(|| {
            Vec3::X * (rotation::signed_angle(Vec3::Z, tip, Vec3::X) - body.toe_pitch).clamp(TOE_RANGE.0, TOE_RANGE.1)
        });
        let bend = self.toe_bend.step(bend, Vec3::ZERO, body.spread[toes] / tip.length().max(0.01), FASTEST_ANKLE, dt);
        [foot, foot * rotation::exp(bend)]
    }

    fn aim(&mut self, leg: Limb, shin: Quat, foot: Vec3, body: &Proportions, dt: f32) -> Quat {
        let next = if foot.is_finite() {
            // Pitch first: a foot that points along the shin then needs no turn about it.
            let (rest, seen) = (body.offsets[leg.joints()[3]], shin.conjugate() * foot);
            let seen = in_range(seen, rest, body.noisiness());
            let pitch = Quat::from_rotation_x(rotation::signed_angle(rest, seen, Vec3::X));
            let level = rotation::from_up_left(Vec3::Y, Vec3::Y.cross(seen)).unwrap_or_default();
            let flat = smoothstep(0.2, 0.6, seen.normalize_or_zero().z);
            // A foot near the level turns out about the shin, which keeps its sole flat.
            let start = pitch.slerp(level, flat);
            let wanted = rotation::between(start * rest, seen) * start;
            // The roll about the foot's own line is a guess that noise throws about, and it moves no joint.
            let noise = body.toe_belief * body.spread[leg.joints()[3]] / rest.length();
            let kept = decay(dt, ROLL_LAG * noise.min(0.15));
            self.local.map_or(wanted, |last| {
                let unrolled = rotation::between(last * rest, seen) * last;
                let fastest = FASTEST_ANKLE.lerp(RUNNING_ANKLE, body.noisiness());
                last.rotate_towards(wanted.slerp(unrolled, kept), fastest * dt)
            })
        } else {
            Quat::IDENTITY.slerp(self.local.unwrap_or_default(), decay(dt, RELAXING))
        };
        shin * *self.local.insert(next.normalize())
    }
}
