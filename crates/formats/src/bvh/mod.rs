//! Biovision hierarchies, both ways.

mod euler;
mod frames;
mod hierarchy;
mod scanner;
mod unit_mark;
mod write;

use posewright_core::{Clip, FileSpace, Joint, Note, Remedy, Setting, Skeleton, Transform, humanoid};

pub use write::write;

use crate::{Format, FormatError, Loaded, ReadOptions};
use scanner::Scanner;

/// The unit and the up axis are judged on at most this many frames, so that a long clip is never held twice.
const FRAMES_FOR_GUESS: usize = 256;
/// Bones whose position channels make them shorter than this share of their offsets have collapsed.
const COLLAPSED_SHARE: f32 = 0.05;

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Loaded, FormatError> {
    let (mut scanner, mut notes) = (Scanner::new(text), Vec::new());
    let hierarchy = hierarchy::read(&mut scanner, &mut notes)?;
    let (frame_time, mut poses) = frames::read(&mut scanner, &hierarchy, options, &mut notes)?;
    let mut joints = hierarchy.joints;

    let options = &ReadOptions { unit: options.unit.or(hierarchy.unit), ..options.clone() };
    let would_collapse = !options.add_offsets && is_collapsed(&joints, &poses);
    if options.add_offsets || (would_collapse && !options.replace_offsets) {
        for (local, joint) in poses.iter_mut().zip(joints.iter().cycle()).filter(|(_, joint)| joint.channels.position) {
            local.translation += joint.rest.translation;
        }
    }
    if would_collapse && !options.replace_offsets {
        notes.push(Note::warning("the position channels are near zero, so they are added to the offsets"));
    }
    let space = if would_collapse && options.replace_offsets {
        let text = "position channels replace the offsets and are near zero, so the body collapses";
        notes.push(Note::warning(text).with(Remedy::Give(Setting::AddOffsets)));
        let rest: Vec<Transform> = joints.iter().map(|joint| joint.rest).collect();
        file_space(&joints, frame_time, &rest, options, &mut notes)?
    } else {
        file_space(&joints, frame_time, &poses, options, &mut notes)?
    };
    for local in poses.iter_mut().chain(joints.iter_mut().map(|joint| &mut joint.rest)) {
        *local = Transform::new(space.import_rotation(local.rotation), space.import_point(local.translation));
    }
    Ok(Loaded::of_clip(clip(joints, frame_time, poses)?.with_file_space(space), notes, Format::Bvh, options))
}

fn clip(joints: Vec<Joint>, frame_time: f64, poses: Vec<Transform>) -> Result<Clip, FormatError> {
    Ok(Clip::new(Skeleton::new(joints)?, frame_time, poses)?)
}

/// Whether most bones vanish in the first frame, as when an exporter meant its position channels to add to the offsets.
fn is_collapsed(joints: &[Joint], poses: &[Transform]) -> bool {
    let bones = || joints.iter().zip(poses).filter(|(joint, _)| joint.parent.is_some() && !joint.is_end);
    let vanishes = |&(joint, local): &(&Joint, &Transform)| {
        local.translation.length() < COLLAPSED_SHARE * joint.rest.translation.length()
    };
    2 * bones().filter(vanishes).count() > bones().count()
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
    let sample = poses.chunks_exact(joints.len()).step_by(stride).collect::<Vec<_>>().concat();
    let guess = humanoid::guess_space(&clip(joints.to_vec(), frame_time * stride as f64, sample)?);
    if options.unit.is_none() {
        notes.push(Note::guess(format!("one unit is taken to be {} m", guess.metres_per_unit), Setting::Unit));
    }
    if options.up.is_none() {
        notes.push(Note::guess(format!("the up axis is taken to be {}", guess.up), Setting::Up));
    }
    Ok(FileSpace::new(options.unit.unwrap_or(guess.metres_per_unit), options.up.unwrap_or(guess.up)))
}
