//! An AMC: the values of each bone's freedoms, frame by frame.

use glam::{Quat, Vec3};
use posewright_core::{Note, Remedy, Setting, Transform};

use super::skeleton::{Asf, AsfBone, DEGREE, Freedom};
use super::words::{AsfLine, lines};
use crate::options::frame_time_at;
use crate::text::{self, quoted};
use crate::{FormatError, Result, joints};

pub(super) struct Amc {
    /// Frames times joints, local to the parents, in the file's unit.
    pub poses: Vec<Transform>,
    pub frame_time: Option<f64>,
}

pub(super) fn read(text: &[u8], asf: &Asf, notes: &mut Vec<Note>) -> Result<Amc> {
    let width = asf.joints.len();
    let frames = lines(text).filter(|line| frame_number(line).is_some()).count();
    joints::check_size(width, frames)?;
    let mut amc = Amc { poses: Vec::with_capacity(frames * width), frame_time: None };
    let (mut radians_per_unit, mut is_full) = (asf.radians_per_unit, false);
    // The bones given in the frame being read, and in the one before it.
    let (mut given, mut given_before) = (0, None);
    let (mut previous, mut skips, mut is_cut) = (None::<u64>, false, false);
    for line in lines(text) {
        if line.key.starts_with(b":") {
            is_full |= line.is(":fully-specified");
            if line.is(":degrees") || line.is(":radians") {
                radians_per_unit = if line.is(":degrees") { DEGREE } else { 1.0 };
            } else if line.is(":samples-per-second") {
                amc.frame_time = frame_time_at(line.number(0)?.into());
            }
        } else if let Some(number) = frame_number(&line) {
            skips |= !line.is_open && previous.is_some_and(|previous| number.checked_sub(previous) != Some(1));
            (given_before, given) = (previous.replace(number).map(|_| given), 0);
            // A bone that a frame leaves out stays as it was.
            match amc.poses.len().checked_sub(width) {
                Some(last) => amc.poses.extend_from_within(last..),
                None => amc.poses.extend(asf.joints.iter().map(|joint| joint.rest)),
            }
        } else if let Some(frame) = amc.poses.len().checked_sub(width) {
            match posed(&line, asf, radians_per_unit) {
                Ok((joint, local)) => (amc.poses[frame + joint], given) = (local, given + 1),
                Err(_) if line.is_open => is_cut = true,
                Err(error) => return Err(error),
            }
        } else {
            let cause = format!("{} stands where a frame's number should", quoted(line.key));
            return Err(line.place(FormatError::malformed(cause, "export it again as AMC")));
        }
    }

    let movable = asf.bones.values().filter(|bone| !bone.freedoms.is_empty()).count();
    let due = if is_full { given_before.unwrap_or(movable) } else { 1 };
    if is_cut || given < due {
        amc.poses.truncate(amc.poses.len().saturating_sub(width));
        notes.push(Note::warning("the last frame is cut short, so it is left out"));
    } else {
        notes.extend(text::cut_number_warning(text));
    }
    if amc.poses.is_empty() {
        return Err(FormatError::cut_short("the file ends before its first frame does").at(text, text.len()));
    }
    if skips {
        notes.push(Note::warning("the frames' numbers do not count up by one; the frames are played evenly"));
    }
    if asf.bones.values().any(|bone| bone.freedoms.contains(&Freedom::Stretch)) {
        notes.push(Note::warning("bones keep their lengths: the `l` values are not used"));
    }
    Ok(amc)
}

fn frame_number(line: &AsfLine) -> Option<u64> {
    str::from_utf8(line.key).ok().filter(|_| line.values.is_empty())?.parse().ok()
}

/// The joint that a line poses, and its transform.
fn posed(line: &AsfLine, asf: &Asf, radians_per_unit: f32) -> Result<(usize, Transform)> {
    let mismatch = |cause: String| {
        line.place(
            FormatError::malformed(cause, "use the .asf that this motion was made for")
                .with(Remedy::Check(Setting::Skeleton)),
        )
    };
    let Some(AsfBone { joint, axes, freedoms }) = asf.bones.get(&line.key.to_ascii_lowercase()) else {
        return Err(mismatch(format!("the skeleton has no bone named {}", quoted(line.key))));
    };
    if line.values.len() != freedoms.len() {
        let (name, found, wanted) = (quoted(line.key), line.values.len(), freedoms.len());
        return Err(mismatch(format!("{name} has {found} values, but the skeleton gives it {wanted}")));
    }
    let (mut turn, mut shift) = (Quat::IDENTITY, Vec3::ZERO);
    for (index, freedom) in freedoms.iter().enumerate() {
        let value = line.number(index)?;
        match *freedom {
            Freedom::Turn(axis) => turn = Quat::from_axis_angle(Vec3::AXES[axis], value * radians_per_unit) * turn,
            Freedom::Shift(axis) => shift[axis] = value,
            Freedom::Stretch => {}
        }
    }
    // The root travels along the world's axes.
    let shift = if *joint == 0 { shift } else { *axes * shift };
    let rotation = (*axes * turn * axes.inverse()).normalize();
    Ok((*joint, Transform::new(rotation, asf.joints[*joint].rest.translation + shift)))
}
