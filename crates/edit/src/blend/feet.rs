//! Takes out the sliding that blending adds.
//!
//! A planted foot is made to move as it does in the clips that have it planted, which is hardly at all. So a clip's own
//! shuffles and pivots stay, and a blend of one clip is not changed.

use std::f32::consts::PI;
use std::ops::Range;

use glam::Vec3;
use posewright_core::stats::{runs, smoothstep};
use posewright_core::{Limb, Skeleton, Transform, rotation};
use posewright_motion::contact::{self, Goal, HoldTimes, Settings};
use posewright_motion::ik::{LimbChain, turn_joint, world_of};
use posewright_motion::smooth::{blur_path, running_sum};

use super::armature::Armature;
use super::mix::{MixedPoses, SupportMotion, carry};

/// A blend has no drift to follow, so a planted foot is held for long.
const HOLD: HoldTimes = HoldTimes { free: 0.1, planted: 20.0 };
/// The width, in seconds, of the blur on the correction of the body's path.
const PATH_TIME: f32 = 0.12;
/// Between these heights over the floor, in an adult's metres, a foot stops keeping the mean of the clips' heights.
const LOW: (f32, f32) = (0.12, 0.3);
/// The passes over the joints of a limb that is not a human one.
const LIMB_PASSES: usize = 12;
/// A standing foot that a fade moves further than this, in an adult's metres, takes a step to its new place.
const STEP_LENGTH: f32 = 0.015;
/// Such a step lasts this many seconds, and lifts the foot by at most this many of an adult's metres.
const STEP_TIME: f32 = 0.4;
const STEP_HEIGHT: f32 = 0.05;
/// A foot that leaves the floor within this many seconds of the fade's end finds its new place then.
const STEP_WAIT: f32 = 0.6;
/// A swinging foot that passes its landing place by more than this, in an adult's metres, has had its step cut short.
const OVERSHOOT: f32 = 0.03;
/// The seconds before a fade in which a foot may already make ready for it.
const LEAD_TIME: f64 = 0.3;
/// The weight that holds a frame where it is.
const HELD: f32 = 1e7;

/// The draft's poses with their feet planted.
///
/// With a `fade`, the feet stay as they are until shortly before it and in the last frame, and step from one stance to
/// the other if they stand throughout it. The frames of the left and the right such step come too.
pub(super) fn plant(
    rig: &Armature,
    draft: MixedPoses,
    frame_time: f64,
    fade: Option<Range<usize>>,
) -> (Vec<Transform>, [Range<usize>; 2]) {
    let held_until = fade.as_ref().map(|fade| fade.start.saturating_sub(super::curves::frames(LEAD_TIME, frame_time)));
    let frame_time = frame_time as f32;
    let MixedPoses { mut poses, mut steps } = draft;
    let (joints, points) = (rig.skeleton.joint_count(), rig.feet.len());
    let frames = poses.len() / joints;
    if points == 0 || frames < 2 {
        return (poses, Default::default());
    }
    // The mean of a bent leg and a straight one ends at the wrong height, so low feet take the mean height.
    let (mut goals, mut places) = (Vec::with_capacity(steps.len()), Vec::new());
    for (pose, steps) in poses.chunks_exact(joints).zip(steps.chunks_exact(points)) {
        rig.feet.places(&rig.skeleton, pose, &mut places);
        goals.extend(places.iter().zip(steps).map(|(place, step)| {
            let low = smoothstep(LOW.1, LOW.0, (step.height - step.floor) / rig.size);
            place.with_y(place.y + (step.height - place.y) * low)
        }));
    }
    // Slip that the planted feet share is a fault of the path, and legs could not take it up for long.
    let shared = |frame: usize| {
        let slips = (frame * points..(frame + 1) * points).map(|at| slip(&steps, &goals, at, points));
        let (sum, total) = slips.fold((Vec3::ZERO, 0.0), |(sum, total), (firm, by)| (sum + by * firm, total + firm));
        sum.with_y(0.0) / f32::max(total, 1.0)
    };
    let drift = blur_path(&running_sum(Vec3::ZERO, (1..frames).map(|frame| -shared(frame))), PATH_TIME / frame_time);
    for ((pose, goals), drift) in poses.chunks_exact_mut(joints).zip(goals.chunks_exact_mut(points)).zip(drift) {
        carry(rig, pose, Transform::from_translation(drift));
        goals.iter_mut().for_each(|goal| *goal += drift);
    }

    let fade = fade.filter(|_| rig.feet.legs.is_some());
    fade.iter().for_each(|fade| shorten_swings(rig, &steps, &mut goals, fade));
    let stepping = fade.map(|fade| add_steps(rig, &mut steps, &mut goals, fade, frame_time)).unwrap_or_default();

    let is_held = |frame: usize| held_until.is_some_and(|until| frame <= until || frame == frames - 1);
    let weights: Vec<f32> = (0..frames).map(|frame| if is_held(frame) { HELD } else { 1.0 }).collect();
    for point in 0..points {
        let slips = (1..frames).map(|frame| slip(&steps, &goals, frame * points + point, points));
        let offsets = contact::cancel_slip(slips, &weights, HOLD, frame_time);
        goals.iter_mut().skip(point).step_by(points).zip(offsets).for_each(|(goal, offset)| *goal += offset);
    }

    if let Some(legs) = &rig.feet.legs {
        let goal = |at: usize| {
            let contact = [steps[at].firmness, steps[at + 1].firmness];
            Some(Goal { points: [goals[at], goals[at + 1]], contact, floor: None })
        };
        let goals: Vec<_> = (0..frames).map(|frame| [goal(points * frame), goal(points * frame + 2)]).collect();
        contact::reach_goals(&mut legs.clone(), &mut poses, &goals, &Settings::new(frame_time, rig.size, 1.0));
    }
    for (point, limb) in (points - rig.feet.limbs.len()..).zip(&rig.feet.limbs) {
        let mut arms = Limb::ARMS.into_iter().filter_map(|arm| LimbChain::new(&rig.skeleton, arm));
        let mut arm = arms.find(|arm| arm.joints()[2] == limb[0]);
        for (pose, goals) in poses.chunks_exact_mut(joints).zip(goals.chunks_exact(points)) {
            match &mut arm {
                Some(arm) => arm.reach(&rig.skeleton, pose, goals[point]),
                None => bend_limb(&rig.skeleton, pose, limb, goals[point]),
            }
        }
    }
    (poses, stepping)
}

/// How firmly a point is planted on its way to index `at`, and how far it slips there. A frame has so many `points`.
fn slip(steps: &[SupportMotion], goals: &[Vec3], at: usize, points: usize) -> (f32, Vec3) {
    (steps[at].firmness.min(steps[at - points].firmness), goals[at] - goals[at - points] - steps[at].moved)
}

/// The heel and the toe of each foot, among a frame's points.
const FEET: [[usize; 2]; 2] = [[0, 1], [2, 3]];

fn stands(rig: &Armature, steps: &[SupportMotion], foot: [usize; 2], frame: usize) -> bool {
    foot.iter().any(|point| steps[frame * rig.feet.len() + point].firmness > 0.5)
}

/// Eases each foot to its landing place that would swing past it in a `fade`, as when a walk gives way to standing.
fn shorten_swings(rig: &Armature, steps: &[SupportMotion], goals: &mut [Vec3], fade: &Range<usize>) {
    let points = rig.feet.len();
    for foot in FEET {
        let frames = fade.start.max(1)..fade.end.min(steps.len() / points - 1);
        let swings = runs(frames.end, |frame| frames.contains(&frame) && !stands(rig, steps, foot, frame));
        for swing in swings.into_iter().filter(|swing| stands(rig, steps, foot, swing.end)) {
            let path: Vec<Vec3> =
                (swing.start - 1..=swing.end).map(|frame| goals[frame * points + foot[1]].with_y(0.0)).collect();
            let (from, way) = (path[1], path[path.len() - 1] - path[1]);
            if path.iter().all(|&at| (at - from - way).dot(way.normalize_or_zero()) < OVERSHOOT * rig.size) {
                continue;
            }
            // A cubic that starts faster than this would overshoot too.
            let speed = ((from - path[0]) * swing.len() as f32).clamp_length_max(3.0 * way.length());
            for (index, frame) in swing.clone().enumerate() {
                let share = index as f32 / swing.len() as f32;
                let eased = from + way * smoothstep(0.0, 1.0, share) + speed * share * (1.0 - share).powi(2);
                foot.iter().for_each(|point| goals[frame * points + point] += eased - path[index + 1]);
            }
        }
    }
}

/// Has each foot that would creep through the frames of a `fade` cover that way in one step, while the other stands.
fn add_steps(
    rig: &Armature,
    steps: &mut [SupportMotion],
    goals: &mut [Vec3],
    fade: Range<usize>,
    frame_time: f32,
) -> [Range<usize>; 2] {
    let points = rig.feet.len();
    let (last, frames) = (steps.len() / points - 1, |seconds: f32| (seconds / frame_time) as usize);
    let watched = fade.start.saturating_sub(frames(3.0 * PATH_TIME)) + 1..=last.min(fade.end + frames(STEP_WAIT));
    let (mut start, length) = (fade.start, frames(STEP_TIME).min((last - fade.start) / 2));
    [0, 1].map(|side| {
        let (foot, other) = (FEET[side], FEET[1 - side]);
        let ways = foot.map(|point| {
            let slips = watched.clone().map(|frame| slip(steps, goals, frame * points + point, points));
            slips.map(|(firmness, slip)| slip * firmness).sum::<Vec3>()
        });
        let way = ways[0].length().max(ways[1].length());
        let creeps = length >= 2
            && way >= STEP_LENGTH * rig.size
            && (fade.start..=*watched.end()).all(|frame| stands(rig, steps, foot, frame));
        let is_borne = |&from: &usize| (from..=from + length).all(|frame| stands(rig, steps, other, frame));
        let Some(free) = (start..=(last - length).min(*watched.end())).find(is_borne).filter(|_| creeps) else {
            return 0..0;
        };
        start = free;
        let lift = |share: f32| Vec3::Y * way.min(STEP_HEIGHT * rig.size) * (PI * share).sin().powi(2);
        for index in 1..=length {
            let [before, now] = [index - 1, index].map(|index| index as f32 / length as f32);
            for (point, way) in foot.into_iter().zip(ways) {
                let at = (start + index) * points + point;
                goals[at] += lift(now);
                steps[at].moved += way * (smoothstep(0.0, 1.0, now) - smoothstep(0.0, 1.0, before));
                steps[at].moved += lift(now) - lift(before);
            }
        }
        start += length;
        free..start
    })
}

/// Cyclic coordinate descent, which suits the small corrections that are asked of it here.
fn bend_limb(skeleton: &Skeleton, pose: &mut [Transform], limb: &[usize], goal: Vec3) {
    for &joint in limb[1..].iter().cycle().take(LIMB_PASSES * (limb.len() - 1)) {
        let [tip, pivot] = [limb[0], joint].map(|joint| world_of(skeleton, pose, joint).translation);
        if tip.abs_diff_eq(goal, 1e-5) {
            return;
        }
        turn_joint(skeleton, pose, joint, rotation::between(tip - pivot, goal - pivot));
    }
}
