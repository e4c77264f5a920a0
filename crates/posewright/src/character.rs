//! Characters, their humanoid maps, and putting motion on them.

use std::path::Path;

use posewright_core::{Clip, Note, face};
use posewright_edit::{Eyes, RetargetOptions, Retargeted};
use posewright_formats::{Character, Motion, ReadOptions};

use crate::Error;

/// Reads the rigged figure in a glTF, VRM or FBX file, or the bare skeleton of any other clip.
pub fn load_character(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Character, Error> {
    Ok(load_noted_character(path.as_ref(), options)?.0)
}

pub(crate) fn load_noted_character(path: &Path, options: &ReadOptions) -> Result<(Character, Vec<Note>), Error> {
    let loaded = crate::load(path, options)?;
    match (loaded.character, loaded.motion) {
        (Some(character), _) => Ok((character, loaded.notes)),
        (None, Motion::Clip(clip)) => Ok((Character::of_clip(&clip), loaded.notes)),
        (None, Motion::Take(_)) => Err(no_skeleton().in_file(path)),
    }
}

pub(crate) fn no_skeleton() -> Error {
    Error::input("this holds points and no skeleton; give a .glb, .gltf, .vrm, .fbx or .bvh character")
}

/// Puts a humanoid's motion on another humanoid, of any rest pose, bone axes and proportions.
///
/// The result is on `character`, and is saved with its meshes.
pub fn retarget(clip: &Clip, character: &Character, options: &RetargetOptions) -> Result<Retargeted, Error> {
    let mut retargeted = posewright_edit::retarget(clip, character.skeleton(), character.meshes(), options)?;
    let clip = with_gaze(retargeted.clip, character)?;
    retargeted.clip = clip.with_file_space(character.file_space()).with_character(Some(character.clone()))?;
    Ok(retargeted)
}

/// A clip on `character`, whose eyes follow the gaze of its face.
pub(crate) fn with_gaze(clip: Clip, character: &Character) -> Result<Clip, Error> {
    let looks: Vec<_> =
        clip.weights().map(|(name, weights)| (face::gaze(name), weights)).filter(|it| it.0.length() > 0.0).collect();
    if looks.is_empty() {
        return Ok(clip);
    }
    let (eyes, mut poses) = (Eyes::of(character), clip.all_poses().to_vec());
    for (frame, local) in poses.chunks_exact_mut(character.skeleton().joint_count()).enumerate() {
        eyes.turn(local, looks.iter().map(|(way, weights)| *way * weights[frame]).sum());
    }
    Ok(clip.with_poses(poses)?)
}
