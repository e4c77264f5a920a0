//! Characters, their humanoid maps, and putting motion on them.

use std::path::Path;

use posewright_core::face;
use posewright_core::{Clip, HumanoidMap, Note, Remedy, Setting, Skeleton};
use posewright_edit::Eyes;
use posewright_edit::{RetargetOptions, Retargeted};
use posewright_formats::{Character, Loaded, Motion, ReadOptions};

use crate::Error;
use crate::input::read_settings;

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

/// The humanoid map of `skeleton`, as a TOML file corrects it.
pub fn load_humanoid_map(path: impl AsRef<Path>, skeleton: &Skeleton) -> Result<HumanoidMap, Error> {
    let text = read_settings(path.as_ref())?;
    posewright_formats::read_humanoid_map(&text, skeleton).map_err(|error| Error::from(error).in_file(path))
}

pub(crate) fn apply_humanoid_map(loaded: &mut Loaded, path: &Path) -> Result<(), Error> {
    let Motion::Clip(clip) = &mut loaded.motion else {
        return Err(Error::usage("a humanoid map is for a skeleton, and points are named by a layout")
            .with(Remedy::Give(Setting::Layout)));
    };
    let map = load_humanoid_map(path, clip.skeleton())?;
    *clip = clip.clone().with_humanoid(&map);
    loaded.character = loaded.character.take().map(|character| character.with_humanoid(&map));
    Ok(())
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
    let (eyes, mut poses) = (Eyes::of(character), clip.poses().flatten().copied().collect::<Vec<_>>());
    for (frame, local) in poses.chunks_exact_mut(character.skeleton().joint_count()).enumerate() {
        eyes.turn(local, looks.iter().map(|(way, weights)| *way * weights[frame]).sum());
    }
    Ok(clip.with_poses(poses)?)
}
