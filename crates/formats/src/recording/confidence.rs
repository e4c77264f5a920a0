//! Sensors' confidences as shares of one.

use glam::Vec3;
use posewright_core::Note;

/// The state of a tracked joint. Azure Kinect defines a 3 as well, which means no less.
pub(super) const TRACKED: f32 = 2.0;
pub(super) const HIGHEST_STATE: f32 = 3.0;
/// Confidences that pass this are in percent.
pub(super) const LOWEST_PERCENT_PEAK: f32 = 20.0;

/// Scales tracking states and percentages. A point with no confidence of its own is sure if it is there.
pub(super) fn scale(values: &mut [f32], positions: &[Vec3], notes: &mut Vec<Note>) {
    let stated = || values.iter().copied().filter(|value| !value.is_nan());
    let highest = stated().fold(0.0, f32::max);
    let are_states = (TRACKED..=HIGHEST_STATE).contains(&highest) && stated().all(|value| value.fract() == 0.0);
    let full = match highest {
        _ if are_states => TRACKED,
        LOWEST_PERCENT_PEAK..=100.0 => 100.0,
        _ => 1.0,
    };
    if !are_states && stated().any(|value| !(0.0..=full).contains(&value)) {
        notes.push(Note::warning(format!("some confidences lie outside 0 to {full}, and are clamped")));
    }
    for (value, position) in values.iter_mut().zip(positions) {
        *value = if value.is_nan() { f32::from(position.is_finite()) } else { (*value / full).clamp(0.0, 1.0) };
    }
}
