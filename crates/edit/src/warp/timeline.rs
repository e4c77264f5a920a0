//! When keys hold and act, in frames of the result.

use posewright_core::{Clip, sort};

use super::curve::{KeySpan, Support};
use super::entry::KeyEntry;
use super::keys::Falloff;
use super::retime::TimeMap;
use crate::EditError;

/// Puts keys on the frames of the result.
pub(super) struct KeyTiming<'a> {
    pub clip: &'a Clip,
    pub map: &'a TimeMap,
    pub falloff: Falloff,
}

impl KeyTiming<'_> {
    pub fn span(
        &self,
        entry: KeyEntry,
        time: f64,
        until: Option<f64>,
        own: Option<Falloff>,
    ) -> Result<KeySpan, EditError> {
        let first = self.map.frame_of(entry.time_in(self.clip, "time", time)?);
        let last = self.map.frame_of(entry.time_in(self.clip, "until", until.unwrap_or(time))?);
        if let Some(until) = until.filter(|&until| until < time) {
            return Err(entry.error(format!("`until` = {until} is before `time` = {time}; exchange them")));
        }
        let Falloff { before, after } = own.unwrap_or(self.falloff);
        if let Some(bad) = [before, after].into_iter().find(|side| side.is_nan() || *side < 0.0) {
            return Err(entry.error(format!("`falloff` has {bad}; give seconds, from 0 up")));
        }
        let Falloff { before, after } = Falloff::new(before, after);
        let frames = |seconds: f64| (seconds / self.clip.frame_time()).round().max(1.0);
        Ok(KeySpan {
            first,
            last,
            support: Support { start: first as f64 - frames(before), end: last as f64 + frames(after) },
        })
    }
}

/// Refuses two of these keys, which are all on `joint`, that set the same frame.
pub(super) fn check_apart(joint: &str, keys: &[(KeySpan, KeyEntry)]) -> Result<(), EditError> {
    let mut keys = keys.to_vec();
    sort::by_key(&mut keys, |(span, _)| span.first);
    keys.windows(2).find(|pair| pair[0].0.overlaps(pair[1].0)).map_or(Ok(()), |pair| {
        Err(pair[1].1.error(format!("{} sets `{joint}` in the same frame; move or remove one of them", pair[0].1)))
    })
}
