//! Brings a character's own motion back from another format.

use posewright_core::{Clip, Skeleton, Transform, stats};

/// The share of a skeleton's bones that must be found again, alike at rest.
const LEAST_SHARE: f32 = 0.8;
/// Two bones are alike if they differ by less than this share of their length.
const TOLERANCE: f32 = 0.02;

/// `clip` on `skeleton`, if its own is the same figure at rest but for unit, joint axes and bone ends, as after a
/// trip through BVH.
pub fn fit_clip(clip: &Clip, skeleton: &Skeleton) -> Option<Clip> {
    let (joints, others) = (skeleton.joints(), clip.skeleton().joints());
    if joints == others {
        return Some(clip.clone());
    }
    let plain = |name: &str| name.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    let names: Vec<String> = others.iter().map(|joint| plain(&joint.name)).collect();
    let source_of = |name: &String| {
        let (exact, name) = (others.iter().position(|other| other.name == *name), plain(name));
        exact.or_else(|| names.iter().position(|other| *other == name))
    };
    let sources: Vec<Option<usize>> = joints.iter().map(|joint| source_of(&joint.name)).collect();
    let (rest, other_rest) = (skeleton.rest_world(), clip.skeleton().rest_world());
    let bones = (0..joints.len()).filter(|&joint| !joints[joint].is_end).filter_map(|joint| {
        let parent = joints[joint].parent?;
        let own = rest[joint].translation - rest[parent].translation;
        let other = sources[joint].zip(sources[parent]);
        let other = other.map(|(joint, parent)| other_rest[joint].translation - other_rest[parent].translation);
        (own.length() > 1e-6).then_some((own, other))
    });
    let bones: Vec<_> = bones.collect();
    let ratios = bones.iter().filter_map(|&(own, other)| Some(own.length() / other?.length()));
    let unit = stats::median_of(ratios.filter(|ratio| ratio.is_finite()))?;
    let alike = bones
        .iter()
        .filter(|(own, other)| other.is_some_and(|other| own.distance(other * unit) <= TOLERANCE * own.length()));
    if (alike.count() as f32) < LEAST_SHARE * bones.len() as f32 {
        return None;
    }

    let (mut poses, mut world) = (Vec::with_capacity(clip.frame_count() * joints.len()), rest.clone());
    for frame in 0..clip.frame_count() {
        let seen = clip.world_pose(frame);
        for (index, joint) in joints.iter().enumerate() {
            let parent = joint.parent.map_or(Transform::IDENTITY, |parent| world[parent]);
            world[index] = sources[index].map_or(parent * joint.rest, |source| {
                let turn = seen[source].rotation * other_rest[source].rotation.inverse();
                Transform::new((turn * rest[index].rotation).normalize(), seen[source].translation * unit)
            });
            let local = parent.inverse() * world[index];
            // Rounding must not give every joint position curves.
            let is_still = local.translation.distance(joint.rest.translation) <= 1e-3 * joint.rest.translation.length();
            let translation = if is_still { joint.rest.translation } else { local.translation };
            poses.push(Transform::new(local.rotation.normalize(), translation));
        }
    }
    clip.on_skeleton(skeleton.clone(), poses).ok()
}
