//! Skinned meshes and their materials.

use std::io;

use glam::Vec3;
use posewright_core::{Material, Mesh, Texture};
use serde_json::{Value, json};

use super::document::{BufferTarget, GltfBuilder};
use super::invalid;
use crate::gltf::Component;

/// A matt surface with a slight sheen, from 0 for a mirror to 1.
const ROUGHNESS: f64 = 0.7;
/// OpenGL's numbers for smooth filtering. A glTF sampler repeats its image by default.
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;

/// Adds one glTF mesh with a primitive for each of `meshes`, unless none has a triangle.
pub(super) fn add(document: &mut GltfBuilder, meshes: &[Mesh], joints: usize, name: &str) -> io::Result<Option<usize>> {
    let morphs = posewright_core::morph_names(meshes);
    let (mut primitives, mut materials) = (Vec::new(), Vec::<(&Material, usize)>::new());
    for (index, mesh) in meshes.iter().enumerate().filter(|(_, mesh)| !mesh.triangles.is_empty()) {
        if let Some(flaw) = flaw(mesh, joints) {
            return Err(invalid(format!("mesh {index} has {flaw}")));
        }
        let material = match materials.iter().find(|(known, _)| **known == mesh.material) {
            Some(&(_, material)) => material,
            None => add_material(document, &mesh.material).inspect(|&added| materials.push((&mesh.material, added)))?,
        };
        let mut primitive = primitive(document, mesh, material);
        if !morphs.is_empty() {
            primitive["targets"] = targets(document, mesh, &morphs);
        }
        primitives.push(primitive);
    }
    if primitives.is_empty() {
        return Ok(None);
    }
    let mut mesh = json!({ "name": name, "primitives": primitives });
    if !morphs.is_empty() {
        mesh["extras"] = json!({ "targetNames": morphs });
    }
    Ok(Some(document.add("meshes", mesh)))
}

/// Every primitive of a glTF mesh has every target, so those that leave this one still share one accessor.
fn targets(document: &mut GltfBuilder, mesh: &Mesh, names: &[String]) -> Value {
    let mut still = None;
    let target = |name: &String| {
        let mut offsets = vec![Vec3::ZERO; mesh.positions.len()];
        let own = mesh.morphs.iter().filter(|morph| morph.name == *name).flat_map(|morph| &morph.offsets);
        own.clone().for_each(|&(vertex, offset)| offsets[vertex as usize] = offset);
        let accessor = match own.count() {
            0 => *still.get_or_insert_with(|| document.add_positions(&offsets)),
            _ => document.add_positions(&offsets),
        };
        json!({ "POSITION": accessor })
    };
    names.iter().map(target).collect()
}

/// What would make the file invalid, if anything would.
fn flaw(mesh: &Mesh, joints: usize) -> Option<&'static str> {
    let count = mesh.positions.len();
    let uvs = if mesh.material.texture.is_some() { mesh.uvs.len() } else { count };
    let usable = |weights: &[f32; 4]| weights.iter().all(|&w| w >= 0.0) && weights.iter().sum::<f32>().is_normal();
    let mut offsets = mesh.morphs.iter().flat_map(|morph| &morph.offsets);
    let flaws = [
        (offsets.any(|&(vertex, by)| vertex as usize >= count || !by.is_finite()), "a morph that does not fit it"),
        ([mesh.normals.len(), uvs, mesh.joints.len(), mesh.weights.len()] != [count; 4], "arrays of unequal length"),
        (mesh.triangles.as_flattened().iter().any(|&vertex| vertex as usize >= count), "a triangle with no vertex"),
        (mesh.joints.as_flattened().iter().any(|&joint| usize::from(joint) >= joints), "a joint that the clip lacks"),
        (!mesh.positions.iter().all(|position| position.is_finite()), "a position that is not a number"),
        (!mesh.uvs.iter().all(|uv| uv.is_finite()), "a texture coordinate that is not a number"),
        (!mesh.weights.iter().all(usable), "a vertex with no usable weights"),
        (!mesh.material.colour.iter().all(|part| part.is_finite()), "a colour that is not a number"),
    ];
    flaws.into_iter().find_map(|(found, flaw)| found.then_some(flaw))
}

fn primitive(document: &mut GltfBuilder, mesh: &Mesh, material: usize) -> Value {
    let vertices = Some(BufferTarget::Vertices);
    let position = document.add_positions(&mesh.positions);
    let normals: Vec<f32> = mesh.normals.iter().flat_map(|normal| normal.normalize_or(Vec3::Y).to_array()).collect();
    let (joints, weights): (Vec<_>, Vec<_>) = mesh.joints.iter().zip(&mesh.weights).map(influences).unzip();
    let joints: Vec<u8> = joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()).collect();
    let mut attributes = json!({
        "POSITION": position,
        "NORMAL": document.add_floats(3, &normals, vertices),
        "JOINTS_0": document.add_accessor(4, Component::U16, &joints, vertices),
        "WEIGHTS_0": document.add_floats(4, weights.as_flattened(), vertices),
    });
    if mesh.material.texture.is_some() {
        let uvs: Vec<f32> = mesh.uvs.iter().flat_map(|uv| uv.to_array()).collect();
        attributes["TEXCOORD_0"] = json!(document.add_floats(2, &uvs, vertices));
    }
    let corners = mesh.triangles.as_flattened().iter();
    // The largest 16-bit index is reserved, to restart a strip.
    let (kind, bytes): (_, Vec<u8>) = match u16::try_from(mesh.positions.len()) {
        Ok(_) => (Component::U16, corners.flat_map(|&at| (at as u16).to_le_bytes()).collect()),
        Err(_) => (Component::U32, corners.flat_map(|at| at.to_le_bytes()).collect()),
    };
    let indices = document.add_accessor(1, kind, &bytes, Some(BufferTarget::Indices));
    json!({ "attributes": attributes, "indices": indices, "material": material })
}

/// A vertex's joints and weights as glTF wants them: no joint twice, joint 0 where the weight is 0, and a sum of 1.
fn influences((joints, weights): (&[u16; 4], &[f32; 4])) -> ([u16; 4], [f32; 4]) {
    let (mut merged, total) = ([0.0; 4], weights.iter().sum::<f32>());
    for slot in 0..4 {
        let first = (0..slot).find(|&earlier| joints[earlier] == joints[slot]).unwrap_or(slot);
        merged[first] += weights[slot];
    }
    let shares = merged.map(|weight| (weight / total).min(1.0));
    ([0, 1, 2, 3].map(|slot| if shares[slot] > 0.0 { joints[slot] } else { 0 }), shares)
}

fn add_material(document: &mut GltfBuilder, material: &Material) -> io::Result<usize> {
    let [red, green, blue] = material.colour.map(|part| part.clamp(0.0, 1.0));
    let mut surface =
        json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": ROUGHNESS });
    if let Some(texture) = &material.texture {
        let file = encode_png(texture).map_err(|error| invalid(format!("a texture cannot be stored: {error}")))?;
        let view = document.add_view(&file, None);
        let image = document.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = document.add("samplers", json!({ "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR }));
        let texture = document.add("textures", json!({ "source": image, "sampler": sampler }));
        surface["baseColorTexture"] = json!({ "index": texture });
    }
    let mut entry = json!({ "name": material.name, "pbrMetallicRoughness": surface });
    if material.texture.as_ref().is_some_and(|texture| !texture.holes.is_empty()) {
        entry["alphaMode"] = json!("MASK");
    }
    Ok(document.add("materials", entry))
}

pub(crate) fn encode_png(texture: &Texture) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, texture.width, texture.height);
    encoder.set_color(if texture.holes.is_empty() { png::ColorType::Rgb } else { png::ColorType::Rgba });
    let opacity = |pixel: usize| texture.holes.get(pixel).map(|&is_hole| if is_hole { 0 } else { u8::MAX });
    let samples =
        texture.pixels.iter().enumerate().flat_map(|(pixel, &colour)| colour.into_iter().chain(opacity(pixel)));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&samples.collect::<Vec<u8>>())?;
    writer.finish()?;
    Ok(file)
}
