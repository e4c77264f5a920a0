//! The two stages of dynamic scaling, on any skeleton: lengths, and then time.

use glam::{Quat, Vec3, Vec4};
use posewright_core::{Clip, ModelError, Skeleton, Transform, limits};

/// A last frame that is late by this share of a frame is kept. Factors are not exact.
const LATE: f64 = 1e-3;

/// `skeleton` with these `offsets` from each joint's parent at rest.
pub(super) fn with_offsets(skeleton: &Skeleton, offsets: impl Iterator<Item = Vec3>) -> Result<Skeleton, ModelError> {
    let (mut joints, mut t_pose) = (skeleton.joints().to_vec(), skeleton.known_t_pose().unwrap_or_default().to_vec());
    for (index, (joint, offset)) in joints.iter_mut().zip(offsets).enumerate() {
        if let Some(local) = t_pose.get_mut(index) {
            local.translation += offset - joint.rest.translation;
        }
        joint.rest.translation = offset;
    }
    Ok(Skeleton::new(joints)?.with_humanoid(skeleton.humanoid()).with_t_pose(t_pose))
}

pub(super) fn skeleton(skeleton: &Skeleton, factor: f32) -> Result<Skeleton, ModelError> {
    let scaled = with_offsets(skeleton, skeleton.joints().iter().map(|joint| joint.rest.translation * factor))?;
    let t_pose = skeleton.known_t_pose().unwrap_or_default().iter();
    Ok(scaled.with_t_pose(t_pose.map(|local| Transform::new(local.rotation, local.translation * factor)).collect()))
}

/// Every length times `factor`, about the origin. The character no longer fits, and is left behind.
pub(super) fn lengths(clip: &Clip, factor: f32) -> Result<Clip, ModelError> {
    let poses = clip.poses().flatten().map(|local| Transform::new(local.rotation, local.translation * factor));
    clip.on_skeleton(skeleton(clip.skeleton(), factor)?, poses.collect())?.with_character(None)
}

/// The motion lasting `factor` times as long, at the same frame rate.
pub(crate) fn time(clip: &Clip, factor: f64) -> Result<Clip, ModelError> {
    let (last, joints) = (clip.frame_count() - 1, clip.skeleton().joint_count());
    let frames = (last as f64 * factor + LATE) as usize + 1;
    if frames > limits::frames_of(joints) {
        return Err(ModelError::TooLong { seconds: clip.duration() * factor, frames: frames as u64 });
    }
    let mut poses = Vec::with_capacity(frames * joints);
    for frame in 0..frames {
        let at = (frame as f64 / factor).min(last as f64);
        let (before, share) = (at as usize, at.fract() as f32);
        let around = [before.saturating_sub(1), before, before + 1, before + 2].map(|frame| clip.pose(frame.min(last)));
        let weights = weights(share, before == 0, before + 2 > last);
        poses.extend((0..joints).map(|joint| between(around.map(|pose| pose[joint]), weights)));
    }
    clip.retimed(clip.frame_time(), poses, |frame| frame as f64 / factor * clip.frame_time())
}

/// Catmull and Rom's, which follow a parabola exactly. Straight lines would put a giant's falls in steps.
fn weights(t: f32, at_start: bool, at_end: bool) -> [f32; 4] {
    let u = 1.0 - t;
    let (lead, trail) = (-0.5 * t * u * u, -0.5 * t * t * u);
    let mut weights = [lead, u - 2.0 * lead + trail, t + lead - 2.0 * trail, trail];
    // A frame beyond either end continues the nearest step.
    if at_start {
        weights = [0.0, weights[1] + 2.0 * lead, weights[2] - lead, weights[3]];
    }
    if at_end {
        weights = [weights[0], weights[1] - trail, weights[2] + 2.0 * trail, 0.0];
    }
    weights
}

fn between(keys: [Transform; 4], weights: [f32; 4]) -> Transform {
    let near = keys[1];
    if weights[1] == 1.0 || keys.iter().all(|key| *key == near) {
        return near;
    }
    let (mut shift, mut turn) = (Vec3::ZERO, Vec4::ZERO);
    for (key, weight) in keys.into_iter().zip(weights) {
        shift += (key.translation - near.translation) * weight;
        turn += Vec4::from(key.rotation) * weight * key.rotation.dot(near.rotation).signum();
    }
    Transform::new(turn.try_normalize().map_or(near.rotation, Quat::from_vec4), near.translation + shift)
}
