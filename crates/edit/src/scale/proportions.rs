//! Gives a rig the proportions of another age, and moves its motion over.

use glam::Vec3;
use posewright_core::{Clip, ModelError, Skeleton, Transform, humanoid};

use super::growth::Part;
use super::uniform;

/// For each joint, how much longer its bone is for the body's height at age `to` than at age `from`.
pub(super) fn factors(skeleton: &Skeleton, from: f32, to: f32) -> Vec<f32> {
    let mut parts: Vec<Part> = Vec::with_capacity(skeleton.joint_count());
    for (index, joint) in skeleton.joints().iter().enumerate() {
        let inherited = joint.parent.map_or(Part::Trunk, |parent| parts[parent]);
        parts.push(skeleton.humanoid().landmark_of(index).map_or(inherited, Part::of));
    }
    parts.into_iter().map(|part| part.length_share(to) / part.length_share(from)).collect()
}

/// `skeleton` with each joint's bone longer by its factor. Soles that rested at height zero still do.
pub(super) fn reshape(skeleton: &Skeleton, factors: &[f32]) -> Result<Skeleton, ModelError> {
    let (joints, old) = (skeleton.joints(), skeleton.rest_world());
    // A loose foot or limb hangs from the bone that carries it in a body, not from its parent.
    let loose = humanoid::loose_joints(skeleton);
    let carrier = |joint: usize| loose.iter().find(|pair| pair.0 == joint).map(|pair| pair.1).or(joints[joint].parent);
    let place = |mut joint: usize| {
        let mut way = Vec3::ZERO;
        // A map can tie joints in a ring.
        for _ in 0..joints.len() {
            let Some(above) = carrier(joint) else { break };
            way += (old[joint].translation - old[above].translation) * factors[above];
            joint = above;
        }
        way + old[joint].translation * factors[joint]
    };
    let mut places: Vec<Vec3> = (0..joints.len()).map(place).collect();

    let map = skeleton.humanoid();
    if let Some(foot) = map.get(posewright_core::Landmark::LeftFoot).filter(|_| stands_on_zero(skeleton, &old)) {
        let lift = old[foot].translation.y * factors[foot] - places[foot].y;
        let in_body = |joint: usize| skeleton.ancestors(joint).chain([joint]).any(|at| map.landmark_of(at).is_some());
        (0..joints.len()).filter(|&joint| in_body(joint)).for_each(|joint| places[joint].y += lift);
    }
    let offset = |(index, joint): (usize, &posewright_core::Joint)| match joint.parent {
        Some(parent) => old[parent].rotation.conjugate() * (places[index] - places[parent]),
        None => places[index],
    };
    uniform::with_offsets(skeleton, joints.iter().enumerate().map(offset))
}

/// Whether the rest pose has its feet near height zero, and its hips above.
fn stands_on_zero(skeleton: &Skeleton, rest: &[Transform]) -> bool {
    use posewright_core::Landmark::{LeftFoot, LeftUpperLeg};
    /// The highest that an ankle is then, as a share of the hip's height.
    const ANKLE: f32 = 0.25;
    let at = skeleton.points(rest);
    at[LeftFoot].y.abs() < ANKLE * at[LeftUpperLeg].y
}

/// Gives back to `moved`, which is `source` retargeted to its own reshaped rig, what retargeting leaves out: the
/// floor's height, and the motion of tails, props and other joints that are no part of a humanoid.
pub(super) fn restore(source: &Clip, moved: &Clip, floor: f32) -> Result<Clip, ModelError> {
    let (old, new) = (source.skeleton(), moved.skeleton());
    let mut bears_body = vec![false; new.joint_count()];
    for (_, joint) in new.humanoid().iter() {
        new.ancestors(joint).for_each(|above| bears_body[above] = true);
    }
    let is_left_out = |joint: usize| moved.poses().all(|pose| pose[joint] == new.joints()[joint].rest);
    let mut poses: Vec<Transform> = moved.poses().flatten().copied().collect();
    for (index, joint) in new.joints().iter().enumerate() {
        let is_extra = !bears_body[index] && is_left_out(index);
        for (pose, before) in poses.chunks_mut(new.joint_count()).zip(source.poses()) {
            if is_extra {
                let travel = before[index].translation - old.joints()[index].rest.translation;
                pose[index] = Transform::new(before[index].rotation, joint.rest.translation + travel);
            } else if joint.parent.is_none() {
                pose[index].translation.y += floor;
            }
        }
    }
    Ok(moved.with_poses(poses)?.with_file_space(source.file_space()))
}
