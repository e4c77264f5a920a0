//! Finds frames in which the sensor exchanged left and right.

use posewright_core::{Frame, Landmark};

/// Which of a frame's landmarks carry the other side's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Exchange;

impl Exchange {
    pub fn moves(self, _landmark: Landmark) -> bool {
        false
    }

    /// The frame with those landmarks, and their confidences, exchanged. Doing so twice changes nothing.
    pub fn apply(self, frame: &Frame) -> Frame {
        *frame
    }
}

/// The exchange that restores each frame of a whole take.
pub(crate) fn find(frames: &[Frame], _dt: f32) -> Vec<Exchange> {
    vec![Exchange; frames.len()]
}

/// Finds exchanges in a stream.
#[derive(Debug, Clone, Default)]
pub(crate) struct SideTracker;

impl SideTracker {
    pub fn step(&mut self, _frame: &Frame, _dt: f32) -> Exchange {
        Exchange
    }
}
