//! A mannequin for rigs whose rest pose is no pose, which is turned in the T-pose and folded back.

use glam::Vec3;
use posewright_core::{Clip, Mesh, Skeleton, Transform, humanoid};

use super::mannequin;

/// Joints share a vertex only if folding takes it to one place, to within this many metres.
const SAME_FOLD: f32 = 0.005;

/// As [`mannequin`], but where the rest pose does not say which way the head and limbs face, the motion does.
pub fn mannequin_for(clip: &Clip) -> Vec<Mesh> {
    let skeleton = clip.skeleton();
    let Some(standing) = standing(clip) else { return mannequin(skeleton) };
    let folds = skeleton.rest_world().into_iter().zip(standing.rest_world());
    let folds: Vec<Transform> = folds.map(|(rest, standing)| rest * standing.inverse()).collect();
    let mut meshes = mannequin(&standing);
    meshes.iter_mut().for_each(|mesh| fold(mesh, &folds));
    meshes
}

fn standing(clip: &Clip) -> Option<Skeleton> {
    if humanoid::rests_in_a_pose(clip.skeleton()) {
        return None;
    }
    let mut joints = clip.skeleton().joints().to_vec();
    joints.iter_mut().zip(humanoid::t_pose(clip.skeleton())).for_each(|(joint, rest)| joint.rest = rest);
    Some(Skeleton::new(joints).ok()?.with_humanoid(clip.skeleton().humanoid()))
}

fn fold(mesh: &mut Mesh, folds: &[Transform]) {
    for vertex in 0..mesh.positions.len() {
        let (point, joints, weights) = (mesh.positions[vertex], &mut mesh.joints[vertex], &mut mesh.weights[vertex]);
        let strongest = joints[glam::Vec4::from(*weights).max_position()];
        let folded = |joint: u16| -> Vec3 { folds[usize::from(joint)].apply(point) };
        let strays = |slot: usize| weights[slot] > 0.0 && folded(joints[slot]).distance(folded(strongest)) > SAME_FOLD;
        if (0..4).any(strays) {
            (*joints, *weights) = ([strongest, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
        }
        mesh.positions[vertex] = folded(strongest);
        mesh.normals[vertex] = folds[usize::from(strongest)].rotation * mesh.normals[vertex];
    }
}
