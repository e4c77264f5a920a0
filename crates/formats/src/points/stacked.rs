//! A table of bare points, one to a row and frame after frame, as an array gives that is reshaped to three columns.

use glam::Vec3;
use posewright_core::stats;

use crate::layout::is_known_count;

/// The most points to a frame that are tried: MediaPipe's Holistic with irises.
const MOST_POINTS: usize = 553;
/// A point is this many times nearer to itself in the next frame than to the next point.
const NEARER: f32 = 3.0;
/// The rows that are compared.
const ROWS: usize = 4096;

/// The number of points in a frame, if the rows repeat with the period of a known layout.
pub(super) fn period(rows: &[Vec3]) -> Option<usize> {
    let step = |lag: usize| {
        let steps = rows.iter().zip(rows.get(lag..)?).take(ROWS).map(|(a, b)| a.distance(*b));
        stats::median_of(steps.filter(|step| step.is_finite()))
    };
    let between_points = step(1)?;
    let counts = (2..=MOST_POINTS).filter(|&count| rows.len().is_multiple_of(count) && is_known_count(count));
    let steps = counts.filter_map(|count| Some((step(count)?, count))).filter(|it| it.0 * NEARER < between_points);
    steps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
