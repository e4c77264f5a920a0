//! Smooths a clip's own local rotations and translations.

use glam::Vec3;
use posewright_core::stats::{quantile, smoothstep};
use posewright_core::{Landmark, Limb, Skeleton, Transform, rotation};

use super::noise::{NoisePrior, noise_gain};
use super::series::Series;
use crate::table::{Draft, moving_joints};

/// A rotation is smoothed as the arc of a lever this long, in metres.
const LEVER: f32 = 0.3;
/// The noise of a rig's quieter limb joints, in radians, below which it is clean and above which it surely shakes.
/// CMU's optical clips lie near 0.002. Their joints' errors cancel along a limb, which smoothing each would undo.
const RIG_SHAKE: (f32, f32) = (0.0025, 0.007);
/// The same for one joint of a rig that is otherwise clean.
const JOINT_SHAKE: (f32, f32) = (0.012, 0.025);
/// The share of its measured noise that is removed from a clean joint.
const CLEAN_GAIN: f32 = 0.15;

/// Smooths a whole clip's local transforms, frame after frame, after its faults have been aimed away.
pub(crate) fn rig(skeleton: &Skeleton, poses: &mut [Transform], drafts: &[Draft], dt: f32, strength: f32) {
    if strength <= 0.0 || drafts.is_empty() {
        return;
    }
    let (count, humanoid) = (skeleton.joint_count(), skeleton.humanoid());
    let landmark_of = |joint: usize| humanoid.landmark_of(joint);
    let angular_noise = |track: &Series| track.noise().element_sum() / (3.0 * LEVER);
    let limb_noise =
        |from| Some(angular_noise(&turns(poses, count, humanoid.get(from)?, is_seen(drafts, Some(from)), dt)));
    let mut noises: Vec<f32> =
        Limb::ALL.into_iter().flat_map(moving_joints).filter_map(|bone| limb_noise(bone.1)).collect();
    let rig_shakes =
        smoothstep(RIG_SHAKE.0, RIG_SHAKE.1, quantile(&mut noises, 0.25).unwrap_or(0.0) * strength.max(1.0));
    let smoothed = |track: &Series| {
        let shakes = rig_shakes.max(smoothstep(JOINT_SHAKE.0, JOINT_SHAKE.1, angular_noise(track) * strength.max(1.0)));
        let gain = noise_gain(strength) * (CLEAN_GAIN + (1.0 - CLEAN_GAIN) * shakes);
        track.smoothed(NoisePrior { least_noise: 0.0, bursts: shakes }, gain, strength)
    };

    for joint in 0..count {
        // A protected joint stays only if all that carries it does. A joint with no name goes with the one above it.
        let carried = humanoid.iter().filter(|&(_, below)| skeleton.ancestors(below).any(|above| above == joint));
        let owner = landmark_of(joint).or_else(|| skeleton.ancestors(joint).find_map(landmark_of));
        let guards: Vec<Landmark> = carried.map(|(landmark, _)| landmark).chain(owner).collect();
        let free = |frame: &usize| !drafts[*frame].protects_any(&guards);
        let own = |frame: usize| frame * count + joint;

        if (1..drafts.len()).any(|frame| poses[own(frame)].rotation != poses[joint].rotation) {
            let track = turns(poses, count, joint, is_seen(drafts, landmark_of(joint)), dt);
            let smooth = smoothed(&track);
            for frame in (0..drafts.len()).filter(free) {
                let (pose, change) = (&mut poses[own(frame)], smooth[frame] - track.samples()[frame]);
                pose.rotation = (pose.rotation * rotation::exp(change / LEVER)).normalize();
            }
        }
        if (1..drafts.len()).any(|frame| poses[own(frame)].translation != poses[joint].translation) {
            let places = (0..drafts.len()).map(|frame| poses[own(frame)].translation);
            let track = Series::new(places.zip(is_seen(drafts, Some(Landmark::Hips))), dt);
            let smooth = smoothed(&track);
            (0..drafts.len()).filter(free).for_each(|frame| poses[own(frame)].translation = smooth[frame]);
        }
    }
}

/// Whether the rotation at `landmark` is the rig's own in each frame: it is not if either end of its bone was doubted.
fn is_seen(drafts: &[Draft], landmark: Option<Landmark>) -> impl Iterator<Item = bool> {
    let bone = Limb::ALL.into_iter().flat_map(moving_joints).find(|&(_, from, _)| Some(from) == landmark);
    let ends = [landmark, bone.map(|(_, _, to)| to)];
    drafts.iter().map(move |draft| ends.iter().flatten().all(|&end| draft.trusts(end) || !draft.points.has(end)))
}

/// A joint's turns from frame to frame, summed in its own axes: a track with no wrap and no gimbal lock.
fn turns(poses: &[Transform], count: usize, joint: usize, is_seen: impl Iterator<Item = bool>, dt: f32) -> Series {
    let (mut last, mut sum) = (poses[joint].rotation, Vec3::ZERO);
    let sums = poses[joint..].iter().step_by(count).map(|pose| {
        sum += rotation::log(last.conjugate() * pose.rotation) * LEVER;
        last = pose.rotation;
        sum
    });
    Series::new(sums.zip(is_seen), dt)
}
