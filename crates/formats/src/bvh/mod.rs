//! Biovision hierarchies, both ways.

mod euler;
mod frames;
mod hierarchy;
mod scanner;
mod unit_mark;
mod write;

use posewright_core::{FileSpace, Joint, Note, Remedy, Setting, Transform};

pub use write::write;

use crate::{Format, Loaded, ReadOptions, Result, space};
use scanner::Scanner;

/// Bones whose position channels make them shorter than this share of their offsets have collapsed.
const COLLAPSED_SHARE: f32 = 0.05;

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let (mut scanner, mut notes) = (Scanner::new(text), Vec::new());
    let hierarchy = hierarchy::read(&mut scanner, &mut notes)?;
    let (frame_time, mut poses) = frames::read(&mut scanner, &hierarchy, options, &mut notes)?;
    let joints = hierarchy.joints;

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
    let collapses = would_collapse && options.replace_offsets;
    if collapses {
        let text = "position channels replace the offsets and are near zero, so the body collapses";
        notes.push(Note::warning(text).with(Remedy::Give(Setting::AddOffsets)));
    }
    let guess = match (options.unit, options.up) {
        (Some(unit), Some(up)) => FileSpace::new(unit, up),
        _ if collapses => {
            space::guess(&joints, frame_time, &joints.iter().map(|joint| joint.rest).collect::<Vec<_>>())?
        }
        _ => space::guess(&joints, frame_time, &poses)?,
    };
    let clip = space::import(joints, frame_time, poses, space::choose(guess, options, &mut notes))?;
    Ok(Loaded::of_clip(clip, notes, Format::Bvh, options))
}

/// Whether most bones vanish in the first frame, as when an exporter meant its position channels to add to the offsets.
fn is_collapsed(joints: &[Joint], poses: &[Transform]) -> bool {
    let bones = || joints.iter().zip(poses).filter(|(joint, _)| joint.parent.is_some() && !joint.is_end);
    let vanishes = |&(joint, local): &(&Joint, &Transform)| {
        local.translation.length() < COLLAPSED_SHARE * joint.rest.translation.length()
    };
    2 * bones().filter(vanishes).count() > bones().count()
}
