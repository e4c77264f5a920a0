//! A new document, of a skeleton, its meshes and a clip.

use std::io;

use glam::Mat4;
use posewright_core::{Landmark, Mesh, Skeleton, Transform};
use serde_json::json;

use super::animation::{self, Driven};
use super::document::GltfBuilder;
use super::mesh;
use super::options::GltfOptions;
use crate::{Named, joints};

/// `meshes` are bound to the rest pose of `skeleton`, whose joints the clip has. A joint's index is its node's.
pub(crate) fn document(
    skeleton: &Skeleton,
    meshes: &[Mesh],
    clips: &[Named],
    options: &GltfOptions,
) -> io::Result<GltfBuilder> {
    let mut document = GltfBuilder::new();
    let all = skeleton.joints();
    let mut names: Vec<String> = all.iter().map(|joint| joint.name.clone()).collect();
    names.extend(["Armature".into(), "Body".into()]);
    joints::make_unique(&mut names, &|node| all.get(node).is_none_or(|joint| joint.is_end));
    let (armature_name, body_name) = (&names[all.len()], &names[all.len() + 1]);

    let nodes: Vec<usize> = (0..all.len()).collect();
    for ((joint, children), name) in all.iter().zip(joints::children(skeleton)).zip(&names) {
        let (translation, rotation) = (joint.rest.translation.to_array(), joint.rest.rotation.normalize().to_array());
        let mut node = json!({ "name": name, "translation": translation, "rotation": rotation });
        if !children.is_empty() {
            node["children"] = json!(children);
        }
        document.add("nodes", node);
    }
    // A skin's joints must have one root in common.
    let root = match &joints::roots(skeleton)[..] {
        &[root] => root,
        roots => document.add("nodes", json!({ "name": armature_name, "children": roots })),
    };
    let matrices = document.add_floats(16, &inverse_bind_matrices(skeleton).collect::<Vec<_>>(), None);
    let skin = json!({ "name": armature_name, "joints": nodes, "skeleton": root, "inverseBindMatrices": matrices });
    let skin = document.add("skins", skin);

    let mut scene = vec![root];
    if let Some(mesh) = mesh::add(&mut document, meshes, all.len(), body_name)? {
        scene.push(document.add("nodes", json!({ "name": body_name, "mesh": mesh, "skin": skin })));
    }
    document.json["scene"] = json!(document.add("scenes", json!({ "name": options.name, "nodes": scene })));

    let driven = all.iter().enumerate().map(|(node, joint)| Driven {
        node,
        rest: joint.rest.into(),
        holds_rotation: !joint.is_end || joint.parent.is_none(),
        holds_translation: skeleton.humanoid().get(Landmark::Hips) == Some(node),
        holds_scale: false,
    });
    animation::add_all(&mut document, clips, driven.collect(), None, options.tolerance);
    Ok(document)
}

fn inverse_bind_matrices(skeleton: &Skeleton) -> impl Iterator<Item = f32> {
    skeleton.rest_world().into_iter().flat_map(|world| {
        let inverse = Transform::new(world.rotation.normalize(), world.translation).inverse();
        Mat4::from_rotation_translation(inverse.rotation, inverse.translation).to_cols_array()
    })
}
