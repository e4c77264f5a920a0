//! Which frame each row of a table belongs to.

use std::collections::HashMap;

use posewright_core::{Note, sort};

use super::entries::RowEntry;
use crate::{FormatError, Result};

/// A row that is out of order by no more than this many steps was written late.
const LATE_STEPS: f64 = 3.0;
/// Sorted rows are one take if no step is further than these factors from the usual one. Two takes that are merged
/// have rows that nearly coincide, and a mistyped time stands far from the rest.
const ONE_TAKE: (f64, f64) = (0.4, 15.0);
/// Where frame numbers are in order, up to this share of times may be wrong, as OpenCV's are at a video's end.
const WRONG_TIMES: f64 = 0.1;
/// With fewer rows than this to a time, a long table's frames start where a joint comes again.
const FEWEST_ROWS_A_TICK: usize = 4;

type Key = fn(&RowEntry) -> f64;

/// The time and number of each frame, where the table has usable ones.
pub(super) struct FrameTimes {
    pub count: usize,
    pub ticks: Option<Vec<f64>>,
    pub numbers: Option<Vec<f64>>,
}

/// Gives each entry its frame.
pub(super) fn assign(
    entries: &mut [RowEntry],
    is_long: bool,
    text: &[u8],
    notes: &mut Vec<Note>,
) -> Result<FrameTimes> {
    let varies = |key: &Key| {
        let mut values = entries.iter().map(key).filter(|value| !value.is_nan());
        values.next().is_some_and(|first| values.any(|value| value != first))
    };
    let (number, tick): (Key, Key) = (|entry| entry.number, |entry| entry.tick);
    let keys: Vec<Key> = [number, tick].into_iter().filter(varies).collect();
    let in_order = keys.iter().copied().find(|&key| first_fall(entries, key).is_none());
    let key = in_order.or(keys.last().copied());

    // A row with no key stays behind the one before it.
    let mut latest = f64::NEG_INFINITY;
    let mut places: Vec<(f64, usize)> = Vec::with_capacity(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        latest = key.map(|key| key(entry)).filter(|value| !value.is_nan()).unwrap_or(latest);
        places.push((latest, index));
    }
    sort::by(&mut places, |a, b| a.0.total_cmp(&b.0));
    if let Some((key, (index, before))) =
        key.filter(|_| in_order.is_none()).and_then(|key| Some((key, first_fall(entries, key)?)))
    {
        let (entry, what) = (&entries[index], if varies(&tick) { "time" } else { "the frame number" });
        if !is_one_take(entries, &places, key) {
            let cause = format!("{what} runs backwards, from {before} to {}", key(entry));
            let remedy = "sort the rows by time, or split the file into its takes";
            return Err(FormatError::malformed(cause, remedy).at(text, entry.offset));
        }
        let line = crate::text::line_at(text, entry.offset);
        notes.push(Note::warning(format!("line {line}: {what} runs backwards, so the rows are sorted")));
    }

    // Some scripts read the clock anew for each joint.
    let changes = places.windows(2).filter(|pair| pair[0].0 != pair[1].0).count();
    let has_many_series = entries.iter().any(|entry| entry.point != entries[0].point);
    let is_shared = !(is_long && has_many_series && changes * FEWEST_ROWS_A_TICK > entries.len());
    let (mut ticks, mut numbers) = (Vec::new(), Vec::new());
    let (mut last_frame, mut current) = (HashMap::new(), f64::NAN);
    for &(place, index) in &places {
        let entry = &mut entries[index];
        let is_repeat = last_frame.get(&entry.series()) == Some(&ticks.len());
        if ticks.is_empty() || is_repeat || (is_shared && place != current) {
            ticks.push(entry.tick);
            numbers.push(entry.number);
        }
        current = place;
        last_frame.insert(entry.series(), ticks.len());
        entry.frame = ticks.len() - 1;
    }
    let count = ticks.len();
    let numbers = Some(numbers).filter(|numbers| numbers.iter().filter(|number| !number.is_nan()).is_sorted());
    Ok(FrameTimes { count, ticks: without_falls(ticks, notes), numbers })
}

/// The first entry whose key is below an earlier one of the same person and point, and that earlier key.
fn first_fall(entries: &[RowEntry], key: Key) -> Option<(usize, f64)> {
    let mut latest = HashMap::new();
    let mut keyed = entries.iter().enumerate().filter(|(_, entry)| !key(entry).is_nan());
    keyed.find_map(|(index, entry)| {
        Some((index, latest.insert(entry.series(), key(entry)).filter(|&before| before > key(entry))?))
    })
}

/// Whether sorting is plainly right: the rows are in reverse, a little late, or even once they are sorted.
fn is_one_take(entries: &[RowEntry], places: &[(f64, usize)], key: Key) -> bool {
    let mut latest = HashMap::new();
    let step = |&(place, index): &(f64, usize)| Some(place - latest.insert(entries[index].series(), place)?);
    let mut steps: Vec<f64> = places.iter().filter_map(step).filter(|step| step.is_finite()).collect();
    steps.sort_unstable_by(f64::total_cmp);
    let Some(&usual) = steps.get(steps.len().saturating_sub(1) / 2).filter(|&&usual| usual > 0.0) else { return false };
    let keys = || entries.iter().map(key).filter(|value| !value.is_nan());
    let mut highest = f64::NEG_INFINITY;
    let is_late = keys().all(|value| {
        highest = highest.max(value);
        highest - value <= LATE_STEPS * usual
    });
    let is_even = steps[0] >= ONE_TAKE.0 * usual && steps[steps.len() - 1] <= ONE_TAKE.1 * usual;
    is_late || is_even || keys().rev().is_sorted()
}

/// Forgets times that fall, in frames that their numbers have put in order.
fn without_falls(mut ticks: Vec<f64>, notes: &mut Vec<Note>) -> Option<Vec<f64>> {
    let (mut highest, mut falls) = (f64::NEG_INFINITY, 0);
    for tick in &mut ticks {
        if *tick < highest {
            (*tick, falls) = (f64::NAN, falls + 1);
        }
        highest = highest.max(*tick);
    }
    if f64::from(falls) > (WRONG_TIMES * ticks.len() as f64).max(1.0) {
        notes.push(Note::warning("time runs backwards while the frame numbers rise, so only those are used"));
        return None;
    }
    Some(ticks)
}
