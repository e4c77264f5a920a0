//! Points that a program holds in memory.

use glam::Vec3;

use super::{Person, Recording, interpret};
use crate::{Format, FormatError, Loaded, ReadOptions, Result};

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
) -> Result<Loaded> {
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
    let usable =
        |point: Vec3| point.is_finite() && f64::from(point.abs().max_element()) <= crate::text::number::LARGEST;
    let positions = positions.into_iter().map(|point| if usable(point) { point } else { Vec3::NAN }).collect();
    let people = vec![Person { id: "1".into(), positions, confidence, picture: None }];
    interpret(Recording { names, times, people, notes, ..Recording::default() }, Format::Npy, options)
}
