//! Where a body is on the floor and which way it faces, and how to carry it elsewhere.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{Hips, LeftUpperLeg, RightUpperLeg};
use posewright_core::humanoid::rest_heading;
use posewright_core::{Clip, Contacts, ModelError, Skeleton, Transform, rotation};
use posewright_motion::contact::Legs;
use posewright_motion::ik::{parent_world, world_of};
use posewright_motion::smooth::blur_path;

/// The seconds by which the hips' path is blurred, which leaves a stride's sway on the hips.
pub(crate) const SWAY: f32 = 0.25;
/// The seconds at a clip's start over which its heading is taken: a step.
const OPENING: f64 = 0.5;
/// A body that goes further than this, in metres, within this of where it faces, in radians, means to go straight ahead.
const AHEAD: (f32, f32) = (0.3, 0.35);

/// The hips on the floor in each frame, and the turn from the rig's own forward to the way that they face, unwrapped.
pub(crate) fn ground_track(clip: &Clip) -> (Vec<Vec3>, Vec<f32>) {
    let (skeleton, mut heading) = (clip.skeleton(), 0.0);
    let (hips, own_left) = (skeleton.humanoid().get(Hips), rest_heading(skeleton) * Vec3::X);
    // What is no humanoid goes by its first joint that moves.
    let moves = |&joint: &usize| clip.poses().any(|pose| pose[joint].translation != clip.pose(0)[joint].translation);
    let body = hips.or_else(|| (0..skeleton.joint_count()).find(moves)).unwrap_or(0);
    let sides = skeleton.humanoid().get(LeftUpperLeg).zip(skeleton.humanoid().get(RightUpperLeg));
    let frame = |pose: &[Transform]| {
        let at = |joint: usize| world_of(skeleton, pose, joint).translation;
        let left = sides.map_or(Vec3::ZERO, |(left, right)| (at(left) - at(right)).normalize_or_zero().with_y(0.0));
        // Hips that lie on their side face nowhere.
        heading += rotation::wrap(rotation::signed_angle(own_left, left, Vec3::Y) - heading)
            * (4.0 * left.length_squared()).min(1.0);
        (at(body).with_y(0.0), heading)
    };
    clip.poses().map(frame).unzip()
}

pub(crate) fn turned(heading: f32, translation: Vec3) -> Transform {
    Transform::new(Quat::from_rotation_y(heading), translation)
}

/// The poses of `clip`, each moved as a whole in the world. A joint above the body that stands still goes on doing so.
pub(crate) fn carried(clip: &Clip, by: &dyn Fn(usize) -> Transform) -> Vec<Transform> {
    let skeleton = clip.skeleton();
    let bearers = bearers(skeleton, |joint| clip.poses().all(|pose| pose[joint] == clip.pose(0)[joint]));
    let mut poses = clip.all_poses().to_vec();
    for (frame, pose) in poses.chunks_exact_mut(skeleton.joint_count()).enumerate() {
        for &joint in &bearers {
            let above = parent_world(skeleton, pose, joint);
            pose[joint] = above.inverse() * by(frame) * above * pose[joint];
        }
    }
    poses
}

/// The highest joints that do not hang from one of the hips' `is_still` ancestors alone.
fn bearers(skeleton: &Skeleton, is_still: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut above: Vec<usize> =
        skeleton.humanoid().get(Hips).iter().flat_map(|&hips| skeleton.ancestors(hips)).collect();
    above.reverse();
    let still: Vec<usize> = above.into_iter().take_while(|&joint| is_still(joint)).collect();
    let bears =
        |joint: &usize| !still.contains(joint) && skeleton.joints()[*joint].parent.is_none_or(|it| still.contains(&it));
    (0..skeleton.joint_count()).filter(bears).collect()
}

/// The move that starts `clip` over the origin, facing the rig's own forward, which for all but a VRM 0 is +Z.
pub(crate) fn to_origin(clip: &Clip) -> Transform {
    let (places, headings) = ground_track(clip);
    let opening = ((OPENING / clip.frame_time()) as usize).clamp(1, places.len());
    let facing = headings[..opening].iter().sum::<f32>() / opening as f32;
    let travel = places[places.len() - 1] - places[0];
    let going = rotation::signed_angle(rest_heading(clip.skeleton()) * Vec3::Z, travel, Vec3::Y);
    let is_ahead = travel.length() > AHEAD.0
        && rotation::wrap(going - facing).abs() < AHEAD.1
        && (headings[headings.len() - 1] - headings[0]).abs() < AHEAD.1
        && clip.skeleton().humanoid().get(Hips).is_some();
    turned(if is_ahead { going } else { facing }, places[0]).inverse()
}

/// `clip`, starting over the origin and facing forward.
pub fn at_origin(clip: &Clip) -> Result<Clip, ModelError> {
    let by = to_origin(clip);
    clip.with_poses(carried(clip, &|_| by))
}

/// `clip`, which starts at the origin, with its travel and its turning on the joint `root`, which carries the body. If it is
/// to be `in_place` they are left out. Its contacts are found first, as feet that are in place slide.
pub fn with_root_motion(clip: &Clip, root: usize, in_place: bool) -> Result<Clip, ModelError> {
    let (skeleton, (places, headings)) = (clip.skeleton(), ground_track(clip));
    let width = SWAY / clip.frame_time() as f32;
    let (path, turns, rest) = (blur_path(&places, width), blur_path(&headings, width), skeleton.rest_world());
    let (mut poses, mut world) = (Vec::with_capacity(clip.frame_count() * rest.len()), rest.clone());
    for (frame, local) in clip.poses().enumerate() {
        skeleton.to_world(local, &mut world);
        let ground = turned(turns[frame] - turns[0], path[frame]);
        let shown = if in_place { ground.inverse() } else { Transform::IDENTITY };
        let placed = |joint: usize| match joint {
            _ if joint == root => shown * ground * Transform::new(rest[root].rotation, Vec3::ZERO),
            _ if skeleton.carries(root, joint) => shown * world[joint],
            _ => rest[joint],
        };
        poses.extend(skeleton.joints().iter().enumerate().map(|(joint, own)| match own.parent {
            Some(parent) if joint == root || parent == root => placed(parent).inverse() * placed(joint),
            None if joint == root => placed(root),
            _ if skeleton.carries(joint, root) => own.rest,
            _ => local[joint],
        }));
    }
    let contacts = Legs::new(skeleton).map(|legs| Contacts::from_weights(&legs.contacts(clip)));
    Ok(clip.with_poses(poses)?.with_contacts(contacts))
}
