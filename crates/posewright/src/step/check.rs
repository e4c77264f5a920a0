//! The ranges that several options share.

use std::ops::RangeInclusive;

use posewright_core::{Remedy, Setting};

use crate::Error;

/// Frames a second.
pub(crate) const RATES: RangeInclusive<f64> = 0.1..=2000.0;
/// Seconds.
pub(crate) const TIMES: RangeInclusive<f64> = 0.0..=1e7;

/// Refuses a value, if there is one, that lies outside `range`.
pub(crate) fn within(setting: Setting, value: impl Into<Option<f64>>, range: RangeInclusive<f64>) -> Result<(), Error> {
    match value.into().filter(|value| !range.contains(value)) {
        Some(value) => {
            let problem = format!("{value} is not from {} to {}", range.start(), range.end());
            Err(Error::usage(problem).with(Remedy::Check(setting)))
        }
        None => Ok(()),
    }
}

/// Refuses with `problem` unless the options fit together.
pub(crate) fn require(fit: bool, problem: &str) -> Result<(), Error> {
    if fit { Ok(()) } else { Err(Error::usage(problem)) }
}

/// Refuses times that are no stretch of a clip.
pub(crate) fn span(start: Option<f64>, end: Option<f64>) -> Result<(), Error> {
    within(Setting::Start, start, TIMES)?;
    match (start.unwrap_or(0.0), end) {
        (start, Some(end)) if end.is_nan() || end < start => {
            Err(Error::usage(format!("the end, {end} s, is before the start, {start} s")))
        }
        _ => Ok(()),
    }
}
