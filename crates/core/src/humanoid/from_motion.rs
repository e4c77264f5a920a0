//! A T-pose for rigs whose rest pose is no pose at all, worked out from how they move.
//!
//! Many exporters drop a rig's rest rotations, which leaves every bone along one axis of its joint. The clip's mean
//! pose is then a real pose, and the joints' own axes say what of it is only the actor's habit.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Quat, Vec3, Vec4};

use super::figure::Figure;
use super::t_pose::{FOOT_SLOPE, arm, flatten_hand, is_in_action, leg, plant_foot, straighten};
use crate::Landmark::{self, *};
use crate::{Limb, Side, Skeleton, Transform, rotation, stats};

/// How many frames, spread over the clip, are looked at.
const SAMPLED_FRAMES: usize = 128;
/// A joint whose axes are within this many radians of the world's is taken to be square to them in the T-pose.
const NEARLY_SQUARE: f32 = 0.6;
/// The cosine within which, in a pose, legs continue the trunk and each limb mirrors its fellow.
const ALIKE: f32 = 0.6;
/// Bends of less than this root mean square sine do not show a hinge.
const FAINT_BEND: f32 = 0.15;
/// A foot is taken to stand flat in this share of the frames, those in which it is lowest.
const STANDING_SHARE: f32 = 0.1;
/// A foot that is farther than this, in radians, from how the mean pose has it was never stood on.
const ANKLE_RANGE: f32 = 0.7;

/// `skeleton`, with the T-pose that `poses` show if its rest pose is no pose that a body could hold.
pub(crate) fn learn_t_pose(skeleton: Skeleton, poses: &[Transform]) -> Skeleton {
    match skeleton.humanoid().get(Hips) {
        Some(hips) if skeleton.known_t_pose().is_none() && !rests_in_a_pose(&skeleton) => {
            let t_pose = from_motion(&skeleton, poses, hips);
            skeleton.with_t_pose(t_pose)
        }
        _ => skeleton,
    }
}

fn from_motion(skeleton: &Skeleton, poses: &[Transform], hips: usize) -> Vec<Transform> {
    let poses = poses.chunks_exact(skeleton.joint_count());
    let stride = poses.len().div_ceil(SAMPLED_FRAMES);
    let frames: Vec<Figure> = poses.step_by(stride).map(|pose| Figure::new(skeleton, pose.to_vec())).collect();
    let mut figure = Figure::new(skeleton, mean_pose(&frames, hips));
    if let Some(body) = figure.up().zip(figure.left()).and_then(|(up, left)| rotation::from_up_left(up, left)) {
        figure.turn(hips, body.conjugate());
    }
    for landmark in [Hips, Spine, Chest, UpperChest, Neck, Head] {
        square(&mut figure, landmark);
    }
    for side in Side::BOTH {
        straighten(&mut figure, arm(side), hinge(&frames, arm(side)));
        square(&mut figure, side.of(LeftHand));
        flatten_hand(&mut figure, side);
        straighten(&mut figure, leg(side), hinge(&frames, leg(side)));
        let flat = flat_foot(&figure, &frames, side);
        plant_foot(&mut figure, side, flat);
        lower_heel(&mut figure, side);
    }
    figure.local
}

/// The turn about Y from +Z to the rig's own forward. It is none if the rest pose does not show it.
pub fn rest_heading(skeleton: &Skeleton) -> Quat {
    if !rests_in_a_pose(skeleton) {
        return Quat::IDENTITY;
    }
    let rest = Figure::new(skeleton, skeleton.rest_local());
    // A body that was saved in mid-action is twisted away from the axis that it was modelled along.
    let is_posed = skeleton.known_t_pose().is_some() || is_in_action(&rest);
    Quat::from_rotation_y(if is_posed { (rest.heading() / FRAC_PI_2).round() * FRAC_PI_2 } else { rest.heading() })
}

/// Whether a body could hold the rig's rest pose: legs below the trunk, and the left side a mirror of the right.
pub fn rests_in_a_pose(skeleton: &Skeleton) -> bool {
    if !skeleton.is_humanoid() {
        return true;
    }
    let rest = Figure::new(skeleton, skeleton.rest_local());
    let (Some(up), Some(left)) = (rest.up(), rest.left()) else { return false };
    let mirrors = |from: Landmark, to: Landmark| {
        let both = rest.direction(from, to).zip(rest.direction(from.mirrored(), to.mirrored()));
        both.is_none_or(|(one, other)| one.reflect(left).dot(other) > ALIKE)
    };
    let within = |from, to, goal: Vec3, cosine| rest.direction(from, to).is_none_or(|bone| bone.dot(goal) > cosine);
    let foot_in_line = rest
        .direction(LeftLowerLeg, LeftFoot)
        .zip(rest.direction(LeftFoot, LeftToes))
        .is_some_and(|(shin, foot)| shin.dot(foot) > 0.999);
    up.dot(left).abs() < ALIKE
        && !foot_in_line
        && Limb::LEGS.iter().all(|leg| within(leg.joints()[0], leg.joints()[2], -up, ALIKE))
        && within(LeftUpperArm, LeftHand, -up, -0.9)
        && within(Neck, Head, up, 0.0)
        && mirrors(LeftUpperArm, LeftLowerArm)
        && mirrors(LeftLowerArm, LeftHand)
}

/// Each joint's mean transform, but for the hips and what carries them, which stay at rest.
fn mean_pose(frames: &[Figure], hips: usize) -> Vec<Transform> {
    let skeleton = frames[0].skeleton;
    let mean = |joint: usize| {
        let add = |sum: Vec4, next: Vec4| if sum.dot(next) < 0.0 { sum - next } else { sum + next };
        let sum = frames.iter().map(|frame| Vec4::from(frame.local[joint].rotation)).fold(Vec4::ZERO, add);
        let place = stats::median_point(frames.iter().map(|frame| frame.local[joint].translation));
        Transform::new(Quat::from_vec4(sum.normalize_or(Vec4::W)), place.unwrap_or_default())
    };
    let mut pose: Vec<Transform> = (0..skeleton.joint_count()).map(mean).collect();
    for joint in skeleton.ancestors(hips).chain([hips]) {
        pose[joint] = skeleton.joints()[joint].rest;
    }
    pose
}

/// Turns a joint so that its axes lie along the world's, if they nearly do.
fn square(figure: &mut Figure, landmark: Landmark) {
    let Some(joint) = figure.joint(landmark) else { return };
    let rotation = figure.world[joint].rotation;
    let nearest = |axis: Vec3| {
        let turned = rotation * axis;
        Vec3::AXES[turned.abs().max_position()] * turned.signum()
    };
    let (x, y) = (nearest(Vec3::X), nearest(Vec3::Y));
    if x.dot(y) == 0.0 {
        let squared = Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)));
        if rotation::distance(rotation, squared) < NEARLY_SQUARE {
            figure.orient(joint, squared);
        }
    }
}

/// The axis about which the limb bends, in its upper bone's space. The frames count by how bent it is in them.
fn hinge(frames: &[Figure], limb: Limb) -> Option<Vec3> {
    let [root, middle, end, _] = limb.joints();
    let weighed = |frame: &Figure| {
        let axis = frame.direction(root, middle)?.cross(frame.direction(middle, end)?);
        Some(frame.world[frame.joint(root)?].rotation.conjugate() * axis * axis.length())
    };
    let mean = frames.iter().filter_map(weighed).sum::<Vec3>() / frames.len() as f32;
    (mean.length() > FAINT_BEND * FAINT_BEND).then(|| mean.normalize())
}

/// The rotation nearest to the foot's present one at which it is as level as when the actor stands on it.
fn flat_foot(figure: &Figure, frames: &[Figure], side: Side) -> Option<Quat> {
    let foot = figure.joint(side.of(LeftFoot))?;
    let mut heights: Vec<f32> = frames.iter().map(|frame| frame.world[foot].translation.y).collect();
    let low = stats::quantile(&mut heights, STANDING_SHARE)?;
    let standing = frames.iter().map(|frame| frame.world[foot]).filter(|foot| foot.translation.y <= low);
    let now = figure.world[foot].rotation;
    let up = now * stats::median_point(standing.map(|foot| foot.rotation.conjugate() * Vec3::Y))?;
    Some(if rotation::angle_between(up, Vec3::Y) < ANKLE_RANGE { rotation::between(up, Vec3::Y) * now } else { now })
}

/// An actor who only runs or crawls never shows a flat foot, so it is given the usual slope.
fn lower_heel(figure: &mut Figure, side: Side) {
    let (foot, [usual, steepest]) = (side.of(LeftFoot), FOOT_SLOPE);
    let along = figure.direction(foot, side.of(LeftToes)).filter(|along| -along.y > steepest.sin());
    if let Some((foot, along)) = figure.joint(foot).zip(along) {
        figure.turn(foot, rotation::between(along, Quat::from_rotation_x(usual) * Vec3::Z));
    }
}
