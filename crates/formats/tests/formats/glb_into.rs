//! Writing a clip into a character.

use std::path::Path;

use glam::{Quat, Vec3};
use posewright_core::{Property, Transform};
use posewright_formats::Character;
use posewright_formats::glb::{GltfOptions, write_into};
use serde_json::{Value, json};

use super::glb::{Glb, items, keep, number};
use super::*;

const PICTURE: &[u8] = b"\x89PNG and the rest of a picture";
const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// Two bones under a scaled armature, and a mesh with two morphs. The old clip's data comes first.
fn document() -> Value {
    let corners = json!({ "bufferView": 2, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] });
    json!({
        "asset": { "version": "2.0", "copyright": "Somebody" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "name": "Armature", "scale": [0.01, 0.01, 0.01], "children": [1] },
            { "name": "Base", "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 100, 0, 1], "children": [2] },
            { "name": "Tip", "translation": [0, 25, 0], "children": [3], "extras": { "bufferView": 2 } },
            { "name": "Face", "mesh": 0 },
        ],
        "skins": [{ "joints": [1, 2] }],
        "meshes": [{
            "primitives": [{ "attributes": { "POSITION": 2 }, "targets": [{ "POSITION": 2 }, { "POSITION": 2 }] }],
            "weights": [0.5, 0.0],
            "extras": { "targetNames": ["Frown", "Smile"] },
        }],
        "images": [{ "uri": "skin.png", "name": "Skin" }],
        "animations": [{
            "name": "Clip",
            "samplers": [{ "input": 0, "output": 1 }],
            "channels": [{ "sampler": 0, "target": { "node": 2, "path": "translation" } }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1] },
            { "bufferView": 1, "componentType": 5126, "count": 2, "type": "VEC3" },
            corners,
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 8 },
            { "buffer": 0, "byteOffset": 8, "byteLength": 24 },
            { "buffer": 1, "byteLength": 36 },
        ],
        "buffers": [{ "uri": "old.bin", "byteLength": 32 }, { "uri": "mesh.bin", "byteLength": 36 }],
    })
}

fn character(document: &Value) -> Character {
    let folder = tempfile::tempdir().unwrap();
    let bytes = |floats: &[f32]| floats.iter().flat_map(|float| float.to_le_bytes()).collect::<Vec<u8>>();
    let files = [
        ("old.bin", bytes(&[0.0, 1.0, 0.0, 25.0, 0.0, 0.0, 77.0, 0.0])),
        ("mesh.bin", bytes(&CORNERS)),
        ("skin.png", PICTURE.to_vec()),
        ("figure.gltf", document.to_string().into_bytes()),
    ];
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    read(&folder.path().join("figure.gltf"), &ReadOptions::default()).unwrap().character.unwrap()
}

/// Three frames in which every joint turns, and the roots travel.
fn wiggle(character: &Character) -> Clip {
    let pose = |frame: usize| {
        character.skeleton().joints().iter().map(move |joint| {
            let travel = if joint.parent.is_none() { Vec3::X * frame as f32 } else { Vec3::ZERO };
            let turn = Quat::from_scaled_axis(Vec3::new(0.1, 0.05, -0.08) * frame as f32);
            Transform::new((joint.rest.rotation * turn).normalize(), joint.rest.translation + travel)
        })
    };
    Clip::new(character.skeleton().clone(), 1.0 / 30.0, (0..3).flat_map(pose).collect()).unwrap()
}

fn written(character: &Character, options: &GltfOptions) -> Vec<u8> {
    let mut file = Vec::new();
    write_into(character, &wiggle(character), options, &mut file).unwrap();
    file
}

/// How far, in metres, a joint of the file's clip gets from where it was meant to be.
fn error_on_reading(character: &Character, file: &[u8], format: Format) -> f32 {
    let Motion::Clip(back) = read_bytes(file, format, &ReadOptions::default()).unwrap().motion else { panic!() };
    let meant = wiggle(character);
    assert_eq!(back.frame_count(), meant.frame_count());
    let in_frame = |frame| {
        let (meant, back_world) = (meant.world_pose(frame), back.world_pose(frame));
        let places = character.skeleton().joints().iter().map(|joint| back.skeleton().find(&joint.name).unwrap());
        meant
            .iter()
            .zip(places)
            .map(|(meant, at)| meant.translation.distance(back_world[at].translation))
            .fold(0.0, f32::max)
    };
    (0..meant.frame_count()).map(in_frame).fold(0.0, f32::max)
}

#[test]
fn the_old_clip_goes_with_its_data_and_all_else_is_embedded() {
    let character = character(&document());
    let file = written(&character, &GltfOptions::default());
    let glb = Glb::parse(&file);
    assert!(error_on_reading(&character, &file, Format::Glb) < 1e-5);
    assert_eq!(items(&glb.json["animations"]).len(), 1);
    assert!(!glb.buffer.as_chunks().0.contains(&77.0_f32.to_le_bytes()));
    let primitive = &glb.json["meshes"][0]["primitives"][0];
    assert_eq!(glb.floats(&primitive["attributes"]["POSITION"]), CORNERS);
    assert_eq!(glb.floats(&primitive["targets"][1]["POSITION"]), CORNERS);
    assert_eq!((glb.bytes(&glb.json["images"][0]), &glb.json["images"][0]["mimeType"]), (PICTURE, &json!("image/png")));
    assert!(!glb.json.to_string().contains("\"uri\""));
    assert_eq!((&glb.json["asset"], &glb.json["nodes"][2]), (&document()["asset"], &document()["nodes"][2]));

    let base = &glb.json["nodes"][1];
    assert_eq!((base.get("matrix"), &base["scale"]), (None, &json!([2.0, 2.0, 2.0])));
    assert!(glb.tracks("scale").is_empty() && glb.tracks("translation").iter().all(|track| track.0 != 2));
}

#[test]
fn kept_clips_keep_their_names_and_leave_no_pose_behind() {
    let mut options = GltfOptions::default();
    options.keep_clips = true;
    let glb = Glb::parse(&written(&character(&document()), &options));
    assert_eq!(glb.json["animations"][0], document()["animations"][0]);
    assert_eq!(glb.floats(&json!(1))[4], 77.0);
    assert_eq!(glb.json["animations"][1]["name"], "Clip_2");
    assert!(glb.tracks("translation").iter().any(|track| track.0 == 2));
}

#[test]
fn with_its_clips_kept_a_file_loses_nothing_however_often_it_is_written_into() {
    let mut document = document();
    let face = json!({ "samplers": [{ "input": 0, "output": 3 }], "channels": [{ "sampler": 0, "target": { "node": 3, "path": "weights" } }] });
    let weights = json!({ "bufferView": 1, "componentType": 5126, "count": 4, "type": "SCALAR" });
    let camera = json!({ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } });
    for (list, item) in [
        ("animations", face),
        ("accessors", weights),
        ("nodes", json!({ "camera": 0 })),
        ("scenes", json!({ "nodes": [4] })),
    ] {
        document[list].as_array_mut().unwrap().push(item);
    }
    (document["cameras"], document["extras"]) = (json!([camera]), json!({ "author": "Ann" }));
    (document["extensionsUsed"], document["extensions"]) =
        (json!(["ACME_cloth"]), json!({ "ACME_cloth": { "pins": 2 } }));
    let mut options = GltfOptions::default();
    (options.keep_clips, options.name) = (true, "clip2".into());

    let (mut first, chunk) = (written(&character(&document), &options), b"\x04\0\0\0ACMEdata");
    first.extend(chunk);
    let length = first.len() as u32;
    first[8..12].copy_from_slice(&length.to_le_bytes());
    let second = written(&read_bytes(&first, Format::Glb, &raw()).unwrap().character.unwrap(), &options);
    let again = read_bytes(&second, Format::Glb, &raw()).unwrap().character.unwrap();
    assert_eq!(again.clip_names(), ["Clip", "Clip2", "clip2_2", "clip2_3"]);
    let mut second = second.strip_suffix(chunk).unwrap().to_vec();
    let length = second.len() as u32;
    second[8..12].copy_from_slice(&length.to_le_bytes());

    let glb = Glb::parse(&second);
    for key in ["asset", "scene", "scenes", "cameras", "skins", "meshes", "extras", "extensions", "extensionsUsed"] {
        assert_eq!(glb.json[key], document[key], "{key}");
    }
    assert_eq!(items(&glb.json["animations"])[..2], *items(&document["animations"]));
    assert_eq!(glb.floats(&json!(1)), [0.0, 25.0, 0.0, 0.0, 77.0, 0.0]);
    assert_eq!((glb.bytes(&glb.json["images"][0]), glb.floats(&json!(2))), (PICTURE, CORNERS.to_vec()));
}

#[test]
fn what_an_unknown_extension_may_refer_to_keeps_its_index() {
    let mut document = document();
    document["extensionsUsed"] = json!(["ACME_cloth"]);
    document["nodes"][3]["extensions"] = json!({ "ACME_cloth": { "pins": 2 } });
    let glb = Glb::parse(&written(&character(&document), &GltfOptions::default()));
    assert_eq!(glb.json["nodes"][3]["extensions"], document["nodes"][3]["extensions"]);
    assert_eq!(glb.floats(&json!(2)), CORNERS);
}

#[test]
fn overlapping_and_compressed_views_follow_their_bytes() {
    let mut document = document();
    let compressed = json!({ "EXT_meshopt_compression": { "buffer": 1, "byteOffset": 12, "byteLength": 4 } });
    let view = json!({ "buffer": 1, "byteOffset": 26, "byteLength": 6, "extensions": compressed });
    document["bufferViews"].as_array_mut().unwrap().push(view);
    let glb = Glb::parse(&written(&character(&document), &GltfOptions::default()));
    assert_eq!(glb.bytes(&json!({ "bufferView": 1 }))[2..], 1.0_f32.to_le_bytes());
    let start = number(&glb.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["byteOffset"]);
    assert_eq!(glb.buffer[start..start + 4], 1.0_f32.to_le_bytes());
}

/// `character` with a wiggle, in which the curve called `name` goes from 0 by 0.25 to 1.
fn with_face(character: &Character, name: &str) -> (Clip, Vec<u8>) {
    let curves = [(Property::Weight(name.into()), [0.0, 0.25, 1.0].into())].into();
    let (clip, mut file) = (wiggle(character).with_curves(curves).unwrap(), Vec::new());
    write_into(character, &clip, &GltfOptions::default(), &mut file).unwrap();
    (clip, file)
}

#[test]
fn a_morph_is_found_by_name_or_meaning_and_the_others_keep_their_weights() {
    let character = character(&document());
    for name in ["Smile", "happy"] {
        let (clip, file) = with_face(&character, name);
        assert_eq!(Glb::parse(&file).tracks("weights"), [(3, vec![0.5, 0.0, 0.5, 0.25, 0.5, 1.0])]);
        assert_eq!(clip_in(&file, Format::Glb).curves(), clip.curves());
        assert_eq!(posewright_formats::losses(&clip, Some(&character), Format::Glb), []);
    }
}

#[test]
fn an_expression_drives_its_targets_in_either_version_of_vrm() {
    let old = json!([{ "name": "喜", "presetName": "joy", "binds": [{ "mesh": 0, "index": 0, "weight": 50 }] }]);
    let new = json!({ "preset": { "happy": { "morphTargetBinds": [{ "node": 3, "index": 0, "weight": 0.5 }] } } });
    for extensions in [
        json!({ "VRM": { "blendShapeMaster": { "blendShapeGroups": old } } }),
        json!({ "VRMC_vrm": { "expressions": new } }),
    ] {
        let mut document = document();
        document["extensions"] = extensions;
        let (clip, file) = with_face(&character(&document), "joy");
        assert_eq!(Glb::parse(&file).tracks("weights"), [(3, vec![0.0, 0.0, 0.125, 0.0, 0.5, 0.0])]);
        assert_eq!(clip_in(&file, Format::Vrm).curves(), clip.curves());
    }
}

#[test]
fn a_character_without_a_document_is_written_anew_and_takes_only_its_own_clips() {
    let arm = Character::of_clip(&clip(bvh::ARM, &raw()));
    assert!(error_on_reading(&arm, &written(&arm, &GltfOptions::default()), Format::Glb) < 1e-4);
    let error = write_into(&arm, &wiggle(&character(&document())), &GltfOptions::default(), &mut Vec::new());
    assert!(error.unwrap_err().to_string().contains("retarget"));
}

/// The bytes behind every mesh and image, in order.
fn surfaces(glb: &Glb) -> Vec<&[u8]> {
    let primitives = items(&glb.json["meshes"]).iter().flat_map(|mesh| items(&mesh["primitives"]));
    let accessors = primitives.flat_map(|part| {
        let sets = items(&part["targets"]).iter().chain([&part["attributes"]]);
        sets.flat_map(|set| set.as_object().unwrap().values()).chain(part.get("indices"))
    });
    let users = accessors.map(|accessor| &glb.json["accessors"][number(accessor)]).chain(items(&glb.json["images"]));
    users.filter(|user| user.get("bufferView").is_some()).map(|user| glb.bytes(user)).collect()
}

/// Equal, with numbers compared as the `f32` that glTF takes them for.
fn are_alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(a), Value::Number(b)) => a.as_f64().map(|a| a as f32) == b.as_f64().map(|b| b as f32),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_alike(a, b)),
        (Value::Object(a), Value::Object(b)) => a.keys().eq(b.keys()) && a.iter().all(|(key, a)| are_alike(a, &b[key])),
        _ => one == other,
    }
}

fn check_real(path: &Path) {
    let character = read(path, &ReadOptions::default()).unwrap().character.unwrap();
    let (name, mut options) = (path.file_name().unwrap().display(), GltfOptions::default());
    let (file, original) = (written(&character, &options), std::fs::read(path).unwrap());
    keep(&format!("{name}.new.glb"), &file);
    let error = error_on_reading(&character, &file, Format::Glb);
    assert!(error < 1e-3, "{name}: {error} m");
    if original.starts_with(b"glTF") {
        let (before, after) = (Glb::parse(&original), Glb::parse(&file));
        assert!(surfaces(&before) == surfaces(&after), "{name}");
        for key in ["asset", "materials", "textures", "scenes", "extensions", "extensionsUsed", "extras"] {
            assert!(are_alike(&before.json[key], &after.json[key]), "{name}: {key}");
        }
    }
    (options.binary, options.keep_clips) = (false, true);
    keep(&format!("{name}.kept.gltf"), &written(&character, &options));
    let mut vrma = Vec::new();
    let clip = wiggle(&character);
    if posewright_formats::vrma::write_on(&clip, clip.character(), "Wiggle", &mut vrma).is_ok() {
        keep(&format!("{name}.vrma"), &vrma);
    }
}

#[test]
#[ignore = "needs the shared data"]
fn every_real_character_takes_a_clip_and_keeps_its_surfaces() {
    real::files("characters").iter().for_each(|path| check_real(path));
}
