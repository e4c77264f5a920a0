//! Carries a repair back to the take's own points, times and space.

use glam::{Affine3A, Vec3};
use posewright_core::stats::{median_of, median_point};
use posewright_core::{JointState, Landmark, Measure, ModelError, Take, Transform};

use crate::Repaired;

/// This many frames show which bone a point rides on.
const SAMPLES: usize = 100;
/// A point's place on its bone is the median over this many frames either way, which keeps a face's expression.
const STEADYING: usize = 2;

/// How one of the take's points follows the skeleton.
struct Attachment {
    joint: usize,
    /// Where the point usually rides on the joint's bone, in the bone's frame. None if it is the joint itself.
    offset: Option<Vec3>,
}

impl Repaired {
    /// The repaired motion in the shape of the `take` that it was made from, and the state of each of its samples.
    ///
    /// A point that is a joint of the skeleton takes that joint's place. Any other rides on the bone that it follows.
    pub fn in_form_of(&self, take: &Take) -> Result<(Take, Vec<JointState>), ModelError> {
        let (count, points) = (take.frame_count(), take.names().len());
        if matches!(take.measure(), Measure::Flat | Measure::Pixels) {
            let (deep, states) = self.in_form_of(&self.with_depths(take)?)?;
            let flat = (0..count).flat_map(|frame| deep.positions(frame)).map(|point| point.with_z(0.0));
            return Ok((with_positions(take, flat.collect(), take.measure())?, states));
        }
        let bones: Vec<Vec<Affine3A>> =
            take.times().iter().map(|time| self.bones_at(time - take.times()[0], take.measure())).collect();
        let on_bone = |frame: usize, point: usize, joint: usize| {
            bones[frame][joint].inverse().transform_point3(take.positions(frame)[point])
        };
        let (mut positions, mut states) =
            (vec![Vec3::NAN; count * points], vec![JointState::Undetected; count * points]);
        for (point, &landmark) in take.landmarks().iter().enumerate() {
            let attachment = self.attachment(landmark, count, |frame, joint| on_bone(frame, point, joint));
            let Some(Attachment { joint, offset }) = attachment else { continue };
            let reported_with = self.reported_with(joint, offset.is_some() && landmark.is_none());
            let state = |frame: usize| {
                let at = self.frame_at(take.times()[frame] - take.times()[0]);
                let mut verdicts = reported_with.iter().filter_map(|&joint| self.report.verdict(at, joint));
                let trusted = verdicts.all(|verdict| verdict.state != JointState::Replaced);
                match (take.positions(frame)[point].is_finite(), trusted) {
                    (false, _) => JointState::Undetected,
                    (true, false) => JointState::Replaced,
                    (true, true) => JointState::Trusted,
                }
            };
            for frame in 0..count {
                let near = frame.saturating_sub(STEADYING)..(frame + STEADYING + 1).min(count);
                let seen =
                    near.filter(|&near| state(near) == JointState::Trusted).map(|near| on_bone(near, point, joint));
                let place = offset.map_or(Vec3::ZERO, |usual| median_point(seen).unwrap_or(usual));
                positions[frame * points + point] = bones[frame][joint].transform_point3(place);
                states[frame * points + point] = state(frame);
            }
        }
        Ok((with_positions(take, positions, take.measure())?, states))
    }

    /// A flat take with each point as deep as its joint, so that points can ride on bones.
    fn with_depths(&self, take: &Take) -> Result<Take, ModelError> {
        let (humanoid, mut positions) = (self.clip.skeleton().humanoid(), Vec::new());
        let joint =
            |landmark: Landmark| [landmark].into_iter().chain(landmark.ancestors()).find_map(|at| humanoid.get(at));
        for (frame, time) in take.times().iter().enumerate() {
            let bones = self.bones_at(time - take.times()[0], Measure::Tracked);
            let depth = |landmark: Option<Landmark>| bones[landmark.and_then(joint).unwrap_or(0)].translation.z;
            positions.extend(take.positions(frame).iter().zip(take.landmarks()).map(|(at, &of)| at.with_z(depth(of))));
        }
        with_positions(take, positions, Measure::Tracked)
    }

    fn frame_at(&self, time: f64) -> usize {
        ((time / self.clip.frame_time()).round() as usize).min(self.clip.frame_count() - 1)
    }

    /// For each joint at `time`, the way from its own frame to the sensor's numbers.
    fn bones_at(&self, time: f64, measure: Measure) -> Vec<Affine3A> {
        const ARM: f32 = 0.1;
        let (skeleton, frame) = (self.clip.skeleton(), self.frame_at(time));
        let (mut local, mut world) = (skeleton.rest_local(), skeleton.rest_local());
        self.clip.sample(time, &mut local);
        skeleton.to_world(&local, &mut world);
        let bone = |joint: &Transform| {
            let origin = self.to_measure(frame, joint.translation, measure);
            let [x, y, z] =
                Vec3::AXES.map(|axis| (self.to_measure(frame, joint.apply(axis * ARM), measure) - origin) / ARM);
            Affine3A::from_cols(x.into(), y.into(), z.into(), origin.into())
        };
        world.iter().map(bone).collect()
    }

    /// `on_bone` gives the point's place in a frame, in a joint's own frame. None for a point that is no joint and
    /// was never seen.
    fn attachment(
        &self,
        landmark: Option<Landmark>,
        frames: usize,
        on_bone: impl Fn(usize, usize) -> Vec3,
    ) -> Option<Attachment> {
        let skeleton = self.clip.skeleton();
        // A clavicle's root is placed by rule, not where the sensor has it.
        let placed = |landmark: &Landmark| {
            landmark.is_joint() && !matches!(landmark, Landmark::LeftShoulder | Landmark::RightShoulder)
        };
        if let Some(joint) = landmark.filter(placed).and_then(|landmark| skeleton.humanoid().get(landmark)) {
            return Some(Attachment { joint, offset: None });
        }
        let seen: Vec<usize> = (0..frames).filter(|&frame| on_bone(frame, 0).is_finite()).collect();
        let rigidity = |joint: usize| {
            let places =
                || seen.iter().step_by(seen.len().div_ceil(SAMPLES).max(1)).map(|&frame| on_bone(frame, joint));
            let usual = median_point(places())?;
            // In a still take every bone is as steady as any other, and the nearest is the likeliest.
            Some((median_of(places().map(|place| place.distance(usual)))? + 0.05 * usual.length(), joint, usual))
        };
        let named = landmark.and_then(|landmark| landmark.ancestors().find_map(|above| skeleton.humanoid().get(above)));
        let bones = (0..skeleton.joint_count())
            .filter(|&joint| named.map_or(!skeleton.joints()[joint].is_end, |named| named == joint));
        let (_, joint, usual) = bones.filter_map(rigidity).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Attachment { joint, offset: Some(usual) })
    }

    /// The reported joints whose verdicts hold for `joint`, and for the far end of its bone if `whole_bone`.
    fn reported_with(&self, joint: usize, whole_bone: bool) -> Vec<Landmark> {
        let skeleton = self.clip.skeleton();
        let reported = |joint: usize| {
            skeleton.humanoid().landmark_of(joint).filter(|landmark| self.report.joints.contains(landmark))
        };
        let own = std::iter::once(joint).chain(skeleton.ancestors(joint)).find_map(reported);
        own.into_iter().chain(skeleton.children(joint).filter(|_| whole_bone).filter_map(reported)).collect()
    }
}

/// A take with only the names and times of `take`.
fn with_positions(take: &Take, positions: Vec<Vec3>, measure: Measure) -> Result<Take, ModelError> {
    Ok(Take::new(take.names().to_vec(), take.times().to_vec(), positions)?.with_measure(measure))
}
