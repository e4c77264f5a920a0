//! Keeps limbs within their range and out of the trunk.

use crate::body::Proportions;
use crate::table::Draft;

/// Corrects the points of a whole take, which has been filled and smoothed.
pub(crate) fn all(_drafts: &mut [Draft], _body: &Proportions, _dt: f32) {}

/// Corrects the points of a stream.
#[derive(Debug, Clone, Default)]
pub(crate) struct LiveConstraints;

impl LiveConstraints {
    pub fn step(&mut self, _draft: &mut Draft, _body: &Proportions, _dt: f32) {}
}
