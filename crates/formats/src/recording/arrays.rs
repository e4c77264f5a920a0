//! Points that a program holds in memory.

use glam::Vec3;
use posewright_core::Camera;

use super::{Person, Recording, interpret};
use crate::{Format, FormatError, Loaded, ReadOptions};

/// Makes a take as if a file had held these numbers: its layout is recognised, and its landmarks are derived.
///
/// `positions` and `confidence` hold one entry for each name, frame after frame. A name may be the point's index.
/// With no `times`, the options give the rate.
pub fn read_arrays(
    names: Vec<String>,
    times: Option<Vec<f64>>,
    positions: Vec<Vec3>,
    confidence: Option<Vec<f32>>,
    options: &ReadOptions,
) -> Result<Loaded, FormatError> {
    options.check()?;
    let (frames, mut notes) = (positions.len().checked_div(names.len()).unwrap_or(0), Vec::new());
    crate::joints::check_size(names.len(), frames)?;
    let times = times.unwrap_or_else(|| {
        let frame_time = options.unstated_frame_time(&mut notes);
        (0..frames).map(|frame| frame as f64 * frame_time).collect()
    });
    let samples = names.len().saturating_mul(times.len());
    if positions.len() != samples || confidence.as_ref().is_some_and(|values| values.len() != samples) {
        return Err(FormatError::malformed("the arrays differ in size", "give one entry for each point in each frame"));
    }
    let sound = |point: Vec3| point.is_finite() && f64::from(point.abs().max_element()) <= crate::text::number::LARGEST;
    let positions = positions.into_iter().map(|point| if sound(point) { point } else { Vec3::NAN }).collect();
    let people = vec![Person { id: "1".into(), positions, confidence, picture: None }];
    interpret(Recording { names, times, people, notes, ..Recording::default() }, Format::Npy, options)
}

/// Makes a take of MediaPipe's 33 points, as if its Tasks' JSON had held them. A frame with nobody in it is NaN.
pub fn read_tracked(
    times: Vec<f64>,
    (image, world, visibility): (Vec<Vec3>, Vec<Vec3>, Vec<f32>),
    camera: Camera,
) -> Result<Loaded, FormatError> {
    const POINTS: usize = 33;
    crate::joints::check_size(POINTS, times.len())?;
    if [image.len(), world.len(), visibility.len()] != [POINTS * times.len(); 3] {
        return Err(FormatError::malformed("the arrays differ in size", "give one entry for each point in each frame"));
    }
    let people = vec![Person { id: "1".into(), positions: world, confidence: Some(visibility), picture: Some(image) }];
    let names = (0..POINTS).map(|point| point.to_string()).collect();
    let recording = Recording { names, times, people, camera, layout_hint: Some("mediapipe"), ..Recording::default() };
    interpret(recording, Format::Json, &ReadOptions::default())
}
