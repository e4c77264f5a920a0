use posewright_core::{Mesh, Texture, Vec3};
use serde_json::{Value, json};

use super::*;

#[test]
fn a_clip_without_a_mesh_has_a_skin_and_continuous_keys() {
    let spin = bvh::ARM.replace("6 0 0 0", "6 179 0 0").replace("3 10 20 30", "3 181 0 0");
    let mut file = Vec::new();
    posewright_formats::glb::write_new(&clip(spin, &raw()), &[], &Default::default(), &mut file).unwrap();
    let size = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&file[20..20 + size]).unwrap();
    assert_eq!(document["skins"][0]["joints"], json!([0, 1, 2, 3]));
    let animation = &document["animations"][0];
    let channels = animation["channels"].as_array().unwrap().iter().map(|channel| &channel["target"]);
    assert!(channels.filter(|target| target["path"] == "translation").map(|target| &target["node"]).eq(&[0, 1]));

    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let view = number(&document["accessors"][number(&animation["samplers"][1]["output"])]["bufferView"]);
    let keys = file[28 + size + number(&document["bufferViews"][view]["byteOffset"])..].as_chunks().0;
    let dot: f32 = (0..4).map(|part| f32::from_le_bytes(keys[part]) * f32::from_le_bytes(keys[part + 4])).sum();
    assert!(dot > 0.999);
}

#[test]
fn a_mesh_is_stored_with_its_texture_unless_it_is_broken() {
    let mut mesh = Mesh {
        positions: Vec3::AXES.into(),
        normals: vec![Vec3::ONE; 3],
        uvs: vec![glam::Vec2::ZERO; 3],
        joints: vec![[1, 1, 2, 3]; 3],
        weights: vec![[0.5, 0.2, 0.1, 0.0]; 3],
        triangles: vec![[0, 1, 2]],
        ..Mesh::default()
    };
    mesh.material.texture = Some(Texture { width: 1, height: 1, pixels: vec![[200, 150, 90]] });
    let (arm, mut file) = (clip(bvh::ARM, &raw()), Vec::new());
    posewright_formats::glb::write_new(&arm, &[mesh.clone(), mesh.clone()], &Default::default(), &mut file).unwrap();
    assert_eq!(file.windows(4).filter(|bytes| bytes == b"\x89PNG").count(), 1);
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/textured.glb"), &file).unwrap();
    mesh.joints[0][0] = 4;
    assert!(posewright_formats::glb::write_new(&arm, &[mesh], &Default::default(), &mut file).is_err());
}
