//! Names for keys.

use std::fmt;

use serde::Serialize;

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
}
