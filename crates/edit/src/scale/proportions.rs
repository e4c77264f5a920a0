//! Gives a rig the proportions of another age, and moves its motion over.

use glam::Vec3;
use posewright_core::Landmark::{LeftFoot, LeftShoulder, LeftUpperLeg, RightShoulder};
use posewright_core::{Clip, Joint, ModelError, Skeleton, Transform, humanoid};

use super::growth::BodySegment;
use super::uniform;

/// A rig stands on zero at rest if its ankle is nearer to it than this share of its hip's height.
const ANKLE: f32 = 0.25;

/// For each joint, how much longer its bone is for the body's height at age `to` than at age `from`.
pub(super) fn factors(skeleton: &Skeleton, from: f32, to: f32) -> Vec<f32> {
    let mut parts: Vec<BodySegment> = Vec::with_capacity(skeleton.joint_count());
    for (index, joint) in skeleton.joints().iter().enumerate() {
        let inherited = joint.parent.map_or(BodySegment::Trunk, |parent| parts[parent]);
        parts.push(skeleton.humanoid().landmark_of(index).map_or(inherited, BodySegment::of));
    }
    parts.into_iter().map(|part| part.length_share(to) / part.length_share(from)).collect()
}

/// `skeleton` with each joint's bone longer by its factor. Soles that rested at height zero still do.
pub(super) fn reshape(skeleton: &Skeleton, factors: &[f32]) -> Result<Skeleton, ModelError> {
    let (joints, old) = (skeleton.joints(), skeleton.rest_world());
    // A loose foot or limb hangs from the bone that carries it in a body, not from its parent.
    let loose = humanoid::loose_joints(skeleton);
    let carrier = |joint: usize| loose.iter().find(|pair| pair.0 == joint).map(|pair| pair.1).or(joints[joint].parent);
    // Some rigs hang the collarbones from the neck, though they grow with the trunk.
    let collars = [LeftShoulder, RightShoulder].map(|collar| skeleton.humanoid().get(collar));
    let place = |mut joint: usize| {
        let mut way = Vec3::ZERO;
        // A map can tie joints in a ring.
        for _ in 0..joints.len() {
            let Some(above) = carrier(joint) else { break };
            let bone = if collars.contains(&Some(joint)) { joint } else { above };
            way += (old[joint].translation - old[above].translation) * factors[bone];
            joint = above;
        }
        way + old[joint].translation * factors[joint]
    };
    let mut places: Vec<Vec3> = (0..joints.len()).map(place).collect();

    let at = skeleton.points(&old);
    let ground = ANKLE * at[LeftUpperLeg].y;
    if let Some(foot) = skeleton.humanoid().get(LeftFoot).filter(|_| at[LeftFoot].y.abs() < ground) {
        let lift = at[LeftFoot].y * factors[foot] - places[foot].y;
        // A root bone on the floor stays there, and one at the hips goes with them.
        let rises = |&joint: &usize| is_in_body(skeleton, joint) || old[joint].translation.y > ground;
        (0..joints.len()).filter(rises).for_each(|joint| places[joint].y += lift);
    }
    let offset = |(index, joint): (usize, &Joint)| match joint.parent {
        Some(parent) => old[parent].rotation.conjugate() * (places[index] - places[parent]),
        None => places[index],
    };
    uniform::with_offsets(skeleton, joints.iter().enumerate().map(offset))
}

/// Gives back to `moved`, which is `source` retargeted to its own reshaped rig, what retargeting leaves out: the
/// floor's height, and the motion of root bones, tails, props and other joints that are no part of a humanoid.
pub(super) fn restore(source: &Clip, moved: &Clip, floor: f32) -> Result<Clip, ModelError> {
    let (old, new) = (source.skeleton().joints(), moved.skeleton());
    let mut bears_body = vec![false; new.joint_count()];
    for (_, joint) in new.humanoid().iter() {
        new.ancestors(joint).for_each(|above| bears_body[above] = true);
    }
    let is_extra = |joint: usize| {
        !(bears_body[joint] && is_in_body(new, joint))
            && moved.poses().all(|pose| pose[joint] == new.joints()[joint].rest)
    };
    let extra: Vec<bool> = (0..new.joint_count()).map(is_extra).collect();
    let (mut poses, mut world) = (Vec::with_capacity(moved.frame_count() * old.len()), new.rest_local());
    for (frame, before) in source.poses().enumerate() {
        let wanted = moved.world_pose(frame);
        for (index, joint) in new.joints().iter().enumerate() {
            let parent = joint.parent.map_or(Transform::IDENTITY, |parent| world[parent]);
            let local = if extra[index] {
                let travel = before[index].translation - old[index].rest.translation;
                Transform::new(before[index].rotation, joint.rest.translation + travel)
            } else if joint.parent.is_none_or(|parent| extra[parent]) {
                let local = parent.inverse() * Transform::from_translation(Vec3::Y * floor) * wanted[index];
                Transform::new(local.rotation.normalize(), local.translation)
            } else {
                moved.pose(frame)[index]
            };
            world[index] = parent * local;
            poses.push(local);
        }
    }
    moved.with_poses(poses)
}

/// Whether `joint` is a humanoid's, or hangs from one that is.
fn is_in_body(skeleton: &Skeleton, joint: usize) -> bool {
    skeleton.ancestors(joint).chain([joint]).any(|joint| skeleton.humanoid().landmark_of(joint).is_some())
}
