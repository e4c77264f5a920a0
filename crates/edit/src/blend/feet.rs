//! Matches the clips' contacts, and takes out the sliding that blending adds.
//!
//! A planted foot is made to move as it does in the clips that have it planted, which is hardly at all. So a clip's own
//! shuffles and pivots stay, and a blend of one clip is not changed.

use std::f32::consts::PI;
use std::ops::Range;

use glam::Vec3;
use posewright_core::contact::{self, Foot, Goal, Legs, Settings, Trust};
use posewright_core::ik::{LimbChain, turn_joint, world_of};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Limb, Skeleton, Transform, rotation};
use posewright_motion::smooth::blur_path;

use super::curves;
use super::mix::{Draft, carry};
use super::rig::{Rig, carries};

/// The ends of contacts that are within this many seconds of each other are matched, and meet at their weighted mean.
const MATCH_TIME: f64 = 0.2;
/// The seconds over which a free foot lets go of a correction, and those over which a planted one does.
const FREE_TIME: f32 = 0.1;
const PLANTED_TIME: f32 = 20.0;
/// The width, in seconds, of the blur on the correction of the body's path.
const PATH_TIME: f32 = 0.12;
/// Between these heights over the floor, in an adult's metres, a foot stops keeping the mean of the clips' heights.
const LOW: (f32, f32) = (0.12, 0.3);
/// The tip of a limb that is not a humanoid's leg is a foot if it comes this near to the lowest one, in the same unit.
const FOOT_HEIGHT: f32 = 0.08;
/// The most joints that bend to place such a foot, and the passes over them.
const LIMB_JOINTS: usize = 4;
const LIMB_PASSES: usize = 12;
/// A standing foot that a fade moves further than this, in an adult's metres, takes a step to its new place.
const STEP_LENGTH: f32 = 0.015;
/// Such a step lasts this many seconds, and lifts the foot by at most this many of an adult's metres.
const STEP_TIME: f32 = 0.4;
const STEP_HEIGHT: f32 = 0.05;
/// A foot that leaves the floor within this many seconds of the fade's end finds its new place then.
const STEP_WAIT: f32 = 0.6;
/// The weight that holds a frame where it is.
const HELD: f32 = 1e7;

/// The points on which a skeleton stands: a humanoid's left ankle and ball, then its right ones, then the `limbs`' tips.
#[derive(Debug, Clone)]
pub(super) struct Feet {
    legs: Option<Legs>,
    /// Any other limb that reaches the floor, such as a crawler's arm: its tip, then the joints that bend it, upwards.
    limbs: Vec<Vec<usize>>,
}

impl Feet {
    pub fn new(clips: &[Clip], body: usize, size: f32) -> Self {
        let (skeleton, legs) = (clips[0].skeleton(), Legs::new(clips[0].skeleton()));
        let lowest = |joint: usize| {
            let heights = clips[0].poses().map(|pose| world_of(skeleton, pose, joint).translation.y);
            heights.fold(f32::MAX, f32::min)
        };
        if legs.is_some() {
            let ankles = Limb::LEGS.into_iter().filter_map(|leg| skeleton.humanoid().get(leg.joints()[2]));
            let floor = ankles.map(lowest).fold(f32::MAX, f32::min);
            let arms = Limb::ARMS.into_iter().filter_map(|arm| LimbChain::new(skeleton, arm)).map(|arm| arm.joints());
            let arms = arms.filter(|&[.., wrist]| lowest(wrist) < floor + FOOT_HEIGHT * size);
            return Self { legs, limbs: arms.map(|[shoulder, elbow, wrist]| vec![wrist, elbow, shoulder]).collect() };
        }
        let mut children = vec![0; skeleton.joint_count()];
        skeleton.joints().iter().filter_map(|joint| joint.parent).for_each(|parent| children[parent] += 1);
        let tips = (0..children.len()).filter(|&joint| children[joint] == 0 && carries(skeleton, body, joint));
        let limb = |tip: usize| {
            let bending = skeleton.ancestors(tip).take_while(|&joint| children[joint] == 1 && joint != body);
            std::iter::once(tip).chain(bending.take(LIMB_JOINTS)).collect::<Vec<_>>()
        };
        let mut limbs: Vec<Vec<usize>> = tips.map(limb).filter(|limb| limb.len() > 2).collect();
        let floor = limbs.iter().map(|limb| lowest(limb[0])).fold(lowest(body) - FOOT_HEIGHT * size, f32::min);
        limbs.retain(|limb| lowest(limb[0]) < floor + FOOT_HEIGHT * size);
        Self { legs, limbs }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        4 * usize::from(self.legs.is_some()) + self.limbs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `places` with where the points are in the world.
    pub fn places(&self, skeleton: &Skeleton, local: &[Transform], places: &mut Vec<Vec3>) {
        places.clear();
        places
            .extend(self.legs.iter().flat_map(|legs| legs.feet(local, [Trust::Seen; 2])).flat_map(|foot| foot.points));
        places.extend(self.limbs.iter().map(|limb| world_of(skeleton, local, limb[0]).translation));
    }

    /// When each point is planted in a clip.
    pub fn contacts(&self, clip: &Clip, size: f32) -> Contacts {
        let settings = Settings::new(clip.frame_time() as f32, size, 1.0);
        let most = (MATCH_TIME / clip.frame_time()).max(1.0) as f32;
        let feet: Vec<[Foot; 2]> =
            self.legs.iter().flat_map(|legs| clip.poses().map(|pose| legs.feet(pose, [Trust::Seen; 2]))).collect();
        let found = contact::contacts(&feet, &settings);
        let of_legs = (0..self.len() - self.limbs.len())
            .map(|point| depths(found.iter().map(|frame| frame[point / 2][point % 2]), most));
        let of_limbs = self.limbs.iter().map(|limb| {
            let tips: Vec<Vec3> =
                clip.poses().map(|pose| world_of(clip.skeleton(), pose, limb[0]).translation).collect();
            let as_feet: Vec<_> = tips.iter().map(|&tip| [Foot { points: [tip; 2], trust: Trust::Seen }; 2]).collect();
            // A hand is often still in the air.
            let is_down = |frame: usize| {
                let ankles = feet.get(frame).map(|[left, right]| left.points[0].y.min(right.points[0].y));
                ankles.is_none_or(|ankles| tips[frame].y < ankles + FOOT_HEIGHT * size)
            };
            let found = contact::contacts(&as_feet, &settings).into_iter().enumerate();
            depths(found.map(|(frame, found)| if is_down(frame) { found[0][0] } else { 0.0 }), most)
        });
        Contacts(of_legs.chain(of_limbs).collect())
    }
}

/// For each point and frame, the frames to the nearest end of a contact: positive inside one and negative outside.
/// The weighted mean of these changes sign at the weighted mean of matching ends.
#[derive(Debug, Clone)]
pub(super) struct Contacts(Vec<Vec<f32>>);

impl Contacts {
    /// The number of points.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn depth(&self, point: usize, frame: f64) -> f32 {
        curves::at(&self.0[point], frame)
    }

    /// From 0, free, to 1, planted.
    pub fn firmness(&self, point: usize, frame: f64) -> f32 {
        firmness(self.depth(point, frame))
    }
}

fn firmness(depth: f32) -> f32 {
    smoothstep(-0.5, 0.5, depth)
}

/// `contacts` tells how firmly a point is planted from each frame to the next.
fn depths(contacts: impl Iterator<Item = f32>, most: f32) -> Vec<f32> {
    let until_next: Vec<bool> = contacts.map(|contact| contact > 0.5).collect();
    let count = until_next.len();
    let planted: Vec<bool> = (0..count).map(|frame| until_next[frame] || until_next[frame.saturating_sub(1)]).collect();
    let mut depths = Vec::with_capacity(count);
    for run in planted.chunk_by(|a, b| a == b) {
        let (is_first, is_last) = (depths.is_empty(), depths.len() + run.len() == count);
        depths.extend((0..run.len()).map(|index| {
            let since = if is_first { most } else { index as f32 + 0.5 };
            let until = if is_last { most } else { (run.len() - index) as f32 - 0.5 };
            since.min(until).min(most) * if run[0] { 1.0 } else { -1.0 }
        }));
    }
    depths
}

/// What the clips say of one point in one frame of a blend.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    /// The mean of their heights, in the world, and the height of the blend's floor.
    pub height: f32,
    pub floor: f32,
    /// How firmly it is planted.
    pub firmness: f32,
    /// How far it has moved since the last frame in those that have it planted.
    pub moved: Vec3,
}

impl Step {
    /// Each vote is a clip's weight, how firmly it has the point planted, and how far it moves it.
    pub fn new(height: f32, floor: f32, depth: f32, votes: impl Iterator<Item = (f32, f32, Vec3)>) -> Self {
        let (sum, total) = votes.fold((Vec3::ZERO, 0.0), |(sum, total), (weight, firmness, moved)| {
            let say = weight * (firmness + 1e-4);
            (sum + moved * say, total + say)
        });
        Self { height, floor, firmness: firmness(depth), moved: if total > 0.0 { sum / total } else { Vec3::ZERO } }
    }
}

/// The draft's poses with their feet planted. Feet stay as they are in the frames that are `held`, and step from one
/// stance to the other if they stand throughout a `fade`.
pub(super) fn plant(
    rig: &Rig,
    draft: Draft,
    frame_time: f32,
    held: impl Fn(usize) -> bool,
    fade: Option<Range<usize>>,
) -> Vec<Transform> {
    let Draft { mut poses, mut steps } = draft;
    let (joints, points) = (rig.skeleton.joint_count(), rig.feet.len());
    let frames = poses.len() / joints;
    if points == 0 || frames < 2 {
        return poses;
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
    let drift = (1..frames).scan(Vec3::ZERO, |drift, frame| {
        *drift -= shared(frame);
        Some(*drift)
    });
    let drift = blur_path(&[Vec3::ZERO].into_iter().chain(drift).collect::<Vec<_>>(), PATH_TIME / frame_time);
    for ((pose, goals), drift) in poses.chunks_exact_mut(joints).zip(goals.chunks_exact_mut(points)).zip(drift) {
        carry(rig, pose, Transform::from_translation(drift));
        goals.iter_mut().for_each(|goal| *goal += drift);
    }

    if let Some(fade) = fade.filter(|_| rig.feet.legs.is_some()) {
        add_steps(rig, &mut steps, &mut goals, fade, frame_time);
    }

    let weights: Vec<f32> = (0..frames).map(|frame| if held(frame) { HELD } else { 1.0 }).collect();
    for point in 0..points {
        let link = |frame: usize| {
            let (firmness, slip) = slip(&steps, &goals, frame * points + point, points);
            let time = FREE_TIME * (PLANTED_TIME / FREE_TIME).powf(firmness * firmness);
            ((time / frame_time).powi(2), -slip * firmness)
        };
        let offsets = contact::solve_chain(&weights, &(1..frames).map(link).collect::<Vec<_>>());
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
    poses
}

/// How firmly a point is planted on its way to index `at`, and how far it slips there. A frame has so many `points`.
fn slip(steps: &[Step], goals: &[Vec3], at: usize, points: usize) -> (f32, Vec3) {
    (steps[at].firmness.min(steps[at - points].firmness), goals[at] - goals[at - points] - steps[at].moved)
}

/// Has each foot that would creep through the frames of a `fade` cover that way in one step, the left before the right.
fn add_steps(rig: &Rig, steps: &mut [Step], goals: &mut [Vec3], fade: Range<usize>, frame_time: f32) {
    let points = rig.feet.len();
    let (last, frames) = (steps.len() / points - 1, |seconds: f32| (seconds / frame_time) as usize);
    let watched = fade.start.saturating_sub(frames(3.0 * PATH_TIME)) + 1..=last.min(fade.end + frames(STEP_WAIT));
    let (mut start, length) = (fade.start, frames(STEP_TIME).min((last - fade.start) / 2));
    for foot in [[0, 1], [2, 3]] {
        let stands = |frame: usize| foot.iter().any(|point| steps[frame * points + point].firmness > 0.5);
        let ways = foot.map(|point| {
            let slips = watched.clone().map(|frame| slip(steps, goals, frame * points + point, points));
            slips.map(|(firmness, slip)| slip * firmness).sum::<Vec3>()
        });
        let way = ways[0].length().max(ways[1].length());
        if length < 2 || way < STEP_LENGTH * rig.size || !(fade.start..=*watched.end()).all(stands) {
            continue;
        }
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
    }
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
