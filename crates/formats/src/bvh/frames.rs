//! The `MOTION` section: timing, and rows of values that become poses.

use glam::{DQuat, DVec3};
use posewright_core::{Joint, Note, Transform};

use super::euler;
use super::hierarchy::{Columns, Hierarchy};
use super::scanner::Scanner;
use crate::options::FRAME_TIMES;
use crate::{FormatError, ReadOptions, joints, text};

/// A longer frame time, in seconds, is more likely a rate written in its place.
const LONGEST_USUAL_FRAME_TIME: f64 = 2.0;

/// The seconds between frames, and at least one pose in the file's own unit and axes.
pub(super) fn read(
    scanner: &mut Scanner,
    hierarchy: &Hierarchy,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<(f64, Vec<Transform>), FormatError> {
    scanner.expect("Frames")?;
    scanner.eat(":");
    let declared = scanner.count("the number of frames")?;
    joints::check_size(hierarchy.joints.len(), declared).map_err(|error| scanner.here(error))?;
    let frame_time = read_frame_time(scanner, options, notes)?;

    let mut poses = read_poses(scanner, hierarchy, declared, notes)?;
    if poses.is_empty() {
        notes.push(Note::warning("the file holds no motion, so its rest pose is the only frame"));
        poses.extend(hierarchy.joints.iter().map(|joint| joint.rest));
    }
    Ok((frame_time, poses))
}

fn read_frame_time(scanner: &mut Scanner, options: &ReadOptions, notes: &mut Vec<Note>) -> Result<f64, FormatError> {
    let mut stated = 0.0;
    if scanner.eat("FrameTime") || (scanner.eat("Frame") && scanner.expect("Time").map(|()| true)?) {
        scanner.eat(":");
        stated = scanner.number("the seconds between frames", |time| time == 0.0 || FRAME_TIMES.contains(&time))?;
    }
    if stated == 0.0 {
        return Ok(options.unstated_frame_time(notes));
    }
    if stated > LONGEST_USUAL_FRAME_TIME {
        if let Some(fps) = options.fps {
            return Ok(fps.recip());
        }
        notes.push(Note::guess(format!("frames are {stated} s apart, as stated, which is very slow"), "--input-fps"));
    }
    options.note_stated_rate(notes);
    Ok(stated)
}

fn read_poses(
    scanner: &mut Scanner,
    hierarchy: &Hierarchy,
    declared: usize,
    notes: &mut Vec<Note>,
) -> Result<Vec<Transform>, FormatError> {
    let (joint_count, width) = (hierarchy.joints.len(), hierarchy.width);
    scanner.skip_space();
    // The first line shows whether frames are wrapped over several lines, or all stand on one.
    let first_line = scanner.words_in_line();
    let (wrapped, one_line) = (first_line < width, declared > 1 && first_line == declared * width);
    // A value takes two bytes at least, so a false count sets no more memory aside than the file could fill.
    let room = (scanner.text.len() - scanner.at + 1).checked_div(2 * width).unwrap_or(0);
    let mut poses = Vec::with_capacity(declared.min(room) * joint_count);
    let (mut row, mut halves, mut frames) = (vec![0.0; width], vec![[0.0; 2]; width], 0);

    while scanner.skip_space() {
        let start = scanner.clone();
        let mut filled = scanner.numbers_in_line(&mut row)?;
        while wrapped && filled < width && scanner.skip_space() {
            filled += scanner.numbers_in_line(&mut row[filled..])?;
        }
        if filled < width && !scanner.skip_space() {
            if frames >= declared {
                let line = text::line_at(start.text, start.at);
                notes.push(Note::warning(format!("line {line}: part of an undeclared frame is left out")));
            }
            break;
        }
        if filled < width || width == 0 || (!one_line && scanner.words_in_line() > 0) {
            let cause =
                format!("this line holds {} values, and the joints have {width} channels", start.words_in_line());
            let remedy = "correct that line or the `CHANNELS` above, or export the file again";
            return Err(FormatError::malformed(cause, remedy).at(start.text, start.at));
        }
        frames += 1;
        if frames > declared {
            joints::check_size(joint_count, frames).map_err(|error| scanner.here(error))?;
        }
        // Done for the whole row, positions too, since that loop runs on vectors.
        halves.iter_mut().zip(&row).for_each(|(half, &degrees)| *half = euler::half_sin_cos(degrees));
        let joints = hierarchy.joints.iter().zip(&hierarchy.columns);
        poses.extend(joints.map(|(joint, columns)| local(joint, columns, &row, &halves)));
    }

    if frames < declared && width > 0 {
        let cause = format!("the file stops after {frames} whole frames of the {declared} that it declares");
        let remedy = match frames {
            0 => "export or copy it again".into(),
            _ => format!("export or copy it again, or write `Frames: {frames}` to keep what is there"),
        };
        return Err(scanner.at_end(FormatError::malformed(cause, remedy)));
    }
    if frames > declared {
        notes.push(Note::warning(format!("the file declares {declared} frames and holds {frames}; all are kept")));
    }
    notes.extend(text::cut_number_warning(scanner.text));
    Ok(poses)
}

#[inline]
fn local(joint: &Joint, columns: &Columns, row: &[f64], halves: &[[f64; 2]]) -> Transform {
    let mut translation = joint.rest.translation;
    if joint.channels.position {
        for (axis, column) in columns.position.iter().enumerate() {
            translation[axis] = column.map_or(translation[axis], |column| row[column] as f32);
        }
    }
    let rotation = match (joint.channels.order, &columns.rotation[..]) {
        (Some(order), &[(_, a), (_, b), (_, c)]) => euler::compose(order, [halves[a], halves[b], halves[c]]),
        (_, turns) => turns.iter().fold(DQuat::IDENTITY, |rotation, &(axis, column)| {
            let [sin, cos] = halves[column];
            rotation * DQuat::from_vec4((DVec3::AXES[axis] * sin).extend(cos))
        }),
    };
    Transform::new(rotation.as_quat(), translation)
}
