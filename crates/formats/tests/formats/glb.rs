use posewright_core::{Contacts, Morph, Property, Spans, scale_curves};
use posewright_core::{Mesh, Texture, Vec3};
use posewright_formats::glb::{GltfOptions, write_new};
use serde_json::{Value, json};

use super::*;

/// A GLB, taken apart without our reader.
pub struct Glb {
    pub json: Value,
    pub buffer: Vec<u8>,
}

pub fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Glb {
    pub fn parse(file: &[u8]) -> Self {
        let size = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
        Self { json: serde_json::from_slice(&file[20..20 + size]).unwrap(), buffer: file[28 + size..].to_vec() }
    }

    /// The bytes of the buffer view that `user` names.
    pub fn bytes(&self, user: &Value) -> &[u8] {
        let view = &self.json["bufferViews"][number(&user["bufferView"])];
        &self.buffer[view.get("byteOffset").map_or(0, number)..][..number(&view["byteLength"])]
    }

    pub fn floats(&self, accessor: &Value) -> Vec<f32> {
        let bytes = self.bytes(&self.json["accessors"][number(accessor)]);
        bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }

    /// The node and keys of each channel of the last animation that drives `path`.
    pub fn tracks(&self, path: &str) -> Vec<(usize, Vec<f32>)> {
        let animation = items(&self.json["animations"]).last().unwrap();
        let keys = |channel: &Value| self.floats(&animation["samplers"][number(&channel["sampler"])]["output"]);
        let channels = items(&animation["channels"]).iter().filter(|channel| channel["target"]["path"] == path);
        channels.map(|channel| (number(&channel["target"]["node"]), keys(channel))).collect()
    }
}

/// Leaves a file where Khronos's validator can be run on it.
pub fn keep(name: &str, file: &[u8]) {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("written");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), file).unwrap();
}

fn written(clip: &Clip, meshes: &[Mesh], options: &GltfOptions) -> Result<Vec<u8>, String> {
    let mut file = Vec::new();
    let outcome = write_new(clip, meshes, options, &mut file);
    assert_eq!(outcome.is_err(), file.is_empty());
    outcome.map(|()| file).map_err(|error| error.to_string())
}

fn triangle() -> Mesh {
    Mesh {
        positions: Vec3::AXES.into(),
        normals: vec![Vec3::ONE; 3],
        uvs: vec![glam::Vec2::ZERO; 3],
        joints: vec![[1, 1, 2, 3]; 3],
        weights: vec![[0.5, 0.2, 0.1, 0.0]; 3],
        triangles: vec![[0, 1, 2]],
        ..Mesh::default()
    }
}

#[test]
fn a_clip_without_a_mesh_has_a_skin_and_continuous_keys() {
    let spin = bvh::ARM.replace("6 0 0 0", "6 179 0 0").replace("3 10 20 30", "3 181 0 0");
    let glb = Glb::parse(&written(&clip(spin, &raw()), &[], &GltfOptions::default()).unwrap());
    assert_eq!(glb.json["skins"][0]["joints"], json!([0, 1, 2, 3]));
    assert!(glb.tracks("translation").iter().map(|track| track.0).eq([0, 1]));
    let keys = &glb.tracks("rotation")[0].1;
    assert!((0..4).map(|part| keys[part] * keys[part + 4]).sum::<f32>() > 0.999);
}

#[test]
fn key_times_rise_even_when_frames_are_too_close_for_f32() {
    let arm = clip(bvh::ARM, &raw());
    let rushed = Clip::new(arm.skeleton().clone(), 1e-60, arm.pose(0).repeat(5)).unwrap();
    let glb = Glb::parse(&written(&rushed, &[], &GltfOptions::default()).unwrap());
    let input = &glb.json["animations"][0]["samplers"][0]["input"];
    let (times, accessor) = (glb.floats(input), &glb.json["accessors"][number(input)]);
    assert!(times.len() == 5 && times.is_sorted_by(|a, b| a < b));
    assert_eq!(["min", "max"].map(|end| accessor[end][0].as_f64().unwrap() as f32), [0.0, times[4]]);
}

#[test]
fn a_mesh_is_stored_with_its_texture_unless_it_is_broken() {
    let (arm, mut mesh) = (clip(bvh::ARM, &raw()), triangle());
    mesh.material.texture = Some(Texture { width: 1, height: 1, pixels: vec![[200, 150, 90]], holes: Vec::new() });
    let file = written(&arm, &[mesh.clone(), mesh.clone()], &GltfOptions::default()).unwrap();
    assert_eq!(file.windows(4).filter(|bytes| bytes == b"\x89PNG").count(), 1);
    keep("textured.glb", &file);
    mesh.joints[0][0] = 4;
    assert!(written(&arm, &[mesh], &GltfOptions::default()).unwrap_err().contains("a joint that the clip lacks"));
}

#[test]
fn text_holds_the_same_document_and_its_buffer() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let (arm, mut options) = (clip(bvh::ARM, &raw()), GltfOptions::default());
    let glb = Glb::parse(&written(&arm, &[triangle()], &options).unwrap());
    options.binary = false;
    let file = written(&arm, &[triangle()], &options).unwrap();
    keep("text.gltf", &file);
    let mut text: Value = serde_json::from_slice(&file).unwrap();
    let uri = text["buffers"][0].as_object_mut().unwrap().remove("uri").unwrap();
    assert_eq!(BASE64_STANDARD.decode(uri.as_str().unwrap().split_once(";base64,").unwrap().1).unwrap(), glb.buffer);
    assert_eq!(text, glb.json);
}

#[test]
fn curves_become_channels_and_are_read_back_with_the_joints_in_place() {
    let arm = clip(bvh::ARM, &raw());
    let (frames, mut meshes) = (arm.frame_count(), [triangle(), triangle()]);
    let morph = |name: &str| Morph { name: name.into(), offsets: (0..3).map(|vertex| (vertex, Vec3::Y)).collect() };
    meshes[0].morphs = vec![morph("Smile"), morph("Blink")];
    let mut curves = scale_curves(1, &vec![Vec3::new(1.0, 2.0, 4.0); frames]);
    curves.extend(
        [("Smile", 0.25), ("Blink", 1.0)].map(|(name, by)| (Property::Weight(name.into()), vec![by; frames].into())),
    );
    let arm = arm.with_curves(curves).unwrap();

    let file = written(&arm, &meshes, &GltfOptions::default()).unwrap();
    keep("morphs.glb", &file);
    let glb = Glb::parse(&file);
    assert_eq!(glb.tracks("weights"), [(4, [0.25, 1.0].repeat(frames))]);
    assert_eq!(glb.tracks("scale"), [(1, [1.0, 2.0, 4.0].repeat(frames))]);
    let offsets = |part: usize| glb.floats(&glb.json["meshes"][0]["primitives"][part]["targets"][1]["POSITION"]);
    assert_eq!([offsets(0), offsets(1)], [[0.0, 1.0, 0.0].repeat(3), vec![0.0; 9]]);
    assert!(glb.json["animations"][0].get("extras").is_none());
    let back = clip_in(&file, Format::Glb);
    assert!(back.curves() == arm.curves() && furthest(&arm, &back) < 1e-4);
    assert_eq!(back.character().unwrap().morph_names(), ["Smile", "Blink"]);
}

#[test]
fn what_no_channel_holds_survives_in_extras_while_the_frames_do() {
    let arm = clip(bvh::ARM, &raw());
    let second = || Spans::from_flags([false, true]);
    let mut contacts = Contacts::default();
    contacts.feet[1][0] = second();
    let arm = arm.with_contacts(Some(contacts)).with_invented([(1, second())]);
    let arm = arm.with_curves([(Property::Weight("Smile".into()), [0.0, 0.5].into())].into()).unwrap();
    let file = written(&arm, &[], &GltfOptions::default()).unwrap();
    let back = clip_in(&file, Format::Glb);
    assert_eq!((back.curves(), back.contacts(), back.invented()), (arm.curves(), arm.contacts(), arm.invented()));
    for (format, words) in [(Format::Glb, "no morph for `Smile`"), (Format::Bvh, "BVH cannot hold")] {
        assert!(posewright_formats::losses(&arm, None, format)[0].text.contains(words));
    }

    for (stated, other) in [(&b"\"frames\":2"[..], b'3'), (b"\"version\":1", b'2')] {
        let mut changed = file.clone();
        changed[file.windows(stated.len()).position(|part| part == stated).unwrap() + stated.len() - 1] = other;
        assert_eq!(clip_in(&changed, Format::Glb).contacts(), None);
    }
}
