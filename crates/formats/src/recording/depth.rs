//! Refuses points that were only ever seen in a picture.

use glam::Vec3;
use posewright_core::stats;

use crate::FormatError;
use crate::layout::Sample;

/// Fewer points than this are no body, and may well lie in a plane.
const FEWEST_POINTS: usize = 10;
/// A body thinner than this share of its width or height is flat. One that stands side-on or square has over 5%.
const THINNEST: f32 = 0.005;
/// A body that spans more than this, with a third number that never passes one, is in pixels.
const FEWEST_PIXELS: f32 = 20.0;
/// Some trackers' scores pass one by a little.
const HIGHEST_SCORE: f32 = 1.05;
/// Steadiness is measured on this many points, which hold the body in every common order.
const COMPARED_POINTS: usize = 33;

pub(super) fn check(positions: &[Vec3], sample: &Sample) -> Result<(), FormatError> {
    let Some(reason) = reason(positions, sample) else { return Ok(()) };
    let remedy = "export x, y and z, or lift the points to 3D first with a tool such as MotionBERT";
    Err(FormatError::malformed(format!("the points have no depth: {reason}"), remedy))
}

fn reason(positions: &[Vec3], sample: &Sample) -> Option<&'static str> {
    if sample.positions.is_empty() {
        return positions.iter().any(|point| point.truncate().is_finite() && point.z.is_nan()).then_some("z is absent");
    }
    let seen = |frame: &[Vec3]| frame.iter().copied().filter(|point| point.is_finite()).collect::<Vec<_>>();
    let extents = sample.frames().map(seen).filter(|points| points.len() >= FEWEST_POINTS).map(|points| {
        let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
        high - low
    });
    let extent = extents.reduce(Vec3::max)?;
    let across = extent.x.max(extent.y);
    let depths = || sample.positions.iter().map(|point| point.z).filter(|z| z.is_finite());
    let is_score = || {
        let is_high = stats::median_of(depths()).is_some_and(|usual| usual > 0.5);
        across > FEWEST_PIXELS || (is_high && strays(sample, Vec3::ONE) > strays(sample, Vec3::new(1.0, 1.0, 0.0)))
    };
    if extent.z == 0.0 && across > 0.0 {
        Some("z is the same for all of them")
    } else if depths().all(|z| (0.0..=HIGHEST_SCORE).contains(&z)) && is_score() {
        Some("their third number is a confidence")
    } else {
        (extent.z < THINNEST * across).then_some("z is far too small to be in the unit of x and y")
    }
}

/// How much each point's steadiest distance to another changes. True depth makes bones steadier, and a score less so.
fn strays(sample: &Sample, axes: Vec3) -> f32 {
    let points = 0..sample.width.min(COMPARED_POINTS);
    let steadiest =
        |a: usize| points.clone().filter(|&b| b != a).filter_map(|b| Some(sample.span(a, b, axes)?.1)).reduce(f32::min);
    stats::mean(points.clone().filter_map(steadiest)).unwrap_or(0.0)
}
