//! Splines through keys, and the stretches of time over which they act.

use std::ops::Range;

use posewright_core::sort;

/// A cubic through knots that never overshoots them (Fritsch and Butland), so rising knots give a rising curve.
#[derive(Debug, Clone)]
pub(super) struct Spline<const N: usize> {
    knots: Vec<(f64, [f64; N])>,
    slopes: Vec<[f64; N]>,
}

impl<const N: usize> Spline<N> {
    /// Takes two or more knots at strictly rising times.
    pub fn new(knots: Vec<(f64, [f64; N])>) -> Self {
        let last = knots.len() - 1;
        let mut spline = Self { knots, slopes: Vec::new() };
        let slope = |at: usize| {
            let (before, after) = (at.saturating_sub(1), at.min(last - 1));
            let (left, right) = (spline.width(before), spline.width(after));
            std::array::from_fn(|axis| {
                let (a, b) = (spline.secant(before, axis), spline.secant(after, axis));
                let mean = 3.0 * (left + right) / ((2.0 * right + left) / a + (right + 2.0 * left) / b);
                if a * b > 0.0 { mean } else { 0.0 }
            })
        };
        spline.slopes = (0..=last).map(slope).collect();
        spline
    }

    /// Rises gently from zero at the start of `support`, passes through `knots`, and is zero again at its end.
    pub fn fading(support: Support, knots: impl IntoIterator<Item = (usize, [f64; N])>) -> Self {
        let mut all = vec![(support.start, [0.0; N])];
        all.extend(knots.into_iter().map(|(frame, value)| (frame as f64, value)));
        all.push((support.end, [0.0; N]));
        all.dedup_by_key(|knot| knot.0);
        let mut spline = Self::new(all);
        (spline.slopes[0], spline.slopes[spline.knots.len() - 1]) = ([0.0; N], [0.0; N]);
        spline
    }

    /// The value at `time`, which is clamped to the knots.
    pub fn at(&self, time: f64) -> [f64; N] {
        let piece = self.piece(time);
        let ((start, from), (_, to), width) = (self.knots[piece], self.knots[piece + 1], self.width(piece));
        let s = ((time - start) / width).clamp(0.0, 1.0);
        let (rise, lean) = (s * s * (3.0 - 2.0 * s), width * s * (1.0 - s));
        std::array::from_fn(|axis| {
            let slopes = self.slopes[piece][axis] * (1.0 - s) - self.slopes[piece + 1][axis] * s;
            from[axis] + (to[axis] - from[axis]) * rise + lean * slopes
        })
    }

    /// As [`Self::at`], but it enters and leaves a run of knots one frame apart at the run's own speed, which takes up
    /// to `frames` to gain or lose.
    pub fn with_momentum_at(&self, time: f64, frames: f64) -> [f64; N] {
        let (piece, mut value) = (self.piece(time), self.at(time));
        let frames = frames.min(self.width(piece));
        for (knot, run) in [(piece, piece.wrapping_sub(1)), (piece + 1, piece + 1)] {
            if run < self.knots.len() - 1 && self.width(run) == 1.0 {
                let since = time - self.knots[knot].0;
                let bump = since * (1.0 - since.abs() / frames).max(0.0).powi(2);
                (0..N).for_each(|axis| value[axis] += bump * (self.secant(run, axis) - self.slopes[knot][axis]));
            }
        }
        value
    }

    fn piece(&self, time: f64) -> usize {
        self.knots.partition_point(|knot| knot.0 <= time).clamp(1, self.knots.len() - 1) - 1
    }

    fn width(&self, piece: usize) -> f64 {
        self.knots[piece + 1].0 - self.knots[piece].0
    }

    fn secant(&self, piece: usize, axis: usize) -> f64 {
        (self.knots[piece + 1].1[axis] - self.knots[piece].1[axis]) / self.width(piece)
    }
}

/// The time in which a change is not zero, in frames of the result. Its ends are left out, and may be off the clip.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Support {
    pub start: f64,
    pub end: f64,
}

impl Support {
    pub fn frames(self, count: usize) -> Range<usize> {
        (self.start + 1.0).floor() as usize..(self.end.ceil() as usize).min(count)
    }

    pub fn contains(self, frame: usize) -> bool {
        self.start < frame as f64 && (frame as f64) < self.end
    }

    pub fn meets(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// When a key holds, in frames of the result with both ends included, and when it acts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct KeySpan {
    pub first: usize,
    pub last: usize,
    pub support: Support,
}

impl KeySpan {
    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

/// Gathers the keys whose falloffs meet, which share one spline. Each group is in the order of time.
pub(super) fn groups<T: Clone>(keys: &[(KeySpan, T)]) -> Vec<(Support, Vec<(KeySpan, T)>)> {
    let mut groups: Vec<(Support, Vec<(KeySpan, T)>)> = Vec::new();
    let mut keys = keys.to_vec();
    sort::by(&mut keys, |a, b| a.0.support.start.total_cmp(&b.0.support.start));
    for key in keys {
        match groups.last_mut().filter(|(support, _)| support.meets(key.0.support)) {
            Some((support, group)) => {
                support.end = support.end.max(key.0.support.end);
                group.push(key);
            }
            None => groups.push((key.0.support, vec![key])),
        }
    }
    groups.iter_mut().for_each(|(_, group)| sort::by_key(group, |key| key.0.first));
    groups
}
