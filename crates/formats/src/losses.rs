//! What a format cannot hold of a clip.

use glam::Vec2;
use posewright_core::{Character, Clip, Landmark, Note, face};

use crate::Format;
use crate::text::listed;

fn is_arkit(name: &str) -> bool {
    ["brow", "cheek", "eye", "jaw", "mouth", "nose", "tongue"].iter().any(|part| name.starts_with(part))
}

/// A warning for the weights, and one for the scales, that will not show when `clip` is written on `character`.
pub fn losses(clip: &Clip, character: Option<&Character>, format: Format) -> Vec<Note> {
    let is_gltf = matches!(format, Format::Glb | Format::Gltf | Format::Vrm | Format::Fbx);
    let has_eyes = clip.skeleton().humanoid().get(Landmark::LeftEye).is_some();
    let shows = |name: &str| {
        let is_bound = |character: &Character| !character.morph_weights([(name, &[][..])]).is_empty();
        format == Format::Vrma
            || (has_eyes && face::gaze(name) != Vec2::ZERO)
            || (is_gltf && character.is_some_and(is_bound))
    };
    let acting = clip.weights().filter(|(_, weights)| weights.iter().any(|&weight| weight != 0.0));
    let (shown, mut lost): (Vec<&str>, Vec<&str>) = acting.map(|(name, _)| name).partition(|name| shows(name));
    // Few characters have all of ARKit's shapes, and a face that shows at all needs no word of the rest.
    lost.retain(|name| !is_arkit(name) || !shown.iter().any(|name| is_arkit(name) && face::gaze(name) == Vec2::ZERO));

    let mut notes = Vec::new();
    if !lost.is_empty() {
        let names = listed(&lost);
        notes.push(Note::warning(match is_gltf {
            true if format == Format::Fbx => {
                format!("the character has no morph for {names}, so those curves are left out")
            }
            true => {
                format!("the character has no morph for {names}; the file keeps the curves, but does not show them")
            }
            false => format!("{format} cannot hold the curves for {names}, which .glb can"),
        }));
    }
    if !is_gltf && !clip.scales().is_empty() {
        let effect = if format == Format::Vrma { "they are left out" } else { "they show only in the bones' lengths" };
        notes.push(Note::warning(format!("{format} cannot hold joints' scales, so {effect}")));
    }
    notes
}
