//! The same performance by a child, a giant or the user's own character.

use posewright_core::Clip;
use posewright_edit::{EditError, ScaleOptions, Scaled, Size};
use posewright_formats::Character;

use crate::{Error, ErrorKind};

/// Scales a clip's lengths by L and its time by √L, which keeps gravity. The frame rate stays.
///
/// A factor suits any skeleton. An age needs a humanoid, which gets that age's proportions and masses.
///
/// ```no_run
/// # fn run(clip: &posewright::Clip) -> Result<(), posewright::Error> {
/// let child = posewright::scale(clip, posewright::Size::Age(7.0), &Default::default())?;
/// posewright::save_clip(&child.clip, "child.glb")
/// # }
/// ```
pub fn scale(clip: &Clip, size: Size, options: &ScaleOptions) -> Result<Scaled, Error> {
    posewright_edit::scale(clip, size, options).map_err(sorted)
}

/// Scales a humanoid's clip to `character` and puts it on it.
///
/// The character keeps its proportions, and its size too unless another is given.
pub fn scale_to(
    clip: &Clip,
    character: &Character,
    size: Option<Size>,
    options: &ScaleOptions,
) -> Result<Scaled, Error> {
    let (skeleton, skin) = (character.skeleton(), character.meshes());
    let mut scaled = posewright_edit::scale_to(clip, skeleton, skin, size, options).map_err(sorted)?;
    scaled.clip = scaled.clip.with_file_space(character.file_space());
    Ok(scaled)
}

/// The `character` that a scaled clip is on, with its skin at the new size and proportions.
///
/// Save the clip with it in [`SaveOptions`](crate::SaveOptions). The clips in its file do not suit the new size.
pub fn scaled_character(character: &Character, scaled: &Scaled) -> Result<Character, Error> {
    posewright_formats::resize(character, scaled.clip.skeleton(), &scaled.bone_factors)
        .ok_or_else(|| Error::usage("the scaled clip is on another skeleton than the character's"))
}

/// A humanoid's height in metres, from the soles to the crown of its skin, or of its skeleton if it has no skin.
///
/// For a clip on this character, it is a better [`ScaleOptions::performer_height`] than the skeleton gives.
pub fn standing_height(character: &Character) -> Option<f32> {
    posewright_edit::standing_height(character.skeleton(), character.meshes())
}

fn sorted(error: EditError) -> Error {
    if matches!(error, EditError::Size(_)) { Error::new(ErrorKind::Usage, error) } else { error.into() }
}
