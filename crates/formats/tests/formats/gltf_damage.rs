//! Reading glTF: references to other files, and damaged documents.

use std::fs;

use base64::Engine;
use serde_json::{Value, json};

use super::gltf::{Draft, clip_in};
use super::*;

#[test]
fn references_stay_inside_the_files_folder() {
    let (outer, draft) = (tempfile::tempdir().unwrap(), Draft::arm().sliding(&[0.0, 1.0]));
    let (folder, outside) = (outer.path().join("model"), outer.path().join("outside.bin"));
    fs::create_dir_all(folder.join("data")).unwrap();
    fs::write(folder.join("data/my keys.bin"), &draft.buffer).unwrap();
    fs::write(&outside, &draft.buffer).unwrap();
    let open = |uri: &str| {
        let mut json = draft.json.clone();
        (json["buffers"][0]["uri"], json["images"]) = (json!(uri), json!([{ "uri": "../outside.bin" }]));
        fs::write(folder.join("a.gltf"), json.to_string()).unwrap();
        read(&folder.join("a.gltf"), &ReadOptions::default())
    };
    let embedded =
        format!("data:application/gltf-buffer;base64,{}", base64::prelude::BASE64_STANDARD.encode(&draft.buffer));
    for uri in ["data/my%20keys.bin", "./data\\my keys.bin", "data/../data/my keys.bin", &embedded] {
        let loaded = open(uri).unwrap();
        assert!(
            loaded
                .notes
                .iter()
                .any(|note| note.text.contains("texture is left out") && note.text.contains("outside its"))
        );
        assert_eq!(clip_in(loaded), draft.motion());
    }
    let (absolute, url) = (outside.display().to_string(), format!("file://{}", outside.display()));
    let mut escapes =
        vec!["../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", "../absent.bin", &absolute, &url];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.bin")).unwrap();
        std::os::unix::fs::symlink(outer.path(), folder.join("up")).unwrap();
        escapes.extend(["link.bin", "up/outside.bin"]);
    }
    for uri in escapes {
        assert!(open(uri).unwrap_err().cause().contains("outside its folder"), "{uri}");
    }
    assert!(open("data").unwrap_err().cause().contains("no such file"));
    let in_memory = read_bytes(&fs::read(folder.join("a.gltf")).unwrap(), Format::Gltf, &ReadOptions::default());
    assert!(in_memory.unwrap_err().cause().contains("not given with it"));
}

#[test]
fn each_fault_is_named() {
    let sound = Draft::arm().sliding(&[0.0, 1.0]);
    let unstored = json!({ "componentType": 5126, "count": 4_000_000_000_u64, "type": "SCALAR" });
    let faults = [
        ("/nodes/1", json!({ "children": [0] }), "loop"),
        ("/nodes/1", json!({ "children": [1] }), "two parents"),
        ("/nodes/1", json!({ "rotation": [0, 0, 0, 0] }), "not usable"),
        ("/skins/0/joints/1", json!(7), "nodes[7]"),
        ("/accessors/1/count", json!(u64::MAX), "do not fit"),
        ("/accessors/1/count", json!(1), "1 values for 2 keys"),
        ("/accessors/0", unstored, "over the limit"),
        ("/bufferViews/1/byteLength", json!(999), "past the end"),
        ("/buffers/0/byteLength", json!(u64::MAX), "buffer 0 has"),
        ("/asset/version", json!("1.0"), "glTF 1.0"),
    ];
    let refusal = |draft: &Draft| draft.read(&ReadOptions::default()).unwrap_err().to_string();
    for (place, value, cause) in faults {
        let mut draft = sound.clone();
        *draft.json.pointer_mut(place).unwrap() = value;
        assert!(refusal(&draft).contains(cause), "{place}: {}", refusal(&draft));
    }
    for (times, cause) in [([1.0, 0.0], "backwards"), ([0.0, f32::NAN], "not a number"), ([0.0, 1e30], "frames")] {
        assert!(refusal(&Draft::arm().sliding(&times)).contains(cause), "{times:?}");
    }
    assert!(refusal(&Draft::of(json!([{ "mesh": 0 }]))).contains("no skeleton"));
    assert!(
        refusal(&Draft::of((1..600).map(|next| json!({ "children": [next] })).chain([json!({})]).collect()))
            .contains("nested")
    );

    let mut packed = sound;
    let extensions = json!({ "EXT_meshopt_compression": { "fallback": true } });
    packed.add("buffers", json!({ "byteLength": 8, "extensions": extensions }));
    let how = json!({ "buffer": 0, "byteLength": 8, "count": 2, "byteStride": 4, "mode": "ATTRIBUTES" });
    let extensions = json!({ "EXT_meshopt_compression": how });
    packed.json["bufferViews"][0] = json!({ "buffer": 1, "byteLength": 8, "extensions": extensions });
    assert!(refusal(&packed).contains("cannot be decompressed"));
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let bytes = Draft::arm().sliding(&[0.0, 1.0]).bytes();
    assert!((0..bytes.len()).all(|end| read_bytes(&bytes[..end], Format::Glb, &ReadOptions::default()).is_err()));
}

fn places(value: &Value, at: &str) -> Vec<String> {
    let below: Vec<String> = match value {
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(key, item)| places(item, &format!("{at}/{key}"))).collect()
        }
        Value::Object(items) => items.iter().flat_map(|(key, item)| places(item, &format!("{at}/{key}"))).collect(),
        _ => Vec::new(),
    };
    [below, vec![at.into()]].concat()
}

#[test]
fn any_value_replaced_gives_an_error_or_a_sound_character() {
    let sound = super::gltf_meshes::dressed().sliding(&[0.0, 0.1]);
    for place in places(&sound.json, "") {
        for value in
            [json!(null), json!(0), json!(2), json!(-1), json!(u64::MAX), json!(3e38), json!("x"), json!([]), json!({})]
        {
            let mut draft = sound.clone();
            *draft.json.pointer_mut(&place).unwrap() = value;
            let Ok(loaded) = draft.read(&ReadOptions::default()) else { continue };
            let character = loaded.character.unwrap();
            for mesh in character.meshes() {
                assert!(mesh.positions.iter().chain(&mesh.normals).all(|vector| vector.is_finite()), "{place}");
                assert!(
                    mesh.joints
                        .as_flattened()
                        .iter()
                        .all(|&joint| usize::from(joint) < character.skeleton().joint_count())
                );
            }
        }
    }
}
