//! Calm legs for a body whose legs stay out of view. They stand where they are, and step when the hips move away.

use glam::{Quat, Vec3};
use posewright_core::Landmark::LeftUpperLeg;
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Points, Posture, Segment, rotation};
use posewright_motion::ik;
use posewright_motion::smooth::decay;

use crate::body::Proportions;

// Distances are in leg lengths.
/// The hips' height over the ankles when standing at ease.
const STANDING_HEIGHT: f32 = 0.985;
/// Their least height, in a deep squat. Hips that sink further take the floor with them.
const SQUATTING_HEIGHT: f32 = 0.55;
/// A foot steps when it is this far from under its hip, or turned this far from the body, in radians.
const STEP_FROM: (f32, f32) = (0.22, 0.9);
/// How long a step takes, in seconds, and how high it lifts the foot.
const STEP_TIME: f32 = 0.36;
const STEP_LIFT: f32 = 0.06;
/// The floor follows the hips with these half-lives, in seconds: up soon, and down slowly, so that a dip bends the knees.
const FLOOR_FOLLOW: (f32, f32) = (0.8, 6.0);
/// The half-life of the hips' velocity, in seconds.
const VELOCITY_MEMORY: f32 = 0.15;

#[derive(Debug, Clone, Copy)]
struct SteppingFoot {
    place: Vec3,
    heading: f32,
    /// The share of its step that is done; 1 while it stands.
    stepped: f32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct CalmLegs {
    feet: [SteppingFoot; 2],
    ankle_height: f32,
    hips: Vec3,
    velocity: Vec3,
}

impl CalmLegs {
    pub fn new(points: &Points, heading: f32, body: &Proportions) -> Self {
        let hips = points.middle(LeftUpperLeg);
        let feet = Limb::LEGS.map(|leg| SteppingFoot { place: points[leg.joints()[0]], heading, stepped: 1.0 });
        Self { feet, ankle_height: hips.y - STANDING_HEIGHT * body.leg_length(), hips, velocity: Vec3::ZERO }
    }

    /// Moves the legs of the world `posture` towards these, by `share`.
    pub fn step(
        &mut self,
        posture: &mut Posture,
        share: f32,
        points: &Points,
        heading: f32,
        body: &Proportions,
        dt: f32,
    ) {
        let (hips, length) = (points.middle(LeftUpperLeg), body.leg_length());
        self.velocity = ((hips - self.hips) / dt).with_y(0.0).lerp(self.velocity, decay(dt, VELOCITY_MEMORY));
        self.hips = hips;
        let standing = hips.y - STANDING_HEIGHT * length;
        let half_life = if standing > self.ankle_height { FLOOR_FOLLOW.0 } else { FLOOR_FOLLOW.1 };
        self.ankle_height = standing + (self.ankle_height - standing) * decay(dt, half_life);
        self.ankle_height = self.ankle_height.min(hips.y - SQUATTING_HEIGHT * length);

        let under = Limb::LEGS.map(|leg| hips + (points[leg.joints()[0]] - hips) * 1.15);
        let urge = [0, 1].map(|side| {
            let (foot, away) = (self.feet[side], (self.feet[side].place - under[side]).with_y(0.0));
            (away.length() / length / STEP_FROM.0).max(rotation::wrap(heading - foot.heading).abs() / STEP_FROM.1)
        });
        let side = usize::from(urge[1] > urge[0]);
        if urge[side] > 1.0 && self.feet.iter().all(|foot| foot.stepped >= 1.0) {
            self.feet[side].stepped = 0.0;
        }
        for ((foot, leg), under) in self.feet.iter_mut().zip(Limb::LEGS).zip(under) {
            let (before, now) = (smoothstep(0.0, 1.0, foot.stepped), (foot.stepped + dt / STEP_TIME).min(1.0));
            if before < 1.0 {
                // It lands ahead of the hips, by half of what they will travel while it stands.
                let closing = (smoothstep(0.0, 1.0, now) - before) / (1.0 - before);
                foot.place = foot.place.lerp(under + self.velocity * STEP_TIME * (1.5 - now), closing);
                foot.heading += rotation::wrap(heading - foot.heading) * closing;
            }
            foot.stepped = now;
            let ankle =
                foot.place.with_y(self.ankle_height + STEP_LIFT * length * (now * std::f32::consts::PI).sin().powi(2));
            let (hip, turn) = (points[leg.joints()[0]], Quat::from_rotation_y(foot.heading));
            let reach = ik::two_bone(hip, body.limb_lengths(leg), ankle, turn * Vec3::Z);
            let bones = [reach.middle - hip, reach.end - reach.middle, turn * body.offsets[leg.joints()[3]]];
            for (&segment, bone) in Segment::of(leg).iter().zip(bones) {
                posture[segment] = posture[segment].lerp(bone.normalize_or_zero(), share);
            }
        }
    }
}
