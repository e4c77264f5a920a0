//! The small, ceaseless errors of a sensor that is tracking well. None of this counts as a fault.

use glam::{Mat3, Vec3};
use posewright_core::Landmark::{LeftToes, RightToes};
use posewright_core::{Limb, Points, Segment};

use super::corpus::JOINTS;
use super::random::{Random, SmoothNoise};

/// One sensor's habits. Distances are in metres.
#[derive(Default)]
pub(super) struct SimulatedSensor {
    white: f32,
    slow: f32,
    /// The size of the steps that a depth camera's joints take when it refits its model.
    refit: f32,
    /// How much a joint's place depends on which way its bone points.
    warp: f32,
    /// How far each bone's depth wanders, as it does when one camera has to guess it.
    guessed_depth: f32,
    /// Whether its noise comes in bursts.
    bursty: bool,
    /// Whether it reports a rigid skeleton, as a BVH does.
    rigid: bool,
    /// The share of each new sighting that its own filter lets through.
    follow: f32,
    /// The chance that it repeats a frame.
    stutter: f32,
}

impl SimulatedSensor {
    pub fn new(random: &mut Random) -> Self {
        let exact = Self { follow: 1.0, ..Self::default() };
        let even = Self { white: random.magnitude(0.002, 0.016), slow: random.magnitude(0.002, 0.014), ..exact };
        let rig =
            Self { white: random.magnitude(0.0003, 0.007), slow: random.between(0.0, 0.003), rigid: true, ..exact };
        let camera = Self {
            white: random.magnitude(0.001, 0.012),
            slow: random.magnitude(0.003, 0.022),
            refit: random.between(0.0, 0.035),
            warp: random.between(0.0, 0.03),
            guessed_depth: if random.chance(0.3) { random.magnitude(0.015, 0.07) } else { 0.0 },
            bursty: true,
            rigid: random.chance(0.1),
            follow: if random.chance(0.3) { random.between(0.4, 0.9) } else { 1.0 },
            stutter: if random.chance(0.25) { random.between(0.02, 0.3) } else { 0.0 },
        };
        match random.pick(&[(0, 0.08), (1, 0.3), (2, 0.17), (3, 0.45)]) {
            0 => Self { rigid: true, ..exact },
            1 => even,
            2 => rig,
            _ => camera,
        }
    }

    /// Adds its noise to `frames`. A rigid sensor keeps the bone lengths of `truth`.
    pub fn observe(&self, frames: &mut [Points], truth: &Points, random: &mut Random) {
        let (depth, extra_depth) = (random.direction().with_y(0.0).normalize_or(Vec3::Z), random.between(0.0, 1.5));
        for joint in JOINTS {
            let parent = joint.parent().filter(|parent| JOINTS.contains(parent));
            let mut gain = 1.0;
            if self.bursty {
                let outer = if matches!(joint, LeftToes | RightToes) { random.between(1.0, 2.5) } else { 1.0 };
                gain = random.between(0.6, 1.4) * outer * if parent.is_some() { 1.0 } else { 0.5 };
            }
            let warp = Mat3::from_cols(random.vector(), random.vector(), random.vector()) * (0.6 * self.warp);
            let mut slow = SmoothNoise::new(random.magnitude(1.5, 12.0), random);
            let mut burst = SmoothNoise::new(5.0, random);
            let (mut refit, refit_chance) = (Vec3::ZERO, random.magnitude(0.01, 0.15));
            for points in frames.iter_mut() {
                let mut error = random.vector() * self.white;
                if self.bursty {
                    error *= (0.55 * burst.next(random).x).exp().min(3.0);
                    error += depth * (extra_depth * error.dot(depth));
                    if random.chance(refit_chance) {
                        refit = if random.chance(0.5) { Vec3::ZERO } else { random.vector() * self.refit };
                    }
                    error +=
                        refit + warp * parent.map_or(Vec3::ZERO, |p| (points[joint] - points[p]).normalize_or_zero());
                }
                points[joint] += (error + slow.next(random) * self.slow) * gain;
            }
        }
        for limb in Limb::ALL.into_iter().filter(|_| self.guessed_depth > 0.0) {
            let (mut errors, joints) = (SmoothNoise::new(random.magnitude(1.0, 8.0), random), limb.joints());
            for points in frames.iter_mut() {
                let mut carried = 0.0;
                for (&joint, error) in
                    joints[1..].iter().zip((errors.next(random) * Vec3::new(1.0, 1.0, 0.4)).to_array())
                {
                    carried += error * self.guessed_depth;
                    points[joint] += depth * carried;
                }
            }
        }
        self.finish(frames, truth, random);
    }

    /// What the sensor's own software does to its sightings.
    fn finish(&self, frames: &mut [Points], truth: &Points, random: &mut Random) {
        // A Kinect keeps the lower bones' lengths nearly fixed.
        let lower_rigid = self.bursty && random.chance(0.2);
        for index in 0..frames.len() {
            let last = frames[index.saturating_sub(1)];
            let keep = if random.chance(self.stutter) { 1.0 } else { 1.0 - self.follow };
            let points = &mut frames[index];
            for joint in JOINTS.into_iter().filter(|&joint| keep > 0.0 && last.has(joint)) {
                points[joint] = points[joint].lerp(last[joint], keep);
            }
            let seen = *points;
            for limb in Limb::ALL.into_iter().filter(|_| self.rigid || lower_rigid) {
                for (bone, segment) in Segment::of(limb).iter().enumerate().skip(usize::from(!self.rigid)) {
                    let [from, to] = [limb.joints()[bone], limb.joints()[bone + 1]];
                    if let Some(direction) = segment.vector(&seen).try_normalize() {
                        points[to] = points[from] + direction * segment.vector(truth).length();
                    }
                }
            }
        }
    }
}
