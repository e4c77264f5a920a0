//! Reading glTF: skeletons, clips and their timing, and VRM.

use std::f32::consts::FRAC_1_SQRT_2;

use posewright_core::{FileSpace, Landmark, Vec3};
use posewright_formats::glb::{GltfOptions, write_new};
use posewright_formats::{Character, Loaded};
use posewright_sample::Action;
use serde_json::{Value, json};

use super::*;

pub const QUARTER_ABOUT_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

/// A document under construction, with its one buffer.
#[derive(Clone)]
pub struct Draft {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Draft {
    pub fn of(nodes: Value) -> Self {
        Self { json: json!({ "asset": { "version": "2.0" }, "nodes": nodes }), buffer: Vec::new() }
    }

    /// `Root`, and `Tip` one metre above it, in one skin.
    pub fn arm() -> Self {
        let nodes = json!([{ "name": "Root", "children": [1] }, { "name": "Tip", "translation": [0, 1, 0] }]);
        let mut draft = Self::of(nodes);
        draft.add("skins", json!({ "joints": [0, 1] }));
        draft
    }

    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.json[list] = json!(items);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        self.add("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let view = self.view(&values.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][N.min(5) - 1];
        self.add("accessors", json!({ "bufferView": view, "componentType": 5126, "count": values.len(), "type": kind }))
    }

    /// Adds a clip of one curve on node 0. Its times and values are the last two accessors.
    pub fn clip<const N: usize>(mut self, path: &str, how: &str, times: &[f32], values: &[[f32; N]]) -> Self {
        let (input, output) = (self.floats::<1>(times.as_chunks().0), self.floats(values));
        let samplers = json!([{ "input": input, "output": output, "interpolation": how }]);
        let channels = json!([{ "sampler": 0, "target": { "node": 0, "path": path } }]);
        self.add("animations", json!({ "samplers": samplers, "channels": channels }));
        self
    }

    /// Adds a clip in which node 0 goes along X at one metre a second.
    pub fn sliding(self, times: &[f32]) -> Self {
        self.clip("translation", "LINEAR", times, &times.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    pub fn read(&self, options: &ReadOptions) -> Result<Loaded, FormatError> {
        read_bytes(&self.bytes(), Format::Glb, options)
    }

    pub fn motion(&self) -> Clip {
        clip_in(self.read(&ReadOptions::default()).unwrap())
    }

    pub fn character(&self) -> Character {
        self.read(&ReadOptions::default()).unwrap().character.unwrap()
    }

    pub fn notes(&self) -> String {
        format!("{:?}", self.read(&ReadOptions::default()).unwrap().notes)
    }
}

pub fn clip_in(loaded: Loaded) -> Clip {
    let Motion::Clip(clip) = loaded.motion else { panic!() };
    clip
}

#[track_caller]
pub fn assert_at(found: Vec3, wanted: [f32; 3]) {
    assert!(found.abs_diff_eq(wanted.into(), 1e-4), "{found} is not {wanted:?}");
}

fn names(character: &Character) -> Vec<&str> {
    character.skeleton().joints().iter().map(|joint| joint.name.as_str()).collect()
}

#[test]
fn our_own_files_come_back_at_any_rate_and_length() {
    let rates = [(1.0, 30.0), (0.02, 120.0), (3.0, 1.0), (2.0, 30.0 / 1.001), (1.0, 1.0 / 0.033333), (120.0, 120.0)];
    for (seconds, fps) in rates {
        let (original, mut file) = (Action::Wave.clip(seconds, fps), Vec::new());
        write_new(&original, &[], &GltfOptions::default(), &mut file).unwrap();
        let loaded = read_bytes(&file, Format::Glb, &ReadOptions::default()).unwrap();
        assert!(loaded.notes.is_empty() && loaded.character.as_ref().unwrap().is_bare(), "{:?}", loaded.notes);
        let again = clip_in(loaded);
        assert_eq!(again.frame_count(), original.frame_count());
        assert!((again.duration() - original.duration()).abs() < 1e-9, "{fps}: {}", again.frame_time());
        assert_eq!(again.skeleton().joints().iter().filter(|joint| joint.is_end).count(), 5);
        for (found, wanted) in again.points().zip(original.points()).step_by(7) {
            assert_at(found[Landmark::RightHand], wanted[Landmark::RightHand].into());
        }
    }
}

#[test]
fn each_interpolation_has_its_own_shape() {
    let x_at = |clip: &Clip, frame| clip.pose(frame)[0].translation.x;
    let (zero, one) = ([0.0; 3], [1.0, 0.0, 0.0]);
    let step = Draft::arm().clip("translation", "STEP", &[0.0, 0.1, 2.0], &[zero, one, zero]).motion();
    assert_eq!([2, 3, 59, 60].map(|frame| x_at(&step, frame)), [0.0, 1.0, 1.0, 0.0]);

    // x = t³ has slopes 0 and 12 at its ends.
    let keys = [one, zero, zero, [12.0, 0.0, 0.0], [8.0, 0.0, 0.0], one];
    let spline = Draft::arm().clip("translation", "CUBICSPLINE", &[0.0, 2.0], &keys).motion();
    assert_at([15, 30, 45].map(|frame| x_at(&spline, frame)).into(), [0.125, 1.0, 3.375]);

    let keys = [[0.0, 0.0, 0.0, 1.0], QUARTER_ABOUT_Z.map(|part| -part)];
    let turn = Draft::arm().clip("rotation", "LINEAR", &[0.0, 1.0], &keys).motion();
    assert_at(turn.world_pose(10)[1].translation, [-0.5, 0.75_f32.sqrt(), 0.0]);
}

#[test]
fn frames_fall_on_the_keys_and_keep_the_duration() {
    let cases: [(&[f32], usize, f64); 7] = [
        (&[0.0, 1.25], 31, 1.25),
        (&[0.0, 1.0 / 24.0, 7.0 / 24.0], 8, 7.0 / 24.0),
        (&[0.0, 0.033, 0.067, 0.1], 4, 0.1),
        (&[1.0 / 25.0, 2.0 / 25.0, 3.0 / 25.0], 4, 0.12),
        (&[0.0, 0.137, 0.137, 0.7123], 22, 0.7123),
        (&[100.0, 101.0], 31, 1.0),
        (&[0.5], 1, 0.0),
    ];
    for (times, frames, seconds) in cases {
        let clip = Draft::arm().sliding(times).motion();
        assert!(clip.frame_count() == frames && (clip.duration() - seconds).abs() < 1e-6, "{times:?}: {clip:?}");
        assert_at(clip.pose(0)[0].translation, [times[0], 0.0, 0.0]);
        assert_at(clip.pose(frames - 1)[0].translation, [times[times.len() - 1], 0.0, 0.0]);
    }
    let mut options = ReadOptions::default();
    options.fps = Some(60.0);
    assert_eq!(clip_in(Draft::arm().sliding(&[0.0, 1.0]).read(&options).unwrap()).frame_count(), 61);
}

#[test]
fn a_clip_is_chosen_by_name_or_number() {
    let mut draft = Draft::arm().sliding(&[0.0, 1.0]).sliding(&[0.0, 2.0]).sliding(&[0.0, 3.0]);
    (draft.json["animations"][0]["name"], draft.json["animations"][1]["name"]) = (json!("Idle"), json!("Rig|Walking"));
    assert_eq!(draft.character().clip_names(), ["Idle", "Rig|Walking", "Clip3"]);
    assert!(draft.notes().contains("of 3 clips, `Idle` is read"));
    let choose = |name: &str| {
        let mut options = ReadOptions::default();
        options.clip = Some(name.into());
        draft.read(&options).map(|loaded| clip_in(loaded).duration().round())
    };
    assert_eq!(["Idle", "walking", "3"].map(|name| choose(name).unwrap()), [1.0, 2.0, 3.0]);
    let error = choose("Wlaking").unwrap_err();
    assert!(error.cause().contains("`Idle`, `Rig|Walking`") && error.advice().contains("Rig|Walking"), "{error}");
    assert_eq!(choose("0").unwrap_err().kind(), FormatErrorKind::Options);

    assert_eq!(Draft::arm().motion().frame_count(), 1);
    assert!(Draft::arm().notes().contains("no animation"));
}

#[test]
fn scales_matrices_and_mirrors_put_joints_where_their_nodes_are() {
    let mut draft = Draft::arm().clip("scale", "LINEAR", &[0.0, 1.0], &[[1.0; 3], [1.0, 3.0, 1.0]]);
    draft.json["nodes"][0]["rotation"] = json!(QUARTER_ABOUT_Z);
    let mirror = [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1];
    draft.add("nodes", json!({ "name": "Armature", "matrix": mirror, "children": [0] }));
    let clip = draft.motion();
    assert_at(clip.skeleton().rest_world()[2].translation, [2.0, 5.0, 0.0]);
    assert_at(clip.world_pose(30)[2].translation, [6.0, 5.0, 0.0]);

    let mut options = ReadOptions::default();
    options.unit = Some(0.01);
    let small = clip_in(draft.read(&options).unwrap());
    assert_at(small.world_pose(30)[2].translation, [0.06, 0.05, 0.0]);
    assert_eq!((clip.file_space(), small.file_space()), (FileSpace::METRES, FileSpace::CENTIMETRES));
}

#[test]
fn joints_are_bones_what_holds_them_and_their_tips() {
    let mut draft = Draft::of(json!([
        { "name": "Bone", "children": [1, 2] }, { "name": "Bone", "children": [3] }, { "name": "Hat", "mesh": 0 }, {},
        { "name": "Scene", "children": [0, 5] }, { "name": "Camera", "camera": 0 }, { "name": "Marker" },
    ]));
    assert_eq!(names(&draft.character()), ["Scene", "Bone", "Bone_2", "Node3", "Marker"]);
    draft.add("skins", json!({ "joints": [1] }));
    assert_eq!(names(&draft.character()), ["Scene", "Bone", "Bone_2", "Node3"]);
}

#[test]
fn quantised_strided_and_sparse_keys_are_read() {
    let mut draft = Draft::arm().clip("rotation", "LINEAR", &[0.0, 0.1], &[[0.0; 4]; 2]);
    let shorts: [i16; 12] = [0, 0, 0, i16::MAX, 7, 7, 0, 0, i16::MIN, -i16::MAX, 7, 7];
    let view = draft.view(shorts.map(i16::to_le_bytes).as_flattened());
    draft.json["bufferViews"][view]["byteStride"] = json!(12);
    draft.json["accessors"][1] =
        json!({ "bufferView": view, "componentType": 5122, "normalized": true, "count": 2, "type": "VEC4" });
    assert_at(draft.motion().world_pose(1)[1].translation, [-1.0, 0.0, 0.0]);

    let mut draft = Draft::arm().clip("translation", "LINEAR", &[0.0, 0.1, 0.2], &[[4.0, 5.0, 6.0]]);
    let indices = json!({ "bufferView": draft.view(&[1]), "componentType": 5121 });
    let sparse = json!({ "count": 1, "indices": indices, "values": { "bufferView": 1 } });
    draft.json["accessors"][1] = json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse });
    assert_eq!(draft.motion().poses().map(|pose| pose[0].translation.y).collect::<Vec<_>>(), [0.0, 5.0, 0.0]);
}

#[test]
fn each_vrm_dialect_names_its_own_bones_and_expressions() {
    let nodes = json!([{ "name": "a", "children": [1] }, { "name": "b", "children": [2] }, { "name": "c" }, {}]);
    let with = |extensions: Value| {
        let mut draft = Draft::of(nodes.clone());
        draft.json["extensions"] = extensions;
        draft.character()
    };
    let bones = [("hips", 0), ("leftThumbProximal", 1), ("leftThumbIntermediate", 2), ("jaw", -1)];
    let old = json!({
        "humanoid": { "humanBones": bones.map(|(bone, node)| json!({ "bone": bone, "node": node })) },
        "blendShapeMaster": { "blendShapeGroups": [{ "name": "happy" }] },
    });
    let bones =
        json!({ "hips": { "node": 0 }, "leftThumbMetacarpal": { "node": 1 }, "leftThumbProximal": { "node": 2 } });
    let new = json!({ "humanoid": { "humanBones": bones }, "expressions": { "preset": { "happy": { "node": 3 } } } });
    let files = [json!({ "VRM": old }), json!({ "VRMC_vrm": new }), json!({ "VRMC_vrm_animation": new })].map(with);
    for character in &files {
        let wanted = [(Landmark::Hips, 0), (Landmark::LeftThumbProximal, 1), (Landmark::LeftThumbIntermediate, 2)];
        assert_eq!(character.skeleton().humanoid().iter().collect::<Vec<_>>(), wanted);
        assert_eq!((names(character), character.morph_names()), (vec!["a", "b", "c"], &["happy".to_string()][..]));
    }
    assert_eq!(files.map(|character| character.is_vrm()), [true, true, false]);
}

#[test]
fn a_clips_bare_rig_remembers_its_space() {
    let clip = Action::Stand.clip(0.1, 30.0).with_file_space(FileSpace::new(0.0254, Axis::Z));
    let rig = Character::of_clip(&clip);
    assert!(rig.is_bare() && !rig.is_vrm());
    assert_eq!((rig.skeleton(), rig.file_space()), (clip.skeleton(), clip.file_space()));
}
