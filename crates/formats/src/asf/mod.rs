//! Acclaim's pair of files: a skeleton (ASF) and a motion of it (AMC).

mod find;
mod motion;
mod skeleton;
mod words;

use std::ops::RangeInclusive;
use std::path::Path;

use posewright_core::{Note, Setting, Transform};

use crate::text::{self, quoted};
use crate::{Format, Loaded, ReadOptions, Result, space};
pub(crate) use find::skeleton_beside;
use skeleton::Asf;

/// Lengths are inches times the file's factor, as in the CMU database.
const METRES_PER_INCH: f32 = 0.0254;
/// Inches are believed while they give a body within this many times the size that its shape suggests.
const LIKELY_SIZES: RangeInclusive<f32> = 0.5..=1.6;
/// The rate of most of the CMU and HDM05 databases, in hertz.
const USUAL_FPS: f64 = 120.0;

/// An ASF alone, as one frame of its rest pose.
pub(crate) fn read_skeleton(text: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let asf = skeleton::read(text)?;
    let rest = asf.joints.iter().map(|joint| joint.rest).collect();
    let notes = vec![Note::warning("an ASF holds no motion, so this is its rest pose; give the .amc for the motion")];
    loaded(asf, options.fps.unwrap_or(USUAL_FPS).recip(), rest, Format::Asf, options, notes)
}

/// An AMC, on the skeleton that the options name or that lies beside `path`.
pub(crate) fn read_motion(text: &[u8], path: Option<&Path>, options: &ReadOptions) -> Result<Loaded> {
    let mut notes = Vec::new();
    let skeleton = match (&options.skeleton, path) {
        (Some(skeleton), _) => skeleton.clone(),
        (None, Some(path)) => find::skeleton_beside(path).inspect(|found| {
            notes.push(Note::guess(format!("the skeleton is taken from {}", name(found)), Setting::Skeleton));
        })?,
        (None, None) => return Err(find::missing("none is given")),
    };
    let bytes = crate::contents(&skeleton);
    let asf = bytes.and_then(|bytes| skeleton::read(text::content(&text::decode(&bytes).0)?)).map_err(|error| {
        let line = error.line().map_or(String::new(), |line| format!(", line {line}"));
        error.within(&format!("its skeleton {}{line}: ", name(&skeleton)))
    })?;
    let amc = motion::read(text, &asf, &mut notes)?;
    let frame_time = options.frame_time(amc.frame_time, USUAL_FPS, &mut notes);
    loaded(asf, frame_time, amc.poses, Format::Amc, options, notes)
}

fn name(path: &Path) -> String {
    quoted(path.file_name().unwrap_or_default().as_encoded_bytes())
}

fn loaded(
    asf: Asf,
    frame_time: f64,
    poses: Vec<Transform>,
    format: Format,
    options: &ReadOptions,
    mut notes: Vec<Note>,
) -> Result<Loaded> {
    let mut guess = space::guess(&asf.joints, frame_time, &poses)?;
    let inches = METRES_PER_INCH / asf.length_factor;
    if LIKELY_SIZES.contains(&(inches / guess.metres_per_unit)) {
        guess.metres_per_unit = inches;
    }
    let clip = space::import(asf.joints, frame_time, poses, space::choose(guess, options, &mut notes))?;
    Ok(Loaded::of_clip(clip, notes, format, options))
}
