//! The same performance by a child, a giant or the user's own character.

use posewright_core::{Clip, ModelError};
use posewright_edit::{EditError, ScaleOptions, Scaled, Size, standing_height};
use posewright_formats::Character;

use crate::{Error, ErrorKind};

/// Scales a clip's lengths by L and its time by √L, which keeps gravity. The frame rate stays.
///
/// A factor suits any skeleton. An age needs a humanoid, which gets that age's proportions and masses. The
/// clip's character is resized with it.
///
/// ```no_run
/// # fn run(clip: &posewright::Clip) -> Result<(), posewright::Error> {
/// let child = posewright::scale(clip, posewright::Size::Age(7.0), &Default::default())?;
/// posewright::save_clip(&child.clip, "child.glb")
/// # }
/// ```
pub fn scale(clip: &Clip, size: Size, options: &ScaleOptions) -> Result<Scaled, Error> {
    // A skin shows the performer's height better than the skeleton does.
    let skin = clip.character().filter(|character| !matches!(size, Size::Factor(_)) && !character.is_bare());
    let mut options = options.clone();
    options.performer_height = options.performer_height.or_else(|| standing_height(skin?.skeleton(), skin?.meshes()));
    let mut scaled = resizing(clip.character(), posewright_edit::scale(clip, size, &options).map_err(sorted)?)?;
    if matches!(size, Size::Age(_)) || options.childlike > 0.0 {
        scaled.clip = posewright_edit::keep_possible(&[clip], scaled.clip)?;
    }
    Ok(scaled)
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
    resizing(Some(character), scaled)
}

/// Puts `scaled` on `character`, with its skin at the new size and proportions.
fn resizing(character: Option<&Character>, mut scaled: Scaled) -> Result<Scaled, Error> {
    let resize = |character| posewright_formats::resize(character, scaled.clip.skeleton(), &scaled.bone_factors);
    let resized = character.map(|character| resize(character).ok_or(ModelError::OtherSkeleton)).transpose()?;
    scaled.clip = scaled.clip.with_character(resized)?;
    Ok(scaled)
}

fn sorted(error: EditError) -> Error {
    if matches!(error, EditError::Size(_)) { Error::new(ErrorKind::Usage, error) } else { error.into() }
}
