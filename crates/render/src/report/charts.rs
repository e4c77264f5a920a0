//! What the report's charts show. Frames are gathered into a bounded number of bins, so a long take makes no larger a page.

use std::fmt::Write;
use std::ops::Range;

use glam::Vec3;
use posewright_core::{Cue, JointState, Landmark, Report};

use super::column::JointColumn;

/// The plot's left edge and width, in the drawing's units.
pub const LEFT: f64 = 130.0;
pub const WIDTH: f64 = 900.0;
/// The height of one curve's lane, and the margin above and below the curve.
pub const LANE: usize = 62;
const MARGIN: f32 = 7.0;
const MAP_BINS: usize = 450;
const CURVE_BINS: usize = 300;
/// The least span of a curve's lane, in metres, so that a still joint's noise is not blown up.
const LEAST_SPAN: f32 = 0.1;

fn bins(frames: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let count = frames.min(most);
    (0..count).map(move |bin| bin * frames / count..(bin + 1) * frames / count)
}

fn x_of(report: &Report, frame: f64) -> f64 {
    LEFT + WIDTH * frame / report.frame_count().max(1) as f64
}

/// Neighbouring bins that are drawn alike.
pub struct StateBand {
    pub frames: Range<usize>,
    pub x: f64,
    pub width: f64,
    pub state: JointState,
    pub cue: Option<Cue>,
    /// How much of each bin is not trusted, in quarters, rounded up.
    pub quarters: usize,
}

pub fn stretches(joint: JointColumn) -> Vec<StateBand> {
    let mut stretches: Vec<StateBand> = Vec::new();
    for frames in bins(joint.report.frame_count(), MAP_BINS) {
        let doubted: Vec<_> =
            frames.clone().map(|frame| joint.verdict(frame)).filter(|one| !one.is_trusted()).collect();
        let in_state = |state: &&JointState| doubted.iter().filter(|one| one.state == **state).count();
        let Some(&state) = JointState::ALL.iter().filter(|state| in_state(state) > 0).max_by_key(in_state) else {
            continue;
        };
        let with_cue = |cue: &Cue| doubted.iter().filter(|one| one.state == state && one.cue == Some(*cue)).count();
        let cue = Cue::ALL.iter().copied().filter(|cue| with_cue(cue) > 0).max_by_key(with_cue);
        let quarters = (4 * doubted.len()).div_ceil(frames.len());
        let [x, end] = [frames.start, frames.end].map(|frame| x_of(joint.report, frame as f64));
        match stretches.last_mut() {
            Some(last)
                if (last.frames.end, last.state, last.cue, last.quarters) == (frames.start, state, cue, quarters) =>
            {
                last.frames.end = frames.end;
                last.width = end - last.x;
            }
            _ => stretches.push(StateBand { frames, x, width: end - x, state, cue, quarters }),
        }
    }
    stretches
}

/// The marks of the time axis: each one's place and label.
pub fn ticks(report: &Report) -> Vec<(f64, String)> {
    let seconds = report.frame_count() as f64 * report.frame_time;
    let steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0];
    let step = steps.into_iter().find(|step| seconds / step <= 12.0).unwrap_or((seconds / 36_000.0).ceil() * 3600.0);
    let times = (0..=12).map(|tick| (f64::from(tick) * step * 100.0).round() / 100.0).filter(|&time| time <= seconds);
    let label = |time: f64| if step >= 60.0 { format!("{} min", time / 60.0) } else { format!("{time} s") };
    times.map(|time| (x_of(report, time / report.frame_time), label(time))).collect()
}

/// One coordinate of a joint over time.
pub struct Lane {
    pub axis: char,
    /// The values at its edges, in metres.
    pub top: f32,
    pub bottom: f32,
    /// SVG path data.
    pub before: String,
    pub after: String,
}

/// One joint's X, Y and Z before and after, measured from the repaired hips unless it is the hips.
pub fn lanes(joint: JointColumn) -> [Lane; 3] {
    let report = joint.report;
    let hips =
        JointColumn::all(report).find(|hips| report.joints[hips.index] == Landmark::Hips && hips.index != joint.index);
    let origin = |frame: usize| hips.map_or(Vec3::ZERO, |hips| hips.position(&report.after, frame));
    std::array::from_fn(|axis| {
        let values = |all: &[Vec3]| -> Vec<f32> {
            (0..report.frame_count()).map(|frame| (joint.position(all, frame) - origin(frame))[axis]).collect()
        };
        let (before, after) = (values(&report.before), values(&report.after));
        let known = || before.iter().chain(&after).copied().filter(|value| value.is_finite());
        let (low, high) = (known().reduce(f32::min).unwrap_or(0.0), known().reduce(f32::max).unwrap_or(0.0));
        let span = (high - low).max(LEAST_SPAN);
        let top = low.midpoint(high) + span / 2.0;
        let y_of = |value: f32| MARGIN + (top - value) / span * (LANE as f32 - 2.0 * MARGIN);
        let (before, after) = (line(report, &before, y_of), line(report, &after, y_of));
        Lane { axis: ['X', 'Y', 'Z'][axis], top, bottom: top - span, before, after }
    })
}

/// A path through each bin's lowest and highest value, so that no spike is lost. It breaks at an empty bin.
fn line(report: &Report, values: &[f32], y_of: impl Fn(f32) -> f32) -> String {
    let (mut path, mut is_drawing) = (String::new(), false);
    for frames in bins(values.len(), CURVE_BINS) {
        let known = frames.filter(|&frame| values[frame].is_finite());
        let order = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
        let Some((low, high)) = known.clone().min_by(order).zip(known.max_by(order)) else {
            is_drawing = false;
            continue;
        };
        for frame in [low.min(high), low.max(high)].into_iter().take(if low == high { 1 } else { 2 }) {
            let (x, y) = (x_of(report, frame as f64 + 0.5), y_of(values[frame]));
            if !is_drawing {
                let _ = write!(path, "M{x:.1} {y:.1}");
            }
            let _ = write!(path, " {x:.1} {y:.1}");
            is_drawing = true;
        }
    }
    path
}
