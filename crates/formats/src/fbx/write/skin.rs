//! A character's meshes, with their materials, weights and blend shapes.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use posewright_core::{Mesh, Transform};

use super::records::{FbxScene, ROOT, Record, field, group, properties, property};
use super::{CENTIMETRES, SceneRig, add_model, matrix};
use crate::gltf::{GltfDocument, Surface, surfaces};

/// For each morph's name, its channel in each mesh that it moves.
pub type MorphChannels = BTreeMap<String, Vec<i64>>;

pub fn add(rig: &SceneRig, scene: &mut FbxScene) -> io::Result<MorphChannels> {
    let with_file = |mesh: &Mesh| {
        let file = mesh.material.texture.as_ref().map(crate::glb::encode_png).transpose().map_err(io::Error::other)?;
        Ok((mesh.clone(), file.map(Arc::from)))
    };
    let surfaces: Vec<Surface> = match GltfDocument::of(rig.character) {
        Some(source) => surfaces(source, true),
        None => rig.character.meshes().iter().map(with_file).collect::<io::Result<_>>()?,
    };
    let mut rest = rig.rest.clone();
    rig.character.skeleton().to_world(&rig.rest, &mut rest);
    let mut bound: Vec<(i64, Transform)> = rig.bones.iter().copied().zip(rest.iter().copied()).collect();
    let (mut shapes, mut textures) = (MorphChannels::new(), Vec::<(Arc<[u8]>, i64)>::new());
    for (index, (mesh, file)) in surfaces.iter().enumerate() {
        let name =
            format!("{}_{}", Some(&*mesh.material.name).filter(|name| !name.is_empty()).unwrap_or("Mesh"), index + 1);
        let (model, geometry) =
            (add_model(scene, &name, "Mesh", DVec3::ZERO, DVec3::ZERO), add_geometry(rig, mesh, &name, scene));
        scene.connect(model, ROOT);
        scene.connect(geometry, model);
        bound.push((model, Transform::IDENTITY));
        let material = add_material(mesh, &name, scene);
        scene.connect(material, model);
        if let Some(file) = file {
            let known = textures.iter().find(|known| known.0 == *file).map(|known| known.1);
            let texture = known.unwrap_or_else(|| add_texture(file, textures.len() + 1, scene));
            textures.extend(known.is_none().then(|| (file.clone(), texture)));
            scene.drive(texture, material, "DiffuseColor");
        }
        add_weights(rig, mesh, &rest, geometry, scene);
        add_shapes(rig, mesh, geometry, scene, &mut shapes);
    }

    let mut pose = vec![field("Type", "BindPose"), field("Version", 100), field("NbPoseNodes", bound.len() as i32)];
    for (id, place) in bound {
        pose.push(group("PoseNode", vec![field("Node", id), field("Matrix", matrix(place))]));
    }
    scene.add(["Pose", "Pose", "BindPose"], "BindPose", pose);
    Ok(shapes)
}

fn numbers(rig: &SceneRig, vectors: impl Iterator<Item = Vec3>, scale: f64) -> Vec<f64> {
    vectors.flat_map(|vector| ((rig.turn.rotation * vector).as_dvec3() * scale).to_array()).collect()
}

fn add_geometry(rig: &SceneRig, mesh: &Mesh, name: &str, scene: &mut FbxScene) -> i64 {
    let corners: Vec<i32> = mesh.triangles.as_flattened().iter().map(|&vertex| vertex as i32).collect();
    let element = |kind, name: &str, mapping: &str, reference: &str, data: Vec<Record>| {
        let heading = vec![
            field("Version", 101),
            field("Name", name),
            field("MappingInformationType", mapping),
            field("ReferenceInformationType", reference),
        ];
        field(kind, 0).with(heading).with(data)
    };
    let normals = numbers(rig, corners.iter().map(|&vertex| mesh.normals[vertex as usize]), 1.0);
    let uvs: Vec<f64> = (0..mesh.positions.len())
        .map(|at| mesh.uvs.get(at).copied().unwrap_or_default())
        .flat_map(|uv| [uv.x, 1.0 - uv.y].map(f64::from))
        .collect();
    let kinds = ["LayerElementNormal", "LayerElementUV", "LayerElementMaterial"];
    let layers = kinds.map(|kind| group("LayerElement", vec![field("Type", kind), field("TypedIndex", 0)]));
    // The last corner of each face is written as its complement.
    let faces: Vec<i32> =
        corners.iter().enumerate().map(|(at, &vertex)| if at % 3 == 2 { !vertex } else { vertex }).collect();
    let children = vec![
        field("GeometryVersion", 124),
        field("Vertices", numbers(rig, mesh.positions.iter().copied(), CENTIMETRES)),
        field("PolygonVertexIndex", faces),
        element(kinds[0], "", "ByPolygonVertex", "Direct", vec![field("Normals", normals)]),
        element(
            kinds[1],
            "UVMap",
            "ByPolygonVertex",
            "IndexToDirect",
            vec![field("UV", uvs), field("UVIndex", corners)],
        ),
        element(kinds[2], "", "AllSame", "IndexToDirect", vec![field("Materials", vec![0_i32])]),
        field("Layer", 0).with(vec![field("Version", 100)]).with(layers.into()),
    ];
    scene.add(["Geometry", "Geometry", "Mesh"], name, children)
}

fn add_material(mesh: &Mesh, name: &str, scene: &mut FbxScene) -> i64 {
    let [red, green, blue] = mesh.material.colour.map(f64::from);
    let properties = properties(vec![
        property(["DiffuseColor", "Color", "", "A"], red).and(green).and(blue),
        property(["DiffuseFactor", "Number", "", "A"], 1.0),
    ]);
    let children = vec![field("Version", 102), field("ShadingModel", "lambert"), field("MultiLayer", 0), properties];
    scene.add(["Material", "Material", ""], name, children)
}

fn add_texture(file: &[u8], number: usize, scene: &mut FbxScene) -> i64 {
    // Engines unpack these into one folder, so the name tells two characters' images apart.
    let digest = file.iter().fold(0_u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    let name = format!("texture_{number}_{digest:08x}.{}", if file.starts_with(b"\x89PNG") { "png" } else { "jpg" });
    let relative = || field("RelativeFilename", &*name);
    let mut video = vec![field("Type", "Clip"), field("UseMipMap", 0), field("Filename", &*name), relative()];
    video.push(field("Content", file.to_vec()));
    let video = scene.add(["Video", "Video", "Clip"], &name, video);
    let texture = vec![field("Type", "TextureVideoClip"), field("Version", 202), field("FileName", &*name), relative()];
    let texture = scene.add(["Texture", "Texture", ""], &name, texture);
    scene.connect(video, texture);
    texture
}

fn add_weights(rig: &SceneRig, mesh: &Mesh, rest: &[Transform], geometry: i64, scene: &mut FbxScene) {
    let mut clusters = vec![(Vec::<i32>::new(), Vec::<f64>::new()); rest.len()];
    for (vertex, (joints, weights)) in mesh.joints.iter().zip(&mesh.weights).enumerate() {
        for (&joint, &weight) in joints.iter().zip(weights).filter(|share| *share.1 > 0.0) {
            let Some((vertices, weights)) = clusters.get_mut(usize::from(joint)) else { continue };
            // A joint may be named twice, and a cluster names a vertex once.
            match weights.last_mut().filter(|_| vertices.last() == Some(&(vertex as i32))) {
                Some(sum) => *sum += f64::from(weight),
                None => (vertices.push(vertex as i32), weights.push(weight.into())).0,
            }
        }
    }
    let children = vec![field("Version", 101), field("Link_DeformAcuracy", 50.0)];
    let skin = scene.add(["Deformer", "Deformer", "Skin"], "Skin", children);
    scene.connect(skin, geometry);
    for (joint, (vertices, weights)) in clusters.into_iter().enumerate().filter(|cluster| !cluster.1.0.is_empty()) {
        let children = vec![
            field("Version", 100),
            field("UserData", "").and(""),
            field("Indexes", vertices),
            field("Weights", weights),
            field("Transform", matrix(rest[joint].inverse())),
            field("TransformLink", matrix(rest[joint])),
        ];
        let cluster =
            scene.add(["Deformer", "SubDeformer", "Cluster"], &rig.character.skeleton().joints()[joint].name, children);
        scene.connect(cluster, skin);
        scene.connect(rig.bones[joint], cluster);
    }
}

fn add_shapes(rig: &SceneRig, mesh: &Mesh, geometry: i64, scene: &mut FbxScene, shapes: &mut MorphChannels) {
    if mesh.morphs.is_empty() {
        return;
    }
    let deformer = scene.add(["Deformer", "Deformer", "BlendShape"], "Morphs", vec![field("Version", 100)]);
    scene.connect(deformer, geometry);
    for morph in &mesh.morphs {
        let shape = vec![
            field("Version", 100),
            field("Indexes", morph.offsets.iter().map(|offset| offset.0 as i32).collect::<Vec<_>>()),
            field("Vertices", numbers(rig, morph.offsets.iter().map(|offset| offset.1), CENTIMETRES)),
            field("Normals", vec![0.0_f64; 3 * morph.offsets.len()]),
        ];
        let shape = scene.add(["Geometry", "Geometry", "Shape"], &morph.name, shape);
        let weight = properties(vec![property(["DeformPercent", "Number", "", "A"], 0.0)]);
        let channel =
            vec![field("Version", 100), field("DeformPercent", 0.0), field("FullWeights", vec![100.0_f64]), weight];
        let channel = scene.add(["Deformer", "SubDeformer", "BlendShapeChannel"], &morph.name, channel);
        scene.connect(channel, deformer);
        scene.connect(shape, channel);
        shapes.entry(morph.name.clone()).or_default().push(channel);
    }
}
