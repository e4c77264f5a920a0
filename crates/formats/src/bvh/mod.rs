//! Biovision hierarchies, both ways.

mod euler;
mod frames;
mod hierarchy;
mod scanner;
mod write;

use posewright_core::{Clip, FileSpace, Joint, Note, Skeleton, Transform, humanoid};

pub use write::write;

use crate::{Format, FormatError, Loaded, Motion, ReadOptions};
use scanner::Scanner;

/// The unit and the up axis are judged on at most this many frames, so that a long clip is never held twice.
const FRAMES_FOR_GUESS: usize = 256;

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Loaded, FormatError> {
    let (mut scanner, mut notes) = (Scanner::new(text), Vec::new());
    if options.layout.is_some() {
        notes.push(Note::warning("a BVH has its own skeleton, so --layout is not used"));
    }
    let hierarchy = hierarchy::read(&mut scanner, &mut notes)?;
    let (frame_time, mut poses) = frames::read(&mut scanner, &hierarchy, options, &mut notes)?;
    let mut joints = hierarchy.joints;

    let space = file_space(&joints, frame_time, &poses, options, &mut notes)?;
    for local in poses.iter_mut().chain(joints.iter_mut().map(|joint| &mut joint.rest)) {
        *local = Transform::new(space.import_rotation(local.rotation), space.import_point(local.translation));
    }
    let motion = Motion::Clip(clip(joints, frame_time, poses)?.with_file_space(space));
    Ok(Loaded { motion, notes, format: Format::Bvh, layout: None })
}

fn clip(joints: Vec<Joint>, frame_time: f64, poses: Vec<Transform>) -> Result<Clip, FormatError> {
    Skeleton::new(joints).and_then(|skeleton| Clip::new(skeleton, frame_time, poses)).map_err(FormatError::invalid)
}

/// The user's unit and up axis, and guesses from the file's own numbers for those not given.
fn file_space(
    joints: &[Joint],
    frame_time: f64,
    poses: &[Transform],
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<FileSpace, FormatError> {
    if let (Some(unit), Some(up)) = (options.unit, options.up) {
        return Ok(FileSpace::new(unit, up));
    }
    let stride = (poses.len() / joints.len()).div_ceil(FRAMES_FOR_GUESS);
    let sample = poses.chunks_exact(joints.len()).step_by(stride).flatten().copied().collect();
    let guess = humanoid::guess_space(&clip(joints.to_vec(), frame_time * stride as f64, sample)?);
    if options.unit.is_none() {
        notes.push(Note::guess(format!("one unit is taken to be {} m", guess.metres_per_unit), "--unit"));
    }
    if options.up.is_none() {
        notes.push(Note::guess(format!("the up axis is taken to be {}", guess.up), "--up"));
    }
    Ok(FileSpace::new(options.unit.unwrap_or(guess.metres_per_unit), options.up.unwrap_or(guess.up)))
}
