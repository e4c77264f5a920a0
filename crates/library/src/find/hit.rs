//! What a search is asked for, and what it gives.

use std::path::PathBuf;

use posewright_core::Clip;

use crate::record::decode_posture;
use crate::{Entry, FRAME_TIME, Library};

/// The most that a unit direction may differ between a library and the source that it was built from.
const SAME_DIRECTION: f32 = 0.02;

/// How a library is searched for an action.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FindOptions {
    /// The most hits to return.
    pub top: usize,
    /// The greatest distance at which two segments are the same action. It holds for each link of a chain of matches,
    /// and the whole chain may be a quarter longer.
    pub within: f32,
    /// The most matches that become queries in their turn. With 0, every hit is a direct match.
    pub follow: usize,
    /// Whether mirror images are searched too.
    pub mirrored: bool,
}

impl Default for FindOptions {
    fn default() -> Self {
        Self { top: 10, within: 0.55, follow: 6, mirrored: true }
    }
}

/// A segment of a library that shows the query's action.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The name under which its clip was added, usually a path from `folder`.
    pub source: String,
    /// The folder of the library's file. It is empty for a library that is only in memory.
    pub folder: PathBuf,
    /// The time of its first frame, in seconds from the start of the source.
    pub start: f64,
    /// The time of its last frame.
    pub end: f64,
    /// Whether it is the segment's mirror image that matches.
    pub mirrored: bool,
    /// 0 for the same motion, and 0.6 or more for an unrelated one. Along a chain of matches, the squares add.
    pub distance: f32,
    /// How many other matches lie between it and the query; 0 for a direct match.
    pub via: usize,
}

impl Hit {
    /// Whether `source` still shows, from [`start`](Self::start) to [`end`](Self::end), the poses that `library` has.
    pub fn is_in(&self, library: &Library, source: &Clip) -> bool {
        let Ok(entry) = Entry::from_clip(&self.source, source) else { return false };
        let frames_from = |start_time: f64, count: usize| {
            let [first, last] = [self.start, self.end].map(|time| ((time - start_time) / FRAME_TIME).round());
            (0.0 <= first && first <= last && last < count as f64).then_some(first as usize..=last as usize)
        };
        let read = entry
            .pieces
            .iter()
            .find_map(|piece| Some(&piece.postures[frames_from(piece.start_time, piece.postures.len())?]));
        let Some(read) = read else { return false };
        library.clips().filter(|clip| clip.source == self.source && !clip.mirrored).any(|clip| {
            frames_from(clip.start_time, clip.frames.len()).is_some_and(|frames| {
                frames.zip(read).all(|(frame, read)| {
                    let kept = library.posture(clip.frames.start + frame);
                    kept.0.iter().zip(decode_posture(read).0).all(|(a, b)| a.distance(b) < SAME_DIRECTION)
                })
            })
        })
    }
}
