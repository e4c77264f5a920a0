//! A trunk that sways and turns further, and goes along with the arms.

use glam::Vec3;
use posewright_core::{Landmark, Limb, Transform, rotation};
use posewright_motion::ik;

use super::analysis::Analysis;
use super::rhythm::Rhythm;
use super::signal::{headroom, within};

/// The band of sway, in hertz. What is slower is posture, or the way that the body is going.
const SWAY_BAND: (f32, f32) = (0.08, 4.0);
/// The share by which the trunk's leaning forwards, its turning and its leaning sideways grow.
const SWAY_GAIN: [f32; 3] = [1.0, 1.25, 1.25];
/// A sway of this many radians, root mean square, grows by half as much.
const SWAY_HALF: [f32; 3] = [0.11, 0.18, 0.11];
/// The share by which that growth differs between repetitions: one standard deviation.
const UNEVEN_SWAY: f32 = 0.35;
/// The radians that the trunk leans away from a hand, for each leg length by which it is above the other.
const LEAN_FROM_HAND: f32 = 0.03;
/// The most that is added about any axis, in radians.
const MOST_SWAY: f32 = 0.2;
/// The share of the added turn that is made at the pelvis. The back makes the rest.
const PELVIS_SHARE: f32 = 0.4;
/// The share of it that the neck takes back, to keep the gaze.
const GAZE_SHARE: f32 = 0.35;

pub(super) fn sway(analysis: &Analysis, rhythm: &mut Rhythm, amount: f32, poses: &mut [Transform]) {
    let skeleton = analysis.clip.skeleton();
    let humanoid = skeleton.humanoid();
    let back: Vec<usize> =
        [Landmark::Spine, Landmark::Chest, Landmark::UpperChest].iter().filter_map(|&at| humanoid.get(at)).collect();
    let mut shares = vec![(analysis.pelvis, if back.is_empty() { 1.0 } else { PELVIS_SHARE })];
    // The lower back takes most, as it moves the whole trunk.
    let parts = ((1 << back.len()) - 1) as f32;
    let lower_first = back.iter().rev().enumerate().map(|(from_top, &joint)| (joint, (1 << from_top) as f32 / parts));
    shares.extend(lower_first.map(|(joint, share)| (joint, share * (1.0 - PELVIS_SHARE))));
    shares.extend(humanoid.get(Landmark::Neck).or(humanoid.get(Landmark::Head)).map(|neck| (neck, -GAZE_SHARE)));

    for (pose, turn) in poses.chunks_exact_mut(skeleton.joint_count()).zip(added_turns(analysis, rhythm, amount)) {
        for &(joint, share) in &shares {
            ik::turn_joint(skeleton, pose, joint, rotation::exp(turn * share));
        }
    }
}

/// For each frame, the turn to add to the chest, in the world.
fn added_turns(analysis: &Analysis, rhythm: &mut Rhythm, amount: f32) -> Vec<Vec3> {
    let (filters, frames) = (analysis.filters, 0..analysis.count());
    let axes = |frame: usize| [analysis.left(frame), Vec3::Y, analysis.left(frame).cross(Vec3::Y)];
    let mut heading = 0.0;
    let angles = frames.clone().map(|frame| {
        let ([left, _, forward], trunk) = (axes(frame), analysis.shoulders[frame] - analysis.hips[frame]);
        heading += rotation::signed_angle(analysis.left(frame.saturating_sub(1)), left, Vec3::Y);
        let trunk = trunk.normalize_or_zero();
        Vec3::new(trunk.dot(forward), heading, -trunk.dot(left))
    });
    let sways = filters.band_of_path(&angles.collect::<Vec<_>>(), SWAY_BAND);
    let sizes = [0, 1, 2].map(|axis| filters.size(sways.iter().map(|sway| sway[axis])));
    let variations = [(); 3].map(|()| rhythm.variation());
    let higher_hand =
        |frame: usize| analysis.limb(frame, Limb::LeftArm)[2].y - analysis.limb(frame, Limb::RightArm)[2].y;
    let higher_hand = filters.band(&frames.clone().map(higher_hand).collect::<Vec<_>>(), SWAY_BAND);

    let turn = |frame: usize| {
        let about = |axis: usize| {
            let gain = SWAY_GAIN[axis] * headroom(sizes[axis][frame], SWAY_HALF[axis]);
            let lean = if axis == 2 { LEAN_FROM_HAND * higher_hand[frame] / analysis.leg } else { 0.0 };
            let more = (gain * sways[frame][axis] + lean) * (1.0 + UNEVEN_SWAY * variations[axis][frame]);
            axes(frame)[axis] * within(more, MOST_SWAY)
        };
        (0..3).map(about).sum::<Vec3>() * amount * analysis.upright[frame]
    };
    frames.map(turn).collect()
}
