//! What the detector is shown of a limb in one frame. A stored prior depends on every line of this.

use glam::{Mat3, Vec3};
use posewright_core::{Frame, Limb, Posture, Segment};

use crate::net::Inputs;

pub(crate) const FEATURES: usize = 96;
/// A joint is compared with where it was this many frames ago, which shows a return to an earlier place.
const LAGS: [usize; 3] = [4, 12, 36];
const HISTORY: usize = 37;

/// A performer's limbs, as a sensor usually reports them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Build {
    /// The length of each limb's bones, in metres. An arm has two.
    pub lengths: [[f32; 3]; 4],
    /// How much each varies from frame to frame: a robust deviation, in metres.
    pub spread: [[f32; 3]; 4],
    /// The body's size over an adult's.
    pub size: f32,
}

/// Linear near zero and logarithmic beyond `scale`.
fn compress(value: f32, scale: f32) -> f32 {
    (value.abs() / scale).ln_1p().copysign(value)
}

fn compress_vector(vector: Vec3, scale: f32) -> Vec3 {
    vector.normalize_or_zero() * compress(vector.length(), scale)
}

/// One joint's past. Lengths are in adult metres.
#[derive(Debug, Clone)]
struct JointPast {
    /// From the limb's root, newest at `FeatureReader::now`; the last sighting stands in for a missing one.
    places: [Vec3; HISTORY],
    world: Vec3,
    bone: Vec3,
    velocity: Vec3,
    unseen: f32,
    /// The logarithm of a running median of its acceleration.
    usual_jolt: f32,
}

impl Default for JointPast {
    fn default() -> Self {
        Self {
            places: [Vec3::NAN; HISTORY],
            world: Vec3::NAN,
            bone: Vec3::NAN,
            velocity: Vec3::NAN,
            unseen: 0.0,
            usual_jolt: f32::NAN,
        }
    }
}

/// Turns frame after frame into the detector's inputs.
#[derive(Debug, Clone, Default)]
pub(crate) struct FeatureReader {
    joints: [[JointPast; 3]; 4],
    /// Each limb root's last place and velocity.
    roots: [Option<(Vec3, Vec3)>; 4],
    frames: usize,
}

impl FeatureReader {
    pub fn step(&mut self, frame: &Frame, build: &Build) -> [[f32; FEATURES]; 4] {
        let posture = Posture::of(&frame.points);
        let facing = Mat3::from_rotation_y(-posture.heading().unwrap_or_default());
        let jolts = || self.joints.iter().flatten().map(|past| past.usual_jolt).filter(|jolt| !jolt.is_nan());
        let body_jolt = jolts().sum::<f32>() / jolts().count() as f32;
        self.frames += 1;
        Limb::ALL.map(|limb| {
            let view = Mat3::from_diagonal(Vec3::new(limb.side().sign(), 1.0, 1.0)) * facing;
            let mut features = [0.0; FEATURES];
            let mut inputs = Inputs::new(&mut features);
            self.describe_setting(limb, frame, &posture, build, view, &mut inputs);
            inputs.push(0.6 * (body_jolt + 4.0));
            for bone in 0..Segment::of(limb).len() {
                self.describe_joint(limb, bone, frame, build, view, &mut inputs);
            }
            features
        })
    }

    fn describe_setting(
        &mut self,
        limb: Limb,
        frame: &Frame,
        posture: &Posture,
        build: &Build,
        view: Mat3,
        inputs: &mut Inputs,
    ) {
        let (own, other, joints) = (Segment::of(limb), Segment::of(limb.mirrored()), limb.joints());
        let root = frame.points[joints[0]] / build.size;
        let (last, last_velocity) = self.roots[limb as usize].unwrap_or((root, Vec3::ZERO));
        self.roots[limb as usize] = Some((root, root - last));
        inputs.push(if limb.is_leg() { 1.0 } else { -1.0 });
        inputs.push(4.0 / (3 + self.frames) as f32);
        inputs.push(compress((root - last).length(), 0.01));
        inputs.push(compress((root - last - last_velocity).length(), 0.01));
        inputs.vector(view * posture[Segment::Trunk] - Vec3::Y);
        inputs.vector(view * posture[other[0]]);
        inputs.vector(view * posture[other[1]]);
        inputs.push(posture[own[0]].dot(posture[own[1]]));
        inputs.vector(1.5 * (view * posture[own[0]]).cross(view * posture[own[1]]));
        inputs.push(own.get(2).map_or(0.0, |&foot| 2.0 * posture[foot].dot(posture[own[1]])));
        inputs.push(
            compress(frame.points[joints[2]].distance(frame.points[joints[2].mirrored()]) / build.size, 0.05) - 2.0,
        );
    }

    fn describe_joint(
        &mut self,
        limb: Limb,
        bone: usize,
        frame: &Frame,
        build: &Build,
        view: Mat3,
        inputs: &mut Inputs,
    ) {
        let (joints, now) = (limb.joints(), self.frames % HISTORY);
        let past = &mut self.joints[limb as usize][bone];
        let [root, parent, world] = [0, bone, bone + 1].map(|index| frame.points[joints[index]] / build.size);
        let earlier = |lag: usize| past.places[(now + HISTORY - lag) % HISTORY];
        let (place, vector, seen) = (world - root, world - parent, world.is_finite());
        let step = place - earlier(1);
        let jolt = step - past.velocity;
        let (length, spread) = (build.lengths[limb as usize][bone], build.spread[limb as usize][bone]);
        let stretch = vector.length() * build.size - length;

        inputs.flag(!seen);
        inputs.push(if seen { 2.0 * (1.0 - frame.confidence(joints[bone + 1])) } else { 0.0 });
        inputs.push(past.unseen.ln_1p());
        inputs.vector(view * vector.normalize_or_zero());
        inputs.push(compress(stretch / length, 0.08));
        inputs.push(compress(stretch.abs(), 1.5 * spread + 0.002));
        inputs.push(compress(spread / length, 0.02) - 1.0);
        inputs.push(compress(vector.length() - past.bone.length(), 0.02));
        inputs.push(compress(vector.normalize().distance(past.bone.normalize()), 0.1));
        inputs.vector(0.7 * compress_vector(view * step, 0.03));
        inputs.vector(0.7 * compress_vector(view * jolt, 0.03));
        inputs.push(0.5 * compress(step.length(), 0.002) - 1.0);
        inputs.push(0.5 * compress(world.distance(past.world), 0.002) - 1.0);
        inputs.push(0.7 * compress(jolt.length(), past.usual_jolt.exp() + 0.002));
        inputs.push(0.6 * (past.usual_jolt + 4.0));
        LAGS.into_iter().for_each(|lag| inputs.push(0.7 * compress(place.distance(earlier(lag)), 0.06)));

        past.places[now] = if seen { place } else { earlier(1) };
        past.velocity = if seen && past.unseen == 0.0 { step } else { Vec3::NAN };
        past.unseen = if seen { 0.0 } else { past.unseen + 1.0 };
        (past.world, past.bone) = (world, if vector.is_finite() { vector } else { past.bone });
        let size = (jolt.length() + 5e-4).ln();
        if size.is_finite() {
            let rate = (2.0 / self.frames as f32).max(0.05);
            let moved = past.usual_jolt + (size - past.usual_jolt).clamp(-1.0, 1.0) * rate;
            past.usual_jolt = if moved.is_nan() { size.min(-3.0) } else { moved };
        }
    }
}
