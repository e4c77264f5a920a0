//! Finding the segments of a library that are the same action as a query, after Kovar and Gleicher's "Automated
//! extraction and parameterization of motions in large data sets".
//!
//! Their match web compares every pair of frames in advance, which grows with the square of the library. Here the
//! library is scanned once for the query, and once for each of a few matches that are followed.

mod features;
mod profile;
mod scan;
mod select;
mod warping;

use std::path::PathBuf;

use posewright_core::Clip;

use crate::record::decode_posture;
use crate::{Entry, FRAME_TIME, Library, LibraryError, Root};
use features::Frame;
use profile::Profile;
use scan::Scanner;
use select::Candidate;

/// Seconds. A shorter query is a pose, and a longer one is many actions.
const SHORTEST_QUERY: f64 = 0.2;
const LONGEST_QUERY: f64 = 120.0;
/// The matches that are followed hold this many frames at most, on average, so a long query follows fewer.
const FRAMES_PER_FOLLOW: usize = 150;
/// A chain of matches may end this many times further away than one link may. Two doubtful links lead anywhere.
const CHAIN_REACH: f32 = 1.25;
/// A match this near to what found it is the same motion, and would find nothing new.
const SAME_MOTION: f32 = 0.05;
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

/// A query that cannot be searched for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FindError {
    /// It does not show a humanoid.
    #[error(transparent)]
    Query(#[from] LibraryError),
    /// It lasts this many seconds, which is too few.
    #[error("the query lasts {0:.2} s, too short to show an action; give at least {SHORTEST_QUERY} s")]
    TooShort(f64),
    /// It lasts this many seconds, which is too many.
    #[error("the query lasts {0:.0} s, over the limit of {LONGEST_QUERY} s; trim it to one action")]
    TooLong(f64),
    /// [`FindOptions::within`] has this value.
    #[error("{0} is not a distance to search within; give a number above 0")]
    Within(f32),
}

/// The segments of `library` that are the same action as the whole of `query`, nearest first. No two share a moment
/// of a source, mirrored or not.
pub fn find(library: &Library, query: &Clip, options: &FindOptions) -> Result<Vec<Hit>, FindError> {
    if options.within.is_nan() || options.within <= 0.0 {
        return Err(FindError::Within(options.within));
    }
    let (query, profile) = frames_of(query)?;
    let scanner = Scanner::new(library, options, profile);
    let mut pool = scanner.matches(&query);
    let (mut followed, mut frames_left) = (Vec::<Candidate>::new(), options.follow.saturating_mul(FRAMES_PER_FOLLOW));
    loop {
        pool.sort();
        let hits = select::apart(&pool, options.top);
        let is_new =
            |hit: &&Candidate| hit.link > SAME_MOTION.powi(2) && !followed.iter().any(|seed| seed.overlaps(hit));
        let affordable = |hit: &&Candidate| (frames_in(SHORTEST_QUERY)..=frames_left).contains(&hit.frames.len());
        let Some(seed) = hits.iter().filter(is_new).find(affordable).filter(|_| followed.len() < options.follow) else {
            return Ok(hits.iter().map(|hit| scanner.describe(hit)).collect());
        };
        let further = scanner.matches(&scanner.frames(seed.clip, seed.frames.clone()));
        let chains = further.into_iter().map(|found| found.after(seed));
        pool.extend(chains.filter(|chain| chain.cost.sqrt() <= CHAIN_REACH * options.within));
        frames_left -= seed.frames.len();
        followed.push(seed.clone());
    }
}

fn frames_in(seconds: f64) -> usize {
    (seconds / FRAME_TIME).round() as usize + 1
}

/// The query's longest unbroken run, as the library would hold it.
fn frames_of(query: &Clip) -> Result<(Vec<Frame>, Profile), FindError> {
    let entry = Entry::from_clip("the query", query)?;
    let piece = entry.pieces.iter().max_by_key(|piece| piece.postures.len()).ok_or(FindError::TooShort(0.0))?;
    let count = piece.postures.len();
    let seconds = (count - 1) as f64 * FRAME_TIME;
    if count < frames_in(SHORTEST_QUERY) {
        return Err(FindError::TooShort(seconds));
    }
    if count > frames_in(LONGEST_QUERY) {
        return Err(FindError::TooLong(seconds));
    }
    let body = |frame: usize| (decode_posture(&piece.postures[frame]), Root::decode(&piece.roots[frame]));
    Ok((features::describe(body, count, 0..count, 1), Profile::of((0..count).map(body))))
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
