//! Small tools for evenly sampled curves.

use posewright_core::clock::Between;
use posewright_core::rotation::wrap;
use posewright_motion::smooth::Linear;

/// The value at a fractional `index`, which is clamped to the curve.
pub(super) fn at<T: Linear>(curve: &[T], index: f64) -> T {
    let at = Between::at_index(index, curve.len());
    curve[at.before] + (curve[at.after] - curve[at.before]) * at.share
}

/// The same angles, with whole turns added so that they do not jump.
pub(super) fn unwrapped(angles: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let mut last = 0.0;
    let follow = |angle: f32| {
        last += wrap(angle - last);
        last
    };
    angles.into_iter().map(follow).collect()
}

/// The whole number of frames nearest to `seconds`.
pub(super) fn frames(seconds: f64, frame_time: f64) -> usize {
    (seconds / frame_time).round() as usize
}
