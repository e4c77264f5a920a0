//! Arms that keep looser time with the body and with each other, and swing differently each time.

use glam::Vec3;
use posewright_core::clock::Between;
use posewright_core::stats::bounds;
use posewright_core::stats::smoothstep;
use posewright_core::{Landmark, Limb, Transform, rotation};
use posewright_motion::ik;

use super::analysis::Analysis;
use super::rhythm::Rhythm;
use super::signal::{headroom, within};
use crate::frequency::{CurveKind, JointCurves};

/// How far an arm runs ahead or behind, in repetitions: one standard deviation.
const LAG: f32 = 0.04;
/// The same at most, in seconds.
const LAG_TIME: f32 = 0.04;
/// The seconds over which that delay opens at the clip's start and closes at its end.
const CLOSING_TIME: f32 = 0.4;
/// The band of a gesture's swings, in hertz. What is slower is the way that the arm is held.
const SWING_BAND: (f32, f32) = (0.8, 5.0);
/// The share by which those swings grow.
const SWING_GAIN: f32 = 0.6;
/// A swing of this many radians, root mean square, grows by half as much.
const SWING_HALF: f32 = 0.35;
/// The band of whole repetitions, in hertz, slow ones included.
const STROKE_BAND: (f32, f32) = (0.25, 5.0);
/// The share by which one repetition's size differs from the usual: one standard deviation.
const UNEVEN_SIZE: f32 = 0.14;
/// How far a shoulder and an elbow may turn past the furthest that the performer turned them, in radians.
const OVERSHOOT: [f32; 2] = [0.15, 0.0];
/// An elbow gives by up to the first of these, in radians, and stays under the second.
const FLAP: f32 = 0.6;
const FLAPPED: f32 = 2.3;
/// Between these sizes of the upper arm's rise and fall, as the root mean square of its sine, a swing becomes large.
const LARGE_SWING: (f32, f32) = (0.25, 0.5);
/// Between these distances from the other wrist or the head, in leg lengths, a hand stops touching.
const TOUCH: (f32, f32) = (0.18, 0.3);
/// A wrist or an elbow this near to the trunk's line, in leg lengths, comes no nearer.
const GIRTH: f32 = 0.24;
/// The seconds over which an arm returns to its own path for either reason.
const RETURN_TIME: f32 = 0.3;

pub(super) fn loosen(analysis: &Analysis, rhythm: &mut Rhythm, amount: f32, poses: &mut [Transform]) {
    let (clip, skeleton) = (analysis.clip, analysis.clip.skeleton());
    let joints = skeleton.joint_count();
    for limb in Limb::ARMS {
        let [shoulder, elbow, _] = analysis.chains[limb as usize].joints();
        let arm: Vec<usize> = (0..joints).filter(|&joint| skeleton.carries(shoulder, joint)).collect();

        let sizes = rhythm.variation();
        for (joint, overshoot) in [shoulder, elbow].into_iter().zip(OVERSHOOT) {
            enlarge_swings(analysis, joint, &sizes, amount, overshoot * amount, poses);
        }
        flap_elbow(analysis, limb, amount, poses);
        let lag = amount * (LAG * rhythm.period).min(LAG_TIME) / analysis.filters.frame_time;
        let lags = rhythm.variation();
        for &joint in &arm {
            let curve: Vec<Transform> = poses.chunks_exact(joints).map(|pose| pose[joint]).collect();
            for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
                // The delay closes at the clip's ends, where there is nothing to borrow.
                let last = curve.len() - 1;
                let open = smoothstep(0.0, CLOSING_TIME, frame.min(last - frame) as f32 * analysis.filters.frame_time);
                let at = Between::at_index(f64::from(frame as f32 - lag * lags[frame] * open), curve.len());
                pose[joint] = curve[at.before].lerp(curve[at.after], at.share);
            }
        }

        let held: Vec<f32> = poses
            .chunks_exact(joints)
            .enumerate()
            .map(|(frame, pose)| held_back(analysis, limb, frame, pose))
            .collect();
        let held = analysis.filters.cover(&held, RETURN_TIME);
        for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
            let back = held[frame].max(1.0 - analysis.upright[frame]);
            arm.iter().for_each(|&joint| pose[joint] = pose[joint].lerp(clip.pose(frame)[joint], back));
        }
    }
}

/// An adult swings a nearly straight arm. A child's elbow gives at the top of a large swing.
fn flap_elbow(analysis: &Analysis, limb: Limb, amount: f32, poses: &mut [Transform]) {
    let (skeleton, mut chain) = (analysis.clip.skeleton(), analysis.chains[limb as usize].clone());
    let rise = |frame: usize| (analysis.limb(frame, limb)[1] - analysis.limb(frame, limb)[0]).normalize_or_zero().y;
    let strokes = analysis.filters.band(&(0..analysis.count()).map(rise).collect::<Vec<_>>(), STROKE_BAND);
    let sizes = analysis.filters.size(strokes.iter().copied());
    for (frame, pose) in poses.chunks_exact_mut(skeleton.joint_count()).enumerate() {
        let [shoulder, elbow, wrist] = chain.places(skeleton, pose);
        let (upper, lower) = (elbow - shoulder, wrist - elbow);
        let bend = rotation::angle_between(upper, lower);
        let more =
            amount * FLAP * smoothstep(LARGE_SWING.0, LARGE_SWING.1, sizes[frame]) * smoothstep(-0.5, 0.7, rise(frame));
        let bend = bend + within(more, FLAPPED - bend);
        let span =
            (upper.length_squared() + lower.length_squared() + 2.0 * upper.length() * lower.length() * bend.cos())
                .sqrt();
        if more > 0.0 {
            chain.place(skeleton, pose, wrist, span);
        }
    }
}

fn enlarge_swings(
    analysis: &Analysis,
    joint: usize,
    sizes: &[f32],
    amount: f32,
    overshoot: f32,
    poses: &mut [Transform],
) {
    let rest = analysis.clip.skeleton().rest_world();
    let Some(curves) = JointCurves::new(analysis.clip, &rest, joint, CurveKind::Rotation) else { return };
    let turn = |frame: usize| Vec3::from_array(curves.axes.each_ref().map(|axis| axis[frame] as f32));
    let turns: Vec<Vec3> = (0..analysis.count()).map(turn).collect();
    let swings = analysis.filters.band_of_path(&turns, SWING_BAND);
    let strokes = analysis.filters.band_of_path(&turns, STROKE_BAND);
    let size = analysis.filters.size(swings.iter().map(|swing| swing.length()));
    let (low, high) = bounds(turns.iter().copied());
    let changed = [0, 1, 2].map(|axis| {
        let enlarged = |frame: usize| {
            let gain = SWING_GAIN * headroom(size[frame], SWING_HALF);
            let add = |now: f32, more: f32| {
                let room = if more > 0.0 { high[axis] - now } else { now - low[axis] };
                now + within(amount * more, room + overshoot)
            };
            // The unevenness comes last, or the joint's limit would level it.
            let grown = add(turns[frame][axis], gain * swings[frame][axis]);
            f64::from(add(grown, UNEVEN_SIZE * sizes[frame] * strokes[frame][axis]))
        };
        (0..analysis.count()).map(enlarged).collect()
    });
    curves.write(&changed, poses.chunks_exact_mut(rest.len()));
}

/// The share of an arm's change that must be given up: all of it for a clap or a touch of the head, and as much as
/// keeps the arm out of the trunk.
fn held_back(analysis: &Analysis, limb: Limb, frame: usize, pose: &[Transform]) -> f32 {
    let (skeleton, before) = (analysis.clip.skeleton(), analysis.limb(frame, limb));
    let head = skeleton.humanoid().get(Landmark::Head).map(|head| ik::world_of(skeleton, pose, head).translation);
    let others = head.into_iter().chain([analysis.limb(frame, limb.mirrored())[2]]);
    let nearest = others.map(|other| other.distance(before[2])).fold(f32::INFINITY, f32::min);
    let touching = smoothstep(TOUCH.1, TOUCH.0, nearest / analysis.leg);

    // The line runs on down between the thighs, where hanging hands are.
    let (top, down) = (analysis.shoulders[frame], 1.4 * (analysis.hips[frame] - analysis.shoulders[frame]));
    let clearance = |place: Vec3| {
        let along = ((place - top).dot(down) / down.length_squared().max(1e-12)).clamp(0.0, 1.0);
        place.distance(top + down * along) / analysis.leg
    };
    let after = analysis.chains[limb as usize].places(skeleton, pose);
    let intrusion = |part: usize| {
        let (was, is) = (clearance(before[part]), clearance(after[part]));
        // The slack keeps a change of a hair's breadth from counting in full.
        (was.min(GIRTH) - is).max(0.0) / ((was - is).abs() + 0.1 * GIRTH)
    };
    touching.max(intrusion(1)).max(intrusion(2))
}
