//! The report's SVG. Frames are gathered into a bounded number of bins, so a long take makes no larger a page.

use std::io::{Result, Write};
use std::ops::Range;

use glam::Vec3;
use posewright_core::{Cue, JointState, Landmark, Report};

use super::Track;

/// The plot's left edge and width, in the drawing's units.
const LEFT: f64 = 130.0;
const WIDTH: f64 = 900.0;
const MAP_BINS: usize = 450;
const CURVE_BINS: usize = 300;
const ROW: usize = 18;
const LANE: f32 = 62.0;
const AXIS: usize = 22;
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
struct Stretch {
    frames: Range<usize>,
    state: JointState,
    cue: Option<Cue>,
    /// How much of each bin is not trusted, in quarters, rounded up.
    quarters: usize,
}

fn stretches(track: Track) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for frames in bins(track.report.frame_count(), MAP_BINS) {
        let doubted: Vec<_> =
            frames.clone().map(|frame| track.verdict(frame)).filter(|one| !one.is_trusted()).collect();
        let in_state = |state: &&JointState| doubted.iter().filter(|one| one.state == **state).count();
        let Some(&state) = JointState::ALL.iter().filter(|state| in_state(state) > 0).max_by_key(in_state) else {
            continue;
        };
        let with_cue = |cue: &Cue| doubted.iter().filter(|one| one.state == state && one.cue == Some(*cue)).count();
        let cue = Cue::ALL.iter().copied().filter(|cue| with_cue(cue) > 0).max_by_key(with_cue);
        let quarters = (4 * doubted.len()).div_ceil(frames.len());
        match stretches.last_mut() {
            Some(last)
                if (last.frames.end, last.state, last.cue, last.quarters) == (frames.start, state, cue, quarters) =>
            {
                last.frames.end = frames.end;
            }
            _ => stretches.push(Stretch { frames, state, cue, quarters }),
        }
    }
    stretches
}

/// Opens a drawing whose plot is `height` high, with the time axis below it.
fn open(out: &mut dyn Write, report: &Report, height: usize, label: &str) -> Result<()> {
    write!(out, r#"<svg viewBox="0 0 {} {}" aria-label="{label}">"#, LEFT + WIDTH + 24.0, height + AXIS)?;
    let seconds = report.frame_count() as f64 * report.frame_time;
    let steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0];
    let step = steps.into_iter().find(|step| seconds / step <= 12.0).unwrap_or((seconds / 36_000.0).ceil() * 3600.0);
    for time in (0..=12).map(|tick| (f64::from(tick) * step * 100.0).round() / 100.0).filter(|&time| time <= seconds) {
        let x = x_of(report, time / report.frame_time);
        let (value, unit) = if step >= 60.0 { (time / 60.0, "min") } else { (time, "s") };
        write!(out, r#"<path class="grid" d="M{x:.1} 0v{}"/>"#, height + 4)?;
        write!(out, r#"<text class="tick" x="{x:.1}" y="{}">{value} {unit}</text>"#, height + 17)?;
    }
    Ok(())
}

/// Every joint's state over time.
pub fn map(out: &mut dyn Write, report: &Report) -> Result<()> {
    open(out, report, ROW * report.joints.len(), "The state of each joint over time")?;
    for track in Track::all(report) {
        let (name, top, high) = (track.name(), track.column * ROW, ROW - 3);
        write!(out, r##"<g transform="translate(0 {top})"><a href="#{name}">"##)?;
        write!(out, r#"<text class="name" x="{}" y="12">{name}</text></a>"#, LEFT - 8.0)?;
        write!(out, r#"<rect class="trusted calm" x="{LEFT}" width="{WIDTH}" height="{high}"/>"#)?;
        for Stretch { frames, state, cue, quarters } in stretches(track) {
            let [from, to] = [frames.start, frames.end].map(|frame| x_of(report, frame as f64));
            let [start, end] = [frames.start, frames.end].map(|frame| frame as f64 * report.frame_time);
            let (state, partly) = (state.name(), if quarters < 4 { "partly " } else { "" });
            write!(
                out,
                r#"<rect class="{state} q{quarters}" x="{from:.1}" width="{:.1}" height="{high}">"#,
                to - from
            )?;
            write!(out, "<title>{name}, {start:.2}–{end:.2} s: {partly}{state}")?;
            if let Some(cue) = cue {
                write!(out, ", as {}", cue.meaning())?;
            }
            write!(out, "</title></rect>")?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}

/// One joint's X, Y and Z before and after, measured from the repaired hips unless it is the hips.
pub fn curves(out: &mut dyn Write, track: Track) -> Result<()> {
    let (report, height) = (track.report, 3 * LANE as usize);
    open(out, report, height, &format!("{} before and after", track.name()))?;
    let stretches = stretches(track);
    for state in JointState::ALL {
        write!(out, r#"<path class="{} shade" d=""#, state.name())?;
        for stretch in stretches.iter().filter(|stretch| stretch.state == *state) {
            let [from, to] = [stretch.frames.start, stretch.frames.end].map(|frame| x_of(report, frame as f64));
            write!(out, "M{from:.1} 0H{to:.1}V{height}H{from:.1}z")?;
        }
        write!(out, r#""/>"#)?;
    }
    let hips =
        Track::all(report).find(|hips| report.joints[hips.column] == Landmark::Hips && hips.column != track.column);
    let origin = |frame: usize| hips.map_or(Vec3::ZERO, |hips| hips.position(&report.after, frame));
    for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
        let values = |all: &[Vec3]| -> Vec<f32> {
            (0..report.frame_count()).map(|frame| (track.position(all, frame) - origin(frame))[axis]).collect()
        };
        let (before, after) = (values(&report.before), values(&report.after));
        let known = || before.iter().chain(&after).copied().filter(|value| value.is_finite());
        let (low, high) = (known().reduce(f32::min).unwrap_or(0.0), known().reduce(f32::max).unwrap_or(0.0));
        let (middle, span, top) = (low.midpoint(high), (high - low).max(LEAST_SPAN), axis as f32 * LANE);
        let y_of = |value: f32| top + LANE / 2.0 - (value - middle) / span * (LANE - 14.0);
        write!(out, r#"<path class="grid" d="M{LEFT} {}h{WIDTH}"/>"#, top + LANE)?;
        write!(out, r#"<text class="name" x="{}" y="{}">{name}</text>"#, LEFT - 70.0, top + LANE / 2.0 + 4.0)?;
        for value in [middle - span / 2.0, middle + span / 2.0] {
            write!(out, r#"<text class="value" x="{}" y="{:.0}">{value:.2} m</text>"#, LEFT - 8.0, y_of(value) + 5.0)?;
        }
        for (class, values) in [("before", &before), ("after", &after)] {
            write!(out, r#"<path class="{class}" d=""#)?;
            line(out, report, values, y_of)?;
            write!(out, r#""/>"#)?;
        }
    }
    writeln!(out, "</svg>")
}

/// A path through each bin's lowest and highest value, so that no spike is lost. It breaks at an empty bin.
fn line(out: &mut dyn Write, report: &Report, values: &[f32], y_of: impl Fn(f32) -> f32) -> Result<()> {
    let mut is_drawing = false;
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
                write!(out, "M{x:.1} {y:.1}")?;
            }
            write!(out, " {x:.1} {y:.1}")?;
            is_drawing = true;
        }
    }
    Ok(())
}
