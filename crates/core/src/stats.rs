//! Robust summaries of a few numbers.

use std::ops::Range;

use glam::Vec3;

/// The value below which `share` of `values` lie. Reorders them; they must not be NaN.
pub fn quantile(values: &mut [f32], share: f32) -> Option<f32> {
    let rank = (values.len().checked_sub(1)? as f32 * share.clamp(0.0, 1.0)).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The middle value. Reorders `values`; they must not be NaN.
pub fn median(values: &mut [f32]) -> Option<f32> {
    quantile(values, 0.5)
}

/// The median of those `values` that are finite.
pub fn median_of(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    median(&mut values.into_iter().filter(|value| value.is_finite()).collect::<Vec<_>>())
}

/// The median, axis by axis, of those `points` that are finite.
pub fn median_point(points: impl IntoIterator<Item = Vec3>) -> Option<Vec3> {
    let points: Vec<Vec3> = points.into_iter().filter(|point| point.is_finite()).collect();
    let along = |axis: usize| median_of(points.iter().map(|point| point[axis]));
    Some(Vec3::new(along(0)?, along(1)?, along(2)?))
}

/// The lowest and the highest corner of the box about `points`.
pub fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.into_iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

/// The mean of those `values` that are finite.
pub fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let (sum, count) = finite.fold((0.0, 0_u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (count > 0).then(|| (sum / f64::from(count)) as f32)
}

/// 0 at `from` and beyond, 1 at `to` and beyond, and a smooth step between. `to` may lie below `from`.
#[inline]
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The stretches of the first `count` frames for which `holds` is true.
pub fn runs(count: usize, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for frame in (0..count).filter(|&frame| holds(frame)) {
        match found.last_mut() {
            Some(last) if last.end == frame => last.end += 1,
            _ => found.push(frame..frame + 1),
        }
    }
    found
}
