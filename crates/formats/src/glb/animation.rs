//! A clip as a glTF animation.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};
use posewright_core::{Clip, Transform, rotation};
use serde_json::{Value, json};

use super::document::{Document, Shape};
use super::options::GltfOptions;
use crate::gltf::morphs::{self, Morphs};
use crate::gltf::{Baking, Trs, extras};
use crate::keys;

/// A node has not moved if it stays within this many of its own units of its rest place, plus this share of its offset.
const STILL_UNITS: f32 = 1e-6;
const STILL_SHARE: f32 = 1e-5;
/// A node has not turned if it stays within this many radians of its rest rotation.
const STILL_RADIANS: f32 = 1e-5;

/// The node that a joint drives.
pub(super) struct Driven {
    pub node: usize,
    /// The node's own translation and rotation at rest.
    pub rest: Transform,
    pub scale: Vec3,
    /// Whether it gets a track even when still, lest it keep the pose of whatever an engine played before.
    pub holds_rotation: bool,
    pub holds_translation: bool,
    pub holds_scale: bool,
}

/// The channels of one animation, which share their key times.
struct Channels {
    times: Vec<f32>,
    input: usize,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Channels {
    fn add(&mut self, document: &mut Document, node: usize, path: &str, shape: Shape, keys: impl Iterator<Item = f32>) {
        self.add_at(self.input, document, node, path, shape, keys);
    }

    /// A channel with only the keys that it needs, if any error is `allowed`. `miss` is as for [`keys::needed`].
    fn add_thinned<const N: usize>(
        &mut self,
        document: &mut Document,
        (node, path, shape): (usize, &str, Shape),
        values: Vec<[f32; N]>,
        allowed: Option<f32>,
        miss: impl Fn([[f32; N]; 2], f32, [f32; N]) -> f32,
    ) {
        let Some(allowed) = allowed else { return self.add(document, node, path, shape, values.into_iter().flatten()) };
        let kept = keys::needed(values.len(), allowed, |ends, share, key| {
            miss(ends.map(|end| values[end]), share, values[key])
        });
        let input = add_times(document, &kept.iter().map(|&key| self.times[key]).collect::<Vec<_>>());
        self.add_at(input, document, node, path, shape, kept.into_iter().flat_map(|key| values[key]));
    }

    fn add_at(
        &mut self,
        input: usize,
        document: &mut Document,
        node: usize,
        path: &str,
        shape: Shape,
        keys: impl Iterator<Item = f32>,
    ) {
        let output = document.add_floats(shape, keys, None);
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers.push(json!({ "input": input, "output": output, "interpolation": "LINEAR" }));
    }
}

fn add_times(document: &mut Document, times: &[f32]) -> usize {
    let input = document.add_floats(Shape::Scalar, times.iter().copied(), None);
    document.set_bounds(input, &times[..1], &times[times.len() - 1..]);
    input
}

/// Adds `clip` as an animation of the `driven` nodes, one for each joint.
///
/// `unit` is that of a character's own document, in metres. With none, the nodes are in metres and rest unscaled.
fn add(document: &mut Document, clip: &Clip, driven: &[Driven], unit: Option<f32>, options: &GltfOptions) {
    let scales = clip.scales();
    let unbaked = unit.or((!scales.is_empty()).then_some(1.0)).map(|unit| node_poses(clip, driven, &scales, unit));
    let poses: Vec<&[Transform]> =
        unbaked.as_ref().map_or(clip.poses(), |all| all.chunks_exact(driven.len())).collect();
    let times = key_times(clip);
    let allowances = options.tolerance.map(|tolerance| keys::allowances(clip, tolerance));
    let mut tracks = Channels { input: add_times(document, &times), times, samplers: Vec::new(), channels: Vec::new() };

    for (joint, target) in driven.iter().enumerate() {
        let (rest, before) = (target.rest, tracks.channels.len());
        let keys = || poses.iter().map(|pose| pose[joint]);
        let still = STILL_UNITS + STILL_SHARE * rest.translation.length();
        if target.holds_translation || keys().any(|key| key.translation.distance(rest.translation) > still) {
            let values = keys().map(|key| key.translation.to_array()).collect();
            // A node's own units may be any length.
            let [own, metres] = [
                keys().map(|key| key.translation.length()).sum::<f32>(),
                clip.poses().map(|pose| pose[joint].translation.length()).sum(),
            ];
            let allowed = allowances.as_ref().map(|all| all[joint].0 * own / metres.max(1e-9));
            let miss = |[from, to]: [[f32; 3]; 2], share, key: [f32; 3]| {
                Vec3::from(from).lerp(to.into(), share).distance(key.into())
            };
            tracks.add_thinned(document, (target.node, "translation", Shape::Vec3), values, allowed, miss);
        }
        // An animation must have a channel.
        let holds = target.holds_rotation || (tracks.channels.is_empty() && joint + 1 == driven.len());
        if holds || keys().any(|key| rotation::distance(key.rotation, rest.rotation) > STILL_RADIANS) {
            let mut previous = rest.rotation;
            let values = keys().map(|key| {
                let rotation = key.rotation.normalize();
                previous = if rotation.dot(previous) < 0.0 { -rotation } else { rotation };
                previous.to_array()
            });
            let miss = |ends: [[f32; 4]; 2], share, key| {
                let [from, to] = ends.map(Quat::from_array);
                // A player goes the short way round.
                if from.dot(to) < 0.0 {
                    f32::INFINITY
                } else {
                    rotation::distance(from.slerp(to, share), Quat::from_array(key))
                }
            };
            let allowed = allowances.as_ref().map(|all| all[joint].1);
            tracks.add_thinned(document, (target.node, "rotation", Shape::Vec4), values.collect(), allowed, miss);
        }
        if target.holds_scale || scales.contains_key(&joint) {
            let factor = |frame: usize| scales.get(&joint).map_or(Vec3::ONE, |factors| factors[frame]);
            let values = (0..poses.len()).flat_map(|frame| (factor(frame) * target.scale).to_array());
            tracks.add(document, target.node, "scale", Shape::Vec3, values);
        }
        if tracks.channels.len() > before {
            replace_matrix(document, target.node, |_| (rest, target.scale));
        }
    }
    let morphs = Morphs::of(&document.json);
    for (node, weights) in weight_keys(&document.json, &morphs, clip) {
        tracks.add(document, node, "weights", Shape::Scalar, weights.into_iter());
        replace_matrix(document, node, |matrix| {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            (Transform::new(rotation, translation), scale)
        });
    }
    let name = free_name(&document.json, &options.name);
    let mut animation = json!({ "name": name, "samplers": tracks.samplers, "channels": tracks.channels });
    if let Some(extras) = extras::of_clip(clip, clip.weights().any(|(name, _)| !morphs.has_target(name))) {
        animation["extras"] = extras;
    }
    document.add("animations", animation);
}

/// Adds each of `clips`. A node that any of them moves is held by all.
pub(super) fn add_all(
    document: &mut Document,
    clips: &[keys::Named],
    mut driven: Vec<Driven>,
    unit: Option<f32>,
    options: &GltfOptions,
) {
    for (joint, node) in driven.iter_mut().enumerate().filter(|_| clips.len() > 1) {
        let rest = clips[0].1.skeleton().joints()[joint].rest;
        let keys = || clips.iter().flat_map(|clip| clip.1.poses()).map(|pose| pose[joint]);
        node.holds_translation |= keys().any(|key| key.translation.distance(rest.translation) > STILL_SHARE);
        node.holds_rotation |= keys().any(|key| rotation::distance(key.rotation, rest.rotation) > STILL_RADIANS);
    }
    for &(name, clip) in clips {
        add(document, clip, &driven, unit, &GltfOptions { name: name.into(), ..options.clone() });
    }
}

/// Each node's own translation and rotation, frame after frame. A clip's poses have every scale baked into them.
fn node_poses(clip: &Clip, driven: &[Driven], scales: &BTreeMap<usize, Vec<Vec3>>, unit: f32) -> Vec<Transform> {
    let parents: Vec<Option<usize>> = clip.skeleton().joints().iter().map(|joint| joint.parent).collect();
    let (mut baking, mut poses) = (Baking::new(&parents, unit), Vec::with_capacity(clip.frame_count() * driven.len()));
    for (frame, pose) in clip.poses().enumerate() {
        for (joint, (&local, node)) in pose.iter().zip(driven).enumerate() {
            let scale = node.scale * scales.get(&joint).map_or(Vec3::ONE, |factors| factors[frame]);
            let at_rest = Trs { translation: node.rest.translation, rotation: node.rest.rotation, scale };
            poses.push(baking.unbake(joint, local, &at_rest));
        }
    }
    poses
}

/// The poses of a clip on nodes that are in metres and rest unscaled, whose scales are its curves.
pub(crate) fn unbaked(clip: &Clip) -> Vec<Transform> {
    let (scales, joints) = (clip.scales(), clip.skeleton().joints().iter().enumerate());
    let plain = |(node, joint): (usize, &posewright_core::Joint)| Driven {
        node,
        rest: joint.rest,
        scale: Vec3::ONE,
        holds_rotation: false,
        holds_translation: false,
        holds_scale: false,
    };
    if scales.is_empty() {
        clip.poses().flatten().copied().collect()
    } else {
        node_poses(clip, &joints.map(plain).collect::<Vec<_>>(), &scales, 1.0)
    }
}

/// Each node whose mesh a curve drives, with the weights of all that mesh's targets, frame after frame.
fn weight_keys(json: &Value, morphs: &Morphs, clip: &Clip) -> Vec<(usize, Vec<f32>)> {
    let mut driven: BTreeMap<usize, BTreeMap<usize, Vec<f32>>> = BTreeMap::new();
    for (name, weights) in clip.weights() {
        for bind in morphs.binds(name) {
            let sums = driven.entry(bind.node).or_default().entry(bind.target).or_insert(vec![0.0; weights.len()]);
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * bind.share);
        }
    }
    let mut keys = Vec::new();
    for (node, sums) in driven {
        let targets = morphs::targets_of(json, node);
        let mut weights = Vec::with_capacity(clip.frame_count() * targets.len());
        for frame in 0..clip.frame_count() {
            let weight = |target: usize| sums.get(&target).map_or(targets[target].1, |sums| sums[frame]);
            weights.extend((0..targets.len()).map(weight));
        }
        keys.extend((!targets.is_empty()).then_some((node, weights)));
    }
    keys
}

/// An animated node may not have a `matrix`.
fn replace_matrix(document: &mut Document, node: usize, parts: impl FnOnce(Mat4) -> (Transform, Vec3)) {
    let Some(node) = document.json["nodes"].get_mut(node).and_then(Value::as_object_mut) else { return };
    let Some(matrix) = node.shift_remove("matrix") else { return };
    let matrix = serde_json::from_value(matrix).map_or(Mat4::IDENTITY, |columns| Mat4::from_cols_array(&columns));
    let (rest, scale) = parts(matrix);
    node.insert("translation".into(), json!(rest.translation.to_array()));
    // A matrix that scales to nothing has no rotation.
    if rest.rotation.is_finite() {
        node.insert("rotation".into(), json!(rest.rotation.normalize().to_array()));
    }
    node.insert("scale".into(), json!(scale.to_array()));
}

/// A clip is found by its name, here in any letter case, so a kept clip must not share it.
fn free_name(json: &Value, wanted: &str) -> String {
    let kept = crate::gltf::clip_names(json);
    let is_free = |name: &String| kept.iter().all(|kept| kept.to_lowercase() != name.to_lowercase());
    let suffixed = (2..).map(|suffix| format!("{wanted}_{suffix}"));
    std::iter::once(wanted.to_owned()).chain(suffixed).find(is_free).unwrap_or_default()
}

/// Seconds from zero, rising strictly even where `f32` would round two frames together.
fn key_times(clip: &Clip) -> Vec<f32> {
    let mut earliest = 0.0_f32;
    let time_of = |frame: usize| {
        let time = ((frame as f64 * clip.frame_time()) as f32).max(earliest);
        earliest = time.next_up();
        time
    };
    (0..clip.frame_count()).map(time_of).collect()
}
