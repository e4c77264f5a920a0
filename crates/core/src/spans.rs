//! Stretches of a clip's frames.

use std::ops::Range;

/// A set of frames, as ranges that rise and neither touch nor are empty.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Spans(Vec<Range<usize>>);

impl Spans {
    /// The frames, counted from zero, whose flag is true.
    pub fn from_flags(flags: impl IntoIterator<Item = bool>) -> Self {
        flags.into_iter().enumerate().filter(|&(_, flag)| flag).map(|(frame, _)| frame..frame + 1).collect()
    }

    fn union(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.sort_unstable_by_key(|range| range.start);
        let mut spans: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            match spans.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => spans.push(range),
            }
        }
        Self(spans)
    }

    /// Its ranges, in order.
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0
    }

    /// Whether it has no frame.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has `frame`.
    pub fn contains(&self, frame: usize) -> bool {
        self.0.get(self.0.partition_point(|span| span.end <= frame)).is_some_and(|span| span.start <= frame)
    }

    /// Those of its frames that a clip of this many has.
    pub(crate) fn within(&self, frames: usize) -> Self {
        self.0.iter().map(|span| span.start..span.end.min(frames)).collect()
    }
}

/// The union of ranges in any order.
impl FromIterator<Range<usize>> for Spans {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        Self::union(ranges.into_iter().filter(|range| !range.is_empty()).collect())
    }
}

/// When the feet are planted.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Contacts {
    /// For the left foot and the right, the frames in which its heel and its toe are planted.
    pub feet: [[Spans; 2]; 2],
}

impl Contacts {
    /// From how firmly each heel and toe is planted in each frame, from 0 to 1, in the order of [`Self::feet`].
    pub fn from_weights(weights: &[[[f32; 2]; 2]]) -> Self {
        Self::from_fn(|foot, part| Spans::from_flags(weights.iter().map(|frame| frame[foot][part] > 0.5)))
    }

    /// 1 for each heel and toe that is planted in `frame`, and 0 for the others.
    pub fn weights(&self, frame: usize) -> [[f32; 2]; 2] {
        self.feet.each_ref().map(|foot| foot.each_ref().map(|part| f32::from(part.contains(frame))))
    }

    /// From the spans of each foot and part, by their places in [`Self::feet`].
    pub fn from_fn(mut spans: impl FnMut(usize, usize) -> Spans) -> Self {
        Self { feet: [0, 1].map(|foot| [0, 1].map(|part| spans(foot, part))) }
    }
}
