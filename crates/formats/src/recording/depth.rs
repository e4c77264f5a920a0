//! Finds points that were only ever seen in a picture.

use glam::Vec3;
use posewright_core::stats::bounds;
use posewright_core::{Measure, Note, Setting, stats};

use crate::layout::{Binding, PointSample};
use crate::{FormatError, Result};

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

/// Why a point's third number is no depth.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NoDepth {
    Absent,
    Score,
    TooSmall,
}

/// If `positions` have no depth, sets it to zero and says what they are in. A third number that is a score becomes their
/// confidence.
pub(super) fn flatten(
    positions: &mut [Vec3],
    confidence: &mut Option<Vec<f32>>,
    width: usize,
    notes: &mut Vec<Note>,
) -> Result<Option<Measure>> {
    let sample = PointSample::new(positions, width);
    let Some(no_depth) = no_depth(&sample) else { return Ok(None) };
    if no_depth == NoDepth::Score {
        confidence.get_or_insert_with(|| positions.iter().map(|point| point.z.min(1.0)).collect());
    }
    positions.iter_mut().filter(|point| point.is_finite()).for_each(|point| point.z = 0.0);
    flat_measure(&sample, no_depth, notes).map(Some)
}

/// What points with no depth are in.
pub(super) fn flat_measure(sample: &PointSample, no_depth: NoDepth, notes: &mut Vec<Note>) -> Result<Measure> {
    let placed = sample.positions.iter().copied().filter(|&at| at != Vec3::ZERO);
    let middle = stats::median_point(placed).unwrap_or_default().truncate();
    let (measure, unit) = match (middle.min_element(), middle.max_element()) {
        (0.0.., ..=HIGHEST_SCORE) => (Measure::Flat, "shares of a picture"),
        (0.0.., FEWEST_PIXELS..) => (Measure::Pixels, "pixels"),
        _ => {
            let cause = "the points have no depth, and are neither pixels nor shares of a picture";
            return Err(FormatError::malformed(cause, "export x, y and z, or the points as the tracker gave them"));
        }
    };
    let why = match no_depth {
        NoDepth::Absent => "the points have no depth",
        NoDepth::Score => "each point's third number is a confidence",
        NoDepth::TooSmall => "z is far too small to be in the unit of x and y",
    };
    notes.push(Note::guess(format!("{why}, so they are taken to be {unit}"), Setting::Size));
    Ok(measure)
}

/// What points with a depth and no stated unit are in. The depth of those in pixels has no known scale, and is not used.
pub(super) fn pictured(sample: &PointSample, binding: &Binding, notes: &mut Vec<Note>) -> Measure {
    let measure = sample.pictured(binding);
    notes.extend(measure.map(|measure| {
        let unit = if measure == Measure::Pixels { "pixels of" } else { "normalised to" };
        Note::guess(format!("the landmarks are taken to be {unit} an image, not lengths"), Setting::Unit)
    }));
    measure.unwrap_or_default()
}

fn no_depth(sample: &PointSample) -> Option<NoDepth> {
    let seen = |frame: &[Vec3]| frame.iter().copied().filter(|point| point.is_finite()).collect::<Vec<_>>();
    let extents = sample.frames().map(seen).filter(|points| points.len() >= FEWEST_POINTS).map(|points| {
        let (low, high) = bounds(points.iter().copied());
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
        Some(NoDepth::Absent)
    } else if depths().all(|z| (0.0..=HIGHEST_SCORE).contains(&z)) && is_score() {
        Some(NoDepth::Score)
    } else {
        (extent.z < THINNEST * across).then_some(NoDepth::TooSmall)
    }
}

/// How much each point's steadiest distance to another changes. True depth makes bones steadier, and a score less so.
fn strays(sample: &PointSample, axes: Vec3) -> f32 {
    let points = 0..sample.width.min(COMPARED_POINTS);
    let steadiest =
        |a: usize| points.clone().filter(|&b| b != a).filter_map(|b| Some(sample.span(a, b, axes)?.1)).reduce(f32::min);
    stats::mean(points.clone().filter_map(steadiest)).unwrap_or(0.0)
}
