//! Measures a performer from noisy, partly wrong points.

use glam::{FloatExt, Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{ADULT_LEG, Limb, Segment, Side, rotation};

use super::face::FaceEstimator;
use super::foot::FootEstimator;
use super::hand::HandEstimator;
use super::measurements::RobustSamples;
use super::{ADULT_SHOULDERS, ADULT_TRUNK, Proportions};
use crate::table::{ByLandmark, Draft, moving_joints};

/// Left and right bones truly differ by about this much, in metres. A difference within the sensor's noise is dropped.
const TRUE_ASYMMETRY: f32 = 0.01;
/// From an adult's ankle to the ball of the foot, in metres.
const ADULT_FOOT: f32 = 0.14;
/// Between these lengths over the shin's, a foot comes to be a real one, and no depth camera's guess.
const STUMPY: (f32, f32) = (0.23, 0.27);
/// Between these variations of a bone's length, its median stops being a measurement, and the trunk says more.
const BONE_NOISE: (f32, f32) = (0.13, 0.25);
/// The sensor's own confidence below which a point is not measured.
const MEASURABLE: f32 = 0.5;
/// A live stream's measurements freeze once they span this many seconds.
const SETTLING_SECONDS: f32 = 3.0;
/// More frames than this add nothing to a median.
const MOST_SAMPLES: usize = 2000;

/// Collects measurements frame by frame, until it has enough of each.
#[derive(Debug, Clone)]
pub(crate) struct BodyEstimator {
    /// By the joint that ends each bone. Four entries are lent to the lines of the torso, as `add` shows.
    measurements: [RobustSamples; Landmark::BODY.len()],
    trunk: RobustSamples,
    face: FaceEstimator,
    hands: HandEstimator,
    feet: FootEstimator,
    scratch: Vec<f32>,
    proportions: Proportions,
}

impl BodyEstimator {
    /// For a stream: it settles over its first seconds and then freezes.
    pub fn live(frame_time: f32) -> Self {
        Self::new(((SETTLING_SECONDS / frame_time) as usize).clamp(1, MOST_SAMPLES))
    }

    /// The proportions that a whole take shows.
    pub fn measure(drafts: &[Draft]) -> Proportions {
        let mut estimator = Self::new(MOST_SAMPLES);
        for draft in drafts.iter().step_by(drafts.len().div_ceil(MOST_SAMPLES).max(1)) {
            estimator.add(draft);
        }
        estimator.estimate();
        estimator.proportions
    }

    fn new(capacity: usize) -> Self {
        let mut estimator = Self {
            measurements: std::array::from_fn(|_| RobustSamples::new(capacity)),
            trunk: RobustSamples::new(capacity),
            face: FaceEstimator::new(capacity),
            hands: HandEstimator::new(capacity),
            feet: FootEstimator::new(capacity),
            scratch: Vec::with_capacity(2 * capacity),
            proportions: Proportions::default(),
        };
        estimator.estimate();
        estimator
    }

    pub fn proportions(&self) -> &Proportions {
        &self.proportions
    }

    /// Takes one more frame into account, if anything in it is still wanted.
    pub fn update(&mut self, draft: &Draft) {
        if self.add(draft) {
            self.estimate();
        }
    }

    fn add(&mut self, draft: &Draft) -> bool {
        let points = &draft.points;
        let trunk = Segment::Trunk.vector(points);
        let facing = |across: Segment| rotation::from_up_left(trunk, across.vector(points)).map(Quat::conjugate);
        let (Some(to_pelvis), Some(to_chest)) = (facing(Segment::Pelvis), facing(Segment::Shoulders)) else {
            return false;
        };
        // The rest pose is the standing one, so frames that bend over say little about directions.
        let upright = 0.02 + smoothstep(0.8, 0.97, trunk.normalize().y);
        let mut added = self.face.add(points);
        let mut record = |taken: &mut RobustSamples, line: Vec3| added |= taken.add_line(line, upright);
        record(&mut self.trunk, trunk);
        for (slot, line) in [
            (LeftUpperLeg, to_pelvis * (points.middle(LeftUpperLeg) - points[Hips])),
            (RightUpperLeg, Segment::Pelvis.vector(points)),
            (LeftUpperArm, to_chest * (points.middle(LeftUpperArm) - points[Chest])),
            (RightUpperArm, Segment::Shoulders.vector(points)),
            (Spine, to_pelvis * (points[Spine] - points[Hips])),
            (Chest, to_chest * (points[Chest] - points[Spine])),
            (Neck, to_chest * (points[Neck] - points[Chest])),
            (Head, to_chest * (points[Head] - points[Neck])),
        ] {
            record(&mut self.measurements[slot.index()], line);
        }
        let sure = |joint: Landmark| draft.trusts(joint) && draft.seen.confidence(joint) >= MEASURABLE;
        for limb in Limb::ALL {
            for (bone, (_, from, to)) in moving_joints(limb).enumerate() {
                if sure(to) && (bone == 0 || sure(from)) {
                    record(&mut self.measurements[to.index()], points[to] - points[from]);
                }
            }
        }
        for limb in Limb::LEGS.into_iter().filter(|limb| limb.joints()[1..].iter().all(|&joint| sure(joint))) {
            added |= self.feet.add(points, limb);
        }
        for side in Side::BOTH.into_iter().filter(|side| sure(side.of(LeftHand))) {
            added |= self.hands.add(points, side, self.proportions.size);
        }
        added
    }

    fn estimate(&mut self) {
        let scratch = &mut self.scratch;
        let measured = ByLandmark::from_fn(|joint| {
            self.measurements.get_mut(joint.index())?.measured(scratch).map(|length| (length.value, length.spread))
        });
        let trunk = self.trunk.measured(scratch).map_or(ADULT_TRUNK, |length| length.value);
        let body = &mut self.proportions;

        // A bone that was never seen takes its mirror image's length, or else an adult's at this trunk's scale.
        let mut paired = |left: Landmark, adult: f32| {
            let guess = (adult * trunk / ADULT_TRUNK, 0.0);
            let [a, b] = [left, left.mirrored()].map(|j| measured[j].or(measured[j.mirrored()]).unwrap_or(guess));
            let doubt = if left == LeftToes {
                0.0
            } else {
                smoothstep(BONE_NOISE.0, BONE_NOISE.1, (a.1 + b.1) / (a.0 + b.0).max(1e-3))
            };
            let [a, b] = [a, b].map(|(length, spread)| (length.lerp(guess.0, doubt), spread));
            let noise = a.1.hypot(b.1) / 3.0;
            let kept = (a.0 - b.0) / 2.0 / (1.0 + (noise / TRUE_ASYMMETRY).powi(2));
            (body.spread[left], body.spread[left.mirrored()]) = (a.1, b.1);
            [kept, -kept].map(|difference| ((a.0 + b.0) / 2.0 + difference).max(1e-3))
        };
        let (upper_arms, forearms) = (paired(LeftLowerArm, 0.29), paired(LeftHand, 0.25));
        let (thighs, shins, feet) = (paired(LeftLowerLeg, 0.43), paired(LeftFoot, 0.41), paired(LeftToes, ADULT_FOOT));
        body.size = ((thighs[0] + thighs[1] + shins[0] + shins[1]) / 2.0 + trunk) / (ADULT_LEG + ADULT_TRUNK);

        let line = |slot: Landmark, adult: Vec3| {
            let Some((length, spread)) = measured[slot] else { return adult };
            // A sideways lean of the midline is kept only where the points are exact enough to show it.
            let sideways = smoothstep(0.003, 0.001, spread.max(body.spread[LeftFoot].max(body.spread[RightFoot])));
            (self.measurements[slot.index()].direction * Vec3::new(sideways, 1.0, 1.0)).normalize_or(adult.normalize())
                * length
        };
        let spine = [(Spine, 0.12), (Chest, 0.15), (Neck, 0.2), (Head, 0.11)].map(|(j, up)| (j, line(j, Vec3::Y * up)));
        let (to_hips, to_shoulders) = (line(LeftUpperLeg, Vec3::NEG_Y * 0.06), line(LeftUpperArm, Vec3::Y * 0.15));
        let half_width = |slot: Landmark, adult: f32| measured[slot].map_or(adult, |(width, _)| width) / 2.0;
        let (half_hips, half_shoulders) = (half_width(RightUpperLeg, 0.18), half_width(RightUpperArm, ADULT_SHOULDERS));

        for (joint, offset) in spine {
            body.offsets[joint] = offset;
        }
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            let out = Vec3::X * side.sign();
            for (joint, offset) in [
                (LeftShoulder, to_shoulders + out * (0.2 * half_shoulders)),
                (LeftUpperArm, out * (0.8 * half_shoulders)),
                (LeftLowerArm, out * upper_arms[index]),
                (LeftHand, out * forearms[index]),
                (LeftUpperLeg, to_hips + out * half_hips),
                (LeftLowerLeg, Vec3::NEG_Y * thighs[index]),
                (LeftFoot, Vec3::NEG_Y * shins[index]),
            ] {
                body.offsets[side.of(joint)] = offset;
            }
        }
        let steadier = |left: Landmark| body.spread[left].min(body.spread[left.mirrored()]);
        body.noise = [LeftLowerArm, LeftHand, LeftLowerLeg, LeftFoot].map(steadier).iter().sum::<f32>() / 4.0;
        let oddness =
            self.feet.oddness().max(smoothstep(STUMPY.1, STUMPY.0, (feet[0] + feet[1]) / (shins[0] + shins[1])));
        body.toe_belief = measured[LeftToes].or(measured[RightToes]).map_or(0.0, |_| 1.0 - oddness * body.noisiness());
        let feet = feet.map(|length| (ADULT_FOOT * body.size).lerp(length, body.toe_belief));
        body.face = self.face.estimate(scratch);
        self.hands.estimate(body, scratch);
        self.feet.estimate(feet, body, scratch);
    }
}
