//! Acclaim's pair of files: a skeleton (ASF) and a motion of it (AMC).

mod find;
mod motion;
mod skeleton;
mod words;

use std::ops::RangeInclusive;
use std::path::Path;

use posewright_core::{Clip, FileSpace, Joint, Note, Setting, Skeleton, Transform, humanoid};

use crate::text::{self, quoted};
use crate::{Format, FormatError, Loaded, ReadOptions};
pub(crate) use find::skeleton_beside;
use skeleton::Asf;

/// Lengths are inches times the file's factor, as in the CMU database.
const METRES_PER_INCH: f32 = 0.0254;
/// Inches are believed while they give a body within this many times the size that its shape suggests.
const LIKELY_SIZES: RangeInclusive<f32> = 0.5..=1.6;
/// The rate of most of the CMU and HDM05 databases, in hertz.
const USUAL_FPS: f64 = 120.0;
/// The unit and the up axis are judged on at most this many frames.
const FRAMES_FOR_GUESS: usize = 256;

/// An ASF alone, as one frame of its rest pose.
pub(crate) fn read_skeleton(text: &[u8], options: &ReadOptions) -> Result<Loaded, FormatError> {
    let asf = skeleton::read(text)?;
    let rest = asf.joints.iter().map(|joint| joint.rest).collect();
    let notes = vec![Note::warning("an ASF holds no motion, so this is its rest pose; give the .amc for the motion")];
    loaded(asf, options.fps.unwrap_or(USUAL_FPS).recip(), rest, Format::Asf, options, notes)
}

/// An AMC, on the skeleton that the options name or that lies beside `path`.
pub(crate) fn read_motion(text: &[u8], path: Option<&Path>, options: &ReadOptions) -> Result<Loaded, FormatError> {
    let mut notes = Vec::new();
    let skeleton = match (&options.skeleton, path) {
        (Some(skeleton), _) => skeleton.clone(),
        (None, Some(path)) => find::skeleton_beside(path).inspect(|found| {
            notes.push(Note::guess(format!("the skeleton is taken from {}", name(found)), Setting::Skeleton));
        })?,
        (None, None) => return Err(find::missing("none is given")),
    };
    on_skeleton(text, &skeleton, crate::contents(&skeleton), options, notes)
}

fn name(path: &Path) -> String {
    quoted(path.file_name().unwrap_or_default().as_encoded_bytes())
}

fn on_skeleton(
    text: &[u8],
    skeleton: &Path,
    bytes: Result<Vec<u8>, FormatError>,
    options: &ReadOptions,
    mut notes: Vec<Note>,
) -> Result<Loaded, FormatError> {
    let asf = bytes.and_then(|bytes| skeleton::read(text::content(&text::decode(&bytes).0)?)).map_err(|error| {
        let line = error.line().map_or(String::new(), |line| format!(", line {line}"));
        error.within(&format!("its skeleton {}{line}: ", name(skeleton)))
    })?;
    let amc = motion::read(text, &asf, &mut notes)?;
    if amc.frame_time.is_some() {
        options.note_stated_rate(&mut notes);
    } else if options.fps.is_none() {
        notes.push(Note::guess(format!("the file states no frame rate, so {USUAL_FPS} is assumed"), Setting::InputFps));
    }
    let frame_time = amc.frame_time.unwrap_or(options.fps.unwrap_or(USUAL_FPS).recip());
    loaded(asf, frame_time, amc.poses, Format::Amc, options, notes)
}

fn loaded(
    mut asf: Asf,
    frame_time: f64,
    mut poses: Vec<Transform>,
    format: Format,
    options: &ReadOptions,
    mut notes: Vec<Note>,
) -> Result<Loaded, FormatError> {
    let stride = (poses.len() / asf.joints.len()).div_ceil(FRAMES_FOR_GUESS);
    let sample = poses.chunks_exact(asf.joints.len()).step_by(stride).flatten().copied().collect();
    let guess = humanoid::guess_space(&clip(asf.joints.clone(), frame_time * stride as f64, sample)?);
    let inches = Some(METRES_PER_INCH / asf.length_factor);
    let inches = inches.filter(|unit| LIKELY_SIZES.contains(&(unit / guess.metres_per_unit)));
    let unit = options.unit.or(inches).unwrap_or(guess.metres_per_unit);
    if options.unit.is_none() {
        notes.push(Note::guess(format!("one unit is taken to be {unit} m"), Setting::Unit));
    }
    if options.up.is_none() {
        notes.push(Note::guess(format!("the up axis is taken to be {}", guess.up), Setting::Up));
    }
    let space = FileSpace::new(unit, options.up.unwrap_or(guess.up));
    for local in poses.iter_mut().chain(asf.joints.iter_mut().map(|joint| &mut joint.rest)) {
        *local = Transform::new(space.import_rotation(local.rotation), space.import_point(local.translation));
    }
    Ok(Loaded::of_clip(clip(asf.joints, frame_time, poses)?.with_file_space(space), notes, format, options))
}

fn clip(joints: Vec<Joint>, frame_time: f64, poses: Vec<Transform>) -> Result<Clip, FormatError> {
    Ok(Clip::new(Skeleton::new(joints)?, frame_time, poses)?)
}
