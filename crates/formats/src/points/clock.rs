//! The time column, and the unit that it counts in.

use posewright_core::{Note, stats};

use crate::layout::same_name;
use crate::ReadOptions;

/// What a heading says about the unit of its times.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Clock {
    /// Seconds, unless the frames would be too far apart for motion.
    Seconds,
    /// The seconds in one tick.
    Ticks(f64),
    /// Nothing.
    Unstated,
}

/// The earliest of these that a file has is its time column.
const HEADINGS: [(&str, Clock); 7] = [
    ("time", Clock::Seconds),
    ("time_s", Clock::Seconds),
    ("seconds", Clock::Seconds),
    ("time_ms", Clock::Ticks(1e-3)),
    ("timestamp_ms", Clock::Ticks(1e-3)),
    ("timestamp", Clock::Unstated),
    ("t", Clock::Unstated),
];
/// The units that sensors' clocks count in, with their length in seconds.
const UNITS: [(&str, f64); 5] =
    [("seconds", 1.0), ("milliseconds", 1e-3), ("microseconds", 1e-6), ("100 ns ticks", 1e-7), ("nanoseconds", 1e-9)];
/// An unstated unit is the one that brings the step between frames nearest this many seconds.
const USUAL_STEP: f64 = 1.0 / 30.0;
/// Frames further apart than this are not counted in seconds, whatever the heading.
const LONGEST_STEP_IN_SECONDS: f64 = 2.0;

pub(crate) fn find(headings: &[String]) -> Option<(usize, Clock)> {
    let column_of = |name| headings.iter().position(|heading| same_name(heading, name));
    HEADINGS.into_iter().find_map(|(name, clock)| Some((column_of(name)?, clock)))
}

/// The time of each frame in seconds, from `ticks` that never fall. Without a clock, only their number matters.
pub(crate) fn seconds(ticks: Vec<f64>, clock: Option<Clock>, options: &ReadOptions, notes: &mut Vec<Note>) -> Vec<f64> {
    let from_zero = |unit: f64| ticks.iter().map(|tick| (tick - ticks[0]) * unit).collect();
    let step = stats::median_of(ticks.windows(2).map(|pair| (pair[1] - pair[0]) as f32).filter(|&step| step > 0.0));
    match (clock, step.map(f64::from)) {
        (Some(Clock::Seconds), step) if step.map_or(ticks.len() == 1, |step| step <= LONGEST_STEP_IN_SECONDS) => {
            options.note_stated_rate(notes);
            ticks
        }
        (Some(Clock::Ticks(unit)), Some(_)) => {
            options.note_stated_rate(notes);
            from_zero(unit)
        }
        // A clock that steps by one counts frames.
        (Some(_), Some(1.0)) => from_zero(options.unstated_frame_time(notes)),
        (Some(_), Some(step)) if options.fps.is_none() => {
            let misfit = |unit: f64| (step * unit / USUAL_STEP).ln().abs();
            let (name, unit) = UNITS.into_iter().min_by(|a, b| misfit(a.1).total_cmp(&misfit(b.1))).unwrap_or(UNITS[0]);
            notes.push(Note::guess(format!("times are taken to be in {name}"), "--input-fps"));
            from_zero(unit)
        }
        _ => {
            let frame_time = options.unstated_frame_time(notes);
            (0..ticks.len()).map(|frame| frame as f64 * frame_time).collect()
        }
    }
}
