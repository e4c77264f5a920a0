//! Whether the sensor itself believes that it sees the legs.

use posewright_core::Landmark::{self, *};
use posewright_motion::smooth::decay;

use crate::table::Draft;

/// Legs leave the view when the sensor's confidence in the better ankle, over that in the shoulders, falls to the first
/// of these, and return at the second. A Kinect's "inferred" is a half.
const IN_VIEW: (f32, f32) = (0.56, 0.72);
/// The half-life of that confidence, in seconds.
const MEMORY: f32 = 0.3;
/// Of legs that are out of view, joints under this confidence are guesses. A knee above a desk may still be seen.
pub(super) const GUESSED: f32 = 0.7;

/// Follows the sensor's opinion of the legs.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct LegView {
    ankles: Option<f32>,
    is_lost: bool,
}

impl LegView {
    /// Whether the legs are out of view in the next frame.
    pub fn step(&mut self, draft: &Draft, dt: f32) -> bool {
        let best = |left: Landmark| {
            let seen = [left, left.mirrored()].into_iter().filter(|&joint| draft.seen.points.has(joint));
            seen.map(|joint| draft.seen.confidence(joint)).reduce(f32::max)
        };
        if let Some(now) = best(LeftFoot).map(|ankle| (ankle / best(LeftUpperArm).unwrap_or(1.0).max(0.05)).min(1.0)) {
            let ankles = self.ankles.map_or(now, |last| now + (last - now) * decay(dt, MEMORY));
            (self.ankles, self.is_lost) = (Some(ankles), ankles < if self.is_lost { IN_VIEW.1 } else { IN_VIEW.0 });
        }
        self.is_lost
    }
}
