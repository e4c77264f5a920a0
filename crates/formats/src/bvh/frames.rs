//! The `MOTION` section: timing, and rows of values that become poses.

use fearless_simd::{Level, dispatch};
use glam::{DQuat, DVec3};
use posewright_core::{Note, RotationOrder, Setting, Transform};

use super::euler;
use super::hierarchy::Hierarchy;
use super::scanner::Scanner;
use crate::options::FRAME_TIMES;
use crate::{FormatError, ReadOptions, Result, joints, text};

/// A longer frame time, in seconds, is more likely a rate written in its place.
const LONGEST_USUAL_FRAME_TIME: f64 = 2.0;

/// The seconds between frames, and at least one pose in the file's own unit and axes.
pub(super) fn read(
    scanner: &mut Scanner,
    hierarchy: &Hierarchy,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<(f64, Vec<Transform>)> {
    scanner.expect("Frames")?;
    scanner.eat(":");
    let declared = scanner.count("the number of frames")?;
    joints::check_size(hierarchy.joints.len(), declared).map_err(|error| scanner.here(error))?;
    let frame_time = read_frame_time(scanner, options, notes)?;

    let mut poses = dispatch!(Level::new(), _simd => read_poses(scanner, hierarchy, declared, notes))?;
    if poses.is_empty() {
        notes.push(Note::warning("the file holds no motion, so its rest pose is the only frame"));
        poses.extend(hierarchy.joints.iter().map(|joint| joint.rest));
    }
    Ok((frame_time, poses))
}

fn read_frame_time(scanner: &mut Scanner, options: &ReadOptions, notes: &mut Vec<Note>) -> Result<f64> {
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
        notes.push(Note::guess(
            format!("frames are {stated} s apart, as stated, which is very slow"),
            Setting::InputFps,
        ));
    }
    options.note_stated_rate(notes);
    Ok(stated)
}

/// Inlined, as is all that it calls for each value, so that it is compiled for each set of vector instructions.
#[inline(always)]
fn read_poses(
    scanner: &mut Scanner,
    hierarchy: &Hierarchy,
    declared: usize,
    notes: &mut Vec<Note>,
) -> Result<Vec<Transform>> {
    let (joint_count, width) = (hierarchy.joints.len(), hierarchy.width);
    scanner.skip_space();
    // The first line shows whether frames are wrapped over several lines, or all stand on one.
    let first_line = scanner.words_in_line();
    let (wrapped, one_line) = (first_line < width, declared > 1 && first_line == declared * width);
    // A value takes two bytes at least, so a false count sets no more memory aside than the file could fill.
    let room = (scanner.text.len() - scanner.at + 1).checked_div(2 * width).unwrap_or(0);
    let mut poses = Vec::with_capacity(declared.min(room) * joint_count);
    let (mut row, mut halves, mut frames) = (vec![0.0; width], vec![[0.0; 2]; width], 0);
    let decoder = RowDecoder::new(hierarchy);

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
        for (half, &degrees) in halves.iter_mut().zip(&row) {
            *half = euler::half_sin_cos(degrees);
        }
        decoder.push_pose(&row, &halves, &mut poses);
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

/// How a row becomes a pose, with each joint's case decided once.
struct RowDecoder<'a> {
    rest: Vec<Transform>,
    /// Joint, axis and column.
    positions: Vec<[usize; 3]>,
    /// The joints that turn about each axis once, by order: the joint, and its three columns.
    eulers: [Vec<[usize; 4]>; RotationOrder::ALL.len()],
    /// Any other joint that turns, with each turn's axis and column.
    others: Vec<(usize, &'a [(usize, usize)])>,
}

impl<'a> RowDecoder<'a> {
    fn new(hierarchy: &'a Hierarchy) -> Self {
        let rest = hierarchy.joints.iter().map(|joint| Transform::from_translation(joint.rest.translation)).collect();
        let mut decoder = Self { rest, positions: Vec::new(), eulers: Default::default(), others: Vec::new() };
        for (index, (joint, columns)) in hierarchy.joints.iter().zip(&hierarchy.columns).enumerate() {
            if joint.channels.position {
                decoder.positions.extend((0..3).filter_map(|axis| Some([index, axis, columns.position[axis]?])));
            }
            match (joint.channels.order, &columns.rotation[..]) {
                (Some(order), &[(_, a), (_, b), (_, c)]) => decoder.eulers[order as usize].push([index, a, b, c]),
                (_, []) => {}
                (_, turns) => decoder.others.push((index, turns)),
            }
        }
        decoder
    }

    #[inline(always)]
    fn push_pose(&self, row: &[f64], halves: &[[f64; 2]], poses: &mut Vec<Transform>) {
        let start = poses.len();
        poses.extend_from_slice(&self.rest);
        let pose = &mut poses[start..];
        for &[joint, axis, column] in &self.positions {
            pose[joint].translation[axis] = row[column] as f32;
        }
        for (order, joints) in RotationOrder::ALL.into_iter().zip(&self.eulers) {
            for &[joint, a, b, c] in joints {
                pose[joint].rotation = euler::compose(order, [halves[a], halves[b], halves[c]]).as_quat();
            }
        }
        for &(joint, turns) in &self.others {
            let turned = |rotation, &(axis, column): &(usize, usize)| {
                let [sin, cos] = halves[column];
                rotation * DQuat::from_vec4((DVec3::AXES[axis] * sin).extend(cos))
            };
            pose[joint].rotation = turns.iter().fold(DQuat::IDENTITY, turned).as_quat();
        }
    }
}
