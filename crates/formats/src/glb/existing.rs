//! A clip in a character's own document.

use std::collections::HashSet;
use std::io;

use posewright_core::{Landmark, Skeleton};
use serde_json::{Value, json};

use super::animation::{self, Driven};
use super::document::GltfBuilder;
use super::options::GltfOptions;
use super::{pack, prune};
use crate::gltf::{GltfDocument, list, whole};
use crate::{Named, joints};

/// The document of `source`, whose joints are those of `skeleton`, with `clips` in it.
pub(super) fn document(
    source: &GltfDocument,
    skeleton: &Skeleton,
    clips: &[Named],
    options: &GltfOptions,
) -> io::Result<GltfBuilder> {
    let mut json = source.json.clone();
    if !options.keep_clips {
        prune::drop_animations(&mut json);
    }
    let mut document = pack::document(json, source)?;
    // Godot makes a skeleton only from a skin. Meshes that hang on plain nodes need none.
    let is_bare = ["skins", "meshes"].iter().all(|key| list(&document.json[key]).is_empty());
    if is_bare && joints::roots(skeleton).len() == 1 {
        document.add("skins", json!({ "joints": source.nodes }));
    }
    let driven = driven(&document.json, source, skeleton);
    animation::add_all(&mut document, clips, driven, Some(source.unit), options.tolerance);
    Ok(document)
}

fn driven(json: &Value, source: &GltfDocument, skeleton: &Skeleton) -> Vec<Driven> {
    let skinned: HashSet<usize> =
        list(&json["skins"]).iter().flat_map(|skin| list(&skin["joints"])).filter_map(whole).collect();
    let [turned, moved, scaled] = ["rotation", "translation", "scale"].map(|path| animated(json, path));
    let of_joint = |(joint, &node): (usize, &usize)| {
        let landmark = skeleton.humanoid().landmark_of(joint);
        let is_body =
            landmark.is_some_and(|at| at.is_joint() && ![Landmark::LeftEye, Landmark::RightEye].contains(&at));
        // An avatar's other bones belong to its springs, constraints and gaze, which a track would fight.
        let is_bone = is_body || (source.vrm.is_none() && skinned.contains(&node));
        Driven {
            node,
            rest: source.rest[joint],
            holds_rotation: is_bone || turned.contains(&node),
            holds_translation: landmark == Some(Landmark::Hips) || moved.contains(&node),
            holds_scale: scaled.contains(&node),
        }
    };
    source.nodes.iter().enumerate().map(of_joint).collect()
}

/// The nodes whose `path` some clip in the document drives.
fn animated(json: &Value, path: &str) -> HashSet<usize> {
    let channels = list(&json["animations"]).iter().flat_map(|animation| list(&animation["channels"]));
    let targets = channels.map(|channel| &channel["target"]).filter(|target| target["path"] == path);
    targets.filter_map(|target| whole(&target["node"])).collect()
}
