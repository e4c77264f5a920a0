//! A clip as a glTF animation.

use posewright_core::Clip;
use serde_json::json;

use super::document::{Document, Shape};
use crate::joints;

/// Adds `clip` as an animation, in which each joint drives the node at its place in `nodes`.
pub(super) fn add(document: &mut Document, clip: &Clip, nodes: &[usize], name: &str) -> usize {
    let times = key_times(clip);
    let input = document.add_floats(Shape::Scalar, times.iter().copied(), None);
    document.set_bounds(input, &times[..1], &times[times.len() - 1..]);

    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    let mut track = |node: usize, path: &str, output: usize| {
        channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
        samplers.push(json!({ "input": input, "output": output, "interpolation": "LINEAR" }));
    };
    let moves = joints::moving(clip);
    for (index, (joint, &node)) in clip.skeleton().joints().iter().zip(nodes).enumerate() {
        let keys = || clip.poses().map(|pose| pose[index]);
        if moves[index] {
            let values = keys().flat_map(|local| local.translation.to_array());
            track(node, "translation", document.add_floats(Shape::Vec3, values, None));
        }
        // Still joints get a track too, or they would keep the pose of whatever an engine played before.
        if !joint.is_end || joint.parent.is_none() || keys().any(|local| local.rotation != joint.rest.rotation) {
            let mut previous = joint.rest.rotation;
            let values = keys().flat_map(|local| {
                let rotation = local.rotation.normalize();
                previous = if rotation.dot(previous) < 0.0 { -rotation } else { rotation };
                previous.to_array()
            });
            track(node, "rotation", document.add_floats(Shape::Vec4, values, None));
        }
    }
    document.add("animations", json!({ "name": name, "samplers": samplers, "channels": channels }))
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
