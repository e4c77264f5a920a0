//! Choosing, from matches that overlap, the best that do not.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Range;

/// Repeats of an action meet end to end. A match may lose this share of its frames to better ones and still be a hit.
const MOST_TRIMMED: f32 = 0.2;

/// A match. They are ordered by cost, and then by place in the library.
#[derive(Debug, Clone)]
pub(super) struct SegmentMatch {
    /// The sum of the costs of the links from the query.
    pub cost: f32,
    /// The cost of the last link.
    pub link: f32,
    pub via: usize,
    /// Which of the search's clips it is in.
    pub clip: usize,
    /// The same for a clip and its mirror image.
    pub recording: usize,
    /// Counted from the start of the clip.
    pub frames: Range<usize>,
}

impl SegmentMatch {
    /// A match of `seed`, as a match of the query.
    pub fn after(self, seed: &Self) -> Self {
        Self { cost: seed.cost + self.link, via: seed.via + 1, ..self }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.recording == other.recording
            && self.frames.start < other.frames.end
            && other.frames.start < self.frames.end
    }
}

impl Ord for SegmentMatch {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |of: &Self| (of.via, of.clip, of.frames.start, of.frames.end);
        self.cost.total_cmp(&other.cost).then_with(|| place(self).cmp(&place(other)))
    }
}

impl PartialOrd for SegmentMatch {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for SegmentMatch {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for SegmentMatch {}

/// The frames that hits have taken: for each recording and first frame, the end.
#[derive(Default)]
pub(super) struct TakenFrames(BTreeMap<(usize, usize), usize>);

impl TakenFrames {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Takes the longest free run of a candidate's frames, if that is nearly all of them.
    pub fn take(&mut self, candidate: &SegmentMatch) -> Option<Range<usize>> {
        let SegmentMatch { recording, ref frames, .. } = *candidate;
        let (mut longest, mut free_until) = (0..0, frames.end);
        let earlier = self.0.range((recording, 0)..(recording, frames.end)).rev();
        for (start, end) in earlier.map(|(&(_, start), &end)| (start, end)).chain([(0, 0)]) {
            let free = end.max(frames.start)..free_until;
            if free.len() > longest.len() {
                longest = free;
            }
            if start <= frames.start {
                break;
            }
            free_until = start;
        }
        (longest.len() as f32 >= (1.0 - MOST_TRIMMED) * frames.len() as f32).then(|| {
            self.0.insert((recording, longest.start), longest.end);
            longest
        })
    }
}

/// The first `count` of `sorted` that are clear of those before them, or can be trimmed clear.
pub(super) fn apart(sorted: &[SegmentMatch], count: usize) -> Vec<SegmentMatch> {
    let mut taken = TakenFrames::default();
    let clear = |candidate: &SegmentMatch| Some(SegmentMatch { frames: taken.take(candidate)?, ..candidate.clone() });
    sorted.iter().filter_map(clear).take(count).collect()
}
