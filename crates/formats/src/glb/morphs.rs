//! Morph targets, and the keys of their weights.

use std::io;

use glam::Vec3;
use serde_json::{Value, json};

use super::document::Document;
use super::{MorphTrack, index, invalid, list};

/// Adds a target for each track to the primitive that was made of mesh number `mesh`, which has `vertices`.
pub(super) fn targets(
    document: &mut Document,
    tracks: &[MorphTrack],
    mesh: usize,
    vertices: usize,
) -> io::Result<Value> {
    let still = vec![Vec3::ZERO; vertices];
    let target = |track: &MorphTrack| {
        let offsets = track.offsets.get(mesh).filter(|offsets| !offsets.is_empty()).unwrap_or(&still);
        if offsets.len() != vertices || !offsets.iter().all(|offset| offset.is_finite()) {
            let name = &track.name;
            return Err(invalid(format!("morph `{name}` needs one finite offset for each vertex of mesh {mesh}")));
        }
        Ok(json!({ "POSITION": document.add_positions(offsets) }))
    };
    tracks.iter().map(target).collect()
}

/// Each node whose mesh a track drives, with the weights of all that mesh's targets, frame after frame.
pub(super) fn keys(json: &Value, tracks: &[MorphTrack], frames: usize) -> io::Result<Vec<(usize, Vec<f32>)>> {
    for (at, MorphTrack { name, weights, .. }) in tracks.iter().enumerate() {
        if weights.len() != frames || !weights.iter().all(|weight| weight.is_finite()) {
            return Err(invalid(format!("morph `{name}` needs one finite weight for each frame")));
        }
        if tracks[..at].iter().any(|earlier| earlier.name == *name) {
            return Err(invalid(format!("morph `{name}` has two tracks; give it one")));
        }
    }
    let (mut keys, mut known) = (Vec::new(), Vec::new());
    for (number, node) in list(&json["nodes"]).iter().enumerate() {
        let Some(mesh) = index(&node["mesh"]).map(|mesh| &json["meshes"][mesh]) else { continue };
        let names = target_names(mesh);
        known.extend(names.iter().flatten().copied());
        let track_of = |name: &Option<&str>| tracks.iter().find(|track| Some(track.name.as_str()) == *name);
        let drivers: Vec<Option<&MorphTrack>> = names.iter().map(track_of).collect();
        if drivers.iter().any(Option::is_some) {
            let at_rest = node.get("weights").unwrap_or(&mesh["weights"]);
            let weight = |frame: usize, target: usize| match drivers[target] {
                Some(track) => track.weights[frame],
                None => at_rest[target].as_f64().unwrap_or(0.0) as f32,
            };
            keys.push((
                number,
                (0..frames * names.len()).map(|at| weight(at / names.len(), at % names.len())).collect(),
            ));
        }
    }
    let Some(lost) = tracks.iter().find(|track| !known.contains(&track.name.as_str())) else { return Ok(keys) };
    known.sort_unstable();
    known.dedup();
    let remedy =
        if known.is_empty() { "it has none with a name".into() } else { format!("it has {}", known.join(", ")) };
    Err(invalid(format!("the character has no morph target called `{}`; {remedy}", lost.name)))
}

/// A name for each of a mesh's targets. Older VRM exporters put them on the primitives.
fn target_names(mesh: &Value) -> Vec<Option<&str>> {
    let first = &mesh["primitives"][0];
    let names = mesh["extras"].get("targetNames").unwrap_or(&first["extras"]["targetNames"]);
    (0..list(&first["targets"]).len()).map(|target| names[target].as_str()).collect()
}
