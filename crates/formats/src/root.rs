//! A bone under the body, for a game engine to move it by.

use glam::Mat4;
use posewright_core::{Character, HumanoidMap, Joint, Landmark, Mesh, Skeleton, Transform};
use serde_json::{Value, json};

use crate::gltf::{GltfDocument, Trs, inverse_binds, list, push, whole};

const NAME: &str = "Root";

/// `character` with a root bone, and that bone's joint. One is added unless a joint that bears the body is called so.
pub fn with_root_bone(character: &Character) -> Option<(Character, usize)> {
    let old = character.skeleton();
    let hips = old.humanoid().get(Landmark::Hips).unwrap_or(0);
    let bearers = || std::iter::once(hips).chain(old.ancestors(hips));
    let top = bearers().find(|&top| old.humanoid().iter().all(|(_, joint)| old.carries(top, joint)))?;
    let is_root = |&joint: &usize| {
        joint != hips && old.joints()[joint].name.to_lowercase().trim_end_matches(['_', 'x', '.']).ends_with("root")
    };
    if let Some(root) = std::iter::once(top).chain(old.ancestors(top)).find(is_root) {
        return Some((character.clone(), root));
    }

    // The new joint takes the place of `top` in every list, and changes no transform.
    let after = |joint: usize| joint + usize::from(joint >= top);
    let mut joints: Vec<Joint> = old.joints().to_vec();
    joints.iter_mut().for_each(|joint| joint.parent = joint.parent.map(after));
    let name = (0..).map(|more| NAME.to_owned() + &"Motion".repeat(more)).find(|name| old.find(name).is_none())?;
    let above = joints[top].parent.replace(top);
    joints.insert(top, Joint::new(name.clone(), above, Transform::IDENTITY));
    let map: HumanoidMap = old.humanoid().iter().map(|(landmark, joint)| (landmark, after(joint))).collect();
    let mut skeleton = Skeleton::new(joints).ok()?.with_humanoid(&map);
    if let Some(known) = old.known_t_pose() {
        skeleton = skeleton.with_t_pose([&known[..top], &[Transform::IDENTITY], &known[top..]].concat());
    }
    let rooted = match GltfDocument::of(character) {
        Some(source) => {
            let mut source = with_node(source, top, &name)?;
            source.parents = skeleton.joints().iter().map(|joint| joint.parent).collect();
            Character::from_document(skeleton, source)
        }
        None => {
            let joints =
                |mesh: &Mesh| mesh.joints.iter().map(|four| four.map(|joint| after(joint.into()) as u16)).collect();
            Character::new(
                skeleton,
                character.meshes().iter().map(|mesh| Mesh { joints: joints(mesh), ..mesh.clone() }).collect(),
            )
        }
    };
    Some((rooted.resized_from(character), top))
}

/// With a new node above that of the joint `top`, in every skin that has that one.
fn with_node(old: &GltfDocument, top: usize, name: &str) -> Option<GltfDocument> {
    let (mut source, below, node) = (old.clone(), old.nodes[top], list(&old.json["nodes"]).len());

    for (owners, key) in [("nodes", "children"), ("scenes", "nodes")] {
        let owners = source.json.get_mut(owners).and_then(Value::as_array_mut).into_iter().flatten();
        let members = owners.filter_map(|owner| owner.get_mut(key)?.as_array_mut()).flatten();
        members.filter(|member| whole(member) == Some(below)).for_each(|member| *member = node.into());
    }
    push(&mut source.json, "nodes", json!({ "name": name, "children": [below] }));
    for (index, skin) in list(&old.json["skins"]).iter().enumerate() {
        let Some(place) = list(&skin["joints"]).iter().position(|joint| whole(joint) == Some(below)) else { continue };
        let mut binds = inverse_binds(old, skin)?;
        binds.push(old.rest[top].matrix() * *binds.get(place)?);
        let bytes: Vec<u8> = binds.iter().flat_map(Mat4::to_cols_array).flat_map(f32::to_le_bytes).collect();
        let buffer = push(&mut source.json, "buffers", json!({ "byteLength": bytes.len() }));
        let view = push(&mut source.json, "bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
        let accessor = json!({ "bufferView": view, "componentType": 5126, "count": binds.len(), "type": "MAT4" });
        let accessor = push(&mut source.json, "accessors", accessor);
        source.buffers.push(bytes);
        let skin = &mut source.json["skins"][index];
        push(skin, "joints", node.into());
        skin["inverseBindMatrices"] = accessor.into();
        if skin.get("skeleton").and_then(whole) == Some(below) {
            skin["skeleton"] = node.into();
        }
    }
    source.nodes.insert(top, node);
    source.rest.insert(top, Trs::IDENTITY);
    Some(source)
}
