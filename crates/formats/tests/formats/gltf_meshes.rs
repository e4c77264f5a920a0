//! Reading glTF: surfaces and textures.

use std::path::Path;

use glam::Mat4;
use posewright_core::{Mesh, Texture, Vec3};
use posewright_formats::glb::{GltfOptions, write_new};
use posewright_sample::Action;
use serde_json::json;

use super::gltf::{Draft, QUARTER_ABOUT_Z, assert_at};
use super::*;

const TRIANGLE: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// The arm, wearing a triangle that is bound to its tip with the tip at (0, 0, -3).
pub fn dressed() -> Draft {
    let mut draft = Draft::arm();
    let view = draft.view(&[0, 1, 0, 0].repeat(3));
    let joints =
        draft.add("accessors", json!({ "bufferView": view, "componentType": 5121, "count": 3, "type": "VEC4" }));
    let (positions, weights) = (draft.floats(&TRIANGLE), draft.floats(&[[0.0, 0.5, 0.0, 0.0]; 3]));
    let binds = draft.floats(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::Z * 3.0)].map(|bind| bind.to_cols_array()));
    draft.json["skins"][0]["inverseBindMatrices"] = json!(binds);
    let attributes = json!({ "POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights });
    draft.add("meshes", json!({ "primitives": [{ "attributes": attributes }] }));
    draft.add("nodes", json!({ "mesh": 0, "skin": 0, "translation": [9, 9, 9] }));
    draft
}

#[test]
fn a_skin_goes_from_its_bind_pose_to_the_rest_pose() {
    let mut draft = dressed();
    draft.json["nodes"][0]["rotation"] = json!(QUARTER_ABOUT_Z);
    let character = draft.character();
    let [mesh] = character.meshes() else { panic!() };
    assert_at(mesh.positions[1], [-1.0, 1.0, 3.0]);
    assert_at(mesh.normals[1], [0.0, 0.0, 1.0]);
    assert_eq!((mesh.joints[1], mesh.weights[1], character.is_bare()), ([1, 0, 0, 0], [1.0, 0.0, 0.0, 0.0], false));
}

#[test]
fn a_rigid_mesh_follows_its_joint_with_its_morphs_and_mirror() {
    let mut draft = Draft::arm();
    let (positions, moved) = (draft.floats(&TRIANGLE), draft.floats(&[[0.0, 0.0, 2.0]; 3]));
    let primitive = json!({ "attributes": { "POSITION": positions }, "targets": [{ "POSITION": moved }], "mode": 5 });
    draft.add("meshes", json!({ "primitives": [primitive], "weights": [0.5], "extras": { "targetNames": ["Puff"] } }));
    draft.json["nodes"][1]["children"] = json!([draft.add("nodes", json!({ "mesh": 0, "scale": [-2, 1, 1] }))]);
    let character = draft.character();
    let [mesh] = character.meshes() else { panic!() };
    assert_at(mesh.positions[1], [-2.0, 1.0, 1.0]);
    assert_at(mesh.normals[0], [0.0, 0.0, 1.0]);
    assert_eq!((mesh.joints[0][0], character.morph_names()), (1, &["Puff".to_string()][..]));
}

#[test]
fn our_own_textured_mesh_comes_back() {
    let mut mesh = Mesh {
        positions: TRIANGLE.map(Vec3::from_array).into(),
        normals: vec![Vec3::Z; 3],
        uvs: TRIANGLE.map(|corner| Vec3::from_array(corner).truncate()).into(),
        joints: vec![[1, 0, 0, 0]; 3],
        weights: vec![[1.0, 0.0, 0.0, 0.0]; 3],
        triangles: vec![[0, 1, 2]],
        ..Mesh::default()
    };
    mesh.material.colour = [0.5, 0.25, 1.0];
    mesh.material.texture =
        Some(Texture { width: 2, height: 1, pixels: vec![[1, 2, 3], [4, 5, 6]], holes: vec![false, true] });
    let mut file = Vec::new();
    write_new(&Action::Stand.clip(0.1, 30.0), &[mesh.clone()], &GltfOptions::default(), &mut file).unwrap();
    let character = read_bytes(&file, Format::Glb, &ReadOptions::default()).unwrap().character.unwrap();
    let [again] = character.meshes() else { panic!() };
    assert_at(again.positions[2], TRIANGLE[2]);
    assert_eq!((again.material.colour, &again.material.texture), (mesh.material.colour, &mesh.material.texture));
    assert_eq!(again.uvs, mesh.uvs);
}

#[test]
fn a_compressed_mesh_is_left_out_with_a_note() {
    let mut draft = dressed().sliding(&[0.0, 1.0]);
    draft.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression", "KHR_materials_unlit", "ACME_sparkle"]);
    draft.json["accessors"][1].as_object_mut().unwrap().remove("bufferView");
    let (character, notes) = (draft.character(), draft.notes());
    assert!(character.meshes().is_empty() && !character.is_bare());
    assert!(notes.contains("draco") && notes.contains("ACME_sparkle") && !notes.contains("unlit"), "{notes}");
}

#[test]
#[ignore = "needs the shared data"]
fn every_character_has_its_skin_around_its_bones() {
    let folder = Path::new(&std::env::var_os("POSEWRIGHT_DATA").expect("set POSEWRIGHT_DATA")).join("characters");
    let entries = [folder.join("quaternius"), folder].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let is_gltf =
        |path: &Path| matches!(Format::of_path(path), Some(Format::Glb | Format::Gltf | Format::Vrm | Format::Vrma));
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| is_gltf(path)).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let character = read(&path, &ReadOptions::default()).unwrap().character.unwrap();
        let (joints, meshes) = (character.skeleton().rest_world(), character.meshes());
        assert!(!character.is_vrm() || character.skeleton().is_humanoid(), "{path:?}");
        assert!(!meshes.is_empty() || character.is_bare() || path.ends_with("vrm0-triangle.vrm"), "{path:?}");
        assert!(!path.ends_with("CesiumMan.glb") || meshes[0].material.texture.is_some());
        let size = joints.iter().map(|joint| joint.translation.distance(joints[0].translation)).fold(0.0, f32::max);
        for (&vertex, bound) in meshes.iter().flat_map(|mesh| mesh.positions.iter().zip(&mesh.joints)) {
            assert!(vertex.distance(joints[bound[0] as usize].translation) < 3.0 * size, "{path:?}");
        }
    }
}

#[test]
fn a_meshopt_view_reads_as_the_plain_one() {
    let (mut draft, packed) = (dressed(), meshopt::encode_vertex_buffer(&TRIANGLE).unwrap());
    let plain = draft.character().meshes().to_vec();
    let stored = draft.view(&packed);
    let mut how = draft.json["bufferViews"][stored].clone();
    (how["count"], how["byteStride"], how["mode"]) = (json!(3), json!(12), json!("ATTRIBUTES"));
    let fallback = json!({ "EXT_meshopt_compression": { "fallback": true } });
    let buffer = draft.add("buffers", json!({ "byteLength": 36, "extensions": fallback }));
    let view = json!({ "buffer": buffer, "byteLength": 36, "extensions": { "EXT_meshopt_compression": how } });
    draft.json["accessors"][1]["bufferView"] = json!(draft.add("bufferViews", view));
    assert!(plain.len() == 1 && draft.character().meshes() == plain);
}

#[test]
#[ignore = "needs POSEWRIGHT_DATA"]
fn web_avatars_have_their_meshes_and_webp_textures() {
    let data = std::env::var("POSEWRIGHT_DATA").unwrap();
    for (name, is_cut) in [("White_F_1_Util", false), ("face-vroid", true)] {
        let bytes = std::fs::read(format!("{data}/avatars/{name}.glb")).unwrap();
        let character = read_bytes(&bytes, Format::Glb, &ReadOptions::default()).unwrap().character.unwrap();
        let textures: Vec<&Texture> =
            character.meshes().iter().map(|mesh| mesh.material.texture.as_ref().unwrap()).collect();
        assert!(textures.len() >= 2 && textures.iter().any(|texture| !texture.holes.is_empty()) == is_cut, "{name}");
        let top = character.meshes().iter().flat_map(|mesh| &mesh.positions).fold(0.0, |top, at| at.y.max(top));
        assert!((1.3..2.0).contains(&top), "{name} is {top} m tall");
    }
}
