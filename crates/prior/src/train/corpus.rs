//! Clean motion, and varied performances drawn from it.

use glam::{Mat3, Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{ADULT_LEG, Clip, Limb, Points, Posture, Segment, rotation};

use super::posing;
use super::random::Random;
use crate::net::TICK;

/// A clip is cut where a segment turns further than this in a frame, in radians: a T-pose or a glitch of its own.
const GLITCH: f32 = 1.3;
const SHORTEST: usize = 30;

/// The joints that a posture needs.
pub(super) const JOINTS: [Landmark; 15] = [
    Head,
    LeftUpperArm,
    LeftLowerArm,
    LeftHand,
    RightUpperArm,
    RightLowerArm,
    RightHand,
    LeftUpperLeg,
    LeftLowerLeg,
    LeftFoot,
    LeftToes,
    RightUpperLeg,
    RightLowerLeg,
    RightFoot,
    RightToes,
];

/// Clean clips to learn from.
#[derive(Debug, Clone, Default)]
pub struct Corpus {
    /// Unbroken stretches at 30 frames a second: world postures, and roots in leg lengths.
    pieces: Vec<Vec<(Posture, Vec3)>>,
    /// The running total of the pieces' chances of being drawn.
    chances: Vec<f32>,
}

impl Corpus {
    /// Adds a humanoid clip. Returns how many frames of it were usable.
    pub fn add(&mut self, clip: &Clip) -> usize {
        let Ok(clip) = clip.resampled(f64::from(TICK)) else { return 0 };
        let read = |points: Points| {
            let (mut posture, leg) = (Posture::of(&points), [Segment::LeftThigh, Segment::LeftShin]);
            let leg: f32 = leg.iter().map(|segment| segment.vector(&points).length()).sum();
            posture.complete().then(|| (posture, points.middle(LeftUpperLeg) / leg))
        };
        let frames: Vec<_> = clip.points().map(read).collect();
        let unbroken = |a: &Option<(Posture, Vec3)>, b: &Option<(Posture, Vec3)>| {
            let steady =
                |a: &Posture, b: &Posture| a.0.iter().zip(b.0).all(|(&a, b)| rotation::angle_between(a, b) < GLITCH);
            a.zip(*b).is_some_and(|(a, b)| steady(&a.0, &b.0) && a.1.distance(b.1) < 0.5)
        };
        let mut usable = 0;
        for piece in frames.chunk_by(unbroken).filter(|piece| piece.len() >= SHORTEST) {
            usable += piece.len();
            // Long clips repeat themselves, so they count for less than their length.
            self.chances.push(self.chances.last().unwrap_or(&0.0) + (piece.len() as f32).powf(0.8));
            self.pieces.push(piece.iter().flatten().copied().collect());
        }
        usable
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Up to `frames` frames of one clip, at another tempo, on another body, under a tilted sensor. With `repeat`, a
    /// clip that runs out is played back and forth to make up the number.
    pub(super) fn draw(&self, frames: usize, tempo: f32, repeat: bool, random: &mut Random) -> Vec<Points> {
        self.perform(frames, tempo, repeat, false, random)
    }

    /// A pose that a tracker might imagine, mostly at rest.
    pub(super) fn imagine(&self, frames: usize, random: &mut Random) -> Vec<Points> {
        let posed = random.chance(0.5);
        if random.chance(0.65) {
            self.perform(1, 1.0, true, posed, random).repeat(frames)
        } else {
            self.perform(frames, 1.0, true, posed, random)
        }
    }

    fn perform(&self, frames: usize, tempo: f32, repeat: bool, posed: bool, random: &mut Random) -> Vec<Points> {
        let chosen = random.between(0.0, self.chances[self.chances.len() - 1]);
        let piece = &self.pieces[self.chances.partition_point(|&total| total < chosen).min(self.pieces.len() - 1)];
        let last = (piece.len() - 1) as f32;
        let advance = |time: &mut f32, speed: f32| Some(std::mem::replace(time, *time + tempo * speed));
        let mut times: Vec<f32> = posing::pauses(frames, random).into_iter().scan(0.0, advance).collect();
        times.retain(|&time| repeat || time <= last);
        let span = times.last().copied().unwrap_or_default();
        let start = random.between(0.0, (last - span).max(0.0));
        let sample = |time: f32| {
            // Easing into each turn, so that the reversal is no jolt.
            let at = if span > last { last * (1.0 - (time / last * 2.2).cos()) / 2.0 } else { start + time };
            let [before, after] = [0, 1].map(|next| &piece[(at as usize + next).min(piece.len() - 1)]);
            (
                Posture(std::array::from_fn(|i| before.0.0[i].lerp(after.0.0[i], at.fract()))),
                before.1.lerp(after.1, at.fract()),
            )
        };
        let (mut postures, roots): (Vec<Posture>, Vec<Vec3>) = times.into_iter().map(sample).unzip();
        posing::pose(&mut postures, posed, random);
        let body = RandomBody::new(random);
        postures.iter().zip(roots).map(|(posture, root)| body.pose(posture, root)).collect()
    }
}

/// A body's proportions, and the habits of the sensor that sees it.
struct RandomBody {
    lengths: [f32; Segment::COUNT],
    /// Sensors and rigs put joints in slightly different places, which leans each segment a constant way.
    leans: [Vec3; Segment::COUNT],
    tilt: Mat3,
}

impl RandomBody {
    fn new(random: &mut Random) -> Self {
        let mut vary = |length: f32, share: f32| length * random.between(1.0 - share, 1.0 + share);
        let (upper, fore, thigh, foot) = (vary(0.29, 0.15), vary(0.23, 0.2), vary(0.43, 0.12), vary(0.13, 0.35));
        let torso = [vary(0.18, 0.25), vary(0.48, 0.12), vary(0.35, 0.15), vary(0.2, 0.35)];
        let limbs = [upper, fore, upper, fore, thigh, ADULT_LEG - thigh, foot, thigh, ADULT_LEG - thigh, foot];
        let lengths = std::array::from_fn(|i| if i < 4 { torso[i] } else { limbs[i - 4] });
        let amount = random.between(0.0, 1.0);
        let mut leans =
            Segment::ALL.map(|segment| random.vector() * amount * if segment == Segment::Head { 0.2 } else { 0.06 });
        let foot_drop = Vec3::Y * amount * random.between(-0.9, 0.3);
        [Segment::LeftFoot, Segment::RightFoot].into_iter().for_each(|foot| leans[foot as usize] += foot_drop);
        let tilt = rotation::exp(random.vector() * 0.06 * amount) * Quat::from_rotation_y(random.between(0.0, 6.3));
        Self { lengths, leans, tilt: Mat3::from_quat(tilt) }
    }

    fn pose(&self, posture: &Posture, root: Vec3) -> Points {
        let bone = |segment: Segment| {
            self.tilt
                * (posture[segment] + self.leans[segment as usize]).normalize_or(Vec3::Y)
                * self.lengths[segment as usize]
        };
        let (mut points, hips) = (Points::MISSING, self.tilt * root * ADULT_LEG);
        let shoulders = hips + bone(Segment::Trunk);
        points[Head] = shoulders + bone(Segment::Head);
        for limb in Limb::ALL {
            let (joints, half) = (limb.joints(), limb.side().sign() / 2.0);
            points[joints[0]] = if limb.is_leg() {
                hips + bone(Segment::Pelvis) * half
            } else {
                shoulders + bone(Segment::Shoulders) * half
            };
            for (index, &segment) in Segment::of(limb).iter().enumerate() {
                points[joints[index + 1]] = points[joints[index]] + bone(segment);
            }
        }
        points
    }
}
