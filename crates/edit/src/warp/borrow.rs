//! Takes the pose of a pose key from its clip.

use glam::{Quat, Vec3};
use posewright_core::{Clip, Landmark, Transform, rotation};
use posewright_motion::ik::world_of;

use super::poses::Poses;
use super::{KeyEntry, PoseKey};
use crate::EditError;
use crate::joints::same_bones;

/// The local transforms that the key asks for in `frame`, for the joints that it sets.
pub(super) fn borrow(
    entry: KeyEntry,
    key: &PoseKey,
    other: &Clip,
    poses: &Poses,
    frame: usize,
) -> Result<Vec<(usize, Transform)>, EditError> {
    let skeleton = poses.skeleton;
    let tops = key.joints.iter().map(|name| entry.joint(skeleton, name)).collect::<Result<Vec<_>, _>>()?;
    let is_set = |&joint: &usize| tops.is_empty() || tops.iter().any(|&top| skeleton.carries(top, joint));
    let hips = skeleton.humanoid().get(Landmark::Hips).unwrap_or(0);
    // Joints above the hips carry the body about the floor, and that is the clip's own business.
    let is_above = |joint: usize| joint != hips && skeleton.carries(joint, hips);
    let set: Vec<usize> = (0..skeleton.joint_count()).filter(is_set).filter(|&joint| !is_above(joint)).collect();

    let mut pose = other.skeleton().rest_local();
    other.sample(entry.time_in(other, "at", key.at)?, &mut pose);
    let pose = if same_bones(skeleton, other.skeleton()) {
        pose
    } else if [skeleton, other.skeleton()].iter().all(|skeleton| skeleton.is_humanoid()) {
        let moved = crate::retarget(other, skeleton, &[], &Default::default());
        let mut pose = skeleton.rest_local();
        moved.map_err(|error| entry.error(error.to_string()))?.clip.sample(key.at, &mut pose);
        pose
    } else {
        let mut named = poses.frame(frame).to_vec();
        for &joint in set.iter().filter(|&&joint| !skeleton.joints()[joint].is_end) {
            let name = &skeleton.joints()[joint].name;
            let problem = format!("the pose's clip has no joint `{name}`; list in `joints` those that both clips have");
            named[joint].rotation = pose[other.skeleton().find(name).ok_or_else(|| entry.error(problem))?].rotation;
        }
        named
    };

    let (here, there) = (poses.world(frame, hips), world_of(skeleton, &pose, hips));
    let heading = Quat::from_rotation_y(rotation::twist_angle(here.rotation * there.rotation.conjugate(), Vec3::Y));
    let placed = Transform::new(heading * there.rotation, here.translation.with_y(there.translation.y));
    let placed = poses.parent(frame, hips).inverse() * placed;
    Ok(set.into_iter().map(|joint| (joint, if joint == hips { placed } else { pose[joint] })).collect())
}
