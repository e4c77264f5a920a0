//! The unit and the up axis of a clip whose file states neither.

use posewright_core::{Clip, FileSpace, Joint, Note, Setting, Skeleton, Transform, humanoid};

use crate::{ReadOptions, Result};

/// They are judged on at most this many frames, so that a long clip is never held twice.
const FRAMES_FOR_GUESS: usize = 256;

/// What the body's shape suggests. `joints` and `poses` are in the file's own numbers.
pub(crate) fn guess(joints: &[Joint], frame_time: f64, poses: &[Transform]) -> Result<FileSpace> {
    let stride = (poses.len() / joints.len()).div_ceil(FRAMES_FOR_GUESS);
    let sample = poses.chunks_exact(joints.len()).step_by(stride).collect::<Vec<_>>().concat();
    Ok(humanoid::guess_space(&Clip::new(Skeleton::new(joints.to_vec())?, frame_time * stride as f64, sample)?))
}

/// The user's unit and up axis, and those of `guess` for any not given.
pub(crate) fn choose(guess: FileSpace, options: &ReadOptions, notes: &mut Vec<Note>) -> FileSpace {
    if options.unit.is_none() {
        notes.push(Note::guess(format!("one unit is taken to be {} m", guess.metres_per_unit), Setting::Unit));
    }
    if options.up.is_none() {
        notes.push(Note::guess(format!("the up axis is taken to be {}", guess.up), Setting::Up));
    }
    FileSpace::new(options.unit.unwrap_or(guess.metres_per_unit), options.up.unwrap_or(guess.up))
}

/// The clip of `joints` and `poses` that are in `space`.
pub(crate) fn import(
    mut joints: Vec<Joint>,
    frame_time: f64,
    mut poses: Vec<Transform>,
    space: FileSpace,
) -> Result<Clip> {
    for local in poses.iter_mut().chain(joints.iter_mut().map(|joint| &mut joint.rest)) {
        *local = Transform::new(space.import_rotation(local.rotation), space.import_point(local.translation));
    }
    Ok(Clip::new(Skeleton::new(joints)?, frame_time, poses)?.with_file_space(space))
}
