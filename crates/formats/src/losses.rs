//! What a format cannot hold of a clip.

use posewright_core::{Character, Clip, Note, face};

use crate::gltf::GltfDocument;
use crate::gltf::morphs::Morphs;
use crate::text::quoted;
use crate::{Format, vrma};

/// The most curves that a note names.
const MOST_NAMED: usize = 4;

/// A warning for the weights, and one for the scales, that will not show when `clip` is written on `character`.
pub fn losses(clip: &Clip, character: Option<&Character>, format: Format) -> Vec<Note> {
    let is_gltf = matches!(format, Format::Glb | Format::Gltf | Format::Vrm | Format::Fbx);
    let morphs = character.and_then(GltfDocument::of).map(|source| Morphs::of(&source.json));
    let shows = |name: &str| match &morphs {
        _ if format == Format::Vrma => !vrma::is_gaze(name),
        _ if !is_gltf => false,
        Some(morphs) => !morphs.binds(name).is_empty(),
        None => !face::counterparts(name, character.map_or(&[], Character::morph_names)).is_empty(),
    };
    let acts = |weights: &[f32]| weights.iter().any(|&weight| weight != 0.0);
    let lost: Vec<&str> =
        clip.weights().filter(|&(name, weights)| acts(weights) && !shows(name)).map(|(name, _)| name).collect();

    let mut notes = Vec::new();
    if !lost.is_empty() {
        let mut names = lost.iter().take(MOST_NAMED).map(quoted).collect::<Vec<_>>().join(", ");
        if lost.len() > MOST_NAMED {
            names += &format!(" and {} more", lost.len() - MOST_NAMED);
        }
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
