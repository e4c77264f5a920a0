//! NumPy's `.npy` and `.npz`, read and given back.

mod archive;
mod array;
mod axes;
mod smpl;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use glam::Vec3;
use posewright_core::{JointState, Note};

use crate::options::USUAL_FPS;
use crate::recording::{Person, Recording, Replacement, interpret};
use crate::text::number::LARGEST;
use crate::{Format, FormatError, Loaded, ReadOptions, Restored, Result, joints};
use archive::Archive;
use array::Array;
use axes::Axes;

/// The rate of HumanML3D, on which text-to-motion models are trained.
const GENERATED_FPS: f64 = 20.0;
/// The extensions of files that Python pickles.
pub(crate) const PICKLES: [&str; 4] = ["pkl", "pickle", "pt", "pth"];

/// Unpickling runs whatever the file says, so the user must do it, and only to a file of their own.
pub(crate) fn pickled() -> FormatError {
    let remedy = "if you trust it, load it in Python and save its arrays, as with \
        numpy.savez(\"take.npz\", **data[\"smpl_params_global\"]) for GVHMR, numpy.savez(\"take.npz\", **data[0]) for \
        WHAM, or numpy.save(\"take.npy\", data.item()[\"motion\"]) for MDM";
    FormatError::new(
        crate::FormatErrorKind::Unsupported,
        "this holds pickled Python objects, which are not safe to read",
        remedy,
    )
}

/// The array of points in a file.
struct PointArray<'a> {
    /// The array as a `.npy` file.
    bytes: Cow<'a, [u8]>,
    array: Array,
    axes: Axes,
    /// The archive that it lies in, and its place there.
    archive: Option<(Archive<'a>, usize)>,
}

fn open<'a>(bytes: &'a [u8], options: &ReadOptions) -> Result<(PointArray<'a>, Recording)> {
    let mut notes = Vec::new();
    // The content decides, since `numpy.savez` writes an archive into an open file of any name.
    let (bytes, array, mut archive) = if bytes.starts_with(b"PK") {
        let mut archive = Archive::open(bytes)?;
        let (entry, array) = archive.points(&mut notes)?;
        let Axes { people, frames, points, .. } = Axes::of(&array)?;
        joints::check_size(points.size.min(frames.size), people.size * points.size.max(frames.size))?;
        // One byte more reaches the end, where the checksum is tested.
        (Cow::Owned(archive.unpack(entry, array.length + 1)?), array, Some((archive, entry)))
    } else {
        (Cow::Borrowed(bytes), Array::parse(bytes)?, None)
    };
    let axes = Axes::of(&array)?.settled(&array, &bytes, &mut notes)?;
    let (stated, width) = (axes.frames.size, axes.points.size);
    joints::check_size(width, stated * axes.people.size)?;

    let is_whole = |&frame: &usize| array.get(&bytes, axes.index(0, frame, width - 1, axes.parts.size - 1)).is_some();
    let frames = (0..stated).take_while(is_whole).count();
    if frames == 0 {
        return Err(FormatError::cut_short("the array stops before any frame is whole"));
    }
    if bytes.len() < array.length {
        notes.push(Note::warning(format!("the array is cut short, and {frames} of its {stated} frames are read")));
    }
    let stated_time = archive.as_mut().and_then(|(archive, _)| archive.frame_time());
    let usual = if Axes::is_generated(&array) { GENERATED_FPS } else { USUAL_FPS };
    let frame_time = options.frame_time(stated_time, usual, &mut notes);

    let person = |person: usize| {
        let samples = || (0..frames).flat_map(|frame| (0..width).map(move |point| (frame, point)));
        let part = |(frame, point), part| {
            let value = array.get(&bytes, axes.index(person, frame, point, part));
            value.filter(|value| value.abs() <= LARGEST).map_or(f32::NAN, |value| value as f32)
        };
        let depth = |at| if axes.parts.size > 2 { part(at, 2) } else { 0.0 };
        Person {
            id: (person + 1).to_string(),
            positions: samples().map(|at| Vec3::new(part(at, 0), part(at, 1), depth(at))).collect(),
            confidence: (axes.parts.size > 3).then(|| samples().map(|at| part(at, 3)).collect()),
            picture: None,
        }
    };
    let recording = Recording {
        names: (0..width).map(|point| point.to_string()).collect(),
        times: (0..frames).map(|frame| frame as f64 * frame_time).collect(),
        people: (0..axes.people.size).map(person).collect(),
        notes,
        ..Recording::default()
    };
    Ok((PointArray { bytes, array, axes, archive }, recording))
}

pub(crate) fn read(bytes: &[u8], format: Format, options: &ReadOptions) -> Result<Loaded> {
    if bytes.starts_with(b"PK")
        && let Some(loaded) = smpl::read(&mut Archive::open(bytes)?, options)?
    {
        return Ok(loaded);
    }
    let (_, recording) = open(bytes, options)?;
    interpret(recording, format, options)
}

/// An archive also gets `states`, of shape (frames, points), each the state's place in [`JointState::ALL`].
pub(crate) fn rewrite(bytes: &[u8], options: &ReadOptions, restored: &Restored) -> Result<Vec<u8>> {
    let (PointArray { bytes, array, axes, archive }, recording) = open(bytes, options)?;
    let replacement = Replacement::new(&recording, options, restored)?;
    let (frames, width) = (recording.times.len(), recording.names.len());
    let (mut bytes, mut states) = (bytes.into_owned(), array::byte_table_header(frames, width));
    array.complete(&mut bytes);
    for (frame, point) in (0..frames).flat_map(|frame| (0..width).map(move |point| (frame, point))) {
        for (part, value) in replacement.position(frame, point).iter().flat_map(Vec3::to_array).enumerate() {
            array.set(&mut bytes, axes.index(replacement.person(frame), frame, point, part), value);
        }
        let state = replacement.state(frame, point);
        states.push(JointState::ALL.iter().take_while(|&&other| other != state).count() as u8);
    }
    match archive {
        Some((archive, entry)) => archive.replaced(entry, &bytes, &states),
        None => Ok(bytes),
    }
}
