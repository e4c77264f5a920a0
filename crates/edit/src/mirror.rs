//! The mirror image of a motion, on the same skeleton.

use glam::{Quat, Vec3};
use posewright_core::{Clip, ModelError, Skeleton, Transform, humanoid};

/// Joints are partners only if, in the mirror, they lie within this share of the skeleton's size of each other.
const PAIRING_TOLERANCE: f32 = 0.1;
/// A joint that strays less than this from its rest offset, in metres, only turns.
const STILL: f32 = 1e-6;

/// A pose in which the two sides of a skeleton are alike, and the joints that face each other in it.
struct Symmetry {
    /// In the world, turned so that the body's left is +X.
    reference: Vec<Transform>,
    /// The turn about Y from +Z to where the skeleton faces at rest.
    heading: Quat,
    partners: Vec<usize>,
}

/// Exchanges left and right: the left side does what the right did, and a turn to the left goes to the right.
///
/// The mirror stands through the origin, between the sides of the rest pose. Any skeleton will do. Joints that are no
/// part of a humanoid are paired by where they lie.
pub fn mirror(clip: &Clip) -> Result<Clip, ModelError> {
    let (skeleton, symmetry) = (clip.skeleton(), Symmetry::of(clip));
    let joints = skeleton.joints();
    let normal = symmetry.heading * Vec3::X;
    let reflect = |vector: Vec3| vector - 2.0 * vector.dot(normal) * normal;
    let moves: Vec<bool> = (0..joints.len())
        .map(|joint| clip.poses().any(|pose| pose[joint].translation.distance(joints[joint].rest.translation) > STILL))
        .collect();

    let (mut world, mut image) = (skeleton.rest_local(), skeleton.rest_local());
    let mut poses = Vec::with_capacity(clip.frame_count() * joints.len());
    for pose in clip.poses() {
        skeleton.to_world(pose, &mut world);
        for (index, (joint, &partner)) in joints.iter().zip(&symmetry.partners).enumerate() {
            let above = joint.parent.map_or(Transform::IDENTITY, |parent| image[parent]);
            let turn = world[partner].rotation * symmetry.reference[partner].rotation.conjugate();
            let turn = symmetry.heading * symmetry.heading * Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w);
            let rotation = above.rotation.conjugate() * turn * symmetry.reference[index].rotation;
            let translation = match moves[partner] {
                true => above.inverse().apply(reflect(world[partner].translation)),
                false => joint.rest.translation,
            };
            let local = Transform::new(rotation.normalize(), translation);
            image[index] = above * local;
            poses.push(local);
        }
    }
    clip.mirrored(poses, &symmetry.partners)
}

impl Symmetry {
    fn of(clip: &Clip) -> Self {
        let skeleton = clip.skeleton();
        if skeleton.is_humanoid() {
            let reference = skeleton.world_pose(&humanoid::t_pose(skeleton));
            let partners = pair(skeleton, &reference).0;
            return Self { reference, heading: humanoid::rest_heading(skeleton), partners };
        }
        let [along_z, along_x] = [0.0, std::f32::consts::FRAC_PI_2].map(Quat::from_rotation_y).map(|heading| {
            let undo = Transform::new(heading.conjugate(), Vec3::ZERO);
            let reference: Vec<Transform> = skeleton.rest_world().into_iter().map(|joint| undo * joint).collect();
            let (partners, misfit) = pair(skeleton, &reference);
            (Self { reference, heading, partners }, misfit)
        });
        if along_x.1 < along_z.1 { along_x.0 } else { along_z.0 }
    }
}

/// Each joint's partner across the body's middle, which is itself if it has none, and the summed distance between them
/// in the mirror.
fn pair(skeleton: &Skeleton, reference: &[Transform]) -> (Vec<usize>, f32) {
    let joints = skeleton.joints();
    // A branch is known by its number of joints and their centre, since its first joint may lie on the middle line.
    let mut branches: Vec<(f32, Vec3)> = reference.iter().map(|joint| (1.0, joint.translation)).collect();
    let mut children = vec![Vec::new(); joints.len() + 1];
    for (index, joint) in joints.iter().enumerate().rev() {
        children[joint.parent.unwrap_or(joints.len())].push(index);
        if let Some(parent) = joint.parent {
            branches[parent] = (branches[parent].0 + branches[index].0, branches[parent].1 + branches[index].1);
        }
    }
    let middle = reference.iter().map(|joint| joint.translation).sum::<Vec3>() / joints.len() as f32;
    let size = reference.iter().map(|joint| joint.translation.distance(middle)).fold(0.0, f32::max) * 2.0;
    let centre = |joint: usize| branches[joint].1 / branches[joint].0 - middle;
    let gap = |a: usize, b: usize| centre(a).distance(centre(b) * Vec3::new(-1.0, 1.0, 1.0));

    let mut partners: Vec<Option<usize>> = vec![None; joints.len()];
    let map = skeleton.humanoid();
    if map.missing().is_empty() {
        map.iter().for_each(|(landmark, joint)| partners[joint] = map.get(landmark.mirrored()));
    }
    for index in 0..joints.len() {
        if partners[index].is_some() {
            continue;
        }
        let opposite = joints[index].parent.and_then(|parent| partners[parent]).unwrap_or(joints.len());
        let free = children[opposite].iter().copied().filter(|&other| partners[other].is_none());
        let alike = free.filter(|&other| gap(index, other) <= PAIRING_TOLERANCE * size);
        let cost = |&other: &usize| gap(index, other) + size * (branches[index].0 - branches[other].0).abs();
        let partner = alike.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(index);
        (partners[index], partners[partner]) = (Some(partner), Some(index));
    }
    let partners: Vec<usize> = partners.into_iter().flatten().collect();
    let misfit = partners.iter().enumerate().map(|(joint, &partner)| gap(joint, partner)).sum();
    (partners, misfit)
}
