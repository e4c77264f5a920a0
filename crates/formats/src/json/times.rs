//! When each record was taken.

use posewright_core::{Note, sort};

use super::document::JsonDocument;
use super::keys;
use super::time_key::{time_among, time_of};
use super::value::Json;
use crate::options::{USUAL_FPS, frame_time_at};
use crate::points::clock::{TimeUnit, Timing};
use crate::{FormatError, ReadOptions, Result};

/// What a record says of its place in time. NaN where it says nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct RecordTime {
    pub tick: f64,
    pub number: f64,
}

impl RecordTime {
    /// Whether both say something, and the same.
    pub fn matches(self, other: Self) -> bool {
        self.number == other.number || (self.number.is_nan() && other.number.is_nan() && self.tick == other.tick)
    }
}

fn tick(value: Json) -> f64 {
    value.finite().unwrap_or(f64::NAN)
}

/// The stamp of each record, and what its ticks count. Records under keys are put in order.
pub(super) fn stamps(document: &mut JsonDocument) -> (Vec<RecordTime>, Option<TimeUnit>) {
    let key_number = |record: &Json| keys::numbered(record.key).map(|(_, number)| number);
    sort::by(&mut document.records, |a, b| key_number(a).unwrap_or(0.0).total_cmp(&key_number(b).unwrap_or(0.0)));
    let records = &document.records;
    // Keys of a clock have fractions, or never step by as little as frames do.
    let keys_are_times = records.iter().filter_map(key_number).any(|key| key.fract() != 0.0 || key > 1e7)
        || (records.len() > 1
            && records
                .windows(2)
                .all(|it| key_number(&it[1]) >= key_number(&it[0]).map(|key| key + 15.0) && !it[0].key.is_empty()));
    let named = records.iter().find_map(|record| time_of(*record).filter(|(time, _)| !tick(*time).is_nan()));
    let stamp = |record: &Json| {
        let member = |key: &[u8]| record.children().find(|member| member.key == key);
        let number = record.member(keys::FRAME_NUMBER).filter(|it| it.is_scalar());
        let number = number.and_then(|it| it.finite().or_else(|| Some(keys::numbered(it.word())?.1)));
        let own = named.and_then(|(time, _)| member(time.key)).map(tick);
        RecordTime {
            tick: own.or(key_number(record).filter(|_| keys_are_times && named.is_none())).unwrap_or(f64::NAN),
            number: number.or(key_number(record).filter(|_| !keys_are_times)).unwrap_or(f64::NAN),
        }
    };
    let mut stamps: Vec<RecordTime> = records.iter().map(stamp).collect();
    let mut clock = named.map(|(_, clock)| clock).or(keys_are_times.then_some(TimeUnit::Unstated));
    let is_parallel = |list: &Json| {
        list.is_list() && list.children().count() >= records.len() && list.children().all(Json::is_scalar)
    };
    let lists = document.headers.iter().flat_map(|header| header.children()).filter(is_parallel);
    if clock.is_none()
        && let Some((list, listed)) = time_among(lists.collect())
    {
        clock = Some(listed);
        stamps.iter_mut().zip(list.children()).for_each(|(stamp, time)| stamp.tick = tick(time));
    }
    (stamps, clock)
}

/// Seconds for each frame, given its stamp and its first record.
pub(super) fn seconds(
    frames: &[(RecordTime, Json)],
    clock: Option<TimeUnit>,
    document: &JsonDocument,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<f64>> {
    let column = |of: fn(&RecordTime) -> f64| filled(frames.iter().map(|(stamp, _)| of(stamp)).collect());
    let advances = |column: &Vec<f64>| column.iter().any(|value| *value != column[0]);
    let (ticks, numbers) = (column(|it| it.tick).filter(advances), column(|it| it.number).filter(advances));
    let fall = |column: &[f64]| column.windows(2).position(|pair| pair[1] < pair[0]);
    if let Some(before) = ticks.as_ref().or(numbers.as_ref()).and_then(|column| fall(column)) {
        let remedy = "sort the frames by time, or save each recording to a file of its own";
        return Err(frames[before + 1].1.locate(FormatError::malformed("the time goes back here", remedy)));
    }
    // A clock that steps by one only counts frames, which a stated rate times better.
    let stated = document.stated(keys::RATE, |rate| frame_time_at(rate.finite()?));
    let counts = |ticks: &Vec<f64>| ticks.windows(2).filter(|it| it[1] - it[0] == 1.0).count() * 2 >= ticks.len();
    if let Some(ticks) = ticks.clone().filter(|ticks| stated.is_none() || !counts(ticks)) {
        let timing = Timing { frames: ticks.len(), ticks: clock.map(|clock| (ticks, clock)), numbers: None, fps: None };
        return Ok(timing.seconds(options, notes));
    }
    let frame_time = options.frame_time(stated, USUAL_FPS, notes);
    let numbers = ticks.or(numbers).unwrap_or_else(|| (0..frames.len()).map(|frame| frame as f64).collect());
    Ok(numbers.iter().map(|number| (number - numbers[0]) * frame_time).collect())
}

/// Gives a frame that states nothing, such as `null`, its place between or beyond those that do.
fn filled(mut values: Vec<f64>) -> Option<Vec<f64>> {
    let known: Vec<usize> = (0..values.len()).filter(|&frame| !values[frame].is_nan()).collect();
    let (&first, &last) = (known.first()?, known.last().filter(|_| known.len() > 1)?);
    for frame in 0..values.len() {
        if let Err(next) = known.binary_search(&frame) {
            let (a, b) = if next == 0 || next == known.len() { (first, last) } else { (known[next - 1], known[next]) };
            values[frame] = values[a] + (values[b] - values[a]) * (frame as f64 - a as f64) / (b - a) as f64;
        }
    }
    Some(values)
}
