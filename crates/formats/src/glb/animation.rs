//! A clip as a glTF animation.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};
use posewright_core::{Clip, Transform, rotation};
use serde_json::{Value, json};

use super::document::{GltfBuilder, add_channel};
use crate::gltf::morphs::{self, Morphs};
use crate::gltf::{Baking, Trs, extras, list};
use crate::{Named, keys};

/// A node has not moved if it stays within this many of its own units of its rest place, plus this share of its offset.
const STILL_UNITS: f32 = 1e-6;
const STILL_SHARE: f32 = 1e-5;
/// A node has not turned if it stays within this many radians of its rest rotation.
const STILL_RADIANS: f32 = 1e-5;

/// The node that a joint drives.
pub(super) struct Driven {
    pub node: usize,
    pub rest: Trs,
    /// Whether it gets a track even when still, lest it keep the pose of whatever an engine played before.
    pub holds_rotation: bool,
    pub holds_translation: bool,
    pub holds_scale: bool,
}

/// An animation that is being written. Its channels share their key times, unless they drop some.
struct Animation {
    json: Value,
    times: Vec<f32>,
    input: usize,
}

impl Animation {
    /// Adds a channel with `values` for every frame, of which it may have only those `kept`.
    fn add(&mut self, document: &mut GltfBuilder, node: usize, path: &str, values: &[f32], kept: Option<Vec<usize>>) {
        let (input, output) = match kept {
            None => (self.input, document.add_keys(path, values)),
            Some(kept) => {
                let width = values.len() / self.times.len();
                let times: Vec<f32> = kept.iter().map(|&key| self.times[key]).collect();
                let values: Vec<f32> = kept.iter().flat_map(|&key| &values[key * width..][..width]).copied().collect();
                (add_times(document, &times), document.add_keys(path, &values))
            }
        };
        add_channel(&mut self.json, json!({ "input": input, "output": output, "interpolation": "LINEAR" }), node, path);
    }

    fn channel_count(&self) -> usize {
        list(&self.json["channels"]).len()
    }
}

fn add_times(document: &mut GltfBuilder, times: &[f32]) -> usize {
    let input = document.add_floats(1, times, None);
    document.set_bounds(input, &times[..1], &times[times.len() - 1..]);
    input
}

/// Adds `clip` as an animation of the `driven` nodes, one for each joint.
///
/// `unit` is that of a character's own document, in metres. With none, the nodes are in metres and rest unscaled.
fn add(document: &mut GltfBuilder, (name, clip): Named, driven: &[Driven], unit: Option<f32>, tolerance: Option<f32>) {
    let scales = clip.scales();
    let rest: Vec<Trs> = driven.iter().map(|node| node.rest).collect();
    let unbaked = unit.or((!scales.is_empty()).then_some(1.0)).map(|unit| node_poses(clip, &rest, &scales, unit));
    let poses: Vec<&[Transform]> =
        unbaked.as_ref().map_or(clip.poses(), |all| all.chunks_exact(driven.len())).collect();
    let times = key_times(clip);
    let allowances = tolerance.map(|tolerance| keys::allowances(clip, tolerance));
    let json = json!({ "name": free_name(&document.json, name), "samplers": [], "channels": [] });
    let mut animation = Animation { json, input: add_times(document, &times), times };

    for (joint, target) in driven.iter().enumerate() {
        let (rest, before) = (target.rest, animation.channel_count());
        let keys = || poses.iter().map(|pose| pose[joint]);
        let still = STILL_UNITS + STILL_SHARE * rest.translation.length();
        if target.holds_translation || keys().any(|key| key.translation.distance(rest.translation) > still) {
            let values: Vec<[f32; 3]> = keys().map(|key| key.translation.to_array()).collect();
            // A node's own units may be any length.
            let [own, metres] = [
                keys().map(|key| key.translation.length()).sum::<f32>(),
                clip.poses().map(|pose| pose[joint].translation.length()).sum(),
            ];
            let allowed = allowances.as_ref().map(|all| all[joint].0 * own / metres.max(1e-9));
            let at = |key: usize| Vec3::from(values[key]);
            let miss = |[from, to]: [usize; 2], share, key| at(from).lerp(at(to), share).distance(at(key));
            let kept = allowed.map(|allowed| keys::needed(values.len(), allowed, miss));
            animation.add(document, target.node, "translation", values.as_flattened(), kept);
        }
        // An animation must have a channel.
        let holds = target.holds_rotation || (animation.channel_count() == 0 && joint + 1 == driven.len());
        if holds || keys().any(|key| rotation::distance(key.rotation, rest.rotation) > STILL_RADIANS) {
            let mut previous = rest.rotation;
            let values = keys().map(|key| {
                let rotation = key.rotation.normalize();
                previous = if rotation.dot(previous) < 0.0 { -rotation } else { rotation };
                previous.to_array()
            });
            let values: Vec<[f32; 4]> = values.collect();
            let at = |key: usize| Quat::from_array(values[key]);
            let miss = |ends: [usize; 2], share, key| {
                let [from, to] = ends.map(at);
                // A player goes the short way round.
                if from.dot(to) < 0.0 { f32::INFINITY } else { rotation::distance(from.slerp(to, share), at(key)) }
            };
            let kept = allowances.as_ref().map(|all| keys::needed(values.len(), all[joint].1, miss));
            animation.add(document, target.node, "rotation", values.as_flattened(), kept);
        }
        if target.holds_scale || scales.contains_key(&joint) {
            let factor = |frame: usize| scales.get(&joint).map_or(Vec3::ONE, |factors| factors[frame]);
            let values: Vec<f32> = (0..poses.len()).flat_map(|frame| (factor(frame) * rest.scale).to_array()).collect();
            animation.add(document, target.node, "scale", &values, None);
        }
        if animation.channel_count() > before {
            replace_matrix(document, target.node, Some(rest));
        }
    }
    let morphs = Morphs::of(&document.json);
    for (node, weights) in weight_keys(&document.json, &morphs, clip) {
        animation.add(document, node, "weights", &weights, None);
        replace_matrix(document, node, None);
    }
    if let Some(own) = extras::of_clip(clip, clip.weights().any(|(name, _)| !morphs.has_target(name))) {
        animation.json["extras"][extras::KEY] = own;
    }
    document.add("animations", animation.json);
}

/// Adds each of `clips`. A node that any of them moves is held by all.
pub(super) fn add_all(
    document: &mut GltfBuilder,
    clips: &[Named],
    mut driven: Vec<Driven>,
    unit: Option<f32>,
    tolerance: Option<f32>,
) {
    for (joint, node) in driven.iter_mut().enumerate().filter(|_| clips.len() > 1) {
        let rest = clips[0].1.skeleton().joints()[joint].rest;
        let keys = || clips.iter().flat_map(|clip| clip.1.poses()).map(|pose| pose[joint]);
        node.holds_translation |= keys().any(|key| key.translation.distance(rest.translation) > STILL_SHARE);
        node.holds_rotation |= keys().any(|key| rotation::distance(key.rotation, rest.rotation) > STILL_RADIANS);
    }
    for &clip in clips {
        add(document, clip, &driven, unit, tolerance);
    }
}

/// Each node's own translation and rotation, frame after frame. A clip's poses have every scale baked into them.
fn node_poses(clip: &Clip, rest: &[Trs], scales: &BTreeMap<usize, Vec<Vec3>>, unit: f32) -> Vec<Transform> {
    let parents: Vec<Option<usize>> = clip.skeleton().joints().iter().map(|joint| joint.parent).collect();
    let (mut baking, mut poses) = (Baking::new(&parents, unit), Vec::with_capacity(clip.frame_count() * rest.len()));
    for (frame, pose) in clip.poses().enumerate() {
        for (joint, (&local, node)) in pose.iter().zip(rest).enumerate() {
            let scale = node.scale * scales.get(&joint).map_or(Vec3::ONE, |factors| factors[frame]);
            poses.push(baking.unbake(joint, local, &Trs { scale, ..*node }));
        }
    }
    poses
}

/// The poses of a clip on nodes that are in metres and rest unscaled, whose scales are its curves.
pub(crate) fn unbaked(clip: &Clip) -> Vec<Transform> {
    let scales = clip.scales();
    let rest: Vec<Trs> = clip.skeleton().joints().iter().map(|joint| joint.rest.into()).collect();
    if scales.is_empty() { clip.all_poses().to_vec() } else { node_poses(clip, &rest, &scales, 1.0) }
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

/// An animated node may not have a `matrix`. Its parts are worked out unless they are `known`.
fn replace_matrix(document: &mut GltfBuilder, node: usize, known: Option<Trs>) {
    let Some(node) = document.json["nodes"].get_mut(node).and_then(Value::as_object_mut) else { return };
    let Some(matrix) = node.shift_remove("matrix") else { return };
    let matrix = serde_json::from_value(matrix).map_or(Mat4::IDENTITY, |columns| Mat4::from_cols_array(&columns));
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let rest = known.unwrap_or(Trs { translation, rotation, scale });
    node.insert("translation".into(), json!(rest.translation.to_array()));
    // A matrix that scales to nothing has no rotation.
    if rest.rotation.is_finite() {
        node.insert("rotation".into(), json!(rest.rotation.normalize().to_array()));
    }
    node.insert("scale".into(), json!(rest.scale.to_array()));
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
