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
    let expressions: Vec<Option<&Value>> = tracks.iter().map(|track| expression(json, &track.name)).collect();
    let mut found: Vec<bool> = expressions.iter().map(Option::is_some).collect();
    for (number, node) in list(&json["nodes"]).iter().enumerate() {
        let Some(mesh_number) = index(&node["mesh"]) else { continue };
        let mesh = &json["meshes"][mesh_number];
        let names = target_names(mesh);
        known.extend(names.iter().flatten().copied());
        let mesh_name = mesh["name"].as_str().map_or_else(|| format!("Mesh{mesh_number}"), String::from);
        // For each target, the tracks that drive it and by how much.
        let mut drivers = vec![Vec::new(); names.len()];
        for (target, name) in names.iter().enumerate() {
            let name = name.map_or_else(|| format!("{mesh_name}.{target}"), String::from);
            for (at, track) in tracks.iter().enumerate() {
                let bound = expressions[at].and_then(|expression| share(expression, number, mesh_number, target));
                if let Some(share) = bound.or((track.name == name).then_some(1.0)) {
                    drivers[target].push((track, share));
                    found[at] = true;
                }
            }
        }
        if drivers.iter().any(|drivers| !drivers.is_empty()) {
            let at_rest = node.get("weights").unwrap_or(&mesh["weights"]);
            let weight = |frame: usize, target: usize| match &drivers[target][..] {
                [] => at_rest[target].as_f64().unwrap_or(0.0) as f32,
                drivers => drivers.iter().map(|(track, share)| track.weights[frame] * share).sum(),
            };
            keys.push((
                number,
                (0..frames * names.len()).map(|at| weight(at / names.len(), at % names.len())).collect(),
            ));
        }
    }
    let Some((lost, _)) = tracks.iter().zip(found).find(|&(_, found)| !found) else { return Ok(keys) };
    known.sort_unstable();
    known.dedup();
    let remedy =
        if known.is_empty() { "it has none with a name".into() } else { format!("it has {}", known.join(", ")) };
    Err(invalid(format!("the character has no morph target called `{}`; {remedy}", lost.name)))
}

/// The VRM expression called `name`, of either version.
fn expression<'a>(json: &'a Value, name: &str) -> Option<&'a Value> {
    let (new, old) = (&json["extensions"]["VRMC_vrm"]["expressions"], &json["extensions"]["VRM"]["blendShapeMaster"]);
    let is_named = |group: &&Value| group["name"] == name || group["presetName"] == name;
    new["preset"].get(name).or(new["custom"].get(name)).or_else(|| list(&old["blendShapeGroups"]).iter().find(is_named))
}

/// The weight that `expression` gives one target. VRM 1.0 binds a node; 0.x binds a mesh, in percent.
fn share(expression: &Value, node: usize, mesh: usize, target: usize) -> Option<f32> {
    let weight = |binds: &str, owner: &str, number: usize| {
        let fits = |bind: &&Value| (index(&bind[owner]), index(&bind["index"])) == (Some(number), Some(target));
        list(&expression[binds]).iter().find(fits)?["weight"].as_f64()
    };
    weight("morphTargetBinds", "node", node).or_else(|| Some(weight("binds", "mesh", mesh)? / 100.0)).map(|w| w as f32)
}

/// A name for each of a mesh's targets. Older VRM exporters put them on the primitives.
fn target_names(mesh: &Value) -> Vec<Option<&str>> {
    let first = &mesh["primitives"][0];
    let names = mesh["extras"].get("targetNames").unwrap_or(&first["extras"]["targetNames"]);
    (0..list(&first["targets"]).len()).map(|target| names[target].as_str()).collect()
}
