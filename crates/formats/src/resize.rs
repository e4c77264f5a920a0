//! A character at another size.

use glam::Vec3;
use posewright_core::{Mesh, Skeleton};
use serde_json::json;

use crate::Character;
use crate::gltf::Source;

/// `character` on `skeleton`, which is its own with other offsets. The skin about each joint grows by its factor.
///
/// A glTF's nodes are scaled, so all else in its file stays. It is `None` if the joints are not the character's.
pub fn resize(character: &Character, skeleton: &Skeleton, factors: &[f32]) -> Option<Character> {
    let old = character.skeleton();
    if !crate::glb::have_same_joints(old, skeleton) || factors.len() != old.joint_count() {
        return None;
    }
    if factors.iter().all(|&factor| factor == 1.0) && old.rest_local() == skeleton.rest_local() {
        return Some(character.clone());
    }
    let names = character.clip_names().to_vec();
    let resized = match character.source() {
        Some(source) => Character::from_source(skeleton.clone(), nodes(source, skeleton, factors), names),
        None => Character::from_parts(skeleton.clone(), skin(character, skeleton, factors), names),
    };
    Some(resized.with_morph_names(character.morph_names().to_vec()).with_file_space(character.file_space()))
}

fn nodes(source: &Source, skeleton: &Skeleton, factors: &[f32]) -> Source {
    let mut source = source.clone();
    for (joint, rest) in source.rest.iter_mut().enumerate() {
        rest.scale *= factors[joint] / source.parents[joint].map_or(1.0, |parent| factors[parent]);
    }
    for (joint, local) in source.node_pose(&skeleton.rest_local()).into_iter().enumerate() {
        let rest = &mut source.rest[joint];
        rest.translation = local.translation;
        if let Some(node) = source.json["nodes"][source.nodes[joint]].as_object_mut() {
            node.remove("matrix");
            node.insert("translation".into(), json!(rest.translation.to_array()));
            node.insert("rotation".into(), json!(rest.rotation.to_array()));
            node.insert("scale".into(), json!(rest.scale.to_array()));
        }
    }
    source
}

fn skin(character: &Character, skeleton: &Skeleton, factors: &[f32]) -> Vec<Mesh> {
    let (old, new) = (character.skeleton().rest_world(), skeleton.rest_world());
    let mut meshes = character.meshes().to_vec();
    for mesh in &mut meshes {
        for (position, (joints, weights)) in mesh.positions.iter_mut().zip(mesh.joints.iter().zip(&mesh.weights)) {
            let pull = |(&joint, &weight): (&u16, &f32)| {
                let joint = usize::from(joint);
                Some((new.get(joint)?.translation + (*position - old[joint].translation) * factors[joint]) * weight)
            };
            *position = joints.iter().zip(weights).map(pull).sum::<Option<Vec3>>().unwrap_or(*position);
        }
    }
    meshes
}
