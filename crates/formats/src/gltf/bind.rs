//! The pose in which a skin was bound, for a character whose nodes were saved in mid-action.

use glam::{Mat4, Quat};
use posewright_core::{Landmark, Skeleton, Transform, humanoid, rotation};

use super::accessor::Accessors;
use super::container::{list, whole};
use super::source::GltfDocument;

/// A joint that is turned further than this from its bind pose, in radians, was posed.
const POSED: f32 = 0.05;

/// `skeleton`, with the T-pose of its bind pose if its nodes hold another. A VRM's nodes are its T-pose by definition.
///
/// `node_matrices` are in the world.
pub(super) fn with_bind_pose(skeleton: Skeleton, source: &GltfDocument, node_matrices: &[Mat4]) -> Skeleton {
    let Some(turns) = turns_since_binding(&skeleton, source, node_matrices).filter(|_| source.vrm.is_none()) else {
        return skeleton;
    };
    let (rest, mut local) = (skeleton.rest_world(), skeleton.rest_local());
    let (mut world, loose) = (rest.clone(), humanoid::loose_joints(&skeleton));
    let parent_of = |world: &[Transform], joint: usize| {
        skeleton.joints()[joint].parent.map_or(Transform::IDENTITY, |parent| world[parent])
    };
    // Only rotations are taken: the nodes may have been resized since.
    for (joint, turn) in turns.into_iter().enumerate() {
        let parent = parent_of(&world, joint);
        if let Some(turn) = turn {
            local[joint].rotation = (parent.rotation.conjugate() * turn.conjugate() * rest[joint].rotation).normalize();
        }
        world[joint] = parent * local[joint];
    }
    for (joint, carrier) in loose {
        let place = (world[carrier] * rest[carrier].inverse()).apply(rest[joint].translation);
        local[joint].translation = parent_of(&world, joint).inverse().apply(place);
        skeleton.to_world(&local, &mut world);
    }
    let t_pose = humanoid::t_pose_from(&skeleton, local);
    skeleton.with_t_pose(t_pose)
}

/// How far each joint of the body's skin has turned in the world. None unless the trunk, the head or a leg was posed.
fn turns_since_binding(
    skeleton: &Skeleton,
    source: &GltfDocument,
    node_matrices: &[Mat4],
) -> Option<Vec<Option<Quat>>> {
    use Landmark::*;
    let hips = skeleton.humanoid().get(Hips)?;
    let has_hips = |joints: &[serde_json::Value]| joints.iter().any(|node| whole(node) == Some(source.nodes[hips]));
    let skins = list(&source.json["skins"]).iter().filter(|skin| has_hips(list(&skin["joints"])));
    let skin = skins.max_by_key(|skin| list(&skin["joints"]).len())?;
    let accessors = Accessors::new(&source.json, &source.buffers);
    let inverse_binds = accessors.floats::<16>(skin.get("inverseBindMatrices")?).ok()?;

    let joint_of = source.joints_by_node();
    let mut turns = vec![None; skeleton.joint_count()];
    for (node, inverse_bind) in list(&skin["joints"]).iter().zip(inverse_binds) {
        let node = whole(node)?;
        let moved = *node_matrices.get(node)? * Mat4::from_cols_array(&inverse_bind);
        let turn = Some(moved.determinant()).filter(|volume| volume.is_normal()).map(|volume| {
            // A mirrored rig is mirrored in every joint, and negating all three axes undoes that alike in each.
            (moved * volume.signum()).to_scale_rotation_translation().1.normalize()
        });
        turns[joint_of[node]?] = turn;
    }
    let (whole_body, turn_of) = (turns[hips]?, |part: Landmark| turns[skeleton.humanoid().get(part)?]);
    // Arms are left out: they are often bound in an A and saved in a T, and either stands well.
    let parts = [Spine, Chest, UpperChest, Neck, Head, LeftShoulder, LeftUpperLeg, LeftLowerLeg, LeftFoot];
    let mut posed = parts.into_iter().flat_map(|part| [part, part.mirrored()]).filter_map(turn_of);
    posed.any(|turn| rotation::distance(turn, whole_body) > POSED).then_some(turns)
}
