//! Names for keys, and the checks of a key's values, which blame that key.

use std::fmt;

use glam::{DVec3, Vec3};
use posewright_core::{Clip, Skeleton};
use serde::Serialize;

use crate::EditError;
use crate::joints::find_joint;

/// The largest length or angle in a key, in the unit in which it is typed.
const LARGEST: f64 = 1e7;
/// The largest factor in a key.
const LARGEST_FACTOR: f64 = 100.0;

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
        EditError::Key { entry: self, problem: problem.into(), remedies: Vec::new() }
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
        find_joint(skeleton, name).map_err(|error| EditError::Key {
            entry: self,
            problem: error.to_string(),
            remedies: error.remedies(),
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
