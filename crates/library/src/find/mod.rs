//! Finding the segments of a library that are the same action as a query, after Kovar and Gleicher's "Automated
//! extraction and parameterization of motions in large data sets".
//!
//! Their match web compares every pair of frames in advance, which grows with the square of the library. Here the
//! library is scanned once for the query, and once for each of a few matches that are followed.

mod features;
mod hit;
mod profile;
mod scan;
mod select;
mod warping;

use posewright_core::Clip;

use crate::record::StoredRun;
use crate::{Entry, FRAME_TIME, Library, LibraryError};
use features::FrameFeatures;
pub use hit::{FindOptions, Hit};
use profile::MotionProfile;
use scan::ActionSearch;
use select::SegmentMatch;

/// Seconds. A shorter query is a pose, and a longer one is many actions.
const SHORTEST_QUERY: f64 = 0.2;
const LONGEST_QUERY: f64 = 120.0;
/// The matches that are followed hold this many frames at most, on average, so a long query follows fewer.
const FRAMES_PER_FOLLOW: usize = 150;
/// A chain of matches may end this many times further away than one link may. Two doubtful links lead anywhere.
const CHAIN_REACH: f32 = 1.25;
/// A match this near to what found it is the same motion, and would find nothing new.
const SAME_MOTION: f32 = 0.05;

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
    let search = ActionSearch::new(library, options, profile);
    let mut pool = search.matches(&query);
    let mut followed = Vec::<SegmentMatch>::new();
    let mut frames_left = options.follow.saturating_mul(FRAMES_PER_FOLLOW);
    loop {
        pool.sort();
        let hits = select::apart(&pool, options.top);
        let is_new =
            |hit: &&SegmentMatch| hit.link > SAME_MOTION.powi(2) && !followed.iter().any(|seed| seed.overlaps(hit));
        let affordable = |hit: &&SegmentMatch| (frames_in(SHORTEST_QUERY)..=frames_left).contains(&hit.frames.len());
        let Some(seed) = hits.iter().filter(is_new).find(affordable).filter(|_| followed.len() < options.follow) else {
            return Ok(hits.iter().map(|hit| search.describe(hit)).collect());
        };
        let further = search.matches(&search.frames(seed.clip, seed.frames.clone()));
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
fn frames_of(query: &Clip) -> Result<(Vec<FrameFeatures>, MotionProfile), FindError> {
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
    let run = StoredRun { postures: &piece.postures, roots: &piece.roots };
    Ok((features::describe(run, 0..count, 1), MotionProfile::of(run)))
}
