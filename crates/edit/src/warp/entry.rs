//! Names for keys, and the checks that blame them.

use std::fmt;

use glam::{DVec3, Vec3};
use posewright_core::{Clip, Landmark, Skeleton, suggest};
use serde::Serialize;

use super::curve::{Span, Support};
use super::{Falloff, TimeMap};
use crate::EditError;

/// The largest length or angle in a key, in the unit in which it is typed.
const LARGEST: f64 = 1e7;
/// The largest factor in a key.
const LARGEST_FACTOR: f64 = 100.0;
/// How many joints are listed for a name that is like none of them.
const LISTED: usize = 8;

/// The list of [`WarpKeys`](super::WarpKeys) that a key is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum KeyKind {
    Retime,
    Scale,
    Pose,
    Offset,
    Reach,
    Release,
}

/// Which key is meant. It prints as `[[reach]] 2`, counting from one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct KeyEntry {
    /// Its list.
    pub kind: KeyKind,
    /// Its place in that list, from zero.
    pub index: usize,
}

impl fmt::Display for KeyEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = ["retime", "scale", "pose", "offset", "reach", "release"][self.kind as usize];
        f.pad(&format!("[[{kind}]] {}", self.index + 1))
    }
}

impl KeyEntry {
    /// The key at `index` of that list.
    pub fn new(kind: KeyKind, index: usize) -> Self {
        Self { kind, index }
    }

    pub(super) fn error(self, problem: impl Into<String>) -> EditError {
        EditError::Key { entry: self, problem: problem.into() }
    }

    /// A time within `clip`. Files round their frame times, so half a frame past the end is the end.
    pub(super) fn time_in(self, clip: &Clip, field: &str, time: f64) -> Result<f64, EditError> {
        let end = clip.duration();
        if (0.0..=end + 0.5 * clip.frame_time()).contains(&time) {
            return Ok(time.min(end));
        }
        let fault = if time > end { "is past the end of" } else { "is not a time in" };
        Err(self.error(format!("`{field}` = {time} {fault} the clip; give seconds from 0 to {end:.3}")))
    }

    pub(super) fn joint(self, skeleton: &Skeleton, name: &str) -> Result<usize, EditError> {
        skeleton.find(name).ok_or_else(|| {
            let own = skeleton.joints().iter().map(|joint| joint.name.as_str());
            let humanoid = skeleton.humanoid().iter().map(|(landmark, _)| landmark.name());
            let remedy = match suggest::nearest(name, own.clone().chain(humanoid)) {
                _ if Landmark::from_name(name).is_some() => {
                    "give the file's own name for it, or name it in a humanoid map (--map)".to_owned()
                }
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!("its first joints are {}", own.take(LISTED).collect::<Vec<_>>().join(", ")),
            };
            self.error(format!("the clip has no joint `{name}`; {remedy}"))
        })
    }

    pub(super) fn vector(self, field: &str, numbers: [f64; 3]) -> Result<Vec3, EditError> {
        numbers.iter().try_for_each(|&number| self.within(field, number, LARGEST))?;
        Ok(DVec3::from(numbers).as_vec3())
    }

    pub(super) fn factor(self, field: &str, factor: f64) -> Result<f64, EditError> {
        self.within(field, factor, LARGEST_FACTOR).map(|()| factor)
    }

    fn within(self, field: &str, number: f64, limit: f64) -> Result<(), EditError> {
        let problem = || self.error(format!("`{field}` has {number}; give a number from -{limit} to {limit}"));
        (number.abs() <= limit).then_some(()).ok_or_else(problem)
    }
}

/// Puts keys on the frames of the result.
pub(super) struct Timeline<'a> {
    pub clip: &'a Clip,
    pub map: &'a TimeMap,
    pub falloff: Falloff,
}

impl Timeline<'_> {
    pub fn span(
        &self,
        entry: KeyEntry,
        time: f64,
        until: Option<f64>,
        own: Option<Falloff>,
    ) -> Result<Span, EditError> {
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
        Ok(Span {
            first,
            last,
            support: Support { start: first as f64 - frames(before), end: last as f64 + frames(after) },
        })
    }
}

/// Refuses two of these keys, which are all on `joint`, that set the same frame.
pub(super) fn check_apart(joint: &str, keys: impl IntoIterator<Item = (Span, KeyEntry)>) -> Result<(), EditError> {
    let mut keys: Vec<_> = keys.into_iter().collect();
    keys.sort_by_key(|(span, entry)| (span.first, *entry));
    keys.windows(2).find(|pair| pair[0].0.overlaps(pair[1].0)).map_or(Ok(()), |pair| {
        Err(pair[1].1.error(format!("{} sets `{joint}` in the same frame; move or remove one of them", pair[0].1)))
    })
}
