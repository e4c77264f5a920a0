//! A clip as a stack of curves.

use glam::DVec3;

use super::records::{FbxScene, Record, field, properties, property};
use super::skin::MorphChannels;
use super::{CENTIMETRES, SceneRig, bears_body, degrees};
use crate::gltf::extras;
use crate::{Named, keys};

/// FBX's ticks in a second.
const TICKS: f64 = 46_186_158_000.0;
/// Keys are joined by straight lines.
const LINEAR: i32 = 0x4 | 0x100 | 0x2000 | 0x4000;
/// Two tangents of nothing, and their usual weights in the bits of the third number.
const TANGENTS: [f32; 4] = [0.0, 0.0, f32::from_bits(0x0D05_0D05), 0.0];
/// A joint that moves less than this, in centimetres, keeps its place with no curve.
const STILL: f64 = 1e-4;

fn ticks(seconds: f64) -> i64 {
    (seconds * TICKS).round() as i64
}

pub fn time(name: &str, seconds: f64) -> Record {
    property([name, "KTime", "Time", ""], ticks(seconds))
}

struct AnimationLayer<'a> {
    scene: &'a mut FbxScene,
    id: i64,
    frame_time: f64,
}

impl AnimationLayer<'_> {
    /// Drives the `target` property of an object by a curve for each of its parts, with only the keys that it needs if
    /// any error is `allowed`.
    fn add(&mut self, object: i64, [name, target]: [&str; 2], parts: &[(&str, Vec<f32>)], allowed: Option<f32>) {
        let defaults = parts.iter().map(|(part, values)| property([part, "Number", "", "A"], f64::from(values[0])));
        let node =
            self.scene.add(["AnimationCurveNode", "AnimCurveNode", ""], name, vec![properties(defaults.collect())]);
        self.scene.connect(node, self.id);
        self.scene.drive(node, object, target);
        // The parts share their keys, as some readers need.
        let miss = |[from, to]: [usize; 2], share: f32, key: usize| {
            parts.iter().map(|(_, at)| (at[from] + (at[to] - at[from]) * share - at[key]).abs()).sum()
        };
        let count = parts[0].1.len();
        let kept = allowed.map_or_else(|| (0..count).collect(), |allowed| keys::needed(count, allowed, miss));
        for (part, values) in parts {
            let children = vec![
                field("Default", f64::from(values[0])),
                field("KeyVer", 4008),
                field("KeyTime", kept.iter().map(|&key| ticks(key as f64 * self.frame_time)).collect::<Vec<_>>()),
                field("KeyValueFloat", kept.iter().map(|&key| values[key]).collect::<Vec<_>>()),
                field("KeyAttrFlags", vec![LINEAR]),
                field("KeyAttrDataFloat", TANGENTS.to_vec()),
                field("KeyAttrRefCount", vec![kept.len() as i32]),
            ];
            let curve = self.scene.add(["AnimationCurve", "AnimCurve", ""], "", children);
            self.scene.drive(curve, node, part);
        }
    }

    fn add_vectors(&mut self, object: i64, names: [&str; 2], values: &[DVec3], allowed: Option<f32>) {
        let parts =
            [0, 1, 2].map(|axis| (["d|X", "d|Y", "d|Z"][axis], values.iter().map(|it| it[axis] as f32).collect()));
        self.add(object, names, &parts, allowed);
    }
}

/// Adds the clip's stack, and gives its entry in the list of takes.
pub fn add(
    (name, clip): Named,
    rig: &SceneRig,
    shapes: &MorphChannels,
    tolerance: Option<f32>,
    scene: &mut FbxScene,
) -> Record {
    let (skeleton, seconds) = (clip.skeleton(), clip.duration());
    let span = [("LocalStart", 0.0), ("LocalStop", seconds), ("ReferenceStart", 0.0), ("ReferenceStop", seconds)];
    let notes =
        extras::of_clip(clip, false).map(|notes| property([extras::KEY, "KString", "", "U"], notes.to_string()));
    let entries = span.into_iter().map(|(name, seconds)| time(name, seconds)).chain(notes).collect();
    let stack = scene.add(["AnimationStack", "AnimStack", ""], name, vec![properties(entries)]);
    // assimp drops a layer that holds no record.
    let id = scene.add(["AnimationLayer", "AnimLayer", ""], name, vec![properties(Vec::new())]);
    scene.connect(id, stack);
    let mut layer = AnimationLayer { scene, id, frame_time: clip.frame_time() };

    let (poses, scales) = (crate::glb::unbaked(clip), clip.scales());
    let allowances = tolerance.map(|tolerance| keys::allowances(clip, tolerance));
    for (joint, &bone) in rig.bones.iter().enumerate() {
        let keys = || poses.iter().skip(joint).step_by(rig.bones.len()).map(|&key| rig.local(joint, key));
        let (rest, allowed) = (rig.rest[joint], allowances.as_ref().map(|all| all[joint]));
        let places: Vec<DVec3> = keys().map(|key| key.translation.as_dvec3() * CENTIMETRES).collect();
        if bears_body(skeleton, joint)
            || places.iter().any(|place| place.distance(rest.translation.as_dvec3() * CENTIMETRES) > STILL)
        {
            layer.add_vectors(bone, ["T", "Lcl Translation"], &places, allowed.map(|it| it.0 * CENTIMETRES as f32));
        }
        let unrolled = keys().scan(degrees(rest.rotation.as_dquat(), DVec3::ZERO), |before, key| {
            *before = degrees(key.rotation.as_dquat(), *before);
            Some(*before)
        });
        let angles: Vec<DVec3> = unrolled.collect();
        layer.add_vectors(bone, ["R", "Lcl Rotation"], &angles, allowed.map(|it| it.1.to_degrees()));
        if let Some(factors) = scales.get(&joint) {
            let factors: Vec<DVec3> = factors.iter().map(|it| it.as_dvec3()).collect();
            layer.add_vectors(bone, ["S", "Lcl Scaling"], &factors, None);
        }
    }
    for (morph, weights) in rig.character.morph_weights(clip.weights()) {
        for &channel in shapes.get(&morph).into_iter().flatten() {
            let percent = weights.iter().map(|weight| 100.0 * weight).collect();
            layer.add(channel, ["DeformPercent"; 2], &[("d|DeformPercent", percent)], None);
        }
    }
    let spans = ["LocalTime", "ReferenceTime"].map(|key| field(key, 0_i64).and(ticks(seconds)));
    field("Take", name).with(vec![field("FileName", format!("{name}.tak"))]).with(spans.into())
}
