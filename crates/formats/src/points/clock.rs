//! The time column, and the unit that it counts in.

use posewright_core::{Note, Setting, stats};

use super::heading::{self, key};
use crate::ReadOptions;

/// What a heading says about the unit of its times.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum TimeUnit {
    /// Seconds, unless the frames would be too far apart for motion.
    Seconds,
    /// The seconds in one tick.
    Ticks(f64),
    /// Nothing.
    Unstated,
}

/// The earliest of these that a file has is its time column.
const HEADINGS: [&str; 9] = ["time", "", "timestamp", "t", "ts", "elapsed", "datetime", "epoch", "ticks"];
/// The rank of a heading that only mentions time, such as `RelativeTime` or `inference_time`.
pub(super) const VAGUE: usize = HEADINGS.len();
/// The units that clocks count in, with their length in seconds and their spellings.
const UNITS: [(&str, f64, &[&str]); 6] = [
    ("seconds", 1.0, &["s", "sec", "secs", "second", "seconds"]),
    ("milliseconds", 1e-3, &["ms", "msec", "millis", "millisecond", "milliseconds"]),
    ("microseconds", 1e-6, &["us", "µs", "μs", "usec", "micros", "microseconds"]),
    ("100 ns ticks", 1e-7, &[]),
    ("nanoseconds", 1e-9, &["ns", "nsec", "nanos", "nanoseconds"]),
    ("days", 86_400.0, &[]),
];
/// An unstated unit is the one that brings the step between frames nearest this many seconds.
const USUAL_STEP: f64 = 1.0 / 30.0;
/// Frames are this many seconds apart if a column headed `time` is in seconds.
const STEPS_IN_SECONDS: std::ops::RangeInclusive<f64> = 1e-5..=2.0;
/// Times in seconds that start later than this are read off a calendar, and are counted from the first.
const LATEST_START: f64 = 1e6;

/// The seconds in the unit with this spelling.
pub(super) fn unit(word: &str) -> Option<f64> {
    UNITS.iter().find(|(_, _, spellings)| spellings.contains(&word)).map(|&(_, seconds, _)| seconds)
}

/// The clock that a heading names, and its rank: the lowest is the best.
pub(super) fn of_heading(heading: &str) -> Option<(TimeUnit, usize)> {
    let mut words: Vec<String> = heading::words(heading).into_iter().map(|word| key(&heading[word])).collect();
    let is_ticks = words.iter().any(|word| word == "100");
    let stated = unit(words.last()?).filter(|_| !is_ticks);
    words.truncate(words.len() - usize::from(stated.is_some()));
    let stem = words.concat();
    let rank = HEADINGS.iter().position(|known| *known == stem);
    let rank = rank.or((stem.contains("time") || stated.is_some() || stem == "date").then_some(VAGUE))?;
    let is_plain = matches!(stem.as_str(), "time" | "elapsed");
    Some((stated.map_or(if is_plain { TimeUnit::Seconds } else { TimeUnit::Unstated }, TimeUnit::Ticks), rank))
}

/// Which of these names is the time, and its clock.
pub(crate) fn find(names: &[String]) -> Option<(usize, TimeUnit)> {
    let clocks = names.iter().enumerate().filter_map(|(place, name)| Some((place, of_heading(name)?)));
    let best = clocks.filter(|&(_, (_, rank))| rank < VAGUE).min_by_key(|&(_, (_, rank))| rank);
    best.map(|(place, (clock, _))| (place, clock))
}

/// What a file says about when its frames are. Neither list falls, and NaN stands where a frame has no value.
pub(crate) struct Timing {
    pub ticks: Option<(Vec<f64>, TimeUnit)>,
    pub numbers: Option<Vec<f64>>,
    pub fps: Option<f64>,
    pub frames: usize,
}

impl Timing {
    /// The time of each frame.
    pub fn seconds(self, options: &ReadOptions, notes: &mut Vec<Note>) -> Vec<f64> {
        let mut places: Vec<f64> = (0..self.frames).map(|frame| frame as f64).collect();
        if let Some(mut numbers) = self.numbers
            && fill(&mut numbers, &places)
        {
            places = numbers.iter().map(|number| number - numbers[0]).collect();
        }
        if let Some(times) = self.ticks.and_then(|(ticks, clock)| by_clock(ticks, clock, &places, options, notes)) {
            return times;
        }
        let frame_time = match self.fps.filter(|_| options.fps.is_none()) {
            Some(fps) => {
                notes.push(Note::guess(
                    format!("the frame rate is taken to be the {fps} that the file mentions"),
                    Setting::InputFps,
                ));
                fps.recip()
            }
            None => options.unstated_frame_time(notes),
        };
        places.iter().map(|place| place * frame_time).collect()
    }
}

fn by_clock(
    mut ticks: Vec<f64>,
    clock: TimeUnit,
    places: &[f64],
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Option<Vec<f64>> {
    if let ([only], TimeUnit::Seconds | TimeUnit::Ticks(1.0)) = (&ticks[..], clock) {
        return Some(vec![if only.abs() < LATEST_START { *only } else { 0.0 }]);
    }
    let missing = ticks.iter().filter(|tick| tick.is_nan()).count();
    // A clock that shows whole seconds is right only at the frames where it changes.
    let is_coarse = 2 * ticks.windows(2).filter(|pair| pair[0] == pair[1]).count() > ticks.len();
    if is_coarse {
        for frame in (0..ticks.len()).rev() {
            if ticks[frame] == ticks[frame.saturating_sub(1)] {
                ticks[frame] = f64::NAN;
            }
        }
    }
    if !fill(&mut ticks, places) {
        return None;
    }
    if is_coarse {
        notes.push(Note::warning("the clock is coarser than the frames, which are spread evenly between its ticks"));
    } else if missing > 0 {
        notes.push(Note::warning(format!(
            "{missing} of {} frames have no usable time, and are placed by their neighbours",
            ticks.len()
        )));
    }
    let steps = ticks.windows(2).map(|pair| (pair[1] - pair[0]) as f32).filter(|&step| step > 0.0);
    let step = f64::from(stats::median_of(steps)?);
    let unit = match clock {
        TimeUnit::Seconds if STEPS_IN_SECONDS.contains(&step) && (step < 1.0 || ticks.len() < 10) => 1.0,
        TimeUnit::Ticks(unit) => unit,
        // A clock that steps by one counts frames.
        _ if step == 1.0 => options.unstated_frame_time(notes),
        _ if options.fps.is_some() => return None,
        _ => {
            let misfit = |unit: f64| (step * unit / USUAL_STEP).ln().abs();
            let (name, unit, _) = UNITS.into_iter().min_by(|a, b| misfit(a.1).total_cmp(&misfit(b.1)))?;
            notes.push(Note::guess(format!("times are taken to be in {name}"), Setting::InputFps));
            return Some(ticks.iter().map(|tick| (tick - ticks[0]) * unit).collect());
        }
    };
    if unit == 1.0 || matches!(clock, TimeUnit::Ticks(_)) {
        options.note_stated_rate(notes);
    }
    let start = if unit == 1.0 && ticks[0].abs() < LATEST_START { 0.0 } else { ticks[0] };
    Some(ticks.iter().map(|tick| (tick - start) * unit).collect())
}

/// Replaces each NaN by a value in line with the others against `places`. False if they do not show a pace.
fn fill(values: &mut [f64], places: &[f64]) -> bool {
    let known: Vec<usize> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
    let &[first, .., last] = &known[..] else { return false };
    if values[first] == values[last] {
        return false;
    }
    let pace = |values: &[f64], from: usize, to: usize| {
        if places[to] > places[from] { (values[to] - values[from]) / (places[to] - places[from]) } else { 0.0 }
    };
    for pair in known.windows(2) {
        let (from, to, pace) = (pair[0], pair[1], pace(values, pair[0], pair[1]));
        (from + 1..to).for_each(|at| values[at] = (values[from] + (places[at] - places[from]) * pace).min(values[to]));
    }
    let usual = pace(values, first, last);
    (0..first).for_each(|at| values[at] = values[first] + (places[at] - places[first]) * usual);
    (last + 1..values.len()).for_each(|at| values[at] = values[last] + (places[at] - places[last]) * usual);
    true
}
