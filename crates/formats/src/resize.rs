//! A character at another size.

use glam::Vec3;
use posewright_core::{Mesh, Skeleton};
use serde_json::{Value, json};

use crate::Character;
use crate::gltf::GltfDocument;

/// `character` on `skeleton`, which is its own with other offsets. The skin about each joint grows by its factor.
///
/// A glTF's nodes are scaled, so all else in its file stays. It is `None` if the joints are not the character's.
pub fn resize(character: &Character, skeleton: &Skeleton, factors: &[f32]) -> Option<Character> {
    let old = character.skeleton();
    if !old.has_same_joints(skeleton) || factors.len() != old.joint_count() {
        return None;
    }
    if factors.iter().all(|&factor| factor == 1.0) && old.rest_local() == skeleton.rest_local() {
        return Some(character.clone());
    }
    let resized = match GltfDocument::of(character) {
        Some(source) => Character::from_document(skeleton.clone(), nodes(source, skeleton, factors)),
        None => Character::new(skeleton.clone(), skin(character, skeleton, factors)),
    };
    Some(resized.resized_from(character))
}

fn nodes(source: &GltfDocument, skeleton: &Skeleton, factors: &[f32]) -> GltfDocument {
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
    let joints = source.joints_by_node();
    let factor_of = |node: &Value| Some(f64::from(factors[(*joints.get(usize::try_from(node.as_u64()?).ok()?)?)?]));
    if let Some(extensions) = source.json.get_mut("extensions") {
        springs(extensions, factor_of);
    }
    source
}

/// Makes a VRM's hair and cloth swing as they would at the new size, given each node's factor.
///
/// Radii are in metres, and do not follow their node's scale. Stiffness and gravity are accelerations, which stay.
fn springs(extensions: &mut Value, factor_of: impl Fn(&Value) -> Option<f64>) {
    let change = |owner: &mut Value, path: &str, law: &dyn Fn(f64) -> f64| {
        if let Some((number, slot)) = owner.pointer_mut(path).and_then(|slot| Some((slot.as_f64()?, slot))) {
            *slot = json!(law(number));
        }
    };
    let spring = |spring: &mut Value, node: &str| {
        let factor = spring.pointer(node).and_then(&factor_of).unwrap_or(1.0);
        change(spring, "/hitRadius", &|radius| radius * factor);
        // Drag is the share of its speed that a bone loses in one frame, and time goes by the root of the size.
        change(spring, "/dragForce", &|drag| 1.0 - (1.0 - drag.clamp(0.0, 1.0)).powf(factor.sqrt().recip()));
    };
    items(extensions, "/VRM/secondaryAnimation/boneGroups").for_each(|group| spring(group, "/bones/0"));
    for group in items(extensions, "/VRM/secondaryAnimation/colliderGroups") {
        let factor = factor_of(&group["node"]).unwrap_or(1.0);
        items(group, "/colliders").for_each(|collider| change(collider, "/radius", &|radius| radius * factor));
    }
    for chain in items(extensions, "/VRMC_springBone/springs") {
        items(chain, "/joints").for_each(|joint| spring(joint, "/node"));
    }
    for collider in items(extensions, "/VRMC_springBone/colliders") {
        let factor = factor_of(&collider["node"]).unwrap_or(1.0);
        for path in ["/shape/sphere/radius", "/shape/capsule/radius"] {
            change(collider, path, &|radius| radius * factor);
        }
    }
}

fn items<'a>(owner: &'a mut Value, path: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    owner.pointer_mut(path).and_then(Value::as_array_mut).into_iter().flatten()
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
        for (vertex, offset) in mesh.morphs.iter_mut().flat_map(|morph| &mut morph.offsets) {
            let strongest = mesh.joints.get(*vertex as usize).map_or(0, |joints| usize::from(joints[0]));
            *offset *= factors.get(strongest).copied().unwrap_or(1.0);
        }
    }
    meshes
}

/// For each joint, the metres to one unit of its translation in the character's own file, where scales above it count.
pub fn node_scales(character: &Character) -> Vec<f32> {
    let Some(source) = GltfDocument::of(character) else { return vec![1.0; character.skeleton().joint_count()] };
    let mut scales: Vec<f32> = Vec::new();
    for parent in &source.parents {
        scales.push(parent.map_or(source.unit, |at| scales[at] * source.rest[at].scale.element_product().abs().cbrt()));
    }
    scales
}
