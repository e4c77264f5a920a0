//! Binary glTF 2.0, out.

mod animation;
mod document;
mod mesh;

use std::io::{self, Write};

use glam::Mat4;
use posewright_core::{Clip, Mesh, Skeleton, Transform};
use serde_json::json;

use crate::joints;
use document::{Document, Shape};

/// Writes `clip` as one skin and one animation called `name`, in metres with Y up. `meshes` may be empty.
///
/// A mesh that does not fit the skeleton gives [`io::ErrorKind::InvalidInput`], and nothing is written.
pub fn write(clip: &Clip, meshes: &[Mesh], name: &str, out: &mut dyn Write) -> io::Result<()> {
    let (skeleton, mut document) = (clip.skeleton(), Document::new());
    let all = skeleton.joints();
    let mut names: Vec<String> = all.iter().map(|joint| joint.name.clone()).collect();
    names.extend(["Armature".into(), "Body".into()]);
    joints::make_unique(&mut names, |node| all.get(node).is_none_or(|joint| joint.is_end));
    let (armature_name, body_name) = (&names[all.len()], &names[all.len() + 1]);

    // The joints come first, so that a joint's index is its node's.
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
    let matrices = document.add_floats(Shape::Mat4, inverse_bind_matrices(skeleton), None);
    let skin = json!({ "name": armature_name, "joints": nodes, "skeleton": root, "inverseBindMatrices": matrices });
    let skin = document.add("skins", skin);

    let mut scene = vec![root];
    if let Some(mesh) = mesh::add(&mut document, meshes, all.len(), body_name)? {
        scene.push(document.add("nodes", json!({ "name": body_name, "mesh": mesh, "skin": skin })));
    }
    document.json["scene"] = json!(document.add("scenes", json!({ "name": name, "nodes": scene })));
    animation::add(&mut document, clip, &nodes, name);
    document.write(out)
}

fn inverse_bind_matrices(skeleton: &Skeleton) -> impl Iterator<Item = f32> {
    skeleton.rest_world().into_iter().flat_map(|world| {
        let inverse = Transform::new(world.rotation.normalize(), world.translation).inverse();
        Mat4::from_rotation_translation(inverse.rotation, inverse.translation).to_cols_array()
    })
}

fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause.into())
}
