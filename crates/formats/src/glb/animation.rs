//! A clip as a glTF animation.

use std::io;

use glam::{Mat4, Vec3};
use posewright_core::{Clip, Transform, rotation};
use serde_json::{Value, json};

use super::document::{Document, Shape};
use super::{GltfOptions, ScaleTrack, invalid, morphs};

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
}

/// The channels of one animation, which share their key times.
struct Tracks {
    input: usize,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Tracks {
    fn add(&mut self, document: &mut Document, node: usize, path: &str, shape: Shape, keys: impl Iterator<Item = f32>) {
        let output = document.add_floats(shape, keys, None);
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers.push(json!({ "input": self.input, "output": output, "interpolation": "LINEAR" }));
    }
}

/// Adds an animation with the timing of `clip`. `poses` has the own transform of each of `driven`, frame after frame.
pub(super) fn add(
    document: &mut Document,
    clip: &Clip,
    poses: &[&[Transform]],
    driven: &[Driven],
    options: &GltfOptions,
) -> io::Result<()> {
    check_scales(&options.scales, clip)?;
    let times = key_times(clip);
    let input = document.add_floats(Shape::Scalar, times.iter().copied(), None);
    document.set_bounds(input, &times[..1], &times[times.len() - 1..]);
    let mut tracks = Tracks { input, samplers: Vec::new(), channels: Vec::new() };

    for (joint, target) in driven.iter().enumerate() {
        let (rest, before) = (target.rest, tracks.channels.len());
        let keys = || poses.iter().map(|pose| pose[joint]);
        let still = STILL_UNITS + STILL_SHARE * rest.translation.length();
        if target.holds_translation || keys().any(|key| key.translation.distance(rest.translation) > still) {
            let values = keys().flat_map(|key| key.translation.to_array());
            tracks.add(document, target.node, "translation", Shape::Vec3, values);
        }
        // An animation must have a channel.
        let holds = target.holds_rotation || (tracks.channels.is_empty() && joint + 1 == driven.len());
        if holds || keys().any(|key| rotation::distance(key.rotation, rest.rotation) > STILL_RADIANS) {
            let mut previous = rest.rotation;
            let values = keys().flat_map(|key| {
                let rotation = key.rotation.normalize();
                previous = if rotation.dot(previous) < 0.0 { -rotation } else { rotation };
                previous.to_array()
            });
            tracks.add(document, target.node, "rotation", Shape::Vec4, values);
        }
        if let Some(track) = options.scales.iter().find(|track| track.joint == joint) {
            let values = track.factors.iter().flat_map(|&factor| (factor * target.scale).to_array());
            tracks.add(document, target.node, "scale", Shape::Vec3, values);
        }
        if tracks.channels.len() > before {
            replace_matrix(document, target.node, |_| (rest, target.scale));
        }
    }
    for (node, weights) in morphs::keys(&document.json, &options.morphs, clip.frame_count())? {
        tracks.add(document, node, "weights", Shape::Scalar, weights.into_iter());
        replace_matrix(document, node, |matrix| {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            (Transform::new(rotation, translation), scale)
        });
    }
    let name = free_name(&document.json, &options.name);
    document.add("animations", json!({ "name": name, "samplers": tracks.samplers, "channels": tracks.channels }));
    Ok(())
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

fn check_scales(tracks: &[ScaleTrack], clip: &Clip) -> io::Result<()> {
    for (index, ScaleTrack { joint, factors }) in tracks.iter().enumerate() {
        let Some(name) = clip.skeleton().joints().get(*joint).map(|joint| &joint.name) else {
            return Err(invalid(format!("a scale track is for joint {joint}, which the clip lacks")));
        };
        if factors.len() != clip.frame_count() || !factors.iter().all(|factor| factor.is_finite()) {
            return Err(invalid(format!("the scale track of `{name}` needs one finite value for each frame")));
        }
        if tracks[..index].iter().any(|earlier| earlier.joint == *joint) {
            return Err(invalid(format!("`{name}` has two scale tracks; give it one")));
        }
    }
    Ok(())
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
