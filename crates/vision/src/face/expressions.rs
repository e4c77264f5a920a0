//! ARKit's expressions, from how a face's measures differ from those of the person's own face at rest.

use std::collections::VecDeque;

use posewright_core::stats::quantile;

use super::Face;
use super::measures::{FaceLength, MEASURES};

/// For each measure: the quantile of a person's values that is their face at rest, and the range in which that lies
/// for anyone. The range keeps a smile that lasts a whole take from passing for rest.
const AT_REST: [(f32, f32, f32); MEASURES] = [
    (0.6, 0.055, 0.14),
    (0.6, 0.055, 0.14),
    (0.45, 0.1, 0.35),
    (0.45, 0.1, 0.35),
    (0.45, 0.1, 0.35),
    (0.45, 0.1, 0.35),
    (0.35, -0.4, -0.18),
    (0.35, -0.4, -0.18),
    (0.5, -0.015, 0.015),
    (0.5, 0.0, 0.05),
    (0.15, -0.01, 0.025),
    (0.15, 0.4, 0.85),
    (0.35, 0.45, 0.64),
];
/// Live, the face at rest is that of this many frames: the latest of every `EVERY`th.
const KEPT: usize = 600;
const EVERY: usize = 5;

/// The expressions that a face is read for.
#[rustfmt::skip]
pub const EXPRESSIONS: [&str; 26] = [
    "browDownLeft", "browDownRight", "browInnerUp", "browOuterUpLeft", "browOuterUpRight",
    "eyeBlinkLeft", "eyeBlinkRight", "eyeLookDownLeft", "eyeLookDownRight", "eyeLookInLeft",
    "eyeLookInRight", "eyeLookOutLeft", "eyeLookOutRight", "eyeLookUpLeft", "eyeLookUpRight",
    "eyeWideLeft", "eyeWideRight", "jawOpen", "mouthFrownLeft", "mouthFrownRight",
    "mouthFunnel", "mouthPucker", "mouthSmileLeft", "mouthSmileRight", "mouthStretchLeft",
    "mouthStretchRight",
];

/// A person's face at rest.
#[derive(Debug, Clone, Default)]
pub struct Neutral {
    measures: [f32; MEASURES],
    history: VecDeque<[f32; MEASURES]>,
    seen: usize,
}

fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

impl Neutral {
    /// From all the `faces` of a take.
    pub fn of<'a>(faces: impl Iterator<Item = &'a Face>) -> Self {
        let mut neutral = Self { history: faces.map(|face| face.measures).collect(), ..Self::default() };
        neutral.settle();
        neutral
    }

    /// Takes in one more frame of a stream.
    pub fn learn(&mut self, face: &Face) {
        if self.seen.is_multiple_of(EVERY) {
            self.history.truncate(KEPT - 1);
            self.history.push_front(face.measures);
            self.settle();
        }
        self.seen += 1;
    }

    fn settle(&mut self) {
        for (index, (share, least, most)) in AT_REST.into_iter().enumerate() {
            let usual = quantile(&mut self.history.iter().map(|measures| measures[index]).collect::<Vec<_>>(), share);
            self.measures[index] = usual.unwrap_or(least.midpoint(most)).clamp(least, most);
        }
    }

    /// The weight of each of [`EXPRESSIONS`], from 0 to 1.
    ///
    /// Each ramp starts above the mesh's noise, and ends at about what a face can do, in spans of the eyes.
    pub fn expressions(&self, face: &Face) -> [f32; EXPRESSIONS.len()] {
        let more = |measure: FaceLength, side: usize| {
            face.measures[measure as usize + side] - self.measures[measure as usize + side]
        };
        let [gaze_left, gaze_up, lips, chin, width] =
            [FaceLength::GazeLeft, FaceLength::GazeUp, FaceLength::Lips, FaceLength::Chin, FaceLength::Width]
                .map(|it| more(it, 0));
        let jaw = ramp(chin.min(lips), 0.01, 0.28);
        // An open jaw pulls the corners down and in.
        let width = width + 0.05 * jaw;
        let lift = [0, 1].map(|side| more(FaceLength::Corner, side) + 0.45 * chin.max(0.0));
        let smile = lift.map(|lift| ramp(lift + 0.5 * width.max(0.0), 0.015, 0.14) * ramp(width, -0.04, 0.0));
        let frown = lift.map(|lift| ramp(-lift, 0.03, 0.08) * (1.0 - jaw));
        let (round, parted) = (ramp(-width, 0.025, 0.13), ramp(lips, 0.03, 0.14));
        let teeth = ramp(width, 0.01, 0.1) * ramp(lips, 0.01, 0.06) * (1.0 - smile[0].midpoint(smile[1]));

        let closed = [0, 1].map(|side| -more(FaceLength::Eye, side) / self.measures[FaceLength::Eye as usize + side]);
        // The mesh's two eyes differ by noise far more often than people wink.
        let (both, wink) = (closed[0].midpoint(closed[1]), ramp((closed[0] - closed[1]).abs(), 0.15, 0.35));
        let closed = closed.map(|own| both + (own - both) * wink * ramp(face.squareness(), 0.8, 0.9));
        // Behind glasses or long lashes, the mesh's lids close by less than half.
        let (blink, wide) = (closed.map(|it| ramp(it, 0.18, 0.44)), closed.map(|it| ramp(-it, 0.12, 0.45)));
        let gaze = |way: f32, full: f32| ramp(way, 0.1 * full, full) * (1.0 - blink[0].min(blink[1]));
        let [left, right, up, down] =
            [gaze(gaze_left, 0.06), gaze(-gaze_left, 0.06), gaze(gaze_up, 0.035), gaze(-gaze_up, 0.035)];
        let [inner, outer] =
            [FaceLength::InnerBrow, FaceLength::OuterBrow].map(|brow| [0, 1].map(|side| more(brow, side)));
        [
            ramp(-inner[0], 0.015, 0.06),
            ramp(-inner[1], 0.015, 0.06),
            ramp(inner[0].midpoint(inner[1]), 0.012, 0.07),
            ramp(outer[0], 0.012, 0.07),
            ramp(outer[1], 0.012, 0.07),
            blink[0],
            blink[1],
            down,
            down,
            right,
            left,
            left,
            right,
            up,
            up,
            wide[0],
            wide[1],
            jaw,
            frown[0],
            frown[1],
            round * parted,
            round * (1.0 - parted),
            smile[0],
            smile[1],
            teeth,
            teeth,
        ]
    }
}
