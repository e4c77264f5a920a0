//! C3D, the binary format of optical capture, as c3d.org specifies it. Only the markers are read.

mod parameters;
mod processor;
mod storage;

use std::collections::HashSet;

use posewright_core::{Note, limits};

use crate::markers::{self, Subjects};
use crate::options::USUAL_FPS;
use crate::recording::{self, Recording, Replacement};
use crate::{Format, FormatError, Loaded, ReadOptions, Restored, Result};
use parameters::Parameters;
use storage::Storage;

/// Parameters of `POINT` that list a model's outputs, which are stored as points but are no positions.
const NOT_POSITIONS: [&str; 6] = ["ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS"];
const MOST_SUBJECTS: usize = 255;

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Loaded> {
    recording::interpret(parse(bytes, options)?.0, Format::C3d, options)
}

/// The file again, with the points that repair moved or filled. Every other byte is kept.
pub(crate) fn rewrite(bytes: &[u8], options: &ReadOptions, restored: &Restored) -> Result<Vec<u8>> {
    let (recording, storage, subjects) = parse(bytes, options)?;
    let (replacement, mut bytes) = (Replacement::new(&recording, options, restored)?, bytes.to_vec());
    for frame in 0..storage.frames {
        for (marker, position) in subjects.replaced(&replacement, frame) {
            let point = &mut bytes[storage.place(frame, marker)];
            if markers::has_moved(storage.decode(point), position) {
                storage.encode(position, point)?;
            }
        }
    }
    Ok(bytes)
}

fn parse(bytes: &[u8], options: &ReadOptions) -> Result<(Recording, Storage, Subjects)> {
    let mut notes = Vec::new();
    let (storage, parameters) = Storage::read(bytes, &mut notes)?;
    let prefixes = match parameters.count("SUBJECTS", "USES_PREFIXES") {
        Some(0) => Vec::new(),
        _ => parameters.strings("SUBJECTS", "LABEL_PREFIXES", MOST_SUBJECTS),
    };
    let subjects = Subjects::new(&labels(&parameters, storage.points, &mut notes)?, &prefixes, storage.frames)?;
    let frame_time = options.frame_time(storage.frame_time, USUAL_FPS, &mut notes);
    let skipped = storage.first_frame.saturating_sub(1);
    let times = (0..storage.frames).map(|frame| (skipped + frame) as f64 * frame_time).collect();
    let unit = parameters.strings("POINT", "UNITS", 1).pop();
    let unit = unit.and_then(|name| markers::metres_per_unit(&name, &mut notes));
    let position = |frame, marker| storage.decode(&bytes[storage.place(frame, marker)]);
    Ok((subjects.recording(times, unit, notes, position), storage, subjects))
}

/// The place and the label of each point that is a position. A file may have more labels than points, or fewer.
fn labels(parameters: &Parameters, points: usize, notes: &mut Vec<Note>) -> Result<Vec<(usize, String)>> {
    let mut labels = parameters.strings("POINT", "LABELS", points);
    labels.resize(points, String::new());
    let outputs: HashSet<String> =
        NOT_POSITIONS.iter().flat_map(|name| parameters.strings("POINT", name, limits::JOINTS)).collect();
    let is_position = |(_, label): &(usize, String)| label.is_empty() || !outputs.contains(label);
    let labels: Vec<(usize, String)> = labels.into_iter().enumerate().filter(is_position).collect();
    if labels.is_empty() {
        let remedy = "export it again with the markers' trajectories";
        return Err(FormatError::malformed("the file has only a model's outputs", remedy));
    }
    if labels.len() < points {
        let left_out = points - labels.len();
        notes.push(Note::warning(format!("{left_out} angles, forces or other outputs of a model are left out")));
    }
    Ok(labels)
}
