//! What a search asks for, and what nearness means.

use std::cmp::Ordering;

use glam::Vec3;
use posewright_core::{Posture, Segment};

/// A posture to look for, and how much each of its segments matters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Query {
    /// Facing +Z, as the library's postures do. The directions need not be of unit length.
    pub target: Posture,
    /// In the order of [`Segment::ALL`]. A segment is ignored unless its weight is positive and finite and its target
    /// is finite.
    pub weights: [f32; Segment::COUNT],
}

impl Query {
    /// The number, weight and target of each segment that is not ignored.
    #[inline]
    pub(crate) fn terms(&self) -> impl Iterator<Item = (usize, f32, Vec3)> {
        let all = (0..Segment::COUNT).map(|segment| (segment, self.weights[segment], self.target.0[segment]));
        all.filter(|&(_, weight, target)| weight > 0.0 && weight.is_finite() && target.is_finite())
    }
}

/// A frame that a search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    /// Its number in the library.
    pub frame: usize,
    /// Exactly what [`cost`] gives for its posture.
    pub cost: f32,
}

impl Match {
    /// An empty place in a list of matches, which ranks after any frame.
    pub(crate) const NONE: Self = Self { frame: usize::MAX, cost: f32::INFINITY };

    #[inline]
    pub(crate) fn rank(&self, other: &Self) -> Ordering {
        self.cost.total_cmp(&other.cost).then(self.frame.cmp(&other.frame))
    }
}

/// The sum, over the segments that the query does not ignore, of weight times squared distance from the target.
#[inline]
pub fn cost(query: &Query, posture: &Posture) -> f32 {
    query.terms().fold(0.0, |sum, (segment, weight, target)| sum + weight * target.distance_squared(posture.0[segment]))
}
